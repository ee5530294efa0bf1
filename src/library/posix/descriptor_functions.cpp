// The functions of `posix` that work on open files.
#include <pty.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <unistd.h>
#include <utmp.h>

#include <climits>
#include <cstdlib>

#include "library/io/bytes_builder.h"
#include "library/posix/posix.h"
#include "library/record_type.h"
#include "library/system/buffer_list.h"
#include "library/system/first_errors.h"
#include "library/system/signals.h"
#include "platform/process.h"

namespace eml::rt {
namespace {

Result<Value> only_descriptor(std::string_view function, const Args& arguments) {
  return EML_TRY(parse_arguments(arguments, {function, 1}, {"fd"}))[0];
}

Ref close_descriptor(const Args& arguments) {
  return none_after(check_result(try_close(EML_TRY(to_c<int>(EML_TRY(only_descriptor("close", arguments)))))));
}

Ref close_between(const Args& arguments) {
  const int first = std::max(EML_TRY(to_c<int>(arguments[0])), 0);
  const int end = EML_TRY(to_c<int>(arguments[1]));
  if (first < end) close_descriptors(first, end - 1);
  return none();
}

Ref duplicate(const Args& arguments) {
  return make_int(EML_TRY(duplicate_descriptor(EML_TRY(to_descriptor(arguments[0], Reach::Looks)))));
}

Ref duplicate_onto(const Args& arguments) {
  const auto [from, onto, inheritable] = EML_TRY(parse_arguments(arguments, {"dup2", 2}, {"fd", "fd2", "inheritable"}));
  const int source = EML_TRY(to_c<int>(from));
  const int target = EML_TRY(to_c<int>(onto));
  const bool is_inheritable = EML_TRY(optional_flag(inheritable, true));
  if (target == STDERR_FILENO) remember_first_errors();
  return int_after(
      system_call([&] { return is_inheritable ? dup2(source, target) : dup3(source, target, O_CLOEXEC); }));
}

Ref make_pipe(int flags) {
  int ends[2];
  EML_TRY(system_call([&] { return pipe2(ends, flags); }));
  for (const int end : ends) mark_private(end);
  return make_tuple({make_int(ends[0]), make_int(ends[1])});
}

Ref make_pipe_with_flags(const Args& arguments) { return make_pipe(EML_TRY(to_c<int>(arguments[0]))); }

Ref read_up_to(Value length, FunctionRef<Result<int64_t>(std::span<char>)> read) {
  const int64_t most = EML_TRY(to_int64(length));
  if (most < 0) return raise_os_error(EINVAL);
  BytesBuilder bytes;
  bytes.advance(EML_TRY(read(bytes.reserve(most))));
  return bytes.finish();
}

Ref read_bytes(const Args& arguments) {
  const int descriptor = EML_TRY(to_c<int>(arguments[0]));
  return read_up_to(arguments[1], [&](std::span<char> room) { return check_result(try_read(descriptor, room)); });
}

Ref read_at(const Args& arguments) {
  const int descriptor = EML_TRY(to_c<int>(arguments[0]));
  const auto offset = EML_TRY(to_c<off_t>(arguments[2]));
  return read_up_to(arguments[1], [&](std::span<char> room) {
    return system_call([&] { return pread(descriptor, room.data(), room.size(), offset); });
  });
}

Ref read_into(const Args& arguments) {
  const int descriptor = EML_TRY(to_c<int>(arguments[0]));
  const Buffer target = EML_TRY(Buffer::write(arguments[1], "readinto", "argument 2"));
  return int_after(check_result(try_read(descriptor, {target.data(), target.size()})));
}

Ref write_bytes(const Args& arguments) {
  const int descriptor = EML_TRY(to_c<int>(arguments[0]));
  const Buffer data = EML_TRY(Buffer::read(arguments[1]));
  const int64_t count = EML_TRY(check_result(try_write(descriptor, data.bytes())));
  // A signal can cut a write short.
  if (std::cmp_less(count, data.size())) EML_TRY(run_signal_handlers());
  return make_int(count);
}

Ref write_at(const Args& arguments) {
  const int descriptor = EML_TRY(to_c<int>(arguments[0]));
  const Buffer data = EML_TRY(Buffer::read(arguments[1]));
  const auto offset = EML_TRY(to_c<off_t>(arguments[2]));
  return int_after(system_call([&] { return pwrite(descriptor, data.data(), data.size(), offset); }));
}

// readv, writev, preadv and pwritev. The offset -1 means the file's own.
template <bool Reads>
Ref transfer_parts(const Args& arguments) {
  const int descriptor = EML_TRY(to_c<int>(arguments[0]));
  if (type_of(arguments[1])->spec.get_item == nullptr)
    return raise(type_error, {Reads ? "readv" : "writev", "() arg 2 must be a sequence"});
  const BufferList list = EML_TRY(BufferList::from(arguments[1], Reads));
  const auto offset = EML_TRY(to_c<off_t>(arguments.optional(2), -1));
  const int flags = EML_TRY(to_c<int>(arguments.optional(3)));
  const auto count = static_cast<int>(list.parts.size());
  return int_after(
      waiting_call([&] { return (Reads ? preadv2 : pwritev2)(descriptor, list.parts.data(), count, offset, flags); }));
}

// An offset that may be None, for the file's own.
struct Offset {
  off_t value = 0;
  bool is_given = false;

  static Result<Offset> from(Value given) {
    return is_absent_or_none(given) ? Offset{} : Offset{EML_TRY(to_c<off_t>(given)), true};
  }
  off_t* pointer() { return is_given ? &value : nullptr; }
};

Result<size_t> to_count(Value value) {
  const int64_t count = EML_TRY(to_int64(value));
  if (count < 0) return raise(value_error, {"negative value not allowed"});
  return static_cast<size_t>(count);
}

Ref send_file(const Args& arguments) {
  const auto [to, from, start, length] =
      EML_TRY(parse_arguments(arguments, {"sendfile", 4}, {"out_fd", "in_fd", "offset", "count"}));
  const int target = EML_TRY(to_c<int>(to));
  const int source = EML_TRY(to_c<int>(from));
  Offset offset = EML_TRY(Offset::from(start));
  const size_t count = EML_TRY(to_int64(length));
  return int_after(system_call([&] { return sendfile(target, source, offset.pointer(), count); }));
}

template <bool Splices>
Ref copy_range(const Args& arguments) {
  const auto [from, to, length, from_start, to_start, given_flags] =
      EML_TRY(parse_arguments(arguments, {Splices ? "splice" : "copy_file_range", 3},
                              {"src", "dst", "count", "offset_src", "offset_dst", Splices ? "flags" : ""}));
  const int source = EML_TRY(to_c<int>(from));
  const int target = EML_TRY(to_c<int>(to));
  const size_t count = EML_TRY(to_count(length));
  Offset source_offset = EML_TRY(Offset::from(from_start));
  Offset target_offset = EML_TRY(Offset::from(to_start));
  const auto flags = EML_TRY(to_c<uint32_t>(given_flags));
  return int_after(system_call([&] {
    return (Splices ? splice : copy_file_range)(source, source_offset.pointer(), target, target_offset.pointer(), count,
                                                flags);
  }));
}

// For the functions that take a descriptor and then up to three large numbers.
template <int64_t (*Call)(int descriptor, const int64_t* numbers), Gives Outcome = Gives::None>
Ref with_offsets(const Args& arguments) {
  const int descriptor = EML_TRY(to_c<int>(arguments[0]));
  int64_t numbers[3] = {};
  for (size_t i = 1; i < arguments.count; ++i) numbers[i - 1] = EML_TRY(to_c<int64_t>(arguments[i]));
  const Result<int64_t> result = system_call([&] { return Call(descriptor, numbers); });
  return Outcome == Gives::Number ? int_after(result) : none_after(result);
}

int64_t seek_in(int descriptor, const int64_t* numbers) {
  return lseek(descriptor, numbers[0], static_cast<int>(numbers[1]));
}
int64_t cut_to(int descriptor, const int64_t* numbers) { return ftruncate(descriptor, numbers[0]); }
int64_t lock_part(int descriptor, const int64_t* numbers) {
  return lockf(descriptor, static_cast<int>(numbers[0]), numbers[1]);
}
int64_t set_aside(int descriptor, const int64_t* numbers) {
  return as_errno(posix_fallocate(descriptor, numbers[0], numbers[1]));
}
int64_t advise(int descriptor, const int64_t* numbers) {
  return as_errno(posix_fadvise(descriptor, numbers[0], numbers[1], static_cast<int>(numbers[2])));
}

Ref act_on_file(std::string_view function, const Args& arguments, int (*act)(int)) {
  const int descriptor = EML_TRY(number_of_file(EML_TRY(only_descriptor(function, arguments))));
  return none_after(system_call([&] { return act(descriptor); }));
}

Ref change_mode(const Args& arguments) {
  const auto given = EML_TRY(parse_arguments(arguments, {"fchmod", 2}, {"fd", "mode"}));
  const int descriptor = EML_TRY(to_c<int>(given[0]));
  const int mode = EML_TRY(to_c<int>(given[1]));
  return none_after(system_call([&] { return fchmod(descriptor, mode); }));
}

Ref change_owner(const Args& arguments) {
  const auto given = EML_TRY(parse_arguments(arguments, {"fchown", 3}, {"fd", "uid", "gid"}));
  return none_after(call_with_numbers(fchown, {given.data(), given.size()}));
}

Ref get_inheritable(const Args& arguments) {
  return make_bool(
      (EML_TRY(check_errno(fcntl(EML_TRY(to_descriptor(arguments[0], Reach::Looks)), F_GETFD))) & FD_CLOEXEC) == 0);
}

Ref change_inheritable(const Args& arguments) {
  const int descriptor = EML_TRY(to_descriptor(arguments[0], Reach::Looks));
  return none_after(set_inheritable(descriptor, EML_TRY(to_c<int>(arguments[1])) != 0));
}

Ref get_blocking(const Args& arguments) {
  return make_bool(EML_TRY(is_blocking(EML_TRY(to_descriptor(arguments[0], Reach::Looks)))));
}

Ref change_blocking(const Args& arguments) {
  const int descriptor = EML_TRY(to_descriptor(arguments[0]));
  return none_after(set_blocking(descriptor, EML_TRY(is_truthy(arguments[1]))));
}

Ref is_a_terminal(const Args& arguments) { return make_bool(is_terminal(EML_TRY(to_c<int>(arguments[0])))); }

Ref device_encoding(const Args& arguments) {
  return is_terminal(EML_TRY(to_c<int>(EML_TRY(only_descriptor("device_encoding", arguments))))) ? EML_NAME("UTF-8")
                                                                                                 : none();
}

template <int (*Name)(int, char*, size_t)>
Ref name_of_terminal(const Args& arguments) {
  char name[PATH_MAX];
  EML_TRY(check_errno(as_errno(Name(EML_TRY(to_c<int>(arguments[0])), name, sizeof(name)))));
  return decode_system_text(name);
}

constexpr std::string_view kSizeFields[] = {"columns", "lines"};
constinit RecordType size_record{{.name = "os.terminal_size", .fields = kSizeFields}};

Ref terminal_size(const Args& arguments) {
  winsize size{};
  EML_TRY(check_errno(ioctl(EML_TRY(to_c<int>(arguments.optional(0), STDOUT_FILENO)), TIOCGWINSZ, &size)));
  return size_record.make({make_int(size.ws_col), make_int(size.ws_row)});
}

Ref open_terminal_pair(const Args& /*arguments*/) {
  int ends[2];
  EML_TRY(check_errno(openpty(&ends[0], &ends[1], nullptr, nullptr, nullptr)));
  for (const int end : ends) EML_TRY(set_inheritable(end, false));
  return make_tuple({make_int(ends[0]), make_int(ends[1])});
}

int open_master(int flags) { return posix_openpt(flags | O_CLOEXEC); }

Ref make_memory_file(const Args& arguments) {
  const auto [name, flags] = EML_TRY(parse_arguments(arguments, {"memfd_create", 1}, {"name", "flags"}));
  const std::string text = EML_TRY(to_system_bytes(name));
  return int_after(check_errno(memfd_create(text.c_str(), EML_TRY(to_c<uint32_t>(flags, MFD_CLOEXEC)))));
}

Ref make_event(const Args& arguments) {
  const auto [first, flags] = EML_TRY(parse_arguments(arguments, {"eventfd", 1}, {"initval", "flags"}));
  const auto count = EML_TRY(to_c<uint32_t>(first));
  return int_after(check_errno(eventfd(count, EML_TRY(to_c<int>(flags, EFD_CLOEXEC)))));
}

Ref read_event(const Args& arguments) {
  const int descriptor = EML_TRY(number_of_file(EML_TRY(only_descriptor("eventfd_read", arguments))));
  eventfd_t count = 0;
  EML_TRY(waiting_call([&] { return eventfd_read(descriptor, &count); }));
  return make_unsigned(count);
}

Ref write_event(const Args& arguments) {
  const auto [file, value] = EML_TRY(parse_arguments(arguments, {"eventfd_write", 2}, {"fd", "value"}));
  const int descriptor = EML_TRY(number_of_file(file));
  const auto count = EML_TRY(to_c<eventfd_t>(value));
  return none_after(system_call([&] { return eventfd_write(descriptor, count); }));
}

Ref make_timer(const Args& arguments) {
  const auto [clock, flags] = EML_TRY(parse_arguments(arguments, {"timerfd_create", 1, 1}, {"", "flags"}));
  const int which = EML_TRY(to_c<int>(clock));
  return int_after(check_errno(timerfd_create(which, EML_TRY(to_c<int>(flags)) | TFD_CLOEXEC)));
}

template <bool IsExact>
Ref describe_timer(const itimerspec& timer) {
  const auto make = IsExact ? make_int : make_seconds;
  return make_tuple({make(to_nanoseconds(timer.it_value)), make(to_nanoseconds(timer.it_interval))});
}

template <bool IsExact>
Ref set_timer(const Args& arguments) {
  const auto [file, flags, initial, interval] = EML_TRY(parse_arguments(
      arguments, {IsExact ? "timerfd_settime_ns" : "timerfd_settime", 1, 1}, {"", "flags", "initial", "interval"}));
  const auto to_time = [](Value value) {
    return IsExact || value.is_absent() ? to_c<int64_t>(value) : to_duration(value);
  };
  const int descriptor = EML_TRY(number_of_file(file));
  const itimerspec timer{to_timespec(EML_TRY(to_time(interval))), to_timespec(EML_TRY(to_time(initial)))};
  itimerspec previous{};
  EML_TRY(check_errno(timerfd_settime(descriptor, EML_TRY(to_c<int>(flags)), &timer, &previous)));
  return describe_timer<IsExact>(previous);
}

template <bool IsExact>
Ref get_timer(const Args& arguments) {
  itimerspec timer{};
  EML_TRY(check_errno(timerfd_gettime(EML_TRY(number_of_file(arguments[0])), &timer)));
  return describe_timer<IsExact>(timer);
}

constexpr auto kInside = Reach::Inside;
constexpr auto kLooks = Reach::Looks;

constexpr SystemFunction kFunctions[] = {
    {"close", close_descriptor, kInside},
    taking(2, "closerange", close_between),
    taking(1, "dup", duplicate, kInside),
    {"dup2", duplicate_onto},
    taking(
        0, "pipe", [](const Args&) { return make_pipe(O_CLOEXEC); }, kInside),
    taking(1, "pipe2", make_pipe_with_flags, kInside),
    taking(2, "read", read_bytes, kInside),
    taking(2, "readinto", read_into, kInside),
    taking(2, "write", write_bytes, kInside),
    taking(3, "pread", read_at, kLooks),
    taking(3, "pwrite", write_at),
    taking(2, "readv", transfer_parts<true>),
    taking(2, "writev", transfer_parts<false>),
    taking(3, 4, "preadv", transfer_parts<true>),
    taking(3, 4, "pwritev", transfer_parts<false>),
    {"sendfile", send_file},
    {"splice", copy_range<true>},
    {"copy_file_range", copy_range<false>},
    taking(3, "lseek", with_offsets<seek_in, Gives::Number>, kLooks),
    taking(2, "ftruncate", with_offsets<cut_to>),
    taking(3, "lockf", with_offsets<lock_part>),
    taking(3, "posix_fallocate", with_offsets<set_aside>),
    taking(4, "posix_fadvise", with_offsets<advise>, kLooks),
    {"fsync", [](const Args& arguments) { return act_on_file("fsync", arguments, fsync); }},
    {"fdatasync", [](const Args& arguments) { return act_on_file("fdatasync", arguments, fdatasync); }},
    {"fchdir", [](const Args& arguments) { return act_on_file("fchdir", arguments, fchdir); }},
    {"fchmod", change_mode},
    {"fchown", change_owner},
    taking(1, "get_inheritable", get_inheritable, kInside),
    taking(2, "set_inheritable", change_inheritable, kInside),
    taking(1, "get_blocking", get_blocking, kInside),
    taking(2, "set_blocking", change_blocking, kInside),
    taking(1, "isatty", is_a_terminal, kInside),
    {"device_encoding", device_encoding, kInside},
    taking(1, "ttyname", name_of_terminal<ttyname_r>, kLooks),
    taking(1, "ptsname", name_of_terminal<ptsname_r>, kLooks),
    taking(
        0, "ctermid", [](const Args&) { return decode_system_text(ctermid(nullptr)); }, kLooks),
    taking(0, 1, "get_terminal_size", terminal_size, kLooks),
    taking(0, "openpty", open_terminal_pair),
    numeric<open_master, Gives::Number>("posix_openpt"),
    {"grantpt", [](const Args& arguments) { return act_on_file("grantpt", arguments, grantpt); }},
    {"unlockpt", [](const Args& arguments) { return act_on_file("unlockpt", arguments, unlockpt); }},
    {"login_tty", [](const Args& arguments) { return act_on_file("login_tty", arguments, login_tty); }},
    numeric<tcgetpgrp, Gives::Number>("tcgetpgrp", kLooks),
    numeric<tcsetpgrp>("tcsetpgrp"),
    {"memfd_create", make_memory_file},
    {"eventfd", make_event},
    {"eventfd_read", read_event},
    {"eventfd_write", write_event},
    {"timerfd_create", make_timer},
    {"timerfd_settime", set_timer<false>},
    {"timerfd_settime_ns", set_timer<true>},
    taking(1, "timerfd_gettime", get_timer<false>),
    taking(1, "timerfd_gettime_ns", get_timer<true>),
};

}  // namespace

void add_descriptor_functions(Module* module) {
  add_functions(module, "posix", kGuarded<kFunctions>);
  add_type_to_module(module, size_record.type());
}

}  // namespace eml::rt
