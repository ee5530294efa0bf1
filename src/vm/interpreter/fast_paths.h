#pragma once

#include <cmath>

#include "runtime/containers/packed_list.h"
#include "vm/bytecode/code.h"

// The interpreter's common cases. Each returns absent, and has done nothing, where it does not apply.
namespace eml::vm::fast {

#define EML_FAST [[gnu::always_inline]] inline

EML_FAST bool both_small(Value left, Value right) { return ((left.bits() | right.bits()) & 1) == 0; }
EML_FAST int64_t doubled(Value value) { return static_cast<int64_t>(value.bits()); }
EML_FAST Value from_doubled(int64_t number) { return Value::from_bits(static_cast<uint64_t>(number)); }

EML_FAST Value from_double(double number) {
  const Value value = Value::try_float(number);
  return value.is_immediate_float() ? value : Value::absent();
}

// Only ints that a double holds exactly qualify, so that comparisons and division stay exact.
EML_FAST bool to_double(Value value, double& number) {
  if (value.is_immediate_float()) [[likely]] {
    number = value.as_immediate_float();
    return true;
  }
  constexpr uint64_t kExact = uint64_t{1} << 54;
  if (!value.is_small() || value.bits() + kExact > 2 * kExact) return false;
  number = static_cast<double>(value.as_small());
  return true;
}

template <BinaryOp Op>
EML_FAST Value on_ints(int64_t left, int64_t right) {
  using enum BinaryOp;
  int64_t result = 0;
  bool failed = false;
  if constexpr (Op == Add) failed = __builtin_add_overflow(left, right, &result);
  if constexpr (Op == Subtract) failed = __builtin_sub_overflow(left, right, &result);
  if constexpr (Op == Multiply) failed = __builtin_mul_overflow(left >> 1, right, &result);
  if constexpr (Op == And) result = left & right;
  if constexpr (Op == Or) result = left | right;
  if constexpr (Op == Xor) result = left ^ right;
  if constexpr (Op == Modulo || Op == FloorDivide) {
    if (right <= 0) return Value::absent();
    const int64_t remainder = left % right;
    result = Op == Modulo ? remainder + (remainder < 0 ? right : 0) : 2 * (left / right - (remainder < 0 ? 1 : 0));
  }
  if constexpr (Op == ShiftLeft || Op == ShiftRight) {
    const int64_t count = right >> 1;
    if (count < 0 || count > 62) return Value::absent();
    result = Op == ShiftRight ? (left >> count) & ~1 : left << count;
    failed = Op == ShiftLeft && result >> count != left;
  }
  if constexpr (Op == Power) failed = right != 4 || __builtin_mul_overflow(left >> 1, left, &result);
  return failed ? Value::absent() : from_doubled(result);
}

template <BinaryOp Op>
EML_FAST Value arithmetic(Value left, Value right) {
  using enum BinaryOp;
  if (Op != TrueDivide && both_small(left, right)) [[likely]]
    return on_ints<Op>(doubled(left), doubled(right));
  double x = 0;
  double y = 0;
  if ((Op > TrueDivide && Op != Power) || !to_double(left, x) || !to_double(right, y)) return Value::absent();
  if constexpr (Op == Add) return from_double(x + y);
  if constexpr (Op == Subtract) return from_double(x - y);
  if constexpr (Op == Multiply) return from_double(x * y);
  if constexpr (Op == TrueDivide) return y != 0 ? from_double(x / y) : Value::absent();
  const double power = x > 0 ? std::pow(x, y) : NAN;
  return std::isfinite(power) ? from_double(power) : Value::absent();
}

template <CompareOp Op, class T>
EML_FAST bool holds(T left, T right) {
  using enum CompareOp;
  if constexpr (Op == Less) return left < right;
  if constexpr (Op == LessEqual) return left <= right;
  if constexpr (Op == Equal) return left == right;
  if constexpr (Op == NotEqual) return left != right;
  return Op == Greater ? left > right : left >= right;
}

template <CompareOp Op>
EML_FAST bool compare_numbers(Value left, Value right, bool& answer) {
  if (both_small(left, right)) [[likely]] {
    answer = holds<Op>(doubled(left), doubled(right));
    return true;
  }
  double x = 0;
  double y = 0;
  if (!to_double(left, x) || !to_double(right, y)) return false;
  answer = holds<Op>(x, y);
  return true;
}

EML_FAST bool locate(Value index, uint32_t size, uint64_t& position) {
  position = static_cast<uint64_t>(index.as_small() + (index.as_small() < 0 ? size : 0));
  return position < size;
}

// Null unless the key is there, and is a string or an int.
EML_FAST Value* dict_place(const Dict* dict, Value key) {
  rt::DictEntry* entry = nullptr;
  if (key.is_small()) {
    entry = rt::dict_find_small(dict, key);
  } else if (key.is_exactly<Str>()) {
    entry = rt::dict_find_str(dict, key.as<Str>());
  }
  return entry != nullptr ? &entry->value : nullptr;
}

EML_FAST Value* item_place(Value container, Value key) {
  if (!container.is_object()) return nullptr;
  uint64_t position = 0;
  if (container.object()->exact == rt::Kind::List) [[likely]] {
    return key.is_small() && locate(key, container.as<List>()->size, position) ? container.as<List>()->items + position
                                                                               : nullptr;
  }
  return container.object()->exact == rt::Kind::Dict ? dict_place(container.as<Dict>(), key) : nullptr;
}

// Borrowed.
EML_FAST Value item(Value container, Value key) {
  if (const Value* place = item_place(container, key)) [[likely]]
    return *place;
  uint64_t position = 0;
  if (!key.is_small()) return Value::absent();
  if (container.is_exactly<Tuple>() && locate(key, container.as<Tuple>()->size, position)) {
    return container.as<Tuple>()->items()[position];
  }
  if (container.is_exactly<Str>() && !container.as<Str>()->is_wide() &&
      locate(key, container.as<Str>()->length, position)) {
    return rt::narrow_character(container.as<Str>()->narrow()[position]);
  }
  return Value::absent();
}

EML_FAST Value length(Value value) {
  if (value.is_exactly<List>()) return Value::small(rt::list_size(value));
  if (value.is_exactly<Str>()) return Value::small(value.as<Str>()->length);
  if (value.is_exactly<Tuple>()) return Value::small(value.as<Tuple>()->size);
  return value.is_exactly<Dict>() ? Value::small(value.as<Dict>()->size) : Value::absent();
}

// Of a container, or of an object whose type has no say in the matter.
EML_FAST Value truth(Value value) {
  if (!value.is_object()) return Value::absent();
  if (const Value size = length(value); !size.is_absent()) return Value::boolean(size.bits() != 0);
  const rt::TypeSpec& spec = value.object()->type->spec;
  return spec.truth == nullptr && spec.length == nullptr ? Value::boolean(true) : Value::absent();
}

EML_FAST Value contains(Value container, Value key) {
  if (!container.is_exactly<Dict>() || !(key.is_small() || key.is_exactly<Str>())) return Value::absent();
  if (dict_place(container.as<Dict>(), key) != nullptr) return Value::boolean(true);
  return (container.object()->flags & Dict::kOtherKeys) == 0 ? Value::boolean(false) : Value::absent();
}

// The next item of a loop over a list, tuple or narrow string, borrowed, or Value::exhausted().
EML_FAST Value sequence_item(Object* source, uint64_t index) {
  if (source->exact == rt::Kind::List) [[likely]] {
    return index < static_cast<List*>(source)->size ? static_cast<List*>(source)->items[index] : Value::exhausted();
  }
  if (source->exact == rt::Kind::Tuple) {
    return index < static_cast<Tuple*>(source)->size ? static_cast<Tuple*>(source)->items()[index] : Value::exhausted();
  }
  const auto* text = static_cast<Str*>(source);
  if (source->exact != rt::Kind::Str || text->is_wide()) return Value::absent();
  return index < text->length ? rt::narrow_character(text->narrow()[index]) : Value::exhausted();
}

#undef EML_FAST

}  // namespace eml::vm::fast
