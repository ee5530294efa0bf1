#include <cfloat>
#include <cmath>
#include <optional>
#include <vector>

#include "library/numbers/math_parts.h"
#include "runtime/core/arguments.h"
#include "runtime/core/operations.h"
#include "runtime/numbers/big_int.h"

namespace eml::rt::math {
namespace {

// A rounded result, and exactly what the rounding lost.
struct Split {
  double high;
  double low;
};

Split split_sum(double a, double b) {
  const double high = a + b;
  const double from_b = high - a;
  return {high, (a - (high - from_b)) + (b - from_b)};
}

Split split_product(double a, double b) { return {a * b, std::fma(a, b, -(a * b))}; }

// Shewchuk's exact sum: parts that do not overlap, from the smallest up.
class ExactSum {
 public:
  Status add(double number) {
    if (!std::isfinite(number)) {
      (std::isinf(number) ? infinities_ : nans_) += number;
      parts_.clear();
      return Ok{};
    }
    size_t kept = 0;
    for (const double part : parts_) {
      const Split sum = split_sum(number, part);
      parts_[kept] = sum.low;
      kept += sum.low != 0 ? 1 : 0;
      number = sum.high;
    }
    if (!std::isfinite(number)) return raise(overflow_error, {"intermediate overflow in fsum"});
    parts_.resize(kept);
    if (number != 0) parts_.push_back(number);
    return Ok{};
  }

  Ref rounded() const {
    if (std::isnan(infinities_)) return raise(value_error, {"-inf + inf in fsum"});
    if (infinities_ + nans_ != 0) return make_float(infinities_ + nans_);
    Split total{0, 0};
    size_t left = parts_.size();
    while (left > 0 && total.low == 0) total = split_sum(total.high, parts_[--left]);
    // What looked like a tie is none if the parts below lean the same way.
    if (left > 0 && (total.low < 0) == (parts_[left - 1] < 0)) {
      const double further = total.high + 2 * total.low;
      if (further - total.high == 2 * total.low) return make_float(further);
    }
    return make_float(total.high);
  }

 private:
  std::vector<double> parts_;
  double infinities_ = 0;
  double nans_ = 0;
};

// Squares are summed to twice the precision, and the root gets one Newton step.
double euclidean_norm(std::span<double> sizes) {
  double largest = 0;
  bool has_nan = false;
  for (double& size : sizes) {
    size = std::fabs(size);
    has_nan = has_nan || std::isnan(size);
    if (size > largest) largest = size;
  }
  if (has_nan && !std::isinf(largest)) return NAN;
  if (std::isinf(largest) || largest == 0 || sizes.size() == 1) return largest;
  int exponent = 0;
  std::frexp(largest, &exponent);
  if (exponent < -1023) {
    for (double& size : sizes) size /= DBL_MIN;
    return DBL_MIN * euclidean_norm(sizes);
  }
  const double scale = std::ldexp(1, -exponent);
  double total = 1;  // larger than any square, which keeps each rounding error exact
  double product_errors = 0;
  double sum_errors = 0;
  const auto add_product = [&](double a, double b) {
    const Split product = split_product(a, b);
    const Split sum = split_sum(total, product.high);
    total = sum.high;
    product_errors += product.low;
    sum_errors += sum.low;
    return total - 1 + (product_errors + sum_errors);
  };
  double squares = 0;
  for (const double size : sizes) squares = add_product(size * scale, size * scale);
  const double root = std::sqrt(squares);
  return (root + add_product(-root, root) / (2 * root)) / scale;
}

// `size_at(i)` gives a Result<double>.
template <class Read>
Ref norm_of(size_t count, Read size_at) {
  double few[4];
  std::vector<double> many(count > std::size(few) ? count : 0);
  const std::span<double> sizes(many.empty() ? few : many.data(), count);
  for (size_t i = 0; i < count; ++i) sizes[i] = EML_TRY(size_at(i));
  return make_float(euclidean_norm(sizes));
}

// A sum of products to three times the precision.
struct DotProduct {
  double high = 0;
  double low = 0;
  double tiny = 0;

  // False, with no change, if the sum would not be finite.
  bool add(double a, double b) {
    const Split product = split_product(a, b);
    const Split top = split_sum(high, product.high);
    if (!std::isfinite(top.high)) return false;
    const Split errors = split_sum(low, product.low);
    const Split middle = split_sum(errors.high, top.low);
    *this = {top.high, middle.high, tiny + errors.low + middle.low};
    return true;
  }
  double rounded() const {
    const Split sum = split_sum(low, high);
    return tiny + sum.low + sum.high;
  }
};

std::optional<double> plain_real(Value value) {
  if (is_exact_float(value)) return float_value(value);
  if (!is_int(value) || type_of(value)->is_class || IntView(value).bit_length() >= DBL_MAX_EXP) return std::nullopt;
  return *int_to_double(value);
}

bool is_machine_int(Value value) { return type_of(value) == &int_type && IntView(value).bit_length() < 64; }

// As in CPython, the extra precision covers one run of pairs that hold a float, after any leading pairs of ints.
class ProductSum {
 public:
  Status add(Value a, Value b) {
    if (phase_ == Phase::Ints && !(is_machine_int(a) && is_machine_int(b))) phase_ = Phase::Floats;
    if (phase_ == Phase::Floats) {
      const std::optional<double> x = plain_real(a);
      const std::optional<double> y = plain_real(b);
      if (x && y && (is_float(a) || is_float(b)) && floats_.add(*x, *y)) {
        has_floats_ = true;
        return Ok{};
      }
      EML_TRY(finish());
    }
    total_ = EML_TRY(binary_op(BinaryOp::Add, total_, EML_TRY(binary_op(BinaryOp::Multiply, a, b))));
    return Ok{};
  }

  Ref finish() {
    phase_ = Phase::General;
    if (std::exchange(has_floats_, false)) {
      total_ = EML_TRY(binary_op(BinaryOp::Add, total_, make_float(floats_.rounded())));
    }
    return total_;
  }

 private:
  enum class Phase : uint8_t { Ints, Floats, General };

  Ref total_ = Value::small(0);
  DotProduct floats_;
  bool has_floats_ = false;
  Phase phase_ = Phase::Ints;
};

}  // namespace

Ref fsum(const Args& arguments) {
  ExactSum sum;
  EML_TRY(for_each(arguments[0], [&](const Ref& item) -> Status { return sum.add(EML_TRY(to_double(item))); }));
  return sum.rounded();
}

Ref prod(const Args& arguments) {
  const auto [items, start] = EML_TRY(parse_arguments(arguments, {"prod", 1, 1}, {"", "start"}));
  Ref product = start.is_absent() ? Value::small(1) : start;
  EML_TRY(for_each(items, [&](const Ref& item) -> Status {
    product = EML_TRY(binary_op(BinaryOp::Multiply, product, item));
    return Ok{};
  }));
  return product;
}

Ref sumprod(const Args& arguments) {
  const Ref lefts = EML_TRY(iterate(arguments[0]));
  const Ref rights = EML_TRY(iterate(arguments[1]));
  ProductSum sum;
  for (;;) {
    const Ref left = EML_TRY(next_item(lefts));
    const Ref right = EML_TRY(next_item(rights));
    if (left->is_exhausted() != right->is_exhausted()) return raise(value_error, {"Inputs are not the same length"});
    if (left->is_exhausted()) return sum.finish();
    EML_TRY(sum.add(left, right));
    EML_TRY(poll());
  }
}

Ref hypot(const Args& arguments) {
  EML_TRY(reject_keywords(arguments, "math.hypot"));
  return norm_of(arguments.count, [&](size_t i) { return to_double(arguments[i]); });
}

Ref dist(const Args& arguments) {
  const Ref from = EML_TRY(tuple_from(arguments[0]));
  const Ref to = EML_TRY(tuple_from(arguments[1]));
  if (from.as<Tuple>()->size != to.as<Tuple>()->size) {
    return raise(value_error, {"both points must have the same number of dimensions"});
  }
  return norm_of(from.as<Tuple>()->size, [&](size_t i) -> Result<double> {
    const double start = EML_TRY(to_double(from.as<Tuple>()->items()[i]));
    return start - EML_TRY(to_double(to.as<Tuple>()->items()[i]));
  });
}

}  // namespace eml::rt::math
