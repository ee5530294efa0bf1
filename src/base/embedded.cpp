#include "base/embedded.h"

namespace eml {

std::optional<std::string_view> find_embedded(std::string_view path) {
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.path == path) return file.contents();
  }
  return std::nullopt;
}

}  // namespace eml
