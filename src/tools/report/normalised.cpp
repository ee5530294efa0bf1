#include "tools/report/normalised.h"

#include <algorithm>

#include "syntax/characters.h"
#include "syntax/encoding.h"
#include "syntax/tokenize.h"

namespace eml::report {
namespace {

std::string ascii_for(const Token& token, std::string_view written) {
  if (token.type == TokenType::Caret) return "^";
  if (const DisplayForm* form = display_form_at(written)) {
    const std::string rest(written.substr(form->display.size()));
    if (!is_ascii_name_character(form->ascii.front())) return std::string(form->ascii) + rest;
    return " " + std::string(form->ascii) + (rest.empty() ? " " : rest);
  }
  return token.type == TokenType::Minus ? "-" : normalise_name(written);
}

}  // namespace

Normalised::Normalised(const Program& program) {
  const Source& source = program.source;
  std::string text;
  std::uint32_t copied = 0;
  if (!std::ranges::all_of(source.text(), is_ascii) && !encoding_fault(source.text())) {
    Layout layout;
    Diagnostics ignored;
    for (const Token& token : tokenize(source, program.dialect, BrokenStrings::Allow, layout, ignored).list) {
      if (!token.is_unicode) continue;
      text += source.text({copied, token.range.begin});
      text += ascii_for(token, source.text(token.range));
      copied = token.range.end;
      shifts_.push_back({copied, static_cast<std::uint32_t>(text.size())});
    }
  }
  text.append(source.text(), copied);
  // Source takes one byte-order mark off, and the text may start with a second.
  source_ = Source("", std::string(kByteOrderMark) + text);
}

std::uint32_t Normalised::map(std::uint32_t offset) const {
  const Shift& shift = std::ranges::upper_bound(shifts_, offset, {}, &Shift::original)[-1];
  return std::min<std::uint32_t>(shift.normalised + (offset - shift.original), text().size());
}

Position Normalised::position_of(std::uint32_t offset) const {
  return {source_.line_of(map(offset)), source_.utf16_column(map(offset)) + 1};
}

Json Normalised::span(Range range) const {
  const Position position = position_of(range.begin);
  return Json::object({{"start", source_.utf16_offset(map(range.begin))},
                       {"end", source_.utf16_offset(map(range.end))},
                       {"line", position.line},
                       {"column", position.column}});
}

}  // namespace eml::report
