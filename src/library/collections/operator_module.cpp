#include "library/collections/collections.h"
#include "runtime/bytes/buffer.h"
#include "runtime/containers/containers.h"
#include "runtime/containers/protocols.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"
#include "runtime/strings/text.h"

namespace eml::rt {
namespace {

template <BinaryOp Op>
Ref binary(const Args& arguments) {
  return binary_op(Op, arguments[0], arguments[1]);
}
template <BinaryOp Op>
Ref in_place(const Args& arguments) {
  return in_place_op(Op, arguments[0], arguments[1]);
}
template <UnaryOp Op>
Ref unary(const Args& arguments) {
  return unary_op(Op, arguments[0]);
}
template <CompareOp Op>
Ref comparison(const Args& arguments) {
  return compare(Op, arguments[0], arguments[1]);
}
template <bool Wanted>
Ref has_truth(const Args& arguments) {
  return make_bool(EML_TRY(is_truthy(arguments[0])) == Wanted);
}
template <bool Wanted>
Ref is_same(const Args& arguments) {
  return make_bool((arguments[0] == (arguments.count == 2 ? arguments[1] : Value::none())) == Wanted);
}

template <Ref (*Operate)(BinaryOp, Value, Value)>
Ref concatenate(const Args& arguments) {
  const Type* type = type_of(arguments[0]);
  if (type->spec.get_item == nullptr || arguments[0].is<Dict>() ||
      (type->spec.concatenate == nullptr && !type->is_class)) {
    return raise(type_error, {"'", type->spec.name, "' object can't be concatenated"});
  }
  return Operate(BinaryOp::Add, arguments[0], arguments[1]);
}

template <bool Counts>
Ref search(const Args& arguments) {
  if (!is_iterable(arguments[0]))
    return raise(type_error, {"argument of type '", type_name(arguments[0]), "' is not iterable"});
  const Ref iterator = EML_TRY(iterate(arguments[0]));
  for (int64_t position = 0, count = 0;; ++position) {
    const Ref item = EML_TRY(next_item(iterator));
    if (item->is_exhausted())
      return Counts ? make_int(count) : raise(value_error, {"sequence.index(x): x not in sequence"});
    count += EML_TRY(items_equal(item, arguments[1])) ? 1 : 0;
    if (!Counts && count != 0) return make_int(position);
    EML_TRY(poll());
  }
}

Ref store(const Args& arguments) { return none_after(set_item(arguments[0], arguments[1], arguments.optional(2))); }

Ref call_first(const Args& arguments) {
  EML_TRY(check_count(arguments, "call", 1, kAnyCount));
  return call(arguments[0], arguments.after_first());
}

Ref length_hint(const Args& arguments) {
  const int64_t fallback = arguments.count == 2 ? EML_TRY(to_int64(arguments[1])) : 0;
  return make_int(EML_TRY(length_hint_of(arguments[0], fallback)));
}

bool are_equal_in_constant_time(std::string_view left, std::string_view right) {
  // The time depends on the length of `right` alone.
  volatile uint8_t difference = left.size() != right.size() ? 1 : 0;
  const volatile char* ours = left.size() == right.size() ? left.data() : right.data();
  for (size_t i = 0; i < right.size(); ++i) difference = difference | static_cast<uint8_t>(ours[i] ^ right[i]);
  return difference == 0;
}

constexpr MethodDef kFunctions[] = {
    of_two("add", binary<BinaryOp::Add>),
    of_two("iadd", in_place<BinaryOp::Add>),
    of_two("sub", binary<BinaryOp::Subtract>),
    of_two("isub", in_place<BinaryOp::Subtract>),
    of_two("mul", binary<BinaryOp::Multiply>),
    of_two("imul", in_place<BinaryOp::Multiply>),
    of_two("truediv", binary<BinaryOp::TrueDivide>),
    of_two("itruediv", in_place<BinaryOp::TrueDivide>),
    of_two("floordiv", binary<BinaryOp::FloorDivide>),
    of_two("ifloordiv", in_place<BinaryOp::FloorDivide>),
    of_two("mod", binary<BinaryOp::Modulo>),
    of_two("imod", in_place<BinaryOp::Modulo>),
    of_two("pow", binary<BinaryOp::Power>),
    of_two("ipow", in_place<BinaryOp::Power>),
    of_two("lshift", binary<BinaryOp::ShiftLeft>),
    of_two("ilshift", in_place<BinaryOp::ShiftLeft>),
    of_two("rshift", binary<BinaryOp::ShiftRight>),
    of_two("irshift", in_place<BinaryOp::ShiftRight>),
    of_two("and_", binary<BinaryOp::And>),
    of_two("iand", in_place<BinaryOp::And>),
    of_two("or_", binary<BinaryOp::Or>),
    of_two("ior", in_place<BinaryOp::Or>),
    of_two("xor", binary<BinaryOp::Xor>),
    of_two("ixor", in_place<BinaryOp::Xor>),
    of_two("matmul", binary<BinaryOp::MatMul>),
    of_two("imatmul", in_place<BinaryOp::MatMul>),
    of_two("lt", comparison<CompareOp::Less>),
    of_two("le", comparison<CompareOp::LessEqual>),
    of_two("eq", comparison<CompareOp::Equal>),
    of_two("ne", comparison<CompareOp::NotEqual>),
    of_two("gt", comparison<CompareOp::Greater>),
    of_two("ge", comparison<CompareOp::GreaterEqual>),
    of_one("abs", unary<UnaryOp::Absolute>),
    of_one("neg", unary<UnaryOp::Negative>),
    of_one("pos", unary<UnaryOp::Positive>),
    of_one("inv", unary<UnaryOp::Invert>),
    of_one("invert", unary<UnaryOp::Invert>),
    of_one("truth", has_truth<true>),
    of_one("not_", has_truth<false>),
    of_two("is_", is_same<true>),
    of_two("is_not", is_same<false>),
    of_one("is_none", is_same<true>),
    of_one("is_not_none", is_same<false>),
    of_one("index", [](const Args& arguments) { return to_index(arguments[0]); }),
    of_two("concat", concatenate<binary_op>),
    of_two("iconcat", concatenate<in_place_op>),
    of_two("contains",
           [](const Args& arguments) -> Ref { return make_bool(EML_TRY(contains(arguments[0], arguments[1]))); }),
    of_two("countOf", search<true>),
    of_two("indexOf", search<false>),
    of_two("getitem", [](const Args& arguments) { return get_item(arguments[0], arguments[1]); }),
    of_two("delitem", store),
    {"setitem", store, Convention::Positional, 3, 3},
    {"call", call_first},
    {"length_hint", length_hint, Convention::Positional, 1, 2},
    of_two("_compare_digest", compare_digest),
};

// An itemgetter, attrgetter or methodcaller.
struct Getter : Object {
  Ref arguments;  // a Tuple, as given
  Ref details;    // an attrgetter's Tuple of paths, or a methodcaller's Dict of keywords

  void traverse(Visitor visitor) {
    visitor(arguments);
    visitor(details);
  }
};

Ref make_getter(Type* type, const Args& arguments, Ref details) {
  Ref given = make_tuple({arguments.values, arguments.count});
  auto* getter = allocate<Getter>(*type);
  getter->arguments = std::move(given);
  getter->details = std::move(details);
  return Ref::adopt(getter);
}

Status check_getter_arguments(const Args& arguments, std::string_view name) {
  return check_positional(arguments, name, 1, arguments.count == 0 ? 1 : kAnyCount);
}

Ref construct_itemgetter(Type* type, const Args& arguments) {
  EML_TRY(check_getter_arguments(arguments, "itemgetter"));
  return make_getter(type, arguments, Ref());
}

Ref construct_attrgetter(Type* type, const Args& arguments) {
  EML_TRY(check_getter_arguments(arguments, "attrgetter"));
  Ref paths = make_blank_tuple(arguments.count);
  for (size_t i = 0; i < arguments.count; ++i) {
    if (!arguments[i].is<Str>()) return raise(type_error, {"attribute name must be a string"});
    const Ref path = EML_TRY(call_method(exact_str(arguments[i].as<Str>()), EML_NAME("split"), {EML_NAME(".")}));
    for (Value& name : std::span(path.as<List>()->items, path.as<List>()->size)) {
      replace(name, retain(intern(name.as<Str>())));
    }
    paths.as<Tuple>()->items()[i] = tuple_from(path).take();
  }
  return make_getter(type, arguments, std::move(paths));
}

Ref construct_methodcaller(Type* type, const Args& arguments) {
  if (arguments.count == 0) return raise(type_error, {"methodcaller needs at least one argument, the method name"});
  if (!arguments[0].is<Str>()) return raise(type_error, {"method name must be a string"});
  Ref keywords = make_dict();
  EML_TRY(dict_update(keywords, keywords_only(arguments)));
  return make_getter(type, arguments, std::move(keywords));
}

Ref fetch_item(Value object, Value key) {
  if (key.is_small() && is_exact_sequence(object) && static_cast<size_t>(key.as_small()) < items_of(object).size()) {
    return items_of(object)[key.as_small()];
  }
  return get_item(object, key);
}

Ref fetch_path(Value object, Value path) {
  Ref value = object;
  for (const Value name : items_of(path)) value = EML_TRY(get_attribute(value, name.as<Str>()));
  return value;
}

template <Ref Getter::* Keys, Ref (*Fetch)(Value, Value)>
Ref call_getter(Value self, const Args& arguments) {
  if (arguments.count != 1 || arguments.names != nullptr)
    EML_TRY(check_positional(arguments, short_type_name(type_of(self)), 1, 1));
  const std::span<const Value> keys = items_of(self.as<Getter>()->*Keys);
  if (keys.size() == 1) return Fetch(arguments[0], keys[0]);
  Ref values = make_blank_tuple(keys.size());
  for (size_t i = 0; i < keys.size(); ++i)
    values.as<Tuple>()->items()[i] = EML_TRY(Fetch(arguments[0], keys[i])).take();
  return values;
}

Ref call_methodcaller(Value self, const Args& arguments) {
  EML_TRY(check_positional(arguments, "methodcaller", 1, 1));
  const std::span<const Value> given = items_of(self.as<Getter>()->arguments);
  return call_with_keywords(EML_TRY(get_attribute(arguments[0], given[0].as<Str>())), given.subspan(1),
                            self.as<Getter>()->details.as<Dict>());
}

Ref getter_repr(Value self) {
  const ReprGuard guard(self);
  if (guard.is_repeat()) return make_str(join_pieces({type_name(self), "(...)"}));
  const auto* getter = self.as<Getter>();
  std::string text;
  EML_TRY(append_call_arguments(text, getter->arguments, getter->details->is<Dict>() ? getter->details : make_dict()));
  return make_str(join_pieces({type_name(self), "(", text.substr(2), ")"}));
}

Ref reduce_getter(const Args& arguments) {
  const auto* getter = arguments[0].as<Getter>();
  if (!getter->details->is<Dict>() || getter->details.as<Dict>()->size == 0)
    return make_pair(getter->type, getter->arguments);
  const std::span<const Value> given = items_of(getter->arguments);
  const Value leading[] = {getter->type, given[0]};
  return make_pair(EML_TRY(call_with_keywords(&partial_type, leading, getter->details.as<Dict>())),
                   make_tuple(given.subspan(1)));
}

constexpr MethodDef kGetterMethods[] = {reduce_method(reduce_getter)};
constexpr PropertyDef kGetterProperties[] = {
    {"__text_signature__", [](Value /*self*/) { return make_str("(obj, /)"); }}};

constexpr TypeSpec getter_spec(std::string_view name, decltype(TypeSpec::construct) construct,
                               decltype(TypeSpec::call) call) {
  return {.name = name,
          .methods = table_of<kGetterMethods>,
          .properties = table_of<kGetterProperties>,
          .dispose = dispose_as<Getter>,
          .traverse = traverse_as<Getter>,
          .construct = construct,
          .call = call,
          .repr = getter_repr};
}

constinit Type getter_types[] = {
    Type(getter_spec("operator.itemgetter", construct_itemgetter, call_getter<&Getter::arguments, fetch_item>)),
    Type(getter_spec("operator.attrgetter", construct_attrgetter, call_getter<&Getter::details, fetch_path>)),
    Type(getter_spec("operator.methodcaller", construct_methodcaller, call_methodcaller)),
};

Status populate(Module* module) {
  for (Type& type : getter_types) add_callable_type(module, type);
  return Ok{};
}

}  // namespace

Ref compare_digest(const Args& arguments) {
  const Value left = arguments[0];
  const Value right = arguments[1];
  if (left.is<Str>() && right.is<Str>()) {
    if (!left.as<Str>()->is_ascii() || !right.as<Str>()->is_ascii())
      return raise(type_error, {"comparing strings with non-ASCII characters is not supported"});
    return make_bool(are_equal_in_constant_time(left.as<Str>()->bytes(), right.as<Str>()->bytes()));
  }
  if (!has_buffer(left) && !has_buffer(right)) {
    return raise(type_error, {"unsupported operand types(s) or combination of types: '", type_name(left), "' and '",
                              type_name(right), "'"});
  }
  const Buffer ours = EML_TRY(Buffer::read(left));
  const Buffer theirs = EML_TRY(Buffer::read(right));
  return make_bool(are_equal_in_constant_time(ours.bytes(), theirs.bytes()));
}

extern constinit const ModuleDef operator_module{"_operator", kFunctions, populate};

}  // namespace eml::rt
