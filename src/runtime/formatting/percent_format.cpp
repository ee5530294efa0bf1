#include <algorithm>
#include <charconv>

#include "runtime/bytes/buffer.h"
#include "runtime/containers/sequences.h"
#include "runtime/core/errors.h"
#include "runtime/core/native.h"
#include "runtime/core/operations.h"
#include "runtime/formatting/format_spec.h"
#include "runtime/numbers/big_int.h"
#include "runtime/object/mapping_check.h"
#include "runtime/strings/text.h"
#include "runtime/strings/unicode.h"

namespace eml::rt {
namespace {

// `format % arguments`, for a str or a bytes.
class PercentFormatter {
 public:
  PercentFormatter(Value format, Value arguments) : format_(format), arguments_(arguments) {
    pending_ = arguments.is<Tuple>() ? arguments.as<Tuple>()->span() : std::span<const Value>(&arguments_, 1);
  }

  Status run(StrBuilder& out) {
    while (position_ < format_.length()) {
      const size_t start = position_;
      if (format_[start] != '%') position_ = std::min(format_.find(U'%', start, format_.length()), format_.length());
      if (position_ != start) format_.append_to(out, start, position_);
      if (position_++ == format_.length()) break;
      if (take('%')) {
        out.append('%');
      } else {
        EML_TRY(append_directive(out));
      }
    }
    if (pending_.empty() || arguments_are_mapping()) return Ok{};
    return raise(type_error,
                 {"not all arguments converted during ", format_.is_str() ? "string" : "bytes", " formatting"});
  }

 private:
  char32_t peek() const { return position_ < format_.length() ? format_[position_] : 0; }
  bool take(char32_t code) {
    if (peek() != code) return false;
    ++position_;
    return true;
  }

  bool arguments_are_mapping() const {
    return passes_for_mapping(arguments_) && !arguments_.is<Tuple>() && !arguments_.is<Str>() &&
           (format_.is_str() || !is_bytes_like(arguments_));
  }

  Result<Value> next_argument() {
    if (pending_.empty()) return raise(type_error, {"not enough arguments for format string"});
    const Value argument = pending_.front();
    pending_ = pending_.subspan(1);
    return argument;
  }

  Status take_key() {
    if (!arguments_are_mapping()) return raise(type_error, {"format requires a mapping"});
    const size_t start = position_;
    for (size_t depth = 1; depth != 0; ++position_) {
      if (position_ == format_.length()) return raise(value_error, {"incomplete format key"});
      if (peek() == '(') ++depth;
      if (peek() == ')') --depth;
    }
    keyed_ = EML_TRY(get_item(arguments_, format_.slice(start, position_ - 1)));
    pending_ = {&keyed_.slot(), 1};
    return Ok{};
  }

  Result<int64_t> take_number(bool is_width) {
    if (take('*')) {
      const Value argument = EML_TRY(next_argument());
      if (!is_int(argument)) return raise(type_error, {"* wants int"});
      return is_width ? to_int64(argument) : to_c_int(argument);
    }
    int64_t number = 0;
    for (; peek() - '0' < 10; ++position_) {
      const int64_t digit = peek() - '0';
      if (number > ((is_width ? INT64_MAX : INT32_MAX) - digit) / 10) {
        return raise(value_error, {is_width ? "width" : "precision", " too big"});
      }
      number = number * 10 + digit;
    }
    return number;
  }

  Result<FormatSpec> take_spec() {
    FormatSpec spec{.align = '>'};
    for (;; ++position_) {
      const char32_t flag = peek();
      if (flag == '-') {
        spec.align = '<';
      } else if (flag == '+' || flag == ' ') {
        if (spec.sign != '+') spec.sign = static_cast<char>(flag);
      } else if (flag == '#') {
        spec.alternate = true;
      } else if (flag == '0') {
        spec.zero_padded = true;
      } else {
        break;
      }
    }
    spec.width = EML_TRY(take_number(true));
    if (spec.width < 0) {
      spec.align = '<';
      spec.width = spec.width == INT64_MIN ? 0 : -spec.width;
    }
    if (take('.')) spec.precision = std::max<int64_t>(EML_TRY(take_number(false)), 0);
    if (peek() == 'h' || peek() == 'l' || peek() == 'L') ++position_;
    if (position_ == format_.length()) return raise(value_error, {"incomplete format"});
    spec.type = format_[position_++];
    return spec;
  }

  static FormatSpec for_number(FormatSpec spec) {
    if (spec.zero_padded && spec.align != '<') {
      spec.fill = '0';
      spec.align = '=';
    }
    return spec;
  }

  static Ref integer_for(Value value, char32_t type) {
    if (is_int(value)) return value;
    const bool truncates = type == 'd' || type == 'i' || type == 'u';
    Ref number = truncates ? number_to_int(value) : to_index(value);
    if (number ? !number->is_exhausted() : !catch_exception(type_error)) return number;
    return raise(type_error, {"%", std::string(1, static_cast<char>(type)), " format: ",
                              truncates ? "a real number" : "an integer", " is required, not ", type_name(value)});
  }

  Ref character_for(Value value) const {
    const bool for_str = format_.is_str();
    const std::string_view wanted =
        for_str ? "an int or a unicode character" : "an integer in range(256) or a single byte";
    if (for_str ? value.is<Str>() : is_bytes_like(value)) {
      const Text text(value);
      if (text.length() == 1) return make_character(text[0]);
      constexpr std::string_view kNouns[] = {"string", "bytes object", "bytearray object"};
      return raise(type_error, {"%c requires ", wanted, ", not a ", kNouns[static_cast<size_t>(text.flavor())],
                                " of length ", text.length()});
    }
    if (!has_index(value)) return raise(type_error, {"%c requires ", wanted, ", not ", qualified_type_name(value)});
    const int64_t code = EML_TRY(to_offset(value, nullptr));
    if (code >= 0 && code <= (for_str ? unicode::kLastCodePoint : 255)) return make_character(code);
    return raise(overflow_error, {"%c arg not in range(", for_str ? "0x110000" : "256", ")"});
  }

  // Bytes come back as Latin-1.
  Ref text_for(Value value, char32_t type) const {
    if (type == 'a' || (type == 'r' && !format_.is_str())) return ascii_of(value);
    if (format_.is_str()) return type == 'r' ? repr_of(value) : (value.is_exactly<Str>() ? Ref(value) : str_of(value));
    if (is_bytes_like(value)) return make_latin1(Text(value).bytes());
    if (!has_buffer(value) && find_in_type(type_of(value), EML_NAME("__bytes__")) == nullptr) {
      return raise(type_error, {"%b requires a bytes-like object, or an object that implements __bytes__, not '",
                                type_name(value), "'"});
    }
    return make_latin1(EML_TRY(convert_to_bytes(value)).as<Bytes>()->bytes());
  }

  Status append_real(StrBuilder& out, Value value, const FormatSpec& spec) const {
    Result<double> number = to_double(value);
    if (!number.ok()) {
      if (format_.is_str() || !catch_exception(exception_type)) return Failure{};
      return raise(type_error, {"float argument required, not ", type_name(value)});
    }
    append_formatted_float(out, *number, for_number(spec));
    return Ok{};
  }

  Failure raise_unsupported(char32_t type) const {
    char digits[8];
    const std::string_view code(digits, std::to_chars(digits, std::end(digits), uint32_t{type}, 16).ptr);
    const bool shown = format_.is_str() ? type >= 31 && type < 127 : type < 128;
    return raise(value_error, {"unsupported format character '", narrow_character(shown ? type : '?'), "' (0x", code,
                               ") at index ", position_ - 1});
  }

  Status append_directive(StrBuilder& out) {
    if (take('(')) EML_TRY(take_key());
    FormatSpec spec = EML_TRY(take_spec());
    const Value value = EML_TRY(next_argument());
    switch (spec.type) {
      case 'd':
      case 'i':
      case 'u':
        if (value.is_small() && spec.width == 0 && spec.precision < 0 && spec.sign == 0) return out.append_repr(value);
        [[fallthrough]];
      case 'o':
      case 'x':
      case 'X': return append_formatted_int(out, EML_TRY(integer_for(value, spec.type)), for_number(spec));
      case 'e':
      case 'E':
      case 'f':
      case 'F':
      case 'g':
      case 'G': return append_real(out, value, spec);
      case 'c':
        spec.precision = -1;
        append_padded_str(out, EML_TRY(character_for(value)).as<Str>(), spec);
        return Ok{};
      case 'b':
        if (format_.is_str()) break;
        [[fallthrough]];
      case 's':
      case 'r':
      case 'a': append_padded_str(out, EML_TRY(text_for(value, spec.type)).as<Str>(), spec); return Ok{};
      default: break;
    }
    return raise_unsupported(spec.type);
  }

  Text format_;
  Value arguments_;
  Ref keyed_;  // the value that the last `%(key)` found
  std::span<const Value> pending_;
  size_t position_ = 0;
};

}  // namespace

Ref str_percent_format(Str* format, Value arguments) {
  StrBuilder out;
  EML_TRY(PercentFormatter(format, arguments).run(out));
  return out.finish();
}

Ref bytes_percent_format(Value format, Value arguments) {
  // Converting an argument could change a bytearray.
  const Ref frozen = make_bytes(Text(format).bytes());
  StrBuilder out;
  EML_TRY(PercentFormatter(frozen, arguments).run(out));
  return Text(format).finish(out);
}

}  // namespace eml::rt
