// Modules that only Python can load. Importing one is declined with an ImportError, so that the package that it belongs
// to, or the library, can do without it. If that error gets out to anyone else, it becomes a gap.
#pragma once

#include "runtime/core/ref.h"

namespace eml::rt {
struct Str;
}

namespace eml::vm {

// For a module that no finder has.
[[gnu::cold]] rt::Failure raise_missing_module(rt::Str* name);
[[gnu::cold]] rt::Failure decline_extension(rt::Str* name, rt::Value path);

// Makes the pending exception of an import a gap, if it comes of a declined module and the importer is an outsider.
[[gnu::cold]] rt::Failure judge_failed_import();
// Likewise for a pending exception that has ended the program.
void judge_uncaught_exception();
// Whether some package is running without a compiled part, and so may lack what it has in Python.
bool has_declined_an_extension();

}  // namespace eml::vm
