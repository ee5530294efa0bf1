#include "library/system/first_errors.h"

#include <sys/stat.h>
#include <unistd.h>

#include <optional>
#include <utility>

namespace eml::rt {
namespace {

constexpr int kDescriptorsSearched = 1024;

using FileIdentity = std::optional<std::pair<dev_t, ino_t>>;
constinit FileIdentity first_errors;

FileIdentity identity_of(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 ? FileIdentity({status.st_dev, status.st_ino}) : std::nullopt;
}

}  // namespace

void remember_first_errors() {
  if (!first_errors) first_errors = identity_of(STDERR_FILENO);
}

void restore_first_errors() {
  // Standard input can be the same terminal, so the search starts above it.
  for (int descriptor = STDERR_FILENO; first_errors && descriptor < kDescriptorsSearched; ++descriptor) {
    if (identity_of(descriptor) == first_errors && dup2(descriptor, STDERR_FILENO) >= 0) return;
  }
}

}  // namespace eml::rt
