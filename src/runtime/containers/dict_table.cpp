#include <algorithm>
#include <cstring>

#include "runtime/containers/dict_probe.h"
#include "runtime/core/operations.h"
#include "runtime/core/plain_values.h"
#include "runtime/numbers/numbers.h"
#include "runtime/strings/str.h"

namespace eml::rt {
namespace {

// A loop that changes a dict's keys can tell when removed entries are dropped, so that happens when it does in CPython:
// when the table is full, and when it first gets a key that is not a str.
constexpr uint8_t kNonTextKeys = Object::kKindFlag1;
constexpr uint8_t kKeyFlags = Dict::kOtherKeys | kNonTextKeys;

constexpr size_t kLeastIndex = 8;
constexpr size_t kMostIndex = size_t{1} << 31;

constexpr size_t entries_for(size_t index_size) { return index_size * 2 / 3; }
constexpr size_t bytes_for(size_t index_size) {
  return index_size * sizeof(uint32_t) + entries_for(index_size) * sizeof(DictEntry);
}

void index_entry(const Dict* dict, int64_t hash, uint32_t entry_position) {
  const uint32_t mixed = mix_hash(hash);
  uint32_t position = mixed;
  while (dict->index[position & dict->mask] != 0) ++position;
  dict->index[position & dict->mask] = (mixed & ~dict->mask) | (entry_position + 1);
}

// As index_entry, but it takes over the word that the same key left behind. Otherwise a key that is removed and put
// back would lengthen its own search each time.
[[gnu::always_inline]] inline void index_new_entry(const Dict* dict, int64_t hash, uint32_t entry_position) {
  const uint32_t mixed = mix_hash(hash);
  const uint32_t mask = dict->mask;
  uint32_t position = mixed;
  for (uint32_t word = 0; (word = dict->index[position & mask]) != 0; ++position) {
    if ((word ^ mixed) > mask) continue;
    const DictEntry& entry = dict->entries[(word & mask) - 1];
    if (entry.key.is_absent() || (mix_hash(entry.hash) ^ word) > mask) break;
  }
  dict->index[position & mask] = (mixed & ~mask) | (entry_position + 1);
}

void note_change(Dict* dict, Value key = Value::absent()) {
  if (dict->is_watched()) [[unlikely]]
    note_dict_changed(dict, key);
}

[[gnu::always_inline]] inline void fill_entry(Dict* dict, uint32_t position, Value key, int64_t hash, Value value) {
  if (!key.is_small() && !key.is_exactly<Str>()) dict->flags |= Dict::kOtherKeys;
  index_new_entry(dict, hash, position);
  dict->entries[position] = {retain(key), retain(value), hash};
  ++dict->size;
  --dict->room;
  note_change(dict, key);
}

// The entries come first in the buffer, so that growing it need not move them.
void point_into(Dict* dict, void* buffer, size_t index_size) {
  dict->entries = static_cast<DictEntry*>(buffer);
  dict->index = reinterpret_cast<uint32_t*>(dict->entries + entries_for(index_size));
  dict->mask = static_cast<uint32_t>(index_size - 1);
}

size_t index_size_for(size_t entries) { return std::max(kLeastIndex, std::bit_ceil((entries * 3 + 1) / 2)); }

void index_all_entries(Dict* dict) {
  const size_t index_size = size_t{dict->mask} + 1;
  dict->room = static_cast<uint32_t>(entries_for(index_size) - dict->used);
  std::memset(dict->index, 0, index_size * sizeof(uint32_t));
  for (uint32_t i = 0; i < dict->used; ++i) {
    if (!dict->entries[i].key.is_absent()) index_entry(dict, dict->entries[i].hash, i);
  }
}

// Drops removed entries. The new table has `gap` removed ones at its front, and can hold `capacity` in all.
[[gnu::noinline]] void rebuild(Dict* dict, size_t capacity, size_t gap = 0) {
  const size_t index_size = index_size_for(capacity);
  if (index_size > kMostIndex) throw std::bad_alloc();
  if (dict->size == dict->used && gap == 0) {
    point_into(dict, resize_buffer(dict->entries, dict_table_bytes(dict), bytes_for(index_size)), index_size);
  } else {
    auto* fresh = static_cast<DictEntry*>(allocate_buffer(bytes_for(index_size)));
    std::copy_if(dict->entries, dict->entries + dict->used, std::fill_n(fresh, gap, DictEntry{}),
                 [](auto& entry) { return !entry.key.is_absent(); });
    free_buffer(dict->entries, dict_table_bytes(dict));
    point_into(dict, fresh, index_size);
  }
  dict->used = static_cast<uint32_t>(dict->size + gap);
  index_all_entries(dict);
  note_change(dict);
}

void free_table(DictEntry* entries, size_t used, size_t bytes) {
  for (size_t i = 0; i < used; ++i) {
    release(entries[i].key);
    release(entries[i].value);
  }
  if (bytes != 0) free_buffer(entries, bytes);
}

// False also where that takes more than three words to tell. Every string's cell has room for one.
[[gnu::always_inline]] inline bool is_same_short_text(const Str* left, const Str* right) {
  const size_t length = left->length;
  if (length != right->length || length - 1 >= 24 || ((left->flags | right->flags) & Str::kWide) != 0) return false;
  const auto difference_at = [&](size_t offset) {
    uint64_t first = 0;
    uint64_t second = 0;
    std::memcpy(&first, left->narrow() + offset, sizeof(first));
    std::memcpy(&second, right->narrow() + offset, sizeof(second));
    return first ^ second;
  };
  if (length <= 8) return difference_at(0) << (64 - 8 * length) == 0;
  return (difference_at(0) | difference_at(length / 2 - 4) | difference_at(length - 8)) == 0;
}

[[gnu::noinline]] DictEntry* find_any_str(const Dict* dict, Str* key) noexcept {
  return probe_dict(dict, key->cached_hash, [&](const DictEntry& entry) {
    return entry.hash == key->cached_hash && entry.key.is<Str>() && str_equal(entry.key.as<Str>(), key);
  });
}

[[gnu::noinline]] DictEntry* find_unhashed_str(const Dict* dict, Str* key) noexcept {
  compute_hash(key);
  return dict_find_str(dict, key);
}

bool has_only_plain_keys(const Dict* dict) { return (dict->flags & Dict::kOtherKeys) == 0; }

}  // namespace

Dict::~Dict() {
  if (is_watched()) note_dict_freed(this);
  free_table(entries, used, dict_table_bytes(this));
}

size_t dict_table_bytes(const Dict* dict) { return dict->index == nullptr ? 0 : bytes_for(size_t{dict->mask} + 1); }

void dict_reserve(Dict* dict, size_t count) {
  if (dict->room < count) rebuild(dict, dict->size + std::max<size_t>(count, dict->size));
}

void dict_copy_into(Dict* copy, const Dict* dict) {
  EML_ASSERT(copy->size == 0);
  if (dict->size == 0) return;
  const size_t index_size = size_t{dict->mask} + 1;
  // The index serves as it is, unless it is mostly empty or may point at dead entries past `used`.
  const bool keeps_index = dict->size >= size_t{dict->used} * 2 / 3 && index_size <= 2 * index_size_for(dict->size) &&
                           dict->used + dict->room == entries_for(index_size);
  const size_t new_size = keeps_index ? index_size : index_size_for(dict->size);
  void* buffer = allocate_buffer(bytes_for(new_size));
  free_table(copy->entries, 0, dict_table_bytes(copy));
  point_into(copy, buffer, new_size);
  DictEntry* next = copy->entries;
  for (const DictEntry& entry : std::span(dict->entries, dict->used)) {
    if (keeps_index || !entry.key.is_absent()) *next++ = {retain(entry.key), retain(entry.value), entry.hash};
  }
  copy->size = dict->size;
  copy->used = static_cast<uint32_t>(next - copy->entries);
  copy->flags = (copy->flags & ~kKeyFlags) | (dict->flags & kKeyFlags);
  if (keeps_index) {
    std::memcpy(copy->index, dict->index, index_size * sizeof(uint32_t));
    copy->room = dict->room;
  } else {
    index_all_entries(copy);
  }
  note_change(copy);
}

Ref dict_copy(const Dict* dict) {
  Ref copy = make_dict();
  dict_copy_into(copy.as<Dict>(), dict);
  return copy;
}

// It calls nothing but at its end, and so saves no registers.
DictEntry* dict_find_str(const Dict* dict, Str* key) noexcept {
  const int64_t hash = key->cached_hash;
  if (hash == 0) return find_unhashed_str(dict, key);
  DictEntry* entry = probe_dict(dict, hash, [&](const DictEntry& candidate) { return candidate.hash == hash; });
  if (entry == nullptr || entry->key == Value(key)) return entry;
  return entry->key.is<Str>() && is_same_short_text(entry->key.as<Str>(), key) ? entry : find_any_str(dict, key);
}

DictEntry* dict_find_small(const Dict* dict, Value key) {
  return probe_dict(dict, hash_small(key.as_small()), [&](const DictEntry& entry) { return entry.key == key; });
}

Result<int64_t> hash_dict_key(Value key) {
  if (key.is_small()) return hash_small(key.as_small());
  if (key.is_exactly<Str>()) return int64_t{hash_str(key.as<Str>())};
  Result<int64_t> hash = hash_of(key);
  return hash.ok() ? hash : explain_unhashable(key, "dict key");
}

Result<DictEntry*> dict_find(Dict* dict, Value key, int64_t hash) {
  if (has_only_plain_keys(dict)) {
    if (key.is_exactly<Str>()) return dict_find_str(dict, key.as<Str>());
    if (key.is_small()) return dict_find_small(dict, key);
  }
  for (;;) {
    enum class Outcome : uint8_t { Found, Failed, Changed } outcome = Outcome::Found;
    DictEntry* found = probe_dict(dict, hash, [&](const DictEntry& entry) {
      if (entry.key == key) return true;
      if (entry.hash != hash || entry.key.is_absent()) return false;
      const Likeness likeness = plain_likeness(entry.key, key);
      if (likeness != Likeness::Unknown) return likeness == Likeness::Equal;
      // __eq__ may change the dict under the search. If it is emptied and refilled, it may get the same buffer back.
      const uint32_t* index = dict->index;
      const uint32_t mask = dict->mask;
      const Ref candidate = entry.key;
      Result<bool> equal = same_or_equal(candidate, key);
      if (!equal.ok()) {
        outcome = Outcome::Failed;
      } else if (dict->index != index || dict->mask != mask || &entry >= dict->entries + dict->used ||
                 entry.key != candidate.get()) {
        outcome = Outcome::Changed;
      }
      return outcome != Outcome::Found || *equal;
    });
    if (outcome == Outcome::Found) return found;
    if (outcome == Outcome::Failed) return Failure{};
  }
}

Result<DictEntry*> dict_find(Dict* dict, Value key) { return dict_find(dict, key, EML_TRY(hash_dict_key(key))); }

void dict_insert_new(Dict* dict, Value key, int64_t hash, Value value) {
  if ((dict->flags & kNonTextKeys) == 0 && !key.is_exactly<Str>()) {
    if (dict->used != 0 || dict->room == 0) rebuild(dict, size_t{dict->size} * 2);
    dict->flags |= kNonTextKeys;
  } else if (dict->room == 0) {
    rebuild(dict, size_t{dict->size} * 2);
  }
  fill_entry(dict, dict->used++, key, hash, value);
}

Status dict_set(Dict* dict, Value key, Value value) {
  const int64_t hash = EML_TRY(hash_dict_key(key));
  if (DictEntry* entry = EML_TRY(dict_find(dict, key, hash))) {
    dict_overwrite(dict, entry, value);
  } else {
    dict_insert_new(dict, key, hash, value);
  }
  return Ok{};
}

void dict_set_str(Dict* dict, Str* key, Value value) {
  if (DictEntry* entry = dict_find_str(dict, key)) {
    dict_overwrite(dict, entry, value);
  } else {
    dict_insert_new(dict, key, hash_str(key), value);
  }
}

Ref dict_remove(Dict* dict, DictEntry* entry) {
  const Ref key = Ref::adopt(std::exchange(entry->key, Value::absent()));
  Ref value = Ref::adopt(std::exchange(entry->value, Value::absent()));
  --dict->size;
  note_change(dict, key);
  return value;
}

size_t trim_removed_entries(Dict* dict) {
  // Index words may then point at reused or dead entries, which do not match.
  while (dict->used != 0 && dict->entries[dict->used - 1].key.is_absent()) --dict->used;
  return dict->used;
}

Ref pop_last_entry(Dict* dict) {
  DictEntry* last = &dict->entries[trim_removed_entries(dict) - 1];
  Ref item = make_pair(last->key, last->value);
  dict_remove(dict, last);
  --dict->used;
  return item;
}

size_t first_entry_position(Dict* dict) {
  if (dict->size == 0) return dict->used;
  if (!dict->entries[0].key.is_absent()) return 0;
  // A removed first entry has no value, so that place remembers how far the removed ones reach.
  Value& known = dict->entries[0].value;
  size_t position = known.is_small() ? known.as_small() : 0;
  while (dict->entries[position].key.is_absent()) ++position;
  known = Value::small(static_cast<int64_t>(position));
  return position;
}

void move_entry_to_end(Dict* dict, DictEntry* entry) {
  if (entry == &dict->entries[dict->used - 1]) return;
  const Ref key = entry->key;
  const int64_t hash = entry->hash;
  dict_insert_new(dict, key, hash, dict_remove(dict, entry));
}

void move_entry_to_front(Dict* dict, DictEntry* entry) {
  if (entry == &dict->entries[first_entry_position(dict)]) return;
  const Ref key = entry->key;
  const int64_t hash = entry->hash;
  const Ref value = dict_remove(dict, entry);
  // A gap at the front lets many such moves take constant time each.
  if (first_entry_position(dict) == 0 || dict->room == 0) rebuild(dict, size_t{dict->size} * 2 + 2, dict->size / 2 + 1);
  const auto place = static_cast<uint32_t>(first_entry_position(dict) - 1);
  dict->entries[0].value = Value::small(place);  // what first_entry_position remembers
  fill_entry(dict, place, key, hash, value);
}

void dict_clear(Dict* dict) {
  const size_t bytes = dict_table_bytes(dict);
  DictEntry* entries = std::exchange(dict->entries, nullptr);
  const size_t used = std::exchange(dict->used, 0);
  dict->index = nullptr;
  dict->size = dict->mask = dict->room = 0;
  dict->flags &= ~kKeyFlags;
  note_change(dict);
  free_table(entries, used, bytes);
}

}  // namespace eml::rt
