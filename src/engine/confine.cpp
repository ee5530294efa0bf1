#include "engine/confine.h"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <vector>

#include "base/files.h"
#include "base/stack.h"

namespace eml::engine {
namespace {

void set_limit(int resource, rlim_t value) {
  const rlimit limit{value, value};
  // Failing means that the limit is already lower.
  setrlimit(static_cast<__rlimit_resource_t>(resource), &limit);
}

#if defined(__x86_64__) || defined(__aarch64__)
void filter_system_calls() {
#ifdef __x86_64__
  constexpr uint32_t kArchitecture = AUDIT_ARCH_X86_64;
#else
  constexpr uint32_t kArchitecture = AUDIT_ARCH_AARCH64;
#endif
  constexpr uint32_t kRefuse = SECCOMP_RET_ERRNO | EPERM;
  std::vector<sock_filter> filter = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, kArchitecture, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, kRefuse),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
  };
  for (const uint32_t call :
       {SYS_read, SYS_write, SYS_close, SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_madvise, SYS_futex,
        SYS_getrandom, SYS_clock_gettime, SYS_clock_nanosleep, SYS_nanosleep, SYS_rt_sigprocmask, SYS_rt_sigreturn,
        SYS_sigaltstack, SYS_restart_syscall, SYS_exit_group}) {
    filter.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1));
    filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  }
  filter.push_back(BPF_STMT(BPF_RET | BPF_K, kRefuse));
  const sock_fprog program{static_cast<uint16_t>(filter.size()), filter.data()};
  // A kernel without seccomp still has the resource limits.
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}
#else
void filter_system_calls() {}
#endif

}  // namespace

void confine_process(size_t memory_bytes, int seconds) {
  clearenv();
  const size_t mapped = std::stoull(read_file("/proc/self/statm")) * sysconf(_SC_PAGESIZE);
  set_limit(RLIMIT_AS, mapped + memory_bytes);
  limit_stack_growth(memory_bytes / 4);
  set_limit(RLIMIT_CPU, seconds + 1);  // In case the parent, which keeps the time, is stopped.
  for (const int resource : {RLIMIT_CORE, RLIMIT_FSIZE, RLIMIT_NOFILE, RLIMIT_NPROC}) set_limit(resource, 0);
  filter_system_calls();
}

}  // namespace eml::engine
