// Files that a program may read although it has no others. They are opened before the process is confined.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "runtime/core/ref.h"

namespace eml::rt {

// For the rest of this process, by `path` and by its absolute form. Throws Failure.
void lend_file(const std::string& path);

// The descriptor that stands for the file, for fstat() alone; -1 if no such file is lent.
int find_lent_file(std::string_view path);
// A new private descriptor of that file, which has a position of its own.
Result<int> open_lent_file(int file);

// These take what open_lent_file() gave. The last two return a negative errno on failure.
bool is_lent(int descriptor);
void forget_lent(int descriptor);
int64_t read_lent(int descriptor, std::span<char> target);
int64_t seek_lent(int descriptor, int64_t offset, int whence);

}  // namespace eml::rt
