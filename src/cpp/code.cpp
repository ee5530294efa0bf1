#include "cpp/code.h"

namespace eml::cpp {

Code Code::bare() const {
  Code copy = *this;
  copy.is_bare_int = false;
  return copy;
}

unsigned effects_of(const Codes& codes) {
  unsigned effects = 0;
  for (const Code& code : codes) effects |= code.effects;
  return effects;
}

bool needs_order(const Codes& codes) {
  unsigned earlier = 0;
  for (const Code& code : codes) {
    const unsigned both = earlier | code.effects;
    if (earlier && code.effects && (both & kWrites)) return true;
    const bool is_one_error = (both & kRaises) == kIndexesList || (both & kRaises) == kDivides;
    if ((earlier & kRaises) && (code.effects & kRaises) && !is_one_error) return true;
    earlier = both;
  }
  return false;
}

std::string comma_separated(const std::vector<std::string>& texts) {
  std::string out;
  for (const std::string& text : texts) out += (out.empty() ? "" : ", ") + text;
  return out;
}

std::string comma_separated(const Codes& codes) {
  std::vector<std::string> texts;
  texts.reserve(codes.size());
  for (const Code& code : codes) texts.push_back(code.typed());
  return comma_separated(texts);
}

std::string quoted(std::string_view text) {
  std::string out = "\"";
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    // Compilers warn of the marks that change the direction of text.
    const std::string_view next = text.substr(at, 3);
    const bool is_direction =
        (next >= "\xE2\x80\xAA" && next <= "\xE2\x80\xAE") || (next >= "\xE2\x81\xA6" && next <= "\xE2\x81\xA9");
    if (byte == '\n' || byte == '\t') {
      out += byte == '\n' ? "\\n" : "\\t";
    } else if (byte < ' ' || byte == 127 || is_direction) {
      for (const unsigned char part : next.substr(0, is_direction ? 3 : 1))
        out += {'\\', static_cast<char>('0' + part / 64), static_cast<char>('0' + part / 8 % 8),
                static_cast<char>('0' + part % 8)};
      at += is_direction ? 2 : 0;
    } else {
      if (byte == '"' || byte == '\\' || (byte == '?' && out.back() == '?')) out += '\\';
      out += text[at];
    }
  }
  return out + '"';
}

}  // namespace eml::cpp
