#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "translate/translate.h"

// Finding and describing statements. Each `program` was loaded with `keep_written`.
namespace eml::report {

struct TopStatement {
  std::string id;  // "node_001"
  const Node* written;
  const Node* expanded;
};
std::vector<TopStatement> top_statements(const Program& program);

struct SemanticType {
  std::string_view name;  // "binding.call"
  std::string_view label;
};
// `statement` is in Program::written.
SemanticType semantic_type(const Node* statement);

// The innermost statement of `module` that holds `offset`, or null.
const Node* statement_at(const Node* module, std::uint32_t offset);

}  // namespace eml::report
