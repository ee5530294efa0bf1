#include <fcntl.h>
#include <sys/file.h>
#include <sys/ioctl.h>

#include <cstring>

#include "library/system/descriptors.h"
#include "library/system/system_call.h"
#include "runtime/bytes/buffer.h"
#include "runtime/strings/text.h"

namespace eml::rt {
namespace {

constexpr size_t kLargestCopy = 1024;

// Passes an int as it is, and bytes as a copy with room to spare, since the kernel does not know their size.
Ref control(std::string_view function, Value argument, bool writes_back, FunctionRef<int(uintptr_t)> call) {
  if (argument.is_absent() || has_index(argument)) {
    const int number = argument.is_absent() ? 0 : static_cast<int>(EML_TRY(to_bit_mask(argument)));
    return int_after(waiting_call([&] { return call(static_cast<uintptr_t>(number)); }));
  }
  if (!argument.is<Str>() && !has_buffer(argument)) {
    return raise(type_error, {function, "() argument 3 must be an integer, a bytes-like object, or a string, not ",
                              type_name(argument)});
  }
  const Buffer given = EML_TRY(Buffer::read_or_encode(argument));
  writes_back &= !given.view().is_read_only;
  if (given.size() > kLargestCopy && !writes_back) return raise(value_error, {function, " argument 3 is too long"});
  std::string copy(given.bytes());
  copy.append(4 * kLargestCopy, 0);
  const int64_t result = EML_TRY(waiting_call([&] { return call(reinterpret_cast<uintptr_t>(copy.data())); }));
  if (copy.find_first_not_of('\0', given.size()) != kNotFound)
    return raise(*find_exception_type("SystemError"), {"buffer overflow"});
  if (!writes_back) return make_bytes({copy.data(), given.size()});
  copy_bytes(given.data(), copy.data(), given.size());
  return make_int(result);
}

Ref control_file(const Args& arguments) {
  const int descriptor = EML_TRY(number_of_file(arguments[0]));
  const int command = EML_TRY(to_c<int>(arguments[1]));
  return control("fcntl", arguments.optional(2), false,
                 [&](uintptr_t argument) { return fcntl(descriptor, command, argument); });
}

Ref control_device(const Args& arguments) {
  const int descriptor = EML_TRY(number_of_file(arguments[0]));
  const uint64_t request = EML_TRY(to_bit_mask(arguments[1]));
  return control("ioctl", arguments.optional(2), EML_TRY(optional_flag(arguments.optional(3), true)),
                 [&](uintptr_t argument) { return ioctl(descriptor, request, argument); });
}

Ref lock_file(const Args& arguments) {
  const int descriptor = EML_TRY(number_of_file(arguments[0]));
  const int operation = EML_TRY(to_c<int>(arguments[1]));
  return none_after(waiting_call([&] { return flock(descriptor, operation); }));
}

Ref lock_range(const Args& arguments) {
  const int descriptor = EML_TRY(number_of_file(arguments[0]));
  const int operation = EML_TRY(to_c<int>(arguments[1]));
  if (operation != LOCK_UN && (operation & (LOCK_SH | LOCK_EX)) == 0)
    return raise(value_error, {"unrecognized lockf argument"});
  struct flock range{};
  range.l_type =
      static_cast<int16_t>(operation == LOCK_UN ? F_UNLCK : ((operation & LOCK_SH) != 0 ? F_RDLCK : F_WRLCK));
  range.l_len = EML_TRY(to_c<off_t>(arguments.optional(2)));
  range.l_start = EML_TRY(to_c<off_t>(arguments.optional(3)));
  range.l_whence = EML_TRY(to_c<int16_t>(arguments.optional(4)));
  return none_after(
      waiting_call([&] { return fcntl(descriptor, (operation & LOCK_NB) != 0 ? F_SETLK : F_SETLKW, &range); }));
}

constexpr SystemFunction kFunctions[] = {
    taking(2, 3, "fcntl", control_file),
    taking(2, 4, "ioctl", control_device),
    taking(2, "flock", lock_file),
    taking(2, 5, "lockf", lock_range),
};

constexpr Constant kConstants[] = {
    EML_CONSTANT(LOCK_SH),       EML_CONSTANT(LOCK_EX),         EML_CONSTANT(LOCK_NB),     EML_CONSTANT(LOCK_UN),
    EML_CONSTANT(LOCK_MAND),     EML_CONSTANT(LOCK_READ),       EML_CONSTANT(LOCK_WRITE),  EML_CONSTANT(LOCK_RW),
    EML_CONSTANT(F_DUPFD),       EML_CONSTANT(F_DUPFD_CLOEXEC), EML_CONSTANT(F_GETFD),     EML_CONSTANT(F_SETFD),
    EML_CONSTANT(F_GETFL),       EML_CONSTANT(F_SETFL),         EML_CONSTANT(F_GETLK),     EML_CONSTANT(F_SETLK),
    EML_CONSTANT(F_SETLKW),      EML_CONSTANT(F_OFD_GETLK),     EML_CONSTANT(F_OFD_SETLK), EML_CONSTANT(F_OFD_SETLKW),
    EML_CONSTANT(F_GETOWN),      EML_CONSTANT(F_SETOWN),        EML_CONSTANT(F_GETSIG),    EML_CONSTANT(F_SETSIG),
    EML_CONSTANT(F_RDLCK),       EML_CONSTANT(F_WRLCK),         EML_CONSTANT(F_UNLCK),     EML_CONSTANT(F_GETLK64),
    EML_CONSTANT(F_SETLK64),     EML_CONSTANT(F_SETLKW64),      EML_CONSTANT(FASYNC),      EML_CONSTANT(F_SETLEASE),
    EML_CONSTANT(F_GETLEASE),    EML_CONSTANT(F_NOTIFY),        EML_CONSTANT(F_EXLCK),     EML_CONSTANT(F_SHLCK),
    EML_CONSTANT(F_SETPIPE_SZ),  EML_CONSTANT(F_GETPIPE_SZ),    {"FICLONE", 0x40049409},   {"FICLONERANGE", 0x4020940d},
    EML_CONSTANT(F_GETOWN_EX),   EML_CONSTANT(F_SETOWN_EX),     {"F_OWNER_TID", 0},        {"F_OWNER_PID", 1},
    {"F_OWNER_PGRP", 2},         EML_CONSTANT(FD_CLOEXEC),      EML_CONSTANT(DN_ACCESS),   EML_CONSTANT(DN_MODIFY),
    EML_CONSTANT(DN_CREATE),     EML_CONSTANT(DN_DELETE),       EML_CONSTANT(DN_RENAME),   EML_CONSTANT(DN_ATTRIB),
    EML_CONSTANT(DN_MULTISHOT),  EML_CONSTANT(F_ADD_SEALS),     EML_CONSTANT(F_GET_SEALS), EML_CONSTANT(F_SEAL_SEAL),
    EML_CONSTANT(F_SEAL_SHRINK), EML_CONSTANT(F_SEAL_GROW),     EML_CONSTANT(F_SEAL_WRITE)};

Status populate(Module* module) {
  add_constants(module, kConstants);
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef fcntl_module{"fcntl", kGuarded<kFunctions>, populate};

}  // namespace eml::rt
