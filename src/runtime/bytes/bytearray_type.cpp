#include "runtime/bytes/buffer.h"
#include "runtime/bytes/bytes.h"
#include "runtime/core/arguments.h"
#include "runtime/core/native.h"
#include "runtime/core/operations.h"
#include "runtime/numbers/big_int.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

ByteArray& array_of(Value self) { return *self.as<ByteArray>(); }

Status initialize_bytearray(Value self, const Args& arguments) {
  ByteArray& array = array_of(self);
  EML_TRY(array.resize(0));
  // The usual forms need no Bytes in between.
  const Value only = arguments.count == 1 && arguments.names == nullptr ? arguments[0] : Value::absent();
  if (is_bytes_like(only)) return array.append(Text(only).bytes());
  if (only.is_small() && only.as_small() >= 0) {
    EML_TRY(array.resize(only.as_small()));
    std::memset(array.start, 0, array.length);
    return Ok{};
  }
  if (only.has_kind(Kind::Generator)) {
    return for_each(only, [&](const Ref& item) -> Status {
      const char byte = EML_TRY(to_byte(item));
      return array.append({&byte, 1});
    });
  }
  const Ref content = EML_TRY(read_bytes_arguments(arguments, Flavor::ByteArray));
  EML_TRY(array.resize(0));
  return array.append(content.as<Bytes>()->bytes());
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
  ByteArray& array = array_of(self);
  if (op == BinaryOp::Add) {
    if (!has_buffer(other)) return concatenate_bytes(self, other);
    EML_TRY(array.append(EML_TRY(Buffer::read(other)).bytes()));
    return self;
  }
  EML_TRY(array.repeat(EML_TRY(to_offset(other, &overflow_error))));
  return self;
}

Status set_slice(Value self, const Slice* slice, Value value) {
  SliceBounds bounds = EML_TRY(unpack_slice(slice));
  if (!value.is_absent() && (value.is<Str>() || acts_as_number(value))) {
    return raise(type_error, {"can assign only bytes, buffers, or iterables of ints in range(0, 256)"});
  }
  Ref source = value;
  if (value == self || (!value.is_absent() && !is_bytes_like(value))) {
    source = EML_TRY(read_bytes_arguments({&value, 1}, Flavor::ByteArray));
  }
  const std::string_view bytes = source ? Text(source.get()).bytes() : "";
  ByteArray& array = array_of(self);
  clamp_slice(bounds, static_cast<int64_t>(array.length));
  if (bounds.step == 1) {
    EML_TRY(array.splice(bounds.start, bounds.count, bytes.size()));
    std::copy(bytes.begin(), bytes.end(), array.start + bounds.start);
    return Ok{};
  }
  if (bytes.empty()) return array.erase_strided(bounds, 1);
  if (std::ssize(bytes) != bounds.count) {
    return raise(value_error,
                 {"attempt to assign bytes of size ", bytes.size(), " to extended slice of size ", bounds.count});
  }
  char* const start = array.start + bounds.start;
  for (int64_t i = 0; i < bounds.count; ++i) start[i * bounds.step] = bytes[i];
  return Ok{};
}

Status set_byte(Value self, Value key, Value value) {
  if (key.is<Slice>()) return set_slice(self, key.as<Slice>(), value);
  if (!key.is_small() && !has_index(key)) {
    return raise(type_error, {"bytearray indices must be integers or slices, not ", type_name(key)});
  }
  int64_t index = key.is_small() ? key.as_small() : EML_TRY(to_offset(key, &index_error));
  const char byte = value.is_absent() ? '\0' : EML_TRY(to_byte(value));
  ByteArray& array = array_of(self);
  if (index < 0) index += static_cast<int64_t>(array.length);
  if (static_cast<size_t>(index) >= array.length) return raise(index_error, {"bytearray index out of range"});
  if (value.is_absent()) return array.splice(index, 1, 0);
  array.start[index] = byte;
  return Ok{};
}

Ref append(const Args& arguments) {
  const char byte = EML_TRY(to_byte(arguments[1]));
  ByteArray& array = array_of(arguments[0]);
  EML_TRY(array.resize(array.length + 1));
  array.start[array.length - 1] = byte;
  return none();
}

Ref extend(const Args& arguments) {
  ByteArray& array = array_of(arguments[0]);
  const Value source = arguments[1];
  if (source == arguments[0]) return none_after(array.append(array.bytes()));
  if (has_buffer(source)) return none_after(array.append(EML_TRY(Buffer::read(source)).bytes()));
  if (!is_iterable(source)) return raise(type_error, {"can't extend bytearray with ", type_name(source)});
  if (source.is<Str>() && source.as<Str>()->length != 0) {
    return raise(type_error, {"expected iterable of integers; got: 'str'"});
  }
  return none_after(array.append(EML_TRY(bytes_from_items(source, "byte"))));
}

Ref insert(const Args& arguments) {
  const int64_t index = EML_TRY(to_int64(arguments[1]));
  const char byte = EML_TRY(to_byte(arguments[2]));
  ByteArray& array = array_of(arguments[0]);
  const auto size = static_cast<int64_t>(array.length);
  const int64_t position = std::clamp<int64_t>(index < 0 ? index + size : index, 0, size);
  EML_TRY(array.splice(position, 0, 1));
  array.start[position] = byte;
  return none();
}

Ref pop(const Args& arguments) {
  int64_t index = arguments.count > 1 ? EML_TRY(to_int64(arguments[1])) : -1;
  ByteArray& array = array_of(arguments[0]);
  if (array.length == 0) return raise(index_error, {"pop from empty bytearray"});
  if (index < 0) index += static_cast<int64_t>(array.length);
  if (static_cast<size_t>(index) >= array.length) return raise(index_error, {"pop index out of range"});
  const auto byte = static_cast<uint8_t>(array.start[index]);
  EML_TRY(array.splice(index, 1, 0));
  return make_int(byte);
}

Ref remove(const Args& arguments) {
  const char byte = EML_TRY(to_byte(arguments[1]));
  const size_t index = array_of(arguments[0]).bytes().find(byte);
  if (index == kNotFound) return raise(value_error, {"value not found in bytearray"});
  return none_after(array_of(arguments[0]).splice(index, 1, 0));
}

Ref resize(const Args& arguments) {
  const int64_t size = EML_TRY(to_int64(arguments[1]));
  if (size < 0) return raise(value_error, {"Can only resize to positive sizes, got ", size});
  ByteArray& array = array_of(arguments[0]);
  const size_t old_length = array.length;
  EML_TRY(array.resize(size));
  if (array.length > old_length) std::memset(array.start + old_length, 0, array.length - old_length);
  return none();
}

Ref reverse(const Args& arguments) {
  const ByteArray& array = array_of(arguments[0]);
  std::reverse(array.start, array.start + array.length);
  return none();
}

// As CPython counts it, with a terminator.
size_t allocated_size(Value self) { return array_of(self).capacity != 0 ? array_of(self).capacity + 1 : 0; }

Ref reduce(const Args& arguments) {
  const int64_t protocol = arguments.count > 1 ? EML_TRY(to_c_int(arguments[1])) : 2;
  const Ref state = EML_TRY(state_of(arguments[0]));
  const std::string_view bytes = array_of(arguments[0]).bytes();
  Ref content = make_tuple({});
  if (!bytes.empty()) {
    content = protocol < 3 ? make_tuple({make_latin1(bytes), make_str("latin-1")}) : make_tuple({make_bytes(bytes)});
  }
  return make_tuple({type_of(arguments[0]), content, state});
}

Status export_array(Value self, BufferView& view, int flags) {
  EML_TRY(export_bytes(view, array_of(self).bytes(), false, flags));
  ++array_of(self).exports;
  return Ok{};
}

constexpr MethodDef kOwnMethods[] = {
    {"append", append, Convention::OneArgument},
    {"extend", extend, Convention::OneArgument},
    {"insert", insert, Convention::Positional, 2, 2},
    {"pop", pop, Convention::Positional, 0, 1},
    {"remove", remove, Convention::OneArgument},
    {"resize", resize, Convention::OneArgument},
    {"reverse", reverse, Convention::NoArguments},
    {"clear", [](const Args& a) { return none_after(array_of(a[0]).resize(0)); }, Convention::NoArguments},
    {"copy", [](const Args& a) { return make_bytearray(array_of(a[0]).bytes()); }, Convention::NoArguments},
    {"__alloc__", [](const Args& a) { return make_int(allocated_size(a[0])); }, Convention::NoArguments},
    {"__sizeof__", [](const Args& a) { return make_int(sizeof(ByteArray) + allocated_size(a[0])); },
     Convention::NoArguments},
    {"__reduce__", reduce, Convention::NoArguments},
    {"__reduce_ex__", reduce, Convention::Positional, 0, 1},
    kBufferMethod,
    kReleaseBufferMethod,
};

constexpr auto kMethods = joined_methods(text_method::kShared, bytes_method::kShared, kOwnMethods);

}  // namespace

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
    .export_buffer = export_array,
    .release_buffer = [](Value self, BufferView& /*view*/) { --array_of(self).exports; },
}};

}  // namespace eml::rt
