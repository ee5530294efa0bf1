#include "tools/repl/entry.h"

#include <algorithm>

#include "base/split.h"
#include "base/text.h"
#include "syntax/encoding.h"
#include "syntax/tokenize.h"

namespace eml::repl {
namespace {

bool opens_block(const std::vector<Token>& tokens) {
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
  is_incomplete_ = has_block_ && !is_blank;
  if (is_incomplete_) return;
  const Source source("", unsettled_);
  if (encoding_fault(source.text())) return;
  Layout layout;
  Diagnostics ignored;
  const Tokens tokens = tokenize(source, Dialect::Eml, BrokenStrings::Refuse, layout, ignored);
  has_block_ |= opens_block(tokens.list);
  is_incomplete_ = tokens.is_cut_short || (has_block_ && !is_blank);
  if (tokens.open_brackets > 0) unsettled_ = std::string(tokens.open_brackets, '(') + "\n";
}

bool Entry::continues_block(std::string_view coming) {
  for (const std::string_view line : split(coming, "\r\n")) {
    if (trim(line).empty() || trim(line).starts_with('#')) continue;
    const std::string_view word = line.substr(0, line.find_first_of(" \t:(*"));
    return line[0] == ' ' || line[0] == '\t' || word == "else" || word == "elif" || word == "except" ||
           word == "finally";
  }
  return false;
}

}  // namespace eml::repl
