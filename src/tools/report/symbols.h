#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "translate/translate.h"

namespace eml::report {

struct NotationSymbol {
  std::string_view symbol;
  std::string_view name;
  std::string_view category;
  std::string_view python;
  std::string_view description;
};

std::span<const NotationSymbol> symbol_table();
const NotationSymbol* find_symbol(std::string_view symbol);

// In the order of first use. `program` was loaded with `keep_written`.
std::vector<std::string> symbols_used(const Program& program);

// The import lines that expansion added.
std::vector<std::string> added_imports(const Program& program);
// {symbolsUsed, declaredNames, emlLines, pythonLines}. `program` was loaded with `keep_written`.
Json metadata(const Program& program, std::string_view python);

}  // namespace eml::report
