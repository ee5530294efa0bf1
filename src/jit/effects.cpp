#include "jit/effects.h"

#include <algorithm>

#include "vm/core.h"

namespace eml::jit {
namespace {

constexpr size_t kMostLivenessWords = size_t{1} << 20;

bool ends_path(Opcode opcode) {
  return opcode == Opcode::Jump || opcode == Opcode::Loop || opcode == Opcode::Return || opcode == Opcode::Raise;
}

}  // namespace

std::array<Role, 3> roles_of(Opcode opcode) {
  // NOLINTBEGIN(*-identifier-naming): these are the letters of the opcode table
  constexpr Role _ = Role::Other;
  constexpr Role R = Role::Read;
  constexpr Role W = Role::Write;
  constexpr Role U = Role::Update;
  constexpr Role J = Role::Jump;
  // NOLINTEND(*-identifier-naming)
#define EML_ROLES(name, a, b, c) std::array{a, b, c},
  static constexpr std::array kRoles = {EML_OPCODES(EML_ROLES)};
#undef EML_ROLES
  return kRoles[static_cast<size_t>(opcode)];
}

Effects::Effects(const Code& code) : words_(static_cast<size_t>(code.frame_size) / 64 + 1) {
  for (const Instruction& instruction : code.instructions) {
    first_touch_.push_back(static_cast<uint32_t>(touches_.size()));
    list_touches(code, instruction);
  }
  first_touch_.push_back(static_cast<uint32_t>(touches_.size()));
  for (const vm::Entry& entry : code.entries) {
    if (entry.place != vm::Entry::Place::Loop) continue;
    LoopExtent& loop = loops_[entry.target];
    loop = {std::max(loop.end, entry.end), entry.saved};
  }
  for (auto& [head, loop] : loops_) {
    const auto next = loops_.upper_bound(head);
    loop.has_inner_loop = next != loops_.end() && next->first < loop.end;
  }
  if (code.instructions.size() * words_ <= kMostLivenessWords) find_liveness(code);
}

void Effects::list_touches(const Code& code, const Instruction& instruction) {
  const auto run = [&](int32_t first, int32_t count, bool reads, bool writes, bool consumes) {
    for (int32_t i = first; i >= 0 && i < first + count; ++i) touches_.push_back({i, reads, writes, consumes});
  };
  const auto read = [&](int32_t first, int32_t count) { run(first, count, true, false, false); };
  const auto write = [&](int32_t first, int32_t count) { run(first, count, false, true, false); };
  const auto update = [&](int32_t first, int32_t count) { run(first, count, true, true, false); };
  const auto consume = [&](int32_t first, int32_t count) { run(first, count, true, false, true); };

  const std::array operands = {instruction.a, instruction.b, instruction.c};
  const std::array<Role, 3> roles = roles_of(instruction.opcode());
  for (size_t i = 0; i < roles.size(); ++i) {
    if (roles[i] == Role::Read) run(operands[i], 1, true, false, instruction.has(Instruction::kConsumeA << i));
    if (roles[i] == Role::Write) write(operands[i], 1);
    if (roles[i] == Role::Update) update(operands[i], 1);
  }
  switch (instruction.opcode()) {
    using enum Opcode;
    case Clear: run(instruction.a, instruction.c, false, false, true); break;
    case AddFirst:
    case LoadMethod: write(instruction.a, 2); break;
    case AddNext:
    case LoadSuper: update(instruction.a, 2); break;
    case AddLast: consume(instruction.b, 2); [[fallthrough]];
    case Add:
    case AddItem:
      for (const vm::PathStep& step : instruction.d != 0 ? code.paths[instruction.d - 1] : vm::SlotPath()) {
        if (step.action == vm::PathStep::Action::Register || step.action == vm::PathStep::Action::Cell)
          read(step.number, 1);
      }
      break;
    case RangeStart:
    case SumAdd: update(instruction.a, 3); break;
    case IterStart:
      update(instruction.a, 1);
      write(instruction.a + 1, 2);
      break;
    case ForPair: write(instruction.c, 2); [[fallthrough]];
    case ForNext:
      update(instruction.b, 2);
      read(instruction.b + 2, 1);
      break;
    case SumEnd: consume(instruction.b, 3); break;
    case GetSlice: consume(instruction.c, 2); break;
    case MakeList:
    case MakeTuple:
    case Join:
    case Helper: consume(instruction.b, instruction.c); break;
    case Unpack: write(instruction.a, instruction.c); break;
    case Call: consume(instruction.b, instruction.d + 2); break;
    case MakeGenerator: consume(0, code.entries[instruction.c].saved); break;
    case Delegate: update(instruction.b, 2); break;
    default: break;
  }
}

void Effects::find_liveness(const Code& code) {
  const size_t count = code.instructions.size();
  // Other code can read a shared variable at any time, and a generator's cleanup shows when a variable lets go.
  std::vector<uint64_t> always(words_);
  for (size_t i = 0; i < static_cast<size_t>(code.variable_count); ++i) {
    if (vm::core.finalizers_matter || (i < code.shared.size() && code.shared[i]))
      always[i / 64] |= uint64_t{1} << (i % 64);
  }
  live_.resize((count + 1) * words_);
  std::vector<uint64_t> live(words_);
  const auto include = [&](size_t position) {
    for (size_t word = 0; word < words_; ++word) live[word] |= live_[position * words_ + word];
  };
  for (bool changed = true; std::exchange(changed, false);) {
    for (auto position = static_cast<uint32_t>(count); position-- > 0;) {
      const Instruction& instruction = code.instructions[position];
      std::fill(live.begin(), live.end(), 0);
      if (!ends_path(instruction.opcode())) include(position + 1);
      for (const Touch& touch : touches(position)) {
        if (touch.writes || touch.consumes) live[touch.index / 64] &= ~(uint64_t{1} << (touch.index % 64));
      }
      if (roles_of(instruction.opcode())[0] == Role::Jump) include(position + instruction.a);
      int32_t handler = code.origins[position].handler;
      while (handler != vm::kNoHandler && code.handlers[handler].converts_stop) handler = code.handlers[handler].outer;
      if (handler != vm::kNoHandler) include(code.handlers[handler].target);
      for (const Touch& touch : touches(position)) {
        if (touch.reads) live[touch.index / 64] |= uint64_t{1} << (touch.index % 64);
      }
      for (size_t word = 0; word < words_; ++word) {
        changed |=
            std::exchange(live_[position * words_ + word], live[word] | always[word]) != (live[word] | always[word]);
      }
    }
  }
}

}  // namespace eml::jit
