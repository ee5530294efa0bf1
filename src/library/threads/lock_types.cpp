// _thread.lock and _thread.RLock.
#include "library/system/signals.h"
#include "library/system/system_call.h"
#include "library/threads/thread_types.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

struct LockObject : Object {
  Lock lock;
};

struct RecursiveLock : LockObject {
  pthread_t owner = 0;
  uint64_t depth = 0;

  bool is_mine() const { return depth != 0 && owner == running_thread->identifier; }
  void traverse(Visitor /*visitor*/) const {}  // a subclass's attributes can form a cycle
};

Result<Nanoseconds> timeout_of(const Args& arguments) {
  if (arguments.count == 1 && arguments.names == nullptr) return kForever;
  const auto [blocking, given] =
      EML_TRY(parse_arguments(arguments.after_first(), {"acquire"}, {"blocking", "timeout"}));
  const bool blocks = EML_TRY(optional_flag(blocking, true));
  const Nanoseconds timeout = given.is_absent() ? -kSecond : EML_TRY(to_duration(given));
  if (timeout == -kSecond) return blocks ? kForever : 0;
  if (!blocks) return raise(value_error, {"can't specify a timeout for a non-blocking call"});
  if (timeout < 0) return raise(value_error, {"timeout value must be a non-negative number"});
  return timeout;
}

Lock& lock_of(const Args& arguments) { return arguments[0].as<LockObject>()->lock; }

Ref enter(const Args& arguments) {
  return make_bool(EML_TRY(lock_of(arguments).acquire(EML_TRY(timeout_of(arguments)))));
}

// A signal that came with the wait's end is handled here, as in CPython. At the next safe point, it would break into
// the `finally` of Condition.wait(), which takes a lock back.
Ref acquire(const Args& arguments) {
  Ref is_taken = EML_TRY(enter(arguments));
  EML_TRY(run_signal_handlers());
  return is_taken;
}

Ref release_lock(const Args& arguments) {
  if (!lock_of(arguments).is_held()) return raise(runtime_error, {"release unlocked lock"});
  lock_of(arguments).release();
  return none();
}

Ref is_locked(const Args& arguments) { return make_bool(lock_of(arguments).is_held()); }

Ref reinitialize(const Args& arguments) {
  lock_of(arguments) = {};
  return none();
}

std::string describe(Value self) {
  return join_pieces({self.as<LockObject>()->lock.is_held() ? "<locked " : "<unlocked ", type_name(self), " object"});
}

Ref construct_lock(Type* type, const Args& arguments) {
  EML_TRY(check_positional(arguments, "lock", 0, 0));
  return Ref::adopt(allocate<LockObject>(*type));
}

constexpr auto kNone = Convention::NoArguments;

constexpr MethodDef kLockMethods[] = {
    {"acquire", acquire},
    {"acquire_lock", acquire},
    {"__enter__", enter},
    {"release", release_lock, kNone},
    {"release_lock", release_lock, kNone},
    {"__exit__", release_lock},
    {"locked", is_locked, kNone},
    {"locked_lock", is_locked, kNone},
    {"_at_fork_reinit", reinitialize, kNone},
};

Failure raise_not_acquired() { return raise(runtime_error, {"cannot release un-acquired lock"}); }

Ref acquire_recursively(const Args& arguments) {
  const Nanoseconds timeout = EML_TRY(timeout_of(arguments));
  auto* self = arguments[0].as<RecursiveLock>();
  if (!self->is_mine() && !EML_TRY(self->lock.acquire(timeout))) return make_bool(false);
  self->owner = running_thread->identifier;
  ++self->depth;
  return make_bool(true);
}

void release_wholly(RecursiveLock* self) {
  self->owner = 0;
  self->depth = 0;
  self->lock.release();
}

Ref release_recursively(const Args& arguments) {
  auto* self = arguments[0].as<RecursiveLock>();
  if (!self->is_mine()) return raise_not_acquired();
  if (--self->depth == 0) release_wholly(self);
  return none();
}

Ref release_and_save(const Args& arguments) {
  auto* self = arguments[0].as<RecursiveLock>();
  if (self->depth == 0) return raise_not_acquired();
  Ref saved = make_tuple({make_unsigned(self->depth), make_unsigned(self->owner)});
  release_wholly(self);
  return saved;
}

Ref acquire_and_restore(const Args& arguments) {
  const Value saved = arguments[1];
  if (!saved.is<Tuple>() || saved.as<Tuple>()->size != 2) {
    return raise_bad_argument("_acquire_restore", "argument 1", "2-item tuple", saved);
  }
  const uint64_t depth = EML_TRY(to_bit_mask(saved.as<Tuple>()->items()[0]));
  const pthread_t owner = EML_TRY(to_bit_mask(saved.as<Tuple>()->items()[1]));
  auto* self = arguments[0].as<RecursiveLock>();
  // Condition.wait() counts on holding the lock afterwards, so an exception from a signal has to wait.
  Ref interruption;
  while (!self->lock.acquire().ok()) {
    if (is_fatal(state.exception)) return Failure{};
    interruption = take_exception();
  }
  self->owner = owner;
  self->depth = depth;
  return interruption ? restore_exception(std::move(interruption)) : none();
}

Ref depth_of(const Args& arguments) {
  const auto* self = arguments[0].as<RecursiveLock>();
  return make_unsigned(self->is_mine() ? self->depth : 0);
}

Ref reinitialize_recursive(const Args& arguments) {
  release_wholly(arguments[0].as<RecursiveLock>());
  return reinitialize(arguments);
}

Ref recursive_lock_repr(Value self) {
  const auto* lock = self.as<RecursiveLock>();
  return make_str(
      join_pieces({describe(self), " owner=", lock->owner, " count=", lock->depth, " at ", address_text(self), ">"}));
}

constexpr MethodDef kRecursiveMethods[] = {
    {"acquire", acquire_recursively},
    {"__enter__", acquire_recursively},
    {"release", release_recursively, kNone},
    {"__exit__", release_recursively},
    {"locked", is_locked, kNone},
    {"_is_owned", [](const Args& arguments) { return make_bool(arguments[0].as<RecursiveLock>()->is_mine()); }, kNone},
    {"_recursion_count", depth_of, kNone},
    {"_release_save", release_and_save, kNone},
    of_one("_acquire_restore", acquire_and_restore),
    {"_at_fork_reinit", reinitialize_recursive, kNone},
};

}  // namespace

constinit Type lock_type{{
    .name = "_thread.lock",
    .methods = table_of<kLockMethods>,
    .construct = construct_lock,
    .repr = [](Value self) { return make_str(join_pieces({describe(self), " at ", address_text(self), ">"})); },
    .has_weak_references = true,
}};

constinit Type recursive_lock_type{{
    .name = "_thread.RLock",
    .subclassable = true,
    .methods = table_of<kRecursiveMethods>,
    .dispose = dispose_as<RecursiveLock>,
    .traverse = traverse_as<RecursiveLock>,
    .construct = construct_empty<RecursiveLock, &recursive_lock_type>,
    .repr = recursive_lock_repr,
    .has_weak_references = true,
}};

}  // namespace eml::rt
