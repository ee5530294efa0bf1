#include <unistd.h>

#include "library/posix/posix.h"
#include "library/record_type.h"

namespace eml::rt {
namespace {

constexpr std::string_view kUsageFields[] = {
    "ru_utime", "ru_stime",   "ru_maxrss",  "ru_ixrss",  "ru_idrss",  "ru_isrss",    "ru_minflt", "ru_majflt",
    "ru_nswap", "ru_inblock", "ru_oublock", "ru_msgsnd", "ru_msgrcv", "ru_nsignals", "ru_nvcsw",  "ru_nivcsw"};
constinit RecordType usage_record{{.name = "resource.struct_rusage", .fields = kUsageFields}};

Ref get_usage(const Args& arguments) {
  rusage usage{};
  if (getrusage(EML_TRY(to_c<int>(arguments[0])), &usage) != 0) return raise(value_error, {"invalid who parameter"});
  return make_resource_usage(usage);
}

Result<rlim_t> to_limit(Value value) {
  if (value == Value::small(-1)) return RLIM_INFINITY;
  if (value.is_small() && value.as_small() < 0) return raise(value_error, {"Cannot convert negative int"});
  return to_c<rlim_t>(value);
}

Ref make_limit(rlim_t limit) { return limit == RLIM_INFINITY ? make_int(-1) : make_unsigned(limit); }

// Returns the limits as they were. `limits` may be absent.
Ref exchange_limits(pid_t process, Value which, Value limits) {
  const int resource = EML_TRY(to_c<int>(which));
  if (resource < 0 || resource >= RLIM_NLIMITS) return raise(value_error, {"invalid resource specified"});
  rlimit wanted{};
  if (!limits.is_absent()) {
    const Ref pair = EML_TRY(tuple_from(limits));
    if (pair.as<Tuple>()->size != 2) return raise(value_error, {"expected a tuple of 2 integers"});
    wanted = {EML_TRY(to_limit(pair.as<Tuple>()->items()[0])), EML_TRY(to_limit(pair.as<Tuple>()->items()[1]))};
  }
  rlimit old{};
  if (prlimit(process, static_cast<__rlimit_resource>(resource), limits.is_absent() ? nullptr : &wanted, &old) == 0) {
    return make_tuple({make_limit(old.rlim_cur), make_limit(old.rlim_max)});
  }
  return errno == EINVAL ? raise(value_error, {"current limit exceeds maximum limit"}) : raise_os_error(errno);
}

Ref set_limits(const Args& arguments) {
  if (exchange_limits(0, arguments[0], arguments[1])) return none();
  if (!catch_exception(*find_exception_type("PermissionError"))) return Failure{};
  return raise(value_error, {"not allowed to raise maximum limit"});
}

Ref limits_of_process(const Args& arguments) {
  return exchange_limits(EML_TRY(to_c<pid_t>(arguments[0])), arguments[1],
                         is_absent_or_none(arguments.optional(2)) ? Value::absent() : arguments[2]);
}

constexpr SystemFunction kFunctions[] = {
    taking(1, "getrusage", get_usage, Reach::Looks),
    taking(
        1, "getrlimit", [](const Args& arguments) { return exchange_limits(0, arguments[0], Value::absent()); },
        Reach::Looks),
    taking(2, "setrlimit", set_limits),
    taking(2, 3, "prlimit", limits_of_process),
    taking(
        0, "getpagesize", [](const Args&) { return make_int(getpagesize()); }, Reach::Inside),
};

constexpr Constant kConstants[] = {
    EML_CONSTANT(RLIMIT_CPU),        EML_CONSTANT(RLIMIT_FSIZE),   EML_CONSTANT(RLIMIT_DATA),
    EML_CONSTANT(RLIMIT_STACK),      EML_CONSTANT(RLIMIT_CORE),    EML_CONSTANT(RLIMIT_NOFILE),
    EML_CONSTANT(RLIMIT_OFILE),      EML_CONSTANT(RLIMIT_AS),      EML_CONSTANT(RLIMIT_RSS),
    EML_CONSTANT(RLIMIT_NPROC),      EML_CONSTANT(RLIMIT_MEMLOCK), EML_CONSTANT(RLIMIT_MSGQUEUE),
    EML_CONSTANT(RLIMIT_NICE),       EML_CONSTANT(RLIMIT_RTPRIO),  EML_CONSTANT(RLIMIT_RTTIME),
    EML_CONSTANT(RLIMIT_SIGPENDING), EML_CONSTANT(RUSAGE_SELF),    EML_CONSTANT(RUSAGE_CHILDREN),
    EML_CONSTANT(RUSAGE_THREAD),     EML_CONSTANT(RLIM_INFINITY)};

Status populate(Module* module) {
  add_constants(module, kConstants);
  add_to_module(module, "error", &os_error);
  add_type_to_module(module, usage_record.type());
  return Ok{};
}

}  // namespace

Ref make_resource_usage(const rusage& usage) {
  const Ref fields = make_list();
  for (const timeval& time : {usage.ru_utime, usage.ru_stime})
    list_append(fields.as<List>(), make_seconds(to_nanoseconds(time)));
  for (const int64_t count : {usage.ru_maxrss, usage.ru_ixrss, usage.ru_idrss, usage.ru_isrss, usage.ru_minflt,
                              usage.ru_majflt, usage.ru_nswap, usage.ru_inblock, usage.ru_oublock, usage.ru_msgsnd,
                              usage.ru_msgrcv, usage.ru_nsignals, usage.ru_nvcsw, usage.ru_nivcsw}) {
    list_append(fields.as<List>(), make_int(count));
  }
  return usage_record.make(fields.as<List>()->span());
}

extern constinit const ModuleDef resource_module{"resource", kGuarded<kFunctions>, populate};

}  // namespace eml::rt
