#include "runtime/text_index.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <cwchar>
#include <vector>

namespace eml::rt {
namespace {

constexpr size_t kMostIndexed = size_t{1} << 18;
constexpr size_t kLongestIndexed = 128;
// Making an index costs a few searches, which must be likely to pay back.
constexpr uint32_t kSearchesBeforeIndexing = 12;

struct TextIndex {
  const Object* owner = nullptr;  // only a hint: it may have been freed
  uint32_t searches = 0;
  uint64_t last_used = 0;
  std::vector<Ref> texts;
  std::vector<wchar_t> hashes;  // for wmemchr, which picks its vector instructions at run time

  void truncate(size_t size) {
    texts.resize(size);
    hashes.resize(size);
  }
};
static_assert(sizeof(wchar_t) == sizeof(uint32_t) && sizeof(Ref) == sizeof(Value));

using Indexes = std::array<TextIndex, 4>;
Indexes* indexes = nullptr;
uint64_t searches_made = 0;

TextIndex& index_for(const Object* owner) {
  if (indexes == nullptr) indexes = new Indexes;
  auto* found =
      std::find_if(indexes->begin(), indexes->end(), [&](const TextIndex& index) { return index.owner == owner; });
  if (found == indexes->end()) {
    found = std::min_element(indexes->begin(), indexes->end(),
                             [](const TextIndex& a, const TextIndex& b) { return a.last_used < b.last_used; });
    *found = {.owner = owner};
  }
  found->last_used = ++searches_made;
  return *found;
}

void extend(TextIndex& index, std::span<const Value> items) {
  for (size_t i = index.hashes.size(); i < std::min(items.size(), kMostIndexed); ++i) {
    if (!items[i].is_exactly<Str>() || items[i].as<Str>()->length > kLongestIndexed) return;
    index.texts.resize(i + 1);
    index.texts[i] = items[i];
    index.hashes.push_back(static_cast<wchar_t>(hash_str(items[i].as<Str>())));
  }
}

}  // namespace

size_t skip_indexed_texts(const Object* owner, std::span<const Value> items, Str* wanted) {
  TextIndex& index = index_for(owner);
  if (index.searches < kSearchesBeforeIndexing || wanted->length > kLongestIndexed) {
    ++index.searches;
    return 0;
  }
  if (index.hashes.size() > items.size()) index.truncate(items.size());
  extend(index, items);
  if (index.hashes.empty()) return 0;
  const wchar_t* match = std::wmemchr(index.hashes.data(), static_cast<wchar_t>(hash_str(wanted)), index.hashes.size());
  const size_t skipped = match != nullptr ? static_cast<size_t>(match - index.hashes.data()) : index.hashes.size();
  if (std::memcmp(static_cast<const void*>(index.texts.data()), items.data(), skipped * sizeof(Value)) == 0)
    return skipped;
  size_t unchanged = 0;
  while (index.texts[unchanged].get() == items[unchanged]) ++unchanged;
  index.truncate(unchanged);
  index.searches = 0;
  return unchanged;
}

void drop_text_indexes() { delete std::exchange(indexes, nullptr); }

}  // namespace eml::rt
