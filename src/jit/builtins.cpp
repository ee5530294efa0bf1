// The instructions that stand for builtins: len, abs, min, max, sum, isinstance and the conversions.
#include "jit/runtime_calls.h"
#include "jit/translator.h"

namespace eml::jit {
namespace {

using rt::BinaryOp, rt::UnaryOp;

Use constant(Value value) { return {.constant = value}; }
Use phase(rt::SumPhase which) { return constant(Value::small(static_cast<int64_t>(which))); }

}  // namespace

void Translator::unary() {
  const auto op = static_cast<UnaryOp>(instruction().d);
  Cases cases;
  const TypeSet expected = expect(cases, 1, second());
  if ((expected & kSmall) != 0) {
    cases.add({0, kSmall}, [=, this] {
      require(second(), kSmall);
      if (op == UnaryOp::Positive) return finish(second());
      const Gp number = gp(second());
      const Gp result = new_gp();
      a.mov(result, number);
      if (op == UnaryOp::Invert) {
        a.xor_(result, -2);
      } else {
        a.neg(result);
        a.jo(miss());
        if (op == UnaryOp::Absolute) a.cmovs(result, number);
      }
      finish(result, kSmall);
    });
  }
  if ((expected & kFloat) != 0 && (op == UnaryOp::Negative || op == UnaryOp::Absolute)) {
    cases.add({0, kFloat}, [=, this] {
      require(second(), kFloat);
      const Xmm result = xmm_to_change(second());
      load_double(xmm0, op == UnaryOp::Negative ? -0.0 : std::bit_cast<double>(INT64_MAX));
      op == UnaryOp::Negative ? a.xorps(result, xmm0) : a.andps(result, xmm0);
      finish(result, kFloat);
    });
  }
  choose(cases);
}

void Translator::convert() {
  const Opcode opcode = instruction().opcode();
  Cases cases;
  const TypeSet expected = expect(cases, 1, second());
  const auto offer = [&](TypeSet type, const std::function<void()>& form) {
    if ((expected & type) == 0) return;
    cases.add({0, type}, [=, this] {
      require(second(), type);
      form();
    });
  };
  const auto as_it_is = [this] { finish(second()); };
  const bool is_bare_field = opcode == Opcode::Format && instruction().d == 0 && instruction().c < 0 &&
                             third().constant.as<rt::Str>()->length == 0;
  if (opcode == Opcode::ToStr || is_bare_field) {
    offer(kStr, as_it_is);
    offer(kSmall, [this] {
      const Gp text = new_gp();
      load(rax, second());
      call_leaf(int_text);
      take_leaf_result(text, kStr);
      finish();
    });
  } else if (opcode == Opcode::ToInt) {
    offer(kSmall, as_it_is);
    offer(kBool, [this] { finish(integer(second(), kBool, 1)); });
    offer(kFloat, [this] {
      const Xmm number = xmm(second());
      const Gp result = new_gp();
      a.cvttsd2si(result, number);
      a.add(result, result);
      a.jo(miss());
      finish(result, kSmall);
    });
    cases.is_open = (feedback().result & kBigInt) != 0;
  } else if (opcode == Opcode::ToFloat) {
    offer(kFloat, as_it_is);
    offer(kSmall, [this] { finish(xmm(real(second(), kSmall, 1)), kFloat); });
  } else if (opcode == Opcode::Ord) {
    offer(kStr, [this] {
      const Gp text = gp(second());
      const Gp code_point = new_gp();
      a.lea(code_point, global(&rt::characters));
      a.neg(code_point);
      a.add(code_point, text);
      a.cmp(code_point, sizeof(rt::characters));
      a.jae(miss());
      a.shr(code_point, 4);
      finish(code_point, kSmall);
    });
  }
  choose(cases);
}

void Translator::extreme() {
  const bool is_min = instruction().opcode() == Opcode::Min;
  Cases cases;
  const TypeSet lefts = expect(cases, 1, second());
  for_each_type(lefts & expect(cases, 2, third()) & kNumbers, [&](TypeSet type) {
    cases.add({0, type, type}, [=, this] {
      require(second(), type);
      require(third(), type);
      if (type == kFloat) {
        // These give their second operand on a tie or a NaN, as min and max give their first.
        const Xmm first_given = xmm(second());
        const Xmm result = xmm_to_change(third());
        is_min ? a.minsd(result, first_given) : a.maxsd(result, first_given);
        return finish(result, kFloat);
      }
      const Gp other = gp(third());
      const Gp result = gp_to_change(second());
      a.cmp(other, result);
      a.cmov(is_min ? CondCode::kL : CondCode::kG, result, other);
      finish(result, kSmall);
    });
  });
  cases.is_open = lefts == kNumbers || cases.forms.size() > 1 || feedback().operands[2].types == kNumbers;
  choose(cases);
}

void Translator::length() {
  Cases cases;
  const auto read_length = [this] {
    const Gp container = gp(second());
    const Gp result = new_gp();
    a.mov(result.r32(), length_of(container));
    a.add(result, result);
    finish(result, kSmall);
  };
  for_each_type(expect(cases, 1, second()) & kSized, [&](TypeSet type) {
    cases.add({0, type}, [=, this] {
      require(second(), type);
      read_length();
    });
  });
  choose(cases);
}

void Translator::test_instance() {
  const Use wanted = third();
  if (!wanted.is_constant() || !wanted.constant.is<Type>()) return run_general();
  const Type* type = wanted.constant.as<Type>();
  if (const Type* known = class_of(second())) return conclude(rt::is_subtype(known, type));
  const Gp value = gp(second());
  const Label decided = a.newLabel();
  if (type == &rt::int_type) {
    a.test(value.r8(), 1);
  } else {
    const Label unknown = a.newLabel();
    test_object(value);
    a.jnz(unknown);
    compare_with(type_field_of(value), reinterpret_cast<uint64_t>(type));
    a.bind(unknown);
  }
  a.je(decided);
  a.mov(rax, value);
  a.mov(rcx, asmjit::imm(type));
  call_leaf(has_class);
  a.cmp(eax, 1);
  a.bind(decided);
  conclude(CondCode::kE);
}

// The three slots are a rt::Sum. The total's type tells the phase, except after a detour through other types.
void Translator::add_to_sum() {
  const int32_t sum = slot(instruction().a);
  Cases cases;
  const TypeSet totals = expect(cases, 0, use_of(sum));
  const TypeSet items = expect(cases, 1, second());
  for_each_type((totals & kFloat) != 0 ? items & kNumbers : 0,
                [&](TypeSet type) { cases.add({kFloat, type}, [=, this] { add_float_to_sum(type); }); });
  for_each_type((totals & kSmall) != 0 ? items & (kNumbers | kBool) : 0, [&](TypeSet type) {
    cases.add({kSmall, type}, [=, this] {
      require(use_of(sum), kSmall);
      require_value(use_of(sum + 2), phase(rt::SumPhase::Int).constant);
      require(second(), type);
      const Use total = operand(instruction().a, true);
      if (type != kFloat) {
        on_ints(BinaryOp::Add, total, integer(second(), type, 1));
        return finish();
      }
      on_floats(BinaryOp::Add, real(total, kSmall, 1), second());
      finish();
      vacate(sum + 1);
      vacate(sum + 2);
      copy(sum + 1, constant(Value::try_float(0)));
      copy(sum + 2, phase(rt::SumPhase::Float));
    });
  });
  choose(cases);
}

// As rt::CompensatedSum::add, by a form of the same exact error that needs no comparison.
void Translator::add_float_to_sum(TypeSet type) {
  const int32_t sum = slot(instruction().a);
  require_value(use_of(sum + 2), phase(rt::SumPhase::Float).constant);
  require(use_of(sum), kFloat);
  require(use_of(sum + 1), kFloat);
  require(second(), type);
  const Xmm item = xmm(real(second(), type, 1));
  const Xmm total = xmm(use_of(sum));
  const Xmm error = xmm_to_change(operand(instruction().a + 1, true));
  const Xmm rounded = new_xmm();
  const Xmm part = new_xmm();
  a.movaps(rounded, total);
  a.addsd(rounded, item);
  a.movaps(xmm0, rounded);
  a.subsd(xmm0, total);
  a.movaps(xmm1, rounded);
  a.subsd(xmm1, xmm0);
  a.movaps(part, total);
  a.subsd(part, xmm1);
  a.movaps(xmm1, item);
  a.subsd(xmm1, xmm0);
  a.addsd(part, xmm1);
  a.ucomisd(part, part);
  a.jp(miss());  // something overflowed
  a.addsd(error, part);
  define(scratch(2), error, kFloat, false);
  finish(rounded, kFloat);
  move(sum + 1, scratch(2));
}

void Translator::end_sum() {
  const int32_t sum = slot(instruction().b);
  Cases cases;
  if ((expect(cases, 1, use_of(sum)) & kSmall) != 0) {
    cases.add({0, kSmall}, [=, this] {
      require(use_of(sum), kSmall);
      finish(use_of(sum));
    });
  }
  choose(cases);
}

}  // namespace eml::jit
