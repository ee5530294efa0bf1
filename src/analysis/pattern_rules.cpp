// What CPython refuses in the patterns of a `match`.
#include <cstdlib>
#include <optional>
#include <set>
#include <tuple>

#include "analysis/rules.h"
#include "base/text.h"
#include "syntax/characters.h"
#include "syntax/literals.h"

namespace eml {
namespace {

using Captures = std::set<std::string_view>;
// Literals that are equal in Python, such as 1, 1.0 and True, have one Key.
using Key = std::tuple<Kind, std::string_view, long double, long double>;

std::optional<Key> key_of(const Node* node) {
  switch (node->kind) {
    case Kind::Attribute: return std::nullopt;
    case Kind::True: return Key{Kind::Float, "", 1, 0};
    case Kind::False: return Key{Kind::Float, "", 0, 0};
    case Kind::Float: return Key{Kind::Float, "", float_value(node), 0};
    case Kind::Imaginary: return Key{Kind::Float, "", 0, float_value(node)};
    case Kind::Integer: {
      constexpr long double kExact = 1e19L;
      const IntegerValue integer = integer_value(node);
      long double value = 0;
      for (const char digit : integer.digits) value = value * integer.base + digit_value(digit);
      return Key{Kind::Float, value < kExact ? "" : node->text, value, 0};
    }
    case Kind::UnaryOp: {
      const auto [kind, text, real, imaginary] = *key_of(node->value());
      return Key{kind, text, -real, -imaginary};
    }
    case Kind::BinOp: {
      const auto [kind, text, real, zero] = *key_of(node->left());
      return Key{kind, text, real, float_value(node->right()) * (node->op == Op::Add ? 1 : -1)};
    }
    default: return Key{node->kind, node->text, 0, 0};
  }
}

// Close to the key's repr.
std::string spelling_of_key(const Node* node) {
  if (node->is(Kind::UnaryOp)) return "-" + spelling_of_key(node->value());
  if (node->is(Kind::BinOp)) {
    return "(" + spelling_of_key(node->left()) + std::string(spelling_of(node->op)) + spelling_of_key(node->right()) +
           ")";
  }
  if (node->is(Kind::String) || node->is(Kind::Bytes))
    return (node->is(Kind::Bytes) ? "b" : "") + in_quotes(node->text);
  return std::string(node->text.empty() ? name_of(node->kind) : node->text);
}

class PatternRules {
 public:
  explicit PatternRules(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  void check(const Node* pattern, bool may_match_anything, Captures& captures) {
    if (!pattern) return;
    switch (pattern->kind) {
      case Kind::MatchValue:
      case Kind::MatchSingleton: return;
      case Kind::MatchOr: return check_alternatives(pattern, may_match_anything, captures);
      case Kind::MatchAs:
        if (!pattern->pattern() && !may_match_anything) {
          report(pattern, "this pattern matches anything, so the patterns after it can never match",
                 (pattern->target() ? "name capture " + in_quotes(pattern->target()->text) : "wildcard") +
                     " makes remaining patterns unreachable");
        }
        check(pattern->pattern(), may_match_anything, captures);
        break;
      case Kind::MatchSequence: {
        int stars = 0;
        for (const Node* item : pattern->children()) {
          if (item->is(Kind::MatchStar) && ++stars == 2)
            report(item, "a sequence pattern can have only one starred name",
                   "multiple starred names in sequence pattern");
          check(item, true, captures);
        }
        return;
      }
      case Kind::MatchMapping: {
        std::set<Key> keys;
        for (const Node* item : pattern->items()) {
          const std::optional<Key> key = key_of(item->key());
          if (key && !keys.insert(*key).second) {
            report(item->key(), "this key is repeated in the pattern",
                   "mapping pattern checks duplicate key (" + spelling_of_key(item->key()) + ")");
            diagnostics_.back().python.range = pattern->range;
          }
          check(item->value(), true, captures);
        }
        break;
      }
      case Kind::MatchClass:
        for (const Node* argument : pattern->args()) check(argument, true, captures);
        for (const Node* keyword : pattern->keywords()) check(keyword->value(), true, captures);
        return;
      default: break;
    }
    if (pattern->target()) capture(pattern->target(), pattern->target()->text, captures);
  }

 private:
  void report(const Node* node, std::string message, std::string in_python) {
    diagnostics_.push_back({Code::Compile, node->range, std::move(message), {}, {std::move(in_python), node->range}});
  }

  void capture(const Node* node, std::string_view name, Captures& captures) {
    if (!captures.insert(name).second)
      report(node, "the pattern binds '" + std::string(name) + "' twice",
             "multiple assignments to name " + in_quotes(name) + " in pattern");
  }

  void check_alternatives(const Node* pattern, bool may_match_anything, Captures& captures) {
    std::optional<Captures> first;
    for (const Node* alternative : pattern->children()) {
      Captures own;
      check(alternative, may_match_anything && alternative == pattern->children().back(), own);
      if (!first) first = own;
      if (own != *first)
        report(alternative, "every alternative of a pattern must bind the same names",
               "alternative patterns bind different names");
    }
    for (const std::string_view name : *first) capture(pattern, name, captures);
  }

  Diagnostics& diagnostics_;
};

}  // namespace

void check_patterns(const Node* match, Diagnostics& diagnostics) {
  for (const Node* option : match->cases()) {
    Captures captures;
    PatternRules(diagnostics).check(option->pattern(), option->test() || option == match->cases().back(), captures);
  }
}

}  // namespace eml
