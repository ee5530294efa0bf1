// A frame's variables as a mapping: f_locals and locals().
#include <algorithm>
#include <functional>
#include <vector>

#include "runtime/containers/containers.h"
#include "runtime/core/prelude.h"
#include "vm/objects/traceback.h"

namespace eml::vm {
namespace {

struct LocalsView : Object {
  Ref frame;

  void traverse(rt::Visitor visitor) { visitor(frame); }
};

FrameObject* frame_in(Value view) { return view.as<LocalsView>()->frame.as<FrameObject>(); }

// Calls `visit(name, place, is_of_comprehension)` for each variable, bound or not.
template <class Visit>
void for_each_variable(Frame* frame, Visit visit) {
  reveal(frame);
  const Code* code = frame->code;
  for (int32_t i = 0; i < code->variable_count; ++i) {
    const VariableInfo& info = code->variables[i];
    Value& place = frame->registers()[i];
    if (info.name == nullptr || !(code->has(kOptimized) || info.is_of_comprehension)) continue;
    visit(info.name, info.is_cell && place.is<Cell>() ? place.as<Cell>()->value.slot() : place,
          info.is_of_comprehension);
  }
  for (int32_t i = 0; i < code->cell_count && code->has(kOptimized); ++i)
    visit(code->free_names[i], frame->function->cell_value(i).slot(), false);
}

// Calls `visit(name, place)` for each bound variable. Of two with one name, the later counts.
template <class Visit>
void for_each_readable(Frame* frame, Visit visit) {
  // A comprehension's variable hides a cell of its name, although that comes after it.
  std::vector<Str*> hiding;
  for_each_variable(frame, [&](Str* name, Value& place, bool is_of_comprehension) {
    if (place.is_absent()) return;
    if (is_of_comprehension) hiding.push_back(name);
    if (is_of_comprehension || std::ranges::none_of(hiding, [&](Str* other) { return rt::str_equal(name, other); }))
      visit(name, place);
  });
}

Ref variables_of(Frame* frame) {
  Ref all = rt::make_dict();
  const FrameObject* object = frame->object;
  if (object != nullptr && object->is_cleared) return all;
  for_each_readable(frame, [&](Str* name, const Value& place) { rt::dict_set_str(all.as<Dict>(), name, place); });
  if (object != nullptr && object->extra_locals) EML_TRY(rt::dict_merge(all.as<Dict>(), object->extra_locals));
  return all;
}

Ref snapshot(Value view) { return variables_of(frame_in(view)->frame); }

// A comprehension's variable cannot be written.
Value* find_variable(FrameObject* object, Value key, bool for_writing) {
  if (!key.is<Str>() || object->is_cleared) return nullptr;
  Value* found = nullptr;
  const auto consider = [&](Str* name, Value& place, bool is_excluded = false) {
    if (!is_excluded && rt::str_equal(name, key.as<Str>())) found = &place;
  };
  for_writing ? for_each_variable(object->frame, consider) : for_each_readable(object->frame, consider);
  return found;
}

Ref extras_of(FrameObject* object) {
  return object->extra_locals ? object->extra_locals : object->extra_locals = rt::make_dict();
}

// Value::exhausted() if there is none.
Ref find(Value view, Value key) {
  if (const Value* place = find_variable(frame_in(view), key, false)) return *place;
  const rt::DictEntry* entry = EML_TRY(rt::dict_find(extras_of(frame_in(view)).as<Dict>(), key));
  return entry != nullptr ? entry->value : Value::exhausted();
}

Ref get_variable(Value self, Value key) {
  Ref value = EML_TRY(find(self, key));
  if (!value->is_exhausted()) return value;
  return raise(rt::key_error, {"local variable '", EML_TRY(rt::repr_of(key)).as<Str>(), "' is not defined"});
}

// What a variable held lives as long as the frame object, unless the variable is a cell.
void keep_overwritten(FrameObject* object, const Value* place) {
  const Value* first = object->frame->registers();
  const bool is_register =
      !std::less{}(place, first) && std::less{}(place, first + object->frame->code->variable_count);
  if (!is_register || !place->is_object()) return;
  if (!object->overwritten) object->overwritten = rt::make_list();
  rt::list_append(object->overwritten.as<List>(), *place);
}

Status set_variable(Value self, Value key, Value value) {
  Value* place = find_variable(frame_in(self), key, true);
  if (place == nullptr) return rt::set_item(extras_of(frame_in(self)), key, value);
  if (value.is_absent()) return raise(rt::value_error, {"cannot remove local variables from FrameLocalsProxy"});
  if (*place != value) keep_overwritten(frame_in(self), place);
  replace(*place, retain(value));
  return Ok{};
}

bool is_view_or_dict(Value value) { return value.is<Dict>() || rt::type_of(value) == &frame_locals_type; }
Ref as_dict(Value view_or_dict) { return view_or_dict.is<Dict>() ? Ref(view_or_dict) : snapshot(view_or_dict); }

Status update(Value self, Value other) {
  if (!is_view_or_dict(other))
    return raise(rt::type_error, {"update() argument must be dict or another FrameLocalsProxy"});
  return rt::dict_update(self, EML_TRY(as_dict(other)), set_variable);
}

Ref list_of_part(Value view, Str* part) {
  return rt::list_from(EML_TRY(rt::call_method(EML_TRY(snapshot(view)), part, {})));
}

Ref get(const Args& arguments) {
  Ref value = EML_TRY(find(arguments[0], arguments[1]));
  return value->is_exhausted() ? rt::or_none(arguments.optional(2)) : value;
}

Ref set_default(const Args& arguments) {
  Ref value = EML_TRY(find(arguments[0], arguments[1]));
  if (!value->is_exhausted()) return value;
  value = rt::or_none(arguments.optional(2));
  EML_TRY(set_variable(arguments[0], arguments[1], value));
  return value;
}

Ref pop(const Args& arguments) {
  Ref value = EML_TRY(find(arguments[0], arguments[1]));
  if (value->is_exhausted() && arguments.count > 2 &&
      find_variable(frame_in(arguments[0]), arguments[1], true) == nullptr)
    return arguments[2];
  EML_TRY(set_variable(arguments[0], arguments[1], Value::absent()));
  return value;
}

Ref reversed(const Args& arguments) {
  Ref keys = EML_TRY(list_of_part(arguments[0], EML_NAME("keys")));
  EML_TRY(rt::call_method(keys, EML_NAME("reverse"), {}));
  return keys;
}

constexpr auto kNone = rt::Convention::NoArguments;
constexpr rt::MethodDef kMethods[] = {
    {"keys", [](const Args& arguments) { return list_of_part(arguments[0], EML_NAME("keys")); }, kNone},
    {"values", [](const Args& arguments) { return list_of_part(arguments[0], EML_NAME("values")); }, kNone},
    {"items", [](const Args& arguments) { return list_of_part(arguments[0], EML_NAME("items")); }, kNone},
    {"copy", [](const Args& arguments) { return snapshot(arguments[0]); }, kNone},
    {"__reversed__", reversed, kNone},
    {"get", get, rt::Convention::Positional, 1, 2},
    {"pop", pop, rt::Convention::Positional, 1, 2},
    {"setdefault", set_default, rt::Convention::Positional, 1, 2},
    rt::of_one("update", [](const Args& arguments) { return rt::none_after(update(arguments[0], arguments[1])); }),
};

Ref make_view(FrameObject* frame) {
  auto* view = rt::allocate<LocalsView>(frame_locals_type);
  view->frame = frame;
  return Ref::adopt(view);
}

Ref construct(Type* /*type*/, const Args& arguments) {
  EML_TRY(rt::check_positional(arguments, "FrameLocalsProxy", 1, 1));
  if (rt::type_of(arguments[0]) != &frame_type)
    return raise(rt::type_error, {"expect frame, not ", rt::type_name(arguments[0])});
  return make_view(arguments[0].as<FrameObject>());
}

Ref repr(Value self) {
  // Each f_locals is a new view, so it is the frame that can turn up again.
  const rt::ReprGuard guard(frame_in(self));
  return guard.is_repeat() ? rt::make_str("{...}") : rt::repr_of(EML_TRY(snapshot(self)));
}

Ref compare(CompareOp op, Value self, Value other) {
  if (!rt::is_equality(op) || !is_view_or_dict(other)) return rt::not_implemented();
  if (!other.is<Dict>()) return rt::make_bool((frame_in(self) == frame_in(other)) == (op == CompareOp::Equal));
  return rt::compare(op, EML_TRY(snapshot(self)), other);
}

Ref merge(BinaryOp op, Value left, Value right) {
  if (op != BinaryOp::Or || !is_view_or_dict(left) || !is_view_or_dict(right)) return rt::not_implemented();
  const Ref first = EML_TRY(as_dict(left));
  return rt::binary_op(op, first, EML_TRY(as_dict(right)));
}

Ref merge_in_place(BinaryOp op, Value self, Value other) {
  if (op != BinaryOp::Or || !is_view_or_dict(other)) return rt::not_implemented();
  EML_TRY(update(self, other));
  return self;
}

// The mapping of a module or class body, unless a comprehension's variables are bound there; else empty.
Ref own_mapping(Frame* frame) {
  const Code* code = frame->code;
  if (code->has(kOptimized)) return {};
  bool is_in_comprehension = false;
  for_each_variable(
      frame, [&](Str* /*name*/, const Value& place, bool /*is_hidden*/) { is_in_comprehension |= !place.is_absent(); });
  if (is_in_comprehension) return {};
  return frame->registers()[0].is_absent() ? frame->function->globals : Ref(frame->registers()[0]);
}

}  // namespace

constinit Type frame_locals_type{{
    .name = "FrameLocalsProxy",
    .methods = rt::table_of<kMethods>,
    .dispose = rt::dispose_as<LocalsView>,
    .traverse = rt::traverse_as<LocalsView>,
    .construct = construct,
    .repr = repr,
    .hash = rt::hash_unhashable,
    .compare = compare,
    .binary = merge,
    .in_place = merge_in_place,
    .binary_ops = rt::op_mask(BinaryOp::Or),
    .in_place_ops = rt::op_mask(BinaryOp::Or),
    .length = [](Value self) -> Result<int64_t> { return int64_t{EML_TRY(snapshot(self)).as<Dict>()->size}; },
    .get_item = get_variable,
    .set_item = set_variable,
    .contains = [](Value self, Value key) -> Result<bool> { return !EML_TRY(find(self, key))->is_exhausted(); },
    .iterate = [](Value self) -> Ref { return rt::iterate(EML_TRY(list_of_part(self, EML_NAME("keys")))); },
    .collection = rt::Collection::Mapping,
}};

Ref locals_view(FrameObject* frame) {
  Ref mapping = own_mapping(frame->frame);
  return mapping ? mapping : make_view(frame);
}

Ref locals_snapshot(Frame* frame) {
  Ref mapping = own_mapping(frame);
  return mapping ? mapping : variables_of(frame);
}

}  // namespace eml::vm
