#include "cpp/types.h"

#include <algorithm>

namespace eml::cpp {
namespace {

constexpr int kLargestType = 300;

bool is_number(Sort sort) { return is_numeric(sort) && sort != Sort::Bool; }

// Whether `slot` is a part of `type`, which would make a type without end, or `type` is too large to tell.
bool encloses(Type* type, const Type* slot, int& budget) {
  if (--budget < 0) return true;
  return std::ranges::any_of(resolved(type)->parts,
                             [&](Type* part) { return resolved(part) == slot || encloses(part, slot, budget); });
}

bool encloses(Type* type, const Type* slot) {
  int budget = kLargestType;
  return encloses(type, slot, budget);
}

}  // namespace

Type* resolved(Type* type) {
  while (type->merged) {
    if (type->merged->merged) type->merged = type->merged->merged;
    type = type->merged;
  }
  return type;
}

bool is_throughout(Type* type, bool (*test)(Sort)) {
  return test(sort_of(type)) &&
         std::ranges::all_of(resolved(type)->parts, [&](Type* part) { return is_throughout(part, test); });
}

bool is_known(Type* type) {
  return is_throughout(type, [](Sort sort) { return sort != Sort::Unknown; });
}

bool is_hashable(Type* type) {
  return is_throughout(type, [](Sort sort) {
    return is_numeric(sort) || sort == Sort::Str || sort == Sort::Tuple || sort == Sort::Unknown;
  });
}

bool is_ordered(Type* type) {
  return is_throughout(type, [](Sort sort) {
    return sort != Sort::None && sort != Sort::Error && sort != Sort::Object && sort != Sort::Dict && sort != Sort::Set;
  });
}

bool fits(Type* first, Type* second) {
  const Type& a = *resolved(first);
  const Type& b = *resolved(second);
  if (a.sort == Sort::Unknown || b.sort == Sort::Unknown || (is_number(a.sort) && is_number(b.sort))) return true;
  if (a.sort != b.sort) return std::min(a.sort, b.sort) == Sort::None && std::max(a.sort, b.sort) == Sort::Object;
  return a.definition == b.definition && std::ranges::equal(a.parts, b.parts, fits);
}

std::string describe(Type* type) {
  static constexpr std::array kNames = {"?",         "None", "bool",  "int",  "float", "int | float", "str",
                                        "Exception", "",     "tuple", "list", "",      "dict",        "set"};
  type = resolved(type);
  if (type->definition) return std::string(type->definition->text);
  std::string parts;
  for (Type* part : type->parts) parts += (parts.empty() ? "" : ", ") + describe(part);
  return kNames[static_cast<std::size_t>(type->sort)] + (type->sort >= Sort::Tuple ? "[" + parts + "]" : "");
}

Type* Types::make(Sort sort, std::vector<Type*> parts, const Node* definition) {
  return &types_.emplace_back(Type{sort, std::move(parts), definition});
}

void Types::widen_scalar(Type* slot, const Type* value) {
  if (slot->sort == value->sort || slot->sort == Sort::Number) return;
  if (is_number(slot->sort)) {
    slot->sort = Sort::Number;
    ++changes_;
    return;
  }
  if (slot->sort == Sort::None) {
    slot->sort = Sort::Object;
    slot->definition = value->definition;
    ++changes_;
  }
  changes_ += nullable_.insert(slot->definition).second;
}

bool Types::flow(Type* value, Type* slot) {
  value = resolved(value);
  slot = resolved(slot);
  if (value == slot || value->sort == Sort::Unknown) return true;
  if (!fits(value, slot)) return false;
  if (slot->sort == Sort::Unknown) {
    if (encloses(value, slot)) return false;
    *slot = *value;
    // A tuple is copied, so it can be converted on the way. Other containers are shared, and so are their slots.
    if (slot->sort == Sort::Tuple) std::ranges::generate(slot->parts, [&] { return this->slot(); });
    ++changes_;
  }
  widen_scalar(slot, value);
  for (std::size_t i = 0; i < slot->parts.size(); ++i) {
    Type* from = value->parts[i];
    if (!(slot->sort == Sort::Tuple ? flow(from, slot->parts[i]) : merge(from, slot->parts[i]))) return false;
  }
  return true;
}

bool Types::merge(Type* first, Type* second) {
  first = resolved(first);
  second = resolved(second);
  if (first == second) return true;
  if (!fits(first, second) || encloses(first, second) || encloses(second, first)) return false;
  if (second->sort != Sort::Unknown) std::swap(first, second);
  if (second->sort != Sort::Unknown) widen_scalar(first, second);
  for (std::size_t i = 0; i < second->parts.size(); ++i) {
    if (!merge(first->parts[i], second->parts[i])) return false;
  }
  second->merged = first;
  ++changes_;
  return true;
}

void Types::fill(Type* slot, Type* hint) {
  slot = resolved(slot);
  if (slot->sort == Sort::Unknown) {
    flow(hint, slot);
  } else if (slot->sort == sort_of(hint) && slot->parts.size() == resolved(hint)->parts.size()) {
    for (std::size_t i = 0; i < slot->parts.size(); ++i) fill(slot->parts[i], part_of(hint, i));
  }
}

bool Types::settle_an_empty_container() {
  for (const Type& type : types_) {
    if (type.sort <= Sort::Tuple) continue;
    for (Type* part : type.parts) {
      if (sort_of(part) != Sort::Unknown) continue;
      resolved(part)->sort = Sort::Int;
      ++changes_;
      return true;
    }
  }
  return false;
}

}  // namespace eml::cpp
