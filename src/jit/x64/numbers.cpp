// Arithmetic. Ints are used in their tagged form, twice their value, so overflow is the processor's own.
#include <cmath>

#include "jit/support/routines.h"
#include "jit/x64/emitter.h"

namespace eml::jit::x64 {
namespace {

using enum Condition;
using rt::BinaryOp;

constexpr uint64_t kSignBit = uint64_t{1} << 63;

bool has_fused_multiply() {
#ifdef __x86_64__
  return __builtin_cpu_supports("fma") != 0;
#else
  return false;
#endif
}

Arithmetic bitwise_form(Op op) {
  return op == Op::And ? Arithmetic::And : op == Op::Or ? Arithmetic::Or : Arithmetic::Xor;
}

}  // namespace

void Emitter::emit_add() {
  const bool adds = node_->is(Op::Add);
  const Arithmetic op = adds ? Arithmetic::Add : Arithmetic::Subtract;
  const bool shares_second = placement().uses[1] == placement().result;
  if (node_->state == nullptr && adds && (immediate(1) || !input(1)->is_fixed()))
    return a_.load_address(result(), immediate(1) ? at(gp(0), *immediate(1)) : at(gp(0), gp(1), 0));
  if (shares_second && (!adds || gp(0) == result())) {
    a_.move(Rax, gp(0));
    compute(op, Rax, 1);
    if (node_->state != nullptr) a_.jump_if(Overflow, exit());
    return a_.move(result(), Rax);
  }
  const size_t other = shares_second ? 0 : 1;
  const bool is_in_place = shares_second || gp(0) == result();
  if (!is_in_place) a_.move(result(), gp(0));
  compute(op, result(), other);
  if (node_->state == nullptr) return;
  if (!is_in_place) return a_.jump_if(Overflow, exit());
  const Label undo = a_.new_label();
  a_.jump_if(Overflow, undo);
  aside(undo, [&] {
    compute(adds ? Arithmetic::Subtract : Arithmetic::Add, result(), other);
    a_.jump(exit());
  });
}

void Emitter::emit_bitwise() {
  const size_t other = placement().uses[1] == placement().result ? 0 : 1;
  if (other == 1) a_.move(result(), gp(0));
  if (node_->op <= Op::Xor) return compute(bitwise_form(node_->op), result(), other);
  compute(Arithmetic::Compare, result(), other);
  a_.move_if(node_->is(Op::Minimum) ? Greater : Less, result(), operand(other));
}

void Emitter::emit_multiply() {
  const int untag = node_->form == Form::Tagged ? 1 : 0;
  if (input(1)->is_constant() && fits_32_bits(input(1)->immediate >> untag)) {
    a_.multiply(Rax, gp(0), static_cast<int32_t>(input(1)->immediate >> untag));
  } else {
    a_.move(Rax, gp(0));
    a_.shift(Shift::RightSigned, Rax, untag);
    a_.multiply(Rax, operand(1));
  }
  if (node_->state != nullptr) a_.jump_if(Overflow, exit());
  a_.move(result(), Rax);
}

void Emitter::emit_divide() {
  if (node_->form == Form::Tagged && input(1)->is_constant()) return divide_by_constant(input(1)->immediate);
  const Gp divisor = gp(1, Rcx);
  a_.move(Rax, gp(0));
  if (node_->form == Form::Word) {
    a_.move(Rdx, 0);
    a_.unary(Unary::Divide, divisor);
    return a_.move(result(), node_->is(Op::Modulo) ? Rdx : Rax);
  }
  a_.extend_sign_to_rdx();
  a_.unary(Unary::DivideSigned, divisor);
  a_.test(Rdx, Rdx);
  detour(Sign, [&] {
    a_.compute(Arithmetic::Add, Rdx, divisor);
    a_.compute(Arithmetic::Subtract, Rax, 1);
  });
  node_->is(Op::Modulo) ? a_.move(result(), Rdx) : a_.load_address(result(), at(Rax, Rax, 0));
}

// The divisor is tagged. The floor of a negative dividend's quotient is ~(~dividend / divisor).
void Emitter::divide_by_constant(int64_t divisor) {
  EML_ASSERT(divisor > 0);
  const bool wants_remainder = node_->is(Op::Modulo);
  const int width = std::bit_width(static_cast<uint64_t>(divisor - 1));
  if (std::has_single_bit(static_cast<uint64_t>(divisor))) {
    const int64_t mask = wants_remainder ? divisor - 1 : -2;
    a_.move(result(), gp(0));
    if (!wants_remainder) a_.shift(Shift::RightSigned, result(), width - 1);
    if (fits_32_bits(mask)) return a_.compute(Arithmetic::And, result(), static_cast<int32_t>(mask));
    return a_.compute(Arithmetic::And, result(), a_.constant(static_cast<uint64_t>(mask)));
  }
  const auto reciprocal = static_cast<int64_t>(
      (__extension__ static_cast<unsigned __int128>(1) << (63 + width)) / static_cast<uint64_t>(divisor) + 1);
  const Label negative = a_.new_label();
  const Label divided = a_.new_label();
  a_.move(Rax, reciprocal);
  a_.test(gp(0), gp(0));
  a_.jump_if(Sign, negative);
  a_.unary(Unary::Multiply, gp(0));
  a_.shift(Shift::Right, Rdx, width - 1);
  a_.bind(divided);
  aside(negative, [&] {
    a_.move(Rdx, gp(0));
    a_.unary(Unary::Not, Rdx);
    a_.unary(Unary::Multiply, Rdx);
    a_.shift(Shift::Right, Rdx, width - 1);
    a_.unary(Unary::Not, Rdx);
    a_.jump(divided);
  });
  if (!wants_remainder) return a_.load_address(result(), at(Rdx, Rdx, 0));
  immediate(1) ? a_.multiply(Rdx, Rdx, *immediate(1)) : a_.multiply(Rdx, operand(1));
  a_.move(result(), gp(0));
  a_.compute(Arithmetic::Subtract, result(), Rdx);
}

void Emitter::emit_shift() {
  const bool is_constant = input(1)->is_constant();
  const auto shift = [&](Shift op, Gp value) {
    is_constant ? a_.shift(op, value, static_cast<int>(input(1)->immediate >> 1)) : a_.shift_by_rcx(op, value);
  };
  if (!is_constant) {
    a_.move(Rcx, gp(1), Size::Half);
    a_.shift(Shift::Right, Rcx, 1, Size::Half);
  }
  const Gp value = node_->state != nullptr ? Rax : result();
  a_.move(value, gp(0));
  if (node_->is(Op::ShiftRight)) {
    shift(node_->form == Form::Word ? Shift::Right : Shift::RightSigned, value);
    if (node_->form == Form::Tagged) a_.compute(Arithmetic::And, value, -2);
  } else {
    shift(Shift::Left, value);
  }
  if (node_->state == nullptr) return;
  a_.move(Rdx, Rax);
  shift(Shift::RightSigned, Rdx);
  a_.compare(Rdx, gp(0));
  a_.jump_if(NotEqual, exit());
  a_.move(result(), Rax);
}

void Emitter::emit_multiply_modulo() {
  const Gp modulus = gp(3);
  a_.move(Rax, gp(0));
  a_.shift(Shift::RightSigned, Rax, 1);
  a_.unary(Unary::MultiplySigned, gp(1));
  if (immediate(2) != 0) {
    a_.move(Rcx, gp(2));
    a_.shift(Shift::RightSigned, Rcx, 63);
    a_.compute(Arithmetic::Add, Rax, gp(2));
    a_.compute(Arithmetic::AddCarry, Rdx, Rcx);
  }
  // The quotient must fit in a word, so an upper half that is large or negative is reduced first.
  a_.compare(Rdx, modulus);
  detour(AboveEqual, [&] {
    a_.move(Rcx, Rax);
    a_.move(Rax, Rdx);
    a_.extend_sign_to_rdx();
    a_.unary(Unary::DivideSigned, modulus);
    a_.load_address(Rax, at(Rdx, modulus, 0));
    a_.test(Rdx, Rdx);
    a_.move_if(Sign, Rdx, Rax);
    a_.move(Rax, Rcx);
  });
  a_.unary(Unary::Divide, modulus);
  a_.move(result(), Rdx);
}

// Small operands are dealt with in line where that is easy.
void Emitter::emit_calculate() {
  const auto op = static_cast<BinaryOp>(node_->immediate);
  const auto call = [&] {
    a_.move(Rcx, gp(0));
    a_.move(Rdx, gp(1));
    call_aside(int_operation(op));
    exit_if_absent(Rax);
  };
  if ((op > BinaryOp::Multiply && op < BinaryOp::And) || (input(0)->types & input(1)->types & kSmall) == 0) {
    call();
    return a_.move(result(), Rax);
  }
  const Label big = a_.new_label();
  const Label done = a_.new_label();
  a_.move(Rax, gp(0), Size::Half);
  a_.compute(Arithmetic::Or, Rax, gp(1), Size::Half);
  a_.test_byte(Rax, 1);
  a_.jump_if(NotEqual, big);
  a_.move(Rax, gp(0));
  if (op == BinaryOp::Multiply) {
    a_.shift(Shift::RightSigned, Rax, 1);
    a_.multiply(Rax, gp(1));
  } else if (op >= BinaryOp::And) {
    a_.compute(bitwise_form(op == BinaryOp::And ? Op::And : op == BinaryOp::Or ? Op::Or : Op::Xor), Rax, gp(1));
  } else {
    a_.compute(op == BinaryOp::Add ? Arithmetic::Add : Arithmetic::Subtract, Rax, gp(1));
  }
  if (op <= BinaryOp::Multiply) a_.jump_if(Overflow, big);
  a_.bind(done);
  a_.move(result(), Rax);
  aside(big, [&] {
    call();
    a_.jump(done);
  });
}

void Emitter::emit_to_word() {
  a_.move(Rax, gp(0));
  a_.shift(Shift::RightSigned, Rax, 1);
  if ((node_->given & kBigInt) != 0) {
    detour(Below, [&] {  // the tag has gone into the carry
      a_.move(Rax, field(gp(0), kBigIntLimbs));
      a_.move(Rdx, Rax);
      a_.unary(Unary::Negate, Rdx);
      a_.compare(field(gp(0), kBigIntSize), 0);
      a_.move_if(Less, Rax, Rdx);
    });
  }
  a_.move(result(), Rax);
}

void Emitter::emit_from_word() {
  if (node_->state == nullptr) return a_.load_address(result(), at(gp(0), gp(0), 0));
  a_.load_address(Rax, at(gp(0), gp(0), 0));
  a_.compare(gp(0), a_.constant(Value::kMaxInt));
  detour(Above, [&] {
    a_.move(Rcx, gp(0));
    call_aside(Guarded<int_from_word>::leaf);
    exit_if_absent(Rax);
  });
  a_.move(result(), Rax);
}

void Emitter::emit_real_arithmetic() {
  constexpr std::array kInstructions = {Vector::Add, Vector::Subtract, Vector::Multiply, Vector::Divide};
  const Vector op = kInstructions[static_cast<size_t>(node_->op) - static_cast<size_t>(Op::RealAdd)];
  const bool is_in_the_way = placement().uses[1] == placement().result && xmm(0) != real_result();
  if (is_in_the_way && (op == Vector::Add || op == Vector::Multiply)) return a_.vector(op, real_result(), xmm(0));
  const Xmm value = is_in_the_way ? X0 : real_result();
  a_.vector(Vector::Move, value, xmm(0));
  a_.vector(op, value, operand(1));
  a_.vector(Vector::Move, real_result(), value);
}

// pow() errs by up to 0.52 of a unit in the last place, so a square or square root does not always equal its answer.
// It does when the exact result is well away from halfway between two floats, which is checked here.
void Emitter::emit_power() {
  const auto call_pow = [&] {
    a_.vector(Vector::Move, X0, xmm(0));
    a_.vector(Vector::Move, X1, operand(1));
    call_aside(static_cast<double (*)(double, double)>(std::pow));
  };
  const double exponent = input(1)->is_constant() ? input(1)->real() : 0;
  const bool is_square = exponent == 2;
  if ((!is_square && exponent != 0.5) || !has_fused_multiply()) {
    call_pow();
    return a_.vector(Vector::Move, real_result(), X0);
  }
  const Xmm x = xmm(0);
  a_.vector(Vector::Move, X0, x);
  a_.vector(is_square ? Vector::Multiply : Vector::SquareRoot, X0, X0);
  // The residue is x*x - result, or result*result - x, exactly.
  a_.vector(Vector::Move, X1, is_square ? X0 : x);
  is_square ? a_.multiply_subtract(X1, x, x) : a_.multiply_subtract(X1, X0, X0);
  a_.vector(Vector::And, X1, a_.constant(~kSignBit));
  a_.move_bits(Rcx, X1);
  // The exponent of the float just below the result gives the smaller of the gaps beside it.
  a_.move_bits(Rax, X0);
  a_.compute(Arithmetic::Subtract, Rax, 1);
  a_.shift(Shift::Right, Rax, 52);
  a_.load_address(Rdx, at(Rax, -(1023 - 100)), Size::Half);
  a_.shift(Shift::Left, Rax, 52);
  a_.move_bits(X1, Rax);
  a_.vector(Vector::Multiply, X1, a_.constant(std::bit_cast<uint64_t>((is_square ? 0.47 : 0.94) * 0x1p-52)));
  if (!is_square) a_.vector(Vector::Multiply, X1, X0);
  a_.move_bits(Rax, X1);
  a_.compare(Rdx, 200, Size::Half);
  a_.move_if(Above, Rax, Rcx);  // far from 1, the bound on pow's error is looser
  a_.compare(Rcx, Rax);
  detour(AboveEqual, call_pow);
  a_.vector(Vector::Move, real_result(), X0);
}

// What does not fit converts to the most negative word, which then overflows.
void Emitter::emit_real_to_int() {
  const auto rounding = static_cast<Rounding>(node_->immediate);
  a_.convert(Rax, xmm(0), rounding != Rounding::ToEven);
  if (rounding == Rounding::Down || rounding == Rounding::Up) {
    a_.multiply(Rcx, Rax, 2);
    a_.jump_if(Overflow, exit());
    a_.convert(X0, Rax);
    rounding == Rounding::Down ? a_.vector(Vector::Compare, xmm(0), X0) : a_.vector(Vector::Compare, X0, xmm(0));
    a_.compute(rounding == Rounding::Down ? Arithmetic::SubtractBorrow : Arithmetic::AddCarry, Rax, 0);
  }
  a_.compute(Arithmetic::Add, Rax, Rax);
  a_.jump_if(Overflow, exit());
  a_.move(result(), Rax);
}

void Emitter::emit_box() {
  a_.move_bits(result(), xmm(0));
  a_.compute(Arithmetic::Add, result(), a_.constant(Value::kFloatBias));
  a_.shift(Shift::RotateLeft, result(), Value::kFloatRotation);
  a_.load_address(Rax, at(result(), 1), Size::Half);
  a_.test_byte(Rax, 3);
  if ((node_->types & kHeapFloat) == 0) return a_.jump_if(NotEqual, exit());
  detour(NotEqual, [&] {
    a_.vector(Vector::Move, X0, xmm(0));
    call_aside(Guarded<rt::make_heap_float>::leaf);
    exit_if_absent(Rax);
    a_.move(result(), Rax);
  });
}

void Emitter::emit_unbox() {
  const Label on_heap = a_.new_label();
  const Label done = a_.new_label();
  if ((node_->given & kHeapFloat) != 0) {
    a_.test_byte(gp(0), 2);
    a_.jump_if(Equal, on_heap);
    aside(on_heap, [&] {
      a_.vector(Vector::Load, real_result(), field(gp(0), kFloatValue));
      a_.jump(done);
    });
  }
  a_.move(Rax, gp(0));
  a_.shift(Shift::RotateRight, Rax, Value::kFloatRotation);
  a_.compute(Arithmetic::Subtract, Rax, a_.constant(Value::kFloatBias));
  a_.move_bits(real_result(), Rax);
  a_.bind(done);
}

void Emitter::emit_number() {
  constexpr int kCharacterShift = std::countr_zero(sizeof(rt::CharacterStr));
  const auto first_character = static_cast<int64_t>(Value(rt::narrow_character(0)).bits());
  switch (node_->op) {
    case Op::Add:
    case Op::Subtract: return emit_add();
    case Op::Multiply: return emit_multiply();
    case Op::FloorDivide:
    case Op::Modulo: return emit_divide();
    case Op::ShiftLeft:
    case Op::ShiftRight: return emit_shift();
    case Op::MultiplyModulo: return emit_multiply_modulo();
    case Op::Calculate: return emit_calculate();
    case Op::ToWord: return emit_to_word();
    case Op::FromWord: return emit_from_word();
    case Op::BoolToInt:
      a_.move(result(), gp(0), Size::Half);
      a_.shift(Shift::Right, result(), 2, Size::Half);
      return a_.compute(Arithmetic::And, result(), 2, Size::Half);
    case Op::Character:
      a_.move(result(), gp(0), Size::Half);
      a_.shift(Shift::Left, result(), kCharacterShift - 1, Size::Half);
      return a_.compute(Arithmetic::Add, result(), a_.constant(static_cast<uint64_t>(first_character)));
    case Op::CharacterCode:
      // Whatever is not the start of an entry ends up with high bits set.
      a_.move(result(), gp(0));
      a_.compute(Arithmetic::Subtract, result(), a_.constant(static_cast<uint64_t>(first_character)));
      return a_.shift(Shift::RotateRight, result(), kCharacterShift - 1);
    case Op::RealNegate:
    case Op::RealAbsolute:
      a_.vector(Vector::Move, real_result(), xmm(0));
      return node_->is(Op::RealNegate) ? a_.vector(Vector::Xor, real_result(), a_.constant(kSignBit))
                                       : a_.vector(Vector::And, real_result(), a_.constant(~kSignBit));
    case Op::SquareRoot:
      a_.vector(Vector::Move, real_result(), xmm(0));
      return a_.vector(Vector::SquareRoot, real_result(), real_result());
    case Op::RealPower: return emit_power();
    case Op::IntToReal:
      a_.move(Rax, gp(0));
      a_.shift(Shift::RightSigned, Rax, 1);
      return a_.convert(real_result(), Rax);
    case Op::RealToInt: return emit_real_to_int();
    case Op::Box: return emit_box();
    case Op::Unbox: return emit_unbox();
    default: return node_->op >= Op::RealAdd ? emit_real_arithmetic() : emit_bitwise();
  }
}

}  // namespace eml::jit::x64
