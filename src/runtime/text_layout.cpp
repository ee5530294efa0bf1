#include "runtime/arguments.h"
#include "runtime/big_int.h"
#include "runtime/text_methods.h"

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

Ref pad(const Args& arguments, std::string_view function, char align) {
  const int64_t width = EML_TRY(to_int64(arguments[1]));
  const char32_t fill = EML_TRY(read_fill(arguments[0], arguments.optional(2), function));
  const Text text(arguments[0]);
  if (width <= static_cast<int64_t>(text.length())) return text.whole();
  const size_t padding = width - text.length();
  // Odd padding leans left only in an odd width.
  const size_t before = align == '^' ? padding / 2 + (padding & width & 1) : (align == '>' ? padding : 0);
  StrBuilder out;
  out.append_repeated(fill, before);
  text.append_to(out);
  out.append_repeated(fill, padding - before);
  return text.finish(out);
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
  StrBuilder out;
  text.append_to(out, 0, sign);
  out.append_repeated('0', width - text.length());
  text.append_to(out, sign, text.length());
  return text.finish(out);
}

Ref expandtabs(const Args& arguments) {
  const auto [size_argument] = EML_TRY(parse_arguments(arguments.after_first(), {"expandtabs"}, {"tabsize"}));
  const int64_t tab_size = size_argument.is_absent() ? 8 : EML_TRY(to_c_int(size_argument));
  const Text text(arguments[0]);
  StrBuilder out;
  size_t line_start = 0;
  for (size_t i = 0; i < text.length(); ++i) {
    if (text[i] != '\t') {
      out.append_character(text[i]);
      if (text[i] == '\n' || text[i] == '\r') line_start = out.length();
    } else if (tab_size > 0) {
      out.append_repeated(' ', tab_size - (out.length() - line_start) % tab_size);
    }
  }
  return text.finish(out);
}

}  // namespace eml::rt::text_method
