#include "vm/execution.h"

#include <algorithm>

#include "runtime/core/hooks.h"
#include "runtime/core/prelude.h"
#include "vm/interpreter/core.h"
#include "vm/objects/generator.h"
#include "vm/objects/traceback.h"

namespace eml::vm {
namespace {

// Runs a module or class body, whose first register is its mapping.
Ref run_with_locals(Value function, Value locals) {
  Code* code = function.as<Function>()->code;
  if (code->has(kOptimized)) return rt::call(function, {});
  need_body(code);
  if (reinterpret_cast<uintptr_t>(next_frame()->registers() + code->frame_size) >= state.stack_end)
    return raise_too_deep();
  next_frame()->registers()[0] = retain(locals);
  return Ref::adopt(run_call(retain(function).as<Function>(), 1));
}

Frame* frame_out(int64_t depth) {
  Frame* frame = visible_frame();
  for (; frame != nullptr && depth > 0; --depth) frame = visible_caller(frame);
  return frame;
}

Status find_super_arguments(Ref& type, Ref& receiver) {
  if (state.frame != nullptr) reveal(state.frame);
  Frame* frame = state.frame;
  if (frame == nullptr) return raise(rt::runtime_error, {"super(): no current frame"});
  const Code* code = frame->code;
  if (code->positional_count == 0) return raise(rt::runtime_error, {"super(): no arguments"});
  const Value first = frame->registers()[0];
  receiver = code->variables[0].is_cell && first.is<Cell>() ? first.as<Cell>()->value : Ref(first);
  if (!receiver) return raise(rt::runtime_error, {"super(): arg[0] deleted"});
  const auto found = std::find(code->free_names.begin(), code->free_names.end(), EML_NAME("__class__"));
  if (found == code->free_names.end()) return raise(rt::runtime_error, {"super(): __class__ cell not found"});
  type = frame->function->cell_value(static_cast<int32_t>(found - code->free_names.begin()));
  if (!type) return raise(rt::runtime_error, {"super(): empty __class__ cell"});
  if (!type->is<Type>())
    return raise(rt::runtime_error, {"super(): __class__ is not a type (", rt::type_name(type), ")"});
  return Ok{};
}

}  // namespace

Ref evaluate_code(Value code, Value globals, Value locals, const Value* cells) {
  try {
    if (locals == globals) locals = Value::absent();
    const Ref linked = link_code(code.as<Code>(), rt::namespace_of(globals.as<Dict>()),
                                 !locals.is_absent() && !code.as<Code>()->has(kOptimized));
    return run_with_locals(make_function(linked.as<Code>(), cells), locals);
  } catch (const std::bad_alloc&) {
    return raise_out_of_memory();
  }
}

Value current_globals() {
  const Frame* frame = visible_frame();
  return frame != nullptr ? frame->function->globals.get() : Value::absent();
}

Ref current_locals() {
  Frame* frame = visible_frame();
  return frame != nullptr ? locals_snapshot(frame)
                          : raise(*rt::find_exception_type("SystemError"), {"frame does not exist"});
}

uint32_t current_future_flags() {
  const Frame* frame = visible_frame();
  return frame != nullptr ? frame->code->code_flags & kFutureAnnotations : 0;
}

Ref frame_at(int64_t depth) {
  Frame* frame = frame_out(depth);
  return frame != nullptr ? Ref(object_of(frame)) : rt::none();
}

CallerPlace caller_place(int64_t depth) {
  const Frame* frame = frame_out(depth);
  return frame != nullptr ? CallerPlace{frame->function->globals, frame->code->filename, line_of(frame)}
                          : CallerPlace{};
}

void attach_to_runtime() {
  rt::hooks.current_globals = current_globals;
  rt::hooks.current_locals = current_locals;
  rt::hooks.call_as_method = call_as_method;
  rt::hooks.run_class_body = run_with_locals;
  rt::hooks.super_arguments = find_super_arguments;
  rt::hooks.has_cleanup = [](Object* object) {
    auto* generator = static_cast<Generator*>(object);
    return generator->type == &generator_type ? needs_closing(generator) : !generator->is_finished();
  };
  for (size_t i = 0; i < std::size(kKnownBuiltinNames); ++i) {
    const rt::DictEntry* entry = rt::dict_find_str(rt::default_builtins(), rt::intern(kKnownBuiltinNames[i]));
    EML_ASSERT(entry != nullptr);
    if (core.known_builtins[i] != entry->value) core.known_builtins[i] = rt::keep_forever(entry->value);
  }
}

}  // namespace eml::vm
