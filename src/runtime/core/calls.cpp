// Calling any value, and the limit on native recursion, which is here so that call() can have it inline.
#include <algorithm>

#include "platform/stack.h"
#include "runtime/containers/containers.h"
#include "runtime/core/ample_stack.h"
#include "runtime/core/hooks.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

// CPython recurses on the main thread's stack, which is 8 MiB by default.
constexpr uintptr_t kNativeStack = uintptr_t{8} << 20;
// The program's own calls use the machine stack here and not in CPython, so each is allowed this much more.
constexpr uintptr_t kStackPerCall = 1024;

// The highest frame that has been checked, which stands for the top of this thread's stack.
constinit thread_local uintptr_t highest_frame = 0;

uintptr_t stack_used_at(uintptr_t frame) {
  // A frame above the highest, or far below it, is on another stack.
  constexpr uintptr_t kLargestStack = uintptr_t{1} << 30;
  if (highest_frame - frame > kLargestStack) highest_frame = frame;
  return highest_frame - frame;
}

[[gnu::noinline]] Status check_deep_frame(uintptr_t frame, std::string_view where) {
  const uintptr_t used = stack_used_at(frame);
  const auto calls = static_cast<uintptr_t>(std::max<int64_t>(0, state.recursion_limit - state.calls_left));
  if (used < kNativeStack + calls * kStackPerCall && !stack_is_low()) return Ok{};
  return raise(recursion_error, {"Stack overflow (used ", used >> 10, " kB)", where});
}

// Whether binding it only puts the receiver before the arguments.
bool is_plain_method(Value attribute) {
  const Type* type = type_of(attribute);
  return attribute.has_kind(Kind::Function) || type == &method_descriptor_type || type == &slot_wrapper_type;
}

}  // namespace

Status check_native_depth(std::string_view where) {
  const auto frame = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  if (highest_frame - frame < kNativeStack && frame >= stack_limit) [[likely]]
    return Ok{};
  return check_deep_frame(frame, where);
}

bool has_ample_stack() {
  constexpr uintptr_t kRoomForFinalizers = uintptr_t{1} << 20;
  const auto frame = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  return stack_limit != 0 && frame >= stack_limit + kRoomForFinalizers && stack_used_at(frame) < kNativeStack / 2;
}

Ref call(Value callee, const Args& arguments) {
  const auto function = type_of(callee)->spec.call;
  if (function == nullptr) [[unlikely]]
    return raise(type_error, {"'", type_name(callee), "' object is not callable"});
  // Native callables can be tied into a loop that passes through none of the program's functions.
  if (!callee.has_kind(Kind::Function)) EML_TRY(check_native_depth(" while calling a Python object"));
  return function(callee, arguments);
}

Ref call_with_receiver(Value callee, Value receiver, const Args& arguments) {
  if (callee.has_kind(Kind::Function)) return hooks.call_as_method(callee, receiver, arguments);
  const PrefixedArgs all(receiver, arguments);
  return call(callee, all);
}

Ref call_attribute(Value attribute, Value receiver, const Args& arguments) {
  if (attribute.has_kind(Kind::Function)) return hooks.call_as_method(attribute, receiver, arguments);
  if (is_plain_method(attribute)) return call_with_receiver(Ref(attribute), receiver, arguments);
  return call(EML_TRY(bind_attribute(attribute, receiver, type_of(receiver))), arguments);
}

Ref call_method(Value object, Str* name, std::initializer_list<Value> arguments) {
  Type* type = type_of(object);
  if (type->spec.get_attribute == nullptr) {
    const Value* found = find_in_type(type, name);
    if (found != nullptr && is_plain_method(*found) && own_attribute(object, name).is_absent()) {
      return call_attribute(*found, object, arguments);
    }
  }
  return call(EML_TRY(get_attribute(object, name)), arguments);
}

Ref with_keywords(std::span<const Value> positional, const Dict* keywords, FunctionRef<Ref(const Args&)> use) {
  if (keywords == nullptr || keywords->size == 0) return use(Args{positional.data(), positional.size()});
  const Ref values = make_blank_tuple(positional.size() + keywords->size);
  const Ref names = make_blank_tuple(keywords->size);
  copy_values(values.as<Tuple>()->items(), positional.data(), positional.size());
  size_t position = 0;
  for (size_t i = 0; const DictEntry* entry = keywords->next_entry(position); ++i) {
    if (!entry->key.is<Str>()) return raise(type_error, {"keywords must be strings"});
    names.as<Tuple>()->items()[i] = retain(entry->key);
    values.as<Tuple>()->items()[positional.size() + i] = retain(entry->value);
  }
  return use(Args{values.as<Tuple>()->items(), positional.size(), names.as<Tuple>()});
}

Ref call_with_keywords(Value callee, std::span<const Value> positional, const Dict* keywords) {
  if (keywords == nullptr || keywords->size == 0) return call(callee, Args{positional.data(), positional.size()});
  return with_keywords(positional, keywords, [&](const Args& arguments) { return call(callee, arguments); });
}

Ref import_module(std::string_view name) { return hooks.import_module(name); }

Ref import_attribute(std::string_view module, std::string_view name) {
  return get_attribute(EML_TRY(import_module(module)), intern(name));
}

}  // namespace eml::rt
