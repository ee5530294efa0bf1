// The builtin functions that apply to any object.
#include "library/builtins/builtins.h"
#include "runtime/core/hooks.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

Ref builtin_getattr(const Args& arguments) {
  Str* name = EML_TRY(to_attribute_name(arguments[1]));
  if (arguments.count == 2) return get_attribute(arguments[0], name);
  Ref value = find_attribute(arguments[0], name);
  return value->is_exhausted() ? Ref(arguments[2]) : value;
}

Ref builtin_hasattr(const Args& arguments) {
  Str* name = EML_TRY(to_attribute_name(arguments[1]));
  return make_bool(!EML_TRY(find_attribute(arguments[0], name))->is_exhausted());
}

Ref store_attribute(const Args& arguments) {
  return none_after(set_attribute(arguments[0], EML_TRY(to_attribute_name(arguments[1])), arguments.optional(2)));
}

Ref builtin_id(const Args& arguments) {
  const Value value = arguments[0];
  if (value.is<List>()) value.object()->flags |= List::kIdentified;
  if (value.is_object()) return make_int(static_cast<int64_t>(value.bits() - 1));
  // An immediate value's number lies above every address.
  const Ref offset = int_binary(BinaryOp::ShiftLeft, Value::small(1), Value::small(64));
  return int_binary(BinaryOp::Add, offset, make_int(static_cast<int64_t>(value.bits())));
}

Ref builtin_dir(const Args& arguments) {
  if (arguments.count != 0) return dir_of(arguments[0]);
  Ref names = EML_TRY(list_from(EML_TRY(call_method(EML_TRY(hooks.current_locals()), EML_NAME("keys"), {}))));
  EML_TRY(call_method(names, EML_NAME("sort"), {}));
  return names;
}

Ref builtin_vars(const Args& arguments) {
  if (arguments.count == 0) return hooks.current_locals();
  Ref dict = find_attribute(arguments[0], EML_NAME("__dict__"));
  if (dict->is_exhausted()) return raise(type_error, {"vars() argument must have __dict__ attribute"});
  return dict;
}

constexpr MethodDef kFunctions[] = {
    {"abs", [](const Args& arguments) { return unary_op(UnaryOp::Absolute, arguments[0]); }, Convention::OneArgument},
    {"callable", [](const Args& arguments) { return make_bool(type_of(arguments[0])->spec.call != nullptr); },
     Convention::OneArgument},
    {"delattr", store_attribute, Convention::Positional, 2, 2},
    {"getattr", builtin_getattr, Convention::Positional, 2, 3},
    {"hasattr", builtin_hasattr, Convention::Positional, 2, 2},
    {"hash", [](const Args& arguments) -> Ref { return make_int(EML_TRY(hash_of(arguments[0]))); },
     Convention::OneArgument},
    {"id", builtin_id, Convention::OneArgument},
    {"isinstance",
     [](const Args& arguments) -> Ref { return make_bool(EML_TRY(isinstance(arguments[0], arguments[1]))); },
     Convention::Positional, 2, 2},
    {"issubclass",
     [](const Args& arguments) -> Ref { return make_bool(EML_TRY(issubclass(arguments[0], arguments[1]))); },
     Convention::Positional, 2, 2},
    {"len", [](const Args& arguments) -> Ref { return make_int(EML_TRY(length_of(arguments[0]))); },
     Convention::OneArgument},
    {"repr", [](const Args& arguments) { return repr_of(arguments[0]); }, Convention::OneArgument},
    {"setattr", store_attribute, Convention::Positional, 3, 3},
    {"dir", builtin_dir, Convention::Positional, 0, 1},
    {"vars", builtin_vars, Convention::Positional, 0, 1},
};

}  // namespace

std::span<const MethodDef> object_builtins() { return kFunctions; }

}  // namespace eml::rt
