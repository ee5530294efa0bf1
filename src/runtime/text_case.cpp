#include "runtime/ascii_words.h"
#include "runtime/numbers.h"
#include "runtime/text_methods.h"
#include "runtime/unicode.h"

namespace eml::rt::text_method {
namespace {

using unicode::Case;

// Bytes past ASCII belong to no class, like this control character.
char32_t classified(const Text& text, size_t index) { return text.is_str() || text[index] < 128 ? text[index] : 0; }

// A capital sigma has another lower case at the end of a word.
bool ends_word(const Text& text, size_t index) {
  size_t before = index;
  while (before > 0 && unicode::is_case_ignorable(text[before - 1])) --before;
  size_t after = index + 1;
  while (after < text.length() && unicode::is_case_ignorable(text[after])) ++after;
  return before > 0 && unicode::is_cased(text[before - 1]) &&
         (after == text.length() || !unicode::is_cased(text[after]));
}

// `case_at(text, index)` gives the case that a character should take.
template <class Choose>
Ref recase(Value self, Choose case_at) {
  const Text text(self);
  if (text.is_ascii() && text.length() > 1) {
    Str* result = allocate_str(text.length(), Str::kAscii);
    for (size_t i = 0; i < text.length(); ++i) {
      const uint8_t code = text.bytes()[i];
      const Case wanted = case_at(text, i);
      const uint8_t first_to_change = wanted == Case::Lower ? 'A' : 'a';
      result->narrow()[i] = code ^ (static_cast<uint8_t>(code - first_to_change) < 26 ? 0x20 : 0);
    }
    return Ref::adopt(result);
  }
  StrBuilder out;
  for (size_t i = 0; i < text.length(); ++i) {
    const Case wanted = case_at(text, i);
    if (classified(text, i) == 0) {
      out.append_character(text[i]);
    } else if (text[i] == U'Σ' && wanted == Case::Lower && ends_word(text, i)) {
      out.append_character(U'ς');
    } else {
      unicode::append_in_case(out, text[i], wanted);
    }
  }
  return text.finish(out);
}

// `first` and `last` are the letters to change, of an ASCII string of two or more characters.
Ref flip_ascii_case(const Text& text, char first, char last) {
  Str* result = allocate_str(text.length(), Str::kAscii);
  const size_t last_offset = std::max<size_t>(text.length(), 8) - 8;
  for (size_t done = 0; done < text.length(); done += 8) {
    const size_t offset = std::min(done, last_offset);
    uint64_t word = word_at(text.bytes(), offset);
    word ^= bytes_between(word, first, last) >> 2;
    std::memcpy(result->narrow() + offset, &word, 8);
  }
  return Ref::adopt(result);
}

template <Case Wanted>
Ref in_case(Value self) {
  const Text text(self);
  if (!text.is_ascii() || text.length() <= 1) return recase(self, [](const Text&, size_t) { return Wanted; });
  return Wanted == Case::Upper ? flip_ascii_case(text, 'a', 'z') : flip_ascii_case(text, 'A', 'Z');
}

template <class Test>
[[gnu::always_inline]] inline Ref all_are(Value self, Test test, bool if_empty = false) {
  const Text text(self);
  for (size_t i = 0; i < text.length(); ++i) {
    if (!test(classified(text, i))) return make_bool(false);
  }
  return make_bool(if_empty || text.length() != 0);
}

Ref has_only_case(Value self, bool (*is_wanted)(char32_t), bool (*is_opposite)(char32_t)) {
  const Text text(self);
  bool found = false;
  for (size_t i = 0; i < text.length(); ++i) {
    const char32_t code = classified(text, i);
    if (is_opposite(code) || unicode::is_title(code)) return make_bool(false);
    found = found || is_wanted(code);
  }
  return make_bool(found);
}

}  // namespace

Ref lower(const Args& arguments) { return in_case<Case::Lower>(arguments[0]); }
Ref upper(const Args& arguments) { return in_case<Case::Upper>(arguments[0]); }
Ref casefold(const Args& arguments) { return in_case<Case::Folded>(arguments[0]); }
Ref capitalize(const Args& arguments) {
  return recase(arguments[0], [](const Text&, size_t i) { return i == 0 ? Case::Title : Case::Lower; });
}
Ref title(const Args& arguments) {
  return recase(arguments[0], [](const Text& text, size_t i) {
    return i > 0 && unicode::is_cased(classified(text, i - 1)) ? Case::Lower : Case::Title;
  });
}
Ref swapcase(const Args& arguments) {
  return recase(arguments[0], [](const Text& text, size_t i) {
    if (unicode::is_upper(text[i])) return Case::Lower;
    return unicode::is_lower(text[i]) ? Case::Upper : Case::Unchanged;
  });
}

Ref islower(const Args& arguments) { return has_only_case(arguments[0], unicode::is_lower, unicode::is_upper); }
Ref isupper(const Args& arguments) { return has_only_case(arguments[0], unicode::is_upper, unicode::is_lower); }

Ref istitle(const Args& arguments) {
  const Text text(arguments[0]);
  bool found = false;
  bool in_word = false;
  for (size_t i = 0; i < text.length(); ++i) {
    const char32_t code = classified(text, i);
    const bool is_capital = unicode::is_upper(code) || unicode::is_title(code);
    const bool is_small = unicode::is_lower(code);
    if (in_word ? is_capital : is_small) return make_bool(false);
    in_word = is_capital || is_small;
    found = found || in_word;
  }
  return make_bool(found);
}

Ref isalpha(const Args& arguments) { return all_are(arguments[0], unicode::is_alpha); }
Ref isalnum(const Args& arguments) { return all_are(arguments[0], unicode::is_alphanumeric); }
Ref isdigit(const Args& arguments) { return all_are(arguments[0], unicode::is_digit); }
Ref isdecimal(const Args& arguments) { return all_are(arguments[0], unicode::is_decimal); }
Ref isnumeric(const Args& arguments) { return all_are(arguments[0], unicode::is_numeric); }
Ref isprintable(const Args& arguments) { return all_are(arguments[0], unicode::is_printable, true); }
Ref isspace(const Args& arguments) {
  return all_are(arguments[0], arguments[0].is<Str>() ? unicode::is_space : is_ascii_space);
}
Ref isascii(const Args& arguments) {
  const Text text(arguments[0]);
  return make_bool(text.is_str() ? text.is_ascii() : is_all_ascii(text.bytes()));
}
Ref isidentifier(const Args& arguments) {
  const Text text(arguments[0]);
  if (text.length() == 0 || !unicode::starts_identifier(text[0])) return make_bool(false);
  return all_are(arguments[0], unicode::continues_identifier);
}

}  // namespace eml::rt::text_method
