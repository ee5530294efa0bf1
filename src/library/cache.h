#pragma once

#include "runtime/type.h"

namespace eml::rt {

// What functools.lru_cache makes of a function.
struct Cache : Object {
  static constexpr int64_t kUnbounded = -1;

  Ref function;
  Ref results;  // a Dict from cache_key() to the result, least recently used first
  int64_t limit = kUnbounded;
  int64_t hits = 0;
  int64_t misses = 0;
  bool typed = false;

  void traverse(Visitor visitor) {
    visitor(function);
    visitor(results);
  }
};

extern constinit Type cache_type;

// The two halves of a call, so that the VM can run the function in between without native recursion.
// cache_lookup gives the stored result, or Value::exhausted() after setting `key`, which cache_store then takes.
Ref cache_lookup(Cache* cache, const Args& arguments, Ref& key);
Status cache_store(Cache* cache, Value key, Value result);

// functools.update_wrapper with its default arguments.
Status copy_function_attributes(Value wrapper, Value wrapped);

}  // namespace eml::rt
