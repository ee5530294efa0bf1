// Helpers for translated programs: strings. See core.h for the form.
#pragma once

#include "numbers.h"

namespace py {

// [Str] <compare> <string>
// Python's str: code points, shared among copies.
class Str {
 public:
  Str() = default;
  explicit Str(std::u32string points) : points_(Ref<std::u32string>::make(std::move(points))) {}
  explicit Str(std::string_view utf8) : Str(std::u32string()) {
    for (const unsigned char byte : utf8) {
      if ((byte & 0xC0) == 0x80) {
        points_->back() = points_->back() << 6 | (byte & 0x3F);
      } else {
        points_->push_back(byte & (byte < 0x80 ? 0x7F : byte < 0xE0 ? 0x1F : byte < 0xF0 ? 0x0F : 0x07));
      }
    }
  }
  static Str of(char32_t point) {
    constexpr char32_t kKept = 128;
    static Str kept[kKept];
    if (point >= kKept) return Str(std::u32string(1, point));
    if (!kept[point].points_) kept[point] = Str(std::u32string(1, point));
    return kept[point];
  }
  std::u32string_view view() const { return points_ ? std::u32string_view(*points_) : U""; }
  std::size_t size() const { return view().size(); }
  Str part(std::size_t from, std::size_t count = -1) const { return Str(std::u32string(view().substr(from, count))); }
  std::string utf8() const {
    std::string out;
    for (const char32_t point : view()) {
      const int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
      out += static_cast<char>((more ? 0xFF80 >> more : 0) | point >> 6 * more);
      for (int left = more; left-- > 0;) out += static_cast<char>(0x80 | (point >> 6 * left & 0x3F));
    }
    return out;
  }
  Str operator[](Int at) const { return of(view()[position(at, size(), "string index out of range")]); }
  Str& operator+=(const Str& more) {
    if (!points_ || !points_.is_unique()) *this = part(0);
    *points_ += more.view();
    return *this;
  }
  friend Str operator+(Str a, const Str& b) { return a += b; }
  friend bool operator==(const Str& a, const Str& b) { return a.view() == b.view(); }
  friend std::strong_ordering operator<=>(const Str& a, const Str& b) { return a.view() <=> b.view(); }

 private:
  Ref<std::u32string> points_;
};
inline Str operator""_s(const char* text, std::size_t size) {
  return size == 1 ? Str::of(static_cast<unsigned char>(*text)) : Str(std::string_view(text, size));
}

// [concat] <initializer_list>
inline Str concat(std::initializer_list<Str> parts) {
  Str whole;
  for (const Str& part : parts) whole += part;
  return whole;
}

// [print] <cstdio> <initializer_list>
inline void print(std::initializer_list<Str> items, const Str& separator = " "_s, const Str& end = "\n"_s) {
  std::string line;
  for (const Str& item : items) line += (&item == items.begin() ? "" : separator.utf8()) + item.utf8();
  line += end.utf8();
  std::fwrite(line.data(), 1, line.size(), stdout);
}

// [len]
template <class T>
Int len(const T& items) {
  return items.size();
}

// [each Str]
inline auto each(const Str& text) {
  return stream<Str>([text, at = std::size_t{0}](Str& item) mutable {
    if (at >= text.size()) return false;
    item = Str::of(text.view()[at++]);
    return true;
  });
}

// [slice Str]
inline Str slice(const Str& text, std::optional<Int> from, std::optional<Int> to, Int step = 1) {
  const Span span(static_cast<std::int64_t>(text.size()), from, to, step);
  std::u32string out;
  for (std::int64_t i = 0; i < span.count; ++i) out += text.view()[span.first + i * span.step];
  return Str(std::move(out));
}

// [repeat Str]
inline Str repeat(const Str& text, Int times) {
  const std::size_t size = total_size(text.size(), times);
  std::u32string out;
  out.reserve(size);
  while (out.size() < size) out += text.view();
  return Str(std::move(out));
}

// [contains Str]
inline bool contains(const Str& text, const Str& part) { return text.view().find(part.view()) != std::string::npos; }

// [has_computed_character]
inline bool has_computed_character = false;
// [known]
// Beyond ASCII, only the characters of the program's own literals were checked when it was translated.
inline char32_t known(char32_t point) {
  if (point > 127 && has_computed_character) stop("NotImplementedError", "this needs Unicode's tables");
  return point;
}

// [chr]
inline Str chr(Int point) {
  if (point < 0 || point > 0x10FFFF) fail(ValueError, "chr() arg not in range(0x110000)");
  if (point >= 0xD800 && point < 0xE000) stop("NotImplementedError", "a surrogate is not a character");
  has_computed_character |= point > 127;
  return Str::of(static_cast<char32_t>(point.value));
}
// [ord]
inline Int ord(const Str& text) {
  if (text.size() == 1) return text.view()[0];
  throw Error(TypeError, "ord() expected a character, but string of length " + std::to_string(text.size()) + " found");
}

// [repr]
inline Str repr(Int a) { return Str(std::to_string(a.value)); }
inline Str repr(bool a) { return a ? "True"_s : "False"_s; }
// [float_repr]
inline Str float_repr(double a) { return Str(float_text(a)); }
// [repr double]
inline Str repr(double a) { return float_repr(a); }
// [repr Number]
inline Str repr(Number a) { return a.is_float ? float_repr(a.real) : repr(a.whole); }
// [repr None]
inline Str repr(NoneType) { return "None"_s; }
// [quoted]
inline Str quoted(const Str& text) {
  const bool has_only_single = contains(text, "'"_s) && !contains(text, "\""_s);
  const char32_t quote = has_only_single ? '"' : '\'';
  std::u32string out(1, quote);
  for (const char32_t point : text.view()) {
    if (point == quote || point == '\\') {
      out += {U'\\', point};
    } else if (point == '\n' || point == '\r' || point == '\t') {
      out += point == '\n' ? U"\\n" : point == '\r' ? U"\\r" : U"\\t";
    } else if (point < ' ' || point == 127) {
      out += {U'\\', U'x', U"01234567"[point / 16], U"0123456789abcdef"[point % 16]};
    } else {
      out += known(point);
    }
  }
  return Str(out + quote);
}
// [item_repr]
template <class T>
Str item_repr(const T& item) {
  if constexpr (std::same_as<T, Str>) {
    return quoted(item);
  } else {
    return repr(item);
  }
}

// [is_space]
inline bool is_space(char32_t c) { return known(c) == ' ' || (c >= 9 && c <= 13) || (c >= 28 && c <= 31); }
// [is_digit]
inline bool is_digit(char32_t c) { return known(c) >= '0' && c <= '9'; }
// [is_upper]
inline bool is_upper(char32_t c) { return known(c) >= 'A' && c <= 'Z'; }
// [is_lower]
inline bool is_lower(char32_t c) { return known(c) >= 'a' && c <= 'z'; }
// [count_where] <algorithm>
inline std::size_t count_where(const Str& text, bool (*test)(char32_t)) {
  return std::count_if(text.view().begin(), text.view().end(), test);
}
// [str_isspace]
inline bool str_isspace(const Str& s) { return s.size() > 0 && count_where(s, is_space) == s.size(); }
// [str_isdigit]
inline bool str_isdigit(const Str& s) { return s.size() > 0 && count_where(s, is_digit) == s.size(); }
// [str_isalpha]
inline bool str_isalpha(const Str& s) {
  return s.size() > 0 && count_where(s, is_upper) + count_where(s, is_lower) == s.size();
}
// [str_isalnum]
inline bool str_isalnum(const Str& s) {
  return s.size() > 0 && count_where(s, is_upper) + count_where(s, is_lower) + count_where(s, is_digit) == s.size();
}
// [str_isupper]
inline bool str_isupper(const Str& s) { return count_where(s, is_upper) > 0 && count_where(s, is_lower) == 0; }
// [str_islower]
inline bool str_islower(const Str& s) { return count_where(s, is_lower) > 0 && count_where(s, is_upper) == 0; }
// [str_upper]
inline Str str_upper(const Str& text) {
  std::u32string out(text.view());
  for (char32_t& point : out) point -= is_lower(point) ? 32 : 0;
  return Str(std::move(out));
}
// [str_lower]
inline Str str_lower(const Str& text) {
  std::u32string out(text.view());
  for (char32_t& point : out) point += is_upper(point) ? 32 : 0;
  return Str(std::move(out));
}

// [is_stripped] <optional>
inline bool is_stripped(char32_t point, const std::optional<Str>& among) {
  return among ? among->view().find(point) != std::string::npos : is_space(point);
}
// [str_lstrip]
inline Str str_lstrip(const Str& text, const std::optional<Str>& among = {}) {
  std::size_t from = 0;
  while (from < text.size() && is_stripped(text.view()[from], among)) ++from;
  return text.part(from);
}
// [str_rstrip]
inline Str str_rstrip(const Str& text, const std::optional<Str>& among = {}) {
  std::size_t to = text.size();
  while (to > 0 && is_stripped(text.view()[to - 1], among)) --to;
  return text.part(0, to);
}
// [str_strip]
inline Str str_strip(const Str& text, const std::optional<Str>& among = {}) {
  return str_lstrip(str_rstrip(text, among), among);
}

// [str_startswith]
inline bool str_startswith(const Str& text, const Str& part) { return text.view().starts_with(part.view()); }
// [str_endswith]
inline bool str_endswith(const Str& text, const Str& part) { return text.view().ends_with(part.view()); }
// [str_find]
inline Int str_find(const Str& text, const Str& part) { return text.view().find(part.view()); }
// [str_rfind]
inline Int str_rfind(const Str& text, const Str& part) { return text.view().rfind(part.view()); }
// [str_index]
inline Int str_index(const Str& text, const Str& part) {
  const Int at = str_find(text, part);
  if (at < 0) fail(ValueError, "substring not found");
  return at;
}
// [str_count]
inline Int str_count(const Str& text, const Str& part) {
  std::size_t found = 0;
  for (std::size_t at = 0; (at = text.view().find(part.view(), at)) != std::string::npos; ++found)
    at += part.size() ? part.size() : 1;
  return found;
}
// [str_replace]
inline Str str_replace(const Str& text, const Str& old, const Str& with) {
  std::u32string out;
  for (std::size_t at = 0; at <= text.size();) {
    const bool matches = text.view().substr(at).starts_with(old.view());
    if (matches) out += with.view();
    if (matches && old.size()) {
      at += old.size();
    } else {
      out += text.view().substr(at++, 1);
    }
  }
  return Str(std::move(out));
}
// [str_ljust]
inline Str str_ljust(const Str& text, Int width) { return text + repeat(" "_s, width - len(text)); }
// [str_rjust]
inline Str str_rjust(const Str& text, Int width) { return repeat(" "_s, width - len(text)) + text; }
// [str_zfill]
inline Str str_zfill(const Str& text, Int width) {
  const std::size_t sign = text.view().starts_with('-') || text.view().starts_with('+');
  return text.part(0, sign) + repeat("0"_s, width - len(text)) + text.part(sign);
}

// [numeral]
// The text without its margins and the underscores between digits.
inline std::string numeral(const Str& text) {
  const std::string bare = str_strip(text, " \t\n\v\f\r"_s).utf8();
  std::string out;
  for (std::size_t at = 0; at < bare.size(); ++at) {
    const unsigned char byte = known(static_cast<unsigned char>(bare[at]));
    if (byte != '_' || at == 0 || !is_digit(bare[at - 1]) || !is_digit(bare[at + 1])) out += static_cast<char>(byte);
  }
  return out;
}
// [parse_int]
inline Int parse_int(const Str& text) {
  const std::string digits = numeral(text);
  const std::size_t start = digits.starts_with('-') || digits.starts_with('+');
  if (start == digits.size() || digits.find_first_not_of("0123456789", start) != std::string::npos)
    throw Error(ValueError, "invalid literal for int() with base 10: " + quoted(text).part(0, 200).utf8());
  Int result = 0;
  for (const char digit : digits.substr(start)) result = result * 10 + (digits[0] == '-' ? '0' - digit : digit - '0');
  return result;
}
// [parse_float] <cstdlib>
inline double parse_float(const Str& text) {
  const std::string digits = numeral(text);
  char* end = nullptr;
  const double result = std::strtod(digits.c_str(), &end);
  if (digits.empty() || end != digits.c_str() + digits.size() || digits.find_first_of("xX(") != std::string::npos)
    throw Error(ValueError, "could not convert string to float: " + quoted(text).utf8());
  return result;
}

}  // namespace py
