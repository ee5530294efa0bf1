#pragma once

#include <list>
#include <memory>
#include <string>
#include <vector>

#include "runtime/containers/dict.h"
#include "runtime/core/watchpoint.h"

// The parts of a type that are built at run time, and what may be assumed about them.
//
// Invariant: while Type::version stays the same, every name resolves to the same entry of the same class's dict, and
// that entry keeps its value unless is_varying() says otherwise.
namespace eml::rt {

struct WeakReference;

struct AttributeWatch {
  Ref name;
  Watchpoint point;
  uint32_t breaks = 0;
};

// Built at once for a class, and on first lookup for a built-in type.
struct TypeDetails {
  Ref attributes;  // a Dict
  Ref name;
  Ref qualified_name;
  Ref bases_tuple;
  Ref mro_tuple;  // empty until the class is ready
  // These two mirror the tuples.
  std::vector<Type*> bases;
  std::vector<Type*> mro;
  std::list<Type*> subclasses;
  std::list<Type*> adopters;  // classes whose own `mro()` names this one
  std::vector<std::pair<std::list<Type*>*, std::list<Type*>::iterator>> memberships;  // of such lists of other types
  WeakReference* weak_references = nullptr;  // of a built-in type, which has no side record
  std::string utf8_name;                     // what a class's TypeSpec::name views
  Type* native_base = nullptr;               // the nearest that no class statement made

  Ref slot_names;               // a Tuple of the class's own `__slots__`, mangled and sorted, or empty
  uint32_t declared_slots = 0;  // how many there are, with those of the bases
  std::vector<Shape*> shapes;   // all of them; the first stands for an object that holds no attributes
  std::vector<Shape*> roots;    // those that have no parent
  uint32_t expected_attributes = 0;
  int32_t reclaim_countdown = 0;  // see reclaim_dict()

  Ref varying;  // a Dict whose keys are the own attributes that have been overwritten, or empty
  std::vector<std::unique_ptr<AttributeWatch>> watches;
  uint64_t visit_mark = 0;  // for walks over subclasses
  bool has_made_classes = false;
  bool has_custom_mro = false;
  bool has_read_doc = false;
};

TypeDetails& build_details(Type* type);
inline TypeDetails& details_of(Type* type) { return type->details != nullptr ? *type->details : build_details(type); }
inline Dict* attributes_of(Type* type) { return details_of(type).attributes.as<Dict>(); }

// The type and all that inherit from it.
std::vector<Type*> family_of(Type* type);
// Puts a built-in type's docstring in its dict.
void read_type_doc(Type* type);

inline bool is_plain_data(Value value) {
  const TypeSpec& spec = type_of(value)->spec;
  return spec.descriptor_get == nullptr && spec.descriptor_set == nullptr;
}

// Whether the attribute that find_in_type gives can be overwritten with no new version. It is then plain data, and
// stays so: read it through its address.
bool is_varying(Type* type, Str* name);

// Fires when `name` stops meaning what it does for the type and its instances, when `__getattribute__`, `__getattr__`,
// `__setattr__` or the bases change, and when the type is freed. Nothing else about this or another class fires it.
// Null if it has fired too often to be worth assuming again. The one for `__new__` also fires when Type::first_shape or
// Type::is_abstract changes, and a TypeSpec's operation changes only with one of the special methods that it stands
// for.
Watchpoint* watch_attribute(Type* type, Str* name);

// Sets or, with an absent value, deletes an entry of a class's dict, and revokes what that makes untrue.
// False if there was nothing to delete.
bool store_class_attribute(Type* type, Str* name, Value value);
// Revokes what is assumed about one name, or with null about all names, of the type and its subclasses.
void revoke(Type* type, Str* name);
void revoke_construction(Type* type);  // fires the watch of `__new__` alone
// For the rare changes that cannot be traced to a type, such as a second `__init__` of a property.
void revoke_everything();

}  // namespace eml::rt
