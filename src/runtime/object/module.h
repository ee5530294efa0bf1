#pragma once

#include <string>

#include "runtime/containers/dict.h"

namespace eml::rt {

struct Module : Object {
  static constexpr Kind kKind = Kind::Module;
  Ref dict;  // never replaced

  Dict* variables() const { return dict.as<Dict>(); }
  void traverse(Visitor visitor) { visitor(dict); }
};

extern constinit Type module_type;

// With `__name__`, and with `__doc__`, `__package__`, `__loader__` and `__spec__` set to None.
Ref make_module(Str* name);
// A variable, borrowed; absent if there is none.
Value module_value(const Module* module, Str* name);
// Its `__name__` as UTF-8, or "?".
std::string module_name_text(const Module* module);

}  // namespace eml::rt
