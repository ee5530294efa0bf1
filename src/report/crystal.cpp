#include "report/crystal.h"

#include "base/files.h"
#include "base/json.h"
#include "base/source.h"

namespace eml::report {

CrystalCache CrystalCache::load(const std::string& path) {
  CrystalCache cache;
  if (!path_exists(path)) return cache;
  const Json file = Json::parse(Source(path, read_file(path)).text()).value_or(nullptr);
  if (!file["entries"].is_object()) throw Failure("the cache " + path + " is damaged; repair or delete it");
  for (const auto& [hash, count] : file["entries"].members()) {
    if (count.as_double() > 0 && cache.counts_.emplace(hash, count.as_double()).second) cache.order_.push_back(hash);
  }
  return cache;
}

void CrystalCache::save(const std::string& path) const {
  Json entries = Json::object();
  for (const std::string& hash : order_) entries.add(hash, counts_.at(hash));
  write_file(path, Json::object({{"version", 1}}).add("entries", std::move(entries)).dump(2));
}

bool CrystalCache::record(const std::string& hash) {
  if (counts_[hash]++ > 0) return true;
  order_.push_back(hash);
  return false;
}

}  // namespace eml::report
