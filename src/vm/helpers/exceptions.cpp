// Helpers for `raise`, `except` and `with`.
#include "runtime/core/native.h"
#include "runtime/object/exception_groups.h"
#include "runtime/object/object_model.h"
#include "vm/bytecode/helpers.h"
#include "vm/objects/traceback.h"

namespace eml::vm::helper {
namespace {

// The methods of `with`, and then those of `async with`.
Str* protocol_name(bool is_async, bool is_exit) {
  if (is_async) return is_exit ? EML_NAME("__aexit__") : EML_NAME("__aenter__");
  return is_exit ? EML_NAME("__exit__") : EML_NAME("__enter__");
}

rt::Failure raise_not_a_manager(Value manager, bool is_async, Str* missed) {
  Type* type = rt::type_of(manager);
  const bool has_other = rt::find_in_type(type, protocol_name(!is_async, false)) != nullptr &&
                         rt::find_in_type(type, protocol_name(!is_async, true)) != nullptr;
  const char* advice =
      is_async ? " but it supports the context manager protocol. Did you mean to use 'with'?"
               : " but it supports the asynchronous context manager protocol. Did you mean to use 'async with'?";
  return raise(rt::type_error, {"'", rt::qualified_type_name(manager), "' object does not support the ",
                                is_async ? "asynchronous " : "", "context manager protocol (missed ", missed,
                                " method)", has_other ? advice : ""});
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

Ref split_group(const Args& arguments) {
  const rt::GroupParts parts = EML_TRY(rt::split_for_except_star(arguments[0], arguments[1]));
  // A group that was made here for a lone exception starts its history at this clause.
  if (!parts.match->is_none() && !rt::is_instance(arguments[0], rt::base_exception_group)) {
    rt::restore_exception(parts.match);
    add_traceback(visible_frame());
    rt::take_exception();
  }
  return rt::make_tuple({parts.rest, parts.match});
}

Ref merge_group(const Args& arguments) { return rt::merge_after_except_star(arguments[0], arguments[1]); }

Ref exception_class(const Args& arguments) { return rt::find_exception_type(arguments[0].as<Str>()->bytes()); }

Ref bind_exit(const Args& arguments) {
  Str* name = protocol_name(arguments[1].is_true(), true);
  Ref method = EML_TRY(rt::find_special(arguments[0], name));
  return method->is_exhausted() ? raise_not_a_manager(arguments[0], arguments[1].is_true(), name) : method;
}

Ref enter(const Args& arguments) {
  Str* name = protocol_name(arguments[1].is_true(), false);
  const Value* method = rt::find_in_type(rt::type_of(arguments[0]), name);
  return method != nullptr ? rt::call_attribute(*method, arguments[0], {})
                           : raise_not_a_manager(arguments[0], arguments[1].is_true(), name);
}

Ref exit(const Args& arguments) {
  const Value exception = arguments[1];
  if (exception.is_none()) return rt::call(arguments[0], {exception, exception, exception});
  return rt::call(arguments[0],
                  {rt::type_of(exception), exception, rt::or_none(exception.as<rt::Exception>()->traceback)});
}

}  // namespace eml::vm::helper
