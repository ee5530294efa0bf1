#include "jit/tiering.h"

#include "jit/compile.h"
#include "jit/feedback/profile.h"
#include "jit/jit.h"
#include "jit/x64/backend.h"
#include "runtime/core/hooks.h"
#include "vm/interpreter/core.h"

namespace eml::jit {
namespace {

using rt::state;

struct Patience {
  int32_t until_warm;
  int32_t until_compiled;
  int32_t until_call_compiled;     // a loop that has run for long is likelier to go on
  uint32_t exits_per_instruction;  // that a unit may take before it is dropped
};
// Compiling an instruction costs about as much as this many passes through it, or this many exits.
constexpr Patience kUsual = {1000, 300, 1500, 12};
constexpr Patience kEager = {0, 1, 1, 0};

constexpr uint8_t kCompilationsUntilComplete = 12;
constexpr uint8_t kCompilationsUntilPlain = 24;
constexpr int32_t kMostDoublings = 12;
constexpr uint32_t kMostReveals = 20;
constexpr int32_t kPassesWhileRaising = 50'000;

Patience patience = kUsual;
Settings settings;

bool is_eager() { return patience.until_warm == 0; }

void count_up(uint8_t& count) { count += count != UINT8_MAX ? 1 : 0; }

// Each time it waits longer, so that code whose assumptions keep breaking spends a shrinking share on compiling.
int32_t patience_after(int32_t compilations) {
  if (is_eager()) return 1 << std::min(compilations / 4, kMostDoublings);
  return patience.until_compiled / 4 * std::min(compilations, 8) << std::min(compilations / 8, kMostDoublings);
}

void count_down(Code* code, vm::Entry& entry, int32_t passes) {
  entry.countdown = code->profile->of(entry).passes = passes;
  for (Feedback& feedback : code->profile->instructions) feedback.exceptions = 0;
}

void on_hot(vm::Frame* frame, vm::Entry* entry) {
  Code* code = frame->code;
  // Its general steps would look for the mapping in a register that machine code has taken.
  if (code->has_own_locals && entry == &code->entry) return;
  try {
    sweep_units();
    EntryFeedback& feedback = warm_up(code).of(*entry);
    if (!std::exchange(feedback.is_warm, true)) {
      // Code that has never run is compiled blind, for this one use. The next is watched.
      if (is_eager() && entry->place != vm::Entry::Place::Loop)
        compile(code, entry, {.skips_unreached = false, .speculates = false}, settings);
      return count_down(
          code, *entry,
          entry->place == vm::Entry::Place::Loop ? patience.until_compiled : patience.until_call_compiled);
    }
    const Boldness boldness{.skips_unreached = feedback.compilations + 1 < kCompilationsUntilComplete,
                            .speculates = feedback.compilations + 1 < kCompilationsUntilPlain,
                            .passes = is_eager() ? 0 : feedback.passes};
    compile(code, entry, boldness, settings) ? count_up(feedback.compilations)
                                             : count_down(code, *entry, kPassesWhileRaising);
  } catch (const std::bad_alloc&) {
    return;  // it stays interpreted
  }
}

bool has_room_for(const Unit& unit) {
  return state.calls_left >= unit.inline_depth &&
         reinterpret_cast<uintptr_t>(state.stack_top) + static_cast<uintptr_t>(unit.work_bytes) < state.stack_end;
}

vm::NativeExit run(vm::Frame* frame, const void* native) {
  auto& unit = *static_cast<Unit*>(const_cast<void*>(native));
  if (!has_room_for(unit)) [[unlikely]]
    return {Value::none(), &frame->code->instructions[unit.entry->target]};
  if (is_eager() && unit.code->profile->of(*unit.entry).compilations == 0) [[unlikely]]
    unit.retire();
  Value* const top = state.stack_top;
  if (!unit.is_call) {
    if (unit.entry->place == vm::Entry::Place::Resume && !unit.is_retired())
      unit.entry->resumption = unit.machine_code.data();
    const vm::NativeExit exit = vm::core.tier.enter(frame, unit.start);
    state.frame = frame;
    state.stack_top = top;
    return exit;
  }
  // Machine code borrows the function, and counts its call only while it makes another.
  const Value function = frame->function;
  ++state.calls_left;
  const Value result = vm::core.tier.enter(frame, unit.start).value;
  --state.calls_left;
  state.frame = frame->caller;
  state.stack_top = top;
  rt::release(function);
  return {result, nullptr};
}

void discard(Code* code) {
  // Its own units watch this too.
  code->profile->lasts.fire();
  delete std::exchange(code->profile, nullptr);
  for (Instruction& instruction : code->instructions) instruction.code &= ~Instruction::kWatched;
}

void loop_at(Code* code, uint32_t position, FunctionRef<void(EntryFeedback&)> visit) {
  for (const vm::Entry& entry : code->entries) {
    if (entry.place == vm::Entry::Place::Loop && entry.target == position) visit(code->profile->of(entry));
  }
}

// Whether that was the site's fault, and not only the stress test's.
bool is_true_failure() {
  constexpr uint32_t kMostPassingGuards = 61;
  static constinit uint32_t forced_failures = 0;
  if (guards_until_failure > 0) return true;
  guards_until_failure = static_cast<int32_t>(++forced_failures * 37 % kMostPassingGuards) + 1;
  return !settings.fails_guards;
}

}  // namespace

void start_waiting(Code* code, vm::Entry& entry) noexcept {
  count_down(code, entry, patience_after(code->profile->of(entry).compilations));
}

void note_exit(Site& site) noexcept {
  constexpr uint32_t kExitsInReport = 10000;
  if (!is_true_failure()) return;
  const bool is_first = site.times_taken++ == 0;
  if (site.times_taken % kExitsInReport == 0 && settings.dump == "log") report_site("keeps leaving", site);
  Unit& unit = *site.unit;
  // An exception that was not known when the unit was made may be one that it can catch.
  const bool may_raise = site.kind == Site::Kind::Call || site.reason == Reason::Leave;
  if (may_raise && site.times_taken > patience.exits_per_instruction * unit.size &&
      std::has_single_bit(site.times_taken) && knowledge_of(site.origin) != site.knowledge)
    unit.retire();
  if (site.kind != Site::Kind::Check || site.reason == Reason::Leave) return;
  Code* code = site.origin.frame->code;
  const uint32_t position = site.origin.position;
  Feedback& feedback = code->profile->instructions[position];

  ++unit.surprises;
  switch (site.reason) {
    case Reason::Guard:
      // First see what the interpreter makes of it.
      watch(code, position);
      if (is_first) return;
      feedback.has_failed |= knowledge_of(site.origin) == site.knowledge;
      break;
    case Reason::Overflow: feedback.overflows = true; break;
    case Reason::HeapFloat: code->profile->has_heap_floats = true; break;
    case Reason::ReplacesObject: feedback.replaces_object = true; break;
    default: break;
  }
  if (unit.is_retired() || unit.surprises <= patience.exits_per_instruction * unit.size) return;
  // Of the checks before a loop, only the one that is the last straw counts against it.
  if (site.reason == Reason::LoopEntry)
    loop_at(code, position, [](EntryFeedback& loop) { count_up(loop.failed_entries); });
  if (site.reason == Reason::Hoisted)
    loop_at(code, position, [](EntryFeedback& loop) { count_up(loop.failed_hoists); });
  if (settings.dump == "log") report_site("dropped", site);
  unit.retire();
}

void note_reveal(const Site& site) noexcept {
  if (!site.has_inlined_frames || ++site.unit->reveals < kMostReveals) return;
  for (const InlineFrame* frame = site.at.frame; frame->caller != nullptr; frame = frame->caller)
    frame->code->profile->is_never_inlined = true;
  site.unit->retire();
}

void enable(const Settings& wanted) {
  if (wanted.mode == Mode::Off || !has_backend()) return;
  settings = wanted;
  rt::hooks.before_cleanup = show_releasing_frame;
  patience = wanted.mode == Mode::Always ? kEager : kUsual;
  vm::core.tier = {.first_countdown = patience.until_warm,
                   .on_hot = on_hot,
                   .on_watched = observe,
                   .on_exception = observe_exception,
                   .run = run,
                   .reveal = reveal_frame,
                   .discard = discard};
}

}  // namespace eml::jit
