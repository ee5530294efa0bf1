#pragma once

namespace eml::rt {

// GMP has one allocator for the whole process, and a program that embeds us may have numbers that came from it. After
// this call we never replace it, so running out of memory inside GMP is handled as the host has arranged.
void leave_gmp_to_host();

}  // namespace eml::rt
