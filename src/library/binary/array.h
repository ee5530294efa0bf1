#pragma once

#include "runtime/bytes/bytearray.h"
#include "runtime/bytes/packed_numbers.h"

// array.array, which keeps its items as a bytearray keeps bytes.
namespace eml::rt {

struct Array : ByteArray {
  char code = 'B';
  PackedType item;

  size_t size() const { return length >> std::countr_zero(item.size); }
  bool holds_text() const { return code == 'u' || code == 'w'; }
  char* address(size_t index) const { return start + index * item.size; }

  Ref get(size_t index) const;
  // Makes the `count` items at `index` into `wanted` items, which the caller then writes.
  Status make_room(size_t index, size_t count, size_t wanted);
  // Adds whole items, which may be its own.
  Status append_bytes(std::string_view bytes);
  // An index past the end appends.
  Status insert(size_t index, Value value);
  Status extend(Value iterable);
  Status append_text(const Str* text);
  Ref to_list() const;
  Ref to_text() const;
};

extern constinit Type array_type;

inline constexpr std::string_view kArrayCodes = "bBuwhHiIlLqQfd";

// An empty one. `code` is among kArrayCodes.
Ref make_array(Type* type, char code);
// A one-character str as an argument.
Result<char32_t> to_type_code(Value code, std::string_view function, std::string_view argument);

Result<bool> is_same_number(Value item, Value wanted);

// In array_module.cpp.
std::span<const MethodDef> array_methods();

}  // namespace eml::rt
