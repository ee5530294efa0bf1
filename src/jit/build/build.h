#pragma once

#include "jit/compile.h"
#include "jit/ir/graph.h"

namespace eml::jit {

// Turns bytecode and feedback into an analysed graph, inlining calls as it goes. False if it has learnt that it assumed
// too much, and should be run again on a fresh graph and unit.
bool build_graph(Graph& graph, Unit& unit, Boldness boldness);

}  // namespace eml::jit
