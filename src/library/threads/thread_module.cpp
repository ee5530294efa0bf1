#include <unistd.h>

#include <unordered_set>

#include "library/host.h"
#include "library/io/standard_streams.h"
#include "library/record_type.h"
#include "library/system/signals.h"
#include "library/system/system_call.h"
#include "library/threads/thread_types.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

constexpr size_t kLongestName = 15;
constexpr int64_t kSmallestStack = 32768;

struct Handle;

std::unordered_set<Handle*>& running_handles() {
  static auto* const handles = new std::unordered_set<Handle*>;
  return *handles;
}

struct Handle : Object {
  pthread_t identifier = 0;  // 0 until it starts
  bool is_done = false;
  bool is_awaited = false;  // at shutdown
  Lock running;

  Handle() = default;
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { running_handles().erase(this); }

  void start(pthread_t thread) {
    identifier = thread;
    running.try_acquire();
    running_handles().insert(this);
  }
  void finish() {
    if (std::exchange(is_done, true)) return;
    running_handles().erase(this);
    running.release();
  }
};

extern constinit Type handle_type;

Result<Handle*> started_handle(Value self) {
  if (self.as<Handle>()->identifier == 0) return raise(runtime_error, {"thread not started"});
  return self.as<Handle>();
}

Status join_handle(Handle* handle, Nanoseconds timeout) {
  if (handle->is_done) return Ok{};
  if (handle->identifier == running_thread->identifier) return raise(runtime_error, {"Cannot join current thread"});
  if (EML_TRY(handle->running.acquire(timeout))) handle->running.release();
  return Ok{};
}

Ref join(const Args& arguments) {
  const Nanoseconds timeout = EML_TRY(to_timeout(arguments.optional(1)));
  return none_after(join_handle(EML_TRY(started_handle(arguments[0])), timeout));
}

Ref set_done(const Args& arguments) {
  EML_TRY(started_handle(arguments[0]))->finish();
  return none();
}

constexpr auto kNone = Convention::NoArguments;

constexpr MethodDef kHandleMethods[] = {
    {"join", join, Convention::Positional, 0, 1},
    {"_set_done", set_done, kNone},
    {"is_done", [](const Args& arguments) { return make_bool(arguments[0].as<Handle>()->is_done); }, kNone},
};
constexpr PropertyDef kHandleProperties[] = {
    {"ident", [](Value self) { return make_unsigned(self.as<Handle>()->identifier); }}};

constinit Type handle_type{{
    .name = "_thread._ThreadHandle",
    .methods = table_of<kHandleMethods>,
    .properties = table_of<kHandleProperties>,
    .dispose = dispose_as<Handle>,
    .construct = construct_empty<Handle, &handle_type>,
    .repr =
        [](Value self) {
          return make_str(join_pieces({"<", type_name(self), " object: ident=", self.as<Handle>()->identifier, ">"}));
        },
}};

bool is_callable(Value value) { return type_of(value)->spec.call != nullptr; }

Ref start_new_thread(const Args& arguments) {
  if (!is_callable(arguments[0])) return raise(type_error, {"first arg must be callable"});
  if (!arguments[1].is<Tuple>()) return raise(type_error, {"2nd arg must be a tuple"});
  if (arguments.count > 2 && !arguments[2].is<Dict>())
    return raise(type_error, {"optional 3rd arg must be a dictionary"});
  return make_unsigned(
      EML_TRY(start_thread(arguments[0], arguments[1], arguments.optional(2), nullptr, Value::absent())));
}

Ref start_joinable_thread(const Args& arguments) {
  const auto [function, given, daemon] =
      EML_TRY(parse_arguments(arguments, {"start_joinable_thread", 1}, {"function", "handle", "daemon"}));
  const bool is_daemon = EML_TRY(optional_flag(daemon, true));
  if (!is_callable(function)) return raise(type_error, {"thread function must be callable"});
  if (!is_absent_or_none(given) && type_of(given) != &handle_type)
    return raise(type_error, {"'handle' must be a _ThreadHandle"});
  Ref result = is_absent_or_none(given) ? Ref::adopt(allocate<Handle>(handle_type)) : Ref(given);
  auto* handle = result.as<Handle>();
  if (handle->identifier != 0) return raise(runtime_error, {"thread already started"});
  const auto finish = [](Value token) { token.as<Handle>()->finish(); };
  handle->start(EML_TRY(start_thread(function, make_tuple({}), Value::absent(), finish, result)));
  handle->is_awaited = !is_daemon;
  return result;
}

Ref make_handle(const Args& arguments) {
  if (!is_int(arguments[0])) return raise(type_error, {"ident must be an integer"});
  Ref handle = Ref::adopt(allocate<Handle>(handle_type));
  handle.as<Handle>()->start(EML_TRY(to_c<uint64_t>(arguments[0])));
  return handle;
}

Ref shut_down(const Args& /*arguments*/) {
  for (;;) {
    std::vector<Ref> awaited;
    for (Handle* handle : running_handles()) {
      if (handle->is_awaited && handle->identifier != running_thread->identifier) awaited.emplace_back(handle);
    }
    if (awaited.empty()) return none();
    for (const Ref& handle : awaited) EML_TRY(join_handle(handle.as<Handle>(), kForever));
  }
}

Ref stack_size(const Args& arguments) {
  const int64_t size = arguments.count != 0 ? EML_TRY(to_int64(arguments[0])) : 0;
  if (size < 0) return raise(value_error, {"size must be 0 or a positive value"});
  if (size != 0 && size < kSmallestStack) return raise(value_error, {"size not valid: ", size, " bytes"});
  return make_unsigned(std::exchange(wanted_stack_bytes, size));
}

constexpr std::string_view kHookFields[] = {"exc_type", "exc_value", "exc_traceback", "thread"};
constinit RecordType hook_record{{.name = "_thread._ExceptHookArgs", .fields = kHookFields}};

Ref report_exception(const Args& arguments) {
  const Value given = arguments[0];
  if (type_of(given) != &hook_record.type()) {
    return raise(type_error, {"_thread.excepthook argument type must be ExceptHookArgs"});
  }
  const Value type = record_field(given, 0);
  const Value thread = record_field(given, 3);
  if (type.is<Type>() && is_subtype(type.as<Type>(), &system_exit)) return none();
  Ref file = sys_variable(EML_NAME("stderr"));
  if (is_absent_or_none(file) && !thread.is_none()) file = EML_TRY(get_attribute(thread, EML_NAME("_stderr")));
  if (is_absent_or_none(file)) return none();
  Ref name = thread.is_none() ? exhausted() : EML_TRY(find_attribute(thread, EML_NAME("name")));
  name = EML_TRY(str_of(name->is_exhausted() ? make_unsigned(running_thread->identifier) : name));
  EML_TRY(write_to_file(file, make_str(join_pieces({"Exception in thread ", name.as<Str>(), ":\n"})).as<Str>()));
  EML_TRY(call_method(file, EML_NAME("flush"), {}));
  EML_TRY(call_method(EML_TRY(import_module("traceback")), EML_NAME("print_exception"),
                      {type, record_field(given, 1), record_field(given, 2), Value::none(), file}));
  EML_TRY(call_method(file, EML_NAME("flush"), {}));
  return none();
}

Ref set_name(const Args& arguments) {
  const auto [name] = EML_TRY(parse_arguments(arguments, {"set_name", 1}, {"name"}));
  if (!name.is<Str>()) return raise_bad_argument("set_name", "argument 'name'", "str", name);
  const std::string text = to_utf8(name.as<Str>()).substr(0, kLongestName);
  return none_after(check_errno(as_errno(pthread_setname_np(pthread_self(), text.c_str()))));
}

Ref get_name(const Args& /*arguments*/) {
  char name[kLongestName + 1] = {};
  EML_TRY(check_errno(as_errno(pthread_getname_np(pthread_self(), name, sizeof(name)))));
  return decode_system_text(name);
}

Ref allocate_lock(const Args& /*arguments*/) { return call(&lock_type, {}); }
Ref exit_thread(const Args& /*arguments*/) { return raise_with(system_exit, Value::absent()); }
Ref answer_yes(const Args& /*arguments*/) { return make_bool(true); }

constexpr auto kInside = Reach::Inside;

constexpr SystemFunction kFunctions[] = {
    taking(2, 3, "start_new_thread", start_new_thread, kInside),
    taking(2, 3, "start_new", start_new_thread, kInside),
    {"start_joinable_thread", start_joinable_thread, kInside},
    taking(0, "allocate_lock", allocate_lock, kInside),
    taking(0, "allocate", allocate_lock, kInside),
    taking(0, "exit", exit_thread, kInside),
    taking(0, "exit_thread", exit_thread, kInside),
    taking(
        0, 1, "interrupt_main",
        [](const Args& arguments) { return none_after(simulate_signal(arguments.optional(0))); }, kInside),
    taking(
        0, "get_ident", [](const Args&) { return make_unsigned(running_thread->identifier); }, kInside),
    taking(
        0, "get_native_id", [](const Args&) { return make_int(gettid()); }, kInside),
    taking(
        0, "_get_main_thread_ident", [](const Args&) { return make_unsigned(main_thread_identifier()); }, kInside),
    taking(
        0, "_count", [](const Args&) { return make_unsigned(count_other_threads()); }, kInside),
    taking(0, 1, "stack_size", stack_size, kInside),
    taking(0, "daemon_threads_allowed", answer_yes, kInside),
    taking(0, "_is_main_interpreter", answer_yes, kInside),
    taking(1, "_make_thread_handle", make_handle, kInside),
    taking(0, "_shutdown", shut_down, kInside),
    taking(1, "_excepthook", report_exception, kInside),
    {"set_name", set_name, Reach::Looks},
    taking(0, "_get_name", get_name, Reach::Looks),
};

Status populate(Module* module) {
  for (Type* type : {&handle_type, &lock_type, &recursive_lock_type, &local_type, &hook_record.type()}) {
    add_type_to_module(module, *type);
  }
  add_to_module(module, "LockType", &lock_type);
  add_to_module(module, "error", &runtime_error);
  add_to_module(module, "TIMEOUT_MAX", make_seconds(INT64_MAX / kSecond * kSecond));
  add_to_module(module, "_NAME_MAXLEN", Value::small(kLongestName));
  return Ok{};
}

}  // namespace

void finish_other_handles() {
  const std::vector<Handle*> handles(running_handles().begin(), running_handles().end());
  for (Handle* handle : handles) {
    if (handle->identifier != running_thread->identifier) handle->finish();
  }
}

extern constinit const ModuleDef thread_module{"_thread", kGuarded<kFunctions>, populate};

}  // namespace eml::rt
