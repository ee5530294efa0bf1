// From a module's file to its code: precompiled, cached or compiled afresh.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/core/ref.h"

namespace eml::vm {

// A hash of the sources that decide what compiled code is like.
std::string_view compiler_id();

// `path` is absolute, and is on disk or under kLibraryFolder. Its suffix gives the dialect.
rt::Ref load_module_code(const std::string& path);
// The same for source that the caller has read.
rt::Ref compile_module_source(const std::string& path, std::string_view source);
// Sets co_filename, in the code of its functions too.
void set_filename(rt::Value code, rt::Value filename);
// The text of a file that code was compiled from, if it can be had.
std::optional<std::string> read_module_source(const std::string& filename);

}  // namespace eml::vm
