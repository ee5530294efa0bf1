#include "engine/standard_library.h"

#include "base/split.h"

// A compiler cache cannot see what `.incbin` reads.
static_assert(true,
#include "library_hash.inc"
);

asm(".pushsection .rodata.library,\"a\"\n"
    ".balign 16\n"
    "eml_library_begin: .incbin \"" EML_LIBRARY_ARCHIVE
    "\"\n"
    "eml_library_end: .byte 0\n"
    ".popsection");
extern "C" __attribute__((visibility("hidden"))) const char eml_library_begin[], eml_library_end[];

namespace eml::engine {
namespace {

bool append_part(std::string_view package, std::string_view part, std::vector<std::string_view>& seen,
                 std::string& out) {
  if (std::find(seen.begin(), seen.end(), part) != seen.end()) return true;
  seen.push_back(part);
  const auto file = standard_library().find(std::string(package) + "/" + std::string(part) + ".eml");
  if (!file) return false;
  constexpr std::string_view kImport = "from .";
  // A part's opening lines wait for the parts that it imports, to stay with its own code.
  std::string own;
  for (std::string_view line : split(file->contents, "\n")) {
    if (!line.starts_with(kImport)) {
      (part == "__init__" ? out : own).append(line).push_back('\n');
      continue;
    }
    line.remove_prefix(kImport.size());
    if (!append_part(package, line.substr(0, line.find(' ')), seen, out)) return false;
  }
  out.append(own).push_back('\n');
  return true;
}

}  // namespace

Archive standard_library() { return Archive({eml_library_begin, eml_library_end}); }

std::optional<std::string> bundled_source(std::string_view package) {
  std::string source;
  std::vector<std::string_view> seen;
  if (!append_part(package, "__init__", seen, source)) return std::nullopt;
  return source;
}

}  // namespace eml::engine
