#pragma once

#include <unordered_map>

#include "base/function_ref.h"
#include "jit/support/unit.h"

namespace eml::jit {

// Turns the graph's states into a unit's tables.
class SiteWriter {
 public:
  // `home_of` gives the word of the stack where a value is kept, or -1.
  SiteWriter(Unit& unit, FunctionRef<int32_t(const Node*)> home_of) : unit_(unit), home_of_(home_of) {}

  // `registers` has the register, or -1, of each value that for_each_exit_value() gives.
  Site* add(const Node* node, Site::Kind kind, std::span<const int8_t> registers);

 private:
  uint32_t describe(const Node* value);
  Run append(const std::vector<Assignment>& assignments);

  Unit& unit_;
  FunctionRef<int32_t(const Node*)> home_of_;
  std::unordered_map<const Node*, uint32_t> described_;
  const State* last_state_ = nullptr;
  Run last_slots_;
  std::vector<Assignment> list_;
};

}  // namespace eml::jit
