#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// The marks between a number's digits.
namespace eml::rt {

// As localeconv() describes them, in UTF-8.
struct Punctuation {
  std::string point = ".";
  std::string separator;
  std::string group_sizes;
};

Punctuation punctuation_of_locale();

// With zeros in front until it is at least `width` characters long.
std::string grouped_digits(std::string_view digits, const Punctuation& marks, int64_t width);

}  // namespace eml::rt
