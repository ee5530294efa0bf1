// Also the module `_signal`.
#include "library/system/signals.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <cstring>

#include "library/record_type.h"
#include "library/system/descriptors.h"
#include "library/system/system_call.h"
#include "library/threads/threads.h"
#include "platform/signals.h"
#include "runtime/core/interpreter_lock.h"
#include "vm/objects/traceback.h"

namespace eml::rt {
namespace {

constexpr Value kDefault = Value::small(0);
constexpr Value kIgnore = Value::small(1);

// By number. Owned, and absent while the action is the one that the run began with.
constinit Value handlers[NSIG];
constinit SignalAction first_actions[NSIG];
constinit bool catches_interrupts = false;
constinit Value thread_failure;

Ref raise_interrupt(const Args& /*arguments*/) { return raise_with(keyboard_interrupt, Value::absent()); }

Value default_interrupt_handler() {
  static constexpr MethodDef kDefinition = of_two("default_int_handler", raise_interrupt);
  static const Value function = keep_forever(make_builtin(kDefinition, "_signal"));
  return function;
}

Value handler_of(int number) {
  if (!handlers[number].is_absent()) return handlers[number];
  switch (host().has_files ? signal_action(number) : SignalAction::Default) {
    case SignalAction::Default: return kDefault;
    case SignalAction::Ignore: return kIgnore;
    case SignalAction::Note: return number == SIGINT ? default_interrupt_handler() : kDefault;
    default: return Value::none();
  }
}

void serve_signals_at_safe_points() {
  signal_server = run_signal_handlers;
  signal_settings.on_noted = [] { request(Request::Signal); };
}

Status run_handler(int number) {
  const Ref handler = handler_of(number);
  if (!handler->is_object()) return Ok{};
  const Ref frame = state.frame != nullptr ? Ref(vm::object_of(state.frame)) : none();
  EML_TRY(call(handler, {Value::small(number), frame}));
  return Ok{};
}

Result<int> to_signal(Value value) {
  const int number = EML_TRY(to_c<int>(value));
  if (number < 1 || number >= NSIG) return raise(value_error, {"signal number out of range"});
  return number;
}

Status check_main_thread(std::string_view function) {
  if (is_main_thread()) return Ok{};
  return raise(value_error, {function, " only works in main thread of the main interpreter"});
}

Ref set_handler(const Args& arguments) {
  EML_TRY(check_main_thread("signal"));
  const int number = EML_TRY(to_signal(arguments[0]));
  const Value handler = arguments[1];
  SignalAction action = handler == kIgnore ? SignalAction::Ignore : SignalAction::Default;
  if (handler != kIgnore && handler != kDefault) {
    if (type_of(handler)->spec.call == nullptr) {
      return raise(type_error, {"signal handler must be signal.SIG_IGN, signal.SIG_DFL, or a callable object"});
    }
    action = SignalAction::Note;
  }
  EML_TRY(run_signal_handlers());
  Ref previous = handler_of(number);
  if (handlers[number].is_absent()) first_actions[number] = signal_action(number);
  serve_signals_at_safe_points();
  EML_TRY(check_errno(set_signal_action(number, action)));
  replace(handlers[number], retain(handler));
  if (number == SIGINT)
    signal_settings.repeated_interrupt_exits = catches_interrupts && handler == default_interrupt_handler();
  return previous;
}

Ref get_handler(const Args& arguments) { return handler_of(EML_TRY(to_signal(arguments[0]))); }

Ref none_after_handlers(Result<int64_t> result) { return result.ok() ? none_after(run_signal_handlers()) : Ref(); }

Ref raise_signal(const Args& arguments) {
  return none_after_handlers(check_errno(::raise(EML_TRY(to_c<int>(arguments[0])))));
}

Ref describe_signal(const Args& arguments) {
  const std::string_view text = strsignal(EML_TRY(to_signal(arguments[0])));
  return text.starts_with("Unknown signal") ? none() : decode_system_text(text);
}

Ref set_wakeup_descriptor(const Args& arguments) {
  const auto [given, warns] = EML_TRY(parse_arguments(arguments, {"set_wakeup_fd", 1, 1}, {"", "warn_on_full_buffer"}));
  const int descriptor = EML_TRY(to_c<int>(given));
  const bool reports = EML_TRY(optional_flag(warns, true));
  EML_TRY(check_main_thread("set_wakeup_fd"));
  if (descriptor != -1 && EML_TRY(is_blocking(descriptor))) {
    return raise(value_error, {"the fd ", descriptor, " must be in non-blocking mode"});
  }
  const int previous = signal_settings.wakeup_descriptor;
  signal_settings.reports_full_wakeup = reports;
  signal_settings.wakeup_descriptor = descriptor;
  return make_int(previous);
}

Ref set_interrupts(const Args& arguments) {
  const int number = EML_TRY(to_signal(arguments[0]));
  return none_after(check_errno(set_signal_restarts(number, EML_TRY(to_c<int>(arguments[1])) == 0)));
}

Ref pause(const Args& /*arguments*/) {
  if (!has_noted_signals()) {
    const Unlocked unlocked;
    ::pause();
  }
  return none_after(run_signal_handlers());
}

Type& timer_error() {
  static Type* const type = make_error_class("signal", "ItimerError", {&os_error});
  return *type;
}

Ref describe_timer(int result, const itimerval& timer) {
  if (result != 0)
    return raise_instance(EML_TRY(call(&timer_error(), {Value::small(errno), make_str(std::strerror(errno))})));
  return make_tuple({make_seconds(to_nanoseconds(timer.it_value)), make_seconds(to_nanoseconds(timer.it_interval))});
}

Ref set_timer(const Args& arguments) {
  const auto which = static_cast<__itimer_which>(EML_TRY(to_c<int>(arguments[0])));
  const itimerval timer{to_timeval(arguments.count > 2 ? EML_TRY(to_duration(arguments[2])) : 0),
                        to_timeval(EML_TRY(to_duration(arguments[1])))};
  itimerval previous{};
  return describe_timer(setitimer(which, &timer, &previous), previous);
}

Ref get_timer(const Args& arguments) {
  itimerval timer{};
  return describe_timer(getitimer(static_cast<__itimer_which>(EML_TRY(to_c<int>(arguments[0]))), &timer), timer);
}

Ref set_alarm(const Args& arguments) { return make_int(alarm(EML_TRY(to_c<int>(arguments[0])))); }

Ref make_signal_set(const sigset_t& signals) {
  const Ref numbers = make_list();
  for (int number = 1; number < NSIG; ++number) {
    if (sigismember(&signals, number) == 1) list_append(numbers.as<List>(), make_int(number));
  }
  return call(find_builtin("set"), {numbers});
}

Ref change_mask(const Args& arguments) {
  const int how = EML_TRY(to_c<int>(arguments[0]));
  const sigset_t signals = EML_TRY(to_signal_set(arguments[1]));
  sigset_t previous;
  EML_TRY(none_after_handlers(check_errno(as_errno(pthread_sigmask(how, &signals, &previous)))));
  return make_signal_set(previous);
}

template <int (*Fill)(sigset_t*)>
Ref filled_set(const Args& /*arguments*/) {
  sigset_t signals;
  EML_TRY(check_errno(Fill(&signals)));
  return make_signal_set(signals);
}

Ref signal_thread(const Args& arguments) {
  if (!is_int(arguments[0])) return raise_bad_argument("pthread_kill", "argument 1", "int", arguments[0]);
  const pthread_t thread = EML_TRY(to_live_thread(arguments[0]));
  return none_after_handlers(check_errno(as_errno(pthread_kill(thread, EML_TRY(to_c<int>(arguments[1]))))));
}

Ref signal_process(const Args& arguments) {
  const int descriptor = EML_TRY(to_c<int>(arguments[0]));
  const int number = EML_TRY(to_c<int>(arguments[1]));
  if (!is_absent_or_none(arguments.optional(2))) return raise(type_error, {"siginfo must be None"});
  const int flags = EML_TRY(to_c<int>(arguments.optional(3)));
  return none_after_handlers(check_errno(syscall(SYS_pidfd_send_signal, descriptor, number, nullptr, flags)));
}

constexpr std::string_view kInfoFields[] = {"si_signo", "si_code",   "si_errno", "si_pid",
                                            "si_uid",   "si_status", "si_band"};
constinit RecordType info_record{{.name = "signal.struct_siginfo", .fields = kInfoFields}};

// None at the deadline.
Ref await_signal(Value numbers, Nanoseconds timeout) {
  const sigset_t signals = EML_TRY(to_signal_set(numbers));
  const Deadline deadline(timeout);
  siginfo_t info{};
  const int64_t result = EML_TRY(try_waiting_call([&] {
    const timespec left = to_timespec(deadline.left());
    return sigtimedwait(&signals, &info, deadline.is_endless() ? nullptr : &left);
  }));
  if (result < 0) return result == -EAGAIN ? none() : raise_os_error(static_cast<int>(-result));
  return info_record.make({make_int(info.si_signo), make_int(info.si_code), make_int(info.si_errno),
                           make_int(info.si_pid), make_owner(info.si_uid), make_int(info.si_status),
                           make_int(info.si_band)});
}

Ref await_number(const Args& arguments) { return record_field(EML_TRY(await_signal(arguments[0], kForever)), 0); }

Ref await_for(const Args& arguments) {
  const Nanoseconds timeout = EML_TRY(to_duration(arguments[1]));
  if (timeout < 0) return raise(value_error, {"timeout must be non-negative"});
  return await_signal(arguments[0], timeout);
}

constexpr SystemFunction kFunctions[] = {
    taking(2, "signal", set_handler, Reach::Looks),
    taking(1, "getsignal", get_handler, Reach::Inside),
    taking(1, "strsignal", describe_signal, Reach::Inside),
    taking(0, "valid_signals", filled_set<sigfillset>, Reach::Inside),
    taking(1, "raise_signal", raise_signal),
    {"set_wakeup_fd", set_wakeup_descriptor, Reach::Looks},
    taking(2, "siginterrupt", set_interrupts),
    taking(0, "pause", pause),
    taking(1, "alarm", set_alarm),
    taking(2, 3, "setitimer", set_timer),
    taking(1, "getitimer", get_timer, Reach::Looks),
    taking(2, "pthread_kill", signal_thread),
    taking(2, 4, "pidfd_send_signal", signal_process),
    taking(2, "pthread_sigmask", change_mask),
    taking(0, "sigpending", filled_set<sigpending>, Reach::Looks),
    taking(1, "sigwait", await_number),
    taking(1, "sigwaitinfo", [](const Args& arguments) { return await_signal(arguments[0], kForever); }),
    taking(2, "sigtimedwait", await_for),
};

constexpr Constant kConstants[] = {
    EML_CONSTANT(NSIG),       EML_CONSTANT(SIG_BLOCK), EML_CONSTANT(SIG_UNBLOCK), EML_CONSTANT(SIG_SETMASK),
    EML_CONSTANT(SIGHUP),     EML_CONSTANT(SIGINT),    EML_CONSTANT(SIGQUIT),     EML_CONSTANT(SIGILL),
    EML_CONSTANT(SIGTRAP),    EML_CONSTANT(SIGIOT),    EML_CONSTANT(SIGABRT),     EML_CONSTANT(SIGFPE),
    EML_CONSTANT(SIGKILL),    EML_CONSTANT(SIGBUS),    EML_CONSTANT(SIGSEGV),     EML_CONSTANT(SIGSYS),
    EML_CONSTANT(SIGPIPE),    EML_CONSTANT(SIGALRM),   EML_CONSTANT(SIGTERM),     EML_CONSTANT(SIGUSR1),
    EML_CONSTANT(SIGUSR2),    EML_CONSTANT(SIGCLD),    EML_CONSTANT(SIGCHLD),     EML_CONSTANT(SIGPWR),
    EML_CONSTANT(SIGIO),      EML_CONSTANT(SIGURG),    EML_CONSTANT(SIGWINCH),    EML_CONSTANT(SIGPOLL),
    EML_CONSTANT(SIGSTOP),    EML_CONSTANT(SIGTSTP),   EML_CONSTANT(SIGCONT),     EML_CONSTANT(SIGTTIN),
    EML_CONSTANT(SIGTTOU),    EML_CONSTANT(SIGVTALRM), EML_CONSTANT(SIGPROF),     EML_CONSTANT(SIGXCPU),
    EML_CONSTANT(SIGXFSZ),    EML_CONSTANT(SIGSTKFLT), EML_CONSTANT(ITIMER_REAL), EML_CONSTANT(ITIMER_VIRTUAL),
    EML_CONSTANT(ITIMER_PROF)};

Status populate(Module* module) {
  add_constants(module, kConstants);
  add_to_module(module, "SIG_DFL", kDefault);
  add_to_module(module, "SIG_IGN", kIgnore);
  add_to_module(module, "SIGRTMIN", Value::small(SIGRTMIN));
  add_to_module(module, "SIGRTMAX", Value::small(SIGRTMAX));
  add_to_module(module, "default_int_handler", default_interrupt_handler());
  add_type_to_module(module, timer_error());
  add_type_to_module(module, info_record.type());
  return Ok{};
}

}  // namespace

void catch_interrupts() {
  // A background job keeps ignoring it.
  if (signal_action(SIGINT) == SignalAction::Ignore) return;
  serve_signals_at_safe_points();
  signal_settings.repeated_interrupt_exits = catches_interrupts = true;
  set_signal_action(SIGINT, SignalAction::Note);
}

Status run_signal_handlers() {
  if (!has_noted_signals() || !is_main_thread()) [[likely]]
    return Ok{};
  if (const int error = signal_settings.wakeup_error; error != 0) {
    signal_settings.wakeup_error = 0;
    raise_os_error(error);
    report_unraisable({"Exception ignored while trying to write to the signal wakeup fd"});
  }
  while (const int number = take_noted_signal()) {
    if (raise_if_thread_failed().ok() && run_handler(number).ok()) continue;
    if (has_noted_signals()) request(Request::Signal);
    return Failure{};
  }
  return Ok{};
}

Status simulate_signal(Value given) {
  const int number = given.is_absent() ? SIGINT : EML_TRY(to_signal(given));
  if (handler_of(number).is_object()) note_signal(number);
  return run_signal_handlers();
}

bool wait_for_input(int descriptor) {
  const Unlocked unlocked;
  return wait_unless_signalled(descriptor);
}

Result<sigset_t> to_signal_set(Value numbers) {
  sigset_t signals;
  sigemptyset(&signals);
  EML_TRY(for_each(numbers, [&](const Ref& item) -> Status {
    const int64_t number = EML_TRY(to_offset(item, nullptr));
    if (number < 1 || number >= NSIG)
      return raise(value_error, {"signal number ", number, " out of range [1; ", NSIG - 1, "]"});
    if (sigaddset(&signals, static_cast<int>(number)) == 0) return Ok{};
    return warn("RuntimeWarning", {"invalid signal number ", number, ", please use valid_signals()"});
  }));
  return signals;
}

void fail_main_thread(Ref exception) {
  if (thread_failure.is_absent()) thread_failure = exception.take();
  serve_signals_at_safe_points();
  note_signal(SIGRTMAX);
  if (!host().has_files) return;
  if (handlers[SIGRTMAX].is_absent()) first_actions[SIGRTMAX] = signal_action(SIGRTMAX);
  replace(handlers[SIGRTMAX], kDefault);
  if (set_signal_action(SIGRTMAX, SignalAction::Note) == 0) pthread_kill(main_thread_identifier(), SIGRTMAX);
}

Status raise_if_thread_failed() {
  if (thread_failure.is_absent()) return Ok{};
  return restore_exception(Ref::adopt(std::exchange(thread_failure, Value::absent())));
}

void forget_noted_signals() {
  while (take_noted_signal() != 0) continue;
}

void reset_signals() {
  for (int number = 1; number < NSIG; ++number) {
    if (handlers[number].is_absent()) continue;
    set_signal_action(number, first_actions[number]);
    replace(handlers[number], Value::absent());
  }
  signal_settings.wakeup_descriptor = -1;
  signal_settings.repeated_interrupt_exits = catches_interrupts;
  replace(thread_failure, Value::absent());
}

extern constinit const ModuleDef signal_module{"_signal", kGuarded<kFunctions>, populate};

}  // namespace eml::rt
