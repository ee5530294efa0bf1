#include "runtime/object/shape.h"

#include <algorithm>

#include "runtime/containers/sequences.h"
#include "runtime/object/objects.h"
#include "runtime/object/type_details.h"
#include "runtime/strings/str.h"

namespace eml::rt {

// Names in the order of their coming, with an open-addressed index of their positions plus one.
struct NameTable {
  std::vector<Ref> names;
  std::vector<uint8_t> index;
  const Shape* owner = nullptr;
};

namespace {

// Objects that go beyond these are being used as dicts, and get one.
constexpr uint32_t kMostAttributes = 200;
constexpr size_t kMostChildren = 64;
constexpr size_t kMostShapes = 4096;
// One unusual object must not make all later ones huge.
constexpr size_t kMostLearntSlots = 29;
constexpr size_t kMostCellSlots = (kLargestCell - sizeof(Instance)) / sizeof(Value);

constinit uint64_t last_key = 0;
constinit Shape* unused_shapes = nullptr;

// Keys are even, so that a class as a receiver can have the odd one after its version.
uint64_t fresh_key() { return last_key += 2; }

Shape* add_shape(const Shape& pattern) {
  std::vector<Shape*>& shapes = pattern.type->details->shapes;
  if (shapes.size() == shapes.capacity()) shapes.reserve(shapes.size() * 2 + 2);
  Shape* shape = unused_shapes != nullptr ? std::exchange(unused_shapes, unused_shapes->next_sibling) : new Shape;
  *shape = pattern;
  shape->key = fresh_key();
  shapes.push_back(shape);
  return shape;
}

Shape* root_shape(Type* type, uint32_t capacity, bool is_dictionary) {
  TypeDetails& details = details_of(type);
  for (Shape* root : details.roots) {
    if (root->capacity == capacity && root->is_dictionary == is_dictionary) return root;
  }
  Shape* root = add_shape(
      {.type = type, .capacity = capacity, .declared = details.declared_slots, .is_dictionary = is_dictionary});
  return details.roots.emplace_back(root);
}

void index_name(NameTable& table, size_t position) {
  size_t probe = hash_str(table.names[position].as<Str>());
  while (table.index[probe & (table.index.size() - 1)] != 0) ++probe;
  table.index[probe & (table.index.size() - 1)] = static_cast<uint8_t>(position + 1);
}

void add_name(NameTable& table, Str* name) {
  if (table.index.size() < (table.names.size() + 1) * 2) {
    table.index.assign(std::bit_ceil((table.names.size() + 1) * 4), 0);
    for (size_t i = 0; i < table.names.size(); ++i) index_name(table, i);
  }
  table.names.emplace_back(name);
  index_name(table, table.names.size() - 1);
}

bool is_same_name(Str* known, Str* name) {
  return known == name || (known->cached_hash == name->cached_hash && str_equal(known, name));
}

// Fills the cell, and leaves a slot for a spill or a dict.
uint32_t capacity_for(Type* type) {
  const TypeDetails& details = details_of(type);
  size_t slots = details.declared_slots;
  if (type->spec.has_dict) {
    slots = std::max(slots + 1, std::min(slots + details.expected_attributes, kMostCellSlots));
  }
  return static_cast<uint32_t>(slots | 1);
}

}  // namespace

uint32_t Shape::find(Str* name) const {
  if (count == 0) return kNowhere;
  const size_t mask = names->index.size() - 1;
  for (size_t probe = hash_str(name); names->index[probe & mask] != 0; ++probe) {
    const uint32_t index = names->index[probe & mask] - 1U;
    if (is_same_name(name_at(index), name)) return index < count ? declared + index : kNowhere;
  }
  return kNowhere;
}

Str* Shape::name_at(uint32_t index) const { return names->names[index].as<Str>(); }

Shape* first_shape(Type* type) {
  if (type->first_shape == nullptr) type->first_shape = empty_shape(type, capacity_for(type));
  return type->first_shape;
}

Shape* empty_shape(Type* type, uint32_t capacity) { return root_shape(type, capacity, false); }
Shape* dictionary_shape(const Shape* shape) { return root_shape(shape->type, shape->capacity, true); }

Shape* shape_with(Shape* shape, Str* name) {
  EML_ASSERT(!shape->is_dictionary && shape->capacity > shape->declared && shape->find(name) == Shape::kNowhere);
  hash_str(name);
  size_t children = 0;
  for (Shape* child = shape->first_child; child != nullptr; child = child->next_sibling, ++children) {
    if (is_same_name(child->name_at(shape->count), name)) return child;
  }
  Type* type = shape->type;
  if (name->exact != Kind::Str || shape->count == kMostAttributes || children == kMostChildren ||
      type->details->shapes.size() >= kMostShapes) {
    return nullptr;
  }
  std::unique_ptr<NameTable> own;
  if (shape->names == nullptr || shape->names->names.size() != shape->count) {
    own = std::make_unique<NameTable>();
    for (uint32_t i = 0; i < shape->count; ++i) add_name(*own, shape->name_at(i));
  }
  NameTable* table = own ? own.get() : shape->names;
  add_name(*table, name);
  Shape* child = add_shape({.type = type,
                            .capacity = shape->capacity,
                            .declared = shape->declared,
                            .count = shape->count + 1,
                            .parent = shape,
                            .next_sibling = shape->first_child,
                            .names = table});
  if (own) own.release()->owner = child;
  shape->first_child = child;
  if (child->has_spill()) expect_attributes(type, std::min<size_t>(child->count, kMostLearntSlots));
  return child;
}

void expect_attributes(Type* type, size_t count) {
  TypeDetails& details = details_of(type);
  if (count <= details.expected_attributes) return;
  details.expected_attributes = static_cast<uint32_t>(std::min(count, kMostCellSlots));
  if (type->first_shape == nullptr || type->first_shape->capacity == capacity_for(type)) return;
  type->first_shape = nullptr;
  revoke_construction(type);
}

void renew_keys(Type* type) {
  std::vector<Shape*>& shapes = type->details->shapes;
  if (shapes.empty()) add_shape({.type = type});
  for (Shape* shape : shapes) shape->key = fresh_key();
  type->version = shapes.front()->key;
}

void free_shapes(Type* type) {
  // Backwards, as the owner of a table comes before all others that use it.
  for (std::vector<Shape*>& shapes = type->details->shapes; !shapes.empty(); shapes.pop_back()) {
    Shape* shape = shapes.back();
    if (shape->names != nullptr && shape->names->owner == shape) delete shape->names;
    *shape = {.next_sibling = unused_shapes};
    unused_shapes = shape;
  }
}

}  // namespace eml::rt
