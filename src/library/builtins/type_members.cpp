#include "library/builtins/type_members.h"

#include <algorithm>

#include "library/io/stream.h"
#include "runtime/bytes/buffer.h"
#include "runtime/bytes/bytearray.h"
#include "runtime/containers/set.h"
#include "runtime/core/prelude.h"
#include "vm/objects/generator.h"

namespace eml::rt {

bool is_builtin_member(std::string_view name) {
  const auto lists_it = [&](auto table) {
    if (table == nullptr) return false;
    const auto members = table();
    return std::any_of(members.begin(), members.end(), [&](const auto& member) { return member.name == name; });
  };
  const std::initializer_list<const Type*> types = {
      &int_type,       &float_type, &complex_type, &str_type,  &bytes_type,   &bytearray_type, &memoryview_type,
      &list_type,      &tuple_type, &range_type,   &dict_type, &set_type,     &property_type,  &base_exception,
      &stop_iteration, &name_error, &import_error, &os_error,  &io_base_type, &text_base_type, &vm::generator_type};
  return std::any_of(types.begin(), types.end(),
                     [&](const Type* type) { return lists_it(type->spec.methods) || lists_it(type->spec.properties); });
}

}  // namespace eml::rt
