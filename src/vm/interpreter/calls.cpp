#include "vm/interpreter/calls.h"

#include <algorithm>

namespace eml::vm {
namespace {

// The common calls of a function that has no *args or **kwargs. If it returns false, it has changed nothing.
bool bind_by_moving(Function* function, Value* values, size_t total, const Tuple* names, Value* registers) {
  const Code* code = function->code;
  const size_t given = total - (names != nullptr ? names->size : 0);
  const auto wanted = static_cast<size_t>(code->positional_count);
  const size_t named = wanted + static_cast<size_t>(code->keyword_only_count);
  if (given > wanted || code->has(kVarargs | kVarKeywords)) return false;
  for (size_t i = 0; i < named; ++i) registers[i] = i < given ? values[i] : Value::absent();
  for (size_t i = given; i < total; ++i) {
    size_t place = std::max(given, static_cast<size_t>(code->positional_only_count));
    while (place < named && Value(code->variables[place].name) != names->items()[i - given]) ++place;
    if (place == named) return false;
    registers[place] = values[i];
  }
  const std::span<const Value> defaults =
      function->defaults ? function->defaults.as<Tuple>()->span() : std::span<const Value>();
  const auto default_for = [&](size_t place) {
    if (place < wanted)
      return wanted - place <= defaults.size() ? defaults[defaults.size() - (wanted - place)] : Value::absent();
    const rt::DictEntry* entry = function->keyword_defaults ? rt::dict_find_str(function->keyword_defaults.as<Dict>(),
                                                                                code->variables[place].name)
                                                            : nullptr;
    return entry != nullptr ? entry->value : Value::absent();
  };
  uint64_t defaulted = 0;
  for (size_t i = given; i < named; ++i) {
    if (!registers[i].is_absent()) continue;
    if (i >= 64 || (registers[i] = default_for(i)).is_absent()) return false;
    defaulted |= uint64_t{1} << i;
  }
  for (; defaulted != 0; defaulted &= defaulted - 1) retain(registers[std::countr_zero(defaulted)]);
  for (size_t i = 0; i < total; ++i) values[i] = Value::absent();
  return true;
}

// The arguments are owned. Unless it fails, they have been moved or released.
Status bind_window(Function* function, Value* values, size_t total, const Tuple* names) {
  Code* code = function->code;
  need_body(code);
  Value* const registers = next_frame()->registers();
  if (reinterpret_cast<uintptr_t>(registers + code->frame_size) >= state.stack_end) [[unlikely]]
    return raise_too_deep();
  if (bind_by_moving(function, values, total, names, registers)) return Ok{};
  EML_TRY(bind_parameters(function, {values, total - (names != nullptr ? names->size : 0), names}, registers));
  // The parameters hold each of these too, so nothing is freed, and no code runs over the new frame.
  release_registers(values, values + total);
  return Ok{};
}

Ref call_native(Value callee, const Args& arguments) {
  if (callee.is_exactly<rt::Builtin>()) {
    const auto* builtin = callee.as<rt::Builtin>();
    if (fits_convention(builtin, arguments.count, arguments.names != nullptr) &&
        (builtin->type != &rt::method_descriptor_type || rt::type_of(arguments[0]) == builtin->owner)) {
      return builtin->definition->function(arguments);
    }
  }
  return rt::call(callee, arguments);
}

PreparedCall prepare(Value* window, const Instruction* call, const Code* caller) {
  const Tuple* names = call->c != 0 ? caller->constants[call->c].as<Tuple>() : nullptr;
  if (!window[0].is_object() && window[1].is_exactly<rt::BoundMethod>() &&
      window[1].as<rt::BoundMethod>()->function->is_exactly<Function>()) {
    const auto* method = window[1].as<rt::BoundMethod>();
    window[0] = retain(method->function);
    replace(window[1], retain(method->receiver));
  }
  const bool has_self = window[0].is_object();
  Value& callee = window[has_self ? 0 : 1];
  Value* values = &callee + 1;
  const size_t total = size_t{call->d} + (has_self ? 1 : 0);
  if (callee.is_exactly<Function>()) {
    if (!bind_window(callee.as<Function>(), values, total, names).ok()) return {};
    return {std::exchange(callee, Value::absent()).as<Function>()};
  }
  if (Function* initializer = !has_self && callee.is<Type>() ? plain_initializer(callee.as<Type>()) : nullptr) {
    window[0] = rt::allocate_instance(callee.as<Type>());
    replace(window[1], retain(window[0]));
    if (!bind_window(initializer, window + 1, total + 1, names).ok()) return {};
    return {retain(initializer).as<Function>()};
  }
  Ref result = call_native(callee, {values, total - (names != nullptr ? names->size : 0), names});
  release_registers(window, values + total);
  return {nullptr, result.take()};
}

}  // namespace

PreparedCall prepare_call(Value* window, const Instruction* call, const Code* caller) noexcept {
  try {
    return prepare(window, call, caller);
  } catch (const std::bad_alloc&) {
    raise_out_of_memory();
    return {};
  }
}

Function* plain_initializer(Type* type) {
  if (!type->is_class || type->spec.kind != rt::Kind::Instance) return nullptr;
  if (type->spec.construct != rt::object_type.spec.construct || type->is_abstract) return nullptr;
  if (type->type->spec.call != rt::type_type.spec.call) return nullptr;
  const Value* found = rt::find_in_type(type, EML_NAME("__init__"));
  return found != nullptr && found->is_exactly<Function>() ? found->as<Function>() : nullptr;
}

bool fits_convention(const rt::Builtin* builtin, size_t count, bool has_keywords) {
  const rt::MethodDef& definition = *builtin->definition;
  if (builtin->receiver || definition.binding != rt::Binding::Instance) return false;
  if (builtin->type == &rt::method_descriptor_type && count-- == 0) return false;
  switch (definition.convention) {
    case rt::Convention::NoArguments: return !has_keywords && count == 0;
    case rt::Convention::OneArgument: return !has_keywords && count == 1;
    case rt::Convention::Positional: return !has_keywords && count >= definition.least && count <= definition.most;
    case rt::Convention::Unchecked: return true;
  }
  return false;
}

void refuse_initializer_result(Value result) noexcept {
  const Ref unwanted = Ref::adopt(result);
  try {
    if (unwanted) raise(rt::type_error, {"__init__() should return None, not '", rt::type_name(result), "'"});
  } catch (const std::bad_alloc&) {
    raise_out_of_memory();
  }
}

Value finish_construction(Value* window, Value result) noexcept {
  Ref instance = Ref::adopt(std::exchange(window[0], Value::absent()));
  if (result.is_none()) return instance.take();
  refuse_initializer_result(result);
  return Value::absent();
}

rt::Failure raise_too_deep() { return raise(rt::recursion_error, {"maximum recursion depth exceeded"}); }

bool is_ready(Frame* frame, Entry& entry) noexcept {
  if (core.is_monitored) return false;
  if (entry.native == nullptr) {
    entry.countdown = INT32_MAX;
    if (core.tier.on_hot != nullptr) core.tier.on_hot(frame, &entry);
  }
  if (entry.native != nullptr) entry.countdown = 0;
  return entry.native != nullptr && has_native_room();
}

Value push_and_run(Function* function, int32_t filled) noexcept {
  Frame* const frame = next_frame();
  Code* const code = function->code;
  blank_registers(frame->registers() + filled, frame->registers() + code->frame_size);
  push_frame(frame, function, code);
  Value result;
  if ((state.calls_left >= 0 && has_native_room() &&
       reinterpret_cast<uintptr_t>(state.stack_top) < state.stack_limit) ||
      admit_frame()) [[likely]] {
    result = run_from(frame, code->entry);
  } else {
    end_frame(frame, code->frame_size);
  }
  pop_frame(frame);
  return result;
}

bool admit_frame() noexcept {
  try {
    if (state.calls_left >= 0 && has_native_room() && reinterpret_cast<uintptr_t>(state.stack_top) < state.stack_end)
      return rt::poll().ok();
    raise_too_deep();
  } catch (const std::bad_alloc&) {
    raise_out_of_memory();
  }
  return false;
}

}  // namespace eml::vm
