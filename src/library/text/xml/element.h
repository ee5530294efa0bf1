#pragma once

#include "runtime/core/prelude.h"

// The tree of `_elementtree`.
namespace eml::rt::xml {

struct Element : Object {
  Ref tag = none();
  Ref text = none();
  Ref tail = none();
  Ref attributes;  // a Dict, or empty until there are any or someone asks
  Ref children;    // a List of Elements, which no program sees; likewise

  // These hold only until the program's code runs.
  std::span<const Value> items() const {
    return children->is<List>() ? children.as<List>()->span() : std::span<const Value>();
  }
  List* child_list() { return (children ? children : children = make_list()).as<List>(); }
  Dict* attribute_dict() { return (attributes ? attributes : attributes = make_dict()).as<Dict>(); }
  void traverse(Visitor visitor) {
    for (Ref* part : {&tag, &text, &tail, &attributes, &children}) visitor(*part);
  }
};

extern constinit Type element_type;

// It keeps `attributes`, which may be empty.
Ref make_element(Value tag, Ref attributes);
Status check_child(Value child);
Ref make_sub_element(const Args& arguments);

// element_search.cpp: methods of Element
Ref find_first(const Args& arguments);
Ref find_text(const Args& arguments);
Ref find_every(const Args& arguments);
Ref iterate_found(const Args& arguments);
Ref iterate_elements(const Args& arguments);
Ref iterate_texts(const Args& arguments);

}  // namespace eml::rt::xml
