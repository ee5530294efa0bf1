#pragma once

#include "runtime/containers/iterators.h"
#include "runtime/containers/sequences.h"
#include "runtime/containers/set.h"
#include "runtime/numbers/numbers.h"
#include "runtime/strings/str.h"
#include "vm/interpreter/frame.h"

// Where machine code finds the parts of objects.
namespace eml::jit {

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
inline constexpr int32_t kReferences = offsetof(rt::Object, references);
inline constexpr int32_t kKind = offsetof(rt::Object, kind);
inline constexpr int32_t kExactKind = offsetof(rt::Object, exact);
inline constexpr int32_t kFlags = offsetof(rt::Object, flags);
inline constexpr int32_t kSizeClass = offsetof(rt::Object, size_class);
inline constexpr int32_t kTypeField = offsetof(rt::Object, type);
inline constexpr int32_t kFloatValue = offsetof(rt::Float, value);
inline constexpr int32_t kBigIntSize = offsetof(rt::BigInt, signed_size);
inline constexpr int32_t kBigIntLimbs = sizeof(rt::BigInt);
inline constexpr int32_t kLength = offsetof(rt::List, size);
static_assert(kLength == offsetof(rt::Str, length) && kLength == offsetof(rt::Bytes, length) &&
              kLength == offsetof(rt::Tuple, size) && kLength == offsetof(rt::Dict, size) &&
              kLength == offsetof(rt::Set, size));
inline constexpr int32_t kListCapacity = offsetof(rt::List, capacity);
inline constexpr int32_t kListStorage = offsetof(rt::List, items);
inline constexpr int32_t kTupleItems = sizeof(rt::Tuple);
inline constexpr int32_t kStrHash = offsetof(rt::Str, cached_hash);
inline constexpr int32_t kStrBytes = sizeof(rt::Str);
static_assert(kStrBytes == sizeof(rt::Bytes));
inline constexpr int32_t kDictUsed = offsetof(rt::Dict, used);
inline constexpr int32_t kDictEntries = offsetof(rt::Dict, entries);
inline constexpr int32_t kDictIndex = offsetof(rt::Dict, index);
inline constexpr int32_t kDictMask = offsetof(rt::Dict, mask);
inline constexpr int32_t kEntryKey = offsetof(rt::DictEntry, key);
inline constexpr int32_t kEntryValue = offsetof(rt::DictEntry, value);
inline constexpr int32_t kInstanceShape = offsetof(rt::Instance, attributes);
inline constexpr int32_t kInstanceSlots = sizeof(rt::Instance);
inline constexpr int32_t kCellValue = offsetof(rt::Cell, value);
inline constexpr int32_t kMethodFunction = offsetof(rt::BoundMethod, function);
inline constexpr int32_t kMethodReceiver = offsetof(rt::BoundMethod, receiver);
inline constexpr int32_t kBuiltinDefinition = offsetof(rt::Builtin, definition);
inline constexpr int32_t kBuiltinReceiver = offsetof(rt::Builtin, receiver);
inline constexpr int32_t kFunctionCode = offsetof(vm::Function, code);
inline constexpr int32_t kFunctionGlobals = offsetof(vm::Function, globals);
inline constexpr int32_t kFunctionModule = offsetof(vm::Function, module);
inline constexpr int32_t kFunctionDefaults = offsetof(vm::Function, defaults);
inline constexpr int32_t kFunctionKeywordDefaults = offsetof(vm::Function, keyword_defaults);
inline constexpr int32_t kFunctionAnnotate = offsetof(vm::Function, annotate);
inline constexpr int32_t kFunctionCells = sizeof(vm::Function);
inline constexpr int32_t kCodeCallTarget = offsetof(vm::Code, call_target);
inline constexpr int32_t kCodeArity = offsetof(vm::Code, simple_arity);
inline constexpr int32_t kRangeStart = offsetof(rt::Range, start);
inline constexpr int32_t kRangeStop = offsetof(rt::Range, stop);
inline constexpr int32_t kRangeStep = offsetof(rt::Range, step);
inline constexpr int32_t kIteratorSource = offsetof(rt::SequenceIterator, sequence);
inline constexpr int32_t kIteratorIndex = offsetof(rt::SequenceIterator, index);
static_assert(kIteratorSource == offsetof(rt::DictIterator, dict) &&
              kIteratorIndex == offsetof(rt::DictIterator, position));
inline constexpr int32_t kIteratorExpectedSize = offsetof(rt::DictIterator, expected_size);
inline constexpr int32_t kIteratorLeft = offsetof(rt::DictIterator, left);
inline constexpr int32_t kEnumerateIterator = offsetof(rt::Enumerate, iterator);
inline constexpr int32_t kEnumerateIndex = offsetof(rt::Enumerate, index);
inline constexpr int32_t kZipIterators = offsetof(rt::Parallel, iterators);
inline constexpr int32_t kTypeTruth = offsetof(rt::Type, spec.truth);
inline constexpr int32_t kTypeInitialize = offsetof(rt::Type, spec.initialize);
inline constexpr int32_t kTypeLength = offsetof(rt::Type, spec.length);
#pragma GCC diagnostic pop

inline constexpr int32_t kWordBytes = sizeof(rt::Value);
inline constexpr int64_t kWordsInEntry = sizeof(rt::DictEntry) / kWordBytes;
inline constexpr int32_t kFrameRegisters = sizeof(vm::Frame);

static_assert(sizeof(rt::DictEntry) == 24 && sizeof(rt::CharacterStr) == 32);

}  // namespace eml::jit
