#pragma once

#include "runtime/str.h"

// The native half of the json module.
namespace eml::rt {

// A hook is None where the default applies.
struct JsonDecodeOptions {
  Value error_class;  // called with a message, the text and a position
  bool strict = true;
  Value object_hook = Value::none();
  Value object_pairs_hook = Value::none();
  Value parse_float = Value::none();
  Value parse_int = Value::none();
  Value parse_constant = Value::none();
};

// Reads the value that starts at `position`, and moves past it.
Ref decode_json(Str* text, size_t& position, const JsonDecodeOptions& options);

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
};

Ref encode_json(Value value, const JsonEncodeOptions& options);

}  // namespace eml::rt
