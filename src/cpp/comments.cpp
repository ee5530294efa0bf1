#include "cpp/comments.h"

#include <algorithm>

#include "base/split.h"
#include "base/text.h"

namespace eml::cpp {

std::string as_comment(std::string_view text) {
  std::string out;
  for (std::string_view line : split(text, "\n\r")) {
    std::string shown(trim(line));
    std::ranges::replace_if(shown, [](unsigned char c) { return c < ' '; }, ' ');
    shown = trim(shown);
    // A backslash at the end, or its trigraph, would make the next line part of the comment.
    const bool would_continue = shown.ends_with('\\') || shown.ends_with("?\?/");
    append(out, shown.empty() ? "//" : "// ", shown, would_continue ? " //\n" : "\n");
  }
  return out.empty() ? "//\n" : out;
}

std::unordered_map<const Node*, Comments> find_comments(const Program& program) {
  const Source& source = program.source;
  std::unordered_map<const Node*, Comments> found;
  std::vector<const Node*> statements;
  walk(program.module, [&](const Node* node) {
    if (node->is_statement() && !is_added_import(node)) statements.push_back(node);
    return true;
  });
  const auto start_of = [](const Node* node) { return node->range.begin; };
  std::ranges::sort(statements, {}, start_of);
  const auto follows_blank_line = [&](std::uint32_t offset) {
    const std::uint32_t line = source.line_of(offset);
    return line > 1 && trim(source.line_text(line - 1)).empty();
  };
  for (const Node* statement : statements)
    found[statement].follows_blank_line = follows_blank_line(start_of(statement));

  for (const Range range : program.layout.comments) {
    if (range.begin == 0 && source.text().starts_with("#!")) continue;
    const std::string text = as_comment(source.text(range).substr(1));
    const auto next = std::ranges::upper_bound(statements, range.begin, {}, start_of);
    const std::uint32_t margin = source.line_range(source.line_of(range.begin)).begin;
    if (next != statements.begin() && !trim(source.text({margin, range.begin})).empty()) {
      append(found[next[-1]].beside, "  ", trim_end(text));
      continue;
    }
    Comments& comments = found[next == statements.end() ? program.module : *next];
    if (comments.above.empty()) comments.follows_blank_line = follows_blank_line(range.begin);
    comments.above += text;
    if (next != statements.end() && trim(source.line_text(source.line_of(range.begin) + 1)).empty())
      comments.above += "\n";
  }
  return found;
}

}  // namespace eml::cpp
