#include <cmath>

#include "library/data/json.h"
#include "runtime/core/prelude.h"
#include "runtime/numbers/number_text.h"
#include "runtime/strings/text.h"

namespace eml::rt {
namespace {

template <class Char>
class JsonDecoder {
 public:
  JsonDecoder(Str* source, const Char* data, size_t position, const JsonDecodeOptions& options)
      : source_(source), text_(source), data_(data), length_(source->length), position_(position), options_(options) {}

  size_t position() const { return position_; }

  Ref read_after_quote() { return read_rest_of_string(position_ - 1); }

  Ref read_value() {
    switch (peek()) {
      case '"': return read_string(false);
      case '{': return read_object();
      case '[': return read_array();
      case 'n': return read_word("null", Value::none());
      case 't': return read_word("true", Value::boolean(true));
      case 'f': return read_word("false", Value::boolean(false));
      case 'N': return read_constant("NaN", NAN);
      case 'I': return read_constant("Infinity", HUGE_VAL);
      default: return peek() == '-' && peek(1) == 'I' ? read_constant("-Infinity", -HUGE_VAL) : read_number();
    }
  }

 private:
  static constexpr size_t kKeptKeys = 64;

  char32_t peek(size_t ahead = 0) const { return position_ + ahead < length_ ? data_[position_ + ahead] : 0; }
  bool take(char32_t code) {
    if (peek() != code) return false;
    ++position_;
    return true;
  }
  void skip_spaces() {
    while (peek() == ' ' || peek() == '\n' || peek() == '\t' || peek() == '\r') ++position_;
  }
  void skip_digits() {
    while (peek() - '0' < 10) ++position_;
  }

  Failure fail(std::string_view message, size_t where) const {
    const Ref error_class = options_.error_class.is_absent()
                                ? EML_TRY(import_attribute("json.decoder", "JSONDecodeError"))
                                : Ref(options_.error_class);
    return raise_instance(
        EML_TRY(call(error_class, {make_ascii(message), source_, make_int(static_cast<int64_t>(where))})));
  }

  Failure fail_without_value(size_t where) const {
    if (options_.error_class.is_absent()) return raise_with(stop_iteration, make_int(static_cast<int64_t>(where)));
    return fail("Expecting value", where);
  }

  Ref read_word(std::string_view word, Value meaning) {
    if (position_ > length_ || !text_.matches_at(Text(word), position_)) return fail_without_value(position_);
    position_ += word.size();
    return meaning;
  }

  Ref read_constant(std::string_view word, double meaning) {
    Ref number = EML_TRY(read_word(word, make_float(meaning)));
    return options_.parse_constant.is_none() ? number : call(options_.parse_constant, {make_ascii(word)});
  }

  Ref read_number() {
    const size_t start = position_;
    const bool negative = take('-');
    if (peek() - '0' >= 10) return fail_without_value(start);
    uint64_t magnitude = 0;
    if (!take('0')) {
      while (peek() - '0' < 10) magnitude = magnitude * 10 + (data_[position_++] - '0');
    }
    const size_t whole_end = position_;
    if (peek() == '.' && peek(1) - '0' < 10) {
      ++position_;
      skip_digits();
    }
    if ((peek() | 0x20) == 'e') {
      const size_t digits_start = peek(1) == '+' || peek(1) == '-' ? 2 : 1;
      if (peek(digits_start) - '0' < 10) {
        position_ += digits_start;
        skip_digits();
      }
    }
    const bool is_whole = position_ == whole_end;
    const Value hook = is_whole ? options_.parse_int : options_.parse_float;
    if (is_whole && hook.is_none() && position_ - start <= 18) {
      return Value::small(negative ? -static_cast<int64_t>(magnitude) : static_cast<int64_t>(magnitude));
    }
    const Ref digits = text_.slice(start, position_);
    if (!hook.is_none()) return call(hook, {digits});
    return is_whole ? parse_int(digits, 10) : make_float(EML_TRY(parse_float(digits)));
  }

  // After `\u`.
  Result<char32_t> read_code_unit() {
    char32_t unit = 0;
    for (size_t i = 0; i < 4; ++i) {
      if (digit_value(peek(i)) >= 16) return fail("Invalid \\uXXXX escape", position_ - 1);
      unit = unit * 16 + digit_value(peek(i));
    }
    position_ += 4;
    return unit;
  }

  // After a backslash.
  Result<char32_t> read_escape() {
    if (!take('u')) {
      const size_t which = peek() < 128 ? std::string_view("\"\\/bfnrt").find(static_cast<char>(peek())) : kNotFound;
      if (which == kNotFound) return fail("Invalid \\escape", position_ - 1);
      ++position_;
      return static_cast<char32_t>("\"\\/\b\f\n\r\t"[which]);
    }
    const char32_t first = EML_TRY(read_code_unit());
    if (first >> 10 != 0xD800 >> 10 || peek() != '\\' || peek(1) != 'u' || position_ + 6 >= length_) return first;
    position_ += 2;
    const char32_t second = EML_TRY(read_code_unit());
    if (second >> 10 == 0xDC00 >> 10) return 0x10000 + ((first & 0x3FF) << 10 | (second & 0x3FF));
    position_ -= 6;
    return first;
  }

  void skip_plain_characters() {
    size_t i = position_;
    while (i < length_ && data_[i] >= ' ' && data_[i] != '"' && data_[i] != '\\') ++i;
    position_ = i;
  }

  // Records repeat their keys, so the latest few are shared, along with their hashes.
  Ref make_key(size_t start, size_t stop) {
    if (stop - start < 2) return text_.slice(start, stop);
    Ref& kept = keys_[(data_[start] * 31 + data_[start + 1] * 7 + data_[stop - 1] * 3 + stop - start) % kKeptKeys];
    if (!kept || kept.as<Str>()->length != stop - start || !text_.matches_at(Text(kept.as<Str>()), start)) {
      kept = text_.slice(start, stop);
    }
    return kept;
  }

  Ref read_string(bool is_key) {
    const size_t quote = position_++;
    skip_plain_characters();
    if (!take('"')) return read_rest_of_string(quote);
    return is_key ? make_key(quote + 1, position_ - 1) : text_.slice(quote + 1, position_ - 1);
  }

  [[gnu::noinline]] Ref read_rest_of_string(size_t quote) {
    StrBuilder out;
    for (size_t start = quote + 1;;) {
      skip_plain_characters();
      if (position_ == length_ || (peek() == '\\' && position_ + 1 == length_)) {
        return fail("Unterminated string starting at", quote);
      }
      text_.append_to(out, start, position_);
      const char32_t code = data_[position_++];
      if (code == '"') return out.finish();
      if (code != '\\' && options_.strict) return fail("Invalid control character at", position_ - 1);
      out.append_character(code == '\\' ? EML_TRY(read_escape()) : code);
      start = position_;
    }
  }

  // Calls `Status read_item()` for each item between the brackets.
  template <class Read>
  Status read_items(char32_t closer, std::string_view trailing_comma_message, Read read_item) {
    ++position_;
    skip_spaces();
    if (take(closer)) return Ok{};
    for (;;) {
      EML_TRY(read_item());
      skip_spaces();
      if (take(closer)) return Ok{};
      const size_t comma = position_;
      if (!take(',')) return fail("Expecting ',' delimiter", position_);
      skip_spaces();
      if (peek() == closer) return fail(trailing_comma_message, comma);
    }
  }

  Ref read_array() {
    EML_TRY(check_native_depth(" while decoding a JSON array from a unicode string"));
    Ref items = make_list();
    EML_TRY(read_items(']', "Illegal trailing comma before end of array", [&]() -> Status {
      list_append(items.as<List>(), EML_TRY(read_value()));
      return Ok{};
    }));
    return items;
  }

  Ref read_object() {
    EML_TRY(check_native_depth(" while decoding a JSON object from a unicode string"));
    const bool as_pairs = !options_.object_pairs_hook.is_none();
    Ref members = as_pairs ? make_list() : make_dict();
    EML_TRY(read_items('}', "Illegal trailing comma before end of object", [&]() -> Status {
      if (peek() != '"') return fail("Expecting property name enclosed in double quotes", position_);
      const Ref key = EML_TRY(read_string(true));
      skip_spaces();
      if (!take(':')) return fail("Expecting ':' delimiter", position_);
      skip_spaces();
      const Ref value = EML_TRY(read_value());
      if (as_pairs) {
        list_append(members.as<List>(), make_tuple({key, value}));
      } else {
        dict_set_str(members.as<Dict>(), key.as<Str>(), value);
      }
      return Ok{};
    }));
    const Value hook = as_pairs ? options_.object_pairs_hook : options_.object_hook;
    return hook.is_none() ? members : call(hook, {members});
  }

  Str* source_;
  Text text_;
  const Char* data_;
  size_t length_;
  size_t position_;
  const JsonDecodeOptions& options_;
  Ref keys_[kKeptKeys];
};

template <class Char>
Ref decode_as(Str* text, const Char* data, size_t& position, const JsonDecodeOptions& options,
              bool is_after_quote = false) {
  JsonDecoder<Char> decoder(text, data, position, options);
  Ref value = is_after_quote ? decoder.read_after_quote() : decoder.read_value();
  position = decoder.position();
  return value;
}

}  // namespace

Ref decode_json(Str* text, size_t& position, const JsonDecodeOptions& options) {
  return visit_units(text, [&](const auto* units) { return decode_as(text, units, position, options); });
}

Ref decode_json_string(Str* text, size_t& position, bool strict) {
  const JsonDecodeOptions options{.error_class = Value::absent(), .strict = strict};
  return visit_units(text, [&](const auto* units) { return decode_as(text, units, position, options, true); });
}

}  // namespace eml::rt
