#pragma once

#include "runtime/bytes/buffer.h"

// What the files that make up memoryview and the buffer protocol share.
namespace eml::rt {

// One borrowing of an object's memory, which the views that are cut from one another share.
struct Lease : Object {
  Buffer buffer;

  void traverse(Visitor visitor) { buffer.traverse(visitor); }
};

// The shape and then the strides follow it in its cell. Its view always has both.
struct MemoryView : Object {
  Ref lease;  // empty once released
  BufferView view;
  size_t exports = 0;
  int64_t hash = -1;

  int64_t* shape() { return reinterpret_cast<int64_t*>(this + 1); }
  int64_t* strides() { return shape() + view.dimensions; }
  Value owner() const { return lease->is_object() ? lease.as<Lease>()->buffer.owner() : Value::absent(); }
  void traverse(Visitor visitor) { visitor(lease); }
};

inline bool is_memoryview(Value value) { return type_of(value) == &memoryview_type; }
// It fails if the memoryview has been released.
Result<MemoryView*> open_view(Value self);
// Another view of the same memory. With other `dimensions`, the caller sets the shape and strides.
Ref derive_view(Value lease, const BufferView& view, int dimensions);
Ref make_memoryview(Buffer buffer);
Status release_view(MemoryView* self);

// In memoryview_items.cpp.
Ref view_get_item(Value self, Value key);
Status view_set_item(Value self, Value key, Value value);
Ref view_to_list(const Args& arguments);
Ref compare_views(CompareOp op, Value self, Value other);
// "B" for "@B".
inline std::string_view bare_format(std::string_view format) { return format.substr(format.starts_with('@') ? 1 : 0); }

}  // namespace eml::rt
