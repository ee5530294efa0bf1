// Parameterized generics such as `list[int]`, and unions such as `int | None`.
#include "runtime/object_model.h"
#include "runtime/prelude.h"
#include "runtime/set.h"

namespace eml::rt {
namespace {

struct TypeForm : Object {
  Ref origin;   // empty for a union
  Ref members;  // a Tuple

  void traverse(Visitor visitor) {
    visitor(origin);
    visitor(members);
  }
};

Ref make_form(Type& type, Value origin, Ref members) {
  auto* form = allocate<TypeForm>(type);
  form->origin = origin;
  form->members = std::move(members);
  return Ref::adopt(form);
}

Status append_members(std::string& out, std::span<const Value> members, std::string_view separator) {
  for (size_t i = 0; i < members.size(); ++i) {
    const Value member = members[i];
    if (i != 0) out += separator;
    if (member == Value::ellipsis()) {
      out += "...";
    } else if (member.is<Type>()) {
      out += member == Value(&none_type) ? "None" : full_type_name(member.as<Type>());
    } else if (member.has_kind(Kind::Function) || type_of(member) == &builtin_function_type) {
      const Ref module = EML_TRY(get_attribute(member, EML_NAME("__module__")));
      if (module->is<Str>() && module.as<Str>()->bytes() != "builtins") out += join_pieces({module.as<Str>(), "."});
      append_utf8(out, EML_TRY(str_of(EML_TRY(get_attribute(member, EML_NAME("__qualname__"))))).as<Str>());
    } else if (member.is_exactly<List>()) {
      EML_TRY(check_native_depth(" while getting the repr of an object"));
      const Ref items = make_tuple(member.as<List>()->span());
      out += '[';
      EML_TRY(append_members(out, items.as<Tuple>()->span(), ", "));
      out += ']';
    } else {
      EML_TRY(append_repr(out, member));
    }
  }
  return Ok{};
}

Ref form_repr(Value self) {
  const auto* form = self.as<TypeForm>();
  const std::span<const Value> members = form->members.as<Tuple>()->span();
  std::string text = form->origin ? full_type_name(form->origin.as<Type>()) + "[" : "";
  EML_TRY(append_members(text, members, form->origin ? ", " : " | "));
  if (form->origin) text += members.empty() ? "()]" : "]";
  return make_str(text);
}

// What equality and hashing look at: a union's order does not count.
Ref identity_of(Value self) {
  const auto* form = self.as<TypeForm>();
  return form->origin ? make_tuple({form->origin, form->members}) : frozenset_from(form->members);
}

Ref compare_forms(CompareOp op, Value self, Value other) {
  if (!is_equality(op) || type_of(self) != type_of(other)) return not_implemented();
  const Ref left = EML_TRY(identity_of(self));
  return compare(op, left, EML_TRY(identity_of(other)));
}

Result<int64_t> hash_form(Value self) { return hash_of(EML_TRY(identity_of(self))); }

Ref get_alias_attribute(Value self, Str* name) {
  const std::string_view text = name->bytes();
  const bool is_own = text == "__origin__" || text == "__args__" || text == "__class__" || text == "__parameters__";
  return is_own ? default_get_attribute(self, name) : get_attribute(alias_origin(self), name);
}

constexpr PropertyDef kArguments{"__args__", get_member_of<&TypeForm::members>, refuse_readonly};
constexpr PropertyDef kAliasProperties[] = {kArguments,
                                            {"__origin__", get_member_of<&TypeForm::origin>, refuse_readonly}};
constexpr PropertyDef kUnionProperties[] = {kArguments};

bool can_join_union(Value value) {
  return value.is_none() || value.is<Type>() || type_of(value) == &generic_alias_type || type_of(value) == &union_type;
}

Status add_to_union(List* members, Value value) {
  if (type_of(value) == &union_type) {
    for (const Value member : union_members(value).as<Tuple>()->span()) EML_TRY(add_to_union(members, member));
    return Ok{};
  }
  if (value.is_none()) value = &none_type;
  if (!EML_TRY(sequence_contains(members, value))) list_append(members, value);
  return Ok{};
}

}  // namespace

Ref make_generic_alias(Value origin, Value arguments) {
  return make_form(generic_alias_type, origin, arguments.is<Tuple>() ? Ref(arguments) : make_tuple({arguments}));
}

Ref class_get_item(const Args& arguments) { return make_generic_alias(arguments[0], arguments[1]); }
Value alias_origin(Value alias) { return alias.as<TypeForm>()->origin; }
Value union_members(Value union_value) { return union_value.as<TypeForm>()->members; }

Ref union_binary(BinaryOp /*op*/, Value left, Value right) {
  if (!can_join_union(left) || !can_join_union(right)) return not_implemented();
  const Ref list = make_list();
  auto* members = list.as<List>();
  EML_TRY(add_to_union(members, left));
  EML_TRY(add_to_union(members, right));
  if (members->size == 1) return members->items[0];
  return make_form(union_type, Value::absent(), make_tuple(members->span()));
}

constinit Type generic_alias_type{{
    .name = "types.GenericAlias",
    .properties = table_of<kAliasProperties>,
    .dispose = dispose_as<TypeForm>,
    .traverse = traverse_as<TypeForm>,
    .call = [](Value self, const Args& arguments) { return call(alias_origin(self), arguments); },
    .repr = form_repr,
    .hash = hash_form,
    .compare = compare_forms,
    .binary = union_binary,
    .binary_ops = op_mask(BinaryOp::Or),
    .get_attribute = get_alias_attribute,
}};

constinit Type union_type{{
    .name = "typing.Union",
    .properties = table_of<kUnionProperties>,
    .dispose = dispose_as<TypeForm>,
    .traverse = traverse_as<TypeForm>,
    .repr = form_repr,
    .hash = hash_form,
    .compare = compare_forms,
    .binary = union_binary,
    .binary_ops = op_mask(BinaryOp::Or),
}};

}  // namespace eml::rt
