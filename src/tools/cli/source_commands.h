// The commands that read source, and what they share.
#pragma once

#include <string>
#include <vector>

#include "base/function_ref.h"
#include "tools/cli/command.h"
#include "translate/translate.h"

namespace eml::cli {

int transpile_command(const Arguments& arguments);
int compress_command(const Arguments& arguments);
int roundtrip_command(const Arguments& arguments);
int check_command(const Arguments& arguments);
int fmt_command(const Arguments& arguments);
int parse_command(const Arguments& arguments);
int cts_command(const Arguments& arguments);
int explain_command(const Arguments& arguments);
int crystallize_command(const Arguments& arguments);
int bugs_command(const Arguments& arguments);
int suggest_command(const Arguments& arguments);
int test_command(const Arguments& arguments);
int compare_fixtures(const Arguments& arguments);

// Prints diagnostics on standard error. Returns whether there is no error among them.
bool show(const Source& source, const Diagnostics& diagnostics);

// Calls `handle` with each file among the operands, and each .eml file below each folder. A Failure is reported, and
// the next file still has its turn. Returns the exit status: 0 if every call returned true.
int for_each_eml_file(const Arguments& arguments, FunctionRef<bool(const std::string&)> handle);
int for_each_file(const std::vector<std::string>& paths, FunctionRef<bool(const std::string&)> handle);
// Likewise for the files below `folder`. A folder that cannot be read is reported and passed over.
int for_each_file_below(const std::string& folder, std::string_view suffix,
                        FunctionRef<bool(const std::string&)> handle);

// The file that --cache names. Throws Failure.
std::string cache_path(const Arguments& arguments);

}  // namespace eml::cli
