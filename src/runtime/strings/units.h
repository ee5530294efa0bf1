#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

// Bulk work on arrays of code points of one, two or four bytes. Compilers turn a loop of fixed length into vector
// instructions even at -O2, so each of these goes by blocks and then finishes one unit at a time.
namespace eml::rt {

inline constexpr size_t kUnitBlock = 32;

template <class Pointer>
using UnitOf = std::remove_cv_t<std::remove_pointer_t<Pointer>>;

template <class Unit>
[[gnu::always_inline]] inline Unit block_bits(const Unit* units) {
  Unit bits = 0;
  for (size_t i = 0; i < kUnitBlock; ++i) bits |= units[i];
  return bits;
}

// The bitwise or of as many of the units as it takes to tell the width of a Str of them.
template <class Unit>
char32_t width_bits(const Unit* units, size_t length) {
  constexpr char32_t kWidest = sizeof(Unit) == 1 ? 0x80 : (sizeof(Unit) == 2 ? 0x100 : 0x10000);
  char32_t bits = 0;
  size_t i = 0;
  for (; i + kUnitBlock <= length && bits < kWidest; i += kUnitBlock) bits |= block_bits(units + i);
  for (; i < length && bits < kWidest; ++i) bits |= units[i];
  return bits;
}

// Stores `change(unit)` for each unit. The arrays do not overlap.
template <class To, class From, class Change>
[[gnu::always_inline]] inline void transform_units(To* __restrict to, const From* __restrict from, size_t length,
                                                   Change change) {
  size_t done = 0;
  for (; done + kUnitBlock <= length; done += kUnitBlock) {
    From block[kUnitBlock];
    std::memcpy(block, from + done, sizeof(block));
    for (size_t i = 0; i < kUnitBlock; ++i) to[done + i] = static_cast<To>(change(block[i]));
  }
  for (; done < length; ++done) to[done] = static_cast<To>(change(from[done]));
}

template <class To, class From>
void convert_units(To* to, const From* from, size_t length) {
  if constexpr (sizeof(To) == sizeof(From)) {
    std::memcpy(to, from, length * sizeof(To));
  } else {
    transform_units(to, from, length, [](From unit) { return unit; });
  }
}

// The first position below `length` that passes `test`, or else `length`. The test is cheap and has no branches.
template <class Unit, class Test>
[[gnu::always_inline]] inline size_t first_position(size_t length, Test test) {
  size_t done = 0;
  for (; done + kUnitBlock <= length; done += kUnitBlock) {
    Unit any = 0;
    for (size_t i = 0; i < kUnitBlock; ++i) any |= static_cast<Unit>(test(done + i));
    if (any != 0) break;
  }
  while (done < length && !test(done)) ++done;
  return done;
}

template <class First, class Second>
size_t common_prefix_length(const First* first, const Second* second, size_t length) {
  return first_position<First>(length, [&](size_t i) { return char32_t{first[i]} != char32_t{second[i]}; });
}

template <class Unit, class Test>
size_t count_units(const Unit* units, size_t length, Test test) {
  size_t total = 0;
  size_t done = 0;
  for (; done + 4 * kUnitBlock <= length; done += 4 * kUnitBlock) {
    Unit in_block = 0;
    for (size_t i = 0; i < 4 * kUnitBlock; ++i) in_block += test(units[done + i]) ? 1 : 0;
    total += in_block;
  }
  for (; done < length; ++done) total += test(units[done]) ? 1 : 0;
  return total;
}

// Sixteen bytes of units, which compare all at once.
template <class Unit>
struct Lanes {
  static constexpr size_t kCount = 16 / sizeof(Unit);
  using Element =
      std::conditional_t<sizeof(Unit) == 1, uint8_t, std::conditional_t<sizeof(Unit) == 2, uint16_t, uint32_t>>;
  typedef Element Vector __attribute__((vector_size(16)));  // NOLINT(modernize-use-using): GCC would drop the attribute

  static Vector load(const Unit* units) {
    Vector lanes;
    std::memcpy(&lanes, units, sizeof(lanes));
    return lanes;
  }
  // A bit for each lane of a comparison that holds. Lane i has bit `i * sizeof(Unit)`.
  template <class Comparison>
  static unsigned mask(Comparison holds) {
    constexpr unsigned kFirstBytes = sizeof(Unit) == 1 ? 0xFFFF : (sizeof(Unit) == 2 ? 0x5555 : 0x1111);
    using Bytes = char __attribute__((vector_size(16)));
    const auto bytes = reinterpret_cast<Bytes>(holds);
#ifdef __SSE2__
    return __builtin_ia32_pmovmskb128(bytes) & kFirstBytes;
#else
    unsigned bits = 0;
    for (int i = 0; i < 16; ++i) bits |= (bytes[i] & 1U) << i;
    return bits & kFirstBytes;
#endif
  }
  static size_t first_lane(unsigned bits) { return std::countr_zero(bits) / sizeof(Unit); }
  static size_t last_lane(unsigned bits) { return (std::bit_width(bits) - 1) / sizeof(Unit); }
};

}  // namespace eml::rt
