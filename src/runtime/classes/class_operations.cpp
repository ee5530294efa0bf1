// The operations of a class, which call its special methods.
#include "runtime/classes/classes.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"
#include "runtime/object/special_methods.h"

namespace eml::rt {
namespace {

Value* find_method(Value self, SpecialMethod method) { return find_in_type(type_of(self), method.name()); }

// A class refuses an operation by setting its method to None.
bool refuses(Value self, SpecialMethod method) {
  const Value* found = find_method(self, method);
  return found != nullptr && found->is_none();
}

Ref invoke(Value self, SpecialMethod method, const Args& arguments) {
  const Value* found = find_method(self, method);
  if (found == nullptr) return raise_with(attribute_error, method.name());
  return call_attribute(*found, self, arguments);
}

Ref invoke(Value self, SpecialMethod method, std::initializer_list<Value> arguments) {
  return invoke(self, method, Args{arguments.begin(), arguments.size()});
}

// The built-in type whose own operation `attribute` is, if a `type` can use that operation directly.
Type* native_owner(Type* type, SpecialMethod method, Value attribute) {
  if (type_of(attribute) != &slot_wrapper_type) return nullptr;
  const auto* wrapper = attribute.as<SlotWrapper>();
  return wrapper->method == method && is_subtype(type, wrapper->owner) ? wrapper->owner : nullptr;
}

// Calls `store` with a value, or `remove` without one.
Status invoke_store(Value self, Slot store, Slot remove, Value target, Value value) {
  EML_TRY(value.is_absent() ? invoke(self, {remove}, {target}) : invoke(self, {store}, {target, value}));
  return Ok{};
}

Ref class_construct(Type* type, const Args& arguments) {
  const Value* found = type->type == &type_type ? find_in_type(type, EML_NAME("__new__")) : nullptr;
  const Ref constructor = EML_TRY(found != nullptr ? bind_attribute(*found, Value::absent(), type)
                                                   : get_attribute(type, EML_NAME("__new__")));
  return call_with_receiver(constructor, type, arguments);
}

Status class_initialize(Value self, const Args& arguments) {
  const Ref result = EML_TRY(invoke(self, {Slot::Init}, arguments));
  if (result->is_none()) return Ok{};
  return raise(type_error, {"__init__() should return None, not '", type_name(result), "'"});
}

Status class_finalize(Value self) {
  if (find_method(self, {Slot::Finalize}) != nullptr) EML_TRY(invoke(self, {Slot::Finalize}, {}));
  return Ok{};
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
  if (refuses(self, {Slot::Bool})) {
    return raise(type_error, {"'", type_name(self), "' cannot be interpreted as a boolean"});
  }
  return truth_from_method(EML_TRY(invoke(self, {Slot::Bool}, {})));
}

Ref class_compare(CompareOp op, Value self, Value other) {
  const Value* method = find_method(self, special(Slot::Compare, op));
  if (method == nullptr) return not_implemented();
  if (method->has_kind(Kind::Function)) return call(Ref(*method), {self, other});
  // A method that cannot be bound counts as missing.
  const Ref bound = bind_attribute(*method, self, type_of(self));
  if (!bound) return catch_exception(attribute_error) ? not_implemented() : Ref();
  return call(bound, {other});
}

Ref class_unary(UnaryOp op, Value self) { return invoke(self, special(Slot::Unary, op), {}); }
Ref class_in_place(BinaryOp op, Value self, Value other) { return invoke(self, special(Slot::InPlace, op), {other}); }

Result<int64_t> class_length(Value self) { return length_from_method(EML_TRY(invoke(self, {Slot::Len}, {}))); }

Ref class_get_item_method(Value self, Value key) { return invoke(self, {Slot::GetItem}, {key}); }
Status class_set_item(Value self, Value key, Value value) {
  // A class that replaces only `__delitem__`, as Counter does, still stores at its base's speed.
  const Value* store = value.is_absent() ? nullptr : find_method(self, {Slot::SetItem});
  if (const Type* owner = store != nullptr ? native_owner(type_of(self), {Slot::SetItem}, *store) : nullptr) {
    return owner->spec.set_item(self, key, value);
  }
  return invoke_store(self, Slot::SetItem, Slot::DelItem, key, value);
}

Result<bool> class_contains(Value self, Value item) {
  if (refuses(self, {Slot::Contains})) {
    return raise(type_error, {"'", type_name(self), "' object is not a container"});
  }
  return is_truthy(EML_TRY(invoke(self, {Slot::Contains}, {item})));
}

Ref class_iterate(Value self) {
  if (refuses(self, {Slot::Iter})) return raise_not_iterable(self);
  return invoke(self, {Slot::Iter}, {});
}

Ref class_next(Value self) {
  Ref item = invoke(self, {Slot::Next}, {});
  if (!item && catch_exception(stop_iteration)) return exhausted();
  return item;
}

Ref class_get_attribute(Value self, Str* name) {
  Type* type = type_of(self);
  Ref result = only_adds_getattr(type, &object_type) ? lookup_attribute(self, name)
               : only_adds_getattr(type, &type_type) ? lookup_type_attribute(self.as<Type>(), name)
                                                     : invoke(self, {Slot::GetAttribute}, {name});
  if (result && !result->is_exhausted()) return result;
  const Value* found = find_in_type(type_of(self), EML_NAME("__getattr__"));
  if (found == nullptr) return result ? raise_no_attribute(self, name) : Failure{};
  const Ref fallback = *found;
  if (!result && !catch_exception(attribute_error)) return Failure{};
  return call_attribute(fallback, self, {name});
}

Status class_set_attribute(Value self, Str* name, Value value) {
  return invoke_store(self, Slot::SetAttr, Slot::DelAttr, name, value);
}

Ref class_descriptor_get(Value self, Value instance, Type* owner) {
  const Value* getter = find_method(self, {Slot::Get});
  if (getter == nullptr) return self;
  return call(Ref(*getter),
              {self, instance.is_absent() ? Value::none() : instance, owner != nullptr ? owner : Value::none()});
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

using SlotSet = uint32_t;
constexpr SlotSet kAllSlots = UINT32_MAX;

constexpr SlotSet set_of(std::initializer_list<Slot> slots) {
  SlotSet set = 0;
  for (const Slot slot : slots) set |= 1U << static_cast<unsigned>(slot);
  return set;
}

template <class Operation>
void resolve(Type* type, SlotSet changed, std::initializer_list<Slot> slots, Operation TypeSpec::* member,
             Operation dispatch) {
  if ((changed & set_of(slots)) == 0) return;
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

void resolve_operators(Type* type, SlotSet changed) {
  TypeSpec& spec = type->spec;
  if ((changed & set_of({Slot::Compare})) != 0) {
    Resolution comparison(type);
    comparison.consider_all(Slot::Compare, kCompareOps);
    comparison.apply(&TypeSpec::compare, class_compare);
  }
  if ((changed & set_of({Slot::Unary, Slot::InPlace, Slot::Binary, Slot::Reflected})) == 0) return;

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
  const Value* method = find_in_type(type, EML_NAME("__new__"));
  const Type* owner = method != nullptr ? native_constructor_owner(*method) : nullptr;
  auto construct =
      owner != nullptr && is_subtype(type, owner) ? builtin_base_of(type)->spec.construct : class_construct;
  if (construct == construct_object && type->is_abstract) construct = construct_abstract;
  type->spec.construct = construct;
}

void resolve_slots(Type* type, SlotSet changed) {
  EML_ASSERT(type->is_class);
  resolve_constructor(type);
  resolve(type, changed, {Slot::Init}, &TypeSpec::initialize, class_initialize);
  resolve(type, changed, {Slot::Call}, &TypeSpec::call, class_call);
  resolve(type, changed, {Slot::Repr}, &TypeSpec::repr, class_repr);
  resolve(type, changed, {Slot::Str}, &TypeSpec::str, class_str);
  resolve(type, changed, {Slot::Format}, &TypeSpec::format, class_format);
  resolve(type, changed, {Slot::Hash}, &TypeSpec::hash, class_hash);
  resolve(type, changed, {Slot::Bool}, &TypeSpec::truth, class_truth);
  resolve(type, changed, {Slot::Len}, &TypeSpec::length, class_length);
  resolve(type, changed, {Slot::GetItem}, &TypeSpec::get_item, class_get_item_method);
  resolve(type, changed, {Slot::SetItem, Slot::DelItem}, &TypeSpec::set_item, class_set_item);
  resolve(type, changed, {Slot::Contains}, &TypeSpec::contains, class_contains);
  resolve(type, changed, {Slot::Iter}, &TypeSpec::iterate, class_iterate);
  resolve(type, changed, {Slot::Next}, &TypeSpec::next, class_next);
  resolve(type, changed, {Slot::GetAttribute}, &TypeSpec::get_attribute, class_get_attribute);
  resolve(type, changed, {Slot::SetAttr, Slot::DelAttr}, &TypeSpec::set_attribute, class_set_attribute);
  resolve(type, changed, {Slot::Get}, &TypeSpec::descriptor_get, class_descriptor_get);
  resolve(type, changed, {Slot::Set, Slot::Delete}, &TypeSpec::descriptor_set, class_descriptor_set);
  resolve(type, changed, {Slot::Finalize}, &TypeSpec::finalize, class_finalize);
  resolve_operators(type, changed);
  const Value* hash = find_in_type(type, SpecialMethod{Slot::Hash}.name());
  if (hash != nullptr && hash->is_none()) type->spec.hash = hash_unhashable;
  if (find_in_type(type, EML_NAME("__getattr__")) != nullptr) type->spec.get_attribute = class_get_attribute;
}

// Zero for a name that stands for no operation.
SlotSet slots_named(Str* name) {
  static constinit Dict* table = nullptr;
  if (!is_special_name(name)) return 0;
  if (table == nullptr) {
    const Ref all = make_dict();
    const auto add = [&](Str* method, Slot slot) {
      dict_set_str(all.as<Dict>(), method, Value::small(set_of({slot})));
    };
    for_each_special_method([&](SpecialMethod method) { add(method.name(), method.slot); });
    add(EML_NAME("__new__"), Slot::Init);
    add(EML_NAME("__getattr__"), Slot::GetAttribute);
    table = keep_forever(all).as<Dict>();
  }
  const DictEntry* entry = dict_find_str(table, name);
  return entry != nullptr ? static_cast<SlotSet>(entry->value.as_small()) : 0;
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
  if (!is_subtype(subtype, base)) return false;
  const Value* own = find_in_type(subtype, name);
  const Value* inherited = find_in_type(base, name);
  return own != nullptr && (inherited == nullptr || *own != *inherited);
}

}  // namespace

Result<bool> truth_from_method(Value result) {
  if (!result.is_bool()) return raise(type_error, {"__bool__ should return bool, returned ", type_name(result)});
  return result.is_true();
}

Result<int64_t> length_from_method(Value result) {
  if (result.is_small() && result.as_small() >= 0) return result.as_small();
  const Ref length = EML_TRY(to_index(result));
  if (compare_ints(length, Value::small(0)) < 0) return raise(value_error, {"__len__() should return >= 0"});
  return to_offset(length, &overflow_error);
}

Ref class_binary(BinaryOp op, Value left, Value right) {
  Type* left_type = type_of(left);
  Type* right_type = type_of(right);
  if (left_type == right_type) return try_side(Slot::Binary, op, left, right);
  const bool right_first = right_type->is_class && overrides_reflection(right_type, left_type, op);
  Ref result = try_side(right_first ? Slot::Reflected : Slot::Binary, op, left, right);
  if (!result->is_not_implemented()) return result;
  return try_side(right_first ? Slot::Binary : Slot::Reflected, op, left, right);
}

// Most classes have few special methods, and keep the rest of what they copied from their base.
void initialize_operations(Type* type) {
  Type* base = type->spec.base;
  if (type->details->has_custom_mro || (base->is_class ? base->details->has_custom_mro : base != &object_type)) {
    resolve_slots(type, kAllSlots);
    return;
  }
  TypeSpec& spec = type->spec;
  if (base == &object_type) {
    spec.initialize = nullptr;
    spec.repr = spec.str = nullptr;
    spec.format = nullptr;
    spec.hash = nullptr;
    spec.compare = nullptr;
    spec.get_attribute = nullptr;
    spec.set_attribute = nullptr;
  }
  SlotSet defined = 0;
  for (Type* ancestor : type->details->mro) {
    if (is_subtype(base, ancestor)) continue;
    size_t position = 0;
    while (const DictEntry* entry = attributes_of(ancestor)->next_entry(position)) {
      if (entry->key.is<Str>()) defined |= slots_named(entry->key.as<Str>());
    }
  }
  resolve_slots(type, defined);
}

void update_family_operations(Type* type, Str* name) {
  bool changes_binding = false;
  for_each_in_family(type, [&](Type* member) {
    const auto binding = [&] { return std::pair(member->spec.descriptor_get, member->spec.descriptor_set); };
    const auto before = binding();
    resolve_slots(member, name != nullptr ? slots_named(name) : kAllSlots);
    changes_binding |= binding() != before;
  });
  // Its instances may be attributes of any class.
  if (changes_binding) revoke_everything();
}

bool only_adds_getattr(Type* type, const Type* native) {
  const SpecialMethod method{Slot::GetAttribute};
  const Value* getter = find_in_type(type, method.name());
  return getter != nullptr && native_owner(type, method, *getter) == native;
}

bool stands_for_operation(Str* name) { return slots_named(name) != 0; }

Ref power_with_modulus(Value base, Value exponent, Value modulus) {
  if (modulus.is_none()) return binary_op(BinaryOp::Power, base, exponent);
  const auto attempt = [&](Slot side, Value self, Value other) -> Ref {
    const Value* method = find_method(self, special(side, BinaryOp::Power));
    return method != nullptr ? call_attribute(*method, self, {other, modulus}) : not_implemented();
  };
  const bool differ = type_of(base) != type_of(exponent);
  const bool right_first = differ && overrides_reflection(type_of(exponent), type_of(base), BinaryOp::Power);
  Ref result = right_first ? attempt(Slot::Reflected, exponent, base) : not_implemented();
  if (result->is_not_implemented()) result = attempt(Slot::Binary, base, exponent);
  if (result->is_not_implemented() && differ && !right_first) result = attempt(Slot::Reflected, exponent, base);
  if (result->is_not_implemented()) {
    Type* owner = builtin_base_of(type_of(modulus));
    const Value* method = find_in_type(owner, EML_NAME("__pow__"));
    // A native number with a method of its own, such as Decimal, takes ints in the other two places.
    const bool adopts_base =
        method != nullptr && method->is<Builtin>() && is_int(base) && owner->spec.construct != nullptr;
    result = adopts_base ? call_method(EML_TRY(call(owner, {base})), EML_NAME("__pow__"), {exponent, modulus})
                         : native_power_with_modulus(owner, base, exponent, modulus);
  }
  if (!result->is_not_implemented()) return result;
  return raise(type_error, {"unsupported operand type(s) for ** or pow(): '", type_name(base), "', '",
                            type_name(exponent), "', '", type_name(modulus), "'"});
}

}  // namespace eml::rt
