#include "jit/support/exits.h"

#include <algorithm>
#include <boost/container/small_vector.hpp>

#include "jit/support/catching.h"
#include "jit/support/continuations.h"
#include "jit/tiering.h"
#include "vm/interpreter/thread_state.h"

namespace eml::jit {
namespace {

using rt::state;
using vm::Frame;

// The objects that the code had not made, by their descriptions.
using Made = boost::container::small_vector<std::pair<uint32_t, Ref>, 2>;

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
    if (&revealed == &site_) return;
    std::span<const Assignment> befores = slots_from(revealed, inlined.base);
    std::span<const Assignment> afters = slots_from(site_, inlined.base);
    for (int32_t i = 0; !befores.empty() || !afters.empty(); ++i) {
      const Assignment* before = take_slot(befores, inlined.base + i);
      const Assignment* after = take_slot(afters, inlined.base + i);
      if (before == nullptr ? after == nullptr : after != nullptr && before->value == after->value) continue;
      try {
        if (before == nullptr || before->value != Assignment::kInFrame) replaced.push_back(frame->registers()[i]);
      } catch (const std::bad_alloc&) {
        ran_out_of_memory_ = true;  // and the old value leaks
      }
      frame->registers()[i] = after != nullptr ? value_of(after->value) : Value::absent();
    }
  }

 private:
  std::span<const Assignment> slots_from(const Site& site, int32_t first) const {
    const std::span<const Assignment> slots = unit_.assignments_in(site.slots);
    return {std::partition_point(slots.begin(), slots.end(), [&](const Assignment& at) { return at.place < first; }),
            slots.end()};
  }

  // Null if the slot is unbound.
  static const Assignment* take_slot(std::span<const Assignment>& slots, int32_t slot) {
    if (slots.empty() || slots[0].place != slot) return nullptr;
    return std::exchange(slots, slots.subspan(1)).data();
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
    Ref object = make_from(*description.recipe, parts.first(static_cast<size_t>(description.immediate)));
    made_.emplace_back(value, object);
    return object;
  }

  Ref make_from(const Recipe& recipe, std::span<const Assignment> parts) {
    boost::container::small_vector<Ref, 8> values;
    values.reserve(parts.size());
    for (const Assignment& part : parts) values.push_back(Ref::adopt(value_of(part.value)));
    // None stands in for what could not be made, but cannot for an exception.
    if (ran_out_of_memory_ && (recipe.unwinding || recipe.make == begin_handling)) throw std::bad_alloc();
    if (recipe.unwinding)
      return finish_unwinding(*recipe.unwinding, frame_of(recipe.unwinding->catcher), {values.data(), values.size()});
    static_assert(sizeof(Ref) == sizeof(Value));
    Ref object = Ref::adopt(make_object(&recipe, reinterpret_cast<const Value*>(values.data()), values.size()));
    if (!object) throw std::bad_alloc();
    for (Ref& taken : values) static_cast<void>(taken.take());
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
      const Assignment* slot = take_slot(slots, inlined.base + index);
      if (slot == nullptr || slot->value != Assignment::kInFrame)
        frame->registers()[index] = slot != nullptr ? value_of(slot->value) : Value::absent();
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

void reserve_for_exits() {
  constexpr size_t kSpareRecords = 1024;
  std::vector<Revealed>& revealed = revealed_frames();
  if (revealed.capacity() < revealed.size() + kSpareRecords) revealed.reserve(2 * (revealed.size() + kSpareRecords));
}

vm::NativeExit take_exit(Site* site, SavedRegisters* saved, Frame* frame) noexcept {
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
    const vm::Flow flow = finish_instruction(state.frame, inlined->continuation, result);
    raising = flow == vm::Flow::Raise;
    next = state.frame->position + (raising ? 0 : flow == vm::Flow::Jump ? state.frame->position->a : 1);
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
  if (site->is_in_handler) reveal_at(state.frame);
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
  return vm::push_and_run(rt::retain(frame->function).as<vm::Function>(), frame->function->code->parameter_count());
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
