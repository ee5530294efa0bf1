#pragma once

#include "jit/support/unit.h"

// When to watch, compile and compile again.
namespace eml::jit {

// Has the interpreter run an entry for a while, before it is compiled once more.
void start_waiting(vm::Code* code, vm::Entry& entry) noexcept;
// Learns from a check that has failed, and drops the unit if too many do.
void note_exit(Site& site) noexcept;
void note_reveal(const Site& site) noexcept;

}  // namespace eml::jit
