#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/scopes.h"
#include "base/diagnostic.h"
#include "base/source.h"
#include "syntax/layout.h"
#include "syntax/tree.h"

// The front end as its callers see it.
namespace eml {

struct LoadOptions {
  // Module-level names that earlier input declared (Program::declared_names), for a REPL.
  std::vector<std::string> declared;
  // Names that earlier input bound in any way, imports included.
  std::vector<std::string> bound;
  bool aliases_list = false;   // earlier input bound `list` (Program::aliases_list)
  bool standard_only = false;  // --std=1.0: each addition to EML 1.0 is an error
  bool lint = false;           // also warn of undefined names, argument counts and `^+` traps
  bool keep_written = false;   // fill Program::written
  bool is_decoded = false;     // the text was converted to UTF-8 from any encoding that it declares
};

// A source file, parsed, checked and expanded to plain Python.
struct Program {
  Source source;
  Dialect dialect = Dialect::Eml;
  Diagnostics diagnostics;  // in source order
  Arena arena;
  Layout layout;

  // Never null. After a syntax error they cover the statements that could be read.
  Node* module = nullptr;
  std::unique_ptr<Scopes> scopes;
  // The tree before expansion: notation is intact, but each Overlay is an Assign or AugAssign.
  Node* written = nullptr;

  bool parsed = false;                      // there is no E_LEX, E_PARSE or E_LIMIT
  bool aliases_list = false;                // the module's variable `list` is `lst`
  std::uint32_t statement_count = 0;        // top-level statements, without added imports
  std::optional<Range> numpy_use;           // the first <M> or ^T
  std::optional<Range> temporal_use;        // the first @temporal_loop that brings in the runtime
  std::vector<std::string> declared_names;  // module-level, Python's spelling, in order
  std::string fresh_prefix;                 // put before each kShadowed name

  bool ok() const { return !has_errors(diagnostics); }
};

// Whether a statement of Program::module is an import that expansion added.
inline bool is_added_import(const Node* node) {
  return (node->is(Kind::Import) || node->is(Kind::ImportFrom)) && node->has(kNotation);
}

// Nodes point into the Program, so it stays where it is made.
std::unique_ptr<Program> load_program(Source source, Dialect dialect, const LoadOptions& options = {});

struct PythonOptions {
  bool comments = false;  // carry comments and blank lines over
  // If given, receives the source line of each Python line: index 0 is line 1, and the value 0
  // marks a line that has none (added imports, the temporal runtime, blank lines).
  std::vector<std::uint32_t>* line_map = nullptr;
};
std::string to_python(const Program& program, const PythonOptions& options = {});
// One expanded statement or expression alone, with no final newline.
std::string to_python(const Program& program, const Node* node);

// `text` is empty if there are errors. Diagnostics refer to the Source that was passed in.
struct Translation {
  std::string text;
  Diagnostics diagnostics;

  bool ok() const { return !has_errors(diagnostics); }
};

// The tree as written, in `module`, with no checks beyond syntax and no scopes.
std::unique_ptr<Program> parse_only(Source source, Dialect dialect);

// Whether both are Python, with the same tree.
bool is_same_python(const Source& first, const Source& second);

// EML to Python.
Translation transpile(const Source& source);

struct CompressOptions {
  bool standard_only = false;
  // Turn `# @name` above a def back into the unknown decorator that it came from.
  bool restore_decorators = false;
  bool sums_anything = false;  // use Σ for a sum over any iterable, and not only over a range
};
// Python to EML.
Translation compress(const Source& source, const CompressOptions& options = {});

enum class Symbols : std::uint8_t { AsWritten, Unicode, Ascii };
// EML to EML in the canonical style.
Translation format(const Source& source, Symbols symbols = Symbols::AsWritten);

struct RoundTrip {
  struct Step {
    std::string name;  // python1, eml2, python2 from EML; eml, python, canonical from Python
    std::string text;
  };
  bool ok = false;
  std::string message;
  std::vector<Step> steps;
};
RoundTrip roundtrip(const Source& source, Dialect dialect);

}  // namespace eml
