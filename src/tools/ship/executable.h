// A built program is a copy of this binary, followed by an archive of the program's files and their compiled code.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "tools/ship/contents.h"

namespace eml::ship {

// The first file is the main one. It starts the machine, so call it on the large stack. Throws Failure.
void write_executable(const std::string& path, std::span<const CarriedFile> files);

// If this process is a built program: mounts its files, and gives the path of the main one. Throws Failure.
std::optional<std::string> mount_own_files();

}  // namespace eml::ship
