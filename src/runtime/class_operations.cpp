// The operations of a class, which call its special methods.
#include "runtime/object_model.h"
#include "runtime/prelude.h"
#include "runtime/special_methods.h"

namespace eml::rt {
namespace {

Value* find_method(Value self, SpecialMethod method) { return find_in_type(type_of(self), method.name()); }

Ref invoke(Value self, SpecialMethod method, const Args& arguments) {
  const Value* found = find_method(self, method);
  if (found == nullptr) return raise_with(attribute_error, method.name());
  return call_attribute(*found, self, arguments);
}

Ref invoke(Value self, SpecialMethod method, std::initializer_list<Value> arguments) {
  return invoke(self, method, Args{arguments.begin(), arguments.size()});
}

// Calls `store` with a value, or `remove` without one.
Status invoke_store(Value self, Slot store, Slot remove, Value target, Value value) {
  EML_TRY(value.is_absent() ? invoke(self, {remove}, {target}) : invoke(self, {store}, {target, value}));
  return Ok{};
}

Ref class_construct(Type* type, const Args& arguments) {
  const Ref constructor = EML_TRY(bind_attribute(*find_in_type(type, EML_NAME("__new__")), Value::absent(), type));
  return call_with_receiver(constructor, type, arguments);
}

Status class_initialize(Value self, const Args& arguments) {
  const Ref result = EML_TRY(invoke(self, {Slot::Init}, arguments));
  if (result->is_none()) return Ok{};
  return raise(type_error, {"__init__() should return None, not '", type_name(result), "'"});
}

Ref class_call(Value self, const Args& arguments) { return invoke(self, {Slot::Call}, arguments); }
Ref class_repr(Value self) { return invoke(self, {Slot::Repr}, {}); }
Ref class_str(Value self) { return invoke(self, {Slot::Str}, {}); }
Ref class_format(Value self, Str* spec) { return invoke(self, {Slot::Format}, {spec}); }

Result<int64_t> class_hash(Value self) {
  const Ref result = EML_TRY(invoke(self, {Slot::Hash}, {}));
  if (!is_int(result)) return raise(type_error, {"__hash__ method should return an integer"});
  Result<int64_t> hash = to_int64(result);
  if (hash.ok()) return *hash == -1 ? -2 : *hash;
  take_exception();
  return int_type.spec.hash(result);
}

Result<bool> class_truth(Value self) {
  if (find_method(self, {Slot::Bool})->is_none()) {
    return raise(type_error, {"'", type_name(self), "' cannot be interpreted as a boolean"});
  }
  const Ref result = EML_TRY(invoke(self, {Slot::Bool}, {}));
  if (!result->is_bool()) return raise(type_error, {"__bool__ should return bool, returned ", type_name(result)});
  return result->is_true();
}

Ref class_compare(CompareOp op, Value self, Value other) { return invoke(self, special(Slot::Compare, op), {other}); }
Ref class_unary(UnaryOp op, Value self) { return invoke(self, special(Slot::Unary, op), {}); }
Ref class_in_place(BinaryOp op, Value self, Value other) { return invoke(self, special(Slot::InPlace, op), {other}); }

Result<int64_t> class_length(Value self) {
  const Ref result = EML_TRY(to_index(EML_TRY(invoke(self, {Slot::Len}, {}))));
  if (compare_ints(result, Value::small(0)) < 0) return raise(value_error, {"__len__() should return >= 0"});
  return to_offset(result, &overflow_error);
}

Ref class_get_item_method(Value self, Value key) { return invoke(self, {Slot::GetItem}, {key}); }
Status class_set_item(Value self, Value key, Value value) {
  return invoke_store(self, Slot::SetItem, Slot::DelItem, key, value);
}

Result<bool> class_contains(Value self, Value item) {
  if (find_method(self, {Slot::Contains})->is_none()) {
    return raise(type_error, {"'", type_name(self), "' object is not a container"});
  }
  return is_truthy(EML_TRY(invoke(self, {Slot::Contains}, {item})));
}

Ref class_iterate(Value self) {
  if (find_method(self, {Slot::Iter})->is_none()) return raise_not_iterable(self);
  return invoke(self, {Slot::Iter}, {});
}

Ref class_next(Value self) {
  Ref item = invoke(self, {Slot::Next}, {});
  if (!item && catch_exception(stop_iteration)) return exhausted();
  return item;
}

// The built-in type whose own operation `attribute` is, if a `type` can use that operation directly.
Type* native_owner(Type* type, SpecialMethod method, Value attribute) {
  if (type_of(attribute) != &slot_wrapper_type) return nullptr;
  const auto* wrapper = attribute.as<SlotWrapper>();
  return wrapper->method == method && is_subtype(type, wrapper->owner) ? wrapper->owner : nullptr;
}

Ref class_get_attribute(Value self, Str* name) {
  Type* type = type_of(self);
  const Value getter = *find_method(self, {Slot::GetAttribute});
  const bool is_default = native_owner(type, {Slot::GetAttribute}, getter) == &object_type;
  Ref result = is_default ? lookup_attribute(self, name) : call_attribute(getter, self, {name});
  if (result && !result->is_exhausted()) return result;
  const Value* fallback = find_in_type(type, EML_NAME("__getattr__"));
  if (fallback == nullptr) return result ? raise_no_attribute(self, name) : Failure{};
  if (!result && !catch_exception(attribute_error)) return Failure{};
  return call_attribute(*fallback, self, {name});
}

Status class_set_attribute(Value self, Str* name, Value value) {
  return invoke_store(self, Slot::SetAttr, Slot::DelAttr, name, value);
}

Ref class_descriptor_get(Value self, Value instance, Type* owner) {
  const Ref getter = *find_method(self, {Slot::Get});
  return call(getter, {self, instance.is_absent() ? Value::none() : instance, owner});
}

Status class_descriptor_set(Value self, Value instance, Value value) {
  return invoke_store(self, Slot::Set, Slot::Delete, instance, value);
}

// Decides one operation from all the special methods that stand for it.
class Resolution {
 public:
  explicit Resolution(Type* type) : type_(type) {}

  // Whether the class has this method.
  bool consider(SpecialMethod method) {
    const Value* found = find_in_type(type_, method.name());
    if (found == nullptr) return false;
    Type* owner = native_owner(type_, method, *found);
    if (owner == nullptr || (owner_ != nullptr && owner_ != owner)) needs_dispatch_ = true;
    owner_ = owner;
    return true;
  }
  // A mask of the operators that the class has.
  uint16_t consider_all(Slot slot, uint8_t count) {
    uint16_t mask = 0;
    for (uint8_t op = 0; op < count; ++op) mask |= static_cast<uint16_t>(consider({slot, op}) ? 1U << op : 0);
    return mask;
  }

  template <class Operation>
  void apply(Operation TypeSpec::* member, Operation dispatch) const {
    const bool is_inherited = owner_ != nullptr && owner_ != &object_type;
    type_->spec.*member = needs_dispatch_ ? dispatch : is_inherited ? owner_->spec.*member : nullptr;
  }
  bool needs_dispatch() const { return needs_dispatch_; }
  const Type* owner() const { return owner_; }

 private:
  Type* type_;
  Type* owner_ = nullptr;
  bool needs_dispatch_ = false;
};

template <class Operation>
void resolve(Type* type, std::initializer_list<Slot> slots, Operation TypeSpec::* member, Operation dispatch) {
  Resolution resolution(type);
  for (const Slot slot : slots) resolution.consider({slot});
  resolution.apply(member, dispatch);
}

// The built-in sequence whose + or * the class has not replaced.
const TypeSpec* inherited_sequence(Type* type, BinaryOp op) {
  Resolution resolution(type);
  resolution.consider(special(Slot::Binary, op));
  return resolution.owner() != nullptr ? &resolution.owner()->spec : nullptr;
}

void resolve_operators(Type* type) {
  TypeSpec& spec = type->spec;
  Resolution comparison(type);
  comparison.consider_all(Slot::Compare, kCompareOps);
  comparison.apply(&TypeSpec::compare, class_compare);

  Resolution unary(type);
  spec.unary_ops = unary.consider_all(Slot::Unary, kUnaryOps);
  unary.apply(&TypeSpec::unary, class_unary);

  Resolution in_place(type);
  spec.in_place_ops = in_place.consider_all(Slot::InPlace, kInPlaceOps);
  in_place.apply(&TypeSpec::in_place, class_in_place);

  Resolution binary(type);
  spec.binary_ops = binary.consider_all(Slot::Binary, kBinaryOps) | binary.consider_all(Slot::Reflected, kBinaryOps);
  binary.apply(&TypeSpec::binary, class_binary);
  if (!binary.needs_dispatch() && binary.owner() != nullptr) spec.binary_ops = binary.owner()->spec.binary_ops;

  const TypeSpec* adds = inherited_sequence(type, BinaryOp::Add);
  const TypeSpec* multiplies = inherited_sequence(type, BinaryOp::Multiply);
  spec.concatenate = adds != nullptr ? adds->concatenate : nullptr;
  spec.repeat = multiplies != nullptr ? multiplies->repeat : nullptr;
}

void resolve_constructor(Type* type) {
  const Type* owner = native_constructor_owner(*find_in_type(type, EML_NAME("__new__")));
  type->spec.construct = owner == nullptr ? class_construct : builtin_base_of(type)->spec.construct;
}

// One operand's side of an operator. A sequence's own + and * wait until both sides have declined.
Ref try_side(Slot side, BinaryOp op, Value left, Value right) {
  const Value self = side == Slot::Binary ? left : right;
  Type* type = type_of(self);
  if (type->spec.binary != class_binary) {
    if (type->spec.binary == nullptr || (type->spec.binary_ops & op_mask(op)) == 0) return not_implemented();
    return type->spec.binary(op, left, right);
  }
  const Value* method = find_in_type(type, special(side, op).name());
  if (method == nullptr) return not_implemented();
  const Type* owner = native_owner(type, special(side, op), *method);
  const bool is_sequence_operator = owner != nullptr && (owner->spec.binary_ops & op_mask(op)) == 0;
  if (is_sequence_operator && (op == BinaryOp::Add || type->spec.repeat != nullptr)) return not_implemented();
  return call_attribute(*method, self, {side == Slot::Binary ? right : left});
}

bool overrides_reflection(Type* subtype, Type* base, BinaryOp op) {
  Str* name = special(Slot::Reflected, op).name();
  return is_subtype(subtype, base) && find_in_type(subtype, name) != find_in_type(base, name);
}

}  // namespace

Ref class_binary(BinaryOp op, Value left, Value right) {
  Type* left_type = type_of(left);
  Type* right_type = type_of(right);
  if (left_type == right_type) return try_side(Slot::Binary, op, left, right);
  const bool right_first = right_type->is_class && overrides_reflection(right_type, left_type, op);
  Ref result = try_side(right_first ? Slot::Reflected : Slot::Binary, op, left, right);
  if (!result->is_not_implemented()) return result;
  return try_side(right_first ? Slot::Binary : Slot::Reflected, op, left, right);
}

void update_operations(Type* type) {
  resolve_constructor(type);
  resolve(type, {Slot::Init}, &TypeSpec::initialize, class_initialize);
  resolve(type, {Slot::Call}, &TypeSpec::call, class_call);
  resolve(type, {Slot::Repr}, &TypeSpec::repr, class_repr);
  resolve(type, {Slot::Str}, &TypeSpec::str, class_str);
  resolve(type, {Slot::Format}, &TypeSpec::format, class_format);
  resolve(type, {Slot::Hash}, &TypeSpec::hash, class_hash);
  resolve(type, {Slot::Bool}, &TypeSpec::truth, class_truth);
  resolve(type, {Slot::Len}, &TypeSpec::length, class_length);
  resolve(type, {Slot::GetItem}, &TypeSpec::get_item, class_get_item_method);
  resolve(type, {Slot::SetItem, Slot::DelItem}, &TypeSpec::set_item, class_set_item);
  resolve(type, {Slot::Contains}, &TypeSpec::contains, class_contains);
  resolve(type, {Slot::Iter}, &TypeSpec::iterate, class_iterate);
  resolve(type, {Slot::Next}, &TypeSpec::next, class_next);
  resolve(type, {Slot::GetAttribute}, &TypeSpec::get_attribute, class_get_attribute);
  resolve(type, {Slot::SetAttr, Slot::DelAttr}, &TypeSpec::set_attribute, class_set_attribute);
  resolve(type, {Slot::Get}, &TypeSpec::descriptor_get, class_descriptor_get);
  resolve(type, {Slot::Set, Slot::Delete}, &TypeSpec::descriptor_set, class_descriptor_set);
  resolve_operators(type);
  if (find_in_type(type, SpecialMethod{Slot::Hash}.name())->is_none()) type->spec.hash = hash_unhashable;
  if (find_in_type(type, EML_NAME("__getattr__")) != nullptr) type->spec.get_attribute = class_get_attribute;
  for (Type* subclass : type->details->subclasses) {
    if (subclass->is_class) update_operations(subclass);
  }
}

}  // namespace eml::rt
