#include "jit/support/routines.h"

#include <cmath>
#include <cstring>

#include "runtime/containers/set.h"
#include "runtime/core/plain_values.h"
#include "runtime/core/prelude.h"
#include "runtime/numbers/number_text.h"
#include "runtime/object/type_details.h"
#include "runtime/strings/text.h"
#include "vm/interpreter/calls.h"
#include "vm/interpreter/steps.h"
#include "vm/objects/generator.h"

namespace eml::jit {
namespace {

using rt::BinaryOp, rt::Dict, rt::List, rt::Str, rt::Tuple;

// What the runtime would raise is left for the interpreter to raise.
[[gnu::always_inline]] inline Ref unless_raised(Ref result) {
  if (!result) rt::take_exception();
  return result;
}

template <BinaryOp Op>
Ref calculate(Value left, Value right) {
  return unless_raised(rt::int_binary(Op, left, right));
}

template <size_t... Ops>
constexpr std::array<IntOperation, sizeof...(Ops)> int_operations(std::index_sequence<Ops...> /*unused*/) {
  return {Guarded<calculate<static_cast<BinaryOp>(Ops)>>::leaf...};
}

rt::Slice passing_slice(Value start, Value stop, Value step) {
  return {{rt::Object::kImmortal, rt::Kind::Slice, rt::Kind::Slice, 0, 0, &rt::slice_type}, start, stop, step};
}

Value from_likeness(rt::Likeness likeness) {
  return likeness == rt::Likeness::Unknown ? Value::absent() : Value::boolean(likeness == rt::Likeness::Equal);
}

// Whether it is a class whose metaclass leaves isinstance() alone.
bool is_plain_class(Value value) {
  Type* metaclass = rt::type_of(value);
  if (metaclass == &rt::type_type) return true;
  static const Value* const usual = rt::find_in_type(&rt::type_type, EML_NAME("__instancecheck__"));
  return value.is<Type>() && rt::find_in_type(metaclass, EML_NAME("__instancecheck__")) == usual;
}

bool compares_by_identity(Value value) {
  const auto compare = rt::type_of(value)->spec.compare;
  return compare == nullptr || compare == rt::object_type.spec.compare;
}

rt::Likeness likeness_of(Value left, Value right) {
  const rt::Likeness likeness = rt::plain_likeness(left, right);
  if (likeness != rt::Likeness::Unknown) return likeness;
  const auto is_aloof = [](Value value) { return !value.is_object() ? value.is_none() : compares_by_identity(value); };
  const auto ignores_strangers = [&](Value value) {
    return !value.is_object() || value.is_exactly<Str>() || is_aloof(value);
  };
  const bool differs = (is_aloof(left) && ignores_strangers(right)) || (is_aloof(right) && ignores_strangers(left));
  return differs ? rt::Likeness::Different : rt::Likeness::Unknown;
}

}  // namespace

bool is_what_it_seems(Type* type) {
  struct Verdict {
    uint64_t version;
    bool is_plain;
  };
  static constinit std::array<Verdict, 256> verdicts{};
  Verdict& verdict = verdicts[type->version / 2 % verdicts.size()];
  if (type->version == 0) return false;
  if (verdict.version != type->version) {
    const auto get = type->spec.get_attribute;
    const bool reads_plainly = get == nullptr || get == rt::type_type.spec.get_attribute || !type->is_class ||
                               rt::find_in_type(type, EML_NAME("__getattribute__")) ==
                                   rt::find_in_type(&rt::object_type, EML_NAME("__getattribute__"));
    const bool is_proxy = !type->is_class && get != nullptr && type->spec.kind == rt::Kind::Other;
    verdict = {type->version, reads_plainly && !is_proxy &&
                                  rt::find_in_type(type, EML_NAME("__class__")) ==
                                      rt::find_in_type(&rt::object_type, EML_NAME("__class__"))};
  }
  return verdict.is_plain;
}

Ref int_from_word(uint64_t word) {
  if (word <= static_cast<uint64_t>(Value::kMaxInt)) return Value::small(static_cast<int64_t>(word));
  auto* number = rt::allocate<rt::BigInt>(rt::int_type, sizeof word);
  number->signed_size = 1;
  number->limbs()[0] = word;
  return Ref::adopt(number);
}

IntOperation int_operation(BinaryOp op) {
  static constexpr auto kOperations = int_operations(std::make_index_sequence<static_cast<size_t>(BinaryOp::MatMul)>());
  return kOperations.at(static_cast<size_t>(op));
}

Value order_ints(Value left, Value right) noexcept { return Value::small(rt::compare_ints(left, right)); }
Ref int_text(Value number) { return unless_raised(rt::int_to_str(number, 10)); }

double float_remainder(double dividend, double divisor) noexcept {
  const double remainder = std::fmod(dividend, divisor);
  if (remainder == 0) return std::copysign(0.0, divisor);
  return (remainder < 0) != (divisor < 0) ? remainder + divisor : remainder;
}

double float_floor_quotient(double dividend, double divisor) noexcept {
  const double remainder = std::fmod(dividend, divisor);
  const double quotient =
      (dividend - remainder) / divisor - (remainder != 0 && (remainder < 0) != (divisor < 0) ? 1 : 0);
  if (quotient == 0) return std::copysign(0.0, dividend / divisor);
  const double whole = std::floor(quotient);
  return quotient - whole > 0.5 ? whole + 1 : whole;
}

Ref sum_total(const Value* sum, size_t /*count*/) { return rt::finish_sum({sum[0], sum[1], sum[2]}); }

bool texts_equal(Value left, Value right) noexcept { return rt::str_equal(left.as<Str>(), right.as<Str>()); }
Value order_texts(Value left, Value right) noexcept {
  return Value::small(rt::str_compare(left.as<Str>(), right.as<Str>()));
}
Value text_contains(Value text, Value part) noexcept {
  return Value::boolean(rt::str_contains(text.as<Str>(), part.as<Str>()));
}
template <bool AtEnd>
Value text_has_affix(Value text, Value part) noexcept {
  const rt::Text whole(text.as<Str>());
  const rt::Text affix(part.as<Str>());
  return Value::boolean(affix.length() <= whole.length() &&
                        whole.matches_at(affix, AtEnd ? whole.length() - affix.length() : 0));
}

template Value text_has_affix<false>(Value text, Value part) noexcept;
template Value text_has_affix<true>(Value text, Value part) noexcept;

Ref call_text_method(rt::NativeFunction method, const Value* values, size_t count) {
  return unless_raised(method({values, count}));
}

Ref join_texts(const Value* texts, size_t count) { return rt::str_concat_all(texts, count); }

Value grow(Value left, Value right, char* holder, int64_t offset) {
  auto* place = holder != nullptr ? reinterpret_cast<Value*>(holder + offset) : nullptr;
  if (place != nullptr && *place != left) place = nullptr;
  const bool is_text = left.is<Str>();
  if (left.object()->references != (place != nullptr ? 2 : 1) || left == right ||
      (!is_text && (left.object()->flags & List::kIdentified) != 0)) {
    Ref joined = is_text ? rt::str_concat(left.as<Str>(), right.as<Str>())
                         : unless_raised(rt::list_type.spec.concatenate(left, right));
    if (joined) rt::release(left);
    return joined.take();
  }
  vm::append_in_place(left, right, place);
  return left;
}

Ref items_between(Value sequence, Value start, Value stop) {
  return rt::make_list(rt::items_of(sequence).subspan(static_cast<size_t>(start.as_small()),
                                                      static_cast<size_t>(stop.as_small() - start.as_small())));
}

Ref character_at(Value text, Value index) {
  return rt::make_character(text.as<Str>()->at(static_cast<size_t>(index.as_small())));
}

rt::FreeCell* refill_cells(size_t size_class) noexcept {
  try {
    return rt::refill_pool(true, size_class);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

Value make_object(const Recipe* recipe, const Value* values, size_t count) noexcept {
  try {
    if (recipe->image.empty()) return recipe->make(*recipe, values, count);
    const size_t bytes = recipe->image.size() * sizeof(uint64_t);
    auto* cell = static_cast<char*>(std::memcpy(rt::allocate_cell(bytes, true), recipe->image.data(), bytes));
    for (size_t i = 0; i < count; ++i) std::memcpy(cell + recipe->offsets[i], &values[i], sizeof(Value));
    if (recipe->also_counted != nullptr) ++recipe->also_counted->references;
    return reinterpret_cast<rt::Object*>(cell);
  } catch (const std::bad_alloc&) {
    return Value::absent();
  }
}

Value make_list_from(const Recipe& /*recipe*/, const Value* values, size_t count) {
  Ref list = vm::make_unfilled_list(static_cast<uint32_t>(count));
  for (size_t i = 0; i < count; ++i) list.as<List>()->items[i] = values[i];
  return list.take();
}

Value make_dict_from(const Recipe& recipe, const Value* values, size_t count) {
  Ref dict = rt::dict_copy(recipe.detail.as<Dict>());
  for (size_t i = 0; i < count; ++i) dict.as<Dict>()->entries[i].value = values[i];
  return dict.take();
}

Value make_range_from(const Recipe& /*recipe*/, const Value* values, size_t count) {
  return rt::range_type.spec.construct(&rt::range_type, {values, count}).take();
}

Value make_slice_from(const Recipe& /*recipe*/, const Value* values, size_t count) {
  Ref slice = rt::make_slice(values[0], values[1], values[2]);
  for (size_t i = 0; i < count; ++i) rt::release(values[i]);
  return slice.take();
}

Value make_room(Value list) {
  rt::list_grow(list.as<List>(), size_t{list.as<List>()->size} + 1);
  return Value::none();
}

Value add_item(Value list, Value item, uint32_t other_holders) {
  const bool is_shared =
      list.object()->references != 1 + other_holders || (list.object()->flags & List::kIdentified) != 0;
  Ref longer = is_shared ? rt::make_list() : Ref(list);
  const size_t size = list.as<List>()->size;
  if (is_shared) {
    rt::list_reserve(longer.as<List>(), size + 1);
    rt::copy_values(longer.as<List>()->items, list.as<List>()->items, size);
    longer.as<List>()->size = static_cast<uint32_t>(size);
  }
  rt::list_grow(longer.as<List>(), size + 1);
  rt::list_append(longer.as<List>(), Ref::adopt(item));
  rt::release(list);
  return longer.take();
}

uintptr_t find_entry(Value dict, Value key) noexcept {
  const std::optional<rt::DictEntry*> entry = rt::dict_find_plain(dict.as<Dict>(), key);
  return entry ? reinterpret_cast<uintptr_t>(*entry) : kUnsure;
}

uintptr_t find_text_entry(Value dict, Value key) noexcept {
  if ((dict.object()->flags & Dict::kOtherKeys) != 0) return find_entry(dict, key);
  return reinterpret_cast<uintptr_t>(rt::dict_find_str(dict.as<Dict>(), key.as<Str>()));
}

Value insert_entry(Value dict, Value key, Value value) {
  rt::dict_insert_new(dict.as<Dict>(), key, *rt::plain_hash(key), value);  // NOLINT(bugprone-unchecked-optional-access)
  return Value::none();
}

Value plain_contains(Value container, Value item) noexcept {
  constexpr size_t kLongestScanned = 16;
  if (rt::is_any_set(container)) {
    const std::optional<bool> found = rt::set_contains_plain(container.as<rt::Set>(), item);
    return found ? Value::boolean(*found) : Value::absent();
  }
  if (rt::items_of(container).size() > kLongestScanned) return Value::absent();
  for (const Value other : rt::items_of(container)) {
    if (const rt::Likeness likeness = likeness_of(item, other); likeness != rt::Likeness::Different)
      return from_likeness(likeness);
  }
  return Value::boolean(false);
}

Value plain_equal(Value left, Value right) noexcept {
  const bool is_reflexive = left.is_object()
                                ? left.is_exactly<Str>() || left.is_exactly<Tuple>() || compares_by_identity(left)
                                : !left.is_immediate_float();
  return left == right && !is_reflexive ? Value::absent() : from_likeness(likeness_of(left, right));
}

Value plain_isinstance(Value value, Value classes) noexcept {
  Type* type = rt::type_of(value);
  if (classes == Value(type)) return Value::boolean(true);
  for (const Value member : members_of(classes)) {
    if (member == Value(type)) return Value::boolean(true);
    if (!is_plain_class(member)) return Value::absent();
    if (rt::is_subtype(type, member.as<Type>())) return Value::boolean(true);
    if ((type->is_class || type->spec.get_attribute != nullptr) && !is_what_it_seems(type)) return Value::absent();
  }
  return Value::boolean(false);
}

Value cached_attribute(vm::AttributeSite* site, Value receiver) { return rt::retain(vm::plain_load(*site, receiver)); }
Value cached_method(vm::AttributeSite* site, Value receiver) { return rt::retain(vm::plain_method(*site, receiver)); }

Value refuse_initializer_result(Value result) noexcept {
  vm::refuse_initializer_result(rt::retain(result));
  return Value::none();
}

Value run_step(vm::Frame* frame, const vm::Instruction* instruction) noexcept {
  const vm::Flow flow = vm::kGeneralSteps[static_cast<size_t>(instruction->opcode())](frame, instruction);
  return flow == vm::Flow::Raise ? Value::absent() : Value::boolean(flow == vm::Flow::Jump);
}

Value next_of_generator(Value generator) noexcept { return vm::advance_generator(generator.as<vm::Generator>()); }

Ref get_slice(Value sequence, Value start, Value stop, Value step) {
  const rt::Slice slice = passing_slice(start, stop, step);
  return sequence.object()->type->spec.get_item(sequence, &slice);
}

rt::Status set_slice(Value list, Value start, Value stop, Value step, Value items) {
  const rt::Slice slice = passing_slice(start, stop, step);
  return rt::list_type.spec.set_item(list, &slice, items);
}

Ref length_of(Value value) { return rt::make_int(EML_TRY(rt::length_of(value))); }
Ref format_field(Value value, Value spec) { return rt::format_value(value, spec.as<Str>()); }

}  // namespace eml::jit
