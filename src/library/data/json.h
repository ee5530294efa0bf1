#pragma once

#include "runtime/strings/str.h"

// The native half of the json module.
namespace eml::rt {

// A hook is None where the default applies.
struct JsonDecodeOptions {
  Value error_class;  // called with a message, the text and a position; absent for what `_json` raises
  bool strict = true;
  Value object_hook = Value::none();
  Value object_pairs_hook = Value::none();
  Value parse_float = Value::none();
  Value parse_int = Value::none();
  Value parse_constant = Value::none();
};

// Reads the value that starts at `position`, and moves past it.
Ref decode_json(Str* text, size_t& position, const JsonDecodeOptions& options);
// The same for a string whose opening quote is just before `position`.
Ref decode_json_string(Str* text, size_t& position, bool strict);
// decode_json on a program's arguments. It gives the value and where it ends.
Ref scan_json(Value text, Value start, JsonDecodeOptions options);
Result<Str*> json_text_argument(Value text);

struct JsonEncodeOptions {
  Value fallback;               // is called with a value of another type, and returns what to write instead
  const Str* indent = nullptr;  // null for one line
  const Str* item_separator = nullptr;
  const Str* key_separator = nullptr;
  bool ensure_ascii = true;
  bool sort_keys = false;
  bool skip_keys = false;
  bool allow_nan = true;
  bool check_circular = true;
  Value string_encoder = Value::absent();  // if given, is called to quote each string
  size_t first_level = 0;
};

Ref encode_json(Value value, const JsonEncodeOptions& options);

}  // namespace eml::rt
