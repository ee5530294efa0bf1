// Signature help.
#include <algorithm>
#include <utility>

#include "base/split.h"
#include "base/text.h"
#include "syntax/characters.h"
#include "tools/lsp/features.h"
#include "tools/lsp/typing.h"

namespace eml::lsp {
namespace {

struct Parameter {
  std::string_view name;
  Op kind;
  std::string label;
};

// On one line.
std::string spelled(const Document& document, const Node* node) {
  const std::string_view text = document.source().text(node->range);
  return text.find('\n') == std::string_view::npos ? std::string(text) : to_python(document.program(), node);
}

Parameter described(const Document& document, const Node* name, Op kind, const Node* annotation, const Node* value) {
  std::string label = std::string(spelling_of(kind)) + std::string(name->written_text());
  if (annotation) label += ": " + spelled(document, annotation);
  if (value) label += (annotation ? " = " : "=") + spelled(document, value);
  return {name->written_text(), kind, std::move(label)};
}

std::vector<Parameter> parameters_of(const Inferred& function) {
  std::vector<Parameter> parameters;
  Nodes params = function.place.node->params();
  if (function.is_bound && !params.empty() && params[0]->op <= Op::Positional) params = params.subspan(1);
  for (const Node* param : params)
    parameters.push_back(described(*function.place.document, param, param->op, param->annotation(), param->value()));
  return parameters;
}

// Those of a dataclass or a named tuple.
std::vector<Parameter> fields_of(const std::vector<Place>& lineage) {
  std::vector<Parameter> fields;
  for (auto each = lineage.rbegin(); each != lineage.rend(); ++each) {
    const auto is_named_tuple = [](const Node* base) { return base->text == "NamedTuple"; };
    if (!has_decorator(each->node, "dataclass") && std::ranges::none_of(each->node->args(), is_named_tuple)) continue;
    for (const Node* field : each->node->body()) {
      if (!field->is(Kind::AnnAssign)) continue;
      Parameter parameter =
          described(*each->document, field->target(), Op::Positional, field->annotation(), field->value());
      const auto inherited = std::ranges::find(fields, parameter.name, &Parameter::name);
      (inherited == fields.end() ? fields.emplace_back() : *inherited) = std::move(parameter);
    }
  }
  return fields;
}

// One past the last if the argument has no parameter.
std::size_t active_parameter(const std::vector<Parameter>& parameters, const Source& source, const OpenBracket& call) {
  const std::string& text = source.text();
  const auto begin = static_cast<std::uint32_t>(std::min(text.find_first_not_of(" \t\n", call.item), text.size()));
  const Range word{begin, name_end(text, begin, Dialect::Eml)};
  const std::string_view rest =
      std::string_view(text).substr(std::min(text.find_first_not_of(' ', word.end), text.size()));
  const bool is_keyword = word.end > begin && rest.starts_with('=') && !rest.starts_with("==");
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const Op kind = parameters[i].kind;
    const bool takes_keyword = kind == Op::VarKeyword || (parameters[i].name == source.text(word) &&
                                                          (kind == Op::Positional || kind == Op::KeywordOnly));
    if (is_keyword ? takes_keyword : kind == Op::VarPositional || (kind <= Op::Positional && i == call.commas))
      return i;
  }
  return parameters.size();
}

Json signature_json(std::string_view name, const std::vector<Parameter>& parameters, const std::string& result) {
  std::string label = std::string(name) + "(";
  Json parts = Json::array();
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const Op kind = parameters[i].kind;
    if (i > 0) label += ", ";
    if (kind == Op::KeywordOnly && (i == 0 || parameters[i - 1].kind < Op::VarPositional)) label += "*, ";
    label += parameters[i].label;
    parts.push(Json::object({{"label", parameters[i].label}}));
    if (kind == Op::PositionalOnly && (i + 1 == parameters.size() || parameters[i + 1].kind != kind)) label += ", /";
  }
  return Json::object({{"label", label + ")" + result}, {"parameters", parts}});
}

}  // namespace

std::string documentation_of(const Node* definition) {
  const Node* docstring = docstring_of(definition);
  std::string text;
  for (const std::string_view line : split(docstring ? trim(docstring->text) : "", "\n")) {
    if (trim(line).empty()) break;
    append(text, text.empty() ? "" : " ", trim(line));
  }
  return text;
}

Json signature_help(const Request& request) {
  const Document& document = request.document;
  const std::string_view text = document.source().text();
  const std::vector<OpenBracket> brackets = typing_at(document.source(), request.offset()).brackets;
  Resolver resolver(request.workspace);
  for (auto call = brackets.rbegin(); call != brackets.rend(); ++call) {
    const std::uint32_t end = call->at - (text.substr(0, call->at).ends_with("^+") ? 2 : 0);
    const std::uint32_t word = word_start(text, end);
    if (text[call->at] != '(' || word == end) continue;
    const std::string_view before = trim_end(text.substr(0, word));
    const Inferred callee = value_before(resolver, document, end);
    if (!callee && keyword_type(text.substr(word, end - word)) != TokenType::Name) continue;
    const Inferred function = resolver.function_of(callee);
    const bool is_class = callee.type == Inferred::Type::Class;
    if ((!function && !is_class) || before.ends_with("def") || before.ends_with("class")) return nullptr;

    const std::vector<Parameter> parameters =
        function ? parameters_of(function) : fields_of(resolver.lineage(callee.place));
    const Node* result = is_class ? nullptr : function.place.node->annotation();
    Json signature = signature_json(callee.place.node->text, parameters,
                                    result ? " -> " + spelled(*function.place.document, result) : "");
    std::string documentation = function ? documentation_of(function.place.node) : "";
    if (documentation.empty()) documentation = documentation_of(callee.place.node);
    if (!documentation.empty()) signature.add("documentation", documentation);
    return Json::object({{"signatures", Json::array({signature})},
                         {"activeSignature", 0},
                         {"activeParameter", active_parameter(parameters, document.source(), *call)}});
  }
  return nullptr;
}

}  // namespace eml::lsp
