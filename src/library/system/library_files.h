// The files in the binary, the library's and a built program's, for programs that open, stat or list them.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

struct stat;

namespace eml::rt {

// As open(2): a descriptor of a copy in memory, or -1 with errno set. Nothing if the path leads elsewhere.
std::optional<int> open_library_file(std::string_view path, int flags);
// False if the path is no such file or folder.
bool describe_library_file(std::string_view path, struct stat& status);
// Nothing if the path is no such folder.
std::optional<std::vector<std::string_view>> list_library_folder(std::string_view path);

}  // namespace eml::rt
