#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/numbers/numbers.h"
#include "runtime/strings/str.h"

// Numbers to and from their digits.
namespace eml::rt {

inline constexpr int64_t kDefaultMaxStrDigits = 4300;
// sys.get_int_max_str_digits(); 0 means no limit.
extern constinit int64_t int_max_str_digits;

// Holds the text of one number. Text of an everyday length stays on the stack.
class DigitBuffer {
 public:
  DigitBuffer() = default;

  // Invalidates earlier text.
  char* reserve(size_t size) {
    if (size <= sizeof(inline_)) return inline_;
    spill_.resize(size);
    return spill_.data();
  }

 private:
  char inline_[400];
  std::string spill_;
};

inline constexpr size_t kMaxInt64Digits = 20;
// Writes the digits so that they stop at `end`, and returns where they start.
char* write_decimal_before(char* end, uint64_t number);

// The magnitude of a value that is_int(), in lower case. `base` is 2, 8, 10 or 16.
Result<std::string_view> int_digits(DigitBuffer& buffer, Value value, int base);
// With its sign and the prefix of its base, as repr, bin, oct and hex give it.
Ref int_to_str(Value value, int base);

struct FloatStyle {
  char type = 'r';  // 'e', 'f' or 'g' as in printf, or 'r' for the shortest text that reads back the same
  int64_t precision = 0;
  bool alternate = false;   // keeps the point, and the trailing zeros of 'g'
  bool point_zero = false;  // a whole number ends in ".0"
};
// The magnitude, in lower case. The text has room for one more character after it.
std::string_view float_digits(DigitBuffer& buffer, double number, const FloatStyle& style);
std::string_view float_repr(DigitBuffer& buffer, double number);  // with its sign
Ref round_float(double number, int64_t digits);

// int(text, base) and float(text), where `text` is a str or is bytes-like.
Ref parse_int(Value text, int base);
Result<double> parse_float(Value text);
// The text in ASCII without its outer spaces: other scripts' digits are translated, and all else becomes '?'.
std::string_view numeric_text(Value text, std::string& storage);
// False if an underscore is not between two digits.
bool remove_underscores(std::string_view& text, std::string& storage);
// Takes the longest float from the front of `text`.
std::optional<double> take_float(std::string_view& text);

// 36 or more for a character that is a digit in no base.
constexpr int digit_value(char32_t code) {
  if (code >= '0' && code <= '9') return static_cast<int>(code - '0');
  const char32_t letter = code | 0x20;
  return letter >= 'a' && letter <= 'z' ? static_cast<int>(letter - 'a') + 10 : 36;
}

}  // namespace eml::rt
