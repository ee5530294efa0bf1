// Helpers for translated programs: lists, tuples, dicts and sets. See core.h for the form.
#pragma once

#include "text.h"

namespace py {

// [List] <compare> <initializer_list> <vector>
// Python's list. Copies are the same list.
template <class T>
class List {
 public:
  using Item = T;
  struct Cell {  // std::vector<bool> would pack its bits.
    T item;
  };

  List() = default;
  List(std::initializer_list<T> items) {
    cells_->reserve(items.size());
    for (const T& item : items) append(item);
  }
  std::vector<Cell>& cells() const { return *cells_; }
  std::size_t size() const { return cells_->size(); }
  bool is(const List& other) const { return cells_ == other.cells_; }
  T operator[](Int at) const { return cells()[position(at, size(), "list index out of range")].item; }
  void set(Int at, T item) const {
    cells()[position(at, size(), "list assignment index out of range")].item = std::move(item);
  }
  void append(T item) const { cells_->push_back({std::move(item)}); }
  void extend(const List& more) const {
    for (std::size_t at = 0, count = more.size(); at < count; ++at) append(more.cells()[at].item);
  }
  List copy() const {
    List made;
    made.cells() = cells();
    return made;
  }
  // `xs = xs + more`, which needs no copy if nobody else holds xs.
  void grow(const List& more) {
    if (!cells_.is_unique()) *this = copy();
    extend(more);
  }
  friend List operator+(List a, const List& b) {
    a.grow(b);
    return a;
  }
  friend bool operator==(const List& a, const List& b) { return a.size() == b.size() && a.shared(b) == a.size(); }
  friend std::partial_ordering operator<=>(const List& a, const List& b) {
    const std::size_t at = a.shared(b);
    if (at == a.size() || at == b.size()) return a.size() <=> b.size();
    return a.cells()[at].item <=> b.cells()[at].item;
  }

 private:
  std::size_t shared(const List& other) const {
    std::size_t at = 0;
    while (at < size() && at < other.size() && same(cells()[at].item, other.cells()[at].item)) ++at;
    return at;
  }
  Ref<std::vector<Cell>> cells_ = Ref<std::vector<Cell>>::make();
};

// [widened] <concepts>
// The value as one of a type that can hold more.
template <class To, class From>
To widened(const From& from) {
  if constexpr (!std::same_as<To, From> && requires { from.items; }) {
    return To::widen(from.items);
  } else {
    return To(from);
  }
}

// [each List]
template <class T>
auto each(const List<T>& list) {
  return stream<T>([list, at = std::size_t{0}](T& item) mutable {
    if (at >= list.size()) return false;
    item = list.cells()[at++].item;
    return true;
  });
}
// [reversed]
template <class T>
auto reversed(const List<T>& list) {
  return stream<T>([list, left = list.size()](T& item) mutable {
    if (left == 0 || left > list.size()) return false;
    item = list.cells()[--left].item;
    return true;
  });
}
// [to_list]
template <class T, class Items>
List<T> to_list(Items items) {
  List<T> list;
  for (auto item : items) list.append(widened<T>(item));
  return list;
}
// [slice List]
template <class T>
List<T> slice(const List<T>& list, std::optional<Int> from, std::optional<Int> to, Int step = 1) {
  const Span span(static_cast<std::int64_t>(list.size()), from, to, step);
  List<T> out;
  out.cells().reserve(span.count);
  for (std::int64_t i = 0; i < span.count; ++i) out.append(list.cells()[span.first + i * span.step].item);
  return out;
}
// [repeat List]
template <class T>
List<T> repeat(const List<T>& list, Int times) {
  const std::size_t size = total_size(list.size(), times);
  List<T> out;
  if (list.size() == 1) out.cells().assign(size, list.cells()[0]);
  while (out.size() < size) out.extend(list);
  return out;
}
// [first_place]
template <class T>
std::size_t first_place(const List<T>& list, const T& item) {
  std::size_t at = 0;
  while (at < list.size() && !same(list.cells()[at].item, item)) ++at;
  return at;
}
// [contains List]
template <class T>
bool contains(const List<T>& list, const typename List<T>::Item& item) {
  return first_place(list, item) < list.size();
}
// [list_index]
template <class T>
Int list_index(const List<T>& list, const typename List<T>::Item& item) {
  const std::size_t at = first_place(list, item);
  if (at == list.size()) fail(ValueError, "list.index(x): x not in list");
  return at;
}
// [list_count]
template <class T>
Int list_count(const List<T>& list, const typename List<T>::Item& item) {
  std::size_t found = 0;
  for (const auto& cell : list.cells()) found += same(cell.item, item);
  return found;
}
// [list_delete]
template <class T>
void list_delete(const List<T>& list, Int at) {
  list.cells().erase(list.cells().begin() + position(at, list.size(), "list assignment index out of range"));
}
// [list_remove]
template <class T>
void list_remove(const List<T>& list, const typename List<T>::Item& item) {
  const std::size_t at = first_place(list, item);
  if (at == list.size()) fail(ValueError, "list.remove(x): x not in list");
  list_delete(list, at);
}
// [list_pop]
template <class T>
T list_pop(const List<T>& list, Int at = -1) {
  if (list.size() == 0) fail(IndexError, "pop from empty list");
  T item = list[position(at, list.size(), "pop index out of range")];
  list_delete(list, at);
  return item;
}
// [list_insert]
template <class T>
void list_insert(const List<T>& list, Int at, typename List<T>::Item item) {
  const Span span(static_cast<std::int64_t>(list.size()), at, {}, 1);
  list.cells().insert(list.cells().begin() + span.first, {std::move(item)});
}
// [list_reverse] <algorithm>
template <class T>
void list_reverse(const List<T>& list) {
  std::reverse(list.cells().begin(), list.cells().end());
}
// [list_clear]
template <class T>
void list_clear(const List<T>& list) {
  list.cells().clear();
}
// [unpacked]
template <class T>
List<T> unpacked(const List<T>& list, std::size_t count) {
  if (list.size() == count) return list.copy();
  throw Error(ValueError, std::string(list.size() < count ? "not enough" : "too many") +
                              " values to unpack (expected " + std::to_string(count) + ", got " +
                              std::to_string(list.size()) + ")");
}

// [Itself]
struct Itself {
  template <class T>
  T operator()(const T& item) const {
    return item;
  }
};
// [sorted] <algorithm> <vector>
template <class T, class Key = Itself>
List<T> sorted(const List<T>& list, bool is_reversed = false, Key key = {}) {
  std::vector<std::pair<decltype(key(list[0])), T>> keyed;
  for (const auto& cell : list.cells()) keyed.emplace_back(key(cell.item), cell.item);
  std::stable_sort(keyed.begin(), keyed.end(), [&](const auto& a, const auto& b) {
    const std::partial_ordering order = a.first <=> b.first;
    if (order == std::partial_ordering::unordered) stop("NotImplementedError", "a NaN has no place in a sorted list");
    return is_reversed ? std::is_gt(order) : std::is_lt(order);
  });
  List<T> out;
  for (auto& pair : keyed) out.append(std::move(pair.second));
  return out;
}
// [list_sort]
template <class T, class Key = Itself>
void list_sort(const List<T>& list, bool is_reversed = false, Key key = {}) {
  list.cells().swap(sorted(list, is_reversed, key).cells());
}
// [extreme]
template <class T, class Key = Itself>
T extreme(const List<T>& list, bool is_max, Key key = {}) {
  if (list.size() == 0)
    fail(ValueError, is_max ? "max() iterable argument is empty" : "min() iterable argument is empty");
  T best = list[0];
  auto best_key = key(best);
  for (std::size_t at = 1; at < list.size(); ++at) {
    auto its_key = key(list[at]);
    if (!(is_max ? its_key > best_key : its_key < best_key)) continue;
    best = list[at];
    best_key = std::move(its_key);
  }
  return best;
}

// [str_join]
inline Str str_join(const Str& separator, const List<Str>& parts) {
  Str out;
  for (const auto& cell : parts.cells()) (out += &cell == parts.cells().data() ? Str() : separator) += cell.item;
  return out;
}
// [str_split]
inline List<Str> str_split(const Str& text, const Str& separator) {
  if (separator.size() == 0) fail(ValueError, "empty separator");
  List<Str> parts;
  std::size_t from = 0;
  for (std::size_t to = 0; (to = text.view().find(separator.view(), from)) != std::string::npos;) {
    parts.append(text.part(from, to - from));
    from = to + separator.size();
  }
  parts.append(text.part(from));
  return parts;
}
// [str_words]
inline List<Str> str_words(const Str& text) {
  List<Str> words;
  for (std::size_t from = 0, to = 0; to <= text.size(); ++to) {
    if (to < text.size() && !is_space(text.view()[to])) continue;
    if (to > from) words.append(text.part(from, to - from));
    from = to + 1;
  }
  return words;
}
// [repr List]
template <class T>
Str repr(const List<T>& list) {
  Str out;
  for (const auto& cell : list.cells()) (out += out.size() ? ", "_s : Str()) += item_repr(cell.item);
  return "["_s + out + "]"_s;
}

// [Tuple] <compare> <tuple> <utility>
template <class... T>
struct Tuple {
  std::tuple<T...> items;

  Tuple() = default;
  Tuple(T... from)
    requires(sizeof...(T) > 0)
      : items(std::move(from)...) {}
  static std::size_t size() { return sizeof...(T); }
  template <class... From>
  static Tuple widen(const std::tuple<From...>& from) {
    return std::apply([](const From&... item) { return Tuple{widened<T>(item)...}; }, from);
  }
  template <std::size_t at>
  auto get() const {
    return std::get<at>(items);
  }
  template <std::size_t at = 0>
  bool equals(const Tuple& other) const {
    if constexpr (at == sizeof...(T)) {
      return true;
    } else {
      return same(std::get<at>(items), std::get<at>(other.items)) && equals<at + 1>(other);
    }
  }
  template <std::size_t at = 0>
  std::partial_ordering order(const Tuple& other) const {
    if constexpr (at == sizeof...(T)) {
      return std::partial_ordering::equivalent;
    } else {
      if (same(std::get<at>(items), std::get<at>(other.items))) return order<at + 1>(other);
      return std::get<at>(items) <=> std::get<at>(other.items);
    }
  }
  friend bool operator==(const Tuple& a, const Tuple& b) { return a.equals(b); }
  friend std::partial_ordering operator<=>(const Tuple& a, const Tuple& b) { return a.order(b); }
};
// [Row]
// A list of fixed length, with a type for each place. Copies are the same list.
template <class... T>
struct Row {
  Ref<Tuple<T...>> places;

  Row() = default;
  Row(T... from) : places(Ref<Tuple<T...>>::make({std::move(from)...})) {}
  static std::size_t size() { return sizeof...(T); }
  bool is(const Row& other) const { return places == other.places; }
  template <std::size_t at>
  auto get() const {
    return std::get<at>(places->items);
  }
  template <std::size_t at>
  void set(std::tuple_element_t<at, std::tuple<T...>> item) const {
    std::get<at>(places->items) = std::move(item);
  }
  friend bool operator==(const Row& a, const Row& b) { return *a.places == *b.places; }
  friend std::partial_ordering operator<=>(const Row& a, const Row& b) { return *a.places <=> *b.places; }
};
// [divmod]
inline Tuple<Int, Int> divmod(Int a, Int b) { return {floor_div(a, b), mod(a, b)}; }
// [spread]
template <class Item, class... T>
List<Item> spread(const Tuple<T...>& tuple) {
  return std::apply([](const T&... item) { return List<Item>{widened<Item>(item)...}; }, tuple.items);
}
// [tuple_item]
template <class T>
T tuple_item(const List<T>& items, Int at) {
  return items[position(at, items.size(), "tuple index out of range")];
}
// [places_repr]
template <class... T>
Str places_repr(const Tuple<T...>& tuple) {
  Str out;
  std::apply([&](const T&... item) { (((out += out.size() ? ", "_s : Str()) += item_repr(item)), ...); }, tuple.items);
  return out;
}
// [repr Tuple]
template <class... T>
Str repr(const Tuple<T...>& tuple) {
  return "("_s + places_repr(tuple) + (sizeof...(T) == 1 ? ",)"_s : ")"_s);
}
// [repr Row]
template <class... T>
Str repr(const Row<T...>& row) {
  return "["_s + places_repr(*row.places) + "]"_s;
}

// [enumerate]
template <class Items>
auto enumerate(Items items, Int start = 0) {
  using Pair = Tuple<Int, typename Items::Item>;
  return stream<Pair>([items, start, count = Int(0)](Pair& pair) mutable {
    if (!items.next(std::get<1>(pair.items))) return false;
    std::get<0>(pair.items) = start + count.value++;
    return true;
  });
}
// [zip]
template <class... Items>
auto zip(Items... items) {
  using Group = Tuple<typename Items::Item...>;
  return stream<Group>([items...](Group& group) mutable {
    return std::apply([&](auto&... item) { return (items.next(item) && ...); }, group.items);
  });
}

// [hash_of]
inline std::uint64_t hash_of(Int a) { return a.value; }
inline std::uint64_t hash_of(bool a) { return a; }
// [hash_of double] <bit>
inline std::uint64_t hash_of(double a) { return a == 0 ? 0 : std::bit_cast<std::uint64_t>(a); }
// [hash_of Number]
inline std::uint64_t hash_of(Number a) { return hash_of(a.real); }
// [hash_of Str]
inline std::uint64_t hash_of(const Str& text) { return std::hash<std::u32string_view>()(text.view()); }
// [hash_of Tuple]
template <class... T>
std::uint64_t hash_of(const Tuple<T...>& tuple) {
  std::uint64_t hash = 0;
  std::apply([&](const T&... item) { ((hash = (hash ^ hash >> 29) * 0x100000001B3 + hash_of(item)), ...); },
             tuple.items);
  return hash;
}

// [Dict] <initializer_list> <vector>
// Python's dict, which keeps the order of insertion. Copies are the same dict.
template <class K, class V>
class Dict {
 public:
  using Key = K;
  using Value = V;
  struct Entry {
    K key;
    V value;
    bool is_live = true;
  };

  Dict() = default;
  Dict(std::initializer_list<Entry> entries) {
    for (const Entry& entry : entries) set(entry.key, entry.value);
  }
  std::size_t size() const { return table_->size; }
  bool is(const Dict& other) const { return table_ == other.table_; }
  Entry* lookup(const K& key) const {
    const std::size_t number = size() ? slot(key) : 0;
    return number ? &table_->entries[number - 1] : nullptr;
  }
  Entry& entry(const K& key) const {
    Entry* found = lookup(key);
    if (!found) throw Error(KeyError, item_repr(key).utf8());
    return *found;
  }
  V operator[](const K& key) const { return entry(key).value; }
  void set(K key, V value) const {
    if (Entry* found = lookup(key)) {
      found->value = std::move(value);
      return;
    }
    if (table_->entries.size() * 2 >= table_->slots.size()) rebuild();
    slot(key) = table_->entries.size() + 1;
    table_->entries.push_back({std::move(key), std::move(value)});
    ++table_->size;
    ++table_->changes;
  }
  V pop(const K& key) const {
    Entry& found = entry(key);
    found.is_live = false;
    --table_->size;
    ++table_->changes;
    return std::move(found.value);
  }
  template <class T, class Pick>
  auto walk(Pick pick) const {
    return stream<T>(
        [table = table_, size = size(), changes = table_->changes, at = std::size_t{0}, pick](T& item) mutable {
          if (table->size != size) fail(RuntimeError, "dictionary changed size during iteration");
          if (table->changes != changes) stop("RuntimeError", "dictionary keys changed during iteration");
          while (at < table->entries.size() && !table->entries[at].is_live) ++at;
          if (at == table->entries.size()) return false;
          item = pick(table->entries[at++]);
          return true;
        });
  }
  const std::vector<Entry>& entries() const { return table_->entries; }
  friend bool operator==(const Dict& a, const Dict& b) {
    for (const Entry& entry : a.entries()) {
      const Entry* other = entry.is_live ? b.lookup(entry.key) : nullptr;
      if (entry.is_live && !(other && same(entry.value, other->value))) return false;
    }
    return a.size() == b.size();
  }

 private:
  struct Table {
    std::vector<Entry> entries;
    std::vector<std::size_t> slots;  // Each is 0, or one more than a place in `entries`.
    std::size_t size = 0, changes = 0;
  };
  std::size_t& slot(const K& key) const {
    const std::uint64_t hash = hash_of(key);
    for (std::size_t at = (hash ^ hash >> 32) * 0x9E3779B97F4A7C15 >> 32;; ++at) {
      std::size_t& number = table_->slots[at & (table_->slots.size() - 1)];
      if (!number || (table_->entries[number - 1].is_live && same(table_->entries[number - 1].key, key))) return number;
    }
  }
  void rebuild() const {
    std::erase_if(table_->entries, [](const Entry& entry) { return !entry.is_live; });
    std::size_t room = 8;
    while (room < size() * 4) room *= 2;
    table_->slots.assign(room, 0);
    for (std::size_t at = 0; at < size(); ++at) slot(table_->entries[at].key) = at + 1;
  }
  Ref<Table> table_ = Ref<Table>::make();
};
// [Set]
// Only what does not depend on the order of a set is ever translated.
template <class K>
using Set = Dict<K, NoneType>;

// [contains Dict]
template <class K, class V>
bool contains(const Dict<K, V>& dict, const typename Dict<K, V>::Key& key) {
  return dict.lookup(key) != nullptr;
}
// [dict_keys]
template <class K, class V>
auto dict_keys(const Dict<K, V>& dict) {
  return dict.template walk<K>([](const auto& entry) { return entry.key; });
}
// [dict_values]
template <class K, class V>
auto dict_values(const Dict<K, V>& dict) {
  return dict.template walk<V>([](const auto& entry) { return entry.value; });
}
// [dict_items]
template <class K, class V>
auto dict_items(const Dict<K, V>& dict) {
  return dict.template walk<Tuple<K, V>>([](const auto& entry) { return Tuple<K, V>(entry.key, entry.value); });
}
// [dict_get]
template <class K, class V>
V dict_get(const Dict<K, V>& dict, const typename Dict<K, V>::Key& key, typename Dict<K, V>::Value otherwise) {
  const auto* found = dict.lookup(key);
  return found ? found->value : otherwise;
}
// [dict_pop]
template <class K, class V>
V dict_pop(const Dict<K, V>& dict, const typename Dict<K, V>::Key& key, typename Dict<K, V>::Value otherwise) {
  return dict.lookup(key) ? dict.pop(key) : otherwise;
}
// [dict_setdefault]
template <class K, class V>
V dict_setdefault(const Dict<K, V>& dict, typename Dict<K, V>::Key key, typename Dict<K, V>::Value otherwise) {
  if (!dict.lookup(key)) dict.set(key, std::move(otherwise));
  return dict[key];
}
// [dict_update]
template <class K, class V>
void dict_update(const Dict<K, V>& dict, const Dict<K, V>& more) {
  for (const auto& entry : more.entries()) {
    if (entry.is_live) dict.set(entry.key, entry.value);
  }
}
// [dict_copy]
template <class K, class V>
Dict<K, V> dict_copy(const Dict<K, V>& dict) {
  Dict<K, V> made;
  dict_update(made, dict);
  return made;
}
// [repr Dict]
template <class K, class V>
Str repr(const Dict<K, V>& dict) {
  Str out;
  for (const auto& entry : dict.entries()) {
    if (entry.is_live) (out += out.size() ? ", "_s : Str()) += item_repr(entry.key) + ": "_s + item_repr(entry.value);
  }
  return "{"_s + out + "}"_s;
}
// [set_add]
template <class K>
void set_add(const Set<K>& set, typename Set<K>::Key key) {
  set.set(std::move(key), None);
}
// [set_discard]
template <class K>
void set_discard(const Set<K>& set, const typename Set<K>::Key& key) {
  dict_pop(set, key, None);
}
// [to_set]
template <class K>
Set<K> to_set(const List<K>& list) {
  Set<K> made;
  for (const auto& cell : list.cells()) set_add(made, cell.item);
  return made;
}

}  // namespace py
