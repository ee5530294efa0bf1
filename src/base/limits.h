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
// Deeper JSON is printed compact, because its indentation would grow as the square of its depth.
inline constexpr int kIndentedJsonDepth = 300;
inline constexpr int kDecimalDigits = 4300;
// Reported for one file before the rest are dropped.
inline constexpr std::size_t kErrorsPerFile = 200;
inline constexpr std::size_t kWarningsPerFile = 1000;
// Findings in one long statement would each quote all of it, so those of `bugs` share this much for each kind of quote.
inline constexpr std::size_t kQuotedBytesPerReport = std::size_t{16} << 20;
// Likewise, the cross-references of `cts` quote only the start of a statement that assigns more names than this.
inline constexpr std::size_t kNamesWithWholeQuote = 16;
inline constexpr std::size_t kShortQuoteBytes = 200;
// Calls looked at in the search for the longest chain among functions that call each other: from one function, and
// from all the functions of a file together.
inline constexpr std::size_t kCallChainSteps = 200'000;
inline constexpr std::size_t kCallChainStepsPerFile = 40'000'000;

}  // namespace eml::limits
