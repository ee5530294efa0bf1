// Translation to C++, for programs in which every value has one type that can be inferred.
#pragma once

#include <optional>
#include <string>

#include "base/source.h"

namespace eml {
struct Program;
}

namespace eml::cpp {

// Why a program has no translation that is sure to behave as it does.
struct Refusal {
  Range range;
  std::string reason;
};

struct Translation {
  std::string text;  // One C++20 file, unless there is a refusal.
  std::optional<Refusal> refusal;
};

// The program must have no errors.
Translation translate(const Program& program);

// For people: the place, the code E_CPP_UNSUPPORTED, the reason and the source line.
std::string render(const Source& source, const Refusal& refusal);

}  // namespace eml::cpp
