#include "report/normalised.h"

#include <algorithm>

#include "syntax/characters.h"
#include "syntax/lexer.h"

namespace eml::report {
namespace {

constexpr std::uint32_t kStride = 256;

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
  units_.push_back(0);
  for (std::size_t at = 0; at < text.size(); at += kStride) {
    units_.push_back(units_.back() + utf16_length(std::string_view(text).substr(at, kStride)));
  }
  // Source takes one byte-order mark off, and the text may start with a second.
  source_ = Source("", "\xEF\xBB\xBF" + text);
}

std::uint32_t Normalised::map(std::uint32_t offset) const {
  const Shift& shift = std::ranges::upper_bound(shifts_, offset, {}, &Shift::original)[-1];
  return std::min<std::uint32_t>(shift.normalised + (offset - shift.original), text().size());
}

std::uint32_t Normalised::units_before(std::uint32_t normalised_offset) const {
  const std::uint32_t stride = normalised_offset / kStride;
  return units_[stride] + utf16_length(source_.text({stride * kStride, normalised_offset}));
}

Position Normalised::position_of(std::uint32_t offset) const {
  const std::uint32_t line = source_.line_of(map(offset));
  return {line, units_before(map(offset)) - units_before(source_.line_range(line).begin) + 1};
}

Json Normalised::span(Range range) const {
  const Position position = position_of(range.begin);
  return Json::object({{"start", units_before(map(range.begin))},
                       {"end", units_before(map(range.end))},
                       {"line", position.line},
                       {"column", position.column}});
}

std::uint32_t utf16_length(std::string_view text) {
  std::uint32_t units = 0;
  for (const char byte : text) units += (byte & 0xC0) == 0x80 ? 0 : (byte & 0xF8) == 0xF0 ? 2 : 1;
  return units;
}

std::size_t count_lines(std::string_view text) {
  constexpr std::string_view kBlank = " \t\f\n";
  std::size_t lines = 0;
  for (auto at = text.find_first_not_of(kBlank); at != std::string_view::npos;
       at = text.find_first_not_of(kBlank, text.find('\n', at))) {
    ++lines;
  }
  return lines;
}

}  // namespace eml::report
