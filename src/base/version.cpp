#include "base/version.h"

namespace eml {

std::string_view version() { return EML_VERSION; }

}  // namespace eml
