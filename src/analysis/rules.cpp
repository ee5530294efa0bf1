#include "analysis/rules.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "analysis/bindings.h"
#include "base/limits.h"

namespace eml {
namespace {

constexpr std::size_t kTargetsBeforeStar = 255;
constexpr std::string_view kAsyncComprehension = "asynchronous comprehension outside of an asynchronous function";
constexpr const char* kLeavesExceptStar = "'break', 'continue' and 'return' cannot appear in an except* block";
constexpr auto kFutureFeatures =
    std::to_array<std::string_view>({"absolute_import", "annotations", "division", "generator_stop", "generators",
                                     "nested_scopes", "print_function", "unicode_literals", "with_statement"});

bool is_future_import(const Node* node) { return node->is(Kind::ImportFrom) && node->text == "__future__"; }

// What surrounds a node, up to the nearest function or class.
struct Context {
  bool in_function = false;
  bool is_async = false;
  bool is_generator = false;
  bool may_await = false;
  bool may_yield = false;
  bool in_loop = false;
  bool in_except_star = false;
  bool loop_is_outside_except_star = false;
  int blocks = 0;
  std::string_view place;  // in CPython's words, for an annotation, a type or a comprehension
};

std::string_view comprehension_noun(const Node* node) {
  if (node->is(Kind::GeneratorExp)) return "generator expression";
  return node->is(Kind::ListComp)  ? "list comprehension"
         : node->is(Kind::SetComp) ? "set comprehension"
                                   : "dict comprehension";
}

constexpr Context kInAnnotation{.place = "an annotation"};

bool is_in_type(const Context& context) { return context.place.starts_with('a') || context.place.starts_with("the "); }

std::string misplaced_await(const Context& context) {
  if (is_in_type(context)) return "await expression cannot be used within " + std::string(context.place);
  if (!context.place.empty()) return std::string(kAsyncComprehension);
  return context.in_function ? "'await' outside async function" : "'await' outside function";
}

std::string misplaced_yield(const Node* node, const Context& context) {
  if (is_in_type(context)) return "yield expression cannot be used within " + std::string(context.place);
  if (!context.place.empty()) return "'yield' inside " + std::string(context.place);
  return node->is(Kind::Yield) ? "'yield' outside function" : "'yield from' outside function";
}

class Rules {
 public:
  Rules(const Scopes& scopes, Diagnostics& diagnostics, const RuleOptions& options)
      : scopes_(scopes), diagnostics_(diagnostics), options_(options) {}

  void check(const Node* module) {
    prologue_ = module->body().first(future_prologue(module));
    visit_body(module, {.is_async = options_.allows_await, .may_await = options_.allows_await});
    for (const Symbol& symbol : scopes_.symbols()) {
      if (symbol.name != "__debug__") continue;
      for (const Reference& reference : symbol.references) {
        if (reference.access != Access::Read && reference.access != Access::Declare)
          refuse_debug(reference.node, reference.access == Access::Delete);
      }
    }
  }

 private:
  void report(const Node* node, std::string message, std::string in_python, Code code = Code::Compile) {
    diagnostics_.push_back({code, node->range, std::move(message), {}, {std::move(in_python), node->range}});
  }

  void refuse_debug(const Node* node, bool deletes = false) {
    if (node->text == "__debug__")
      report(node, "__debug__ cannot be assigned or deleted",
             deletes ? "cannot delete __debug__" : "cannot assign to __debug__");
  }

  void visit_body(const Node* owner, const Context& context) {
    const bool has_docstring = options_.keeps_docstrings && (options_.is_module || owner->is_definition());
    const std::string_view text = has_docstring && docstring_of(owner) ? docstring_of(owner)->text : "";
    const auto is_surrogate = [](char lead, char next) { return lead == '\xED' && (next & 0x20) != 0; };
    if (std::ranges::adjacent_find(text, is_surrogate) != text.end()) {
      report(docstring_of(owner), "a docstring cannot hold a lone surrogate", "");
    }
    visit_all(owner->body(), context);
  }

  void visit_all(Nodes nodes, const Context& context) {
    for (const Node* node : nodes) visit(node, context);
  }

  void visit_unpacking(Nodes items, const Context& context) {
    for (const Node* item : items) visit(item && item->is(Kind::Starred) ? item->value() : item, context);
  }

  void visit_target(const Node* target, const Context& context) {
    if (!target) return;
    if (target->is(Kind::Attribute)) refuse_debug(target);
    if (!target->is(Kind::Tuple) && !target->is(Kind::List)) {
      const std::size_t next = diagnostics_.size();
      visit(target, context);
      if (target->is(Kind::Starred))
        diagnostics_[next].python.message = "starred assignment target must be in a list or tuple";
      return;
    }
    bool has_star = false;
    for (std::size_t i = 0; i < target->count; ++i) {
      const Node* item = target->slots[i];
      if (item->is(Kind::Starred)) {
        if (std::exchange(has_star, true)) {
          report(item, "only one target can be starred", "multiple starred expressions in assignment");
          diagnostics_.back().python.range = target->range;
        }
        if (i > kTargetsBeforeStar)
          report(item, "too many targets come before the starred one",
                 "too many expressions in star-unpacking assignment");
        item = item->value();
      }
      visit_target(item, context);
    }
  }

  Context deeper(const Node* node, Context context, int blocks) {
    if (context.blocks <= limits::kBlockDepth && context.blocks + blocks > limits::kBlockDepth) {
      report(node, "loops, 'try' and 'with' are nested more than " + std::to_string(limits::kBlockDepth) + " deep",
             "too many statically nested blocks", Code::Limit);
    }
    context.blocks += blocks;
    return context;
  }

  void visit_keywords(Nodes keywords, const Context& context,
                      std::string_view if_repeated = "keyword argument repeated: ") {
    std::unordered_set<std::string_view> seen;
    for (const Node* keyword : keywords) {
      refuse_debug(keyword);
      if (keywords.size() > 1 && !keyword->text.empty() && !seen.insert(keyword->text).second) {
        report(keyword, "the keyword argument '" + std::string(keyword->text) + "' is repeated",
               std::string(if_repeated).append(keyword->text));
      }
      visit(keyword->value(), context);
    }
  }

  void visit_type_parameters(const Node* node) {
    bool has_default = false;
    for (const Node* param : node->type_params()) {
      if (has_default && !param->value())
        report(param, "a type parameter without a default follows one with a default",
               "non-default type parameter '" + std::string(param->text) + "' follows default type parameter");
      has_default |= param->value() != nullptr;
      const bool has_constraints = param->annotation() && param->annotation()->is(Kind::Tuple);
      visit_unpacking(param->children().first(1),
                      {.place = has_constraints ? "a TypeVar constraint" : "a TypeVar bound"});
      visit_unpacking(param->children().last(1), {.place = param->op == Op::Positional   ? "a TypeVar default"
                                                           : param->op == Op::VarKeyword ? "a ParamSpec default"
                                                                                         : "a TypeVarTuple default"});
    }
  }

  void visit_function(const Node* node, const Context& outer) {
    for (const Node* param : node->params()) {
      visit_unpacking(param->children().first(1), kInAnnotation);
      visit(param->value(), outer);
    }
    Context inner{
        .in_function = true, .is_async = node->has(kAsync), .may_await = node->has(kAsync), .may_yield = true};
    if (node->is(Kind::Lambda)) return visit(node->value(), inner);
    inner.is_generator = scopes_.scope_of(node)->is_generator;
    inner.blocks = inner.is_generator || inner.is_async ? 1 : 0;
    visit_all(node->decorators(), outer);
    visit_type_parameters(node);
    visit(node->annotation(), kInAnnotation);
    visit_body(node, inner);
  }

  void visit_class(const Node* node, const Context& outer) {
    const Context header = node->type_params().empty() ? outer : Context{.place = "the definition of a generic"};
    visit_all(node->decorators(), outer);
    visit_type_parameters(node);
    visit_unpacking(node->args(), header);
    visit_keywords(node->keywords(), header);
    visit_body(node, {});
  }

  void visit_comprehension(const Node* node, const Context& outer) {
    const bool is_lazy = node->is(Kind::GeneratorExp);
    Context inner{.may_await = outer.may_await || is_lazy,
                  .blocks = is_lazy ? 1 : outer.blocks,
                  .place = comprehension_noun(node)};
    for (const Node* generator : node->generators()) {
      visit(generator->iterable(), generator == node->generators().front() ? outer : inner);
      if (generator->has(kAsync)) {
        if (!inner.may_await) {
          report(generator, "an async comprehension belongs inside an 'async def'", std::string(kAsyncComprehension));
          diagnostics_.back().python.range = node->range;
        }
        inner = deeper(generator, inner, 1);
      }
      visit_target(generator->target(), inner);
      visit_all(generator->conditions(), inner);
    }
    if (node->is(Kind::DictComp)) visit(node->key(), inner);
    visit(node->value(), inner);
  }

  void visit_loop(const Node* node, const Context& outer) {
    if (node->is(Kind::For)) visit_target(node->target(), outer);
    visit(node->is(Kind::For) ? node->iterable() : node->test(), outer);
    Context inner = deeper(node, outer, 1);
    inner.in_loop = true;
    inner.loop_is_outside_except_star = false;
    visit_all(node->body(), inner);
    visit_all(node->orelse(), outer);
  }

  void visit_try(const Node* node, const Context& outer) {
    const Context guarded = deeper(node, outer, node->finally().empty() ? 0 : 1);
    visit_all(node->body(), deeper(node, guarded, node->handlers().empty() ? 0 : 1));
    for (const Node* handler : node->handlers()) {
      if (!handler->test() && handler != node->handlers().back())
        report(handler, "a bare 'except' must come last", "default 'except:' must be last");
      Context inner = deeper(handler, guarded, 2);
      if (node->has(kExceptStar)) inner.in_except_star = inner.loop_is_outside_except_star = true;
      visit(handler->test(), outer);
      visit_all(handler->body(), inner);
    }
    visit_all(node->orelse(), guarded);
    visit_all(node->finally(), guarded);
  }

  void check_jump(const Node* node, const Context& context) {
    const bool is_break = node->is(Kind::Break);
    const std::string word = is_break ? "'break'" : "'continue'";
    if (!context.in_loop) {
      const char* complaint = is_break ? "'break' outside loop" : "'continue' not properly in loop";
      report(node, word + " is outside a loop", context.in_except_star ? kLeavesExceptStar : complaint,
             is_break ? Code::BreakOutsideLoop : Code::ContinueOutsideLoop);
    } else if (context.loop_is_outside_except_star) {
      report(node, word + " cannot leave an 'except*' block", kLeavesExceptStar);
    }
  }

  void check_return(const Node* node, const Context& context) {
    if (!context.in_function) {
      report(node, "'return' is outside a function", "'return' outside function", Code::ReturnOutsideFunction);
    } else if (context.in_except_star) {
      report(node, "'return' cannot leave an 'except*' block", kLeavesExceptStar);
    } else if (node->value() && context.is_async && context.is_generator) {
      report(node, "an async generator cannot return a value", "'return' with value in async generator");
    }
  }

  void check_future(const Node* node) {
    if (std::ranges::find(prologue_, node) == prologue_.end())
      return report(node, "'from __future__' imports must open the file",
                    "from __future__ imports must occur at the beginning of the file");
    for (const Node* alias : node->children()) {
      if (std::ranges::find(kFutureFeatures, alias->text) == kFutureFeatures.end()) {
        report(alias, "'" + std::string(alias->text) + "' is not a supported future feature",
               alias->text == "braces" ? "not a chance"
                                       : "future feature " + std::string(alias->text) + " is not defined");
      }
    }
  }

  void visit(const Node* node, const Context& context) {
    if (!node || node->count == 0) {
      if (node && (node->is(Kind::Break) || node->is(Kind::Continue))) check_jump(node, context);
      return;
    }
    if (node->has(kAsync) && !node->is(Kind::FunctionDef) && !context.is_async) {
      report(node, "'async for' and 'async with' belong inside an 'async def'",
             node->is(Kind::For) ? "'async for' outside async function" : "'async with' outside async function");
    }
    switch (node->kind) {
      case Kind::FunctionDef:
      case Kind::Lambda: return visit_function(node, context);
      case Kind::ClassDef: return visit_class(node, context);
      case Kind::ListComp:
      case Kind::SetComp:
      case Kind::DictComp:
      case Kind::GeneratorExp: return visit_comprehension(node, context);
      case Kind::For:
      case Kind::While: return visit_loop(node, context);
      case Kind::Try: return visit_try(node, context);
      case Kind::With:
        visit_all(node->items(), context);
        return visit_all(node->body(), deeper(node, context, static_cast<int>(node->items().size())));
      case Kind::AnnAssign: visit(node->annotation(), kInAnnotation); [[fallthrough]];
      case Kind::WithItem:
      case Kind::AugAssign: visit_target(node->target(), context); return visit(node->value(), context);
      case Kind::Assign: visit(node->value(), context); [[fallthrough]];
      case Kind::Delete:
        for (const Node* target : node->targets()) visit_target(target, context);
        return;
      case Kind::TypeAlias: visit_type_parameters(node); return visit(node->value(), {.place = "a type alias"});
      case Kind::Tuple:
      case Kind::List:
      case Kind::Set: return visit_unpacking(node->children(), context);
      case Kind::Call:
        visit(node->callee(), context);
        visit_unpacking(node->args(), context);
        if (!node->keywords().empty()) visit_keywords(node->keywords(), context);
        return;
      case Kind::Starred:
        report(node, "a starred expression belongs in a list, tuple, set or call", "can't use starred expression here");
        break;
      case Kind::Return: check_return(node, context); break;
      case Kind::Match: check_patterns(node, diagnostics_); break;
      case Kind::MatchClass:
        visit_all(node->args(), context);
        return visit_keywords(node->keywords(), context, "attribute name repeated in class pattern: ");
      case Kind::ImportFrom:
        if (is_future_import(node)) check_future(node);
        return;
      case Kind::Await:
        if (!context.may_await) report(node, "'await' belongs inside an 'async def'", misplaced_await(context));
        break;
      case Kind::YieldFrom:
        if (context.is_async && context.in_function)
          report(node, "'yield from' is not allowed in an 'async def'", "'yield from' inside async function");
        [[fallthrough]];
      case Kind::Yield:
        if (!context.may_yield)
          report(node, "'yield' belongs directly in a function's body", misplaced_yield(node, context));
        break;
      default: break;
    }
    visit_all(node->children(), context);
  }

  const Scopes& scopes_;
  Diagnostics& diagnostics_;
  RuleOptions options_;
  Nodes prologue_;
};

}  // namespace

std::size_t future_prologue(const Node* module) {
  const Nodes body = module->body();
  const std::size_t first = docstring_of(module) ? 1 : 0;
  std::size_t end = first;
  while (end < body.size() && is_future_import(body[end])) ++end;
  return end > first ? end : 0;
}

void check_rules(Node* module, const Scopes& scopes, Diagnostics& diagnostics, const RuleOptions& options) {
  Rules(scopes, diagnostics, options).check(module);
}

}  // namespace eml
