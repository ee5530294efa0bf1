#include "base/storage/content_hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace eml {

std::string ContentHash::hex() const {
  std::string text;
  for (const unsigned char byte : bytes()) text += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
  return text;
}

ContentHash hash_content(std::string_view bytes, ContentHash seed) {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data(), bytes.size(), seed.low);
  return {hash.low64, hash.high64 ^ seed.high};
}

}  // namespace eml
