#include "tools/repl/repl.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <unordered_set>

#include "analysis/rules.h"
#include "base/files.h"
#include "base/text.h"
#include "base/version.h"
#include "engine/choice.h"
#include "engine/native.h"
#include "library/interpreter/lifetime.h"
#include "library/interpreter/support.h"
#include "library/system/signals.h"
#include "runtime/containers/dict.h"
#include "runtime/core/errors.h"
#include "runtime/core/operations.h"
#include "runtime/object/namespace.h"
#include "runtime/strings/str.h"
#include "tools/repl/entry.h"
#include "tools/repl/line_reader.h"

namespace eml::repl {
namespace {

constexpr std::string_view kHelp =
    "Type EML to run it; a blank line ends a block. Tab completes a name or indents.\n"
    "`_` is the last value shown, and `await` works at the top level.\n"
    "  help(OBJECT)  describe a module, class or function\n"
    "  :python CODE  show the Python for CODE, without running it\n"
    "  :python       show the Python for the last input\n"
    "  :help         show this\n"
    "  :quit         leave, as does Ctrl-D\n";

// Forgets a Ctrl-C that came while no program was running.
void drop_interrupt() {
  if (!rt::poll().ok()) rt::take_exception();
}

bool is_full_disk_pending() {
  rt::Ref pending = rt::take_exception();
  const rt::Ref number =
      rt::is_instance(pending, rt::os_error) ? rt::get_attribute(pending, EML_NAME("errno")) : rt::Ref();
  rt::take_exception();
  rt::restore_exception(std::move(pending));
  return number && number->is_small() && (number->as_small() == ENOSPC || number->as_small() == EDQUOT);
}

// Withdraws the errors that only a top-level `await` causes. Returns whether there were any.
bool allow_await(Program& program) {
  if (program.ok() || !program.parsed) return false;
  Diagnostics strict;
  Diagnostics lenient;
  check_rules(program.module, *program.scopes, strict);
  check_rules(program.module, *program.scopes, lenient, {.allows_await = true});
  return std::erase_if(program.diagnostics, [&](const Diagnostic& each) {
           const auto is_same = [&](const Diagnostic& other) {
             return other.range == each.range && other.message == each.message;
           };
           return std::ranges::any_of(strict, is_same) && std::ranges::none_of(lenient, is_same);
         }) != 0;
}

rt::Status run_and_echo(const Program& program, bool awaits) {
  rt::Ref value = EML_TRY(vm::run_interactive(program));
  if (awaits) value = EML_TRY(rt::call_support("await_at_top_level", {value}));
  if (value->is_none()) return rt::flush_streams();
  const rt::Ref text = EML_TRY(rt::repr_of(value));
  rt::dict_set_str(rt::Value(rt::default_builtins()).as<rt::Dict>(), EML_NAME("_"), value);
  EML_TRY(rt::flush_streams());
  write_standard_output(rt::to_utf8(text.as<rt::Str>()) + "\n");
  return rt::Ok{};
}

class Session {
 public:
  Session(engine::Application application, std::vector<std::string> arguments) : application_(std::move(application)) {
    engine::start_machine(application_, {.host = {.arguments = std::move(arguments)}, .jit = engine::jit_mode()});
    rt::catch_interrupts();
  }

  // However the file ends, the names that it has bound remain.
  void run_file() {
    if (const auto refusal = engine::find_refusal(application_))
      throw Failure(refusal->describe() + ", and the REPL is native only");
    const Program& program = application_.main();
    if (!vm::run_main(program, program.source.name(), true).ok() || !rt::flush_streams().ok()) report_failure();
    remember_names(program.declared_names, program.aliases_list);
  }

  int run() {
    if (reader_.is_interactive()) write_standard_output("eml " + std::string(version()) + ". Type :help for help.\n");
    while (!status_) {
      const std::string input = read_input();
      const std::string_view word = trim(input);
      if (input.starts_with(':')) {
        obey(input);
      } else if ((word == "help" || word == "exit" || word == "quit") && std::ranges::count(names_.bound, word) == 0) {
        obey(word == "help" ? ":help" : ":quit");
      } else if (input.find_first_not_of(" \t\r\n") != std::string::npos) {
        evaluate(input);
      }
    }
    if (!rt::finish_runtime().ok()) write_standard_error(engine::take_outcome().report);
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
    } while (!entry.text().starts_with(':') &&
             (entry.is_incomplete() || (entry.has_block() && Entry::continues_block(reader_.peek()))));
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
    } else {
      show_python(line.substr(rest));
    }
  }

  void show_python(const std::string& code) {
    const auto program = load(code);
    allow_await(*program);
    if (program->ok()) return write_standard_output(to_python(*program));
    write_standard_error(render(program->source, program->diagnostics, wants_color(STDERR_FILENO)));
  }

  void evaluate(const std::string& input) {
    std::unique_ptr<Program> loaded = load(input);
    const bool awaits = allow_await(*loaded);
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
        run_and_echo(program, awaits).ok() ? std::nullopt : std::optional(report_failure());
    remember_names(declared, names_.aliases_list || program.aliases_list);
    if (failure && (failure->ending == engine::Ending::Exited || failure->error == "BrokenPipeError"))
      status_ = failure->status;
  }

  // Takes the pending exception.
  engine::Outcome report_failure() {
    met_full_disk_ |= is_full_disk_pending();
    engine::Outcome failure = engine::take_outcome();
    if (!rt::flush_streams().ok()) rt::take_exception();
    write_standard_error(failure.report);
    return failure;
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

int run() {
  engine::Application application(load_program(Source(), Dialect::Eml), ".");
  application.use_environment();
  return Session(std::move(application), {}).run();
}

int run(engine::Application application, std::vector<std::string> arguments) {
  Session session(std::move(application), std::move(arguments));
  session.run_file();
  return session.run();
}

}  // namespace eml::repl
