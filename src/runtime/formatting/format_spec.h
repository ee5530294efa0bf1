#pragma once

#include <optional>

#include "runtime/strings/str_builder.h"

// The format-spec language, which `%` formatting shares.
namespace eml::rt {

struct FormatSpec {
  char32_t fill = ' ';
  char32_t type = 0;  // 0 wherever the spec says nothing
  char align = 0;
  char sign = 0;
  char grouping = 0;
  char fraction_grouping = 0;
  bool zero_padded = false;  // a number's padding goes after its sign, unless `align` says otherwise
  bool no_negative_zero = false;
  bool alternate = false;
  int64_t width = 0;
  int64_t precision = -1;
};

// TypeSpec::format of each type.
Ref format_str(Value self, Str* spec);
Ref format_int(Value self, Str* spec);
Ref format_float(Value self, Str* spec);
Ref format_complex(Value self, Str* spec);

// Appends format(value, spec), with no string in between for the built-in types. An f-string can be built from these.
Status append_formatted(StrBuilder& out, Value value, Str* spec);

// The spec, if it serves every small int, exact float or exact str of the sample's type, whatever the locale.
std::optional<FormatSpec> parse_sure_spec(const Str* text, Value sample);
void append_by_sure_spec(StrBuilder& out, Value value, const FormatSpec& spec);

// These take a spec that suits the value. For an int, a precision is the least number of digits.
void append_padded_str(StrBuilder& out, const Str* string, const FormatSpec& spec);
Status append_formatted_int(StrBuilder& out, Value value, const FormatSpec& spec);
void append_formatted_float(StrBuilder& out, double number, const FormatSpec& spec);

Ref complex_repr(Value self);

// str.format and str.format_map.
Ref str_format(const Args& arguments);
Ref str_format_map(const Args& arguments);

}  // namespace eml::rt
