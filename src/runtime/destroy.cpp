#include <unordered_map>

#include "runtime/dict.h"
#include "runtime/heap_walk.h"
#include "runtime/objects.h"
#include "runtime/sequences.h"

namespace eml::rt {
namespace {

constexpr int kMostDepth = 200;

int depth = 0;

// Objects found too deep to free by recursion.
struct Postponed {
  Object* object;
  Postponed* next;
};
Postponed* postponed = nullptr;

std::unordered_map<Object*, Value>& side_dicts() {
  static auto* const table = new std::unordered_map<Object*, Value>;
  return *table;
}

[[gnu::noinline]] void drop_side_dict(Object* object) {
  const auto found = side_dicts().find(object);
  const Value dict = found->second;
  side_dicts().erase(found);
  release(dict);
}

// The last goes first, as in CPython. The cleanup of generators shows the order.
[[gnu::always_inline]] inline void release_all(const Value* values, size_t count) {
  while (count > 0) release(values[--count]);
}

[[gnu::always_inline]] inline void free_with_parts(Object* object) {
  if ((object->flags & Object::kHasSideDict) != 0) [[unlikely]]
    drop_side_dict(object);
  if (object->kind == Kind::Instance) {
    auto* instance = static_cast<Instance*>(object);
    release(instance->overflow.get());
    for (const Value value : std::span(instance->slots(), instance->slot_count())) release(value);
  } else if (object->kind == Kind::Tuple) {
    auto* tuple = static_cast<Tuple*>(object);
    release_all(tuple->items(), tuple->size);
  } else if (object->kind == Kind::List) {
    auto* list = static_cast<List*>(object);
    release_all(list->items, list->size);
    if (list->capacity != 0) free_buffer(list->items, list->capacity * sizeof(Value));
  } else if (const auto dispose = object->type->spec.dispose) {
    dispose(object);
  }
  free_object(object);
}

[[gnu::noinline]] bool postpone(Object* object) {
  auto* link = new (std::nothrow) Postponed{object, postponed};
  if (link != nullptr) postponed = link;
  return link != nullptr;
}

[[gnu::noinline]] void free_postponed() {
  while (Postponed* link = postponed) {
    postponed = link->next;
    Object* object = link->object;
    delete link;
    free_with_parts(object);
  }
}

[[gnu::noinline]] void destroy_container(Object* object) {
  if (depth > kMostDepth && postpone(object)) [[unlikely]]
    return;
  ++depth;
  free_with_parts(object);
  if (postponed != nullptr && depth == 1) [[unlikely]]
    free_postponed();
  --depth;
}

}  // namespace

void destroy(Object* object) noexcept {
  if (object->exact >= Kind::BigInt && object->exact <= Kind::Bytes) {
    free_object(object);
  } else {
    destroy_container(object);
  }
}

bool is_destroying() { return depth != 0; }

Value& side_dict_slot(Object* object) { return side_dicts().find(object)->second; }

Dict* side_dict(Object* object, bool create) {
  if ((object->flags & Object::kHasSideDict) != 0) return side_dict_slot(object).as<Dict>();
  if (!create) return nullptr;
  Ref dict = make_dict();
  Value& slot = side_dicts()[object];
  slot = dict.take();
  object->flags |= Object::kHasSideDict;
  return slot.as<Dict>();
}

}  // namespace eml::rt
