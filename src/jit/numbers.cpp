// Arithmetic. Ints are used in their tagged form, twice their value, so overflow is the processor's own.
#include <cmath>

#include "jit/runtime_calls.h"
#include "jit/translator.h"

namespace eml::jit {
namespace {

using rt::BinaryOp;

constexpr TypeSet kIntegers = kSmall | kBool;

bool is_constant_number(Use use, double number) {
  return use.is_constant() && (use.constant.is_small()      ? static_cast<double>(use.constant.as_small())
                               : rt::is_float(use.constant) ? rt::float_value(use.constant)
                                                            : NAN) == number;
}

bool has_int_form(BinaryOp op, Use right) {
  return op == BinaryOp::Power
             ? right.is_small_constant() && right.constant.as_small() >= 1 && right.constant.as_small() <= 4
             : op != BinaryOp::MatMul;
}

}  // namespace

void Translator::arithmetic() {
  const Instruction& current = instruction();
  const BinaryOp op = vm::binary_op_of(current.opcode());
  Cases cases;
  if (op == BinaryOp::Multiply && (feedback().result & kBigInt) != 0) add_wide_product_case(cases);
  add_number_cases(cases, op, [this] { return second(); }, [this] { finish(); });
  // Something that is bound for a slot may grow there, which the general form sees to.
  const bool may_grow_elsewhere = op == BinaryOp::Add && current.d != 0 && current.has(Instruction::kConsumeB);
  if (op == BinaryOp::Add && (cases.unhandled[1] & cases.unhandled[2] & kStr) != 0 && !may_grow_elsewhere) {
    cases.add({0, kStr, kStr}, [this] {
      require(second(), kStr);
      require(third(), kStr);
      join_texts(second(), third());
      finish();
    });
  }
  Type* type = cases.unhandled[1] == kInstance ? expect_class(1, second()) : nullptr;
  if (const Value method = type != nullptr ? operator_method(type, current) : Value::absent();
      can_inline_method(method, 2)) {
    // With these on the right, no reflected method comes first or takes over.
    for_each_type(expected_types(2, third()) & (kNumbers | kInstance), [&](TypeSet other) {
      if (other == kInstance && expect_class(2, third()) != type) return;
      cases.add({0, kInstance, other}, [=, this] {
        require_unchanged_classes();
        require_class(second(), type);
        require_class(third(), other == kInstance ? type : other == kSmall ? &rt::int_type : &rt::float_type);
        inline_method(method, {second(), third()});
      });
    });
  }
  choose(cases);
}

// With numbers, nothing waits, and these are plain additions.
void Translator::chain_additions() {
  const Instruction& current = instruction();
  Cases cases;
  if (current.opcode() == Opcode::AddLast) {
    if ((types_of(use_of(slot(current.b + 1))) & kObjects) == 0) return finish(use_of(slot(current.b)));
    add_text_chain_case(cases);
    return choose(cases);
  }
  const auto left = [=, this] { return current.opcode() == Opcode::AddFirst ? second() : operand(current.a, true); };
  add_number_cases(cases, BinaryOp::Add, left, [=, this] {
    finish();
    vacate(slot(current.a + 1));
    copy(slot(current.a + 1), {.constant = Value::small(0)});
  });
  add_text_chain_case(cases);
  choose(cases);
}

// The right operand is c. Each form leaves its result in scratch(), and calls `then`.
void Translator::add_number_cases(Cases& cases, BinaryOp op, const std::function<Use()>& left,
                                  const std::function<void()>& then) {
  const TypeSet lefts = expect(cases, 1, left());
  const TypeSet rights = expect(cases, 2, third());
  const bool is_bitwise = op > BinaryOp::Power;
  const auto each_pair = [&](TypeSet allowed, auto visit) {
    for_each_type(lefts & allowed,
                  [&](TypeSet l) { for_each_type(rights & allowed, [&](TypeSet r) { visit(l, r); }); });
  };
  each_pair(is_bitwise ? 0 : kNumbers, [&](TypeSet l, TypeSet r) {
    if ((l | r) == kSmall && op != BinaryOp::TrueDivide) return;
    cases.add({0, l, r}, [=, this] {
      require(left(), l);
      require(third(), r);
      const bool exact = (l | r) == kSmall;
      const Use x = real(left(), l, 1, exact);
      on_floats(op, x, real(third(), r, 2, exact));
      then();
    });
  });
  const bool overflows = (feedback().result & kBigInt) != 0;
  const bool has_form = has_int_form(op, third()) && op != BinaryOp::TrueDivide;
  each_pair(has_form && (!overflows || (feedback().result & kSmall) != 0) ? kIntegers : 0, [&](TypeSet l, TypeSet r) {
    const bool stays_bool = (l | r) == kBool && op >= BinaryOp::And;
    cases.add({0, l, r}, [=, this] {
      require(left(), l);
      require(third(), r);
      const Use x = integer(left(), l, 1);
      on_ints(op, x, integer(third(), r, 2));
      if (stays_bool) {
        const Gp bit = gp_to_change({use_of(scratch()).slot, use_of(scratch()).constant, true});
        a.lea(bit, x86::ptr(static_cast<uint64_t>(bits_of(Value::boolean(false))), bit, 2));
        define(scratch(), bit, kBool, false);
      }
      then();
    });
  });
  constexpr TypeSet kInts = kSmall | kBigInt;
  if ((lefts & kInts) != 0 && (rights & kInts) != 0 &&
      (overflows || ((lefts | rights) & kBigInt) != 0 || (!has_form && op == BinaryOp::Power))) {
    cases.add({0, kInts, kInts}, [=, this] {
      calculate_in_runtime(op, left(), third(), kAnyValue);
      then();
    });
  }
}

Use Translator::integer(Use use, TypeSet type, int32_t spare) {
  if (type != kBool) return use;
  if (use.is_constant()) return {.constant = Value::small(use.constant.is_true() ? 1 : 0)};
  const Gp truth = gp(use);
  const Gp number = new_gp();
  a.mov(number.r32(), truth.r32());
  a.shr(number.r32(), 2);
  a.and_(number.r32(), 2);
  define(scratch(spare), number, kSmall, false);
  return {.slot = scratch(spare), .is_last = true};
}

// An int is rounded as float() rounds it. Comparing, and dividing two ints, must not round.
Use Translator::real(Use use, TypeSet type, int32_t spare, bool must_be_exact) {
  constexpr int64_t kExact = int64_t{1} << 53;
  if (type != kSmall || (use.is_constant() && (!must_be_exact || std::abs(use.constant.as_small()) <= kExact)))
    return use;
  const Gp tagged = gp(use);
  const Xmm number = new_xmm();
  if (must_be_exact) {
    a.imul(rax, tagged, 512);
    a.jo(miss());
  }
  a.mov(rax, tagged);
  a.sar(rax, 1);
  a.xorps(number, number);
  a.cvtsi2sd(number, rax);
  define(scratch(spare), number, kFloat, false);
  return {.slot = scratch(spare), .is_last = true};
}

void Translator::on_ints(BinaryOp op, Use left, Use right) {
  if (left.is_small_constant() && right.is_small_constant() && op <= BinaryOp::Multiply) {
    if (const rt::Ref folded = rt::int_binary(op, left.constant, right.constant); folded->is_small())
      return copy(scratch(), {.constant = folded});
  }
  const bool commutes = op == BinaryOp::Add || op == BinaryOp::Multiply || op >= BinaryOp::And;
  if (commutes && (left.is_constant() || (right.is_last && !left.is_last))) std::swap(left, right);
  switch (op) {
    case BinaryOp::Add:
    case BinaryOp::Subtract: return add_ints(op == BinaryOp::Subtract, left, right);
    case BinaryOp::FloorDivide:
    case BinaryOp::Modulo: return divide_ints(op == BinaryOp::Modulo, left, right);
    case BinaryOp::ShiftLeft:
    case BinaryOp::ShiftRight: return shift_ints(op == BinaryOp::ShiftLeft, left, right);
    case BinaryOp::Multiply:
    case BinaryOp::Power: {
      const Gp factor = gp(left);
      const bool by_immediate =
          op == BinaryOp::Multiply && right.is_constant() && fits_32_bits(right.constant.as_small());
      const Gp other = by_immediate || op == BinaryOp::Power ? factor : gp(right);
      const Gp product = new_gp();
      if (by_immediate) {
        a.imul(product, factor, right.constant.as_small());
        a.jo(miss());
      } else {
        a.mov(rax, factor);
        a.sar(rax, 1);
        a.mov(product, other);
        for (int64_t times = op == BinaryOp::Power ? right.constant.as_small() - 1 : 1; times > 0; --times) {
          a.imul(product, rax);
          a.jo(miss());
        }
      }
      return define(scratch(), product, kSmall, false);
    }
    default: {
      const asmjit::Operand mask = gp_or_immediate(right);
      const Gp bits = gp_to_change(left);
      a.emit(op == BinaryOp::And  ? x86::Inst::kIdAnd
             : op == BinaryOp::Or ? x86::Inst::kIdOr
                                  : x86::Inst::kIdXor,
             bits, mask);
      define(scratch(), bits, kSmall, false);
    }
  }
}

void Translator::add_ints(bool subtracts, Use left, Use right) {
  left.is_last &= left.slot != right.slot;
  const asmjit::Operand amount = gp_or_immediate(right);
  const Gp total = gp_to_change(left);
  a.emit(subtracts ? x86::Inst::kIdSub : x86::Inst::kIdAdd, total, amount);
  if (holder_[total.id()] < 0) {
    a.jo(miss());
  } else {
    const Label undo = a.newLabel();
    a.jo(undo);
    aside([&] {
      a.bind(undo);
      a.emit(subtracts ? x86::Inst::kIdAdd : x86::Inst::kIdSub, total, amount);
      a.jmp(miss());
    });
  }
  define(scratch(), total, kSmall, false);
}

void Translator::divide_ints(bool wants_remainder, Use left, Use right) {
  const Gp dividend = gp(left);
  const bool by_constant = right.is_constant() && bits_of(right.constant) > 0;
  const Gp divisor = by_constant ? dividend : gp(right);
  const Gp result = new_gp();
  if (by_constant) {
    divide_by_constant(wants_remainder, dividend, bits_of(right.constant), result);
  } else {
    a.test(divisor, divisor);
    a.jle(miss());
    a.mov(rax, dividend);
    a.cqo();
    a.idiv(divisor);
    a.test(rdx, rdx);
    detour(CondCode::kS, [&] {
      a.add(rdx, divisor);
      a.dec(rax);
    });
    wants_remainder ? a.mov(result, rdx) : a.lea(result, x86::ptr(rax, rax));
  }
  define(scratch(), result, kSmall, false);
}

// The divisor is positive and tagged. The floor of a negative dividend's quotient is ~(~dividend / divisor).
void Translator::divide_by_constant(bool wants_remainder, const Gp& dividend, int64_t divisor, const Gp& result) {
  const int width = std::bit_width(static_cast<uint64_t>(divisor - 1));
  if (std::has_single_bit(static_cast<uint64_t>(divisor))) {
    a.mov(result, dividend);
    if (!wants_remainder) a.sar(result, width - 1);
    a.mov(rax, wants_remainder ? divisor - 1 : -2);
    a.and_(result, rax);
    return;
  }
  const auto reciprocal =
      static_cast<uint64_t>((static_cast<unsigned __int128>(1) << (63 + width)) / static_cast<uint64_t>(divisor) + 1);
  const Label negative = a.newLabel();
  const Label divided = a.newLabel();
  a.mov(rax, reciprocal);
  a.test(dividend, dividend);
  a.js(negative);
  a.mul(dividend);
  a.shr(rdx, width - 1);
  a.bind(divided);
  aside([&] {
    a.bind(negative);
    a.mov(rdx, dividend);
    a.not_(rdx);
    a.mul(rdx);
    a.shr(rdx, width - 1);
    a.not_(rdx);
    a.jmp(divided);
  });
  if (!wants_remainder) {
    a.lea(result, x86::ptr(rdx, rdx));
    return;
  }
  if (fits_32_bits(divisor)) {
    a.imul(rdx, rdx, divisor);
  } else {
    a.mov(rax, divisor);
    a.imul(rdx, rax);
  }
  a.mov(result, dividend);
  a.sub(result, rdx);
}

void Translator::shift_ints(bool to_left, Use left, Use right) {
  constexpr int64_t kMostCount = 62;
  const Gp source = gp(left);
  const Gp result = new_gp();
  asmjit::Operand count = cl;
  if (right.is_small_constant() && right.constant.as_small() >= 0 && right.constant.as_small() <= kMostCount) {
    count = asmjit::Imm(right.constant.as_small());
  } else {
    load(rcx, right);
    a.cmp(rcx, 2 * kMostCount);
    a.ja(miss());
    a.shr(ecx, 1);
  }
  a.mov(result, source);
  a.emit(to_left ? x86::Inst::kIdShl : x86::Inst::kIdSar, result, count);
  if (to_left) {
    a.mov(rax, result);
    a.emit(x86::Inst::kIdSar, rax, count);
    a.cmp(rax, source);
    a.jne(miss());
  } else {
    a.and_(result, -2);
  }
  define(scratch(), result, kSmall, false);
}

void Translator::on_floats(BinaryOp op, Use left, Use right) {
  if (op == BinaryOp::Power) return raise_float(left, right);
  const bool by_constant = right.is_constant() && !is_constant_number(right, 0);
  if (op == BinaryOp::FloorDivide || op == BinaryOp::Modulo) {
    a.movaps(xmm0, xmm(left));
    const Xmm divisor = xmm(right);
    const Xmm result = new_xmm();
    a.xorps(xmm1, xmm1);
    a.ucomisd(divisor, xmm1);
    a.je(miss());
    a.movaps(xmm1, divisor);
    call_leaf(op == BinaryOp::Modulo ? float_remainder : float_floor_quotient);
    a.movaps(result, xmm0);
    return define(scratch(), result, kFloat, false);
  }
  // Halving and the like are exact, and multiplying is quicker.
  for (const double power : {2.0, 4.0, 8.0}) {
    if (op == BinaryOp::TrueDivide && is_constant_number(right, power))
      return on_floats(BinaryOp::Multiply, left, {.constant = Value::try_float(1 / power)});
  }
  const Xmm other = xmm(right);
  const Xmm result = xmm_to_change(left);
  if (op == BinaryOp::TrueDivide && !by_constant) {
    a.xorps(xmm0, xmm0);
    a.ucomisd(other, xmm0);
    a.je(miss());
  }
  constexpr std::array kInstructions = {x86::Inst::kIdAddsd, x86::Inst::kIdSubsd, x86::Inst::kIdMulsd,
                                        x86::Inst::kIdDivsd};
  a.emit(kInstructions[static_cast<size_t>(op)], result, other);
  define(scratch(), result, kFloat, false);
}

// CPython calls pow(), which errs by up to 0.52 of a unit in the last place, so a square or square root does not always
// equal its answer. It does when the exact result is well away from halfway between two floats, which is checked here.
void Translator::raise_float(Use base, Use exponent) {
  const bool is_square = is_constant_number(exponent, 2);
  const bool has_shortcut =
      (is_square || is_constant_number(exponent, 0.5)) && asmjit::CpuInfo::host().features().x86().hasFMA();
  const Xmm x = xmm(base);
  const Xmm y = has_shortcut ? x : xmm(exponent);
  const Xmm result = new_xmm();
  const auto call_pow = [&] {
    a.movaps(xmm0, x);
    has_shortcut ? load_double(xmm1, is_square ? 2 : 0.5) : static_cast<void>(a.movaps(xmm1, y));
    call_leaf(static_cast<double (*)(double, double)>(std::pow));
    require_finite(xmm0);
    a.movaps(result, xmm0);
  };
  if (!has_shortcut) {
    call_pow();
    return define(scratch(), result, kFloat, false);
  }
  is_square ? a.vmulsd(result, x, x) : a.vsqrtsd(result, x, x);
  // The residue is x*x - result, or result*result - x, exactly.
  a.movaps(xmm0, is_square ? result : x);
  is_square ? a.vfmsub231sd(xmm0, x, x) : a.vfmsub231sd(xmm0, result, result);
  a.movq(rcx, xmm0);
  a.btr(rcx, 63);
  // The exponent of the float just below the result gives the smaller of the gaps beside it.
  a.movq(rax, result);
  a.dec(rax);
  a.shr(rax, 52);
  a.lea(edx, x86::ptr(rax, -(1023 - 100)));
  a.shl(rax, 52);
  a.movq(xmm1, rax);
  load_double(xmm0, (is_square ? 0.47 : 0.94) * 0x1p-52);
  a.mulsd(xmm1, xmm0);
  if (!is_square) a.mulsd(xmm1, result);
  a.movq(rax, xmm1);
  a.cmp(edx, 200);
  a.cmova(rax, rcx);  // far from 1, the bound on pow's error is looser
  a.cmp(rcx, rax);
  detour(CondCode::kAE, call_pow);
  define(scratch(), result, kFloat, false);
}

void Translator::require_finite(const Xmm& number) {
  a.movaps(xmm1, number);
  a.subsd(xmm1, number);
  a.ucomisd(xmm1, xmm1);
  a.jp(miss());
}

void Translator::calculate_in_runtime(BinaryOp op, Use left, Use right, TypeSet types) {
  const Gp x = gp(left);
  const Gp y = gp(right);
  const Gp result = new_gp();
  a.mov(rax, x);
  a.mov(rcx, y);
  a.mov(edx, static_cast<int>(op));
  call_leaf(calculate);
  take_leaf_result(result, types);
}

}  // namespace eml::jit
