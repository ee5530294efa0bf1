// Works out which files a built program must carry.
#pragma once

#include <string>
#include <vector>

#include "engine/application.h"

namespace eml::ship {

struct Wishes {
  std::vector<std::string> included;  // modules, files and folders
  std::vector<std::string> excluded;  // modules
};

struct CarriedFile {
  std::string source;        // on disk
  std::string path;          // under kMountPoint
  bool is_required = false;  // it is one of the program's own modules, and so must compile
};

struct Contents {
  std::vector<CarriedFile> files;  // the main one first
  std::vector<std::string> notes;  // of what was left out and may be missed
};

// The application is an ok() one that starts from a file. Throws Failure if it needs what cannot be carried.
Contents gather_contents(engine::Application& application, const Wishes& wishes);

}  // namespace eml::ship
