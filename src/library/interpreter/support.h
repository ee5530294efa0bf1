#pragma once

#include "runtime/core/operations.h"

namespace eml::rt {

// Calls a function of embedded/modules/_eml_support.eml, which holds what is seldom used.
inline Ref call_support(std::string_view name, const Args& arguments) {
  return call(EML_TRY(import_attribute("_eml_support", name)), arguments);
}
inline Ref call_support(std::string_view name, std::initializer_list<Value> arguments) {
  return call_support(name, Args{arguments.begin(), arguments.size()});
}

}  // namespace eml::rt
