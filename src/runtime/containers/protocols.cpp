#include "runtime/containers/protocols.h"

#include "runtime/core/prelude.h"

namespace eml::rt {

Ref reduce_iterator(const Ref& source, const Ref& position, std::string_view builtin) {
  const Ref arguments = make_tuple({source});
  const Ref function = EML_TRY(import_attribute("builtins", builtin));
  return position ? make_tuple({function, arguments, position}) : make_tuple({function, arguments});
}

Ref reduce_to_call(Value self, std::initializer_list<Value> arguments) {
  return make_tuple({type_of(self), make_tuple(arguments)});
}

Result<int64_t> to_position(Value state) {
  return is_int(state) ? to_int64(state) : raise(type_error, {"an integer is required"});
}

Result<int64_t> length_hint_of(Value value, int64_t fallback) {
  if (type_of(value)->spec.length != nullptr) {
    Result<int64_t> length = length_of(value);
    if (length.ok() || !catch_exception(type_error)) return length;
  }
  const Ref method = EML_TRY(find_special(value, EML_NAME("__length_hint__")));
  if (method->is_exhausted()) return fallback;
  const Ref hint = call(method, {});
  if (!hint) return catch_exception(type_error) ? Result<int64_t>(fallback) : Failure{};
  if (hint->is_not_implemented()) return fallback;
  if (!is_int(hint)) return raise(type_error, {"__length_hint__ must be an integer, not ", type_name(hint)});
  const int64_t count = EML_TRY(to_int64(hint));
  if (count < 0) return raise(value_error, {"__length_hint__() should return >= 0"});
  return count;
}

}  // namespace eml::rt
