// _templatelib: the values of t-strings.
#include "library/library.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

struct Interpolation : Object {
  Ref value;
  Ref expression;
  Ref conversion;
  Ref format_spec;

  Ref parts() const { return make_tuple({value, expression, conversion, format_spec}); }
  void traverse(Visitor visitor) {
    for (Ref* part : {&value, &expression, &conversion, &format_spec}) visitor(*part);
  }
};

// Two Tuples. There is a string before, between and after the interpolations.
struct Template : Object {
  Ref strings;
  Ref interpolations;

  void traverse(Visitor visitor) {
    visitor(strings);
    visitor(interpolations);
  }
};

struct TemplateIterator : Object {
  Ref source;
  size_t position = 0;  // even at a string

  void traverse(Visitor visitor) { visitor(source); }
};

Ref construct_interpolation(Type* type, const Args& arguments) {
  const auto [value, expression, conversion, format_spec] =
      EML_TRY(parse_arguments(arguments, {"Interpolation", 1}, {"value", "expression", "conversion", "format_spec"}));
  if (!expression.is_absent() && !expression.is<Str>()) {
    return raise_bad_argument("Interpolation", "argument 'expression'", "str", expression);
  }
  if (!is_absent_or_none(conversion)) {
    if (!conversion.is<Str>()) return raise_bad_argument("Interpolation", "argument 'conversion'", "str", conversion);
    const std::string_view letter = conversion.as<Str>()->bytes();
    if (letter != "s" && letter != "r" && letter != "a") {
      return raise(value_error, {"Interpolation() argument 'conversion' must be one of 's', 'a' or 'r'"});
    }
  }
  if (!format_spec.is_absent() && !format_spec.is<Str>()) {
    return raise_bad_argument("Interpolation", "argument 'format_spec'", "str", format_spec);
  }
  auto* interpolation = allocate<Interpolation>(*type);
  interpolation->value = value;
  interpolation->expression = expression.is_absent() ? EML_NAME("") : expression;
  interpolation->conversion = or_none(conversion);
  interpolation->format_spec = format_spec.is_absent() ? EML_NAME("") : format_spec;
  return Ref::adopt(interpolation);
}

Ref interpolation_repr(Value self) {
  std::string text = "Interpolation";
  EML_TRY(append_repr(text, self.as<Interpolation>()->parts()));
  return make_str(text);
}

Ref reduce_interpolation(const Args& arguments) {
  return make_tuple({type_of(arguments[0]), arguments[0].as<Interpolation>()->parts()});
}

constexpr MethodDef kInterpolationMethods[] = {{"__reduce__", reduce_interpolation, Convention::NoArguments},
                                               kClassGetItem};
constexpr PropertyDef kInterpolationProperties[] = {
    {"value", get_member_of<&Interpolation::value>, refuse_readonly},
    {"expression", get_member_of<&Interpolation::expression>, refuse_readonly},
    {"conversion", get_member_of<&Interpolation::conversion>, refuse_readonly},
    {"format_spec", get_member_of<&Interpolation::format_spec>, refuse_readonly},
};

constinit Type interpolation_type{{
    .name = "string.templatelib.Interpolation",
    .methods = table_of<kInterpolationMethods>,
    .properties = table_of<kInterpolationProperties>,
    .dispose = dispose_as<Interpolation>,
    .traverse = traverse_as<Interpolation>,
    .construct = construct_interpolation,
    .repr = interpolation_repr,
}};

Ref make_template(Type* type, Ref strings, Ref interpolations) {
  EML_ASSERT(strings.as<Tuple>()->size == interpolations.as<Tuple>()->size + 1);
  auto* result = allocate<Template>(*type);
  result->strings = std::move(strings);
  result->interpolations = std::move(interpolations);
  return Ref::adopt(result);
}

// Strings and interpolations in any order: neighbouring strings are joined, and missing ones are empty.
Ref construct_template(Type* type, const Args& arguments) {
  if (keyword_count(arguments) != 0) return raise(type_error, {"Template.__new__ only accepts *args arguments"});
  const Ref strings = make_list();
  const Ref interpolations = make_list();
  Ref text = EML_NAME("");
  for (const Value part : std::span(arguments.values, arguments.count)) {
    if (part.is<Str>()) {
      text = text.as<Str>()->length == 0 ? Ref(part) : str_concat(text.as<Str>(), part.as<Str>());
    } else if (type_of(part) == &interpolation_type) {
      list_append(strings.as<List>(), std::exchange(text, EML_NAME("")));
      list_append(interpolations.as<List>(), part);
    } else {
      return raise(type_error,
                   {"Template.__new__ *args need to be of type 'str' or 'Interpolation', got ", type_name(part)});
    }
  }
  list_append(strings.as<List>(), text);
  return make_template(type, make_tuple(strings.as<List>()->span()), make_tuple(interpolations.as<List>()->span()));
}

Ref template_repr(Value self) {
  std::string text = "Template(strings=";
  EML_TRY(append_repr(text, self.as<Template>()->strings));
  text += ", interpolations=";
  EML_TRY(append_repr(text, self.as<Template>()->interpolations));
  return make_str(text + ")");
}

Ref next_part(Value self) {
  auto* iterator = self.as<TemplateIterator>();
  const auto* strings = iterator->source.as<Template>()->strings.as<Tuple>();
  while (iterator->position + 1 < size_t{strings->size} * 2) {
    const size_t position = iterator->position++;
    if (position % 2 == 1) return iterator->source.as<Template>()->interpolations.as<Tuple>()->items()[position / 2];
    if (strings->items()[position / 2].as<Str>()->length != 0) return strings->items()[position / 2];
  }
  return exhausted();
}

constinit Type template_iterator_type{iterator_spec<TemplateIterator>("string.templatelib.TemplateIter", next_part)};

Ref iterate_template(Value self) {
  auto* iterator = allocate<TemplateIterator>(template_iterator_type);
  iterator->source = self;
  return Ref::adopt(iterator);
}

Ref concatenate_templates(Value self, Value other) {
  if (type_of(other) != type_of(self)) {
    return raise(type_error,
                 {"can only concatenate ", type_name(self), " (not \"", type_name(other), "\") to ", type_name(self)});
  }
  const Ref parts = EML_TRY(list_from(self));
  EML_TRY(list_extend(parts.as<List>(), other));
  return construct_template(type_of(self), {parts.as<List>()->items, parts.as<List>()->size});
}

Ref template_values(Value self) {
  const auto* interpolations = self.as<Template>()->interpolations.as<Tuple>();
  Tuple* values = allocate_tuple(interpolations->size);
  for (size_t i = 0; i < values->size; ++i) {
    values->items()[i] = retain(interpolations->items()[i].as<Interpolation>()->value);
  }
  return Ref::adopt(values);
}

Ref reduce_template(const Args& arguments) {
  const Ref rebuild = EML_TRY(import_attribute("string.templatelib", "_template_unpickle"));
  const auto* self = arguments[0].as<Template>();
  return make_tuple({rebuild, make_tuple({self->strings, self->interpolations})});
}

constexpr MethodDef kTemplateMethods[] = {{"__reduce__", reduce_template, Convention::NoArguments}, kClassGetItem};
constexpr PropertyDef kTemplateProperties[] = {
    {"strings", get_member_of<&Template::strings>, refuse_readonly},
    {"interpolations", get_member_of<&Template::interpolations>, refuse_readonly},
    {"values", template_values},
};

constinit Type template_type{{
    .name = "string.templatelib.Template",
    .methods = table_of<kTemplateMethods>,
    .properties = table_of<kTemplateProperties>,
    .dispose = dispose_as<Template>,
    .traverse = traverse_as<Template>,
    .construct = construct_template,
    .repr = template_repr,
    .concatenate = concatenate_templates,
    .iterate = iterate_template,
}};

bool is_tuple_of(Value items, const Type& type) {
  if (!items.is<Tuple>()) return false;
  for (const Value item : items.as<Tuple>()->span()) {
    if (type_of(item) != &type) return false;
  }
  return true;
}

Ref build_template(const Args& arguments) {
  if (!is_tuple_of(arguments[0], str_type) || !is_tuple_of(arguments[1], interpolation_type) ||
      arguments[0].as<Tuple>()->size != arguments[1].as<Tuple>()->size + 1) {
    return raise(type_error, {"_template() takes a tuple of strings, and one of the interpolations between them"});
  }
  return make_template(&template_type, arguments[0], arguments[1]);
}

Status populate(Module* module) {
  const Ref names = make_list();
  for (const PropertyDef& property : kInterpolationProperties) list_append(names.as<List>(), intern(property.name));
  dict_set_str(attributes_of(&interpolation_type), EML_NAME("__match_args__"), make_tuple(names.as<List>()->span()));
  add_type_to_module(module, template_type);
  add_type_to_module(module, interpolation_type);
  return Ok{};
}

constexpr MethodDef kFunctions[] = {
    of_two("_template", build_template),
    {"_interpolation", [](const Args& arguments) { return construct_interpolation(&interpolation_type, arguments); }},
};

}  // namespace

extern constinit const ModuleDef templatelib_module{"_templatelib", kFunctions, populate};

}  // namespace eml::rt
