// Which assignments reach which uses. Those that meet form one Variable, so a name that is used again for something
// else can have another type there.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "syntax/tree.h"

namespace eml::cpp {

// Throws a Refusal.
[[noreturn]] void refuse(const Node* node, std::string reason);

struct Variable {
  std::string_view name;
  bool is_shared = false;  // a global that a function mentions
  bool is_scoped = false;  // of a comprehension or a lambda
  bool is_read = false;
  bool is_assigned = false;  // other than as a parameter
  bool may_be_unbound = false;
};

struct Variables {
  std::deque<Variable> all;
  // By Name or Param. A name that is absent means a definition or a builtin.
  std::unordered_map<const Node*, Variable*> named;
  // The module's FunctionDef and ClassDef nodes, and for an imported name its Alias.
  std::unordered_map<std::string_view, const Node*> definitions;
  // By statement, those that must be declared before it. The rest are declared where they are first assigned.
  std::unordered_map<const Node*, std::vector<Variable*>> declared_before;
  std::vector<Variable*> shared;
  std::unordered_set<const Node*> reached;        // statements that can run
  std::unordered_set<const Node*> falls_through;  // functions that can run off their end
};

// Throws a Refusal for a statement that has no translation.
Variables find_variables(const Node* module);

}  // namespace eml::cpp
