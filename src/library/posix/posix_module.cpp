// The module `posix`, with its functions on the environment and the machine.
#include <sys/random.h>
#include <sys/times.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "library/io/bytes_builder.h"
#include "library/posix/posix.h"
#include "library/record_type.h"

namespace eml::rt {
namespace {

Ref read_environment(const Args& /*arguments*/) {
  Ref variables = make_dict();
  for (char** entry = host().has_files ? environ : nullptr; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const size_t equals = text.find('=');
    if (equals == std::string_view::npos) continue;
    const Ref name = make_bytes(text.substr(0, equals));
    if (EML_TRY(dict_find(variables.as<Dict>(), name)) == nullptr)
      EML_TRY(dict_set(variables.as<Dict>(), name, make_bytes(text.substr(equals + 1))));
  }
  return variables;
}

// A program without files has an environment of its own, which is only `os.environ`.
Ref set_variable(const Args& arguments) {
  const std::string name = EML_TRY(to_system_bytes(arguments[0]));
  const std::string value = arguments.count > 1 ? EML_TRY(to_system_bytes(arguments[1])) : "";
  if (arguments.count > 1 && name.find('=') != std::string::npos)
    return raise(value_error, {"illegal environment variable name"});
  if (!host().has_files) return none();
  return none_after(check_errno(arguments.count > 1 ? setenv(name.c_str(), value.c_str(), 1) : unsetenv(name.c_str())));
}

Ref describe_error(const Args& arguments) {
  return decode_system_text(std::strerror(EML_TRY(to_c<int>(arguments[0]))));
}

Ref random_bytes(int64_t size, int flags, bool is_whole) {
  if (size > static_cast<int64_t>(Str::kMaxLength)) throw std::bad_alloc();
  BytesBuilder bytes;
  do {
    const std::span<char> room = bytes.reserve(size - bytes.size());
    bytes.advance(EML_TRY(system_call([&] { return getrandom(room.data(), room.size(), flags); })));
  } while (is_whole && std::cmp_less(bytes.size(), size));
  return bytes.finish();
}

Ref secure_bytes(const Args& arguments) {
  const int64_t size = EML_TRY(to_int64(arguments[0]));
  return size >= 0 ? random_bytes(size, 0, true) : raise(value_error, {"negative argument not allowed"});
}

Ref get_random(const Args& arguments) {
  const auto [count, flags] = EML_TRY(parse_arguments(arguments, {"getrandom", 1}, {"size", "flags"}));
  const int64_t size = EML_TRY(to_int64(count));
  return size >= 0 ? random_bytes(size, EML_TRY(to_c<int>(flags)), false) : raise_os_error(EINVAL);
}

constexpr std::string_view kNameFields[] = {"sysname", "nodename", "release", "version", "machine"};
constinit RecordType name_record{{.name = "posix.uname_result", .fields = kNameFields}};

#ifdef __x86_64__
constexpr std::string_view kProcessor = "x86_64";
#elif defined(__aarch64__)
constexpr std::string_view kProcessor = "aarch64";
#else
constexpr std::string_view kProcessor = "unknown";
#endif

Ref describe_machine(const Args& /*arguments*/) {
  // `sysconfig` needs an answer, which need say nothing of this machine but what the binary was built for.
  if (!host().has_files)
    return name_record.make({make_str("Linux"), make_str("sandbox"), make_str(""), make_str(""), make_str(kProcessor)});
  utsname names{};
  EML_TRY(check_errno(uname(&names)));
  return name_record.make({decode_system_text(names.sysname), decode_system_text(names.nodename),
                           decode_system_text(names.release), decode_system_text(names.version),
                           decode_system_text(names.machine)});
}

constexpr std::string_view kTimesFields[] = {"user", "system", "children_user", "children_system", "elapsed"};
constinit RecordType times_record{{.name = "posix.times_result", .fields = kTimesFields}};

Ref process_times(const Args& /*arguments*/) {
  tms used{};
  const clock_t elapsed = times(&used);
  const auto seconds = [](clock_t ticks) {
    return make_float(static_cast<double>(ticks) / static_cast<double>(sysconf(_SC_CLK_TCK)));
  };
  return times_record.make({seconds(used.tms_utime), seconds(used.tms_stime), seconds(used.tms_cutime),
                            seconds(used.tms_cstime), seconds(elapsed)});
}

Ref load_averages(const Args& /*arguments*/) {
  double loads[3];
  if (getloadavg(loads, 3) != 3) return raise(os_error, {"Load averages are unobtainable"});
  return make_tuple({make_float(loads[0]), make_float(loads[1]), make_float(loads[2])});
}

Ref count_processors(const Args& /*arguments*/) {
  return host().has_files ? make_int(sysconf(_SC_NPROCESSORS_ONLN)) : make_int(1);
}

Result<int> to_setting(Value name, std::span<const Constant> names) {
  if (has_index(name)) return to_c<int>(name);
  if (!name.is<Str>()) return raise(type_error, {"configuration names must be strings or integers"});
  const auto found = std::ranges::find(names, to_utf8(name.as<Str>()), &Constant::name);
  if (found == names.end()) return raise(value_error, {"unrecognized configuration name"});
  return static_cast<int>(found->value);
}

Ref system_setting(const Args& arguments) {
  const int name = EML_TRY(to_setting(arguments[0], system_setting_names()));
  if (name != _SC_PAGESIZE && name != _SC_IOV_MAX) EML_TRY(admit(Reach::Looks));
  return make_int_unless_errno([&] { return sysconf(name); });
}

Ref path_setting(const Args& arguments) {
  const auto [file, given] = EML_TRY(parse_arguments(arguments, {"pathconf", 2}, {"path", "name"}));
  const Path path = EML_TRY(Path::from("pathconf", "path", file, Path::kOrDescriptor));
  const int name = EML_TRY(to_setting(given, path_setting_names()));
  return make_int_unless_errno(
      [&] { return path.is_descriptor ? fpathconf(path.descriptor, name) : pathconf(path.text(), name); });
}

Ref descriptor_setting(const Args& arguments) {
  const Value given[] = {Value::small(EML_TRY(number_of_file(arguments[0]))), arguments[1]};
  return path_setting({given, std::size(given)});
}

Ref text_setting(const Args& arguments) {
  const int name = EML_TRY(to_setting(arguments[0], text_setting_names()));
  errno = 0;
  std::string text(confstr(name, nullptr, 0), 0);
  if (text.empty()) return errno != 0 ? raise_os_error(errno) : none();
  confstr(name, text.data(), text.size());
  text.pop_back();  // The terminator.
  return decode_system_text(text);
}

Ref write_everything(const Args& /*arguments*/) {
  return none_after(system_call([] {
    sync();
    return 0;
  }));
}

constexpr SystemFunction kFunctions[] = {
    taking(0, "_create_environ", read_environment, Reach::Inside),
    taking(2, "putenv", set_variable, Reach::Inside),
    taking(1, "unsetenv", set_variable, Reach::Inside),
    taking(1, "strerror", describe_error, Reach::Inside),
    taking(1, "urandom", secure_bytes, Reach::Inside),
    {"getrandom", get_random, Reach::Inside},
    taking(0, "cpu_count", count_processors, Reach::Inside),
    taking(0, "uname", describe_machine, Reach::Inside),
    taking(0, "times", process_times, Reach::Looks),
    taking(0, "getloadavg", load_averages, Reach::Looks),
    taking(1, "sysconf", system_setting, Reach::Inside),
    {"pathconf", path_setting, Reach::Looks},
    taking(2, "fpathconf", descriptor_setting, Reach::Looks),
    taking(1, "confstr", text_setting, Reach::Looks),
    taking(0, "sync", write_everything),
};

// The `os` module learns from these which functions take a descriptor, `dir_fd` or `follow_symlinks`.
constexpr std::string_view kCapabilities[] = {
    "HAVE_EVENTFD",   "HAVE_TIMERFD_CREATE", "HAVE_FACCESSAT", "HAVE_FCHDIR",    "HAVE_FCHMOD",    "HAVE_FCHMODAT",
    "HAVE_FCHOWN",    "HAVE_FCHOWNAT",       "HAVE_FEXECVE",   "HAVE_FDOPENDIR", "HAVE_FPATHCONF", "HAVE_FSTATAT",
    "HAVE_FSTATVFS",  "HAVE_FTRUNCATE",      "HAVE_FUTIMENS",  "HAVE_FUTIMES",   "HAVE_FUTIMESAT", "HAVE_LINKAT",
    "HAVE_LCHOWN",    "HAVE_LSTAT",          "HAVE_LUTIMES",   "HAVE_MKDIRAT",   "HAVE_MKFIFOAT",  "HAVE_MKNODAT",
    "HAVE_OPENAT",    "HAVE_READLINKAT",     "HAVE_RENAMEAT",  "HAVE_SYMLINKAT", "HAVE_UNLINKAT",  "HAVE_UTIMENSAT",
    "HAVE_PTSNAME_R", "HAVE_MEMFD_CREATE"};

Ref make_name_table(std::span<const Constant> names) {
  Ref table = make_dict();
  for (const Constant& entry : names) dict_set_str(table.as<Dict>(), intern(entry.name), Value::small(entry.value));
  return table;
}

Status populate(Module* module) {
  add_path_functions(module);
  add_status_functions(module);
  add_descriptor_functions(module);
  add_process_functions(module);
  add_identity_functions(module);
  add_constants(module, posix_constants());
  add_to_module(module, "sysconf_names", make_name_table(system_setting_names()));
  add_to_module(module, "pathconf_names", make_name_table(path_setting_names()));
  add_to_module(module, "confstr_names", make_name_table(text_setting_names()));
  add_type_to_module(module, name_record.type());
  add_type_to_module(module, times_record.type());
  add_to_module(module, "error", &os_error);
  add_to_module(module, "environ", EML_TRY(read_environment({})));
  const Ref capabilities = make_list();
  for (const std::string_view name : kCapabilities) list_append(capabilities.as<List>(), make_str(name));
  add_to_module(module, "_have_functions", capabilities);
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef posix_module{"posix", kGuarded<kFunctions>, populate};

}  // namespace eml::rt
