#pragma once

#include "runtime/heap.h"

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

inline Ref make_dict() { return Ref::adopt(allocate<Dict>(dict_type)); }
Ref dict_copy(const Dict* dict);

// An entry is valid until the dict changes. Null means that the key is missing.
// An unhashable key raises "cannot use 'list' as a dict key (unhashable type: 'list')".
Result<DictEntry*> dict_find(Dict* dict, Value key);
Result<DictEntry*> dict_find(Dict* dict, Value key, int64_t hash);
// These two never fail or run the program's code: they see only keys of the same type.
DictEntry* dict_find_str(const Dict* dict, Str* key);
DictEntry* dict_find_small(const Dict* dict, Value key);
Result<int64_t> hash_dict_key(Value key);

Status dict_set(Dict* dict, Value key, Value value);
void dict_set_str(Dict* dict, Str* key, Value value);
// Adds a key that a lookup has just found missing.
void dict_insert_new(Dict* dict, Value key, int64_t hash, Value value);
// Returns the value that was there.
Ref dict_remove(Dict* dict, DictEntry* entry);
void dict_clear(Dict* dict);

// The position of the first live entry, or `used`. It stays quick while entries are removed from the front.
size_t first_entry_position(Dict* dict);
// Drops the removed entries at the end, and returns `used`.
size_t trim_removed_entries(Dict* dict);
Ref pop_last_entry(Dict* dict);  // as a pair, from a dict that is not empty
void move_entry_to_end(Dict* dict, DictEntry* entry);
void move_entry_to_front(Dict* dict, DictEntry* entry);

}  // namespace eml::rt
