#include "base/diagnostic.h"

#include <unistr.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace eml {
namespace {

constexpr std::array<CodeInfo, kCodeCount> kCodes{{
    {"E_LEX", Level::Critical, "Correct the character, literal or indentation at this position."},
    {"E_PARSE", Level::Critical, "Correct the syntax at this position."},
    {"E_INTERNAL", Level::Critical, "This is a fault in eml. Please report it with the program."},
    {"E_LIMIT", Level::Critical, "Split the construct, or the file, into smaller parts."},
    {"E_COMPILE", Level::Major, "Python does not allow this here. Move or remove it."},
    {"E_NOT_STD", Level::Major, "Rewrite this with the constructs of EML 1.0."},
    {"E_RANGE_NONINT", Level::Major, "Give the range integer bounds."},
    {"E_ALIAS_COLLISION", Level::Major, "Rename `list` or `lst`, or write `list` in backticks."},
    {"E_RETURN_OUTSIDE_FN", Level::Major, "Move `return` into a function."},
    {"E_BREAK_OUTSIDE_LOOP", Level::Major, "Move `break` into a loop."},
    {"E_CONTINUE_OUTSIDE_LOOP", Level::Major, "Move `continue` into a loop."},
    {"E_CLASS_BODY_UNSUPPORTED", Level::Major, "Keep only methods and assignments in the class."},
    {"W_AUG_UNDECLARED", Level::Minor, "Give the variable a value before updating it."},
    {"W_COLD_SIDE_EFFECT", Level::Minor, "Move the effect out of the function, or mark it @hot."},
    {"W_COLD_ASYNC", Level::Minor, "Remove @cold: a coroutine cannot be cached."},
    {"W_TEMPORAL_NOT_ASYNC", Level::Minor, "Declare the function with `async def`."},
    {"W_TEMPORAL_ARG", Level::Minor, "Use max_wait, check_interval or timeout_action."},
    {"W_CLASS_REDECLARED", Level::Minor, "Give the class a name of its own."},
    {"W_METHOD_DECORATOR_UNSUPPORTED", Level::Minor, "Move the work into a plain function."},
    {"W_UNDEFINED_NAME", Level::Minor, "Define or import the name, or correct its spelling."},
    {"W_ARGUMENT_COUNT", Level::Minor, "Make the call match the function's parameters."},
    {"W_OVERLAY_TRAP", Level::Minor, "Say which is meant, with `=>`, `+=`, `global` or `xor`."},
    {"W_UNUSED_COMPARISON", Level::Minor, "Assign with `=>`."},
    {"W_TEMP_CONFLICT", Level::Trivial, "Keep one of @cold and @hot."},
    {"W_UNKNOWN_DECORATOR", Level::Trivial, "Define or import the decorator, or remove it."},
    {"W_FN_REDECLARED", Level::Trivial, "Give the function a name of its own."},
}};

// Of a very long line, only this many bytes on each side of the caret are shown.
constexpr std::uint32_t kContext = 100;

std::string painted(std::string_view text, std::string_view style, bool colour) {
  if (!colour) return std::string(text);
  return "\x1b[" + std::string(style) + "m" + std::string(text) + "\x1b[0m";
}

// Control characters and invalid bytes in a user's file must not reach the terminal.
std::string printable(std::string_view text) {
  std::string shown(text);
  for (char& byte : shown) {
    if ((byte >= 0 && byte < ' ' && byte != '\t') || byte == '\x7f') byte = ' ';
  }
  auto* bytes = reinterpret_cast<std::uint8_t*>(shown.data());
  for (std::size_t at = 0; const std::uint8_t* bad = u8_check(bytes + at, shown.size() - at);) {
    at = bad - bytes;
    shown[at] = '?';
  }
  return shown;
}

std::string under(std::string_view text, char mark) {
  std::string marks;
  for (const char byte : text) {
    if (!continues_character(byte)) marks += byte == '\t' && mark == ' ' ? '\t' : mark;
  }
  return marks;
}

Range excerpt(const Source& source, std::uint32_t offset) {
  Range shown = source.line_range(source.line_of(offset));
  if (offset - shown.begin > kContext) shown.begin = offset - kContext;
  shown.end = std::min(shown.end, offset + kContext);
  while (shown.begin < offset && continues_character(source.text()[shown.begin])) ++shown.begin;
  while (shown.end > offset && continues_character(source.text()[shown.end])) --shown.end;
  return shown;
}

}  // namespace

const CodeInfo& info_of(Code code) { return kCodes[static_cast<std::size_t>(code)]; }

bool has_errors(const Diagnostics& diagnostics) {
  return std::any_of(diagnostics.begin(), diagnostics.end(),
                     [](const Diagnostic& diagnostic) { return diagnostic.is_error(); });
}

std::string render(const Source& source, const Diagnostic& diagnostic, bool colour) {
  const std::uint32_t offset = diagnostic.range.begin;
  const Position position = source.position_of(offset);
  const std::string line = std::to_string(position.line);
  const std::string_view style = diagnostic.is_error() ? "1;31" : "1;33";
  const std::string label = std::string(diagnostic.severity()) + " " + std::string(diagnostic.code_name());
  std::string out = painted(source.name() + ":" + line + ":" + std::to_string(position.column), "1", colour) + ": " +
                    painted(label, style, colour) + ": " + printable(diagnostic.message) + "\n";

  const Range shown = excerpt(source, offset);
  if (shown.begin == shown.end) return out;
  const std::string margin(line.size() + 2, ' ');
  std::string caret = under(source.text({offset, std::min(diagnostic.range.end, shown.end)}), '^');
  if (caret.empty()) caret = "^";
  out += "  " + line + " | " + printable(source.text(shown)) + "\n";
  out += margin + " | " + under(source.text({shown.begin, offset}), ' ') + painted(caret, style, colour) + "\n";
  if (const auto& fix = diagnostic.fix; fix && fix->range.begin >= shown.begin && fix->range.end <= shown.end) {
    std::string fixed = printable(std::string(source.text({shown.begin, fix->range.begin})) + fix->replacement +
                                  std::string(source.text({fix->range.end, shown.end})));
    fixed.erase(0, fixed.find_first_not_of(" \t"));
    out += margin + " " + painted("fix:", "1;32", colour) + " " + fixed + "\n";
  }
  return out;
}

std::string render(const Source& source, const Diagnostics& diagnostics, bool colour) {
  std::string out;
  for (const Diagnostic& diagnostic : diagnostics) out += render(source, diagnostic, colour);
  return out;
}

}  // namespace eml
