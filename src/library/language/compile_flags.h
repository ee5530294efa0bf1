#pragma once

#include <cstdint>

// The bits of the `flags` that the builtin `compile` takes.
namespace eml::rt {

enum CompileFlag : std::uint32_t {
  kNestedScopes = 0x10,
  kDontImplyDedent = 0x200,
  kOnlyTree = 0x400,
  kTypeComments = 0x1000,
  kAllowTopLevelAwait = 0x2000,
  kAllowIncompleteInput = 0x4000,
  kOptimizeTree = 0x8000,
  kFutureFlags = 0x1FE0000,
};

}  // namespace eml::rt
