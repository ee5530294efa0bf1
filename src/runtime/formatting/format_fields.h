#pragma once

#include "runtime/strings/text.h"

// The syntax of str.format's strings, which string.Formatter reads through `_string`.
namespace eml::rt {

// A part of the format string.
struct FormatSpan {
  size_t start = 0;
  size_t stop = 0;

  bool empty() const { return start == stop; }
};

// Literal text, and what the pair of braces after it holds.
struct FormatPiece {
  FormatSpan literal;
  bool has_field = false;
  bool spec_has_fields = false;
  char32_t conversion = 0;
  FormatSpan name;
  FormatSpan spec;
};

// One ".attribute" or "[key]" of a field's name.
struct FieldAccess {
  bool is_attribute = false;
  Ref key;  // a str, or an int if a key is all digits
};

// Each of these takes from the front of `rest`. Only take_field_head accepts an empty one.
Result<FormatPiece> take_format_piece(const Text& format, FormatSpan& rest);
FormatSpan take_field_head(const Text& format, FormatSpan& rest);
Result<FieldAccess> take_field_access(const Text& format, FormatSpan& rest);
// Negative if it is not a number.
Result<int64_t> field_number(const Text& format, FormatSpan span);

}  // namespace eml::rt
