#pragma once

#include "library/library.h"

// The native modules, and the types that a module takes from other files.
namespace eml::rt {

extern constinit const ModuleDef bisect_module, collections_module, copy_module, csv_module, functools_module,
    heapq_module, io_module, itertools_module, json_module, math_module, operator_module, random_module, string_module,
    sys_module, time_module;

extern constinit Type deque_type, ordered_dict_type, default_dict_type;
extern constinit Type product_type, permutations_type, combinations_type, combinations_with_replacement_type;

}  // namespace eml::rt
