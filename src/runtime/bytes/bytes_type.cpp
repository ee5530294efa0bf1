#include "runtime/bytes/buffer.h"
#include "runtime/bytes/bytes.h"
#include "runtime/codecs/codecs.h"
#include "runtime/containers/containers.h"
#include "runtime/containers/protocols.h"
#include "runtime/core/arguments.h"
#include "runtime/core/native.h"
#include "runtime/core/operations.h"
#include "runtime/numbers/big_int.h"
#include "runtime/numbers/number_text.h"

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
  if (has_buffer(value)) return EML_TRY(Buffer::acquire(value, buffer_flags::kAnything)).view().to_bytes();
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

size_t bytes_size(Value self) { return sizeof(Bytes) + self.as<Bytes>()->length; }

constexpr MethodDef kOwnMethods[] = {
    {"__bytes__", [](const Args& a) { return Text(a[0]).whole(); }, Convention::NoArguments},
    {"__getnewargs__", [](const Args& a) { return make_tuple({Text(a[0]).whole()}); }, Convention::NoArguments},
    sizeof_method<bytes_size>(),
    kBufferMethod,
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
  const int64_t number = value.is_small() ? value.as_small() : EML_TRY(to_offset(value, nullptr));
  if (number < 0 || number > 255) return raise(value_error, {noun, " must be in range(0, 256)"});
  return static_cast<char>(number);
}

Result<std::string> bytes_from_items(Value iterable, std::string_view noun) {
  std::string bytes;
  if (type_of(iterable)->is_class) EML_TRY(length_hint_of(iterable, 0));
  EML_TRY(for_each_item(iterable, [&](const Ref& item) -> Status {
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
  if (flavor == Flavor::Bytes && !source.is_absent() && encoding.is_absent() && errors.is_absent()) {
    if (Ref own = EML_TRY(call_bytes_method(source)); !own->is_exhausted()) return own;
  }
  if (source.is<Str>()) {
    if (encoding.is_absent()) return raise(type_error, {"string argument without an encoding"});
    return encode_str(source.as<Str>(), encoding, errors);
  }
  if (!encoding.is_absent() || !errors.is_absent()) {
    return raise(type_error, {encoding.is_absent() ? "errors" : "encoding", " without a string argument"});
  }
  if (source.is_absent()) return make_bytes({});
  if (!has_index(source)) return bytes_from_content(source, flavor);
  Result<int64_t> count = to_offset(source, &overflow_error);
  if (!count.ok()) return catch_exception(type_error) ? bytes_from_content(source, flavor) : Ref();
  const int64_t length = *count;
  if (length < 0) return raise(value_error, {"negative count"});
  Bytes* zeros = allocate_bytes(length);
  std::memset(zeros->data(), 0, length);
  return Ref::adopt(zeros);
}

Ref compare_bytes(CompareOp op, Value self, Value other) {
  Buffer lent;
  if (!is_bytes_like(other)) {
    if (self.is<Bytes>() || !has_buffer(other)) return not_implemented();
    Result<Buffer> buffer = Buffer::read(other);
    if (!buffer.ok()) return catch_exception(exception_type) ? not_implemented() : Ref();
    lent = std::move(*buffer);
  }
  const std::string_view left = Text(self).bytes();
  const std::string_view right = is_bytes_like(other) ? Text(other).bytes() : lent.bytes();
  return make_bool(is_equality(op) ? (left == right) == (op == CompareOp::Equal)
                                   : ordering_satisfies(op, left.compare(right)));
}

Ref modulo_bytes(BinaryOp op, Value left, Value right) {
  return op == BinaryOp::Modulo && is_bytes_like(left) ? bytes_percent_format(left, right) : not_implemented();
}

Ref concatenate_bytes(Value self, Value other) {
  Result<Buffer> buffer = Buffer::read(other);
  if (!buffer.ok()) {
    take_exception();
    return raise(type_error, {"can't concat ", type_name(other), " to ", type_name(self)});
  }
  const std::string_view left = Text(self).bytes();
  const std::string_view right = (*buffer).bytes();
  if (right.empty() && self.is_exactly<Bytes>()) return self;
  if (left.empty() && self.is<Bytes>() && other.is_exactly<Bytes>()) return other;
  const size_t size = left.size() + right.size();
  Ref result = self.is<Bytes>() ? Ref::adopt(allocate_bytes(size)) : make_bytearray({});
  if (!self.is<Bytes>()) EML_TRY(result.as<ByteArray>()->resize(size));
  char* data = self.is<Bytes>() ? reinterpret_cast<char*>(result.as<Bytes>()->data()) : result.as<ByteArray>()->start;
  std::copy(right.begin(), right.end(), std::copy(left.begin(), left.end(), data));
  return result;
}

Result<bool> contains_bytes(Value self, Value item) {
  if (has_index(item)) {
    const auto byte = static_cast<uint8_t>(EML_TRY(to_byte(item)));
    return Text(self).has(byte);
  }
  const Buffer part = EML_TRY(Buffer::read(item));
  const Text text(self);
  return text.find(Text(part.bytes()), 0, text.length()) != kNotFound;
}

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
    .export_buffer = [](Value self, BufferView& view,
                        int flags) { return export_bytes(view, self.as<Bytes>()->bytes(), true, flags); },
}};

}  // namespace eml::rt
