#pragma once

#include <cstdint>
#include <vector>

#include "base/source.h"

namespace eml {

// What the tree leaves out of a source file. Each list is in source order.
struct Layout {
  std::vector<Range> comments;        // from the `#` to the end of the line
  std::vector<Range> field_comments;  // those inside f-strings, which are not in `comments`
  // The literals that were joined into one string, wherever there were several.
  std::vector<Range> string_pieces;
  // The keywords `else` and `finally` of statements.
  std::vector<std::uint32_t> clauses;
  // The colon that ends each block's header.
  std::vector<std::uint32_t> colons;
  // What Python warns of: the first unknown escape of a literal, and a number that a keyword touches, as in `1if`.
  std::vector<Range> unknown_escapes;
  std::vector<Range> joined_numbers;
  std::uint32_t token_count = 0;  // line ends, indents, dedents and the end included
  bool has_walrus = false;
};

}  // namespace eml
