#pragma once

#include <span>

#include "runtime/type.h"

namespace eml::rt {

// The builtin functions on numbers, text and files: ascii, bin, chr, divmod, format, hex, input, oct, open, ord, pow,
// print and round.
std::span<const MethodDef> text_builtins();

// The other types of `builtins` on numbers and text are in runtime/type.h, numbers.h and str.h.
extern constinit Type bytearray_type;

}  // namespace eml::rt
