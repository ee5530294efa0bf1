#pragma once

#include <map>
#include <span>
#include <vector>

#include "jit/types.h"

// What bytecode does to registers, and what follows from that for a whole function.
namespace eml::jit {

enum class Role : uint8_t { Other, Read, Write, Update, Jump };
// Of an instruction's a, b and c.
std::array<Role, 3> roles_of(Opcode opcode);

struct Touch {
  int32_t index;
  bool reads;
  bool writes;    // if the instruction goes on to the next
  bool consumes;  // leaves nothing there
};

struct LoopExtent {
  uint32_t end = 0;
  int32_t registers_in_use = 0;
  bool has_inner_loop = false;
};

class Effects {
 public:
  explicit Effects(const Code& code);

  std::span<const Touch> touches(uint32_t position) const {
    return {touches_.data() + first_touch_[position], touches_.data() + first_touch_[position + 1]};
  }
  // Whether the register's value before this instruction can still be read.
  bool is_live(uint32_t position, int32_t index) const {
    return live_.empty() || (live_[position * words_ + index / 64] >> (index % 64) & 1) != 0;
  }
  // By the position of their heads. Loops that share a head count as one.
  const std::map<uint32_t, LoopExtent>& loops() const { return loops_; }

 private:
  void list_touches(const Code& code, const Instruction& instruction);
  void find_liveness(const Code& code);

  std::vector<Touch> touches_;
  std::vector<uint32_t> first_touch_;
  size_t words_;
  std::vector<uint64_t> live_;  // empty if the code is too large to analyse
  std::map<uint32_t, LoopExtent> loops_;
};

}  // namespace eml::jit
