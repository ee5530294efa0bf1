#include "tools/lsp/document.h"

#include <algorithm>
#include <utility>

#include "syntax/characters.h"
#include "syntax/encoding.h"

namespace eml::lsp {

std::string path_of(std::string_view uri) {
  if (!uri.starts_with("file:/")) return "";
  uri.remove_prefix(uri.starts_with("file://localhost/") ? 16 : uri.starts_with("file://") ? 7 : 5);
  std::string path;
  for (std::size_t i = 0; i < uri.size(); ++i) {
    const bool is_escape =
        uri[i] == '%' && i + 2 < uri.size() && digit_value(uri[i + 1]) < 16 && digit_value(uri[i + 2]) < 16;
    path += is_escape ? static_cast<char>(digit_value(uri[i + 1]) * 16 + digit_value(uri[i + 2])) : uri[i];
    i += is_escape ? 2 : 0;
  }
  return path.starts_with('/') ? path : "";
}

std::string uri_of(std::string_view path) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::string uri = "file://";
  for (const char c : path) {
    if (is_ascii_name_character(c) || std::string_view("/.-~").find(c) != std::string_view::npos) {
      uri += c;
    } else {
      uri += {'%', kDigits[static_cast<unsigned char>(c) >> 4], kDigits[c & 15]};
    }
  }
  return uri;
}

Document::Document(std::string uri, std::string text, Checks checks)
    : uri_(std::move(uri)), path_(path_of(uri_)), checks_(checks) {
  load(std::move(text));
}

void Document::load(std::string text) {
  bindings_.reset();
  program_ = load_program(Source(uri_, without_surrogates(std::move(text))), dialect_of(uri_),
                          {.lint = checks_ == Checks::All});
}

const Bindings& Document::bindings() const {
  if (!bindings_) bindings_ = std::make_unique<Bindings>(*program_->scopes);
  return *bindings_;
}

void Document::apply(const Json& change) {
  if (!change["text"].is_string()) return;
  if (!change["range"].is_object()) return load(change["text"].as_string());
  const Range range = range_of(change["range"]);
  std::string text = source().text();
  text.replace(range.begin, std::max(range.begin, range.end) - range.begin,
               Source("", change["text"].as_string()).text());
  load(source().in_saved_form(text));
}

std::uint32_t Document::offset_of(const Json& position) const {
  const std::int64_t line = std::clamp<std::int64_t>(position["line"].as_integer(), 0, source().line_count());
  std::int64_t units = std::max<std::int64_t>(position["character"].as_integer(), 0) -
                       (line == 0 && source().has_byte_order_mark() ? 1 : 0);
  Range rest = source().line_range(static_cast<std::uint32_t>(line + 1));
  while (units > 0 && rest.begin < rest.end) {
    const Character character = character_at(source().text(), rest.begin);
    units -= character.code > 0xFFFF ? 2 : 1;
    rest.begin += character.size;
  }
  return rest.begin;
}

Json Document::position_json(std::uint32_t offset) const {
  const std::uint32_t line = source().line_of(offset);
  const std::uint32_t units = source().utf16_column(offset);
  return Json::object(
      {{"line", line - 1}, {"character", units + (line == 1 && source().has_byte_order_mark() ? 1 : 0)}});
}

Json Document::range_json(Range range) const {
  return Json::object({{"start", position_json(range.begin)}, {"end", position_json(range.end)}});
}

Json Document::location_json(Range range) const { return Json::object({{"uri", uri_}, {"range", range_json(range)}}); }

Json Document::edit_json(Range range, std::string_view text) const {
  const std::string saved =
      source().in_saved_form(text).substr(source().has_byte_order_mark() ? kByteOrderMark.size() : 0);
  return Json::object({{"range", range_json(range)}, {"newText", saved}});
}

}  // namespace eml::lsp
