// collections.defaultdict.
#include "library/collections/collections.h"
#include "runtime/containers/dict_spec.h"
#include "runtime/containers/protocols.h"
#include "runtime/core/prelude.h"

namespace eml::rt {
namespace {

struct DefaultDict : Dict {
  Ref factory;

  void traverse(Visitor visitor) {
    Dict::traverse(visitor);
    visitor(factory);
  }
};

Status initialize_default_dict(Value self, const Args& arguments) {
  const Value factory = arguments.optional(0);
  if (!is_absent_or_none(factory) && type_of(factory)->spec.call == nullptr) {
    return raise(type_error, {"first argument must be callable or None"});
  }
  self.as<DefaultDict>()->factory = factory;
  return dict_type.spec.initialize(self, arguments.count == 0 ? arguments : arguments.after_first());
}

Ref fill_missing(const Args& arguments) {
  const Ref factory = arguments[0].as<DefaultDict>()->factory;
  if (is_absent_or_none(factory)) return raise_key_error(arguments[1]);
  Ref value = factory.get() == Value(&int_type)    ? make_int(0)
              : factory.get() == Value(&list_type) ? make_list()
                                                   : EML_TRY(call(factory, {}));
  return dict_set_default(arguments[0].as<Dict>(), arguments[1], value);
}

Ref like_default_dict(Value model, Value items) {
  return call(type_of(model), {or_none(model.as<DefaultDict>()->factory), items});
}
Ref copy_default_dict(const Args& arguments) { return like_default_dict(arguments[0], arguments[0]); }

Ref merge_default_dicts(BinaryOp /*op*/, Value left, Value right) {
  if (!left.is<Dict>() || !right.is<Dict>()) return not_implemented();
  Ref result = EML_TRY(like_default_dict(is_instance(left, default_dict_type) ? left : right, left));
  if (result->is<Dict>()) EML_TRY(dict_merge(result.as<Dict>(), right));
  return result;
}

Ref default_dict_repr(Value self) {
  const Ref items = EML_TRY(dict_repr(self));
  const Ref factory = or_none(self.as<DefaultDict>()->factory);
  std::string text = join_pieces({short_type_name(type_of(self)), "("});
  // The factory may show this dict, or be it. A partial has a guard of its own, which this one would set off.
  if (factory->is<BoundMethod>() || factory->is<Instance>() || factory->is<Dict>()) {
    const ReprGuard guard(factory);
    text += guard.is_repeat() ? "..." : to_utf8(EML_TRY(repr_of(factory)).as<Str>());
  } else {
    EML_TRY(append_repr(text, factory));
  }
  return make_str(join_pieces({text, ", ", items.as<Str>(), ")"}));
}

Ref reduce_default_dict(const Args& arguments) {
  const Ref factory = arguments[0].as<DefaultDict>()->factory;
  const Ref items = EML_TRY(iterate(EML_TRY(call_method(arguments[0], EML_NAME("items"), {}))));
  return make_tuple({type_of(arguments[0]), is_absent_or_none(factory) ? make_tuple({}) : make_tuple({factory}),
                     Value::none(), Value::none(), items});
}

constexpr MethodDef kDefaultDictMethods[] = {
    reduce_method(reduce_default_dict),
    {"copy", copy_default_dict, Convention::NoArguments},
    {"__copy__", copy_default_dict, Convention::NoArguments},
    {"__missing__", fill_missing, Convention::OneArgument},
};
constexpr PropertyDef kDefaultDictProperties[] = {
    {"default_factory", get_member_of<&DefaultDict::factory>, set_member_of<&DefaultDict::factory>}};

}  // namespace

constinit Type default_dict_type{[] {
  TypeSpec spec = dict_spec<DefaultDict>("collections.defaultdict", &dict_type, table_of<kDefaultDictMethods>);
  spec.properties = table_of<kDefaultDictProperties>;
  spec.initialize = initialize_default_dict;
  spec.repr = default_dict_repr;
  spec.binary = merge_default_dicts;
  return spec;
}()};

}  // namespace eml::rt
