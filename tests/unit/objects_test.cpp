#include <gtest/gtest.h>

#include <set>

#include "runtime/classes/classes.h"
#include "runtime/core/prelude.h"
#include "runtime/core/watchpoint.h"
#include "runtime/heap/collector.h"
#include "runtime/heap/heap_walk.h"
#include "runtime/object/object_model.h"
#include "runtime/object/own_attributes.h"
#include "vm/interpreter/attributes.h"

namespace eml::rt {
namespace {

using Way = vm::Lookup::Way;

struct CountingWatcher final : Watcher {
  int breaks = 0;
  Watchpoint* point_of_victim = nullptr;
  Watcher* victim = nullptr;

  void on_broken() noexcept override {
    ++breaks;
    if (victim != nullptr) point_of_victim->remove(victim);
  }
};

Ref make_class(Value base = &object_type) {
  return create_class(&type_type, intern("Made"), make_tuple({base}).as<Tuple>(), make_dict().as<Dict>());
}

Ref make_object(Value type, std::initializer_list<std::string_view> names) {
  Ref object = Ref::adopt(allocate_instance(type.as<Type>()));
  int64_t number = 0;
  for (const std::string_view name : names) store_own_attribute(object, intern(name), Value::small(number++));
  return object;
}

const Shape* shape_of(Value object) { return object.as<Instance>()->shape(); }

TEST(Watchpoint, TellsEachWatcherOnce) {
  CountingWatcher kept;
  CountingWatcher removed;
  Watchpoint point;
  point.add(&kept);
  point.add(&removed);
  point.remove(&removed);
  point.fire();
  point.fire();
  EXPECT_EQ(kept.breaks, 1);
  EXPECT_EQ(removed.breaks, 0);
  EXPECT_FALSE(point.is_watched());
}

TEST(Watchpoint, FiresWhenDestroyedAndLetsAWatcherRemoveAnother) {
  CountingWatcher first;
  CountingWatcher last;
  {
    Watchpoint point;
    point.add(&first);
    point.add(&last);
    last.point_of_victim = &point;
    last.victim = &first;
  }
  EXPECT_EQ(last.breaks, 1);
  EXPECT_EQ(first.breaks, 0);
}

TEST(Shape, FollowsTheOrderOfAttributes) {
  const Ref type = make_class();
  expect_attributes(type.as<Type>(), 2);
  EXPECT_EQ(shape_of(make_object(type, {"x", "y"})), shape_of(make_object(type, {"x", "y"})));
  EXPECT_NE(shape_of(make_object(type, {"x", "y"})), shape_of(make_object(type, {"y", "x"})));
  EXPECT_EQ(shape_of(make_object(type, {"x"}))->find(intern("y")), Shape::kNowhere);
}

TEST(Shape, LaterInstancesHaveRoomForWhatTheFirstSpilled) {
  const Ref type = make_class();
  const Ref first = make_object(type, {"a", "b", "c", "d", "e"});
  EXPECT_TRUE(shape_of(first)->has_spill());
  EXPECT_EQ(own_attribute(first, intern("e")), Value::small(4));
  EXPECT_FALSE(shape_of(make_object(type, {"a", "b", "c", "d", "e"}))->has_spill());
}

TEST(Shape, ADictAffectsOneObjectAndIsTakenBack) {
  const Ref type = make_class();
  const Ref asked = make_object(type, {"x"});
  const Ref other = make_object(type, {"x"});
  const uint64_t key = vm::lookup_key(other);
  Ref dict = get_instance_dict(asked);
  EXPECT_EQ(vm::lookup_key(other), key);

  vm::AttributeSite site{.name = intern("x")};
  const auto read_often = [&] {
    for (int i = 0; i < 100; ++i) ASSERT_EQ(vm::load_attribute(site, asked).get(), Value::small(0));
  };
  read_often();
  EXPECT_TRUE(shape_of(asked)->is_dictionary);
  dict = Ref();
  read_often();
  EXPECT_EQ(shape_of(asked), shape_of(other));
}

TEST(TypeVersion, ChangesOnlyInTheFamily) {
  const Ref base = make_class();
  const Ref derived = make_class(base);
  const Ref unrelated = make_class();
  CountingWatcher same_name;
  CountingWatcher other_name;
  watch_attribute(derived.as<Type>(), intern("x"))->add(&same_name);
  Watchpoint* untouched = watch_attribute(derived.as<Type>(), intern("y"));
  untouched->add(&other_name);
  const uint64_t derived_version = derived.as<Type>()->version;
  const uint64_t unrelated_version = unrelated.as<Type>()->version;

  store_class_attribute(base.as<Type>(), intern("x"), Value::small(1));
  EXPECT_NE(derived.as<Type>()->version, derived_version);
  EXPECT_EQ(unrelated.as<Type>()->version, unrelated_version);
  EXPECT_EQ(same_name.breaks, 1);
  EXPECT_EQ(other_name.breaks, 0);
  untouched->remove(&other_name);
}

TEST(TypeVersion, ACounterStopsCostingVersions) {
  const Ref type = make_class();
  Str* name = intern("count");
  store_class_attribute(type.as<Type>(), name, Value::small(0));
  EXPECT_EQ(vm::resolve_load(type, name).way, Way::Constant);
  store_class_attribute(type.as<Type>(), name, Value::small(1));
  const vm::Lookup lookup = vm::resolve_load(type, name);
  store_class_attribute(type.as<Type>(), name, Value::small(2));
  ASSERT_EQ(lookup.way, Way::Variable);
  ASSERT_TRUE(lookup.is_current());
  EXPECT_EQ(*lookup.address, Value::small(2));
}

TEST(AttributeSite, AnswersForMoreShapesThanItHolds) {
  std::vector<Ref> objects;
  objects.reserve(20);
  for (int i = 0; i < 20; ++i)
    objects.push_back(i % 2 == 0 ? make_object(make_class(), {"x"}) : make_object(make_class(), {"w", "x"}));
  vm::AttributeSite site{.name = intern("x")};
  for (size_t i = 0; i < 3 * objects.size(); ++i) {
    EXPECT_EQ(vm::load_attribute(site, objects[i % objects.size()]).get(), Value::small(static_cast<int64_t>(i % 2)));
  }
  EXPECT_TRUE(site.is_megamorphic);
}

TEST(Heap, FreesAClassAndTellsItsWatchers) {
  CountingWatcher watcher;
  vm::Lookup lookup;
  {
    const Ref type = make_class();
    const Ref object = make_object(type, {"x"});
    store_class_attribute(type.as<Type>(), intern("sample"), object);
    watch_attribute(type.as<Type>(), intern("x"))->add(&watcher);
    lookup = vm::resolve_load(object, intern("x"));
  }
  EXPECT_TRUE(lookup.is_current());
  collect_cycles();
  EXPECT_FALSE(lookup.is_current());
  EXPECT_EQ(watcher.breaks, 1);
}

TEST(Heap, ShortLivedCyclesDoNotCostVisitsToTheOldHeap) {
  const Ref type = make_class();
  std::vector<Ref> old(400'000);
  for (Ref& object : old) object = make_object(type, {});
  collect_cycles();
  const size_t footprint = heap_map().footprint;
  const size_t visits = collector.objects_visited;
  constexpr size_t kCycles = 1'000'000;
  Str* name = intern("me");
  for (size_t i = 0; i < kCycles; ++i) {
    const Ref object = make_object(type, {});
    store_own_attribute(object, name, object);
    ASSERT_TRUE(poll().ok());
  }
  EXPECT_LT(collector.objects_visited - visits, kCycles + old.size() / 2);
  EXPECT_LT(heap_map().footprint, footprint + (size_t{10} << 20));
}

TEST(Heap, GivesFreedBlocksToOtherSizes) {
  if (!kPooled) GTEST_SKIP() << "everything comes from malloc";
  constexpr size_t kBytesEachRound = size_t{16} << 20;
  std::set<Block*> touched;
  for (size_t items = 5; items < 45; items += 8) {
    std::vector<Ref> tuples(kBytesEachRound / (sizeof(Tuple) + items * sizeof(Value)));
    const std::vector<Value> zeros(items, Value::small(0));
    for (Ref& tuple : tuples) touched.insert(Block::of((tuple = rt::make_tuple(zeros))->object()));
  }
  EXPECT_LT(touched.size() * kBlockBytes, kBytesEachRound * 3 / 2);
}

TEST(Heap, FindsTheSideRecordOfEveryCell) {
  if (!kPooled) GTEST_SKIP() << "everything comes from malloc";
  for (size_t size_class = 1; size_class < kSizeClasses; ++size_class) {
    void* cell = allocate_buffer(size_class * kCellUnit);
    Block* block = Block::of(cell);
    for (size_t i = 0; i < block->capacity(); ++i)
      ASSERT_EQ(block->index_of(block->cells() + i * block->cell_bytes()), i);
    free_buffer(cell, size_class * kCellUnit);
  }
}

}  // namespace
}  // namespace eml::rt
