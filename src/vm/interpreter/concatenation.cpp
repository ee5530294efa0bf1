// Addition, which grows a list or string in place when nothing else could see the old one.
#include "vm/interpreter/attributes.h"
#include "vm/interpreter/fast_paths.h"
#include "vm/interpreter/steps.h"
#include "vm/objects/function.h"

namespace eml::vm {
namespace {

constexpr size_t kPathDepth = 16;

// Whether hashing and comparing it is the runtime's own work.
bool is_plain_key(Value key) {
  if (!key.is_exactly<Tuple>()) return !key.is_object() || key.is_exactly<Str>() || key.is_exactly<rt::BigInt>();
  for (const Value item : key.as<Tuple>()->span()) {
    if (item.is<Tuple>() || !is_plain_key(item)) return false;
  }
  return true;
}

Value* item_place(Value container, Value key, bool for_store) {
  if (container.is<Dict>() && !rt::type_of(container)->is_class && (container.object()->flags & Dict::kWatched) == 0 &&
      is_plain_key(key)) {
    Result<rt::DictEntry*> found = rt::dict_find(container.as<Dict>(), key);
    if (!found.ok()) release(rt::take_exception().take());
    return found.ok() && *found != nullptr ? &(*found)->value : nullptr;
  }
  const bool is_list = container.is_exactly<List>();
  if (!key.is_small() || !(is_list || (container.is_exactly<Tuple>() && !for_store))) return nullptr;
  const int64_t size = is_list ? container.as<List>()->size : container.as<Tuple>()->size;
  const int64_t index = key.as_small() < 0 ? key.as_small() + size : key.as_small();
  if (index < 0 || index >= size) return nullptr;
  return (is_list ? container.as<List>()->items : container.as<Tuple>()->items()) + index;
}

Ref arithmetic(BinaryOp op, Value left, Value right) {
  const bool divides = op == BinaryOp::Modulo || op == BinaryOp::FloorDivide;
  if (!left.is_small() || !right.is_small() || (divides && right.as_small() == 0)) return {};
  return rt::int_binary(op, left, right);
}

// Follows a path as far as plain data allows. Null means that only running the program would tell.
Value* place_of_variable(const Step& step, const PathStep& path_step, bool for_store) {
  using enum PathStep::Action;
  const int32_t number = path_step.number;
  if (path_step.action == Register) return step.registers + number;
  if (path_step.action == Cell) return &step.registers[number].as<rt::Cell>()->value.slot();
  if (path_step.action == Free) return &step.frame->function->cell_value(number).slot();
  const rt::GlobalCell* cell = step.code->globals[number].cell;
  return for_store ? cell->writable : cell->address;
}

// Follows a path as far as plain data allows. Null means that only running the program would tell, or that the way
// there reads `growing`, and so could lead elsewhere once that has grown.
Value* find_place(const Step& step, Value growing) {
  using enum PathStep::Action;
  const SlotPath& path = step.code->paths[step.instruction.d - 1];
  if (path.size() == 1) return place_of_variable(step, path[0], true);
  std::array<Ref, kPathDepth> stack;
  Ref* top = stack.data();
  for (const PathStep& next : path) {
    const bool last = &next == &path.back();
    if (top == stack.data() + kPathDepth) return nullptr;
    Value* place = nullptr;
    Ref value;
    switch (next.action) {
      case Constant: value = step.code->constants[next.number]; break;
      case Attribute: place = attribute_place(step.code->attributes[next.number], *--top, last); break;
      case Item:
        top -= 2;
        if (top[0]->is_exactly<Str>() && top[1]->is_small() && !last) {
          value = rt::get_item(top[0], top[1]);
          if (!value) release(rt::take_exception().take());
        } else {
          place = item_place(top[0], top[1], last);
        }
        break;
      case Arithmetic:
        top -= 2;
        value = arithmetic(static_cast<BinaryOp>(next.number), top[0], top[1]);
        break;
      case Length:
        top -= 2;
        if (top[0].get() == known_builtin(KnownBuiltin::Len)) value = fast::length(top[1]);
        break;
      case Tuple:
        top -= next.number;
        value = rt::make_tuple({&top->slot(), static_cast<size_t>(next.number)});
        break;
      default: place = place_of_variable(step, next, false);
    }
    if (last) return place;
    if (place != nullptr) value = *place;
    if (!value || value.get() == growing) return nullptr;
    *top++ = std::move(value);
  }
  return nullptr;
}

// A program that has taken a list's id could tell that it grew in place.
bool was_identified(Value list) { return (list.object()->flags & List::kIdentified) != 0; }

bool are_both_strings(Value left, Value right) { return left.is_exactly<Str>() && right.is_exactly<Str>(); }
bool are_both_lists(Value left, Value right) { return left.is_exactly<List>() && right.is_exactly<List>(); }

// Who, apart from the operand's own register, holds a value that is about to be replaced.
struct Reuse {
  bool allowed = false;
  Value* place = nullptr;
};

Reuse find_reuse(const Step& step, Value left, bool is_temporary) {
  if (left.is<List>() && was_identified(left)) return {};
  const uint32_t references = left.object()->references;
  if (!is_temporary) return {references == 1 && step.instruction.a == step.instruction.b};
  if (references != 2 || step.instruction.d == 0) return {references == 1};
  Value* place = find_place(step, left);
  return place != nullptr && *place == left ? Reuse{true, place} : Reuse{};
}

Ref add(Value left, Value right, bool in_place) {
  if (are_both_strings(left, right)) return rt::str_concat(left.as<Str>(), right.as<Str>());
  return in_place ? rt::in_place_op(BinaryOp::Add, left, right) : rt::binary_op(BinaryOp::Add, left, right);
}

bool can_join(Value left, Value right) {
  return left != right && (are_both_strings(left, right) || are_both_lists(left, right));
}

// For a register that only the chain of additions holds.
Status add_to_temporary(Value& total, Value right) {
  if (can_join(total, right) && total.object()->references == 1) {
    append_in_place(total, right, nullptr);
  } else {
    replace(total, EML_TRY(add(total, right, false)).take());
  }
  return Ok{};
}

}  // namespace

void append_in_place(Value& left, Value right, Value* place) {
  if (left.is<List>()) {
    List* list = left.as<List>();
    rt::list_grow(list, size_t{list->size} + right.as<List>()->size);
    for (const Value item : right.as<List>()->span()) list->items[list->size++] = retain(item);
    return;
  }
  // The place gives up its count meanwhile, and has it back even if memory runs out.
  struct Loan {
    Value& left;
    Value* place;
    ~Loan() {
      if (place != nullptr) *place = retain(left);
    }
  } const loan{left, place};
  if (place != nullptr) --left.object()->references;
  rt::str_append(reinterpret_cast<Ref&>(left), right.as<Str>());
}

Flow step_add(const Step& step) {
  const Value left = step.b();
  const Value right = step.c();
  if (step.instruction.b >= 0 && can_join(left, right)) {
    if (const Reuse reuse = find_reuse(step, left, step.instruction.has(Instruction::kConsumeB)); reuse.allowed) {
      append_in_place(step.registers[step.instruction.b], right, reuse.place);
      return step.write(step.b());
    }
  }
  return step.write(add(left, right, step.instruction.has(Instruction::kInPlace)));
}

Flow step_add_item(const Step& step) {
  const Value left = step.b();
  const Ref item = step.c();  // counted first, in case it is the list itself
  const bool in_place = step.instruction.has(Instruction::kInPlace);
  if (left.is_exactly<List>() &&
      (in_place || find_reuse(step, left, step.instruction.has(Instruction::kConsumeB)).allowed)) {
    rt::list_append(left.as<List>(), item);
    return step.write(left);
  }
  const Value items[] = {item};
  return step.write(add(left, rt::make_list(items), in_place));
}

Flow step_add_first(const Step& step) {
  const Value left = step.b();
  const Value right = step.c();
  const auto deferral = static_cast<Deferral>(step.instruction.d);
  const bool list_waits =
      are_both_lists(left, right) &&
      (deferral == Deferral::AnyLists || (deferral == Deferral::UnsharedLists && left.object()->references == 1));
  Ref waiting = Value::small(0);
  Ref total;
  if (list_waits || are_both_strings(left, right)) {
    waiting = left;
    total = list_waits ? rt::make_list(right.as<List>()->span()) : Ref(right);
  } else {
    total = add(left, right, false);
  }
  const Flow flow = step.write(std::move(total));
  replace(step.registers[step.instruction.a + 1], waiting.take());
  return flow;
}

Flow step_add_next(const Step& step) {
  Value& total = step.registers[step.instruction.a];
  Value& waiting = step.registers[step.instruction.a + 1];
  if (waiting.is_object() && rt::type_of(step.c()) != waiting.object()->type) {
    Ref sum = add(waiting, total, false);
    if (!sum) return Flow::Raise;
    replace(total, sum.take());
    replace(waiting, Value::small(0));
  }
  return step.done(add_to_temporary(total, step.c()));
}

Flow step_add_last(const Step& step) {
  const Value total = step.b();
  Value& waiting = step.registers[step.instruction.b + 1];
  Ref sum = total;
  if (waiting.is_object()) {
    const Reuse reuse = can_join(waiting, total) ? find_reuse(step, waiting, true) : Reuse{};
    if (reuse.allowed) append_in_place(waiting, total, reuse.place);
    sum = reuse.allowed ? Ref(waiting) : add(waiting, total, false);
  }
  step.consume_run(step.instruction.b, 2);
  return step.write(std::move(sum));
}

}  // namespace eml::vm
