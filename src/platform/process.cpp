#include "platform/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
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
#include "platform/waiting.h"

namespace eml {
namespace {

constexpr int kStreamCount = 3;  // Standard output, standard error and the report.
constexpr int kCannotStart = 127;
constexpr double kLongestWait = 3600;  // In seconds; poll() takes an int of milliseconds.

double now_in_seconds() { return static_cast<double>(read_clock(CLOCK_MONOTONIC)) / kSecond; }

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

// While SIGCHLD is ignored, the kernel throws away a child's status and may give its number to another process.
class ChildStatusKeeper {
 public:
  ChildStatusKeeper() {
    sigaction(SIGCHLD, nullptr, &previous_);
    if (previous_.sa_handler == SIG_IGN) signal(SIGCHLD, SIG_DFL);
  }
  ChildStatusKeeper(const ChildStatusKeeper&) = delete;
  ChildStatusKeeper& operator=(const ChildStatusKeeper&) = delete;
  ~ChildStatusKeeper() { sigaction(SIGCHLD, &previous_, nullptr); }

 private:
  struct sigaction previous_{};
};

// Copies standard input to the child, and never blocks.
class InputRelay {
 public:
  explicit InputRelay(Descriptor target) : target_(std::move(target)) {
    if (target_.is_open()) fcntl(target_.number(), F_SETFL, O_NONBLOCK);
  }

  pollfd awaited() const {
    if (!target_.is_open()) return {-1, 0, 0};
    return held_.empty() ? pollfd{STDIN_FILENO, POLLIN, 0} : pollfd{target_.number(), POLLOUT, 0};
  }

  void advance() {
    if (held_.empty()) {
      if (read_some(STDIN_FILENO, held_) <= 0) target_.close();
    } else if (const ssize_t count = write(target_.number(), held_.data(), held_.size()); count >= 0) {
      held_.erase(0, count);
    } else if (errno != EAGAIN && errno != EINTR) {
      target_.close();
    }
  }

 private:
  Descriptor target_;
  std::string held_;
};

// Reads until the child has closed its streams and ended, or must be stopped.
void capture(pid_t child, const std::array<Pipe, kStreamCount>& pipes, InputRelay relay, const ChildOptions& options,
             ChildResult& result) {
  enum Slot : uint8_t { Ending = kStreamCount, Input, Listened, SlotCount };
  ChildListener nobody;
  ChildListener& listener = options.listener ? *options.listener : nobody;
  double deadline = now_in_seconds() + options.seconds;
  const std::array<std::string*, kStreamCount> texts{&result.output, &result.errors, &result.report};
  // Readable once the child has ended. On a kernel too old to have it, only the streams are watched.
  const Descriptor ending(static_cast<int>(syscall(SYS_pidfd_open, child, 0)));
  std::array<pollfd, SlotCount> watched{};
  for (int i = 0; i < kStreamCount; ++i) watched[i] = {pipes[i].reader.number(), POLLIN, 0};
  watched[Ending] = {ending.number(), POLLIN, 0};
  const auto is_open = [](const pollfd& each) { return each.fd >= 0; };
  size_t written = 0;
  result.was_stopped = !listener.goes_on(false);
  while (std::any_of(watched.begin(), watched.begin() + Input, is_open) && !result.flooded && !result.was_stopped) {
    const double left = std::min(deadline - now_in_seconds(), kLongestWait);
    result.timed_out = options.seconds > 0 && left <= 0;
    if (result.timed_out) return;
    watched[Input] = relay.awaited();
    watched[Listened] = {listener.watched_descriptor(), POLLIN, 0};
    if (poll(watched.data(), watched.size(), options.seconds > 0 ? static_cast<int>(left * 1000) + 1 : -1) <= 0)
      continue;
    const size_t written_before = written;
    for (int i = 0; i < kStreamCount; ++i) {
      if (watched[i].revents == 0) continue;
      const long count = read_some(watched[i].fd, *texts[i]);
      if (count <= 0) watched[i].fd = -1;
      written += std::max(count, 0L);
    }
    if (written != written_before) {
      const double start = now_in_seconds();
      listener.on_output(result);
      deadline += now_in_seconds() - start;
    }
    if (watched[Ending].revents != 0) watched[Ending].fd = -1;
    if (watched[Input].revents != 0) relay.advance();
    if (watched[Listened].revents != 0) result.was_stopped = !listener.goes_on(true);
    result.flooded = written > options.max_output;
  }
}

int wait_for(pid_t child, bool kills) {
  if (kills) kill(child, SIGKILL);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

}  // namespace

ChildResult run_child(FunctionRef<int()> body, const ChildOptions& options) {
  Descriptor input;
  Descriptor input_writer;
  if (options.input_from == ChildInput::Relayed) {
    Pipe pipe;
    input = std::move(pipe.reader);
    input_writer = std::move(pipe.writer);
  } else if (options.input_from == ChildInput::Text) {
    input = memory_file(options.input);
  }
  std::array<Pipe, kStreamCount> pipes;
  const ChildStatusKeeper keeper;
  const pid_t child = fork();
  if (child < 0) throw Failure("cannot start a process", errno);
  if (child == 0) become_child(body, input.is_open() ? input.number() : STDIN_FILENO, pipes);
  input.close();
  for (Pipe& pipe : pipes) pipe.writer.close();

  ChildResult result;
  try {
    capture(child, pipes, InputRelay(std::move(input_writer)), options, result);
  } catch (...) {
    wait_for(child, true);
    throw;
  }
  const int status = wait_for(child, result.timed_out || result.flooded || result.was_stopped);
  result.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  result.status = result.signal ? 128 + result.signal : WEXITSTATUS(status);
  return result;
}

ChildResult run_program(const std::vector<std::string>& command, const ChildOptions& options) {
  return run_child([&]() -> int { replace_process(command); }, options);
}

void close_descriptors(unsigned first, unsigned last) {
  if (first > last || close_range(first, last, 0) == 0) return;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  for (rlim_t descriptor = first; descriptor <= last && descriptor < limit.rlim_cur; ++descriptor)
    close(static_cast<int>(descriptor));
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
