// The C++ text under embedded/cpp.
#pragma once

#include <string>
#include <string_view>

namespace eml::cpp {

// The includes, helpers and using-declarations that `code` needs, and no others.
std::string helpers_for(std::string_view code);

// Whether the name is a keyword, a macro of the standard headers, or one that every translation uses.
bool is_reserved(std::string_view name);
// Whether argument-dependent lookup could prefer a helper to a function of this name.
bool is_helper(std::string_view name);

}  // namespace eml::cpp
