// `object`, and the types of None, NotImplemented and Ellipsis.
#include <charconv>

#include "runtime/classes/classes.h"
#include "runtime/containers/containers.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"
#include "runtime/object/own_attributes.h"

namespace eml::rt {
namespace {

bool has_arguments(const Args& arguments) { return arguments.count + keyword_count(arguments) != 0; }
bool overrides_new(const Type* type) {
  return type->spec.construct != construct_object && type->spec.construct != construct_abstract;
}
bool overrides_init(const Type* type) { return type != &object_type && type->spec.initialize != nullptr; }

Status initialize_object(Value self, const Args& arguments) {
  const Type* type = type_of(self);
  if (!has_arguments(arguments) || (overrides_new(type) && !overrides_init(type))) return Ok{};
  return raise(type_error, {overrides_init(type) ? "object" : type->spec.name,
                            ".__init__() takes exactly one argument (the instance to initialize)"});
}

Ref object_compare(CompareOp op, Value self, Value other) {
  if (op == CompareOp::Equal && self == other) return make_bool(true);
  if (op != CompareOp::NotEqual) return not_implemented();
  const auto own = type_of(self)->spec.compare;
  Ref equal = EML_TRY((own != nullptr ? own : object_compare)(CompareOp::Equal, self, other));
  return equal->is_not_implemented() ? equal : make_bool(!EML_TRY(is_truthy(equal)));
}

Ref init_subclass(const Args& arguments) {
  if (!has_arguments(arguments.after_first())) return none();
  const Str* name = details_of(arguments[0].as<Type>()).qualified_name.as<Str>();
  if (keyword_count(arguments) != 0)
    return raise(type_error, {name, ".__init_subclass__() takes no keyword arguments"});
  return raise(type_error, {name, ".__init_subclass__() takes no arguments (", arguments.count - 1, " given)"});
}

Status assign_class(Value self, Value new_class) {
  if (new_class.is_absent()) return raise(type_error, {"can't delete __class__ attribute"});
  if (!new_class.is<Type>()) {
    return raise(type_error, {"__class__ must be set to a class, not '", type_name(new_class), "' object"});
  }
  Type* from = type_of(self);
  Type* to = new_class.as<Type>();
  const bool are_modules = from->spec.kind == Kind::Module && to->spec.kind == Kind::Module;
  if (!are_modules && (!from->is_class || !to->is_class)) {
    return raise(type_error, {"__class__ assignment only supported for mutable types or ModuleType subclasses"});
  }
  EML_TRY(check_same_layout(from, to, "__class__"));
  const bool was_plain = is_plain_data(self);
  change_class(self.object(), to);
  if (self.is<Type>()) {
    to->details->has_made_classes = true;
    revoke(self.as<Type>(), nullptr);
  }
  // It may be some class's attribute.
  if (!was_plain || !is_plain_data(self)) revoke_everything();
  return Ok{};
}

Failure raise_abstract(Type* type) {
  const Ref names = EML_TRY(list_from(EML_TRY(get_attribute(type, EML_NAME("__abstractmethods__")))));
  EML_TRY(list_sort(names.as<List>(), {}));
  const Ref joined = EML_TRY(call_method(EML_NAME("', '"), EML_NAME("join"), {names}));
  return raise(type_error,
               {"Can't instantiate abstract class ", type->spec.name, " without an implementation for abstract method",
                names.as<List>()->size > 1 ? "s '" : " '", joined.as<Str>(), "'"});
}

Ref size_of(const Args& arguments) {
  const Value self = arguments[0];
  const bool is_on_heap =
      self.is_object() && (self.object()->size_class != 0 || self.object()->references < Object::kImmortal / 2);
  return make_int(static_cast<int64_t>(is_on_heap ? room_of(self.object()) : sizeof(Object)));
}

constexpr MethodDef kObjectMethods[] = {
    {"__init_subclass__", init_subclass, Convention::Unchecked, 0, 0, Binding::Class},
    {"__subclasshook__", [](const Args& /*arguments*/) { return not_implemented(); }, Convention::OneArgument, 0, 0,
     Binding::Class},
    of_one("__reduce_ex__", object_reduce_ex),
    {"__reduce__", object_reduce, Convention::NoArguments},
    {"__getstate__", [](const Args& arguments) { return default_state_of(arguments[0]); }, Convention::NoArguments},
    {"__dir__", object_dir, Convention::NoArguments},
    {"__sizeof__", size_of, Convention::NoArguments},
};
constexpr PropertyDef kObjectProperties[] = {
    {"__class__", [](Value self) -> Ref { return type_of(self); }, assign_class},
};

// A constant pickles as its name.
constexpr MethodDef kConstantMethods[] = {
    {"__reduce__", [](const Args& arguments) { return repr_of(arguments[0]); }, Convention::NoArguments},
};

Ref construct_constant(Type* type, const Args& arguments) {
  if (has_arguments(arguments)) {
    return raise(type_error, {type == &ellipsis_type ? "EllipsisType" : type->spec.name, " takes no arguments"});
  }
  if (type == &none_type) return none();
  return type == &ellipsis_type ? Value::ellipsis() : Value::not_implemented();
}

constexpr int64_t kNoneHash = 0xFCA86420;

}  // namespace

std::string address_text(Value value) {
  char digits[16];
  const uint64_t address = value.is_object() ? reinterpret_cast<uintptr_t>(value.object()) : value.bits();
  return "0x" + std::string(digits, std::to_chars(digits, digits + sizeof digits, address, 16).ptr);
}

int64_t hash_identity(Value value) { return static_cast<int64_t>(value.bits() >> 4); }

Ref object_repr(Value self) {
  return make_str(join_pieces({"<", full_type_name(type_of(self)), " object at ", address_text(self), ">"}));
}

Ref object_format(Value self, Str* spec) {
  if (spec->length == 0) return str_of(self);
  return raise(type_error, {"unsupported format string passed to ", type_name(self), ".__format__"});
}

Ref construct_object(Type* type, const Args& arguments) {
  if (has_arguments(arguments)) {
    if (overrides_new(type)) {
      return raise(type_error, {"object.__new__() takes exactly one argument (the type to instantiate)"});
    }
    if (!overrides_init(type)) return raise(type_error, {type->spec.name, "() takes no arguments"});
  }
  if (type->is_abstract) return raise_abstract(type);
  return Ref::adopt(allocate_instance(type));
}

Ref construct_abstract(Type* type, const Args& arguments) {
  if (has_arguments(arguments) && !overrides_init(type)) return construct_object(type, arguments);
  return raise_abstract(type);
}

constinit Type object_type{{
    .name = "object",
    .kind = Kind::Instance,
    .subclassable = true,
    .methods = table_of<kObjectMethods>,
    .properties = table_of<kObjectProperties>,
    .construct = construct_object,
    .initialize = initialize_object,
    .repr = object_repr,
    .str =
        [](Value self) { return (type_of(self)->spec.repr != nullptr ? type_of(self)->spec.repr : object_repr)(self); },
    .format = object_format,
    .hash = [](Value self) -> Result<int64_t> { return hash_identity(self); },
    .compare = object_compare,
    .get_attribute = default_get_attribute,
    .set_attribute = default_set_attribute,
}};

constinit Type none_type{{
    .name = "NoneType",
    .construct = construct_constant,
    .repr = [](Value /*self*/) -> Ref { return EML_NAME("None"); },
    .hash = [](Value /*self*/) -> Result<int64_t> { return kNoneHash; },
    .truth = [](Value /*self*/) -> Result<bool> { return false; },
}};

constinit Type not_implemented_type{{
    .name = "NotImplementedType",
    .methods = table_of<kConstantMethods>,
    .construct = construct_constant,
    .repr = [](Value /*self*/) -> Ref { return EML_NAME("NotImplemented"); },
    .truth = [](Value /*self*/) -> Result<bool> {
      return raise(type_error, {"NotImplemented should not be used in a boolean context"});
    },
}};

constinit Type ellipsis_type{{
    .name = "ellipsis",
    .methods = table_of<kConstantMethods>,
    .construct = construct_constant,
    .repr = [](Value /*self*/) -> Ref { return EML_NAME("Ellipsis"); },
}};

}  // namespace eml::rt
