#pragma once

#include <initializer_list>
#include <span>
#include <string_view>

#include "runtime/object/type.h"

namespace eml::rt {

// A type of tuples whose items also have names, which CPython calls a struct sequence. For example:
//   constinit RecordType point_record{{.name = "geometry.point", .fields = kPointFields}};
//   add_type_to_module(module, point_record.type());
//   return point_record.make({make_int(1), make_int(2)});
class RecordType {
 public:
  struct Spec {
    std::string_view name;
    std::span<const std::string_view> fields;  // an empty name is for an item that has only an index
    size_t hidden = 0;                         // how many of the last fields have only a name
    bool is_constructible = true;
    bool takes_fields = false;  // its one field is the argument of a call, not in a sequence
    // Gives values to the hidden fields that a caller of the type left as None.
    void (*complete)(std::span<Value> fields) = nullptr;
  };

  constexpr explicit RecordType(const Spec& spec) : spec_(spec) {}

  Type& type();
  // From a value for every field.
  Ref make(std::span<const Value> fields);
  Ref make(std::initializer_list<Value> fields) { return make({fields.begin(), fields.size()}); }

 private:
  Spec spec_;
  Type* type_ = nullptr;
};

// Any field of a record, hidden or not.
Value record_field(Value record, size_t index);

}  // namespace eml::rt
