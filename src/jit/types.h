#pragma once

#include <bit>

#include "vm/code.h"

namespace eml::jit {

using rt::Type, rt::Value;
using vm::Code, vm::Instruction, vm::Opcode;

// The sorts of value that machine code tells apart, as bits of a set. Each is an exact type, with no subclasses.
using TypeSet = uint16_t;
inline constexpr TypeSet kSmall = 1 << 0;
inline constexpr TypeSet kFloat = 1 << 1;  // immediate or on the heap
inline constexpr TypeSet kBool = 1 << 2;
inline constexpr TypeSet kNone = 1 << 3;
inline constexpr TypeSet kAbsent = 1 << 4;
inline constexpr TypeSet kOtherConstant = 1 << 5;
inline constexpr TypeSet kStr = 1 << 6;
inline constexpr TypeSet kList = 1 << 7;
inline constexpr TypeSet kTuple = 1 << 8;
inline constexpr TypeSet kDict = 1 << 9;
inline constexpr TypeSet kSet = 1 << 10;
inline constexpr TypeSet kBigInt = 1 << 11;
inline constexpr TypeSet kInstance = 1 << 12;
inline constexpr TypeSet kFunction = 1 << 13;
inline constexpr TypeSet kGenerator = 1 << 14;
inline constexpr TypeSet kOtherObject = 1 << 15;

inline constexpr TypeSet kAnyType = 0xFFFF;
inline constexpr TypeSet kAnyValue = kAnyType & ~kAbsent;
inline constexpr TypeSet kObjects = 0xFFC0;
inline constexpr TypeSet kCounted = kObjects | kFloat;
inline constexpr TypeSet kNumbers = kSmall | kFloat;
// These keep their length in the same place.
inline constexpr TypeSet kSized = kStr | kList | kTuple | kDict | kSet;

// The exact kinds of the object types above, from kStr on.
inline constexpr std::array kObjectKinds = {rt::Kind::Str,      rt::Kind::List,     rt::Kind::Tuple,
                                            rt::Kind::Dict,     rt::Kind::Set,      rt::Kind::BigInt,
                                            rt::Kind::Instance, rt::Kind::Function, rt::Kind::Generator};

inline bool is_single(TypeSet types) { return std::has_single_bit(types); }
inline bool is_within(TypeSet types, TypeSet bound) { return (types & ~bound) == 0; }
// Whether one test can tell it from everything else.
inline bool is_testable(TypeSet types) {
  return is_single(types) && (types & (kOtherConstant | kOtherObject | kAbsent)) == 0;
}
inline rt::Kind kind_of(TypeSet type) { return kObjectKinds[std::countr_zero(type) - std::countr_zero(kStr)]; }

inline TypeSet type_set_of(Value value) {
  if (value.is_small()) return kSmall;
  if (rt::is_exact_float(value)) return kFloat;
  if (value.is_bool()) return kBool;
  if (!value.is_object()) return value.is_none() ? kNone : value.is_absent() ? kAbsent : kOtherConstant;
  for (size_t i = 0; i < kObjectKinds.size(); ++i) {
    if (value.object()->exact == kObjectKinds[i]) return static_cast<TypeSet>(kStr << i);
  }
  return kOtherObject;
}

}  // namespace eml::jit
