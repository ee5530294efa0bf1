#pragma once

// A program may point its standard error elsewhere for a while, as pytest does. A run that stops meanwhile must still
// be heard. No copy of the stream is kept for this, as that would hold a daemon's pipe open.
namespace eml::rt {

// Call it before descriptor 2 is replaced.
void remember_first_errors();
// Points descriptor 2 at the first stream again, if the program has kept a copy of it.
void restore_first_errors();

}  // namespace eml::rt
