// Awkward data must cost the containers no more than a constant amount of work for each operation.
#include <gtest/gtest.h>

#include <algorithm>

#include "runtime/bytes/bytearray.h"
#include "runtime/containers/containers.h"
#include "runtime/containers/dict_probe.h"
#include "runtime/core/prelude.h"
#include "runtime/sorting/sorting.h"

namespace eml::rt {
namespace {

// The words of the index that a search for each key would pass, if the key were missing.
double mean_probes(const Dict* dict) {
  size_t probes = 0;
  size_t position = 0;
  while (const DictEntry* entry = dict->next_entry(position)) {
    for (uint32_t place = mix_hash(entry->hash); dict->index[place & dict->mask] != 0; ++place) ++probes;
  }
  return static_cast<double>(probes) / dict->size;
}

size_t used_words(const Dict* dict) {
  return std::count_if(dict->index, dict->index + dict->mask + 1, [](uint32_t word) { return word != 0; });
}

Ref dict_of_multiples(int64_t count, int64_t stride) {
  Ref dict = make_dict();
  for (int64_t i = 0; i < count; ++i)
    EXPECT_TRUE(dict_set(dict.as<Dict>(), Value::small(i * stride), Value::none()).ok());
  return dict;
}

TEST(Dict, SpreadsKeysThatShareTheirLowBits) {
  for (int shift = 0; shift <= 47; ++shift) {
    EXPECT_LT(mean_probes(dict_of_multiples(4000, int64_t{1} << shift).as<Dict>()), 12) << shift;
  }
}

TEST(Dict, SpreadsKeysOfAnyStride) {
  for (const int64_t stride : {3, 10, 1000, 7919, 46368, 832040, 1000000007}) {
    EXPECT_LT(mean_probes(dict_of_multiples(4000, stride).as<Dict>()), 12) << stride;
  }
}

TEST(Dict, GivesAKeyThatIsPutBackItsOldPlace) {
  const Ref table = dict_of_multiples(3000, 1);
  auto* dict = table.as<Dict>();
  for (int step = 0; step < 2000; ++step) {
    dict_remove(dict, dict_find_small(dict, Value::small(7)));
    dict_insert_new(dict, Value::small(7), 7, Value::none());
  }
  EXPECT_EQ(used_words(dict), dict->size);
}

TEST(Dict, CopiesOnlyWhatIsLeftOfALargeOne) {
  const Ref table = dict_of_multiples(3000, 1);
  while (table.as<Dict>()->size > 5) pop_last_entry(table.as<Dict>());
  EXPECT_EQ(dict_table_bytes(dict_copy(table.as<Dict>()).as<Dict>()),
            dict_table_bytes(dict_of_multiples(5, 1).as<Dict>()));
}

TEST(ByteArray, MovesEachByteAFewTimesWhileItsFrontIsConsumed) {
  constexpr size_t kSize = 100000;
  ByteArray array;
  ASSERT_TRUE(array.append(std::string(kSize, 'x')).ok());
  size_t moved = 0;
  while (array.length != 0) {
    const char* rest = array.start + 8;
    ASSERT_TRUE(array.splice(0, 8, 0).ok());
    if (array.start != rest) moved += array.length;
  }
  EXPECT_LT(moved, kSize);
}

TEST(Sort, LeavesNearlySortedInputToMerging) {
  std::vector<Value> values;
  values.reserve(10000);
  for (int64_t i = 0; i < 10000; ++i) values.push_back(Value::small(i % 997 == 0 ? i * 7919 % 10000 : i));
  EXPECT_FALSE(try_radix_sort(values.data(), values));
  for (int64_t i = 0; i < 10000; ++i) values[i] = Value::small(i * i * 7919 % 10007);
  EXPECT_TRUE(try_radix_sort(values.data(), values));
}

}  // namespace
}  // namespace eml::rt
