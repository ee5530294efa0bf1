// Whole-file input and output, and paths. Whatever touches the system throws Failure when it cannot do its job.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/descriptor.h"
#include "base/failure.h"

struct stat;

namespace eml {

// The bytes of a file; "-" is standard input. Stops reading soon after `limit` bytes, so a result longer than `limit`
// means that the file is too large.
std::string read_file(const std::string& path, size_t limit = size_t{1} << 30);

// Never throws Failure or waits: it gives nothing, with errno set, unless a regular file could be read whole.
std::optional<std::string> read_regular_file(const std::string& path, struct stat* status = nullptr);

// A file that replaces `path` whole on commit(), or else leaves no mark. It creates missing parent folders, writes
// through a symbolic link and keeps the permissions of the file it replaces. A device or pipe is written directly.
class AtomicFile {
 public:
  explicit AtomicFile(std::string path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  int descriptor() const { return file_.number(); }
  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail(int error_number) const;

  std::string path_;
  std::string target_;     // The path with links resolved; empty when writing directly.
  std::string temporary_;  // Empty while the file has no name.
  Descriptor file_;
};

void write_file(const std::string& path, std::string_view contents);

// Creates the file and its parent folders if need be.
Descriptor open_for_append(const std::string& path);

// Unbuffered. Errors on standard error are ignored.
void write_standard_output(std::string_view text);
void write_standard_error(std::string_view text);

// Whether `descriptor` is a terminal on which colour is welcome (see NO_COLOR and TERM).
bool wants_color(int descriptor);

bool path_exists(const std::string& path);
bool is_directory(const std::string& path);
bool is_regular_file(const std::string& path);
// Whether both exist and are one file, by whatever names. "-" is standard input.
bool is_same_file(const std::string& first, const std::string& second);
// Absolute, with links resolved. A path that does not exist is returned as it is.
std::string real_path(const std::string& path);
// Absolute, without "." parts, and with links as they are.
std::string absolute_path(const std::string& path);

// The names in a folder, sorted.
std::vector<std::string> list_directory(const std::string& path);
// The files at any depth whose names end in `suffix`, sorted, each starting with `folder`. Hidden entries and links to
// folders are passed over.
std::vector<std::string> find_files(const std::string& folder, std::string_view suffix);

std::string base_name(std::string_view path);       // "a/b.eml" gives "b.eml".
std::string stem_of(std::string_view path);         // "a/b.eml" gives "b".
std::string directory_name(std::string_view path);  // "a/b.eml" gives "a", and "b.eml" gives ".".
std::string join_path(std::string_view folder, std::string_view name);

}  // namespace eml
