// A library to preload, which makes allocations fail at random. It takes over nice(): after nice(N), one allocation
// in N fails, and after nice(0) none does. $FAILING_PERIOD is the first N, and $FAILING_SEED picks the failures.
#include <dlfcn.h>

#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <new>

namespace {

uint64_t period = 0;
uint64_t random_state = 0;

[[gnu::constructor]] void read_settings() {
  if (const char* seed = std::getenv("FAILING_SEED")) random_state = std::strtoull(seed, nullptr, 10);
  if (const char* first = std::getenv("FAILING_PERIOD")) period = std::strtoull(first, nullptr, 10);
}

bool fails() {
  if (period == 0) return false;
  random_state = random_state * 6364136223846793005U + 1442695040888963407U;
  if ((random_state >> 33) % period != 0) return false;
  errno = ENOMEM;
  return true;
}

template <class... Arguments>
void* pass_on(void*& original, const char* name, Arguments... arguments) {
  if (original == nullptr) original = dlsym(RTLD_NEXT, name);
  return fails() ? nullptr : reinterpret_cast<void* (*)(Arguments...)>(original)(arguments...);
}

void* original_malloc = nullptr;
void* original_calloc = nullptr;
void* original_realloc = nullptr;

}  // namespace

extern "C" {

int nice(int increment) noexcept {
  period = increment;
  return 0;
}

void* malloc(size_t size) noexcept { return pass_on(original_malloc, "malloc", size); }
void* calloc(size_t count, size_t size) noexcept { return pass_on(original_calloc, "calloc", count, size); }
void* realloc(void* memory, size_t size) noexcept { return pass_on(original_realloc, "realloc", memory, size); }
}

// AddressSanitizer's own does not call malloc.
void* operator new(size_t size) {
  void* memory = malloc(size);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
void* operator new[](size_t size) { return operator new(size); }
