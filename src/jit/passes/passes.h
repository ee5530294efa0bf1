#pragma once

#include "base/function_ref.h"
#include "jit/ir/graph.h"

// Each pass takes a graph that has been analysed and has no replacements pending, and leaves it so.
namespace eml::jit {

// Removes the phis that choose between one value and itself.
void simplify_phis(Graph& graph);
// Narrows the types of phis, assuming the best of loops until shown otherwise.
void infer_types(Graph& graph);
// Folds constants, shares equal values, and removes the guards and branches whose outcome is known.
void fold(Graph& graph);
// Keeps arithmetic on big ints in registers where only its low bits or its remainder are used.
void narrow_ints(Graph& graph);
// Reuses what was read from memory or written to it, until something may have changed it.
void forward_loads(Graph& graph);
// Moves what is the same on every round of a loop to before it.
void hoist(Graph& graph);
void remove_dead_code(Graph& graph);
// Removes the allocations that only states refer to, and gives each state its `values`.
void remove_allocations(Graph& graph);
// Decides which values hold a count, and adds Retain and Release. Afterwards no guard has a result.
void place_counts(Graph& graph);

// Runs them all, and tells of each as it ends.
void optimize(Graph& graph, FunctionRef<void(std::string_view pass)> on_done);
bool is_pass(std::string_view name);

// For the passes themselves.

// A guard that `witness`, or if that is null the way here, has made needless.
void retire_guard(Graph& graph, Node* guard, Node* witness);
// Makes a branch go one way.
void settle_branch(Graph& graph, Node* branch, bool outcome);

}  // namespace eml::jit
