#pragma once

#include "jit/ir/graph.h"
#include "jit/support/exits.h"

// All that the rest of the JIT knows of the processor.
namespace eml::jit {

bool has_backend();
// Gives the unit its machine code and tables, and sets vm::Tier::enter. False if the system refuses executable memory.
// With `fails_guards`, a guard also fails whenever guards_until_failure runs out.
bool emit_machine_code(Graph& graph, Unit& unit, bool fails_guards);

extern constinit int32_t guards_until_failure;

}  // namespace eml::jit
