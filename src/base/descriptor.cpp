#include "base/descriptor.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

#include "base/failure.h"

namespace eml {

void Descriptor::close() {
  if (is_open()) ::close(std::exchange(number_, -1));
}

Pipe::Pipe() {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw Failure("cannot make a pipe", errno);
  reader = Descriptor(ends[0]);
  writer = Descriptor(ends[1]);
}

Descriptor memory_file(std::string_view contents) {
  Descriptor file(memfd_create("eml", MFD_CLOEXEC));
  if (const int error = file.is_open() ? write_all(file.number(), contents) : errno) {
    throw Failure("cannot make a file in memory", error);
  }
  lseek(file.number(), 0, SEEK_SET);
  return file;
}

int write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno == EAGAIN) {
      pollfd writable{descriptor, POLLOUT, 0};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

long read_some(int descriptor, std::string& bytes) {
  char buffer[65536];
  ssize_t count = 0;
  do {
    count = read(descriptor, buffer, sizeof buffer);
  } while (count < 0 && errno == EINTR);
  if (count > 0) bytes.append(buffer, count);
  return count;
}

}  // namespace eml
