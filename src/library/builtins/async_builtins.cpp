// aiter and anext.
#include "library/builtins/frames_functions.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"
#include "vm/objects/generator.h"

namespace eml::rt {
namespace {

// What `anext(iterator, default)` gives: it waits as the iterator's awaitable does, and turns its end into the default.
struct NextOrDefault : Object {
  Ref awaitable;
  Ref iterator;  // the awaitable's, once it is needed
  Ref fallback;

  void traverse(Visitor visitor) {
    for (Ref* part : {&awaitable, &iterator, &fallback}) visitor(*part);
  }
};

Ref forward(Value self, Str* method, const Args& arguments) {
  auto* next = self.as<NextOrDefault>();
  if (!next->iterator) next->iterator = EML_TRY(vm::awaitable_iterator(next->awaitable));
  if (type_of(next->iterator) == &vm::coroutine_type)
    next->iterator = EML_TRY(call_method(next->iterator, EML_NAME("__await__"), {}));
  Ref result = call(EML_TRY(get_attribute(next->iterator, method)), arguments);
  if (result || !catch_exception(*find_exception_type("StopAsyncIteration"))) return result;
  return raise_with(stop_iteration, next->fallback);
}

constexpr MethodDef kMethods[] = {
    {"__await__", [](const Args& arguments) -> Ref { return arguments[0]; }, Convention::NoArguments},
    of_one("send",
           [](const Args& arguments) { return forward(arguments[0], EML_NAME("send"), arguments.after_first()); }),
    {"throw", [](const Args& arguments) { return forward(arguments[0], EML_NAME("throw"), arguments.after_first()); },
     Convention::Positional, 1, 3},
    {"close", [](const Args& arguments) { return forward(arguments[0], EML_NAME("close"), {}); },
     Convention::NoArguments},
};

constinit Type next_or_default_type{iterator_spec<NextOrDefault>(
    "anext_awaitable", [](Value self) { return forward(self, EML_NAME("__next__"), {}); }, nullptr,
    table_of<kMethods>)};

}  // namespace

Ref builtin_aiter(const Args& arguments) {
  const Value* method = find_in_type(type_of(arguments[0]), EML_NAME("__aiter__"));
  if (method == nullptr) return raise(type_error, {"'", type_name(arguments[0]), "' object is not an async iterable"});
  Ref iterator = EML_TRY(call_attribute(*method, arguments[0], {}));
  if (find_in_type(type_of(iterator), EML_NAME("__anext__")) != nullptr) return iterator;
  return raise(type_error, {"aiter() returned not an async iterator of type '", type_name(iterator), "'"});
}

Ref builtin_anext(const Args& arguments) {
  const Value* method = find_in_type(type_of(arguments[0]), EML_NAME("__anext__"));
  if (method == nullptr) return raise(type_error, {"'", type_name(arguments[0]), "' object is not an async iterator"});
  Ref awaitable = EML_TRY(call_attribute(*method, arguments[0], {}));
  if (arguments.count == 1) return awaitable;
  auto* next = allocate<NextOrDefault>(next_or_default_type);
  next->awaitable = std::move(awaitable);
  next->fallback = arguments[1];
  return Ref::adopt(next);
}

}  // namespace eml::rt
