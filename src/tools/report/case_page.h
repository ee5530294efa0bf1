// The one-page Markdown account of a program: its EML, Python, output, round trip and trace event types.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/application.h"

namespace eml::report {

// The title and first paragraph: from the README.md beside the program, else from its first comment.
std::string case_heading(const engine::Application& application);

// How the program is run. A page records it, unless it is empty.
struct CaseLaunch {
  std::string module;
  std::vector<std::string> arguments;
};

// The page from "## EML" on. It runs the program, which must be EML and ok().
std::string case_body(engine::Application& application, const std::vector<std::string>& arguments);

// The rest read a page whose lines end in "\n".
// The EML that it shows, if it is a case page.
std::optional<std::string> source_on_page(std::string_view page);
CaseLaunch launch_on_page(std::string_view page);
// The names of the sections of `fresh` that `page` does not have as they are. A heading in `fresh` is "title".
std::vector<std::string> stale_sections(std::string_view page, std::string_view fresh);

}  // namespace eml::report
