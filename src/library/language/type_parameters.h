#pragma once

#include "runtime/core/native.h"

// TypeVar, ParamSpec and TypeVarTuple, and what type aliases share with them.
namespace eml::rt {

// A value that is either given, or computed by a function when it is first asked for.
struct LazyValue {
  Ref value;
  Ref evaluate;

  Ref get();  // Value::exhausted() if there is neither
  // What an `evaluate_*` attribute gives: a function of an annotation format, or None.
  Ref evaluator() const;
  void traverse(Visitor visitor) {
    visitor(value);
    visitor(evaluate);
  }
};

extern constinit Type type_var_type, param_spec_type, type_var_tuple_type, param_spec_args_type, param_spec_kwargs_type;

// typing.NoDefault
Value no_default();
bool is_type_parameter(Value value);
// The `__name__` of the module whose code is running, or None.
Ref calling_module_name();
// Calls a function of `typing`, which holds the logic that is not ours to repeat.
Ref call_typing(std::string_view function, const Args& arguments);
// `typing.Unpack[value]`
Ref unpacked(Value value);
// The tuple `parameters`, with each TypeVarTuple unpacked.
Ref with_variadics_unpacked(Value parameters);

// What the syntax `[T: bound = default]` runs.
Ref declare_type_var(const Args& arguments);
Ref declare_param_spec(const Args& arguments);
Ref declare_type_var_tuple(const Args& arguments);
Ref declare_default(const Args& arguments);

}  // namespace eml::rt
