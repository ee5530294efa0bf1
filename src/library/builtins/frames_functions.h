#pragma once

#include <span>

#include "runtime/object/type.h"

// The functions of `builtins` and `sys` that run code or look at frames.
namespace eml::rt {

std::span<const MethodDef> frame_builtins();
std::span<const MethodDef> frame_sys_functions();

// The builtins `aiter` and `anext`.
Ref builtin_aiter(const Args& arguments);
Ref builtin_anext(const Args& arguments);

}  // namespace eml::rt
