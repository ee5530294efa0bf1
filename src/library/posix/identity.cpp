// The functions of `posix` on who a process is and how it is scheduled.
#include <grp.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>

#include "library/posix/posix.h"
#include "library/record_type.h"

namespace eml::rt {
namespace {

constexpr size_t kMostProcessors = 8192;

Ref make_owners(std::span<const uint32_t> numbers) {
  Ref list = make_list();
  for (const uint32_t number : numbers) list_append(list.as<List>(), make_owner(number));
  return list;
}

template <int (*Get)(uint32_t*, uint32_t*, uint32_t*)>
Ref get_three_owners(const Args& /*arguments*/) {
  uint32_t numbers[3];
  EML_TRY(check_errno(Get(&numbers[0], &numbers[1], &numbers[2])));
  return tuple_from(make_owners(numbers));
}

Ref get_groups(const Args& /*arguments*/) {
  std::vector<gid_t> groups(EML_TRY(check_errno(getgroups(0, nullptr))));
  groups.resize(EML_TRY(check_errno(getgroups(static_cast<int>(groups.size()), groups.data()))));
  return make_owners(groups);
}

Ref get_groups_of_user(const Args& arguments) {
  const std::string user = EML_TRY(to_c_text("getgrouplist", arguments[0], "argument 1"));
  const gid_t first = EML_TRY(to_owner(arguments[1], "gid"));
  std::vector<gid_t> groups(1);
  for (int count = 1, found = -1; found < 0; groups.resize(count))
    found = getgrouplist(user.c_str(), first, groups.data(), &count);
  return make_owners(groups);
}

Ref set_groups(const Args& arguments) {
  if (type_of(arguments[0])->spec.get_item == nullptr)
    return raise(type_error, {"setgroups argument must be a sequence"});
  const std::vector<gid_t> groups = EML_TRY(to_groups(arguments[0]));
  return none_after(check_errno(setgroups(groups.size(), groups.data())));
}

Ref initialize_groups(const Args& arguments) {
  const std::string user = EML_TRY(to_system_bytes(arguments[0]));
  return none_after(check_errno(initgroups(user.c_str(), EML_TRY(to_owner(arguments[1], "gid")))));
}

Ref get_login(const Args& /*arguments*/) {
  char name[LOGIN_NAME_MAX + 1];
  EML_TRY(check_errno(as_errno(getlogin_r(name, sizeof(name)))));
  return decode_system_text(name);
}

Ref set_mask(const Args& arguments) { return make_int(umask(EML_TRY(to_c<int>(arguments[0])))); }

Ref get_group_of_process(const Args& arguments) {
  return int_after(
      check_errno(getpgid(EML_TRY(to_c<pid_t>(EML_TRY(parse_arguments(arguments, {"getpgid", 1}, {"pid"}))[0])))));
}

Ref be_nicer(const Args& arguments) {
  const int increment = EML_TRY(to_c<int>(arguments[0]));
  return make_int_unless_errno([&] { return nice(increment); });
}

Ref get_priority(const Args& arguments) {
  const auto given = EML_TRY(parse_arguments(arguments, {"getpriority", 2}, {"which", "who"}));
  const int which = EML_TRY(to_c<int>(given[0]));
  const int who = EML_TRY(to_c<int>(given[1]));
  return make_int_unless_errno([&] { return getpriority(which, who); });
}

int change_priority(int which, int who, int priority) { return setpriority(which, who, priority); }

Ref set_priority(const Args& arguments) {
  const auto given = EML_TRY(parse_arguments(arguments, {"setpriority", 3}, {"which", "who", "priority"}));
  return none_after(call_with_numbers(change_priority, {given.data(), given.size()}));
}

template <int (*Limit)(int)>
Ref priority_limit(const Args& arguments) {
  return int_after(check_errno(
      Limit(EML_TRY(to_c<int>(EML_TRY(parse_arguments(arguments, {"sched_get_priority", 1}, {"policy"}))[0])))));
}

constexpr std::string_view kSchedulingFields[] = {"sched_priority"};
constinit RecordType scheduling_record{
    {.name = "posix.sched_param", .fields = kSchedulingFields, .takes_fields = true}};

Ref get_scheduling(const Args& arguments) {
  sched_param parameters{};
  EML_TRY(check_errno(sched_getparam(EML_TRY(to_c<pid_t>(arguments[0])), &parameters)));
  return scheduling_record.make({make_int(parameters.sched_priority)});
}

Ref set_scheduling(const Args& arguments) {
  const auto process = EML_TRY(to_c<pid_t>(arguments[0]));
  const sched_param parameters = EML_TRY(to_scheduling(arguments[arguments.count - 1]));
  if (arguments.count == 2) return none_after(check_errno(sched_setparam(process, &parameters)));
  return none_after(check_errno(sched_setscheduler(process, EML_TRY(to_c<int>(arguments[1])), &parameters)));
}

Ref get_quantum(const Args& arguments) {
  timespec quantum{};
  EML_TRY(check_errno(sched_rr_get_interval(EML_TRY(to_c<pid_t>(arguments[0])), &quantum)));
  return make_seconds(to_nanoseconds(quantum));
}

using Processors = std::array<cpu_set_t, kMostProcessors / CPU_SETSIZE>;

Ref get_affinity(const Args& arguments) {
  // Pools of threads ask this for their size.
  if (!host().has_files) return call(find_builtin("set"), {make_tuple({Value::small(0)})});
  Processors mask{};
  EML_TRY(check_errno(sched_getaffinity(EML_TRY(to_c<pid_t>(arguments[0])), sizeof(mask), mask.data())));
  const Ref numbers = make_list();
  for (size_t i = 0; i < kMostProcessors; ++i) {
    if (CPU_ISSET_S(i, sizeof(mask), mask.data())) list_append(numbers.as<List>(), make_unsigned(i));
  }
  return call(find_builtin("set"), {numbers});
}

Ref set_affinity(const Args& arguments) {
  const auto process = EML_TRY(to_c<pid_t>(arguments[0]));
  Processors mask{};
  EML_TRY(for_each(arguments[1], [&](const Ref& item) -> Status {
    if (!is_int(item))
      return raise(type_error,
                   {"expected an iterator of ints, but iterator yielded ", EML_TRY(repr_of(type_of(item))).as<Str>()});
    const int number = EML_TRY(to_c<int>(item));
    if (number < 0) return raise(value_error, {"negative CPU number"});
    CPU_SET_S(number, sizeof(mask), mask.data());
    return Ok{};
  }));
  return none_after(check_errno(sched_setaffinity(process, sizeof(mask), mask.data())));
}

Ref join_namespace(const Args& arguments) {
  const auto [file, kind] = EML_TRY(parse_arguments(arguments, {"setns", 1}, {"fd", "nstype"}));
  const int descriptor = EML_TRY(number_of_file(file));
  return none_after(check_errno(setns(descriptor, EML_TRY(to_c<int>(kind)))));
}

Ref leave_namespaces(const Args& arguments) {
  return none_after(
      check_errno(unshare(EML_TRY(to_c<int>(EML_TRY(parse_arguments(arguments, {"unshare", 1}, {"flags"}))[0])))));
}

constexpr auto kLooks = Reach::Looks;
constexpr auto kNumber = Gives::Number;

constexpr SystemFunction kFunctions[] = {
    taking(
        0, "getpid", [](const Args&) { return make_int(getpid()); }, Reach::Inside),
    numeric<getppid, kNumber>("getppid", kLooks),
    numeric<getpgrp, kNumber>("getpgrp", kLooks),
    {"getpgid", get_group_of_process, kLooks},
    numeric<getsid, kNumber>("getsid", kLooks),
    numeric<setpgrp>("setpgrp"),
    numeric<setpgid>("setpgid"),
    numeric<setsid>("setsid"),
    taking(
        0, "getuid", [](const Args&) { return make_owner(host().has_files ? getuid() : kConfinedUser); },
        Reach::Inside),
    numeric<geteuid, kNumber>("geteuid", kLooks),
    numeric<getgid, kNumber>("getgid", kLooks),
    numeric<getegid, kNumber>("getegid", kLooks),
    taking(0, "getresuid", get_three_owners<getresuid>, kLooks),
    taking(0, "getresgid", get_three_owners<getresgid>, kLooks),
    numeric<setuid>("setuid"),
    numeric<seteuid>("seteuid"),
    numeric<setreuid>("setreuid"),
    numeric<setresuid>("setresuid"),
    numeric<setgid>("setgid"),
    numeric<setegid>("setegid"),
    numeric<setregid>("setregid"),
    numeric<setresgid>("setresgid"),
    taking(0, "getgroups", get_groups, kLooks),
    taking(2, "getgrouplist", get_groups_of_user, kLooks),
    taking(1, "setgroups", set_groups),
    taking(2, "initgroups", initialize_groups),
    taking(0, "getlogin", get_login, kLooks),
    taking(1, "umask", set_mask),
    taking(1, "nice", be_nicer),
    {"getpriority", get_priority, kLooks},
    {"setpriority", set_priority},
    {"sched_get_priority_max", priority_limit<sched_get_priority_max>, kLooks},
    {"sched_get_priority_min", priority_limit<sched_get_priority_min>, kLooks},
    taking(1, "sched_getparam", get_scheduling, kLooks),
    taking(2, "sched_setparam", set_scheduling),
    numeric<sched_getscheduler, kNumber>("sched_getscheduler", kLooks),
    taking(3, "sched_setscheduler", set_scheduling),
    taking(1, "sched_rr_get_interval", get_quantum, kLooks),
    numeric<sched_yield>("sched_yield", Reach::Inside),
    taking(1, "sched_getaffinity", get_affinity, Reach::Inside),
    taking(2, "sched_setaffinity", set_affinity),
    {"setns", join_namespace},
    {"unshare", leave_namespaces},
};

}  // namespace

Result<sched_param> to_scheduling(Value value) {
  if (type_of(value) != &scheduling_record.type()) return raise(type_error, {"must have a sched_param object"});
  return sched_param{EML_TRY(to_c<int>(record_field(value, 0)))};
}

Result<std::vector<gid_t>> to_groups(Value iterable) {
  std::vector<gid_t> groups;
  EML_TRY(for_each(iterable, [&](const Ref& item) -> Status {
    if (!is_int(item)) return raise(type_error, {"groups must be integers"});
    if (groups.size() == NGROUPS_MAX) return raise(value_error, {"too many groups"});
    groups.push_back(EML_TRY(to_owner(item, "gid")));
    return Ok{};
  }));
  return groups;
}

void add_identity_functions(Module* module) {
  add_functions(module, "posix", kGuarded<kFunctions>);
  add_type_to_module(module, scheduling_record.type());
}

}  // namespace eml::rt
