#pragma once

#include <algorithm>
#include <array>

#include "runtime/object/type.h"

namespace eml::rt {

// One table from several.
template <size_t... Sizes>
constexpr auto joined_methods(const MethodDef (&... tables)[Sizes]) {
  std::array<MethodDef, (Sizes + ...)> all{};
  auto next = all.begin();
  ((next = std::copy_n(tables, Sizes, next)), ...);
  return all;
}

}  // namespace eml::rt
