#include "base/storage/archive.h"

#include <algorithm>
#include <cstring>

#include "base/failure.h"
#include "base/invariant.h"

// The layout: a count, a Row for each file, then all paths, all code and all contents. An import touches few pages.
namespace eml {
namespace {

struct Extent {
  uint32_t offset = 0;
  uint32_t size = 0;
};

struct Row {
  Extent path;
  Extent code;
  Extent contents;
};

std::string folder_prefix(std::string_view path) { return path.empty() ? "" : std::string(path) + '/'; }

}  // namespace

Archive::Archive(std::string_view bytes) : bytes_(bytes) {
  uint32_t count = 0;
  EML_ASSERT(bytes.size() >= sizeof(count));
  std::memcpy(&count, bytes.data(), sizeof(count));
  count_ = count;
}

ArchiveFile Archive::operator[](size_t index) const {
  EML_ASSERT(index < count_);
  Row row;
  std::memcpy(&row, bytes_.data() + sizeof(uint32_t) + index * sizeof(Row), sizeof(Row));
  const auto view = [&](Extent extent) { return bytes_.substr(extent.offset, extent.size); };
  return {view(row.path), view(row.contents), view(row.code)};
}

size_t Archive::first_not_before(std::string_view path) const {
  size_t low = 0;
  for (size_t high = count_; low < high;) {
    const size_t middle = (low + high) / 2;
    if ((*this)[middle].path < path) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

std::optional<ArchiveFile> Archive::find(std::string_view path) const {
  const size_t index = first_not_before(path);
  if (index == count_ || (*this)[index].path != path) return std::nullopt;
  return (*this)[index];
}

bool Archive::has_folder(std::string_view path) const {
  const std::string prefix = folder_prefix(path);
  const size_t index = first_not_before(prefix);
  return index < count_ && (*this)[index].path.starts_with(prefix);
}

std::vector<std::string_view> Archive::list_folder(std::string_view path) const {
  const std::string prefix = folder_prefix(path);
  std::vector<std::string_view> names;
  for (size_t index = first_not_before(prefix); index < count_ && (*this)[index].path.starts_with(prefix); ++index) {
    const std::string_view rest = (*this)[index].path.substr(prefix.size());
    const std::string_view name = rest.substr(0, rest.find('/'));
    if (names.empty() || names.back() != name) names.push_back(name);
  }
  return names;
}

std::string pack_archive(std::vector<ArchiveFile> files) {
  std::sort(files.begin(), files.end(), [](const auto& a, const auto& b) { return a.path < b.path; });
  const auto count = static_cast<uint32_t>(files.size());
  std::vector<Row> rows(count);
  std::string bytes(sizeof(count) + count * sizeof(Row), '\0');
  const auto place = [&](std::string_view ArchiveFile::* part, Extent Row::* extent) {
    for (size_t i = 0; i < count; ++i) {
      rows[i].*extent = {static_cast<uint32_t>(bytes.size()), static_cast<uint32_t>((files[i].*part).size())};
      bytes += files[i].*part;
    }
  };
  place(&ArchiveFile::path, &Row::path);
  place(&ArchiveFile::code, &Row::code);
  place(&ArchiveFile::contents, &Row::contents);
  if (bytes.size() > UINT32_MAX) throw Failure("an archive cannot hold more than 4 GiB");
  std::memcpy(bytes.data(), &count, sizeof(count));
  if (count != 0) std::memcpy(bytes.data() + sizeof(count), rows.data(), count * sizeof(Row));
  return bytes;
}

}  // namespace eml
