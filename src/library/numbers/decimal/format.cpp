// format() of a Decimal. Its specs differ a little from a float's, and so does what it does with them.
#include "base/text.h"
#include "library/numbers/decimal/objects.h"
#include "runtime/formatting/format_spec.h"
#include "runtime/formatting/punctuation.h"
#include "runtime/strings/text.h"

namespace eml::rt::decimal {
namespace {

class SpecReader {
 public:
  explicit SpecReader(const Str* text) : text_(text) {}

  Result<FormatSpec> read() {
    FormatSpec spec;
    if (is_one_of(peek(1), "<>=^")) spec.fill = text_->at(position_++);
    spec.align = take("<>=^");
    spec.sign = take("+- ");
    spec.no_negative_zero = take("z") != 0;
    spec.alternate = take("#") != 0;
    spec.zero_padded = take("0") != 0;
    spec.width = std::max<int64_t>(EML_TRY(read_count()), 0);
    spec.grouping = take(",_");
    bool is_valid = !spec.zero_padded || spec.align == 0;
    if (take(".") != 0) {
      spec.precision = EML_TRY(read_count());
      spec.fraction_grouping = take(",_");
      is_valid = is_valid && (spec.precision >= 0 || spec.fraction_grouping != 0);
    }
    spec.type = static_cast<uint8_t>(take("eEfFgGnN%"));
    if (!is_valid || position_ != text_->length || ((spec.type | 0x20) == 'n' && spec.grouping != 0)) {
      return raise(value_error, {"invalid format string"});
    }
    return spec;
  }

 private:
  static bool is_one_of(char32_t code, std::string_view choices) {
    return code < 128 && choices.find(static_cast<char>(code)) != std::string_view::npos;
  }
  char32_t peek(size_t ahead = 0) const { return position_ + ahead < text_->length ? text_->at(position_ + ahead) : 0; }
  char take(std::string_view choices) {
    return is_one_of(peek(), choices) ? static_cast<char>(text_->at(position_++)) : '\0';
  }

  // Negative if there is none.
  Result<int64_t> read_count() {
    Whole count = -1;
    while (const char digit = take("0123456789")) count = std::max(count, Whole(0)) * 10 + (digit - '0');
    const int64_t number = EML_TRY(to_offset(count.value(), &overflow_error));
    if (number > kMaxPrecision) return raise(value_error, {"format specification exceeds internal limits of _decimal"});
    return number;
  }

  const Str* text_;
  size_t position_ = 0;
};

Status override_part(Value locale, Str* name, std::string& part) {
  const DictEntry* entry = dict_find_str(locale.as<Dict>(), name);
  if (entry == nullptr) return Ok{};
  if (!entry->value.is<Str>()) return raise(type_error, {"bad argument type for built-in operation"});
  part = to_utf8(entry->value.as<Str>());
  return Ok{};
}

Result<Punctuation> punctuation_for(const FormatSpec& spec, Value locale) {
  Punctuation marks;
  if ((spec.type | 0x20) == 'n') {
    marks = punctuation_of_locale();
  } else if (spec.grouping != 0) {
    marks = {".", std::string(1, spec.grouping), "\3"};
  }
  if (locale.is_absent()) return marks;
  if (!locale.is<Dict>()) return raise(type_error, {"optional argument must be a dict"});
  EML_TRY(override_part(locale, EML_NAME("decimal_point"), marks.point));
  EML_TRY(override_part(locale, EML_NAME("thousands_sep"), marks.separator));
  EML_TRY(override_part(locale, EML_NAME("grouping"), marks.group_sizes));
  if (marks.point.empty() || marks.point.size() > 4 || marks.separator.size() > 4 || !is_all_ascii(marks.group_sizes)) {
    return raise(value_error, {"invalid override dict"});
  }
  return marks;
}

// Rounds the number as the spec asks, and returns how many digits go before the point.
int64_t place_point(Number& number, const FormatSpec& spec, Rounding rounding) {
  const char32_t style = spec.type | 0x20;
  if (style == 'f' || spec.type == '%') {
    if (spec.type == '%') number.exponent += 2;
    if (spec.precision >= 0) rescale(number, -spec.precision, rounding);
    if (number.is_zero() && number.exponent > 0) number.exponent = 0;
    return number.adjusted() + 1;
  }
  if (spec.precision >= 0) {
    const int64_t digits = style == 'e' ? spec.precision + 1 : std::max<int64_t>(spec.precision, 1);
    if (number.is_zero() && style == 'e') return 1 - spec.precision;
    // Rounding up can add a digit, so it may take two rounds.
    while (style == 'e' ? number.digits != digits : number.digits > digits) {
      rescale(number, number.adjusted() + 1 - digits, rounding);
    }
  }
  return style != 'e' && number.exponent <= 0 && number.adjusted() >= -6 ? number.adjusted() + 1 : 1;
}

// All but the sign, which takes `sign_width`.
std::string finite_body(const Number& number, int64_t point, const FormatSpec& spec, const Punctuation& marks,
                        int64_t sign_width) {
  check_bit_count(std::abs(static_cast<double>(point)) * 8);
  std::string digits;
  append_with_point(digits, number, point);
  const size_t whole_length = std::min(digits.find('.'), digits.size());
  std::string rest = whole_length < digits.size() || spec.alternate ? marks.point : "";
  for (size_t i = whole_length + 1; i < digits.size(); ++i) {
    if (spec.fraction_grouping != 0 && i != whole_length + 1 && (i - whole_length) % 3 == 1)
      rest += spec.fraction_grouping;
    rest += digits[i];
  }
  const int64_t exponent = number.adjusted() + 1 - point;
  if (exponent != 0 || (spec.type | 0x20) == 'e') append_exponent(rest, spec.type < 'a' ? 'E' : 'e', exponent);
  if (spec.type == '%') rest += '%';
  digits.resize(whole_length);
  if (!spec.zero_padded && marks.separator.empty()) return digits + rest;
  return grouped_digits(digits, marks, spec.zero_padded ? spec.width - sign_width - count_characters(rest) : 0) + rest;
}

}  // namespace

Ref format_decimal(Value self, Str* spec_text, Value locale) {
  const Ref context = EML_TRY(current_context());
  FormatSpec spec = EML_TRY(SpecReader(spec_text).read());
  if (spec.type == 'N') {
    EML_TRY(warn("DeprecationWarning", {"Format specifier 'N' is deprecated and slated for removal in Python 3.18"}));
  }
  if (spec.type == 0) spec.type = context.as<Context>()->capitals ? 'G' : 'g';
  const Punctuation marks = EML_TRY(punctuation_for(spec, locale));
  Number number = number_of(self);
  const int64_t point = number.is_finite() ? place_point(number, spec, context.as<Context>()->limits.rounding) : 0;
  const bool negative = number.negative && !(spec.no_negative_zero && number.is_zero());
  const char sign = negative ? '-' : (spec.sign == '-' ? '\0' : spec.sign);
  const int64_t sign_width = sign != 0 ? 1 : 0;
  const std::string body = number.is_finite()
                               ? finite_body(number, point, spec, marks, sign_width)
                               : number_text(with_sign(number, false), true) + (spec.type == '%' ? "%" : "");
  const int64_t padding = std::max<int64_t>(spec.width - sign_width - count_characters(body), 0);
  const int64_t after = spec.align == '<' ? padding : (spec.align == '^' ? padding - padding / 2 : 0);
  StrBuilder out;
  if (spec.align != '=') out.append_repeated(spec.fill, padding - after);
  if (sign != 0) out.append(sign);
  if (spec.align == '=') out.append_repeated(spec.fill, padding);
  out.append(body);
  out.append_repeated(spec.fill, after);
  return out.finish();
}

}  // namespace eml::rt::decimal
