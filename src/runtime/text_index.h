#pragma once

#include <span>

#include "runtime/str.h"

// `text in seen` on a long list reads every string in it, each from somewhere else in memory. For the few lists that
// are searched again and again, a copy of the items is kept with their hashes side by side. The copy holds references,
// so while the list's words equal it, they are the same unchanged strings.
namespace eml::rt {

// How many of the first items are certainly unequal to `wanted`. It may be fewer than really are.
size_t skip_indexed_texts(const Object* owner, std::span<const Value> items, Str* wanted);

// Lets go of the strings.
void drop_text_indexes();

}  // namespace eml::rt
