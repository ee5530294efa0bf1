#pragma once

#include "runtime/strings/str.h"

namespace eml::rt {

// Whether Python would be in its UTF-8 mode: if it is asked for, or the environment names no locale.
bool is_utf8_mode();
// Whether bytes that are not text pass through the standard streams, as they do in that mode and in C.UTF-8.
bool escapes_undecodable_bytes();
// Warns, if the program was started so, that it has left an encoding to the default.
Status note_default_encoding(int stack_level);
// That of a text file that is given none. It is always UTF-8, spelled as CPython would in this environment.
Str* default_encoding();

}  // namespace eml::rt
