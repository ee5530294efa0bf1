#include "vm/interpreter/steps.h"

#include "runtime/core/native.h"
#include "vm/bytecode/helpers.h"
#include "vm/interpreter/calls.h"
#include "vm/objects/generator.h"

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

Flow step_make_cell(const Step& step) { return step.write(rt::make_cell(step.a())); }

Flow step_store_cell(const Step& step) {
  step.a().as<Cell>()->value = step.b();
  return step.done(Ok{});
}

Flow step_store_free(const Step& step) {
  step.frame->function->cell_value(step.instruction.c) = step.b();
  return step.done(Ok{});
}

Flow step_load_closure(const Step& step) { return step.write(step.frame->function->cells()[step.instruction.c]); }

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

Flow step_jump_if_compares(const Step& step) {
  return step.branch(rt::compare_truth(comparison_of(step.instruction.opcode()), step.b(), step.c()));
}

Flow step_jump_if_is(const Step& step) { return step.branch(step.b() == step.c()); }
Flow step_jump_if_true(const Step& step) { return step.branch(rt::is_truthy(step.b())); }
Flow step_jump_if_builtin(const Step& step) { return step.branch(step.b() == core.known_builtins[step.instruction.d]); }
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

AttributeSite& site_of(const Step& step) { return step.code->attributes[step.instruction.c]; }

Flow step_get_attribute(const Step& step) { return step.write(load_attribute(site_of(step), step.b())); }
Flow step_set_attribute(const Step& step) { return step.done(store_attribute(site_of(step), step.a(), step.b())); }

Flow fill_window(const Step& step, Callee callee) {
  if (!callee.function) return Flow::Raise;
  step.consume();
  if (!callee.self) std::swap(callee.function, callee.self);
  replace(step.registers[step.instruction.a], callee.function.take());
  replace(step.registers[step.instruction.a + 1], callee.self.take());
  return Flow::Next;
}

Flow step_load_method(const Step& step) { return fill_window(step, load_method(site_of(step), step.b())); }

Flow step_load_super(const Step& step) {
  return fill_window(step, load_super(site_of(step), step.a(), step.registers[step.instruction.a + 1]));
}

Flow step_make_function(const Step& step) {
  Ref& child = step.code->children[step.instruction.c];
  if (child.as<Code>()->space.get() != step.code->space.get())
    child = link_code(child.as<Code>(), step.code->linked_space());
  const uint32_t parts = step.instruction.d;
  Value* part = step.registers + step.instruction.b;
  Ref made = make_function(child.as<Code>(), part + std::popcount(parts));
  auto* function = made.as<Function>();
  if ((parts & kDefaults) != 0) function->defaults = *part++;
  if ((parts & kKeywordDefaults) != 0) function->keyword_defaults = *part++;
  if ((parts & kAnnotate) != 0) function->annotate = *part++;
  step.consume_run(step.instruction.b, std::popcount(parts) + function->code->cell_count);
  return step.write(std::move(made));
}

Flow step_call(const Step& step) {
  Value* const window = step.registers + step.instruction.b;
  const PreparedCall call = prepare_call(window, &step.instruction, step.code);
  return step.write(Ref::adopt(call.function != nullptr ? finish_call(window, run_call(call.function)) : call.result));
}

Flow step_make_generator(const Step& step) { return step.write(make_generator(step.frame)); }

Flow step_step(const Step& /*step*/) {
  if (--state.steps_left >= 0) return Flow::Next;
  return raising(raise(rt::step_limit_exceeded, {"the program did not finish in ", core.options.max_steps, " steps"}));
}

template <Flow (*Run)(const Step&)>
Flow guarded(Frame* frame, const Instruction* instruction) noexcept {
  try {
    return Run({frame->registers(), *instruction, frame->code, frame});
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
    case LoadFree: return guarded<step_load_free>;
    case StoreFree: return guarded<step_store_free>;
    case LoadClosure: return guarded<step_load_closure>;
    case JumpIfBuiltin: return guarded<step_jump_if_builtin>;
    case MakeFunction: return guarded<step_make_function>;
    case Add: return guarded<step_add>;
    case AddItem: return guarded<step_add_item>;
    case AddFirst: return guarded<step_add_first>;
    case AddNext: return guarded<step_add_next>;
    case AddLast: return guarded<step_add_last>;
    case Unary: return guarded<step_unary>;
    case Compare: return guarded<step_compare>;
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

}  // namespace eml::vm
