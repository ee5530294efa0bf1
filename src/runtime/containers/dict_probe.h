#pragma once

#include "runtime/containers/dict.h"

// How a Dict's index is searched. A word of the index is 0 when unused. Otherwise its bits under the mask are the
// entry's position plus one, and the rest are bits of the hash, so that a collision seldom touches an entry.
// A removed entry keeps its word until the table is rebuilt, or its key comes back.
namespace eml::rt {

inline constexpr uint64_t kDictMixer = 0x9E3779B97F4A7C15;

// Python's hashes of numbers are far from random, and linear probing needs them to be. Folding the two halves of the
// product lets every bit of the hash reach the low bits.
inline uint32_t mix_hash(int64_t hash) {
  const auto product = __extension__ static_cast<unsigned __int128>(static_cast<uint64_t>(hash)) * kDictMixer;
  return static_cast<uint32_t>(product >> 64) ^ static_cast<uint32_t>(product);
}

template <class Matches>
[[gnu::always_inline]] inline DictEntry* probe_dict(const Dict* dict, int64_t hash, Matches matches) {
  if (dict->index == nullptr) return nullptr;
  const uint32_t mixed = mix_hash(hash);
  const uint32_t mask = dict->mask;
  for (uint32_t position = mixed;; ++position) {
    const uint32_t word = dict->index[position & mask];
    if (word == 0) return nullptr;
    if ((word ^ mixed) <= mask) {
      DictEntry* entry = &dict->entries[(word & mask) - 1];
      if (matches(*entry)) return entry;
    }
  }
}

}  // namespace eml::rt
