// The database of a build that found CPython.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "base/unicode/tables.h"

namespace eml::unicode_database {
namespace {

const Record& record_of(char32_t code) { return generated_tables.record_of(code, generated_tables.current); }
std::string_view text_of(const Name& name) { return generated_tables.name_text + name.start; }

}  // namespace

const Tables* tables() { return &generated_tables; }

bool has_any_class(char32_t code, unsigned classes) { return (record_of(code).classes & classes) != 0; }
int decimal_value(char32_t code) { return record_of(code).decimal; }

size_t map_case(char32_t code, Case wanted, char32_t (&mapped)[3]) {
  const int32_t change = record_of(code).cases[static_cast<size_t>(wanted)];
  if (change < Record::kExpansion) {
    mapped[0] = code + change;
    return 1;
  }
  std::copy_n(generated_tables.expansions[change - Record::kExpansion], 3, mapped);
  return mapped[2] != 0 ? 3 : 2;
}

std::string name_of(char32_t code) {
  for (const NumberedRange& range : generated_tables.numbered) {
    if (code < range.first || code > range.last) continue;
    char digits[9];
    std::snprintf(digits, sizeof(digits), "%04X", static_cast<unsigned>(code));
    return std::string(range.prefix) + digits;
  }
  const std::span<const Name> names = generated_tables.names;
  const auto found =
      std::partition_point(names.begin(), names.end(), [&](const Name& name) { return name.code < code; });
  return std::string(found != names.end() && found->code == code ? text_of(*found) : "");
}

std::u32string characters_named(std::string_view name) {
  std::string wanted(name);
  for (char& letter : wanted) letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 32) : letter;
  const std::span<const uint16_t> order = generated_tables.names_in_order;
  const auto found = std::partition_point(
      order.begin(), order.end(), [&](uint16_t place) { return text_of(generated_tables.names[place]) < wanted; });
  if (found != order.end() && text_of(generated_tables.names[*found]) == wanted)
    return {generated_tables.names[*found].code};
  if (const size_t dash = wanted.rfind('-'); dash != std::string::npos) {
    const auto code = static_cast<char32_t>(std::strtoul(wanted.c_str() + dash + 1, nullptr, 16));
    if (name_of(code) == wanted) return {code};
  }
  for (const Alias& alias : generated_tables.aliases) {
    if (alias.name == wanted) return std::u32string(alias.codes);
  }
  return {};
}

}  // namespace eml::unicode_database
