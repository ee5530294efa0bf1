#pragma once

#include <span>

#include "runtime/containers/iterators.h"

// The builtin functions, and the builtin iterators, on which itertools builds.
namespace eml::rt {

std::span<const MethodDef> object_builtins();
std::span<const MethodDef> iteration_builtins();
std::span<const MethodDef> text_builtins();

// An iterator over another, with a function that picks or changes the items.
struct Adapter : Object {
  Ref function;
  Ref source;

  void traverse(Visitor visitor) {
    visitor(function);
    visitor(source);
  }
};

extern constinit Type enumerate_type, zip_type, map_type, filter_type;

// The next item of an iterator inside another. Chains of them can be as deep as the program likes.
Ref next_nested(Value iterator);
// A StopIteration from a function that an iterator calls ends that iterator.
Ref end_on_stop(Ref result);
// A Tuple of iterators, one for each iterable.
Ref iterate_each(std::span<const Value> iterables);
// For a type called as `base(function, iterable)`.
Status initialize_adapter(Adapter* adapter, const Type& base, const Args& arguments);
// The next item for which the truth of `function(item)` is `wanted`. None may stand for the item's own truth.
Ref next_matching(const Adapter* adapter, bool wanted, bool allows_none = true);

}  // namespace eml::rt
