#include "vm/objects/function.h"

#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"
#include "vm/interpreter/core.h"

namespace eml::vm {
namespace {

Function* self_of(Value self) { return self.as<Function>(); }

Ref call_function(Value self, const Args& arguments) {
  Function* function = self_of(self);
  Code* code = function->code;
  Value* registers = next_frame()->registers();
  if (reinterpret_cast<uintptr_t>(registers + code->frame_size) >= state.stack_end) [[unlikely]]
    return raise_too_deep();
  if (arguments.names == nullptr && static_cast<int64_t>(arguments.count) == code->simple_arity) {
    for (size_t i = 0; i < arguments.count; ++i) registers[i] = retain(arguments[i]);
  } else {
    need_body(code);
    EML_TRY(bind_parameters(function, arguments, registers));
  }
  return Ref::adopt(run_call(retain(self).as<Function>()));
}

Value assigned_or(Value self, Str* name, Value original) {
  const Ref& assigned = self_of(self)->assigned;
  const rt::DictEntry* entry = assigned ? rt::dict_find_str(assigned.as<Dict>(), name) : nullptr;
  return entry != nullptr ? entry->value : original;
}

Status assign(Value self, Str* name, Value value) {
  Ref& assigned = self_of(self)->assigned;
  if (!assigned) assigned = rt::make_dict();
  rt::dict_set_str(assigned.as<Dict>(), name, value.is_absent() ? Value::none() : value);
  return Ok{};
}

Status assign_text(Value self, Str* name, Value value) {
  if (!value.is<Str>()) return raise(rt::type_error, {name, " must be set to a string object"});
  return assign(self, name, value);
}

Ref get_doc(Value self) {
  if (const Value doc = assigned_or(self, EML_NAME("__doc__"), Value::absent()); !doc.is_absent()) return doc;
  return doc_of(self_of(self)->code);
}

template <class Container>
Status set_defaults(Value self, Ref& field, Value value, std::string_view complaint) {
  if (!rt::is_absent_or_none(value) && !value.is<Container>()) return raise(rt::type_error, {complaint});
  self_of(self)->unchanged.fire();
  field = value.is_none() ? Value::absent() : value;
  return Ok{};
}

Status set_code(Value self, Value value) {
  Function* function = self_of(self);
  if (!value.is<Code>()) return raise(rt::type_error, {"__code__ must be set to a code object"});
  auto* code = value.as<Code>();
  if (code->cell_count != function->code->cell_count) {
    return raise(rt::value_error, {name_of(function), "() requires a code object with ", function->code->cell_count,
                                   " free vars, not ", code->cell_count});
  }
  if (((code->code_flags ^ function->code->code_flags) & kSuspends) != 0) {
    EML_TRY(rt::warn(
        "DeprecationWarning",
        {"Assigning a code object of non-matching type is deprecated (e.g., from a generator to a plain function)"}));
  }
  Ref linked = link_code(code, function->code->linked_space());
  // These came from the old code, and frames that are running it rely on the function to keep it.
  EML_TRY(assign(self, EML_NAME("__name__"), name_of(function)));
  EML_TRY(assign(self, EML_NAME("__qualname__"), qualified_name_of(function)));
  EML_TRY(assign(self, EML_NAME("__doc__"), get_doc(self)));
  EML_TRY(rt::dict_set(function->assigned.as<Dict>(), Value::small(reinterpret_cast<intptr_t>(function->code)),
                       function->code));
  function->unchanged.fire();
  release(std::exchange(function->code, linked.take().as<Code>()));
  return Ok{};
}

Ref get_closure(Value self) {
  Function* function = self_of(self);
  if (function->code->cell_count == 0) return rt::none();
  if (const Value known = assigned_or(self, EML_NAME("__closure__"), Value::absent()); !known.is_absent()) return known;
  Ref cells = rt::make_tuple({function->cells(), static_cast<size_t>(function->code->cell_count)});
  EML_TRY(assign(self, EML_NAME("__closure__"), cells));
  return cells;
}

Ref get_annotations(Value self) {
  Ref annotations = assigned_or(self, EML_NAME("__annotations__"), Value::none());
  if (!annotations->is_none()) return annotations;
  const Ref annotate = self_of(self)->annotate;
  annotations = annotate ? EML_TRY(rt::call(annotate, {Value::small(1)})) : rt::make_dict();
  if (!annotations->is<Dict>())
    return raise(rt::type_error, {"__annotate__ returned non-dict of type '", rt::type_name(annotations), "'"});
  EML_TRY(assign(self, EML_NAME("__annotations__"), annotations));
  return annotations;
}

Status set_annotations(Value self, Value value) {
  if (!rt::is_absent_or_none(value) && !value.is<Dict>())
    return raise(rt::type_error, {"__annotations__ must be set to a dict object"});
  self_of(self)->annotate = {};
  return assign(self, EML_NAME("__annotations__"), value);
}

Status set_annotate(Value self, Value value) {
  if (value.is_absent()) return raise(rt::type_error, {"__annotate__ cannot be deleted"});
  if (!value.is_none() && rt::type_of(value)->spec.call == nullptr)
    return raise(rt::type_error, {"__annotate__ must be callable or None"});
  self_of(self)->annotate = value.is_none() ? Value::absent() : value;
  return value.is_none() ? Ok{} : assign(self, EML_NAME("__annotations__"), Value::none());
}

Status set_type_parameters(Value self, Value value) {
  if (!value.is<Tuple>()) return raise(rt::type_error, {"__type_params__ must be set to a tuple"});
  return assign(self, EML_NAME("__type_params__"), value);
}

constexpr rt::PropertyDef kProperties[] = {
    {"__name__", [](Value self) -> Ref { return name_of(self_of(self)); },
     [](Value self, Value value) { return assign_text(self, EML_NAME("__name__"), value); }},
    {"__qualname__", [](Value self) -> Ref { return qualified_name_of(self_of(self)); },
     [](Value self, Value value) { return assign_text(self, EML_NAME("__qualname__"), value); }},
    {"__doc__", get_doc, [](Value self, Value value) { return assign(self, EML_NAME("__doc__"), value); }},
    {"__module__", rt::get_member_of<&Function::module>, rt::set_member_of<&Function::module>},
    {"__defaults__", rt::get_member_of<&Function::defaults>,
     [](Value self, Value value) {
       return set_defaults<Tuple>(self, self_of(self)->defaults, value, "__defaults__ must be set to a tuple object");
     }},
    {"__kwdefaults__", rt::get_member_of<&Function::keyword_defaults>,
     [](Value self, Value value) {
       return set_defaults<Dict>(self, self_of(self)->keyword_defaults, value,
                                 "__kwdefaults__ must be set to a dict object");
     }},
    {"__code__", [](Value self) -> Ref { return visible_code(self_of(self)->code); }, set_code},
    {"__globals__", rt::get_member_of<&Function::globals>, rt::refuse_readonly},
    {"__builtins__", [](Value self) -> Ref { return rt::builtins_of(self_of(self)->globals.as<Dict>()); },
     rt::refuse_readonly},
    {"__closure__", get_closure, rt::refuse_readonly},
    {"__annotations__", get_annotations, set_annotations},
    {"__annotate__", rt::get_member_of<&Function::annotate>, set_annotate},
    {"__type_params__",
     [](Value self) -> Ref { return assigned_or(self, EML_NAME("__type_params__"), rt::make_tuple({})); },
     set_type_parameters},
};

Status check_closure(const Code* code, Value closure) {
  if (!closure.is<Tuple>() && code->cell_count != 0 && rt::is_absent_or_none(closure))
    return raise(rt::type_error, {"arg 5 (closure) must be tuple"});
  if (!closure.is<Tuple>() && !rt::is_absent_or_none(closure))
    return raise(rt::type_error, {"arg 5 (closure) must be None or tuple"});
  const std::span<const Value> cells = closure.is<Tuple>() ? closure.as<Tuple>()->span() : std::span<const Value>();
  if (std::ssize(cells) != code->cell_count)
    return raise(rt::value_error,
                 {code->name.as<Str>(), " requires closure of length ", code->cell_count, ", not ", cells.size()});
  for (const Value cell : cells) {
    if (!cell.is<Cell>()) return raise(rt::type_error, {"arg 5 (closure) expected cell, found ", rt::type_name(cell)});
  }
  return Ok{};
}

Ref construct(Type* /*type*/, const Args& arguments) {
  const auto [code, globals, name, defaults, closure, keyword_defaults] = EML_TRY(
      rt::parse_arguments(arguments, {"function", 2}, {"code", "globals", "name", "argdefs", "closure", "kwdefaults"}));
  if (!code.is<Code>()) return rt::raise_bad_argument("function", "argument 'code'", "code", code);
  if (!globals.is<Dict>()) return rt::raise_bad_argument("function", "argument 'globals'", "dict", globals);
  if (!rt::is_absent_or_none(name) && !name.is<Str>())
    return raise(rt::type_error, {"arg 3 (name) must be None or string"});
  EML_TRY(check_closure(code.as<Code>(), closure));
  const Ref linked = link_code(code.as<Code>(), rt::namespace_of(globals.as<Dict>()));
  Ref made = make_function(linked.as<Code>(), closure.is<Tuple>() ? closure.as<Tuple>()->items() : nullptr);
  EML_TRY(set_defaults<Tuple>(made, self_of(made)->defaults, defaults, "arg 4 (defaults) must be None or tuple"));
  EML_TRY(set_defaults<Dict>(made, self_of(made)->keyword_defaults, keyword_defaults,
                             "arg 6 (kwdefaults) must be None or dict"));
  if (name.is<Str>()) EML_TRY(assign(made, EML_NAME("__name__"), name));
  return made;
}

Ref repr_function(Value self) {
  return rt::make_str(
      rt::join_pieces({"<function ", qualified_name_of(self_of(self)), " at ", rt::address_text(self), ">"}));
}

void dispose_function(Object* self) {
  auto* function = static_cast<Function*>(self);
  const Ref code = Ref::adopt(function->code);
  function->unchanged.fire();
  for (int32_t i = 0; i < function->code->cell_count; ++i) release(function->cells()[i]);
  function->~Function();
}

}  // namespace

constinit Type function_type{{
    .name = "function",
    .kind = rt::Kind::Function,
    .properties = rt::table_of<kProperties>,
    .dispose = dispose_function,
    .traverse = rt::traverse_as<Function>,
    .construct = construct,
    .call = call_function,
    .repr = repr_function,
    .descriptor_get = rt::bind_as_method,
    .has_dict = true,
    .has_weak_references = true,
}};

Ref make_function(Code* code, const Value* cells) {
  rt::Namespace* space = code->linked_space();
  EML_ASSERT(code->space && space->dict != nullptr);
  if (space->module_name == nullptr) space->module_name = rt::cell_of(space, EML_NAME("__name__"));
  auto* function = rt::allocate<Function>(function_type, static_cast<size_t>(code->cell_count) * sizeof(Value));
  function->code = retain(code).as<Code>();
  function->globals = space->dict;
  if (space->module_name->is_own) function->module = *space->module_name->address;
  for (int32_t i = 0; i < code->cell_count; ++i) function->cells()[i] = retain(cells[i]);
  return Ref::adopt(function);
}

Ref call_as_method(Value function, Value receiver, const Args& arguments) {
  const Code* code = self_of(function)->code;
  Value* registers = next_frame()->registers();
  if (arguments.names != nullptr || static_cast<int64_t>(arguments.count) + 1 != code->simple_arity ||
      reinterpret_cast<uintptr_t>(registers + code->frame_size) >= state.stack_end)
    return call_function(Ref(function), rt::PrefixedArgs(receiver, arguments));
  registers[0] = retain(receiver);
  for (size_t i = 0; i < arguments.count; ++i) registers[i + 1] = retain(arguments[i]);
  return Ref::adopt(run_call(retain(function).as<Function>(), code->simple_arity));
}

Str* name_of(Function* function) { return assigned_or(function, EML_NAME("__name__"), function->code->name).as<Str>(); }

Str* qualified_name_of(Function* function) {
  return assigned_or(function, EML_NAME("__qualname__"), function->code->qualified_name).as<Str>();
}

}  // namespace eml::vm
