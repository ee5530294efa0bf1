#pragma once

#include <string_view>

namespace eml::rt {

// Whether a common built-in type, such as list or a file, has a method or property of this name. It needs no machine.
bool is_builtin_member(std::string_view name);

}  // namespace eml::rt
