#pragma once

#include <array>

namespace eml::jit::x64 {

// The hand-written code around compiled code, which keeps rbx and r15 and may change every other register.
// Of each pair, the second also keeps the vector registers.
struct Stubs {
  // A C function of (frame, address).
  const void* enter = nullptr;
  // Called as compiled code is.
  const void* interpret = nullptr;
  // Jumped to with the Site in rcx.
  const void* exit = nullptr;
  // Called with the Site in rcx and a dead object in rax. It may leave instead of returning.
  std::array<const void*, 2> destroy{};
  // Called with a dead object in rax that holds nothing.
  std::array<const void*, 2> destroy_leaf{};
  // Called with a dead object in rax, and in rcx the end of the frames that are in use.
  std::array<const void*, 2> destroy_unseen{};
  // Calls rax with the arguments rcx, rdx, or xmm0, xmm1. Only scratch registers change.
  std::array<const void*, 2> call{};
};

// They are made on first use. `enter` is null if the system refuses executable memory.
const Stubs& stubs();

}  // namespace eml::jit::x64
