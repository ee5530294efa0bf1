#pragma once

#include <string>

#include "base/json.h"
#include "tools/report/crystal.h"
#include "translate/translate.h"

// `program` has no errors, and was loaded with `keep_written`.
namespace eml::report {

// The tables of `eml cts`: symbols, statements, functions, loops and cross-references.
Json cts(const Program& program, CrystalCache cache = {});

// The same for people.
std::string explain(const Program& program, CrystalCache cache = {});

}  // namespace eml::report
