// What the tools refuse before doing any work. The sandbox bounds the rest.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "translate/translate.h"

namespace eml::mcp {

inline constexpr int kMaxSourceLength = 20000;  // In UTF-16 units.
inline constexpr int kMaxFileLength = 1000000;  // The same, for the tools that take whole files.
inline constexpr int kMaxNestingDepth = 256;
inline constexpr int kMaxExponent = 4096;
inline constexpr int kMaxRangeWidth = 5000000;

// Each says which limit is passed, if any.
std::optional<std::string> excess_in_text(std::string_view source);
std::optional<std::string> excess_in_tree(const Program& program);

}  // namespace eml::mcp
