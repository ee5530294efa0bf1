#include "tools/report/case_page.h"

#include <algorithm>
#include <map>

#include "base/files.h"
#include "base/split.h"
#include "base/text.h"
#include "engine/native.h"

namespace eml::report {
namespace {

constexpr int64_t kMaxSteps = 5000000;
constexpr std::string_view kSourceHeading = "## EML";
constexpr std::string_view kLaunchHeading = "## Run with";

struct Heading {
  std::string title = "(untitled)";
  std::string paragraph;
};

size_t leading_backticks(std::string_view text) { return std::min(text.find_first_not_of('`'), text.size()); }

// Plain text as one line of Markdown.
std::string escaped(std::string_view text) {
  std::string out;
  for (size_t i = 0; i < text.size(); ++i) {
    const std::string_view rest = text.substr(i);
    const bool starts_block = i == 0 && (rest.starts_with('#') || rest.starts_with("```") || rest.starts_with("~~~"));
    const bool starts_markup = (rest[0] == '<' && rest.size() > 1 && rest[1] != ' ') || rest.starts_with("](");
    if (starts_block || starts_markup || rest[0] == '\\') out += '\\';
    out += rest[0] == '\n' || rest[0] == '\r' ? ' ' : rest[0];
  }
  return out;
}

std::string_view without_example_number(std::string_view title) {
  constexpr std::string_view kWord = "Example ";
  constexpr std::string_view kDash = " — ";
  if (!title.starts_with(kWord)) return title;
  const size_t after = title.find_first_not_of("0123456789", kWord.size());
  const bool is_numbered =
      after != std::string_view::npos && after > kWord.size() && title.substr(after).starts_with(kDash);
  return is_numbered ? title.substr(after + kDash.size()) : title;
}

Heading heading_from_readme(const std::string& text) {
  Heading heading;
  bool has_title = false;
  for (const std::string_view whole_line : split(text, "\n")) {
    const std::string_view line = trim(whole_line);
    if (!has_title) {
      has_title = whole_line.starts_with("# ");
      if (has_title) heading.title = without_example_number(trim(whole_line.substr(2)));
    } else if (line.starts_with('#') || line.starts_with("```") || line.starts_with("~~~") ||
               (line.empty() && !heading.paragraph.empty())) {
      break;
    } else if (!line.empty()) {
      heading.paragraph.append(heading.paragraph.empty() ? "" : " ").append(line);
    }
  }
  return heading;
}

// The first line of the opening comment is the title, or its first sentence if the line runs on into the next.
// The rest of that paragraph follows.
Heading heading_from_comment(const std::string& text) {
  std::string joined;
  size_t title_end = 0;
  size_t searched = 0;
  for (const std::string_view whole_line : split(text, "\n")) {
    const std::string_view line = trim(whole_line);
    if (joined.empty() && (line.empty() || line.starts_with("#!"))) continue;
    const std::string_view words = trim(line.substr(std::min(line.find_first_not_of('#'), line.size())));
    if (!line.starts_with('#') || (words.empty() && joined.size() > title_end)) break;
    if (words.empty()) continue;
    const bool runs_on = joined.size() == title_end && words[0] >= 'a' && words[0] <= 'z' && !joined.ends_with('.');
    const bool is_first = joined.empty();
    joined.append(is_first ? "" : " ").append(words);
    if (is_first) {
      title_end = joined.size();
    } else if (runs_on) {
      title_end = std::min(joined.find(". ", searched), joined.size() - 1) + 1;
      searched = title_end;
    }
  }
  if (joined.empty()) return {};
  return {escaped(joined.substr(0, title_end)), escaped(trim(std::string_view(joined).substr(title_end)))};
}

std::string early_stop(const engine::Outcome& outcome) {
  if (outcome.status == 0) return "";
  // The file's path is left out, so that the page is the same wherever it is checked.
  const std::string where = outcome.frames.empty() ? "" : " at line " + std::to_string(outcome.frames.back().line);
  std::string why = outcome.error + (outcome.message.empty() ? "" : ": " + outcome.message);
  if (outcome.needs_python()) why = "it needs Python for " + outcome.error;
  return "\n\n**The run stopped early**" + where + ", so this output is incomplete: " + escaped(why);
}

// A page's text by heading, with "" for what comes before the first. Headings inside fences do not count.
std::map<std::string, std::string> sections_of(std::string_view page) {
  std::map<std::string, std::string> sections;
  std::string name;
  size_t open_fence = 0;
  for (const std::string_view line : split(page, "\n")) {
    const size_t backticks = leading_backticks(line);
    if (open_fence == 0 && line.starts_with("## ")) name = line;
    if (open_fence == 0 && backticks >= 3) {
      open_fence = backticks;
    } else if (backticks >= open_fence) {
      open_fence = 0;
    }
    sections[name].append(line).push_back('\n');
  }
  for (auto& [heading, text] : sections) text.resize(trim_end(text).size());
  return sections;
}

std::optional<std::string> code_under(std::string_view heading, std::string_view page) {
  const std::string section = sections_of(page)[std::string(heading)];
  const size_t fence = section.find("\n```");
  const size_t start = fence == std::string::npos ? fence : section.find('\n', fence + 1);
  if (start == std::string::npos) return std::nullopt;
  const size_t stop = section.find(section.substr(fence, 1 + leading_backticks(section.substr(fence + 1))), start);
  if (stop == std::string::npos) return std::nullopt;
  return section.substr(start + 1, stop - start);
}

}  // namespace

std::string case_heading(const engine::Application& application) {
  const Source& source = application.entry().source;
  const std::string readme = join_path(directory_name(source.name()), "README.md");
  Heading heading;
  if (is_regular_file(source.name()) && is_regular_file(readme))
    heading = heading_from_readme(engine::read_source(readme).text());
  if (heading.title == Heading().title) heading = heading_from_comment(source.text());
  return "# " + heading.title + "\n\n" + (heading.paragraph.empty() ? "" : heading.paragraph + "\n\n");
}

std::string case_body(engine::Application& application, const std::vector<std::string>& arguments) {
  engine::TextSink output;
  engine::NullSink errors;
  trace::Writer writer({.max_events = 0});
  const engine::Outcome outcome =
      engine::run_traced(application,
                         {.host = {.arguments = arguments, .output = &output, .errors = &errors, .has_input = false},
                          .max_steps = kMaxSteps},
                         writer);
  std::string types;
  for (const trace::Writer::Tally& tally : writer.tallies())
    types.append(types.empty() ? "" : " · ").append(tally.type);
  const Program& program = application.entry();
  const RoundTrip trip = roundtrip(program.source, Dialect::Eml);

  std::string page(kSourceHeading);
  page += "\n\n" + fenced("eml", program.source.text());
  page += "\n\n## Python (deterministic transpilation)\n\n" + fenced("python", to_python(program));
  Json launch = Json::object();
  if (application.start() == engine::Start::Module) launch.add("module", application.target());
  if (!arguments.empty()) launch.add("arguments", arguments);
  if (!launch.members().empty()) append(page, "\n\n", kLaunchHeading, "\n\n", fenced("json", launch.dump()));
  page += "\n\n## stdout (executed)\n\n" + fenced("text", output.text) + early_stop(outcome);
  page += std::string("\n\n## Round-trip\n\n`ok: ") + (trip.ok ? "true" : "false") + "` — " + escaped(trip.message);
  return page + "\n\n## Trace event types\n\n" + types + "\n";
}

std::optional<std::string> source_on_page(std::string_view page) { return code_under(kSourceHeading, page); }

CaseLaunch launch_on_page(std::string_view page) {
  const Json recorded = Json::parse(code_under(kLaunchHeading, page).value_or("")).value_or(nullptr);
  CaseLaunch launch{.module = recorded["module"].as_string()};
  for (const Json& argument : recorded["arguments"].items()) launch.arguments.push_back(argument.as_string());
  return launch;
}

std::vector<std::string> stale_sections(std::string_view page, std::string_view fresh) {
  std::map<std::string, std::string> found = sections_of(page);
  std::vector<std::string> stale;
  for (const auto& [name, text] : sections_of(fresh)) {
    if (found[name] != text) stale.push_back(name.empty() ? "title" : name.substr(3));
    found.erase(name);
  }
  found.erase("");
  for (const auto& [name, text] : found) stale.push_back(name.substr(3));
  return stale;
}

}  // namespace eml::report
