// Additions that grow a list or a string in place. The left operand is handed over with a count of its own, so the
// count that is found is one more for each other register that holds it, as in the interpreter.
#include "jit/build/builder.h"

namespace eml::jit {
namespace {

using Action = vm::PathStep::Action;

const vm::SlotPath* path_of(const Code& code, const Instruction& instruction) {
  const bool is_temporary = instruction.opcode() == Opcode::AddLast || instruction.has(Instruction::kConsumeB);
  return instruction.d != 0 && is_temporary ? &code.paths[instruction.d - 1] : nullptr;
}

}  // namespace

// Whether grow() finds the same place as the general step would.
bool Builder::can_grow() const {
  const vm::SlotPath* path = path_of(code(), instruction());
  if (path == nullptr) return true;
  if (path->size() == 1) return (*path)[0].action != Action::Register || (*path)[0].number == instruction().a;
  if (path->size() != 2 || (*path)[0].action != Action::Register || (*path)[1].action != Action::Attribute)
    return false;
  const vm::AttributeSite& site = code().attributes[static_cast<size_t>((*path)[1].number)];
  return site.other_count == 0 && site.first.is_current() && site.first.way == vm::Lookup::Way::Slot;
}

// The place in memory that the result is bound for, if there is one.
std::optional<Place> Builder::growth_place() {
  const vm::SlotPath* path = path_of(code(), instruction());
  if (path == nullptr) return {};
  const int32_t number = path->back().number;
  switch (path->back().action) {
    case Action::Cell: return Place{read(number), kCellValue, kCells};
    case Action::Free: return Place{free_cell(number), kCellValue, kCells};
    case Action::Global: {
      rt::GlobalCell& cell = *code().globals[static_cast<size_t>(number)].cell;
      if (&cell != &vm::GlobalSite::unresolved) unit_.depend_on(cell.same_location);
      return cell.writable != nullptr ? std::optional(global_place(cell.writable)) : std::nullopt;
    }
    case Action::Attribute: {
      const vm::AttributeSite& site = code().attributes[static_cast<size_t>(number)];
      if (!assume_attribute(site.first.type(), site.name)) return {};
      return slot_place(check_receiver(read(path->front().number), {site.first, kInstance}), site.first);
    }
    default: return {};
  }
}

Node* Builder::grow(Node* left, Node* right, TypeSet type) {
  const std::optional<Place> place = growth_place();
  if (place && root_of(place->base)->is(Op::New)) root_of(place->base)->flags |= Node::kEscaped;
  const Regions writes = (type == kList ? kListHeads : 0) | (place && type == kStr ? place->region : 0);
  Node* holder = place ? place->base : graph_.word(0);
  const int64_t offset = place ? place->offset - (holder->form == Form::Tagged ? 1 : 0) : 0;
  // The variable that is about to be replaced may be where it came from.
  moved(left);
  if (instruction().opcode() == Opcode::AddLast) moved(left);
  return call_or_leave(EML_LEAF(jit::grow, 0, writes), type, {left, right, holder, graph_.word(offset)}, 1);
}

void Builder::lower_add_item() {
  for_types(can_grow() ? expected_of(1, second()) : 0, kList, [&](TypeSet /*type*/) {
    Node* list = check_types(second(), kList);
    Node* item = tagged(third());
    if (instruction().has(Instruction::kInPlace)) {
      emit_checked(Op::Append, 0, {list, item}, Reason::Leave);
      moved(third());
      return finish(list);
    }
    const std::optional<Place> place = growth_place();
    if (place) check(is_same(load(*place, kAnyType), list));
    moved(list);
    moved(third());
    finish(emit_checked(Op::AddItem, kList, {list, item}, Reason::Leave, place ? 1 : 0));
  });
  run_general_step();
}

// With numbers, nothing waits, and these are plain additions.
void Builder::lower_chain() {
  const Instruction& current = instruction();
  if (current.opcode() == Opcode::AddLast) {
    for_types(expected_of(1, read(current.b + 1)), can_grow() ? kSmall | kStr | kList : kSmall, [&](TypeSet type) {
      Node* waiting = check_types(read(current.b + 1), type);
      finish(type == kSmall ? moved(read(current.b)) : grow(waiting, check_types(read(current.b), type), type));
    });
    return run_general_step();
  }
  const bool is_first = current.opcode() == Opcode::AddFirst;
  const int32_t left = is_first ? current.b : current.a;
  const TypeSet lefts = expected_of(is_first ? 1 : 0, read(left));
  attempt_numbers(BinaryOp::Add, left, lefts, false, [&](Node* sum) {
    consume();
    write(current.a, sum);
    write(current.a + 1, small(0));
    finish();
  });
  for_types(is_reachable() ? (lefts | expected_of(2, third())) & ~(kInts | kFloats) : 0, kStr, [&](TypeSet /*type*/) {
    Node* text = check_types(read(left), kStr);
    Node* next = check_types(third(), kStr);
    if (!is_first) next = call_or_leave(EML_LEAF(jit::grow), kStr, {text, next, graph_.word(0), graph_.word(0)}, 1);
    consume();
    write(current.a, next);
    if (is_first) write(current.a + 1, text);
    finish();
  });
  run_general_step();
}

}  // namespace eml::jit
