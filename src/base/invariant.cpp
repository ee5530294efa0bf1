#include "base/invariant.h"

#include <cstdio>
#include <cstdlib>

namespace eml {

void invariant_failed(const char* condition, const char* file, int line) noexcept {
  std::fprintf(stderr, "eml: internal error at %s:%d: expected %s\n", file, line, condition);
  std::abort();
}

}  // namespace eml
