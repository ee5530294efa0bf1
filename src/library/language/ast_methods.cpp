// The methods of `ast.AST`. They go by a class's `_fields`, since programs define node classes of their own.
#include <algorithm>

#include "library/language/ast_classes.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

namespace eml::rt::ast {
namespace {

constexpr int kReprDepth = 3;

// A Tuple of the names in the class's attribute `list`.
Ref names_in(Value self, Str* list) {
  const Ref names = EML_TRY(find_attribute(type_of(self), list));
  return names->is_exhausted() ? make_tuple({}) : tuple_from(names);
}

Ref fields_of(Value self) { return tuple_from(EML_TRY(get_attribute(type_of(self), EML_NAME("_fields")))); }

bool is_keyword(const Args& arguments, Value name) {
  for (size_t i = 0; i < keyword_count(arguments); ++i) {
    if (name.is<Str>() && str_equal(keyword_name(arguments, i), name.as<Str>())) return true;
  }
  return false;
}

// The position of `name`, or the tuple's size.
size_t position_in(Value names, const Str* name) {
  const std::span<const Value> all = names.as<Tuple>()->span();
  return std::ranges::find_if(all, [&](Value each) { return each.is<Str>() && str_equal(each.as<Str>(), name); }) -
         all.begin();
}

bool holds(Value names, const Str* name) { return position_in(names, name) < names.as<Tuple>()->size; }

// A list that was left out is empty, a context is Load, and an optional field has its class's None.
Status supply_field(Value self, Value field_types, Value name) {
  const DictEntry* entry = EML_TRY(dict_find(field_types.as<Dict>(), name));
  const Ref type = entry != nullptr ? entry->value : Value::absent();
  if (type && type_of(type) == &union_type) return Ok{};
  Str* field = EML_TRY(to_attribute_name(name));
  if (!type) {
    return warn("DeprecationWarning", {"Field '", field, "' is missing from ", type_name(self),
                                       "._field_types. This will become an error in Python 3.15."});
  }
  if (type_of(type) == &generic_alias_type) return set_attribute(self, field, make_list());
  if (type.get() == info_of(Class::expr_context).type.get())
    return set_attribute(self, field, info_of(Class::Load).only);
  return warn("DeprecationWarning", {type_name(self), ".__init__ missing 1 required positional argument: '", field,
                                     "'. This will become an error in Python 3.15."});
}

Status store_keywords(Value self, Value fields, const Args& arguments) {
  for (size_t i = 0; i < keyword_count(arguments); ++i) {
    Str* name = keyword_name(arguments, i);
    if (position_in(fields, name) < arguments.count) {
      return raise(type_error, {type_name(self), " got multiple values for argument '", name, "'"});
    }
    if (!holds(fields, name) && !holds(EML_TRY(names_in(self, EML_NAME("_attributes"))), name)) {
      EML_TRY(warn("DeprecationWarning",
                   {type_name(self), ".__init__ got an unexpected keyword argument '", name,
                    "'. Support for arbitrary keyword arguments is deprecated and will be removed in Python 3.15."}));
    }
    EML_TRY(set_attribute(self, name, keyword_value(arguments, i)));
  }
  return Ok{};
}

Ref initialize_node(const Args& all) {
  const Value self = all[0];
  const Args arguments = all.after_first();
  const Ref fields = EML_TRY(fields_of(self));
  const std::span<const Value> names = fields.as<Tuple>()->span();
  if (arguments.count > names.size()) {
    return raise(type_error, {type_name(self), " constructor takes at most ", names.size(), " positional argument",
                              names.size() == 1 ? "" : "s"});
  }
  for (size_t i = 0; i < arguments.count; ++i) {
    EML_TRY(set_attribute(self, EML_TRY(to_attribute_name(names[i])), arguments[i]));
  }
  EML_TRY(store_keywords(self, fields, arguments));
  for (const Value name : names.subspan(arguments.count)) {
    if (is_keyword(arguments, name)) continue;
    const Ref field_types = EML_TRY(find_attribute(type_of(self), EML_NAME("_field_types")));
    if (field_types->is<Dict>()) EML_TRY(supply_field(self, field_types, name));
  }
  return none();
}

Ref own_dict(Value self) { return call(&dict_type, {EML_TRY(get_attribute(self, EML_NAME("__dict__")))}); }

// The constructor gets None for each leading field, so that it does not warn; the state then replaces them.
Ref reduce_node(const Args& arguments) {
  const Ref state = EML_TRY(own_dict(arguments[0]));
  const Ref fields = EML_TRY(names_in(arguments[0], EML_NAME("_fields")));
  const Ref placeholders = make_list();
  for (const Value name : fields.as<Tuple>()->span()) {
    if (!EML_TRY(contains(state, name))) break;
    list_append(placeholders.as<List>(), none());
  }
  return make_tuple({type_of(arguments[0]), make_tuple(placeholders.as<List>()->span()), state});
}

Status check_nothing_missing(Value self, Value fields, Value values) {
  const Ref field_types = EML_TRY(find_attribute(type_of(self), EML_NAME("_field_types")));
  std::vector<std::string> missing;
  for (const Value name : fields.as<Tuple>()->span()) {
    if (EML_TRY(contains(values, name))) continue;
    const DictEntry* type = field_types->is<Dict>() ? EML_TRY(dict_find(field_types.as<Dict>(), name)) : nullptr;
    if (type == nullptr || type_of(type->value) != &union_type) EML_TRY(append_repr(missing.emplace_back(), name));
  }
  if (missing.empty()) return Ok{};
  std::ranges::sort(missing);
  std::string list = missing.front();
  for (size_t i = 1; i < missing.size(); ++i) list += ", " + missing[i];
  return raise(type_error, {type_name(self), ".__replace__ missing ", missing.size(), " keyword argument",
                            missing.size() == 1 ? "" : "s", ": ", list, "."});
}

Ref replace_in_node(const Args& arguments) {
  if (arguments.count > 1) return raise(type_error, {"__replace__() takes no positional arguments"});
  const Value self = arguments[0];
  const Ref fields = EML_TRY(names_in(self, EML_NAME("_fields")));
  const Ref positions = EML_TRY(names_in(self, EML_NAME("_attributes")));
  const Ref known = EML_TRY(binary_op(BinaryOp::Add, fields, positions));
  const Ref state = EML_TRY(own_dict(self));
  const Ref values = make_dict();
  for (const Value name : known.as<Tuple>()->span()) {
    if (EML_TRY(contains(state, name))) EML_TRY(set_item(values, name, EML_TRY(get_item(state, name))));
  }
  for (size_t i = 0; i < keyword_count(arguments); ++i) {
    Str* name = keyword_name(arguments, i);
    if (!holds(known, name)) {
      return raise(type_error, {type_name(self), ".__replace__ got an unexpected keyword argument '", name, "'."});
    }
    dict_set_str(values.as<Dict>(), name, keyword_value(arguments, i));
  }
  EML_TRY(check_nothing_missing(self, fields, values));
  return call_with_keywords(type_of(self), {}, values.as<Dict>());
}

Status append_node(std::string& out, Value node, int depth);

Status append_item(std::string& out, Value value, int depth) {
  return is_node(value) ? append_node(out, value, depth - 1) : append_repr(out, value);
}

// Only the ends of a sequence are shown.
Status append_field(std::string& out, Value value, int depth) {
  if (!value.is<List>() && !value.is<Tuple>()) return append_item(out, value, depth);
  const Ref copy = EML_TRY(tuple_from(value));
  const std::span<const Value> items = copy.as<Tuple>()->span();
  if (items.empty()) return append_repr(out, value);
  out += value.is<List>() ? '[' : '(';
  EML_TRY(append_item(out, items.front(), depth));
  if (items.size() > 1) {
    out += items.size() > 2 ? ", ..., " : ", ";
    EML_TRY(append_item(out, items.back(), depth));
  }
  out += value.is<List>() ? ']' : ')';
  return Ok{};
}

Status append_node(std::string& out, Value node, int depth) {
  const ReprGuard guard(node);
  out += type_of(node) == info_of(Class::AST).type.as<Type>() ? "ast.AST" : type_name(node);
  if (depth <= 0 || guard.is_repeat()) {
    out += "(...)";
    return Ok{};
  }
  const Ref fields = EML_TRY(fields_of(node));
  const char* separator = "";
  out += '(';
  for (const Value field : fields.as<Tuple>()->span()) {
    Str* name = EML_TRY(to_attribute_name(field));
    out += join_pieces({std::exchange(separator, ", "), name, "="});
    EML_TRY(append_field(out, EML_TRY(get_attribute(node, name)), depth));
  }
  out += ')';
  return Ok{};
}

Ref node_repr(const Args& arguments) {
  std::string text;
  EML_TRY(append_node(text, arguments[0], kReprDepth));
  return make_str(text);
}

constexpr MethodDef kMethods[] = {
    {"__init__", initialize_node},
    {"__repr__", node_repr, Convention::NoArguments},
    {"__reduce__", reduce_node, Convention::NoArguments},
    {"__replace__", replace_in_node},
};

}  // namespace

std::span<const MethodDef> node_methods() { return kMethods; }

}  // namespace eml::rt::ast
