// The files in the binary, the library's and a built program's, for programs that open or stat them.
#pragma once

#include <optional>
#include <string_view>

struct stat;

namespace eml::rt {

// As open(2): a descriptor of a copy in memory, or -1 with errno set. Nothing if the path is no such file.
std::optional<int> open_library_file(std::string_view path, int flags);
// False if the path is no such file.
bool describe_library_file(std::string_view path, struct stat& status);

}  // namespace eml::rt
