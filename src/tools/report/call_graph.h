#pragma once

#include <cstddef>
#include <vector>

namespace eml::report {

// For each function, by number, the functions that it calls.
using CallGraph = std::vector<std::vector<std::size_t>>;

// Whether each function can reach itself.
std::vector<bool> find_recursive(const CallGraph& graph);

// For each function, how many are on the longest chain of calls that starts there and repeats none. That is exact
// unless so many functions call each other that the search passes limits::kCallChainSteps; then it is the longest
// found.
std::vector<std::size_t> longest_chains(const CallGraph& graph);

}  // namespace eml::report
