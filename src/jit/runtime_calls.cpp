#include "jit/runtime_calls.h"

#include <unistd.h>

#include "runtime/number_text.h"
#include "runtime/plain_values.h"
#include "runtime/set.h"
#include "vm/generator.h"
#include "vm/steps.h"

namespace eml::jit {
namespace {

using rt::Ref, rt::Str;

template <class Work>
[[gnu::always_inline]] inline Value or_absent(Work work) noexcept {
  try {
    return Ref(work()).take();
  } catch (const std::bad_alloc&) {
    return Value::absent();
  }
}

template <class Work>
[[gnu::always_inline]] inline Value or_raise(Work work) noexcept {
  try {
    return work().take();
  } catch (const std::bad_alloc&) {
    vm::raise_out_of_memory();
    return Value::absent();
  }
}

Ref calculate_or_raise(Value left, Value right, rt::BinaryOp op) {
  if (rt::is_exact_int(left) && rt::is_exact_int(right)) return rt::int_binary(op, left, right);
  const auto is_number = [](Value value) { return value.is_small() || rt::is_exact_float(value); };
  return is_number(left) && is_number(right) ? rt::binary_op(op, left, right) : Ref();
}

// A very large or small float can need a cell between instructions, where there is no way to raise.
Value float_or_exit(Value number) {
  constexpr std::string_view kMessage = "MemoryError\n";
  if (number.is_absent()) _exit(write(STDERR_FILENO, kMessage.data(), kMessage.size()) < 0 ? 2 : 1);
  return number;
}

double divide_floats(rt::BinaryOp op, double dividend, double divisor) {
  return rt::float_value(Ref::adopt(float_or_exit(or_absent([&] { return rt::float_binary(op, dividend, divisor); }))));
}

}  // namespace

Value box_float(double number) noexcept {
  return float_or_exit(or_absent([&] { return rt::make_float(number); }));
}

rt::FreeCell* refill_cells(size_t size_class) noexcept {
  try {
    if (rt::kPooled) return rt::refill_pool(true, size_class);
    return new (rt::allocate_large(size_class * rt::kCellUnit, true)) rt::FreeCell{0, nullptr};
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

Value new_list(size_t count) noexcept {
  return or_absent([&] { return vm::make_unfilled_list(static_cast<uint32_t>(count)); });
}

Value grow_list(Value list) noexcept {
  return or_absent([&] {
    rt::list_grow(list.as<rt::List>(), size_t{list.as<rt::List>()->size} + 1);
    return Value::none();
  });
}

Value concatenate(Value left, Value right) noexcept {
  return or_absent([&] { return rt::str_concat(left.as<Str>(), right.as<Str>()); });
}

Value append_text(Value left, Value right) noexcept {
  try {
    rt::str_append(reinterpret_cast<Ref&>(left), right.as<Str>());
    return left;
  } catch (const std::bad_alloc&) {
    return Value::absent();
  }
}

Value slice_sequence(Value sequence, Value lower, Value upper) noexcept {
  return or_absent([&] { return vm::plain_slice(sequence, lower, upper); });
}

Value calculate(Value left, Value right, rt::BinaryOp op) noexcept {
  const Value result = or_absent([&] { return calculate_or_raise(left, right, op); });
  if (result.is_absent()) release(rt::take_exception().take());
  return result;
}

Value int_text(Value number) noexcept {
  return or_absent([&] { return rt::int_to_str(number, 10); });
}

int texts_equal(Value left, Value right) noexcept { return rt::str_equal(left.as<Str>(), right.as<Str>()) ? 1 : 0; }
int order_texts(Value left, Value right) noexcept { return rt::str_compare(left.as<Str>(), right.as<Str>()); }
int text_contains(Value text, Value part) noexcept { return rt::str_contains(text.as<Str>(), part.as<Str>()) ? 1 : 0; }
int has_class(Value value, const Type* type) noexcept { return rt::is_instance(value, *type) ? 1 : 0; }

Value plain_contains(Value container, Value item) noexcept {
  for (const Value candidate : container.as<rt::Tuple>()->span()) {
    const rt::Likeness likeness = rt::plain_likeness(candidate, item);
    if (likeness != rt::Likeness::Different)
      return likeness == rt::Likeness::Equal ? Value::boolean(true) : Value::absent();
  }
  return Value::boolean(false);
}

double float_remainder(double dividend, double divisor) noexcept {
  return divide_floats(rt::BinaryOp::Modulo, dividend, divisor);
}
double float_floor_quotient(double dividend, double divisor) noexcept {
  return divide_floats(rt::BinaryOp::FloorDivide, dividend, divisor);
}

Value plain_set_contains(Value set, Value item) noexcept {
  const std::optional<bool> found = rt::set_contains_plain(set.as<rt::Set>(), item);
  return found ? Value::boolean(*found) : Value::absent();
}

Value plain_equal(Value left, Value right) noexcept {
  // Outside a container, a NaN or an instance need not equal itself.
  if (left == right && !is_within(type_set_of(left), kSmall | kNone | kStr | kTuple)) return Value::absent();
  const rt::Likeness likeness = rt::plain_likeness(left, right);
  return likeness == rt::Likeness::Unknown ? Value::absent() : Value::boolean(likeness == rt::Likeness::Equal);
}

uintptr_t find_entry(Value dict, Value key) noexcept {
  const std::optional<rt::DictEntry*> entry = rt::dict_find_plain(dict.as<rt::Dict>(), key);
  return entry ? reinterpret_cast<uintptr_t>(*entry) : kUnsure;
}

Value insert_entry(Value dict, Value key) noexcept {
  return or_absent([&] {
    auto* table = dict.as<rt::Dict>();
    rt::dict_insert_new(table, key, *rt::plain_hash(key), Value::none());
    return vm::disguise(&table->entries[table->used - 1]);
  });
}

void destroy_object(Value object) noexcept {
  vm::core.postpone_finalizers = true;
  rt::destroy(object.object());
  vm::core.postpone_finalizers = false;
}

void run_waiting_finalizers() noexcept {
  if ((rt::state.requests & static_cast<uint32_t>(rt::Request::Finalize)) == 0) return;
  or_absent([] {
    vm::run_postponed_finalizers();
    return Value::none();
  });
}

Value call_builtin(const Value* arguments, size_t count, const rt::Tuple* names, rt::NativeFunction function) noexcept {
  return or_raise([&] { return function({arguments, count, names}); });
}

Value call_value(const Value* arguments, size_t count, const rt::Tuple* names, Value callee) noexcept {
  return or_raise([&] { return rt::call(callee, rt::Args{arguments, count, names}); });
}

Value next_of(Value iterator) noexcept {
  return or_raise([&] { return rt::next_item(iterator); });
}

}  // namespace eml::jit
