#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "syntax/tree.h"

namespace eml {

// Whether the call has a `*` or `**` argument.
bool unpacks(const Node* call);

// The arguments that a function or class takes. Checking a call takes time in step with the call alone.
class Signature {
 public:
  // Nothing if a decorator, a base class or the like could change what a call reaches.
  static std::optional<Signature> of(const Node* definition);

  // Why the call cannot match, as in "is missing 'a'". Empty if it may.
  std::string mismatch(const Node* call) const;

 private:
  Signature(Nodes params, std::size_t implicit);
  std::optional<std::size_t> index_of(std::string_view keyword) const;

  Nodes params_;
  std::size_t implicit_;  // arguments that are passed without being written
  std::size_t positional_ = 0;
  bool takes_more_by_position_ = false;
  bool takes_more_by_name_ = false;
  // Indexes into `params_`.
  std::vector<std::size_t> nameable_;  // sorted by name
  std::vector<std::size_t> required_;
};

}  // namespace eml
