#pragma once

#include <new>
#include <type_traits>

#include "runtime/core/state.h"
#include "runtime/object/type.h"

// Small objects and buffers come from pools, one for each size. Objects that can form cycles have pools of their
// own, which the collector walks, so they need no links. With EML_SANITIZE everything comes from malloc.
namespace eml::rt {

#ifdef EML_SANITIZE
inline constexpr bool kPooled = false;
#else
inline constexpr bool kPooled = true;
#endif

FreeCell* refill_pool(bool tracked, size_t size_class);
void* allocate_large(size_t bytes, bool tracked);
void free_large(void* memory) noexcept;
size_t large_size(const void* memory);

constexpr size_t size_class_for(size_t bytes) { return (bytes + kCellUnit - 1) / kCellUnit; }

[[gnu::always_inline]] inline void* allocate_cell(size_t bytes, bool tracked) {
  if (bytes > kLargestCell) return allocate_large(bytes, tracked);
  const size_t size_class = size_class_for(bytes);
  if (!kPooled) return allocate_large(size_class * kCellUnit, tracked);
  FreeCell*& head = state.free_cells[tracked][size_class];
  FreeCell* cell = head != nullptr ? head : refill_pool(tracked, size_class);
  head = cell->next;
  return cell;
}

inline void free_cell(void* memory, size_t size_class, bool tracked) noexcept {
  FreeCell*& head = state.free_cells[tracked][size_class];
  head = new (memory) FreeCell{0, head};
}

// Raw memory for an object's parts. Sizes are above zero, and the owner remembers them.
inline void* allocate_buffer(size_t bytes) { return allocate_cell(bytes, false); }
inline void free_buffer(void* memory, size_t bytes) noexcept {
  if (kPooled && bytes <= kLargestCell) {
    free_cell(memory, size_class_for(bytes), false);
  } else {
    free_large(memory);
  }
}
void* resize_buffer(void* memory, size_t old_bytes, size_t new_bytes);  // from null when old_bytes is 0

// A T that has `void traverse(Visitor)` can be part of a cycle.
template <class T>
concept Traversable = requires(T object, Visitor visitor) { object.traverse(visitor); };

template <class T>
constexpr Kind kind_of() {
  if constexpr (requires { T::kKind; }) return T::kKind;
  return Kind::Other;
}

void join_class(Object* object, Type* type);

// Makes a new, unshared object an instance of a subclass of its built-in type.
inline void become_subclass(Object* object, Type* type) {
  if (object->type == type) return;
  object->exact = Kind::Other;
  if (type->is_class) {
    join_class(object, type);
  } else {
    object->type = type;
  }
}

// A new T with one reference, its members default-initialised, and `extra` uninitialised bytes after it.
// Give it to Ref::adopt. A Traversable one must be whole before the next poll() or call.
template <class T>
[[gnu::always_inline]] inline T* allocate(Type& type, size_t extra = 0) {
  const size_t bytes = sizeof(T) + extra;
  T* object = new (allocate_cell(bytes, Traversable<T>)) T;
  object->references = 1;
  object->kind = object->exact = kind_of<T>();
  object->flags = Traversable<T> ? Object::kTracked : 0;
  object->size_class = bytes <= kLargestCell ? static_cast<uint8_t>(size_class_for(bytes)) : 0;
  object->type = &type;
  if constexpr (kind_of<T>() == Kind::Other || kind_of<T>() == Kind::Exception || kind_of<T>() == Kind::Module) {
    if (type.is_class) [[unlikely]] {
      object->exact = Kind::Other;
      join_class(object, &type);
    }
  } else {
    EML_ASSERT(!type.is_class);
  }
  return object;
}

// The bytes that an object may use, which can be more than it asked for.
inline size_t room_of(const Object* object) {
  return object->size_class != 0 ? object->size_class * kCellUnit : large_size(object);
}

// Moves an unshared, untracked object to a cell of at least `bytes`.
Object* grow_object(Object* object, size_t bytes);

// Returns an object's cell, and nothing that it holds.
inline void free_object(Object* object) noexcept {
  if (kPooled && object->size_class != 0) {
    free_cell(object, object->size_class, (object->flags & Object::kTracked) != 0);
  } else {
    free_large(object);
  }
}

// TypeSpec::dispose and TypeSpec::traverse for a T whose members look after themselves.
template <class T>
void dispose_as(Object* object) {
  static_cast<T*>(object)->~T();
}
template <class T>
void traverse_as(Object* object, Visitor visitor) {
  static_cast<T*>(object)->traverse(visitor);
}

// The `__dict__` of an object whose type has_dict. Null if it has no attributes yet, unless `create` is set.
// own_attribute() is quicker for reading one, as it needs no dict.
Dict* side_dict(Object* object, bool create);

// Keeps a value until the process ends, and returns it.
Value keep_forever(Ref value);

// Frees unreachable cycles, and returns how many objects were in them.
size_t collect_cycles();
// Tells the collector of a scarce thing, such as a descriptor, that an object has taken (1) or given back (-1).
void count_scarce_resource(int change);
// Collects at every safe point from now on.
void stress_collector();

}  // namespace eml::rt
