#pragma once

#include <deque>

#include "jit/ir/node.h"
#include "runtime/core/watchpoint.h"
#include "runtime/heap/outside_memory.h"
#include "vm/interpreter/tier.h"

// One piece of machine code, and what is needed to leave it for the interpreter at any point.
//
// Machine code keeps variables where it likes, and brings the machine's state up to date only when it calls out. Its
// frame then names the Site, and holds the code's stack pointer in place of a position.
namespace eml::jit {

class Unit;

// A value that some site needs: a constant, something to make from `parts`, or else what the code has computed.
struct Description {
  Op op;
  Form form;
  int32_t home = -1;  // the word of the machine's stack, for when it is in no register
  int64_t immediate = 0;
  const Recipe* recipe = nullptr;
  uint32_t first_part = 0;
  uint32_t part_count = 0;
};

// A slot or a register, and the number of the Description of its value.
struct Assignment {
  static constexpr uint32_t kInFrame = UINT32_MAX;

  int32_t place;
  uint32_t value;
};

// A run of a unit's assignments.
struct Run {
  uint32_t first = 0;
  uint32_t count = 0;
};

struct Site : vm::NativeSite {
  enum class Kind : uint8_t {
    Check,      // the interpreter goes on at `at`
    Call,       // the code leaves here only if the call raises
    AfterCall,  // it leaves here only if it was revealed
    Release,    // it leaves here only if that ran a finalizer
  };

  Kind kind;
  Reason reason;
  uint32_t times_taken = 0;
  uint32_t knowledge = 0;  // see knowledge_of()
  Unit* unit;
  Origin at;
  Origin origin;  // the instruction that it is for
  Run slots;
  Run registers;
  Run owned;
  bool is_in_handler = false;  // and so the machine does not yet know what exception is being handled
};

// Invariant: a unit that relies on something watches it, and when that breaks, every frame that runs the unit is
// revealed at once, while all that it refers to is still there. A unit therefore need not count its constants.
class Unit final : rt::Watcher {
 public:
  Unit(vm::Code* code, vm::Entry* entry);
  Unit(const Unit&) = delete;
  Unit& operator=(const Unit&) = delete;
  ~Unit();

  // Takes effect at install().
  void depend_on(rt::Watchpoint& watchpoint);
  void install();
  // No new frame will run it. It is freed once none does.
  void retire();
  bool is_retired() const { return is_retired_; }

  std::span<const Assignment> assignments_in(Run run) const { return {assignments.data() + run.first, run.count}; }
  // Where inlined frames go, and after them the frames of calls. A generator's own frame is elsewhere.
  bool has_work_area_after_frame() const { return is_call || !code->has(vm::kSuspends); }

  vm::Code* const code;
  vm::Entry* const entry;
  const bool is_call;  // it runs a whole call, whose frame has only its parameters filled

  std::span<uint8_t> machine_code;
  const void* start = nullptr;  // past the checks that Tier::run makes itself
  int32_t stack_bytes = 0;
  int32_t work_bytes = 0;
  int32_t inline_depth = 0;
  uint32_t size = 0;       // in instructions, inlined ones included
  uint32_t surprises = 0;  // exits taken because something was not as expected
  uint32_t reveals = 0;
  int64_t exceptions = 0;  // of those that the interpreter has counted, how many would leave it
  uint32_t pins = 0;       // frames that still need it, but no longer name one of its sites

  // The first slots are for the globals that it keeps out of memory.
  std::vector<Value*> globals;
  // The registers of its frame that it takes over; the others keep their values.
  std::vector<int32_t> taken;
  std::deque<InlineFrame> frames;
  std::deque<Recipe> recipes;
  std::deque<Site> sites;
  std::vector<Description> descriptions;
  std::vector<Assignment> assignments;
  std::vector<rt::Ref> kept;

 private:
  void on_broken() noexcept override;
  void forget(rt::Watchpoint& watchpoint) noexcept override;
  void stop_watching();

  std::vector<rt::Watchpoint*> watched_;
  rt::OutsideMemory memory_;
  bool is_watching_ = false;
  bool is_retired_ = false;
};

// Frees the retired units that no frame runs.
void sweep_units();
// While any of these lasts, machine code that no frame tells of may be running.
struct HoldUnits {
  HoldUnits();
  HoldUnits(const HoldUnits&) = delete;
  HoldUnits& operator=(const HoldUnits&) = delete;
  ~HoldUnits();
};

}  // namespace eml::jit
