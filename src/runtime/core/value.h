#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "base/invariant.h"

namespace eml::rt {

struct List;
struct Type;

// How an object is laid out in memory. An instance of a subclass has the kind of its built-in base.
enum class Kind : uint8_t {
  Free,  // an unused heap cell
  Other,
  BigInt,
  Float,
  Complex,
  Str,
  Bytes,
  Tuple,
  List,
  PackedList,  // only as Object::exact; see containers/packed_list.h
  Dict,
  Set,
  FrozenSet,
  Range,
  Slice,
  Instance,
  Exception,
  Type,
  Module,
  Builtin,
  BoundMethod,
  Function,
  Generator,
  Cell,
  Code,
};

struct Object {
  static constexpr uint32_t kImmortal = 1U << 30;  // a count that never falls to zero

  static constexpr uint8_t kTracked = 1;      // may be part of a cycle, so the collector visits it
  static constexpr uint8_t kReached = 2;      // used during a collection only
  static constexpr uint8_t kHasSideDict = 4;  // it has a side record (heap/side_records.h), so maybe attributes
  static constexpr uint8_t kKindFlag0 = 16;   // each kind gives these its own meaning
  static constexpr uint8_t kKindFlag1 = 32;
  static constexpr uint8_t kKindFlag2 = 64;

  uint32_t references;
  Kind kind;
  Kind exact;  // `kind`, or Kind::Other for an instance of a subclass of a built-in type
  uint8_t flags;
  uint8_t size_class;  // the cell's size in units of 16 bytes, or 0 for a large or static object
  Type* type;
};

// Gives a packed list the usual layout, in the buffer that it has.
[[gnu::cold]] void unpack_list(Object* list) noexcept;

// One machine word, which owns nothing (Ref does). The low bits say what it is:
//   ..0  an int of 63 bits, doubled, so that adding and comparing need no decoding
//   .11  a float, rotated so that two exponent bits fall on the tag
//   001  a pointer to an Object
//   101  a constant such as None
// Floats between 2^-895 and 2^-127 or between 2^129 and 2^897 in size do not fit, and live on the heap.
class Value {
 public:
  static constexpr int64_t kMaxInt = (int64_t{1} << 62) - 1;
  static constexpr int64_t kMinInt = -(int64_t{1} << 62);
  static constexpr uint64_t kFloatBias = 0x3800000000000000;
  static constexpr int kFloatRotation = 4;

  constexpr Value() = default;
  Value(const Object* object) : bits_(reinterpret_cast<uint64_t>(object) + 1) {}  // NOLINT(*-explicit-*)

  static constexpr Value from_bits(uint64_t bits) { return {bits, Raw{}}; }
  // No value: an unbound variable, a missing argument or key, or a failure.
  static constexpr Value absent() { return {}; }
  static constexpr Value none() { return from_bits(0x0D); }
  static constexpr Value boolean(bool truth) { return from_bits(truth ? 0x1D : 0x15); }
  static constexpr Value not_implemented() { return from_bits(0x25); }
  static constexpr Value ellipsis() { return from_bits(0x2D); }
  // What an iterator returns at its end. Programs never see it.
  static constexpr Value exhausted() { return from_bits(0x35); }

  static constexpr bool fits_small(int64_t number) { return number >= kMinInt && number <= kMaxInt; }
  static constexpr Value small(int64_t number) { return from_bits(static_cast<uint64_t>(number) << 1); }
  // The result is a value only if is_immediate_float() says so.
  static constexpr Value try_float(double number) {
    return from_bits(std::rotl(std::bit_cast<uint64_t>(number) + kFloatBias, kFloatRotation));
  }

  constexpr uint64_t bits() const { return bits_; }
  constexpr bool operator==(const Value&) const = default;  // Python's `is`

  constexpr bool is_absent() const { return *this == absent(); }
  constexpr bool is_none() const { return *this == none(); }
  constexpr bool is_true() const { return *this == boolean(true); }
  constexpr bool is_bool() const { return (bits_ | 8) == boolean(true).bits_; }
  constexpr bool is_exhausted() const { return *this == exhausted(); }
  constexpr bool is_not_implemented() const { return *this == not_implemented(); }
  constexpr bool is_small() const { return (bits_ & 1) == 0; }
  constexpr bool is_immediate_float() const { return ((bits_ + 1) & 3) == 0; }
  constexpr bool is_object() const { return ((bits_ - 1) & 7) == 0; }

  constexpr int64_t as_small() const { return static_cast<int64_t>(bits_) >> 1; }
  constexpr double as_immediate_float() const {
    return std::bit_cast<double>(std::rotr(bits_, kFloatRotation) - kFloatBias);
  }
  Object* object() const { return reinterpret_cast<Object*>(bits_ - 1); }

  bool has_kind(Kind kind) const { return is_object() && object()->kind == kind; }
  // is<List>() accepts subclasses of list, and is_exactly<List>() does not.
  template <class T>
  bool is() const {
    return has_kind(T::kKind);
  }
  template <class T>
  bool is_exactly() const {
    return is_object() &&
           (object()->exact == T::kKind || (T::kKind == Kind::List && object()->exact == Kind::PackedList));
  }
  template <class T>
  T* as() const {
    if constexpr (std::is_same_v<std::remove_const_t<T>, List>) {
      if (object()->exact == Kind::PackedList) [[unlikely]]
        unpack_list(object());
    }
    return static_cast<T*>(object());
  }

 private:
  struct Raw {};
  constexpr Value(uint64_t bits, Raw /*unused*/) : bits_(bits) {}

  uint64_t bits_ = 0x05;
};

// Frees an object whose count has reached zero, without deep recursion.
void destroy(Object* object) noexcept;

[[gnu::always_inline]] inline Value retain(Value value) {
  if (value.is_object()) ++value.object()->references;
  return value;
}

[[gnu::always_inline]] inline void release(Value value) {
  if (value.is_object() && --value.object()->references == 0) destroy(value.object());
}

// Stores an owned value in a slot. The old one goes last, as freeing it can run a generator's cleanup.
[[gnu::always_inline]] inline void replace(Value& slot, Value owned) {
  const Value old = slot;
  slot = owned;
  release(old);
}

}  // namespace eml::rt
