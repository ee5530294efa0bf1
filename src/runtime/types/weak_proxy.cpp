// weakref.proxy, which passes every operation on to an object that it does not keep alive.
#include "runtime/core/prelude.h"
#include "runtime/object/exception_fields.h"
#include "runtime/object/object_model.h"
#include "runtime/object/special_methods.h"
#include "runtime/object/weak_references.h"

namespace eml::rt {
namespace {

// Any value that is not a proxy stands for itself.
Ref behind(Value value) {
  if (type_of(value) != &weak_proxy_type && type_of(value) != &weak_callable_proxy_type) return value;
  const Value target = value.as<WeakReference>()->target();
  return target.is_absent() ? raise(reference_error, {"weakly-referenced object no longer exists"}) : Ref(target);
}

template <auto Operation, class Op>
Ref on_both(Op op, Value left, Value right) {
  const Ref first = EML_TRY(behind(left));
  return Operation(op, first, EML_TRY(behind(right)));
}

template <auto Operation, class... Rest>
auto on_target(Value self, Rest... rest) -> decltype(Operation(self, rest...)) {
  return Operation(EML_TRY(behind(self)), rest...);
}

Ref proxy_repr(Value self) {
  const Ref target = self.as<WeakReference>()->target();
  const std::string state =
      target ? join_pieces({"to '", qualified_type_name(target), "' at ", address_text(target)}) : "dead";
  return make_str(join_pieces({"<weakproxy at ", address_text(self), "; ", state, ">"}));
}

Ref proxy_next(Value self) {
  const Ref target = EML_TRY(behind(self));
  if (type_of(target)->spec.next != nullptr) return next_item(target);
  return raise(type_error, {"Weakref proxy referenced a non-iterator '", type_name(target), "' object"});
}

Ref forward(const Args& arguments, Str* name) { return call_method(EML_TRY(behind(arguments[0])), name, {}); }
template <Type* Number>
Ref convert(const Args& arguments) {
  return call(Number, {EML_TRY(behind(arguments[0]))});
}

constexpr MethodDef kMethods[] = {
    {"__bytes__", [](const Args& arguments) { return forward(arguments, EML_NAME("__bytes__")); },
     Convention::NoArguments},
    {"__reversed__", [](const Args& arguments) { return forward(arguments, EML_NAME("__reversed__")); },
     Convention::NoArguments},
    {"__int__", convert<&int_type>, Convention::NoArguments},
    {"__float__", convert<&float_type>, Convention::NoArguments},
    {"__index__", [](const Args& arguments) -> Ref { return to_index(EML_TRY(behind(arguments[0]))); },
     Convention::NoArguments},
};

constexpr TypeSpec proxy_spec(std::string_view name, decltype(TypeSpec::call) call) {
  return {.name = name,
          .methods = table_of<kMethods>,
          .dispose = dispose_as<WeakReference>,
          .traverse = traverse_as<WeakReference>,
          .call = call,
          .repr = proxy_repr,
          .str = on_target<str_of>,
          .hash = hash_unhashable,
          .truth = on_target<is_truthy>,
          .compare = on_both<compare>,
          .binary = on_both<binary_op>,
          .in_place = on_both<in_place_op>,
          .unary = [](UnaryOp op, Value self) -> Ref { return unary_op(op, EML_TRY(behind(self))); },
          .binary_ops = (1U << kBinaryOps) - 1,
          .in_place_ops = (1U << kInPlaceOps) - 1,
          .unary_ops = (1U << kUnaryOps) - 1,
          .length = on_target<length_of>,
          .get_item = on_target<get_item, Value>,
          .set_item = on_target<set_item, Value, Value>,
          .contains = on_target<contains, Value>,
          .iterate = on_target<iterate>,
          .next = proxy_next,
          .get_attribute = on_target<get_attribute, Str*>,
          .set_attribute = on_target<set_attribute, Str*, Value>};
}

}  // namespace

constinit Type weak_proxy_type{proxy_spec("weakref.ProxyType", nullptr)};
constinit Type weak_callable_proxy_type{
    proxy_spec("weakref.CallableProxyType",
               [](Value self, const Args& arguments) -> Ref { return call(EML_TRY(behind(self)), arguments); })};

}  // namespace eml::rt
