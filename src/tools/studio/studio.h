#pragma once

#include <cstdint>

namespace eml::studio {

// Serves the page and the /ai/tools/ routes on 127.0.0.1 until it is interrupted. Throws Failure.
void serve(uint16_t port);

}  // namespace eml::studio
