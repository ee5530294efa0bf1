#pragma once

#include "jit/slots.h"
#include "runtime/set.h"
#include "vm/function.h"

// Where machine code finds the parts of objects.
namespace eml::jit {

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
inline constexpr size_t kFloatValue = offsetof(rt::Float, value);
inline constexpr size_t kLength = offsetof(rt::List, size);
static_assert(kLength == offsetof(rt::Str, length) && kLength == offsetof(rt::Tuple, size) &&
              kLength == offsetof(rt::Dict, size) && kLength == offsetof(rt::Set, size));
inline constexpr size_t kListCapacity = offsetof(rt::List, capacity);
inline constexpr size_t kListItems = offsetof(rt::List, items);
inline constexpr size_t kTupleItems = sizeof(rt::Tuple);
inline constexpr size_t kStrHash = offsetof(rt::Str, cached_hash);
inline constexpr size_t kStrBytes = sizeof(rt::Str);
inline constexpr size_t kDictUsed = offsetof(rt::Dict, used);
inline constexpr size_t kDictEntries = offsetof(rt::Dict, entries);
inline constexpr size_t kDictIndex = offsetof(rt::Dict, index);
inline constexpr size_t kDictMask = offsetof(rt::Dict, mask);
inline constexpr int32_t kEntryValue = offsetof(rt::DictEntry, value);
inline constexpr size_t kInstanceOverflow = offsetof(rt::Instance, overflow);
inline constexpr size_t kInstanceSlots = sizeof(rt::Instance);
inline constexpr size_t kCellValue = offsetof(vm::Cell, value);
inline constexpr size_t kFunctionCode = offsetof(vm::Function, code);
inline constexpr size_t kFunctionCells = sizeof(vm::Function);
inline constexpr int32_t kCodeCallTarget = offsetof(vm::Code, call_target);
inline constexpr int32_t kCodeArity = offsetof(vm::Code, simple_arity);
inline constexpr int32_t kTypeTruth = offsetof(rt::Type, spec.truth);
inline constexpr int32_t kTypeLength = offsetof(rt::Type, spec.length);
#pragma GCC diagnostic pop

static_assert(sizeof(rt::DictEntry) == 24 && sizeof(rt::CharacterStr) == 32);

inline Mem references_of(const Gp& value) { return field(value, offsetof(rt::Object, references), 4); }
inline Mem exact_kind_of(const Gp& value) { return field(value, offsetof(rt::Object, exact), 1); }
inline Mem flags_of(const Gp& value) { return field(value, offsetof(rt::Object, flags), 1); }
inline Mem size_class_of(const Gp& value) { return field(value, offsetof(rt::Object, size_class), 1); }
inline Mem type_field_of(const Gp& value) { return field(value, offsetof(rt::Object, type)); }
inline Mem length_of(const Gp& value) { return field(value, kLength, 4); }

}  // namespace eml::jit
