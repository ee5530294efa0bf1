#include "runtime/numbers/numbers.h"
#include "runtime/strings/ascii_words.h"
#include "runtime/strings/text_methods.h"
#include "runtime/strings/unicode.h"
#include "runtime/strings/units.h"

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

// An exact object of the same flavor, with `change(byte)` for each byte of ASCII text or of bytes.
template <class Change>
Ref change_bytes(const Text& text, Change change) {
  if (text.is_str() && text.length() <= 1) return text.length() == 0 ? empty_str() : narrow_character(change(text[0]));
  const Blank blank = make_blank(text.flavor(), text.length(), Str::kAscii);
  transform_units(blank.data, text.units<uint8_t>(), text.length(), change);
  return blank.object;
}

// `wanted` is Lower, Upper or Title.
constexpr uint8_t ascii_in_case(uint8_t code, Case wanted) {
  return code ^ (static_cast<uint8_t>(code - (wanted == Case::Lower ? 'A' : 'a')) < 26 ? 0x20 : 0);
}

[[gnu::always_inline]] inline void append_in_case(StrBuilder& out, const Text& text, size_t index, Case wanted) {
  const char32_t code = text[index];
  if (code < 128) return out.append_character(ascii_in_case(code, wanted == Case::Folded ? Case::Lower : wanted));
  if (code == U'Σ' && wanted == Case::Lower && ends_word(text, index)) return out.append_character(U'ς');
  char32_t mapped[3];
  const size_t count = unicode::map_case(code, wanted, mapped);
  for (size_t i = 0; i < count; ++i) out.append_character(mapped[i]);
}

// `case_at(text, index)` gives the case that a character should take.
template <class Choose>
Ref recase(const Text& text, Choose case_at) {
  if (!text.is_str() || (text.is_ascii() && text.length() > 1)) {
    const Blank blank = make_blank(text.flavor(), text.length(), Str::kAscii);
    for (size_t i = 0; i < text.length(); ++i)
      blank.data[i] = ascii_in_case(text.units<uint8_t>()[i], case_at(text, i));
    return blank.object;
  }
  StrBuilder out;
  for (size_t i = 0; i < text.length(); ++i) append_in_case(out, text, i, case_at(text, i));
  return out.finish();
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
  constexpr bool kRaises = Wanted == Case::Upper;
  const Text text(self);
  if (text.is_str() && !text.is_ascii()) return recase(text, [](const Text&, size_t) { return Wanted; });
  if (text.is_ascii() && text.length() - 2 < 8 * kUnitBlock)
    return flip_ascii_case(text, kRaises ? 'a' : 'A', kRaises ? 'z' : 'Z');
  return change_bytes(text, [](uint8_t code) { return ascii_in_case(code, kRaises ? Case::Upper : Case::Lower); });
}

template <auto Test>
Ref all_are(Value self, bool if_empty = false) {
  const Text text(self);
  if (text.length() == 0) return make_bool(if_empty);
  const uint8_t* bytes = text.units<uint8_t>();
  if (text.is_ascii() || !text.is_str())
    return make_bool(std::all_of(bytes, bytes + text.length(), [](uint8_t code) { return code < 128 && Test(code); }));
  return make_bool(visit_units(&text, [&](const auto* codes) {
    for (size_t i = 0; i < text.length(); ++i) {
      if (!Test(codes[i])) return false;
    }
    return true;
  }));
}

template <auto IsWanted, auto IsOpposite>
Ref has_only_case(Value self) {
  const Text text(self);
  bool found = false;
  for (size_t i = 0; i < text.length(); ++i) {
    const char32_t code = classified(text, i);
    if (IsOpposite(code) || unicode::is_title(code)) return make_bool(false);
    found = found || IsWanted(code);
  }
  return make_bool(found);
}

}  // namespace

Ref lower(const Args& arguments) { return in_case<Case::Lower>(arguments[0]); }
Ref upper(const Args& arguments) { return in_case<Case::Upper>(arguments[0]); }
Ref casefold(const Args& arguments) { return in_case<Case::Folded>(arguments[0]); }
Ref capitalize(const Args& arguments) {
  return recase(Text(arguments[0]), [](const Text&, size_t i) { return i == 0 ? Case::Title : Case::Lower; });
}
Ref title(const Args& arguments) {
  return recase(Text(arguments[0]), [](const Text& text, size_t i) {
    return i > 0 && unicode::is_cased(classified(text, i - 1)) ? Case::Lower : Case::Title;
  });
}
Ref swapcase(const Args& arguments) {
  const Text text(arguments[0]);
  if (!text.is_str() || text.is_ascii()) {
    return change_bytes(text, [](uint8_t code) -> uint8_t {
      return code ^ (static_cast<uint8_t>((code | 0x20) - 'a') < 26 ? 0x20 : 0);
    });
  }
  StrBuilder out;
  for (size_t i = 0; i < text.length(); ++i) {
    const bool is_upper = unicode::is_upper(text[i]);
    is_upper || unicode::is_lower(text[i]) ? append_in_case(out, text, i, is_upper ? Case::Lower : Case::Upper)
                                           : out.append_character(text[i]);
  }
  return out.finish();
}

Ref islower(const Args& arguments) { return has_only_case<unicode::is_lower, unicode::is_upper>(arguments[0]); }
Ref isupper(const Args& arguments) { return has_only_case<unicode::is_upper, unicode::is_lower>(arguments[0]); }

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

Ref isalpha(const Args& arguments) { return all_are<unicode::is_alpha>(arguments[0]); }
Ref isalnum(const Args& arguments) { return all_are<unicode::is_alphanumeric>(arguments[0]); }
Ref isdigit(const Args& arguments) { return all_are<unicode::is_digit>(arguments[0]); }
Ref isdecimal(const Args& arguments) { return all_are<unicode::is_decimal>(arguments[0]); }
Ref isnumeric(const Args& arguments) { return all_are<unicode::is_numeric>(arguments[0]); }
Ref isprintable(const Args& arguments) { return all_are<unicode::is_printable>(arguments[0], true); }
Ref isspace(const Args& arguments) {
  return arguments[0].is<Str>() ? all_are<unicode::is_space>(arguments[0]) : all_are<is_ascii_space>(arguments[0]);
}
Ref isascii(const Args& arguments) {
  const Text text(arguments[0]);
  return make_bool(text.is_str() ? text.is_ascii() : is_all_ascii(text.bytes()));
}
Ref isidentifier(const Args& arguments) {
  const Text text(arguments[0]);
  if (text.length() == 0 || !unicode::starts_identifier(text[0])) return make_bool(false);
  return all_are<unicode::continues_identifier>(arguments[0]);
}

}  // namespace eml::rt::text_method
