#pragma once

namespace eml {

[[noreturn, gnu::cold]] void invariant_failed(const char* condition, const char* file, int line) noexcept;

#ifdef NDEBUG
inline constexpr bool kChecksInvariants = false;
#else
inline constexpr bool kChecksInvariants = true;
#endif

}  // namespace eml

// States what the code relies on. Only builds without NDEBUG, which the tests use, evaluate it.
#define EML_ASSERT(...) \
  (!::eml::kChecksInvariants || (__VA_ARGS__) ? void() : ::eml::invariant_failed(#__VA_ARGS__, __FILE__, __LINE__))
