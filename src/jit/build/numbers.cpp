#include <cmath>

#include "jit/build/builder.h"

namespace eml::jit {
namespace {

constexpr TypeSet kIntegers = kSmall | kBool;
constexpr int64_t kMostShift = 62;
constexpr int64_t kMostBigShift = int64_t{1} << 20;

bool commutes(BinaryOp op) { return op == BinaryOp::Add || op == BinaryOp::Multiply || op >= BinaryOp::And; }

// The kinds of number that are dealt with alike. Once an operand is ever big, its small ints are taken with those.
std::vector<TypeSet> number_kinds(TypeSet types) {
  std::vector<TypeSet> kinds;
  for (const TypeSet kind : {(types & kBigInt) != 0 ? kInts : kSmall, kBool}) {
    if ((types & kind) != 0) kinds.push_back(kind);
  }
  if ((types & kFloats) != 0) kinds.push_back(types & kFloats);
  return kinds;
}

Value phase_value(rt::SumPhase phase) { return Value::small(static_cast<int64_t>(phase)); }

}  // namespace

Node* Builder::as_int(Node* value, TypeSet types) {
  value = check_types(value, types);
  if (value->form == Form::Real) return small(0);  // nothing gets here
  return types == kBool ? emit(Op::BoolToInt, Form::Tagged, kSmall, {value}) : value;
}

// An int is rounded as float() rounds it. Comparing, and dividing two ints, must not round.
Node* Builder::as_real(Node* value, TypeSet types, bool must_be_exact) {
  constexpr int64_t kExact = int64_t{1} << 53;
  if ((types & kFloats) != 0) {
    if (!is_within(value->types, kFloats)) value = check_types(value, types);
    return value->form == Form::Real ? value : emit(Op::Unbox, Form::Real, 0, {value});
  }
  value = as_int(value, types);
  if (must_be_exact)
    check({Test::Below, emit(Op::Add, Form::Tagged, kSmall, {value, small(kExact)}), small(2 * kExact)});
  return emit(Op::IntToReal, Form::Real, 0, {value});
}

// Null if the result may need to be big.
Node* Builder::small_arithmetic(BinaryOp op, Node* left, Node* right) {
  using enum BinaryOp;
  const auto checked = [&](Op operation, Node* x, Node* y) {
    return feedback().overflows ? nullptr : emit_checked(operation, kSmall, {x, y}, Reason::Overflow);
  };
  const auto plain = [&](Op operation) { return emit(operation, Form::Tagged, kSmall, {left, right}); };
  switch (op) {
    case Add: return checked(Op::Add, left, right);
    case Subtract: return checked(Op::Subtract, left, right);
    case Multiply: return checked(Op::Multiply, left, right);
    case FloorDivide:
    case Modulo:
      right = check(!Question{Test::LessEqual, right, small(0)});
      return plain(op == Modulo ? Op::Modulo : Op::FloorDivide);
    case Power: {
      const int64_t exponent = right->is_small_constant() ? right->value().as_small() : 0;
      Node* power = exponent >= 1 && exponent <= 4 ? left : nullptr;
      for (int64_t i = 1; i < exponent && power != nullptr; ++i) power = checked(Op::Multiply, power, left);
      return power;
    }
    case ShiftLeft:
    case ShiftRight:
      if (feedback().overflows || (right->is_constant() && right->value().as_small() > kMostShift)) return nullptr;
      right = check({Test::Below, right, small(kMostShift + 1)});
      return op == ShiftLeft ? checked(Op::ShiftLeft, left, right) : plain(Op::ShiftRight);
    default: return plain(op == And ? Op::And : op == Or ? Op::Or : Op::Xor);
  }
}

Node* Builder::big_arithmetic(BinaryOp op, Node* left, Node* right) {
  TypeSet types = kInts;
  if (op == BinaryOp::Power) right = check(!Question{Test::Less, check_types(right, kSmall), small(0)});
  // A shift whose result is unused is dropped, so it must not be one that would raise.
  if (op == BinaryOp::ShiftLeft || op == BinaryOp::ShiftRight)
    right = check({Test::Below, as_int(right, kSmall), small(kMostBigShift + 1)});
  if (op == BinaryOp::Modulo && right->types == kSmall && may_speculate()) {
    right = check(!Question{Test::LessEqual, right, small(0)});
    types = kSmall;
  }
  return emit_checked(Op::Calculate, types, {left, right}, Reason::Leave, static_cast<int64_t>(op));
}

Node* Builder::call_real(const Routine* routine, std::initializer_list<Node*> inputs) {
  Node* node = graph_.make(Op::Call, Form::Real, kFloats, inputs);
  node->routine = routine;
  return append(node);
}

// What is not finite may be an error, which the general form then words.
Node* Builder::real_arithmetic(BinaryOp op, Node* left, Node* right) {
  using enum BinaryOp;
  const auto plain = [&](Op operation) { return emit(operation, Form::Real, 0, {left, right}); };
  if (op <= Multiply) return plain(op == Add ? Op::RealAdd : op == Subtract ? Op::RealSubtract : Op::RealMultiply);
  if (op == Power) return check({Test::Finite, plain(Op::RealPower)});
  right = check(!Question{Test::RealEqual, right, graph_.real(0)});
  if (op == Modulo) return call_real(EML_PURE(float_remainder), {left, right});
  if (op == FloorDivide) return call_real(EML_PURE(float_floor_quotient), {left, right});
  // Dividing by a power of two is exact, and multiplying is quicker.
  int exponent = 0;
  if (!right->is_constant() || std::frexp(right->real(), &exponent) != 0.5 || std::abs(exponent) > 1000)
    return plain(Op::RealDivide);
  right = graph_.real(1 / right->real());
  return plain(Op::RealMultiply);
}

// The right operand is c. With `has_more`, the caller has attempts of its own to make after these.
void Builder::attempt_numbers(BinaryOp op, int32_t left_operand, TypeSet lefts, bool has_more,
                              FunctionRef<void(Node*)> then) {
  const TypeSet rights = expected_of(2, third());
  std::vector<std::pair<TypeSet, TypeSet>> pairs;
  has_more |= !is_within(lefts | rights, kInts | kBool | kFloats);
  for (const TypeSet left : number_kinds(lefts)) {
    for (const TypeSet right : number_kinds(rights)) {
      const bool is_real = ((left | right) & kFloats) != 0 || op == BinaryOp::TrueDivide;
      const bool has_form =
          op != BinaryOp::MatMul && (!is_real || (op <= BinaryOp::Power && ((left | right) & kBigInt) == 0));
      has_form ? pairs.push_back({left, right}) : void(has_more = true);
    }
  }
  for (const auto& pair : pairs) {
    attempt(&pair == &pairs.back() && !has_more, [&] {
      const TypeSet both = pair.first | pair.second;
      if ((both & kFloats) != 0 || op == BinaryOp::TrueDivide) {
        Node* left = as_real(read(left_operand), pair.first, (both & kFloats) == 0);
        return then(real_arithmetic(op, left, as_real(third(), pair.second, (both & kFloats) == 0)));
      }
      Node* left = as_int(read(left_operand), pair.first);
      Node* right = as_int(third(), pair.second);
      if (commutes(op) && left->is_constant()) std::swap(left, right);
      Node* result = (left->types | right->types) == kSmall ? small_arithmetic(op, left, right) : nullptr;
      if (result == nullptr) result = big_arithmetic(op, left, right);
      then(both == kBool && op >= BinaryOp::And ? answer(!is_same(result, small(0))) : result);
    });
  }
}

void Builder::lower_arithmetic() {
  const Instruction& current = instruction();
  const BinaryOp op = vm::binary_op_of(current.opcode());
  const bool in_place = current.has(Instruction::kInPlace);
  const TypeSet lefts = expected_of(1, second());
  const TypeSet rights = expected_of(2, third());
  attempt_numbers(op, current.b, lefts, false, [&](Node* result) { finish(result); });
  const TypeSet joined =
      op == BinaryOp::Add && is_reachable() && can_grow() ? lefts & rights & (in_place ? kStr : kStr | kList) : 0;
  for_types(joined != 0 ? (lefts | rights) & ~(kInts | kFloats) : 0, joined, [&](TypeSet type) {
    Node* left = check_types(second(), type);
    finish(grow(left, check_types(third(), type), type));
  });
  attempt_operator(special_name_of(current), Continuation::Operator);
  attempt_reflected(op);
  if (!is_reachable()) return;
  if (op == BinaryOp::Add && (lefts == 0 || (lefts & (kStr | kList)) != 0)) return run_general_step();
  if (op == BinaryOp::Modulo && lefts == kStr) return run_general_step();
  finish(run(in_place ? EML_RUNS(rt::in_place_op) : EML_RUNS(rt::binary_op), kAnyValue,
             {graph_.word(static_cast<int64_t>(op)), second(), third()}));
}

void Builder::attempt_unary(rt::UnaryOp op, Node* value, TypeSet types, FunctionRef<void(Node*)> then) {
  using enum rt::UnaryOp;
  for_types(types,
            feedback().overflows ? 0
            : op == Invert       ? kSmall
                                 : kSmall | kFloat,
            [&](TypeSet type) {
              if (type != kSmall) {
                Node* number = as_real(value, type);
                return then(op == Positive
                                ? number
                                : emit(op == Negative ? Op::RealNegate : Op::RealAbsolute, Form::Real, 0, {number}));
              }
              Node* number = as_int(value, kSmall);
              if (op == Positive) return then(number);
              if (op == Invert) return then(emit(Op::Xor, Form::Tagged, kSmall, {number, small(-1)}));
              Node* negated = emit_checked(Op::Subtract, kSmall, {small(0), number}, Reason::Overflow);
              then(op == Negative ? negated : emit(Op::Maximum, Form::Tagged, kSmall, {negated, number}));
            });
}

// The registers are those of an rt::Sum.
void Builder::lower_sum_add() {
  const int32_t sum = instruction().a;
  const TypeSet items = expected_of(1, second());
  const auto end_with = [&](Node* total, Node* error, rt::SumPhase phase) {
    consume();
    write(sum, total);
    write(sum + 1, error);
    write(sum + 2, constant(phase_value(phase)));
    finish();
  };
  const auto check_phase = [&](rt::SumPhase phase) { check(is_same(read(sum + 2), constant(phase_value(phase)))); };
  if (!feedback().overflows && is_within(expected_of(0, first()), kSmall | kFloats)) {
    for_types(items, kIntegers, [&](TypeSet type) {
      check_phase(rt::SumPhase::Int);
      Node* item = as_int(second(), type);
      end_with(emit_checked(Op::Add, kSmall, {as_int(first(), kSmall), item}, Reason::Overflow), read(sum + 1),
               rt::SumPhase::Int);
    });
  }
  if (!is_reachable() || (items & kFloats) == 0) return run_general_step();
  attempt(false, [&] {
    check_phase(rt::SumPhase::Float);
    Node* total = as_real(first(), kFloats);
    Node* error = as_real(read(sum + 1), kFloats);
    Node* item = as_real(second(), items & kFloats);
    const auto real = [&](Op op, std::initializer_list<Node*> inputs) { return emit(op, Form::Real, 0, inputs); };
    Node* rounded = real(Op::RealAdd, {total, item});
    const auto compensate = [&](Node* larger, Node* smaller) {
      Node* lost = real(Op::RealAdd, {real(Op::RealSubtract, {larger, rounded}), smaller});
      end_with(rounded, real(Op::RealAdd, {error, lost}), rt::SumPhase::Float);
    };
    Path otherwise;
    branch({Test::RealLessEqual, real(Op::RealAbsolute, {item}), real(Op::RealAbsolute, {total})}, otherwise);
    compensate(total, item);
    resume(std::move(otherwise));
    compensate(item, total);
  });
  attempt(is_within(items, kFloats), [&] {
    check_phase(rt::SumPhase::Int);
    Node* total = as_real(first(), kSmall);
    end_with(emit(Op::RealAdd, Form::Real, 0, {total, as_real(second(), items & kFloats)}), graph_.real(0),
             rt::SumPhase::Float);
  });
  run_general_step();
}

void Builder::lower_sum_end() {
  const int32_t sum = instruction().b;
  if (is_within(expected_of(0, read(sum)), kInts)) {
    attempt(true, [&] {
      check(is_same(read(sum + 2), constant(phase_value(rt::SumPhase::Int))));
      finish(read(sum));
    });
  }
  if (is_reachable()) finish(call_or_leave(EML_LEAF(sum_total, 0, 0, 0), kAnyValue, read_run(sum, 3)));
}

}  // namespace eml::jit
