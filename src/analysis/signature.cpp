#include "analysis/signature.h"

#include <algorithm>

#include "base/text.h"

namespace eml {
namespace {

constexpr int kMostMissingNamed = 10;

bool is_undecorated(const Node* definition) {
  return std::ranges::all_of(definition->decorators(), [](const Node* decorator) { return decorator->has(kAdded); });
}

// The __init__ that calling the class is sure to reach, or null.
const Node* initialiser_of(const Node* definition) {
  if (!definition->args().empty() || !definition->keywords().empty()) return nullptr;
  const Node* found = nullptr;
  for (const Node* member : definition->body()) {
    if (member->text == "__new__") return nullptr;
    if (member->is(Kind::FunctionDef) && member->text == "__init__") found = is_undecorated(member) ? member : nullptr;
  }
  return found;
}

}  // namespace

bool unpacks(const Node* call) {
  return std::ranges::any_of(call->args(), [](const Node* node) { return node->is(Kind::Starred); }) ||
         std::ranges::any_of(call->keywords(), [](const Node* node) { return node->text.empty(); });
}

std::optional<Signature> Signature::of(const Node* definition) {
  const Node* function = definition->is(Kind::ClassDef) ? initialiser_of(definition) : definition;
  if (!function || !is_undecorated(definition)) return std::nullopt;
  Signature signature(function->params(), function == definition ? 0 : 1);
  if (signature.positional_ < signature.implicit_) return std::nullopt;
  return signature;
}

Signature::Signature(Nodes params, std::size_t implicit) : params_(params), implicit_(implicit) {
  for (std::size_t i = 0; i < params.size(); ++i) {
    const Op kind = params[i]->op;
    takes_more_by_position_ |= kind == Op::VarPositional;
    takes_more_by_name_ |= kind == Op::VarKeyword;
    if (kind == Op::VarPositional || kind == Op::VarKeyword) continue;
    if (kind != Op::KeywordOnly) ++positional_;
    if (kind != Op::PositionalOnly) nameable_.push_back(i);
    if (!params[i]->value()) required_.push_back(i);
  }
  std::ranges::sort(nameable_, {}, [&](std::size_t i) { return params_[i]->text; });
}

std::optional<std::size_t> Signature::index_of(std::string_view keyword) const {
  const auto found = std::ranges::lower_bound(nameable_, keyword, {}, [&](std::size_t i) { return params_[i]->text; });
  if (found == nameable_.end() || params_[*found]->text != keyword) return std::nullopt;
  return *found;
}

std::string Signature::mismatch(const Node* call) const {
  if (unpacks(call)) return "";
  const std::size_t given = call->args().size() + implicit_;
  if (given > positional_ && !takes_more_by_position_) {
    return "takes " + counted(positional_ - implicit_, "argument", "arguments") + " by position, but is given " +
           std::to_string(call->args().size());
  }
  const std::size_t by_position = std::min(given, positional_);
  std::vector<std::size_t> by_name;
  for (const Node* keyword : call->keywords()) {
    const std::optional<std::size_t> index = index_of(keyword->text);
    if (!index && !takes_more_by_name_) return "has no parameter " + in_quotes(keyword->text);
    if (index && *index < by_position) return "is given " + in_quotes(params_[*index]->written_text()) + " twice";
    if (index) by_name.push_back(*index);
  }
  std::ranges::sort(by_name);
  std::string missing;
  int count = 0;
  for (auto index = std::ranges::lower_bound(required_, by_position); index != required_.end(); ++index) {
    if (std::ranges::binary_search(by_name, *index)) continue;
    if (++count > kMostMissingNamed) return missing + " and more";
    missing += (count == 1 ? "is missing " : ", ") + in_quotes(params_[*index]->written_text());
  }
  return missing;
}

}  // namespace eml
