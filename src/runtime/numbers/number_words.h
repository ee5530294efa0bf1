#pragma once

#include <algorithm>
#include <string_view>

// The pieces of a number's text. Each `take_` function removes what it finds at the front.
namespace eml::rt {

inline bool is_digit(char character) { return character >= '0' && character <= '9'; }

// True for a minus.
inline bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

// `word` is in lower case, and the text may be in either.
inline bool take_word(std::string_view& text, std::string_view word) {
  const auto matches = [](char given, char wanted) {
    return given == wanted || (wanted >= 'a' && given == wanted - 32);
  };
  if (!std::ranges::equal(text.substr(0, word.size()), word, matches)) return false;
  text.remove_prefix(word.size());
  return true;
}

}  // namespace eml::rt
