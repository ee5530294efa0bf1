#include "runtime/arguments.h"
#include "runtime/big_int.h"
#include "runtime/bytes.h"
#include "runtime/native.h"
#include "runtime/operations.h"

namespace eml::rt {
namespace {

std::string& content_of(Value self) { return self.as<ByteArray>()->content; }

// The same limit as for bytes, which also keeps std::string from throwing std::length_error.
void check_size(size_t size) {
  if (size > Str::kMaxLength) throw std::bad_alloc();
}

Status initialize_bytearray(Value self, const Args& arguments) {
  content_of(self).clear();
  content_of(self) = EML_TRY(read_bytes_arguments(arguments, Flavor::ByteArray)).as<Bytes>()->bytes();
  return Ok{};
}

Ref bytearray_repr(Value self) {
  StrBuilder out;
  out.append(short_type_name(type_of(self)));
  out.append_ascii("(b");
  append_quoted(out, Text(self));
  out.append(')');
  return out.finish();
}

Ref change_in_place(BinaryOp op, Value self, Value other) {
  if (op == BinaryOp::Add) {
    if (!is_bytes_like(other)) return concatenate_bytes(self, other);
    check_size(content_of(self).size() + Text(other).length());
    content_of(self) += Text(other).bytes();
  } else {
    const Ref repeated = EML_TRY(text_repeat(self, EML_TRY(to_offset(other, &overflow_error))));
    content_of(self).swap(content_of(repeated));
  }
  return self;
}

Status set_slice(Value self, const Slice* slice, Value value) {
  SliceBounds bounds = EML_TRY(unpack_slice(slice));
  if (value.is<Str>() || is_int(value) || is_float(value) || value.is<Complex>()) {
    return raise(type_error, {"can assign only bytes, buffers, or iterables of ints in range(0, 256)"});
  }
  const Ref source = value.is_absent() ? make_bytes({}) : EML_TRY(read_bytes_arguments({&value, 1}, Flavor::ByteArray));
  const std::string_view bytes = source.as<Bytes>()->bytes();
  std::string& content = content_of(self);
  clamp_slice(bounds, std::ssize(content));
  if (bounds.step == 1) {
    content.replace(bounds.start, bounds.count, bytes);
  } else if (bytes.empty()) {
    if (bounds.step < 0 && bounds.count != 0) bounds.start += bounds.step * (bounds.count - 1);
    const int64_t step = std::abs(bounds.step);
    size_t kept = 0;
    for (int64_t i = 0; i < std::ssize(content); ++i) {
      const int64_t offset = i - bounds.start;
      if (offset < 0 || offset % step != 0 || offset / step >= bounds.count) content[kept++] = content[i];
    }
    content.resize(kept);
  } else if (std::ssize(bytes) == bounds.count) {
    for (int64_t i = 0; i < bounds.count; ++i) content[bounds.start + i * bounds.step] = bytes[i];
  } else {
    return raise(value_error,
                 {"attempt to assign bytes of size ", bytes.size(), " to extended slice of size ", bounds.count});
  }
  return Ok{};
}

Status set_byte(Value self, Value key, Value value) {
  if (key.is<Slice>()) return set_slice(self, key.as<Slice>(), value);
  if (!key.is_small() && !has_index(key)) {
    return raise(type_error, {"bytearray indices must be integers or slices, not ", type_name(key)});
  }
  int64_t index = EML_TRY(to_offset(key, &index_error));
  const char byte = value.is_absent() ? '\0' : EML_TRY(to_byte(value));
  std::string& content = content_of(self);
  if (index < 0) index += std::ssize(content);
  if (static_cast<size_t>(index) >= content.size()) return raise(index_error, {"bytearray index out of range"});
  if (value.is_absent()) {
    content.erase(index, 1);
  } else {
    content[index] = byte;
  }
  return Ok{};
}

Ref append(const Args& arguments) {
  const char byte = EML_TRY(to_byte(arguments[1]));
  content_of(arguments[0]) += byte;
  return none();
}

Ref extend(const Args& arguments) {
  const Value source = arguments[1];
  if (is_bytes_like(source)) {
    content_of(arguments[0]) += Text(source).bytes();
    return none();
  }
  if (!is_iterable(source)) return raise(type_error, {"can't extend bytearray with ", type_name(source)});
  if (source.is<Str>() && source.as<Str>()->length != 0) {
    return raise(type_error, {"expected iterable of integers; got: 'str'"});
  }
  const std::string bytes = EML_TRY(bytes_from_items(source, "byte"));
  content_of(arguments[0]) += bytes;
  return none();
}

Ref insert(const Args& arguments) {
  const int64_t index = EML_TRY(to_int64(arguments[1]));
  const char byte = EML_TRY(to_byte(arguments[2]));
  std::string& content = content_of(arguments[0]);
  const int64_t size = std::ssize(content);
  content.insert(content.begin() + std::clamp<int64_t>(index < 0 ? index + size : index, 0, size), byte);
  return none();
}

Ref pop(const Args& arguments) {
  int64_t index = arguments.count > 1 ? EML_TRY(to_int64(arguments[1])) : -1;
  std::string& content = content_of(arguments[0]);
  if (content.empty()) return raise(index_error, {"pop from empty bytearray"});
  if (index < 0) index += std::ssize(content);
  if (static_cast<size_t>(index) >= content.size()) return raise(index_error, {"pop index out of range"});
  const auto byte = static_cast<uint8_t>(content[index]);
  content.erase(index, 1);
  return make_int(byte);
}

Ref remove(const Args& arguments) {
  const char byte = EML_TRY(to_byte(arguments[1]));
  const size_t index = content_of(arguments[0]).find(byte);
  if (index == kNotFound) return raise(value_error, {"value not found in bytearray"});
  content_of(arguments[0]).erase(index, 1);
  return none();
}

Ref resize(const Args& arguments) {
  const int64_t size = EML_TRY(to_int64(arguments[1]));
  if (size < 0) return raise(value_error, {"Can only resize to positive sizes, got ", size});
  check_size(size);
  content_of(arguments[0]).resize(size);
  return none();
}

Ref reverse(const Args& arguments) {
  std::reverse(content_of(arguments[0]).begin(), content_of(arguments[0]).end());
  return none();
}

Ref clear(const Args& arguments) {
  content_of(arguments[0]) = std::string();
  return none();
}

constexpr MethodDef kOwnMethods[] = {
    {"append", append, Convention::OneArgument},
    {"extend", extend, Convention::OneArgument},
    {"insert", insert, Convention::Positional, 2, 2},
    {"pop", pop, Convention::Positional, 0, 1},
    {"remove", remove, Convention::OneArgument},
    {"resize", resize, Convention::OneArgument},
    {"reverse", reverse, Convention::NoArguments},
    {"clear", clear, Convention::NoArguments},
    {"copy", [](const Args& a) { return make_bytearray(content_of(a[0])); }, Convention::NoArguments},
};

constexpr auto kMethods = joined_methods(text_method::kShared, bytes_method::kShared, kOwnMethods);

}  // namespace

Ref make_bytearray(std::string_view bytes) {
  Ref result = Ref::adopt(allocate<ByteArray>(bytearray_type));
  content_of(result) = bytes;
  return result;
}

constinit Type bytearray_type{{
    .name = "bytearray",
    .subclassable = true,
    .methods = table_of<kMethods>,
    .dispose = dispose_as<ByteArray>,
    .construct = construct_empty<ByteArray, &bytearray_type>,
    .initialize = initialize_bytearray,
    .repr = bytearray_repr,
    .str = bytearray_repr,
    .hash = hash_unhashable,
    .compare = compare_bytes,
    .binary = modulo_bytes,
    .in_place = change_in_place,
    .binary_ops = op_mask(BinaryOp::Modulo),
    .in_place_ops = op_mask(BinaryOp::Add, BinaryOp::Multiply),
    .concatenate = concatenate_bytes,
    .repeat = text_repeat,
    .length = text_length,
    .get_item = text_get_item,
    .set_item = set_byte,
    .contains = contains_bytes,
    .iterate = text_iterate,
}};

}  // namespace eml::rt
