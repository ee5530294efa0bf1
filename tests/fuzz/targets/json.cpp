// The input is JSON. What can be read must be written as text that reads back to the same text.
#include "library/data/json.h"
#include "runtime_checks.h"

namespace eml::rt {
namespace {

Ref read(const Ref& text, bool must_use_all) {
  size_t position = 0;
  Ref value = decode_json(text.as<Str>(), position, {.error_class = &value_error, .strict = must_use_all});
  if (value && must_use_all) require(position == text.as<Str>()->length, "all that was written is read");
  return value;
}

Ref write(const Ref& value, bool ensure_ascii) {
  Ref text = encode_json(value, {.fallback = Value::none(),
                                 .indent = ensure_ascii ? nullptr : empty_str(),
                                 .item_separator = narrow_character(','),
                                 .key_separator = narrow_character(':'),
                                 .ensure_ascii = ensure_ascii});
  require(succeeded(text), "what was read can be written");
  return text;
}

}  // namespace
}  // namespace eml::rt

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace eml::rt;
  const Ref value = read(text_of_input(data, size), false);
  if (!succeeded(value)) return 0;
  const Ref written = write(value, false);
  const Ref again = read(written, true);
  require(succeeded(again), "what was written can be read");
  require(str_equal(written.as<Str>(), write(again, false).as<Str>()), "a round trip changes nothing");
  require(succeeded(read(write(value, true), true)), "escaped text can be read");
  return 0;
}
