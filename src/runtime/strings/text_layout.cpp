#include "runtime/core/arguments.h"
#include "runtime/numbers/big_int.h"
#include "runtime/strings/text_methods.h"
#include "runtime/strings/units.h"

namespace eml::rt::text_method {
namespace {

Result<char32_t> read_fill(Value self, Value fill, std::string_view function) {
  if (fill.is_absent()) return U' ';
  if (self.is<Str>()) {
    if (!fill.is<Str>())
      return raise(type_error, {"The fill character must be a unicode character, not ", type_name(fill)});
    if (fill.as<Str>()->length != 1)
      return raise(type_error, {"The fill character must be exactly one character long"});
  } else if (!is_bytes_like(fill)) {
    return raise_bad_argument(function, "argument 2", "a byte string of length 1", fill);
  } else if (Text(fill).length() != 1) {
    return raise(type_error, {function, "(): argument 2 must be a byte string of length 1, not a ",
                              fill.is<Bytes>() ? "bytes" : "bytearray", " object of length ", Text(fill).length()});
  }
  return Text(fill)[0];
}

// The text with `before` of `fill` at `offset`, and `after` of them at its end. There is at least one.
Ref with_fill(const Text& text, char32_t fill, size_t offset, size_t before, size_t after) {
  const size_t length = before + text.length() + after;
  if (text.is_str() && length == 1) return make_character(fill);
  const uint8_t width =
      text.is_str() ? combined_width(text.width() | Str::width_for(fill), text.width() & Str::width_for(fill)) : 0;
  const Blank blank = make_blank(text.flavor(), length, width);
  const Text result(blank.object.get());
  visit_units(&result, [&]<class Unit>(const Unit* /*units*/) {
    auto* out = reinterpret_cast<Unit*>(blank.data);
    visit_units(&text, [&](const auto* units) {
      if (offset != 0) convert_units(out, units, offset);
      convert_units(out + offset + before, units + offset, text.length() - offset);
    });
    std::fill_n(out + offset, before, static_cast<Unit>(fill));
    std::fill_n(out + length - after, after, static_cast<Unit>(fill));
  });
  return blank.object;
}

Ref pad(const Args& arguments, std::string_view function, char align) {
  const int64_t width = EML_TRY(to_int64(arguments[1]));
  const char32_t fill = EML_TRY(read_fill(arguments[0], arguments.optional(2), function));
  const Text text(arguments[0]);
  if (width <= static_cast<int64_t>(text.length())) return text.whole();
  const size_t padding = width - text.length();
  // Odd padding leans left only in an odd width.
  const size_t before = align == '^' ? padding / 2 + (padding & width & 1) : (align == '>' ? padding : 0);
  return with_fill(text, fill, 0, before, padding - before);
}

}  // namespace

Ref center(const Args& arguments) { return pad(arguments, "center", '^'); }
Ref ljust(const Args& arguments) { return pad(arguments, "ljust", '<'); }
Ref rjust(const Args& arguments) { return pad(arguments, "rjust", '>'); }

Ref zfill(const Args& arguments) {
  const int64_t width = EML_TRY(to_int64(arguments[1]));
  const Text text(arguments[0]);
  if (width <= static_cast<int64_t>(text.length())) return text.whole();
  const size_t sign = text.length() != 0 && (text[0] == '+' || text[0] == '-') ? 1 : 0;
  return with_fill(text, '0', sign, width - text.length(), 0);
}

Ref expandtabs(const Args& arguments) {
  const auto [size_argument] = EML_TRY(parse_arguments(arguments.after_first(), {"expandtabs"}, {"tabsize"}));
  const int64_t tab_size = size_argument.is_absent() ? 8 : EML_TRY(to_c_int(size_argument));
  const Text text(arguments[0]);
  StrBuilder out;
  size_t line_start = 0;
  size_t copied = 0;
  for (size_t tab = 0; (tab = text.find(U'\t', copied, text.length())) != kNotFound; copied = tab + 1) {
    size_t line = tab;
    while (line > copied && text[line - 1] != '\n' && text[line - 1] != '\r') --line;
    if (line > copied) line_start = out.length() + line - copied;
    text.append_to(out, copied, tab);
    if (tab_size > 0) out.append_repeated(' ', tab_size - (out.length() - line_start) % tab_size);
  }
  if (copied == 0) return text.whole();
  text.append_to(out, copied, text.length());
  return text.finish(out);
}

}  // namespace eml::rt::text_method
