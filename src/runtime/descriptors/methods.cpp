// Bound methods, staticmethod and classmethod.
#include "runtime/core/prelude.h"
#include "runtime/object/descriptors.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

Ref bound_method_repr(Value self) {
  const auto* method = self.as<BoundMethod>();
  Ref name = EML_TRY(find_attribute(method->function, EML_NAME("__qualname__")));
  if (name->is_exhausted()) name = EML_TRY(find_attribute(method->function, EML_NAME("__name__")));
  std::string text = join_pieces({"<bound method ", name->is<Str>() ? name.as<Str>() : EML_NAME("?"), " of "});
  EML_TRY(append_repr(text, method->receiver));
  return make_str(text + ">");
}

Ref compare_bound_methods(CompareOp op, Value self, Value other) {
  if (!is_equality(op) || !other.is<BoundMethod>()) return not_implemented();
  const auto* left = self.as<BoundMethod>();
  const auto* right = other.as<BoundMethod>();
  const bool same =
      EML_TRY(same_or_equal(left->function, right->function)) && left->receiver.get() == right->receiver.get();
  return make_bool(same == (op == CompareOp::Equal));
}

Result<int64_t> hash_bound_method(Value self) {
  EML_TRY(check_native_depth(" while hashing"));
  const int64_t hash =
      EML_TRY(hash_of(self.as<BoundMethod>()->function)) ^ hash_identity(self.as<BoundMethod>()->receiver);
  return hash == -1 ? -2 : hash;
}

Ref get_bound_method_attribute(Value self, Str* name) {
  const Value* found = find_in_type(&bound_method_type, name);
  if (found != nullptr) return bind_attribute(*found, self, &bound_method_type);
  return ask_wrapped(get_attribute, self.as<BoundMethod>()->function, name);
}

Ref construct_bound_method(Type* /*type*/, const Args& arguments) {
  EML_TRY(check_positional(arguments, "method", 2, 2));
  if (type_of(arguments[0])->spec.call == nullptr) return raise(type_error, {"first argument must be callable"});
  if (arguments[1].is_none()) return raise(type_error, {"instance must not be None"});
  return make_bound_method(arguments[0], arguments[1]);
}

Ref reduce_bound_method(const Args& arguments) {
  const auto* method = arguments[0].as<BoundMethod>();
  return reduce_to_getattr(method->receiver, EML_TRY(get_attribute(method->function, EML_NAME("__name__"))));
}

constexpr MethodDef kBoundMethodMethods[] = {{"__reduce__", reduce_bound_method, Convention::NoArguments}};
constexpr PropertyDef kBoundMethodProperties[] = {
    {"__doc__",
     [](Value self) { return ask_wrapped(get_attribute, self.as<BoundMethod>()->function, EML_NAME("__doc__")); }},
    {"__func__", [](Value self) { return self.as<BoundMethod>()->function; }, refuse_readonly},
    {"__self__", [](Value self) { return self.as<BoundMethod>()->receiver; }, refuse_readonly},
};

template <Type* Base>
Ref construct_wrapper(Type* type, const Args& /*arguments*/) {
  Ref wrapper = wrap_method(*Base, Value::none());
  become_subclass(wrapper->object(), type);
  return wrapper;
}

Status initialize_wrapper(Value self, const Args& arguments) {
  EML_TRY(check_positional(arguments, builtin_base_of(type_of(self))->spec.name, 1, 1));
  const Ref old = std::exchange(self.as<MethodWrapper>()->function, arguments[0]);
  if (!old->is_none()) revoke_everything();
  for (Str* name : {EML_NAME("__module__"), EML_NAME("__name__"), EML_NAME("__qualname__"), EML_NAME("__doc__")}) {
    const Ref value = EML_TRY(find_attribute(arguments[0], name));
    if (!value->is_exhausted()) EML_TRY(set_attribute(self, name, value));
  }
  return Ok{};
}

Ref wrapped_function(Value self) { return self.as<MethodWrapper>()->function; }

Ref wrapper_repr(Value self) {
  std::string text = join_pieces({"<", builtin_base_of(type_of(self))->spec.name, "("});
  EML_TRY(append_repr(text, wrapped_function(self)));
  return make_str(text + ")>");
}

// The annotations are copied from the function when they are first read.
Ref get_copied(Value self, Str* name) {
  if (const Value own = own_attribute(self, name); !own.is_absent()) return own;
  Ref value = EML_TRY(ask_wrapped(get_attribute, wrapped_function(self), name));
  store_own_attribute(self, name, value);
  return value;
}

Status set_copied(Value self, Str* name, Value value) {
  if (!store_own_attribute(self, name, value)) return raise_no_attribute(self, name);
  return Ok{};
}

constexpr MethodDef kWrapperMethods[] = {kClassGetItem};
constexpr PropertyDef kWrapperProperties[] = {
    {"__func__", wrapped_function, refuse_readonly},
    {"__wrapped__", wrapped_function, refuse_readonly},
    {"__isabstractmethod__",
     [](Value self) -> Ref { return make_bool(EML_TRY(is_abstract_method(wrapped_function(self)))); }},
    {"__annotations__", [](Value self) { return get_copied(self, EML_NAME("__annotations__")); },
     [](Value self, Value value) { return set_copied(self, EML_NAME("__annotations__"), value); }},
    {"__annotate__", [](Value self) { return get_copied(self, EML_NAME("__annotate__")); },
     [](Value self, Value value) { return set_copied(self, EML_NAME("__annotate__"), value); }},
};

constexpr TypeSpec wrapper_spec(std::string_view name, decltype(TypeSpec::construct) construct,
                                decltype(TypeSpec::call) call, decltype(TypeSpec::descriptor_get) get) {
  return {.name = name,
          .subclassable = true,
          .methods = table_of<kWrapperMethods>,
          .properties = table_of<kWrapperProperties>,
          .dispose = dispose_as<MethodWrapper>,
          .traverse = traverse_as<MethodWrapper>,
          .construct = construct,
          .initialize = initialize_wrapper,
          .call = call,
          .repr = wrapper_repr,
          .descriptor_get = get,
          .has_dict = true};
}

}  // namespace

Ref ask_wrapped(Ref (*read)(Value object, Str* name), Value wrapped, Str* name) {
  EML_TRY(check_native_depth(" while getting an attribute"));
  return read(Ref(wrapped), name);
}

Result<bool> is_abstract_method(Value value) {
  if (value.is_absent()) return false;
  const Ref flag = EML_TRY(ask_wrapped(find_attribute, value, EML_NAME("__isabstractmethod__")));
  return !flag->is_exhausted() && EML_TRY(is_truthy(flag));
}

Ref make_bound_method(Value function, Value receiver) {
  auto* method = allocate<BoundMethod>(bound_method_type);
  method->function = function;
  method->receiver = receiver;
  return Ref::adopt(method);
}

Ref wrap_method(Type& staticmethod_or_classmethod, Value function) {
  auto* wrapper = allocate<MethodWrapper>(staticmethod_or_classmethod);
  wrapper->function = function;
  return Ref::adopt(wrapper);
}

constinit Type bound_method_type{{
    .name = "method",
    .kind = Kind::BoundMethod,
    .methods = table_of<kBoundMethodMethods>,
    .properties = table_of<kBoundMethodProperties>,
    .dispose = dispose_as<BoundMethod>,
    .traverse = traverse_as<BoundMethod>,
    .construct = construct_bound_method,
    .call =
        [](Value self, const Args& arguments) {
          return call_with_receiver(self.as<BoundMethod>()->function, self.as<BoundMethod>()->receiver, arguments);
        },
    .repr = bound_method_repr,
    .hash = hash_bound_method,
    .compare = compare_bound_methods,
    .get_attribute = get_bound_method_attribute,
    .descriptor_get = [](Value self, Value /*instance*/, Type* /*owner*/) { return Ref(self); },
    .has_weak_references = true,
}};

constinit Type staticmethod_type{wrapper_spec(
    "staticmethod", construct_wrapper<&staticmethod_type>,
    [](Value self, const Args& arguments) { return call(wrapped_function(self), arguments); },
    [](Value self, Value /*instance*/, Type* /*owner*/) { return wrapped_function(self); })};

constinit Type classmethod_type{wrapper_spec(
    "classmethod", construct_wrapper<&classmethod_type>, nullptr,
    [](Value self, Value /*instance*/, Type* owner) { return make_bound_method(wrapped_function(self), owner); })};

}  // namespace eml::rt
