#include "jit/feedback/profile.h"

#include <algorithm>

#include "runtime/core/prelude.h"
#include "runtime/object/special_methods.h"
#include "runtime/object/type_details.h"
#include "vm/bytecode/helpers.h"
#include "vm/interpreter/calls.h"

namespace eml::jit {
namespace {

constexpr uint8_t kRunsToWatch = 40;

void warm_up_callee(Value function) {
  if (!function.is_exactly<vm::Function>()) return;
  Code* code = function.as<vm::Function>()->code;
  vm::need_body(code);
  warm_up(code);
}

void warm_up_method(Value receiver, rt::Str* name) {
  if (const Value* method = rt::find_in_type(rt::type_of(receiver), name)) warm_up_callee(*method);
}

std::optional<SeenCallee> identify(Value callee) {
  using enum SeenCallee::Kind;
  const bool is_bound = callee.is_exactly<rt::BoundMethod>();
  if (const Value inner = is_bound ? callee.as<rt::BoundMethod>()->function.get() : callee;
      inner.is_exactly<vm::Function>()) {
    const auto* function = inner.as<vm::Function>();
    warm_up_callee(inner);
    return SeenCallee{is_bound ? BoundFunction : Function,
                      function->defaults ? function->defaults.as<rt::Tuple>()->size : 0,
                      function->code->profile->handle};
  }
  if (callee.is<Type>()) {
    SeenCallee seen{Class};
    seen.type.note(callee.as<Type>());
    if (const vm::Function* initializer = vm::plain_initializer(callee.as<Type>())) warm_up_callee(initializer);
    warm_up_callee(creator_of(callee.as<Type>()));
    return seen;
  }
  if (callee.is<rt::Instance>()) {
    SeenCallee seen{Instance};
    seen.type.note(callee.object()->type);
    warm_up_method(callee, EML_NAME("__call__"));
    return seen;
  }
  if (!callee.is_exactly<rt::Builtin>()) return {};
  const auto* builtin = callee.as<rt::Builtin>();
  if (!builtin->receiver) return SeenCallee{.kind = Builtin, .builtin = callee};
  SeenCallee seen{.kind = BoundBuiltin, .definition = builtin->definition};
  if (builtin->owner != nullptr) seen.type.note(builtin->owner);
  return seen;
}

void note_callee(CallFeedback& call, Value callee) {
  std::optional<SeenCallee> seen = identify(callee);
  const auto is_same = [&](const SeenCallee& other) {
    return other.kind == seen->kind && other.code == seen->code && other.type.only() == seen->type.only() &&
           other.builtin.get() == seen->builtin.get() && other.definition == seen->definition;
  };
  if (seen && std::any_of(call.callees.begin(), call.callees.end(), is_same)) return;
  if (seen && call.callees.size() < CallFeedback::kMostCallees) return call.callees.push_back(std::move(*seen));
  const bool is_function = seen && seen->kind <= SeenCallee::Kind::BoundFunction;
  (is_function ? call.has_other_functions : call.has_other_callees) = true;
}

void note_subject(Feedback& feedback, Value subject) {
  if ((type_set_of(subject) & (kInstance | kOtherObject)) != 0) feedback.subject.note(subject.object()->type);
}

CallFeedback& note_arguments(Feedback& feedback, const Value* arguments, size_t count) {
  if (!feedback.call) feedback.call = std::make_unique<CallFeedback>();
  for (size_t i = 0; i < std::min(count, CallFeedback::kMostArguments); ++i)
    feedback.call->arguments[i] |= type_set_of(arguments[i]);
  return *feedback.call;
}

void note_named(CallFeedback& call, Value object, Value name) {
  rt::Shape* shape = object.is<rt::Instance>() ? object.as<rt::Instance>()->shape() : nullptr;
  call.has_other_shapes |= shape == nullptr || (call.shape != nullptr && call.shape != shape);
  call.shape = shape;
  constexpr uint32_t kLongestName = 64;
  call.has_other_names |= name.as<rt::Str>()->length > kLongestName || (call.name && call.name.get() != name);
  if (!call.has_other_names) call.name = name;
}

void observe_call(Feedback& feedback, const Value* window, size_t count) {
  CallFeedback& call = note_arguments(feedback, window + 1, count + 1);
  call.head |= window[0].is_object() ? type_set_of(window[0]) : kAbsent;
  if (count != 0) note_subject(feedback, window[2]);
  const Value* callee = window + (window[0].is_object() ? 0 : 1);
  note_callee(call, *callee);
  const Value* end = window + 2 + count;
  if (end - callee > 2 && callee[2].is_exactly<rt::Str>()) note_named(call, callee[1], callee[2]);
  if (count == 1 && *callee == vm::known_builtin(vm::KnownBuiltin::Len)) warm_up_method(window[2], EML_NAME("__len__"));
}

void observe_iterator(Feedback& feedback, Value source) {
  if (type_set_of(source) != kOtherObject) return;
  CallFeedback& call = note_arguments(feedback, nullptr, 0);
  std::vector<IteratorPart> parts = parts_of_iterator(source);
  call.has_other_iterators |= parts.empty() || (!call.iterator.empty() && call.iterator != parts);
  call.iterator = std::move(parts);
}

void observe_loop(Code* code, const vm::Entry& entry, const Value* registers) {
  std::vector<TypeSet>& seen = code->profile->of(entry).registers;
  seen.resize(static_cast<size_t>(entry.saved));
  for (size_t i = 0; i < seen.size(); ++i) seen[i] |= type_set_of(registers[i]);
}

void observe_subject(Feedback& feedback, const Instruction& instruction, Value subject) {
  note_subject(feedback, subject);
  rt::Str* name = subject.is<rt::Instance>() ? special_name_of(instruction) : nullptr;
  if (name != nullptr) warm_up_method(subject, name);
}

void observe_operator(Feedback& feedback, const Instruction& instruction, Value left, Value right) {
  const Opcode opcode = instruction.opcode();
  if (left.is_small() && right.is_small() && opcode >= Opcode::Add && opcode <= Opcode::ShiftLeft) {
    const int64_t x = left.as_small();
    const int64_t y = right.as_small();
    int64_t result = opcode == Opcode::Add ? x + y : opcode == Opcode::Subtract ? x - y : 0;
    const bool scales = opcode == Opcode::Multiply || (opcode == Opcode::ShiftLeft && y >= 0);
    const int64_t factor = opcode == Opcode::Multiply ? y : int64_t{1} << std::clamp<int64_t>(y, 0, 62);
    feedback.overflows |= (scales && __builtin_mul_overflow(x, factor, &result)) || !Value::fits_small(result);
  }
  const bool is_reflected =
      !left.is_object() && right.is<rt::Instance>() && opcode >= Opcode::Add && opcode <= Opcode::MatMul;
  note_subject(feedback, is_reflected ? right : left);
  if (is_reflected) warm_up_method(right, rt::special(rt::Slot::Reflected, vm::binary_op_of(opcode)).name());
  if (!left.is_object() || !left.object()->type->is_class) return;
  feedback.has_unlike_operands |= right.is_object() && right.object()->type != left.object()->type;
  if (rt::Str* name = special_name_of(instruction)) warm_up_method(left, name);
}

void observe_helper(Feedback& feedback, vm::Helper helper, const Value* arguments, size_t count) {
  using enum vm::Helper;
  CallFeedback& call = note_arguments(feedback, arguments, count);
  if (helper == CallSpread || helper == Exit) note_callee(call, arguments[0]);
  if (helper == BindExit || helper == Enter) note_subject(feedback, arguments[0]);
  if (helper == Enter) warm_up_method(arguments[0], EML_NAME("__enter__"));
}

void observe_operands(Code* code, const Instruction& instruction, const Value* registers, Feedback& feedback) {
  const std::array operands = {instruction.a, instruction.b, instruction.c};
  const auto operand = [&](size_t i) { return vm::read_operand(registers, code->constants, operands[i]); };
  const auto note_run = [&](int32_t first, size_t count) {
    for (size_t i = 0; i < count; ++i) feedback.operands[i] |= type_set_of(registers[static_cast<size_t>(first) + i]);
  };
  const std::array<Role, 3>& roles = roles_of(instruction.opcode());
  for (size_t i = 0; i < operands.size(); ++i) {
    if (roles[i] == Role::Read) feedback.operands[i] |= type_set_of(operand(i));
  }
  switch (instruction.opcode()) {
    using enum Opcode;
    case Loop: return observe_loop(code, code->entries[static_cast<size_t>(instruction.c)], registers);
    case Call: return observe_call(feedback, registers + instruction.b, instruction.d);
    case Helper:
      return observe_helper(feedback, static_cast<vm::Helper>(instruction.d), registers + instruction.b,
                            static_cast<size_t>(instruction.c));
    case RangeStart: return note_run(instruction.a, 3);
    case IterStart:
    case SumAdd: return note_run(instruction.a, 1);
    case AddNext: return note_run(instruction.a, 2);
    case ForNext: observe_subject(feedback, instruction, registers[instruction.b]); [[fallthrough]];
    case ForPair: observe_iterator(feedback, registers[instruction.b]); [[fallthrough]];
    case SumEnd: return note_run(instruction.b, 1);
    case AddLast: return note_run(instruction.b, 2);
    case SetItem: return observe_operator(feedback, instruction, operand(0), operand(1));
    case JumpIfIn: return observe_operator(feedback, instruction, operand(2), operand(1));
    case Unary:
    case Unpack:
    case JumpIfTrue: return observe_subject(feedback, instruction, operand(1));
    case GetAttribute:
      return warm_up_callee(vm::quick_getter(code->attributes[static_cast<size_t>(instruction.c)], operand(1)));
    default:
      if (roles[1] == Role::Read && roles[2] == Role::Read)
        observe_operator(feedback, instruction, operand(1), operand(2));
  }
}

}  // namespace

void SeenClass::note(Type* type) {
  if (shape_ == nullptr || shape_->type == nullptr) shape_ = rt::details_of(type).shapes.front();
  is_mixed_ |= shape_->type != type;
}

Profile::Profile(Code* code)
    : handle(std::make_shared<Code*>(code)),
      instructions(code->instructions.size()),
      entries(code->entries.size() + 1) {
  memory.set(instructions.size() * sizeof(Feedback));
}

Profile& warm_up(Code* code) {
  if (code->profile == nullptr) {
    code->profile = new Profile(code);
    for (uint32_t position = 0; position < code->instructions.size(); ++position) watch(code, position);
  }
  return *code->profile;
}

void watch(Code* code, uint32_t position) {
  code->instructions[position].code |= Instruction::kWatched;
  code->profile->instructions[position].runs_to_watch = kRunsToWatch;
}

uint32_t knowledge_of(Origin origin) {
  const Code* code = origin.frame->code;
  const Feedback& feedback = code->profile->instructions[origin.position];
  const Instruction& instruction = code->instructions[origin.position];
  uint32_t knowledge = feedback.operands[0] + feedback.operands[1] + feedback.operands[2] +
                       feedback.subject.is_mixed() + feedback.has_unlike_operands + feedback.overflows +
                       feedback.passes_exception + (feedback.raised.only() != nullptr);
  if (const CallFeedback* call = feedback.call.get()) {
    knowledge += static_cast<uint32_t>(call->callees.size()) + call->has_other_functions + call->has_other_callees +
                 call->head + call->has_other_shapes + call->has_other_names + call->has_other_iterators;
    for (const TypeSet types : call->arguments) knowledge += types;
  }
  if (instruction.opcode() >= Opcode::GetAttribute && instruction.opcode() <= Opcode::LoadSuper) {
    const vm::AttributeSite& site = code->attributes[static_cast<size_t>(instruction.c)];
    knowledge += site.other_count + site.is_megamorphic;
  } else if (instruction.opcode() == Opcode::Loop) {
    for (const TypeSet types : code->profile->entries[static_cast<size_t>(instruction.c)].registers) knowledge += types;
  }
  return knowledge;
}

bool is_compiled_handler(const Code& code, const vm::Handler& handler) {
  const Feedback& first = code.profile->instructions[handler.target];
  return first.reached && !first.has_failed;
}

Value creator_of(Type* type) {
  const Value* method = type->is_class ? rt::find_in_type(type, EML_NAME("__new__")) : nullptr;
  if (method == nullptr || rt::type_of(*method) != &rt::staticmethod_type) return Value::absent();
  const Value function = method->as<rt::MethodWrapper>()->function;
  return function.is_exactly<vm::Function>() ? function : Value::absent();
}

rt::Str* special_name_of(const Instruction& instruction) {
  using rt::Slot;
  const Opcode opcode = instruction.opcode();
  if (opcode >= Opcode::Add && opcode <= Opcode::MatMul)
    return rt::special(Slot::Binary, vm::binary_op_of(opcode)).name();
  if (opcode >= Opcode::JumpIfLess && opcode <= Opcode::JumpIfGreaterEqual)
    return rt::special(Slot::Compare, vm::comparison_of(opcode)).name();
  switch (opcode) {
    case Opcode::Compare: return rt::special(Slot::Compare, instruction.d).name();
    case Opcode::Unary: return rt::special(Slot::Unary, instruction.d).name();
    case Opcode::GetItem: return EML_NAME("__getitem__");
    case Opcode::SetItem: return EML_NAME("__setitem__");
    case Opcode::JumpIfIn: return EML_NAME("__contains__");
    case Opcode::JumpIfTrue: return EML_NAME("__bool__");
    case Opcode::ForNext: return EML_NAME("__next__");
    default: return nullptr;
  }
}

void observe_exception(vm::Frame* frame) noexcept {
  Feedback& feedback = frame->code->profile->instructions[frame->code->index_of(frame->position)];
  const auto* exception = rt::state.exception.as<rt::Exception>();
  feedback.exceptions += feedback.exceptions != UINT16_MAX ? 1 : 0;
  try {
    exception->traceback ? void(feedback.passes_exception = true) : feedback.raised.note(exception->type);
  } catch (const std::bad_alloc&) {
    feedback.passes_exception = true;  // knowing less only costs speed
  }
}

void observe(vm::Frame* frame, Instruction* instruction) noexcept {
  Code* code = frame->code;
  Feedback* feedback = code->profile != nullptr ? &code->profile->instructions[code->index_of(instruction)] : nullptr;
  if (feedback == nullptr || --feedback->runs_to_watch == 0) instruction->code &= ~Instruction::kWatched;
  if (feedback == nullptr) return;
  feedback->reached = true;
  try {
    observe_operands(code, *instruction, frame->registers(), *feedback);
  } catch (const std::bad_alloc&) {
    feedback->has_failed = true;  // knowing less only costs speed
  }
}

}  // namespace eml::jit
