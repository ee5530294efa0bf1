// Helpers for `yield from`, `await` and `async for`.
#include "runtime/core/native.h"
#include "runtime/object/object_model.h"
#include "vm/bytecode/helpers.h"
#include "vm/objects/generator.h"

namespace eml::vm {
namespace {

bool is_coroutine(Value value) {
  return value.is<Generator>() && value.as<Generator>()->code.as<Code>()->has(kCoroutine | kIterableCoroutine);
}

bool has_method(Value value, Str* name) { return rt::find_in_type(rt::type_of(value), name) != nullptr; }

Ref call_special(Value value, Str* name) {
  return rt::call_attribute(*rt::find_in_type(rt::type_of(value), name), value, {});
}

}  // namespace

Ref awaitable_iterator(Value value) {
  if (is_coroutine(value)) return value;
  if (!has_method(value, EML_NAME("__await__")))
    return raise(rt::type_error, {"'", rt::type_name(value), "' object can't be awaited"});
  Ref iterator = EML_TRY(call_special(value, EML_NAME("__await__")));
  if (is_coroutine(iterator)) return raise(rt::type_error, {"__await__() returned a coroutine"});
  if (rt::type_of(iterator)->spec.next != nullptr) return iterator;
  return raise(rt::type_error, {"__await__() returned non-iterator of type '", rt::type_name(iterator), "'"});
}

Ref helper::yield_from_source(const Args& arguments) {
  const Value source = arguments[0];
  if (rt::type_of(source) != &coroutine_type) return rt::iterate(source);
  if (state.frame->code->has(kIterableCoroutine)) return source;
  return raise(rt::type_error, {"cannot 'yield from' a coroutine object in a non-coroutine generator"});
}

Ref helper::awaitable(const Args& arguments) {
  const Value value = arguments[0];
  if (rt::type_of(value) == &coroutine_type) [[likely]] {
    if (value.as<Generator>()->delegate().is_absent()) return value;
    return raise(rt::runtime_error, {"coroutine is being awaited already"});
  }
  const auto role = static_cast<AwaitRole>(arguments[1].as_small());
  if (role == AwaitRole::Await || is_coroutine(value) || has_method(value, EML_NAME("__await__")))
    return awaitable_iterator(value);
  return raise(rt::type_error,
               {"'async with' received an object from ", role == AwaitRole::Enter ? "__aenter__" : "__aexit__",
                " that does not implement __await__: ", rt::type_name(value)});
}

Ref helper::async_iterate(const Args& arguments) {
  if (!has_method(arguments[0], EML_NAME("__aiter__")))
    return raise(rt::type_error,
                 {"'async for' requires an object with __aiter__ method, got ", rt::type_name(arguments[0])});
  Ref iterator = EML_TRY(call_special(arguments[0], EML_NAME("__aiter__")));
  if (has_method(iterator, EML_NAME("__anext__"))) return iterator;
  return raise(rt::type_error, {"'async for' received an object from __aiter__ that does not implement __anext__: ",
                                rt::type_name(iterator)});
}

Ref helper::async_next(const Args& arguments) {
  if (rt::type_of(arguments[0]) == &async_generator_type)
    return make_async_send(arguments[0].as<Generator>(), Value::none());
  if (!has_method(arguments[0], EML_NAME("__anext__")))
    return raise(rt::type_error,
                 {"'async for' requires an iterator with __anext__ method, got ", rt::type_name(arguments[0])});
  const Ref next = EML_TRY(call_special(arguments[0], EML_NAME("__anext__")));
  Ref iterator = awaitable_iterator(next);
  if (iterator || rt::is_fatal(state.exception)) return iterator;
  return raise_from_pending(rt::type_error,
                            {"'async for' received an invalid object from __anext__: ", rt::type_name(next)});
}

}  // namespace eml::vm
