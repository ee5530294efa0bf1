#pragma once

#include "jit/jit.h"
#include "jit/support/unit.h"

namespace eml::jit {

// How much a compilation may take for granted. It shrinks as an entry is compiled again and again.
struct Boldness {
  bool skips_unreached = true;
  bool speculates = true;  // otherwise a failed check runs the general form of the instruction, and goes on
  int32_t passes = 0;      // over which exceptions were counted, or 0 to ignore those
};

// Gives the entry machine code, unless that cannot be done. False if it is not worth having for now.
bool compile(vm::Code* code, vm::Entry* entry, Boldness boldness, const Settings& settings);
// For the log: what has become of the site's unit there.
void report_site(const char* event, const Site& site) noexcept;

}  // namespace eml::jit
