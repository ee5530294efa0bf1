#include "vm/function.h"

#include "runtime/native.h"
#include "runtime/object_model.h"
#include "vm/core.h"

namespace eml::vm {
namespace {

Ref call_function(Value self, const Args& arguments) {
  auto* function = self.as<Function>();
  Code* code = function->code;
  Value* registers = state.stack_top;
  if (reinterpret_cast<uintptr_t>(registers + code->frame_size) >= state.stack_end) [[unlikely]] {
    EML_TRY(check_frame(registers + code->frame_size));
  }
  if (arguments.names == nullptr && static_cast<int64_t>(arguments.count) == code->simple_arity) {
    for (size_t i = 0; i < arguments.count; ++i) registers[i] = retain(arguments[i]);
  } else {
    EML_TRY(bind_parameters(function, arguments, registers));
  }
  const Value result = run_call(code, registers);
  state.stack_top = registers;
  return Ref::adopt(result);
}

Value renamed_or(Value self, Str* name, Value original) {
  const Ref& renamed = self.as<Function>()->renamed;
  const rt::DictEntry* entry = renamed ? rt::dict_find_str(renamed.as<Dict>(), name) : nullptr;
  return entry != nullptr ? entry->value : original;
}

Status rename(Value self, Str* name, Value value) {
  Ref& renamed = self.as<Function>()->renamed;
  if (!renamed) renamed = rt::make_dict();
  rt::dict_set_str(renamed.as<Dict>(), name, value.is_absent() ? Value::none() : value);
  return Ok{};
}

Status rename_to_text(Value self, Str* name, Value value) {
  if (!value.is<Str>()) return raise(rt::type_error, {name, " must be set to a string object"});
  return rename(self, name, value);
}

// Compiled calls rely on a function's defaults.
Status refuse_new_defaults(Value /*self*/, Value /*value*/) {
  return rt::raise_gap({"changing a function's defaults"});
}

const Code* code_of(Value self) { return self.as<Function>()->code; }

constexpr rt::PropertyDef kProperties[] = {
    {"__name__", [](Value self) -> Ref { return renamed_or(self, EML_NAME("__name__"), code_of(self)->name); },
     [](Value self, Value value) { return rename_to_text(self, EML_NAME("__name__"), value); }},
    {"__qualname__", [](Value self) -> Ref { return qualified_name_of(self.as<Function>()); },
     [](Value self, Value value) { return rename_to_text(self, EML_NAME("__qualname__"), value); }},
    {"__doc__", [](Value self) -> Ref { return renamed_or(self, EML_NAME("__doc__"), code_of(self)->doc); },
     [](Value self, Value value) { return rename(self, EML_NAME("__doc__"), value); }},
    {"__module__",
     [](Value self) -> Ref { return renamed_or(self, EML_NAME("__module__"), code_of(self)->module->name); },
     [](Value self, Value value) { return rename(self, EML_NAME("__module__"), value); }},
    {"__defaults__", [](Value self) { return rt::or_none(self.as<Function>()->defaults); }, refuse_new_defaults},
    {"__kwdefaults__", [](Value self) { return rt::or_none(self.as<Function>()->keyword_defaults); },
     refuse_new_defaults},
};

Ref repr_function(Value self) {
  return rt::make_str(
      rt::join_pieces({"<function ", qualified_name_of(self.as<Function>()), " at ", rt::address_text(self), ">"}));
}

void dispose_function(Object* self) {
  auto* function = static_cast<Function*>(self);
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
    .call = call_function,
    .repr = repr_function,
    .descriptor_get = rt::bind_as_method,
    .has_dict = true,
}};

constinit Type cell_type{{
    .name = "cell",
    .kind = rt::Kind::Cell,
    .dispose = rt::dispose_as<Cell>,
    .traverse = rt::traverse_as<Cell>,
}};

Ref make_cell(Value value) {
  auto* cell = rt::allocate<Cell>(cell_type);
  cell->value = value;
  return Ref::adopt(cell);
}

Ref make_function(Code* code, Value defaults, Value keyword_defaults, const Value* cells) {
  auto* function = rt::allocate<Function>(function_type, static_cast<size_t>(code->cell_count) * sizeof(Value));
  function->code = code;
  if (!defaults.is_none()) function->defaults = defaults;
  if (!keyword_defaults.is_none()) function->keyword_defaults = keyword_defaults;
  for (int32_t i = 0; i < code->cell_count; ++i) function->cells()[i] = retain(cells[i]);
  return Ref::adopt(function);
}

Str* qualified_name_of(Function* function) {
  return renamed_or(function, EML_NAME("__qualname__"), function->code->qualified_name).as<Str>();
}

}  // namespace eml::vm
