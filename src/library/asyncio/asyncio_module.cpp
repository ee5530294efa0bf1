#include "library/asyncio/future.h"
#include "library/library.h"
#include "library/threads/threads.h"
#include "runtime/containers/set.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

// Each is absent until it is first needed in a run.
constinit Value context_copier;
constinit Value cancelled_class;
constinit Value foreign_tasks;  // a WeakSet of the registered tasks that are not ours

Ref imported_once(Value& place, std::string_view module, std::string_view name) {
  if (place.is_absent()) replace(place, EML_TRY(import_attribute(module, name)).take());
  return place;
}

Ref running_loop_or_none(const Args& /*arguments*/) { return or_none(running_thread->event_loop); }

Ref running_loop(const Args& /*arguments*/) {
  if (running_thread->event_loop.is_absent()) return raise(runtime_error, {"no running event loop"});
  return running_thread->event_loop;
}

Ref set_running_loop(const Args& arguments) {
  replace(running_thread->event_loop, arguments[0].is_none() ? Value::absent() : retain(arguments[0]));
  return none();
}

Ref given_or_running_loop(std::string_view function, const Args& arguments) {
  const auto [loop] = EML_TRY(parse_arguments(arguments, {function}, {"loop"}));
  return is_absent_or_none(loop) ? running_loop({}) : Ref(loop);
}

Ref current_task(const Args& arguments) {
  const Ref loop = EML_TRY(given_or_running_loop("current_task", arguments));
  if (running_thread->event_loop == loop.get()) return or_none(running_thread->task);
  for (const Thread* thread : all_threads()) {
    if (thread->event_loop == loop.get()) return or_none(thread->task);
  }
  return none();
}

Result<bool> is_pending_in(Value task, Value loop) {
  if (type_of(task) == &task_type) return !task.as<Future>()->is_done() && task.as<Future>()->loop.get() == loop;
  if (is_instance(task, task_type) && !task.as<Future>()->loop) return false;
  return EML_TRY(loop_of_future(task)).get() == loop &&
         !EML_TRY(is_truthy(EML_TRY(call_method(task, EML_NAME("done"), {}))));
}

Ref all_tasks(const Args& arguments) {
  const Ref loop = EML_TRY(given_or_running_loop("all_tasks", arguments));
  const Ref candidates = registered_tasks();
  if (!foreign_tasks.is_absent()) EML_TRY(list_extend(candidates.as<List>(), Ref(foreign_tasks)));
  Ref tasks = make_set();
  for (const Value task : candidates.as<List>()->span()) {
    if (EML_TRY(is_pending_in(task, loop))) EML_TRY(set_add(tasks.as<Set>(), task));
  }
  return tasks;
}

template <bool Adds>
Ref change_registry(const Args& arguments) {
  const auto [task] = EML_TRY(parse_arguments(arguments, {Adds ? "_register_task" : "_unregister_task", 1}, {"task"}));
  if (is_instance(task, task_type)) {
    (Adds ? register_task : unregister_task)(task);
    return none();
  }
  if (foreign_tasks.is_absent())
    replace(foreign_tasks, EML_TRY(call(EML_TRY(import_attribute("weakref", "WeakSet")), {})).take());
  return call_method(Ref(foreign_tasks), Adds ? EML_NAME("add") : EML_NAME("discard"), {task});
}

template <Status (*Change)(Value loop, Value task)>
Ref change_task(const Args& arguments) {
  const auto [loop, task] =
      EML_TRY(parse_arguments(arguments, {Change == enter_task ? "_enter_task" : "_leave_task", 2}, {"loop", "task"}));
  return none_after(Change(loop, task));
}

Ref swap_current_task(const Args& arguments) {
  const auto [loop, task] = EML_TRY(parse_arguments(arguments, {"_swap_current_task", 2}, {"loop", "task"}));
  return swap_task(loop, task);
}

Status check_running(Value loop) {
  if (running_thread->event_loop == loop) return Ok{};
  return raise(runtime_error, {"loop ", EML_TRY(repr_of(loop)).as<Str>(), " is not the running loop"});
}

Failure raise_wrong_task(std::string_view before, Value task, std::string_view between, std::string_view after) {
  const Ref current = or_none(running_thread->task);
  const Ref given = EML_TRY(repr_of(task));
  return raise(runtime_error, {before, given.as<Str>(), between, EML_TRY(repr_of(current)).as<Str>(), after});
}

constexpr auto kNone = Convention::NoArguments;

constexpr MethodDef kFunctions[] = {
    {"_get_running_loop", running_loop_or_none, kNone},
    {"get_running_loop", running_loop, kNone},
    of_one("_set_running_loop", set_running_loop),
    {"get_event_loop", [](const Args&) { return event_loop(); }, kNone},
    {"current_task", current_task},
    {"all_tasks", all_tasks},
    {"_register_task", change_registry<true>},
    {"_register_eager_task", change_registry<true>},
    {"_unregister_task", change_registry<false>},
    {"_unregister_eager_task", change_registry<false>},
    {"_enter_task", change_task<enter_task>},
    {"_leave_task", change_task<leave_task>},
    {"_swap_current_task", swap_current_task},
    of_two("future_add_to_awaited_by",
           [](const Args& arguments) { return none_after(note_waiter(arguments[0], arguments[1], true)); }),
    of_two("future_discard_from_awaited_by",
           [](const Args& arguments) { return none_after(note_waiter(arguments[0], arguments[1], false)); }),
};

Status populate(Module* module) {
  for (Value* cached : {&context_copier, &cancelled_class, &foreign_tasks}) replace(*cached, Value::absent());
  reset_task_names();
  add_type_to_module(module, future_type);
  add_type_to_module(module, task_type);
  return Ok{};
}

}  // namespace

const Tuple* context_keyword() {
  static const Value names = keep_forever(make_tuple({EML_NAME("context")}));
  return names.as<Tuple>();
}

Status call_soon(Value loop, Value function, Value argument, Value context) {
  const Value values[] = {function, argument.is_absent() ? context : argument, context};
  EML_TRY(call(EML_TRY(get_attribute(loop, EML_NAME("call_soon"))),
               {values, argument.is_absent() ? 1U : 2U, context_keyword()}));
  return Ok{};
}

Ref copy_context() { return call(EML_TRY(imported_once(context_copier, "_contextvars", "copy_context")), {}); }

Result<Type*> cancelled_error() {
  if (!EML_TRY(imported_once(cancelled_class, "asyncio.exceptions", "CancelledError"))->is<Type>()) {
    return raise(type_error, {"asyncio.CancelledError is not a class"});
  }
  return cancelled_class.as<Type>();
}

Failure raise_invalid_state(std::initializer_list<Piece> message) {
  const Ref type = EML_TRY(import_attribute("asyncio.exceptions", "InvalidStateError"));
  return raise_instance(EML_TRY(exception_from(EML_TRY(call(type, {make_str(join_pieces(message))})), "exceptions")));
}

Ref event_loop() {
  if (!running_thread->event_loop.is_absent()) return running_thread->event_loop;
  const Ref policy = EML_TRY(call(EML_TRY(import_attribute("asyncio.events", "_get_event_loop_policy")), {}));
  return call_method(policy, EML_NAME("get_event_loop"), {});
}

Status enter_task(Value loop, Value task) {
  EML_TRY(check_running(loop));
  if (!running_thread->task.is_absent())
    return raise_wrong_task("Cannot enter into task ", task, " while another task ", " is being executed.");
  running_thread->task = retain(task);
  return Ok{};
}

Status leave_task(Value loop, Value task) {
  EML_TRY(check_running(loop));
  if (running_thread->task != task)
    return raise_wrong_task("Invalid attempt to leave task ", task, " while task ", " is entered.");
  replace(running_thread->task, Value::absent());
  return Ok{};
}

Ref swap_task(Value loop, Value task) {
  EML_TRY(check_running(loop));
  return or_none(Ref::adopt(std::exchange(running_thread->task, task.is_none() ? Value::absent() : retain(task))));
}

extern constinit const ModuleDef asyncio_module{"_asyncio", kFunctions, populate};

}  // namespace eml::rt
