#pragma once

#include <span>

#include "runtime/object/type.h"

// Hidden classes. Objects of one class that gained the same attributes in the same order share a Shape.
//
// Invariant: a shape decides the object's class, which attributes the object has itself, and where each one is.
// `key` also stands for all that the class and its bases define: it changes when they do, and is never used again.
namespace eml::rt {

struct NameTable;

// Its memory always stays a Shape, so `shape->key == key` tells whether a remembered pointer still means the same.
struct Shape {
  static constexpr uint32_t kNowhere = UINT32_MAX;

  uint64_t key = 0;
  Type* type = nullptr;  // which owns the shape
  // An object's slots hold the values of `__slots__` (absent when unset), then its other attributes in the order
  // of their coming. If those do not fit, the last slot holds a spill: a hidden Tuple with the rest.
  uint32_t capacity = 0;
  uint32_t declared = 0;
  uint32_t count = 0;  // of the other attributes
  // The other attributes are in a Dict instead, in slot `declared`. The shape then says nothing about them.
  bool is_dictionary = false;
  Shape* parent = nullptr;  // without the last attribute
  Shape* first_child = nullptr;
  Shape* next_sibling = nullptr;
  NameTable* names = nullptr;  // shared along a chain of shapes, each of which sees the first `count`

  bool has_spill() const { return declared + count > capacity; }
  // A position is a slot's index. From this one on, it is this much more than an index in the spill.
  uint32_t first_spilled() const { return has_spill() ? capacity - 1 : capacity; }
  // The position of an attribute that is not in `__slots__`, or kNowhere.
  uint32_t find(Str* name) const;
  Str* name_at(uint32_t index) const;  // below `count`
};

// What holds an object's own attributes: part of an Instance, or kept beside any other object (heap/side_records.h).
struct Attributes {
  Shape* shape;

  Value* slots() { return reinterpret_cast<Value*>(this + 1); }
  std::span<Value> all_slots() { return {slots(), shape->capacity}; }
};

// The shape of a new object of this type, which has no attributes and room for as many as its kin have had.
Shape* first_shape(Type* type);
// The shape with no attributes and this many slots.
Shape* empty_shape(Type* type, uint32_t capacity);
Shape* dictionary_shape(const Shape* shape);
// The shape after adding a name that `shape` lacks. Null where names are too many or too various to be worth shapes.
Shape* shape_with(Shape* shape, Str* name);

// Makes later objects of the type large enough for this many attributes, within reason.
void expect_attributes(Type* type, size_t count);
// Gives the type a new version, and each of its shapes a new key.
void renew_keys(Type* type);
void free_shapes(Type* type);

}  // namespace eml::rt
