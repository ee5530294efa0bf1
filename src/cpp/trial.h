// A trial run, which finds an int that is sure to leave 64 bits. A program that translates has no input, so every run
// of it goes the same way, and it has no effect but its output.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cpp/cpp.h"

namespace eml::cpp {

// The checks count too. An int that leaves 64 bits later than this stops the translated program instead.
inline constexpr std::int64_t kTrialSteps = 100'000;

// Python that does what the source does, until it makes an int that the translation could not hold.
std::string trial_program(const Source& source, Dialect dialect);
// `errors` is what that program wrote on standard error.
std::optional<Refusal> refusal_from_trial(std::string_view errors);

}  // namespace eml::cpp
