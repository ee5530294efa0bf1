#include "library/system/lent_files.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include "base/files.h"
#include "base/split.h"
#include "library/system/descriptors.h"

namespace eml::rt {
namespace {

// Above those that a confined process may make, so that lending leaves it as many.
constexpr int kFirstDescriptor = 64;
constexpr int64_t kNotLent = -1;

struct LentFile {
  std::string path;  // as plain_path() gives it
  int descriptor;
};

struct Loans {
  std::vector<LentFile> files;
  // By descriptor. Copies of a descriptor share the kernel's position, so it is kept here.
  std::vector<int64_t> positions;
};

Loans& loans() {
  static auto* const all = new Loans;
  return *all;
}

// Absolute, and without "." or "..". To a program without files, the working folder is the root.
std::string plain_path(std::string_view path) {
  std::string plain;
  for (const std::string_view part : split(path, "/")) {
    if (part == "..") {
      plain.resize(plain.empty() ? 0 : plain.rfind('/'));
    } else if (!part.empty() && part != ".") {
      plain.append("/").append(part);
    }
  }
  return plain;
}

}  // namespace

void lend_file(const std::string& path) {
  if (rlimit most{}; loans().files.empty() && getrlimit(RLIMIT_NOFILE, &most) == 0) {
    most.rlim_cur = most.rlim_max;
    setrlimit(RLIMIT_NOFILE, &most);
  }
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  const int descriptor = file.is_open() ? fcntl(file.number(), F_DUPFD_CLOEXEC, kFirstDescriptor) : -1;
  if (descriptor < 0) throw eml::Failure("cannot read " + path, errno);
  if (!path.starts_with('/')) loans().files.push_back({plain_path(absolute_path(path)), descriptor});
  loans().files.push_back({plain_path(path), descriptor});
}

int find_lent_file(std::string_view path) {
  const std::vector<LentFile>& files = loans().files;
  if (files.empty()) return -1;
  const auto found = std::ranges::find(files, plain_path(path), &LentFile::path);
  return found == files.end() ? -1 : found->descriptor;
}

Result<int> open_lent_file(int file) {
  const int descriptor = EML_TRY(duplicate_descriptor(file));
  mark_private(descriptor);
  std::vector<int64_t>& positions = loans().positions;
  if (std::ssize(positions) <= descriptor) positions.resize(size_t{1} + descriptor, kNotLent);
  positions[descriptor] = 0;
  return descriptor;
}

bool is_lent(int descriptor) {
  const std::vector<int64_t>& positions = loans().positions;
  return descriptor >= 0 && descriptor < std::ssize(positions) && positions[descriptor] != kNotLent;
}

void forget_lent(int descriptor) { loans().positions[descriptor] = kNotLent; }

int64_t read_lent(int descriptor, std::span<char> target) {
  int64_t& position = loans().positions[descriptor];
  const int64_t count = pread(descriptor, target.data(), target.size(), position);
  if (count < 0) return -errno;
  position += count;
  return count;
}

int64_t seek_lent(int descriptor, int64_t offset, int whence) {
  int64_t& position = loans().positions[descriptor];
  struct stat status{};
  if (whence == SEEK_END && describe_descriptor(descriptor, status) != 0) return -errno;
  const int64_t base = whence == SEEK_CUR ? position : status.st_size;
  int64_t target = 0;
  if (whence < SEEK_SET || whence > SEEK_END || __builtin_add_overflow(base, offset, &target) || target < 0)
    return -EINVAL;
  return position = target;
}

}  // namespace eml::rt
