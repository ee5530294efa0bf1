#include "library/language/ast_export.h"

#include <algorithm>

#include "base/text.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"
#include "syntax/characters.h"
#include "syntax/literals.h"
#include "translate/translate.h"
#include "vm/compiler/annotation_text.h"

namespace eml::rt::ast {
namespace {

constexpr std::string_view kBlanks = " \t\f\\\n";

Ref identifier(std::string_view text) { return text.empty() ? none() : share_str(make_str(text).as<Str>()); }
Ref identifier(const Node* name) { return name != nullptr ? identifier(name->text) : none(); }
Ref shared(Class which) { return info_of(which).only; }

// What follows `# type:` in a comment.
std::optional<std::string_view> type_in(std::string_view comment) {
  const auto skip_blanks = [&] { comment.remove_prefix(std::min(comment.find_first_not_of(" \t"), comment.size())); };
  comment.remove_prefix(1);
  skip_blanks();
  if (!comment.starts_with("type:")) return std::nullopt;
  comment.remove_prefix(std::string_view("type:").size());
  skip_blanks();
  return comment;
}

// What follows `ignore` in a type comment that is one.
std::optional<std::string_view> ignore_tag(std::string_view type) {
  if (!type.starts_with("ignore")) return std::nullopt;
  type.remove_prefix(std::string_view("ignore").size());
  const bool is_word = type.empty() || type[0] == '_' || (is_ascii(type[0]) && !is_ascii_name_character(type[0]));
  return is_word ? std::optional(type) : std::nullopt;
}

// A failure makes an empty Ref, which every parent passes on.
class Exporter {
 public:
  Exporter(const Program& program, const ExportOptions& options)
      : source_(program.source), layout_(program.layout), options_(options) {}

  Ref module(const Node* node) {
    const Nodes body = node->body();
    switch (options_.form) {
      case Class::Expression: return make(Class::Expression, {}, {expression(body[0]->value())});
      case Class::FunctionType:
        return make(Class::FunctionType, {}, {expressions(body[0]->value()->children()), expression(body[1]->value())});
      case Class::Interactive: return make(Class::Interactive, {}, {block(body)});
      default: return make(Class::Module, {}, {documented_block(body), type_ignores()});
    }
  }

 private:
  Ref make(Class which, Range range, std::initializer_list<Ref> values) {
    const ClassInfo& info = info_of(which);
    EML_ASSERT(values.size() == info.fields.size());
    if (!std::ranges::all_of(values, [](const Ref& value) { return static_cast<bool>(value); })) return {};
    Ref object = EML_TRY(construct_object(info.type.as<Type>(), {}));
    for (size_t i = 0; i < values.size(); ++i) store_own_attribute(object, info.fields[i].name, values.begin()[i]);
    if (!info.has_positions) return object;
    Str* const* name = position_names().data();
    for (const uint32_t offset : {range.begin, range.end}) {
      if (offset < line_range_.begin || offset > line_range_.end) {
        line_ = source_.line_of(offset);
        line_range_ = source_.line_range(line_);
      }
      store_own_attribute(object, *name++, Value::small(line_));
      store_own_attribute(object, *name++, Value::small(offset - line_range_.begin));
    }
    return object;
  }

  static Ref each(Nodes nodes, FunctionRef<Ref(const Node*)> convert) {
    Ref list = make_list();
    list_reserve(list.as<List>(), nodes.size());
    for (const Node* node : nodes) list_append(list.as<List>(), EML_TRY(convert(node)));
    return list;
  }
  Ref each(Nodes nodes, Ref (Exporter::*convert)(const Node*)) {
    return each(nodes, [&](const Node* node) { return (this->*convert)(node); });
  }

  Ref block(Nodes nodes) { return each(nodes, &Exporter::statement); }
  Ref expressions(Nodes nodes, Class context = Class::Load) {
    return each(nodes, [&](const Node* node) { return expression(node, context); });
  }
  Ref values_of(Nodes nodes, Field field) {
    return each(nodes, [&](const Node* node) { return expression(node->slot(field)); });
  }
  static Ref names_of(Nodes nodes) {
    return each(nodes, [](const Node* node) { return identifier(node); });
  }

  Ref documented_block(Nodes nodes) {
    const bool has_docstring = !nodes.empty() && nodes[0]->is(Kind::Expr) && nodes[0]->value()->is(Kind::String);
    if (!has_docstring || !options_.is_optimized || options_.optimize < 2) return block(nodes);
    if (nodes.size() > 1) return block(nodes.subspan(1));
    const uint32_t begin = nodes[0]->range.begin;
    return each(nodes, [&](const Node* /*docstring*/) { return make(Class::Pass, {begin, begin + 4}, {}); });
  }

  Ref type_ignores() {
    Ref list = make_list();
    if (!options_.has_type_comments) return list;
    for (const Range comment : layout_.comments) {
      const std::optional<std::string_view> type = type_in(source_.text(comment));
      const std::optional<std::string_view> tag = type ? ignore_tag(*type) : std::nullopt;
      if (!tag) continue;
      list_append(list.as<List>(),
                  EML_TRY(make(Class::TypeIgnore, {}, {make_int(source_.line_of(comment.begin)), make_str(*tag)})));
    }
    return list;
  }

  // The type comment that follows `offset`, with only these characters between them; or None.
  Ref type_comment(uint32_t offset, std::string_view between = " \t") {
    if (!options_.has_type_comments) return none();
    const auto comment = std::ranges::lower_bound(layout_.comments, offset, {}, &Range::begin);
    if (comment == layout_.comments.end() || source_.text().find_first_not_of(between, offset) != comment->begin) {
      return none();
    }
    const std::optional<std::string_view> type = type_in(source_.text(*comment));
    return type && !ignore_tag(*type) ? make_str(*type) : none();
  }

  Ref header_comment(const Node* node) {
    if (!options_.has_type_comments) return none();
    const uint32_t colon = std::ranges::lower_bound(layout_.colons, node->body()[0]->range.begin)[-1];
    return type_comment(colon + 1, node->is(Kind::FunctionDef) ? " \t\n" : " \t");
  }

  // From the keyword, where our range starts at the first decorator.
  Range definition_range(const Node* node) const {
    const auto word_before = [&](size_t offset, std::string_view word) {
      return static_cast<uint32_t>(source_.text().find_last_not_of(kBlanks, offset - 1) + 1 - word.size());
    };
    const uint32_t keyword = word_before(node->name_at, node->is(Kind::ClassDef) ? "class" : "def");
    return {node->has(kAsync) ? word_before(keyword, "async") : keyword, node->range.end};
  }

  Ref parameter(const Node* node) {
    if (node == nullptr) return none();
    uint32_t end = written_name(source_.text(), node->name_at, Dialect::Python).end;
    if (node->annotation() != nullptr) end = node->value() != nullptr ? end_before_default(node) : node->range.end;
    return make(Class::arg, {node->range.begin, end},
                {identifier(node), expression(node->annotation()), type_comment(node->range.end, " \t,\n")});
  }

  // The end of a parameter's annotation, with any parentheses around that.
  uint32_t end_before_default(const Node* node) const {
    const std::string& text = source_.text();
    uint32_t end = node->annotation()->range.end;
    for (size_t at = end; text[at] != '='; ++at) {
      if (text[at] == '#') at = text.find('\n', at);
      if (text[at] == ')') end = at + 1;
    }
    return end;
  }

  Ref parameters(Nodes all) {
    const auto of_kind = [&](Op op) { return Nodes(std::ranges::equal_range(all, op, {}, &Node::op)); };
    const auto only = [&](Op op) { return parameter(of_kind(op).empty() ? nullptr : of_kind(op)[0]); };
    Nodes defaulted = all.first(of_kind(Op::PositionalOnly).size() + of_kind(Op::Positional).size());
    while (!defaulted.empty() && defaulted[0]->value() == nullptr) defaulted = defaulted.subspan(1);
    return make(
        Class::arguments, {},
        {each(of_kind(Op::PositionalOnly), &Exporter::parameter), each(of_kind(Op::Positional), &Exporter::parameter),
         only(Op::VarPositional), each(of_kind(Op::KeywordOnly), &Exporter::parameter),
         values_of(of_kind(Op::KeywordOnly), Field::Value), only(Op::VarKeyword), values_of(defaulted, Field::Value)});
  }

  Ref type_parameter(const Node* node) {
    if (node->op == Op::Positional) {
      return make(Class::TypeVar, node->range,
                  {identifier(node), expression(node->annotation()), expression(node->value())});
    }
    const bool is_mapping = node->op == Op::VarKeyword;
    const auto star = static_cast<uint32_t>(source_.text().rfind('*', node->range.begin));
    return make(is_mapping ? Class::ParamSpec : Class::TypeVarTuple, {star - (is_mapping ? 1 : 0), node->range.end},
                {identifier(node), expression(node->value())});
  }

  Ref type_parameters(const Node* node) { return each(node->type_params(), &Exporter::type_parameter); }
  Ref parts(Nodes nodes) { return each(nodes, &Exporter::part); }

  Ref part(const Node* node) {
    const Range range = node->range;
    switch (node->kind) {
      case Kind::Keyword: return make(Class::keyword, range, {identifier(node), expression(node->value())});
      case Kind::Alias:
        return make(Class::alias, range,
                    {identifier(node), identifier(node->has(kRenamed) ? node->target() : nullptr)});
      case Kind::WithItem:
        return make(Class::withitem, {}, {expression(node->value()), expression(node->target(), Class::Store)});
      case Kind::ExceptHandler:
        return make(Class::ExceptHandler, range,
                    {expression(node->test()), identifier(node->target()), block(node->body())});
      case Kind::MatchCase:
        return make(Class::match_case, {}, {pattern(node->pattern()), expression(node->test()), block(node->body())});
      default:
        return make(Class::comprehension, {},
                    {expression(node->target(), Class::Store), expression(node->iterable()),
                     expressions(node->conditions()), make_int(node->has(kAsync) ? 1 : 0)});
    }
  }

  Ref compound_statement(const Node* node) {
    const Range range = node->range;
    const bool is_async = node->has(kAsync);
    switch (node->kind) {
      case Kind::FunctionDef:
        return make(is_async ? Class::AsyncFunctionDef : Class::FunctionDef, definition_range(node),
                    {identifier(node), parameters(node->params()), documented_block(node->body()),
                     expressions(node->decorators()), expression(node->annotation()), header_comment(node),
                     type_parameters(node)});
      case Kind::ClassDef:
        return make(Class::ClassDef, definition_range(node),
                    {identifier(node), expressions(node->args()), parts(node->keywords()),
                     documented_block(node->body()), expressions(node->decorators()), type_parameters(node)});
      case Kind::For:
        return make(is_async ? Class::AsyncFor : Class::For, range,
                    {expression(node->target(), Class::Store), expression(node->iterable()), block(node->body()),
                     block(node->orelse()), header_comment(node)});
      case Kind::While:
      case Kind::If:
        return make(node->is(Kind::If) ? Class::If : Class::While, range,
                    {expression(node->test()), block(node->body()), block(node->orelse())});
      case Kind::With:
        return make(is_async ? Class::AsyncWith : Class::With, range,
                    {parts(node->items()), block(node->body()), header_comment(node)});
      case Kind::Match: return make(Class::Match, range, {expression(node->value()), parts(node->cases())});
      default:
        return make(node->has(kExceptStar) ? Class::TryStar : Class::Try, range,
                    {block(node->body()), parts(node->handlers()), block(node->orelse()), block(node->finally())});
    }
  }

  Ref statement(const Node* node) {
    const Range range = node->range;
    switch (node->kind) {
      case Kind::Return: return make(Class::Return, range, {expression(node->value())});
      case Kind::Delete: return make(Class::Delete, range, {expressions(node->targets(), Class::Del)});
      case Kind::Assign: {
        const Ref comment = type_comment(range.end);
        const uint32_t end = comment->is_none() ? range.end : source_.line_range(source_.line_of(range.end)).end;
        return make(Class::Assign, {range.begin, end},
                    {expressions(node->targets(), Class::Store), expression(node->value()), comment});
      }
      case Kind::TypeAlias:
        return make(Class::TypeAlias, range,
                    {expression(node->target(), Class::Store), type_parameters(node), expression(node->value())});
      case Kind::AugAssign:
        return make(Class::AugAssign, range,
                    {expression(node->target(), Class::Store), shared(class_of(node->op)), expression(node->value())});
      case Kind::AnnAssign:
        return make(
            Class::AnnAssign, range,
            {expression(node->target(), Class::Store), expression(node->annotation()), expression(node->value()),
             make_int(node->target()->is(Kind::Name) && !node->target()->has(kParenthesized) ? 1 : 0)});
      case Kind::Raise: return make(Class::Raise, range, {expression(node->value()), expression(node->cause())});
      case Kind::Assert: return make(Class::Assert, range, {expression(node->test()), expression(node->value())});
      case Kind::Import: return make(Class::Import, range, {parts(node->children())});
      case Kind::ImportFrom: {
        const size_t level = std::min(node->text.find_first_not_of('.'), node->text.size());
        return make(
            Class::ImportFrom, range,
            {identifier(node->text.substr(level)), parts(node->children()), make_int(static_cast<int64_t>(level))});
      }
      case Kind::Global: return make(Class::Global, range, {names_of(node->children())});
      case Kind::Nonlocal: return make(Class::Nonlocal, range, {names_of(node->children())});
      case Kind::Expr: return make(Class::Expr, range, {expression(node->value())});
      case Kind::Pass: return make(Class::Pass, range, {});
      case Kind::Break: return make(Class::Break, range, {});
      case Kind::Continue: return make(Class::Continue, range, {});
      default: return compound_statement(node);
    }
  }

  Ref patterns(Nodes nodes) { return each(nodes, &Exporter::pattern); }
  Ref patterns_in(Nodes items) {
    return each(items, [&](const Node* item) { return pattern(item->value()); });
  }

  Ref pattern(const Node* node) {
    if (node == nullptr) return none();
    const Range range = node->range;
    switch (node->kind) {
      case Kind::MatchValue: return make(Class::MatchValue, range, {expression(node->value())});
      case Kind::MatchSingleton: return make(Class::MatchSingleton, range, {vm::literal_value(node->value())});
      case Kind::MatchSequence: return make(Class::MatchSequence, range, {patterns(node->children())});
      case Kind::MatchOr: return make(Class::MatchOr, range, {patterns(node->children())});
      case Kind::MatchMapping:
        return make(Class::MatchMapping, range,
                    {values_of(node->items(), Field::Key), patterns_in(node->items()), identifier(node->target())});
      case Kind::MatchClass:
        return make(Class::MatchClass, range,
                    {expression(node->callee()), patterns(node->args()), names_of(node->keywords()),
                     patterns_in(node->keywords())});
      case Kind::MatchStar: return make(Class::MatchStar, range, {identifier(node->target())});
      default: return make(Class::MatchAs, range, {pattern(node->pattern()), identifier(node->target())});
    }
  }

  static Ref conversion_of(const Node* field) {
    return make_int(field->op == Op::None ? -1 : spelling_of(field->op).back());
  }

  Ref template_part(const Node* node) {
    if (node->is(Kind::String)) return expression(node);
    return make(Class::Interpolation, node->range,
                {expression(node->value()), make_str(interpolation_text(node)), conversion_of(node),
                 expression(node->format())});
  }

  Ref comprehension(Class which, const Node* node) {
    return make(which, node->range, {expression(node->value()), parts(node->generators())});
  }

  Ref expression(const Node* node, Class context = Class::Load) {
    if (node == nullptr) return none();
    const Range range = node->range;
    switch (node->kind) {
      case Kind::Name:
        if (options_.is_optimized && context == Class::Load && node->text == "__debug__") {
          return make(Class::Constant, range, {make_bool(options_.optimize == 0), none()});
        }
        return make(Class::Name, range, {identifier(node), shared(context)});
      case Kind::Attribute:
        return make(Class::Attribute, range, {expression(node->value()), identifier(node), shared(context)});
      case Kind::Subscript:
        return make(Class::Subscript, range, {expression(node->value()), expression(node->index()), shared(context)});
      case Kind::Starred: return make(Class::Starred, range, {expression(node->value(), context), shared(context)});
      case Kind::List: return make(Class::List, range, {expressions(node->children(), context), shared(context)});
      case Kind::Tuple: return make(Class::Tuple, range, {expressions(node->children(), context), shared(context)});
      default: return loaded_expression(node);
    }
  }

  Ref loaded_expression(const Node* node) {
    const Range range = node->range;
    switch (node->kind) {
      case Kind::BoolOp: return make(Class::BoolOp, range, {shared(class_of(node->op)), expressions(node->children())});
      case Kind::NamedExpr:
        return make(Class::NamedExpr, range, {expression(node->target(), Class::Store), expression(node->value())});
      case Kind::BinOp:
        return make(Class::BinOp, range,
                    {expression(node->left()), shared(class_of(node->op)), expression(node->right())});
      case Kind::UnaryOp: return make(Class::UnaryOp, range, {shared(class_of(node->op)), expression(node->value())});
      case Kind::Lambda: return make(Class::Lambda, range, {parameters(node->params()), expression(node->value())});
      case Kind::IfExp:
        return make(Class::IfExp, range,
                    {expression(node->test()), expression(node->left()), expression(node->right())});
      case Kind::Dict:
        return make(Class::Dict, range,
                    {values_of(node->children(), Field::Key), values_of(node->children(), Field::Value)});
      case Kind::Set: return make(Class::Set, range, {expressions(node->children())});
      case Kind::ListComp: return comprehension(Class::ListComp, node);
      case Kind::SetComp: return comprehension(Class::SetComp, node);
      case Kind::GeneratorExp: return comprehension(Class::GeneratorExp, node);
      case Kind::DictComp:
        return make(Class::DictComp, range,
                    {expression(node->key()), expression(node->value()), parts(node->generators())});
      case Kind::Await: return make(Class::Await, range, {expression(node->value())});
      case Kind::Yield: return make(Class::Yield, range, {expression(node->value())});
      case Kind::YieldFrom: return make(Class::YieldFrom, range, {expression(node->value())});
      case Kind::Compare:
        return make(Class::Compare, range,
                    {expression(node->left()),
                     each(node->comparisons(), [](const Node* each) { return shared(class_of(each->op)); }),
                     values_of(node->comparisons(), Field::Value)});
      case Kind::Call:
        return make(Class::Call, range,
                    {expression(node->callee()), expressions(node->args()), parts(node->keywords())});
      case Kind::FormattedValue:
        return make(Class::FormattedValue, range,
                    {expression(node->value()), conversion_of(node), expression(node->format())});
      case Kind::JoinedStr: return make(Class::JoinedStr, range, {expressions(node->children())});
      case Kind::TemplateStr:
        return make(Class::TemplateStr, range, {each(node->children(), &Exporter::template_part)});
      case Kind::Slice:
        return make(Class::Slice, range,
                    {expression(node->lower()), expression(node->upper()), expression(node->step())});
      default:
        return make(Class::Constant, range,
                    {vm::literal_value(node), identifier(node->has(kUnicodePrefix) ? "u" : "")});
    }
  }

  const Source& source_;
  const Layout& layout_;
  const ExportOptions& options_;
  // The line of the last offset, which most often holds the next one too.
  uint32_t line_ = 1;
  Range line_range_;
};

}  // namespace

Ref export_tree(const Program& program, const ExportOptions& options) {
  EML_TRY(load_classes());
  return Exporter(program, options).module(program.module);
}

}  // namespace eml::rt::ast
