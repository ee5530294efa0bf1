#pragma once

#include <string_view>

#include "library/library.h"

namespace eml::rt {

// The native modules on numbers, text and files, such as math, sys and _json. Null if there is none of that name.
const ModuleDef* find_text_module(std::string_view name);

extern constinit const ModuleDef csv_module, io_module, json_module, math_module, random_module, string_module,
    sys_module, time_module;

}  // namespace eml::rt
