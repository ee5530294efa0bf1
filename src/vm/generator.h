#pragma once

#include "vm/core.h"

namespace eml::vm {

// While it is suspended, its registers follow it. While it runs they are on the stack like any frame's.
struct Generator : Object {
  static constexpr rt::Kind kKind = rt::Kind::Generator;

  Code* code = nullptr;
  Entry* resume_at = nullptr;  // null once finished
  rt::HandledException handled;
  int32_t saved = 0;
  bool running = false;

  Value* registers() { return reinterpret_cast<Value*>(this + 1); }
  bool has_started() const { return resume_at == nullptr || resume_at->receiver != kNoRegister; }
  // Whether closing it would run a handler of its own.
  bool is_guarded() const {
    return resume_at != nullptr && !running && code->origins[resume_at->target - 1].handler != kNoHandler;
  }
  void traverse(rt::Visitor visitor) {
    // A guarded one keeps all that it holds alive, so that its cleanup never meets a half-collected object.
    if (is_guarded()) return;
    for (int32_t i = 0; i < saved; ++i) visitor(registers()[i]);
  }
};

extern constinit Type generator_type;

// Takes the variables out of `registers`.
Ref make_generator(Code* code, Entry* start, Value* registers);

struct Answer {
  Ref value;  // empty on failure
  bool returned = false;
};
// One step of `yield from`.
Answer send_to(Value iterator, Value sent);

// The next item, owned, or Value::exhausted(), or absent on failure.
Value advance_generator(Generator* generator) noexcept;

// Turns a pending StopIteration into the RuntimeError of a generator that raised it.
void convert_stop_iteration();

void run_postponed_finalizers();
// Closes every guarded generator, as happens when Python exits.
void close_all_generators();

}  // namespace eml::vm
