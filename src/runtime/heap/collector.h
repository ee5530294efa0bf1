#pragma once

#include "base/function_ref.h"
#include "runtime/heap/heap.h"

// What the `gc` module sees of the cycle collector.
namespace eml::rt {

struct CollectorSettings {
  bool is_enabled = true;  // whether it runs unasked
  // Is told before and after each collection, with how many objects were freed.
  void (*observer)(bool is_start, size_t collected) = nullptr;
  // If set, it is given the dead objects instead of their being freed.
  void (*keep_dead)(Value object) = nullptr;
  size_t objects_visited = 0;
};

extern constinit CollectorSettings collector;

// Shows each object that `object` counts.
void for_each_referent(Object* object, FunctionRef<void(Value)> visit);

}  // namespace eml::rt
