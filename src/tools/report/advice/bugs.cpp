#include "tools/report/advice/bugs.h"

#include <algorithm>

#include "base/files.h"
#include "base/limits.h"
#include "base/text.h"
#include "tools/report/normalised.h"
#include "tools/report/statements.h"

namespace eml::report {
namespace {

constexpr auto kLevels = std::to_array<std::string_view>({"CRITICAL", "MAJOR", "MINOR", "TRIVIAL", "COSMETIC"});

std::string first_line(std::string_view text) { return std::string(text.substr(0, text.find('\n'))); }

class BugList {
 public:
  explicit BugList(const Program& program)
      : program_(program),
        text_(program),
        statements_(top_statements(program)),
        longest_quote_(limits::kQuotedBytesPerReport / (program.diagnostics.size() + 1)) {}

  void add(const Diagnostic& diagnostic) {
    const CodeInfo& info = info_of(diagnostic.code);
    const bool is_syntax = diagnostic.code == Code::Lex || diagnostic.code == Code::Parse;
    add(info.level, std::string(info.name), diagnostic.message, diagnostic.severity(), diagnostic.range.begin,
        is_syntax, info.advice);
  }

  void add(const Crash& crash) {
    std::optional<std::uint32_t> offset;
    if (crash.line != 0) {
      const std::size_t first =
          program_.source.text().find_first_not_of(" \t\f", program_.source.line_range(crash.line).begin);
      if (first != std::string::npos) offset = static_cast<std::uint32_t>(first);
    }
    add(Level::Critical, "RUNTIME_" + crash.type, crash.message.empty() ? crash.type : first_line(crash.message),
        "runtime", offset, false, "Check the values that reach this statement, or handle the exception.");
  }

  Json report() {
    Json counts = Json::object();
    Json worst;
    for (std::size_t level = 0; level < kLevels.size(); ++level) {
      counts.add(std::string(kLevels[level]), counts_[level]);
      if (worst.is_null() && counts_[level] > 0) worst = kLevels[level];
    }
    return Json::object(
        {{"file", base_name(program_.source.name())}, {"bugs", bugs_}, {"counts", counts}, {"worst", worst}});
  }

 private:
  void add(Level level, const std::string& code, const std::string& message, std::string_view origin,
           std::optional<std::uint32_t> offset, bool is_syntax, std::string_view advice) {
    const Node* statement = offset && !is_syntax ? statement_at(program_.written, *offset) : nullptr;
    Json place;
    if (offset) {
      const Position position = text_.position_of(statement ? statement->range.begin : *offset);
      place = Json::object({{"line", position.line},
                            {"column", position.column},
                            {"source", statement ? shortened(text_.text(statement->range), longest_quote_) : ""}});
    }
    ++counts_[static_cast<std::size_t>(level)];
    bugs_.push(Json::object({{"level", kLevels[static_cast<std::size_t>(level)]},
                             {"code", code},
                             {"message", message},
                             {"origin", origin},
                             {"eml", place},
                             {"node", statement ? node_at(*offset) : Json()},
                             {"fix", advice}}));
  }

  const Json& node_at(std::uint32_t offset) {
    const TopStatement& top = *std::ranges::upper_bound(
        statements_, offset, {}, [](const TopStatement& each) { return each.written->range.end; });
    // Findings come in source order, so those of one statement are neighbours.
    if (last_node_["id"].as_string() != top.id) {
      last_node_ = Json::object({{"id", top.id},
                                 {"semanticType", semantic_type(top.written).name},
                                 {"python", shortened(to_python(program_, top.expanded), longest_quote_)}});
    }
    return last_node_;
  }

  const Program& program_;
  Normalised text_;
  std::vector<TopStatement> statements_;
  std::size_t longest_quote_;
  Json last_node_;
  Json bugs_ = Json::array();
  std::array<std::size_t, kLevels.size()> counts_{};
};

}  // namespace

Json bug_report(const Program& program, const RunEnding& ending) {
  BugList list(program);
  for (const Diagnostic& diagnostic : program.diagnostics) list.add(diagnostic);
  if (ending.crash) list.add(*ending.crash);
  Json report = list.report();
  if (ending.exit)
    report.add("exit", Json::object({{"status", ending.exit->status}, {"lastOutput", ending.exit->last_words}}));
  return report;
}

bool is_serious(const Json& level) { return level.as_string() == kLevels[0] || level.as_string() == kLevels[1]; }

std::string describe_bugs(const Json& report) {
  const std::string& file = report["file"].as_string();
  const Json& exit = report["exit"];
  const std::string& last_words = exit["lastOutput"].as_string();
  std::string out;
  if (!exit.is_null()) {
    append(out, file, ": the run exited with status ", exit["status"].dump(),
           last_words.empty() ? "\n" : ", after writing:\n" + indented(last_words, "  | "));
  }
  if (report["worst"].is_null()) {
    return out + file +
           (exit["status"].as_integer() == 0
                ? ": no bugs found\n"
                : ": nothing crashed before that; the program's arguments go after `--`\n");
  }
  for (const Json& bug : report["bugs"].items()) {
    const Json& place = bug["eml"];
    out += file + (place.is_null() ? "" : ":" + place["line"].dump() + ":" + place["column"].dump()) + ": " +
           bug["level"].as_string() + " " + bug["code"].as_string() + ": " + bug["message"].as_string() + "\n";
    if (!place["source"].as_string().empty()) out += "  source: " + first_line(place["source"].as_string()) + "\n";
    if (!bug["node"].is_null())
      out += "  in:     " + bug["node"]["id"].as_string() + " (" + bug["node"]["semanticType"].as_string() + ")\n";
    out += "  fix:    " + bug["fix"].as_string() + "\n";
  }
  out += "\n";
  for (const auto& [level, count] : report["counts"].members()) out += count.dump() + " " + level + ", ";
  return out + "worst " + report["worst"].as_string() + "\n";
}

}  // namespace eml::report
