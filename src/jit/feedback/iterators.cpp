#include "jit/feedback/iterators.h"

#include "runtime/containers/iterators.h"
#include "runtime/containers/sequences.h"
#include "vm/interpreter/core.h"

namespace eml::jit {

namespace {

using enum IteratorPart::Kind;

constexpr size_t kMostParts = 8;

constexpr IteratorPart kLeafParts[] = {
    {Sequence, &rt::list_iterator_type, kList},         {Sequence, &rt::tuple_iterator_type, kTuple},
    {Sequence, &rt::str_ascii_iterator_type, kStr},     {Sequence, &rt::bytes_iterator_type, kBytes},
    {Reversed, &rt::list_reverse_iterator_type, kList}, {DictKeys, &rt::dict_key_iterator_type},
    {DictValues, &rt::dict_value_iterator_type},        {DictItems, &rt::dict_item_iterator_type},
};

bool add_parts(Value iterator, std::vector<IteratorPart>& parts) {
  if (parts.size() == kMostParts) return false;
  Type* type = rt::type_of(iterator);
  if (Value(type) == vm::known_builtin(vm::KnownBuiltin::Enumerate)) {
    parts.push_back({Enumerate, type});
    return add_parts(iterator.as<rt::Enumerate>()->iterator, parts);
  }
  if (Value(type) == vm::known_builtin(vm::KnownBuiltin::Zip)) {
    const auto* inner = iterator.as<rt::Parallel>()->iterators.as<rt::Tuple>();
    parts.push_back({Zip, type, 0, inner->size});
    return inner->size != 0 && std::ranges::all_of(inner->span(), [&](Value one) { return add_parts(one, parts); });
  }
  const IteratorPart* leaf = std::ranges::find(kLeafParts, type, &IteratorPart::type);
  if (leaf != std::end(kLeafParts)) parts.push_back(*leaf);
  return leaf != std::end(kLeafParts);
}

}  // namespace

std::vector<IteratorPart> parts_of_iterator(Value iterator) {
  std::vector<IteratorPart> parts;
  if (!add_parts(iterator, parts)) parts.clear();
  return parts;
}

}  // namespace eml::jit
