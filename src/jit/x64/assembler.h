#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

// Encodes the few dozen x86-64 instructions that compiled code uses.
namespace eml::jit::x64 {

// clang-format off
enum class Gp : uint8_t { Rax, Rcx, Rdx, Rbx, Rsp, Rbp, Rsi, Rdi, R8, R9, R10, R11, R12, R13, R14, R15 };
enum class Xmm : uint8_t { X0, X1 };
enum class Condition : uint8_t {
  Overflow, NoOverflow, Below, AboveEqual, Equal, NotEqual, BelowEqual, Above,
  Sign, NoSign, Unordered, Ordered, Less, GreaterEqual, LessEqual, Greater,
};
// clang-format on
enum class Size : uint8_t { Byte, Half, Full };  // 8, 32 and 64 bits
enum class Arithmetic : uint8_t { Add, Or, AddCarry, SubtractBorrow, And, Subtract, Xor, Compare };
enum class Shift : uint8_t { RotateLeft = 0, RotateRight = 1, Left = 4, Right = 5, RightSigned = 7 };
enum class Unary : uint8_t { Not = 2, Negate, Multiply, MultiplySigned, Divide, DivideSigned };  // the last four on rax
// A prefix and an opcode.
enum class Vector : uint16_t {
  Move = 0x0028,
  And = 0x0054,
  Xor = 0x0057,
  Compare = 0x662E,
  Load = 0xF210,
  SquareRoot = 0xF251,
  Add = 0xF258,
  Multiply = 0xF259,
  Subtract = 0xF25C,
  Divide = 0xF25E,
};

constexpr Condition opposite(Condition condition) {
  return static_cast<Condition>(static_cast<uint8_t>(condition) ^ 1);
}
constexpr bool fits_32_bits(int64_t number) { return number == static_cast<int32_t>(number); }

struct Label {
  uint32_t id = UINT32_MAX;

  bool operator==(const Label&) const = default;
};

// A register or a place in memory.
struct Operand {
  enum class Kind : uint8_t { Register, Memory, Indexed, OnlyIndexed, AtLabel };

  Operand(Gp gp) : base(static_cast<uint8_t>(gp)) {}     // NOLINT(*-explicit-*)
  Operand(Xmm xmm) : base(static_cast<uint8_t>(xmm)) {}  // NOLINT(*-explicit-*)
  Operand(Kind kind, Gp base, int32_t offset, Gp index = Gp::Rax, uint8_t shift = 0)
      : kind(kind),
        base(static_cast<uint8_t>(base)),
        index(static_cast<uint8_t>(index)),
        shift(shift),
        offset(offset) {}

  Kind kind = Kind::Register;
  uint8_t base = 0;
  uint8_t index = 0;
  uint8_t shift = 0;
  int32_t offset = 0;
};

inline Operand at(Gp base, int64_t offset = 0) { return {Operand::Kind::Memory, base, static_cast<int32_t>(offset)}; }
inline Operand at(Gp base, Gp index, uint8_t shift, int64_t offset = 0) {
  return {Operand::Kind::Indexed, base, static_cast<int32_t>(offset), index, shift};
}
inline Operand scaled(Gp index, uint8_t shift, int64_t offset) {
  return {Operand::Kind::OnlyIndexed, Gp::Rbp, static_cast<int32_t>(offset), index, shift};
}

class Assembler {
 public:
  // What is seldom run is kept away from the rest.
  enum class Section : uint8_t { Main, Aside, Exits, Data };

  Section switch_to(Section section);
  size_t offset() const { return sections_[section_].size(); }
  Label new_label();
  void bind(Label label);
  void align(size_t bytes);
  // A word in memory, which is repeated to fill an aligned vector.
  Operand constant(uint64_t bits);

  void move(Gp to, const Operand& from, Size size = Size::Full);  // a smaller size is extended with zeros
  void move(Gp to, int64_t number);                               // keeps the flags
  void store(const Operand& to, Gp from, Size size = Size::Full);
  void store(const Operand& to, int32_t number, Size size = Size::Full);
  void load_address(Gp to, const Operand& place, Size size = Size::Full);
  void compute(Arithmetic op, Gp to, const Operand& from, Size size = Size::Full);
  void compute(Arithmetic op, const Operand& to, int32_t number, Size size = Size::Full);
  void compare(Gp left, const Operand& right, Size size = Size::Full) {
    compute(Arithmetic::Compare, left, right, size);
  }
  void compare(const Operand& left, int32_t right, Size size = Size::Full) {
    compute(Arithmetic::Compare, left, right, size);
  }
  void test(Gp left, Gp right, Size size = Size::Full);
  void test_byte(const Operand& byte, uint8_t mask);
  void multiply(Gp to, const Operand& factor);
  void multiply(Gp to, const Operand& factor, int32_t number);
  void unary(Unary op, const Operand& operand);
  void shift(Shift op, Gp gp, int count, Size size = Size::Full);
  void shift_by_rcx(Shift op, Gp gp);
  void extend_sign_to_rdx();
  void move_if(Condition condition, Gp to, const Operand& from);
  void set_if(Condition condition, Gp byte);
  void push(Gp gp);
  void pop(Gp gp);

  void vector(Vector op, Xmm to, const Operand& from);
  void store(const Operand& to, Xmm from);
  void move_bits(Xmm to, Gp from);
  void move_bits(Gp to, Xmm from);
  void convert(Xmm to, Gp from);
  void convert(Gp to, Xmm from, bool truncates);
  void multiply_subtract(Xmm to, Xmm left, Xmm right);  // to = left * right - to, rounded once; needs FMA

  void jump(Label label);
  void jump_if(Condition condition, Label label);
  // Over at most 127 bytes.
  void skip_if(Condition condition, Label label);
  void jump(const void* address);
  void jump_if(Condition condition, const void* address);
  void call(const void* address);
  void call(const Operand& target);
  void ret();

  // The most that copy_to() can need.
  size_t size() const;
  void copy_to(uint8_t* memory) const;

 private:
  struct Position {
    uint32_t offset = UINT32_MAX;
    uint8_t section = 0;
  };
  struct Reference {
    Position end;  // of the distance, which ends its instruction
    uint8_t bytes;
    Label label;
    const void* address;
  };

  void byte(unsigned value) { sections_[section_].push_back(static_cast<uint8_t>(value)); }
  void number(uint64_t value, size_t bytes);
  void refer(uint8_t bytes, Label label, const void* address = nullptr);
  bool is_close_behind(Label label) const;
  // An opcode above 0xFF has the escape 0x0F.
  void encode(unsigned opcode, unsigned reg, const Operand& operand, Size size, unsigned prefix = 0);
  void encode_operand(unsigned reg, const Operand& operand);

  std::array<std::vector<uint8_t>, 4> sections_;
  uint8_t section_ = 0;
  std::vector<Position> labels_;
  std::vector<Reference> references_;
  std::vector<std::pair<uint64_t, Label>> constants_;
  std::vector<const void*> targets_;
};

}  // namespace eml::jit::x64
