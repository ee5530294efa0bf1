#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <exception>
#include <new>

#include "base/files.h"
#include "base/version.h"
#include "platform/stack.h"
#include "tools/cli/build_command.h"
#include "tools/cli/command.h"
#include "tools/cli/help.h"
#include "tools/cli/python_command.h"

namespace eml::cli {
namespace {

int print(std::string_view text) {
  write_standard_output(text);
  return 0;
}

int dispatch(std::vector<std::string_view> words) {
  if (const auto status = run_if_built(words)) return *status;
  if (is_python_command_line(words)) return python_command(words);
  if (!words.empty()) words.erase(words.begin());
  if (words.size() >= 2 && words[0] == "--launcher-translation")
    return print_translation_for_launcher(words[1], std::span(words).subspan(2));
  if (words.empty()) words.emplace_back(isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) ? "repl" : "help");
  const std::string_view name = words[0];
  if (name == "--version" || name == "-version") return print("eml " + std::string(version()) + "\n");
  if (name == "--help" || name == "-help" || name == "-h") return print(general_help());
  const Command* command = find_command(name);
  if (!command) {
    const std::string unknown(name);
    const std::string hint = is_regular_file(unknown) ? "; to run that file, use `eml run " + unknown + "`" : "";
    write_standard_error("eml: unknown command '" + unknown + "'" + hint + "\n");
    print(general_help());
    return 1;
  }
  const Arguments arguments = parse_arguments(*command, std::span(words).subspan(1));
  return arguments.has("help") ? print(command_help(*command)) : command->run(arguments);
}

int report(const char* prefix, const char* message) {
  for (const char* part : {prefix, message, "\n"}) write_standard_error(part);
  return 1;
}

// If a standard stream were closed, the next file opened would take its number and its traffic.
void fill_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

}  // namespace
}  // namespace eml::cli

// OpenSSL probes the processor before main, which costs a tenth of a start in a virtual machine, and again when it is
// first used. The linker sends both calls here, and only the second goes through.
static constinit bool has_main_started = false;
// NOLINTBEGIN(*-reserved-identifier,readability-identifier-naming)
extern "C" void __real_OPENSSL_cpuid_setup();
extern "C" void __wrap_OPENSSL_cpuid_setup() {
  if (has_main_started) __real_OPENSSL_cpuid_setup();
}
// NOLINTEND(*-reserved-identifier,readability-identifier-naming)

int main(int argc, char** argv) {
  has_main_started = true;
  // A closed pipe and a file size limit are met as errors of the write.
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  eml::cli::fill_closed_streams();
  try {
    int status = 0;
    eml::run_on_large_stack([&] { status = eml::cli::dispatch({argv, argv + argc}); });
    return status;
  } catch (const eml::Failure& failure) {
    return failure.error_number() == EPIPE ? 1 : eml::cli::report("eml: ", failure.what());
  } catch (const std::bad_alloc&) {
    return eml::cli::report("eml: ", "out of memory");
  } catch (const std::exception& error) {
    return eml::cli::report("eml: E_INTERNAL: ", error.what());
  }
}
