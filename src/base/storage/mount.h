// The files of a program that `eml build` made, which appear as a read-only folder to this process and its forks.
// base/files.h reads them like any others.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/storage/archive.h"

struct stat;

namespace eml {

// An archive that appears as a read-only folder.
struct ArchiveFolder {
  std::string_view place;
  Archive archive;

  // Whether the path leads there, whether or not anything has that name.
  bool contains(std::string_view path) const;
  std::optional<ArchiveFile> find_file(std::string_view path) const;
  // Nothing if it is no such folder.
  std::optional<std::vector<std::string_view>> list_folder(std::string_view path) const;
  // As stat(2). False if it is no such file or folder.
  bool describe(std::string_view path, struct stat& status) const;
};

// No such folder is on disk.
inline constexpr std::string_view kMountPoint = "/<app>";

// The archive's bytes must last for as long as files are read.
void mount(Archive archive);
bool is_mounted();
const ArchiveFolder& mounted_folder();

}  // namespace eml
