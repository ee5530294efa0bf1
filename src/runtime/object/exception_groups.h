#pragma once

#include "runtime/object/type.h"

// Exception groups, and the steps of `except*`.
namespace eml::rt {

extern constinit Type base_exception_group;
// ExceptionGroup, which has two bases and so is a class.
Type* exception_group_type();

struct GroupParts {
  Ref match;  // each is None if there is no such part
  Ref rest;
};

// One `except* pattern` clause. `exception` is what is left to handle, or None. It checks the pattern. A matching
// exception that is not a group is wrapped in one, which has no traceback yet.
Result<GroupParts> split_for_except_star(Value exception, Value pattern);
// What to raise after the last clause, or None. `raised` is a List of what the clauses raised and of the unhandled
// rest, where items that are None count for nothing.
Ref merge_after_except_star(Value original, Value raised);

}  // namespace eml::rt
