#pragma once

#include <string>

#include "runtime/object/type.h"

// What generic aliases and unions share.
namespace eml::rt {

// Appends how a type argument is shown: "int", "None", "..." or "mod.Class".
Status append_type_argument(std::string& out, Value argument);
// A Tuple of the type variables in a Tuple of arguments.
Ref parameters_in(Value arguments);
// The Tuple of arguments after `form[item]` has given its parameters their values.
Ref substitute_parameters(Value form, Value arguments, Value parameters, Value item);

}  // namespace eml::rt
