#include "cpp/helpers.h"

#include <algorithm>
#include <cctype>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/embedded.h"
#include "base/split.h"
#include "base/text.h"

namespace eml::cpp {
namespace {

using Names = std::unordered_set<std::string_view>;

// See embedded/cpp/core.h for the form.
struct Piece {
  std::vector<std::string_view> names;
  std::vector<std::string_view> headers;
  std::string_view text;
};

const std::vector<Piece>& pieces() {
  static const std::vector<Piece> all = [] {
    constexpr std::string_view kMark = "\n// [";
    std::vector<Piece> found;
    for (const char* path : {"cpp/core.h", "cpp/numbers.h", "cpp/text.h", "cpp/containers.h", "cpp/formats.h"}) {
      std::string_view file = *find_embedded(path);
      file = file.substr(0, file.rfind("}  // namespace"));
      for (std::size_t at = file.find(kMark); at != std::string_view::npos;) {
        const std::size_t names = at + kMark.size();
        const std::size_t close = file.find(']', names);
        const std::size_t text = file.find('\n', close);
        at = file.find(kMark, text);
        found.push_back({split(file.substr(names, close - names), " "),
                         split(trim(file.substr(close + 1, text - close - 1)), " "),
                         trim(file.substr(text, at - text))});
      }
    }
    return found;
  }();
  return all;
}

bool is_word_part(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_' || (c & 0x80); }

// Calls `visit` with each word outside comments and literals, and the text before it.
template <class Visit>
void each_word(std::string_view code, const Visit& visit) {
  for (std::size_t at = 0; at < code.size();) {
    const std::size_t start = at++;
    if (code.substr(start).starts_with("//")) {
      at = code.find('\n', start);
    } else if (code[start] == '"' || code[start] == '\'') {
      while (at < code.size() && code[at] != code[start]) at += code[at] == '\\' ? 2 : 1;
      ++at;
    } else if (is_word_part(code[start])) {
      while (at < code.size() && is_word_part(code[at])) ++at;
      visit(code.substr(start, at - start), code.substr(0, start));
    }
  }
}

// Programs write these without `py::`.
constexpr std::array<std::string_view, 9> kTypeNames = {"Int", "Number", "Str", "List", "Tuple",
                                                        "Row", "Dict",   "Set", "Ref"};

}  // namespace

std::string helpers_for(std::string_view code) {
  Names needed;
  each_word(code, [&](std::string_view word, std::string_view before) {
    if (word == "_s" && before.ends_with('"')) word = "Str";
    if (word == "NoneType") word = "None";
    if (before.ends_with("py::") || word == "double" || std::ranges::count(kTypeNames, word)) needed.insert(word);
  });
  std::string usings;
  for (const std::string_view name : kTypeNames) {
    if (needed.contains(name)) append(usings, "using py::", name, ";\n");
  }
  if (needed.contains("Str")) usings += "using py::operator\"\"_s;\n";

  std::vector<bool> is_used(pieces().size());
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (std::size_t i = 0; i < pieces().size(); ++i) {
      const Piece& piece = pieces()[i];
      if (is_used[i] || !std::ranges::all_of(piece.names, [&](auto name) { return needed.contains(name); })) continue;
      is_used[i] = has_grown = true;
      each_word(piece.text, [&](std::string_view word, std::string_view before) {
        if (word != "double" && !before.ends_with("std::") && !before.ends_with('.')) needed.insert(word);
      });
    }
  }

  std::vector<std::string_view> headers;
  std::string helpers;
  for (std::size_t i = 0; i < pieces().size(); ++i) {
    if (!is_used[i]) continue;
    headers.insert(headers.end(), pieces()[i].headers.begin(), pieces()[i].headers.end());
    append(helpers, pieces()[i].text, "\n\n");
  }
  if (code.find("std::optional<") != std::string_view::npos) headers.emplace_back("<optional>");
  std::ranges::sort(headers);
  headers.erase(std::unique(headers.begin(), headers.end()), headers.end());
  std::string out;
  for (const std::string_view header : headers) append(out, "#include ", header, "\n");
  append(out, "\n// What this program needs of Python's behaviour.\nnamespace py {\n\n", helpers,
         "}  // namespace py\n\nnamespace program {\n\n", usings, usings.empty() ? "" : "\n");
  return out;
}

bool is_reserved(std::string_view name) {
  static const Names reserved = [] {
    const std::vector<std::string_view> words = split(*find_embedded("cpp/reserved_names.txt"), " \n");
    return Names(words.begin(), words.end());
  }();
  return reserved.contains(name);
}

bool is_helper(std::string_view name) {
  return std::ranges::any_of(pieces(), [&](const Piece& piece) { return piece.names.front() == name; });
}

}  // namespace eml::cpp
