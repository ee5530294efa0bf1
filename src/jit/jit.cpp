#include "jit/jit.h"

namespace eml::jit {

void enable(Mode /*mode*/, bool /*fail_guards*/) {}

}  // namespace eml::jit
