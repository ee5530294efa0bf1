#include "runtime/arguments.h"
#include "runtime/format_spec.h"
#include "runtime/native.h"
#include "runtime/numbers.h"
#include "runtime/operations.h"
#include "runtime/text.h"
#include "runtime/unicode.h"

namespace eml::rt {
namespace {

// A part of the format string.
struct Span {
  size_t start = 0;
  size_t stop = 0;

  bool empty() const { return start == stop; }
};

// What one pair of braces holds.
struct Field {
  Span name;
  Span spec;
  char32_t conversion = 0;
  bool spec_has_fields = false;
};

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

  static Failure fail(std::string_view message) { return raise(value_error, {message}); }

  Status append_all(StrBuilder& out, Span rest, int depth) {
    if (depth > 1) return fail("Max string recursion exceeded");
    while (!rest.empty()) {
      const size_t start = rest.start;
      while (!rest.empty() && format_[rest.start] != '{' && format_[rest.start] != '}') ++rest.start;
      format_.append_to(out, start, rest.start);
      if (rest.empty()) break;
      const char32_t brace = format_[rest.start++];
      if (!rest.empty() && format_[rest.start] == brace) {
        out.append_character(format_[rest.start++]);
      } else if (brace == '}' || rest.empty()) {
        return raise(value_error, {"Single '", narrow_character(brace), "' encountered in format string"});
      } else {
        EML_TRY(append_field(out, EML_TRY(take_field(rest)), depth));
      }
    }
    return Ok{};
  }

  Result<Field> take_field(Span& rest) const {
    Field field{.name = {rest.start}};
    char32_t code = 0;
    do {
      if (rest.empty()) return fail("expected '}' before end of string");
      code = format_[rest.start++];
      if (code == '{') return fail("unexpected '{' in field name");
      while (code == '[' && !rest.empty() && format_[rest.start] != ']') ++rest.start;
    } while (code != '}' && code != ':' && code != '!');
    field.name.stop = rest.start - 1;
    if (code == '!') {
      if (rest.empty()) return fail("end of string while looking for conversion specifier");
      field.conversion = format_[rest.start++];
      code = rest.empty() ? ':' : format_[rest.start++];
      if (code != '}' && code != ':') return fail("expected ':' after conversion specifier");
    }
    if (code == '}') return field;
    field.spec.start = rest.start;
    for (size_t open = 1; open != 0; ++rest.start) {
      if (rest.empty()) return fail("unmatched '{' in format spec");
      if (format_[rest.start] == '}') --open;
      if (format_[rest.start] == '{') ++open;
      field.spec_has_fields = field.spec_has_fields || open > 1;
    }
    field.spec.stop = rest.start - 1;
    return field;
  }

  // Negative if it is not a number.
  Result<int64_t> number_in(Span span) const {
    int64_t number = span.empty() ? -1 : 0;
    for (size_t i = span.start; i < span.stop; ++i) {
      if (!unicode::is_decimal(format_[i])) return -1;
      if (__builtin_mul_overflow(number, 10, &number) ||
          __builtin_add_overflow(number, unicode::decimal_value(format_[i]), &number)) {
        return fail("Too many decimal digits in format string");
      }
    }
    return number;
  }

  Span take_name(Span& rest) const {
    const size_t start = rest.start;
    while (!rest.empty() && format_[rest.start] != '.' && format_[rest.start] != '[') ++rest.start;
    return {start, rest.start};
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
    int64_t index = EML_TRY(number_in(name));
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
    Ref value = EML_TRY(argument_named(take_name(rest)));
    while (!rest.empty()) {
      const char32_t mark = format_[rest.start++];
      if (mark != '.' && mark != '[') return fail("Only '.' or '[' may follow ']' in format field specifier");
      Span name{rest.start, format_.find(']', rest.start, rest.stop)};
      if (mark == '.') {
        name = take_name(rest);
      } else if (name.stop == kNotFound) {
        return fail("Missing ']' in format string");
      } else {
        rest.start = name.stop + 1;
      }
      if (name.empty()) return fail("Empty attribute in format string");
      if (mark == '.') {
        value = EML_TRY(get_attribute(value, text_of(name).as<Str>()));
      } else {
        const int64_t index = EML_TRY(number_in(name));
        value = EML_TRY(get_item(value, index >= 0 ? make_int(index) : text_of(name)));
      }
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

  Status append_field(StrBuilder& out, const Field& field, int depth) {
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

Ref str_format(const Args& arguments) {
  return FieldFormatter(arguments[0].as<Str>(), arguments.after_first(), Value::absent()).run();
}

Ref str_format_map(const Args& arguments) { return FieldFormatter(arguments[0].as<Str>(), {}, arguments[1]).run(); }

}  // namespace eml::rt
