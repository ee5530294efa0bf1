#include <algorithm>
#include <cmath>
#include <vector>

#include "library/data/json.h"
#include "runtime/containers/containers.h"
#include "runtime/core/prelude.h"
#include "runtime/numbers/number_text.h"
#include "runtime/strings/text.h"

namespace eml::rt {
namespace {

[[gnu::cold]] Failure note_failed_member(Value dict, Value key) {
  Ref exception = take_exception();
  const Ref shown = EML_TRY(repr_of(key));
  restore_exception(std::move(exception));
  return add_note_to_pending({"when serializing ", type_name(dict), " item ", shown.as<Str>()});
}

bool is_plain(std::string_view ascii) {
  static constexpr auto kEscaped = [] {
    std::array<uint8_t, 128> escaped{};
    for (size_t code = 0; code < 128; ++code) escaped[code] = code < ' ' || code == '"' || code == '\\' || code == 127;
    return escaped;
  }();
  uint8_t any = 0;
  for (const char character : ascii) any |= kEscaped[static_cast<uint8_t>(character)];
  return any == 0;
}

class JsonEncoder {
 public:
  explicit JsonEncoder(const JsonEncodeOptions& options) : options_(options), level_(options.first_level) {}

  Ref finish() { return out_.finish(); }

  Status write(Value value) {
    if (value.is<Str>()) return write_any_string(value);
    if (is_scalar(value)) return write_scalar(value);
    EML_TRY(check_native_depth(" while encoding a JSON object"));
    if (options_.check_circular && std::find(open_.begin(), open_.end(), value) != open_.end()) {
      return raise(value_error, {"Circular reference detected"});
    }
    open_.push_back(value);
    if (value.is<Dict>()) {
      EML_TRY(write_object(value));
    } else if (value.is<List>() || value.is<Tuple>()) {
      EML_TRY(write_array(value));
    } else if (!write(EML_TRY(call(options_.fallback, {value}))).ok()) {
      return add_note_to_pending({"when serializing ", type_name(value), " object"});
    }
    open_.pop_back();
    return poll();
  }

 private:
  static bool is_scalar(Value value) { return value.is_none() || is_int(value) || is_float(value); }

  // Out of line, so that its buffer is not in every frame of the recursion.
  [[gnu::noinline]] Status write_scalar(Value value) {
    if (value.is_small()) {
      out_.append_int(value.as_small());
    } else if (value.is_none() || value.is_bool()) {
      out_.append_ascii(value.is_none() ? "null" : (value.is_true() ? "true" : "false"));
    } else if (is_int(value)) {
      out_.append(EML_TRY(int_to_str(value, 10)).as<Str>());
    } else if (const double number = float_value(value); std::isfinite(number)) {
      DigitBuffer buffer;
      out_.append_ascii(float_repr(buffer, number));
    } else if (options_.allow_nan) {
      out_.append_ascii(std::isnan(number) ? "NaN" : (number > 0 ? "Infinity" : "-Infinity"));
    } else {
      return raise(value_error,
                   {"Out of range float values are not JSON compliant: ", EML_TRY(repr_of(value)).as<Str>()});
    }
    return Ok{};
  }

  void write_escape(char32_t code) {
    if (code >= 0x10000) {
      write_escape(0xD800 | (code - 0x10000) >> 10);
      return write_escape(0xDC00 | (code & 0x3FF));
    }
    out_.append('\\');
    const size_t which = code < 128 ? std::string_view("\"\\\b\f\n\r\t").find(static_cast<char>(code)) : kNotFound;
    if (which != kNotFound) return out_.append("\"\\bfnrt"[which]);
    out_.append('u');
    for (int shift = 12; shift >= 0; shift -= 4) out_.append("0123456789abcdef"[code >> shift & 15]);
  }

  void write_string(const Str* string) {
    const Text text(string);
    const char32_t last_plain = options_.ensure_ascii ? '~' : UINT32_MAX;
    out_.append('"');
    if (text.is_ascii() && is_plain(text.bytes())) {
      out_.append(string);
      return out_.append('"');
    }
    size_t start = 0;
    for (size_t i = 0; i < text.length(); ++i) {
      const char32_t code = text[i];
      if (code >= ' ' && code <= last_plain && code != '"' && code != '\\') continue;
      out_.append(string, start, i);
      write_escape(code);
      start = i + 1;
    }
    out_.append(string, start, text.length());
    out_.append('"');
  }

  Status write_any_string(Value string) {
    if (options_.string_encoder.is_absent()) [[likely]] {
      write_string(string.as<Str>());
      return Ok{};
    }
    const Ref quoted = EML_TRY(call(options_.string_encoder, {string}));
    if (!quoted->is<Str>()) return raise(type_error, {"encoder() must return a string, not ", type_name(quoted)});
    out_.append(quoted.as<Str>());
    return Ok{};
  }

  void start_line() {
    if (options_.indent == nullptr) return;
    out_.append('\n');
    for (size_t i = 0; i < level_; ++i) out_.append(options_.indent);
  }
  void begin_item(size_t index) {
    if (index == 0) {
      ++level_;
    } else {
      out_.append(options_.item_separator);
    }
    start_line();
  }
  void end_items(size_t count, char closer) {
    if (count != 0) {
      --level_;
      start_line();
    }
    out_.append(closer);
  }

  Status write_array(Value array) {
    const Ref items = is_exact_sequence(array) ? Ref(array) : EML_TRY(list_from(array));
    out_.append('[');
    size_t index = 0;
    // The fallback can change a list, so its size is read afresh.
    for (; index < items_of(items).size(); ++index) {
      begin_item(index);
      if (!write(Ref(items_of(items)[index])).ok())
        return add_note_to_pending({"when serializing ", type_name(array), " item ", index});
    }
    end_items(index, ']');
    return Ok{};
  }

  Status write_member(Value dict, const Ref& key, const Ref& value, size_t& count) {
    if (!key->is<Str>() && !is_scalar(key)) {
      if (options_.skip_keys) return Ok{};
      return raise(type_error, {"keys must be str, int, float, bool or None, not ", short_type_name(type_of(key))});
    }
    begin_item(count++);
    if (key->is<Str>()) {
      EML_TRY(write_any_string(key));
    } else if (!options_.string_encoder.is_absent()) {
      EML_TRY(
          write_any_string(EML_TRY(encode_json(key, {.fallback = Value::none(), .allow_nan = options_.allow_nan}))));
    } else {
      out_.append('"');
      EML_TRY(write_scalar(key));
      out_.append('"');
    }
    out_.append(options_.key_separator);
    if (!write(value).ok()) return note_failed_member(dict, key);
    return Ok{};
  }

  Status write_object(Value dict) {
    out_.append('{');
    size_t count = 0;
    if (dict.is_exactly<Dict>() && !options_.sort_keys) {
      size_t position = 0;
      while (const DictEntry* entry = dict.as<Dict>()->next_entry(position)) {
        EML_TRY(write_member(dict, entry->key, entry->value, count));
      }
    } else if (dict.as<Dict>()->size != 0) {
      const Ref pairs = EML_TRY(list_from(EML_TRY(call_method(dict, EML_NAME("items"), {}))));
      if (options_.sort_keys) EML_TRY(call_method(pairs, EML_NAME("sort"), {}));
      for (const Value pair : pairs.as<List>()->span()) {
        if (!pair.is<Tuple>() || pair.as<Tuple>()->size != 2) return raise(value_error, {"items must return 2-tuples"});
        EML_TRY(write_member(dict, pair.as<Tuple>()->items()[0], pair.as<Tuple>()->items()[1], count));
      }
    }
    end_items(count, '}');
    return Ok{};
  }

  const JsonEncodeOptions& options_;
  StrBuilder out_;
  std::vector<Value> open_;  // what is being written, from the outside in
  size_t level_;
};

}  // namespace

Ref encode_json(Value value, const JsonEncodeOptions& options) {
  JsonEncoder encoder(options);
  EML_TRY(encoder.write(value));
  return encoder.finish();
}

}  // namespace eml::rt
