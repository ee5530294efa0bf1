#pragma once

#include <vector>

#include "runtime/heap/heap.h"

namespace eml::rt {

// A `weakref.ref` or a proxy. Those to one object form a list: the shared reference without a callback, the shared
// proxy, and then the others, newest first.
struct WeakReference : Object {
  Object* referent = nullptr;  // null once cleared
  Ref callback;
  WeakReference* previous = nullptr;
  WeakReference* next = nullptr;
  int64_t hash = -1;

  WeakReference() = default;
  WeakReference(const WeakReference&) = delete;
  WeakReference& operator=(const WeakReference&) = delete;
  ~WeakReference() { clear(); }

  // Borrowed, or absent if it has died.
  Value target() const { return referent != nullptr && referent->references != 0 ? Value(referent) : Value::absent(); }
  void clear() noexcept;
  void traverse(Visitor visitor) { visitor(callback); }
};

extern constinit Type weak_reference_type, weak_proxy_type, weak_callable_proxy_type;

bool can_be_weakly_referenced(Value value);
// weakref.ref(value, callback) and weakref.proxy(value, callback). The callback may be absent or None.
Ref make_weak_reference(Value value, Value callback = Value::absent());
Ref make_weak_proxy(Value value, Value callback = Value::absent());
WeakReference* first_weak_reference(Value value);  // or null

// Clears the references to a dying object, and then calls their callbacks.
void clear_weak_references(Object* object) noexcept;
void call_weak_callback(WeakReference* reference) noexcept;

}  // namespace eml::rt
