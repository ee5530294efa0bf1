#include "platform/payload.h"

#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/files.h"
#include "base/invariant.h"

namespace eml {
namespace {

constexpr const char* kOwnFile = "/proc/self/exe";
constexpr uint64_t kTag = 0x646c70'2d6c6d65;
constexpr size_t kLargestPage = 65536;

struct Place {
  uint64_t tag = kTag;  // Not being zero, it keeps this in the file.
  uint64_t offset = 0;
  uint64_t size = 0;
};
// A copy has other values here from its start.
constinit volatile Place own_place;

struct Image {
  size_t size = 0;  // of the part of the file that is loaded
  size_t place_offset = 0;
};

Image measure_own_image() {
  Image image;
  const auto visit = [](dl_phdr_info* program, size_t /*size*/, void* data) {
    auto& found = *static_cast<Image*>(data);
    const uintptr_t place = reinterpret_cast<uintptr_t>(&own_place) - program->dlpi_addr;
    for (size_t i = 0; i < program->dlpi_phnum; ++i) {
      const ElfW(Phdr)& segment = program->dlpi_phdr[i];
      found.size = std::max<size_t>(found.size, segment.p_offset + segment.p_filesz);
      if (segment.p_type == PT_LOAD && place - segment.p_vaddr < segment.p_filesz)
        found.place_offset = segment.p_offset + (place - segment.p_vaddr);
    }
    return 1;  // The executable comes first, and the libraries do not matter.
  };
  dl_iterate_phdr(visit, &image);
  EML_ASSERT(image.place_offset != 0);
  return image;
}

// The link in /proc is right even if the file has been replaced since.
std::string readable_path() { return path_exists(kOwnFile) ? kOwnFile : own_executable(); }

}  // namespace

const std::string& own_executable() {
  static const std::string path = [] {
    if (std::string linked = real_path(kOwnFile); linked != kOwnFile) return linked;
    const auto* given = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
    return given != nullptr && is_regular_file(given) ? real_path(given) : "";
  }();
  return path;
}

std::string executable_with_payload(std::string_view payload) {
  const Image image = measure_own_image();
  std::string bytes = read_file(readable_path(), image.size);
  if (bytes.size() < image.size || std::memcmp(bytes.data() + image.place_offset, &kTag, sizeof(kTag)) != 0)
    throw Failure("cannot find the file that this process runs");
  bytes.resize(image.size);
  bytes.resize((image.size + kLargestPage - 1) / kLargestPage * kLargestPage);

  // Without a table of sections, `strip` leaves the file alone, where it would have dropped the payload.
  ElfW(Ehdr) header;
  std::memcpy(&header, bytes.data(), sizeof(header));
  header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
  std::memcpy(bytes.data(), &header, sizeof(header));

  const Place place{.offset = bytes.size(), .size = payload.size()};
  std::memcpy(bytes.data() + image.place_offset, &place, sizeof(place));
  bytes += payload;
  return bytes;
}

std::optional<std::string_view> map_own_payload() {
  const size_t offset = own_place.offset;
  const size_t size = own_place.size;
  if (offset == 0) return std::nullopt;
  const Descriptor file(open(readable_path().c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!file.is_open() || fstat(file.number(), &status) != 0) throw Failure("this program cannot read its file", errno);
  if (static_cast<size_t>(status.st_size) < offset + size) throw Failure("this program's file has been cut short");
  const void* bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.number(), static_cast<off_t>(offset));
  if (bytes == MAP_FAILED) throw Failure("this program cannot map its file", errno);
  return std::string_view(static_cast<const char*>(bytes), size);
}

}  // namespace eml
