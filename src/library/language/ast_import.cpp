// Reading objects of `ast`: their fields and positions, statements and patterns.
#include "library/language/ast_import.h"

#include <algorithm>

#include "base/limits.h"
#include "runtime/core/prelude.h"

namespace eml::rt::ast {
namespace {

// A line or column past these is brought back, so that the blank source stays small.
constexpr int64_t kLastLine = 1 << 24;
constexpr int64_t kLastColumn = 1 << 20;

Class find_class(Value object, Class sort) {
  if (!info_of(sort).is_group) return sort;
  for (const bool is_exact : {true, false}) {
    for (auto index = static_cast<size_t>(sort) + 1; index < kClassCount; ++index) {
      const auto which = static_cast<Class>(index);
      if (info_of(which).group != sort) break;
      if (is_exact ? Value(type_of(object)) == info_of(which).type.get() : is_node(object, which)) return which;
    }
  }
  return Class::AST;
}

Result<int64_t> integer_in(Value value) {
  if (!is_int(value)) return raise(value_error, {"invalid integer value: ", EML_TRY(repr_of(value)).as<Str>()});
  const int64_t number = EML_TRY(to_offset(value, nullptr));
  if (number > INT32_MAX || number < INT32_MIN)
    return raise(overflow_error, {"Python int too large to convert to C int"});
  return number;
}

Failure raise_missing(const Str* field, std::string_view owner) {
  return raise(type_error, {"required field \"", field, "\" missing from ", owner});
}

Status check_text(Value value, std::string_view type) {
  if (type != "identifier" && type != "string") return Ok{};
  if (value.is_exactly<Str>() || (type == "string" && (value.is_none() || value.is_exactly<Bytes>()))) return Ok{};
  return raise(type_error, {"AST ", type, " must be of type str"});
}

Ref read_field(Value object, const ClassInfo& owner, const FieldInfo& field) {
  Ref value = EML_TRY(find_attribute(object, field.name));
  if (field.is_list) {
    if (value->is_exhausted()) return make_tuple({});
    if (!value->is<List>()) {
      return raise(type_error, {owner.name, " field \"", field.name, "\" must be a list, not a ", type_name(value)});
    }
    for (const Value item : value.as<List>()->span()) EML_TRY(check_text(item, field.type));
    return make_tuple(value.as<List>()->span());
  }
  if (field.is_optional && (value->is_exhausted() || value->is_none())) return none();
  if (value->is_exhausted()) return raise_missing(field.name, owner.name);
  if (field.type == "int") return make_int(EML_TRY(integer_in(value)));
  if (value->is_none() && field.type != "constant") {
    return raise(value_error, {"field '", field.name, "' is required for ", owner.name});
  }
  EML_TRY(check_text(value, field.type));
  return value;
}

bool is_real(const Node* node) {
  if (node->op == Op::Negate) node = node->value();
  return node->is(Kind::Integer) || node->is(Kind::Float);
}

}  // namespace

Result<Range> Importer::read_positions(Value object, Class sort) {
  std::array<int64_t, 4> numbers{};
  for (size_t i = 0; i < numbers.size(); ++i) {
    const Ref value = EML_TRY(find_attribute(object, position_names()[i]));
    const bool is_optional = i >= 2 && sort != Class::pattern && sort != Class::type_param;
    if (is_optional && (value->is_exhausted() || value->is_none())) {
      numbers[i] = numbers[i - 2];
    } else if (value->is_exhausted()) {
      return raise_missing(position_names()[i], info_of(sort).name);
    } else {
      numbers[i] = EML_TRY(integer_in(value));
    }
  }
  const auto [line, column, end_line, end_column] = numbers;
  if (line > end_line) return raise(value_error, {"AST node line range (", line, ", ", end_line, ") is not valid"});
  if ((line < 0 && end_line != line) || (column < 0 && column != end_column)) {
    return raise(value_error, {"AST node column range (", column, ", ", end_column, ") for line range (", line, ", ",
                               end_line, ") is not valid"});
  }
  if (line == end_line && column > end_column) {
    return raise(value_error, {"line ", line, ", column ", column, "-", end_column, " is not a valid range"});
  }
  for (const size_t i : {0, 2}) {
    places_.push_back({static_cast<uint32_t>(std::clamp<int64_t>(numbers[i], 1, kLastLine)),
                       static_cast<uint32_t>(std::clamp<int64_t>(numbers[i + 1], 0, kLastColumn))});
  }
  const auto end = static_cast<uint32_t>(places_.size() - 1);
  return Range{end - 1, end};
}

Result<Importer::Record> Importer::read(Value object, Class sort) {
  if (depth_ > limits::kTreeDepth) {
    return raise(recursion_error,
                 {"maximum recursion depth exceeded while traversing '", info_of(sort).name, "' node"});
  }
  Record record{.which = find_class(object, sort)};
  if (record.which == Class::AST) {
    return raise(type_error,
                 {"expected some sort of ", info_of(sort).name, ", but got ", EML_TRY(repr_of(object)).as<Str>()});
  }
  const ClassInfo& info = info_of(record.which);
  if (info.has_positions) record.range = EML_TRY(read_positions(object, sort));
  for (size_t i = 0; i < info.fields.size(); ++i) record.fields[i] = EML_TRY(read_field(object, info, info.fields[i]));
  return record;
}

Status Importer::fit_source(std::string filename) {
  std::vector<size_t> starts(std::ranges::max(places_, {}, &Place::line).line + 1);
  for (const Place place : places_) starts[place.line] = std::max<size_t>(starts[place.line], place.column);
  // Each width becomes the start of the line after it.
  for (size_t line = 1; line < starts.size(); ++line) starts[line] += starts[line - 1] + 1;
  if (starts.back() > limits::kSourceBytes) return raise_with(memory_error, Value::absent());
  std::string text(starts.back(), ' ');
  for (size_t line = 1; line < starts.size(); ++line) text[starts[line] - 1] = '\n';
  program_.source = Source(std::move(filename), std::move(text));
  const auto offset_of = [&](uint32_t index) {
    return static_cast<uint32_t>(starts[places_[index].line - 1] + places_[index].column);
  };
  walk(program_.module, [&](Node* node) {
    const uint32_t end = offset_of(node->range.end);
    node->range = {std::min(offset_of(node->range.begin), end), end};
    node->name_at = offset_of(node->name_at);
    if (node->is(Kind::Attribute)) {
      const uint32_t column = end - program_.source.line_range(program_.source.line_of(end)).begin;
      node->name_at = std::max<uint32_t>(node->range.begin, end - std::min<size_t>(column, node->text.size()));
    }
    return true;
  });
  return Ok{};
}

Node* Importer::make(Kind kind, Range range, std::initializer_list<Node*> children, Op op, uint32_t flags) {
  Node* node = arena_.make(kind, range, children);
  node->op = op;
  node->flags = flags;
  return node;
}

Node* Importer::as_items(Kind kind, Range range, const Node* sequence) {
  return arena_.make(kind, range, sequence != nullptr ? sequence->children() : Nodes{});
}

Node* Importer::with_text(Node* node, Value text) {
  if (text.is<Str>()) node->text = arena_.keep(to_utf8(text.as<Str>()));
  return node;
}

// Null for None.
Importer::Made Importer::variable(Value name, Range range) {
  if (name.is_none()) return nullptr;
  Node* node = with_text(make(Kind::Name, range, {}), name);
  if (node->text == "None" || node->text == "True" || node->text == "False") {
    return raise(value_error, {"identifier field can't represent '", node->text, "' constant"});
  }
  return node;
}

Importer::Made Importer::each(std::span<const Value> items, FunctionRef<Made(Value)> convert) {
  std::vector<Node*> nodes;
  nodes.reserve(items.size());
  ++depth_;
  for (const Value item : items) nodes.push_back(EML_TRY(convert(item)));
  --depth_;
  return arena_.sequence(nodes);
}

Status Importer::require(const Record& record, size_t index) {
  if (!record.list(index).empty()) return Ok{};
  const ClassInfo& info = info_of(record.which);
  return raise(value_error, {"empty ", info.fields[index].name, " on ", info.name});
}

Result<Op> Importer::operation(Value object, Class sort) { return op_of(EML_TRY(read(object, sort)).which); }

Importer::Made Importer::block(std::span<const Value> items) {
  return each(items, [&](Value item) { return statement(item); });
}

Importer::Made Importer::body_of(const Record& record, size_t index) {
  EML_TRY(require(record, index));
  return block(record.list(index));
}

Importer::Made Importer::type_parameters(std::span<const Value> items) {
  return each(items, [&](Value item) -> Made {
    const Record record = EML_TRY(read(item, Class::type_param));
    EML_TRY(variable(record[0], record.range));
    const bool is_plain = record.which == Class::TypeVar;
    Node* bound = is_plain ? EML_TRY(expression(record[1])) : nullptr;
    Node* fallback = EML_TRY(expression(record[is_plain ? 2 : 1]));
    const Op op = is_plain ? Op::Positional : record.which == Class::ParamSpec ? Op::VarKeyword : Op::VarPositional;
    return with_text(make(Kind::TypeParam, record.range, {bound, fallback}, op), record[0]);
  });
}

Importer::Made Importer::definition(const Record& record) {
  const bool is_class = record.which == Class::ClassDef;
  Node* body = EML_TRY(body_of(record, is_class ? 3 : 2));
  Node* generic = EML_TRY(type_parameters(record.list(is_class ? 5 : 6)));
  Node* first = EML_TRY(is_class ? expressions(record.list(1)) : parameters(record[1]));
  Node* second = EML_TRY(is_class ? keywords(record.list(2)) : expression(record[4]));
  Node* decorators = EML_TRY(expressions(record.list(is_class ? 4 : 3)));
  Node* node = make(is_class ? Kind::ClassDef : Kind::FunctionDef, record.range,
                    {nullptr, decorators, generic, first, second, body}, Op::None,
                    record.which == Class::AsyncFunctionDef ? kAsync : 0U);
  if (decorators != nullptr) node->range.begin = decorators->range.begin;
  return with_text(node, record[0]);
}

Importer::Made Importer::assignment(const Record& record) {
  Node* target = EML_TRY(expression(record[0], Class::Store));
  if (record.which == Class::TypeAlias) {
    if (!target->is(Kind::Name)) return raise(type_error, {"TypeAlias with non-Name name"});
    Node* generic = EML_TRY(type_parameters(record.list(1)));
    Node* value = EML_TRY(expression(record[2]));
    return make(Kind::TypeAlias, record.range, {target, generic, value});
  }
  const bool is_simple = record.which == Class::AnnAssign && record[3] != Value::small(0);
  if (is_simple && !target->is(Kind::Name)) return raise(type_error, {"AnnAssign with simple non-Name target"});
  Node* value = EML_TRY(expression(record[2]));
  if (!target->is(Kind::Name) && !target->is(Kind::Attribute) && !target->is(Kind::Subscript)) {
    return raise(*find_exception_type("SystemError"),
                 {"invalid node type for the target of ", info_of(record.which).name});
  }
  if (record.which == Class::AugAssign) {
    const Op op = EML_TRY(operation(record[1], Class::operator_));
    return make(Kind::AugAssign, record.range, {target, value}, op);
  }
  if (!is_simple) target->flags |= kParenthesized;
  Node* annotation = EML_TRY(expression(record[1]));
  return make(Kind::AnnAssign, record.range, {value, target, annotation});
}

Importer::Made Importer::try_statement(const Record& record) {
  const std::string_view name = info_of(record.which).name;
  Node* body = EML_TRY(body_of(record, 0));
  if (record.list(1).empty()) {
    if (record.list(3).empty()) return raise(value_error, {name, " has neither except handlers nor finalbody"});
    if (!record.list(2).empty()) return raise(value_error, {name, " has orelse but no except handlers"});
  }
  Node* handlers = EML_TRY(each(record.list(1), [&](Value item) -> Made {
    const Record handler = EML_TRY(read(item, Class::excepthandler));
    Node* test = EML_TRY(expression(handler[0]));
    Node* target = EML_TRY(variable(handler[1], handler.range));
    Node* inner = EML_TRY(body_of(handler, 2));
    return make(Kind::ExceptHandler, handler.range, {test, test != nullptr ? target : nullptr, inner});
  }));
  Node* orelse = EML_TRY(block(record.list(2)));
  Node* finally = EML_TRY(block(record.list(3)));
  const bool is_starred = record.which == Class::TryStar && handlers != nullptr;
  if (is_starred && !std::ranges::all_of(handlers->children(), &Node::test))
    return raise(value_error, {"except* needs a type"});
  return make(Kind::Try, record.range, {body, handlers, orelse, finally}, Op::None, is_starred ? kExceptStar : 0U);
}

Importer::Made Importer::import_statement(const Record& record) {
  const bool is_from = record.which == Class::ImportFrom;
  const int64_t level = is_from && !record[2].is_none() ? record[2].as_small() : 0;
  if (level < 0) return raise(value_error, {"Negative ImportFrom level"});
  EML_TRY(require(record, is_from ? 1 : 0));
  const Node* aliases = EML_TRY(each(record.list(is_from ? 1 : 0), [&](Value item) -> Made {
    const Record alias = EML_TRY(read(item, Class::alias));
    const bool is_renamed = !alias[1].is_none();
    Node* target = EML_TRY(variable(alias[is_renamed ? 1 : 0], alias.range));
    if (!is_renamed && !is_from) target->text = target->text.substr(0, target->text.find('.'));
    const bool is_star = is_from && target->text == "*" && !is_renamed && record.list(1).size() == 1;
    return with_text(make(Kind::Alias, alias.range, {is_star ? nullptr : target}, Op::None, is_renamed ? kRenamed : 0U),
                     alias[0]);
  }));
  Node* node = as_items(is_from ? Kind::ImportFrom : Kind::Import, record.range, aliases);
  if (is_from) node->text = arena_.keep(std::string(level, '.') + std::string(with_text(node, record[0])->text));
  return node;
}

Importer::Made Importer::statement(Value object) {
  if (object.is_none()) return raise(value_error, {"None disallowed in statement list"});
  const Record record = EML_TRY(read(object, Class::stmt));
  const uint32_t flags = record.which == Class::AsyncFor || record.which == Class::AsyncWith ? kAsync : 0U;
  switch (record.which) {
    case Class::FunctionDef:
    case Class::AsyncFunctionDef:
    case Class::ClassDef: return definition(record);
    case Class::Try:
    case Class::TryStar: return try_statement(record);
    case Class::For:
    case Class::AsyncFor: {
      Node* target = EML_TRY(expression(record[0], Class::Store));
      Node* iterable = EML_TRY(expression(record[1]));
      Node* body = EML_TRY(body_of(record, 2));
      Node* orelse = EML_TRY(block(record.list(3)));
      return make(Kind::For, record.range, {target, iterable, body, orelse}, Op::None, flags);
    }
    case Class::While:
    case Class::If: {
      Node* test = EML_TRY(expression(record[0]));
      Node* body = EML_TRY(body_of(record, 1));
      Node* orelse = EML_TRY(block(record.list(2)));
      return make(record.which == Class::If ? Kind::If : Kind::While, record.range, {test, body, orelse});
    }
    case Class::With:
    case Class::AsyncWith: {
      EML_TRY(require(record, 0));
      Node* items = EML_TRY(each(record.list(0), [&](Value each) -> Made {
        const Record item = EML_TRY(read(each, Class::withitem));
        Node* value = EML_TRY(expression(item[0]));
        Node* target = EML_TRY(expression(item[1], Class::Store));
        return make(Kind::WithItem, value->range, {value, target});
      }));
      Node* body = EML_TRY(body_of(record, 1));
      return make(Kind::With, record.range, {items, body}, Op::None, flags);
    }
    case Class::Match: {
      Node* subject = EML_TRY(expression(record[0]));
      EML_TRY(require(record, 1));
      Node* cases = EML_TRY(each(record.list(1), [&](Value each) -> Made {
        const Record item = EML_TRY(read(each, Class::match_case));
        Node* shape = EML_TRY(pattern(item[0]));
        Node* guard = EML_TRY(expression(item[1]));
        Node* body = EML_TRY(body_of(item, 2));
        return make(Kind::MatchCase, shape->range, {shape, guard, body});
      }));
      return make(Kind::Match, record.range, {subject, cases});
    }
    default: return simple_statement(record);
  }
}

Importer::Made Importer::simple_statement(const Record& record) {
  const Range range = record.range;
  switch (record.which) {
    case Class::Return:
    case Class::Expr: {
      Node* value = EML_TRY(expression(record[0]));
      return make(record.which == Class::Expr ? Kind::Expr : Kind::Return, range, {value});
    }
    case Class::Delete:
    case Class::Assign: {
      EML_TRY(require(record, 0));
      Node* targets = EML_TRY(expressions(record.list(0), record.which == Class::Delete ? Class::Del : Class::Store));
      if (record.which == Class::Delete) return make(Kind::Delete, range, {targets});
      Node* value = EML_TRY(expression(record[1]));
      return make(Kind::Assign, range, {value, targets});
    }
    case Class::TypeAlias:
    case Class::AugAssign:
    case Class::AnnAssign: return assignment(record);
    case Class::Raise:
    case Class::Assert: {
      if (record[0].is_none() && !record[1].is_none()) return raise(value_error, {"Raise with cause but no exception"});
      Node* first = EML_TRY(expression(record[0]));
      Node* second = EML_TRY(expression(record[1]));
      return make(record.which == Class::Raise ? Kind::Raise : Kind::Assert, range, {first, second});
    }
    case Class::Import:
    case Class::ImportFrom: return import_statement(record);
    case Class::Global:
    case Class::Nonlocal: {
      EML_TRY(require(record, 0));
      const Node* names = EML_TRY(each(record.list(0), [&](Value name) { return variable(name, range); }));
      return as_items(record.which == Class::Global ? Kind::Global : Kind::Nonlocal, range, names);
    }
    case Class::Break: return make(Kind::Break, range, {});
    case Class::Continue: return make(Kind::Continue, range, {});
    default: return make(Kind::Pass, range, {});
  }
}

Importer::Made Importer::capture(Value name, Range range) {
  Node* node = EML_TRY(variable(name, range));
  if (node != nullptr && node->text == "_") return raise(value_error, {"can't capture name '_' in patterns"});
  return node;
}

Importer::Made Importer::matched_value(Value object, bool may_be_singleton) {
  Node* node = EML_TRY(expression(object));
  const Kind kind = node == nullptr ? Kind::Pass : node->kind;
  const bool is_singleton = kind == Kind::True || kind == Kind::False || kind == Kind::None;
  if (is_singleton && may_be_singleton) return node;
  if (kind == Kind::Attribute || kind == Kind::String || kind == Kind::Bytes || kind == Kind::Imaginary) return node;
  if (node != nullptr && (is_real(node) || (node->op == Op::Negate && node->value()->is(Kind::Imaginary)))) return node;
  if (kind == Kind::BinOp && (node->op == Op::Add || node->op == Op::Subtract) && is_real(node->left()) &&
      node->right()->is(Kind::Imaginary)) {
    return node;
  }
  return raise(value_error,
               {is_node(object, Class::Constant) ? "unexpected constant inside of a literal pattern"
                                                 : "patterns may only match literals and attribute lookups"});
}

Importer::Made Importer::pattern(Value object, bool may_be_star) {
  const Record record = EML_TRY(read(object, Class::pattern));
  const Range range = record.range;
  switch (record.which) {
    case Class::MatchValue: {
      Node* value = EML_TRY(matched_value(record[0], false));
      return make(Kind::MatchValue, range, {value});
    }
    case Class::MatchSingleton: {
      if (!record[0].is_none() && !record[0].is_bool()) {
        return raise(value_error, {"MatchSingleton can only contain None, True and False"});
      }
      Node* value = EML_TRY(constant(record[0], range));
      return make(Kind::MatchSingleton, range, {value});
    }
    case Class::MatchStar: {
      if (!may_be_star) return raise(value_error, {"can't use MatchStar here"});
      Node* target = EML_TRY(capture(record[0], range));
      return make(Kind::MatchStar, range, {target});
    }
    case Class::MatchAs: {
      Node* target = EML_TRY(capture(record[1], range));
      if (record[0].is_none()) return make(Kind::MatchAs, range, {nullptr, target});
      if (target == nullptr) return raise(value_error, {"MatchAs must specify a target name if a pattern is given"});
      ++depth_;
      Node* inner = EML_TRY(pattern(record[0]));
      --depth_;
      return make(Kind::MatchAs, range, {inner, target});
    }
    default: return compound_pattern(record);
  }
}

Importer::Made Importer::compound_pattern(const Record& record) {
  const Range range = record.range;
  const auto patterns = [&](size_t index) {
    return each(record.list(index), [&](Value item) { return pattern(item, record.which == Class::MatchSequence); });
  };
  if (record.which == Class::MatchSequence) return as_items(Kind::MatchSequence, range, EML_TRY(patterns(0)));
  if (record.which == Class::MatchOr) {
    if (record.list(0).size() < 2) return raise(value_error, {"MatchOr requires at least 2 patterns"});
    return as_items(Kind::MatchOr, range, EML_TRY(patterns(0)));
  }
  size_t next = 0;
  if (record.which == Class::MatchMapping) {
    if (record.list(0).size() != record.list(1).size()) {
      return raise(value_error, {"MatchMapping doesn't have the same number of keys as patterns"});
    }
    Node* rest = EML_TRY(capture(record[2], range));
    Node* items = EML_TRY(each(record.list(0), [&](Value each) -> Made {
      Node* key = EML_TRY(matched_value(each, true));
      Node* value = EML_TRY(pattern(record.list(1)[next++]));
      return make(Kind::DictItem, key->range, {key, value});
    }));
    return make(Kind::MatchMapping, range, {items, rest});
  }
  if (record.list(2).size() != record.list(3).size()) {
    return raise(value_error, {"MatchClass doesn't have the same number of keyword attributes as patterns"});
  }
  Node* callee = EML_TRY(expression(record[0]));
  const Node* root = callee;
  while (root->is(Kind::Attribute)) root = root->value();
  if (!root->is(Kind::Name))
    return raise(value_error, {"MatchClass cls field can only contain Name or Attribute nodes."});
  Node* named = EML_TRY(each(record.list(2), [&](Value name) -> Made {
    EML_TRY(variable(name, range));
    Node* value = EML_TRY(pattern(record.list(3)[next++]));
    return with_text(make(Kind::Keyword, value->range, {value}), name);
  }));
  Node* positional = EML_TRY(patterns(1));
  return make(Kind::MatchClass, range, {callee, positional, named});
}

Status Importer::read_module(Value root, std::string filename) {
  const Record record = EML_TRY(read(root, Class::mod));
  Node* body = nullptr;
  if (record.which == Class::Expression) {
    Node* value = EML_TRY(expression(record[0]));
    body = arena_.sequence({make(Kind::Expr, value->range, {value})});
  } else if (record.which != Class::FunctionType) {
    body = EML_TRY(block(record.list(0)));
  }
  program_.module = make(Kind::Module, {}, {body});
  return fit_source(std::move(filename));
}

Result<std::unique_ptr<Program>> import_tree(Value root, Class form, std::string filename) {
  if (!is_node(root, form)) return raise(type_error, {"expected ", info_of(form).name, " node, got ", type_name(root)});
  auto program = std::make_unique<Program>(Program{.dialect = Dialect::Python, .parsed = true});
  EML_TRY(Importer(*program).read_module(root, std::move(filename)));
  return program;
}

}  // namespace eml::rt::ast
