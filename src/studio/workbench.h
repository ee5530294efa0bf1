// What the studio's page asks for. embedded/studio/api.js describes the same shapes; they are not a public interface.
#pragma once

#include <string>

#include "base/json.h"
#include "base/source.h"

namespace eml::studio {

// The examples and the symbols.
Json catalog_for_page();

// The translation, diagnostics, round trip, functions, tree and metadata.
Json analyse_for_page(const Source& source, Dialect dialect);

// Runs the program in the sandbox. One line of JSON says how it went, and the lines of the trace follow.
std::string run_for_page(const Source& source, Dialect dialect);

}  // namespace eml::studio
