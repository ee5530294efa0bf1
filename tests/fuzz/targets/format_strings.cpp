// The input is a format spec, a `%` format and a str.format template.
#include <cmath>

#include "runtime/formatting/format_spec.h"
#include "runtime/strings/unicode.h"
#include "runtime_checks.h"

namespace eml::rt {
namespace {

// A huge width is valid, and only makes a huge string.
bool has_long_number(const Str* text) {
  size_t digits = 0;
  for (size_t i = 0; i < text->length && digits <= 3; ++i) digits = unicode::is_decimal(text->at(i)) ? digits + 1 : 0;
  return digits > 3;
}

void try_format(const Ref& format) {
  const Ref values =
      make_tuple({make_int(7), make_float(-1234.5), make_str("é😀"), make_int(INT64_MIN), make_float(NAN),
                  make_float(1e300), make_complex(0.5, -2), make_bytes("b"), make_list()});
  const Ref mapping = make_dict();
  dict_set_str(mapping.as<Dict>(), narrow_character('a'), values);
  const Ref as_bytes = make_bytes(to_utf8(format.as<Str>()));
  for (const Value value : values.as<Tuple>()->span()) {
    succeeded(format_value(value, format.as<Str>()));
    // A first argument of 7 serves as a width.
    for (const Ref& arguments : {make_tuple({value}), make_tuple({make_int(7), make_str("x")}), mapping}) {
      succeeded(str_percent_format(format.as<Str>(), arguments));
      succeeded(bytes_percent_format(as_bytes, arguments));
    }
  }
  // Nested fields can join these into a width, so they hold no digits.
  const Value fields[] = {format, make_bool(true), narrow_character('>'), Value::none()};
  succeeded(str_format({fields, std::size(fields)}));
}

}  // namespace
}  // namespace eml::rt

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace eml::rt;
  const Ref format = text_of_input(data, size);
  if (has_long_number(format.as<Str>())) return -1;
  try {
    try_format(format);
  } catch (const std::bad_alloc&) {
    return -1;
  }
  return 0;
}
