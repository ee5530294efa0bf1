// What the targets on the runtime share.
#pragma once

#include <cstdio>
#include <cstdlib>

#include "runtime/core/prelude.h"
#include "runtime/strings/text.h"

namespace eml::rt {

inline void require(bool condition, const char* what) {
  if (condition) return;
  std::fprintf(stderr, "broken: %s\n", what);
  std::abort();
}

// Clears the exception of a failure, and checks that a str is stored in the one way that equal strings must be.
inline bool succeeded(const Ref& result) {
  require(static_cast<bool>(result) != static_cast<bool>(take_exception()), "an exception comes with failure alone");
  if (result->is<Str>()) {
    const Str* string = result.as<Str>();
    char32_t bits = 0;
    for (size_t i = 0; i < string->length; ++i) bits |= string->at(i);
    require(string->width() == Str::width_for(bits), "a str is as narrow as it can be");
    require(string->byte_size() != 1 || string == narrow_character(*string->narrow()), "a character is shared");
  }
  return static_cast<bool>(result);
}

inline Ref text_of_input(const uint8_t* data, size_t size) {
  return make_str({reinterpret_cast<const char*>(data), size});
}

}  // namespace eml::rt
