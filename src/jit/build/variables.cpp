// Registers, cells and globals.
//
// A global that a loop stores numbers in is kept in a slot, like a variable. While the slot is filled, the global's
// memory holds some earlier value that has no count; it is brought up to date before anything else could read it.
#include "jit/build/builder.h"

namespace eml::jit {

void Builder::choose_kept_globals(const std::vector<bool>& region) {
  constexpr size_t kMostKept = 48;
  std::vector<const Value*> refused;
  for (const vm::Entry& loop : code().entries) {
    for (uint32_t position = loop.target; position < loop.end && boldness_.speculates; ++position) {
      const Instruction& store = code().instructions[position];
      const Feedback& seen = code().profile->instructions[position];
      if (store.opcode() != Opcode::StoreGlobal || !region[position] || !seen.reached) continue;
      rt::GlobalCell& cell = *code().globals[static_cast<size_t>(store.c)].cell;
      if (cell.writable == nullptr) continue;
      if (!is_within(seen.operands[1], kImmediate) || seen.has_failed || seen.replaces_object)
        refused.push_back(cell.writable);
      if (!kept_slot(cell.writable) && unit_.globals.size() < kMostKept) {
        unit_.globals.push_back(cell.writable);
        global_types_.push_back(0);
        unit_.depend_on(cell.same_location);
      }
      if (const std::optional<size_t> slot = kept_slot(cell.writable)) global_types_[*slot] |= seen.operands[1];
    }
  }
  for (const Value* address : refused) {
    const std::optional<size_t> slot = kept_slot(address);
    if (!slot) continue;
    unit_.globals.erase(unit_.globals.begin() + static_cast<ptrdiff_t>(*slot));
    global_types_.erase(global_types_.begin() + static_cast<ptrdiff_t>(*slot));
  }
}

std::optional<size_t> Builder::kept_slot(const Value* address) const {
  const auto found = std::find(unit_.globals.begin(), unit_.globals.end(), address);
  return found != unit_.globals.end() ? std::optional(static_cast<size_t>(found - unit_.globals.begin()))
                                      : std::nullopt;
}

void Builder::take_global(size_t slot, TypeSet types, Reason reason) {
  if (is_reachable() && path_.slots[slot] == nullptr)
    set_slot(slot, guard(has_types(load(global_place(unit_.globals[slot])), types), reason));
}

void Builder::flush_global(size_t slot) {
  if (!is_reachable() || path_.slots[slot] == nullptr) return;
  store(global_place(unit_.globals[slot]), tagged(path_.slots[slot]));
  set_slot(slot, nullptr);
}

void Builder::flush_globals() {
  for (size_t slot = 0; slot < unit_.globals.size(); ++slot) flush_global(slot);
}

// Null if it is unbound.
Node* Builder::global_value(rt::GlobalCell& cell) {
  if (cell.address->is_absent()) return nullptr;
  if (cell.is_constant()) {
    unit_.depend_on(cell.same_value);
    return constant(*cell.address);
  }
  unit_.depend_on(cell.same_location);
  const std::optional<size_t> slot = kept_slot(cell.address);
  return slot && path_.slots[*slot] != nullptr ? path_.slots[*slot] : load(global_place(cell.address));
}

// A number usually replaces a number. Making sure of that first means that nothing can be freed.
void Builder::replace_in(const Place& place, Node* value, TypeSet seen) {
  Node* boxed = tagged(moved(value));
  const TypeSet types = value->form == Form::Real ? kFloat : expected(seen, value);
  if (boldness_.speculates && !feedback().replaces_object && types != 0 &&
      is_within(types, kImmediate & ~(kNone | kAbsent))) {
    guard(has_types(load(place, kAnyType), kImmediate), Reason::ReplacesObject);
    store(place, boxed);
  } else {
    Node* old = store(place, boxed, Op::Exchange);
    if (is_reachable()) dropped_.push_back(old);
  }
}

void Builder::lower_load_global() {
  const vm::GlobalSite& site = code().globals[static_cast<size_t>(instruction().c)];
  const bool is_plain = !(site.tries_locals && code().has_own_locals);
  Node* value = is_plain ? global_value(*rt::cell_of(code().linked_space(), site.name)) : nullptr;
  value != nullptr ? finish(value) : run_general_step();
}

void Builder::lower_store_global() {
  rt::GlobalCell& cell = *code().globals[static_cast<size_t>(instruction().c)].cell;
  if (&cell != &vm::GlobalSite::unresolved) unit_.depend_on(cell.same_location);
  if (cell.writable == nullptr) return run_general_step();
  Node* value = second();
  if (const std::optional<size_t> slot = kept_slot(cell.writable)) {
    const TypeSet seen = expected_of(1, value);
    if (value->may_be_counted() && may_speculate() && seen != 0 && is_within(seen, kImmediate))
      value = guard(has_types(value, seen));
    if (!value->may_be_counted() && !feedback().replaces_object) {
      take_global(*slot, kImmediate, Reason::ReplacesObject);
      if (is_reachable()) set_slot(*slot, value);
      consume();
      return finish();
    }
    flush_global(*slot);
  }
  replace_in(global_place(cell.writable), value, feedback().operands[1]);
  consume();
  finish();
}

Node* Builder::free_cell(int32_t number) {
  Node* owner = function();
  if (owner->is_constant()) return constant(owner->value().as<vm::Function>()->cells()[number]);
  return load({owner, kFunctionCells + number * kWordBytes, 0}, kOtherObject);
}

void Builder::load_from_cell(Node* cell) {
  attempt(true, [&] { finish(check_types(load({cell, kCellValue, kCells}, kAnyType), kAnyValue)); });
  run_general_step();
}

void Builder::store_to_cell(Node* cell) {
  Node* fresh = root_of(cell);
  if (fresh->is(Op::New) && !fresh->has(Node::kEscaped) && root_of(second()) != fresh) {
    Node* version = make_new(*fresh->recipe, {moved(second())});
    drop(fresh->inputs[0]);
    replace_fresh(fresh, version);
  } else {
    replace_in({cell, kCellValue, kCells}, second(), feedback().operands[1]);
  }
  consume();
  finish();
}

void Builder::lower_variable() {
  const Instruction& current = instruction();
  switch (current.opcode()) {
    using enum Opcode;
    case Move: return finish(current.has(Instruction::kConsumeB) ? moved(second()) : second());
    case CheckBound:
      attempt(true, [&] {
        check_types(first(), kAnyValue);
        finish();
      });
      return run_general_step();
    case LoadGlobal: return lower_load_global();
    case StoreGlobal: return lower_store_global();
    case MakeCell: {
      Recipe recipe = recipe_for<rt::Cell>("cell", kOtherObject, rt::cell_type, 0);
      recipe.offsets = {kCellValue};
      return finish(make_new(std::move(recipe), {moved(first())}));
    }
    case LoadCell: return load_from_cell(second());
    case StoreCell: return store_to_cell(first());
    case LoadFree: return load_from_cell(free_cell(current.c));
    case StoreFree: return store_to_cell(free_cell(current.c));
    case LoadClosure: return finish(free_cell(current.c));
    default: consume(); return finish();
  }
}

}  // namespace eml::jit
