#include "vm/steps.h"

#include "library/library.h"
#include "runtime/native.h"
#include "runtime/number_text.h"
#include "runtime/python_names.h"
#include "vm/calls.h"
#include "vm/generator.h"
#include "vm/helpers.h"

namespace eml::vm {
namespace {

Flow raising(rt::Failure /*unused*/) { return Flow::Raise; }

Flow step_move(const Step& step) {
  const Value value = retain(step.b());
  step.consume();
  replace(step.registers[step.instruction.a], value);
  return Flow::Next;
}

Flow step_clear(const Step& step) {
  step.consume_run(step.instruction.a, step.instruction.c);
  return Flow::Next;
}

Flow unbound(const Step& step) {
  return raising(raise_unbound(step.c().as<Str>(), static_cast<VariableKind>(step.instruction.d)));
}

Flow step_check_bound(const Step& step) { return step.a().is_absent() ? unbound(step) : Flow::Next; }

Flow step_load_global(const Step& step) {
  const GlobalSite& site = step.code->globals[step.instruction.c];
  const Value value = site.address->is_absent() ? site.builtin : *site.address;
  return value.is_absent() ? raising(raise_unbound(site.name, VariableKind::Global)) : step.write(value);
}

Flow step_store_global(const Step& step) {
  replace(*step.code->globals[step.instruction.c].address, retain(step.b()));
  return step.done(Ok{});
}

Flow step_make_cell(const Step& step) { return step.write(make_cell(step.a())); }

Flow step_load_cell(const Step& step) {
  const Ref& value = step.b().as<Cell>()->value;
  return value ? step.write(value) : unbound(step);
}

Flow step_store_cell(const Step& step) {
  step.a().as<Cell>()->value = step.b();
  return step.done(Ok{});
}

Flow step_binary(const Step& step) {
  const BinaryOp op = binary_op_of(step.instruction.opcode());
  const Value left = step.b();
  const Value right = step.c();
  if (rt::is_exact_int(left) && rt::is_exact_int(right) && op != BinaryOp::MatMul)
    return step.write(rt::int_binary(op, left, right));
  if (op == BinaryOp::Modulo && left.is_exactly<Str>() && !rt::type_of(right)->is_class) {
    return step.write(rt::str_percent_format(left.as<Str>(), right));
  }
  return step.write(step.instruction.has(Instruction::kInPlace) ? rt::in_place_op(op, left, right)
                                                                : rt::binary_op(op, left, right));
}

Flow step_unary(const Step& step) {
  return step.write(rt::unary_op(static_cast<UnaryOp>(step.instruction.d), step.b()));
}

Flow step_compare(const Step& step) {
  return step.write(rt::compare(static_cast<CompareOp>(step.instruction.d), step.b(), step.c()));
}

Flow step_len(const Step& step) {
  Result<int64_t> length = rt::length_of(step.b());
  return length.ok() ? step.write(rt::make_int(*length)) : Flow::Raise;
}

Flow step_to_int(const Step& step) {
  return step.write(step.b().is_exactly<Str>() ? rt::parse_int(step.b(), 10) : rt::call(&rt::int_type, {step.b()}));
}
Flow step_to_float(const Step& step) {
  if (!step.b().is_exactly<Str>()) return step.write(rt::call(&rt::float_type, {step.b()}));
  Result<double> number = rt::parse_float(step.b());
  return number.ok() ? step.write(rt::make_float(*number)) : Flow::Raise;
}
Flow step_to_str(const Step& step) { return step.write(rt::str_of(step.b())); }
Flow step_ord(const Step& step) { return step.write(rt::call(rt::find_builtin("ord"), {step.b()})); }

template <CompareOp Beats>
Flow step_extreme(const Step& step) {
  Result<bool> beats = rt::compare_truth(Beats, step.c(), step.b());
  return beats.ok() ? step.write(*beats ? step.c() : step.b()) : Flow::Raise;
}

Flow step_is_instance(const Step& step) {
  Result<bool> answer = rt::isinstance(step.b(), step.c());
  return answer.ok() ? step.write(rt::make_bool(*answer)) : Flow::Raise;
}

Flow step_jump_if_compares(const Step& step) {
  return step.branch(rt::compare_truth(comparison_of(step.instruction.opcode()), step.b(), step.c()));
}

Flow step_jump_if_is(const Step& step) { return step.branch(step.b() == step.c()); }
Flow step_jump_if_true(const Step& step) { return step.branch(rt::is_truthy(step.b())); }
Flow step_jump_if_dict(const Step& step) { return step.branch(step.b().is_exactly<Dict>()); }

Flow step_jump_if_in(const Step& step) {
  const Value item = step.b();
  const Value container = step.c();
  if (container.is_exactly<Dict>()) {
    Result<rt::DictEntry*> found = rt::dict_find(container.as<Dict>(), item);
    return found.ok() ? step.branch(*found != nullptr) : Flow::Raise;
  }
  return step.branch(rt::contains(container, item));
}

rt::Sum& sum_at(const Step& step, int32_t first) { return *reinterpret_cast<rt::Sum*>(step.registers + first); }

Flow step_sum_add(const Step& step) { return step.done(rt::add_to_sum(sum_at(step, step.instruction.a), step.b())); }

Flow step_sum_end(const Step& step) {
  Ref total = rt::finish_sum(sum_at(step, step.instruction.b));
  step.consume_run(step.instruction.b, 3);
  return step.write(std::move(total));
}

Flow step_get_item(const Step& step) { return step.write(rt::get_item(step.b(), step.c())); }

Flow step_set_item(const Step& step) {
  if (step.a().is_exactly<Dict>()) return step.done(rt::dict_set(step.a().as<Dict>(), step.b(), step.c()));
  return step.done(rt::set_item(step.a(), step.b(), step.c()));
}

size_t clamp_bound(Value bound, int64_t length, int64_t fallback) {
  if (bound.is_none()) return static_cast<size_t>(fallback);
  const int64_t index = bound.as_small() < 0 ? bound.as_small() + length : bound.as_small();
  return static_cast<size_t>(index < 0 ? 0 : std::min(index, length));
}

Ref slice_of(Value container, Value lower, Value upper) {
  const bool plain_bounds = (lower.is_small() || lower.is_none()) && (upper.is_small() || upper.is_none());
  if (plain_bounds && (container.is_exactly<Str>() || container.is_exactly<List>()))
    return plain_slice(container, lower, upper);
  return rt::get_item(container, rt::make_slice(lower, upper, Value::none()));
}

Flow step_get_slice(const Step& step) {
  Ref part = slice_of(step.b(), step.c(), step.registers[step.instruction.c + 1]);
  step.consume_run(step.instruction.c, 2);
  return step.write(std::move(part));
}

void move_run(const Step& step, Value* items) {
  Value* const run = step.registers + step.instruction.b;
  for (int32_t i = 0; i < step.instruction.c; ++i) items[i] = std::exchange(run[i], Value::absent());
}

Flow step_make_list(const Step& step) {
  Ref result = make_unfilled_list(static_cast<uint32_t>(step.instruction.c));
  move_run(step, result.as<List>()->items);
  return step.write(std::move(result));
}

Flow step_make_tuple(const Step& step) {
  Tuple* tuple = rt::allocate_tuple(static_cast<size_t>(step.instruction.c));
  move_run(step, tuple->items());
  return step.write(Ref::adopt(tuple));
}

Flow write_from_run(const Step& step, Ref result) {
  step.consume_run(step.instruction.b, step.instruction.c);
  return step.write(std::move(result));
}

Flow step_join(const Step& step) {
  return write_from_run(
      step, rt::str_concat_all(step.registers + step.instruction.b, static_cast<size_t>(step.instruction.c)));
}

Flow step_helper(const Step& step) {
  const Args arguments{step.registers + step.instruction.b, static_cast<size_t>(step.instruction.c)};
  return write_from_run(step, kHelpers[step.instruction.d](arguments));
}

Flow step_list_append(const Step& step) {
  rt::list_append(step.a().as<List>(), step.b());
  return step.done(Ok{});
}

Ref convert(Value value, Conversion conversion) {
  switch (conversion) {
    case Conversion::Str: return rt::str_of(value);
    case Conversion::Repr: return rt::repr_of(value);
    case Conversion::Ascii: return rt::ascii_of(value);
    case Conversion::None: break;
  }
  return value;
}

Flow step_format(const Step& step) {
  Ref value = convert(step.b(), static_cast<Conversion>(step.instruction.d));
  if (!value) return Flow::Raise;
  Str* spec = step.c().as<Str>();
  return step.write(spec->length == 0 && value->is_exactly<Str>() ? std::move(value) : rt::format_value(value, spec));
}

Flow step_call(const Step& step) {
  Value* const window = step.registers + step.instruction.b;
  const PreparedCall call = prepare_call(window, &step.instruction, step.code);
  if (call.code == nullptr) return step.write(Ref::adopt(Value::from_bits(call.result)));
  const Value result = run_call(call.code, call.registers);
  return_to(step.code, step.registers, call.registers);
  return step.write(Ref::adopt(finish_call(window, call.registers, result)));
}

Flow step_make_generator(const Step& step) {
  return step.write(make_generator(step.code, &step.code->entries[step.instruction.c], step.registers));
}

Flow step_delegate(const Step& step) {
  Value* const pair = step.registers + step.instruction.b;
  Answer answer = send_to(pair[0], pair[1]);
  if (!answer.value) return Flow::Raise;
  replace(pair[1], answer.value.take());
  return answer.returned ? Flow::Jump : Flow::Next;
}

Flow step_step(const Step& /*step*/) {
  if (--state.steps_left >= 0) return Flow::Next;
  return raising(raise(rt::step_limit_exceeded, {"the program did not finish in ", core.options.max_steps, " steps"}));
}

template <Flow (*Run)(const Step&)>
Flow guarded(Value* registers, const Instruction* instruction, Code* code) noexcept {
  try {
    return Run({registers, *instruction, code});
  } catch (const std::bad_alloc&) {
    return raising(raise_out_of_memory());
  }
}

constexpr GeneralStep general_step(Opcode opcode) {
  using enum Opcode;
  if (opcode > Add && opcode <= MatMul) return guarded<step_binary>;
  if (opcode >= JumpIfLess && opcode <= JumpIfGreaterEqual) return guarded<step_jump_if_compares>;
  switch (opcode) {
    case Move: return guarded<step_move>;
    case Clear: return guarded<step_clear>;
    case CheckBound: return guarded<step_check_bound>;
    case LoadGlobal: return guarded<step_load_global>;
    case StoreGlobal: return guarded<step_store_global>;
    case MakeCell: return guarded<step_make_cell>;
    case LoadCell: return guarded<step_load_cell>;
    case StoreCell: return guarded<step_store_cell>;
    case Add: return guarded<step_add>;
    case AddItem: return guarded<step_add_item>;
    case AddFirst: return guarded<step_add_first>;
    case AddNext: return guarded<step_add_next>;
    case AddLast: return guarded<step_add_last>;
    case Unary: return guarded<step_unary>;
    case Compare: return guarded<step_compare>;
    case Len: return guarded<step_len>;
    case ToInt: return guarded<step_to_int>;
    case ToFloat: return guarded<step_to_float>;
    case ToStr: return guarded<step_to_str>;
    case Ord: return guarded<step_ord>;
    case Min: return guarded<step_extreme<CompareOp::Less>>;
    case Max: return guarded<step_extreme<CompareOp::Greater>>;
    case IsInstance: return guarded<step_is_instance>;
    case JumpIfIs: return guarded<step_jump_if_is>;
    case JumpIfIn: return guarded<step_jump_if_in>;
    case JumpIfTrue: return guarded<step_jump_if_true>;
    case RangeStart: return guarded<step_range_start>;
    case IterStart: return guarded<step_iter_start>;
    case JumpIfDict: return guarded<step_jump_if_dict>;
    case ForNext: return guarded<step_for_next>;
    case ForPair: return guarded<step_for_pair>;
    case SumAdd: return guarded<step_sum_add>;
    case SumEnd: return guarded<step_sum_end>;
    case GetItem: return guarded<step_get_item>;
    case SetItem: return guarded<step_set_item>;
    case GetSlice: return guarded<step_get_slice>;
    case GetAttribute: return guarded<step_get_attribute>;
    case SetAttribute: return guarded<step_set_attribute>;
    case LoadMethod: return guarded<step_load_method>;
    case LoadSuper: return guarded<step_load_super>;
    case MakeList: return guarded<step_make_list>;
    case MakeTuple: return guarded<step_make_tuple>;
    case Join: return guarded<step_join>;
    case Opcode::Helper: return guarded<step_helper>;
    case ListAppend: return guarded<step_list_append>;
    case Unpack: return guarded<step_unpack>;
    case Format: return guarded<step_format>;
    case Call: return guarded<step_call>;
    case MakeGenerator: return guarded<step_make_generator>;
    case Delegate: return guarded<step_delegate>;
    case Opcode::Step: return guarded<step_step>;
    default: return nullptr;
  }
}

}  // namespace

constexpr std::array<GeneralStep, kOpcodeCount> kGeneralSteps = [] {
  std::array<GeneralStep, kOpcodeCount> steps{};
  for (int i = 0; i < kOpcodeCount; ++i) steps[i] = general_step(static_cast<Opcode>(i));
  return steps;
}();

Ref plain_slice(Value container, Value lower, Value upper) {
  const int64_t length = container.is<Str>() ? container.as<Str>()->length : container.as<List>()->size;
  const size_t start = clamp_bound(lower, length, 0);
  const size_t stop = std::max(start, clamp_bound(upper, length, length));
  if (container.is<Str>()) return rt::str_substring(container.as<Str>(), start, stop);
  return rt::make_list(container.as<List>()->span().subspan(start, stop - start));
}

rt::Failure raise_not_defined(Str* name) {
  return rt::raise_name_error(rt::name_error, name, {"name '", name, "' is not defined"});
}

rt::Failure raise_unbound(Str* name, VariableKind kind) {
  constexpr std::string_view kNoValue = "' where it is not associated with a value";
  if (kind == VariableKind::Local)
    return raise(rt::unbound_local_error, {"cannot access local variable '", name, kNoValue});
  if (kind == VariableKind::Free) {
    return rt::raise_name_error(rt::name_error, name,
                                {"cannot access free variable '", name, kNoValue, " in enclosing scope"});
  }
  if (rt::cpython_module_has("builtins", rt::to_utf8(name))) return rt::raise_gap({"the builtin `", name, "`"});
  return raise_not_defined(name);
}

}  // namespace eml::vm
