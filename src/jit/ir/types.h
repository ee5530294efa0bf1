#pragma once

#include <string>

#include "runtime/object/type.h"

namespace eml::jit {

using rt::Type;
using rt::Value;

// The kinds of value that something may be. A built-in type here is the exact one: its subclasses are kOtherObject.
using TypeSet = uint32_t;

inline constexpr TypeSet kSmall = 1 << 0;
inline constexpr TypeSet kFloat = 1 << 1;  // one that fits in a Value
inline constexpr TypeSet kBool = 1 << 2;
inline constexpr TypeSet kNone = 1 << 3;
inline constexpr TypeSet kAbsent = 1 << 4;
inline constexpr TypeSet kOtherConstant = 1 << 5;
inline constexpr TypeSet kBigInt = 1 << 6;
inline constexpr TypeSet kHeapFloat = 1 << 7;
inline constexpr TypeSet kStr = 1 << 8;
inline constexpr TypeSet kBytes = 1 << 9;
inline constexpr TypeSet kTuple = 1 << 10;
inline constexpr TypeSet kList = 1 << 11;
inline constexpr TypeSet kDict = 1 << 12;
inline constexpr TypeSet kSet = 1 << 13;
inline constexpr TypeSet kFrozenSet = 1 << 14;
inline constexpr TypeSet kRange = 1 << 15;
inline constexpr TypeSet kInstance = 1 << 16;
inline constexpr TypeSet kBuiltin = 1 << 17;
inline constexpr TypeSet kBoundMethod = 1 << 18;
inline constexpr TypeSet kFunction = 1 << 19;
inline constexpr TypeSet kGenerator = 1 << 20;
inline constexpr TypeSet kOtherObject = 1 << 21;

inline constexpr TypeSet kAnyType = 2 * kOtherObject - 1;
inline constexpr TypeSet kAnyValue = kAnyType & ~kAbsent;
inline constexpr TypeSet kImmediate = kBigInt - 1;
inline constexpr TypeSet kCounted = kAnyType & ~kImmediate;
inline constexpr TypeSet kInts = kSmall | kBigInt;
inline constexpr TypeSet kFloats = kFloat | kHeapFloat;
// Freeing one of these frees nothing else, and no program can tell when it happens.
inline constexpr TypeSet kLeaves = kBigInt | kHeapFloat | kStr | kBytes;
inline constexpr TypeSet kHolders = kCounted & ~kLeaves;

constexpr bool is_within(TypeSet types, TypeSet allowed) { return (types & ~allowed) == 0; }

// What the same object may be at another time: a list is unpacked, and a dict becomes or stops being a namespace.
constexpr TypeSet types_ever(TypeSet types) {
  constexpr TypeSet kChanging = kList | kDict;
  return types | ((types & kOtherObject) != 0 ? kChanging : 0) | ((types & kChanging) != 0 ? kOtherObject : 0);
}

TypeSet type_set_of(Value value);
// For a single type that is counted, other than kOtherObject.
rt::Kind exact_kind_of(TypeSet type);
// The class that all such values have, or null.
Type* class_of(TypeSet types);
std::string describe_types(TypeSet types);

template <class Visit>
void for_each_type(TypeSet types, Visit visit) {
  for (; types != 0; types &= types - 1) visit(types & (0 - types));
}

}  // namespace eml::jit
