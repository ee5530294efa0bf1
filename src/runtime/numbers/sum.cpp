// sum(), whose floats are added with compensation exactly when CPython's are.
#include "runtime/core/prelude.h"
#include "runtime/numbers/compensated_sum.h"

namespace eml::rt {
namespace {

SumPhase phase_of(const Sum& sum) { return static_cast<SumPhase>(sum.phase.as_small()); }
CompensatedSum real_part(const Sum& sum) {
  return {sum.total.as<Complex>()->real, sum.compensation.as<Complex>()->real};
}
CompensatedSum imaginary_part(const Sum& sum) {
  return {sum.total.as<Complex>()->imaginary, sum.compensation.as<Complex>()->imaginary};
}

bool fits_64_bits(Value value) {
  if (value.is_small() || value.is_bool()) return true;
  if (!value.is_exactly<BigInt>()) return false;
  const auto* number = value.as<BigInt>();
  constexpr uint64_t kLimit = uint64_t{1} << 63;
  return (number->signed_size == 1 && number->limbs()[0] < kLimit) ||
         (number->signed_size == -1 && number->limbs()[0] <= kLimit);
}

// Phases only move forward: `earliest` is the first that the total may still enter.
void enter_phase(Sum& sum, Ref total, SumPhase earliest) {
  SumPhase phase = SumPhase::General;
  Ref compensation = make_float(0);
  if (earliest == SumPhase::Int && !total->is_bool() && fits_64_bits(total)) {
    phase = SumPhase::Int;
  } else if (earliest <= SumPhase::Float && is_exact_float(total)) {
    phase = SumPhase::Float;
  } else if (earliest <= SumPhase::Complex && total->is_exactly<Complex>()) {
    phase = SumPhase::Complex;
    compensation = make_complex(0, 0);
  }
  sum.phase = Value::small(static_cast<int64_t>(phase));
  replace(sum.compensation, compensation.take());
  replace(sum.total, total.take());
}

Result<double> exact_double(Value number) {
  if (is_float(number)) return float_value(number);
  return number.is_small() ? static_cast<double>(number.as_small()) : to_double(EML_TRY(to_index(number)));
}

Status add_to_complex(Sum& sum, Value item) {
  CompensatedSum real = real_part(sum);
  CompensatedSum imaginary = imaginary_part(sum);
  real.add(item.is<Complex>() ? item.as<Complex>()->real : EML_TRY(exact_double(item)));
  if (item.is<Complex>()) imaginary.add(item.as<Complex>()->imaginary);
  replace(sum.total, make_complex(real.total, imaginary.total).take());
  replace(sum.compensation, make_complex(real.error, imaginary.error).take());
  return Ok{};
}

}  // namespace

Sum begin_sum(Value start) {
  if (start.is_small()) return {start, Value::try_float(0), Value::small(static_cast<int64_t>(SumPhase::Int))};
  Sum sum;
  enter_phase(sum, start, SumPhase::Int);
  return sum;
}

Status add_to_sum(Sum& sum, Value item) {
  const SumPhase phase = phase_of(sum);
  if (phase == SumPhase::Int && sum.total.is_small() && item.is_small()) {
    sum.total = make_int(sum.total.as_small() + item.as_small()).take();
    return Ok{};
  }
  if (phase == SumPhase::Float && (is_exact_float(item) || is_int(item))) {
    CompensatedSum running{float_value(sum.total), float_value(sum.compensation)};
    running.add(EML_TRY(exact_double(item)));
    replace(sum.total, make_float(running.total).take());
    replace(sum.compensation, make_float(running.error).take());
    return Ok{};
  }
  if (phase == SumPhase::Complex && (item.is_exactly<Complex>() || is_float(item) || is_int(item))) {
    return add_to_complex(sum, item);
  }
  Ref total = EML_TRY(binary_op(BinaryOp::Add, finish_sum(sum), item));
  if (phase == SumPhase::General || (phase == SumPhase::Int && fits_64_bits(item) && fits_64_bits(total))) {
    replace(sum.total, total.take());
  } else {
    enter_phase(sum, std::move(total), static_cast<SumPhase>(static_cast<int>(phase) + 1));
  }
  return Ok{};
}

Ref finish_sum(const Sum& sum) {
  switch (phase_of(sum)) {
    case SumPhase::Float:
      return make_float(CompensatedSum{float_value(sum.total), float_value(sum.compensation)}.result());
    case SumPhase::Complex: return make_complex(real_part(sum).result(), imaginary_part(sum).result());
    default: return sum.total;
  }
}

}  // namespace eml::rt
