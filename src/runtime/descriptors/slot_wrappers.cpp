// A built-in type's operations, offered as special methods such as `list.__len__`.
#include <array>

#include "runtime/core/prelude.h"
#include "runtime/descriptors/documentation.h"
#include "runtime/numbers/big_int.h"
#include "runtime/object/object_model.h"
#include "runtime/object/special_methods.h"

namespace eml::rt {
namespace {

constexpr uint8_t kSingleSlots = static_cast<uint8_t>(Slot::Compare);
constexpr std::string_view kSingleNames[kSingleSlots] = {
    "init",     "call", "repr", "str",          "format",  "hash",    "bool", "len", "getitem", "setitem", "delitem",
    "contains", "iter", "next", "getattribute", "setattr", "delattr", "get",  "set", "delete",  "del"};
constexpr std::string_view kCompareNames[kCompareOps] = {"lt", "le", "eq", "ne", "gt", "ge"};
constexpr std::string_view kUnaryNames[kUnaryOps] = {"neg", "pos", "invert", "abs"};
constexpr std::string_view kBinaryNames[kBinaryOps] = {"add", "sub", "mul",    "truediv", "floordiv",
                                                       "mod", "pow", "lshift", "rshift",  "and",
                                                       "or",  "xor", "matmul", "divmod"};

bool has_bit(uint16_t mask, uint8_t op) { return (mask >> op & 1) != 0; }

// Whether the type has this operation, and has not merely copied it from its base.
bool defines(const TypeSpec& spec, const TypeSpec& base, SpecialMethod method) {
  const auto own = [&](auto member) { return spec.*member != nullptr && spec.*member != base.*member; };
  const auto op = static_cast<BinaryOp>(method.op);
  const bool is_operator = own(&TypeSpec::binary) && has_bit(spec.binary_ops, method.op);
  const bool is_repeat = op == BinaryOp::Multiply && own(&TypeSpec::repeat);
  switch (method.slot) {
    case Slot::Init: return own(&TypeSpec::initialize);
    case Slot::Call: return own(&TypeSpec::call);
    case Slot::Repr: return own(&TypeSpec::repr);
    case Slot::Str: return own(&TypeSpec::str);
    case Slot::Format: return own(&TypeSpec::format);
    case Slot::Hash: return own(&TypeSpec::hash);
    case Slot::Bool: return own(&TypeSpec::truth);
    case Slot::Len: return own(&TypeSpec::length);
    case Slot::GetItem: return own(&TypeSpec::get_item);
    case Slot::SetItem:
    case Slot::DelItem: return own(&TypeSpec::set_item);
    case Slot::Contains: return own(&TypeSpec::contains);
    case Slot::Iter: return own(&TypeSpec::iterate);
    case Slot::Next: return own(&TypeSpec::next);
    case Slot::GetAttribute: return own(&TypeSpec::get_attribute);
    case Slot::SetAttr:
    case Slot::DelAttr: return own(&TypeSpec::set_attribute);
    case Slot::Get: return own(&TypeSpec::descriptor_get);
    case Slot::Set:
    case Slot::Delete: return own(&TypeSpec::descriptor_set);
    case Slot::Finalize: return own(&TypeSpec::finalize);
    case Slot::Compare: return own(&TypeSpec::compare);
    case Slot::Unary: return own(&TypeSpec::unary) && has_bit(spec.unary_ops, method.op);
    case Slot::Binary: return is_operator || is_repeat || (op == BinaryOp::Add && own(&TypeSpec::concatenate));
    case Slot::Reflected: return is_operator || is_repeat;
    case Slot::InPlace: return own(&TypeSpec::in_place) && has_bit(spec.in_place_ops, method.op);
  }
  return false;
}

Ref make_wrapper(Type& type, Type* owner, SpecialMethod method, Value receiver) {
  auto* wrapper = allocate<SlotWrapper>(type);
  wrapper->owner = owner;
  wrapper->method = method;
  wrapper->receiver = receiver;
  return Ref::adopt(wrapper);
}

// A few of these are ordinary methods in CPython, whose errors are worded differently.
bool is_ordinary_method(const SlotWrapper* wrapper) {
  const Kind kind = wrapper->owner->spec.kind;
  const Slot slot = wrapper->method.slot;
  return slot == Slot::Format || (slot == Slot::GetItem && (kind == Kind::List || kind == Kind::Dict)) ||
         (slot == Slot::Contains && (kind == Kind::Dict || kind == Kind::Set || kind == Kind::FrozenSet));
}

Status check_wrapper_arguments(const SlotWrapper* wrapper, const Args& arguments) {
  const SpecialMethod method = wrapper->method;
  if ((arguments.count != 1 || keyword_count(arguments) != 0) && is_ordinary_method(wrapper)) {
    const std::string name = join_pieces(
        {short_type_name(wrapper->receiver ? type_of(wrapper->receiver) : wrapper->owner), ".", method.name()});
    EML_TRY(reject_keywords(arguments, name));
    return raise(type_error, {name, "() takes exactly one argument (", arguments.count, " given)"});
  }
  if (keyword_count(arguments) != 0) {
    return raise(type_error, {"wrapper ", method.name(), "() takes no keyword arguments"});
  }
  size_t expected = 1;
  switch (method.slot) {
    case Slot::Repr:
    case Slot::Str:
    case Slot::Hash:
    case Slot::Bool:
    case Slot::Len:
    case Slot::Iter:
    case Slot::Next:
    case Slot::Finalize:
    case Slot::Unary: expected = 0; break;
    case Slot::SetItem:
    case Slot::SetAttr:
    case Slot::Set: return check_count(arguments, method.name()->bytes(), 2, 2);
    case Slot::Get: return check_count(arguments, "__get__", 1, 2);
    case Slot::Binary:
    case Slot::Reflected:
      if (method.op != static_cast<uint8_t>(BinaryOp::Power) || arguments.count == 1) break;
      if (arguments.count != 2) return raise(type_error, {"expected 1 or 2 arguments, got ", arguments.count});
      return Ok{};
    default: break;
  }
  if (arguments.count == expected) return Ok{};
  return raise(type_error,
               {"expected ", expected, expected == 1 ? " argument" : " arguments", ", got ", arguments.count});
}

Ref call_operator(const TypeSpec& spec, SpecialMethod method, Value self, Value other) {
  const auto op = static_cast<BinaryOp>(method.op);
  if (spec.binary != nullptr && has_bit(spec.binary_ops, method.op)) {
    return method.slot == Slot::Binary ? spec.binary(op, self, other) : spec.binary(op, other, self);
  }
  if (op == BinaryOp::Add) return spec.concatenate(self, other);
  return spec.repeat(self, EML_TRY(to_offset(other, &overflow_error)));
}

Ref call_get(const TypeSpec& spec, Value self, const Args& arguments) {
  const Value instance = arguments[0].is_none() ? Value::absent() : arguments[0];
  const Value owner = arguments.optional(1);
  if (instance.is_absent() && is_absent_or_none(owner)) return raise(type_error, {"__get__(None, None) is invalid"});
  if (!is_absent_or_none(owner) && !owner.is<Type>()) {
    if (type_of(self) == &classmethod_descriptor_type) {
      return raise(type_error,
                   {"descriptor '", self.as<Builtin>()->definition->name, "' for type '",
                    self.as<Builtin>()->owner->spec.name, "' needs a type, not a '", type_name(owner), "' as arg 2"});
    }
    if (is_instance(self, classmethod_type)) return make_bound_method(self.as<MethodWrapper>()->function, owner);
  }
  return spec.descriptor_get(self, instance, owner.is<Type>() ? owner.as<Type>() : type_of(arguments[0]));
}

Ref call_operation(const SlotWrapper* wrapper, Value self, const Args& arguments) {
  const TypeSpec& spec = wrapper->owner->spec;
  const SpecialMethod method = wrapper->method;
  if (method.slot == Slot::Init) return none_after(spec.initialize(self, arguments));
  if (method.slot == Slot::Call) return spec.call(self, arguments);
  EML_TRY(check_wrapper_arguments(wrapper, arguments));
  const Value first = arguments.optional(0);
  switch (method.slot) {
    case Slot::Repr: return spec.repr(self);
    case Slot::Str: return spec.str(self);
    case Slot::Format:
      if (!first.is<Str>()) return raise_bad_argument("__format__", "argument", "str", first);
      return spec.format(self, first.as<Str>());
    case Slot::Hash: return make_int(EML_TRY(spec.hash(self)));
    case Slot::Bool: return make_bool(EML_TRY(spec.truth(self)));
    case Slot::Len: return make_int(EML_TRY(spec.length(self)));
    case Slot::GetItem: return spec.get_item(self, first);
    case Slot::SetItem:
    case Slot::DelItem: return none_after(spec.set_item(self, first, arguments.optional(1)));
    case Slot::Contains: return make_bool(EML_TRY(spec.contains(self, first)));
    case Slot::Iter: return spec.iterate(self);
    case Slot::Next: return next_or_stop(self, spec.next);
    case Slot::GetAttribute: return spec.get_attribute(self, EML_TRY(to_attribute_name(first)));
    case Slot::SetAttr:
    case Slot::DelAttr:
      if (self.is<Type>() && wrapper->owner != &type_type) {
        return raise(type_error, {"can't apply this ", method.name(), " to ", type_name(self), " object"});
      }
      return none_after(spec.set_attribute(self, EML_TRY(to_attribute_name(first)), arguments.optional(1)));
    case Slot::Get: return call_get(spec, self, arguments);
    case Slot::Set:
    case Slot::Delete: return none_after(spec.descriptor_set(self, first, arguments.optional(1)));
    case Slot::Compare: return spec.compare(static_cast<CompareOp>(method.op), self, first);
    case Slot::Unary: return spec.unary(static_cast<UnaryOp>(method.op), self);
    case Slot::InPlace: return spec.in_place(static_cast<BinaryOp>(method.op), self, first);
    case Slot::Finalize: return none_after(spec.finalize(self));
    default:
      if (is_absent_or_none(arguments.optional(1))) return call_operator(spec, method, self, first);
      if (method.slot == Slot::Reflected) return native_power_with_modulus(wrapper->owner, first, self, arguments[1]);
      return native_power_with_modulus(wrapper->owner, self, first, arguments[1]);
  }
}

Ref call_unbound(Value self, const Args& arguments) {
  const auto* wrapper = self.as<SlotWrapper>();
  const std::string_view owner = wrapper->owner->spec.name;
  if (arguments.count == 0) {
    return raise(type_error, {"descriptor '", wrapper->method.name(), "' of '", owner, "' object needs an argument"});
  }
  if (!is_instance(arguments[0], *wrapper->owner)) {
    return raise(type_error, {"descriptor '", wrapper->method.name(), "' requires a '", owner,
                              "' object but received a '", type_name(arguments[0]), "'"});
  }
  return call_operation(wrapper, arguments[0], arguments.after_first());
}

Ref call_bound(Value self, const Args& arguments) {
  return call_operation(self.as<SlotWrapper>(), self.as<SlotWrapper>()->receiver, arguments);
}

Ref bind_wrapper(Value self, Value instance, Type* /*owner*/) {
  if (instance.is_absent()) return self;
  const auto* wrapper = self.as<SlotWrapper>();
  EML_TRY(check_descriptor_receiver(wrapper->method.name()->bytes(), wrapper->owner, instance));
  return make_wrapper(method_wrapper_type, wrapper->owner, wrapper->method, instance);
}

Ref wrapper_repr(Value self) {
  const auto* wrapper = self.as<SlotWrapper>();
  const Str* name = wrapper->method.name();
  if (!wrapper->receiver) {
    return make_str(join_pieces({"<slot wrapper '", name, "' of '", wrapper->owner->spec.name, "' objects>"}));
  }
  return make_str(join_pieces({"<method-wrapper '", name, "' of ", type_name(wrapper->receiver), " object at ",
                               address_text(wrapper->receiver), ">"}));
}

Ref compare_bound(CompareOp op, Value self, Value other) {
  if (!is_equality(op) || type_of(other) != &method_wrapper_type) return not_implemented();
  const auto* left = self.as<SlotWrapper>();
  const auto* right = other.as<SlotWrapper>();
  const bool same =
      left->owner == right->owner && left->method == right->method && left->receiver.get() == right->receiver.get();
  return make_bool(same == (op == CompareOp::Equal));
}

Documentation wrapper_documentation(Value self) {
  return documentation_of(self.as<SlotWrapper>()->owner, self.as<SlotWrapper>()->method.name()->bytes());
}

constexpr PropertyDef kBoundWrapperProperties[] = {
    {"__self__", get_member_of<&SlotWrapper::receiver>, refuse_readonly},
    {"__name__", [](Value self) -> Ref { return self.as<SlotWrapper>()->method.name(); }},
    {"__qualname__",
     [](Value self) {
       const auto* wrapper = self.as<SlotWrapper>();
       return make_str(join_pieces({short_type_name(wrapper->owner), ".", wrapper->method.name()}));
     }},
    {"__objclass__", [](Value self) -> Ref { return self.as<SlotWrapper>()->owner; }},
    {"__doc__", [](Value self) { return wrapper_documentation(self).text_or_none(); }},
    {"__text_signature__", [](Value self) { return wrapper_documentation(self).signature_or_none(); }},
};

constexpr MethodDef kWrapperMethods[] = {
    {"__reduce__",
     [](const Args& arguments) {
       const auto* wrapper = arguments[0].as<SlotWrapper>();
       return reduce_to_getattr(wrapper->receiver ? wrapper->receiver.get() : wrapper->owner, wrapper->method.name());
     },
     Convention::NoArguments},
};

// The receiver is the type that owns this `__new__`.
Ref call_new(const Args& arguments) {
  Type* owner = arguments[0].as<Type>();
  const std::string_view name = owner->spec.name;
  if (arguments.count < 2) return raise(type_error, {name, ".__new__(): not enough arguments"});
  if (!arguments[1].is<Type>()) {
    return raise(type_error, {name, ".__new__(X): X is not a type object (", type_name(arguments[1]), ")"});
  }
  Type* type = arguments[1].as<Type>();
  const std::string_view given = type->spec.name;
  if (!is_subtype(type, owner)) {
    return raise(type_error, {name, ".__new__(", given, "): ", given, " is not a subtype of ", name});
  }
  if (const auto native = builtin_base_of(type)->spec.construct; native != owner->spec.construct) {
    const Type* base = type;
    while (base->spec.construct != native) base = base->spec.base;
    return raise(type_error, {name, ".__new__(", given, ") is not safe, use ", base->spec.name, ".__new__()"});
  }
  return owner->spec.construct(type, arguments.after_first().after_first());
}

constexpr MethodDef kNew{"__new__", call_new};

}  // namespace

Str* SpecialMethod::spell() const {
  switch (slot) {
    case Slot::Compare: return intern(join_pieces({"__", kCompareNames[op], "__"}));
    case Slot::Unary: return intern(join_pieces({"__", kUnaryNames[op], "__"}));
    case Slot::Binary: return intern(join_pieces({"__", kBinaryNames[op], "__"}));
    case Slot::Reflected: return intern(join_pieces({"__r", kBinaryNames[op], "__"}));
    case Slot::InPlace: return intern(join_pieces({"__i", kBinaryNames[op], "__"}));
    default: return intern(join_pieces({"__", kSingleNames[static_cast<size_t>(slot)], "__"}));
  }
}

void add_special_methods(Type* type, Dict* attributes) {
  static constexpr TypeSpec kNothing;
  const TypeSpec& base = type->spec.base != nullptr ? type->spec.base->spec : kNothing;
  for_each_special_method([&](SpecialMethod method) {
    if (!defines(type->spec, base, method)) return;
    const bool is_unhashable = method.slot == Slot::Hash && type->spec.hash == hash_unhashable;
    dict_set_str(attributes, method.name(),
                 is_unhashable ? none() : make_wrapper(slot_wrapper_type, type, method, Value::absent()));
  });
  if (type->spec.construct != nullptr) {
    const Ref constructor = make_builtin(kNew, {});
    constructor.as<Builtin>()->owner = type;
    constructor.as<Builtin>()->receiver = type;
    dict_set_str(attributes, EML_NAME("__new__"), constructor);
  }
}

Ref native_power_with_modulus(const Type* owner, Value base, Value exponent, Value modulus) {
  const auto is_number = [](Value value) { return is_int(value) || is_float(value) || value.is<Complex>(); };
  if (owner == &float_type)
    return raise(type_error, {"pow() 3rd argument not allowed unless all arguments are integers"});
  if (owner->spec.kind == Kind::Complex && is_number(base) && is_number(exponent))
    return raise(value_error, {"complex modulo"});
  const bool are_ints = is_subtype(owner, &int_type) && is_int(base) && is_int(exponent) && is_int(modulus);
  return are_ints ? int_power_modulo(base, exponent, modulus) : not_implemented();
}

Type* native_constructor_owner(Value new_method) {
  if (!new_method.is<Builtin>() || new_method.as<Builtin>()->definition != &kNew) return nullptr;
  return new_method.as<Builtin>()->owner;
}

constinit Type slot_wrapper_type{{
    .name = "wrapper_descriptor",
    .methods = table_of<kWrapperMethods>,
    .properties = [] { return table_of<kBoundWrapperProperties>().subspan(1); },
    .dispose = dispose_as<SlotWrapper>,
    .traverse = traverse_as<SlotWrapper>,
    .call = call_unbound,
    .repr = wrapper_repr,
    .descriptor_get = bind_wrapper,
}};

constinit Type method_wrapper_type{{
    .name = "method-wrapper",
    .methods = table_of<kWrapperMethods>,
    .properties = table_of<kBoundWrapperProperties>,
    .dispose = dispose_as<SlotWrapper>,
    .traverse = traverse_as<SlotWrapper>,
    .call = call_bound,
    .repr = wrapper_repr,
    .hash = [](Value self) -> Result<int64_t> { return hash_identity(self.as<SlotWrapper>()->receiver); },
    .compare = compare_bound,
}};

}  // namespace eml::rt
