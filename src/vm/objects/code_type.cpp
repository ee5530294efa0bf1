// What programs see of code. The instructions are not CPython's, so whatever decodes or writes bytecode is a gap.
#include <algorithm>
#include <string>
#include <utility>

#include "runtime/containers/containers.h"
#include "runtime/core/prelude.h"
#include "vm/interpreter/core.h"

namespace eml::vm {
namespace {

Code* body_of(Value self) {
  need_body(self.as<Code>());
  return self.as<Code>();
}

Ref tuple_of(const std::vector<Value>& items) { return rt::make_tuple(items); }

void add_once(std::vector<Value>& names, Value name) {
  if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
}

// Parameters, and the other variables that are not cells.
Ref get_variable_names(Value self) {
  const Code* code = body_of(self);
  std::vector<Value> names;
  for (int32_t i = 0; i < code->variable_count; ++i) {
    const VariableInfo& info = code->variables[i];
    if (info.name != nullptr && (i < code->parameter_count() || !info.is_cell || info.is_of_comprehension))
      add_once(names, info.name);
  }
  return tuple_of(names);
}

Ref get_cell_names(Value self) {
  const Code* code = body_of(self);
  std::vector<Value> names;
  std::ptrdiff_t parameters = 0;
  for (int32_t i = 0; i < code->variable_count; ++i) {
    if (code->variables[i].is_cell) add_once(names, code->variables[i].name);
    if (i < code->parameter_count()) parameters = std::ssize(names);
  }
  std::sort(names.begin() + parameters, names.end(),
            [](Value left, Value right) { return rt::str_compare(left.as<Str>(), right.as<Str>()) < 0; });
  return tuple_of(names);
}

Ref get_free_names(Value self) {
  return tuple_of({body_of(self)->free_names.begin(), body_of(self)->free_names.end()});
}

Ref get_names(Value self) {
  const Code* code = body_of(self);
  std::vector<Value> names;
  for (const Instruction& instruction : code->instructions) {
    const Opcode opcode = instruction.opcode();
    if (opcode == Opcode::LoadGlobal || opcode == Opcode::StoreGlobal)
      add_once(names, code->globals[instruction.c].name);
    if (opcode >= Opcode::GetAttribute && opcode <= Opcode::LoadSuper)
      add_once(names, code->attributes[instruction.c].name);
  }
  return tuple_of(names);
}

Ref get_constants(Value self) {
  const Code* code = body_of(self);
  std::vector<Value> constants;
  if (code->has(kHasDocstring)) constants.push_back(code->doc);
  for (auto constant = code->constant_storage.rbegin(); constant != code->constant_storage.rend(); ++constant) {
    if (*constant && !(*constant)->is_exhausted() && !(*constant)->is<Dict>()) constants.push_back(*constant);
  }
  for (const Ref& child : code->children) constants.emplace_back(visible_code(child.as<Code>()));
  return tuple_of(constants);
}

// Programs compare this to tell whether two bodies are the same, or one is empty. So it leaves out what comes only of
// the layout of the lines or of unused parameters, and includes the integers that CPython keeps in its instructions.
Ref get_instructions(Value self) {
  const Code* code = body_of(self);
  std::string bytes;
  for (Instruction instruction : code->instructions) {
    if (instruction.opcode() == Opcode::Nop) continue;
    if (instruction.opcode() == Opcode::Return) instruction.c = 0;
    instruction.code &= ~Instruction::kWatched;
    instruction.flags &= ~Instruction::kSilent;
    const std::string_view encoded(reinterpret_cast<const char*>(&instruction), sizeof(instruction));
    // Every body ends with an implicit `return None`, even after a written one.
    if (instruction.opcode() != Opcode::Return || !bytes.ends_with(encoded)) bytes += encoded;
  }
  for (const Ref& constant : code->constant_storage) {
    if (constant && constant->is_small() && std::in_range<uint8_t>(constant->as_small()))
      bytes.push_back(static_cast<char>(constant->as_small()));
  }
  return rt::call(EML_TRY(rt::import_attribute("_eml_instructions", "Instructions")), {rt::make_bytes(bytes)});
}

Ref positions(const Args& arguments) {
  const Ref all = rt::make_list();
  for (const SourceSpan& span : spans_of(arguments[0].as<Code>())) {
    rt::list_append(all.as<List>(), rt::make_tuple({Value::small(span.line), Value::small(span.end_line),
                                                    Value::small(span.column), Value::small(span.end_column)}));
  }
  return rt::iterate(all);
}

Ref lines(const Args& arguments) {
  Code* code = body_of(arguments[0]);
  const std::vector<SourceSpan>& spans = spans_of(code);
  const Ref all = rt::make_list();
  int64_t start = 0;
  uint32_t line = code->has(kOptimized) || code->is_class_body ? code->first_line : 0;
  for (int64_t i = 0; i <= std::ssize(spans); ++i) {
    if (i < std::ssize(spans) && (spans[i].line == line || code->instructions[i].has(Instruction::kSilent))) continue;
    rt::list_append(all.as<List>(), rt::make_tuple({Value::small(2 * start), Value::small(2 * i), Value::small(line)}));
    start = i;
    if (i < std::ssize(spans)) line = spans[i].line;
  }
  return rt::iterate(all);
}

Status replace_first_line(Code* code, Value value) {
  const int64_t line = EML_TRY(rt::to_int64(value));
  if (line < 0) return raise(rt::value_error, {"co_firstlineno must be a positive integer"});
  spans_of(code);
  const auto shift = static_cast<uint32_t>(line) - std::exchange(code->first_line, static_cast<uint32_t>(line));
  for (SourceSpan& span : code->spans) {
    span.line += shift;
    span.end_line += shift;
  }
  return Ok{};
}

Status replace_flags(Code* code, Value value) {
  const auto flags = static_cast<uint32_t>(EML_TRY(rt::to_int64(value)));
  if (((flags ^ code->code_flags) & (kOptimized | kVarargs | kVarKeywords | kSuspends)) != 0)
    return rt::raise_gap({"changing the kind of a code object"});
  code->code_flags = flags;
  return Ok{};
}

Status replace_field(Code* code, Str* name, Value value) {
  Ref* text = name->bytes() == "co_name"       ? &code->name
              : name->bytes() == "co_qualname" ? &code->qualified_name
              : name->bytes() == "co_filename" ? &code->filename
                                               : nullptr;
  if (text != nullptr) {
    if (!value.is<Str>())
      return rt::raise_bad_argument("replace", rt::join_pieces({"argument '", name, "'"}), "str", value);
    *text = value;
    return Ok{};
  }
  if (name->bytes() == "co_firstlineno") return replace_first_line(code, value);
  if (name->bytes() == "co_flags") return replace_flags(code, value);
  const Ref old = name->bytes().starts_with("co_") ? EML_TRY(rt::find_attribute(code, name)) : rt::exhausted();
  if (old->is_exhausted()) return raise(rt::type_error, {"replace() got an unexpected keyword argument '", name, "'"});
  return EML_TRY(rt::same_or_equal(old, value)) ? Status(Ok{}) : rt::raise_gap({"replacing a code object's ", name});
}

Ref replace_fields(const Args& arguments) {
  if (arguments.count != 1) return raise(rt::type_error, {"replace() takes no positional arguments"});
  Ref copy = copy_code(arguments[0].as<Code>());
  for (size_t i = 0; i < rt::keyword_count(arguments); ++i)
    EML_TRY(replace_field(copy.as<Code>(), rt::keyword_name(arguments, i), rt::keyword_value(arguments, i)));
  return copy;
}

// Everything that equal code objects share.
Ref identity_of(Value self) {
  Code* code = body_of(self);
  std::vector<Instruction> instructions = code->instructions;
  for (Instruction& instruction : instructions) instruction.code &= ~Instruction::kWatched;
  const auto bytes_of = [](const auto& items) {
    return rt::make_bytes({reinterpret_cast<const char*>(items.data()), items.size() * sizeof(items[0])});
  };
  const Ref constants = get_constants(self);
  std::vector<Value> types;
  for (const Value constant : constants.as<Tuple>()->span()) types.emplace_back(rt::type_of(constant));
  return rt::make_tuple({code->name, Value::small(code->first_line), Value::small(code->code_flags),
                         Value::small(code->positional_count), Value::small(code->positional_only_count),
                         Value::small(code->keyword_only_count), bytes_of(instructions), bytes_of(spans_of(code)),
                         constants, tuple_of(types), get_names(self), get_variable_names(self), get_free_names(self)});
}

Ref compare(CompareOp op, Value self, Value other) {
  if (!rt::is_equality(op) || !other.is<Code>()) return rt::not_implemented();
  return rt::compare(op, identity_of(self), identity_of(other));
}

Result<int64_t> hash(Value self) {
  const Value parts[] = {self.as<Code>()->name, Value::small(self.as<Code>()->first_line),
                         Value::small(self.as<Code>()->frame_size)};
  return rt::hash_values(parts);
}

Ref repr(Value self) {
  const auto* code = self.as<Code>();
  return rt::make_str(rt::join_pieces({"<code object ", code->name.as<Str>(), " at ", rt::address_text(self),
                                       ", file \"", code->filename.as<Str>(), "\", line ", code->first_line, ">"}));
}

template <auto Field>
Ref get_number(Value self) {
  return rt::make_int(self.as<Code>()->*Field);
}
template <Ref CodeHeader::* Field>
Ref get_text(Value self) {
  return self.as<Code>()->*Field;
}
Ref bytecode_gap(Value /*self*/) { return rt::raise_gap({"CPython's bytecode"}); }

constexpr rt::PropertyDef kProperties[] = {
    {"co_name", get_text<&Code::name>},
    {"co_qualname", get_text<&Code::qualified_name>},
    {"co_filename", get_text<&Code::filename>},
    {"co_firstlineno", get_number<&Code::first_line>},
    {"co_flags", get_number<&Code::code_flags>},
    {"co_argcount",
     [](Value self) {
       return rt::make_int(self.as<Code>()->positional_count - (self.as<Code>()->is_fusible ? 1 : 0));
     }},
    {"co_posonlyargcount", get_number<&Code::positional_only_count>},
    {"co_kwonlyargcount", get_number<&Code::keyword_only_count>},
    {"co_nlocals", [](Value self) { return rt::make_int(get_variable_names(self).as<Tuple>()->size); }},
    {"co_stacksize",
     [](Value self) { return rt::make_int(self.as<Code>()->frame_size - self.as<Code>()->variable_count + 1); }},
    {"co_varnames", get_variable_names},
    {"co_cellvars", get_cell_names},
    {"co_freevars", get_free_names},
    {"co_names", get_names},
    {"co_consts", get_constants},
    {"co_code", get_instructions},
    {"_co_code_adaptive", bytecode_gap},
    {"co_lnotab", bytecode_gap},
    {"co_linetable", bytecode_gap},
    {"co_exceptiontable", bytecode_gap},
};

constexpr rt::MethodDef kMethods[] = {
    {"co_positions", positions, rt::Convention::NoArguments},
    {"co_lines", lines, rt::Convention::NoArguments},
    {"co_branches", [](const Args& arguments) { return bytecode_gap(arguments[0]); }, rt::Convention::NoArguments},
    {"_varname_from_oparg", [](const Args& arguments) { return bytecode_gap(arguments[0]); }},
    {"replace", replace_fields},
    {"__replace__", replace_fields},
};

void dispose_code(Object* self) {
  auto* code = static_cast<Code*>(self);
  if (code->profile != nullptr) core.tier.discard(code);
  code->~Code();
}

}  // namespace

constinit Type code_type{{
    .name = "code",
    .kind = rt::Kind::Code,
    .methods = rt::table_of<kMethods>,
    .properties = rt::table_of<kProperties>,
    .dispose = dispose_code,
    .construct = [](Type* type, const Args& /*arguments*/) { return bytecode_gap(type); },
    .repr = repr,
    .hash = hash,
    .compare = compare,
    .has_weak_references = true,
}};

}  // namespace eml::vm
