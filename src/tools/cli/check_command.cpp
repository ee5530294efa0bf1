#include <unordered_set>

#include "base/files.h"
#include "base/json.h"
#include "base/text.h"
#include "engine/choice.h"
#include "syntax/encoding.h"
#include "tools/cli/source_commands.h"
#include "translate/fixes.h"

namespace eml::cli {
namespace {

Json located(const Source& source, Range range, Json json) {
  const Position begin = source.position_of(range.begin);
  const Position end = source.position_of(range.end);
  json.add("line", begin.line).add("column", begin.column).add("endLine", end.line).add("endColumn", end.column);
  return json;
}

Json diagnostic_json(const Source& source, const Diagnostic& diagnostic) {
  Json json = located(source, diagnostic.range,
                      Json::object({{"file", source.name()},
                                    {"code", diagnostic.code_name()},
                                    {"severity", diagnostic.severity()},
                                    {"message", diagnostic.message}}));
  const auto& fix = diagnostic.fix;
  json.add("fix", fix ? located(source, fix->range, Json::object({{"replacement", fix->replacement}})) : Json());
  return json;
}

// Reports on standard error, as standard output may be JSON.
void fix_file(const std::string& path, Fixes which) {
  if (path == "-") throw Failure("--fix needs a file to rewrite, and not standard input");
  const Source source = engine::read_source(path);
  if (const auto fault = encoding_fault(source.text()))
    return write_standard_error(path + ": not fixed, because " + fault->message + "\n");
  const Fixed fixed = apply_fixes(source, dialect_of(path), which);
  if (fixed.applied > 0) {
    write_file(path, source.in_saved_form(fixed.text));
    write_standard_error("fixed " + counted(fixed.applied, "fault", "faults") + " in " + path + "\n");
  }
  if (fixed.guesses_left > 0) {
    write_standard_error(path + ": " + counted(fixed.guesses_left, "fix", "fixes") +
                         " would guess what is meant; --fix=all applies those too\n");
  }
}

class Checker {
 public:
  explicit Checker(const Arguments& arguments) : arguments_(arguments) {}

  bool check(const std::string& path) {
    auto application = engine::Application::load(path, {.standard_only = arguments_.has("std"), .lint = true});
    const std::optional<engine::Refusal> refusal =
        application.ok() ? engine::find_need_for_python(application) : std::nullopt;
    // An imported module's errors stop this file too. Its warnings are its own.
    std::vector<const Program*> programs = application.own_programs();
    std::erase_if(programs, [&](const Program* program) { return program != &application.main() && program->ok(); });

    if (arguments_.has("json")) {
      Json diagnostics = Json::array();
      for (const Program* program : programs) {
        for (const Diagnostic& diagnostic : program->diagnostics)
          diagnostics.push(diagnostic_json(program->source, diagnostic));
      }
      Json file = Json::object({{"file", path},
                                {"ok", application.ok()},
                                {"engine", application.ok() ? Json(refusal ? "python" : "native") : Json()},
                                {"reason", refusal ? Json(refusal->describe()) : Json()}});
      files.push(std::move(file.add("diagnostics", std::move(diagnostics))));
      return application.ok();
    }
    for (const Program* program : programs) {
      if (program->ok() || shown_.insert(real_path(program->source.name())).second)
        show(program->source, program->diagnostics);
    }
    if (application.ok()) summarise(path, application.main(), refusal);
    return application.ok();
  }

  Json files = Json::array();

 private:
  static void summarise(const std::string& path, const Program& program,
                        const std::optional<engine::Refusal>& refusal) {
    const std::string engine = refusal ? "engine: python, because " + refusal->describe() : "engine: native";
    if (!program.diagnostics.empty()) return write_standard_error(path + ": " + engine + "\n");
    write_standard_output("ok: " + path + " (" + std::to_string(count_lines(program.source.text())) + " EML lines, " +
                          std::to_string(count_lines(to_python(program))) + " Python lines), " + engine + "\n");
  }

  const Arguments& arguments_;
  std::unordered_set<std::string> shown_;  // the files whose errors are already out
};

}  // namespace

int check_command(const Arguments& arguments) {
  Checker checker(arguments);
  const Fixes which = arguments.value("fix") == "all" ? Fixes::All : Fixes::Safe;
  // All are fixed before any is checked, as a module's errors stop the files that import it.
  std::vector<std::string> paths;
  int status = for_each_eml_file(arguments, [&](const std::string& path) {
    if (!arguments.has("fix")) return checker.check(path);
    fix_file(path, which);
    paths.push_back(path);
    return true;
  });
  status |= for_each_file(paths, [&](const std::string& path) { return checker.check(path); });
  if (arguments.has("json")) {
    write_standard_output(Json::object({{"ok", status == 0}}).add("files", std::move(checker.files)).dump(2) + "\n");
  }
  return status;
}

}  // namespace eml::cli
