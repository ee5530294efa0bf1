// Results kept between runs, in $XDG_CACHE_HOME/eml. Nothing here fails: what cannot be read whole is not there, and
// what cannot be written is forgotten.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/storage/content_hash.h"

namespace eml {

class CacheEntry {
 public:
  // `area` is a folder of the cache. An entry holds one result, for the inputs whose hash is `stamp`.
  CacheEntry(std::string_view area, std::string_view key, ContentHash stamp);

  std::optional<std::string> read() const;
  void write(std::string_view contents) const;

 private:
  std::string path_;  // empty if the user has no cache
  ContentHash stamp_;
};

// The path of a folder of the cache, which is made if need be; empty if it cannot be.
std::string make_cache_area(std::string_view area);

}  // namespace eml
