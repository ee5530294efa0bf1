#include "repl/entry.h"

#include <algorithm>

#include "base/text.h"
#include "syntax/encoding.h"
#include "syntax/tokenize.h"

namespace eml::repl {
namespace {

bool has_block(const std::vector<Token>& tokens) {
  const auto ends_header = [](const Token& token, const Token& next) {
    return token.type == TokenType::Colon && next.type == TokenType::Newline;
  };
  const TokenType first = tokens.front().type;
  return first == TokenType::At || first == TokenType::Try || first == TokenType::If ||
         std::ranges::adjacent_find(tokens, ends_header) != tokens.end();
}

}  // namespace

void Entry::add(std::string_view line) {
  text_ += line;
  unsettled_ += line;
  const bool is_blank = trim(line).empty();
  if (has_block_ && !is_blank) return;
  is_incomplete_ = false;
  const Source source("", unsettled_);
  if (encoding_fault(source.text())) return;
  Layout layout;
  Diagnostics ignored;
  const Tokens tokens = tokenize(source, Dialect::Eml, BrokenStrings::Refuse, layout, ignored);
  has_block_ |= has_block(tokens.list);
  is_incomplete_ = tokens.is_cut_short || (has_block_ && !is_blank);
  if (tokens.open_brackets > 0) unsettled_ = std::string(tokens.open_brackets, '(') + "\n";
}

}  // namespace eml::repl
