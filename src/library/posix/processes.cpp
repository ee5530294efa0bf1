// The functions of `posix` that start, end and wait for processes.
#include <pty.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

#include "library/posix/posix.h"
#include "library/record_type.h"
#include "library/system/callbacks.h"
#include "library/system/signals.h"
#include "library/threads/threads.h"
#include "runtime/core/interpreter_lock.h"
#include "vm/import/locks.h"

namespace eml::rt {
namespace {

Result<int> fork_and_warn(std::string_view function, FunctionRef<int()> fork_process) {
  const int child = EML_TRY(fork_interpreter(fork_process));
  if (child != 0 && count_other_threads() != 0 &&
      !warn("DeprecationWarning", {"This process (pid=", getpid(), ") is multi-threaded, use of ", function,
                                   "() may lead to deadlocks in the child."})
           .ok()) {
    take_exception();  // the caller must learn of its child
  }
  return child;
}

Ref fork_process(const Args& /*arguments*/) {
  return make_int(EML_TRY(fork_and_warn("fork", [] { return fork(); })));
}

Ref fork_with_terminal(const Args& /*arguments*/) {
  int master = -1;
  const int child = EML_TRY(fork_and_warn("forkpty", [&] { return forkpty(&master, nullptr, nullptr, nullptr); }));
  return make_tuple({make_int(child), make_int(master)});
}

Ref register_at_fork(const Args& arguments) {
  constexpr std::string_view kNames[] = {"before", "after_in_parent", "after_in_child"};  // by ForkMoment
  const auto functions = EML_TRY(parse_arguments(arguments, {"register_at_fork", 0, 0}, kNames));
  if (keyword_count(arguments) == 0) return raise(type_error, {"At least one argument is required."});
  for (size_t i = 0; i < functions.size(); ++i) {
    if (functions[i].is_absent() || type_of(functions[i])->spec.call != nullptr) continue;
    return raise(type_error, {"'", kNames[i], "' must be callable, not ", type_name(functions[i])});
  }
  for (size_t i = 0; i < functions.size(); ++i) {
    if (!functions[i].is_absent()) add_fork_callback(static_cast<ForkMoment>(i), functions[i]);
  }
  return none();
}

// `what` is as in "execv() arg 2".
Result<TextArray> to_command(std::string_view what, Value words) {
  if (!words.is<List>() && !words.is<Tuple>()) return raise(type_error, {what, " must be a tuple or list"});
  TextArray command = EML_TRY(TextArray::from(words));
  if (command.texts().empty()) return raise(value_error, {what, " must not be empty"});
  if (command.texts()[0].empty()) return raise(value_error, {what, " first element cannot be empty"});
  return command;
}

Result<TextArray> to_environment(std::string_view function, Value mapping) {
  if (type_of(mapping)->spec.get_item == nullptr)
    return raise(type_error, {function, ": environment must be a mapping object"});
  const TextArray names =
      EML_TRY(TextArray::from(EML_TRY(list_from(EML_TRY(call_method(mapping, EML_NAME("keys"), {}))))));
  const TextArray values =
      EML_TRY(TextArray::from(EML_TRY(list_from(EML_TRY(call_method(mapping, EML_NAME("values"), {}))))));
  TextArray environment;
  for (size_t i = 0; i < std::min(names.texts().size(), values.texts().size()); ++i) {
    const std::string& name = names.texts()[i];
    if (name.empty() || name.find('=', 1) != std::string::npos)
      return raise(value_error, {"illegal environment variable name"});
    environment.add_text(name + "=" + values.texts()[i]);
  }
  return environment;
}

Ref execute(const Args& arguments) {
  const Path path = EML_TRY(Path::from("execv", "path", arguments[0]));
  execv(path.text(), EML_TRY(to_command("execv() arg 2", arguments[1])).pointers());
  return raise_os_error(errno);
}

Ref execute_with_environment(const Args& arguments) {
  const auto [name, words, variables] = EML_TRY(parse_arguments(arguments, {"execve", 3}, {"path", "argv", "env"}));
  const Path path = EML_TRY(Path::from("execve", "path", name, Path::kOrDescriptor));
  TextArray command = EML_TRY(to_command("execve: argv", words));
  TextArray environment = EML_TRY(to_environment("execve", variables));
  if (path.is_descriptor) {
    fexecve(path.descriptor, command.pointers(), environment.pointers());
  } else {
    execve(path.text(), command.pointers(), environment.pointers());
  }
  return raise_os_error(errno, path.name);
}

enum class FileAction : uint8_t { Open, Close, Duplicate, CloseFrom };

struct SpawnSettings {
  posix_spawn_file_actions_t actions{};
  posix_spawnattr_t attributes{};
  int flags = 0;

  SpawnSettings() {
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
  }
  SpawnSettings(const SpawnSettings&) = delete;
  SpawnSettings& operator=(const SpawnSettings&) = delete;
  ~SpawnSettings() {
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
  }

  Result<int> add_action(Value action);
  Status set_signals(Value numbers, int flag, int (*set)(posix_spawnattr_t*, const sigset_t*));
  Status set_scheduler(Value pair);
};

// Returns an error number.
Result<int> SpawnSettings::add_action(Value action) {
  if (!action.is<Tuple>() || action.as<Tuple>()->size == 0)
    return raise(type_error, {"Each file_actions element must be a non-empty tuple"});
  const std::span<const Value> items = action.as<Tuple>()->span();
  constexpr size_t kSizes[] = {5, 2, 3, 2};
  constexpr std::string_view kNames[] = {"An open", "A close", "A dup2", "A closefrom"};
  const auto kind = static_cast<size_t>(EML_TRY(to_c<int64_t>(items[0])));
  if (kind >= std::size(kSizes)) return raise(type_error, {"Unknown file_actions identifier"});
  if (items.size() != kSizes[kind])
    return raise(type_error, {kNames[kind], " file_action tuple must have ", kSizes[kind], " elements"});
  const int descriptor = EML_TRY(to_c<int>(items[1]));
  switch (static_cast<FileAction>(kind)) {
    case FileAction::Close: return posix_spawn_file_actions_addclose(&actions, descriptor);
    case FileAction::Duplicate:
      return posix_spawn_file_actions_adddup2(&actions, descriptor, EML_TRY(to_c<int>(items[2])));
    case FileAction::CloseFrom: return posix_spawn_file_actions_addclosefrom_np(&actions, descriptor);
    case FileAction::Open: break;
  }
  const std::string path = EML_TRY(to_system_bytes(items[2]));
  return posix_spawn_file_actions_addopen(&actions, descriptor, path.c_str(), EML_TRY(to_c<int>(items[3])),
                                          EML_TRY(to_c<int>(items[4])));
}

Status SpawnSettings::set_signals(Value numbers, int flag, int (*set)(posix_spawnattr_t*, const sigset_t*)) {
  if (numbers.is_absent()) return Ok{};
  const sigset_t signals = EML_TRY(to_signal_set(numbers));
  set(&attributes, &signals);
  flags |= flag;
  return Ok{};
}

Status SpawnSettings::set_scheduler(Value pair) {
  if (is_absent_or_none(pair)) return Ok{};
  if (!pair.is<Tuple>() || pair.as<Tuple>()->size != 2)
    return raise(type_error, {"posix_spawn: scheduler must be a tuple or None"});
  const sched_param parameters = EML_TRY(to_scheduling(pair.as<Tuple>()->items()[1]));
  posix_spawnattr_setschedparam(&attributes, &parameters);
  flags |= POSIX_SPAWN_SETSCHEDPARAM;
  if (const Value policy = pair.as<Tuple>()->items()[0]; !policy.is_none()) {
    EML_TRY(check_errno(as_errno(posix_spawnattr_setschedpolicy(&attributes, EML_TRY(to_c<int>(policy))))));
    flags |= POSIX_SPAWN_SETSCHEDULER;
  }
  return Ok{};
}

Ref spawn(std::string_view function, const Args& arguments, decltype(posix_spawn)* start) {
  const auto [name, words, variables, actions, group, resets_owners, starts_session, mask, defaults, scheduler] =
      EML_TRY(parse_arguments(
          arguments, {function, 3, 3},
          {"", "", "", "file_actions", "setpgroup", "resetids", "setsid", "setsigmask", "setsigdef", "scheduler"}));
  const Path path = EML_TRY(Path::from(function, "path", name));
  TextArray command = EML_TRY(to_command(join_pieces({function, ": argv"}), words));
  TextArray environment = variables.is_none() ? TextArray() : EML_TRY(to_environment(function, variables));
  SpawnSettings settings;
  if (!is_absent_or_none(actions)) {
    EML_TRY(for_each(actions, [&](const Ref& action) -> Status {
      EML_TRY(check_errno(as_errno(EML_TRY(settings.add_action(action)))));
      return Ok{};
    }));
  }
  if (!is_absent_or_none(group)) {
    posix_spawnattr_setpgroup(&settings.attributes, EML_TRY(to_c<pid_t>(group)));
    settings.flags |= POSIX_SPAWN_SETPGROUP;
  }
  if (EML_TRY(optional_flag(resets_owners))) settings.flags |= POSIX_SPAWN_RESETIDS;
  if (EML_TRY(optional_flag(starts_session))) settings.flags |= POSIX_SPAWN_SETSID;
  EML_TRY(settings.set_signals(mask, POSIX_SPAWN_SETSIGMASK, posix_spawnattr_setsigmask));
  EML_TRY(settings.set_signals(defaults, POSIX_SPAWN_SETSIGDEF, posix_spawnattr_setsigdefault));
  EML_TRY(settings.set_scheduler(scheduler));
  posix_spawnattr_setflags(&settings.attributes, static_cast<int16_t>(settings.flags));
  pid_t child = 0;
  const int error = start(&child, path.text(), &settings.actions, &settings.attributes, command.pointers(),
                          variables.is_none() ? environ : environment.pointers());
  return error == 0 ? make_int(child) : raise_os_error(error, path.name);
}

Ref run_shell(const Args& arguments) {
  const std::string command =
      EML_TRY(to_system_bytes(EML_TRY(parse_arguments(arguments, {"system", 1}, {"command"}))[0]));
  int status = 0;
  {
    const Unlocked unlocked;
    status = std::system(command.c_str());
  }
  return make_int(status);
}

Ref wait_for_child(Value process, Value given_options, bool gives_usage) {
  const auto wanted = EML_TRY(to_c<pid_t>(process, -1));
  const int options = EML_TRY(to_c<int>(given_options));
  int status = 0;
  rusage usage{};
  const Ref child = make_int(EML_TRY(waiting_call([&] { return wait4(wanted, &status, options, &usage); })));
  return gives_usage ? make_tuple({child, make_int(status), make_resource_usage(usage)})
                     : make_tuple({child, make_int(status)});
}

Ref wait_simply(const Args& arguments) { return wait_for_child(arguments.optional(0), arguments.optional(1), false); }

Ref wait_for_any_with_usage(const Args& arguments) {
  return wait_for_child(Value::absent(), EML_TRY(parse_arguments(arguments, {"wait3", 1}, {"options"}))[0], true);
}

Ref wait_with_usage(const Args& arguments) {
  const auto [process, options] = EML_TRY(parse_arguments(arguments, {"wait4", 2}, {"pid", "options"}));
  return wait_for_child(process, options, true);
}

constexpr std::string_view kChangeFields[] = {"si_pid", "si_uid", "si_signo", "si_status", "si_code"};
constinit RecordType change_record{{.name = "posix.waitid_result", .fields = kChangeFields}};

Ref wait_for_change(const Args& arguments) {
  const auto kind = static_cast<idtype_t>(EML_TRY(to_c<int>(arguments[0])));
  const int wanted = EML_TRY(to_c<int>(arguments[1]));
  const int options = EML_TRY(to_c<int>(arguments[2]));
  siginfo_t info{};
  EML_TRY(waiting_call([&] { return waitid(kind, wanted, &info, options); }));
  if (info.si_pid == 0) return none();
  return change_record.make({make_int(info.si_pid), make_owner(info.si_uid), make_int(info.si_signo),
                             make_int(info.si_status), make_int(info.si_code)});
}

Result<int> to_status(std::string_view function, const Args& arguments) {
  return to_c<int>(EML_TRY(parse_arguments(arguments, {function, 1}, {"status"}))[0]);
}

Ref to_exit_code(const Args& arguments) {
  const int status = EML_TRY(to_status("waitstatus_to_exitcode", arguments));
  if (WIFEXITED(status)) return make_int(WEXITSTATUS(status));
  if (WIFSIGNALED(status)) return make_int(-WTERMSIG(status));
  if (WIFSTOPPED(status)) return raise(value_error, {"process stopped by delivery of signal ", WSTOPSIG(status)});
  return raise(value_error, {"unknown wait status: ", status});
}

template <int (*Send)(pid_t, int)>
Ref send_signal(const Args& arguments) {
  EML_TRY(call_with_numbers(Send, arguments));
  return none_after(run_signal_handlers());
}

Ref open_process(const Args& arguments) {
  const auto [process, flags] = EML_TRY(parse_arguments(arguments, {"pidfd_open", 1}, {"pid", "flags"}));
  const auto number = EML_TRY(to_c<pid_t>(process));
  return int_after(check_errno(syscall(SYS_pidfd_open, number, EML_TRY(to_c<uint32_t>(flags)))));
}

Ref exit_now(const Args& arguments) { _exit(EML_TRY(to_status("_exit", arguments))); }
Ref abort_now(const Args& /*arguments*/) { std::abort(); }

#define EML_STATUS_FUNCTION(name, make)                       \
  {#name,                                                     \
   [](const Args& arguments) -> Ref {                         \
     const int status = EML_TRY(to_status(#name, arguments)); \
     return make(name(status));                               \
   },                                                         \
   Reach::Inside}

constexpr SystemFunction kFunctions[] = {
    taking(0, "fork", fork_process),
    taking(0, "forkpty", fork_with_terminal),
    {"register_at_fork", register_at_fork, Reach::Inside},
    taking(2, "execv", execute),
    {"execve", execute_with_environment},
    {"posix_spawn", [](const Args& arguments) { return spawn("posix_spawn", arguments, posix_spawn); }},
    {"posix_spawnp", [](const Args& arguments) { return spawn("posix_spawnp", arguments, posix_spawnp); }},
    {"system", run_shell},
    taking(0, "wait", wait_simply),
    taking(2, "waitpid", wait_simply),
    {"wait3", wait_for_any_with_usage},
    {"wait4", wait_with_usage},
    taking(3, "waitid", wait_for_change),
    {"waitstatus_to_exitcode", to_exit_code, Reach::Inside},
    taking(2, "kill", send_signal<kill>),
    taking(2, "killpg", send_signal<killpg>),
    {"pidfd_open", open_process},
    {"_exit", exit_now},
    taking(0, "abort", abort_now),
    EML_STATUS_FUNCTION(WCOREDUMP, make_bool),
    EML_STATUS_FUNCTION(WIFCONTINUED, make_bool),
    EML_STATUS_FUNCTION(WIFSTOPPED, make_bool),
    EML_STATUS_FUNCTION(WIFSIGNALED, make_bool),
    EML_STATUS_FUNCTION(WIFEXITED, make_bool),
    EML_STATUS_FUNCTION(WEXITSTATUS, make_int),
    EML_STATUS_FUNCTION(WTERMSIG, make_int),
    EML_STATUS_FUNCTION(WSTOPSIG, make_int),
};

constexpr Constant kActions[] = {{"POSIX_SPAWN_OPEN", static_cast<int>(FileAction::Open)},
                                 {"POSIX_SPAWN_CLOSE", static_cast<int>(FileAction::Close)},
                                 {"POSIX_SPAWN_DUP2", static_cast<int>(FileAction::Duplicate)},
                                 {"POSIX_SPAWN_CLOSEFROM", static_cast<int>(FileAction::CloseFrom)}};

}  // namespace

Result<int> fork_interpreter(FunctionRef<int()> fork_process) {
  if (is_winding_down())
    return raise(*find_exception_type("PythonFinalizationError"), {"can't fork at interpreter shutdown"});
  EML_TRY(run_fork_callbacks(ForkMoment::Before));
  const int child = fork_process();
  const int error = errno;
  if (child == 0) {
    forget_noted_signals();
    vm::forget_import_locks();
    become_only_thread();
  }
  EML_TRY(run_fork_callbacks(child == 0 ? ForkMoment::InChild : ForkMoment::InParent));
  if (child < 0) return raise_os_error(error);
  return child;
}

void add_process_functions(Module* module) {
  add_functions(module, "posix", kGuarded<kFunctions>);
  add_constants(module, kActions);
  add_type_to_module(module, change_record.type());
}

}  // namespace eml::rt
