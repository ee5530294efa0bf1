// What is known of the effects of Python's own functions.
#pragma once

#include <string_view>

namespace eml {

// `name` is dotted, as in "math.sqrt". Whatever is not known to be pure is not.
bool is_pure_library_function(std::string_view name);
// Whether its only effect is to change its first argument.
bool changes_first_argument(std::string_view name);
// For a name that the program does not bind.
bool is_impure_global(std::string_view name);

}  // namespace eml
