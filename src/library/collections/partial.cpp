// functools.partial and its Placeholder.
#include <algorithm>
#include <vector>

#include "library/collections/collections.h"
#include "runtime/containers/containers.h"
#include "runtime/containers/protocols.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

struct Partial : Object {
  Ref function;
  Ref arguments;  // a Tuple
  Ref keywords;   // a Dict
  size_t placeholders = 0;

  void set_arguments(Ref tuple) {
    const std::span<const Value> items = items_of(tuple);
    placeholders = std::count(items.begin(), items.end(), Value(&placeholder));
    arguments = std::move(tuple);
  }
  void traverse(Visitor visitor) {
    for (Ref* part : {&function, &arguments, &keywords}) visitor(*part);
  }
};

// The stored arguments, with the given ones in place of the placeholders and then after them. All are borrowed.
class MergedArguments {
 public:
  MergedArguments(std::span<const Value> stored, std::span<const Value> given) {
    if (stored.size() + given.size() > std::size(few_)) many_.resize(stored.size() + given.size());
    Value* next = values_ = many_.empty() ? few_ : many_.data();
    for (const Value argument : stored) {
      const bool is_filled = argument == Value(&placeholder) && !given.empty();
      *next++ = is_filled ? given.front() : argument;
      if (is_filled) given = given.subspan(1);
    }
    for (const Value argument : given) *next++ = argument;
    size_ = next - values_;
  }
  MergedArguments(const MergedArguments&) = delete;
  MergedArguments& operator=(const MergedArguments&) = delete;

  std::span<const Value> span() const { return {values_, size_}; }

 private:
  Value few_[8];
  std::vector<Value> many_;
  Value* values_;
  size_t size_;
};

Failure raise_trailing_placeholder() { return raise(type_error, {"trailing Placeholders are not allowed"}); }

Ref construct_partial(Type* type, const Args& arguments) {
  if (arguments.count == 0) return raise(type_error, {"type 'partial' takes at least one argument"});
  if (type_of(arguments[0])->spec.call == nullptr) return raise(type_error, {"the first argument must be callable"});
  if (arguments[arguments.count - 1] == Value(&placeholder)) return raise_trailing_placeholder();
  for (size_t i = 0; i < keyword_count(arguments); ++i) {
    if (keyword_value(arguments, i) == Value(&placeholder)) {
      return raise(type_error, {"Placeholder cannot be passed as a keyword argument"});
    }
  }
  Ref result = Ref::adopt(allocate_as<Partial>(partial_type, type));
  auto* partial = result.as<Partial>();
  const std::span<const Value> given{arguments.values + 1, arguments.count - 1};
  if (type_of(arguments[0])->spec.call == partial_type.spec.call &&
      side_dict(arguments[0].object(), false) == nullptr) {
    const auto* inner = arguments[0].as<Partial>();
    partial->function = inner->function;
    partial->set_arguments(make_tuple(MergedArguments(items_of(inner->arguments), given).span()));
    partial->keywords = dict_copy(inner->keywords.as<Dict>());
  } else {
    partial->function = arguments[0];
    partial->set_arguments(make_tuple(given));
    partial->keywords = make_dict();
  }
  EML_TRY(dict_update(partial->keywords, keywords_only(arguments)));
  return result;
}

Ref call_partial(Value self, const Args& arguments) {
  const auto* partial = self.as<Partial>();
  if (arguments.count < partial->placeholders) {
    return raise(type_error, {"missing positional arguments in 'partial' call; expected at least ",
                              partial->placeholders, ", got ", arguments.count});
  }
  EML_TRY(check_native_depth(" while calling a Python object"));
  // The call may replace them all, through __setstate__.
  const Ref function = partial->function;
  const Ref stored = partial->arguments;
  Ref keywords = partial->keywords;
  const size_t named = keyword_count(arguments);
  if (keywords.as<Dict>()->size == 0) {
    const MergedArguments all(items_of(stored), {arguments.values, arguments.count + named});
    return call(function, Args{all.span().data(), all.span().size() - named, arguments.names});
  }
  if (named != 0) {
    keywords = dict_copy(keywords.as<Dict>());
    EML_TRY(dict_update(keywords, keywords_only(arguments)));
  }
  const MergedArguments all(items_of(stored), {arguments.values, arguments.count});
  return call_with_keywords(function, all.span(), keywords.as<Dict>());
}

Ref partial_repr(Value self) {
  const ReprGuard guard(self);
  if (guard.is_repeat()) return make_str("...");
  const auto* partial = self.as<Partial>();
  const Ref function = partial->function;
  std::string arguments;
  EML_TRY(append_call_arguments(arguments, Ref(partial->arguments), dict_copy(partial->keywords.as<Dict>())));
  std::string text = full_type_name(type_of(self)) + "(";
  EML_TRY(append_repr(text, function));
  return make_str(join_pieces({text, arguments, ")"}));
}

Ref reduce_partial(const Args& arguments) {
  const auto* partial = arguments[0].as<Partial>();
  const Dict* attributes = side_dict(arguments[0].object(), false);
  return make_tuple({partial->type, make_tuple({partial->function}),
                     make_tuple({partial->function, partial->arguments, partial->keywords,
                                 attributes != nullptr ? Value(attributes) : Value::none()})});
}

Ref set_partial_state(const Args& arguments) {
  const std::span<const Value> parts = arguments[1].is<Tuple>() ? items_of(arguments[1]) : std::span<const Value>();
  const auto is_optional_dict = [](Value value) { return value.is_none() || value.is<Dict>(); };
  if (parts.size() != 4 || type_of(parts[0])->spec.call == nullptr || !parts[1].is<Tuple>() ||
      !is_optional_dict(parts[2]) || !is_optional_dict(parts[3])) {
    return raise(type_error, {"invalid partial state"});
  }
  if (!items_of(parts[1]).empty() && items_of(parts[1]).back() == Value(&placeholder))
    return raise_trailing_placeholder();
  Ref stored = EML_TRY(tuple_from(parts[1]));
  Ref keywords = type_of(parts[2]) == &dict_type ? Ref(parts[2]) : make_dict();
  if (keywords.get() != parts[2] && !parts[2].is_none()) EML_TRY(dict_merge(keywords.as<Dict>(), parts[2]));
  auto* partial = arguments[0].as<Partial>();
  partial->function = parts[0];
  partial->set_arguments(std::move(stored));
  partial->keywords = std::move(keywords);
  if (parts[3].is_none() && side_dict(partial, false) == nullptr) return none();
  return none_after(
      default_set_attribute(partial, EML_NAME("__dict__"), parts[3].is_none() ? make_dict() : Ref(parts[3])));
}

constexpr MethodDef kPartialMethods[] = {reduce_method(reduce_partial), setstate_method(set_partial_state),
                                         kClassGetItem};
constexpr PropertyDef kPartialProperties[] = {
    {"func", get_member_of<&Partial::function>, refuse_readonly},
    {"args", get_member_of<&Partial::arguments>, refuse_readonly},
    {"keywords", get_member_of<&Partial::keywords>, refuse_readonly},
};

Ref construct_placeholder(Type* /*type*/, const Args& arguments) {
  if (arguments.count + keyword_count(arguments) != 0) return raise(type_error, {"PlaceholderType takes no arguments"});
  return &placeholder;
}

Ref placeholder_name(Value /*self*/) { return make_str("Placeholder"); }

constexpr MethodDef kPlaceholderMethods[] = {
    reduce_method([](const Args& arguments) { return placeholder_name(arguments[0]); })};

}  // namespace

constinit Type placeholder_type{{
    .name = "functools._PlaceholderType",
    .methods = table_of<kPlaceholderMethods>,
    .construct = construct_placeholder,
    .repr = placeholder_name,
}};
constinit Object placeholder{Object::kImmortal, Kind::Other, Kind::Other, 0, 0, &placeholder_type};

constinit Type partial_type{{
    .name = "functools.partial",
    .subclassable = true,
    .methods = table_of<kPartialMethods>,
    .properties = table_of<kPartialProperties>,
    .dispose = dispose_as<Partial>,
    .traverse = traverse_as<Partial>,
    .construct = construct_partial,
    .call = call_partial,
    .repr = partial_repr,
    .descriptor_get = bind_as_method,
    .has_dict = true,
    .has_weak_references = true,
}};

}  // namespace eml::rt
