#pragma once

#include <string>
#include <string_view>

namespace eml::repl {

// What has been typed since the last first prompt.
class Entry {
 public:
  // `line` ends in a newline.
  void add(std::string_view line);

  const std::string& text() const { return text_; }
  // Whether a bracket or triple-quoted string is open, the last line ends in a backslash, or a block has begun and no
  // blank line has ended it.
  bool is_incomplete() const { return is_incomplete_; }
  bool has_block() const { return has_block_; }
  // Whether the input that is `coming` after a blank line has more of the block before it.
  static bool continues_block(std::string_view coming);

 private:
  std::string text_;
  std::string unsettled_;  // what must be read again with the next line; open brackets stand for all before them
  bool has_block_ = false;
  bool is_incomplete_ = false;
};

}  // namespace eml::repl
