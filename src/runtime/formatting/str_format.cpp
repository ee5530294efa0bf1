#include "runtime/core/arguments.h"
#include "runtime/core/native.h"
#include "runtime/core/operations.h"
#include "runtime/formatting/format_fields.h"
#include "runtime/formatting/format_spec.h"
#include "runtime/numbers/numbers.h"
#include "runtime/strings/text.h"
#include "runtime/strings/unicode.h"

namespace eml::rt {
namespace {

using Span = FormatSpan;

Failure fail(std::string_view message) { return raise(value_error, {message}); }

Status take_field(const Text& format, Span& rest, FormatPiece& field) {
  field.has_field = true;
  field.name.start = rest.start;
  char32_t code = 0;
  do {
    if (rest.empty()) return fail("expected '}' before end of string");
    code = format[rest.start++];
    if (code == '{') return fail("unexpected '{' in field name");
    while (code == '[' && !rest.empty() && format[rest.start] != ']') ++rest.start;
  } while (code != '}' && code != ':' && code != '!');
  field.name.stop = rest.start - 1;
  if (code == '!') {
    if (rest.empty()) return fail("end of string while looking for conversion specifier");
    field.conversion = format[rest.start++];
    code = rest.empty() ? ':' : format[rest.start++];
    if (code != '}' && code != ':') return fail("expected ':' after conversion specifier");
  }
  if (code == '}') return Ok{};
  field.spec.start = rest.start;
  for (size_t open = 1; open != 0; ++rest.start) {
    if (rest.empty()) return fail("unmatched '{' in format spec");
    if (format[rest.start] == '}') --open;
    if (format[rest.start] == '{') ++open;
    field.spec_has_fields = field.spec_has_fields || open > 1;
  }
  field.spec.stop = rest.start - 1;
  return Ok{};
}

class FieldFormatter {
 public:
  FieldFormatter(const Str* format, const Args& arguments, Value mapping)
      : format_(format), arguments_(arguments), mapping_(mapping) {}

  Ref run() {
    StrBuilder out;
    EML_TRY(append_all(out, {0, format_.length()}, 0));
    return out.finish();
  }

 private:
  enum class Numbering : uint8_t { Undecided, Automatic, Manual };

  Status append_all(StrBuilder& out, Span rest, int depth) {
    if (depth > 1) return fail("Max string recursion exceeded");
    while (!rest.empty()) {
      const FormatPiece piece = EML_TRY(take_format_piece(format_, rest));
      format_.append_to(out, piece.literal.start, piece.literal.stop);
      if (piece.has_field) EML_TRY(append_field(out, piece, depth));
    }
    return Ok{};
  }

  Ref text_of(Span span) const { return format_.slice(span.start, span.stop); }

  Ref keyword_argument(Value key) const {
    if (!mapping_.is_absent()) return get_item(mapping_, key);
    for (size_t i = 0; i < keyword_count(arguments_); ++i) {
      if (str_equal(keyword_name(arguments_, i), key.as<Str>())) return keyword_value(arguments_, i);
    }
    return raise_key_error(key);
  }

  Ref argument_named(Span name) {
    int64_t index = EML_TRY(field_number(format_, name));
    if (index < 0 && !name.empty()) return keyword_argument(text_of(name));
    const Numbering numbering = name.empty() ? Numbering::Automatic : Numbering::Manual;
    if (numbering_ != Numbering::Undecided && numbering_ != numbering) {
      return fail(name.empty() ? "cannot switch from manual field specification to automatic field numbering"
                               : "cannot switch from automatic field numbering to manual field specification");
    }
    numbering_ = numbering;
    if (name.empty()) index = next_index_++;
    if (!mapping_.is_absent()) return fail("Format string contains positional fields");
    if (static_cast<size_t>(index) < arguments_.count) return arguments_[index];
    return raise(index_error, {"Replacement index ", index, " out of range for positional args tuple"});
  }

  Ref value_of(Span rest) {
    Ref value = EML_TRY(argument_named(take_field_head(format_, rest)));
    while (!rest.empty()) {
      const FieldAccess access = EML_TRY(take_field_access(format_, rest));
      value = EML_TRY(access.is_attribute ? get_attribute(value, access.key.as<Str>()) : get_item(value, access.key));
    }
    return value;
  }

  static Ref convert(Value value, char32_t conversion) {
    if (conversion == 'r') return repr_of(value);
    if (conversion == 's') return str_of(value);
    if (conversion == 'a') return ascii_of(value);
    if (conversion > ' ' && conversion < 127) {
      return raise(value_error, {"Unknown conversion specifier ", narrow_character(conversion)});
    }
    const Ref code = EML_TRY(format_int(Value::small(conversion), narrow_character('x')));
    return raise(value_error, {"Unknown conversion specifier \\x", code.as<Str>()});
  }

  Status append_field(StrBuilder& out, const FormatPiece& field, int depth) {
    Ref value = EML_TRY(value_of(field.name));
    if (field.conversion != 0) value = EML_TRY(convert(value, field.conversion));
    if (!field.spec_has_fields) return append_formatted(out, value, text_of(field.spec).as<Str>());
    StrBuilder spec;
    EML_TRY(append_all(spec, field.spec, depth + 1));
    return append_formatted(out, value, spec.finish().as<Str>());
  }

  Text format_;
  Args arguments_;
  Value mapping_;  // absent for str.format
  Numbering numbering_ = Numbering::Undecided;
  int64_t next_index_ = 0;
};

}  // namespace

Result<FormatPiece> take_format_piece(const Text& format, Span& rest) {
  FormatPiece piece{.literal = {rest.start}};
  while (!rest.empty() && format[rest.start] != '{' && format[rest.start] != '}') ++rest.start;
  piece.literal.stop = rest.start;
  if (rest.empty()) return piece;
  const char32_t brace = format[rest.start++];
  if (!rest.empty() && format[rest.start] == brace) {
    piece.literal.stop = rest.start++;
  } else if (brace == '}' || rest.empty()) {
    return raise(value_error, {"Single '", narrow_character(brace), "' encountered in format string"});
  } else {
    EML_TRY(take_field(format, rest, piece));
  }
  return piece;
}

Span take_field_head(const Text& format, Span& rest) {
  const size_t start = rest.start;
  while (!rest.empty() && format[rest.start] != '.' && format[rest.start] != '[') ++rest.start;
  return {start, rest.start};
}

Result<FieldAccess> take_field_access(const Text& format, Span& rest) {
  const char32_t mark = format[rest.start++];
  if (mark != '.' && mark != '[') return fail("Only '.' or '[' may follow ']' in format field specifier");
  const Span name =
      mark == '.' ? take_field_head(format, rest) : Span{rest.start, format.find(']', rest.start, rest.stop)};
  if (name.stop == kNotFound) return fail("Missing ']' in format string");
  if (name.empty()) return fail("Empty attribute in format string");
  if (mark == '[') rest.start = name.stop + 1;
  const int64_t index = mark == '[' ? EML_TRY(field_number(format, name)) : -1;
  return FieldAccess{mark == '.', index >= 0 ? make_int(index) : format.slice(name.start, name.stop)};
}

Result<int64_t> field_number(const Text& format, Span span) {
  int64_t number = span.empty() ? -1 : 0;
  for (size_t i = span.start; i < span.stop; ++i) {
    if (!unicode::is_decimal(format[i])) return -1;
    if (__builtin_mul_overflow(number, 10, &number) ||
        __builtin_add_overflow(number, unicode::decimal_value(format[i]), &number)) {
      return fail("Too many decimal digits in format string");
    }
  }
  return number;
}

Ref str_format(const Args& arguments) {
  return FieldFormatter(arguments[0].as<Str>(), arguments.after_first(), Value::absent()).run();
}

Ref str_format_map(const Args& arguments) { return FieldFormatter(arguments[0].as<Str>(), {}, arguments[1]).run(); }

}  // namespace eml::rt
