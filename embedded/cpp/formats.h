// Helpers for translated programs: f-strings and `%`. See core.h for the form.
#pragma once

#include "containers.h"

namespace py {

// [Format]
struct Format {
  char fill = ' ';
  char align = 0;
  char sign = 0;
  int width = 0;
  char grouping = 0;
  int precision = -1;
  char type = 0;
};

// [padded]
inline Str padded(const Str& sign, const Str& body, const Format& how, char usual) {
  const char align = how.align ? how.align : usual;
  const Int room = how.width - len(sign) - len(body);
  const Int before = align == '<' ? 0 : align == '^' ? Int(room.value / 2) : room;
  const Str fill = Str::of(how.fill);
  if (align == '=') return sign + repeat(fill, room) + body;
  return repeat(fill, before) + sign + body + repeat(fill, room - before);
}

// [format_text]
inline Str format_text(const Str& text, const Format& how) { return padded({}, text.part(0, how.precision), how, '<'); }

// [signed_digits] <algorithm>
inline Str signed_digits(bool is_negative, std::string digits, const Format& how) {
  if (how.grouping) {
    const std::size_t whole = std::min(digits.find_first_not_of("0123456789"), digits.size());
    for (std::size_t at = whole; at > 3; at -= 3) digits.insert(at - 3, 1, how.grouping);
  }
  return padded(is_negative ? "-"_s : how.sign ? Str::of(how.sign) : Str(), Str(digits), how, '>');
}

// [format_int] <charconv>
inline Str format_int(Int a, const Format& how) {
  const int base = how.type == 'b' ? 2 : how.type == 'o' ? 8 : how.type == 'x' || how.type == 'X' ? 16 : 10;
  std::string digits(64, '\0');
  digits.resize(std::to_chars(digits.data(), digits.data() + digits.size(), magnitude(a), base).ptr - digits.data());
  for (char& digit : digits) digit = static_cast<char>(how.type == 'X' && digit >= 'a' ? digit - 32 : digit);
  return signed_digits(a < 0, digits, how);
}

// [format_float] <cmath> <cstdio>
inline Str format_float(double a, const Format& how) {
  const bool is_negative = std::signbit(a) && !std::isnan(a);
  if (!how.type) return signed_digits(is_negative, float_text(std::fabs(a)), how);
  const int precision = how.precision < 0 ? 6 : how.precision;
  const double size = std::fabs(how.type == '%' ? a * 100 : a);
  std::string digits(precision + 320, '\0');
  const char* pattern = how.type == 'e' ? "%.*e" : how.type == 'g' ? "%.*g" : "%.*f";
  digits.resize(std::snprintf(digits.data(), digits.size(), pattern, precision, size));
  return signed_digits(is_negative, how.type == '%' ? digits + "%" : digits, how);
}

// [format_number]
inline Str format_number(Number a, const Format& how) {
  return a.is_float ? format_float(a.real, how) : format_int(a.whole, how);
}

}  // namespace py
