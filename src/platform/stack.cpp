#include "platform/stack.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <ucontext.h>

#include <algorithm>
#include <exception>
#include <new>

#ifdef EML_SANITIZE
#include <sanitizer/common_interface_defs.h>
#endif

namespace eml {

constinit thread_local uintptr_t stack_limit = 0;

namespace {

constexpr size_t kSmallestStack = size_t{2} << 20;
constexpr size_t kReserve = size_t{256} << 10;
constexpr size_t kGuard = size_t{64} << 10;

struct Call {
  FunctionRef<void()> body;
  std::exception_ptr error;
};

constinit thread_local Call* current_call = nullptr;

void enter() {
#ifdef EML_SANITIZE
  const void* outer = nullptr;
  size_t outer_size = 0;
  __sanitizer_finish_switch_fiber(nullptr, &outer, &outer_size);
#endif
  try {
    current_call->body();
  } catch (...) {
    current_call->error = std::current_exception();
  }
#ifdef EML_SANITIZE
  __sanitizer_start_switch_fiber(nullptr, outer, outer_size);
#endif
}

// Under `ulimit -v` or `ulimit -d`, both of which count the whole stack, most of the allowance is left to the heap.
size_t wanted_size(size_t size) {
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit space{};
    if (getrlimit(resource, &space) != 0) continue;
    while (size > kSmallestStack && size > space.rlim_cur / 8) size /= 2;
  }
  return size;
}

}  // namespace

void run_on_large_stack(FunctionRef<void()> body, size_t most_bytes) {
  if (stack_limit != 0) {
    body();
    return;
  }
  size_t size = wanted_size(most_bytes);
  void* memory = MAP_FAILED;
  while ((memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK,
                        -1, 0)) == MAP_FAILED) {
    size /= 2;
    if (size < kSmallestStack) throw std::bad_alloc();
  }
  mprotect(memory, kGuard, PROT_NONE);
  madvise(memory, size, MADV_NOHUGEPAGE);  // Clearing a huge page would double the start-up time.

  Call call{body, nullptr};
  current_call = &call;
  stack_limit = reinterpret_cast<uintptr_t>(memory) + kGuard + kReserve;
  ucontext_t outer;
  ucontext_t inner;
  getcontext(&inner);
  inner.uc_stack = {.ss_sp = memory, .ss_flags = 0, .ss_size = size};
  inner.uc_link = &outer;
  makecontext(&inner, enter, 0);
#ifdef EML_SANITIZE
  // The sanitizer's own swapcontext warns on standard error, so the switch is made by hand.
  void* fake_stack = nullptr;
  volatile bool returned = false;
  getcontext(&outer);
  if (!returned) {
    returned = true;
    __sanitizer_start_switch_fiber(&fake_stack, memory, size);
    setcontext(&inner);
  }
  __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
#else
  swapcontext(&outer, &inner);
#endif
  stack_limit = 0;
  current_call = nullptr;
  munmap(memory, size);
  if (call.error) std::rethrow_exception(call.error);
}

void limit_stack_growth(size_t bytes) {
  stack_limit = std::max(stack_limit, reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - bytes);
}

}  // namespace eml
