// The files of a program that `eml build` made, which appear as a read-only folder to this process and its forks.
// base/files.h reads them like any others.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/storage/archive.h"

struct stat;

namespace eml {

// No such folder is on disk.
inline constexpr std::string_view kMountPoint = "/<app>";

// The archive's bytes must last for as long as files are read.
void mount(Archive archive);
bool is_mounted();
// Whether the path leads there, whether or not anything has that name.
bool is_under_mount(std::string_view path);

std::optional<ArchiveFile> find_mounted_file(std::string_view path);
// Nothing if it is no such folder.
std::optional<std::vector<std::string_view>> list_mounted_folder(std::string_view path);
// As stat(2). False if it is no such file or folder.
bool describe_mounted(std::string_view path, struct stat& status);

}  // namespace eml
