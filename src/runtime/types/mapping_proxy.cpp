// The read-only view of a dict that a class's `__dict__` and a dict view's `mapping` give.
#include "runtime/core/prelude.h"
#include "runtime/object/mapping_check.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

struct MappingProxy : Object {
  Ref mapping;

  void traverse(Visitor visitor) { visitor(mapping); }
};

Value proxied(Value value) {
  return type_of(value) == &mapping_proxy_type ? value.as<MappingProxy>()->mapping.get() : value;
}

// An operator hands its operand to the other side's methods, which must not be able to change a class's table.
Ref operand_for(Value value) {
  const Value mapping = proxied(value);
  return mapping != value && mapping.is_exactly<Dict>() ? dict_copy(mapping.as<Dict>()) : Ref(mapping);
}

Ref forward(const Args& arguments, Str* name) {
  return call(EML_TRY(get_attribute(proxied(arguments[0]), name)), arguments.after_first());
}

Ref construct_proxy(Type* /*type*/, const Args& arguments) {
  const auto [mapping] = EML_TRY(parse_arguments(arguments, {"mappingproxy", 1}, {"mapping"}));
  if (!passes_for_mapping(mapping) || mapping.is<List>() || mapping.is<Tuple>()) {
    return raise(type_error, {"mappingproxy() argument must be a mapping, not ", type_name(mapping)});
  }
  return make_mapping_proxy(mapping);
}

Ref refuse_update(BinaryOp /*op*/, Value /*self*/, Value /*other*/) {
  return raise(type_error, {"'|=' is not supported by mappingproxy; use '|' instead"});
}

constexpr MethodDef kProxyMethods[] = {
    kClassGetItem,
    {"copy", [](const Args& arguments) { return forward(arguments, EML_NAME("copy")); }, Convention::NoArguments},
    {"get", [](const Args& arguments) { return forward(arguments, EML_NAME("get")); }, Convention::Positional, 1, 2},
    {"items", [](const Args& arguments) { return forward(arguments, EML_NAME("items")); }, Convention::NoArguments},
    {"keys", [](const Args& arguments) { return forward(arguments, EML_NAME("keys")); }, Convention::NoArguments},
    {"values", [](const Args& arguments) { return forward(arguments, EML_NAME("values")); }, Convention::NoArguments},
    {"__reversed__", [](const Args& arguments) { return forward(arguments, EML_NAME("__reversed__")); },
     Convention::NoArguments},
};

Ref proxy_repr(Value self) {
  std::string text = "mappingproxy(";
  EML_TRY(append_repr(text, proxied(self)));
  return make_str(text += ')');
}

}  // namespace

Ref make_mapping_proxy(Value mapping) {
  auto* proxy = allocate<MappingProxy>(mapping_proxy_type);
  proxy->mapping = mapping;
  return Ref::adopt(proxy);
}

constinit Type mapping_proxy_type{{
    .name = "mappingproxy",
    .methods = table_of<kProxyMethods>,
    .dispose = dispose_as<MappingProxy>,
    .traverse = traverse_as<MappingProxy>,
    .construct = construct_proxy,
    .repr = proxy_repr,
    .str = [](Value self) { return str_of(proxied(self)); },
    .hash = [](Value self) { return hash_of(proxied(self)); },
    .compare = [](CompareOp op, Value self, Value other) { return compare(op, operand_for(self), other); },
    .binary = [](BinaryOp op, Value left, Value right) { return binary_op(op, operand_for(left), operand_for(right)); },
    .in_place = refuse_update,
    .binary_ops = op_mask(BinaryOp::Or),
    .in_place_ops = op_mask(BinaryOp::Or),
    .length = [](Value self) { return length_of(proxied(self)); },
    .get_item = [](Value self, Value key) { return get_item(proxied(self), key); },
    .contains = [](Value self, Value key) { return contains(proxied(self), key); },
    .iterate = [](Value self) { return iterate(proxied(self)); },
    .collection = Collection::Mapping,
}};

}  // namespace eml::rt
