#pragma once

#include "jit/ir/liveness.h"
#include "jit/x64/assembler.h"
#include "runtime/heap/heap.h"

namespace eml::jit::x64 {

// Registers are numbered as the processor does, with the vector registers after the general ones.
// rax, rcx, rdx, xmm0 and xmm1 are scratch; rbx holds the vm::Frame, and r15 the address of rt::state.
using Register = int8_t;
inline constexpr Register kFirstVector = 16;
inline constexpr Register kRegisterCount = 32;
inline constexpr Register kAtHome = -1;  // in its stack slot, or a constant

inline constexpr Gp kFrame = Gp::Rbx;
inline constexpr Gp kState = Gp::R15;
inline constexpr std::array kLostInCalls = {Gp::Rsi, Gp::Rdi, Gp::R8, Gp::R9, Gp::R10, Gp::R11};
inline constexpr std::array kKeptInCalls = {Gp::Rbp, Gp::R12, Gp::R13, Gp::R14};  // by C++, not by compiled code

struct Transfer {
  Node* value;
  Register from;
  Register to;
  Node* phi = nullptr;  // whose stack slot it goes to, if `to` is kAtHome
};

struct Placement {
  Register result = kAtHome;
  bool holds_vectors = false;  // some vector register is in use
  int32_t slot = -1;           // if it has one, it is stored there as soon as it is made
  std::span<Transfer> before;  // made all at once; for a Jump, all that its edge needs
  // Of the inputs, and then of each value that for_each_exit_value() gives.
  std::span<Register> uses;
};

// A result may get the register of an input that dies there, so it must be written after the node's last exit.
struct Allocation {
  std::vector<Placement> placements;  // by node
  int32_t slot_count = 0;
};

// Whether its usual path calls a function.
inline bool makes_call(const Node* node) {
  return node->is(Op::Call) || node->is(Op::CallFunction) ||
         (node->is(Op::New) && (node->recipe->image.empty() || !rt::kPooled));
}

Allocation allocate_registers(Graph& graph);

}  // namespace eml::jit::x64
