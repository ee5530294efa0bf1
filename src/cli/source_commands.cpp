// The commands that read source without running it.
#include "cli/command.h"

namespace eml::cli {

std::span<const Command> source_commands() { return {}; }

}  // namespace eml::cli
