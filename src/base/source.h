#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace eml {

enum class Dialect : std::uint8_t { Eml, Python };

// Python for a path that ends in ".py", else EML.
Dialect dialect_of(std::string_view path);

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// Byte offsets into Source::text(); `end` is exclusive.
struct Range {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  bool contains(std::uint32_t offset) const { return begin <= offset && offset < end; }
  bool operator==(const Range&) const = default;
};

// Both count from 1. The column counts code points.
struct Position {
  std::uint32_t line = 1;
  std::uint32_t column = 1;
};

// The text of one file, without its byte-order mark and with every line ending turned into "\n".
class Source {
 public:
  Source() : Source("", "") {}
  Source(std::string name, std::string bytes);

  const std::string& name() const { return name_; }
  const std::string& text() const { return text_; }
  std::string_view text(Range range) const {
    return std::string_view(text_).substr(range.begin, range.end - range.begin);
  }

  std::uint32_t line_count() const { return static_cast<std::uint32_t>(line_starts_.size()); }
  std::uint32_t line_of(std::uint32_t offset) const;
  Position position_of(std::uint32_t offset) const;
  // How many UTF-16 units come before `offset`: in the whole text, and on its line.
  std::uint32_t utf16_offset(std::uint32_t offset) const { return counts_before(offset).units; }
  std::uint32_t utf16_column(std::uint32_t offset) const;
  // Without its line break. Empty, at the end of the text, for a line that does not exist.
  Range line_range(std::uint32_t line) const;
  std::string_view line_text(std::uint32_t line) const { return text(line_range(line)); }

  bool has_byte_order_mark() const { return has_byte_order_mark_; }
  // `text` with the byte-order mark and line endings that this file was saved with.
  std::string in_saved_form(std::string_view text) const;

 private:
  struct Counts {
    std::uint32_t characters = 0;
    std::uint32_t units = 0;
  };
  Counts counts_before(std::uint32_t offset) const;

  std::string name_;
  std::string text_;
  std::vector<std::uint32_t> line_starts_;
  // At even steps through the text, as far as anyone has asked, so that a column on a huge line is cheap.
  mutable std::vector<Counts> milestones_;
  bool has_byte_order_mark_ = false;
  bool uses_crlf_ = false;
};

}  // namespace eml
