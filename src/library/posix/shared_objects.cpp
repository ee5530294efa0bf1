// The modules `_multiprocessing` and `_posixshmem`: semaphores and memory that processes share by name.
#include <fcntl.h>
#include <semaphore.h>
#include <sys/mman.h>

#include <climits>

#include "library/system/system_call.h"
#include "library/threads/threads.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

constexpr int kRecursive = 0;  // the other kind is a plain semaphore

struct Semaphore : Object {
  sem_t* handle = nullptr;
  int variety = kRecursive;
  int most = 0;
  int count = 0;  // how often this process holds it
  pthread_t holder = 0;
  Ref name;  // empty once it is unlinked

  Semaphore() = default;
  Semaphore(const Semaphore&) = delete;
  Semaphore& operator=(const Semaphore&) = delete;
  ~Semaphore() {
    if (handle != nullptr) sem_close(handle);
  }

  bool is_mine() const { return count > 0 && holder == running_thread->identifier; }
  int value() const {
    int now = 0;
    sem_getvalue(handle, &now);
    return std::max(now, 0);
  }
};

extern constinit Type semaphore_type;

Semaphore* semaphore_of(const Args& arguments) { return arguments[0].as<Semaphore>(); }

Ref make_semaphore(Type* type, Value kind, Value most, Value name, FunctionRef<sem_t*()> open) {
  Ref result = Ref::adopt(allocate_as<Semaphore>(semaphore_type, type));
  auto* semaphore = result.as<Semaphore>();
  semaphore->variety = EML_TRY(to_c<int>(kind));
  if (semaphore->variety != kRecursive && semaphore->variety != 1) return raise(value_error, {"unrecognized kind"});
  semaphore->most = EML_TRY(to_c<int>(most));
  semaphore->name = name;
  sem_t* handle = open();
  if (handle == SEM_FAILED) return raise_os_error(errno);
  semaphore->handle = handle;
  return result;
}

Ref construct_semaphore(Type* type, const Args& arguments) {
  EML_TRY(admit(Reach::Changes));
  const auto [kind, value, most, name, unlinks] =
      EML_TRY(parse_arguments(arguments, {"SemLock", 5}, {"kind", "value", "maxvalue", "name", "unlink"}));
  const int first = EML_TRY(to_c<int>(value));
  const std::string text = EML_TRY(to_c_text("SemLock", name, "argument 'name'"));
  const bool is_nameless = EML_TRY(is_truthy(unlinks));
  Ref semaphore = EML_TRY(make_semaphore(type, kind, most, is_nameless ? Value::absent() : name,
                                         [&] { return sem_open(text.c_str(), O_CREAT | O_EXCL, 0600, first); }));
  if (is_nameless) EML_TRY(check_errno(sem_unlink(text.c_str())));
  return semaphore;
}

// In another process, where the old handle means nothing.
Ref rebuild(const Args& arguments) {
  const std::string name = EML_TRY(to_c_text("_rebuild", arguments[4], "argument 4"));
  return make_semaphore(arguments[0].as<Type>(), arguments[2], arguments[3], arguments[4],
                        [&] { return sem_open(name.c_str(), 0); });
}

Ref acquire(const Args& arguments) {
  const auto [block, timeout] = EML_TRY(parse_arguments(arguments.after_first(), {"acquire"}, {"block", "timeout"}));
  const bool blocks = EML_TRY(optional_flag(block, true));
  const Nanoseconds length =
      is_absent_or_none(timeout) ? kForever : std::max<Nanoseconds>(EML_TRY(to_duration(timeout)), 0);
  Semaphore* semaphore = semaphore_of(arguments);
  if ((semaphore->variety != kRecursive || !semaphore->is_mine()) && sem_trywait(semaphore->handle) != 0) {
    if (!blocks) return make_bool(false);
    const Deadline deadline(length);
    const int64_t result = EML_TRY(try_waiting_call([&, handle = semaphore->handle] {
      timespec end{};
      return deadline.is_endless() ? sem_wait(handle) : sem_clockwait(handle, CLOCK_MONOTONIC, deadline.end(end));
    }));
    if (result == -ETIMEDOUT) return make_bool(false);
    EML_TRY(check_result(result));
  }
  ++semaphore->count;
  semaphore->holder = running_thread->identifier;
  return make_bool(true);
}

Ref release_semaphore(const Args& arguments) {
  Semaphore* semaphore = semaphore_of(arguments);
  if (semaphore->variety == kRecursive) {
    if (!semaphore->is_mine()) return raise(assertion_error, {"attempt to release recursive lock not owned by thread"});
  } else if (semaphore->value() >= semaphore->most) {
    return raise(value_error, {"semaphore or lock released too many times"});
  }
  if (semaphore->variety != kRecursive || semaphore->count == 1) EML_TRY(check_errno(sem_post(semaphore->handle)));
  --semaphore->count;
  return none();
}

Ref forget_holding(const Args& arguments) {
  semaphore_of(arguments)->count = 0;
  return none();
}

constexpr SystemFunction kMethods[] = {
    {"acquire", acquire},
    taking(0, "release", release_semaphore),
    taking(0, "__enter__", acquire),
    taking(0, 3, "__exit__", release_semaphore),
    taking(0, "_count", [](const Args& arguments) { return make_int(semaphore_of(arguments)->count); }),
    taking(0, "_is_mine", [](const Args& arguments) { return make_bool(semaphore_of(arguments)->is_mine()); }),
    taking(0, "_get_value", [](const Args& arguments) { return make_int(semaphore_of(arguments)->value()); }),
    taking(0, "_is_zero", [](const Args& arguments) { return make_bool(semaphore_of(arguments)->value() == 0); }),
    taking(0, "_after_fork", forget_holding),
    {"_rebuild", rebuild, Reach::Changes, Convention::Positional, 4, 4, Binding::Class},
};

constexpr PropertyDef kProperties[] = {
    {"handle", [](Value self) { return make_int(reinterpret_cast<intptr_t>(self.as<Semaphore>()->handle)); },
     refuse_readonly},
    {"kind", [](Value self) { return make_int(self.as<Semaphore>()->variety); }, refuse_readonly},
    {"maxvalue", [](Value self) { return make_int(self.as<Semaphore>()->most); }, refuse_readonly},
    {"name", get_member_of<&Semaphore::name>, refuse_readonly},
};

constinit Type semaphore_type{{
    .name = "_multiprocessing.SemLock",
    .subclassable = true,
    .methods = table_of<kGuarded<kMethods>>,
    .properties = table_of<kProperties>,
    .dispose = dispose_as<Semaphore>,
    .construct = construct_semaphore,
}};

template <int (*Unlink)(const char*)>
Ref unlink_name(const Args& arguments) {
  const std::string name = EML_TRY(to_c_text("unlink", arguments[0]));
  return none_after(system_call([&] { return Unlink(name.c_str()); }, arguments[0]));
}

Ref open_memory(const Args& arguments) {
  const auto [path, given, mode] = EML_TRY(parse_arguments(arguments, {"shm_open", 2}, {"path", "flags", "mode"}));
  const std::string name = EML_TRY(to_c_text("shm_open", path, "argument 'path'"));
  const int flags = EML_TRY(to_c<int>(given));
  const int bits = EML_TRY(to_c<int>(mode, 0777));
  return int_after(system_call([&] { return shm_open(name.c_str(), flags, bits); }, path));
}

constexpr SystemFunction kSemaphoreFunctions[] = {taking(1, "sem_unlink", unlink_name<sem_unlink>)};
constexpr SystemFunction kMemoryFunctions[] = {{"shm_open", open_memory},
                                               taking(1, "shm_unlink", unlink_name<shm_unlink>)};

Status populate(Module* module) {
  dict_set_str(attributes_of(&semaphore_type), EML_NAME("SEM_VALUE_MAX"), Value::small(SEM_VALUE_MAX));
  add_type_to_module(module, semaphore_type);
  add_to_module(module, "flags", make_dict());
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef multiprocessing_module{"_multiprocessing", kGuarded<kSemaphoreFunctions>, populate};
extern constinit const ModuleDef shared_memory_module{"_posixshmem", kGuarded<kMemoryFunctions>};

}  // namespace eml::rt
