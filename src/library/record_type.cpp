#include "library/record_type.h"

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"
#include "runtime/strings/str_builder.h"

// A record is a tuple whose cell goes on past its size, with the hidden fields.
namespace eml::rt {
namespace {

constexpr size_t kMostFields = 24;

struct NamedType : Type {
  NamedType(const TypeSpec& spec, const RecordType::Spec& record) : Type(spec), record(record) {}

  RecordType::Spec record;
  std::vector<PropertyDef> properties;

  size_t visible() const { return record.fields.size() - record.hidden; }
  size_t unnamed() const { return std::ranges::count(record.fields, std::string_view()); }
};

const NamedType* named_type_of(Value record) { return static_cast<NamedType*>(record.object()->type); }

std::span<Value> fields_of(Value record) {
  return {record.as<Tuple>()->items(), named_type_of(record)->record.fields.size()};
}

constexpr auto kGetters = []<size_t... Index>(std::index_sequence<Index...>) {
  return std::array<Ref (*)(Value), kMostFields>{[](Value self) { return Ref(record_field(self, Index)); }...};
}(std::make_index_sequence<kMostFields>());

Ref make_record(Type* type, std::span<const Value> fields) {
  EML_ASSERT(fields.size() == static_cast<NamedType*>(type)->record.fields.size());
  Tuple* record = allocate_tuple(fields.size());
  std::ranges::transform(fields, record->items(), [](Value field) { return retain(field); });
  record->size = static_cast<uint32_t>(static_cast<NamedType*>(type)->visible());
  become_subclass(record, type);
  return Ref::adopt(record);
}

// The position of the field with this name, from `start` on, or the number of fields.
size_t find_field(const NamedType* type, Value name, size_t start) {
  const std::span<const std::string_view> names = type->record.fields;
  if (!name.is<Str>() || name.as<Str>()->length == 0) return names.size();
  return std::ranges::find(names.subspan(start), to_utf8(name.as<Str>())) - names.begin();
}

Ref construct_record(Type* type, const Args& arguments) {
  const auto [sequence, extra] = EML_TRY(parse_arguments(arguments, {"structseq", 1}, {"sequence", "dict"}));
  const auto* named = static_cast<NamedType*>(type);
  const std::string_view name = type->spec.name;
  if (!is_iterable(sequence)) return raise(type_error, {"constructor requires a sequence"});
  const Ref given = EML_TRY(tuple_from(sequence));
  if (!extra.is_absent() && !extra.is<Dict>())
    return raise(type_error, {name, "() takes a dict as second arg, if any"});
  const size_t count = given.as<Tuple>()->size;
  const size_t most = named->record.fields.size();
  if (count < named->visible() || count > most) {
    const char* bound = count > most ? "an at most " : "an at least ";
    return raise(type_error, {name, "() takes ", named->record.hidden == 0 ? "a " : bound,
                              count > most ? most : named->visible(), "-sequence (", count, "-sequence given)"});
  }
  std::vector<Value> fields(most, Value::none());
  std::ranges::copy(given.as<Tuple>()->span(), fields.begin());
  size_t position = 0;
  while (const DictEntry* entry = extra.is_absent() ? nullptr : extra.as<Dict>()->next_entry(position)) {
    const size_t index = find_field(named, entry->key, count);
    if (index == most) return raise(type_error, {name, "() got duplicate or unexpected field name(s)"});
    fields[index] = entry->value;
  }
  if (named->record.complete != nullptr) named->record.complete(fields);
  return make_record(type, fields);
}

Ref construct_from_field(Type* type, const Args& arguments) {
  const std::string_view name = static_cast<NamedType*>(type)->record.fields[0];
  return make_record(type, EML_TRY(parse_arguments(arguments, {short_type_name(type), 1}, {name})));
}

Ref refuse_construction(Type* type, const Args& /*arguments*/) {
  return raise(type_error, {"cannot create '", type->spec.name, "' instances"});
}

Ref record_repr(Value self) {
  const NamedType* type = named_type_of(self);
  StrBuilder out;
  out.append_ascii(type->spec.name);
  for (size_t i = 0; i < type->visible(); ++i) {
    out.append_ascii(i == 0 ? "(" : ", ");
    // An item without a name borrows that of a hidden field.
    out.append_ascii(type->properties[i].name);
    out.append('=');
    EML_TRY(out.append_repr(record_field(self, i)));
  }
  out.append(')');
  return out.finish();
}

Ref reduce(const Args& arguments) {
  const NamedType* type = named_type_of(arguments[0]);
  if (type->record.takes_fields) return make_tuple({type, make_tuple({record_field(arguments[0], 0)})});
  const Ref hidden = make_dict();
  for (size_t i = type->visible(); i < type->record.fields.size(); ++i) {
    dict_set_str(hidden.as<Dict>(), intern(type->record.fields[i]), record_field(arguments[0], i));
  }
  return make_tuple({type, make_tuple({make_tuple(arguments[0].as<Tuple>()->span()), hidden})});
}

Ref replace_fields(const Args& arguments) {
  const NamedType* type = named_type_of(arguments[0]);
  if (arguments.count > 1) return raise(type_error, {"__replace__() takes no positional arguments"});
  if (type->unnamed() != 0) {
    return raise(type_error,
                 {"__replace__() is not supported for ", type->spec.name, " because it has unnamed field(s)"});
  }
  std::vector<Value> fields(fields_of(arguments[0]).begin(), fields_of(arguments[0]).end());
  const Ref unexpected = make_list();
  for (size_t i = 0; i < keyword_count(arguments); ++i) {
    const size_t index = find_field(type, keyword_name(arguments, i), 0);
    if (index < fields.size()) {
      fields[index] = keyword_value(arguments, i);
    } else {
      list_append(unexpected.as<List>(), keyword_name(arguments, i));
    }
  }
  if (unexpected.as<List>()->size != 0) {
    return raise(type_error, {"got unexpected field name(s): ", EML_TRY(repr_of(unexpected)).as<Str>()});
  }
  return make_record(type_of(arguments[0]), fields);
}

constexpr MethodDef kMethods[] = {{"__reduce__", reduce, Convention::NoArguments}, {"__replace__", replace_fields}};

void add_attributes(NamedType* type) {
  Dict* attributes = attributes_of(type);
  const Ref positional = make_list();
  type->properties.reserve(type->record.fields.size());  // the descriptors point into it
  for (size_t i = 0; i < type->record.fields.size(); ++i) {
    const std::string_view name = type->record.fields[i];
    if (name.empty()) continue;
    type->properties.push_back({name, kGetters[i], refuse_readonly});
    dict_set_str(attributes, intern(name), make_getset_descriptor(type->properties.back(), type));
    if (i < type->visible()) list_append(positional.as<List>(), intern(name));
  }
  dict_set_str(attributes, EML_NAME("__match_args__"), make_tuple(positional.as<List>()->span()));
  dict_set_str(attributes, EML_NAME("n_fields"), make_int(std::ssize(type->record.fields)));
  dict_set_str(attributes, EML_NAME("n_sequence_fields"), make_int(static_cast<int64_t>(type->visible())));
  dict_set_str(attributes, EML_NAME("n_unnamed_fields"), make_int(static_cast<int64_t>(type->unnamed())));
}

}  // namespace

Type& RecordType::type() {
  if (type_ != nullptr) return *type_;
  EML_ASSERT(spec_.fields.size() <= kMostFields);
  TypeSpec spec = tuple_type.spec;
  spec.name = spec_.name;
  spec.base = &tuple_type;
  spec.subclassable = false;
  spec.methods = table_of<kMethods>;
  spec.dispose = [](Object* record) {
    for (const Value field : fields_of(record)) release(field);
  };
  spec.traverse = [](Object* record, Visitor visitor) {
    for (Value& field : fields_of(record)) visitor(field);
  };
  spec.construct = spec_.is_constructible ? construct_record : refuse_construction;
  if (spec_.takes_fields) spec.construct = construct_from_field;
  spec.repr = record_repr;
  auto* type = new NamedType(spec, spec_);
  type_ = type;
  add_attributes(type);
  return *type;
}

Ref RecordType::make(std::span<const Value> fields) { return make_record(&type(), fields); }

Value record_field(Value record, size_t index) { return record.as<Tuple>()->items()[index]; }

}  // namespace eml::rt
