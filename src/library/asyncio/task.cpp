#include "library/asyncio/future.h"
#include "runtime/object/object_model.h"
#include "vm/objects/generator.h"

namespace eml::rt {
namespace {

struct Task;
constinit Task* newest_task = nullptr;
constinit int64_t unnamed_tasks = 0;

struct Task : Future {
  Ref coroutine;
  Ref context;
  Ref name;     // a Str, or the number to make one from
  Ref awaited;  // the future that it waits for
  int64_t cancel_requests = 0;
  bool must_cancel = false;
  bool reports_destruction = true;
  // Those that are registered form a list.
  Task* newer = nullptr;
  Task* older = nullptr;

  Task() = default;
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  ~Task() { unregister_task(this); }

  void traverse(Visitor visitor) {
    Future::traverse(visitor);
    for (Ref* part : {&coroutine, &context, &name, &awaited}) visitor(*part);
  }
  bool is_registered() const { return newer != nullptr || newest_task == this; }

  Status step(Ref error);
  // The same, with the task already made the current one.
  Status advance(Ref error);
  Status schedule_step(Value error);

 private:
  Status end_by_exception();
  Status follow(Value yielded);
  Status wait_for(Value future);
  Status reject(std::string_view before, Value first, std::string_view between, Value second,
                std::string_view after = {});
};

// The callback that runs a task's next step.
struct Step : Object {
  Ref task;
  Ref error;  // to throw into it
  bool is_eager = false;

  void traverse(Visitor visitor) {
    visitor(task);
    visitor(error);
  }
};

Ref call_step(Value self, const Args& arguments) {
  EML_TRY(check_positional(arguments, "TaskStepMethWrapper", 0, 0));
  const auto* step = self.as<Step>();
  return none_after(step->is_eager ? step->task.as<Task>()->advance({}) : step->task.as<Task>()->step(step->error));
}

constexpr PropertyDef kStepProperties[] = {{"__self__", get_member_of<&Step::task>}};

constinit Type step_type{{
    .name = "_asyncio.TaskStepMethWrapper",
    .properties = table_of<kStepProperties>,
    .dispose = dispose_as<Step>,
    .traverse = traverse_as<Step>,
    .call = call_step,
}};

Ref make_step(Task* task, Value error, bool is_eager) {
  auto* step = allocate<Step>(step_type);
  step->task = task;
  step->error = error;
  step->is_eager = is_eager;
  return Ref::adopt(step);
}

Ref wake_up(const Args& arguments) {
  const Value future = arguments[1];
  EML_TRY(note_waiter(future, arguments[0], false));
  const bool went_well = static_cast<bool>(is_plain_future(future) ? future.as<Future>()->outcome()
                                                                   : call_method(future, EML_NAME("result"), {}));
  if (!went_well && is_fatal(state.exception)) return Failure{};
  return none_after(arguments[0].as<Task>()->step(went_well ? Ref() : take_exception()));
}

Ref make_waker(Task* task) {
  static constexpr MethodDef kDefinition = of_one("task_wakeup", wake_up);
  static const Value method = keep_forever(make_method_descriptor(kDefinition, &task_type));
  return bind_attribute(method, task, &task_type);
}

vm::Answer resume(Value coroutine, Ref error) {
  if (coroutine.is<vm::Generator>()) {
    return error ? vm::throw_into(coroutine.as<vm::Generator>(), std::move(error))
                 : vm::send(coroutine.as<vm::Generator>(), Value::none());
  }
  Ref yielded = error ? call_method(coroutine, EML_NAME("throw"), {error})
                      : call_method(coroutine, EML_NAME("send"), {Value::none()});
  if (yielded || !is_instance(state.exception, stop_iteration)) return {std::move(yielded)};
  return {stop_iteration_value(take_exception()), vm::Answer::Form::Returned};
}

// Runs the second whether or not the first has failed.
Status then(Status first, FunctionRef<Status()> second) {
  Ref error = first.ok() ? Ref() : take_exception();
  const Status last = second();
  return error && (last.ok() || is_fatal(error)) ? restore_exception(std::move(error)) : last;
}

Status Task::schedule_step(Value error) {
  return call_soon(Ref(loop), make_step(this, error, false), Value::absent(), Ref(context));
}

Status Task::step(Ref error) {
  const Ref held_loop = EML_TRY(started_future(this))->loop;
  EML_TRY(enter_task(held_loop, this));
  return then(advance(std::move(error)), [&] { return leave_task(held_loop, this); });
}

Status Task::advance(Ref error) {
  if (is_done()) {
    const Ref self = EML_TRY(repr_of(this));
    return raise_invalid_state(
        {"__step(): already done: ", self.as<Str>(), " ", EML_TRY(repr_of(or_none(error))).as<Str>()});
  }
  if (std::exchange(must_cancel, false) && (!error || !is_instance(error, *EML_TRY(cancelled_error()))))
    error = EML_TRY(make_cancellation());
  awaited = {};
  if (!coroutine) return raise(runtime_error, {"uninitialized Task object"});
  const vm::Answer answer = resume(Ref(coroutine), std::move(error));
  if (!answer.value) return end_by_exception();
  if (!answer.returned()) return follow(answer.value);
  if (!std::exchange(must_cancel, false)) return finish(answer.value);
  EML_TRY(cancel(Ref(cancel_message)));
  return Ok{};
}

Status Task::end_by_exception() {
  if (is_fatal(state.exception)) return Failure{};
  Ref error = take_exception();
  if (is_instance(error, *EML_TRY(cancelled_error()))) {
    cancellation = std::move(error);
    EML_TRY(cancel(Value::absent()));
    return Ok{};
  }
  EML_TRY(fail(error));
  if (is_instance(error, keyboard_interrupt) || is_instance(error, system_exit))
    return restore_exception(std::move(error));
  return Ok{};
}

// Has the next step throw a RuntimeError, whose message holds the reprs of up to two values.
Status Task::reject(std::string_view before, Value first, std::string_view between, Value second,
                    std::string_view after) {
  std::string message(before);
  EML_TRY(append_repr(message, first));
  if (!second.is_absent()) EML_TRY(append_repr(message += between, second));
  return schedule_step(EML_TRY(call(&runtime_error, {make_str(message += after)})));
}

Status Task::follow(Value yielded) {
  if (yielded.is_none()) return schedule_step(Value::absent());
  const Ref blocking = is_plain_future(yielded)
                           ? make_bool(yielded.as<Future>()->is_blocking)
                           : EML_TRY(find_attribute(yielded, EML_NAME("_asyncio_future_blocking")));
  if (blocking->is_exhausted() || blocking->is_none()) {
    if (type_of(yielded) != &vm::generator_type) return reject("Task got bad yield: ", yielded, {}, Value::absent());
    return reject("yield was used instead of yield from for generator in task ", this, " with ", yielded);
  }
  if (EML_TRY(loop_of_future(yielded)).get() != loop.get())
    return reject("Task ", this, " got Future ", yielded, " attached to a different loop");
  if (!EML_TRY(is_truthy(blocking)))
    return reject("yield was used instead of yield from in task ", this, " with ", yielded);
  if (yielded == Value(this)) return reject("Task cannot await on itself: ", this, {}, Value::absent());
  return wait_for(yielded);
}

Status Task::wait_for(Value future) {
  EML_TRY(note_waiter(future, this, true));
  const Ref waker = make_waker(this);
  const Ref own_context = context;
  if (is_plain_future(future)) {
    future.as<Future>()->is_blocking = false;
    EML_TRY(future.as<Future>()->add_callback(waker, own_context));
  } else {
    EML_TRY(set_attribute(future, EML_NAME("_asyncio_future_blocking"), Value::boolean(false)));
    const Value values[] = {waker, own_context};
    EML_TRY(call(EML_TRY(get_attribute(future, EML_NAME("add_done_callback"))), {values, 1, context_keyword()}));
  }
  awaited = future;
  if (must_cancel && EML_TRY(is_truthy(EML_TRY(call_method(future, EML_NAME("cancel"), {or_none(cancel_message)})))))
    must_cancel = false;
  return Ok{};
}

Status start_eagerly(Task* task) {
  const Ref loop = task->loop;
  const Ref outer = EML_TRY(swap_task(loop, task));
  register_task(task);
  const bool went_well =
      static_cast<bool>(call_method(Ref(task->context), EML_NAME("run"), {make_step(task, Value::absent(), true)}));
  if (task->is_done()) task->coroutine = {};
  return then(went_well ? Status(Ok{}) : Failure{}, [&]() -> Status {
    EML_TRY(swap_task(loop, outer));
    return Ok{};
  });
}

Result<bool> is_coroutine(Value value) {
  if (type_of(value) == &vm::coroutine_type) return true;
  return is_truthy(EML_TRY(call(EML_TRY(import_attribute("asyncio.coroutines", "iscoroutine")), {value})));
}

Status initialize_task(Value self, const Args& arguments) {
  const auto [coroutine, loop, name, context, eager] =
      EML_TRY(parse_arguments(arguments, {"Task", 1, 1}, {"coro", "loop", "name", "context", "eager_start"}));
  auto* task = self.as<Task>();
  task->reports_destruction = false;
  EML_TRY(task->start(loop));
  if (!EML_TRY(is_coroutine(coroutine)))
    return raise(type_error, {"a coroutine was expected, got ", EML_TRY(repr_of(coroutine)).as<Str>()});
  task->context = is_absent_or_none(context) ? EML_TRY(copy_context()) : Ref(context);
  task->awaited = {};
  task->must_cancel = false;
  task->cancel_requests = 0;
  task->coroutine = coroutine;
  task->reports_destruction = true;
  task->name = is_absent_or_none(name) ? make_int(++unnamed_tasks) : EML_TRY(str_of(name));
  if (EML_TRY(optional_flag(eager)) && EML_TRY(call_method(Ref(task->loop), EML_NAME("is_running"), {}))->is_true())
    return start_eagerly(task);
  EML_TRY(task->schedule_step(Value::absent()));
  register_task(task);
  return Ok{};
}

Task* task_of(const Args& arguments) { return arguments[0].as<Task>(); }

Ref request_cancellation(const Args& arguments) {
  const auto [message] = EML_TRY(parse_arguments(arguments.after_first(), {"cancel"}, {"msg"}));
  Task* task = task_of(arguments);
  task->is_unretrieved = false;
  if (task->is_done()) return make_bool(false);
  ++task->cancel_requests;
  if (const Ref future = task->awaited) {
    EML_TRY(check_native_depth(" while cancelling a task"));
    if (EML_TRY(is_truthy(EML_TRY(call_method(future, EML_NAME("cancel"), {or_none(message)})))))
      return make_bool(true);
  }
  task->must_cancel = true;
  task->cancel_message = message;
  return make_bool(true);
}

Ref withdraw_cancellation(const Args& arguments) {
  Task* task = task_of(arguments);
  if (task->cancel_requests > 0 && --task->cancel_requests == 0) task->must_cancel = false;
  return make_int(task->cancel_requests);
}

Ref get_name(const Args& arguments) {
  Ref& name = task_of(arguments)->name;
  if (name->is_small()) name = make_str(join_pieces({"Task-", name->as_small()}));
  return or_none(name);
}

Ref set_name(const Args& arguments) {
  return none_after(set_member_of<&Task::name>(arguments[0], EML_TRY(str_of(arguments[1]))));
}

Ref call_task_helper(std::string_view name, std::initializer_list<Value> arguments) {
  return call(EML_TRY(import_attribute("asyncio.base_tasks", name)), arguments);
}

Ref get_stack(const Args& arguments) {
  const auto [limit] = EML_TRY(parse_arguments(arguments.after_first(), {"get_stack", 0, 0}, {"limit"}));
  return call_task_helper("_task_get_stack", {arguments[0], or_none(limit)});
}

Ref print_stack(const Args& arguments) {
  const auto [limit, file] =
      EML_TRY(parse_arguments(arguments.after_first(), {"print_stack", 0, 0}, {"limit", "file"}));
  return call_task_helper("_task_print_stack", {arguments[0], or_none(limit), or_none(file)});
}

Ref task_repr(Value self) { return started_future(self).ok() ? call_task_helper("_task_repr", {self}) : Ref(); }

Status finalize_task(Value self) {
  auto* task = self.as<Task>();
  if (task->is_done() || !task->loop || !task->reports_destruction) return finalize_future(self);
  return report_to_loop(task, EML_NAME("task"), make_str("Task was destroyed but it is pending!"));
}

Status set_reports_destruction(Value self, Value value) {
  if (value.is_absent()) return raise(attribute_error, {"cannot delete attribute"});
  self.as<Task>()->reports_destruction = EML_TRY(is_truthy(value));
  return Ok{};
}

constexpr auto kNone = Convention::NoArguments;

constexpr MethodDef kMethods[] = {
    of_one("set_result",
           [](const Args&) -> Ref { return raise(runtime_error, {"Task does not support set_result operation"}); }),
    of_one("set_exception",
           [](const Args&) -> Ref { return raise(runtime_error, {"Task does not support set_exception operation"}); }),
    {"cancel", request_cancellation},
    {"cancelling", [](const Args& arguments) { return make_int(task_of(arguments)->cancel_requests); }, kNone},
    {"uncancel", withdraw_cancellation, kNone},
    {"get_name", get_name, kNone},
    of_one("set_name", set_name),
    {"get_coro", [](const Args& arguments) { return or_none(task_of(arguments)->coroutine); }, kNone},
    {"get_context", [](const Args& arguments) { return or_none(task_of(arguments)->context); }, kNone},
    {"get_stack", get_stack},
    {"print_stack", print_stack},
};

constexpr PropertyDef kProperties[] = {
    {"_coro", get_member_of<&Task::coroutine>},
    {"_fut_waiter", get_member_of<&Task::awaited>},
    {"_must_cancel", [](Value self) { return make_bool(self.as<Task>()->must_cancel); }},
    {"_log_destroy_pending", [](Value self) { return make_bool(self.as<Task>()->reports_destruction); },
     set_reports_destruction},
};

}  // namespace

void register_task(Value value) {
  auto* task = value.as<Task>();
  if (task->is_registered()) return;
  task->older = std::exchange(newest_task, task);
  if (task->older != nullptr) task->older->newer = task;
}

void unregister_task(Value value) {
  auto* task = value.as<Task>();
  if (!task->is_registered()) return;
  (task->newer != nullptr ? task->newer->older : newest_task) = task->older;
  if (task->older != nullptr) task->older->newer = task->newer;
  task->newer = task->older = nullptr;
}

Ref registered_tasks() {
  Ref tasks = make_list();
  for (Task* task = newest_task; task != nullptr; task = task->older) {
    // One without references is waiting to be freed.
    if (task->references != 0) list_append(tasks.as<List>(), task);
  }
  return tasks;
}

void reset_task_names() { unnamed_tasks = 0; }

constinit Type task_type{{
    .name = "_asyncio.Task",
    .base = &future_type,
    .subclassable = true,
    .methods = table_of<kMethods>,
    .properties = table_of<kProperties>,
    .dispose = dispose_as<Task>,
    .traverse = traverse_as<Task>,
    .finalize = finalize_task,
    .construct = construct_empty<Task, &task_type>,
    .initialize = initialize_task,
    .repr = task_repr,
    .iterate = iterate_future,
    .has_dict = true,
    .has_weak_references = true,
}};

}  // namespace eml::rt
