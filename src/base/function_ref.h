#pragma once

#include <type_traits>
#include <utility>

namespace eml {

// A callable that is borrowed, so only good as a parameter. It stands in for std::function, whose header is heavy.
template <class Signature>
class FunctionRef;

template <class Result, class... Parameters>
class FunctionRef<Result(Parameters...)> {
 public:
  template <class Callable>
    requires(!std::is_same_v<Callable, FunctionRef> && std::is_invocable_r_v<Result, const Callable&, Parameters...>)
  FunctionRef(const Callable& callable)
      : callable_(&callable), invoke_([](const void* erased, Parameters... arguments) -> Result {
          return (*static_cast<const Callable*>(erased))(std::forward<Parameters>(arguments)...);
        }) {}

  Result operator()(Parameters... arguments) const {
    return invoke_(callable_, std::forward<Parameters>(arguments)...);
  }

 private:
  const void* callable_;
  Result (*invoke_)(const void*, Parameters...);
};

}  // namespace eml
