#pragma once

#include <cstddef>

// Every stated limit on source text. The nesting limits stay within what CPython 3.14 compiles, so
// that an accepted program always has a translation that runs.
namespace eml::limits {

inline constexpr std::size_t kSourceBytes = std::size_t{128} << 20;
inline constexpr int kBracketDepth = 200;
inline constexpr int kIndentDepth = 99;
// Loops, `try` and `with` blocks inside one another, in one function.
inline constexpr int kBlockDepth = 21;
// Shared by everything that encloses a point in the source. An `elif`, `not`, sign or conditional
// uses 1, `**` uses 2, a lambda or block 8, and a bracket about 30.
inline constexpr int kNestingBudget = 5900;
inline constexpr int kFormatStringDepth = 100;
// The longest path from the root of the tree to a leaf. A sum of N terms is N deep.
inline constexpr int kTreeDepth = 10000;
// A deeper tree is printed as compact JSON, because its indentation would grow as the square of its depth.
inline constexpr int kIndentedTreeDepth = 300;
inline constexpr int kDecimalDigits = 4300;
// Reported for one file before the rest are dropped.
inline constexpr std::size_t kErrorsPerFile = 200;
inline constexpr std::size_t kWarningsPerFile = 1000;
// Calls looked at in the search for the longest chain among functions that call each other: from one function, and
// from all the functions of a file together.
inline constexpr std::size_t kCallChainSteps = 200'000;
inline constexpr std::size_t kCallChainStepsPerFile = 40'000'000;

}  // namespace eml::limits
