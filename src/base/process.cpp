#include "base/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <ctime>
#include <exception>

#include "base/descriptor.h"
#include "base/failure.h"

namespace eml {
namespace {

constexpr int kStreamCount = 3;  // Standard output, standard error and the report.
constexpr int kCannotStart = 127;

double now_in_seconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

[[noreturn]] void become_child(FunctionRef<int()> body, int input, const std::array<Pipe, kStreamCount>& pipes) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Move everything out of the way first: a source may have the number of a later target.
  std::array<int, kStreamCount + 1> sources{input};
  for (int i = 0; i < kStreamCount; ++i) sources[i + 1] = pipes[i].writer.number();
  for (int& source : sources) source = fcntl(source, F_DUPFD, kReportDescriptor + 1);
  for (int i = 0; i <= kStreamCount; ++i) dup2(sources[i], i);
  closefrom(kReportDescriptor + 1);
  fcntl(kReportDescriptor, F_SETFD, FD_CLOEXEC);
  int status = kCannotStart;
  try {
    status = body();
  } catch (const std::exception& error) {
    write_all(STDERR_FILENO, error.what());
  }
  _exit(status);
}

// Reads until the child has closed its streams and ended, or breaks a limit.
void capture(pid_t child, const std::array<Pipe, kStreamCount>& pipes, const ChildOptions& options,
             ChildResult& result) {
  const double deadline = now_in_seconds() + options.seconds;
  const std::array<std::string*, kStreamCount> texts{&result.output, &result.errors, &result.report};
  // Readable once the child has ended. On a kernel too old to have it, only the streams are watched.
  const Descriptor ending(static_cast<int>(syscall(SYS_pidfd_open, child, 0)));
  std::array<pollfd, kStreamCount + 1> watched{};
  for (int i = 0; i < kStreamCount; ++i) watched[i] = {pipes[i].reader.number(), POLLIN, 0};
  watched.back() = {ending.number(), POLLIN, 0};
  const auto is_open = [](const pollfd& each) { return each.fd >= 0; };
  while (std::ranges::any_of(watched, is_open) && !result.flooded) {
    const double left = deadline - now_in_seconds();
    result.timed_out = options.seconds > 0 && left <= 0;
    if (result.timed_out) return;
    if (poll(watched.data(), watched.size(), options.seconds > 0 ? static_cast<int>(left * 1000) + 1 : -1) <= 0)
      continue;
    for (int i = 0; i < kStreamCount; ++i) {
      if (watched[i].revents != 0 && read_some(watched[i].fd, *texts[i]) <= 0) watched[i].fd = -1;
    }
    if (watched.back().revents != 0) watched.back().fd = -1;
    result.flooded = result.output.size() + result.errors.size() + result.report.size() > options.max_output;
  }
}

}  // namespace

ChildResult run_child(FunctionRef<int()> body, const ChildOptions& options) {
  const Descriptor input = memory_file(options.input);
  std::array<Pipe, kStreamCount> pipes;
  const pid_t child = fork();
  if (child < 0) throw Failure("cannot start a process", errno);
  if (child == 0) become_child(body, input.number(), pipes);
  for (Pipe& pipe : pipes) pipe.writer.close();

  ChildResult result;
  capture(child, pipes, options, result);
  if (result.timed_out || result.flooded) kill(child, SIGKILL);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  result.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  result.status = result.signal ? 128 + result.signal : WEXITSTATUS(status);
  return result;
}

ChildResult run_program(const std::vector<std::string>& command, const ChildOptions& options) {
  return run_child([&]() -> int { replace_process(command); }, options);
}

void replace_process(const std::vector<std::string>& command) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  // An ignored signal would stay ignored in the new program.
  signal(SIGPIPE, SIG_DFL);
  signal(SIGXFSZ, SIG_DFL);
  execvp(words[0], words.data());
  throw Failure("cannot start " + command[0], errno);
}

}  // namespace eml
