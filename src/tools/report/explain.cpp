// The tables of cts.cpp, in words.
#include "base/text.h"
#include "tools/report/cts.h"
#include "tools/report/symbols.h"

namespace eml::report {
namespace {

// `text` after a label, with its later lines under its first.
std::string labelled(std::string_view label, std::string_view text) {
  constexpr std::size_t kColumn = 16;
  std::string out = "    " + std::string(label);
  out.resize(kColumn, ' ');
  return out + replaced(text, '\n', "\n" + std::string(kColumn, ' ')) + "\n";
}

std::string joined(const Json& texts, std::string_view separator) {
  std::string out;
  for (const Json& text : texts.items()) out += (out.empty() ? "" : std::string(separator)) + text.as_string();
  return out;
}

std::string explain_function(const Json& function) {
  const Json& importance = function["importance"];
  const bool is_cold = function["temperature"].as_string() == "cold";
  std::string out = "  " + function["name"].as_string() + ": " + function["temperature"].as_string() +
                    (function["pure"].as_boolean() ? ", pure, " : ", impure, ") +
                    (!is_cold                          ? "never cached"
                     : function["cached"].as_boolean() ? "cached"
                                                       : "not yet cached") +
                    "\n";
  if (!function["pure"].as_boolean()) out += labelled("effects", joined(function["sideEffects"], "; "));
  return out + labelled("hash", function["astHash"].as_string()) +
         labelled("importance", importance["score"].dump() + " (call sites " + importance["callFrequency"].dump() +
                                    ", risk " + importance["riskLevel"].dump() + ", depth " +
                                    importance["dependencyDepth"].dump() + ")");
}

}  // namespace

std::string explain(const Program& program, CrystalCache cache) {
  const Json tables = cts(program, std::move(cache));
  std::string out = "Explanation of " + tables["file"].as_string() + "\n\nSymbols\n";
  for (const std::string& symbol : symbols_used(program)) {
    const NotationSymbol* entry = find_symbol(symbol);
    out += "  " + symbol;
    if (entry)
      out += "  " + std::string(entry->name) + " (" + std::string(entry->category) +
             "): " + std::string(entry->description);
    out += "\n";
  }
  if (!tables["functions"].items().empty()) out += "\nFunctions\n";
  for (const Json& function : tables["functions"].items()) out += explain_function(function);
  if (!tables["loops"].items().empty()) out += "\nLoops\n";
  for (const Json& loop : tables["loops"].items()) {
    out += "  " + loop["loopKind"].as_string() +
           (loop["deterministic"].as_boolean() ? ", deterministic, " : ", depends on time, ") +
           (loop["terminating"].as_boolean() ? "ends: " : "may not end: ") + loop["source"].as_string() + "\n";
  }
  out += "\nStatements\n";
  const Json::Member* comment = tables["commentTable"].members().data();
  for (const Json& node : tables["nodes"].items()) {
    out += "  " + node["id"].as_string() + "  " + node["semanticType"].as_string() + ": " +
           comment++->second.as_string() + "\n";
    out += labelled("EML", node["source"].as_string()) + labelled("Python", node["python"].as_string());
    if (!node["dependencies"].items().empty()) out += labelled("depends on", joined(node["dependencies"], ", "));
  }
  return out;
}

}  // namespace eml::report
