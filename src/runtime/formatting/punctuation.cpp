#include "runtime/formatting/punctuation.h"

#include <langinfo.h>

#include <algorithm>
#include <climits>
#include <clocale>
#include <cstring>

#include "base/text.h"
#include "runtime/numbers/big_int.h"
#include "runtime/strings/text.h"

namespace eml::rt {
namespace {

// localeconv() gives a mark in the locale's own encoding. These items give its code point, in place of a pointer.
std::string mark_of_locale(nl_item item) {
  const auto code = static_cast<char32_t>(reinterpret_cast<uintptr_t>(nl_langinfo(item)));
  return code == 0 ? "" : to_utf8(make_str_from_code_points(std::u32string(1, code)).as<Str>());
}

}  // namespace

Punctuation punctuation_of_locale() {
  return {mark_of_locale(_NL_NUMERIC_DECIMAL_POINT_WC), mark_of_locale(_NL_NUMERIC_THOUSANDS_SEP_WC),
          std::localeconv()->grouping};
}

std::string grouped_digits(std::string_view digits, const Punctuation& marks, int64_t width) {
  check_bit_count(static_cast<double>(width) * 8);
  const size_t group_count = marks.separator.empty() ? 0 : std::strlen(marks.group_sizes.c_str());
  std::string reversed;
  int64_t size = INT64_MAX;
  for (size_t group = 0;; ++group) {
    if (group < group_count) {
      const auto given = static_cast<uint8_t>(marks.group_sizes[group]);
      size = given >= SCHAR_MAX ? INT64_MAX : given;
    }
    const int64_t length = std::min(size, std::max<int64_t>({static_cast<int64_t>(digits.size()), width, 1}));
    const size_t real = std::min(digits.size(), static_cast<size_t>(length));
    reversed.append(digits.rbegin(), digits.rbegin() + static_cast<int64_t>(real)).append(length - real, '0');
    digits.remove_suffix(real);
    width -= length;
    if (digits.empty() && width <= 0) return {reversed.rbegin(), reversed.rend()};
    reversed.append(marks.separator.rbegin(), marks.separator.rend());
    width -= count_characters(marks.separator);
  }
}

}  // namespace eml::rt
