// Calls that can run anything, and the ends of frames.
#include "jit/build/builder.h"

namespace eml::jit {
namespace {

TypeSet result_of(vm::Helper helper) {
  switch (helper) {
    using enum vm::Helper;
    case MakeDict: return kDict;
    case MakeSet: return kSet;
    case UnpackStarred:
    case ListToTuple: return kTuple;
    case DeleteItem:
    case DeleteAttribute:
    case SetAdd:
    case SetUpdate:
    case ListExtend:
    case DictUpdate:
    case MergeKeywords: return kNone;
    case Iterate: return kHolders;
    default: return kAnyValue;
  }
}

}  // namespace

Node* Builder::run(const Routine* routine, TypeSet types, std::span<Node* const> inputs) {
  if (!is_reachable()) return absent();
  EML_ASSERT(!has_called_);
  Node* node = make_call(routine, types, inputs);
  flush_globals();
  node->state = state();
  has_called_ = true;
  append(node);
  // A general step has handed its registers to the frame, where a handler could not find them.
  if (routine->address != reinterpret_cast<const void*>(run_step)) return catch_failure(node);
  expect_to_leave();
  return node;
}

// The step finds its operands in the frame. What it may change is handed over with its count, and taken back after.
void Builder::run_general_step() {
  if (!is_reachable()) return;
  const Instruction& current = instruction();
  std::vector<std::pair<int32_t, Access>> uses;
  for_each_access(code(), current, [&](int32_t index, Access access) {
    if (index >= code().frame_size || is_resident(slot_of(index))) return;
    const bool steps = current.opcode() == Opcode::ForNext || current.opcode() == Opcode::ForPair;
    if (steps && index == current.b + (read(current.b)->types == kSmall ? 1 : 0) &&
        (read(current.b)->types == kSmall || (read(current.b)->types & kSmall) == 0))
      access = Access::Reads;
    const auto known = std::find_if(uses.begin(), uses.end(), [&](const auto& use) { return use.first == index; });
    known != uses.end() ? void(known->second = std::max(known->second, access))
                        : void(uses.emplace_back(index, access));
  });
  for (const auto& [index, access] : uses) set_slot(slot_of(index), tagged(read(index)));
  flush_globals();
  const auto place_of = [&](int32_t index) {
    return Place{frame_address(), kFrameRegisters + index * kWordBytes, kVolatile};
  };
  const auto fill = [&](size_t offset, Node* value, Width width = Width::Word) {
    store({frame_address(), static_cast<int32_t>(offset), kVolatile, nullptr, width}, value);
  };
  if (!is_root()) {
    fill(offsetof(vm::Frame, code), graph_.pointer(&code()));
    const bool has_path = (current.opcode() >= Opcode::Add && current.opcode() <= Opcode::AddLast && current.d != 0);
    if (has_path || current.opcode() <= Opcode::LoadClosure || current.opcode() == Opcode::MakeGenerator)
      fill(offsetof(vm::Frame, function), function(), Width::Object);
  }
  if (!is_root() && current.opcode() == Opcode::MakeGenerator) {
    fill(offsetof(vm::Frame, position), graph_.pointer(&current));
    fill(offsetof(vm::Frame, native_site), graph_.word(0));
  }
  for (const auto& [index, access] : uses) {
    Node* stored = store(place_of(index), read(index));
    access == Access::Reads ? void(stored->flags |= Node::kLent) : set_slot(slot_of(index), nullptr);
  }
  Node* jumps =
      run(routine("run_step", run_step, Routine::Manner::RunsCode), kBool, {frame_address(), graph_.pointer(&current)});
  for (const auto& [index, access] : uses) {
    if (access == Access::Reads) continue;
    set_slot(slot_of(index), access == Access::Consumes ? absent() : load(place_of(index), kAnyType, Node::kOwned));
  }
  if (!can_jump(current)) return finish();
  Path jumping;
  branch(!truth_of_bool(jumps), jumping);
  finish();
  path_ = std::move(jumping);
  has_called_ = true;
  finish_at(origin_.position + static_cast<uint32_t>(current.a));
}

// The three calls of a `with` statement whose block raises nothing.
void Builder::attempt_with(vm::Helper helper, const std::vector<Node*>& arguments) {
  if (helper == vm::Helper::Exit) {
    Node* none = constant(Value::none());
    if (arguments[1]->types == kNone) call_anything(arguments[0], {{none, none, none}}, false);
    return;
  }
  if (!arguments[1]->is_constant() || arguments[1]->value().is_true()) return;  // it is asynchronous
  Type* type = feedback().subject.only();
  const bool enters = helper == vm::Helper::Enter;
  const Value method = assumed_method(type, enters ? EML_NAME("__enter__") : EML_NAME("__exit__"));
  if (method.is_absent()) return;
  attempt(true, [&] {
    Node* manager = check_class(arguments[0], type);
    if (!enters) return finish(new_bound_method(constant(method), manager));
    call_function(constant_target(method), {{manager}}, Continuation::Write);
  });
}

void Builder::lower_helper() {
  using enum vm::Helper;
  const auto helper = static_cast<vm::Helper>(instruction().d);
  std::vector<Node*> values = read_run(instruction().b, instruction().c);
  const TypeSet seen = feedback().call && !values.empty() ? expected(feedback().call->arguments[0], values[0]) : 0;
  const auto take_all = [&](size_t from) {
    std::for_each(values.begin() + static_cast<ptrdiff_t>(from), values.end(), [&](Node* value) { moved(value); });
    return std::vector(values.begin() + static_cast<ptrdiff_t>(from), values.end());
  };
  if (helper == CallSpread) lower_spread_call();
  if (helper == SwapHandled || helper == ExceptionMatches) attempt_handling(helper, values);
  if (helper == BindExit || helper == Enter || helper == Exit) attempt_with(helper, values);
  if (helper == MakeDict || helper == MergeKeywords || helper == ListExtend || helper == ListToTuple)
    attempt_gathering(helper, values);
  if (helper == FillDict && values[0]->is_constant()) return finish(new_dict(values[0]->value(), take_all(1)));
  if (helper == MakeSlice)
    return finish(make_new({.name = "slice", .types = kOtherObject, .make = make_slice_from}, take_all(0)));
  if (helper == UnpackStarred) attempt_starred(values, seen);
  if (helper == Length) attempt_length(values[0], seen);
  if (helper == IterateLazily)
    for_types(seen, kList | kTuple | kStr | kRange, [&](TypeSet type) { finish(moved(check_types(values[0], type))); });
  if (!is_reachable()) return;
  values = read_run(instruction().b, instruction().c);
  values.insert(values.begin(),
                {graph_.pointer(reinterpret_cast<const void*>(vm::kHelpers[instruction().d])), graph_.word(0)});
  finish(run(EML_RUNS(call_native, 2), result_of(helper), values));
}

void Builder::lower_return() {
  if (!is_root()) return return_to_caller(second());
  if (!unit_.is_call) return hand_back();
  std::vector<Node*> values = {tagged(second())};
  flush_globals();
  for (int32_t index = code().frame_size; index-- > 0;) {
    if ((read(index)->types & kHolders) != 0) values.push_back(read(index));
  }
  end_block(Op::Return, values);
}

// Leaves the unit's own frame as the interpreter would have it at this instruction.
void Builder::store_registers() {
  for (const int32_t index : unit_.taken) set_slot(slot_of(index), tagged(read(index)));
  flush_globals();
  const auto fill = [&](int32_t offset, Node* value, Width width) {
    store({frame_address(), offset, kVolatile, nullptr, width}, value);
  };
  for (const int32_t index : unit_.taken) {
    const bool is_yielded = instruction().opcode() == Opcode::Yield && index == instruction().b &&
                            instruction().has(Instruction::kConsumeB);
    fill(kFrameRegisters + index * kWordBytes, is_yielded ? absent() : read(index), Width::Value);
  }
  fill(offsetof(vm::Frame, position), graph_.pointer(&instruction()), Width::Word);
  fill(offsetof(vm::Frame, native_site), graph_.word(0), Width::Word);
}

void Builder::lower_suspension() {
  if (!is_root() || unit_.is_call) return leave(Reason::Leave);
  Node* result = instruction().opcode() == Opcode::Yield ? tagged(second()) : constant(Value::none());
  store_registers();
  end_block(Op::Return, {&result, 1});
}

// The usual end of a loop's or a generator's unit, which is quicker than an exit.
void Builder::hand_back() {
  constexpr size_t kMostStored = 32;
  if (unit_.taken.size() > kMostStored || instruction().opcode() == Opcode::Yield) return leave(Reason::Leave);
  store_registers();
  Node* end = graph_.make(Op::Return, Form::Nothing, 0, {constant(Value::none())});
  end->immediate = reinterpret_cast<int64_t>(&instruction());
  append(end);
  path_.block = nullptr;
}

}  // namespace eml::jit
