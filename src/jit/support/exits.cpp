#include "jit/support/exits.h"

#include <algorithm>

#include "jit/support/routines.h"
#include "jit/tiering.h"
#include "vm/interpreter/calls.h"
#include "vm/interpreter/steps.h"
#include "vm/interpreter/thread_state.h"

namespace eml::jit {
namespace {

using rt::state;
using vm::Frame;

// The objects that the code had not made, by their descriptions.
using Made = std::vector<std::pair<uint32_t, Ref>>;

// A frame that was rebuilt while its machine code was in a call. That code finishes its instruction, and leaves.
struct Revealed {
  Frame* frame;
  const Site* site;
  Made made;
};

std::vector<Revealed>& revealed_frames() {
  static auto* const frames = new std::vector<Revealed>;
  return *frames;
}

// Machine code that is freeing an object, and has not brought the machine's state up to date for that.
struct Release {
  Site* site;
  SavedRegisters* saved;
  Frame* frame;
  int32_t depth;
};
constinit Release* release_under_way = nullptr;

// One frame of machine code, stopped at a site.
class Activation {
 public:
  Activation(const Site& site, uint64_t* stack, Frame* root, Made& made)
      : site_(site), unit_(*site.unit), stack_(stack), root_(root), made_(made) {}

  Frame* frame_of(const InlineFrame* frame) const {
    if (frame->caller == nullptr) return root_;
    return reinterpret_cast<Frame*>(work_area() + frame->place);
  }
  char* work_area() const {
    if (!unit_.has_work_area_after_frame()) return reinterpret_cast<char*>(stack_[kWorkAreaWord]);
    return reinterpret_cast<char*>(root_->registers() + unit_.code->frame_size);
  }
  // How many of its calls the machine has not counted.
  int32_t depth() const { return site_.at.frame->depth + (unit_.is_call ? 1 : 0); }
  bool ran_out_of_memory() const { return ran_out_of_memory_; }

  uint64_t bits_of(uint32_t value) const {
    const Description& description = unit_.descriptions[value];
    if (description.op == Op::Constant) return static_cast<uint64_t>(description.immediate);
    for (const Assignment& held : unit_.assignments_in(site_.registers)) {
      if (held.value == value) return (reinterpret_cast<SavedRegisters*>(stack_) - 1)->words[held.place];
    }
    EML_ASSERT(description.home >= 0);
    return stack_[description.home];
  }

  // Owned.
  Value value_of(uint32_t value) {
    const Description& description = unit_.descriptions[value];
    if (description.op == Op::Constant || description.op == Op::Load) [[likely]] {
      if (description.form == Form::Tagged) return rt::retain(Value::from_bits(bits_of(value)));
      const Value number = Value::try_float(std::bit_cast<double>(bits_of(value)));
      if (number.is_immediate_float()) return number;
    }
    return made_value(value);
  }

  [[gnu::noinline]] Value made_value(uint32_t value) {
    try {
      return make(value).take();
    } catch (const std::bad_alloc&) {
      ran_out_of_memory_ = true;
      return Value::none();
    }
  }

  void write_globals() {
    for (const Assignment& slot : unit_.assignments_in(site_.slots)) {
      if (slot.place >= std::ssize(unit_.globals)) break;
      *unit_.globals[static_cast<size_t>(slot.place)] = value_of(slot.value);
    }
  }

  void build_frames() {
    std::span<const Assignment> slots = unit_.assignments_in(site_.slots);
    uint32_t position = site_.at.position;
    for (const InlineFrame* inlined = site_.at.frame; inlined != nullptr; inlined = inlined->caller) {
      const auto first = std::partition_point(slots.begin(), slots.end(),
                                              [&](const Assignment& slot) { return slot.place < inlined->base - 1; });
      build_frame(*inlined, {first, slots.end()}, position);
      slots = {slots.begin(), first};
      position = inlined->call;
    }
  }

  // Applies what the instruction did after its frame was revealed, and keeps what others have done to the frame.
  void catch_up(const Site& revealed, std::vector<Value>& replaced) {
    EML_ASSERT(revealed.at.frame == site_.at.frame);
    const InlineFrame& inlined = *site_.at.frame;
    Frame* frame = frame_of(&inlined);
    frame->position = &inlined.code->instructions[site_.at.position];
    for (int32_t i = 0; i < inlined.code->frame_size && &revealed != &site_; ++i) {
      const Assignment* before = find(revealed, inlined.base + i);
      const Assignment* after = find(site_, inlined.base + i);
      if (before == nullptr ? after == nullptr : after != nullptr && before->value == after->value) continue;
      if (before == nullptr || before->value != Assignment::kInFrame) replaced.push_back(frame->registers()[i]);
      frame->registers()[i] = after != nullptr ? value_of(after->value) : Value::absent();
    }
  }

 private:
  const Assignment* find(const Site& site, int32_t slot) const {
    const std::span<const Assignment> slots = unit_.assignments_in(site.slots);
    const auto found =
        std::partition_point(slots.begin(), slots.end(), [&](const Assignment& at) { return at.place < slot; });
    return found != slots.end() && found->place == slot ? &*found : nullptr;
  }

  Ref make(uint32_t value) {
    const Description& description = unit_.descriptions[value];
    if (description.part_count == 0 && description.recipe == nullptr) {
      const uint64_t bits = bits_of(value);
      return description.form == Form::Real ? rt::make_float(std::bit_cast<double>(bits)) : Ref(Value::from_bits(bits));
    }
    for (const auto& [known, object] : made_) {
      if (known == value) return object;
    }
    const std::span<const Assignment> parts = unit_.assignments_in({description.first_part, description.part_count});
    switch (description.op) {
      case Op::Box: return make(parts[0].value);
      case Op::FromWord: return int_from_word(bits_of(parts[0].value));
      case Op::Calculate:
        return rt::int_binary(static_cast<rt::BinaryOp>(description.immediate), make(parts[0].value),
                              make(parts[1].value));
      default: break;
    }
    std::vector<Value> values;
    values.reserve(parts.size());
    for (const Assignment& part : parts.first(static_cast<size_t>(description.immediate)))
      values.push_back(value_of(part.value));
    Ref object = Ref::adopt(make_object(description.recipe, values.data(), values.size()));
    if (!object) throw std::bad_alloc();
    made_.emplace_back(value, object);
    return object;
  }

  void build_frame(const InlineFrame& inlined, std::span<const Assignment> slots, uint32_t position) {
    Frame* frame = frame_of(&inlined);
    const bool is_root = inlined.caller == nullptr;
    if (!is_root) {
      *frame = {frame_of(inlined.caller), value_of(slots[0].value).as<vm::Function>()};
      slots = slots.subspan(1);
    } else if (unit_.is_call) {
      rt::retain(frame->function);
      if (site_.kind == Site::Kind::Check) frame->object = nullptr;
    }
    frame->code = inlined.code;
    frame->position = &inlined.code->instructions[position];
    frame->native_site = nullptr;
    const auto fill = [&](int32_t index) {
      const bool is_bound = !slots.empty() && slots[0].place == inlined.base + index;
      const uint32_t value = is_bound ? slots[0].value : 0;
      if (is_bound) slots = slots.subspan(1);
      if (value != Assignment::kInFrame) frame->registers()[index] = is_bound ? value_of(value) : Value::absent();
    };
    if (is_root && !unit_.is_call) {
      for (const int32_t index : unit_.taken) fill(index);
    } else {
      for (int32_t index = 0; index < inlined.code->frame_size; ++index) fill(index);
    }
    EML_ASSERT(slots.empty());
  }

  const Site& site_;
  const Unit& unit_;
  uint64_t* stack_;
  Frame* root_;
  Made& made_;
  bool ran_out_of_memory_ = false;
};

// Does the rest of the instruction that made an inlined call, and says whether that went well.
bool finish_instruction(Frame* frame, Continuation continuation, Value result) {
  const vm::Instruction& instruction = *frame->position;
  const vm::Step step{frame->registers(), instruction, frame->code, frame};
  if (continuation == Continuation::Construct) result = vm::finish_construction(step.registers + instruction.b, result);
  Ref answer = Ref::adopt(result);
  if (instruction.opcode() == vm::Opcode::Call) step.consume_run(instruction.b, instruction.d + 2);
  if (instruction.opcode() == vm::Opcode::Helper) step.consume_run(instruction.b, instruction.c);
  if (continuation == Continuation::Discard) return answer && step.done(rt::Ok{}) == vm::Flow::Next;
  if (continuation == Continuation::Operator && result.is_not_implemented()) {
    Guarded<rt::raise_unsupported>::call(vm::binary_op_of(instruction.opcode()), step.b(), step.c(),
                                         instruction.has(vm::Instruction::kInPlace));
    return false;
  }
  return step.write(std::move(answer)) == vm::Flow::Next;
}

// Leaves the frames as the interpreter needs them, and says whether it is to raise.
bool restore_frames(const Site& site, uint64_t* stack, Frame* root) {
  Made made;
  std::vector<Value> dropped;
  Activation activation(site, stack, root, made);
  std::vector<Revealed>& revealed = revealed_frames();
  if (site.kind != Site::Kind::Check && root->native_site == nullptr) {
    const auto record =
        std::find_if(revealed.rbegin(), revealed.rend(), [&](const Revealed& r) { return r.frame == root; });
    EML_ASSERT(record != revealed.rend());
    made = std::move(record->made);
    activation.catch_up(*record->site, dropped);
    revealed.erase(record.base() - 1);
    --site.unit->pins;
  } else {
    activation.write_globals();
    activation.build_frames();
  }
  state.frame = activation.frame_of(site.at.frame);
  state.stack_top = state.frame != root ? state.frame->end() : reinterpret_cast<Value*>(activation.work_area());
  state.calls_left -= activation.depth();
  made.clear();
  for (size_t i = dropped.size(); i-- > 0;) rt::release(dropped[i]);
  for (const Assignment& owned : site.unit->assignments_in(site.owned))
    rt::release(Value::from_bits(activation.bits_of(owned.value)));
  if (activation.ran_out_of_memory()) vm::raise_out_of_memory();
  return site.kind == Site::Kind::Call || activation.ran_out_of_memory();
}

}  // namespace

Outcome take_exit(Site* site, SavedRegisters* saved, Frame* frame) noexcept {
  Unit& unit = *site->unit;
  saved->stack_bytes = static_cast<uint64_t>(unit.stack_bytes);
  ++unit.pins;
  bool raising = restore_frames(*site, saved->stack(), frame);
  note_exit(*site);
  vm::Instruction* next = state.frame->position;
  for (const InlineFrame* inlined = site->at.frame; inlined->caller != nullptr; inlined = inlined->caller) {
    Frame* callee = state.frame;
    const Value result = vm::interpret(callee, next, raising);
    vm::pop_frame(callee);
    raising = !finish_instruction(state.frame, inlined->continuation, result);
    next = state.frame->position + (raising ? 0 : 1);
  }
  --unit.pins;
  if (!unit.is_call) return {raising ? Value::absent() : Value::none(), next};
  const Value result = vm::interpret(frame, next, raising);
  ++state.calls_left;
  return {result, nullptr};
}

bool destroy_at_site(Site* site, SavedRegisters* saved, Frame* frame, Value object) noexcept {
  Release release{site, saved, frame, 0};
  release_under_way = &release;
  rt::destroy(object.object());
  if (std::exchange(release_under_way, nullptr) == &release) [[likely]]
    return false;
  state.calls_left += release.depth;
  if (frame->native_site != nullptr) reveal_at(state.frame = frame);
  return true;
}

void show_releasing_frame() noexcept {
  if (release_under_way == nullptr) return;
  auto& [site, saved, frame, depth] = *std::exchange(release_under_way, nullptr);
  const Unit& unit = *site->unit;
  if (unit.is_call) {
    frame->code = unit.code;
    frame->object = nullptr;
  }
  frame->position = reinterpret_cast<vm::Instruction*>(saved->stack());
  frame->native_site = site;
  Made made;
  Activation activation(*site, saved->stack(), frame, made);
  activation.write_globals();
  depth = activation.depth();
  state.calls_left -= depth;
  state.frame = frame;
  state.stack_top = reinterpret_cast<Value*>(activation.work_area() + unit.work_bytes);
}

void destroy_unseen(Value object, Frame* frame, Value* top) noexcept {
  const HoldUnits hold;
  state.frame = frame->caller;
  state.stack_top = top;
  rt::destroy(object.object());
}

Value interpret_call(Frame* frame) noexcept {
  state.frame = frame->caller;
  state.stack_top = reinterpret_cast<Value*>(frame);
  return vm::run_call(rt::retain(frame->function).as<vm::Function>(), frame->function->code->parameter_count());
}

void reveal_at(Frame*& link) noexcept {
  Frame* frame = link;
  const auto& site = static_cast<const Site&>(*frame->native_site);
  Revealed& record = revealed_frames().emplace_back(Revealed{frame, &site, {}});
  ++site.unit->pins;
  Activation activation(site, reinterpret_cast<uint64_t*>(frame->position), frame, record.made);
  activation.build_frames();
  link = activation.frame_of(site.at.frame);
  if (site.origin.frame == site.at.frame) link->position = &link->code->instructions[site.origin.position];
}

void reveal_frame(Frame* frame) noexcept {
  const auto& site = static_cast<const Site&>(*frame->native_site);
  note_reveal(site);
  if (!site.has_inlined_frames) return reveal_at(frame);
  for (vm::ThreadState* thread : vm::ThreadState::all()) {
    for (Frame** link = &thread->innermost_frame(); *link != nullptr; link = &(*link)->caller) {
      if (*link == frame) return reveal_at(*link);
    }
  }
  EML_ASSERT(false);
}

}  // namespace eml::jit
