#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace eml::lsp {

// The standard library that the binary carries, seen as a folder of the user's cache. A file is written there only
// when an editor is to open it. A native module is a file too, which outlines its contents.
class Library {
 public:
  Library();

  const std::string& folder() const { return folder_; }
  bool holds(std::string_view path) const;

  // These take paths that it holds.
  bool has_file(std::string_view path) const;
  std::string read(std::string_view path) const;
  std::vector<std::string> list(std::string_view path) const;
  // Whether the file is now on disk.
  bool extract(const std::string& path, const std::string& contents) const;

 private:
  std::string_view inner(std::string_view path) const;
  std::optional<std::string_view> native_module(std::string_view path) const;

  std::string folder_;
  bool is_on_disk_;
};

}  // namespace eml::lsp
