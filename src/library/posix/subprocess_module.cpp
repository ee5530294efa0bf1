// The module `_posixsubprocess`.
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <csignal>
#include <cstdio>
#include <optional>

#include "base/descriptor.h"
#include "library/posix/posix.h"
#include "platform/process.h"
#include "platform/signals.h"

namespace eml::rt {
namespace {

// All that the child needs, made beforehand: between vfork and exec it may not allocate.
struct Launch {
  char** arguments = nullptr;
  char** programs = nullptr;     // each is tried in turn
  char** environment = nullptr;  // null for our own
  const char* directory = nullptr;
  bool closes_others = false;
  std::vector<int> kept;  // in order
  int streams[3] = {};    // what becomes 0, 1 and 2, or -1
  int parent_ends[4] = {};
  int report = -1;
  bool restores_signals = false;
  bool starts_session = false;
  pid_t process_group = -1;
  std::optional<gid_t> group;
  std::optional<std::vector<gid_t>> groups;
  std::optional<uid_t> user;
  int mask = -1;
  Value prepare;                          // the program's preexec_fn, or None
  const sigset_t* signal_mask = nullptr;  // to go back to, after vfork
};

// The `subprocess` module reads "exception:errno:message" from the pipe.
[[noreturn]] void report_failure(const Launch& launch, int error, const char* message) {
  char text[96];
  const int size =
      std::snprintf(text, sizeof(text), "%s:%x:%s", error != 0 ? "OSError" : "SubprocessError", error, message);
  write_all(launch.report, {text, static_cast<size_t>(size)});
  _exit(UCHAR_MAX);
}

void require(const Launch& launch, int result, const char* stage = "noexec") {
  if (result < 0) report_failure(launch, errno, stage);
}

void arrange_descriptors(const Launch& launch) {
  for (const int descriptor : launch.kept) {
    if (descriptor != launch.report) require(launch, fcntl(descriptor, F_SETFD, 0));
  }
  for (const int end : launch.parent_ends) {
    if (end != -1) require(launch, close(end));
  }
  int streams[3];
  for (int target = 0; target < 3; ++target) {
    streams[target] = launch.streams[target];
    // Out of the way of a stream that is put in place before it.
    if (streams[target] >= 0 && streams[target] < target)
      require(launch, streams[target] = fcntl(streams[target], F_DUPFD_CLOEXEC, 3));
  }
  for (int target = 0; target < 3; ++target) {
    if (streams[target] >= 0)
      require(launch, streams[target] == target ? fcntl(target, F_SETFD, 0) : dup2(streams[target], target));
  }
}

void arrange_signals(const Launch& launch) {
  if (launch.restores_signals) {
    for (const int number : {SIGPIPE, SIGXFSZ}) set_signal_action(number, SignalAction::Default);
  }
  if (launch.signal_mask == nullptr) return;
  // A handler would run on the parent's memory.
  for (int number = 1; number < NSIG; ++number) {
    if (signal_action(number) >= SignalAction::Note) set_signal_action(number, SignalAction::Default);
  }
  pthread_sigmask(SIG_SETMASK, launch.signal_mask, nullptr);
}

[[noreturn, gnu::noinline]] void become_program(const Launch& launch) {
  arrange_descriptors(launch);
  if (launch.directory != nullptr) require(launch, chdir(launch.directory), "noexec:chdir");
  if (launch.mask >= 0) umask(launch.mask);
  arrange_signals(launch);
  if (launch.starts_session) require(launch, setsid());
  if (launch.process_group >= 0) require(launch, setpgid(0, launch.process_group));
  if (launch.groups) require(launch, setgroups(launch.groups->size(), launch.groups->data()));
  if (launch.group) require(launch, setregid(*launch.group, *launch.group));
  if (launch.user) require(launch, setreuid(*launch.user, *launch.user));
  if (!launch.prepare.is_none() && !call(launch.prepare, {}))
    report_failure(launch, 0, "Exception occurred in preexec_fn.");
  if (launch.closes_others) {
    unsigned next = STDERR_FILENO + 1;
    for (const unsigned descriptor : launch.kept) {
      if (descriptor > next) close_descriptors(next, descriptor - 1);
      next = std::max(next, descriptor + 1);
    }
    close_descriptors(next, INT_MAX);
  }
  // Of several failures, the first that is not about a missing file says the most.
  int error = 0;
  for (char** program = launch.programs; *program != nullptr; ++program) {
    execve(*program, launch.arguments, launch.environment != nullptr ? launch.environment : environ);
    if (error == 0 || error == ENOENT || error == ENOTDIR) error = errno;
  }
  report_failure(launch, error, "");
}

// Unlike fork, its cost does not grow with our memory.
[[gnu::noinline]] pid_t start_quickly(Launch& launch) {
  sigset_t all;
  sigset_t usual;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &usual);
  launch.signal_mask = &usual;
  const pid_t child = vfork();  // NOLINT(bugprone-unsafe-functions): posix_spawn cannot set up all of this
  if (child == 0) become_program(launch);
  const int error = errno;
  launch.signal_mask = nullptr;
  pthread_sigmask(SIG_SETMASK, &usual, nullptr);
  errno = error;
  return child;
}

Result<pid_t> start(Launch& launch) {
  // Changing owners talks to every thread, which a child that shares our memory must not do.
  if (launch.prepare.is_none() && !launch.user && !launch.group && !launch.groups) {
    return static_cast<pid_t>(EML_TRY(system_call([&] { return start_quickly(launch); })));
  }
  const auto child = static_cast<pid_t>(launch.prepare.is_none() ? EML_TRY(check_errno(fork()))
                                                                 : EML_TRY(fork_interpreter([] { return fork(); })));
  if (child == 0) become_program(launch);
  return child;
}

Result<std::vector<int>> to_kept_descriptors(Value given) {
  if (!given.is<Tuple>()) return raise_bad_argument("fork_exec", "argument 4", "tuple", given);
  std::vector<int> kept;
  for (const Value item : given.as<Tuple>()->span()) {
    if (!item.is_small() || item.as_small() <= (kept.empty() ? -1 : kept.back()) || item.as_small() > INT_MAX) {
      return raise(value_error, {"bad value(s) in fds_to_keep"});
    }
    kept.push_back(static_cast<int>(item.as_small()));
  }
  return kept;
}

Ref fork_and_execute(const Args& given) {
  const auto texts = [](Value list) { return list.is_none() ? TextArray() : TextArray::from(list); };
  TextArray arguments = EML_TRY(texts(given[0]));
  TextArray programs = EML_TRY(TextArray::from(given[1]));
  TextArray environment = EML_TRY(texts(given[5]));
  const std::string directory = given[4].is_none() ? "" : EML_TRY(to_system_bytes(given[4]));
  int ends[8];  // the read and write ends of the pipes for input, output, errors and the report
  for (size_t i = 0; i < std::size(ends); ++i) ends[i] = EML_TRY(to_c<int>(given[6 + i]));
  Launch launch{.arguments = arguments.pointers(),
                .programs = programs.pointers(),
                .environment = given[5].is_none() ? nullptr : environment.pointers(),
                .directory = given[4].is_none() ? nullptr : directory.c_str(),
                .streams = {ends[0], ends[3], ends[5]},
                .parent_ends = {ends[1], ends[2], ends[4], ends[6]},
                .report = ends[7],
                .prepare = given[21]};
  launch.closes_others = EML_TRY(is_truthy(given[2]));
  if (launch.closes_others && launch.report < 3) return raise(value_error, {"errpipe_write must be >= 3"});
  launch.kept = EML_TRY(to_kept_descriptors(given[3]));
  launch.restores_signals = EML_TRY(is_truthy(given[14]));
  launch.starts_session = EML_TRY(is_truthy(given[15]));
  launch.process_group = EML_TRY(to_c<pid_t>(given[16]));
  if (!given[17].is_none()) launch.group = EML_TRY(to_owner(given[17], "gid"));
  if (!given[18].is_none()) {
    Result<std::vector<gid_t>> groups = to_groups(given[18]);
    if (!groups.ok()) return catch_exception(overflow_error) ? raise(value_error, {"invalid group id"}) : Failure{};
    launch.groups = std::move(*groups);
  }
  if (!given[19].is_none()) launch.user = EML_TRY(to_owner(given[19], "uid"));
  launch.mask = EML_TRY(to_c<int>(given[20]));
  return make_int(EML_TRY(start(launch)));
}

constexpr SystemFunction kFunctions[] = {taking(22, "fork_exec", fork_and_execute)};

}  // namespace

extern constinit const ModuleDef subprocess_module{"_posixsubprocess", kGuarded<kFunctions>};

}  // namespace eml::rt
