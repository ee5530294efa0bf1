#include "tools/report/diff.h"

#include <algorithm>
#include <vector>

namespace eml::report {
namespace {

constexpr std::size_t kContext = 3;
// How far ahead to look for a line on which the texts agree again.
constexpr std::size_t kReach = 200;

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

// How many lines to remove and to add before the two agree again.
std::pair<std::size_t, std::size_t> next_agreement(const Lines& a, std::size_t i, const Lines& b, std::size_t j) {
  for (std::size_t distance = 0; distance < kReach; ++distance) {
    for (std::size_t removed = 0; removed <= distance && i + removed < a.size(); ++removed) {
      const std::size_t added = distance - removed;
      if (j + added < b.size() && a[i + removed] == b[j + added]) return {removed, added};
    }
  }
  return {std::min(kReach / 2, a.size() - i), std::min(kReach / 2, b.size() - j)};
}

std::vector<Edit> edits_between(const Lines& a, const Lines& b) {
  std::vector<Edit> edits;
  for (std::size_t i = 0, j = 0; i < a.size() || j < b.size();) {
    auto [removed, added] = next_agreement(a, i, b, j);
    if (removed + added == 0) {
      edits.push_back({' ', a[i++]});
      ++j;
    }
    for (; removed > 0; --removed) edits.push_back({'-', a[i++]});
    for (; added > 0; --added) edits.push_back({'+', b[j++]});
  }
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
