#include "runtime/bytes/packed_numbers.h"

#include <cmath>

#include "runtime/numbers/big_int.h"
#include "runtime/numbers/nan.h"
#include "runtime/strings/str.h"

namespace eml::rt {
namespace {

static_assert(std::endian::native == std::endian::little && sizeof(long) == 8 && sizeof(void*) == 8);

constexpr uint64_t kHalfSign = 0x8000;
constexpr uint64_t kHalfInfinity = 0x7C00;
constexpr uint64_t kHalfNan = 0x7E00;

template <class T>
uint64_t load(const char* data) {
  T bits;
  std::memcpy(&bits, data, sizeof bits);
  return bits;
}

uint64_t swap_if_needed(uint64_t bits, PackedType type) {
  return type.is_swapped ? __builtin_bswap64(bits) >> (64 - 8 * type.size) : bits;
}

uint64_t load_bits(const char* data, PackedType type) {
  switch (type.size) {
    case 1: return load<uint8_t>(data);
    case 2: return swap_if_needed(load<uint16_t>(data), type);
    case 4: return swap_if_needed(load<uint32_t>(data), type);
    default: return swap_if_needed(load<uint64_t>(data), type);
  }
}

void store_bits(char* data, uint64_t bits, PackedType type) {
  bits = swap_if_needed(bits, type);
  switch (type.size) {
    case 1: std::memcpy(data, &bits, 1); break;
    case 2: std::memcpy(data, &bits, 2); break;
    case 4: std::memcpy(data, &bits, 4); break;
    default: std::memcpy(data, &bits, 8);
  }
}

double from_half(uint64_t bits) {
  const auto exponent = static_cast<int>((bits & kHalfInfinity) >> 10);
  const auto fraction = static_cast<double>(bits & 0x3FF);
  double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) size = std::bit_cast<double>(uint64_t{0x7FF} << 52 | (bits & 0x3FF) << 42);
  return (bits & kHalfSign) != 0 ? -size : size;
}

uint64_t to_half(double number) {
  const uint64_t sign = std::signbit(number) ? kHalfSign : 0;
  const double size = std::abs(number);
  if (std::isnan(size)) {
    const uint64_t payload = std::bit_cast<uint64_t>(size) >> 42 & 0x3FF;
    return sign | (payload != 0 ? kHalfInfinity | payload : kHalfNan);
  }
  if (size >= 65520) return sign | kHalfInfinity;
  // A fraction that rounds up to 2 carries into the exponent.
  const int exponent = size < 0x1p-14 ? -14 : std::ilogb(size);
  return sign | ((static_cast<uint64_t>(exponent + 14) << 10) + std::llrint(std::ldexp(size, 10 - exponent)));
}

double unpack_float(const char* data, PackedType type) {
  const uint64_t bits = load_bits(data, type);
  if (type.size == 8) return std::bit_cast<double>(bits);
  return type.size == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : from_half(bits);
}

}  // namespace

std::optional<PackedType> native_packed_type(char code) {
  using enum PackedKind;
  switch (code) {
    case 'b': return PackedType{Signed, 1};
    case 'B': return PackedType{Unsigned, 1};
    case 'h': return PackedType{Signed, 2};
    case 'H': return PackedType{Unsigned, 2};
    case 'i': return PackedType{Signed, 4};
    case 'I': return PackedType{Unsigned, 4};
    case 'l':
    case 'q':
    case 'n': return PackedType{Signed, 8};
    case 'L':
    case 'Q':
    case 'N':
    case 'P': return PackedType{Unsigned, 8};
    case 'e': return PackedType{Float, 2};
    case 'f': return PackedType{Float, 4};
    case 'd': return PackedType{Float, 8};
    case 'F': return PackedType{Complex, 8};
    case 'D': return PackedType{Complex, 16};
    case '?': return PackedType{Bool, 1};
    case 'c': return PackedType{Byte, 1};
    default: return std::nullopt;
  }
}

Ref unpack_number(const char* data, PackedType type) {
  switch (type.kind) {
    case PackedKind::Signed: {
      const int unused = 64 - 8 * type.size;
      return make_int(static_cast<int64_t>(load_bits(data, type) << unused) >> unused);
    }
    case PackedKind::Unsigned: {
      const uint64_t bits = load_bits(data, type);
      return bits <= INT64_MAX ? make_int(static_cast<int64_t>(bits)) : int_from_limbs(&bits, 1, false);
    }
    case PackedKind::Float: return make_float(as_loaded(unpack_float(data, type)));
    case PackedKind::Complex:
      type.size /= 2;
      return make_complex(unpack_float(data, type), unpack_float(data + type.size, type));
    case PackedKind::Bool: return make_bool(*data != 0);
    case PackedKind::Byte: break;
  }
  return make_bytes({data, 1});
}

Fit pack_int(char* data, Value number, PackedType type) {
  const IntView view(number);
  const uint64_t magnitude = view.limb(0);
  if (view.negative() && (view.size() > 1 || magnitude > 0 - static_cast<uint64_t>(type.least()))) return Fit::TooLow;
  if (!view.negative() && (view.size() > 1 || magnitude > type.most())) return Fit::TooHigh;
  store_bits(data, view.negative() ? 0 - magnitude : magnitude, type);
  return Fit::Fits;
}

bool pack_float(char* data, double number, PackedType type) {
  const bool is_infinite = type.size == 2 ? (to_half(number) & ~kHalfSign) == kHalfInfinity
                                          : type.size == 4 && std::isinf(static_cast<float>(number));
  if (is_infinite && !std::isinf(number)) return false;
  cast_float(data, number, type);
  return true;
}

void cast_float(char* data, double number, PackedType type) {
  number = as_stored(number);
  if (type.size == 8) return store_bits(data, std::bit_cast<uint64_t>(number), type);
  store_bits(data, type.size == 4 ? std::bit_cast<uint32_t>(static_cast<float>(number)) : to_half(number), type);
}

}  // namespace eml::rt
