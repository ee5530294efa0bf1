// Arithmetic and comparison operators on any values.
#include "runtime/containers/containers.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"
#include "runtime/object/special_methods.h"

namespace eml::rt {
namespace {

constexpr std::string_view kBinarySymbols[] = {"+",  "-",  "*", "/", "//", "%", "**",
                                               "<<", ">>", "&", "|", "^",  "@", "divmod()"};
constexpr std::string_view kUnarySymbols[] = {"unary -", "unary +", "unary ~", "abs()"};
constexpr std::string_view kCompareSymbols[] = {"<", "<=", "==", "!=", ">", ">="};
constexpr CompareOp kMirrored[] = {CompareOp::Greater,  CompareOp::GreaterEqual, CompareOp::Equal,
                                   CompareOp::NotEqual, CompareOp::Less,         CompareOp::LessEqual};

auto native_operator(const Type* type, BinaryOp op) {
  return (type->spec.binary_ops & op_mask(op)) != 0 ? type->spec.binary : nullptr;
}

Ref try_operands(BinaryOp op, Value left, Value right) {
  const Type* left_type = type_of(left);
  const Type* right_type = type_of(right);
  auto first = native_operator(left_type, op);
  auto second = native_operator(right_type, op);
  if (first == class_binary || second == class_binary) return class_binary(op, left, right);
  if (first == second) second = nullptr;
  if (first == nullptr || (second != nullptr && right.is_object() && is_subtype(right_type, left_type))) {
    std::swap(first, second);
  }
  if (first == nullptr) return not_implemented();
  Ref result = first(op, left, right);
  return second != nullptr && result->is_not_implemented() ? second(op, left, right) : result;
}

Failure raise_bad_count(Value times) {
  return raise(type_error, {"can't multiply sequence by non-int of type '", type_name(times), "'"});
}

Ref repeat_sequence(const TypeSpec& spec, Value sequence, Value times) {
  if (!has_index(times)) return raise_bad_count(times);
  return spec.repeat(sequence, EML_TRY(to_offset(times, &overflow_error)));
}

Ref try_sequences(BinaryOp op, Value left, Value right, bool is_in_place) {
  const TypeSpec& spec = type_of(left)->spec;
  if (op == BinaryOp::Add && spec.concatenate != nullptr) return spec.concatenate(left, right);
  if (op == BinaryOp::Multiply) {
    if (spec.repeat != nullptr) return repeat_sequence(spec, left, right);
    // In CPython, the instances of every class count as sequences here.
    const bool is_blocked = is_in_place && (type_of(left)->is_class || spec.contains != nullptr);
    if (type_of(right)->spec.repeat != nullptr && !is_blocked)
      return repeat_sequence(type_of(right)->spec, right, left);
  }
  return raise_unsupported(op, left, right, is_in_place);
}

bool inherits_in_place(Type* type) { return type->spec.in_place == builtin_base_of(type)->spec.in_place; }

Ref try_comparison(CompareOp op, Value self, Value other) {
  const auto operation = type_of(self)->spec.compare;
  return operation != nullptr ? operation(op, self, other) : not_implemented();
}

template <class T>
int order(T left, T right) {
  return left < right ? -1 : left > right ? 1 : 0;
}

// When neither operand has an answer.
Ref compare_identities(CompareOp op, Value left, Value right) {
  if (is_equality(op)) return make_bool((left == right) == (op == CompareOp::Equal));
  return raise(type_error, {"'", kCompareSymbols[static_cast<size_t>(op)], "' not supported between instances of '",
                            type_of(left)->spec.name, "' and '", type_of(right)->spec.name, "'"});
}

}  // namespace

Failure raise_unsupported(BinaryOp op, Value left, Value right, bool is_in_place) {
  const char* suffix = is_in_place ? "=" : op == BinaryOp::Power ? " or pow()" : "";
  return raise(type_error, {"unsupported operand type(s) for ", kBinarySymbols[static_cast<size_t>(op)], suffix, ": '",
                            type_name(left), "' and '", type_name(right), "'"});
}

Ref binary_op(BinaryOp op, Value left, Value right) {
  Ref result = try_operands(op, left, right);
  return result->is_not_implemented() ? try_sequences(op, left, right, false) : result;
}

Ref in_place_op(BinaryOp op, Value left, Value right) {
  Type* type = type_of(left);
  if (type->spec.in_place != nullptr && (type->spec.in_place_ops & op_mask(op)) != 0) {
    // A built-in sequence lets the other operand's reflected method go first.
    if (type->spec.concatenate != nullptr &&
        (!type->is_class || (op == BinaryOp::Multiply && inherits_in_place(type)))) {
      Ref reflected = type_of(right)->is_class ? try_operands(op, left, right) : not_implemented();
      if (!reflected->is_not_implemented()) return reflected;
      if (op == BinaryOp::Multiply && !has_index(right)) return raise_bad_count(right);
    }
    Ref result = type->spec.in_place(op, left, right);
    if (!result->is_not_implemented()) return result;
  }
  Ref result = try_operands(op, left, right);
  return result->is_not_implemented() ? try_sequences(op, left, right, true) : result;
}

Ref unary_op(UnaryOp op, Value operand) {
  const TypeSpec& spec = type_of(operand)->spec;
  if (spec.unary != nullptr && (spec.unary_ops & op_mask(op)) != 0) return spec.unary(op, operand);
  return raise(type_error,
               {"bad operand type for ", kUnarySymbols[static_cast<size_t>(op)], ": '", type_name(operand), "'"});
}

Ref compare(CompareOp op, Value left, Value right) {
  EML_TRY(check_native_depth(" in comparison"));
  const Type* left_type = type_of(left);
  const Type* right_type = type_of(right);
  if (left_type == right_type || !right.is_object() || !is_subtype(right_type, left_type)) {
    Ref result = try_comparison(op, left, right);
    return result->is_not_implemented() ? compare_reflected(op, left, right) : std::move(result);
  }
  Ref result = try_comparison(kMirrored[static_cast<size_t>(op)], right, left);
  if (result->is_not_implemented()) result = try_comparison(op, left, right);
  return result->is_not_implemented() ? compare_identities(op, left, right) : std::move(result);
}

Ref compare_reflected(CompareOp op, Value left, Value right) {
  Ref result = try_comparison(kMirrored[static_cast<size_t>(op)], right, left);
  return result->is_not_implemented() ? compare_identities(op, left, right) : std::move(result);
}

Result<bool> compare_truth(CompareOp op, Value left, Value right) {
  if (left.is_small() && right.is_small()) return ordering_satisfies(op, order(left.as_small(), right.as_small()));
  if (left.is_immediate_float() && right.is_immediate_float()) {
    const int ordering = order(left.as_immediate_float(), right.as_immediate_float());
    if (ordering != 0) return ordering_satisfies(op, ordering);
  } else if (left.is_exactly<Str>() && right.is_exactly<Str>()) {
    if (is_equality(op)) return str_equal(left.as<Str>(), right.as<Str>()) == (op == CompareOp::Equal);
    return ordering_satisfies(op, str_compare(left.as<Str>(), right.as<Str>()));
  }
  const bool are_tuples = compares_as_tuple(left) && type_of(right) == left.object()->type;
  const Ref result = EML_TRY(are_tuples ? compare_sequences(op, left, right) : compare(op, left, right));
  return result->is_bool() ? result->is_true() : is_truthy(result);
}

Result<bool> same_or_equal(Value left, Value right) {
  if (left == right) return true;
  if (compares_as_tuple(left) && compares_as_tuple(right)) {
    // Keys made of small ints and shared strings are settled without a call.
    const std::span<const Value> ours = left.as<Tuple>()->span();
    const std::span<const Value> theirs = right.as<Tuple>()->span();
    size_t i = 0;
    while (i < ours.size() && i < theirs.size() && ours[i] == theirs[i]) ++i;
    if (i == ours.size() || i == theirs.size()) return ours.size() == theirs.size();
    if (ours[i].is_small() && theirs[i].is_small()) return false;
  }
  return compare_truth(CompareOp::Equal, left, right);
}

}  // namespace eml::rt
