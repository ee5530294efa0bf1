// The methods of bytes and bytearray that str lacks, or has in another form.
#include <array>
#include <numeric>

#include "runtime/bytes/buffer.h"
#include "runtime/bytes/bytes.h"
#include "runtime/codecs/codecs.h"
#include "runtime/core/arguments.h"
#include "runtime/core/native.h"
#include "runtime/core/operations.h"
#include "runtime/numbers/big_int.h"
#include "runtime/numbers/number_text.h"
#include "runtime/strings/units.h"

namespace eml::rt::bytes_method {
namespace {

Result<uint8_t> read_hex_separator(Value separator) {
  if (EML_TRY(length_of(separator)) != 1) return raise(value_error, {"sep must be length 1."});
  if (!separator.is<Str>() && !separator.is<Bytes>()) return raise(type_error, {"sep must be str or bytes."});
  const char32_t code = Text(separator).length() != 0 ? Text(separator)[0] : 0;  // a subclass's __len__ may lie
  if (code >= 128) return raise(value_error, {"sep must be ASCII."});
  return static_cast<uint8_t>(code);
}

// Two digits, in the order that they have in memory.
constexpr uint16_t hex_digits(uint8_t byte) {
  const auto digit = [](uint8_t value) -> uint8_t { return value + (value < 10 ? '0' : 'a' - 10); };
  return digit(byte >> 4) | digit(byte & 15) << 8;
}

}  // namespace

Ref decode(const Args& arguments) {
  const auto [encoding, errors] = EML_TRY(parse_arguments(arguments.after_first(), {"decode"}, {"encoding", "errors"}));
  EML_TRY(check_codec_argument("decode", "encoding", encoding));
  EML_TRY(check_codec_argument("decode", "errors", errors));
  return decode_bytes(Text(arguments[0]).bytes(), encoding, errors);
}

Ref hex(const Args& arguments) {
  const auto [separator_argument, group_argument] =
      EML_TRY(parse_arguments(arguments.after_first(), {"hex"}, {"sep", "bytes_per_sep"}));
  int64_t group = group_argument.is_absent() ? 1 : EML_TRY(to_c_int(group_argument));
  if (separator_argument.is_absent()) group = 0;
  const uint8_t separator = separator_argument.is_absent() ? ' ' : EML_TRY(read_hex_separator(separator_argument));
  const Text text(arguments[0]);
  const uint8_t* bytes = text.units<uint8_t>();
  if (text.length() == 0) return empty_str();
  const size_t size = std::abs(group);
  Str* result = allocate_str(2 * text.length() + (size != 0 ? (text.length() - 1) / size : 0), Str::kAscii);
  if (size == 0) {
    transform_units(result->units<uint16_t>(), bytes, text.length(), [](uint8_t byte) { return hex_digits(byte); });
    return Ref::adopt(result);
  }
  uint8_t* out = result->narrow();
  // A positive size counts groups from the right.
  for (size_t i = 0, left = group > 0 ? (text.length() - 1) % size + 1 : size; i < text.length();
       ++i, --left, out += 2) {
    if (left == 0) {
      *out++ = separator;
      left = size;
    }
    const uint16_t digits = hex_digits(bytes[i]);
    std::memcpy(out, &digits, 2);
  }
  return Ref::adopt(result);
}

Ref fromhex(const Args& arguments) {
  if (!arguments[1].is<Str>() && !has_buffer(arguments[1])) {
    return raise(type_error, {"fromhex() argument must be str or bytes-like, not ", qualified_type_name(arguments[1])});
  }
  const Ref source = arguments[1].is<Str>() ? Ref(arguments[1]) : EML_TRY(text_method::as_bytes_like(arguments[1]));
  const Text text(source.get());
  const auto fail_at = [](size_t position) {
    return raise(value_error, {"non-hexadecimal number found in fromhex() arg at position ", position});
  };
  for (size_t i = 0; text.is_str() && !text.is_ascii(); ++i) {
    if (text[i] >= 128) return fail_at(i);
  }
  static constexpr auto kValues = [] {
    std::array<uint8_t, 256> values{};
    for (char32_t code = 0; code < values.size(); ++code) values[code] = static_cast<uint8_t>(digit_value(code));
    return values;
  }();
  const uint8_t* digits = text.units<uint8_t>();
  const size_t length = text.length();
  const Blank blank = make_blank(Flavor::Bytes, length / 2, 0);
  size_t size = 0;
  for (size_t i = 0; i < length; ++i) {
    const int high = kValues[digits[i]];
    if (high >= 16) {
      if (is_ascii_space(digits[i])) continue;
      return fail_at(i);
    }
    if (++i == length) return raise(value_error, {"fromhex() arg must contain an even number of hexadecimal digits"});
    if (kValues[digits[i]] >= 16) return fail_at(i);
    blank.data[size++] = static_cast<uint8_t>(high * 16 + kValues[digits[i]]);
  }
  Ref bytes = Text(blank.object.get()).slice(0, size);
  return arguments[0] == &bytes_type ? bytes : call(arguments[0], {bytes});
}

Ref maketrans(const Args& arguments) {
  const Buffer from = EML_TRY(Buffer::read(arguments[0]));
  const Buffer to = EML_TRY(Buffer::read(arguments[1]));
  if (from.size() != to.size()) return raise(value_error, {"maketrans arguments must have same length"});
  Bytes* table = allocate_bytes(256);
  std::iota(table->data(), table->data() + 256, 0);
  for (size_t i = 0; i < from.size(); ++i) table->data()[static_cast<uint8_t>(from.data()[i])] = to.data()[i];
  return Ref::adopt(table);
}

Ref translate(const Args& arguments) {
  const auto [table_argument, dropped_argument] =
      EML_TRY(parse_arguments(arguments.after_first(), {"translate", 1}, {"", "delete"}));
  uint8_t table[256];
  if (table_argument.is_none()) {
    std::iota(std::begin(table), std::end(table), 0);
  } else {
    const Buffer given = EML_TRY(Buffer::read(table_argument));
    if (given.size() != sizeof(table)) return raise(value_error, {"translation table must be 256 characters long"});
    std::memcpy(table, given.data(), sizeof(table));
  }
  const Buffer dropped = dropped_argument.is_absent() ? Buffer() : EML_TRY(Buffer::read(dropped_argument));
  const Text text(arguments[0]);
  const uint8_t* bytes = text.units<uint8_t>();
  const size_t length = text.length();
  const Blank blank = make_blank(text.flavor(), length, 0);
  uint8_t* out = blank.data;
  if (dropped.size() == 0) {
#pragma GCC unroll 8
    for (size_t i = 0; i < length; ++i) out[i] = table[bytes[i]];
    return blank.object;
  }
  bool is_dropped[256] = {};
  for (const char byte : dropped.bytes()) is_dropped[static_cast<uint8_t>(byte)] = true;
  for (size_t i = 0; i < length; ++i) {
    *out = table[bytes[i]];
    out += is_dropped[bytes[i]] ? 0 : 1;
  }
  return Text(blank.object.get()).slice(0, out - blank.data);
}

Ref replace(const Args& arguments) {
  return text_method::replace_all(arguments, arguments[1], arguments[2], arguments.optional(3));
}

}  // namespace eml::rt::bytes_method
