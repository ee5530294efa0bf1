// Finds cycles by trial deletion: an object whose count exceeds the references from other collectable objects is held
// from outside, and whatever no such object reaches is dead. No roots need to be known. The dead then go as PEP 442
// says: weak references, finalizers, a check for resurrection, and only then the cutting of their references.
//
// Trial deletion is sound on any subset of the objects, as references from the rest just count as outside ones. So most
// collections look only at the young blocks, and need neither a write barrier nor links in the objects.
#include "runtime/heap/collector.h"

#include <malloc.h>

#include <algorithm>

#include "runtime/classes/classes.h"
#include "runtime/heap/heap_walk.h"
#include "runtime/object/own_attributes.h"
#include "runtime/object/type_details.h"
#include "runtime/object/weak_references.h"

namespace eml::rt {

constinit CollectorSettings collector;

namespace {

using Objects = std::vector<Object*>;

constexpr size_t kLeastGrowth = size_t{4} << 20;
constexpr int64_t kLeastScarceGrowth = 200;

// Under stress every safe point collects, until this many objects have been visited. Then ever more are passed over,
// so that a long program still ends.
constexpr size_t kStressBudget = 10'000'000;
constexpr size_t kVisitsPerSkip = 10'000;

bool stressed = false;
size_t points_to_skip = 0;
bool collecting = false;
Objects* unscanned = nullptr;
size_t full_above = 2 * kLeastGrowth;  // a footprint
size_t after_full = 0;                 // the footprint that the last full collection left
bool was_fruitful = true;              // the last collection
int64_t scarce_held = 0;
int64_t scarce_limit = kLeastScarceGrowth;

bool is_marked(const Object* object) { return (object->flags & Object::kReached) != 0; }
void mark(Object* object) { object->flags |= Object::kReached; }
void unmark(Object* object) { object->flags &= ~Object::kReached; }

constexpr size_t kRun = 16;

bool may_hold_object(const Value* run) {
  uint64_t tags = 0;
  for (size_t i = 0; i < kRun; ++i) tags |= run[i].bits() & ~(run[i].bits() >> 1) & ~(run[i].bits() >> 2);
  return (tags & 1) != 0;
}

// The template lets the common kinds be walked with no indirect call.
template <void (*Visit)(Value&)>
void visit_values(Value* values, size_t count) {
  size_t i = 0;
  // Long lists of numbers are common, and are passed over a run at a time.
  for (; i + kRun <= count; i += kRun) {
    if (!may_hold_object(values + i)) continue;
    for (Value& value : std::span(values + i, kRun)) {
      if (value.is_object()) Visit(value);
    }
  }
  for (; i < count; ++i) {
    if (values[i].is_object()) Visit(values[i]);
  }
}

template <void (*Visit)(Value&)>
void visit_parts(Object* object) {
  if (Attributes* attributes = attributes_held_by(object)) {
    visit_values<Visit>(attributes->slots(), attributes->shape->capacity);
    if (object->kind == Kind::Instance) return;
  }
  if (object->exact == Kind::PackedList) return;
  if (object->kind == Kind::List) {
    visit_values<Visit>(static_cast<List*>(object)->items, static_cast<List*>(object)->size);
  } else if (object->exact == Kind::Tuple) {
    visit_values<Visit>(static_cast<Tuple*>(object)->items(), static_cast<Tuple*>(object)->size);
  } else if (const auto traverse = object->type->spec.traverse) {
    traverse(object, Visitor{Visit});
  } else if (object->kind == Kind::Tuple) {
    static_cast<Tuple*>(object)->traverse(Visitor{Visit});
  }
}

// An object's class, and a class's base, are never cut: freeing the object needs them.
template <void (*Visit)(Value&)>
void visit_references(Object* object) {
  visit_parts<Visit>(object);
  if (Value type = object->type; object->type->is_class) Visit(type);
  if (object->kind != Kind::Type) return;
  if (Value base = static_cast<Type*>(object)->spec.base; static_cast<Type*>(object)->spec.base != nullptr) Visit(base);
}

void discount(Value& reference) {
  if (is_collectable(reference.object())) --reference.object()->references;
}

void recount(Value& reference) {
  if (is_collectable(reference.object())) ++reference.object()->references;
}

void recount_and_reach(Value& reference) {
  Object* object = reference.object();
  if (!is_collectable(object)) return;
  ++object->references;
  if (is_marked(object)) return;
  mark(object);
  unscanned->push_back(object);
}

void cut(Value& reference) { replace(reference, Value::none()); }

struct Census {
  size_t objects = 0;
  size_t bytes = 0;  // which stands for the work of visiting them

  void count(Object* object) {
    ++objects;
    bytes += room_of(object);
    if (object->kind == Kind::List) bytes += static_cast<List*>(object)->size * sizeof(Value);
    if (object->kind == Kind::Dict) bytes += static_cast<Dict*>(object)->used * sizeof(DictEntry);
  }
};

// The objects that nothing outside reaches, each with one more count, for the caller.
Objects find_dead(Census& census) {
  bool any_half_freed = false;
  for_each_collectable([&](Object* object) {
    census.count(object);
    any_half_freed |= object->references == 0;
  });
  // Reserved first, because nothing may fail while the counts are wrong. Untouched pages cost nothing.
  Objects work;
  work.reserve(census.objects);
  unscanned = &work;

  // Under a finalizer, an object with no count is half freed. Passed over, it makes what it still holds a root.
  if (any_half_freed) {
    for_each_collectable([](Object* object) {
      if (object->references == 0) mark(object);
    });
  }
  for_each_collectable([](Object* object) {
    if (!is_marked(object)) visit_references<discount>(object);
  });
  for_each_collectable([&](Object* root) {
    if (root->references == 0 || is_marked(root)) return;
    mark(root);
    for (work.push_back(root); !work.empty();) {
      Object* object = work.back();
      work.pop_back();
      visit_references<recount_and_reach>(object);
    }
  });
  for_each_collectable([&](Object* object) {
    if (is_marked(object)) {
      unmark(object);
    } else {
      visit_references<recount>(object);
      work.push_back(object);
    }
  });
  for (Object* object : work) ++object->references;
  unscanned = nullptr;
  return work;
}

// Among suspects, a mark means "not known to be reachable".
void discount_suspect(Value& reference) {
  if (is_marked(reference.object())) --reference.object()->references;
}
void recount_suspect(Value& reference) {
  if (is_marked(reference.object())) ++reference.object()->references;
}
void revive(Value& reference) {
  if (!is_marked(reference.object())) return;
  unmark(reference.object());
  unscanned->push_back(reference.object());
}

// Moves to the end those that something outside reaches, and returns how many are left. The caller counts each.
size_t set_aside_reachable(Objects& suspects, Objects& work) {
  EML_ASSERT(work.capacity() >= suspects.size());
  for (Object* object : suspects) mark(object);
  for (Object* object : suspects) visit_references<discount_suspect>(object);
  for (Object* object : suspects) {
    if (object->references > 1) work.push_back(object);
  }
  for (Object* object : suspects) visit_references<recount_suspect>(object);
  for (Object* object : work) unmark(object);
  unscanned = &work;
  while (!work.empty()) {
    Object* object = work.back();
    work.pop_back();
    visit_references<revive>(object);
  }
  unscanned = nullptr;
  const auto end = std::partition(suspects.begin(), suspects.end(), is_marked);
  std::for_each(suspects.begin(), end, unmark);
  return static_cast<size_t>(end - suspects.begin());
}

// As find_dead, among the young. While collections find little, it only samples the youngest.
Objects find_young_dead(Census& census) {
  constexpr size_t kSampleBlocks = 64;
  const HeapMap& map = heap_map();
  Objects suspects;
  const auto suspect = [&](Object* object) {
    if (object->references == 0) return;
    census.count(object);
    suspects.push_back(object);
  };
  const std::span<Block* const> blocks = map.young_blocks;
  for_each_collectable_in(was_fruitful ? blocks : blocks.last(std::min(blocks.size(), kSampleBlocks)), suspect);
  LargeHeader* header = map.large_objects;
  for (size_t i = 0; i < map.young_large_objects && header != nullptr; ++i, header = header->next) {
    if (auto* object = reinterpret_cast<Object*>(header + 1); object->kind != Kind::Free) suspect(object);
  }
  Objects work;
  work.reserve(suspects.size());
  for (Object* object : suspects) ++object->references;
  const size_t dead = set_aside_reachable(suspects, work);
  for (Object* object : std::span(suspects).subspan(dead)) --object->references;
  suspects.resize(dead);
  return suspects;
}

// New objects will take the cells of the dead.
void renew_young_blocks(const Objects& dead) {
  std::vector<Block*>& young = heap_map().young_blocks;
  const auto drop_repeats = [&] {
    std::sort(young.begin(), young.end());
    young.erase(std::unique(young.begin(), young.end()), young.end());
  };
  young.clear();
  for (Object* object : dead) {
    if (!kPooled || object->size_class == 0 || (!young.empty() && young.back() == Block::of(object))) continue;
    // The list has room for every block twice, and so never needs more.
    if (young.size() == young.capacity()) drop_repeats();
    young.push_back(Block::of(object));
  }
  drop_repeats();
  heap_map().young_large_objects = 0;
}

uint64_t age_of(const Object* object) { return has_side_record(object) ? side_record(object).serial : 0; }

bool needs_finalizing(const Object* object) {
  return object->type->spec.finalize != nullptr && (!has_side_record(object) || side_record(object).is_finalized == 0);
}

bool needs_notice(Object* object) {
  return needs_finalizing(object) || (has_side_record(object) && side_record(object).weak_references != nullptr);
}

bool is_weak_reference(Object* object) { return object->type->spec.dispose == weak_reference_type.spec.dispose; }

// Clears the weak references to and among the dead, calls the callbacks of those that live, and runs the finalizers.
// Returns whether any of the program's code may have run.
bool give_notice(const Objects& dead) {
  Objects noticed;
  for (Object* object : dead) {
    if (is_weak_reference(object)) static_cast<WeakReference*>(object)->clear();
  }
  std::copy_if(dead.begin(), dead.end(), std::back_inserter(noticed), needs_notice);
  std::sort(noticed.begin(), noticed.end(),
            [](Object* a, Object* b) { return std::pair(age_of(a), a) < std::pair(age_of(b), b); });
  std::vector<Ref> to_call;
  for (Object* object : noticed) {
    while (WeakReference* reference = first_weak_reference(object)) {
      if (reference->callback && reference->references != 0) to_call.emplace_back(reference);
      reference->clear();
    }
  }
  bool has_run_code = !to_call.empty();
  for (Ref& reference : to_call) call_weak_callback(std::exchange(reference, {}).as<WeakReference>());
  for (Object* object : noticed) {
    if (!needs_finalizing(object)) continue;
    ensure_side_record(object).is_finalized = 1;
    run_finalizer(object);
    has_run_code = true;
  }
  return has_run_code;
}

void cut_all(std::span<Object* const> dead) {
  // Nothing that runs meanwhile may find a half-cut object, by a class's subclasses or by a new weak reference.
  for (Object* object : dead) {
    if (object->kind == Kind::Type) retire_class(static_cast<Type*>(object));
    while (WeakReference* reference = has_side_record(object) ? first_weak_reference(object) : nullptr)
      reference->clear();
  }
  for (Object* object : dead) {
    if (object->kind != Kind::Type) visit_parts<cut>(object);
  }
}

size_t free_dead(Objects& dead) {
  size_t count = dead.size();
  try {
    if (give_notice(dead)) {
      Objects work;
      work.reserve(dead.size());
      count = set_aside_reachable(dead, work);
    }
    if (collector.keep_dead != nullptr) {
      for (Object* object : std::span(dead.data(), count)) collector.keep_dead(object);
    } else {
      cut_all({dead.data(), count});
    }
    // To the program, a spill is part of its owner.
    count -= static_cast<size_t>(
        std::count_if(dead.data(), dead.data() + count, [](Object* object) { return object->type == &spill_type; }));
  } catch (const std::bad_alloc&) {
    count = 0;  // the allocation that matters will report it
  }
  for (Object* object : dead) release(object);
  return count;
}

const FunctionRef<void(Value)>* referent_visitor = nullptr;

void show_referent(Value& reference) {
  if (reference.object()->type == &spill_type) {
    visit_parts<show_referent>(reference.object());
  } else {
    (*referent_visitor)(reference);
  }
}

enum class Reach : uint8_t { Young, Everything };

// For when far more is free than will be used before the next collection.
void give_memory_back() {
  release_spare_blocks();
  malloc_trim(0);
}

// The heap may grow in proportion to what a collection costs, which keeps the total work linear. It grows less while
// collections find much, so that garbage stays a small part of the peak.
void plan_next(Reach reach, const Census& census, size_t dead, size_t footprint_before) {
  HeapMap& map = heap_map();
  const size_t freed = footprint_before - std::min(footprint_before, map.footprint);
  const size_t live_bytes = census.objects != 0 ? census.bytes / census.objects * (census.objects - dead) : 0;
  was_fruitful = dead * 8 > census.objects || freed * 4 > std::max(kLeastGrowth, live_bytes);
  // A collection that the program asks for may come soon after another, so it is judged by the growth since then.
  if (reach == Reach::Everything) was_fruitful |= freed != 0 && after_full + 2 * freed > footprint_before;
  const size_t least = was_fruitful ? kLeastGrowth / 2 : kLeastGrowth;
  size_t next = map.footprint + std::max(least, was_fruitful ? live_bytes / 4 : map.footprint / 8);
  if (reach == Reach::Everything) {
    full_above = map.footprint + std::max(2 * least, was_fruitful ? live_bytes / 2 : map.footprint);
    after_full = map.footprint;
    if (freed > 2 * std::max(kLeastGrowth, full_above - map.footprint)) give_memory_back();
  } else if (was_fruitful && (census.bytes - live_bytes + freed) * 4 > least) {
    next = footprint_before;  // What it has freed is used first.
  }
  map.collect_above = std::min(next, full_above);
}

size_t collect(Reach reach) {
  if (collecting) return 0;
  collecting = true;
  if (collector.observer != nullptr) collector.observer(true, 0);
  const size_t before = heap_map().footprint;
  Census census;
  size_t count = 0;
  try {
    Objects dead = reach == Reach::Young ? find_young_dead(census) : find_dead(census);
    renew_young_blocks(dead);
    count = free_dead(dead);
  } catch (const std::bad_alloc&) {
    count = 0;
  }
  collector.objects_visited += census.objects + 1;
  if (count != 0 && reach == Reach::Everything) reclaim_blocks();
  plan_next(reach, census, count, before);
  if (collector.observer != nullptr) collector.observer(false, count);
  collecting = false;
  return count;
}

void collect_as_needed() {
  const bool is_short = scarce_held > scarce_limit;
  if (heap_map().footprint <= full_above) collect(Reach::Young);
  const bool is_still_short = is_short && scarce_held > scarce_limit - kLeastScarceGrowth / 2;
  if (stressed || is_still_short || heap_map().footprint > full_above) collect(Reach::Everything);
  if (is_short) scarce_limit = scarce_held + std::max(scarce_held / 2, kLeastScarceGrowth);
}

}  // namespace

size_t collect_cycles() { return collect(Reach::Everything); }

void collect_on_request() {
  if (!collector.is_enabled) {
    heap_map().collect_above = heap_map().footprint + kLeastGrowth;
  } else if (points_to_skip == 0) {
    collect_as_needed();
    if (stressed && collector.objects_visited > kStressBudget) {
      points_to_skip = (collector.objects_visited - kStressBudget) / kVisitsPerSkip;
    }
  } else {
    --points_to_skip;
  }
  if (stressed) request(Request::Collect);
}

void count_scarce_resource(int change) {
  scarce_held += change;
  scarce_limit = std::min(scarce_limit, scarce_held + std::max(scarce_held / 2, kLeastScarceGrowth));
  if (change > 0 && scarce_held > scarce_limit) request(Request::Collect);
}

void stress_collector() {
  stressed = true;
  request(Request::Collect);
}

void for_each_referent(Object* object, FunctionRef<void(Value)> visit) {
  referent_visitor = &visit;
  visit_references<show_referent>(object);
  referent_visitor = nullptr;
}

}  // namespace eml::rt
