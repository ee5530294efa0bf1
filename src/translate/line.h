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
  std::uint8_t sign_size = 0;  // of an Operator that may end a line instead: its bytes, with the space after it
  bool is_forced = false;
  bool is_optional = false;  // an Open whose parentheses appear only if it breaks
  bool takes_comma = false;  // an Open whose last item may have a comma after it
  bool is_call = false;      // an Open of arguments or parameters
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

struct Wrapping {
  int width;
  // Where they fit so, a bracket's contents start beside it, fill their lines and line up under the first.
  bool aligns = false;
};

// Appends `line`, with no final line break, broken where it is forced to be and where it is too wide.
void lay_out(const Line& line, int indent, Wrapping wrapping, std::string& out);

}  // namespace eml
