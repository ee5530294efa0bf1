#include "library/record_type.h"

#include "runtime/str_builder.h"

namespace eml::rt {
namespace {

Ref record_repr(Value self) {
  const std::span<const PropertyDef> fields = type_of(self)->spec.properties();
  StrBuilder out;
  out.append_ascii(type_name(self));
  for (size_t i = 0; i < self.as<Tuple>()->size; ++i) {
    out.append_ascii(i == 0 ? "(" : ", ");
    out.append_ascii(fields[i].name);
    out.append('=');
    EML_TRY(out.append_repr(self.as<Tuple>()->items()[i]));
  }
  out.append(')');
  return out.finish();
}

}  // namespace

Type* make_record_type(std::string_view name, std::span<const PropertyDef> (*fields)(),
                       Ref (*construct)(Type* type, const Args& arguments)) {
  TypeSpec spec = tuple_type.spec;
  spec.name = name;
  spec.base = &tuple_type;
  spec.subclassable = false;
  spec.methods = nullptr;
  spec.properties = fields;
  spec.construct = construct;
  spec.repr = record_repr;
  return new Type(spec);
}

Ref make_record(Type* type, std::span<const Value> items, size_t visible) {
  Tuple* record = allocate_tuple(items.size());
  for (size_t i = 0; i < items.size(); ++i) record->items()[i] = i < visible ? retain(items[i]) : items[i];
  record->size = static_cast<uint32_t>(visible);
  become_subclass(record, type);
  return Ref::adopt(record);
}

}  // namespace eml::rt
