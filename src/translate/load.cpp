// The way from source text to a checked, expanded Program.
#include <algorithm>
#include <tuple>

#include "analysis/declarations.h"
#include "analysis/lint.h"
#include "analysis/purity/purity.h"
#include "analysis/rules.h"
#include "analysis/standard.h"
#include "analysis/traps.h"
#include "base/limits.h"
#include "syntax/parse.h"
#include "translate/expand.h"
#include "translate/translate.h"

namespace eml {
namespace {

// No tree lower than this can gain enough brackets in translation to pass a limit.
constexpr int kHeightOfConcern = 60;

// Notation turns into brackets, so a program can be within the limits while its translation is not.
void check_translation_depth(Program& program) {
  std::vector<std::uint32_t> lines;
  const Source python("", to_python(program, {.line_map = &lines}));
  Arena arena;
  Layout layout;
  Diagnostics faults;
  parse(python, Dialect::Python, arena, layout, faults);
  if (faults.empty()) return;
  const std::size_t line = std::min<std::size_t>(python.line_of(faults.front().range.begin), lines.size());
  program.diagnostics.push_back({Code::Limit, program.source.line_range(lines[line - 1]),
                                 "in the Python translation, " + faults.front().message});
}

void tidy(Program& program) {
  Diagnostics& diagnostics = program.diagnostics;
  // With statements missing, warnings about names would mislead.
  if (!program.parsed) std::erase_if(diagnostics, [](const Diagnostic& diagnostic) { return !diagnostic.is_error(); });
  std::ranges::sort(diagnostics, {},
                    [](const Diagnostic& each) { return std::tie(each.range.begin, each.code, each.message); });
  std::size_t warnings = 0;
  std::erase_if(diagnostics,
                [&](const Diagnostic& each) { return !each.is_error() && ++warnings > limits::kWarningsPerFile; });
  std::size_t errors = 0;
  const auto last = std::ranges::find_if(diagnostics, [&](const Diagnostic& diagnostic) {
    return diagnostic.is_error() && ++errors == limits::kErrorsPerFile;
  });
  if (last == diagnostics.end()) return;
  *last = {Code::Limit, last->range, "there are too many errors; the rest are not shown"};
  diagnostics.erase(last + 1, diagnostics.end());
}

}  // namespace

std::unique_ptr<Program> load_program(Source source, Dialect dialect, const LoadOptions& options) {
  auto owner = std::make_unique<Program>(Program{.source = std::move(source), .dialect = dialect});
  Program& program = *owner;
  Diagnostics& diagnostics = program.diagnostics;
  const bool is_eml = dialect == Dialect::Eml;

  program.module =
      parse(program.source, dialect, program.arena, program.layout, diagnostics, {.is_decoded = options.is_decoded});
  program.parsed = diagnostics.empty();
  program.statement_count = static_cast<std::uint32_t>(program.module->body().size());
  if (options.standard_only && is_eml)
    report_additions(program.module, program.source, dialect, program.layout, diagnostics);

  program.declared_names = options.declared;
  if (options.aliases_list) std::ranges::replace(program.declared_names, "lst", "list");
  resolve_declarations(program.module, program.layout, {.dialect = dialect, .warn_of_traps = options.lint},
                       program.arena, program.declared_names, diagnostics);
  if (options.keep_written) program.written = program.arena.clone(program.module);

  if (is_eml) {
    expand(program, options);
    if (options.aliases_list) std::ranges::replace(program.declared_names, "list", "lst");
  } else {
    program.scopes = std::make_unique<Scopes>(program.module, program.arena, diagnostics);
  }
  check_rules(program.module, *program.scopes, diagnostics);
  warn_of_impure_cold_functions(*program.scopes, diagnostics);
  if (options.lint && program.parsed) {
    lint(*program.scopes, {.predefined = options.bound, .has_temporal_runtime = program.temporal_use.has_value()},
         diagnostics);
    if (is_eml) warn_of_traps(program.source, *program.scopes, diagnostics);
  }
  if (is_eml && program.module->height > kHeightOfConcern && program.ok()) check_translation_depth(program);
  tidy(program);
  return owner;
}

}  // namespace eml
