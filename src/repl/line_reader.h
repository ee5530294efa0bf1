#pragma once

#include <cstdint>
#include <string>

struct editline;
struct history;

namespace eml::repl {

// Reads standard input a line at a time: on a terminal with prompts, editing, history and completion.
class LineReader {
 public:
  enum class Status : uint8_t { Line, Cancelled, End };

  LineReader();
  LineReader(const LineReader&) = delete;
  LineReader& operator=(const LineReader&) = delete;
  ~LineReader();

  bool is_interactive() const { return editor_ != nullptr; }
  // On Status::Line, `line` ends in a newline.
  Status read(const char* prompt, std::string& line);

 private:
  static char* prompt_of(editline* editor);

  editline* editor_ = nullptr;
  struct history* history_ = nullptr;
  std::string history_path_;
  std::string prompt_;
};

}  // namespace eml::repl
