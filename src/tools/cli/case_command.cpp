#include "base/files.h"
#include "syntax/encoding.h"
#include "tools/cli/run_command.h"
#include "tools/report/case_page.h"

namespace eml::cli {
namespace {

std::optional<std::string> page_of(engine::Application application, const std::vector<std::string>& arguments) {
  if (const Program& program = application.entry(); program.dialect == Dialect::Python)
    throw Failure("a case is an EML program: `eml compress " + program.source.name() + "` makes one");
  if (!report_diagnostics(application)) return std::nullopt;
  return report::case_heading(application) + report::case_body(application, arguments);
}

// Reruns the program that the page itself shows.
std::optional<std::string> body_from_page(const Source& page, const std::vector<std::string>& arguments) {
  const auto text = report::source_on_page(page.text());
  if (!text) {
    const auto fault = encoding_fault(page.text());
    throw Failure(page.name() +
                  " is not a case page: " + (fault ? fault->message : "it has no program under `## EML`"));
  }
  engine::Application application(load_program(Source(page.name() + " (its EML)", *text), Dialect::Eml),
                                  directory_name(page.name()));
  if (!report_diagnostics(application)) return std::nullopt;
  return report::case_body(application, arguments);
}

// What the command line leaves unsaid is as the page records it. A module can run only in its package.
std::optional<std::string> rerun(const Arguments& arguments, const Source& page) {
  const report::CaseLaunch launch = report::launch_on_page(page.text());
  if (!arguments.operands.empty())
    return page_of(load_launched(arguments),
                   arguments.operands.size() > 1 ? arguments.program_arguments() : launch.arguments);
  return launch.module.empty() ? body_from_page(page, launch.arguments)
                               : page_of(load_module_to_run(launch.module), launch.arguments);
}

int check_page(const Arguments& arguments, const std::string& path) {
  if (arguments.has("out")) throw Failure("--check writes nothing, so it cannot go with --out");
  const Source page = engine::read_source(path);
  const auto fresh = rerun(arguments, page);
  if (!fresh) return 1;
  // Reading the page changed any carriage return in the output, so the fresh one gets the same treatment.
  const std::vector<std::string> stale = report::stale_sections(page.text(), Source("", *fresh).text());
  for (const std::string& section : stale) write_standard_error(page.name() + ": stale: " + section + "\n");
  if (stale.empty()) write_standard_output("ok: " + page.name() + "\n");
  return stale.empty() ? 0 : 1;
}

}  // namespace

int case_command(const Arguments& arguments) {
  if (const auto page = arguments.value("check")) return check_page(arguments, *page);
  if (arguments.operands.empty()) throw Failure("case needs a file, or --check PAGE");
  const auto page = page_of(load_launched(arguments), arguments.program_arguments());
  if (page) deliver(arguments, *page);
  return page ? 0 : 1;
}

}  // namespace eml::cli
