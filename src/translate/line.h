#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace eml {

// A place where a line may be broken.
struct Break {
  enum class Type : std::uint8_t {
    Open,      // just after a bracket
    Close,     // just before one
    Comma,     // after ", "
    Operator,  // before an operator, a `for` or the next piece of a string
  };
  Type type;
  std::uint8_t tightness = 0;  // of an Operator: the loosest ones break first
  bool is_forced = false;
  bool is_optional = false;  // an Open whose parentheses appear only if it breaks
  bool takes_comma = false;  // an Open whose last item may have a comma after it
  bool is_filled = false;    // an Open whose items share lines
  std::uint32_t at = 0;      // in Line::text
  std::uint32_t close = 0;   // of an Open: the index of its Close
  std::uint32_t first_comment = 0;
  std::uint32_t comment_count = 0;
};

struct LineComment {
  std::string_view text;
  bool is_alone;  // on a line of its own
};

// One statement, or the header of a block, written out flat.
struct Line {
  std::string text;
  std::vector<Break> breaks;
  std::vector<LineComment> comments;
};

inline constexpr int kIndentWidth = 4;

// Appends `line`, with no final line break, broken where it is forced to be and where it passes `width` columns.
void lay_out(const Line& line, int indent, int width, std::string& out);

}  // namespace eml
