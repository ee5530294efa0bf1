// Freeing an object, in CPython's order: its finalizer, the callbacks of weak references to it, and then its parts.
#include "runtime/core/ample_stack.h"
#include "runtime/core/hooks.h"
#include "runtime/core/prelude.h"
#include "runtime/heap/heap_walk.h"
#include "runtime/object/object_model.h"
#include "runtime/object/own_attributes.h"
#include "runtime/object/weak_references.h"

namespace eml::rt {
namespace {

// Putting an object off changes the order of finalizers, so beyond this depth that waits until the stack runs short.
constexpr int kUncheckedDepth = 200;

int depth = 0;

// Objects found too deep to free by recursion.
struct Postponed {
  Object* object;
  Postponed* next;
};
Postponed* postponed = nullptr;

// The last goes first, as in CPython. Finalizers show the order.
[[gnu::always_inline]] inline void release_all(const Value* values, size_t count) {
  while (count > 0) release(values[--count]);
}

// False if the finalizer has made the object reachable again.
bool finalize(Object* object) {
  if (has_side_record(object) && side_record(object).is_finalized != 0) return true;
  if (object->kind == Kind::Generator && !hooks.has_cleanup(object)) return true;
  object->references = 1;
  run_finalizer(object);
  if (--object->references == 0) return true;
  try {
    ensure_side_record(object).is_finalized = 1;
  } catch (const std::bad_alloc&) {
    return false;  // The finalizer may then run again.
  }
  return false;
}

// What comes before freeing the parts. False if the object lives on.
[[gnu::noinline]] bool prepare_to_free(Object* object) {
  // A built-in type's weak references go before its finalizer, and a class's after.
  if (has_side_record(object) && !object->type->is_class) clear_weak_references(object);
  if (object->type->spec.finalize != nullptr && !finalize(object)) return false;
  if (!has_side_record(object)) return true;
  clear_weak_references(object);
  Attributes* attributes = std::exchange(side_record(object), {}).attributes;
  object->flags &= ~Object::kHasSideDict;
  if (attributes != nullptr) free_attributes(attributes);
  return true;
}

[[gnu::always_inline]] inline void free_list_parts(List* list) {
  if (list->exact != Kind::PackedList) release_all(list->items, list->size);
  if (list->capacity != 0) free_buffer(list->items, list->capacity * sizeof(Value));
}

[[gnu::always_inline]] inline void free_with_parts(Object* object) {
  if (has_side_record(object) || object->type->spec.finalize != nullptr) [[unlikely]] {
    if (!prepare_to_free(object)) return;
  }
  Type* const type = object->type;
  if (object->kind == Kind::Instance) {
    for (const Value value : static_cast<Instance*>(object)->attributes.all_slots()) release(value);
    free_object(object);
    release(type);
    return;
  }
  if (object->kind == Kind::Tuple && (object->exact == Kind::Tuple || type->spec.dispose == nullptr)) {
    release_all(static_cast<Tuple*>(object)->items(), static_cast<Tuple*>(object)->size);
  } else if (object->kind == Kind::List) {
    free_list_parts(static_cast<List*>(object));
  } else if (type->spec.dispose != nullptr) {
    type->spec.dispose(object);
  }
  free_object(object);
  if (type->is_class) [[unlikely]]
    release(type);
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
  if (depth > kUncheckedDepth && !has_ample_stack() && postpone(object)) [[unlikely]]
    return;
  ++depth;
  free_with_parts(object);
  if (postponed != nullptr && depth == 1) [[unlikely]]
    free_postponed();
  --depth;
}

bool is_leaf(const Object* object) { return object->exact >= Kind::BigInt && object->exact <= Kind::Bytes; }

// Lets go of the last items for as long as that takes no call, and says whether none is left.
[[gnu::always_inline]] inline bool release_quickly(const Value* items, uint32_t& size) {
  for (uint32_t left = size; left != 0; --left) {
    if (!items[left - 1].is_object()) continue;
    Object* item = items[left - 1].object();
    if (item->references != 1) {
      --item->references;
    } else if (is_leaf(item) && item->size_class != 0) {
      free_cell(item, item->size_class, false);
    } else {
      size = left;
      return false;
    }
  }
  size = 0;
  return true;
}

// Most containers hold only numbers, text and things that are shared, and need none of the precautions above.
[[gnu::always_inline]] inline bool free_shallow(Object* object) {
  if (object->exact == Kind::Tuple) {
    auto* tuple = static_cast<Tuple*>(object);
    if (!release_quickly(tuple->items(), tuple->size) || object->size_class == 0) return false;
  } else if (object->exact == Kind::List) {
    auto* list = static_cast<List*>(object);
    if (list->capacity * sizeof(Value) > kLargestCell || !release_quickly(list->items, list->size)) return false;
    if (list->capacity != 0) free_cell(list->items, size_class_for(list->capacity * sizeof(Value)), false);
  } else {
    return false;
  }
  free_cell(object, object->size_class, (object->flags & Object::kTracked) != 0);
  return true;
}

}  // namespace

void destroy(Object* object) noexcept {
  if (is_leaf(object)) {
    free_object(object);
  } else if (!kPooled || has_side_record(object) || !free_shallow(object)) {
    destroy_container(object);
  }
}

// Another thread may run meanwhile, and must find no freeing under way.
CleanupScope::CleanupScope() noexcept
    : exception_(take_exception().take()),
      depth_(std::exchange(depth, 0)),
      postponed_(std::exchange(postponed, nullptr)) {
  if (hooks.before_cleanup != nullptr) hooks.before_cleanup();
}

CleanupScope::~CleanupScope() {
  replace(state.exception, exception_);
  depth = depth_;
  postponed = static_cast<Postponed*>(postponed_);
}

void report_cleanup_failure(std::string_view action, Value culprit) {
  Ref exception = take_exception();
  std::string shown;
  if (!append_repr(shown, culprit).ok()) shown = type_name(culprit);
  restore_exception(std::move(exception));
  report_unraisable({"Exception ignored while ", action, " ", shown});
}

void run_finalizer(Object* object) noexcept {
  const CleanupScope scope;
  try {
    if (object->type->spec.finalize(object).ok()) return;
    const Value* method = object->type->is_class ? find_in_type(object->type, EML_NAME("__del__")) : nullptr;
    report_cleanup_failure(method != nullptr ? "calling deallocator" : "finalizing",
                           Ref(method != nullptr ? *method : object));
  } catch (const std::bad_alloc&) {
    return;  // There is no memory for a report either.
  }
}

}  // namespace eml::rt
