// `property`, and the fields of named tuples.
#include "runtime/core/prelude.h"
#include "runtime/object/descriptors.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

Ref unless_none(Value value) { return value.is_none() ? Value::absent() : value; }

Status initialize_property(Value self, const Args& arguments) {
  const auto [getter, setter, deleter, doc] =
      EML_TRY(parse_arguments(arguments, {"property"}, {"fget", "fset", "fdel", "doc"}));
  auto* property = self.as<Property>();
  // Caches may hold the accessors that a second call replaces.
  if (property->getter || property->setter) revoke_everything();
  property->getter = unless_none(getter);
  property->setter = unless_none(setter);
  property->deleter = unless_none(deleter);
  property->name = property->doc = Ref();
  Ref text = unless_none(doc);
  property->has_getter_doc = false;
  if (!text && property->getter) {
    const Ref found = EML_TRY(find_attribute(getter, EML_NAME("__doc__")));
    property->has_getter_doc = !found->is_exhausted() && !found->is_none();
    if (property->has_getter_doc) text = found;
  }
  if (type_of(self) == &property_type) {
    property->doc = std::move(text);
    return Ok{};
  }
  // A subclass's own __doc__ would hide this property's.
  if (set_attribute(self, EML_NAME("__doc__"), or_none(text)).ok()) return Ok{};
  if (!property->has_getter_doc && catch_exception(attribute_error)) return Ok{};
  return Failure{};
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
  const Ref doc = old->has_getter_doc && !parts[0]->is_none() ? none() : or_none(old->doc);
  Ref copy = EML_TRY(call(old->type, {parts[0], parts[1], parts[2], doc}));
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

Ref get_is_abstract(Value self) {
  const auto* property = self.as<Property>();
  for (const Ref* accessor : {&property->getter, &property->setter, &property->deleter}) {
    if (EML_TRY(is_abstract_method(*accessor))) return make_bool(true);
  }
  return make_bool(false);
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
    {"__doc__", get_member_of<&Property::doc>, set_member_of<&Property::doc>},
    {"__isabstractmethod__", get_is_abstract},
    {"__name__", get_property_name, set_member_of<&Property::name>},
};

Ref get_tuple_field(Value self, Value instance, Type* /*owner*/) {
  if (instance.is_absent()) return self;
  const int64_t index = self.as<TupleField>()->index;
  if (!instance.is<Tuple>()) {
    return raise(type_error, {"descriptor for index '", index, "' for tuple subclasses doesn't apply to a '",
                              type_name(instance), "' object"});
  }
  if (index < 0 || index >= instance.as<Tuple>()->size) return raise(index_error, {"tuple index out of range"});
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

Ref construct_tuple_field(Type* /*type*/, const Args& arguments) {
  EML_TRY(check_positional(arguments, "_tuplegetter", 2, 2));
  const int64_t index = EML_TRY(to_offset(arguments[0], &overflow_error));
  auto* field = allocate<TupleField>(tuple_field_type);
  field->index = index;
  field->doc = arguments[1];
  return Ref::adopt(field);
}

constexpr MethodDef kTupleFieldMethods[] = {
    {"__reduce__",
     [](const Args& arguments) {
       const auto* field = arguments[0].as<TupleField>();
       return make_tuple({&tuple_field_type, make_tuple({make_int(field->index), or_none(field->doc)})});
     },
     Convention::NoArguments},
};
constexpr PropertyDef kTupleFieldProperties[] = {
    {"__doc__", get_member_of<&TupleField::doc>, set_member_of<&TupleField::doc>}};

}  // namespace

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

constinit Type tuple_field_type{{
    .name = "collections._tuplegetter",
    .methods = table_of<kTupleFieldMethods>,
    .properties = table_of<kTupleFieldProperties>,
    .dispose = dispose_as<TupleField>,
    .construct = construct_tuple_field,
    .repr = tuple_field_repr,
    .descriptor_get = get_tuple_field,
    .descriptor_set = refuse_tuple_field,
}};

}  // namespace eml::rt
