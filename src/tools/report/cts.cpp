#include "tools/report/cts.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/files.h"
#include "base/limits.h"
#include "base/text.h"
#include "tools/report/functions.h"
#include "tools/report/normalised.h"
#include "tools/report/statements.h"
#include "tools/report/symbols.h"

namespace eml::report {
namespace {

// Visits a statement's own expressions, and not its blocks.
template <typename Visit>
void walk_header(const Node* statement, const Visit& visit) {
  for (Node* child : statement->children()) {
    walk(child, [&](Node* node) {
      return !node->is_statement() && !node->is(Kind::ExceptHandler) && !node->is(Kind::MatchCase) && visit(node);
    });
  }
}

std::vector<Node*> main_expressions(const Node* statement) {
  if (statement->is(Kind::With)) {
    std::vector<Node*> values;
    for (const Node* item : statement->items()) values.push_back(item->value());
    return values;
  }
  std::vector<Node*> found;
  for (const Field field : {Field::Test, Field::Iterable, Field::Value, Field::Right, Field::Cause}) {
    if (statement->has_field(field)) found.push_back(statement->slot(field));
  }
  return found;
}

class Tables {
 public:
  Tables(const Program& program, CrystalCache& cache)
      : program_(program), text_(program), functions_(analyse_functions(program)) {
    mark_cached(functions_, cache);
    walk(program.module, [&](const Node* node) {
      if (node->has(kAliased)) aliased_.insert(node->range.begin);
      return true;
    });
  }

  Json build() {
    Json nodes = Json::array();
    Json comments = Json::object();
    for (const TopStatement& statement : top_statements(program_)) {
      const SemanticType type = semantic_type(statement.written);
      nodes.push(Json::object({{"id", statement.id},
                               {"source", text_.text(statement.written->range)},
                               {"python", to_python(program_, statement.expanded)},
                               {"dependencies", dependencies(statement.written)},
                               {"semanticType", type.name}}));
      comments.add(statement.id, type.label);
    }
    Json tables = Json::object({{"file", base_name(program_.source.name())}, {"symbols", symbols()}});
    tables.add("nodes", std::move(nodes)).add("functions", functions_json(functions_)).add("loops", loops());
    tables.add("commentTable", std::move(comments)).add("crossRefTable", cross_references());
    return tables;
  }

 private:
  std::string_view python_name(const Node* name) const {
    return aliased_.contains(name->range.begin) ? "lst" : name->text;
  }

  Json symbols() const {
    Json table = Json::object();
    for (const std::string& symbol : symbols_used(program_)) {
      if (const NotationSymbol* entry = find_symbol(symbol)) {
        table.add(symbol,
                  Json::object({{"type", entry->category}, {"meaning", entry->name}, {"target", entry->python}}));
      }
    }
    return table;
  }

  std::vector<std::string> dependencies(const Node* statement) const {
    std::vector<std::string> names;
    std::unordered_set<std::string_view> seen;
    std::unordered_set<const Node*> targets;
    for (Node* expression : main_expressions(statement)) {
      walk(expression, [&](const Node* node) {
        if (targets.contains(node)) return false;
        if (node->has_field(Field::Target)) targets.insert(node->target());
        const bool is_constant = node->is(Kind::True) || node->is(Kind::False) || node->is(Kind::None);
        const std::string_view name = is_constant ? name_of(node->kind) : python_name(node);
        if ((is_constant || node->is(Kind::Name)) && seen.insert(name).second) names.emplace_back(name);
        return true;
      });
    }
    return names;
  }

  Json loop(std::string_view kind, bool deterministic, bool terminating, const Node* statement) const {
    Json entry = Json::object({{"loopKind", kind}, {"deterministic", deterministic}, {"terminating", terminating}});
    Range range = statement->range;
    if (statement->is(Kind::FunctionDef)) {
      entry.add("ref", statement->text);
      range.begin = program_.source.line_range(program_.source.line_of(statement->name_at)).begin;
    }
    const std::string_view source = text_.text(range);
    entry.add("source", trim(source.substr(0, source.find('\n'))));
    return entry;
  }

  Json loops() const {
    Json all = Json::array();
    walk(program_.written, [&](const Node* node) {
      if (!node->is_statement()) return true;
      if (node->is(Kind::ClassDef)) return false;
      bool sums = false;
      bool tests_range = false;
      walk_header(node, [&](const Node* part) {
        sums |= part->is(Kind::Sum);
        tests_range |= part->op == Op::In && part->value()->is(Kind::InclusiveRange);
        return !node->is(Kind::FunctionDef);
      });
      if (sums || tests_range) all.push(loop(sums ? "algebraic_sum" : "basic_repeat", true, true, node));
      if (node->is(Kind::For)) all.push(loop("for_loop", true, true, node));
      if (node->is(Kind::While)) all.push(loop("while_loop", true, false, node));
      return true;
    });
    for (const FunctionReport& function : functions_) {
      if (function.node->has(kTemporal)) {
        all.push(loop("temporal", false, true, function.node));
      } else if (function.is_recursive) {
        all.push(loop("recursive", true, false, function.node));
      }
    }
    return all;
  }

  // An arrow's statement up to the arrow, or any other statement whole.
  std::string_view assigned_text(const Node* statement, const Node* first_target) const {
    if (first_target->range.begin <= statement->value()->range.begin) return text_.text(statement->range);
    const std::string_view before = text_.text({statement->range.begin, first_target->range.begin});
    return trim(before.substr(0, before.rfind("=>")));
  }

  Json cross_references() const {
    std::vector<std::string_view> order;
    std::unordered_map<std::string_view, std::vector<std::string>> entries;
    for (const Node* statement : program_.written->body()) {
      const bool has_one_target =
          statement->is(Kind::AugAssign) || (statement->is(Kind::AnnAssign) && statement->value());
      if (!has_one_target && !statement->is(Kind::Assign)) continue;
      const Nodes targets = has_one_target ? Nodes(&statement->slot(Field::Target), 1) : statement->targets();
      std::vector<std::string_view> names;
      for (Node* target : targets) {
        walk(target, [&](const Node* node) {
          if (node->is(Kind::Name)) names.push_back(python_name(node));
          return !node->is(Kind::Attribute) && !node->is(Kind::Subscript);
        });
      }
      const std::string quote =
          shortened(assigned_text(statement, targets[0]),
                    names.size() > limits::kNamesWithWholeQuote ? limits::kShortQuoteBytes : std::string::npos);
      for (const std::string_view name : names) {
        std::vector<std::string>& quotes = entries[name];
        if (quotes.empty()) order.push_back(name);
        quotes.push_back(quote);
      }
    }
    Json table = Json::object();
    for (const std::string_view name : order) table.add(std::string(name), entries[name]);
    return table;
  }

  const Program& program_;
  Normalised text_;
  std::vector<FunctionReport> functions_;
  std::unordered_set<std::uint32_t> aliased_;  // where `list` stands for `lst`
};

}  // namespace

Json cts(const Program& program, CrystalCache cache) { return Tables(program, cache).build(); }

}  // namespace eml::report
