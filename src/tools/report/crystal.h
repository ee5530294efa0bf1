#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "base/descriptor.h"
#include "base/json.h"

namespace eml::report {

// The `astHash` of a function, from its logic_of().
std::string crystal_key(const Json& logic);

// How often the body of each cold function has been seen, by its hash.
class CrystalCache {
 public:
  // Holds off other writers for as long as the result lives. Where no lock can be had, there is none.
  static Descriptor wait_for_turn(const std::string& path);
  // A file that does not exist is an empty cache. Throws Failure for one that is damaged or cannot be read.
  static CrystalCache load(const std::string& path);
  // Atomically. Throws Failure.
  void save(const std::string& path) const;

  // Counts one more sighting. Whether there had been any.
  bool record(const std::string& hash);
  std::size_t size() const { return order_.size(); }

 private:
  std::vector<std::string> order_;
  std::unordered_map<std::string, double> counts_;
};

}  // namespace eml::report
