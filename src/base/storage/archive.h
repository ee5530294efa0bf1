// Files packed into one block of bytes that is read in place. A module may have its compiled code beside its source.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace eml {

struct ArchiveFile {
  std::string_view path;  // such as "json/decoder.py"
  std::string_view contents;
  std::string_view code;  // empty if there is none
};

class Archive {
 public:
  constexpr Archive() = default;
  // The bytes came from pack_archive(), and outlive this.
  explicit Archive(std::string_view bytes);

  size_t size() const { return count_; }
  ArchiveFile operator[](size_t index) const;  // in the order of their paths
  std::optional<ArchiveFile> find(std::string_view path) const;
  // The top folder is "".
  bool has_folder(std::string_view path) const;
  std::vector<std::string_view> list_folder(std::string_view path) const;

 private:
  size_t first_not_before(std::string_view path) const;

  std::string_view bytes_;
  size_t count_ = 0;
};

// No two files have the same path.
std::string pack_archive(std::vector<ArchiveFile> files);

}  // namespace eml
