#include "vm/calls.h"

#include <algorithm>

namespace eml::vm {
namespace {

// The arguments are owned, and become the first registers of the function's frame.
Status bind_in_place(Function* function, Value* values, size_t total, const Tuple* names) {
  const Code* code = function->code;
  const auto wanted = static_cast<size_t>(code->positional_count);
  Value* const scratch = std::max(state.stack_top, values + total);
  if (reinterpret_cast<uintptr_t>(scratch + code->frame_size) >= state.stack_end) [[unlikely]] {
    EML_TRY(check_frame(scratch + code->frame_size));
  }
  const Tuple* defaults = function->defaults ? function->defaults.as<Tuple>() : nullptr;
  if (names == nullptr && code->parameter_count() == code->positional_count && total <= wanted &&
      wanted - total <= (defaults != nullptr ? defaults->size : 0)) {
    for (size_t i = total; i < wanted; ++i) values[i] = retain(defaults->items()[defaults->size - (wanted - i)]);
    bind_cells(function, values);
    return Ok{};
  }
  EML_TRY(bind_parameters(function, {values, total - (names != nullptr ? names->size : 0), names}, scratch));
  release_registers(values, values + total);
  for (int32_t i = 0; i < code->bound_count; ++i) values[i] = scratch[i];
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

PreparedCall finished(Value result) { return {.code = nullptr, .result = result.bits()}; }

PreparedCall prepare(Value* window, const Instruction* call, const Code* caller) {
  const Tuple* names = call->c != 0 ? caller->constants[call->c].as<Tuple>() : nullptr;
  if (!window[0].is_object() && window[1].is_exactly<rt::BoundMethod>() &&
      window[1].as<rt::BoundMethod>()->function->is_exactly<Function>()) {
    const auto* method = window[1].as<rt::BoundMethod>();
    window[0] = retain(method->function);
    replace(window[1], retain(method->receiver));
  }
  bool has_self = window[0].is_object();
  Value callee = window[has_self ? 0 : 1];
  if (!has_self && callee.is_exactly<Type>()) {
    if (Function* initializer = plain_initializer(callee.as<Type>())) {
      window[0] = rt::allocate_instance(callee.as<Type>());
      replace(window[1], retain(window[0]));
      callee = initializer;
      has_self = true;
    }
  }
  Value* values = window + (has_self ? 1 : 2);
  const size_t total = size_t{call->d} + (has_self ? 1 : 0);
  if (callee.is_exactly<Function>()) {
    if (!bind_in_place(callee.as<Function>(), values, total, names).ok()) return finished(Value::absent());
    return {.code = callee.as<Function>()->code, .registers = values};
  }
  Ref result = call_native(callee, {values, total - (names != nullptr ? names->size : 0), names});
  release_registers(window, values + total);
  return finished(result.take());
}

}  // namespace

PreparedCall prepare_call(Value* window, const Instruction* call, const Code* caller) noexcept {
  try {
    return prepare(window, call, caller);
  } catch (const std::bad_alloc&) {
    raise_out_of_memory();
    return finished(Value::absent());
  }
}

Function* plain_initializer(Type* type) {
  if (!type->is_class || type->spec.kind != rt::Kind::Instance) return nullptr;
  if (type->spec.construct != rt::object_type.spec.construct) return nullptr;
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
  window[1] = Value::absent();
  if (result.is_none()) return instance.take();
  refuse_initializer_result(result);
  return Value::absent();
}

Status check_frame(const Value* top) {
  if (state.calls_left >= 0 && reinterpret_cast<uintptr_t>(top) < state.stack_end &&
      reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) > core.native_stack_limit &&
      core.next_record < core.records_end) [[likely]] {
    return Ok{};
  }
  return raise(rt::recursion_error, {"maximum recursion depth exceeded"});
}

Value interpret_call(Code* code, Value* registers) noexcept {
  state.stack_top = registers + code->bound_count;
  bool allowed = false;
  try {
    allowed = check_frame(registers + code->frame_size).ok() && rt::poll().ok();
  } catch (const std::bad_alloc&) {
    raise_out_of_memory();
  }
  if (!allowed) {
    release_registers(registers, registers + code->bound_count);
    return Value::absent();
  }
  blank_registers(registers + code->bound_count, registers + code->frame_size);
  return interpret(code, registers, code->instructions.data(), false);
}

Value run_counted_call(Code* code, Value* registers) noexcept {
  const bool has_room = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) > core.native_stack_limit;
  if (has_room && pass_entry(code, code->entry, registers)) return core.tier.run_frame(registers, code->entry.native);
  return interpret_call(code, registers);
}

Value run_call(Code* code, Value* registers) noexcept {
  --state.calls_left;
  const Value result = run_counted_call(code, registers);
  ++state.calls_left;
  return result;
}

}  // namespace eml::vm
