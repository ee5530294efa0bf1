#include "jit/support/sites.h"

#include "jit/feedback/profile.h"
#include "jit/ir/liveness.h"

namespace eml::jit {

Run SiteWriter::append(const std::vector<Assignment>& assignments) {
  const Run run{static_cast<uint32_t>(unit_.assignments.size()), static_cast<uint32_t>(assignments.size())};
  unit_.assignments.insert(unit_.assignments.end(), assignments.begin(), assignments.end());
  return run;
}

uint32_t SiteWriter::describe(const Node* value) {
  if (const auto found = described_.find(value); found != described_.end()) return found->second;
  Description description{.op = Op::Load, .form = value->form, .immediate = value->immediate};
  if (value->has(Node::kVirtual)) {
    std::vector<Assignment> parts;
    for (const Node* part : value->inputs) parts.push_back({0, describe(part)});
    const Run run = append(parts);
    description = {value->op, value->form, -1, value->immediate, value->recipe, run.first, run.count};
  } else if (value->is_constant()) {
    description.op = Op::Constant;
  } else {
    description.home = home_of_(value);
  }
  unit_.descriptions.push_back(description);
  return described_[value] = static_cast<uint32_t>(unit_.descriptions.size() - 1);
}

Site* SiteWriter::add(const Node* node, Site::Kind kind, std::span<const int8_t> registers) {
  const State* state = node->state;
  Site& site = unit_.sites.emplace_back(
      Site{{}, kind, node->reason, 0, knowledge_of(node->origin), &unit_, state->at, node->origin, {}, {}, {}});
  // A finalizer sees the instruction that has just let go, if that is in the same frame.
  Origin outermost = kind == Site::Kind::Release && node->origin.frame == state->at.frame ? node->origin : state->at;
  while (outermost.frame->caller != nullptr) outermost = {outermost.frame->caller, outermost.frame->call};
  site.position = &unit_.code->instructions[outermost.position];
  site.has_inlined_frames = state->at.frame->caller != nullptr;

  if (std::exchange(last_state_, state) != state) {
    list_.clear();
    for (const Binding& binding : state->bindings)
      list_.push_back({binding.slot, binding.value != nullptr ? describe(binding.value) : Assignment::kInFrame});
    last_slots_ = append(list_);
  }
  site.slots = last_slots_;
  site.is_in_handler =
      kind == Site::Kind::Release && std::ranges::any_of(state->bindings, [](const Binding& binding) {
        return binding.value != nullptr && binding.value->is(Op::New) && binding.value->recipe->unwinding;
      });

  list_.clear();
  size_t index = 0;
  for_each_exit_value(node, [&](const Node* value) {
    if (const int8_t number = registers[index++]; number >= 0) list_.push_back({number, describe(value)});
  });
  site.registers = append(list_);

  list_.clear();
  for (const Node* value : node->owned) list_.push_back({0, describe(value)});
  site.owned = append(list_);
  return &site;
}

}  // namespace eml::jit
