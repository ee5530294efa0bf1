#include "jit/paths.h"

#include <algorithm>

#include "jit/executable.h"

namespace eml::jit {
namespace {

using Form = Slot::Form;

// How one edge's value for a slot would look if it were Held.
Slot as_held(const Picture& picture, int32_t index) {
  Slot slot = picture.slots[index];
  if (slot.is(Form::Held)) return slot;
  if (slot.is(Form::Alias)) {
    slot = picture.slots[slot.root];
    slot.owned = true;
  } else {
    const Value value = slot.is(Form::Constant) ? slot.constant : Value::absent();
    slot = {.form = Form::Held, .unboxed = rt::is_exact_float(value), .types = type_set_of(value)};
    slot.type = value.is_object() ? rt::type_of(value) : nullptr;
  }
  slot.machine = kNowhere;
  slot.in_memory = false;
  return slot;
}

Slot merge_slot(const Edges& edges, int32_t index, bool is_live) {
  const Slot& first = edges[0].picture.slots[index];
  const auto all = [&](auto test) {
    return std::all_of(edges.begin(), edges.end(), [&](const Edge& edge) { return test(edge.picture.slots[index]); });
  };
  if (!first.is(Form::Held) && all([&](const Slot& slot) { return slot == first; })) return first;
  if (!is_live && !all([](const Slot& slot) { return slot.is(Form::Held); }) &&
      all([](const Slot& slot) { return !slot.needs_release(); }))
    return {};

  Slot merged = as_held(edges[0].picture, index);
  bool any_unboxed = false;
  merged.owned = false;
  for (const Edge& edge : edges) {
    const Slot slot = as_held(edge.picture, index);
    merged.types |= slot.types;
    merged.in_memory &= slot.in_memory;
    merged.is_character &= slot.is_character;
    merged.owned |= slot.needs_release();
    any_unboxed |= slot.unboxed;
    if (slot.type != merged.type) merged.type = nullptr;
  }
  merged.unboxed = any_unboxed && merged.types == kFloat && !merged.owned;
  merged.owned |= any_unboxed;
  merged.in_memory &= all([&](const Slot& slot) { return slot.unboxed == merged.unboxed; });
  merged.machine = kNowhere;
  return merged;
}

size_t registers_in_use(const Edge& edge) {
  return std::count_if(edge.picture.slots.begin(), edge.picture.slots.end(),
                       [](const Slot& slot) { return slot.machine != kNowhere; });
}

}  // namespace

Label Paths::edge_into(Edges& edges) { return edges.emplace_back(a.newLabel(), now_).label; }

void Paths::continue_in(Edges& edges) {
  waiting_jump_ = edge_into(edges);
  reachable_ = false;
}

void Paths::emit_waiting_jump() {
  if (waiting_jump_.isValid()) a.jmp(waiting_jump_);
  waiting_jump_.reset();
}

void Paths::prune(Picture& picture, int32_t slot) {
  std::vector<Slot>& slots = picture.slots;
  if (slot >= std::ssize(slots) || slots[slot].is(Form::Empty) || slots[slot].needs_release()) return;
  const auto is_alias = [&](const Slot& other) { return other.is(Form::Alias) && other.root == slot; };
  if (!slots[slot].is(Form::Held) || std::none_of(slots.begin(), slots.end(), is_alias)) slots[slot] = {};
}

// The edge with the most in registers has probably had no call, and keeps its own.
Picture Paths::merge(const Edges& edges, IsLive is_live) {
  const auto fewer = [](const Edge& left, const Edge& right) {
    return registers_in_use(left) < registers_in_use(right);
  };
  const Picture& leader = std::max_element(edges.begin(), edges.end(), fewer)->picture;
  Picture merged{.classes_checked = true};
  std::array<bool, kMachineRegisters> taken{};
  for (int32_t index = 0; index < std::ssize(leader.slots); ++index) {
    Slot& slot = merged.slots.emplace_back(merge_slot(edges, index, is_live(index)));
    const Slot& led = leader.slots[index];
    if (slot.is(Form::Held) && led.machine != kNowhere && led.unboxed == slot.unboxed)
      taken[slot.machine = led.machine] = true;
  }
  for (int32_t index = 0; index < std::ssize(merged.slots); ++index) {
    Slot& slot = merged.slots[index];
    if (!slot.is(Form::Held) || slot.machine != kNowhere) continue;
    const Slot& led = leader.slots[index];
    const bool wants_register = is_live(index) && !(led.in_memory && led.machine == kNowhere);
    for (int machine = 0; wants_register && machine < kMachineRegisters && slot.machine == kNowhere; ++machine) {
      if (is_allocatable(machine) && !taken[machine] && (machine >= kFirstVector) == slot.unboxed)
        taken[slot.machine = static_cast<int16_t>(machine)] = true;
    }
    slot.in_memory |= slot.machine == kNowhere;
  }
  for (const Edge& edge : edges) {
    merged.classes_checked &= edge.picture.classes_checked;
    merged.may_have_freed |= edge.picture.may_have_freed;
  }
  return merged;
}

void Paths::resume(Edges edges, IsLive is_live) {
  size_t size = 0;
  for (const Edge& edge : edges) size = std::max(size, edge.picture.slots.size());
  for (Edge& edge : edges) {
    edge.picture.slots.resize(size);
    // Aliases go first, so that their roots can follow.
    for (const bool held : {false, true}) {
      for (int32_t slot = 0; slot < static_cast<int32_t>(size); ++slot) {
        if (edge.picture.slots[slot].is(Form::Held) == held && !is_live(slot)) prune(edge.picture, slot);
      }
    }
  }
  auto inline_edge =
      std::find_if(edges.begin(), edges.end(), [&](const Edge& edge) { return edge.label == waiting_jump_; });
  if (inline_edge == edges.end()) {
    emit_waiting_jump();
    inline_edge = edges.end() - 1;
  }
  waiting_jump_.reset();
  reachable_ = true;
  a.bind(inline_edge->label);
  if (edges.size() == 1) return adopt(std::move(inline_edge->picture));

  Picture merged = merge(edges, is_live);
  adopt(std::move(inline_edge->picture));
  conform(merged);
  const Label meeting = a.newLabel();
  a.bind(meeting);
  for (Edge& edge : edges) {
    if (&edge == &*inline_edge) continue;
    adopt(std::move(edge.picture));
    bool is_direct = false;
    aside([&] {
      const size_t start = a.offset();
      conform(merged);
      is_direct = a.offset() == start;
      if (is_direct) return;
      a.jmp(meeting);
      code_.bindLabel(edge.label, a.currentSection()->id(), start);
    });
    if (is_direct) a.bind(edge.label);
  }
  adopt(std::move(merged));
}

void Paths::conform(const Picture& target) {
  unlock();
  now_.slots.resize(std::max(now_.slots.size(), target.slots.size()));
  conform_forms(target);
  conform_places(target);
  adopt(target);
}

void Paths::conform_forms(const Picture& target) {
  const auto wanted = [&](int32_t slot) { return slot < std::ssize(target.slots) ? target.slots[slot] : Slot(); };
  for (int32_t slot = 0; slot < slot_count(); ++slot) {
    if (!wanted(slot).is(Form::Held) && !at(slot).is(Form::Held)) forget(slot);
  }
  for (int32_t slot = 0; slot < slot_count(); ++slot) {
    if (!wanted(slot).is(Form::Held) || !at(slot).is(Form::Alias)) continue;
    // A root that is about to go hands over its count.
    if (!wanted(at(slot).root).is(Form::Held)) vacate(at(slot).root);
    detach(slot);
  }
  for (int32_t slot = 0; slot < slot_count(); ++slot) {
    if (!wanted(slot).is(Form::Held)) vacate(slot);
  }
  for (int32_t slot = 0; slot < slot_count(); ++slot) {
    if (!at(slot).is(Form::Held)) continue;
    if (!wanted(slot).unboxed) box(slot);
    if (wanted(slot).owned && !wanted(slot).unboxed) own(slot);
  }
  for (int32_t slot = 0; slot < slot_count(); ++slot) {
    if (at(slot).is(Form::Held) && wanted(slot).unboxed) unbox(slot, [] { return Label(); }, true);
    unlock();
  }
}

void Paths::conform_places(const Picture& target) {
  const auto count = static_cast<int32_t>(target.slots.size());
  for (int32_t slot = 0; slot < count; ++slot) {
    if (!at(slot).is(Form::Held)) continue;
    if (target.slots[slot].in_memory) store_home(slot);
    if (target.slots[slot].machine == kNowhere) free_register(slot);
  }
  shuffle_registers(target);
  for (int32_t slot = 0; slot < count; ++slot) {
    const Slot& wanted = target.slots[slot];
    if (!wanted.is(Form::Held)) continue;
    if (at(slot).is(Form::Held)) {
      if (wanted.machine != kNowhere && at(slot).machine == kNowhere) load_register(wanted.machine, home(slot));
      continue;
    }
    const Value value = use_of(slot).constant;
    const Value bits = wanted.unboxed ? Value::from_bits(std::bit_cast<uint64_t>(rt::float_value(value))) : value;
    if (!wanted.unboxed && wanted.owned && value.is_object()) {
      a.mov(rax, value.bits());
      emit_retain(rax, kObjects);
    }
    if (wanted.in_memory) store_constant(home(slot), bits);
    if (wanted.machine >= kFirstVector) {
      load_double(x86::xmm(wanted.machine - kFirstVector), rt::float_value(value));
    } else if (wanted.machine != kNowhere) {
      a.mov(x86::gpq(wanted.machine), value.bits());
    }
  }
}

// Moves that form a cycle go through a scratch register.
void Paths::shuffle_registers(const Picture& target) {
  std::vector<std::pair<int, int>> moves;  // to, from
  for (int from = 0; from < kMachineRegisters; ++from) {
    if (holder_[from] >= 0 && target.slots[holder_[from]].machine != from)
      moves.emplace_back(target.slots[holder_[from]].machine, from);
  }
  while (!moves.empty()) {
    const auto ready = std::find_if(moves.begin(), moves.end(), [&](const auto& move) {
      return std::none_of(moves.begin(), moves.end(), [&](const auto& other) { return other.second == move.first; });
    });
    if (ready != moves.end()) {
      move_register(ready->first, ready->second);
      moves.erase(ready);
    } else {
      const int scratch = moves[0].second < kFirstVector ? 0 : kFirstVector;
      move_register(scratch, std::exchange(moves[0].second, scratch));
    }
  }
}

Label Paths::exit_to(Exit exit) {
  for (int32_t slot = 0; slot < exit.frame->end(); ++slot) {
    if (!at(slot).is_committed()) exit.slots.emplace_back(slot, at(slot));
  }
  if (!unit_.exits.empty()) {
    const Exit& last = unit_.exits.back();
    if (last.frame == exit.frame && last.position == exit.position && last.reason == exit.reason &&
        last.index == exit.index && last.slots == exit.slots) {
      return exit_labels_.back();
    }
  }
  unit_.exits.push_back(std::move(exit));
  return exit_labels_.emplace_back(a.newLabel());
}

void Paths::emit_exits() {
  emit_waiting_jump();
  aside([&] {
    const Label common = a.newLabel();
    a.bind(common);
    a.push(rax);
    a.jmp(asmjit::imm(stubs().exit));
    for (size_t i = 0; i < exit_labels_.size(); ++i) {
      a.bind(exit_labels_[i]);
      a.mov(rax, asmjit::imm(&unit_.exits[i]));
      a.jmp(common);
    }
  });
}

}  // namespace eml::jit
