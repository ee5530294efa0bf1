#pragma once

#include <string_view>

#include "syntax/tree.h"

namespace eml {

// The type of an expression's value, if its form shows that.
inline std::string_view evident_type(const Node* node) {
  switch (node->kind) {
    case Kind::Tuple: return "tuple";
    case Kind::List:
    case Kind::ListComp: return "list";
    case Kind::Dict:
    case Kind::DictComp: return "dict";
    case Kind::Set:
    case Kind::SetComp: return "set";
    case Kind::GeneratorExp: return "generator";
    case Kind::Lambda: return "function";
    case Kind::TemplateStr: return "string.templatelib.Template";
    case Kind::String:
    case Kind::JoinedStr: return "str";
    case Kind::Bytes: return "bytes";
    case Kind::Integer: return "int";
    case Kind::Float: return "float";
    case Kind::Imaginary: return "complex";
    case Kind::True:
    case Kind::False: return "bool";
    case Kind::None: return "NoneType";
    case Kind::Ellipsis: return "ellipsis";
    default: return {};
  }
}

}  // namespace eml
