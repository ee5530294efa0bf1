#pragma once

#include <cstring>
#include <optional>

#include "runtime/numbers/numbers.h"

// Numbers as C lays them out, for memoryview, struct and array.
namespace eml::rt {

enum class PackedKind : uint8_t { Signed, Unsigned, Float, Complex, Bool, Byte };

struct PackedType {
  PackedKind kind = PackedKind::Unsigned;
  uint8_t size = 1;
  bool is_swapped = false;  // big-endian

  bool operator==(const PackedType&) const = default;
  bool is_int() const { return kind <= PackedKind::Unsigned; }
  int64_t least() const { return kind == PackedKind::Signed ? INT64_MIN >> (64 - 8 * size) : 0; }
  uint64_t most() const { return UINT64_MAX >> (64 - 8 * size + (kind == PackedKind::Signed ? 1 : 0)); }
};

// For a format character of struct, in this machine's sizes.
std::optional<PackedType> native_packed_type(char code);

Ref unpack_number(const char* data, PackedType type);

enum class Fit : uint8_t { Fits, TooLow, TooHigh };
// `number` is_int(). Nothing is written unless it fits.
Fit pack_int(char* data, Value number, PackedType type);
// False, with nothing written, if it is finite and the type's rounding would make it infinite.
bool pack_float(char* data, double number, PackedType type);
// As a C cast does, which turns a number that is too large into an infinity.
void cast_float(char* data, double number, PackedType type);

}  // namespace eml::rt
