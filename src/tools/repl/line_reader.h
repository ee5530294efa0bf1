#pragma once

#include <clocale>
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

  bool is_interactive() const { return is_interactive_; }
  // On Status::Line, `line` ends in a newline.
  Status read(const char* prompt, std::string& line);
  // The start of the input that has come already or comes at once, as pasted text does. It is still to be read.
  std::string peek();

 private:
  static LineReader& reader_of(editline* editor);
  static char* prompt_of(editline* editor);
  static int read_key(editline* editor, wchar_t* key);
  static unsigned char on_tab(editline* editor, int key);
  void look_ahead(int milliseconds);

  const bool is_interactive_;
  editline* editor_ = nullptr;
  struct history* history_ = nullptr;
  std::string history_path_;
  std::string prompt_;
  std::string typed_ahead_;  // read from the terminal, and not yet given to the editor
  locale_t utf8_ = nullptr;  // the editor's, whatever the user or the program chooses
};

}  // namespace eml::repl
