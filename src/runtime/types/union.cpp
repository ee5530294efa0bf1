// Unions such as `int | None`, which are instances of typing.Union.
#include "runtime/containers/set.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"
#include "runtime/types/type_forms.h"

namespace eml::rt {
namespace {

struct Union : Object {
  Ref members;     // a Tuple
  Ref hashable;    // a Dict whose keys are the members that could be hashed
  Ref unhashable;  // a List of the others
  Ref parameters;  // a Tuple, once asked for

  void traverse(Visitor visitor) {
    for (Ref* part : {&members, &hashable, &unhashable, &parameters}) visitor(*part);
  }
};

bool can_join_union(Value value) {
  return value.is_none() || value.is<Type>() || is_instance(value, generic_alias_type) ||
         type_of(value) == &union_type || type_of(value)->spec.binary == union_binary;
}

class UnionBuilder {
 public:
  // With `checks`, a member can be anything that `typing` takes for a type, such as a string.
  Status add(Value value, bool checks) {
    if (type_of(value) == &union_type) {
      for (const Value member : union_members(value).as<Tuple>()->span()) EML_TRY(add_member(member));
      return Ok{};
    }
    if (value.is_none()) return add_member(&none_type);
    if (!checks || can_join_union(value)) return add_member(value);
    const Ref check = EML_TRY(import_attribute("typing", "_type_check"));
    return add_member(EML_TRY(call(check, {value, make_str("Union[arg, ...]: each arg must be a type.")})));
  }

  Ref finish() {
    const std::span<const Value> members = members_.as<List>()->span();
    if (members.empty()) return raise(type_error, {"Cannot take a Union of no types."});
    if (members.size() == 1) return members[0];
    Ref tuple = make_tuple(members);
    auto* result = allocate<Union>(union_type);
    result->members = std::move(tuple);
    result->hashable = hashable_;
    result->unhashable = unhashable_;
    return Ref::adopt(result);
  }

 private:
  Status add_member(Value member) {
    Result<int64_t> hash = hash_of(member);
    if (hash.ok()) {
      if (EML_TRY(dict_find(hashable_.as<Dict>(), member, *hash)) != nullptr) return Ok{};
      dict_insert_new(hashable_.as<Dict>(), member, *hash, Value::none());
    } else {
      if (!catch_exception(exception_type)) return Failure{};
      if (EML_TRY(sequence_contains(unhashable_, member))) return Ok{};
      list_append(unhashable_.as<List>(), member);
    }
    list_append(members_.as<List>(), member);
    return Ok{};
  }

  Ref members_ = make_list();
  Ref hashable_ = make_dict();
  Ref unhashable_ = make_list();
};

Ref join(Value left, Value right, bool checks) {
  UnionBuilder builder;
  EML_TRY(builder.add(left, checks));
  EML_TRY(builder.add(right, checks));
  return builder.finish();
}

Ref union_repr(Value self) {
  std::string text;
  const char* separator = "";
  for (const Value member : union_members(self).as<Tuple>()->span()) {
    EML_TRY(append_type_argument(text += std::exchange(separator, " | "), member));
  }
  return make_str(text);
}

Result<int64_t> hash_union(Value self) {
  const std::span<const Value> unhashable = self.as<Union>()->unhashable.as<List>()->span();
  for (const Value member : unhashable) EML_TRY(hash_of(member));
  if (!unhashable.empty()) return raise(type_error, {"union contains ", unhashable.size(), " unhashable elements"});
  return hash_of(EML_TRY(frozenset_from(self.as<Union>()->hashable)));
}

Result<bool> are_equal(const Union* left, const Union* right) {
  if (!EML_TRY(same_or_equal(left->hashable, right->hashable))) return false;
  if (left->unhashable.as<List>()->size != right->unhashable.as<List>()->size) return false;
  for (const Value member : left->unhashable.as<List>()->span()) {
    if (!EML_TRY(sequence_contains(right->unhashable, member))) return false;
  }
  return true;
}

Ref compare_unions(CompareOp op, Value self, Value other) {
  if (!is_equality(op) || type_of(other) != &union_type) return not_implemented();
  return make_bool(EML_TRY(are_equal(self.as<Union>(), other.as<Union>())) == (op == CompareOp::Equal));
}

Ref union_parameters(Value self) {
  auto* form = self.as<Union>();
  if (!form->parameters) form->parameters = EML_TRY(parameters_in(form->members));
  return form->parameters;
}

Ref subscript_union(Value self, Value item) {
  return make_union(EML_TRY(substitute_parameters(self, union_members(self), EML_TRY(union_parameters(self)), item)));
}

Ref refuse_subclassing(const Args& arguments) {
  std::string text = "Cannot subclass ";
  EML_TRY(append_repr(text, arguments[0]));
  return raise(type_error, {text});
}

Ref union_name(Value /*self*/) { return EML_NAME("Union"); }

constexpr MethodDef kUnionMethods[] = {
    of_one("__mro_entries__", refuse_subclassing),
    {"__class_getitem__", [](const Args& arguments) { return make_union(arguments[1]); }, Convention::OneArgument, 0, 0,
     Binding::Class},
};

constexpr PropertyDef kUnionProperties[] = {
    {"__args__", get_member_of<&Union::members>, refuse_readonly},
    {"__parameters__", union_parameters},
    {"__origin__", [](Value /*self*/) -> Ref { return &union_type; }},
    {"__name__", union_name},
    {"__qualname__", union_name},
    {"__module__", [](Value /*self*/) { return module_name_of(&union_type); }},
};

}  // namespace

Value union_members(Value union_value) { return union_value.as<Union>()->members; }

Ref make_union(Value arguments) {
  UnionBuilder builder;
  for (const Value each :
       arguments.is_exactly<Tuple>() ? arguments.as<Tuple>()->span() : std::span<const Value>(&arguments, 1)) {
    EML_TRY(builder.add(each, true));
  }
  return builder.finish();
}

Ref union_binary(BinaryOp /*op*/, Value left, Value right) {
  return can_join_union(left) && can_join_union(right) ? join(left, right, false) : not_implemented();
}

constinit Type union_type{{
    .name = "typing.Union",
    .methods = table_of<kUnionMethods>,
    .properties = table_of<kUnionProperties>,
    .dispose = dispose_as<Union>,
    .traverse = traverse_as<Union>,
    .repr = union_repr,
    .hash = hash_union,
    .compare = compare_unions,
    .binary = [](BinaryOp /*op*/, Value left, Value right) { return join(left, right, true); },
    .binary_ops = op_mask(BinaryOp::Or),
    .get_item = subscript_union,
    .has_weak_references = true,
}};

}  // namespace eml::rt
