// When to watch, compile and compile again.
#include "jit/jit.h"

#include "jit/executable.h"
#include "jit/exits.h"
#include "jit/feedback.h"
#include "jit/runtime_calls.h"
#include "jit/translate.h"
#include "vm/core.h"

namespace eml::jit {

constinit int32_t guards_until_failure = 1;

namespace {

struct Patience {
  int32_t until_warm;
  int32_t until_compiled;
  size_t exits_per_instruction;  // that a unit may take before it is dropped
};
// Compiling an instruction costs about as much as this many passes through it, or this many exits.
constexpr Patience kUsual = {1500, 300, 10};
constexpr Patience kEager = {0, 0, 0};

constexpr uint8_t kCompilationsUntilComplete = 14;
constexpr uint8_t kCompilationsUntilFinal = 24;
constexpr uint32_t kMostPassingGuards = 61;

Patience patience = kUsual;
const void* enter_stub = nullptr;
bool fails_guards = false;
uint32_t forced_failures = 0;

bool is_eager() { return patience.until_warm == 0; }

void compile(Code* code, vm::Entry* entry, Trust trust) {
  static auto* const units = new std::deque<Unit>;
  trust.fails_guards = fails_guards;
  Unit& unit = units->emplace_back(code, entry);
  enter_stub = stubs().enter;
  if (enter_stub == nullptr || !translate(unit, trust)) {
    units->pop_back();
    return;
  }
  entry->native = unit.start;
  if (entry == &code->entry && !trust.runs_once) code->call_target = unit.start;
}

void on_hot(Code* code, vm::Entry* entry, Value* /*registers*/) {
  try {
    warm_up(code);
    if (!std::exchange(entry->warm, true)) {
      // Code that has never run is compiled blind, for this one use. The next is watched.
      if (is_eager() && entry->place != vm::Entry::Place::Loop)
        compile(code, entry, {.skips_unreached = false, .speculates = false, .runs_once = true});
      entry->countdown = patience.until_compiled;
      return;
    }
    ++entry->compilations;
    compile(code, entry,
            {.skips_unreached = entry->compilations < kCompilationsUntilComplete,
             .speculates = entry->compilations < kCompilationsUntilFinal});
  } catch (const std::bad_alloc&) {
    return;  // it stays interpreted
  }
}

void drop(const Unit& unit) {
  vm::Entry* entry = unit.entry;
  if (entry->native != unit.start) return;
  entry->native = nullptr;
  entry->countdown = patience.until_compiled / 4 * entry->compilations;
  if (entry == &unit.code->entry) unit.code->call_target = stubs().counted_call;
}

template <class Outcome>
Outcome enter(Value* registers, const void* native) {
  return reinterpret_cast<Outcome (*)(Value*, const void*)>(const_cast<void*>(enter_stub))(registers, native);
}

vm::LoopExit run_loop(Value* registers, const void* native) { return enter<vm::LoopExit>(registers, native); }

Value run_frame(Value* registers, const void* native) {
  const Value result = enter<Value>(registers, native);
  if (vm::core.finalizers_matter && vm::core.suspended_at == nullptr) [[unlikely]] {
    rt::state.stack_top = registers;
    run_waiting_finalizers();
  }
  return result;
}

}  // namespace

void note_exit(Exit& exit, const Value* frame_registers) {
  if (guards_until_failure <= 0)
    guards_until_failure = static_cast<int32_t>(++forced_failures * 37 % kMostPassingGuards) + 1;
  if (exit.reason == ExitReason::Leave || exit.reason == ExitReason::Raise) return;
  Code* code = exit.frame->code;
  Feedback& feedback = code->profile->instructions[exit.position];
  ++exit.times_taken;
  ++exit.unit->surprises;
  switch (exit.reason) {
    case ExitReason::Guard:
      watch(code, exit.position);
      watch(code, exit.position + 1);
      // First see what the interpreter makes of it.
      if (exit.times_taken == 1) return;
      feedback.has_failed |= knowledge_of(code, exit.position) == exit.knowledge;
      break;
    case ExitReason::Frees: feedback.frees = true; break;
    case ExitReason::LoopType:
      code->profile->loops[exit.loop_head].registers[exit.index].note(frame_registers[exit.index]);
      break;
    case ExitReason::FirstIteration: code->profile->loops[exit.loop_head].starts_differently = true; break;
    default: break;
  }
  if (exit.unit->surprises > patience.exits_per_instruction * exit.unit->size ||
      exit.reason == ExitReason::ClassChanged)
    drop(*exit.unit);
}

void enable(Mode mode, bool fail_guards) {
  if (mode == Mode::Off || asmjit::Environment::host().arch() != asmjit::Arch::kX64) return;
  patience = mode == Mode::Always ? kEager : kUsual;
  fails_guards = fail_guards;
  vm::core.tier = {.first_countdown = patience.until_warm,
                   .on_hot = on_hot,
                   .on_watched = observe,
                   .run_frame = run_frame,
                   .run_loop = run_loop};
}

}  // namespace eml::jit
