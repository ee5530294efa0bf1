// Tells contents apart quickly. It is no defence against someone who picks them to collide.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace eml {

struct ContentHash {
  uint64_t low = 0;
  uint64_t high = 0;

  bool operator==(const ContentHash&) const = default;
  std::string_view bytes() const { return {reinterpret_cast<const char*>(this), sizeof(*this)}; }
  std::string hex() const;
};

// A hash under one `seed` says nothing of the hash under another.
ContentHash hash_content(std::string_view bytes, ContentHash seed = {});

}  // namespace eml
