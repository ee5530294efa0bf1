#pragma once

#include <cstdint>

namespace eml::vm {

// A frame is an array of registers: parameters, captured cells, other variables, then temporaries.
// An operand that is read is a register, or a constant if negative. A temporary is consumed by the instruction that
// reads it, so a dead one never holds a count; that is what lets concatenation see that a value is unshared.
//
// The columns say what a, b and c are: Read, Write, Update, Jump, or _ for anything else. `x..` is a run of registers.
// clang-format off
#define EML_OPCODES(X)                                                                                             \
  X(Move,         W, R, _)                                                                                         \
  X(Clear,        _, _, _) /* unbinds a.., c of them */                                                            \
  X(CheckBound,   R, _, _) /* c is its name, d a VariableKind */                                                   \
  X(LoadGlobal,   W, _, _) /* c is a GlobalSite */                                                                 \
  X(StoreGlobal,  _, R, _)                                                                                         \
  X(MakeCell,     U, _, _)                                                                                         \
  X(LoadCell,     W, R, _) /* c is its name, d a VariableKind */                                                   \
  X(StoreCell,    R, R, _)                                                                                         \
  /* a = b op c, in the order of BinaryOp. For Add, d numbers the SlotPath that the result is bound for. */        \
  X(Add,          W, R, R) X(Subtract,   W, R, R) X(Multiply, W, R, R) X(TrueDivide, W, R, R)                      \
  X(FloorDivide,  W, R, R) X(Modulo,     W, R, R) X(Power,    W, R, R) X(ShiftLeft,  W, R, R)                      \
  X(ShiftRight,   W, R, R) X(And,        W, R, R) X(Or,       W, R, R) X(Xor,        W, R, R)                      \
  X(MatMul,       W, R, R)                                                                                         \
  X(AddItem,      W, R, R) /* a = b + [c]; d as for Add */                                                         \
  /* x + p + q => x. While all are strings or all lists, x waits in the second register and p + q is made first. */ \
  X(AddFirst,     _, R, R) /* writes a and a+1; d is a Deferral */                                                 \
  X(AddNext,      _, _, R) /* updates a and a+1 */                                                                 \
  X(AddLast,      W, _, _) /* consumes b and b+1; d as for Add */                                                  \
  X(Unary,        W, R, _) /* d is a UnaryOp */                                                                    \
  X(Compare,      W, R, R) /* d is a CompareOp */                                                                  \
  /* Builtins that the program does not rebind. */                                                                 \
  X(Len,          W, R, _) X(ToInt,      W, R, _) X(ToFloat,  W, R, _) X(ToStr,      W, R, _)                      \
  X(Ord,          W, R, _) X(Min,        W, R, R) X(Max,      W, R, R) X(IsInstance, W, R, R)                      \
  X(Jump,         J, _, _)                                                                                         \
  X(Loop,         J, _, _) /* the only backward jump, and a safe point; c is an Entry */                           \
  /* In the order of CompareOp. kNegate makes each of the conditional jumps go when the test is false. */          \
  X(JumpIfLess,   J, R, R) X(JumpIfLessEqual, J, R, R) X(JumpIfEqual,        J, R, R)                              \
  X(JumpIfNotEqual, J, R, R) X(JumpIfGreater, J, R, R) X(JumpIfGreaterEqual, J, R, R)                              \
  X(JumpIfIs,     J, R, R)                                                                                         \
  X(JumpIfIn,     J, R, R)                                                                                         \
  X(JumpIfTrue,   J, R, _)                                                                                         \
  /* A loop's state is three registers: [next, stop, step] for a range, [sequence, index] for a list, tuple or */  \
  /* string, [dict, progress, size] for a dict, and otherwise [iterator]. */                                       \
  X(RangeStart,   _, _, _) /* a.. holds range's arguments */                                                       \
  X(IterStart,    _, _, _) /* a holds the iterable */                                                               \
  X(JumpIfDict,   J, R, _)                                                                                         \
  X(ForNext,      J, _, W) /* state at b; jumps at the end; d is a LoopShape */                                    \
  X(ForPair,      J, _, _) /* likewise, unpacking each item to c and c+1 */                                        \
  X(SumAdd,       _, R, _) /* a.. is a rt::Sum */                                                                  \
  X(SumEnd,       W, _, _) /* consumes the rt::Sum at b */                                                         \
  X(GetItem,      W, R, R)                                                                                         \
  X(SetItem,      R, R, R) /* a[b] = c */                                                                          \
  X(GetSlice,     W, R, _) /* consumes the bounds at c and c+1 */                                                  \
  X(GetAttribute, W, R, _) /* c is an AttributeSite, here and in the next three */                                 \
  X(SetAttribute, R, R, _)                                                                                         \
  X(LoadMethod,   _, R, _) /* writes the head of a call's window at a */                                           \
  X(LoadSuper,    _, _, _) /* likewise, given the class in a and self in a+1 */                                    \
  /* These four consume b.., c of them. */                                                                         \
  X(MakeList,     W, _, _) X(MakeTuple,  W, _, _) X(Join,     W, _, _)                                             \
  X(Helper,       W, _, _) /* d is a Helper */                                                                     \
  X(ListAppend,   R, R, _)                                                                                         \
  X(Unpack,       _, R, _) /* to a.., c of them */                                                                 \
  X(Format,       W, R, R) /* c is the spec; d is a Conversion */                                                  \
  /* The window at b is [method, self] or [unused, callee], then d arguments. It becomes the callee's frame. */    \
  X(Call,         W, _, _) /* c, unless 0, is the tuple that names the last arguments */                           \
  X(Return,       _, R, _) /* the registers below c are in use */                                                  \
  X(Raise,        _, R, _) /* d is 1 to raise again, which adds nothing to the traceback */                        \
  X(MakeGenerator, W, _, _) /* moves the variables into it; c is the Entry that it starts at */                    \
  X(Yield,        W, R, _) /* c is the Entry that it resumes at */                                                 \
  X(Delegate,     J, _, _) /* sends b+1 to the iterator b, and puts the answer there; jumps if it returned */      \
  X(Step,         _, _, _) /* spends one of a limited number of steps */                                           \
  X(Mark,         _, R, _) /* tells the profiler which line runs */

enum class Opcode : uint8_t {
#define EML_OPCODE(name, a, b, c) name,
  EML_OPCODES(EML_OPCODE)
#undef EML_OPCODE
};
// clang-format on

inline constexpr int kOpcodeCount = static_cast<int>(Opcode::Mark) + 1;

enum class VariableKind : uint8_t { Local, Free, Global };
// Which lists may wait in AddFirst. It depends on whether the later operands could change them.
enum class Deferral : uint8_t { NoLists, UnsharedLists, AnyLists };
enum class LoopShape : uint8_t { Any, CountsByOne, DictValues, DictItems };
enum class Conversion : uint8_t { None, Str, Repr, Ascii };

struct Instruction {
  static constexpr uint8_t kConsumeA = 1;
  static constexpr uint8_t kConsumeB = 2;
  static constexpr uint8_t kConsumeC = 4;
  static constexpr uint8_t kNegate = 8;
  static constexpr uint8_t kInPlace = 16;  // the augmented form of an operator
  // Set in `code` while the JIT wants to see the operands. It sends the dispatch through an extra step.
  static constexpr uint8_t kWatched = 128;

  uint8_t code;
  uint8_t flags;
  uint16_t d;
  int32_t a;  // a jump is a distance in instructions
  int32_t b;
  int32_t c;

  Opcode opcode() const { return static_cast<Opcode>(code & ~kWatched); }
  bool has(uint8_t flag) const { return (flags & flag) != 0; }
};

}  // namespace eml::vm
