// What every instruction's translation is made of: reading operands, guarding them, and delivering a result.
#include <algorithm>
#include <ranges>

#include "jit/translator.h"
#include "vm/generator.h"

namespace eml::jit {
namespace {

TypeSet types_of_class(const Type* type) {
  const std::array<std::pair<const Type*, TypeSet>, 11> exact = {{{&rt::int_type, kSmall},
                                                                  {&rt::float_type, kFloat},
                                                                  {&rt::bool_type, kBool},
                                                                  {&rt::none_type, kNone},
                                                                  {&rt::str_type, kStr},
                                                                  {&rt::list_type, kList},
                                                                  {&rt::tuple_type, kTuple},
                                                                  {&rt::dict_type, kDict},
                                                                  {&rt::set_type, kSet},
                                                                  {&vm::function_type, kFunction},
                                                                  {&vm::generator_type, kGenerator}}};
  for (const auto& [known, types] : exact) {
    if (type == known) return types;
  }
  return type->spec.kind == rt::Kind::Instance ? kInstance : kOtherObject;
}

}  // namespace

Use Translator::operand(int32_t index, bool consumed) {
  if (index < 0) return {.constant = code().constants[index]};
  if (index < std::ssize(code().stable) && code().stable[index] && !vm::core.stack[index].is_absent())
    return {.constant = vm::core.stack[index]};
  Use use = use_of(slot(index));
  const Instruction& current = instruction();
  const Role role = roles_of(current.opcode())[0];
  const bool is_overwritten = role == Role::Write && current.a == index;
  use.is_last = use.slot == slot(index) &&
                (consumed || is_overwritten || (role != Role::Jump && !is_live(use.slot, position() + 1)));
  return use;
}

// The types to make forms for: what is known, narrowed to what has been seen.
TypeSet Translator::expected_types(size_t which, Use use) {
  const TypeSet known = types_of(use);
  return is_single(known) ? known : known & feedback().operands[which].types;
}

// Likewise, and the cases must then handle them all, or end in the general form.
TypeSet Translator::expect(Cases& cases, size_t which, Use use) {
  return cases.unhandled[which] = expected_types(which, use);
}

Type* Translator::expect_class(size_t which, Use use) {
  Type* known = class_of(use);
  return known != nullptr ? known : feedback().operands[which].type;
}

void Translator::choose(const Cases& cases) {
  const bool ends_in_general =
      cases.is_open || !is_hopeful() || (cases.unhandled[0] | cases.unhandled[1] | cases.unhandled[2]) != 0;
  for (const std::function<void()>& form : cases.forms) {
    Edges misses;
    misses_ = &form != &cases.forms.back() || ends_in_general ? &misses : nullptr;
    form();
    misses_ = nullptr;
    if (misses.empty()) return;
    if (reachable_) go_to(position() + 1);
    resume(std::move(misses), [&](int32_t index) { return is_live(index, position()); });
  }
  run_general();
}

// Where to jump when a form does not apply after all. Nothing that the program can see may have changed yet.
Label Translator::miss() {
  if (misses_ == nullptr) return leave(ExitReason::Guard, position());
  const bool is_same = !misses_->empty() && misses_->back().picture.slots == now_.slots &&
                       misses_->back().picture.classes_checked == now_.classes_checked;
  return is_same ? misses_->back().label : edge_into(*misses_);
}

void Translator::require(Use use, TypeSet type) {
  if (types_of(use) != type) fail_now_and_then();
  require(use, type, [&] { return miss(); });
}

// Afterwards a float is unboxed.
void Translator::require(Use use, TypeSet type, FunctionRef<Label()> otherwise) {
  const TypeSet known = types_of(use);
  if (use.is_constant()) {
    if (known != type) a.jmp(otherwise());
    return;
  }
  if (type == kFloat) return unbox(use.slot, otherwise, known == kFloat);
  if (known == type) return;
  const Gp value = gp(use);
  if (type == kSmall) {
    a.test(value.r8(), 1);
  } else if (type == kBool) {
    a.lea(rax, x86::ptr(value, -static_cast<int32_t>(bits_of(Value::boolean(false)))));
    a.test(rax, ~8);
  } else if (type == kNone) {
    a.cmp(value, bits_of(Value::none()));
  } else {
    if (!is_within(known, kObjects)) {
      test_object(value);
      a.jnz(otherwise());
    }
    a.cmp(exact_kind_of(value), static_cast<int>(kind_of(type)));
  }
  a.jne(otherwise());
  at(use.slot).types = type;
}

void Translator::require_class(Use use, Type* type) {
  require_class(use, type, [&] { return miss(); });
}

void Translator::require_class(Use use, Type* type, FunctionRef<Label()> otherwise) {
  const TypeSet types = types_of_class(type);
  if ((types & (kInstance | kOtherObject)) == 0) return require(use, types, otherwise);
  if (class_of(use) == type) return;
  if (use.is_constant()) {
    a.jmp(otherwise());
    return;
  }
  const Gp value = gp(use);
  if (!is_within(types_of(use), kObjects)) {
    test_object(value);
    a.jnz(otherwise());
  }
  compare_with(type_field_of(value), reinterpret_cast<uint64_t>(type));
  a.jne(otherwise());
  at(use.slot).types = types;
  at(use.slot).type = type;
}

void Translator::require_value(Use use, Value value) {
  if (use.is_constant() && use.constant == value) return;
  compare_with(gp(use), value.bits());
  a.jne(miss());
}

void Translator::require_unchanged_classes() {
  if (now_.classes_checked) return;
  compare_with(global(&rt::state.class_epoch), rt::state.class_epoch);
  a.jne(trust_.speculates ? leave(ExitReason::ClassChanged, position()) : miss());
  now_.classes_checked = true;
}

void Translator::consume() {
  const std::span<const Touch> touches = effects().touches(position());
  // Those that hold no count go first, so that they are not given one for the sake of the others' release.
  for (const bool counted : {false, true}) {
    for (const Touch& touch : std::views::reverse(touches)) {
      if (touch.consumes && (counted || !at(slot(touch.index)).needs_release())) vacate(slot(touch.index));
    }
  }
}

// Ends an instruction whose result is in scratch().
void Translator::finish() {
  consume();
  move(slot(instruction().a), scratch());
}

void Translator::finish(const x86::Reg& machine, TypeSet types, bool owned) {
  define(scratch(), machine, types, owned);
  finish();
}

void Translator::finish(Use use) {
  copy(scratch(), use);
  finish();
}

// Makes a value read from the heap the borrowed result in scratch(). A number is checked for at once, as it then
// needs no counting.
void Translator::take_loaded(const Gp& loaded, bool may_be_absent) {
  const TypeSet hoped = feedback().result;
  define(scratch(), loaded, kAnyValue, false);
  if (is_hopeful() && (hoped == kSmall || hoped == kFloat)) {
    require({scratch()}, hoped);
  } else if (may_be_absent) {
    a.cmp(loaded, bits_of(Value::absent()));
    a.je(miss());
  }
}

void Translator::take_leaf_result(const Gp& into, TypeSet types) {
  a.cmp(rax, bits_of(Value::absent()));
  a.je(miss());
  a.mov(into, rax);
  define(scratch(), into, types, true);
}

// Stores over a value that the heap holds. `place` may use rcx.
void Translator::replace_in(const Mem& place, const Gp& spare, Use value) {
  a.mov(spare, place);
  if (is_hopeful() && feedback().reached && !feedback().counted) {
    test_object(spare);
    a.jz(miss());
    store_owned(place, value);
  } else if (has_borrowed() && trust_.speculates && !feedback().frees) {
    // While the old value survives, whatever is borrowed stays safe.
    const Label uncounted = a.newLabel();
    test_object(spare);
    a.jnz(uncounted);
    a.cmp(references_of(spare), 1);
    a.je(leave(ExitReason::Frees, position()));
    a.dec(references_of(spare));
    a.bind(uncounted);
    store_owned(place, value);
  } else {
    own_all();
    store_owned(place, value);
    emit_release(spare, kAnyType);
  }
}

// Ends a test whose answer is in the flags, as a jump or as a bool.
void Translator::conclude(CondCode condition) {
  const Instruction& current = instruction();
  if (roles_of(current.opcode())[0] != Role::Jump) {
    const Gp answer = new_gp();
    a.set(condition, al);
    a.movzx(eax, al);
    a.lea(answer.r32(), x86::ptr(static_cast<uint64_t>(bits_of(Value::boolean(false))), rax, 3));
    return finish(answer, kBool);
  }
  const std::span<const Touch> touches = effects().touches(position());
  if (std::any_of(touches.begin(), touches.end(),
                  [&](const Touch& touch) { return touch.consumes && at(slot(touch.index)).needs_release(); })) {
    const Gp answer = new_gp();
    a.set(condition, answer.r8());
    consume();
    a.test(answer.r8(), answer.r8());
    condition = CondCode::kNZ;
  } else {
    consume();
  }
  if (current.has(Instruction::kNegate)) condition = x86::negateCond(condition);
  const uint32_t target = position() + current.a;
  if (is_compiled(position() + 1)) {
    a.j(condition, label_for(target));
  } else {
    a.j(x86::negateCond(condition), label_for(position() + 1));
    go_to(target);
  }
}

void Translator::conclude(bool answer) {
  if (roles_of(instruction().opcode())[0] != Role::Jump) return finish({.constant = Value::boolean(answer)});
  consume();
  if (answer != instruction().has(Instruction::kNegate)) go_to(position() + instruction().a);
}

}  // namespace eml::jit
