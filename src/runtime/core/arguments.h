#pragma once

#include <array>
#include <span>
#include <string_view>

#include "runtime/containers/sequences.h"
#include "runtime/core/errors.h"

// Argument checking for native functions, with CPython's error texts.
namespace eml::rt {

struct Signature {
  static constexpr uint8_t kAll = 255;

  std::string_view function;  // without parentheses, such as "sorted"
  uint8_t required = 0;       // how many of the first parameters must be given
  uint8_t positional = kAll;  // how many may be given by position; the rest are keyword-only
};

inline size_t keyword_count(const Args& arguments) { return arguments.names != nullptr ? arguments.names->size : 0; }
Str* keyword_name(const Args& arguments, size_t index);
inline Value keyword_value(const Args& arguments, size_t index) { return arguments.values[arguments.count + index]; }
// The keywords alone, for a function that takes any number of positional arguments.
inline Args keywords_only(const Args& arguments) { return {arguments.values + arguments.count, 0, arguments.names}; }

// Fills `bound`, which has a place for each of `names` and starts out absent.
Status bind_arguments(const Args& arguments, const Signature& signature, std::span<const std::string_view> names,
                      Value* bound);

// One borrowed value for each name, absent if it was not given. A positional-only parameter is named "". For example:
//   const auto [items, start] = EML_TRY(parse_arguments(arguments, {"sum", 1}, {"", "start"}));
// A method passes arguments.after_first().
template <size_t N>
[[gnu::always_inline]] inline Result<std::array<Value, N>> parse_arguments(const Args& arguments,
                                                                           const Signature& signature,
                                                                           const std::string_view (&names)[N]) {
  std::array<Value, N> bound;
  if (arguments.names == nullptr && arguments.count >= signature.required && arguments.count <= N &&
      arguments.count <= signature.positional) [[likely]] {
    for (size_t i = 0; i < N; ++i) bound[i] = arguments.optional(i);
    return bound;
  }
  EML_TRY(bind_arguments(arguments, signature, names, bound.data()));
  return bound;
}

inline constexpr size_t kAnyCount = SIZE_MAX;
// As MethodDef::most, it sets no limit.
inline constexpr uint8_t kAnyNumber = 255;

[[gnu::cold]] Failure raise_no_keywords(std::string_view function);
[[gnu::cold]] Failure raise_positional_count(std::string_view function, size_t count, size_t least, size_t most);

// "f() takes no keyword arguments"
inline Status reject_keywords(const Args& arguments, std::string_view function) {
  if (keyword_count(arguments) != 0) [[unlikely]]
    return raise_no_keywords(function);
  return Ok{};
}
// "f expected at least 1 argument, got 0"; it does not look at keywords.
inline Status check_count(const Args& arguments, std::string_view function, size_t least, size_t most) {
  if (arguments.count < least || arguments.count > most) [[unlikely]]
    return raise_positional_count(function, arguments.count, least, most);
  return Ok{};
}
// Both of the above, which is what Convention::Positional checks.
inline Status check_positional(const Args& arguments, std::string_view function, size_t least, size_t most) {
  EML_TRY(reject_keywords(arguments, function));
  return check_count(arguments, function, least, most);
}
// The older wording: "f() takes at most 2 arguments (3 given)". It does not look at keywords.
Status check_count_given(const Args& arguments, std::string_view function, size_t least, size_t most);

// "f() argument 1 must be str, not int". `argument` is "argument", "argument 1" or "argument 'name'".
[[gnu::cold]] Failure raise_bad_argument(std::string_view function, std::string_view argument,
                                         std::string_view expected, Value given);

// The truth of an optional flag.
Result<bool> optional_flag(Value value, bool fallback = false);
inline bool is_absent_or_none(Value value) { return value.is_absent() || value.is_none(); }

// The candidate that CPython would offer after "Did you mean", or empty.
std::string_view closest_name(std::string_view name, std::span<const std::string_view> candidates);

}  // namespace eml::rt
