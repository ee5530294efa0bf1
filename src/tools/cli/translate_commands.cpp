// transpile, compress and roundtrip.
#include <optional>

#include "base/files.h"
#include "base/text.h"
#include "cpp/cpp.h"
#include "engine/application.h"
#include "engine/standard_library.h"
#include "tools/cli/source_commands.h"
#include "translate/pretty.h"
#include "vm/import/standard_modules.h"

namespace eml::cli {
namespace {

// Gives nothing, after showing why, if the source has errors.
using Translate = FunctionRef<std::optional<std::string>(const Source&)>;

int translate_folder(const Arguments& arguments, std::string_view from, std::string_view to, Translate translate) {
  const std::string& folder = arguments.file();
  const std::string out = arguments.value("out").value_or("-");
  if (out == "-") throw Failure(folder + " is a folder; say where its translation goes with --out FOLDER");
  std::size_t found = 0;
  std::size_t written = 0;
  const int status = for_each_file_below(folder, from, [&](const std::string& path) {
    ++found;
    const std::optional<std::string> text = translate(engine::read_source(path));
    if (!text) return false;
    const std::size_t start = path.find_first_not_of('/', folder.size());
    const std::string target = join_path(out, path.substr(start, path.size() - start - from.size()) + std::string(to));
    refuse_to_overwrite("out", target, path);
    write_file(target, *text);
    ++written;
    return true;
  });
  write_standard_output("wrote " + std::to_string(written) + " of " + std::to_string(found) + " files to " + out +
                        "\n");
  return status;
}

int deliver_translation(const Arguments& arguments, const std::optional<std::string>& text) {
  if (text) deliver(arguments, *text);
  return text ? 0 : 1;
}

int translate_path(const Arguments& arguments, std::string_view from, std::string_view to, Translate translate) {
  if (is_directory(arguments.file())) return translate_folder(arguments, from, to, translate);
  return deliver_translation(arguments, translate(engine::read_source(arguments.file())));
}

std::optional<std::string> translate_to_cpp(const Program& program) {
  cpp::Translation translation = cpp::translate(program);
  if (!translation.refusal) return std::move(translation.text);
  write_standard_error(cpp::render(program.source, *translation.refusal));
  return std::nullopt;
}

}  // namespace

int transpile_command(const Arguments& arguments) {
  const std::string target = arguments.value("target").value_or("python");
  if (target != "python" && target != "cpp")
    throw Failure("unknown target '" + target + "'; the targets are python and cpp");
  cache_path(arguments);  // Only checked: the cache has no effect on a translation.
  const std::optional<std::string> module = arguments.value("module");
  if (module.has_value() != arguments.operands.empty())
    throw Failure("transpile takes one file or folder, or else --module NAME");

  const auto translate = [&](const Source& source) -> std::optional<std::string> {
    const Dialect dialect = dialect_of(source.name());
    const auto program = load_program(source, dialect, {.standard_only = arguments.has("std")});
    if (!show(program->source, program->diagnostics)) return std::nullopt;
    if (target == "cpp") return translate_to_cpp(*program);
    if (!arguments.has("pretty")) return to_python(*program, {.comments = arguments.has("comments") || module});
    Translation pretty = to_pretty_python(*program);
    if (!show(program->source, pretty.diagnostics)) return std::nullopt;
    return std::move(pretty.text);
  };
  if (!module) return translate_path(arguments, ".eml", target == "cpp" ? ".cpp" : ".py", translate);
  const auto bundled = engine::bundled_source(*module);
  if (!bundled || module->starts_with('_') || vm::is_standard_name(*module))
    throw Failure("there is no bundled module '" + *module + "' to translate");
  return deliver_translation(arguments, translate(Source(*module + ".eml", *bundled)));
}

int compress_command(const Arguments& arguments) {
  return translate_path(arguments, ".py", ".eml", [&](const Source& source) -> std::optional<std::string> {
    Translation eml = compress(source, {.standard_only = arguments.has("std")});
    if (!show(source, eml.diagnostics)) return std::nullopt;
    return std::move(eml.text);
  });
}

int roundtrip_command(const Arguments& arguments) {
  const RoundTrip result = roundtrip(engine::read_source(arguments.file()), dialect_of(arguments.file()));
  std::string out =
      "roundtrip " + arguments.file() + (result.ok ? ": OK ✓\n" : ": MISMATCH ✗\n") + indented(result.message, "  ");
  if (!result.ok || arguments.has("verbose")) {
    for (const RoundTrip::Step& step : result.steps) out += "--- " + step.name + " ---\n" + indented(step.text, "  ");
  }
  write_standard_output(out);
  return result.ok ? 0 : 1;
}

}  // namespace eml::cli
