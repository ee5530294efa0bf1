#include "tools/report/diff.h"

#include <algorithm>
#include <dtl/dtl.hpp>
#include <unordered_set>
#include <vector>

namespace eml::report {
namespace {

constexpr std::size_t kContext = 3;
using Lines = std::vector<std::string_view>;

struct Edit {
  char sign;
  std::string_view line;  // with its line break
};

Lines lines_of(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

// The lines that `other` has too. No others can be kept, and without them the search is short.
Lines shared_with(const Lines& other, Lines lines) {
  const std::unordered_set<std::string_view> known(other.begin(), other.end());
  std::erase_if(lines, [&](std::string_view line) { return !known.contains(line); });
  return lines;
}

std::vector<Edit> edits_between(const Lines& a, const Lines& b) {
  dtl::Diff<std::string_view> diff(shared_with(b, a), shared_with(a, b));
  diff.compose();
  std::vector<Edit> edits;
  auto old_line = a.begin();
  auto new_line = b.begin();
  for (const std::string_view kept : diff.getLcsVec()) {
    while (*old_line != kept) edits.push_back({'-', *old_line++});
    while (*new_line != kept) edits.push_back({'+', *new_line++});
    edits.push_back({' ', kept});
    ++old_line;
    ++new_line;
  }
  while (old_line != a.end()) edits.push_back({'-', *old_line++});
  while (new_line != b.end()) edits.push_back({'+', *new_line++});
  return edits;
}

std::string span_of(std::size_t before, std::size_t count) {
  return std::to_string(count == 0 ? before : before + 1) + "," + std::to_string(count);
}

}  // namespace

std::string unified_diff(std::string_view name, std::string_view before, std::string_view after) {
  const std::vector<Edit> edits = edits_between(lines_of(before), lines_of(after));
  std::vector<bool> is_shown(edits.size());
  for (std::size_t i = 0; i < edits.size(); ++i) {
    if (edits[i].sign == ' ') continue;
    for (std::size_t near = i - std::min(i, kContext); near <= i + kContext && near < edits.size(); ++near)
      is_shown[near] = true;
  }
  std::string out = "--- " + std::string(name) + "\n+++ " + std::string(name) + "\n";
  std::size_t old_line = 0;
  std::size_t new_line = 0;
  for (std::size_t i = 0; i < edits.size(); ++i, ++old_line, ++new_line) {
    const std::size_t old_start = old_line;
    const std::size_t new_start = new_line;
    std::string hunk;
    for (; i < edits.size() && is_shown[i]; ++i) {
      old_line += edits[i].sign == '+' ? 0 : 1;
      new_line += edits[i].sign == '-' ? 0 : 1;
      hunk += edits[i].sign;
      hunk += edits[i].line;
      if (!hunk.ends_with('\n')) hunk += "\n\\ No newline at end of file\n";
    }
    if (hunk.empty()) continue;
    out += "@@ -" + span_of(old_start, old_line - old_start) + " +" + span_of(new_start, new_line - new_start) +
           " @@\n" + hunk;
  }
  return out;
}

}  // namespace eml::report
