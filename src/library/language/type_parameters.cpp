#include "library/language/type_parameters.h"

#include "runtime/core/hooks.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

// Members of annotationlib.Format.
constexpr int64_t kValueFormat = 1;
constexpr int64_t kStringFormat = 4;

struct TypeParameter : Object {
  Ref name;
  LazyValue bound;
  LazyValue constraints;
  LazyValue fallback;  // the default
  bool is_covariant = false;
  bool is_contravariant = false;
  bool infers_variance = false;

  void traverse(Visitor visitor) {
    visitor(name);
    bound.traverse(visitor);
    constraints.traverse(visitor);
    fallback.traverse(visitor);
  }
};

// `P.args`, `P.kwargs`, or the evaluator of a value that was given.
struct Holder : Object {
  Ref held;

  void traverse(Visitor visitor) { visitor(held); }
};

Ref make_holder(Type& type, Value held) {
  auto* holder = allocate<Holder>(type);
  holder->held = held;
  return Ref::adopt(holder);
}

Ref evaluate_constant(Value self, const Args& arguments) {
  EML_TRY(reject_keywords(arguments, "constevaluator.__call__"));
  if (arguments.count != 1) {
    return raise(type_error, {"constevaluator.__call__() takes exactly 1 argument (", arguments.count, " given)"});
  }
  Ref value = self.as<Holder>()->held;
  if (EML_TRY(to_int64(arguments[0])) != kStringFormat) return value;
  const Ref type_repr = EML_TRY(import_attribute("annotationlib", "type_repr"));
  const auto text_of = [&](Value item) { return call(type_repr, {item == Value(&none_type) ? Value::none() : item}); };
  if (!value->is<Tuple>()) return text_of(value);
  std::string text;
  for (const Value item : value.as<Tuple>()->span()) {
    if (!text.empty()) text += ", ";
    append_utf8(text, EML_TRY(str_of(EML_TRY(text_of(item)))).as<Str>());
  }
  return make_str("(" + text + ")");
}

Ref constant_evaluator_repr(Value self) {
  return make_str(join_pieces({"<constevaluator ", EML_TRY(repr_of(self.as<Holder>()->held)).as<Str>(), ">"}));
}

constinit Type constant_evaluator_type{{
    .name = "_typing._ConstEvaluator",
    .dispose = dispose_as<Holder>,
    .traverse = traverse_as<Holder>,
    .call = evaluate_constant,
    .repr = constant_evaluator_repr,
}};

Ref construct_no_default(Type* /*type*/, const Args& arguments) {
  if (arguments.count + keyword_count(arguments) != 0) return raise(type_error, {"NoDefaultType takes no arguments"});
  return no_default();
}

constexpr MethodDef kNoDefaultMethods[] = {
    {"__reduce__", [](const Args& /*arguments*/) { return make_str("NoDefault"); }, Convention::NoArguments}};

constinit Type no_default_type{{
    .name = "NoDefaultType",
    .methods = table_of<kNoDefaultMethods>,
    .construct = construct_no_default,
    .repr = [](Value /*self*/) { return make_str("typing.NoDefault"); },
}};

Ref make_parameter(Type& type, Value name) {
  auto* parameter = allocate<TypeParameter>(type);
  parameter->name = name;
  return Ref::adopt(parameter);
}

// The part that all three constructors have.
Ref construct_parameter(Type& type, std::string_view function, Value name, Value fallback) {
  if (!name.is<Str>()) return raise_bad_argument(function, "argument 'name'", "str", name);
  Ref parameter = make_parameter(type, name);
  parameter.as<TypeParameter>()->fallback.value = fallback.is_absent() ? no_default() : fallback;
  EML_TRY(default_set_attribute(parameter, EML_NAME("__module__"), calling_module_name()));
  return parameter;
}

Status set_variance(TypeParameter* parameter, Value covariant, Value contravariant, Value infer) {
  parameter->is_covariant = EML_TRY(optional_flag(covariant));
  parameter->is_contravariant = EML_TRY(optional_flag(contravariant));
  parameter->infers_variance = EML_TRY(optional_flag(infer));
  if (parameter->is_covariant && parameter->is_contravariant) {
    return raise(value_error, {"Bivariant types are not supported."});
  }
  if (parameter->infers_variance && (parameter->is_covariant || parameter->is_contravariant)) {
    return raise(value_error, {"Variance cannot be specified with infer_variance."});
  }
  return Ok{};
}

Ref construct_type_var(Type* /*type*/, const Args& arguments) {
  // The constraints are set aside, so that the rest binds as usual.
  const size_t named = arguments.count == 0 ? 0 : 1;
  const PrefixedArgs with_name(arguments.optional(0), keywords_only(arguments));
  const auto [name, bound, fallback, covariant, contravariant, infer] =
      EML_TRY(parse_arguments(named == 0 ? arguments : with_name, {"typevar", 1, 1},
                              {"name", "bound", "default", "covariant", "contravariant", "infer_variance"}));
  Ref result = EML_TRY(construct_parameter(type_var_type, "typevar", name, fallback));
  auto* parameter = result.as<TypeParameter>();
  EML_TRY(set_variance(parameter, covariant, contravariant, infer));
  if (!is_absent_or_none(bound)) {
    const Value check[] = {bound, EML_NAME("Bound must be a type.")};
    parameter->bound.value = bound.is<Type>() ? Ref(bound) : EML_TRY(call_typing("_type_check", {check, 2}));
  }
  const size_t constraints = arguments.count - named;
  if (constraints == 0) return result;
  if (constraints == 1) return raise(type_error, {"A single constraint is not allowed"});
  if (parameter->bound.value) return raise(type_error, {"Constraints cannot be combined with bound=..."});
  parameter->constraints.value = make_tuple({arguments.values + 1, constraints});
  return result;
}

Ref construct_param_spec(Type* /*type*/, const Args& arguments) {
  const auto [name, bound, fallback, covariant, contravariant, infer] = EML_TRY(parse_arguments(
      arguments, {"paramspec", 1, 1}, {"name", "bound", "default", "covariant", "contravariant", "infer_variance"}));
  Ref result = EML_TRY(construct_parameter(param_spec_type, "paramspec", name, fallback));
  EML_TRY(set_variance(result.as<TypeParameter>(), covariant, contravariant, infer));
  result.as<TypeParameter>()->bound.value = bound;
  return result;
}

Ref construct_type_var_tuple(Type* /*type*/, const Args& arguments) {
  const auto [name, fallback] = EML_TRY(parse_arguments(arguments, {"typevartuple", 1, 1}, {"name", "default"}));
  return construct_parameter(type_var_tuple_type, "typevartuple", name, fallback);
}

Ref parameter_repr(Value self) {
  const auto* parameter = self.as<TypeParameter>();
  if (parameter->infers_variance || type_of(self) == &type_var_tuple_type) return parameter->name;
  const char* sign = parameter->is_covariant ? "+" : parameter->is_contravariant ? "-" : "~";
  return make_str(join_pieces({sign, parameter->name.as<Str>()}));
}

Ref lazy_or(LazyValue& lazy, Value otherwise) {
  const Ref value = EML_TRY(lazy.get());
  return value->is_exhausted() ? otherwise : value.get();
}

Ref get_bound(Value self) { return lazy_or(self.as<TypeParameter>()->bound, Value::none()); }
Ref get_constraints(Value self) { return lazy_or(self.as<TypeParameter>()->constraints, make_tuple({})); }
Ref get_default(Value self) { return lazy_or(self.as<TypeParameter>()->fallback, no_default()); }

template <LazyValue TypeParameter::* Member>
Ref get_evaluator(Value self) {
  return (self.as<TypeParameter>()->*Member).evaluator();
}

template <bool TypeParameter::* Member>
Ref get_flag(Value self) {
  return make_bool(self.as<TypeParameter>()->*Member);
}

Ref has_default(const Args& arguments) {
  const LazyValue& fallback = arguments[0].as<TypeParameter>()->fallback;
  return make_bool(fallback.evaluate || (fallback.value && fallback.value.get() != no_default()));
}

// Supplies the default of a TypeVar for which a subscript has no argument.
Ref prepare_type_var(const Args& arguments) {
  const Value self = arguments[0];
  const Ref parameters = EML_TRY(tuple_from(EML_TRY(get_attribute(arguments[1], EML_NAME("__parameters__")))));
  const std::span<const Value> all = parameters.as<Tuple>()->span();
  size_t index = 0;
  while (index < all.size() && !EML_TRY(same_or_equal(all[index], self))) ++index;
  if (index == all.size()) return raise(value_error, {"sequence.index(x): x not in sequence"});
  const auto given = static_cast<size_t>(EML_TRY(length_of(arguments[2])));
  if (index < given) return arguments[2];
  if (index == given) {
    const Ref fallback = EML_TRY(get_default(self));
    if (fallback.get() != no_default()) return binary_op(BinaryOp::Add, arguments[2], make_tuple({fallback}));
  }
  return raise(type_error, {"Too few arguments for ", EML_TRY(str_of(arguments[1])).as<Str>(), "; actual ", given,
                            ", expected at least ", index + 1});
}

Ref refuse_as_base(const Args& arguments) {
  return raise(type_error, {"Cannot subclass an instance of ", short_type_name(type_of(arguments[0]))});
}

Ref refuse_bare_substitution(const Args& /*arguments*/) {
  return raise(type_error, {"Substitution of bare TypeVarTuple is not supported"});
}

Ref make_union_with(BinaryOp /*op*/, Value left, Value right) {
  return get_item(&union_type, make_tuple({left, right}));
}

constexpr MethodDef kRefuseAsBase = of_one("__mro_entries__", refuse_as_base);
constexpr MethodDef kHasDefault{"has_default", has_default, Convention::NoArguments};
constexpr MethodDef kReduce{"__reduce__", [](const Args& arguments) { return arguments[0].as<TypeParameter>()->name; },
                            Convention::NoArguments};

constexpr MethodDef kTypeVarMethods[] = {
    of_one("__typing_subst__", [](const Args& arguments) { return call_typing("_typevar_subst", arguments); }),
    of_two("__typing_prepare_subst__", prepare_type_var),
    kReduce,
    kHasDefault,
    kRefuseAsBase,
};
constexpr MethodDef kParamSpecMethods[] = {
    of_one("__typing_subst__", [](const Args& arguments) { return call_typing("_paramspec_subst", arguments); }),
    of_two("__typing_prepare_subst__",
           [](const Args& arguments) { return call_typing("_paramspec_prepare_subst", arguments); }),
    kReduce,
    kHasDefault,
    kRefuseAsBase,
};
constexpr MethodDef kTypeVarTupleMethods[] = {
    of_one("__typing_subst__", refuse_bare_substitution),
    of_two("__typing_prepare_subst__",
           [](const Args& arguments) { return call_typing("_typevartuple_prepare_subst", arguments); }),
    kReduce,
    kHasDefault,
    kRefuseAsBase,
};

constexpr PropertyDef kName{"__name__", get_member_of<&TypeParameter::name>, refuse_readonly};
constexpr PropertyDef kDefault{"__default__", get_default};
constexpr PropertyDef kEvaluateDefault{"evaluate_default", get_evaluator<&TypeParameter::fallback>};
constexpr PropertyDef kCovariant{"__covariant__", get_flag<&TypeParameter::is_covariant>, refuse_readonly};
constexpr PropertyDef kContravariant{"__contravariant__", get_flag<&TypeParameter::is_contravariant>, refuse_readonly};
constexpr PropertyDef kInfersVariance{"__infer_variance__", get_flag<&TypeParameter::infers_variance>, refuse_readonly};

constexpr PropertyDef kTypeVarProperties[] = {
    kName,
    kCovariant,
    kContravariant,
    kInfersVariance,
    {"__bound__", get_bound},
    {"__constraints__", get_constraints},
    kDefault,
    {"evaluate_bound", get_evaluator<&TypeParameter::bound>},
    {"evaluate_constraints", get_evaluator<&TypeParameter::constraints>},
    kEvaluateDefault,
};
constexpr PropertyDef kParamSpecProperties[] = {
    kName,
    {"__bound__", get_bound, refuse_readonly},
    kCovariant,
    kContravariant,
    kInfersVariance,
    {"args", [](Value self) { return make_holder(param_spec_args_type, self); }},
    {"kwargs", [](Value self) { return make_holder(param_spec_kwargs_type, self); }},
    kDefault,
    kEvaluateDefault,
};
constexpr PropertyDef kTypeVarTupleProperties[] = {kName, kDefault, kEvaluateDefault};

// A parameter has attributes of its own, yet no `__dict__`. One that syntax declared belongs to `typing`.
Ref get_parameter_attribute(Value self, Str* name) {
  if (name->bytes() == "__dict__") return raise_no_attribute(self, name);
  if (name->bytes() != "__module__") return default_get_attribute(self, name);
  const Value own = own_attribute(self, name);
  return own.is_absent() ? Value(EML_NAME("typing")) : own;
}

constexpr TypeSpec parameter_spec(std::string_view name, Ref (*construct)(Type*, const Args&),
                                  std::span<const MethodDef> (*methods)(), std::span<const PropertyDef> (*properties)(),
                                  bool is_variadic) {
  TypeSpec spec{.name = name, .methods = methods, .properties = properties};
  spec.dispose = dispose_as<TypeParameter>;
  spec.traverse = traverse_as<TypeParameter>;
  spec.construct = construct;
  spec.repr = parameter_repr;
  spec.get_attribute = get_parameter_attribute;
  spec.has_dict = true;
  spec.has_weak_references = true;
  if (is_variadic) {
    spec.iterate = [](Value self) -> Ref { return iterate(make_tuple({EML_TRY(unpacked(self))})); };
  } else {
    spec.binary = make_union_with;
    spec.binary_ops = op_mask(BinaryOp::Or);
  }
  return spec;
}

Ref construct_part(Type* type, const Args& arguments) {
  const std::string_view function = type == &param_spec_args_type ? "paramspecargs" : "paramspeckwargs";
  const auto [origin] = EML_TRY(parse_arguments(arguments, {function, 1}, {"origin"}));
  return make_holder(*type, origin);
}

Ref part_repr(Value self) {
  const Ref origin = self.as<Holder>()->held;
  const Ref name = type_of(origin) == &param_spec_type ? origin.as<TypeParameter>()->name : EML_TRY(repr_of(origin));
  return make_str(join_pieces({name.as<Str>(), type_of(self) == &param_spec_args_type ? ".args" : ".kwargs"}));
}

Ref compare_parts(CompareOp op, Value self, Value other) {
  if (!is_equality(op) || type_of(self) != type_of(other)) return not_implemented();
  return compare(op, self.as<Holder>()->held, other.as<Holder>()->held);
}

constexpr MethodDef kPartMethods[] = {kRefuseAsBase};
constexpr PropertyDef kPartProperties[] = {{"__origin__", get_member_of<&Holder::held>, refuse_readonly}};

constexpr TypeSpec part_spec(std::string_view name) {
  return {.name = name,
          .methods = table_of<kPartMethods>,
          .properties = table_of<kPartProperties>,
          .dispose = dispose_as<Holder>,
          .traverse = traverse_as<Holder>,
          .construct = construct_part,
          .repr = part_repr,
          .hash = hash_unhashable,
          .compare = compare_parts,
          .has_weak_references = true};
}

Ref declare(Type& type, Value name) {
  if (!name.is<Str>()) return raise(type_error, {"the name of a type parameter must be a str"});
  Ref parameter = make_parameter(type, name);
  parameter.as<TypeParameter>()->infers_variance = true;
  return parameter;
}

}  // namespace

constinit Type type_var_type{parameter_spec("typing.TypeVar", construct_type_var, table_of<kTypeVarMethods>,
                                            table_of<kTypeVarProperties>, false)};
constinit Type param_spec_type{parameter_spec("typing.ParamSpec", construct_param_spec, table_of<kParamSpecMethods>,
                                              table_of<kParamSpecProperties>, false)};
constinit Type type_var_tuple_type{parameter_spec("typing.TypeVarTuple", construct_type_var_tuple,
                                                  table_of<kTypeVarTupleMethods>, table_of<kTypeVarTupleProperties>,
                                                  true)};
constinit Type param_spec_args_type{part_spec("typing.ParamSpecArgs")};
constinit Type param_spec_kwargs_type{part_spec("typing.ParamSpecKwargs")};

Ref LazyValue::get() {
  if (!value && evaluate) value = EML_TRY(call(evaluate, {Value::small(kValueFormat)}));
  return value ? value : exhausted();
}

Ref LazyValue::evaluator() const {
  if (evaluate) return evaluate;
  return value ? make_holder(constant_evaluator_type, value) : none();
}

Value no_default() {
  static constinit Value only;
  if (only.is_absent()) only = keep_forever(Ref::adopt(allocate<Object>(no_default_type)));
  return only;
}

bool is_type_parameter(Value value) {
  const Type* type = type_of(value);
  return type == &type_var_type || type == &param_spec_type || type == &type_var_tuple_type;
}

Ref calling_module_name() {
  const Value globals = hooks.current_globals();
  const DictEntry* entry = globals.is_absent() ? nullptr : dict_find_str(globals.as<Dict>(), EML_NAME("__name__"));
  return entry != nullptr ? entry->value : Value::none();
}

Ref call_typing(std::string_view function, const Args& arguments) {
  return call(EML_TRY(import_attribute("typing", function)), arguments);
}

Ref unpacked(Value value) { return get_item(EML_TRY(import_attribute("typing", "Unpack")), value); }

Ref with_variadics_unpacked(Value parameters) {
  const Ref items = make_list();
  for (const Value item : parameters.as<Tuple>()->span()) {
    list_append(items.as<List>(), type_of(item) == &type_var_tuple_type ? EML_TRY(unpacked(item)) : Ref(item));
  }
  return tuple_from(items);
}

Ref declare_type_var(const Args& arguments) {
  Ref parameter = EML_TRY(declare(type_var_type, arguments[0]));
  if (!arguments[1].is_none()) parameter.as<TypeParameter>()->bound.evaluate = arguments[1];
  if (!arguments[2].is_none()) parameter.as<TypeParameter>()->constraints.evaluate = arguments[2];
  return parameter;
}

Ref declare_param_spec(const Args& arguments) { return declare(param_spec_type, arguments[0]); }
Ref declare_type_var_tuple(const Args& arguments) { return declare(type_var_tuple_type, arguments[0]); }

Ref declare_default(const Args& arguments) {
  if (!is_type_parameter(arguments[0]))
    return raise_bad_argument("_set_default", "argument 1", "TypeVar", arguments[0]);
  if (!arguments[1].is_none()) arguments[0].as<TypeParameter>()->fallback = {.evaluate = arguments[1]};
  return arguments[0];
}

}  // namespace eml::rt
