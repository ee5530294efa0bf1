#pragma once

#include <sys/stat.h>

#include <span>
#include <string_view>

#include "library/host.h"
#include "library/system/system_function.h"

// File descriptors, as far as the host lets a program use them.
namespace eml::rt {

// Marks one that the program made and that leads nowhere outside it: a pipe, a socket pair or an epoll. Using it
// needs no permission.
void mark_private(int descriptor);
bool is_private(int descriptor);
// As admit(), unless the descriptor is private.
Status admit_descriptor(int descriptor, Reach reach);
// An int, admitted.
Result<int> to_descriptor(Value value, Reach reach = Reach::Changes);
// An int, or what its fileno() gives. It is not yet admitted.
Result<int> number_of_file(Value file);
Result<int> descriptor_of(Value file, Reach reach = Reach::Changes);

// The sink that stands in for a standard stream, if any.
OutputSink* sink_for(int descriptor);
// Whether the host replaces or withholds what is behind the descriptor, so that it cannot seek and is no terminal.
bool is_hidden(int descriptor);
bool is_terminal(int descriptor);

// These obey the host's settings for the standard streams, and return as try_system_call does.
Result<int64_t> try_read(int descriptor, std::span<char> target, Reach reach = Reach::Changes);
Result<int64_t> try_write(int descriptor, std::string_view bytes);
Result<int64_t> try_close(int descriptor);

// fstat(). The C library's own uses a system call that can also name a file, which the sandbox refuses.
int describe_descriptor(int descriptor, struct stat& status);
Result<bool> is_blocking(int descriptor);
Status set_blocking(int descriptor, bool blocks);
Status set_inheritable(int descriptor, bool is_inheritable);
// A copy that is closed on exec, and private if the original is.
Result<int> duplicate_descriptor(int descriptor);

// Forgets which were private, for a new run.
void reset_descriptors();

}  // namespace eml::rt
