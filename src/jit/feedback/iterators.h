#pragma once

#include <vector>

#include "jit/ir/types.h"

// The built-in iterators that machine code can step through itself.
namespace eml::jit {

struct IteratorPart {
  enum class Kind : uint8_t { Sequence, Reversed, DictKeys, DictValues, DictItems, Enumerate, Zip };

  Kind kind;
  Type* type;
  TypeSet sequence = 0;
  uint32_t inner_count = 0;

  bool operator==(const IteratorPart&) const = default;
};

// An iterator, and then each that it reads with its own parts. Empty if any is of another kind, or they are many.
std::vector<IteratorPart> parts_of_iterator(Value iterator);

}  // namespace eml::jit
