#include <numeric>

#include "runtime/arguments.h"
#include "runtime/big_int.h"
#include "runtime/bytes.h"
#include "runtime/codecs.h"
#include "runtime/native.h"
#include "runtime/number_text.h"
#include "runtime/operations.h"

namespace eml::rt {
namespace {

// Value::exhausted() if there is no __bytes__.
Ref call_bytes_method(Value value) {
  Ref method = EML_TRY(find_special(value, EML_NAME("__bytes__")));
  if (method->is_exhausted()) return method;
  Ref result = EML_TRY(call(method, {}));
  if (result->is<Bytes>()) return result;
  return raise(type_error, {"__bytes__ returned non-bytes (type ", type_name(result), ")"});
}

Ref bytes_from_content(Value value, Flavor flavor) {
  if (is_bytes_like(value)) return make_bytes(Text(value).bytes());
  const bool for_bytes = flavor == Flavor::Bytes;
  if (value.is<Str>() || !is_iterable(value)) {
    return raise(type_error, {"cannot convert '", type_name(value), "' object to ", for_bytes ? "bytes" : "bytearray"});
  }
  return make_bytes(EML_TRY(bytes_from_items(value, for_bytes ? "bytes" : "byte")));
}

Ref construct_bytes(Type* type, const Args& arguments) {
  Ref result = EML_TRY(read_bytes_arguments(arguments, Flavor::Bytes));
  if (type == &bytes_type) return result;
  result = make_bytes(result.as<Bytes>()->bytes());
  become_subclass(result->object(), type);
  return result;
}

Ref bytes_repr(Value self) {
  StrBuilder out;
  out.append('b');
  append_quoted(out, Text(self));
  return out.finish();
}

Result<int64_t> hash_of_bytes(Value self) {
  auto* bytes = self.as<Bytes>();
  if (bytes->cached_hash == 0) bytes->cached_hash = hash_bytes(bytes->bytes());
  return bytes->cached_hash;
}

Result<char> read_hex_separator(Value separator) {
  if (EML_TRY(length_of(separator)) != 1) return raise(value_error, {"sep must be length 1."});
  if (!separator.is<Str>() && !separator.is<Bytes>()) return raise(type_error, {"sep must be str or bytes."});
  if (Text(separator).length() == 0) return '\0';  // a subclass whose __len__ lies
  if (Text(separator)[0] >= 128) return raise(value_error, {"sep must be ASCII."});
  return Text(separator).bytes()[0];
}

constexpr MethodDef kOwnMethods[] = {
    {"__bytes__", [](const Args& a) { return Text(a[0]).whole(); }, Convention::NoArguments},
    {"__getnewargs__", [](const Args& a) { return make_tuple({Text(a[0]).whole()}); }, Convention::NoArguments},
};

constexpr auto kMethods = joined_methods(text_method::kShared, bytes_method::kShared, kOwnMethods);

}  // namespace

Bytes* allocate_bytes(size_t length) {
  if (length > Str::kMaxLength) throw std::bad_alloc();
  auto* bytes = allocate<Bytes>(bytes_type, length);
  bytes->length = static_cast<uint32_t>(length);
  bytes->cached_hash = 0;
  return bytes;
}

Ref make_bytes(std::string_view bytes) {
  Bytes* result = allocate_bytes(bytes.size());
  copy_bytes(result->data(), bytes.data(), bytes.size());
  return Ref::adopt(result);
}

Result<std::string_view> bytes_of(Value value) {
  if (is_bytes_like(value)) return Text(value).bytes();
  return raise(type_error, {"a bytes-like object is required, not '", type_name(value), "'"});
}

Result<char> to_byte(Value value, std::string_view noun) {
  const int64_t number = EML_TRY(to_offset(value, nullptr));
  if (number < 0 || number > 255) return raise(value_error, {noun, " must be in range(0, 256)"});
  return static_cast<char>(number);
}

Result<std::string> bytes_from_items(Value iterable, std::string_view noun) {
  std::string bytes;
  EML_TRY(for_each(iterable, [&](const Ref& item) -> Status {
    bytes += EML_TRY(to_byte(item, noun));
    return Ok{};
  }));
  return bytes;
}

Ref convert_to_bytes(Value value) {
  if (value.is_exactly<Bytes>()) return value;
  Ref result = EML_TRY(call_bytes_method(value));
  return result->is_exhausted() ? bytes_from_content(value, Flavor::Bytes) : result;
}

Ref read_bytes_arguments(const Args& arguments, Flavor flavor) {
  const std::string_view function = flavor == Flavor::Bytes ? "bytes" : "bytearray";
  const auto [source, encoding, errors] =
      EML_TRY(parse_arguments(arguments, {function}, {"source", "encoding", "errors"}));
  EML_TRY(check_codec_argument(function, "encoding", encoding));
  EML_TRY(check_codec_argument(function, "errors", errors));
  if (source.is<Str>()) {
    if (encoding.is_absent()) return raise(type_error, {"string argument without an encoding"});
    return encode_str(source.as<Str>(), encoding, errors);
  }
  if (!encoding.is_absent() || !errors.is_absent()) {
    return raise(type_error, {encoding.is_absent() ? "errors" : "encoding", " without a string argument"});
  }
  if (source.is_absent()) return make_bytes({});
  if (flavor == Flavor::Bytes) {
    if (Ref own = EML_TRY(call_bytes_method(source)); !own->is_exhausted()) return own;
  }
  if (!has_index(source)) return bytes_from_content(source, flavor);
  const int64_t length = EML_TRY(to_offset(source, &overflow_error));
  if (length < 0) return raise(value_error, {"negative count"});
  Bytes* zeros = allocate_bytes(length);
  std::memset(zeros->data(), 0, length);
  return Ref::adopt(zeros);
}

Ref compare_bytes(CompareOp op, Value self, Value other) {
  if (!is_bytes_like(other)) return not_implemented();
  return make_bool(ordering_satisfies(op, Text(self).bytes().compare(Text(other).bytes())));
}

Ref modulo_bytes(BinaryOp op, Value left, Value right) {
  return op == BinaryOp::Modulo && is_bytes_like(left) ? bytes_percent_format(left, right) : not_implemented();
}

Ref concatenate_bytes(Value self, Value other) {
  if (!is_bytes_like(other)) return raise(type_error, {"can't concat ", type_name(other), " to ", type_name(self)});
  const std::string_view left = Text(self).bytes();
  const std::string_view right = Text(other).bytes();
  Ref result = Ref::adopt(allocate_bytes(left.size() + right.size()));
  std::copy(right.begin(), right.end(), std::copy(left.begin(), left.end(), result.as<Bytes>()->data()));
  return self.is<Bytes>() ? result : make_bytearray(result.as<Bytes>()->bytes());
}

Result<bool> contains_bytes(Value self, Value item) {
  if (has_index(item)) {
    const auto byte = static_cast<uint8_t>(EML_TRY(to_byte(item)));
    return Text(self).has(byte);
  }
  const Text text(self);
  return text.find(Text(EML_TRY(bytes_of(item))), 0, text.length()) != kNotFound;
}

namespace bytes_method {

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
  const char separator = separator_argument.is_absent() ? ' ' : EML_TRY(read_hex_separator(separator_argument));
  const Text text(arguments[0]);
  StrBuilder out;
  for (size_t i = 0; i < text.length(); ++i) {
    // A positive size counts groups from the right.
    if (i != 0 && group != 0 && (group > 0 ? text.length() - i : i) % std::abs(group) == 0) out.append(separator);
    for (const char32_t digit : {text[i] >> 4, text[i] & 15}) out.append("0123456789abcdef"[digit]);
  }
  return out.finish();
}

Ref fromhex(const Args& arguments) {
  if (!arguments[1].is<Str>() && !is_bytes_like(arguments[1])) {
    return raise(type_error, {"fromhex() argument must be str or bytes-like, not ", qualified_type_name(arguments[1])});
  }
  const Text text(arguments[1]);
  const auto fail_at = [](size_t position) {
    return raise(value_error, {"non-hexadecimal number found in fromhex() arg at position ", position});
  };
  for (size_t i = 0; text.is_str() && i < text.length(); ++i) {
    if (text[i] >= 128) return fail_at(i);
  }
  std::string bytes;
  for (size_t i = 0; i < text.length(); ++i) {
    if (is_ascii_space(text[i])) continue;
    const int high = digit_value(text[i]);
    if (high >= 16) return fail_at(i);
    if (++i == text.length()) {
      return raise(value_error, {"fromhex() arg must contain an even number of hexadecimal digits"});
    }
    if (digit_value(text[i]) >= 16) return fail_at(i);
    bytes += static_cast<char>(high * 16 + digit_value(text[i]));
  }
  return call(arguments[0], {make_bytes(bytes)});
}

Ref maketrans(const Args& arguments) {
  const std::string_view from = EML_TRY(bytes_of(arguments[0]));
  const std::string_view to = EML_TRY(bytes_of(arguments[1]));
  if (from.size() != to.size()) return raise(value_error, {"maketrans arguments must have same length"});
  Bytes* table = allocate_bytes(256);
  std::iota(table->data(), table->data() + 256, 0);
  for (size_t i = 0; i < from.size(); ++i) table->data()[static_cast<uint8_t>(from[i])] = to[i];
  return Ref::adopt(table);
}

Ref translate(const Args& arguments) {
  const auto [table_argument, dropped_argument] =
      EML_TRY(parse_arguments(arguments.after_first(), {"translate", 1}, {"", "delete"}));
  const std::string_view table = table_argument.is_none() ? "" : EML_TRY(bytes_of(table_argument));
  if (!table_argument.is_none() && table.size() != 256) {
    return raise(value_error, {"translation table must be 256 characters long"});
  }
  const std::string_view dropped = dropped_argument.is_absent() ? "" : EML_TRY(bytes_of(dropped_argument));
  const Text text(arguments[0]);
  std::string result;
  for (const char byte : text.bytes()) {
    if (dropped.find(byte) == kNotFound) result += table.empty() ? byte : table[static_cast<uint8_t>(byte)];
  }
  return Text(result, text.flavor()).whole();
}

Ref replace(const Args& arguments) {
  return text_method::replace_all(arguments, arguments[1], arguments[2], arguments.optional(3));
}

}  // namespace bytes_method

constinit Type bytes_type{{
    .name = "bytes",
    .kind = Kind::Bytes,
    .subclassable = true,
    .methods = table_of<kMethods>,
    .construct = construct_bytes,
    .repr = bytes_repr,
    .str = bytes_repr,
    .hash = hash_of_bytes,
    .compare = compare_bytes,
    .binary = modulo_bytes,
    .binary_ops = op_mask(BinaryOp::Modulo),
    .concatenate = concatenate_bytes,
    .repeat = text_repeat,
    .length = text_length,
    .get_item = text_get_item,
    .contains = contains_bytes,
    .iterate = text_iterate,
}};

}  // namespace eml::rt
