#pragma once

#include <string>
#include <string_view>

namespace eml::rt {

// The 64 bytes of the digest of FIPS 180-4. random.seed() mixes it into a seed that is text.
std::string sha512(std::string_view message);

}  // namespace eml::rt
