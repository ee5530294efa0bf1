#include "vm/import/locks.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "runtime/core/interpreter_lock.h"
#include "runtime/core/state.h"

namespace eml::vm {
namespace {

// Threads rarely meet over an import, so the one that waits just looks again.
constexpr useconds_t kWaitMicroseconds = 200;

struct Claim {
  std::string name;
  pthread_t thread;
  bool is_waiting;
};

std::vector<Claim>& claims() {
  static auto* const all = [] {
    // The child of a fork has no other threads to wait for.
    pthread_atfork(nullptr, nullptr,
                   [] { std::erase_if(claims(), [](const Claim& claim) { return claim.thread != pthread_self(); }); });
    return new std::vector<Claim>;
  }();
  return *all;
}

template <class Test>
const Claim* find_claim(Test test) {
  const auto found = std::find_if(claims().rbegin(), claims().rend(), test);
  return found == claims().rend() ? nullptr : &*found;
}

const Claim* holder_of(std::string_view name) {
  return find_claim([&](const Claim& claim) { return !claim.is_waiting && claim.name == name; });
}

bool drop_claim(std::string_view name, bool is_waiting) {
  const Claim* own = find_claim([&](const Claim& claim) {
    return claim.is_waiting == is_waiting && claim.thread == pthread_self() && claim.name == name;
  });
  if (own) claims().erase(claims().begin() + (own - claims().data()));
  return own != nullptr;
}

bool waits_for_this_thread(const Claim* holder) {
  for (size_t steps = claims().size(); holder && steps > 0; --steps) {
    if (holder->thread == pthread_self()) return true;
    const Claim* wait = find_claim([&](const Claim& each) { return each.is_waiting && each.thread == holder->thread; });
    holder = wait ? holder_of(wait->name) : nullptr;
  }
  return false;
}

}  // namespace

rt::Result<bool> acquire_import_lock(std::string_view name) {
  for (const Claim* holder = holder_of(name); holder && holder->thread != pthread_self(); holder = holder_of(name)) {
    if (name != kGlobalImportLock && waits_for_this_thread(holder)) return false;
    claims().push_back({std::string(name), pthread_self(), true});
    {
      const rt::Unlocked unlocked;
      usleep(kWaitMicroseconds);
    }
    drop_claim(name, true);
    EML_TRY(rt::poll());
  }
  claims().push_back({std::string(name), pthread_self(), false});
  return true;
}

bool release_import_lock(std::string_view name) { return drop_claim(name, false); }

bool is_import_lock_held(std::string_view name) { return holder_of(name) != nullptr; }

bool does_another_thread_import() {
  return find_claim([](const Claim& claim) { return claim.thread != pthread_self(); }) != nullptr;
}

void forget_import_locks() { claims().clear(); }

}  // namespace eml::vm
