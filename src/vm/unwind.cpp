#include "vm/unwind.h"

#include "vm/core.h"
#include "vm/generator.h"
#include "vm/traceback.h"

namespace eml::vm {

bool begin_raise(Value value, bool again) noexcept {
  try {
    if (again) {
      rt::restore_exception(value);
    } else if (Ref exception = rt::exception_from(value, "exceptions")) {
      rt::raise_instance(std::move(exception));
    }
  } catch (const std::bad_alloc&) {
    raise_out_of_memory();
  }
  return again;
}

Instruction* unwind(Code* code, Value* registers, const Instruction* instruction, bool again) noexcept {
  if (!again) add_traceback(code, instruction);
  int32_t index = rt::is_fatal(state.exception) ? kNoHandler : code->origins[code->index_of(instruction)].handler;
  for (; index != kNoHandler && code->handlers[index].converts_stop; index = code->handlers[index].outer) {
    const Value before = state.exception;
    try {
      convert_stop_iteration();
    } catch (const std::bad_alloc&) {
      raise_out_of_memory();
    }
    if (state.exception != before) add_traceback(code, instruction);
  }
  if (index == kNoHandler) {
    if (core.finalizers_matter && !code->is_generator)
      keep_in_traceback({registers + code->kept_count, registers + code->variable_count});
    release_registers(registers + code->kept_count, registers + code->frame_size);
    return nullptr;
  }
  const Handler& handler = code->handlers[index];
  release_registers(registers + handler.exception_register, registers + code->frame_size);
  registers[handler.exception_register] = rt::take_exception().take();
  return code->instructions.data() + handler.target;
}

Status serve_requests() noexcept {
  try {
    return rt::serve_requests();
  } catch (const std::bad_alloc&) {
    return raise_out_of_memory();
  }
}

}  // namespace eml::vm
