#pragma once

#include "runtime/core/native.h"
#include "runtime/numbers/numbers.h"

// Aids for the methods that containers and iterators offer to pickle, copy, operator.length_hint and sys.getsizeof.
namespace eml::rt {

constexpr MethodDef reduce_method(NativeFunction function) { return {"__reduce__", function, Convention::NoArguments}; }
constexpr MethodDef setstate_method(NativeFunction function) { return of_one("__setstate__", function); }
constexpr MethodDef length_hint_method(NativeFunction function) {
  return {"__length_hint__", function, Convention::NoArguments};
}
template <size_t (*Bytes)(Value self)>
constexpr MethodDef sizeof_method() {
  return {"__sizeof__", [](const Args& arguments) { return make_int(static_cast<int64_t>(Bytes(arguments[0]))); },
          Convention::NoArguments};
}

// (iter, (source,), position), without the position if it is absent. `builtin` may be "reversed" instead.
Ref reduce_iterator(const Ref& source, const Ref& position = {}, std::string_view builtin = "iter");
// (type(self), arguments)
Ref reduce_to_call(Value self, std::initializer_list<Value> arguments);
// The argument of an iterator's __setstate__.
Result<int64_t> to_position(Value state);

// operator.length_hint
Result<int64_t> length_hint_of(Value value, int64_t fallback);

}  // namespace eml::rt
