#include "runtime/plain_values.h"
[[gnu::weak]] std::optional<bool> eml::rt::set_contains_plain(const Set*, Value) { return std::nullopt; }
