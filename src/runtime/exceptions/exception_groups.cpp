#include "runtime/object/exception_groups.h"

#include <algorithm>

#include "base/function_ref.h"
#include "runtime/core/prelude.h"
#include "runtime/object/exception_fields.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

using Matcher = FunctionRef<Result<bool>(Value)>;

bool is_group(Value value) { return is_instance(value, base_exception_group); }
Ref& group_field(Value group, GroupField field) { return group.as<FullException>()->fields[field]; }
std::span<const Value> members_of(Value group) { return group_field(group, GroupExceptions).as<Tuple>()->span(); }

bool is_exception_class(Value value) { return value.is<Type>() && is_subtype(value.as<Type>(), &base_exception); }
bool is_sequence(Value value) { return type_of(value)->spec.get_item != nullptr && !value.is<Dict>(); }

Ref make_group(Value message, Value exceptions) { return call(&base_exception_group, {message, exceptions}); }

// A group like `original` that has only these members, or None if there are none.
Ref derive_part(Value original, Value members) {
  if (members.as<List>()->size == 0) return none();
  Ref part = EML_TRY(call_method(original, EML_NAME("derive"), {members}));
  if (!is_group(part)) return raise(type_error, {"derive must return an instance of BaseExceptionGroup"});
  const auto* from = original.as<Exception>();
  auto* to = part.as<Exception>();
  if (from->traceback) to->traceback = from->traceback;
  to->context = from->context;
  to->cause = from->cause;
  to->suppress_context = true;
  const Ref notes = EML_TRY(find_attribute(original, EML_NAME("__notes__")));
  if (!notes->is_exhausted() && is_sequence(notes)) {
    EML_TRY(set_attribute(part, EML_NAME("__notes__"), EML_TRY(list_from(notes))));
  }
  return part;
}

Result<GroupParts> split(Value exception, Matcher matches, bool wants_rest) {
  if (EML_TRY(matches(exception))) return GroupParts{exception, none()};
  if (!is_group(exception)) return GroupParts{none(), wants_rest ? Ref(exception) : none()};
  EML_TRY(check_native_depth(" in exceptiongroup_split_recursive"));
  const Ref matched = make_list();
  const Ref rest = make_list();
  for (const Value member : members_of(exception)) {
    GroupParts parts = EML_TRY(split(member, matches, wants_rest));
    if (!parts.match->is_none()) list_append(matched.as<List>(), std::move(parts.match));
    if (!parts.rest->is_none()) list_append(rest.as<List>(), std::move(parts.rest));
  }
  Ref match = EML_TRY(derive_part(exception, matched));
  return GroupParts{std::move(match), EML_TRY(derive_part(exception, rest))};
}

Result<GroupParts> split_by(Value group, Value condition, bool wants_rest) {
  if (type_of(condition)->spec.call != nullptr && !condition.is<Type>()) {
    return split(
        group, [&](Value exception) -> Result<bool> { return is_truthy(EML_TRY(call(condition, {exception}))); },
        wants_rest);
  }
  const auto classes =
      condition.is_exactly<Tuple>() ? condition.as<Tuple>()->span() : std::span<const Value>(&condition, 1);
  if (!std::all_of(classes.begin(), classes.end(), is_exception_class)) {
    return raise(type_error,
                 {"expected an exception type, a tuple of exception types, or a callable (other than a class)"});
  }
  return split(group, [&](Value exception) { return exception_matches(exception, condition); }, wants_rest);
}

Status collect_leaves(Value exception, std::vector<uint64_t>& leaves) {
  if (!is_group(exception)) {
    leaves.push_back(exception.bits());
    return Ok{};
  }
  EML_TRY(check_native_depth(" in collect_exception_group_leaf_ids"));
  for (const Value member : members_of(exception)) EML_TRY(collect_leaves(member, leaves));
  return Ok{};
}

// A part that `split` made, and that a clause raised again or left alone, still has the original's history.
bool has_same_history(const Exception* left, const Exception* right) {
  return left->traceback.get() == right->traceback.get() && left->cause.get() == right->cause.get() &&
         left->context.get() == right->context.get();
}

constexpr MethodDef kGroupMethods[] = {
    kClassGetItem,
    of_one("derive",
           [](const Args& arguments) { return make_group(group_field(arguments[0], GroupMessage), arguments[1]); }),
    of_one("subgroup",
           [](const Args& arguments) -> Ref { return EML_TRY(split_by(arguments[0], arguments[1], false)).match; }),
    of_one("split",
           [](const Args& arguments) -> Ref {
             const GroupParts parts = EML_TRY(split_by(arguments[0], arguments[1], true));
             return make_tuple({parts.match, parts.rest});
           }),
};

constexpr PropertyDef kGroupProperties[] = {
    {"message", [](Value self) { return group_field(self, GroupMessage); }, refuse_readonly},
    {"exceptions", [](Value self) { return group_field(self, GroupExceptions); }, refuse_readonly},
};

}  // namespace

std::span<const MethodDef> group_methods() { return kGroupMethods; }
std::span<const PropertyDef> group_properties() { return kGroupProperties; }

Type* exception_group_type() {
  static constinit Type* type = nullptr;
  if (type == nullptr) type = make_error_class("builtins", "ExceptionGroup", {&base_exception_group, &exception_type});
  return type;
}

Ref construct_group(Type* type, const Args& arguments) {
  if (arguments.count != 2) {
    return raise(type_error, {"BaseExceptionGroup.__new__() takes exactly 2 arguments (", arguments.count, " given)"});
  }
  if (!arguments[0].is<Str>())
    return raise_bad_argument("BaseExceptionGroup.__new__", "argument 1", "str", arguments[0]);
  if (!is_sequence(arguments[1])) return raise(type_error, {"second argument (exceptions) must be a sequence"});
  // The repr must not follow later changes to the sequence.
  const Ref shown = arguments[1].is<List>() || arguments[1].is<Tuple>() ? Ref() : EML_TRY(repr_of(arguments[1]));
  const Ref members = EML_TRY(tuple_from(arguments[1]));
  const std::span<const Value> items = members.as<Tuple>()->span();
  if (items.empty()) return raise(value_error, {"second argument (exceptions) must be a non-empty sequence"});
  bool are_ordinary = true;
  for (size_t i = 0; i < items.size(); ++i) {
    if (!items[i].is<Exception>())
      return raise(value_error, {"Item ", i, " of second argument (exceptions) is not an exception"});
    are_ordinary &= is_instance(items[i], exception_type);
  }
  if (!are_ordinary && is_subtype(type, &exception_type)) {
    if (type == exception_group_type()) return raise(type_error, {"Cannot nest BaseExceptions in an ExceptionGroup"});
    return raise(type_error, {"Cannot nest BaseExceptions in '", type->spec.name, "'"});
  }
  Ref group =
      construct_exception(type == &base_exception_group && are_ordinary ? exception_group_type() : type, arguments);
  group_field(group, GroupMessage) = arguments[0];
  group_field(group, GroupExceptions) = members;
  group_field(group, GroupExceptionsRepr) = shown;
  return group;
}

Ref group_str(Value self) {
  const Ref message = EML_TRY(str_of(group_field(self, GroupMessage)));
  const size_t count = members_of(self).size();
  return make_str(join_pieces({message.as<Str>(), " (", count, " sub-exception", count > 1 ? "s)" : ")"}));
}

Ref group_repr(Value self) {
  Ref members = group_field(self, GroupExceptionsRepr);
  if (!members) {
    const auto* given = self.as<Exception>()->arguments.as<Tuple>();
    const bool was_list = given->size == 2 && given->items()[1].is<List>();
    members = EML_TRY(repr_of(was_list ? make_list(members_of(self)) : group_field(self, GroupExceptions)));
  }
  std::string text = join_pieces({short_type_name(type_of(self)), "("});
  EML_TRY(append_repr(text, group_field(self, GroupMessage)));
  return make_str(join_pieces({text, ", ", members.as<Str>(), ")"}));
}

Result<GroupParts> split_for_except_star(Value exception, Value pattern) {
  const bool matches_whole = EML_TRY(exception_matches(exception, pattern));
  for (const Value type : pattern.is<Tuple>() ? pattern.as<Tuple>()->span() : std::span<const Value>(&pattern, 1)) {
    if (!is_subtype(type.as<Type>(), &base_exception_group)) continue;
    return raise(type_error, {"catching ExceptionGroups with except* is not allowed. Use except instead."});
  }
  if (matches_whole && is_group(exception)) return GroupParts{exception, none()};
  if (matches_whole) return GroupParts{EML_TRY(make_group(make_str(""), make_tuple({exception}))), none()};
  if (!is_group(exception)) return GroupParts{none(), exception};
  const Ref pair = EML_TRY(call_method(exception, EML_NAME("split"), {pattern}));
  if (!pair->is_exactly<Tuple>())
    return raise(type_error, {type_name(exception), ".split must return a tuple, not ", type_name(pair)});
  const std::span<const Value> parts = pair.as<Tuple>()->span();
  if (parts.size() < 2) {
    return raise(type_error, {type_name(exception), ".split must return a 2-tuple, got tuple of size ", parts.size()});
  }
  if ((!parts[0].is_none() && !parts[0].is<Exception>()) || (!parts[1].is_none() && !parts[1].is<Exception>())) {
    return raise(type_error, {"exceptions must derive from BaseException"});
  }
  return GroupParts{parts[0], parts[1]};
}

Ref merge_after_except_star(Value original, Value raised) {
  const Ref fresh = make_list();
  std::vector<uint64_t> kept;
  for (const Value exception : raised.as<List>()->span()) {
    if (exception.is_none()) continue;
    if (!is_group(original)) return exception;  // At most one clause has run.
    if (has_same_history(exception.as<Exception>(), original.as<Exception>())) {
      EML_TRY(collect_leaves(exception, kept));
    } else {
      list_append(fresh.as<List>(), exception);
    }
  }
  std::sort(kept.begin(), kept.end());
  const auto is_kept = [&](Value leaf) -> Result<bool> {
    return std::binary_search(kept.begin(), kept.end(), leaf.bits());
  };
  Ref again = EML_TRY(split(original, is_kept, false)).match;
  auto* all = fresh.as<List>();
  if (all->size == 0) return again;
  if (!again->is_none()) list_append(all, std::move(again));
  return all->size == 1 ? Ref(all->items[0]) : make_group(make_str(""), fresh);
}

}  // namespace eml::rt
