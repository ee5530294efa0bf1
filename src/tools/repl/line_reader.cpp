#include "tools/repl/line_reader.h"

#include <fcntl.h>
#include <histedit.h>
#include <langinfo.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cwchar>

#include "base/files.h"
#include "library/system/signals.h"
#include "tools/repl/completion.h"

namespace eml::repl {
namespace {

constexpr int kHistorySize = 1000;
constexpr size_t kListWidth = 80;
constexpr size_t kPeekBytes = 4096;
// Input that follows a line as soon as this was not typed.
constexpr int kPasteMilliseconds = 30;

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

// Sets this thread's locale for as long as it lives.
class LocaleInUse {
 public:
  explicit LocaleInUse(locale_t locale) : previous_(uselocale(locale)) {}
  LocaleInUse(const LocaleInUse&) = delete;
  LocaleInUse& operator=(const LocaleInUse&) = delete;
  ~LocaleInUse() { uselocale(previous_); }

 private:
  locale_t previous_;
};

locale_t find_utf8_locale() {
  for (const char* name : {"C.UTF-8", "en_US.UTF-8", ""}) {
    const locale_t locale = newlocale(LC_CTYPE_MASK, name, nullptr);
    if (locale == nullptr) continue;
    if (std::string_view(nl_langinfo_l(CODESET, locale)) == "UTF-8") return locale;
    freelocale(locale);
  }
  return nullptr;
}

bool has_input_within(int milliseconds) {
  pollfd input{STDIN_FILENO, POLLIN, 0};
  return poll(&input, 1, milliseconds) > 0;
}

bool ends_inside_string(std::string_view line) {
  char quote = 0;
  for (size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '\\') {
      ++i;
    } else if (line[i] == quote) {
      quote = 0;
    } else if (quote == 0 && (line[i] == '"' || line[i] == '\'')) {
      quote = line[i];
    }
  }
  return quote != 0;
}

// From a file, pipe or socket, without taking it from the program's input().
std::string peek_plainly() {
  std::string text(kPeekBytes, '\0');
  if (!has_input_within(kPasteMilliseconds)) return "";
  ssize_t count = pread(STDIN_FILENO, text.data(), text.size(), std::max<off_t>(lseek(STDIN_FILENO, 0, SEEK_CUR), 0));
  if (count < 0) count = recv(STDIN_FILENO, text.data(), text.size(), MSG_PEEK | MSG_DONTWAIT);
  if (count < 0) {
    const Pipe copy;
    count = tee(STDIN_FILENO, copy.writer.number(), text.size(), SPLICE_F_NONBLOCK);
    if (count > 0) count = ::read(copy.reader.number(), text.data(), count);
  }
  text.resize(std::max<ssize_t>(count, 0));
  return text;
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

}  // namespace

// libedit's own reader misses a Ctrl-C that comes while it is echoing.
int LineReader::read_key(editline* editor, wchar_t* key) {
  std::string& ahead = reader_of(editor).typed_ahead_;
  for (;;) {
    std::mbstate_t decoding{};
    const size_t length = std::mbrtowc(key, ahead.data(), ahead.size(), &decoding);
    if (length != static_cast<size_t>(-2)) {
      // What is not UTF-8 most likely comes from a Latin-1 terminal.
      const bool is_invalid = length == static_cast<size_t>(-1);
      if (is_invalid) *key = static_cast<unsigned char>(ahead[0]);
      ahead.erase(0, is_invalid ? 1 : std::max<size_t>(length, 1));
      return 1;
    }
    if (!rt::wait_for_input(STDIN_FILENO)) {
      errno = EINTR;
      return -1;
    }
    char byte = 0;
    if (const ssize_t count = ::read(STDIN_FILENO, &byte, 1); count <= 0) return static_cast<int>(count);
    ahead += byte;
  }
}

unsigned char LineReader::on_tab(editline* editor, int /*key*/) {
  const LineInfo* line = el_line(editor);
  const std::string_view typed(line->buffer, line->cursor);
  if (typed.find_first_not_of(' ') == std::string_view::npos) {
    el_insertstr(editor, "    ");
    return CC_REFRESH;
  }
  LineReader& reader = reader_of(editor);
  reader.look_ahead(0);
  // A tab in pasted text stands for itself.
  if (const std::string& ahead = reader.typed_ahead_;
      !ahead.empty() && (ends_inside_string(typed) || ahead[0] == '#' || ahead[0] == '\t')) {
    el_insertstr(editor, "\t");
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

void LineReader::look_ahead(int milliseconds) {
  if (typed_ahead_.size() < kPeekBytes && has_input_within(typed_ahead_.empty() ? milliseconds : 0))
    read_some(STDIN_FILENO, typed_ahead_);
}

std::string LineReader::peek() {
  if (!editor_) return peek_plainly();
  el_set(editor_, EL_PREP_TERM, 1);
  look_ahead(kPasteMilliseconds);
  el_set(editor_, EL_PREP_TERM, 0);
  return typed_ahead_;
}

LineReader::LineReader() : is_interactive_(isatty(STDIN_FILENO) && isatty(STDOUT_FILENO)) {
  // Source is UTF-8. Without such a locale the editor would spoil it, so lines are then read as the terminal gives
  // them.
  utf8_ = is_interactive_ ? find_utf8_locale() : nullptr;
  if (utf8_ == nullptr) return;
  const LocaleInUse locale(utf8_);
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
  if (utf8_) freelocale(utf8_);
}

LineReader& LineReader::reader_of(editline* editor) {
  LineReader* reader = nullptr;
  el_get(editor, EL_CLIENTDATA, &reader);
  return *reader;
}

char* LineReader::prompt_of(editline* editor) { return reader_of(editor).prompt_.data(); }

LineReader::Status LineReader::read(const char* prompt, std::string& line) {
  if (!editor_ && is_interactive_) {
    write_standard_output(prompt);
    if (!rt::wait_for_input(STDIN_FILENO)) return Status::Cancelled;
  }
  if (!editor_) return read_plainly(line);
  const LocaleInUse locale(utf8_);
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
