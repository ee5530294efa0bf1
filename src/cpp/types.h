// The types of values, and how inference joins them.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <unordered_set>
#include <vector>

#include "syntax/tree.h"

namespace eml::cpp {

// Number is an int or a float. A Row is a list of fixed length, with a type for each place.
enum class Sort : std::uint8_t {
  Unknown,
  None,
  Bool,
  Int,
  Float,
  Number,
  Str,
  Error,
  Object,
  Tuple,
  List,
  Row,
  Dict,
  Set
};

// The type of a value, or of a slot that holds values: a variable, a field, a result or a container's items.
// A slot starts Unknown and only ever widens.
struct Type {
  Sort sort = Sort::Unknown;
  std::vector<Type*> parts;
  const Node* definition = nullptr;  // the class of an Object
  Type* merged = nullptr;            // the slot that now stands for this one
};

Type* resolved(Type* type);
inline Sort sort_of(Type* type) { return resolved(type)->sort; }
inline Type* part_of(Type* type, std::size_t index = 0) { return resolved(resolved(type)->parts[index]); }
inline bool is_numeric(Sort sort) { return sort >= Sort::Bool && sort <= Sort::Number; }
// Whether `test` holds of the type and of all its parts.
bool is_throughout(Type* type, bool (*test)(Sort));
bool is_known(Type* type);
bool is_ordered(Type* type);
bool is_hashable(Type* type);
// Whether one slot could hold both.
bool fits(Type* first, Type* second);
// In Python's words, such as "list[int]".
std::string describe(Type* type);

class Types {
 public:
  Type* slot() { return make(Sort::Unknown, {}); }
  Type* make(Sort sort, std::vector<Type*> parts = {}, const Node* definition = nullptr);

  // Widens `slot` to hold `value` too. False if it cannot.
  bool flow(Type* value, Type* slot);
  // Gives the Unknown parts of `slot` the types that `hint` has there.
  void fill(Type* slot, Type* hint);
  // Gives up on the items of one container that nothing is ever put in. False if there is none.
  bool settle_an_empty_container();

  bool may_be_none(const Node* definition) const { return nullable_.contains(definition); }
  // Grows whenever a slot widens.
  std::size_t changes() const { return changes_; }

 private:
  bool merge(Type* first, Type* second);
  void widen_scalar(Type* slot, const Type* value);

  std::deque<Type> types_;
  std::unordered_set<const Node*> nullable_;
  std::size_t changes_ = 0;
};

}  // namespace eml::cpp
