#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace eml {

// The parts between any of the `separators`. Empty ones are kept, but for one at the end: "a\n\nb\n" has three lines.
inline std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  for (size_t start = 0; start < text.size();) {
    const size_t stop = std::min(text.find_first_of(separators, start), text.size());
    parts.push_back(text.substr(start, stop - start));
    start = stop + 1;
  }
  return parts;
}

}  // namespace eml
