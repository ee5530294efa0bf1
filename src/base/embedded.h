// The files under the project's embedded/ folder, compiled into the binary.
#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace eml {

struct EmbeddedFile {
  std::string_view path;  // Below embedded/, such as "python/launch.py".
  const char* begin;
  const char* end;  // Points at a NUL.

  std::string_view contents() const { return {begin, end}; }
};

std::span<const EmbeddedFile> embedded_files();

std::optional<std::string_view> find_embedded(std::string_view path);

}  // namespace eml
