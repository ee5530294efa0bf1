// Reading the expressions among objects of `ast`.
#include <cmath>
#include <cstdio>

#include "base/c_locale.h"
#include "library/language/ast_import.h"
#include "runtime/core/prelude.h"

namespace eml::rt::ast {

// Null for None.
Importer::Made Importer::expression(Value object, Class context) {
  if (object.is_none()) return nullptr;
  const Record record = EML_TRY(read(object, Class::expr));
  const bool has_context = record.which >= Class::Attribute && record.which <= Class::Tuple;
  if (!has_context && context != Class::Load) {
    return raise(value_error, {"expression which can't be assigned to in ", info_of(context).name, " context"});
  }
  ++depth_;
  Node* node = EML_TRY(has_context ? assignable(record, context) : loaded_expression(record));
  --depth_;
  return node;
}

Importer::Made Importer::expressions(std::span<const Value> items, Class context) {
  return each(items, [&](Value item) -> Made {
    if (item.is_none()) return raise(value_error, {"None disallowed in expression list"});
    return expression(item, context);
  });
}

Importer::Made Importer::assignable(const Record& record, Class context) {
  const Class given = EML_TRY(read(record[info_of(record.which).fields.size() - 1], Class::expr_context)).which;
  if (given != context) {
    return raise(value_error, {"expression must have ", info_of(context).name, " context but has ", info_of(given).name,
                               " instead"});
  }
  if (record.which == Class::Name) return variable(record[0], record.range);
  if (record.which == Class::List || record.which == Class::Tuple) {
    const Node* items = EML_TRY(expressions(record.list(0), context));
    return as_items(record.which == Class::List ? Kind::List : Kind::Tuple, record.range, items);
  }
  if (record.which == Class::Starred && context == Class::Del)
    return raise(value_error, {"a Starred cannot be deleted"});
  Node* value = EML_TRY(expression(record[0], record.which == Class::Starred ? context : Class::Load));
  if (record.which == Class::Starred) return make(Kind::Starred, record.range, {value});
  if (record.which == Class::Attribute) return with_text(make(Kind::Attribute, record.range, {value}), record[1]);
  Node* index = EML_TRY(expression(record[1]));
  return make(Kind::Subscript, record.range, {value, index});
}

Importer::Made Importer::parameter(Value object, Op op, Value fallback) {
  const Record record = EML_TRY(read(object, Class::arg));
  EML_TRY(variable(record[0], record.range));
  Node* annotation = EML_TRY(expression(record[1]));
  Node* value = EML_TRY(expression(fallback));
  return with_text(make(Kind::Param, record.range, {annotation, value}, op), record[0]);
}

Importer::Made Importer::parameters(Value object) {
  const Record record = EML_TRY(read(object, Class::arguments));
  const size_t only = record.list(0).size();
  const size_t positional = only + record.list(1).size();
  const std::span<const Value> defaults = record.list(6);
  if (defaults.size() > positional) return raise(value_error, {"more positional defaults than args on arguments"});
  if (record.list(3).size() != record.list(4).size()) {
    return raise(value_error, {"length of kwonlyargs is not the same as kw_defaults on arguments"});
  }
  std::vector<Node*> all;
  for (size_t i = 0; i < positional; ++i) {
    const bool has_default = i + defaults.size() >= positional;
    const Value fallback = has_default ? defaults[i + defaults.size() - positional] : Value::none();
    if (has_default && fallback.is_none()) return raise(value_error, {"None disallowed in expression list"});
    all.push_back(EML_TRY(i < only ? parameter(record.list(0)[i], Op::PositionalOnly, fallback)
                                   : parameter(record.list(1)[i - only], Op::Positional, fallback)));
  }
  if (!record[2].is_none()) all.push_back(EML_TRY(parameter(record[2], Op::VarPositional, Value::none())));
  for (size_t i = 0; i < record.list(3).size(); ++i) {
    all.push_back(EML_TRY(parameter(record.list(3)[i], Op::KeywordOnly, record.list(4)[i])));
  }
  if (!record[5].is_none()) all.push_back(EML_TRY(parameter(record[5], Op::VarKeyword, Value::none())));
  return arena_.sequence(all);
}

Importer::Made Importer::keywords(std::span<const Value> items) {
  return each(items, [&](Value item) -> Made {
    const Record record = EML_TRY(read(item, Class::keyword));
    Node* value = EML_TRY(expression(record[1]));
    return with_text(make(Kind::Keyword, record.range, {value}), record[0]);
  });
}

Importer::Made Importer::generators(std::span<const Value> items, Range range) {
  if (items.empty()) return raise(value_error, {"comprehension with no generators"});
  return each(items, [&](Value item) -> Made {
    const Record record = EML_TRY(read(item, Class::comprehension));
    Node* target = EML_TRY(expression(record[0], Class::Store));
    Node* iterable = EML_TRY(expression(record[1]));
    Node* conditions = EML_TRY(expressions(record.list(2)));
    return make(Kind::Comprehension, range, {target, iterable, conditions}, Op::None,
                record[3] != Value::small(0) ? kAsync : 0U);
  });
}

Importer::Made Importer::comparison(const Record& record) {
  if (record.list(2).empty()) return raise(value_error, {"Compare with no comparators"});
  if (record.list(1).size() != record.list(2).size()) {
    return raise(value_error, {"Compare has a different number of comparators and operands"});
  }
  Node* rights = EML_TRY(expressions(record.list(2)));
  for (size_t i = 0; i < rights->count; ++i) {
    const Op op = EML_TRY(operation(record.list(1)[i], Class::cmpop));
    rights->slots[i] = make(Kind::Comparison, record.range, {rights->slots[i]}, op);
  }
  Node* left = EML_TRY(expression(record[0]));
  return make(Kind::Compare, record.range, {left, rights});
}

Importer::Made Importer::dictionary(const Record& record) {
  if (record.list(0).size() != record.list(1).size()) {
    return raise(value_error, {"Dict doesn't have the same number of keys as values"});
  }
  Node* items = EML_TRY(expressions(record.list(1)));
  for (size_t i = 0; i < record.list(0).size(); ++i) {
    Node* key = EML_TRY(expression(record.list(0)[i]));
    items->slots[i] = make(Kind::DictItem, items->slots[i]->range, {key, items->slots[i]});
  }
  return as_items(Kind::Dict, record.range, items);
}

// A FormattedValue or an Interpolation.
Importer::Made Importer::field(const Record& record) {
  const size_t shift = record.which == Class::Interpolation ? 1 : 0;
  Node* value = EML_TRY(expression(record[0]));
  const int64_t letter = record[1 + shift].as_small();
  const Op op = letter == 's' ? Op::Str : letter == 'r' ? Op::Repr : letter == 'a' ? Op::Ascii : Op::None;
  if (op == Op::None && letter != -1) {
    return raise(*find_exception_type("SystemError"), {"Unrecognized conversion character ", letter});
  }
  Node* format = EML_TRY(expression(record[2 + shift]));
  if (format != nullptr && !format->is(Kind::JoinedStr)) {
    format = make(Kind::JoinedStr, format->range, {make(Kind::FormattedValue, format->range, {format, nullptr})});
  }
  return with_text(make(Kind::FormattedValue, record.range, {value, format}, op),
                   shift != 0 ? record[1] : Value::none());
}

// In our tree, text is never empty nor next to other text, and all else is a field.
Importer::Made Importer::joined(Kind kind, std::span<const Value> items, Range range) {
  std::vector<Node*> parts;
  for (const Value item : items) {
    const bool is_field = is_node(item, kind == Kind::JoinedStr ? Class::FormattedValue : Class::Interpolation);
    Node* part =
        is_field ? EML_TRY(field(EML_TRY(read(item, Class::expr)))) : EML_TRY(expressions({&item, 1}))->slots[0];
    if (!part->is(Kind::String)) {
      parts.push_back(is_field ? part : make(Kind::FormattedValue, part->range, {part, nullptr}));
    } else if (!parts.empty() && parts.back()->is(Kind::String)) {
      parts.back()->text = arena_.keep(std::string(parts.back()->text).append(part->text));
    } else if (!part->text.empty()) {
      parts.push_back(part);
    }
  }
  return arena_.make(kind, range, parts);
}

Node* Importer::number(Kind kind, double value, Range range) {
  std::array<char, 32> text{};
  const InCLocale locale;
  std::snprintf(text.data(), text.size(), "%a", value);
  return arena_.leaf(kind, range, arena_.keep(text.data()));
}

// A constant that has no literal becomes an expression that gives it.
Importer::Made Importer::constant(Value value, Range range) {
  if (value.is_none()) return make(Kind::None, range, {});
  if (value.is_bool()) return make(value.is_true() ? Kind::True : Kind::False, range, {});
  if (value == Value::ellipsis()) return make(Kind::Ellipsis, range, {});
  if (value.is_exactly<Str>()) return with_text(make(Kind::String, range, {}), value);
  if (value.is_exactly<Bytes>()) return arena_.leaf(Kind::Bytes, range, arena_.keep(value.as<Bytes>()->bytes()));
  if (is_exact_float(value)) return number(Kind::Float, rt::float_value(value), range);
  if (is_exact_int(value)) {
    Node* digits = with_text(make(Kind::Integer, range, {}), EML_TRY(format_value(value, EML_NAME("#x"))));
    if (!digits->text.starts_with('-')) return digits;
    digits->text.remove_prefix(1);
    return make(Kind::UnaryOp, range, {digits}, Op::Negate);
  }
  if (value.is_exactly<Complex>()) {
    const double real = value.as<Complex>()->real;
    const double imaginary = value.as<Complex>()->imaginary;
    if (real != 0) {
      return make(Kind::BinOp, range, {number(Kind::Float, real, range), number(Kind::Imaginary, imaginary, range)},
                  Op::Add);
    }
    if (!std::signbit(real)) return number(Kind::Imaginary, imaginary, range);
    return make(Kind::UnaryOp, range, {number(Kind::Imaginary, -imaginary, range)}, Op::Negate);
  }
  const bool is_frozen_set = value.is_object() && value.object()->exact == rt::Kind::FrozenSet;
  if (!is_frozen_set && !value.is_exactly<Tuple>()) {
    return raise(type_error, {"got an invalid type in Constant: ", short_type_name(type_of(value))});
  }
  EML_TRY(check_native_depth(" during compilation"));
  const Ref items = EML_TRY(tuple_from(value));
  const Node* parts = EML_TRY(each(items.as<Tuple>()->span(), [&](Value item) { return constant(item, range); }));
  Node* tuple = as_items(Kind::Tuple, range, parts);
  if (!is_frozen_set) return tuple;
  return make(Kind::Call, range,
              {arena_.leaf(Kind::Name, range, "frozenset", kBuiltin), arena_.sequence({tuple}), nullptr});
}

Importer::Made Importer::loaded_expression(const Record& record) {
  const Range range = record.range;
  // A node whose children are the record's first fields, in the same order.
  const auto plain = [&](Kind kind, size_t count, size_t comprehended = 0) -> Made {
    std::array<Node*, 3> children{};
    if (comprehended != 0) children[count] = EML_TRY(generators(record.list(count), range));
    for (size_t i = 0; i < count; ++i) children[i] = EML_TRY(expression(record[i]));
    return arena_.make(kind, range, Nodes(children.data(), count + comprehended));
  };
  switch (record.which) {
    case Class::BoolOp: {
      if (record.list(1).size() < 2) return raise(value_error, {"BoolOp with less than 2 values"});
      Node* node = as_items(Kind::BoolOp, range, EML_TRY(expressions(record.list(1))));
      node->op = EML_TRY(operation(record[0], Class::boolop));
      return node;
    }
    case Class::NamedExpr: {
      if (!is_node(record[0], Class::Name)) return raise(type_error, {"NamedExpr target isn't a Name"});
      Node* target = EML_TRY(expression(record[0], Class::Store));
      Node* value = EML_TRY(expression(record[1]));
      return make(Kind::NamedExpr, range, {target, value});
    }
    case Class::BinOp: {
      Node* left = EML_TRY(expression(record[0]));
      const Op op = EML_TRY(operation(record[1], Class::operator_));
      Node* right = EML_TRY(expression(record[2]));
      return make(Kind::BinOp, range, {left, right}, op);
    }
    case Class::UnaryOp: {
      const Op op = EML_TRY(operation(record[0], Class::unaryop));
      Node* value = EML_TRY(expression(record[1]));
      return make(Kind::UnaryOp, range, {value}, op);
    }
    case Class::Lambda: {
      Node* params = EML_TRY(parameters(record[0]));
      for (const Node* param : params != nullptr ? params->children() : Nodes{})
        param->slot(Field::Annotation) = nullptr;
      Node* value = EML_TRY(expression(record[1]));
      return make(Kind::Lambda, range, {params, value});
    }
    case Class::Call: {
      Node* callee = EML_TRY(expression(record[0]));
      Node* positional = EML_TRY(expressions(record.list(1)));
      Node* named = EML_TRY(keywords(record.list(2)));
      return make(Kind::Call, range, {callee, positional, named});
    }
    case Class::IfExp: return plain(Kind::IfExp, 3);
    case Class::Dict: return dictionary(record);
    case Class::Set: return as_items(Kind::Set, range, EML_TRY(expressions(record.list(0))));
    case Class::ListComp: return plain(Kind::ListComp, 1, 1);
    case Class::SetComp: return plain(Kind::SetComp, 1, 1);
    case Class::DictComp: return plain(Kind::DictComp, 2, 1);
    case Class::GeneratorExp: return plain(Kind::GeneratorExp, 1, 1);
    case Class::Await: return plain(Kind::Await, 1);
    case Class::Yield: return plain(Kind::Yield, 1);
    case Class::YieldFrom: return plain(Kind::YieldFrom, 1);
    case Class::Slice: return plain(Kind::Slice, 3);
    case Class::Compare: return comparison(record);
    case Class::FormattedValue: {
      Node* only = EML_TRY(field(record));
      return make(Kind::JoinedStr, range, {only});
    }
    case Class::Interpolation: return raise_gap({"an ast.Interpolation outside a TemplateStr"});
    case Class::JoinedStr: return joined(Kind::JoinedStr, record.list(0), range);
    case Class::TemplateStr: return joined(Kind::TemplateStr, record.list(0), range);
    default: {
      Node* node = EML_TRY(constant(record[0], range));
      if (node->is(Kind::String) && !record[1].is_none()) node->flags |= kUnicodePrefix;
      return node;
    }
  }
}

}  // namespace eml::rt::ast
