#pragma once

#include "runtime/heap/heap.h"

namespace eml::rt {

struct DictEntry {
  Value key;  // absent once removed
  Value value;
  int64_t hash;
};

// Entries in insertion order, found through an open-addressed index.
struct Dict : Object {
  static constexpr Kind kKind = Kind::Dict;
  // Some key is neither an exact str nor a small int, so a value of another type might equal it.
  static constexpr uint8_t kOtherKeys = kKindFlag0;
  // A module's namespace: see note_dict_changed(). Its `exact` is Kind::Other, so that inline fast paths pass it by.
  static constexpr uint8_t kWatched = kKindFlag2;

  uint32_t size = 0;
  uint32_t used = 0;  // entries, removed ones included
  DictEntry* entries = nullptr;
  uint32_t* index = nullptr;  // one buffer with the entries
  uint32_t mask = 0;          // the index's size less one
  uint32_t room = 0;          // insertions left before the table is rebuilt

  Dict() = default;
  Dict(const Dict&) = delete;
  Dict& operator=(const Dict&) = delete;
  ~Dict();

  bool is_watched() const { return (flags & kWatched) != 0; }
  // The first live entry at or after `position`, which moves past it; null at the end.
  DictEntry* next_entry(size_t& position) const {
    while (position < used) {
      DictEntry* entry = &entries[position++];
      if (!entry->key.is_absent()) return entry;
    }
    return nullptr;
  }
  void traverse(Visitor visitor) const {
    for (uint32_t i = 0; i < used; ++i) {
      visitor(entries[i].key);
      visitor(entries[i].value);
    }
  }
};

extern constinit Type dict_type;

// Every change to a watched dict calls this, after the change and before any old value is released.
// The key is absent when many entries changed, or the entries moved.
void note_dict_changed(Dict* dict, Value key) noexcept;
void note_dict_freed(Dict* dict) noexcept;

inline Ref make_dict() { return Ref::adopt(allocate<Dict>(dict_type)); }
Ref dict_copy(const Dict* dict);
void dict_copy_into(Dict* empty, const Dict* dict);
// Makes room for `count` more keys.
void dict_reserve(Dict* dict, size_t count);

// An entry is valid until the dict changes. Null means that the key is missing.
// An unhashable key raises "cannot use 'list' as a dict key (unhashable type: 'list')".
Result<DictEntry*> dict_find(Dict* dict, Value key);
Result<DictEntry*> dict_find(Dict* dict, Value key, int64_t hash);
// These two never fail or run the program's code: they see only keys of the same type.
DictEntry* dict_find_str(const Dict* dict, Str* key) noexcept;
DictEntry* dict_find_small(const Dict* dict, Value key);
Result<int64_t> hash_dict_key(Value key);

Status dict_set(Dict* dict, Value key, Value value);
void dict_set_str(Dict* dict, Str* key, Value value);
// The only way to change an entry's value.
inline void dict_overwrite(Dict* dict, DictEntry* entry, Value value) {
  const Value old = std::exchange(entry->value, retain(value));
  if (dict->is_watched()) [[unlikely]]
    note_dict_changed(dict, entry->key);
  release(old);
}
// Adds a key that a lookup has just found missing.
void dict_insert_new(Dict* dict, Value key, int64_t hash, Value value);
// Returns the value that was there.
Ref dict_remove(Dict* dict, DictEntry* entry);
void dict_clear(Dict* dict);
size_t dict_table_bytes(const Dict* dict);

// The position of the first live entry, or `used`. It stays quick while entries are removed from the front.
size_t first_entry_position(Dict* dict);
// Drops the removed entries at the end, and returns `used`.
size_t trim_removed_entries(Dict* dict);
Ref pop_last_entry(Dict* dict);  // as a pair, from a dict that is not empty
void move_entry_to_end(Dict* dict, DictEntry* entry);
void move_entry_to_front(Dict* dict, DictEntry* entry);

}  // namespace eml::rt
