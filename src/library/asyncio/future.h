#pragma once

#include "runtime/core/prelude.h"

// The module `_asyncio`: the futures and tasks that every step of a coroutine passes through.
namespace eml::rt {

struct Future : Object {
  enum class Stage : uint8_t { Pending, Cancelled, Finished };

  Stage stage = Stage::Pending;
  bool is_blocking = false;     // a coroutine has just yielded it
  bool is_unretrieved = false;  // it has an exception that nobody has asked for
  Ref loop;                     // empty before __init__
  Ref result;
  Ref exception;
  Ref traceback;  // as it was when the exception was set
  Ref cancel_message;
  Ref cancellation;  // the CancelledError that ended a task
  Ref origin;        // where it was made, in debug mode
  // Most have one callback and one waiter, so only the others need a container.
  Ref callback;
  Ref callback_context;
  Ref later_callbacks;  // a List of pairs
  Ref waiter;
  Ref other_waiters;  // a Set

  void traverse(Visitor visitor) {
    for (Ref* part : {&loop, &result, &exception, &traceback, &cancel_message, &cancellation, &origin, &callback,
                      &callback_context, &later_callbacks, &waiter, &other_waiters}) {
      visitor(*part);
    }
  }

  bool is_done() const { return stage != Stage::Pending; }
  Status start(Value given_loop);
  Status add_callback(Value function, Value context);
  Status finish(Value value);
  Status fail(Value error);
  Result<bool> cancel(Value message);
  // Its result, or else its exception raised.
  Ref outcome();
  Ref make_cancellation();

 private:
  Status check_pending();
  Status schedule_callbacks();
};

extern constinit Type future_type, task_type;

// Whether none of its methods has been replaced.
inline bool is_plain_future(Value value) { return type_of(value) == &future_type || type_of(value) == &task_type; }
Result<Future*> started_future(Value self);
// Of any kind of future.
Ref loop_of_future(Value future);
Ref iterate_future(Value self);
Status finalize_future(Value self);
Status note_waiter(Value future, Value waiter, bool is_waiting);
// loop.call_exception_handler() with a message, the future under `role`, and its exception, if any.
Status report_to_loop(Future* future, Str* role, Value message);

// loop.call_soon(function, argument, context=context). `argument` may be absent.
Status call_soon(Value loop, Value function, Value argument, Value context);
// The names of a call whose one keyword is `context`.
const Tuple* context_keyword();
Ref copy_context();
Result<Type*> cancelled_error();
[[gnu::cold]] Failure raise_invalid_state(std::initializer_list<Piece> message);
Ref event_loop();

// What is running on this thread.
Status enter_task(Value loop, Value task);
Status leave_task(Value loop, Value task);
// Returns the one before, or None.
Ref swap_task(Value loop, Value task);

// All the native tasks that are registered.
void register_task(Value task);
void unregister_task(Value task);
Ref registered_tasks();
void reset_task_names();

}  // namespace eml::rt
