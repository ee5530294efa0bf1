#include "tools/report/advice/suggest.h"

#include <algorithm>
#include <span>

#include "analysis/builtin_names.h"
#include "base/text.h"
#include "engine/sandbox.h"
#include "tools/report/advice/rewrites.h"
#include "tools/report/diff.h"

namespace eml::report {
namespace {

// Each takes several runs to check, so later ones are not offered.
constexpr std::size_t kMostRewrites = 20;
// Given to the names that a fragment leaves undefined, and to the parameters of a function.
constexpr auto kSamples =
    std::to_array<std::string_view>({"0", "1", "7", "100", "[]", "[3, -1, 4, 1, 5]", "['b', 'a']"});
constexpr std::string_view kProbe = "eml-suggest-probe";
constexpr std::string_view kUnchecked = "not checked";

enum class Verdict : std::uint8_t { Same, Different, Unreached };

std::string applied(const Source& source, std::span<const Rewrite> rewrites) {
  std::string text;
  std::uint32_t copied = 0;
  for (const Rewrite& rewrite : rewrites) {
    text += source.text({copied, rewrite.range.begin});
    text += rewrite.replacement;
    copied = rewrite.range.end;
  }
  return text.append(source.text(), copied);
}

class Checker {
 public:
  explicit Checker(const Program& program) : program_(program) {
    for (const Symbol* symbol : program.scopes->module()->symbols) {
      if (!symbol->is_bound && !is_builtin_name(symbol->name) && !program.scopes->has_star_import())
        undefined_.push_back(symbol->name);
    }
  }

  // Runs the program with and without the rewrite, showing the variable's value after it, and compares all they print.
  Verdict check(const Rewrite& rewrite) {
    Rewrite original = rewrite;
    original.replacement = program_.source.text(rewrite.range);
    const std::string before = probed(original);
    const std::string after = probed(rewrite);
    Verdict verdict = Verdict::Unreached;
    for (const std::string_view sample : std::span(kSamples).first(undefined_.empty() ? 1 : kSamples.size())) {
      std::string bindings;
      for (const std::string_view name : undefined_) bindings += std::string(name) + " = " + std::string(sample) + "\n";
      const std::optional<std::string> expected = run(bindings + before);
      if (!expected) return Verdict::Unreached;
      if (expected != run(bindings + after)) return Verdict::Different;
      if (expected->find(kProbe) != std::string::npos) verdict = Verdict::Same;
    }
    return verdict;
  }

 private:
  std::string probed(Rewrite rewrite) const {
    const Source& source = program_.source;
    const std::string_view line = source.line_text(source.line_of(rewrite.range.begin));
    rewrite.replacement += "\n" + std::string(line.substr(0, line.find_first_not_of(" \t"))) + "print('" +
                           std::string(kProbe) + "', repr(" + rewrite.variable + "))";
    std::string text = applied(source, std::span(&rewrite, 1)) + "\n";
    if (!rewrite.function) return text;
    const auto required = std::ranges::count_if(
        rewrite.function->params(), [](const Node* param) { return param->op <= Op::Positional && !param->value(); });
    for (const std::string_view sample : kSamples) {
      text += "try:\n    " + std::string(rewrite.function->text) + "(";
      for (std::ptrdiff_t i = 0; i < required; ++i) text += std::string(sample) + ", ";
      text += ")\nexcept Exception as error:\n    print(type(error).__name__)\n";
    }
    return text;
  }

  // What the program prints and how it ends, or nothing if the sandbox cannot tell.
  std::optional<std::string> run(std::string text) {
    if (is_hopeless_) return std::nullopt;
    engine::Application application(load_program(Source("suggestion.py", std::move(text)), Dialect::Python),
                                    std::nullopt);
    if (!application.ok()) return std::nullopt;
    const engine::SandboxResult result = engine::run_sandboxed(application);
    const engine::Ending ending = result.outcome.ending;
    is_hopeless_ =
        ending != engine::Ending::Finished && ending != engine::Ending::Exited && ending != engine::Ending::Raised;
    if (is_hopeless_) return std::nullopt;
    return result.output + result.outcome.error;
  }

  const Program& program_;
  std::vector<std::string_view> undefined_;
  bool is_hopeless_ = false;  // it needs Python, or passes a limit
};

}  // namespace

Suggestions suggest(const Source& python) {
  Translation exact = compress(python);
  if (!exact.ok()) return {.diagnostics = std::move(exact.diagnostics)};
  Suggestions suggestions{.candidates = {{"deterministic", "exact", {}, std::move(exact.text)}}};

  const auto program = load_program(python, Dialect::Python);
  std::vector<Rewrite> rewrites = find_rewrites(*program);
  rewrites.resize(std::min(rewrites.size(), kMostRewrites));
  Checker checker(*program);
  std::vector<Verdict> verdicts;
  verdicts.reserve(rewrites.size());
  for (Rewrite& rewrite : rewrites) {
    rewrite.description.insert(0, "line " + std::to_string(python.line_of(rewrite.range.begin)) + ": ");
    verdicts.push_back(checker.check(rewrite));
    if (verdicts.back() == Verdict::Different) suggestions.rejected.push_back(rewrite.description);
  }
  for (const Verdict verdict : {Verdict::Same, Verdict::Unreached}) {
    Candidate candidate{"rules", verdict == Verdict::Same ? "checked by running" : std::string(kUnchecked)};
    std::vector<Rewrite> chosen;
    for (std::size_t i = 0; i < rewrites.size(); ++i) {
      if (verdicts[i] != verdict) continue;
      chosen.push_back(rewrites[i]);
      candidate.notes.push_back(rewrites[i].description);
    }
    if (chosen.empty()) continue;
    candidate.eml = compress(Source(python.name(), applied(python, chosen)), {.sums_anything = true}).text;
    if (!candidate.eml.empty()) suggestions.candidates.push_back(std::move(candidate));
  }
  return suggestions;
}

std::string describe(const Source& python, const Suggestions& suggestions) {
  std::string out = suggestions.candidates.empty() ? "no candidate for " + python.name() + "\n" : "";
  int number = 0;
  for (const Candidate& candidate : suggestions.candidates) {
    if (number++ > 0) out += '\n';
    append(out, "candidate ", std::to_string(number), " (", candidate.source, "): ", candidate.confidence, "\n");
    for (const std::string& note : candidate.notes) append(out, "  ", note, "\n");
    append(out, "\n", indented(candidate.eml, "    "));
  }
  for (const std::string& note : suggestions.rejected)
    append(out, "\nrejected, as running it gave another result: ", note, "\n");
  return out;
}

std::string suggested_patch(const Source& python, const Suggestions& suggestions) {
  const Candidate* best = &suggestions.candidates.front();
  for (const Candidate& candidate : suggestions.candidates) {
    if (candidate.confidence != kUnchecked) best = &candidate;
  }
  if (best->eml == python.text()) return "";
  return unified_diff(python.name(), python.in_saved_form(python.text()), python.in_saved_form(best->eml));
}

}  // namespace eml::report
