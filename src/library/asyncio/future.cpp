#include "library/asyncio/future.h"

#include <algorithm>

#include "runtime/containers/containers.h"
#include "runtime/containers/set.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

using Stage = Future::Stage;

Future* future_of(const Args& arguments) { return arguments[0].as<Future>(); }

// As a new List of pairs.
Ref callbacks_of(const Future* future) {
  Ref all = make_list();
  if (future->callback) list_append(all.as<List>(), make_pair(future->callback, future->callback_context));
  if (future->later_callbacks) EML_TRY(list_extend(all.as<List>(), future->later_callbacks));
  return all;
}

Status initialize_future(Value self, const Args& arguments) {
  return self.as<Future>()->start(EML_TRY(parse_arguments(arguments, {"Future", 0, 0}, {"loop"}))[0]);
}

Ref get_result(const Args& arguments) {
  if (!future_of(arguments)->loop) return raise_invalid_state({"Future object is not initialized."});
  return future_of(arguments)->outcome();
}

Ref get_exception(const Args& arguments) {
  Future* future = future_of(arguments);
  if (!future->loop) return raise_invalid_state({"Future object is not initialized."});
  if (future->stage == Stage::Cancelled) return future->outcome();
  if (!future->is_done()) return raise_invalid_state({"Exception is not set."});
  future->is_unretrieved = false;
  return or_none(future->exception);
}

Ref set_result(const Args& arguments) {
  return none_after(EML_TRY(started_future(arguments[0]))->finish(arguments[1]));
}
Ref set_exception(const Args& arguments) {
  return none_after(EML_TRY(started_future(arguments[0]))->fail(arguments[1]));
}

Ref add_done_callback(const Args& arguments) {
  const auto [function, context] =
      EML_TRY(parse_arguments(arguments.after_first(), {"add_done_callback", 1, 1}, {"", "context"}));
  Future* future = EML_TRY(started_future(arguments[0]));
  return none_after(
      future->add_callback(function, is_absent_or_none(context) ? EML_TRY(copy_context()) : Ref(context)));
}

Ref remove_done_callback(const Args& arguments) {
  Future* future = EML_TRY(started_future(arguments[0]));
  const Ref all = EML_TRY(callbacks_of(future));
  std::vector<Value> doomed;
  for (const Value pair : all.as<List>()->span()) {
    const Value function = pair.as<Tuple>()->items()[0];
    if (EML_TRY(same_or_equal(function, arguments[1]))) doomed.push_back(function);
  }
  if (doomed.empty()) return make_int(0);
  // Comparing may have changed them.
  const Ref now = EML_TRY(callbacks_of(future));
  future->callback = future->callback_context = future->later_callbacks = {};
  int64_t removed = 0;
  for (const Value pair : now.as<List>()->span()) {
    const Value* parts = pair.as<Tuple>()->items();
    if (std::find(doomed.begin(), doomed.end(), parts[0]) != doomed.end()) {
      ++removed;
    } else {
      EML_TRY(future->add_callback(parts[0], parts[1]));
    }
  }
  return make_int(removed);
}

Ref cancel(const Args& arguments) {
  const auto [message] = EML_TRY(parse_arguments(arguments.after_first(), {"cancel"}, {"msg"}));
  return make_bool(EML_TRY(EML_TRY(started_future(arguments[0]))->cancel(message)));
}

Ref get_loop(const Args& arguments) { return EML_TRY(started_future(arguments[0]))->loop; }

constexpr auto kNone = Convention::NoArguments;

constexpr MethodDef kMethods[] = {
    {"result", get_result, kNone},
    {"exception", get_exception, kNone},
    of_one("set_result", set_result),
    of_one("set_exception", set_exception),
    {"add_done_callback", add_done_callback},
    of_one("remove_done_callback", remove_done_callback),
    {"cancel", cancel},
    {"cancelled", [](const Args& arguments) { return make_bool(future_of(arguments)->stage == Stage::Cancelled); },
     kNone},
    {"done", [](const Args& arguments) { return make_bool(future_of(arguments)->is_done()); }, kNone},
    {"get_loop", get_loop, kNone},
    {"_make_cancelled_error", [](const Args& arguments) { return future_of(arguments)->make_cancellation(); }, kNone},
    {"__await__", [](const Args& arguments) { return iterate_future(arguments[0]); }, kNone},
    kClassGetItem,
};

Status check_assigned(Value value) {
  if (value.is_absent()) return raise(attribute_error, {"cannot delete attribute"});
  return Ok{};
}

template <Ref Future::* Member>
Ref get_when_started(Value self) {
  return or_none(EML_TRY(started_future(self))->*Member);
}

Ref get_stage(Value self) {
  const Stage stage = EML_TRY(started_future(self))->stage;
  if (stage == Stage::Pending) return EML_NAME("PENDING");
  return stage == Stage::Cancelled ? EML_NAME("CANCELLED") : EML_NAME("FINISHED");
}

Ref get_callbacks(Value self) {
  return EML_TRY(started_future(self))->callback ? callbacks_of(self.as<Future>()) : none();
}

Status set_blocking(Value self, Value value) {
  EML_TRY(started_future(self));
  EML_TRY(check_assigned(value));
  self.as<Future>()->is_blocking = EML_TRY(is_truthy(value));
  return Ok{};
}

Ref get_unretrieved(Value self) { return make_bool(EML_TRY(started_future(self))->is_unretrieved); }

Status set_unretrieved(Value self, Value value) {
  EML_TRY(check_assigned(value));
  if (EML_TRY(is_truthy(value))) return raise(value_error, {"_log_traceback can only be set to False"});
  self.as<Future>()->is_unretrieved = false;
  return Ok{};
}

Status set_cancel_message(Value self, Value value) {
  EML_TRY(check_assigned(value));
  return set_member_of<&Future::cancel_message>(self, value);
}

Ref get_waiters(Value self) {
  const auto* future = self.as<Future>();
  if (!future->waiter && !future->other_waiters) return none();
  const Ref all = future->other_waiters ? EML_TRY(list_from(future->other_waiters)) : make_list();
  if (future->waiter) list_append(all.as<List>(), future->waiter);
  return call(&frozenset_type, {all});
}

constexpr PropertyDef kProperties[] = {
    {"_state", get_stage},
    {"_loop", get_member_of<&Future::loop>},
    {"_callbacks", get_callbacks},
    {"_result", get_when_started<&Future::result>},
    {"_exception", get_when_started<&Future::exception>},
    {"_source_traceback", get_member_of<&Future::origin>},
    {"_asyncio_future_blocking", [](Value self) { return make_bool(self.as<Future>()->is_blocking); }, set_blocking},
    {"_log_traceback", get_unretrieved, set_unretrieved},
    {"_cancel_message", get_member_of<&Future::cancel_message>, set_cancel_message},
    {"_asyncio_awaited_by", get_waiters},
};

Ref future_repr(Value self) {
  EML_TRY(started_future(self));
  return call(EML_TRY(import_attribute("asyncio.base_futures", "_future_repr")), {self});
}

struct Awaiting : Object {
  Ref future;  // empty once it is closed

  void traverse(Visitor visitor) { visitor(future); }
};

Ref next_wait(Value self) {
  Ref held = self.as<Awaiting>()->future;
  if (!held->is_object()) return exhausted();
  auto* future = held.as<Future>();
  if (!future->is_done()) {
    if (std::exchange(future->is_blocking, true)) return raise(runtime_error, {"await wasn't used with future"});
    return held;
  }
  const Ref result = EML_TRY(future->outcome());
  return result->is_none() ? exhausted() : raise_with(stop_iteration, result);
}

Ref throw_into_wait(const Args& arguments) {
  if (arguments.count > 2) {
    EML_TRY(warn("DeprecationWarning",
                 {"the (type, exc, tb) signature of throw() is deprecated, use the single-arg signature instead."}));
  }
  const Value traceback = arguments.optional(3);
  if (!is_absent_or_none(traceback) && type_name(traceback) != "traceback")
    return raise(type_error, {"throw() third argument must be a traceback"});
  const Value value = arguments.optional(2);
  Ref error = arguments[1];
  if (!is_absent_or_none(value)) {
    if (!error->is<Type>()) return raise(type_error, {"instance exception may not have a separate value"});
    error = is_instance(value, *error.as<Type>()) ? Ref(value) : EML_TRY(call(error, {value}));
  }
  error = EML_TRY(exception_from(error, "exceptions"));
  if (!is_absent_or_none(traceback)) error.as<Exception>()->traceback = traceback;
  arguments[0].as<Awaiting>()->future = {};
  return restore_exception(std::move(error));
}

constexpr MethodDef kAwaitingMethods[] = {
    of_one("send", [](const Args& arguments) { return next_or_stop(arguments[0], next_wait); }),
    {"throw", throw_into_wait, Convention::Positional, 1, 3},
    {"close",
     [](const Args& arguments) { return none_after(set_member_of<&Awaiting::future>(arguments[0], Value::absent())); },
     kNone},
};

constinit Type awaiting_type{
    iterator_spec<Awaiting>("_asyncio.FutureIter", next_wait, nullptr, table_of<kAwaitingMethods>)};

}  // namespace

Status Future::start(Value given_loop) {
  traverse({[](Value& reference) { replace(reference, Value::absent()); }});
  result = cancel_message = {};
  stage = Stage::Pending;
  is_blocking = is_unretrieved = false;
  loop = is_absent_or_none(given_loop) ? EML_TRY(event_loop()) : Ref(given_loop);
  if (EML_TRY(is_truthy(EML_TRY(call_method(Ref(loop), EML_NAME("get_debug"), {}))))) {
    origin = EML_TRY(call(EML_TRY(import_attribute("traceback", "extract_stack")), {}));
  }
  return Ok{};
}

Status Future::add_callback(Value function, Value context) {
  if (is_done()) return call_soon(Ref(loop), function, this, context);
  if (!callback) {
    callback = function;
    callback_context = context;
    return Ok{};
  }
  if (!later_callbacks) later_callbacks = make_list();
  list_append(later_callbacks.as<List>(), make_pair(function, context));
  return Ok{};
}

Status Future::schedule_callbacks() {
  const Ref first = std::move(callback);
  const Ref context = std::move(callback_context);
  const Ref later = std::move(later_callbacks);
  const Ref held_loop = loop;
  if (first) EML_TRY(call_soon(held_loop, first, this, context));
  if (!later) return Ok{};
  for (const Value pair : later.as<List>()->span())
    EML_TRY(call_soon(held_loop, pair.as<Tuple>()->items()[0], this, pair.as<Tuple>()->items()[1]));
  return Ok{};
}

Status Future::check_pending() { return is_done() ? raise_invalid_state({"invalid state"}) : Status(Ok{}); }

Status Future::finish(Value value) {
  EML_TRY(check_pending());
  result = value;
  stage = Stage::Finished;
  return schedule_callbacks();
}

Status Future::fail(Value given) {
  EML_TRY(check_pending());
  Ref error = given.is<Type>() && is_subtype(given.as<Type>(), &base_exception) ? EML_TRY(call(given, {})) : Ref(given);
  if (!error->is<Exception>()) return raise(type_error, {"invalid exception object"});
  if (is_instance(error, stop_iteration)) {
    Ref stand_in =
        EML_TRY(call(&runtime_error,
                     {make_str("StopIteration interacts badly with generators and cannot be raised into a Future")}));
    EML_TRY(set_attribute(stand_in, EML_NAME("__cause__"), error));
    stand_in.as<Exception>()->context = std::move(error);
    error = std::move(stand_in);
  }
  EML_TRY(check_pending());
  traceback = error.as<Exception>()->traceback;
  exception = std::move(error);
  stage = Stage::Finished;
  is_unretrieved = true;
  return schedule_callbacks();
}

Result<bool> Future::cancel(Value message) {
  is_unretrieved = false;
  if (is_done()) return false;
  stage = Stage::Cancelled;
  cancel_message = message;
  EML_TRY(schedule_callbacks());
  return true;
}

Ref Future::make_cancellation() {
  if (cancellation) return std::move(cancellation);
  Type* type = EML_TRY(cancelled_error());
  return is_absent_or_none(cancel_message) ? call(type, {}) : call(type, {Ref(cancel_message)});
}

Ref Future::outcome() {
  if (stage == Stage::Cancelled) return raise_instance(EML_TRY(make_cancellation()));
  if (!is_done()) return raise_invalid_state({"Result is not set."});
  is_unretrieved = false;
  if (!exception->is<Exception>()) return or_none(result);
  // Or else it would grow with each raise.
  exception.as<Exception>()->traceback = traceback;
  return raise_instance(exception);
}

Result<Future*> started_future(Value self) {
  if (!self.as<Future>()->loop) return raise(runtime_error, {"Future object is not initialized."});
  return self.as<Future>();
}

Ref loop_of_future(Value future) {
  if (is_plain_future(future)) return or_none(future.as<Future>()->loop);
  const Ref getter = EML_TRY(find_attribute(future, EML_NAME("get_loop")));
  return getter->is_exhausted() ? get_attribute(future, EML_NAME("_loop")) : call(getter, {});
}

Ref iterate_future(Value self) {
  EML_TRY(started_future(self));
  auto* awaiting = allocate<Awaiting>(awaiting_type);
  awaiting->future = self;
  return Ref::adopt(awaiting);
}

Status report_to_loop(Future* future, Str* role, Value message) {
  const Ref facts = make_dict();
  dict_set_str(facts.as<Dict>(), EML_NAME("message"), message);
  if (future->exception) dict_set_str(facts.as<Dict>(), EML_NAME("exception"), future->exception);
  dict_set_str(facts.as<Dict>(), role, future);
  if (future->origin) dict_set_str(facts.as<Dict>(), EML_NAME("source_traceback"), future->origin);
  EML_TRY(call_method(Ref(future->loop), EML_NAME("call_exception_handler"), {facts}));
  return Ok{};
}

Status finalize_future(Value self) {
  if (!std::exchange(self.as<Future>()->is_unretrieved, false)) return Ok{};
  return report_to_loop(self.as<Future>(), EML_NAME("future"),
                        make_str(join_pieces({short_type_name(type_of(self)), " exception was never retrieved"})));
}

Status note_waiter(Value awaited, Value waiter, bool is_waiting) {
  if (!is_instance(awaited, future_type) || !is_instance(waiter, future_type)) return Ok{};
  auto* future = awaited.as<Future>();
  if (future->waiter.get() == (is_waiting ? Value::absent() : waiter)) {
    future->waiter = is_waiting ? Ref(waiter) : Ref();
    return Ok{};
  }
  if (is_waiting && !future->other_waiters) future->other_waiters = make_set();
  if (!future->other_waiters || future->waiter.get() == waiter) return Ok{};
  EML_TRY(call_method(Ref(future->other_waiters), is_waiting ? EML_NAME("add") : EML_NAME("discard"), {waiter}));
  return Ok{};
}

constinit Type future_type{{
    .name = "_asyncio.Future",
    .subclassable = true,
    .methods = table_of<kMethods>,
    .properties = table_of<kProperties>,
    .dispose = dispose_as<Future>,
    .traverse = traverse_as<Future>,
    .finalize = finalize_future,
    .construct = construct_empty<Future, &future_type>,
    .initialize = initialize_future,
    .repr = future_repr,
    .iterate = iterate_future,
    .has_dict = true,
    .has_weak_references = true,
}};

}  // namespace eml::rt
