#pragma once

#include "base/function_ref.h"
#include "vm/bytecode/code.h"

// Which registers each instruction uses, and where it goes next.
namespace eml::jit {

using vm::Code;
using vm::Instruction;
using vm::Opcode;

enum class Role : uint8_t { None, Read, Write, Update, Jump };
const std::array<Role, 3>& roles_of(Opcode opcode);

enum class Access : uint8_t {
  Reads,
  Consumes,
  Changes,  // it may replace the value, or needs its count to be exact
};
// A register may come up more than once.
void for_each_access(const Code& code, const Instruction& instruction, FunctionRef<void(int32_t, Access)> visit);

inline bool can_jump(const Instruction& instruction) { return roles_of(instruction.opcode())[0] == Role::Jump; }
// Whether the next instruction can follow it in the same run of the frame.
bool falls_through(const Instruction& instruction);
// The positions that can follow this one with no suspension, itself included. Only the chosen handlers count.
std::vector<bool> reachable_from(const Code& code, uint32_t position,
                                 bool (*is_chosen)(const Code& code, const vm::Handler& handler) = nullptr);

}  // namespace eml::jit
