#include "platform/confine.h"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <initializer_list>
#include <vector>

#include "base/files.h"
#include "platform/stack.h"

namespace eml::engine {
namespace {

// What the kernel holds for each counts against no limit, so there are few.
constexpr rlim_t kMostDescriptors = 64;

void set_limit(int resource, rlim_t value) {
  const rlimit limit{value, value};
  // Failing means that the limit is already lower.
  setrlimit(static_cast<__rlimit_resource_t>(resource), &limit);
}

// A seccomp program that refuses whatever it has not been told to allow.
class Filter {
 public:
  // That the bits `mask` of an argument's low half are `value`.
  struct Condition {
    uint32_t argument;
    uint32_t value;
    uint32_t mask = UINT32_MAX;
  };

  void answer(uint32_t call, uint32_t verdict, std::initializer_list<Condition> conditions = {}) {
    auto left = static_cast<uint8_t>(3 * conditions.size() + 1);
    load(offsetof(seccomp_data, nr));
    code_.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, left));
    for (const Condition& condition : conditions) {
      load(offsetof(seccomp_data, args) + sizeof(uint64_t) * condition.argument);
      code_.push_back(BPF_STMT(BPF_ALU | BPF_AND | BPF_K, condition.mask));
      code_.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, condition.value, 0, left -= 3));
    }
    code_.push_back(BPF_STMT(BPF_RET | BPF_K, verdict));
  }
  void allow(uint32_t call, std::initializer_list<Condition> conditions = {}) {
    answer(call, SECCOMP_RET_ALLOW, conditions);
  }

  void require_architecture(uint32_t architecture) {
    load(offsetof(seccomp_data, arch));
    code_.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, architecture, 1, 0));
    code_.push_back(BPF_STMT(BPF_RET | BPF_K, kRefuse));
  }

  bool install(uint32_t otherwise = kRefuse) {
    code_.push_back(BPF_STMT(BPF_RET | BPF_K, otherwise));
    const sock_fprog program{static_cast<uint16_t>(code_.size()), code_.data()};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
  }

 private:
  static constexpr uint32_t kRefuse = SECCOMP_RET_ERRNO | EPERM;

  void load(size_t offset) { code_.push_back(BPF_STMT(BPF_LD | BPF_W | BPF_ABS, static_cast<uint32_t>(offset))); }

  std::vector<sock_filter> code_;
};

#if defined(__x86_64__) || defined(__aarch64__)
bool can_filter() { return Filter().install(SECCOMP_RET_ALLOW); }

void allow_threads(Filter& filter) {
  for (const uint32_t call : {SYS_futex, SYS_exit, SYS_gettid, SYS_rseq, SYS_set_robust_list, SYS_sched_yield})
    filter.allow(call);
  filter.allow(SYS_mprotect, {{2, 0, PROT_EXEC}});
  filter.allow(SYS_clone, {{0, CLONE_THREAD, CLONE_THREAD}});
  // A filter cannot read its flags. This answer makes the C library use clone.
  filter.answer(SYS_clone3, SECCOMP_RET_ERRNO | ENOSYS);
}

// Pipes and pairs of stream sockets, which cannot be given an address, and waiting for them.
void allow_private_descriptors(Filter& filter) {
  for (const uint32_t call :
       {SYS_pipe2, SYS_sendto, SYS_recvfrom, SYS_sendmsg, SYS_recvmsg, SYS_shutdown, SYS_getsockname, SYS_getpeername,
        SYS_getsockopt, SYS_fstat, SYS_ppoll, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait}) {
    filter.allow(call);
  }
  filter.allow(SYS_socketpair, {{0, AF_UNIX}, {1, SOCK_STREAM, ~uint32_t{SOCK_NONBLOCK | SOCK_CLOEXEC}}});
  filter.allow(SYS_ioctl, {{1, FIONBIO}});
  for (const uint32_t command : {F_GETFL, F_GETFD, F_SETFD, F_DUPFD_CLOEXEC}) filter.allow(SYS_fcntl, {{1, command}});
}

bool filter_system_calls() {
  Filter filter;
#ifdef __x86_64__
  filter.require_architecture(AUDIT_ARCH_X86_64);
#else
  filter.require_architecture(AUDIT_ARCH_AARCH64);
#endif
  for (const uint32_t call :
       {SYS_read,           SYS_pread64,       SYS_write,        SYS_close,           SYS_brk,
        SYS_mmap,           SYS_munmap,        SYS_mremap,       SYS_madvise,         SYS_getrandom,
        SYS_getpid,         SYS_clock_gettime, SYS_clock_getres, SYS_clock_nanosleep, SYS_nanosleep,
        SYS_rt_sigprocmask, SYS_rt_sigreturn,  SYS_sigaltstack,  SYS_restart_syscall, SYS_exit_group}) {
    filter.allow(call);
  }
  allow_threads(filter);
  allow_private_descriptors(filter);
  return filter.install();
}
#else
bool can_filter() { return false; }
bool filter_system_calls() { return false; }
#endif

}  // namespace

bool confine_process(size_t memory_bytes, int seconds) {
  clearenv();
  const size_t mapped = std::stoull(read_file("/proc/self/statm")) * sysconf(_SC_PAGESIZE);
  set_limit(RLIMIT_AS, mapped + memory_bytes);
  limit_stack_growth(memory_bytes / 4);
  set_limit(RLIMIT_CPU, seconds + 1);  // In case the parent, which keeps the time, is stopped.
  for (const int resource : {RLIMIT_CORE, RLIMIT_FSIZE}) set_limit(resource, 0);
  // The filter forbids setting limits, so first see whether there can be one.
  const bool has_filter = can_filter();
  set_limit(RLIMIT_NOFILE, has_filter ? kMostDescriptors : 0);
  if (!has_filter) set_limit(RLIMIT_NPROC, 0);
  return has_filter && filter_system_calls();
}

}  // namespace eml::engine
