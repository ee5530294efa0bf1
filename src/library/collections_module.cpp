// The native parts of collections that its Counter and namedtuple, in embedded/modules/collections.eml, stand on.
#include <algorithm>

#include "library/modules.h"
#include "runtime/containers.h"
#include "runtime/descriptors.h"
#include "runtime/object_model.h"
#include "runtime/prelude.h"

namespace eml::rt {
namespace {

Ref count_elements(const Args& arguments) {
  const Value counts = arguments[0];
  Type* type = type_of(counts);
  const bool is_plain = counts.is<Dict>() && type->spec.set_item == dict_set_item &&
                        find_in_type(type, EML_NAME("get")) == find_in_type(&dict_type, EML_NAME("get"));
  constexpr Value kOne = Value::small(1);
  return none_after(for_each_item(arguments[1], [&](const Ref& key) -> Status {
    Ref count;
    if (is_plain) {
      const int64_t hash = key->is_small() || key->is_exactly<Str>() ? *hash_dict_key(key) : EML_TRY(hash_of(key));
      DictEntry* entry = EML_TRY(dict_find(counts.as<Dict>(), key, hash));
      if (entry == nullptr) {
        dict_insert_new(counts.as<Dict>(), key, hash, kOne);
        return Ok{};
      }
      if (entry->value.is_small()) {
        entry->value = make_int(entry->value.as_small() + 1).take();
        return Ok{};
      }
      count = entry->value;
    } else {
      count = EML_TRY(call_method(counts, EML_NAME("get"), {key, Value::small(0)}));
    }
    return set_item(counts, key, EML_TRY(binary_op(BinaryOp::Add, count, kOne)));
  }));
}

// A named tuple's `__new__`, which binds its arguments as a function with those parameters would.
struct RecordConstructor : Object {
  Ref name;
  Ref fields;    // a Tuple of strs
  Ref defaults;  // a Tuple, or empty

  void traverse(Visitor visitor) { visitor(defaults); }
};

Failure raise_in_new(const RecordConstructor* constructor, std::initializer_list<Piece> message) {
  return raise(type_error, {constructor->name.as<Str>(), ".__new__() ", join_pieces(message)});
}

Status bind_keywords(const RecordConstructor* constructor, const Args& arguments, std::span<Value> values) {
  const std::span<const Value> fields = items_of(constructor->fields);
  for (size_t i = 0; i < keyword_count(arguments); ++i) {
    const Str* name = keyword_name(arguments, i);
    const size_t position =
        std::find_if(fields.begin(), fields.end(), [&](Value field) { return str_equal(field.as<Str>(), name); }) -
        fields.begin();
    if (position == fields.size()) {
      std::vector<std::string_view> names;
      for (const Value field : fields) names.push_back(field.as<Str>()->is_ascii() ? field.as<Str>()->bytes() : "");
      const std::string_view closest = closest_name(to_utf8(name), names);
      return raise_in_new(constructor, {"got an unexpected keyword argument '", name, "'",
                                        closest.empty() ? "" : join_pieces({". Did you mean '", closest, "'?"})});
    }
    if (!values[position].is_absent())
      return raise_in_new(constructor, {"got multiple values for argument '", name, "'"});
    values[position] = retain(keyword_value(arguments, i));
  }
  return Ok{};
}

Failure raise_missing_fields(const RecordConstructor* constructor, std::span<const Value> values) {
  const size_t count = std::count(values.begin(), values.end(), Value::absent());
  std::string names;
  for (size_t i = 0, listed = 0; i < values.size(); ++i) {
    if (!values[i].is_absent()) continue;
    const char* separator = ++listed == 1 ? "" : listed < count ? ", " : count == 2 ? " and " : ", and ";
    names += join_pieces({separator, "'", items_of(constructor->fields)[i].as<Str>(), "'"});
  }
  return raise_in_new(constructor,
                      {"missing ", count, " required positional argument", count == 1 ? ": " : "s: ", names});
}

// The fields of a native subtype, such as time.struct_time, rely on its length.
bool is_plain_tuple_type(const Type* type) {
  return type->spec.kind == Kind::Tuple && (type->is_class || type == &tuple_type);
}

Ref construct_record(Value self, const Args& all) {
  const auto* constructor = self.as<RecordConstructor>();
  if (all.count == 0 || !all[0].is<Type>() || !is_plain_tuple_type(all[0].as<Type>())) {
    return raise_in_new(constructor, {"needs a subclass of tuple as its first argument"});
  }
  const Args arguments = all.after_first();
  const size_t size = constructor->fields.as<Tuple>()->size;
  if (arguments.count == size && arguments.names == nullptr)
    return make_tuple_as(all[0].as<Type>(), {arguments.values, size});

  Ref record = make_blank_tuple(size);
  become_subclass(record->object(), all[0].as<Type>());
  const std::span<Value> values(record.as<Tuple>()->items(), size);
  for (size_t i = 0; i < size; ++i) values[i] = retain(arguments.optional(i));
  EML_TRY(bind_keywords(constructor, arguments, values));
  std::span<const Value> defaults = constructor->defaults ? items_of(constructor->defaults) : std::span<const Value>();
  defaults = defaults.last(std::min(size, defaults.size()));
  const size_t required = size - defaults.size();
  if (arguments.count > size) {
    return raise_in_new(constructor,
                        {"takes ", defaults.empty() ? "" : join_pieces({"from ", required + 1, " to "}), size + 1,
                         " positional argument", size == 0 ? "" : "s", " but ", all.count, " were given"});
  }
  for (size_t i = required; i < size; ++i) {
    if (values[i].is_absent()) values[i] = retain(defaults[i - required]);
  }
  if (std::find(values.begin(), values.end(), Value::absent()) != values.end())
    return raise_missing_fields(constructor, values);
  return record;
}

Status set_defaults(Value self, Value value) {
  if (!is_absent_or_none(value) && !value.is<Tuple>())
    return raise(type_error, {"__defaults__ must be set to a tuple object"});
  self.as<RecordConstructor>()->defaults = value.is_none() ? Value::absent() : value;
  return Ok{};
}

constexpr PropertyDef kConstructorProperties[] = {
    {"__defaults__", get_member_of<&RecordConstructor::defaults>, set_defaults}};

constinit Type record_constructor_type{{
    .name = "function",
    .properties = table_of<kConstructorProperties>,
    .dispose = dispose_as<RecordConstructor>,
    .traverse = traverse_as<RecordConstructor>,
    .call = construct_record,
    .has_dict = true,
}};

Ref record_constructor(const Args& arguments) {
  Ref name = EML_TRY(str_of(arguments[0]));
  Ref fields = EML_TRY(tuple_from(arguments[1]));
  for (const Value field : items_of(fields)) EML_TRY(to_attribute_name(field));
  auto* constructor = allocate<RecordConstructor>(record_constructor_type);
  constructor->name = std::move(name);
  constructor->fields = std::move(fields);
  return Ref::adopt(constructor);
}

Ref tuple_field(const Args& arguments) {
  const int64_t index = EML_TRY(to_int64(arguments[0]));
  if (index < 0) return raise(value_error, {"a field's index cannot be negative"});
  Ref doc = make_str(join_pieces({"Alias for field number ", index}));
  auto* field = allocate<TupleField>(tuple_field_type);
  field->index = index;
  field->doc = std::move(doc);
  return Ref::adopt(field);
}

constexpr MethodDef kFunctions[] = {
    {"count_elements", count_elements, Convention::Positional, 2, 2},
    {"generic_alias",
     [](const Args& arguments) { return arguments[0].is<Type>() ? class_get_item(arguments) : not_implemented(); },
     Convention::Positional, 2, 2},
    {"record_constructor", record_constructor, Convention::Positional, 2, 2},
    {"tuple_field", tuple_field, Convention::OneArgument},
};

constexpr MethodDef kZeroForMissing{"__missing__", [](const Args& /*arguments*/) { return make_int(0); },
                                    Convention::OneArgument};

Status populate(Module* module) {
  for (Type* type : {&deque_type, &default_dict_type, &ordered_dict_type}) add_type_to_module(module, *type);
  add_to_module(module, "zero_for_missing", make_method_descriptor(kZeroForMissing, &dict_type));
  return Ok{};
}

}  // namespace

constinit const ModuleDef collections_module{"_collections", kFunctions, populate};

}  // namespace eml::rt
