// What the studio's page asks for. embedded/studio/api.js describes the same shapes; they are not a public interface.
#pragma once

#include <string>

#include "base/json.h"
#include "base/source.h"

namespace eml::studio {

// The examples and the symbols.
Json catalog_for_page();

// The translation, diagnostics, round trip, functions, metadata and perhaps the tree, which is most of the answer.
Json analyse_for_page(const Source& source, Dialect dialect, bool with_tree);

// Runs the program in the sandbox. One line of JSON says how it went, and the lines of the trace follow.
std::string run_for_page(const Source& source, Dialect dialect, const std::string& input);

// The same, but the lines that follow are the stepper's: see trace/recorder.h.
std::string record_for_page(const Source& source, Dialect dialect, const std::string& input);

}  // namespace eml::studio
