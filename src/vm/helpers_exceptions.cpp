// Helpers for `raise`, `except` and `with`.
#include "runtime/native.h"
#include "vm/helpers.h"

namespace eml::vm::helper {
namespace {

Ref manager_method(Value manager, Str* name) {
  Ref method = EML_TRY(rt::find_special(manager, name));
  if (!method->is_exhausted()) return method;
  return raise(rt::type_error, {"'", rt::type_name(manager),
                                "' object does not support the context manager protocol (missed ", name, " method)"});
}

}  // namespace

Ref with_cause(const Args& arguments) {
  Ref result = EML_TRY(rt::exception_from(arguments[0], "exceptions"));
  auto* exception = result.as<rt::Exception>();
  exception->cause = arguments[1].is_none() ? Ref() : EML_TRY(rt::exception_from(arguments[1], "exception causes"));
  exception->suppress_context = true;
  return result;
}

Ref handled(const Args& /*arguments*/) {
  const Value exception = rt::handled_exception();
  return exception.is_absent() ? raise(rt::runtime_error, {"No active exception to reraise"}) : Ref(exception);
}

Ref swap_handled(const Args& arguments) {
  const Value next = arguments[0].is_none() ? Value::absent() : retain(arguments[0]);
  return rt::or_none(Ref::adopt(std::exchange(state.handled->exception, next)));
}

Ref exception_matches(const Args& arguments) {
  return rt::make_bool(EML_TRY(rt::exception_matches(arguments[0], arguments[1])));
}

Ref bind_exit(const Args& arguments) { return manager_method(arguments[0], EML_NAME("__exit__")); }

Ref enter(const Args& arguments) { return rt::call(EML_TRY(manager_method(arguments[0], EML_NAME("__enter__"))), {}); }

Ref exit(const Args& arguments) {
  const Value exception = arguments[1];
  if (exception.is_none()) return rt::call(arguments[0], {exception, exception, exception});
  return rt::call(arguments[0],
                  {rt::type_of(exception), exception, rt::or_none(exception.as<rt::Exception>()->traceback)});
}

}  // namespace eml::vm::helper
