#pragma once

#include "runtime/core/errors.h"

// The functions that a program asks to have called at its exit and around a fork.
namespace eml::rt {

enum class ForkMoment : uint8_t { Before, InParent, InChild };

void add_fork_callback(ForkMoment moment, Value function);
// These fail only with a fatal exception.
Status run_fork_callbacks(ForkMoment moment);
Status run_exit_functions();
void reset_callbacks();

// Reports the pending exception as unraisable, unless it must end the run.
Status ignore_unless_fatal(std::initializer_list<Piece> message);
// The same, as "Exception ignored in <role> <repr of the function>".
Status ignore_failure_of(std::string_view role, Value function);

}  // namespace eml::rt
