// _ast: makes the node classes. They are ordinary classes, so that their instances are as quick as any other.
#include "library/language/ast_classes.h"

#include <algorithm>

#include "library/language/compile_flags.h"
#include "library/library.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

namespace eml::rt::ast {
namespace {

struct Declaration {
  std::string_view name;
  Class group;
  bool has_positions;
  bool is_group;
  std::string_view fields;
};

constexpr Declaration kDeclarations[] = {
    {"AST", Class::AST, false, true, ""},
#define EML_AST_GROUP(name, has_positions) {#name, Class::AST, has_positions, true, ""},
#define EML_AST_NODE(name, group, fields) {#name, Class::group, false, false, fields},
#define EML_AST_PART(name, has_positions, fields) {#name, Class::AST, has_positions, false, fields},
#include "library/language/ast_classes.inc"
#undef EML_AST_GROUP
#undef EML_AST_NODE
#undef EML_AST_PART
};
static_assert(std::size(kDeclarations) == kClassCount);

// In the order of Op, from Op::Add.
constexpr Class kOperators[] = {
    Class::Add,    Class::Sub,    Class::Mult,  Class::MatMult, Class::Div,    Class::FloorDiv, Class::Mod, Class::Pow,
    Class::LShift, Class::RShift, Class::BitOr, Class::BitXor,  Class::BitAnd, Class::And,      Class::Or,  Class::Not,
    Class::Invert, Class::UAdd,   Class::USub,  Class::Eq,      Class::NotEq,  Class::Lt,       Class::LtE, Class::Gt,
    Class::GtE,    Class::Is,     Class::IsNot, Class::In,      Class::NotIn};
static_assert(std::size(kOperators) == static_cast<size_t>(Op::NotIn));

// Never freed, since any run's trees may be instances of them.
constinit ClassInfo* classes = nullptr;

std::vector<FieldInfo> read_fields(std::string_view text) {
  std::vector<FieldInfo> fields;
  while (!text.empty()) {
    const size_t space = text.find(' ');
    const size_t end = std::min(text.find(','), text.size());
    fields.push_back({.name = intern(text.substr(space + 1, end - space - 1)),
                      .type = text.substr(0, text.find_first_of("?* ")),
                      .is_optional = text[space - 1] == '?',
                      .is_list = text[space - 1] == '*'});
    text.remove_prefix(std::min(end + 2, text.size()));
  }
  return fields;
}

void append_form(std::string& out, const Declaration& declaration) {
  out += declaration.name;
  if (!declaration.fields.empty()) out.append("(").append(declaration.fields).append(")");
}

// A class's line of the grammar, which is its docstring.
Ref grammar_of(size_t index, std::string_view name) {
  std::string text;
  if (!kDeclarations[index].is_group) {
    append_form(text, kDeclarations[index]);
    return make_str(text);
  }
  const bool is_simple = kDeclarations[index + 1].fields.empty();
  const std::string separator = is_simple ? " | " : "\n" + std::string(name.size(), ' ') + " | ";
  text.append(name).append(" = ");
  for (size_t i = index + 1; i < kClassCount && kDeclarations[i].group == static_cast<Class>(index); ++i) {
    if (i > index + 1) text += separator;
    append_form(text, kDeclarations[i]);
  }
  return make_str(text);
}

Ref type_of_field(const FieldInfo& field) {
  Value type = field.type == "int" ? &int_type : field.type == "constant" ? &object_type : &str_type;
  for (const ClassInfo& info : std::span(classes, kClassCount)) {
    if (info.name == field.type) type = info.type;
  }
  if (field.is_list) return make_generic_alias(&list_type, type);
  return field.is_optional ? binary_op(BinaryOp::Or, type, Value::none()) : Ref(type);
}

// Stands for a class's `_field_types` and `__annotations__`, which few programs read.
struct FieldTypes : Object {
  size_t index = 0;
  Ref made;
};

Ref get_field_types(Value self, Value /*instance*/, Type* /*owner*/) {
  auto* types = self.as<FieldTypes>();
  if (types->made) return types->made;
  const Ref made = make_dict();
  for (const FieldInfo& field : classes[types->index].fields) {
    dict_set_str(made.as<Dict>(), field.name, EML_TRY(type_of_field(field)));
  }
  return types->made = made;
}

constinit Type field_types_type{
    {.name = "ast._FieldTypes", .dispose = dispose_as<FieldTypes>, .descriptor_get = get_field_types}};

void define_positions(Dict* body, Class which, bool has_positions) {
  const std::span<Str* const, 4> names = position_names();
  dict_set_str(body, EML_NAME("_attributes"),
               has_positions ? make_tuple({names[0], names[1], names[2], names[3]}) : make_tuple({}));
  if (!has_positions || which == Class::pattern || which == Class::type_param) return;
  for (Str* name : names.last<2>()) dict_set_str(body, name, Value::none());
}

Status make_class(std::span<ClassInfo> all, size_t index) {
  const Declaration& declaration = kDeclarations[index];
  const ClassInfo& group = all[static_cast<size_t>(declaration.group)];
  ClassInfo& info = all[index];
  info.name = declaration.name.substr(0, declaration.name.find_last_not_of('_') + 1);
  info.group = declaration.group;
  info.has_positions = declaration.has_positions || group.has_positions;
  info.is_group = declaration.is_group;
  info.fields = read_fields(declaration.fields);

  const Ref attributes = make_dict();
  auto* body = attributes.as<Dict>();
  Tuple* names = allocate_tuple(info.fields.size());
  for (size_t i = 0; i < names->size; ++i) names->items()[i] = retain(info.fields[i].name);
  const Ref fields = Ref::adopt(names);
  dict_set_str(body, EML_NAME("_fields"), fields);
  dict_set_str(body, EML_NAME("__match_args__"), fields);
  dict_set_str(body, EML_NAME("__module__"), EML_NAME("ast"));
  dict_set_str(body, EML_NAME("__doc__"), index == 0 ? none() : grammar_of(index, info.name));
  if (info.group == Class::AST) define_positions(body, static_cast<Class>(index), info.has_positions);
  for (const FieldInfo& field : info.fields) {
    if (field.is_optional) dict_set_str(body, field.name, Value::none());
  }
  if (!info.is_group) {
    const Ref types = Ref::adopt(allocate<FieldTypes>(field_types_type));
    types.as<FieldTypes>()->index = index;
    dict_set_str(body, EML_NAME("_field_types"), types);
    dict_set_str(body, EML_NAME("__annotations__"), types);
  }
  const Ref bases = index == 0 ? make_tuple({}) : make_tuple({group.type});
  info.type = EML_TRY(call(&type_type, {intern(info.name), bases, attributes}));
  if (index == 0) {
    for (const MethodDef& method : node_methods()) {
      EML_TRY(set_attribute(info.type, intern(method.name), make_method_descriptor(method, info.type.as<Type>())));
    }
  } else if (!info.is_group && info.fields.empty() && !info.has_positions) {
    info.only = EML_TRY(construct_object(info.type.as<Type>(), {}));
  }
  return Ok{};
}

Status populate(Module* module) {
  EML_TRY(load_classes());
  add_to_module(module, "PyCF_ALLOW_TOP_LEVEL_AWAIT", Value::small(kAllowTopLevelAwait));
  add_to_module(module, "PyCF_ONLY_AST", Value::small(kOnlyTree));
  add_to_module(module, "PyCF_TYPE_COMMENTS", Value::small(kTypeComments));
  add_to_module(module, "PyCF_OPTIMIZED_AST", Value::small(kOptimizeTree | kOnlyTree));
  for (const ClassInfo& info : std::span(classes, kClassCount)) add_to_module(module, info.name, info.type);
  return Ok{};
}

}  // namespace

Status load_classes() {
  if (classes != nullptr) return Ok{};
  auto all = std::make_unique<ClassInfo[]>(kClassCount);
  for (size_t i = 0; i < kClassCount; ++i) EML_TRY(make_class({all.get(), kClassCount}, i));
  classes = all.release();
  return Ok{};
}

const ClassInfo& info_of(Class which) {
  EML_ASSERT(classes != nullptr);
  return classes[static_cast<size_t>(which)];
}

bool is_node(Value value, Class which) {
  return classes != nullptr && is_instance(value, *info_of(which).type.as<Type>());
}

std::span<Str* const, 4> position_names() {
  static Str* const names[] = {intern("lineno"), intern("col_offset"), intern("end_lineno"), intern("end_col_offset")};
  return names;
}

Class class_of(Op op) { return kOperators[static_cast<size_t>(op) - 1]; }

Op op_of(Class which) { return static_cast<Op>(std::ranges::find(kOperators, which) - std::begin(kOperators) + 1); }

}  // namespace eml::rt::ast

namespace eml::rt {

extern constinit const ModuleDef ast_module{"_ast", {}, ast::populate};

}  // namespace eml::rt
