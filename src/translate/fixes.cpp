#include "translate/fixes.h"

#include <algorithm>
#include <utility>

namespace eml {
namespace {

// Each round fixes as many faults as are reported for a file.
constexpr int kMostRounds = 200;

bool is_safe(const Source& source, const Diagnostic& diagnostic) {
  const std::string_view old_text = source.text(diagnostic.fix->range);
  const std::string& new_text = diagnostic.fix->replacement;
  switch (diagnostic.code) {
    case Code::UndefinedName: return old_text == "true" || old_text == "false" || old_text == "null";
    // Of the traps, only the call of a number never works.
    case Code::OverlayTrap: return old_text == "^+" && source.text()[diagnostic.fix->range.end] == '(';
    // 0755 may be meant as octal.
    case Code::Lex: return !old_text.starts_with('0') || new_text.size() == 1;
    // `x^n` may be meant as a power.
    case Code::Parse: return new_text != " xor ";
    default: return diagnostic.is_error();
  }
}

}  // namespace

Fixed apply_fixes(const Source& source, Dialect dialect, Fixes which) {
  Fixed fixed{source.text()};
  for (int round = 0; round < kMostRounds; ++round) {
    const auto program = load_program(Source(source.name(), fixed.text), dialect, {.lint = true});
    std::vector<const Fix*> chosen;
    fixed.guesses_left = 0;
    for (const Diagnostic& diagnostic : program->diagnostics) {
      if (!diagnostic.fix) continue;
      if (which == Fixes::All || is_safe(program->source, diagnostic)) {
        chosen.push_back(&*diagnostic.fix);
      } else {
        ++fixed.guesses_left;
      }
    }
    if (chosen.empty()) break;
    std::ranges::sort(chosen, {}, [](const Fix* fix) { return std::pair(fix->range.begin, fix); });
    fixed.text.clear();
    std::uint32_t copied = 0;
    for (const Fix* fix : chosen) {
      if (fix->range.begin < copied) continue;  // it overlaps the last, and waits for the next round
      fixed.text += program->source.text({copied, fix->range.begin});
      fixed.text += fix->replacement;
      copied = fix->range.end;
      ++fixed.applied;
    }
    fixed.text.append(program->source.text(), copied);
  }
  return fixed;
}

}  // namespace eml
