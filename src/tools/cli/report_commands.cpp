// parse, cts, explain, crystallize, bugs and suggest.
#include <cerrno>

#include "base/files.h"
#include "base/text.h"
#include "engine/application.h"
#include "tools/cli/run_command.h"
#include "tools/cli/source_commands.h"
#include "tools/report/advice/bugs.h"
#include "tools/report/advice/suggest.h"
#include "tools/report/ast.h"
#include "tools/report/cts.h"
#include "tools/report/functions.h"
#include "trace/writer.h"

namespace eml::cli {
namespace {

void warn(const std::string& message) { write_standard_error("eml: warning: " + message + "\n"); }

// Null, after showing why, if it has errors.
std::unique_ptr<Program> load_for_report(const Arguments& arguments) {
  auto program =
      load_program(engine::read_source(arguments.file()), dialect_of(arguments.file()), {.keep_written = true});
  if (program->ok()) return program;
  show(program->source, program->diagnostics);
  return nullptr;
}

// A command that only reads the cache can go on without a damaged one.
report::CrystalCache cache_to_read(const Arguments& arguments) {
  if (!arguments.has("cache")) return {};
  const std::string path = cache_path(arguments);
  try {
    return report::CrystalCache::load(path);
  } catch (const Failure& failure) {
    warn(failure.what());
    return {};
  }
}

void append_events(const std::string& path, const Json& report) {
  const Descriptor file = open_for_append(path);
  trace::Writer writer({}, file.number());
  for (const Json& bug : report["bugs"].items()) {
    Json fields = Json::object();
    for (const char* key : {"level", "code", "origin", "message", "eml", "node", "fix"}) fields.add(key, bug[key]);
    if (report::is_serious(bug["level"])) fields.add("ok", false);
    writer.emit("eml:bug", fields);
  }
  writer.emit("eml:bug:summary", Json::object({{"file", report["file"]},
                                               {"counts", report["counts"]},
                                               {"worst", report["worst"]},
                                               {"total", report["bugs"].items().size()}}));
  writer.flush();
  if (writer.write_error() != 0) throw Failure("cannot write " + path, writer.write_error());
  write_standard_error("appended " + std::to_string(writer.event_count()) + " events to " + path + "\n");
}

// A record that cannot be saved does not spoil the report beside it, but a full disk is always an error.
void save_or_warn(FunctionRef<void()> save) {
  try {
    save();
  } catch (const Failure& failure) {
    if (failure.error_number() == ENOSPC || failure.error_number() == EDQUOT) throw;
    warn(failure.what());
  }
}

}  // namespace

int parse_command(const Arguments& arguments) {
  const auto program = parse_only(engine::read_source(arguments.file()), dialect_of(arguments.file()));
  if (!show(program->source, program->diagnostics)) return 1;
  deliver_json(arguments, report::unresolved_ast(*program).dump(2));
  return 0;
}

int cts_command(const Arguments& arguments) {
  const auto program = load_for_report(arguments);
  if (program) deliver_json(arguments, report::cts(*program, cache_to_read(arguments)).dump(2));
  return program ? 0 : 1;
}

int explain_command(const Arguments& arguments) {
  const auto program = load_for_report(arguments);
  if (program) write_standard_output(report::explain(*program, cache_to_read(arguments)));
  return program ? 0 : 1;
}

int crystallize_command(const Arguments& arguments) {
  const std::string path = cache_path(arguments);
  refuse_to_overwrite("cache", path, arguments.file());
  const auto program = load_for_report(arguments);
  if (!program) return 1;
  const Descriptor turn = report::CrystalCache::wait_for_turn(path);
  report::CrystalCache cache = report::CrystalCache::load(path);
  std::string out = "crystallize " + arguments.file() + " (cache " + path + ")\n";
  for (const report::FunctionReport& function : report::analyse_functions(*program)) {
    out += "  " + std::string(function.node->text) + ": " + std::string(function.temperature());
    if (!function.is_cold()) {
      out += ", not eligible\n";
    } else if (!function.is_pure()) {
      out += ", " + function.hash + ", skipped as impure: it " + function.effects.front() + "\n";
    } else {
      out += ", " + function.hash + (cache.record(function.hash) ? ", hit\n" : ", new\n");
    }
  }
  save_or_warn([&] { cache.save(path); });
  write_standard_output(out + "distinct hashes in the cache: " + std::to_string(cache.size()) + "\n");
  return 0;
}

int bugs_command(const Arguments& arguments) {
  const std::optional<std::string> trace = arguments.value("trace");
  if (trace) refuse_to_write_over_source("trace", *trace, arguments.file());
  if (arguments.operands.size() > 1 && !arguments.has("run")) throw Failure("the program's arguments go with --run");
  engine::Application application = load_launched(arguments, {.keep_written = true});
  if (!application.entry().written) throw Failure("the module " + arguments.file() + " has no source to examine");
  report::RunEnding ending;
  if (arguments.has("run") && application.entry().ok()) {
    if (!application.ok()) throw Failure("an imported module has errors:\n" + application.render_diagnostics(false));
    try {
      ending = report::find_ending(application, arguments.program_arguments());
    } catch (const Failure& failure) {
      warn(std::string("--run is left out: ") + failure.what());
    }
  }
  const Json report = report::bug_report(application.entry(), ending);
  write_standard_output(arguments.has("json") ? report.dump(2) + "\n" : report::describe_bugs(report));
  if (trace) save_or_warn([&] { append_events(*trace, report); });
  return report::is_serious(report["worst"]) ? 1 : 0;
}

int suggest_command(const Arguments& arguments) {
  const std::optional<std::string> out_path = arguments.value("out");
  if (out_path) refuse_to_overwrite("out", *out_path, arguments.file());
  const Source source = engine::read_source(arguments.file());
  const report::Suggestions suggestions = report::suggest(source);
  show(source, suggestions.diagnostics);
  const bool is_patch = arguments.has("diff") && !suggestions.candidates.empty();
  write_standard_output(is_patch ? report::suggested_patch(source, suggestions)
                                 : report::describe(source, suggestions));
  if (!out_path) return 0;
  if (suggestions.candidates.empty()) throw Failure("there is no candidate to write to " + *out_path);
  deliver(arguments, suggestions.candidates.front().eml);
  return 0;
}

}  // namespace eml::cli
