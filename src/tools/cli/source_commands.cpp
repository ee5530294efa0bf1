#include "tools/cli/source_commands.h"

#include <unistd.h>

#include "base/files.h"
#include "base/storage/folders.h"
#include "base/text.h"
#include "tools/lsp/server.h"

namespace eml::cli {
namespace {

constexpr Flag kStandardFlag{"std", "1.0", "report each construct that EML 1.0 does not have"};
constexpr Flag kOutOrFolderFlag{"out", "PATH", "write to this file, or to this folder if the input is one", 'o'};

constexpr Flag kTranspileFlags[] = {
    kOutOrFolderFlag,
    {"comments", "", "carry comments and blank lines into the Python"},
    {"pretty", "", "also keep parentheses and the spelling of literals, and wrap long lines"},
    kStandardFlag,
    {"module", "NAME", "translate a bundled module, such as seams"},
    {"target", "NAME", "python (the default) or cpp"},
    kCacheFlag,
};
constexpr Flag kCompressFlags[] = {kOutOrFolderFlag, kStandardFlag};
constexpr Flag kRoundtripFlags[] = {{"verbose", "", "show each step", 'v'}};
constexpr Flag kCheckFlags[] = {
    {"json", "", "report as JSON on standard output"},
    {"fix", "safe|all", "first apply the safe fixes, or all of them", 0, true},
    kStandardFlag,
};
constexpr Flag kFmtFlags[] = {
    {"check", "", "change nothing, and fail if a file would change"},
    {"diff", "", "change nothing, show the changes, and fail if there are any"},
    {"unicode", "", "write the display forms of symbols"},
    {"ascii", "", "write the ASCII forms of symbols"},
};
constexpr Flag kParseFlags[] = {kOutFlag};
constexpr Flag kCtsFlags[] = {kOutFlag, kCacheFlag};
constexpr Flag kCacheFlags[] = {kCacheFlag};
constexpr Flag kBugsFlags[] = {
    kModuleFlag,
    {"run", "", "also run the program, and report how it ended"},
    {"json", "", "report as JSON"},
    {"trace", "FILE", "append the findings to FILE as trace events"},
};
constexpr Flag kSuggestFlags[] = {
    {"out", "FILE", "write the first validated candidate to FILE", 'o'},
    {"diff", "", "show a patch from the Python to the EML with its checked rewrites"},
};
constexpr Flag kTestFlags[] = {
    {"keyword", "EXPRESSION", "run only the tests whose names match, as in 'parse and not slow'", 'k'},
    {"junit", "FILE", "also write the results as JUnit XML"},
    {"engine", "auto|native|python", "where each file's tests run"},
    {"dir", "FOLDER", "with no PATH: where the fixtures are (default tests/fixtures)"},
    {"update", "", "with no PATH: rewrite the expectations that differ"},
};
constexpr Flag kLspFlags[] = {{"stdio", "", "talk on standard input and output, as it always does"}};

int lsp_command(const Arguments& /*arguments*/) { return lsp::serve(); }

constexpr Command kCommands[] = {
    {"check", "PATH...", "report errors and warnings, and the engine that a file will use", Operands::OneOrMore,
     kCheckFlags, check_command},
    {"transpile", "PATH", "translate EML to Python or C++", Operands::AtMostOne, kTranspileFlags, transpile_command},
    {"compress", "PATH", "translate Python to EML", Operands::One, kCompressFlags, compress_command},
    {"roundtrip", "FILE", "check that translating there and back changes nothing", Operands::One, kRoundtripFlags,
     roundtrip_command},
    {"fmt", "PATH...", "rewrite EML in the canonical style", Operands::OneOrMore, kFmtFlags, fmt_command},
    {"test", "[PATH...]", "run test functions and unittest cases, or with no PATH compare fixtures", Operands::Any,
     kTestFlags, test_command},
    {"parse", "FILE", "print the syntax tree as JSON", Operands::One, kParseFlags, parse_command, "ast"},
    {"cts", "FILE", "print the tables of symbols, statements, functions and loops as JSON", Operands::One, kCtsFlags,
     cts_command},
    {"explain", "FILE", "describe a program's symbols, functions, loops and statements", Operands::One, kCacheFlags,
     explain_command},
    {"bugs", "FILE [-- ARGS]", "rank a program's faults by severity", Operands::Launch, kBugsFlags, bugs_command},
    {"crystallize", "FILE", "record a program's pure @cold functions in the cache", Operands::One, kCacheFlags,
     crystallize_command},
    {"suggest", "FILE", "offer EML for a Python file, with its loops rewritten", Operands::One, kSuggestFlags,
     suggest_command},
    {"lsp", "", "serve an editor over the Language Server Protocol", Operands::None, kLspFlags, lsp_command},
};

}  // namespace

std::span<const Command> source_commands() { return kCommands; }

bool show(const Source& source, const Diagnostics& diagnostics) {
  if (!diagnostics.empty()) write_standard_error(render(source, diagnostics, wants_color(STDERR_FILENO)));
  return !has_errors(diagnostics);
}

int for_each_file(const std::vector<std::string>& paths, FunctionRef<bool(const std::string&)> handle) {
  bool all_passed = true;
  for (const std::string& path : paths) {
    try {
      all_passed &= handle(path);
    } catch (const Failure& failure) {
      if (failure.error_number() == EPIPE || failure.error_number() == ENOSPC) throw;
      write_standard_error(std::string("eml: ") + failure.what() + "\n");
      all_passed = false;
    }
  }
  return all_passed ? 0 : 1;
}

int for_each_file_below(const std::string& folder, std::string_view suffix,
                        FunctionRef<bool(const std::string&)> handle) {
  std::vector<std::string> files;
  bool was_all_read = true;
  const auto visit = [&](const std::string& path, bool is_folder) {
    if (!is_folder && path.ends_with(suffix) && is_regular_file(path)) files.push_back(path);
    return true;
  };
  walk_folder(folder, visit, [&](const Failure& failure) {
    write_standard_error(std::string("eml: ") + failure.what() + "\n");
    was_all_read = false;
  });
  if (files.empty() && was_all_read) throw Failure("there is no " + std::string(suffix) + " file in " + folder);
  return for_each_file(files, handle) == 0 && was_all_read ? 0 : 1;
}

int for_each_eml_file(const Arguments& arguments, FunctionRef<bool(const std::string&)> handle) {
  return for_each_file(arguments.operands, [&](const std::string& path) {
    if (!is_directory(path)) return handle(path);
    return for_each_file_below(path, ".eml", handle) == 0;
  });
}

std::string cache_path(const Arguments& arguments) {
  std::string path = arguments.value("cache").value_or("");
  if (path.empty()) return ".eml-cache/crystal.json";
  if (!ascii_lower(path).ends_with(".json")) throw Failure("--cache must name a .json file, not " + path);
  return path;
}

}  // namespace eml::cli
