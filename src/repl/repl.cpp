#include "repl/repl.h"

#include <unistd.h>

#include <cerrno>
#include <unordered_set>

#include "base/files.h"
#include "base/version.h"
#include "engine/choice.h"
#include "engine/native.h"
#include "repl/entry.h"
#include "repl/line_reader.h"
#include "runtime/errors.h"
#include "runtime/operations.h"
#include "runtime/str.h"

namespace eml::repl {
namespace {

constexpr std::string_view kHelp =
    "Type EML to run it; a blank line ends a block. Tab completes a name or indents.\n"
    "  :python CODE  show the Python for CODE, without running it\n"
    "  :python       show the Python for the last input\n"
    "  :help         show this\n"
    "  :quit         leave, as does Ctrl-D\n";

// Forgets a Ctrl-C that came while no program was running.
void drop_interrupt() {
  if (!rt::poll().ok()) rt::take_exception();
}

rt::Status run_and_echo(const Program& program) {
  const rt::Ref value = EML_TRY(vm::run_interactive(program));
  if (value->is_none()) return rt::flush_streams();
  const rt::Ref text = EML_TRY(rt::repr_of(value));
  EML_TRY(rt::flush_streams());
  write_standard_output(rt::to_utf8(text.as<rt::Str>()) + "\n");
  return rt::Ok{};
}

class Session {
 public:
  Session() : application_(load_program(Source(), Dialect::Eml), ".") {
    engine::start_machine(application_, {.jit = engine::jit_mode(), .interactive = true});
    engine::catch_interrupts();
  }

  int run() {
    if (reader_.is_interactive()) write_standard_output("eml " + std::string(version()) + ". Type :help for help.\n");
    while (!status_) {
      const std::string input = read_input();
      if (input.starts_with(':')) {
        obey(input);
      } else if (input.find_first_not_of(" \t\r\n") != std::string::npos) {
        evaluate(input);
      }
    }
    vm::finish();
    return rt::flush_streams().ok() && !met_full_disk_ ? *status_ : 1;
  }

 private:
  std::string read_input() {
    Entry entry;
    do {
      std::string line;
      const LineReader::Status status = reader_.read(entry.text().empty() ? "eml> " : "...  ", line);
      drop_interrupt();
      if (status != LineReader::Status::Line && reader_.is_interactive()) write_standard_output("\n");
      if (status == LineReader::Status::Cancelled) return "";
      if (status == LineReader::Status::End) {
        if (entry.text().empty()) status_ = 0;
        break;
      }
      entry.add(line);
    } while (!entry.text().starts_with(':') && entry.is_incomplete());
    return entry.text();
  }

  std::unique_ptr<Program> load(const std::string& text) {
    return load_program(Source("<input " + std::to_string(input_count_ + 1) + ">", text), Dialect::Eml, names_);
  }

  void obey(const std::string& line) {
    const size_t word_end = line.find_first_of(" \t\r\n");
    const std::string word = line.substr(0, word_end);
    const size_t rest = line.find_first_not_of(" \t\r\n", word_end);
    if (word == ":quit" || word == ":q") {
      status_ = 0;
    } else if (word == ":help") {
      write_standard_output(kHelp);
    } else if (word != ":python" && word != ":py") {
      write_standard_error("unknown command " + word + "; :help lists them\n");
    } else if (rest == std::string::npos) {
      write_standard_output(to_python(application_.main()));
    } else if (const auto program = load(line.substr(rest)); program->ok()) {
      write_standard_output(to_python(*program));
    } else {
      write_standard_error(render(program->source, program->diagnostics, wants_color(STDERR_FILENO)));
    }
  }

  void evaluate(const std::string& input) {
    std::unique_ptr<Program> loaded = load(input);
    // Every input's program is kept, and this list grows with the session.
    const std::vector<std::string> declared = std::move(loaded->declared_names);
    try {
      application_.replace_main(std::move(loaded));
    } catch (const Failure& failure) {
      write_standard_error(std::string(failure.what()) + "\n");
      return;
    }
    ++input_count_;
    write_standard_error(application_.render_diagnostics(wants_color(STDERR_FILENO)));
    if (!application_.ok()) return;
    if (const auto refusal = engine::find_refusal(application_)) {
      write_standard_error(refusal->describe() + "; `eml run` can hand a whole file to Python\n");
      return;
    }
    const Program& program = application_.main();
    const std::optional<engine::Outcome> failure =
        run_and_echo(program).ok() ? std::nullopt : std::optional(engine::take_outcome());
    remember_names(declared, names_.aliases_list || program.aliases_list);
    if (!failure) return;
    if (!rt::flush_streams().ok()) rt::take_exception();
    write_standard_error(failure->report);
    met_full_disk_ |= failure->message.starts_with("[Errno " + std::to_string(ENOSPC) + "]");
    if (failure->ending == engine::Ending::Exited || failure->error == "BrokenPipeError") status_ = failure->status;
  }

  // `x^+1` adds to x only if x has a value, so a name whose assignment failed, or that was deleted, is not declared.
  void remember_names(const std::vector<std::string>& declared, bool aliases_list) {
    const std::unordered_set<std::string_view> candidates(declared.begin(), declared.end());
    names_ = {};
    for (const auto& [name, value] : vm::interactive_variables()) {
      names_.bound.push_back(name);
      if (candidates.contains(name)) names_.declared.push_back(name);
      if (name == "lst") names_.aliases_list = aliases_list;
    }
  }

  engine::Application application_;
  LineReader reader_;
  LoadOptions names_;
  int input_count_ = 0;
  bool met_full_disk_ = false;  // The session goes on, but something that it wrote is lost.
  std::optional<int> status_;   // Set when it is time to leave.
};

}  // namespace

int run() { return Session().run(); }

}  // namespace eml::repl
