#include "tools/report/ast.h"

#include <algorithm>

#include "analysis/decorators.h"
#include "syntax/characters.h"
#include "syntax/literals.h"
#include "tools/report/normalised.h"

namespace eml::report {
namespace {

// What JSON calls each Field, for the nodes that EML 1.0 does not have. A name that ends in "[]" holds a list.
constexpr auto kFieldNames = std::to_array<std::string_view>(
    {"annotation",   "args[]",       "body[]",        "callee",     "cases[]",      "cause",      "comparisons[]",
     "conditions[]", "decorators[]", "finallyBody[]", "format",     "generators[]", "handlers[]", "index",
     "items[]",      "iterable",     "key",           "keywords[]", "left",         "lower",      "orelse[]",
     "params[]",     "pattern",      "remarks[]",     "right",      "step",         "target",     "targets[]",
     "test",         "typeParams[]", "upper",         "value"});
static_assert(kFieldNames.size() == static_cast<std::size_t>(Field::Value) + 1);

std::string_view operator_text(Op op) {
  switch (op) {
    case Op::PositionalOnly: return "positionalOnly";
    case Op::Positional: return "positional";
    case Op::KeywordOnly: return "keywordOnly";
    default: return spelling_of(op);
  }
}

bool has_block(const Node* node) { return node->has_field(Field::Body) || node->is(Kind::Match); }

class AstWriter {
 public:
  // Without `text` there are no spans, and absent fields are null: that is the form that is hashed.
  AstWriter(const Program& program, const Normalised* text, bool is_resolved)
      : program_(program), text_(text), is_resolved_(is_resolved) {}

  Json list(Nodes nodes) {
    Json items = Json::array();
    for (const Node* node : nodes) items.push(write(node));
    return items;
  }

  Json write(const Node* node) {
    Json json = Json::object();
    node->is_statement() ? statement(json, node) : expression(json, node);
    if (text_ && node->is_statement()) json.add("span", text_->span({node->range.begin, span_end(node)}));
    return json;
  }

 private:
  // A statement with a block runs on to the next token.
  std::uint32_t span_end(const Node* node) {
    if (!has_block(node)) return node->range.end;
    if (last_gap_.begin != node->range.end) {
      const std::string& text = program_.source.text();
      std::size_t at = text.find_first_not_of(" \t\f\n", node->range.end);
      while (at != std::string::npos && text[at] == '#') at = text.find_first_not_of(" \t\f\n", text.find('\n', at));
      last_gap_ = {node->range.end, static_cast<std::uint32_t>(std::min(at, text.size()))};
    }
    return last_gap_.end;
  }

  static Json& typed(Json& json, std::string_view type) { return json.add("type", type); }

  void add(Json& json, const char* key, const Node* node) {
    if (node) json.add(key, write(node));
  }
  void add_any(Json& json, const char* key, Nodes nodes) {
    if (!nodes.empty()) json.add(key, list(nodes));
  }
  void add_nullable(Json& json, const char* key, Json value) const {
    if (!value.is_null() || !text_) json.add(key, std::move(value));
  }
  void add_nullable(Json& json, const char* key, const Node* node) {
    add_nullable(json, key, node ? write(node) : Json());
  }
  static void add_flag(Json& json, const char* key, bool flag) {
    if (flag) json.add(key, true);
  }

  // Any node, by the names of its kind and its fields.
  void generic(Json& json, const Node* node) {
    typed(json, name_of(node->kind));
    if (node->is(Kind::Bytes)) {
      std::string characters;
      for (const char byte : node->text) append_character(characters, static_cast<unsigned char>(byte));
      json.add("value", characters);
    } else if (!node->text.empty() && !node->is(Kind::FormattedValue)) {
      json.add(node->is(Kind::Imaginary) ? "raw" : "name", node->text);
    }
    if (node->op != Op::None) json.add("op", operator_text(node->op));
    add_flag(json, "isAsync", node->has(kAsync));
    bool has_fields = false;
    for (std::size_t i = 0; i < kFieldNames.size(); ++i) {
      const auto field = static_cast<Field>(i);
      if (!node->has_field(field)) continue;
      has_fields = true;
      const std::string_view name = kFieldNames[i];
      if (name.ends_with("[]")) {
        json.add(std::string(name.substr(0, name.size() - 2)), list(node->list(field)));
      } else if (node->slot(field)) {
        json.add(std::string(name), write(node->slot(field)));
      }
    }
    if (!has_fields) add_any(json, "elements", node->children());
  }

  void statement(Json& json, const Node* node) {
    switch (node->kind) {
      case Kind::Overlay:
      case Kind::AugAssign:
        add(typed(json, node->is(Kind::Overlay) ? "OverlayAssign" : "AugmentedAssign"), "target", node->target());
        return add(json.add("op", spelling_of(node->op)), "value", node->value());
      case Kind::Assign:
        add(typed(json, "Assignment"), "target", node->targets()[0]);
        add(json, "value", node->value());
        json.add("declares", node->has(is_resolved_ ? kDeclares : kNotation));
        return add_any(json, "moreTargets", node->targets().subspan(1));
      case Kind::Output:
        add(typed(json, "Output"), "value", node->value());
        return add_nullable(json, "end", node->right());
      case Kind::Expr: return add(typed(json, "ExpressionStatement"), "expression", node->value());
      case Kind::FunctionDef: return function(json, node);
      case Kind::ClassDef:
        typed(json, "ClassDef").add("name", node->text).add("body", list(node->body()));
        add_any(json, "bases", node->args());
        add_any(json, "keywords", node->keywords());
        if (!node->decorators().empty()) json.add("decorators", decorators(node));
        return add_any(json, "typeParams", node->type_params());
      case Kind::Raise: add(typed(json, "Raise"), "exception", node->value()); return add(json, "cause", node->cause());
      case Kind::If:
        add(typed(json, "If"), "test", node->test());
        json.add("body", list(node->body())).add("orelse", list(node->orelse()));
        return;
      case Kind::While: add(typed(json, "While"), "test", node->test()); break;
      case Kind::For:
        add(typed(json, "ForIn"), "target", node->target());
        add(json, "iterable", node->iterable());
        break;
      case Kind::With:
        add(typed(json, "With"), "contextExpr", node->items()[0]->value());
        add_nullable(json, "target", node->items()[0]->target());
        add_any(json, "moreItems", node->items().subspan(1));
        break;
      case Kind::Try:
        typed(json, "Try").add("body", list(node->body())).add("handlers", list(node->handlers()));
        json.add("finallyBody", list(node->finally()));
        add_any(json, "orelse", node->orelse());
        return add_flag(json, "isStar", node->has(kExceptStar));
      case Kind::Import:
        typed(json, "Import").add("module", node->slots[0]->text);
        if (node->count > 1 || node->slots[0]->has(kRenamed)) json.add("elements", list(node->children()));
        return;
      default: return generic(json, node);
    }
    json.add("body", list(node->body()));
    if (node->has_field(Field::Orelse)) add_any(json, "orelse", node->orelse());
    add_flag(json, "isAsync", node->has(kAsync));
  }

  void function(Json& json, const Node* node) {
    typed(json, "FunctionDef").add("name", node->text).add("params", list(node->params()));
    json.add("decorators", decorators(node)).add("body", list(node->body()));
    std::uint32_t temperature = 0;
    if (program_.dialect == Dialect::Eml) {
      for (Node* decorator : node->decorators()) temperature |= notation_of(decorator);
    }
    add_nullable(json, "temperature",
                 (temperature & kCold) != 0  ? Json("cold")
                 : (temperature & kHot) != 0 ? Json("hot")
                                             : Json());
    json.add("isAsync", node->has(kAsync));
    add(json, "returns", node->annotation());
    add_any(json, "typeParams", node->type_params());
  }

  Json decorators(const Node* definition) {
    Json all = Json::array();
    for (Node* decorator : definition->decorators()) {
      Json json = Json::object({{"type", "Decorator"}});
      const Node* name = bare_name(decorator);
      name ? json.add("name", name->text) : json.add("expression", write(decorator));
      if (name && name != decorator) {
        Json args = Json::array();
        for (const Node* value : decorator->args()) args.push(Json::object({{"value", write(value)}}));
        for (const Node* keyword : decorator->keywords()) {
          args.push(Json::object({{"name", keyword->text}, {"value", write(keyword->value())}}));
        }
        json.add("args", std::move(args));
      }
      all.push(std::move(json));
    }
    return all;
  }

  void operation(Json& json, std::string_view type, Op op, Json left, const Node* right) {
    add(typed(json, type).add("op", spelling_of(op)).add("left", std::move(left)), "right", right);
  }

  void compare(Json& json, const Node* node) {
    const Node* only = node->comparisons()[0];
    if (node->comparisons().size() > 1) return generic(json, node);
    if (only->op != Op::In) return operation(json, "Comparison", only->op, write(node->left()), only->value());
    add(typed(json, "Membership"), "element", node->left());
    add(json, "collection", only->value());
  }

  void logical(Json& json, const Node* node) {
    json = write(node->slots[0]);
    for (const Node* operand : node->children().subspan(1)) {
      Json outer = Json::object();
      operation(outer, "Logical", node->op, std::move(json), operand);
      json = std::move(outer);
    }
  }

  void comprehension(Json& json, const Node* node) {
    const Node* generator = node->generators()[0];
    if (node->generators().size() > 1 || generator->conditions().size() > 1 || generator->has(kAsync)) {
      generic(json, node);
      json.set("type", node->is(Kind::Sum) ? "GeneralSum" : "GeneralListComp");
      return;
    }
    const Node* condition = generator->conditions().empty() ? nullptr : generator->conditions()[0];
    add(typed(json, name_of(node->kind)), "expr", node->value());
    add(json, "iterator", generator->target());
    add(json, node->is(Kind::Sum) ? "range" : "iterable", generator->iterable());
    node->is(Kind::Sum) ? add(json, "condition", condition) : add_nullable(json, "condition", condition);
  }

  void handler(Json& json, const Node* node) {
    const Node* type = node->test();
    const bool is_named = type && type->is(Kind::Name);
    add_nullable(typed(json, "ExceptHandler"), "exceptionType", is_named ? Json(type->text) : Json());
    add_nullable(json, "name", node->target() ? Json(node->target()->text) : Json());
    json.add("body", list(node->body()));
    if (!is_named) add(json, "exception", type);
  }

  void expression(Json& json, const Node* node) {
    if (const Node* number = number_literal(node)) {
      typed(json, "NumberLiteral").add("raw", (number == node ? "" : "-") + std::string(number->text));
      json.add("value", number == node ? number_value(number) : -number_value(number));
      return;
    }
    switch (node->kind) {
      case Kind::Name:
      case Kind::Param:
        typed(json, "Identifier").add("name", node->text);
        if (node->is(Kind::Name)) return;
        if (node->op != Op::Positional) json.add("kind", operator_text(node->op));
        add(json, "annotation", node->annotation());
        return add(json, "default", node->value());
      case Kind::True:
      case Kind::False:
      case Kind::None: typed(json, "Identifier").add("name", name_of(node->kind)); return;
      case Kind::String: typed(json, "StringLiteral").add("value", node->text); return;
      case Kind::BinOp:
        if (!node->has(kNotation)) return operation(json, "Binary", node->op, write(node->left()), node->right());
        add(typed(json, "Power"), "base", node->left());
        return add(json, "exponent", node->right());
      case Kind::Compare: return compare(json, node);
      case Kind::Comparison: return add(json.add("op", spelling_of(node->op)), "right", node->value());
      case Kind::BoolOp: return logical(json, node);
      case Kind::UnaryOp:
        node->op == Op::Not ? typed(json, "Not") : typed(json, "Unary").add("op", spelling_of(node->op));
        return add(json, "operand", node->value());
      case Kind::IfExp:
        add(typed(json, "Conditional"), "test", node->test());
        add(json, "consequent", node->left());
        return add(json, "alternate", node->right());
      case Kind::Await: return add(typed(json, "Await"), "argument", node->value());
      case Kind::Call:
        add(typed(json, "Call"), "callee", node->callee());
        return add_any(json.add("args", list(node->args())), "keywords", node->keywords());
      case Kind::Attribute:
        add(typed(json, "Attribute"), "object", node->value());
        json.add("attr", node->text);
        return;
      case Kind::Subscript:
        add(typed(json, "Subscript"), "object", node->value());
        return add(json, "index", node->index());
      case Kind::Slice:
        add_nullable(typed(json, "Slice"), "start", node->lower());
        add_nullable(json, "stop", node->upper());
        return add(json, "step", node->step());
      case Kind::List:
      case Kind::Tuple:
      case Kind::Set: typed(json, name_of(node->kind)).add("elements", list(node->children())); return;
      case Kind::Dict: typed(json, "Dict").add("entries", list(node->children())); return;
      case Kind::DictItem: add(json, "key", node->key()); return add(json, "value", node->value());
      case Kind::ListComp:
      case Kind::Sum: return comprehension(json, node);
      case Kind::InclusiveRange:
        add(typed(json, "Range"), "start", node->lower());
        add(json, "end", node->upper());
        return add_flag(json, "inclusiveEnd", true);
      case Kind::Matrix: return add(typed(json, "Matrix"), "data", node->value());
      case Kind::Transpose: return add(typed(json, "Transpose"), "operand", node->value());
      case Kind::ExceptHandler: return handler(json, node);
      default: return generic(json, node);
    }
  }

  const Program& program_;
  const Normalised* text_;
  bool is_resolved_;
  Range last_gap_;  // after the last block, where every `elif` of a chain ends
};

Json ast_of(const Program& program, const Node* module, bool is_resolved) {
  const Normalised text(program);
  Json root = Json::object({{"type", "Program"}});
  root.add("body", AstWriter(program, &text, is_resolved).list(program.parsed ? module->body() : Nodes{}));
  return root;
}

}  // namespace

Json unresolved_ast(const Program& program) { return ast_of(program, program.module, false); }
Json resolved_ast(const Program& program) { return ast_of(program, program.written, true); }

Json logic_of(const Program& program, const Node* function) {
  AstWriter writer(program, nullptr, true);
  Json logic = Json::object();
  logic.add("body", writer.list(function->body())).add("params", writer.list(function->params()));
  return logic;
}

}  // namespace eml::report
