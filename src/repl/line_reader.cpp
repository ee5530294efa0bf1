#include "repl/line_reader.h"

#include <histedit.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <cstdlib>
#include <cwchar>

#include "base/files.h"
#include "library/interrupts.h"
#include "repl/completion.h"

namespace eml::repl {
namespace {

constexpr int kHistorySize = 1000;
constexpr size_t kListWidth = 80;

std::string history_path() {
  const char* state = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  if (state && *state) return join_path(state, "eml/history");
  return home && *home ? join_path(home, ".local/state/eml/history") : "";
}

void list_choices(const std::vector<std::string>& choices) {
  size_t width = 0;
  for (const std::string& choice : choices) width = std::max(width, choice.size() + 2);
  const size_t columns = std::max<size_t>(kListWidth / width, 1);
  std::string text;
  for (size_t i = 0; i < choices.size(); ++i) {
    text.append(i % columns == 0 ? "\n" : "").append(choices[i]).append(width - choices[i].size(), ' ');
  }
  write_all(STDOUT_FILENO, text + "\n");
}

unsigned char on_tab(EditLine* editor, int /*key*/) {
  const LineInfo* line = el_line(editor);
  const std::string_view typed(line->buffer, line->cursor);
  if (typed.find_first_not_of(' ') == std::string_view::npos) {
    el_insertstr(editor, "    ");
    return CC_REFRESH;
  }
  const Completion completion = complete(typed);
  if (!completion.insertion.empty()) {
    el_insertstr(editor, completion.insertion.c_str());
    return CC_REFRESH;
  }
  if (completion.choices.size() < 2) return CC_REFRESH_BEEP;
  list_choices(completion.choices);
  return CC_REDISPLAY;
}

// A byte at a time, so that the lines after it are left for the program's input().
LineReader::Status read_plainly(std::string& line) {
  line.clear();
  char byte = 0;
  while (byte != '\n' && ::read(STDIN_FILENO, &byte, 1) == 1) line += byte;
  if (line.empty()) return LineReader::Status::End;
  if (!line.ends_with('\n')) line += '\n';
  return LineReader::Status::Line;
}

// libedit's own reader misses a Ctrl-C that comes while it is echoing.
int read_key(EditLine* /*editor*/, wchar_t* key) {
  for (std::mbstate_t decoding{};;) {
    if (!rt::wait_for_input(STDIN_FILENO)) {
      errno = EINTR;
      return -1;
    }
    char byte = 0;
    if (const ssize_t count = ::read(STDIN_FILENO, &byte, 1); count <= 0) return static_cast<int>(count);
    const size_t length = std::mbrtowc(key, &byte, 1, &decoding);
    if (length <= 1) return 1;
    if (length == static_cast<size_t>(-1)) decoding = {};
  }
}

}  // namespace

LineReader::LineReader() {
  if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) return;
  // Source is UTF-8 whatever the user's locale.
  std::setlocale(LC_CTYPE, "C.UTF-8");
  editor_ = el_init("eml", stdin, stdout, stderr);
  history_ = history_init();
  if (!editor_ || !history_) throw Failure("cannot start the line editor");
  HistEvent event;
  history(history_, &event, H_SETSIZE, kHistorySize);
  history(history_, &event, H_SETUNIQUE, 1);
  try {
    history_path_ = history_path();
    open_for_append(history_path_);
    history(history_, &event, H_LOAD, history_path_.c_str());
  } catch (const Failure&) {
    history_path_.clear();
  }
  el_set(editor_, EL_CLIENTDATA, this);
  el_set(editor_, EL_GETCFN, read_key);
  el_set(editor_, EL_PROMPT, prompt_of);
  el_set(editor_, EL_EDITOR, "emacs");
  el_set(editor_, EL_HIST, history, history_);
  el_set(editor_, EL_ADDFN, "complete", "Complete a name, or indent", on_tab);
  el_set(editor_, EL_BIND, "^I", "complete", nullptr);
  el_set(editor_, EL_BIND, "^R", "em-inc-search-prev", nullptr);
  el_set(editor_, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
  el_set(editor_, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
  el_source(editor_, nullptr);
}

LineReader::~LineReader() {
  if (editor_) el_end(editor_);
  if (history_) history_end(history_);
}

char* LineReader::prompt_of(editline* editor) {
  LineReader* reader = nullptr;
  el_get(editor, EL_CLIENTDATA, &reader);
  return reader->prompt_.data();
}

LineReader::Status LineReader::read(const char* prompt, std::string& line) {
  if (!editor_) return read_plainly(line);
  prompt_ = prompt;
  el_resize(editor_);
  // Before the prompt shows, or the terminal would swallow a Ctrl-D typed at once.
  el_set(editor_, EL_PREP_TERM, 1);
  int count = 0;
  const char* text = el_gets(editor_, &count);
  if (!text) return count < 0 && errno == EINTR ? Status::Cancelled : Status::End;
  line = text;
  if (line.ends_with('\n')) line.pop_back();
  if (HistEvent event; line.find_first_not_of(' ') != std::string::npos) {
    history(history_, &event, H_ENTER, line.c_str());
    if (!history_path_.empty()) history(history_, &event, H_SAVE, history_path_.c_str());
  }
  line += '\n';
  return Status::Line;
}

}  // namespace eml::repl
