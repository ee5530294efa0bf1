#pragma once

#include <cstdint>
#include <string_view>

#include "syntax/tree.h"

namespace eml {

// The Name of `@name` or `@name(...)`, or null for any other decorator.
inline Node* bare_name(Node* decorator) {
  Node* name = decorator->is(Kind::Call) ? decorator->callee() : decorator;
  return name->is(Kind::Name) ? name : nullptr;
}

// kCold, kHot or kTemporal for one of EML's own decorators, else 0.
inline std::uint32_t notation_of(Node* decorator) {
  const Node* name = bare_name(decorator);
  if (!name || name->has(kQuoted)) return 0;
  return name->text == "cold" ? kCold : name->text == "hot" ? kHot : name->text == "temporal_loop" ? kTemporal : 0U;
}

}  // namespace eml
