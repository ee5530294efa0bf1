#include "library/system/descriptors.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <vector>

#include "library/system/lent_files.h"
#include "library/system/system_call.h"
#include "runtime/core/interpreter_lock.h"

namespace eml::rt {
namespace {

std::vector<bool>& private_descriptors() {
  static auto* const marks = new std::vector<bool>;
  return *marks;
}

bool lacks_input(int descriptor) { return descriptor == STDIN_FILENO && !host().has_input; }

}  // namespace

void mark_private(int descriptor) {
  std::vector<bool>& marks = private_descriptors();
  if (std::ssize(marks) <= descriptor) marks.resize(size_t{1} + descriptor);
  marks[descriptor] = true;
}

bool is_private(int descriptor) {
  return descriptor >= 0 && descriptor < std::ssize(private_descriptors()) && private_descriptors()[descriptor];
}

Status admit_descriptor(int descriptor, Reach reach) { return admit(is_private(descriptor) ? Reach::Inside : reach); }

Result<int> to_descriptor(Value value, Reach reach) {
  const int descriptor = EML_TRY(to_c<int>(value));
  EML_TRY(admit_descriptor(descriptor, reach));
  return descriptor;
}

Result<int> number_of_file(Value file) {
  if (file.is_bool()) EML_TRY(warn("RuntimeWarning", {"bool is used as a file descriptor"}));
  Ref number = file;
  if (!is_int(file)) {
    const Ref method = EML_TRY(find_attribute(file, EML_NAME("fileno")));
    if (method->is_exhausted()) return raise(type_error, {"argument must be an int, or have a fileno() method."});
    number = EML_TRY(call(method, {}));
    if (!is_int(number)) return raise(type_error, {"fileno() returned a non-integer"});
  }
  const int descriptor = EML_TRY(to_c<int>(number));
  if (descriptor < 0) return raise(value_error, {"file descriptor cannot be a negative integer (", descriptor, ")"});
  return descriptor;
}

Result<int> descriptor_of(Value file, Reach reach) {
  const int descriptor = EML_TRY(number_of_file(file));
  EML_TRY(admit_descriptor(descriptor, reach));
  return descriptor;
}

OutputSink* sink_for(int descriptor) {
  if (descriptor == STDOUT_FILENO) return host().output;
  return descriptor == STDERR_FILENO ? host().errors : nullptr;
}

bool is_hidden(int descriptor) {
  return !host().has_files || lacks_input(descriptor) || sink_for(descriptor) != nullptr;
}

bool is_terminal(int descriptor) { return !is_hidden(descriptor) && isatty(descriptor) != 0; }

Result<int64_t> try_read(int descriptor, std::span<char> target, Reach reach) {
  if (lacks_input(descriptor)) return 0;
  if (is_lent(descriptor)) return read_lent(descriptor, target);
  if (descriptor == STDIN_FILENO) {
    note_irreversible();
  } else {
    EML_TRY(admit_descriptor(descriptor, reach));
  }
  return try_waiting_call([&] { return ::read(descriptor, target.data(), target.size()); });
}

Result<int64_t> try_write(int descriptor, std::string_view bytes) {
  if (descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO) {
    note_irreversible();
  } else {
    EML_TRY(admit_descriptor(descriptor, Reach::Changes));
  }
  if (OutputSink* sink = sink_for(descriptor)) {
    sink->write(bytes);
    return std::ssize(bytes);
  }
  return try_system_call([&] { return ::write(descriptor, bytes.data(), bytes.size()); });
}

Result<int64_t> try_close(int descriptor) {
  EML_TRY(admit_descriptor(descriptor, descriptor > STDERR_FILENO ? Reach::Looks : Reach::Changes));
  if (is_private(descriptor)) private_descriptors()[descriptor] = false;
  if (is_lent(descriptor)) forget_lent(descriptor);
  const Unlocked unlocked;
  // Linux closes the descriptor even if a signal interrupts it.
  return ::close(descriptor) == 0 || errno == EINTR ? 0 : -errno;
}

int describe_descriptor(int descriptor, struct stat& status) {
  return static_cast<int>(syscall(SYS_fstat, descriptor, &status));
}

Result<bool> is_blocking(int descriptor) {
  return (EML_TRY(check_errno(fcntl(descriptor, F_GETFL))) & O_NONBLOCK) == 0;
}

Status set_blocking(int descriptor, bool blocks) {
  int is_on = blocks ? 0 : 1;
  EML_TRY(check_errno(ioctl(descriptor, FIONBIO, &is_on)));
  return Ok{};
}

Status set_inheritable(int descriptor, bool is_inheritable) {
  EML_TRY(check_errno(fcntl(descriptor, F_SETFD, is_inheritable ? 0 : FD_CLOEXEC)));
  return Ok{};
}

Result<int> duplicate_descriptor(int descriptor) {
  const auto copy = static_cast<int>(EML_TRY(system_call([&] { return fcntl(descriptor, F_DUPFD_CLOEXEC, 0); })));
  if (is_private(descriptor)) mark_private(copy);
  return copy;
}

void reset_descriptors() { private_descriptors().clear(); }

}  // namespace eml::rt
