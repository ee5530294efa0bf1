// A loop's variables are taken to keep the types that they have had as each round ended, which is checked on the way in
// and on each jump back. Each time the way in fails, the loop is built more warily.
#include "jit/build/builder.h"

namespace eml::jit {
namespace {

// By EntryFeedback::failed_entries.
constexpr uint8_t kPeels = 1;
constexpr uint8_t kAssumesNoTypes = 2;
constexpr uint8_t kKeepsNoGlobals = 3;

constexpr uint32_t kLongestPeeled = 160;
constexpr TypeSet kNumeric = kImmediate | kHeapFloat;

bool steps_loop(const Instruction& instruction) {
  return instruction.opcode() == Opcode::ForNext || instruction.opcode() == Opcode::ForPair;
}

}  // namespace

// The outermost that starts here and ends before `before_end`.
const vm::Entry* Builder::loop_at(uint32_t position, uint32_t before_end) const {
  const vm::Entry* found = nullptr;
  for (const vm::Entry& entry : code().entries) {
    if (entry.target == position && entry.place == vm::Entry::Place::Loop && entry.end > position &&
        entry.end < before_end && (found == nullptr || entry.end > found->end))
      found = &entry;
  }
  return found;
}

void Builder::build_loop(const vm::Entry& loop) {
  const auto walk_round = [&] {
    origin_ = {context_->frame, loop.target};
    const vm::Entry* inner = loop_at(loop.target, loop.end);
    inner != nullptr ? build_loop(*inner) : lower_at(loop.target);
    walk(2 * loop.end - 1);
  };
  if (!is_reachable()) return;
  ++context_->loop_depth;
  if (should_peel(loop)) {
    walk_round();
    std::vector<Path> rounds;
    for (Edge& edge : context_->edges) {
      if (edge.loop == &loop) rounds.push_back(std::move(edge.path));
    }
    std::erase_if(context_->edges, [&](const Edge& edge) { return edge.loop == &loop; });
    origin_ = {context_->frame, loop.target};
    merge(std::move(rounds));
  }
  if (is_reachable()) open_loop(loop);
  if (is_reachable()) {
    walk_round();
    context_->loops.pop_back();
  }
  --context_->loop_depth;
}

// A first round apart lets floats and words stay unboxed in the rest.
bool Builder::should_peel(const vm::Entry& loop) {
  const EntryFeedback& seen = feedback_of(loop);
  if (!assumes_types(loop) || loop.end - loop.target > kLongestPeeled) return false;
  bool has_big_ints = false;
  for (uint32_t position = loop.target; position < loop.end; ++position) {
    const Instruction& inside = code().instructions[position];
    if (inside.opcode() == Opcode::Loop && &code().entries[static_cast<size_t>(inside.c)] != &loop) return false;
    has_big_ints |=
        (code().profile->instructions[position].operands[1] & kBigInt) != 0 && inside.opcode() == Opcode::And;
  }
  if (has_big_ints || seen.failed_entries == kPeels) return true;
  for (size_t index = 0; index < seen.registers.size(); ++index) {
    const Node* value = path_.slots[slot_of(static_cast<int32_t>(index))];
    if (value != nullptr && is_within(seen.registers[index], kFloats) && (value->types & kFloats) == 0) return true;
  }
  return false;
}

// Only what can be followed by another round counts.
std::vector<bool> Builder::changed_slots(const vm::Entry& loop) {
  const bool all = feedback_of(loop).changes_everything;
  std::vector<bool> changed(path_.slots.size());
  std::vector<bool> goes_round(loop.end - loop.target + 1);
  for (uint32_t position = loop.end; position-- > loop.target;) {
    const Instruction& inside = code().instructions[position];
    const size_t index = position - loop.target;
    const size_t target = index + static_cast<size_t>(inside.a);
    goes_round[index] = inside.opcode() == Opcode::Loop || (falls_through(inside) && goes_round[index + 1]) ||
                        (can_jump(inside) && target < goes_round.size() && goes_round[target]);
    if (!all && (!goes_round[index] || (is_skipped(position) && inside.opcode() > Opcode::CheckBound))) continue;
    if (inside.opcode() == Opcode::StoreGlobal) {
      if (const std::optional<size_t> slot = kept_slot(code().globals[static_cast<size_t>(inside.c)].cell->writable))
        changed[*slot] = true;
    }
    // A range's state changes in its first register, and any other in its second.
    int32_t unchanged = vm::kNoRegister;
    if (steps_loop(inside) && inside.b < loop.saved && !all) {
      Node* source = read(inside.b);
      const TypeSet seen = expected(code().profile->instructions[position].operands[0], source);
      if (seen != 0 && (seen == kSmall || (seen & kSmall) == 0) && assumes_types(loop))
        source = guard(has_types(source, seen == kSmall                                      ? kSmall
                                         : std::has_single_bit(seen) && seen != kOtherObject ? seen
                                                                                             : ~kSmall & kAnyType),
                       Reason::LoopEntry);
      unchanged = source->types == kSmall ? inside.b + 1 : (source->types & kSmall) == 0 ? inside.b : vm::kNoRegister;
    }
    for_each_access(code(), inside, [&](int32_t number, Access access) {
      if (access != Access::Reads && number < loop.saved && number != unchanged && !is_resident(slot_of(number)))
        changed[slot_of(number)] = true;
    });
  }
  return changed;
}

bool Builder::assumes_types(const vm::Entry& loop) const {
  return boldness_.speculates && feedback_of(loop).failed_entries < kAssumesNoTypes;
}

// Gives the types of its phi, which is unboxed if those are just the floats.
TypeSet Builder::prepare_variable(const vm::Entry& loop, size_t slot) {
  const EntryFeedback& known = feedback_of(loop);

  const bool is_global = slot < unit_.globals.size();
  const size_t index = slot - slot_of(0);
  TypeSet types = is_global ? global_types_[slot] : index < known.registers.size() ? known.registers[index] : 0;
  if (is_global) take_global(slot, assumes_types(loop) ? types : kImmediate, Reason::LoopEntry);
  if (!assumes_types(loop) || types == 0 || !is_within(types, kNumeric) || known.changes_everything)
    types = is_global ? kNumeric : kAnyType;
  Node* value = path_.slots[slot];
  if (!is_reachable()) return types;
  if ((value->types & types) != 0 && !is_within(value->types, kNumeric) && types != kAnyType)
    value = guard(has_types(value, types), Reason::LoopEntry);
  types |= value->form == Form::Real ? kFloat : value->types;
  if (!is_within(types, kNumeric)) types = kAnyType;
  if (is_within(types, kFloats)) {
    set_slot(slot, as_real(value, kFloats));
    return kFloats;
  }
  set_slot(slot, value = tagged(value));
  return types | value->types;
}

void Builder::open_loop(const vm::Entry& loop) {
  origin_ = {context_->frame, loop.target};
  std::vector<bool> changed = changed_slots(loop);
  std::vector<TypeSet> types(changed.size());
  for (size_t slot = slot_of(loop.saved); slot < changed.size(); ++slot) {
    if (!is_resident(slot)) set_slot(slot, absent());
  }
  for (size_t slot = 0; slot < changed.size(); ++slot) {
    if (slot < unit_.globals.size() && (!changed[slot] || feedback_of(loop).failed_entries >= kKeepsNoGlobals)) {
      changed[slot] = false;
      flush_global(slot);
    }
    if (changed[slot]) types[slot] = prepare_variable(loop, slot);
  }
  if (!is_reachable()) return;
  Block* header = graph_.make_block();
  header->entry_state = state();
  header->failed_hoists = boldness_.speculates ? feedback_of(loop).failed_hoists : UINT8_MAX;
  header->is_cold = path_.block->is_cold;
  graph_.link(path_.block, header);
  end_block(Op::Jump);
  graph_.place(header);
  path_.block = header;
  for (size_t slot = 0; slot < changed.size(); ++slot) {
    Node* value = path_.slots[slot];
    // A new version of it would last for only one round.
    if (value != nullptr && root_of(value)->is(Op::New)) root_of(value)->flags |= Node::kEscaped;
    if (!changed[slot]) continue;
    Node* phi = graph_.make(Op::Phi, value->form, types[slot], {value});
    phi->block = header;
    header->phis.push_back(phi);
    set_slot(slot, phi);
  }
  context_->loops.push_back({&loop, header, path_.slots});
  Question is_quiet = holds(graph_.pointer(const_cast<uint32_t*>(&rt::state.requests)), 0, nullptr, kVolatile);
  is_quiet.width = Width::Count;
  guard(is_quiet, Reason::Leave);
}

void Builder::lower_loop() {
  const vm::Entry& loop = code().entries[static_cast<size_t>(instruction().c)];
  const std::vector<OpenLoop>& open = context_->loops;
  const auto found =
      std::find_if(open.begin(), open.end(), [&](const OpenLoop& other) { return other.entry == &loop; });
  if (found != open.end()) return close_loop(*found);
  // From inside a loop that is open, this would be a second way into another.
  const bool is_outer = (!open.empty() && loop.end > open.back().entry->end) ||
                        (is_root() && unit_.entry->place == vm::Entry::Place::Loop && loop.end > unit_.entry->end);
  is_outer ? leave(Reason::Leave) : add_edge(loop.target, &loop);
}

void Builder::close_loop(const OpenLoop& loop) {
  EntryFeedback& known = feedback_of(*loop.entry);
  const auto start_again = [&] {
    must_start_again_ = true;
    leave(Reason::Leave);
  };
  std::vector<Node*> inputs;
  for (size_t slot = 0; slot < loop.slots.size() && is_reachable(); ++slot) {
    const Node* phi = loop.slots[slot];
    const bool is_global = slot < unit_.globals.size();
    if (phi == nullptr || !phi->is(Op::Phi) || phi->block != loop.header) {
      if (is_global) flush_global(slot);
      if (is_global || is_resident(slot) || root_of(path_.slots[slot]) == root_of(loop.slots[slot])) continue;
      // A temporary that is not in use may still hold a value that is no object.
      if (slot >= slot_of(loop.entry->saved)) continue;
      known.changes_everything = true;
      return start_again();
    }
    if (is_global) take_global(slot, phi->types & kImmediate, Reason::Guard);
    Node* value = path_.slots[slot];
    if (!is_reachable()) return;
    const TypeSet types = value->form == Form::Real ? kFloat : value->types;
    if (!is_within(types, phi->types) &&
        (feedback().has_failed || (types & kOtherObject) == 0 || (types & phi->types) == 0)) {
      is_global || feedback().has_failed ? void(++known.failed_entries)
                                         : void(known.registers[slot - slot_of(0)] |= types);
      return start_again();
    }
    value = guard(has_types(value, phi->types));
    inputs.push_back(phi->form == Form::Real ? as_real(value, kFloats) : tagged(value));
    if (phi->form != Form::Real) inputs.back() = guard(has_types(inputs.back(), phi->types));
    if (root_of(value)->is(Op::New)) root_of(value)->flags |= Node::kEscaped;
  }
  if (!is_reachable()) return;
  for (size_t i = 0; i < inputs.size(); ++i) {
    Node* phi = loop.header->phis[i];
    std::vector<Node*> all(phi->inputs.begin(), phi->inputs.end());
    all.push_back(inputs[i]);
    phi->inputs = graph_.copy(all);
  }
  graph_.link(path_.block, loop.header);
  end_block(Op::Jump);
}

}  // namespace eml::jit
