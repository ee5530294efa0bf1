#pragma once

#include <string_view>
#include <vector>

#include "runtime/core/native.h"
#include "syntax/tree.h"

// The node classes of Python's `ast`, and the way between their instances and our tree.
namespace eml::rt::ast {

using eml::Kind;
using eml::Range;

enum class Class : uint8_t {
  AST,
#define EML_AST_GROUP(name, ...) name,
#define EML_AST_NODE(name, ...) name,
#define EML_AST_PART(name, ...) name,
#include "library/language/ast_classes.inc"
#undef EML_AST_GROUP
#undef EML_AST_NODE
#undef EML_AST_PART
};
inline constexpr size_t kClassCount = static_cast<size_t>(Class::TypeVarTuple) + 1;

struct FieldInfo {
  Str* name;
  std::string_view type;  // a class's name, or identifier, string, constant or int
  bool is_optional;
  bool is_list;
};

struct ClassInfo {
  std::string_view name;
  Class group = Class::AST;
  bool has_positions = false;
  bool is_group = false;
  std::vector<FieldInfo> fields;
  Ref type;
  Ref only;  // the instance that trees share, for an operator or a context
};

// Makes the classes, if that has not been done. Everything below needs them.
Status load_classes();
const ClassInfo& info_of(Class which);
bool is_node(Value value, Class which = Class::AST);
// lineno, col_offset, end_lineno and end_col_offset.
std::span<Str* const, 4> position_names();

// The methods of `ast.AST`.
std::span<const MethodDef> node_methods();

Class class_of(Op op);
// `which` is an operator's class.
Op op_of(Class which);

}  // namespace eml::rt::ast
