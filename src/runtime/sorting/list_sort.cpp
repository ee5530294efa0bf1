#include <algorithm>
#include <vector>

#include "runtime/containers/containers.h"
#include "runtime/containers/plain_order.h"
#include "runtime/core/prelude.h"
#include "runtime/sorting/sorting.h"

namespace eml::rt {
namespace {

constexpr size_t kShortList = 24;

bool sort_few_ints(std::span<Value> values) {
  if (!std::all_of(values.begin(), values.end(), [](Value value) { return value.is_small(); })) return false;
  for (size_t i = 1; i < values.size(); ++i) {
    const Value value = values[i];
    size_t place = i;
    for (; place > 0 && values[place - 1].as_small() > value.as_small(); --place) values[place] = values[place - 1];
    values[place] = value;
  }
  return true;
}

Status sort_by_keys(const Value* keys, std::span<Value> values) {
  const bool is_short = values.size() <= kShortList;
  if (is_short ? keys == values.data() && sort_few_ints(values) : try_radix_sort(keys, values)) return Ok{};
  if (keys == values.data()) return merge_sort(values);
  SortItem few[kShortList];
  std::vector<SortItem> many(is_short ? 0 : values.size());
  const std::span<SortItem> items(is_short ? few : many.data(), values.size());
  for (size_t i = 0; i < values.size(); ++i) items[i] = {keys[i], values[i]};
  const Status status = merge_sort(items);
  for (size_t i = 0; i < values.size(); ++i) values[i] = items[i].value;
  return status;
}

// Keeps the collector from counting a list's items while they are out of place.
class HiddenItems {
 public:
  explicit HiddenItems(List* list) : list_(list), size_(std::exchange(list->size, 0)) {}
  HiddenItems(const HiddenItems&) = delete;
  HiddenItems& operator=(const HiddenItems&) = delete;
  ~HiddenItems() { list_->size = size_; }

  std::span<Value> items() const { return {list_->items, size_}; }

 private:
  List* list_;
  uint32_t size_;
};

Status sort_detached(List* list, Value key_function, bool reverse) {
  Ref keys;
  if (!is_absent_or_none(key_function)) {
    keys = make_list();
    list_reserve(keys.as<List>(), list->size);
    for (size_t i = 0; i < list->size; ++i) {
      prefetch_ahead(list->span(), i);
      list_append(keys.as<List>(), EML_TRY(call(key_function, {list->items[i]})));
    }
  }
  // Reversing before and after keeps equal items in their order.
  const auto flip = [&](const List* items) {
    if (reverse) std::reverse(items->items, items->items + items->size);
  };
  if (keys) flip(keys.as<List>());
  flip(list);
  const Status status = sort_by_keys(keys ? keys.as<List>()->items : list->items, HiddenItems(list).items());
  flip(list);
  return status;
}

// The list looks empty while it is being sorted, so that the program's code cannot move its items.
class Detachment {
 public:
  explicit Detachment(List* list) : list_(list), holder_(make_list()) { swap_contents(list_, items()); }
  Detachment(const Detachment&) = delete;
  Detachment& operator=(const Detachment&) = delete;
  ~Detachment() { swap_contents(list_, items()); }

  List* items() const { return holder_.as<List>(); }

 private:
  List* list_;
  Ref holder_;
};

}  // namespace

Status list_sort(List* list, const Args& keywords) {
  const auto [key_function, reverse_flag] = EML_TRY(parse_arguments(keywords, {"sort", 0, 0}, {"key", "reverse"}));
  const bool reverse = EML_TRY(optional_flag(reverse_flag));
  const Detachment detached(list);
  EML_TRY(sort_detached(detached.items(), key_function, reverse));
  if (list->capacity != 0) return raise(value_error, {"list modified during sort"});
  return Ok{};
}

}  // namespace eml::rt
