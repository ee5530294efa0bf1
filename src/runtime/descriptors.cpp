// Bound methods, property, staticmethod, classmethod, super and the fields of named tuples.
#include "runtime/descriptors.h"

#include "runtime/object_model.h"
#include "runtime/prelude.h"

namespace eml::rt {
namespace {

// An attribute of the function inside a descriptor, which can be another descriptor or this very one.
Ref ask_wrapped(Ref (*read)(Value object, Str* name), Value wrapped, Str* name) {
  EML_TRY(check_native_depth(" while getting an attribute"));
  return read(Ref(wrapped), name);
}

Ref bound_method_repr(Value self) {
  const auto* method = self.as<BoundMethod>();
  Ref name = EML_TRY(find_attribute(method->function, EML_NAME("__qualname__")));
  if (name->is_exhausted()) name = EML_TRY(find_attribute(method->function, EML_NAME("__name__")));
  std::string text = join_pieces({"<bound method ", name->is<Str>() ? name.as<Str>() : EML_NAME("?"), " of "});
  EML_TRY(append_repr(text, method->receiver));
  return make_str(text + ">");
}

Ref compare_bound_methods(CompareOp op, Value self, Value other) {
  if (!is_equality(op) || !other.is<BoundMethod>()) return not_implemented();
  const auto* left = self.as<BoundMethod>();
  const auto* right = other.as<BoundMethod>();
  const bool same =
      EML_TRY(same_or_equal(left->function, right->function)) && left->receiver.get() == right->receiver.get();
  return make_bool(same == (op == CompareOp::Equal));
}

Result<int64_t> hash_bound_method(Value self) {
  EML_TRY(check_native_depth(" while hashing"));
  const int64_t hash =
      EML_TRY(hash_of(self.as<BoundMethod>()->function)) ^ hash_identity(self.as<BoundMethod>()->receiver);
  return hash == -1 ? -2 : hash;
}

Ref get_bound_method_attribute(Value self, Str* name) {
  const Value* found = name->bytes() != "__doc__" ? find_in_type(&bound_method_type, name) : nullptr;
  if (found != nullptr) return bind_attribute(*found, self, &bound_method_type);
  return ask_wrapped(get_attribute, self.as<BoundMethod>()->function, name);
}

constexpr PropertyDef kBoundMethodProperties[] = {
    {"__func__", [](Value self) { return self.as<BoundMethod>()->function; }, refuse_readonly},
    {"__self__", [](Value self) { return self.as<BoundMethod>()->receiver; }, refuse_readonly},
};

Ref unless_none(Value value) { return value.is_none() ? Value::absent() : value; }

Status initialize_property(Value self, const Args& arguments) {
  const auto [getter, setter, deleter, doc] =
      EML_TRY(parse_arguments(arguments, {"property"}, {"fget", "fset", "fdel", "doc"}));
  auto* property = self.as<Property>();
  property->getter = unless_none(getter);
  property->setter = unless_none(setter);
  property->deleter = unless_none(deleter);
  property->doc = unless_none(doc);
  property->name = Ref();
  // A subclass's own __doc__ would hide this property's.
  if (!type_of(self)->spec.has_dict || !(property->doc || getter.has_kind(Kind::Function))) return Ok{};
  const Ref shown = property->doc ? property->doc : EML_TRY(get_attribute(getter, EML_NAME("__doc__")));
  store_own_attribute(self, EML_NAME("__doc__"), shown);
  return Ok{};
}

// Value::exhausted() if it has none.
Ref property_name(const Property* property) {
  if (property->name) return property->name;
  return property->getter ? ask_wrapped(find_attribute, property->getter, EML_NAME("__name__")) : exhausted();
}

Failure raise_missing_accessor(const Property* property, Value instance, std::string_view accessor) {
  const Ref name = EML_TRY(property_name(property));
  std::string text = "property ";
  if (!name->is_exhausted()) {
    EML_TRY(append_repr(text, name));
    text += ' ';
  }
  return raise(attribute_error,
               {text, "of '", details_of(type_of(instance)).qualified_name.as<Str>(), "' object has no ", accessor});
}

Ref get_property(Value self, Value instance, Type* /*owner*/) {
  if (instance.is_absent()) return self;
  const Ref getter = self.as<Property>()->getter;
  if (!getter) return raise_missing_accessor(self.as<Property>(), instance, "getter");
  return call(getter, {instance});
}

Status set_property(Value self, Value instance, Value value) {
  const auto* property = self.as<Property>();
  const Ref accessor = value.is_absent() ? property->deleter : property->setter;
  if (!accessor) return raise_missing_accessor(property, instance, value.is_absent() ? "deleter" : "setter");
  EML_TRY(value.is_absent() ? call(accessor, {instance}) : call(accessor, {instance, value}));
  return Ok{};
}

template <size_t Position>
Ref with_accessor(const Args& arguments) {
  const auto* old = arguments[0].as<Property>();
  Ref parts[] = {or_none(old->getter), or_none(old->setter), or_none(old->deleter)};
  if (!arguments[1].is_none()) parts[Position] = arguments[1];
  Ref copy = EML_TRY(call(old->type, {parts[0], parts[1], parts[2], or_none(old->doc)}));
  if (is_instance(copy, property_type)) copy.as<Property>()->name = old->name;
  return copy;
}

Ref set_property_name(const Args& arguments) {
  EML_TRY(reject_keywords(arguments, "__set_name__"));
  if (arguments.count != 3) {
    return raise(type_error, {"__set_name__() takes 2 positional arguments but ", arguments.count - 1, " were given"});
  }
  arguments[0].as<Property>()->name = arguments[2];
  return none();
}

constexpr MethodDef kPropertyMethods[] = {
    {"getter", with_accessor<0>, Convention::OneArgument},
    {"setter", with_accessor<1>, Convention::OneArgument},
    {"deleter", with_accessor<2>, Convention::OneArgument},
    {"__set_name__", set_property_name},
};

Ref get_property_doc(Value self) {
  const auto* property = self.as<Property>();
  if (property->doc || !property->getter) return or_none(property->doc);
  return ask_wrapped(get_attribute, property->getter, EML_NAME("__doc__"));
}

Ref get_property_name(Value self) {
  Ref name = property_name(self.as<Property>());
  if (name->is_exhausted()) return raise(attribute_error, {"'property' object has no attribute '__name__'"});
  return name;
}

constexpr PropertyDef kPropertyProperties[] = {
    {"fget", [](Value self) { return or_none(self.as<Property>()->getter); }, refuse_readonly},
    {"fset", [](Value self) { return or_none(self.as<Property>()->setter); }, refuse_readonly},
    {"fdel", [](Value self) { return or_none(self.as<Property>()->deleter); }, refuse_readonly},
    {"__doc__", get_property_doc, set_member_of<&Property::doc>},
    {"__name__", get_property_name, set_member_of<&Property::name>},
};

template <Type* Base>
Ref construct_wrapper(Type* type, const Args& /*arguments*/) {
  Ref wrapper = wrap_method(*Base, Value::none());
  become_subclass(wrapper->object(), type);
  return wrapper;
}

Status initialize_wrapper(Value self, const Args& arguments) {
  EML_TRY(check_positional(arguments, builtin_base_of(type_of(self))->spec.name, 1, 1));
  self.as<MethodWrapper>()->function = arguments[0];
  return Ok{};
}

Ref wrapped_function(Value self) { return self.as<MethodWrapper>()->function; }

Ref wrapper_repr(Value self) {
  std::string text = join_pieces({"<", builtin_base_of(type_of(self))->spec.name, "("});
  EML_TRY(append_repr(text, wrapped_function(self)));
  return make_str(text + ")>");
}

Ref get_wrapper_attribute(Value self, Str* name) {
  const std::string_view text = name->bytes();
  const bool is_copied = text == "__name__" || text == "__qualname__" || text == "__module__" || text == "__doc__";
  if (is_copied && own_attribute(self, name).is_absent())
    return ask_wrapped(get_attribute, wrapped_function(self), name);
  return default_get_attribute(self, name);
}

constexpr PropertyDef kWrapperProperties[] = {
    {"__func__", wrapped_function, refuse_readonly},
    {"__wrapped__", wrapped_function, refuse_readonly},
};

constexpr TypeSpec wrapper_spec(std::string_view name, decltype(TypeSpec::construct) construct,
                                decltype(TypeSpec::call) call, decltype(TypeSpec::descriptor_get) get) {
  return {.name = name,
          .subclassable = true,
          .properties = table_of<kWrapperProperties>,
          .dispose = dispose_as<MethodWrapper>,
          .traverse = traverse_as<MethodWrapper>,
          .construct = construct,
          .initialize = initialize_wrapper,
          .call = call,
          .repr = wrapper_repr,
          .get_attribute = get_wrapper_attribute,
          .descriptor_get = get,
          .has_dict = true};
}

struct Super : Object {
  Type* start = nullptr;
  Type* receiver_class = nullptr;
  Ref receiver;

  void traverse(Visitor visitor) { visitor(receiver); }
};

Ref construct_super(Type* /*type*/, const Args& arguments) {
  EML_TRY(reject_keywords(arguments, "super"));
  if (arguments.count == 0) return raise(runtime_error, {"super(): no arguments"});
  if (arguments.count > 2) return raise(type_error, {"super() expected at most 2 arguments, got ", arguments.count});
  if (!arguments[0].is<Type>())
    return raise(type_error, {"super() argument 1 must be a type, not ", type_name(arguments[0])});
  const Value receiver = arguments.optional(1);
  if (is_absent_or_none(receiver)) return raise_gap({"super() without a receiver"});
  Type* start = arguments[0].as<Type>();
  const bool is_subclass = receiver.is<Type>() && is_subtype(receiver.as<Type>(), start);
  if (!is_subclass && !is_instance(receiver, *start)) {
    return raise(type_error, {"super(type, obj): obj (", receiver.is<Type>() ? "type " : "instance of ",
                              receiver.is<Type>() ? receiver.as<Type>()->spec.name : type_name(receiver),
                              ") is not an instance or subtype of type (", start->spec.name, ")."});
  }
  auto* proxy = allocate<Super>(super_type);
  proxy->start = start;
  proxy->receiver_class = is_subclass ? receiver.as<Type>() : type_of(receiver);
  proxy->receiver = receiver;
  return Ref::adopt(proxy);
}

Ref get_super_attribute(Value self, Str* name) {
  const auto* proxy = self.as<Super>();
  if (name->bytes() != "__class__") {
    if (const Value* found = find_in_type_after(proxy->start, proxy->receiver_class, name)) {
      const bool is_on_class = proxy->receiver.get() == Value(proxy->receiver_class);
      return bind_attribute(*found, is_on_class ? Value::absent() : proxy->receiver.get(), proxy->receiver_class);
    }
    EML_TRY(check_attribute_gap(builtin_base_of(proxy->receiver_class), name));
  }
  return default_get_attribute(self, name);
}

Ref super_repr(Value self) {
  const auto* proxy = self.as<Super>();
  return make_str(join_pieces(
      {"<super: <class '", proxy->start->spec.name, "'>, <", proxy->receiver_class->spec.name, " object>>"}));
}

constexpr PropertyDef kSuperProperties[] = {
    {"__thisclass__", [](Value self) -> Ref { return self.as<Super>()->start; }, refuse_readonly},
    {"__self_class__", [](Value self) -> Ref { return self.as<Super>()->receiver_class; }, refuse_readonly},
    {"__self__", [](Value self) { return self.as<Super>()->receiver; }, refuse_readonly},
};

Ref get_tuple_field(Value self, Value instance, Type* /*owner*/) {
  if (instance.is_absent()) return self;
  const int64_t index = self.as<TupleField>()->index;
  if (!instance.is<Tuple>()) {
    return raise(type_error, {"descriptor for index '", index, "' for tuple subclasses doesn't apply to a '",
                              type_name(instance), "' object"});
  }
  if (index >= instance.as<Tuple>()->size) return raise(index_error, {"tuple index out of range"});
  return instance.as<Tuple>()->items()[index];
}

Status refuse_tuple_field(Value /*self*/, Value /*instance*/, Value value) {
  return raise(attribute_error, {value.is_absent() ? "can't delete attribute" : "can't set attribute"});
}

Ref tuple_field_repr(Value self) {
  std::string text = join_pieces({"_tuplegetter(", self.as<TupleField>()->index, ", "});
  EML_TRY(append_repr(text, or_none(self.as<TupleField>()->doc)));
  return make_str(text += ')');
}

constexpr PropertyDef kTupleFieldProperties[] = {
    {"__doc__", get_member_of<&TupleField::doc>, set_member_of<&TupleField::doc>}};

}  // namespace

Ref make_bound_method(Value function, Value receiver) {
  auto* method = allocate<BoundMethod>(bound_method_type);
  method->function = function;
  method->receiver = receiver;
  return Ref::adopt(method);
}

Ref wrap_method(Type& staticmethod_or_classmethod, Value function) {
  auto* wrapper = allocate<MethodWrapper>(staticmethod_or_classmethod);
  wrapper->function = function;
  return Ref::adopt(wrapper);
}

constinit Type bound_method_type{{
    .name = "method",
    .kind = Kind::BoundMethod,
    .properties = table_of<kBoundMethodProperties>,
    .dispose = dispose_as<BoundMethod>,
    .traverse = traverse_as<BoundMethod>,
    .call =
        [](Value self, const Args& arguments) {
          return call_with_receiver(self.as<BoundMethod>()->function, self.as<BoundMethod>()->receiver, arguments);
        },
    .repr = bound_method_repr,
    .hash = hash_bound_method,
    .compare = compare_bound_methods,
    .get_attribute = get_bound_method_attribute,
}};

constinit Type property_type{{
    .name = "property",
    .subclassable = true,
    .methods = table_of<kPropertyMethods>,
    .properties = table_of<kPropertyProperties>,
    .dispose = dispose_as<Property>,
    .traverse = traverse_as<Property>,
    .construct = construct_empty<Property, &property_type>,
    .initialize = initialize_property,
    .descriptor_get = get_property,
    .descriptor_set = set_property,
}};

constinit Type staticmethod_type{wrapper_spec(
    "staticmethod", construct_wrapper<&staticmethod_type>,
    [](Value self, const Args& arguments) { return call(wrapped_function(self), arguments); },
    [](Value self, Value /*instance*/, Type* /*owner*/) { return wrapped_function(self); })};

constinit Type classmethod_type{wrapper_spec(
    "classmethod", construct_wrapper<&classmethod_type>, nullptr,
    [](Value self, Value /*instance*/, Type* owner) { return make_bound_method(wrapped_function(self), owner); })};

constinit Type tuple_field_type{{
    .name = "collections._tuplegetter",
    .properties = table_of<kTupleFieldProperties>,
    .dispose = dispose_as<TupleField>,
    .repr = tuple_field_repr,
    .descriptor_get = get_tuple_field,
    .descriptor_set = refuse_tuple_field,
}};

constinit Type super_type{{
    .name = "super",
    .properties = table_of<kSuperProperties>,
    .dispose = dispose_as<Super>,
    .traverse = traverse_as<Super>,
    .construct = construct_super,
    .repr = super_repr,
    .get_attribute = get_super_attribute,
}};

}  // namespace eml::rt
