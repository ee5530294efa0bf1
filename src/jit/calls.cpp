// Calls: inlined, straight to other machine code, or into the runtime. Also returning and yielding.
#include "vm/calls.h"

#include <algorithm>

#include "jit/executable.h"
#include "jit/runtime_calls.h"
#include "jit/translator.h"

namespace eml::jit {
namespace {

constexpr size_t kMostInlined = 70;
constexpr size_t kMostInlinedAgain = 30;  // for a function that loops or is already running
constexpr size_t kInliningBudget = 700;
constexpr int32_t kMostSlots = 4000;
constexpr int32_t kScratchSlots = 4;

}  // namespace

void Translator::call() {
  const Instruction& current = instruction();
  const int32_t window = slot(current.b);
  Cases cases;
  const Use head = use_of(window);
  const TypeSet known = types_of(head);
  const bool is_certain = is_within(known, kObjects) || (known & kObjects) == 0;
  const TypeSet heads = is_certain ? known : feedback().operands[0].types;
  const bool has_self = (heads & kObjects) != 0;
  if (!is_certain) {
    if (!is_hopeful() || heads == 0 || (has_self && !is_within(heads, kObjects))) return run_general();
    test_object(gp(head));
    a.j(has_self ? CondCode::kNZ : CondCode::kZ, miss());
    at(head.slot).types = has_self ? kObjects : kAbsent;
  }
  const CallShape shape{window, window + (has_self ? 1 : 2), current.d + (has_self ? 1 : 0),
                        current.c != 0 ? code().constants[current.c].as<rt::Tuple>() : nullptr};
  const Use callee = use_of(shape.callee());
  if (callee.is_constant()) {
    add_call_case(cases, shape,
                  callee.constant.is_exactly<vm::Function>() ? vm::disguise(callee.constant.as<vm::Function>()->code)
                                                             : callee.constant);
  } else {
    for (const Value seen : feedback().callees) add_call_case(cases, shape, seen);
    const bool met_functions =
        std::any_of(feedback().callees.begin(), feedback().callees.end(), [](Value seen) { return seen.is_small(); });
    if (feedback().has_other_callees && met_functions && shape.names == nullptr)
      cases.add({}, [=, this] { call_any_function(shape); });
    if (feedback().has_other_callees) cases.add({}, [=, this] { call_native(shape, nullptr); });
  }
  choose(cases);
}

void Translator::add_call_case(Cases& cases, const CallShape& shape, Value callee) {
  const auto function = [=, this] { return use_of(shape.callee()); };
  if (callee.is_small()) {
    Code* target = vm::undisguise<Code>(callee);
    if (types_of(function()) == kSmall || !plan_binding(shape, *target, function(), nullptr)) {
      cases.is_open = true;
      return;
    }
    cases.add({}, [=, this] {
      require(function(), kFunction);
      if (!function().is_constant()) {
        compare_with(field(gp(function()), kFunctionCode), callee.bits());
        a.jne(miss());
      }
      bind_arguments(shape, *target, function());
      call_function(shape, target, false);
    });
    return;
  }
  const vm::Function* initializer =
      callee.is_exactly<Type>() && shape.first == shape.window + 2 ? vm::plain_initializer(callee.as<Type>()) : nullptr;
  const CallShape with_self{shape.window, shape.window + 1, shape.count + 1, shape.names};
  if (initializer != nullptr && plan_binding(with_self, *initializer->code, {.constant = initializer}, nullptr)) {
    cases.add({}, [=, this] {
      require_unchanged_classes();
      require_value(function(), callee);
      construct(with_self, callee.as<Type>(), rt::keep_forever(initializer));
    });
    return;
  }
  add_character_method_case(cases, shape, callee);
  cases.add({}, [=, this] {
    require_value(function(), callee);
    const auto* builtin = callee.is_exactly<rt::Builtin>() ? callee.as<rt::Builtin>() : nullptr;
    if (builtin != nullptr &&
        !vm::fits_convention(builtin, static_cast<size_t>(shape.positional()), shape.names != nullptr))
      builtin = nullptr;
    if (builtin != nullptr && builtin->type == &rt::method_descriptor_type) {
      const Type* receiver = class_of(use_of(shape.first));
      if (receiver == nullptr || !rt::is_subtype(receiver, builtin->owner)) builtin = nullptr;
    }
    if (builtin == nullptr || !call_intrinsic(*builtin)) call_native(shape, builtin);
  });
}

void Translator::construct(const CallShape& shape, Type* type, Value initializer) {
  // The cell's size is fixed here, so the layout must not have outgrown it.
  a.mov(rax, asmjit::imm(&type->size_class_now));
  a.cmp(x86::byte_ptr(rax), type->size_class_now);
  a.jne(trust_.speculates ? leave(ExitReason::ClassChanged, position()) : miss());
  const Gp instance = new_gp();
  allocate(instance, type, rt::Kind::Instance, type->size_class_now);
  for (size_t offset = kInstanceOverflow; offset < type->size_class_now * rt::kCellUnit; offset += sizeof(Value)) {
    store_constant(field(instance, offset), Value::absent());
  }
  define(shape.window, instance, kInstance, true);
  at(shape.window).type = type;
  vacate(shape.first);
  copy(shape.first, {shape.window});
  Code* target = initializer.as<vm::Function>()->code;
  bind_arguments(shape, *target, {.constant = initializer});
  call_function(shape, target, true);
}

// Finds each parameter's value: a constant, or a Use whose slot is the argument's. False if the runtime must bind them.
bool Translator::plan_binding(const CallShape& shape, const Code& callee, Use function, std::vector<Use>* plan) {
  if (callee.has_varargs || callee.has_varkeywords || shape.positional() > callee.positional_count) return false;
  std::vector<Use> sources(static_cast<size_t>(callee.parameter_count()));
  for (int32_t i = 0; i < shape.count; ++i) {
    auto position = static_cast<size_t>(i);
    if (i >= shape.positional()) {
      const auto& names = callee.parameter_names;
      const auto* name = shape.names->items()[i - shape.positional()].as<rt::Str>();
      position = static_cast<size_t>(std::find(names.begin() + callee.positional_only_count, names.end(), name) -
                                     names.begin());
    }
    if (position == sources.size() || !sources[position].is_constant()) return false;
    sources[position].slot = shape.first + i;
  }
  const vm::Function* known = function.is_constant() ? function.constant.as<vm::Function>() : nullptr;
  for (int32_t i = 0; i < callee.parameter_count(); ++i) {
    if (!sources[i].is_constant()) continue;
    const rt::Tuple* defaults = known != nullptr && known->defaults ? known->defaults.as<rt::Tuple>() : nullptr;
    const int64_t from_end = callee.positional_count - i;
    if (defaults == nullptr || from_end <= 0 || from_end > defaults->size) return false;
    sources[i].constant = defaults->items()[defaults->size - from_end];
  }
  if (plan != nullptr) *plan = std::move(sources);
  return true;
}

void Translator::bind_arguments(const CallShape& shape, const Code& callee, Use function) {
  std::vector<Use> plan;
  plan_binding(shape, callee, function, &plan);
  const int32_t aside_from = std::max(scratch(), shape.first + callee.bound_count);
  for (int32_t i = shape.positional(); i < shape.count; ++i) move(aside_from + i, shape.first + i);
  // Dead temporaries hold no counts.
  for (int32_t index = shape.first + shape.count; index < std::min(aside_from, slot_count()); ++index) {
    at(index).owned = false;
    vacate(index);
  }
  for (int32_t i = shape.positional(); i < callee.parameter_count(); ++i) {
    plan[i].is_constant() ? copy(shape.first + i, plan[i])
                          : move(shape.first + i, aside_from + plan[i].slot - shape.first);
  }
  if (!function.is_constant()) function = use_of(shape.callee());
  for (int32_t i = 0; i < callee.cell_count; ++i) {
    const int32_t place = shape.first + callee.parameter_count() + i;
    if (function.is_constant()) {
      copy(place, {.constant = function.constant.as<vm::Function>()->cells()[i]});
      continue;
    }
    unlock();
    const Gp closure = gp(function);
    const Gp cell = new_gp();
    a.mov(cell, field(closure, kFunctionCells + static_cast<size_t>(i) * sizeof(Value)));
    define(place, cell, kOtherObject, false);
  }
}

void Translator::call_function(const CallShape& shape, Code* callee, bool constructs) {
  if (should_inline(*callee)) return inline_frame(callee, shape.first, constructs);
  if (callee->call_target == nullptr) callee->call_target = stubs().counted_call;
  call_compiled(shape, callee->bound_count, [&] { a.mov(x86::rsi, asmjit::imm(callee)); }, constructs);
}

// For a call that goes to too many functions to list.
void Translator::call_any_function(const CallShape& shape) {
  require(use_of(shape.callee()), kFunction);
  a.mov(rax, field(gp(use_of(shape.callee())), kFunctionCode));
  a.cmp(x86::dword_ptr(rax, kCodeArity), shape.count);
  a.jne(miss());
  a.cmp(x86::qword_ptr(rax, kCodeCallTarget), 0);
  a.je(miss());
  call_compiled(
      shape, shape.count,
      [&] {
        load(x86::rsi, use_of(shape.callee()));
        a.mov(x86::rsi, field(x86::rsi, kFunctionCode));
      },
      false);
}

void Translator::call_compiled(const CallShape& shape, int32_t bound_count, FunctionRef<void()> load_code,
                               bool constructs) {
  for (int32_t index = shape.first; index < shape.first + bound_count; ++index) detach_aliases_of(index);
  for (int32_t index = shape.first; index < shape.first + bound_count; ++index) commit(index);
  before_call(true);
  load_code();
  for (int32_t index = shape.first; index < slot_count(); ++index) forget(index);
  a.sub(global(&rt::state.calls_left), frame().depth + 1);
  a.add(kFrame, shape.first * 8);
  a.call(x86::qword_ptr(x86::rsi, kCodeCallTarget));
  a.sub(kFrame, shape.first * 8);
  a.add(global(&rt::state.calls_left), frame().depth + 1);
  if (!constructs) {
    take_call_result(scratch());
    return finish();
  }
  a.cmp(rax, bits_of(Value::none()));
  const Label refused = a.newLabel();
  a.jne(refused);
  aside([&] {
    a.bind(refused);
    a.mov(x86::rdi, rax);
    call_anything(reinterpret_cast<const void*>(vm::refuse_initializer_result));
    a.jmp(leave(ExitReason::Raise, position()));
  });
  finish(use_of(shape.window));
}

// The callee only borrows its arguments, so an alias or a constant needs no count.
void Translator::call_native(const CallShape& shape, const rt::Builtin* builtin) {
  const Use callee = use_of(shape.callee());
  if (!callee.is_constant()) box(callee.slot);
  for (int32_t index = shape.first; index < shape.first + shape.count; ++index) {
    const Use argument = use_of(index);
    if (argument.slot == index || (!argument.is_constant() && at(argument.slot).unboxed)) {
      commit(index);
    } else if (argument.is_constant()) {
      store_constant(home(index), argument.constant);
    } else {
      load(rax, argument);
      a.mov(home(index), rax);
    }
  }
  before_call(false);
  builtin != nullptr ? static_cast<void>(a.mov(rcx, asmjit::imm(builtin->definition->function)))
                     : load(rcx, use_of(shape.callee()));
  a.lea(x86::rdi, home(shape.first));
  a.mov(x86::esi, shape.positional());
  a.mov(rdx, asmjit::imm(shape.names));
  call_anything(builtin != nullptr ? reinterpret_cast<const void*>(call_builtin)
                                   : reinterpret_cast<const void*>(call_value));
  take_call_result(scratch());
  finish();
}

bool Translator::should_inline(const Code& callee) const {
  if (callee.profile == nullptr || callee.is_generator || !callee.profile->instructions[0].reached) return false;
  if (frame().depth >= kMostInlineDepth || translated_ > kInliningBudget ||
      scratch(kScratchSlots) + callee.frame_size > kMostSlots)
    return false;
  int running = 0;
  for (const Frame* outer = &frame(); outer != nullptr; outer = outer->caller)
    running += outer->code == &callee ? 1 : 0;
  const std::vector<Feedback>& instructions = callee.profile->instructions;
  const auto size =
      static_cast<size_t>(std::count_if(instructions.begin(), instructions.end(),
                                        [&](const Feedback& one) { return one.reached || !trust_.skips_unreached; }));
  const bool repeats = running != 0 || !callee.profile->effects.loops().empty();
  // Inlining every branch of a tree walk into every other would multiply without end.
  const auto calls_many = [](const Feedback& one) { return one.callees.size() > 2; };
  if (calls_many(feedback()) && std::any_of(instructions.begin(), instructions.end(), calls_many)) return false;
  if (running != 0 && frame().depth != 0) return false;
  return size <= (repeats ? kMostInlinedAgain : kMostInlined);
}

bool Translator::can_inline_method(Value function, int32_t argument_count) const {
  if (!function.is_exactly<vm::Function>()) return false;
  const Code& callee = *function.as<vm::Function>()->code;
  return callee.positional_count == argument_count && callee.parameter_count() == argument_count &&
         should_inline(callee);
}

// For a getter or special method, whose frame goes above this one.
void Translator::inline_method(Value function, std::initializer_list<Use> arguments) {
  auto* method = rt::keep_forever(function).as<vm::Function>();
  const int32_t base = scratch(kScratchSlots);
  int32_t next = base;
  for (const Use argument : arguments) copy(next++, argument);
  for (int32_t i = 0; i < method->code->cell_count; ++i) copy(next++, {.constant = method->cells()[i]});
  inline_frame(method->code, base, false);
}

// Each of its returns completes the calling instruction, and goes on to the next.
void Translator::inline_frame(Code* callee, int32_t base, bool constructs) {
  Progress* const caller = progress_;
  Progress progress{.frame = &unit_.frames.emplace_back(Frame{&frame(), callee, base, frame().depth + 1, position()}),
                    .caller = caller,
                    .constructs = constructs};
  for (int32_t index = base + callee->bound_count; index < slot_count(); ++index) forget(index);
  at(progress.frame->end());
  misses_ = nullptr;
  translate_frame(progress);
  progress_ = caller;
}

// Those that hold no count go first, so that they are not given one for the sake of the others.
void Translator::release_frame() {
  for (int32_t index = frame().base; index < frame().end(); ++index) {
    if (!at(index).is(Form::Held)) forget(index);
  }
  for (const bool counted : {false, true}) {
    for (int32_t index = frame().end() - 1; index >= frame().base; --index) {
      if (counted || !at(index).needs_release()) vacate(index);
    }
  }
}

void Translator::return_from_frame() {
  const Use value = second();
  const bool is_loop = frame().caller == nullptr && unit_.entry->place == vm::Entry::Place::Loop;
  if (is_loop || (progress_->constructs && types_of(value) != kNone)) {
    a.jmp(leave(ExitReason::Leave, position()));
    reachable_ = false;
    return;
  }
  const Opcode called_by =
      frame().caller != nullptr ? frame().caller->code->instructions[frame().call].opcode() : Opcode::Call;
  if (called_by <= Opcode::MatMul && (types_of(value) & kOtherConstant) != 0) {
    a.cmp(gp(value), bits_of(Value::not_implemented()));
    a.je(leave(ExitReason::Leave, position()));
  }
  const int32_t result = std::max(scratch(), frame().caller != nullptr ? frame().caller->end() : 0);
  copy(result, value);
  release_frame();
  if (frame().caller == nullptr) return emit_return(result);

  Progress* const callee = progress_;
  progress_ = callee->caller;
  move(scratch(), result);
  if (callee->constructs) copy(scratch(), use_of(slot(instruction().b)));
  finish();
  go_to(position() + 1);
  progress_ = callee;
}

void Translator::yield() {
  if (unit_.entry->place == vm::Entry::Place::Loop) {
    a.jmp(leave(ExitReason::Leave, position()));
    reachable_ = false;
    return;
  }
  const vm::Entry& entry = code().entries[instruction().c];
  for (int32_t index = 0; index < entry.saved; ++index) commit(index);
  store_constant(global(&vm::core.suspended_at), vm::disguise(&entry));
  emit_return(instruction().b);
}

void Translator::emit_return(int32_t index) {
  if (at(index).is(Form::Constant) && !at(index).constant.is_object()) {
    load(rax, use_of(index));
  } else {
    detach(index);
    box(index);
    own(index);
    load(rax, {index});
  }
  a.add(x86::rsp, 8);
  a.ret();
  reachable_ = false;
}

}  // namespace eml::jit
