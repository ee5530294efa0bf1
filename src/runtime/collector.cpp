// Finds cycles by trial deletion: an object whose count exceeds the references from other tracked objects is held
// from outside, and whatever no such object reaches is dead. No roots need to be known.
#include <algorithm>

#include "runtime/dict.h"
#include "runtime/heap_walk.h"
#include "runtime/objects.h"
#include "runtime/sequences.h"
#include "runtime/text_index.h"

namespace eml::rt {
namespace {

constexpr size_t kLeastThreshold = size_t{8} << 20;

// Under stress every safe point collects, until this many objects have been visited. Then ever more are passed over,
// so that a long program still ends.
constexpr size_t kStressBudget = 10'000'000;
constexpr size_t kVisitsPerSkip = 10'000;

bool stressed = false;
size_t objects_visited = 0;
size_t points_to_skip = 0;
bool collecting = false;
std::vector<Object*>* unscanned = nullptr;

bool is_tracked(Value value) { return (value.object()->flags & Object::kTracked) != 0; }

constexpr size_t kBlock = 16;

bool may_hold_object(const Value* block) {
  uint64_t tags = 0;
  for (size_t i = 0; i < kBlock; ++i) tags |= block[i].bits() & ~(block[i].bits() >> 1) & ~(block[i].bits() >> 2);
  return (tags & 1) != 0;
}

// The template lets the common kinds be walked with no indirect call.
template <void (*Visit)(Value&)>
void visit_references(Object* object) {
  const auto visit_all = [](Value* values, size_t count) {
    size_t i = 0;
    // Long lists of numbers are common, and are passed over a block at a time.
    for (; i + kBlock <= count; i += kBlock) {
      if (!may_hold_object(values + i)) continue;
      for (Value& value : std::span(values + i, kBlock)) {
        if (value.is_object()) Visit(value);
      }
    }
    for (; i < count; ++i) {
      if (values[i].is_object()) Visit(values[i]);
    }
  };
  if ((object->flags & Object::kHasSideDict) != 0) visit_all(&side_dict_slot(object), 1);
  if (object->kind == Kind::List) {
    visit_all(static_cast<List*>(object)->items, static_cast<List*>(object)->size);
  } else if (object->kind == Kind::Tuple) {
    visit_all(static_cast<Tuple*>(object)->items(), static_cast<Tuple*>(object)->size);
  } else if (object->kind == Kind::Instance) {
    auto* instance = static_cast<Instance*>(object);
    visit_all(&instance->overflow.slot(), 1);
    visit_all(instance->slots(), instance->slot_count());
  } else if (const auto traverse = object->type->spec.traverse) {
    traverse(object, Visitor{Visit});
  }
}

void discount(Value& reference) {
  if (is_tracked(reference)) --reference.object()->references;
}

void recount(Value& reference) {
  if (is_tracked(reference)) ++reference.object()->references;
}

void recount_and_reach(Value& reference) {
  if (!is_tracked(reference)) return;
  Object* object = reference.object();
  ++object->references;
  if ((object->flags & Object::kReached) == 0) {
    object->flags |= Object::kReached;
    unscanned->push_back(object);
  }
}

void cut(Value& reference) { replace(reference, Value::none()); }

struct Census {
  size_t objects = 0;
  size_t dead = 0;
};

Census collect() {
  Census census;
  for_each_tracked([&](Object* /*object*/) { ++census.objects; });
  // Reserved first, because nothing may fail while the counts are wrong. Untouched pages cost nothing.
  std::vector<Object*> work;
  work.reserve(census.objects);
  unscanned = &work;

  for_each_tracked(visit_references<discount>);
  size_t reached = 0;
  for_each_tracked([&](Object* root) {
    if (root->references == 0 || (root->flags & Object::kReached) != 0) return;
    root->flags |= Object::kReached;
    for (work.push_back(root); !work.empty(); ++reached) {
      Object* object = work.back();
      work.pop_back();
      visit_references<recount_and_reach>(object);
    }
  });
  for_each_tracked([&](Object* object) {
    if ((object->flags & Object::kReached) != 0) {
      object->flags &= ~Object::kReached;
    } else {
      visit_references<recount>(object);
      work.push_back(object);
    }
  });

  for (Object* object : work) ++object->references;
  for (Object* object : work) visit_references<cut>(object);
  for (Object* object : work) release(object);
  unscanned = nullptr;
  census.dead = census.objects - reached;
  return census;
}

}  // namespace

size_t collect_cycles() {
  if (collecting || is_destroying()) return 0;
  drop_text_indexes();
  HeapMap& map = heap_map();
  const size_t before = map.footprint;
  Census census;
  collecting = true;
  try {
    census = collect();
  } catch (const std::bad_alloc&) {
    census = {};  // the allocation that matters will report it
  }
  collecting = false;
  objects_visited += census.objects + 1;
  // Pools keep their memory. After a good harvest they must be used up before the heap may grow; after a poor one
  // the heap doubles first, which keeps the total work linear.
  const bool good_harvest = census.dead * 4 > census.objects || (before - std::min(before, map.footprint)) * 4 > before;
  map.collect_above = std::max(kLeastThreshold, good_harvest ? before : 2 * before);
  return census.dead;
}

void collect_on_request() {
  if (points_to_skip == 0) {
    collect_cycles();
    if (stressed && objects_visited > kStressBudget)
      points_to_skip = (objects_visited - kStressBudget) / kVisitsPerSkip;
  } else {
    --points_to_skip;
  }
  if (stressed) request(Request::Collect);
}

void stress_collector() {
  stressed = true;
  request(Request::Collect);
}

}  // namespace eml::rt
