// Bytes that follow the code in a copy of this executable.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace eml {

// The path of this executable, which needs no /proc. The first call must come before any change of directory, unless
// /proc is there. Empty if the system does not say.
const std::string& own_executable();

// The contents of such a copy, which has no symbols. Throws Failure.
std::string executable_with_payload(std::string_view payload);

// Maps this executable's payload for good. Nothing, and no system call, if it has none. Throws Failure.
std::optional<std::string_view> map_own_payload();

}  // namespace eml
