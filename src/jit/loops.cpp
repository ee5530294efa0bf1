// A loop's head fixes a type and a place for each slot. The types are those that the interpreter saw there, checked
// on the way in and on each way back, so what the body does not change is checked only once.
#include <algorithm>

#include "jit/translator.h"

namespace eml::jit {
namespace {

constexpr int kMostGeneralKept = 8;
constexpr int kMostVectorsKept = 11;
constexpr size_t kPeelingBudget = 2500;

}  // namespace

Translator::LoopUse Translator::survey_loop(uint32_t head, const std::vector<Seen>& seen) {
  const auto size = static_cast<size_t>(code().frame_size);
  LoopUse use{std::vector<bool>(size), std::vector<uint32_t>(size)};
  for (uint32_t inside = head; inside < effects().loops().at(head).end; ++inside) {
    if (!is_compiled(inside)) continue;
    const Instruction& current = code().instructions[inside];
    // A range advances its first register and a container its second. Which this is, the head's guard settles.
    const bool steps = current.opcode() == Opcode::ForNext || current.opcode() == Opcode::ForPair;
    const TypeSet source = steps && current.b < std::ssize(seen) ? seen[current.b].types : 0;
    const bool is_guarded = is_testable(source) && (types_of(use_of(slot(current.b))) & source) != 0;
    const int32_t unchanged = is_guarded ? current.b + (source == kSmall ? 1 : 0) : vm::kNoRegister;
    for (const Touch& touch : effects().touches(inside)) {
      if ((touch.writes || touch.consumes) && touch.index != unchanged) use.written[touch.index] = true;
      const bool is_stable = touch.index < std::ssize(code().stable) && code().stable[touch.index];
      const bool is_idle =
          steps && touch.index == current.b + 2 && source != kDict && (source != kSmall || current.d != 0);
      if (!is_stable && !is_idle) use.weight[touch.index] += touch.writes ? 2 : 1;
    }
  }
  return use;
}

void Translator::arrive_at_loop() {
  static const LoopFeedback nothing;
  const uint32_t head = position();
  const auto found = code().profile->loops.find(head);
  const LoopFeedback& loop = found != code().profile->loops.end() && trust_.speculates ? found->second : nothing;
  const LoopUse use = survey_loop(head, loop.registers);
  bool starts_differently = loop.starts_differently;
  for (int32_t index = 0; index < std::ssize(loop.registers); ++index) {
    const TypeSet steady = loop.registers[index].types;
    starts_differently |= use.written[index] && is_live(slot(index), head) && is_testable(steady) &&
                          (types_of(use_of(slot(index))) & steady) == 0;
  }
  const bool never_repeated = found == code().profile->loops.end() && trust_.skips_unreached;
  if (progress_->peeled.erase(head) == 0 && (never_repeated || (starts_differently && translated_ < kPeelingBudget))) {
    progress_->open.erase(head);
  } else {
    open_loop(use, loop.registers);
  }
}

void Translator::open_loop(const LoopUse& use, const std::vector<Seen>& seen) {
  const uint32_t head = position();
  const int32_t in_use = effects().loops().at(head).registers_in_use;
  const auto is_written = [&](int32_t index) {
    return index >= slot(in_use) || (index >= frame().base && use.written[index - frame().base]);
  };
  const bool may_peel = !code().profile->loops[head].starts_differently && translated_ > 1;
  OpenLoop loop{a.newLabel()};
  for (int32_t index = 0; index < std::ssize(seen); ++index) {
    const Use value = use_of(slot(index));
    if (!is_live(slot(index), head) || use.weight[index] == 0 || (types_of(value) & seen[index].types) == 0) continue;
    const auto otherwise = [&] {
      return leave(use.written[index] && may_peel ? ExitReason::FirstIteration : ExitReason::LoopType, head, index,
                   head);
    };
    if (!use.written[index] && seen[index].type != nullptr && (seen[index].types & (kInstance | kOtherObject)) != 0 &&
        !value.is_constant()) {
      require_class(value, seen[index].type, otherwise);
    } else if (is_testable(seen[index].types)) {
      require(value, seen[index].types, otherwise);
      if (use.written[index]) loop.guarded.push_back(index);
    }
    unlock();
  }
  if (trust_.speculates) require_unchanged_classes();
  for (int32_t index = 0; index < slot_count(); ++index) {
    const Slot& alias = at(index);
    if (alias.is(Form::Alias) && !is_written(index) && (is_written(alias.root) || !is_live(alias.root, head)))
      detach(index);
  }
  prune_dead(head);
  for (int32_t index = 0; index < slot_count(); ++index) {
    if (at(index).is_borrowed() && is_live(index, head)) own(index);
  }

  loop.picture = {now_.slots, trust_.speculates, true};
  for (int32_t index = 0; index < slot_count(); ++index) {
    Slot& kept = loop.picture.slots[index];
    if (is_written(index)) kept = index < slot(in_use) && is_live(index, head) ? Slot::unknown() : Slot();
    if (kept.is(Form::Held) && !is_live(index, head) && !kept.needs_release()) kept = {};
    kept.owned = kept.in_memory = kept.is(Form::Held);
  }
  for (const int32_t index : loop.guarded) {
    loop.picture.slots[slot(index)].types = seen[index].types;
    loop.picture.slots[slot(index)].unboxed = seen[index].types == kFloat;
  }
  choose_loop_registers(loop.picture, use);
  conform(loop.picture);
  if (!effects().loops().at(head).has_inner_loop) a.align(asmjit::AlignMode::kCode, 32);
  a.bind(loop.head);
  progress_->open[head] = std::move(loop);
}

// The most used slots stay in registers, in the ones they already have where possible.
void Translator::choose_loop_registers(Picture& picture, const LoopUse& use) {
  std::map<int32_t, uint32_t> weights;
  for (int32_t index = 0; index < code().frame_size; ++index) {
    const Slot& kept = picture.slots[slot(index)];
    if (use.weight[index] == 0 || !is_live(slot(index), position())) continue;
    if (kept.is(Form::Held) || kept.is(Form::Alias))
      weights[kept.is(Form::Alias) ? kept.root : slot(index)] += use.weight[index];
  }
  std::vector<std::pair<int32_t, uint32_t>> ranking(weights.begin(), weights.end());
  std::sort(ranking.begin(), ranking.end(), [](const auto& left, const auto& right) {
    return std::pair(right.second, left.first) < std::pair(left.second, right.first);
  });
  std::array<int, 2> room = {kMostGeneralKept, kMostVectorsKept};
  std::erase_if(ranking, [&](const auto& entry) { return room[picture.slots[entry.first].unboxed ? 1 : 0]-- <= 0; });

  for (Slot& kept : picture.slots) kept.machine = kNowhere;
  std::array<bool, kMachineRegisters> taken{};
  const auto place = [&](int32_t index, int machine) {
    Slot& kept = picture.slots[index];
    if (kept.machine != kNowhere || machine == kNowhere || taken[machine] || (machine >= kFirstVector) != kept.unboxed)
      return;
    taken[machine] = true;
    kept.machine = static_cast<int16_t>(machine);
    kept.in_memory = index < frame().base || !use.written[index - frame().base];
  };
  for (const auto& [index, weight] : ranking) place(index, at(index).machine);
  for (const auto& [index, weight] : ranking) {
    for (const bool callee_saved : {true, false}) {
      for (int machine = 0; machine < kMachineRegisters; ++machine) {
        if (is_allocatable(machine) && is_callee_saved(machine) == callee_saved) place(index, machine);
      }
    }
  }
}

void Translator::close_loop() {
  const uint32_t head = position() + instruction().a;
  const auto found = progress_->open.find(head);
  if (found == progress_->open.end()) return continue_in(progress_->waiting[head]);
  const OpenLoop& loop = found->second;
  for (const int32_t index : loop.guarded) {
    require(use_of(slot(index)), loop.picture.slots[slot(index)].types,
            [&] { return leave(ExitReason::LoopType, position(), index, head); });
    unlock();
  }
  if (loop.picture.classes_checked) require_unchanged_classes();
  conform(loop.picture);
  a.cmp(kFrame, global(&rt::state.stack_limit));
  a.jb(loop.head);
  a.jmp(leave(ExitReason::Leave, position()));
  reachable_ = false;
}

}  // namespace eml::jit
