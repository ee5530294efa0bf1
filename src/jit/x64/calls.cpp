// Calls of the runtime and of other compiled code.
#include "jit/support/exits.h"
#include "jit/support/routines.h"
#include "jit/x64/emitter.h"

namespace eml::jit::x64 {
namespace {

constexpr std::array kArguments = {Gp::Rdi, Gp::Rsi, Gp::Rdx, Gp::Rcx, Gp::R8, Gp::R9};

int32_t uncounted_calls(const Node* node, const Unit& unit) {
  return node->state->at.frame->depth + (unit.is_call ? 1 : 0);
}

}  // namespace

Label Emitter::begin_call() {
  if (!std::exchange(is_linked_, true)) {
    store_bits(at(kFrame, offsetof(vm::Frame, code)), reinterpret_cast<int64_t>(unit_.code), Rax);
    a_.store(at(kFrame, offsetof(vm::Frame, position)), Rsp);
    a_.store(at(kFrame, offsetof(vm::Frame, object)), 0);
  }
  const Site* site = make_site(Site::Kind::Call);
  store_bits(at(kFrame, offsetof(vm::Frame, native_site)), reinterpret_cast<int64_t>(site), Rax);
  if (const int32_t calls = uncounted_calls(node_, unit_))
    a_.compute(Arithmetic::Subtract, absolute(&rt::state.calls_left), calls);
  return exit_to(site);
}

void Emitter::end_call(Label raised) {
  if (const int32_t calls = uncounted_calls(node_, unit_))
    a_.compute(Arithmetic::Add, absolute(&rt::state.calls_left), calls);
  if (!node_->has(Node::kMayRaise)) {
    a_.compare(Rax, static_cast<int32_t>(Value::absent().bits()));
    a_.jump_if(Condition::Equal, raised);
  }
  a_.move(result(), Rax);
}

void Emitter::pass_arguments(size_t in_registers, bool has_array, size_t first_register) {
  const size_t end = node_->is(Op::New) ? static_cast<size_t>(node_->immediate) : node_->inputs.size();
  for (size_t i = in_registers; i < end; ++i)
    store_input(at(Rsp, array_offset_ + static_cast<int64_t>(i - in_registers) * kWordBytes), i, Rax);
  size_t next = first_register;
  int32_t next_vector = kFirstVector;
  for (size_t i = 0; i < in_registers; ++i) {
    const int32_t to = input(i)->form == Form::Real ? next_vector++ : static_cast<int32_t>(kArguments.at(next++));
    moves_.push_back({to, location_of(input(i), placement().uses[i]), input(i)});
  }
  emit_moves(moves_);
  if (!has_array) return;
  a_.load_address(kArguments.at(next), at(Rsp, array_offset_));
  a_.move(kArguments.at(next + 1), static_cast<int64_t>(end - in_registers));
}

void Emitter::emit_call() {
  const Routine& routine = *node_->routine;
  const bool has_array = routine.array_from >= 0;
  pass_arguments(has_array ? static_cast<size_t>(routine.array_from) : node_->inputs.size(), has_array);
  if (node_->runs_code()) {
    const Label raised = begin_call();
    a_.store(absolute(&rt::state.frame), kFrame);
    a_.load_address(Rax, in_work_area(unit_.work_bytes, Rax));
    a_.store(absolute(&rt::state.stack_top), Rax);
    a_.call(routine.address);
    return end_call(raised);
  }
  a_.call(routine.address);
  if (node_->state != nullptr) exit_if_absent(Rax);
  if (node_->form == Form::Real) return a_.vector(Vector::Move, real_result(), X0);
  a_.move(result(), Rax);
}

void Emitter::emit_make() {
  pass_arguments(0, true, 1);
  a_.move(kArguments[0], reinterpret_cast<int64_t>(node_->recipe));
  a_.call(reinterpret_cast<const void*>(make_object));
  exit_if_absent(Rax);
  a_.move(result(), Rax);
}

// The callee borrows the function, and takes over the parameters.
void Emitter::emit_call_function() {
  const Label raised = begin_call();
  const Operand frame = in_work_area(unit_.work_bytes, Rdx);
  const auto part = [&](size_t offset) {
    return at(static_cast<Gp>(frame.base), frame.offset + static_cast<int64_t>(offset));
  };
  for (size_t i = 1; i < node_->inputs.size(); ++i) store_input(part(kFrameRegisters + (i - 1) * kWordBytes), i, Rax);
  input(0)->is_constant() ? a_.move(Rcx, input(0)->immediate - 1) : a_.load_address(Rcx, at(gp(0, Rcx), -1));
  a_.store(part(offsetof(vm::Frame, function)), Rcx);
  a_.store(part(offsetof(vm::Frame, caller)), kFrame);
  a_.load_address(kFrame, frame);
  node_->immediate != 0 ? a_.move(Rax, node_->immediate) : a_.move(Rax, at(Rcx, kFunctionCode));
  a_.move(Rax, at(Rax, kCodeCallTarget));
  a_.test(Rax, Rax);
  detour(Condition::Equal, [&] { a_.move(Rax, reinterpret_cast<int64_t>(stubs().interpret)); });
  a_.call(Rax);
  if (unit_.has_work_area_after_frame()) {
    a_.compute(Arithmetic::Subtract, kFrame, frame.offset);
  } else {
    a_.move(kFrame, at(Rsp, kFrameWord * int64_t{kWordBytes}));
  }
  end_call(raised);
}

void Emitter::emit_return() {
  emit_move({static_cast<int32_t>(Rax), location_of(input(0), placement().uses[0]), input(0)});
  if (!unit_.is_call) a_.move(Rdx, node_->immediate);
  a_.compute(Arithmetic::Add, Rsp, unit_.stack_bytes);
  a_.ret();
}

}  // namespace eml::jit::x64
