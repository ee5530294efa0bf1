#include "runtime/formatting/format_spec.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.h"
#include "runtime/core/errors.h"
#include "runtime/core/operations.h"
#include "runtime/formatting/punctuation.h"
#include "runtime/numbers/big_int.h"
#include "runtime/numbers/number_text.h"
#include "runtime/strings/text.h"
#include "runtime/strings/unicode.h"

namespace eml::rt {
namespace {

constexpr bool is_one_of(char32_t code, std::string_view choices) {
  for (const char choice : choices) {
    if (code == static_cast<char32_t>(choice)) return true;
  }
  return false;
}

std::string quoted_code(char32_t code) {
  if (code > ' ' && code < 128) return {'\'', static_cast<char>(code), '\''};
  char digits[8];
  return "'\\x" + std::string(digits, std::to_chars(digits, std::end(digits), uint32_t{code}, 16).ptr) + "'";
}

Failure raise_bad_grouping(char grouping, char32_t type) {
  return raise(value_error, {"Cannot specify ", quoted_code(grouping), " with ", quoted_code(type), "."});
}

Failure raise_unknown_code(char32_t type, Value value) {
  return raise(value_error,
               {"Unknown format code ", quoted_code(type), " for object of type '", type_name(value), "'"});
}

class SpecParser {
 public:
  explicit SpecParser(const Str* text) : text_(text) {}

  [[gnu::noinline]] Result<FormatSpec> parse(Value value) {
    FormatSpec spec;
    const bool has_fill = text_->length >= 2 && is_one_of(text_->at(1), "<>=^");
    if (has_fill) spec.fill = text_->at(position_++);
    spec.align = take("<>=^");
    spec.sign = take("+- ");
    spec.no_negative_zero = take("z") != 0;
    spec.alternate = take("#") != 0;
    spec.zero_padded = !has_fill && take("0") != 0;
    if (spec.zero_padded) spec.fill = '0';
    spec.width = std::max<int64_t>(EML_TRY(take_number()), 0);
    spec.grouping = EML_TRY(take_grouping());
    if (take(".") != 0) {
      spec.precision = EML_TRY(take_number());
      spec.fraction_grouping = EML_TRY(take_grouping());
      if (spec.precision < 0 && spec.fraction_grouping == 0) {
        return raise(value_error, {"Format specifier missing precision"});
      }
    }
    if (text_->length - position_ > 1) {
      return raise(value_error, {"Invalid format specifier '", text_, "' for object of type '", type_name(value), "'"});
    }
    if (position_ < text_->length) spec.type = text_->at(position_);
    if (spec.grouping != 0 && spec.type != 0 &&
        !is_one_of(spec.type, spec.grouping == '_' ? "deEfFgG%boxX" : "deEfFgG%")) {
      return raise_bad_grouping(spec.grouping, spec.type);
    }
    if (spec.fraction_grouping != 0 && spec.type == 'n') return raise_bad_grouping(spec.fraction_grouping, spec.type);
    return spec;
  }

 private:
  char32_t peek() const { return position_ < text_->length ? text_->at(position_) : 0; }
  char take(std::string_view choices) {
    return is_one_of(peek(), choices) ? static_cast<char>(text_->at(position_++)) : '\0';
  }

  // Negative if there is none.
  Result<int64_t> take_number() {
    if (!unicode::is_decimal(peek())) return -1;
    int64_t number = 0;
    for (; unicode::is_decimal(peek()); ++position_) {
      if (__builtin_mul_overflow(number, 10, &number) ||
          __builtin_add_overflow(number, unicode::decimal_value(peek()), &number)) {
        return raise(value_error, {"Too many decimal digits in format string"});
      }
    }
    return number;
  }

  Result<char> take_grouping() {
    const char grouping = take(",_");
    if (grouping != 0 && take(grouping == ',' ? "_" : ",") != 0) {
      return raise(value_error, {"Cannot specify both ',' and '_'."});
    }
    return grouping;
  }

  const Str* text_;
  size_t position_ = 0;
};

// The key is the text of a short spec, or the address of a longer one that is interned, and so never freed.
struct CachedSpec {
  uint64_t key = 0;
  size_t length = 0;
  FormatSpec spec;
};
// Two to a place, the newer first, as a loop with a dozen specs would otherwise often have two that displace each
// other.
constinit CachedSpec cached_specs[64][2];

using AppendBySpec = Status (*)(StrBuilder& out, Value value, const FormatSpec& spec);

[[gnu::always_inline]] inline Status append_by_text(AppendBySpec append, StrBuilder& out, Value value,
                                                    const Str* text) {
  const bool is_short = text->length <= 8 && !text->is_wide();
  const uint64_t key = is_short ? short_word(text, text->length) : reinterpret_cast<uintptr_t>(text);
  auto& place = cached_specs[(key * 0x9E3779B97F4A7C15) >> 58];
  const CachedSpec& entry = place[place[0].key == key ? 0 : 1];
  // A copy, because a __float__ can format too.
  if (entry.key == key && entry.length == text->byte_size()) return append(out, value, FormatSpec(entry.spec));
  const FormatSpec spec = EML_TRY(SpecParser(text).parse(value));
  if (is_short || (text->length > 8 && (text->flags & Str::kInterned) != 0))
    place[1] = std::exchange(place[0], {key, text->byte_size(), spec});
  return append(out, value, spec);
}

// Calls `append_content`, which adds `length` characters, between the padding.
template <class Append>
void append_aligned(StrBuilder& out, const FormatSpec& spec, char default_align, size_t length, Append append_content) {
  const auto width = static_cast<size_t>(spec.width);
  if (width <= length) return append_content();
  const size_t padding = width - length;
  const char align = spec.align != 0 ? spec.align : default_align;
  const size_t before = align == '<' ? 0 : (align == '^' ? padding / 2 : padding);
  out.append_repeated(spec.fill, before);
  append_content();
  out.append_repeated(spec.fill, padding - before);
}

struct NumberParts {
  bool negative = false;
  std::string_view prefix;
  std::string_view whole;  // the digits before any point
  std::string_view rest;
  size_t least_digits = 0;
  size_t group_size = 3;
};

char sign_of(const NumberParts& parts, const FormatSpec& spec) {
  return parts.negative ? '-' : (spec.sign == '-' ? '\0' : spec.sign);
}

bool pads_inside(const FormatSpec& spec) { return spec.align == '=' || (spec.align == 0 && spec.zero_padded); }

void append_grouped(StrBuilder& out, const NumberParts& parts, size_t digits, char grouping) {
  const size_t zeros = digits - parts.whole.size();
  if (grouping == 0) {
    if (zeros != 0) out.append_repeated('0', zeros);
    return out.append_ascii(parts.whole);
  }
  size_t left_in_group = (digits - 1) % parts.group_size + 1;
  for (size_t i = 0; i < digits; ++i, --left_in_group) {
    if (left_in_group == 0) {
      out.append(grouping);
      left_in_group = parts.group_size;
    }
    out.append(i < zeros ? '0' : parts.whole[i - zeros]);
  }
}

// Calls `append_digits`, which with the sign and the prefix makes `length` characters.
template <class Append>
void append_signed(StrBuilder& out, const NumberParts& parts, const FormatSpec& spec, size_t length,
                   Append append_digits) {
  const auto width = static_cast<size_t>(spec.width);
  append_aligned(out, spec, '>', pads_inside(spec) ? width : length, [&] {
    if (const char sign = sign_of(parts, spec)) out.append(sign);
    if (!parts.prefix.empty()) out.append_ascii(parts.prefix);
    if (pads_inside(spec) && width > length) out.append_repeated(spec.fill, width - length);
    append_digits();
  });
}

[[gnu::noinline]] void append_in_locale(StrBuilder& out, const NumberParts& parts, const FormatSpec& spec) {
  const Punctuation marks = punctuation_of_locale();
  const int64_t sign_width = sign_of(parts, spec) != 0 ? 1 : 0;
  std::string text(parts.rest);
  if (text.starts_with('.')) text.replace(0, 1, marks.point);
  const int64_t width = pads_inside(spec) && spec.fill == '0' ? spec.width - sign_width - count_characters(text) : 0;
  if (!parts.whole.empty()) text.insert(0, grouped_digits(parts.whole, marks, width));
  append_signed(out, parts, spec, sign_width + count_characters(text), [&] { out.append(text); });
}

void append_number(StrBuilder& out, const NumberParts& parts, const FormatSpec& spec) {
  if (static_cast<size_t>(spec.width) > Str::kMaxLength) throw std::bad_alloc();
  if (spec.type == 'n') return append_in_locale(out, parts, spec);
  const char grouping = parts.whole.empty() ? '\0' : spec.grouping;
  const size_t others = (sign_of(parts, spec) != 0 ? 1 : 0) + parts.prefix.size() + parts.rest.size();
  const auto width = static_cast<size_t>(spec.width);
  size_t digits = std::max(parts.whole.size(), parts.least_digits);
  if (grouping != 0 && pads_inside(spec) && spec.fill == '0' && width > others) {
    // The padding is grouped too, and never starts with a separator.
    digits = std::max(digits, width - others - (width - others - 1) / (parts.group_size + 1));
  }
  const size_t length = others + digits + (grouping != 0 ? (digits - 1) / parts.group_size : 0);
  append_signed(out, parts, spec, length, [&] {
    append_grouped(out, parts, digits, grouping);
    if (!parts.rest.empty()) out.append_ascii(parts.rest);
  });
}

// The text lies in a DigitBuffer of the caller's.
char* writable(std::string_view text) { return const_cast<char*>(text.data()); }

void make_upper_case(std::string_view text) {
  std::transform(text.begin(), text.end(), writable(text),
                 [](char character) { return character >= 'a' ? static_cast<char>(character - 32) : character; });
}

size_t count_digits(std::string_view text) {
  return std::find_if(text.begin(), text.end(), [](char c) { return c < '0' || c > '9'; }) - text.begin();
}

std::string with_grouped_fraction(std::string_view rest, char grouping) {
  const size_t digits = count_digits(rest.substr(1));
  std::string grouped = ".";
  for (size_t i = 0; i < digits; ++i) {
    if (i != 0 && i % 3 == 0) grouped += grouping;
    grouped += rest[1 + i];
  }
  return grouped.append(rest.substr(1 + digits));
}

void append_real(StrBuilder& out, double number, const FormatSpec& spec, bool point_zero) {
  FloatStyle style{.precision = spec.precision < 0 ? 6 : spec.precision, .alternate = spec.alternate};
  if (spec.type == 0) {
    style.type = spec.precision < 0 ? 'r' : 'g';
    style.point_zero = point_zero;
  } else if (spec.type == '%') {
    style.type = 'f';
    number *= 100;
  } else {
    style.type = spec.type == 'n' ? 'g' : static_cast<char>(spec.type | 0x20);
  }
  DigitBuffer buffer;
  std::string_view text = float_digits(buffer, number, style);
  bool negative = std::signbit(number) && !std::isnan(number);
  if (spec.no_negative_zero && text.find_first_not_of("0.") >= text.find('e')) negative = false;
  if (spec.type >= 'E' && spec.type <= 'G') make_upper_case(text);
  if (spec.type == '%') {
    writable(text)[text.size()] = '%';
    text = {text.data(), text.size() + 1};
  }
  const size_t whole = count_digits(text);
  NumberParts parts{.negative = negative, .whole = text.substr(0, whole), .rest = text.substr(whole)};
  if (spec.fraction_grouping == 0 || !parts.rest.starts_with('.')) return append_number(out, parts, spec);
  const std::string grouped = with_grouped_fraction(parts.rest, spec.fraction_grouping);
  parts.rest = grouped;
  append_number(out, parts, spec);
}

Status check_precision(const FormatSpec& spec) {
  if (spec.precision > INT32_MAX) return raise(value_error, {"precision too big"});
  return Ok{};
}

Status append_str_by_spec(StrBuilder& out, Value value, const FormatSpec& spec) {
  if (spec.grouping != 0 && spec.type == 0) return raise_bad_grouping(spec.grouping, 's');
  if (spec.type != 0 && spec.type != 's') return raise_unknown_code(spec.type, value);
  std::string_view refused;
  if (spec.align == '=') refused = "'=' alignment";
  if (spec.alternate) refused = "Alternate form (#)";
  if (spec.no_negative_zero) refused = "Negative zero coercion (z)";
  if (spec.sign != 0) refused = spec.sign == ' ' ? "Space" : "Sign";
  if (!refused.empty()) return raise(value_error, {refused, " not allowed in string format specifier"});
  append_padded_str(out, value.as<Str>(), spec);
  return Ok{};
}

Status append_character_by_spec(StrBuilder& out, Value value, const FormatSpec& spec) {
  if (spec.sign != 0 || spec.alternate) {
    return raise(value_error,
                 {spec.sign != 0 ? "Sign" : "Alternate form (#)", " not allowed with integer format specifier 'c'"});
  }
  const int64_t code = EML_TRY(to_c_long(value));
  if (code < 0 || code > unicode::kLastCodePoint) return raise(overflow_error, {"%c arg not in range(0x110000)"});
  append_aligned(out, spec, '>', 1, [&] { out.append_character(static_cast<char32_t>(code)); });
  return Ok{};
}

Status append_int_by_spec(StrBuilder& out, Value value, const FormatSpec& spec) {
  if (spec.type != 0 && !is_one_of(spec.type, "dxXbocn")) {
    if (!is_one_of(spec.type, "feEFgG%")) return raise_unknown_code(spec.type, value);
    const double number = EML_TRY(to_double(value));
    EML_TRY(check_precision(spec));
    append_formatted_float(out, number, spec);
    return Ok{};
  }
  if (spec.precision >= 0 || spec.no_negative_zero) {
    return raise(value_error, {spec.precision >= 0 ? "Precision" : "Negative zero coercion (z)",
                               " not allowed in integer format specifier"});
  }
  return spec.type == 'c' ? append_character_by_spec(out, value, spec) : append_formatted_int(out, value, spec);
}

Status append_float_by_spec(StrBuilder& out, Value value, const FormatSpec& spec) {
  if (spec.type != 0 && !is_one_of(spec.type, "feEFgGn%")) return raise_unknown_code(spec.type, value);
  EML_TRY(check_precision(spec));
  append_formatted_float(out, float_value(value), spec);
  return Ok{};
}

Status append_complex_by_spec(StrBuilder& out, Value value, const FormatSpec& spec) {
  if (spec.type != 0 && !is_one_of(spec.type, "feEFgGn")) return raise_unknown_code(spec.type, value);
  EML_TRY(check_precision(spec));
  if (spec.fill == '0' || spec.align == '=') {
    return raise(value_error, {spec.fill == '0' ? "Zero padding" : "'=' alignment flag",
                               " is not allowed in complex format specifier"});
  }
  const Complex* number = value.as<Complex>();
  const bool has_real = spec.type != 0 || number->real != 0 || std::signbit(number->real);
  const bool has_brackets = spec.type == 0 && has_real;
  FormatSpec part = spec;
  part.width = 0;
  StrBuilder text;
  if (has_brackets) text.append('(');
  if (has_real) {
    append_real(text, number->real, part, false);
    part.sign = '+';
  }
  append_real(text, number->imaginary, part, false);
  text.append_ascii(has_brackets ? "j)" : "j");
  const Ref whole = text.finish();
  append_aligned(out, spec, '>', whole.as<Str>()->length, [&] { out.append(whole.as<Str>()); });
  return Ok{};
}

AppendBySpec plain_appender_for(Value value) {
  if (value.is_small()) return append_int_by_spec;
  if (value.is_immediate_float()) return append_float_by_spec;
  return value.is_exactly<Str>() ? append_str_by_spec : nullptr;
}

Ref format_with(AppendBySpec append, Value value, const Str* spec) {
  if (spec->length == 0) return str_of(value);
  StrBuilder out;
  EML_TRY(append_by_text(append, out, value, spec));
  return out.finish();
}

}  // namespace

void append_padded_str(StrBuilder& out, const Str* string, const FormatSpec& spec) {
  const size_t length = std::min<size_t>(string->length, spec.precision);
  append_aligned(out, spec, '<', length, [&] { out.append(string, 0, length); });
}

Status append_formatted_int(StrBuilder& out, Value value, const FormatSpec& spec) {
  NumberParts parts{.negative = IntView(value).negative(),
                    .least_digits = static_cast<size_t>(std::max<int64_t>(spec.precision, 0))};
  int base = 10;
  switch (spec.type) {
    case 'b': base = 2, parts.prefix = "0b"; break;
    case 'o': base = 8, parts.prefix = "0o"; break;
    case 'x': base = 16, parts.prefix = "0x"; break;
    case 'X': base = 16, parts.prefix = "0X"; break;
    default: break;
  }
  if (!spec.alternate) parts.prefix = {};
  if (base != 10) parts.group_size = 4;
  DigitBuffer buffer;
  parts.whole = EML_TRY(int_digits(buffer, value, base));
  if (spec.type == 'X') make_upper_case(parts.whole);
  append_number(out, parts, spec);
  return Ok{};
}

void append_formatted_float(StrBuilder& out, double number, const FormatSpec& spec) {
  append_real(out, number, spec, true);
}

Ref format_str(Value self, Str* spec) {
  Ref result = EML_TRY(format_with(append_str_by_spec, self, spec));
  // CPython hands back an instance of a subclass if the spec leaves it as it was.
  return !self.is_exactly<Str>() && spec->length != 0 && str_equal(result.as<Str>(), self.as<Str>()) ? Ref(self)
                                                                                                     : result;
}
Ref format_int(Value self, Str* spec) { return format_with(append_int_by_spec, self, spec); }
Ref format_float(Value self, Str* spec) { return format_with(append_float_by_spec, self, spec); }
Ref format_complex(Value self, Str* spec) { return format_with(append_complex_by_spec, self, spec); }

Ref complex_repr(Value self) {
  StrBuilder out;
  EML_TRY(append_complex_by_spec(out, self, {}));
  return out.finish();
}

Status append_formatted(StrBuilder& out, Value value, Str* spec) {
  const AppendBySpec append = plain_appender_for(value);
  if (append != nullptr) return spec->length == 0 ? out.append_str(value) : append_by_text(append, out, value, spec);
  out.append(EML_TRY(format_value(value, spec)).as<Str>());
  return Ok{};
}

std::optional<FormatSpec> parse_sure_spec(const Str* text, Value sample) {
  constexpr int64_t kMostCharacters = 1000;
  Result<FormatSpec> spec = SpecParser(text).parse(sample);
  StrBuilder trial;
  if (spec.ok() && !is_one_of((*spec).type, "cn") && std::max((*spec).width, (*spec).precision) <= kMostCharacters &&
      plain_appender_for(sample)(trial, sample, *spec).ok())
    return *spec;
  take_exception();
  return std::nullopt;
}

void append_by_sure_spec(StrBuilder& out, Value value, const FormatSpec& spec) {
  if (value.is_exactly<Str>()) return append_padded_str(out, value.as<Str>(), spec);
  if (!value.is_small()) return append_formatted_float(out, float_value(value), spec);
  [[maybe_unused]] const Status status = append_int_by_spec(out, value, spec);
  EML_ASSERT(status.ok());
}

}  // namespace eml::rt
