#include "base/files.h"
#include "cli/run_command.h"
#include "report/case_page.h"
#include "syntax/encoding.h"

namespace eml::cli {
namespace {

std::optional<std::string> page_of_file(const std::string& path) {
  if (dialect_of(path) == Dialect::Python)
    throw Failure("a case is an EML program: `eml compress " + path + "` makes one");
  engine::Application application = engine::Application::load(path);
  if (!report_diagnostics(application)) return std::nullopt;
  return report::case_heading(application) + report::case_body(application);
}

// Reruns the program that the page itself shows.
std::optional<std::string> body_from_page(const Source& page) {
  const auto text = report::source_on_page(page.text());
  if (!text) {
    const auto fault = encoding_fault(page.text());
    throw Failure(page.name() +
                  " is not a case page: " + (fault ? fault->message : "it has no program under `## EML`"));
  }
  engine::Application application(load_program(Source(page.name() + " (its EML)", *text), Dialect::Eml),
                                  directory_name(page.name()));
  if (!report_diagnostics(application)) return std::nullopt;
  return report::case_body(application);
}

int check_page(const Arguments& arguments, const std::string& path) {
  if (arguments.has("out")) throw Failure("--check writes nothing, so it cannot go with --out");
  const Source page = engine::read_source(path);
  const auto fresh = arguments.operands.empty() ? body_from_page(page) : page_of_file(arguments.file());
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
  const auto page = page_of_file(arguments.file());
  if (page) deliver(arguments, *page);
  return page ? 0 : 1;
}

}  // namespace eml::cli
