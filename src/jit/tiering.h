#pragma once

#include "jit/support/unit.h"

// When to watch, compile and compile again.
namespace eml::jit {

// The passes through an entry before it is compiled once more.
int32_t patience_after(int32_t compilations);
// Learns from a check that has failed, and drops the unit if too many do.
void note_exit(Site& site) noexcept;
void note_reveal(const Site& site) noexcept;

}  // namespace eml::jit
