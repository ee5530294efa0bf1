#include "base/files.h"
#include "engine/application.h"
#include "tools/cli/source_commands.h"
#include "tools/report/diff.h"

namespace eml::cli {

int fmt_command(const Arguments& arguments) {
  if (arguments.has("unicode") && arguments.has("ascii")) throw Failure("choose one of --unicode and --ascii");
  const Symbols symbols = arguments.has("unicode") ? Symbols::Unicode
                          : arguments.has("ascii") ? Symbols::Ascii
                                                   : Symbols::AsWritten;
  const bool only_looks = arguments.has("check") || arguments.has("diff");
  return for_each_eml_file(arguments, [&](const std::string& path) {
    if (dialect_of(path) == Dialect::Python) throw Failure(path + " is Python; `eml compress` turns it into EML");
    const Source source = engine::read_source(path);
    const Translation formatted = format(source, symbols);
    if (!show(source, formatted.diagnostics)) return false;
    if (path == "-" && !only_looks) {
      write_standard_output(formatted.text);
      return true;
    }
    if (formatted.text == source.text()) return true;
    const std::string saved = source.in_saved_form(formatted.text);
    if (!only_looks) write_file(path, saved);
    write_standard_output(arguments.has("diff")
                              ? report::unified_diff(source.name(), source.in_saved_form(source.text()), saved)
                              : (only_looks ? "would reformat " : "reformatted ") + source.name() + "\n");
    return !only_looks;
  });
}

}  // namespace eml::cli
