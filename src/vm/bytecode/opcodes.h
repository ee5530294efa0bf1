#pragma once

#include <cstdint>

namespace eml::vm {

// A frame's registers are its parameters, its other variables, and then temporaries.
// An operand that is read is a register, or a constant if negative. A temporary is consumed by the instruction that
// reads it, so a dead one never holds a count; that is what lets concatenation see that a value is unshared.
// Bytecode assumes nothing about the program: any global, builtin or attribute may change at any call.
//
// The columns say what a, b and c are: Read, Write, Update, Jump, or _ for anything else. `x..` is a run of registers.
// clang-format off
#define EML_OPCODES(X)                                                                                             \
  X(Nop,          _, _, _) /* gives a line that does nothing a place for its trace event */                        \
  X(Move,         W, R, _) /* a = b */                                                                             \
  X(Clear,        _, _, _) /* unbinds a.., c of them */                                                            \
  X(CheckBound,   R, _, _) /* raises unless the variable a is bound; c is the constant of its name */              \
  X(LoadGlobal,   W, _, _) /* a = the GlobalSite c */                                                              \
  X(StoreGlobal,  _, R, _) /* the GlobalSite c = b */                                                              \
  X(MakeCell,     U, _, _) /* a = a new cell that holds a */                                                       \
  X(LoadCell,     W, R, _) /* a = what the cell b holds; c is the constant of its name */                          \
  X(StoreCell,    R, R, _) /* the cell a holds b, which may be absent */                                           \
  X(LoadFree,     W, _, _) /* a = what the function's cell number c holds; d is 1 if it is for super() */          \
  X(StoreFree,    _, R, _) /* the function's cell number c holds b, which may be absent */                         \
  X(LoadClosure,  W, _, _) /* a = the function's cell number c itself */                                           \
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
  X(Unary,        W, R, _) /* a = op b; d is a UnaryOp */                                                          \
  X(Compare,      W, R, R) /* a = b op c; d is a CompareOp */                                                      \
  X(Jump,         J, _, _)                                                                                         \
  X(Loop,         J, _, _) /* the only backward jump, and a safe point; c is an Entry */                           \
  /* In the order of CompareOp. kNegate makes each of the conditional jumps go when the test is false. */          \
  X(JumpIfLess,   J, R, R) X(JumpIfLessEqual, J, R, R) X(JumpIfEqual,        J, R, R)                              \
  X(JumpIfNotEqual, J, R, R) X(JumpIfGreater, J, R, R) X(JumpIfGreaterEqual, J, R, R)                              \
  X(JumpIfIs,     J, R, R)                                                                                         \
  X(JumpIfIn,     J, R, R)                                                                                         \
  X(JumpIfTrue,   J, R, _)                                                                                         \
  X(JumpIfBuiltin, J, R, _) /* if b is core.known_builtins[d] */                                                   \
  X(JumpIfDict,   J, R, _) /* if b is exactly a dict */                                                            \
  /* A loop's state is three registers: [next, stop, step] for a range, [sequence, index] for a list, tuple or */  \
  /* string, [dict, progress, size] for a dict, and otherwise [iterator]. */                                       \
  X(RangeStart,   _, _, _) /* a.. holds range's three arguments */                                                 \
  X(IterStart,    _, _, _) /* a holds the iterable; if d is 1, an iterator there is taken as it is */              \
  X(ForNext,      J, _, W) /* c = the next item of the state at b; jumps at the end; d is a LoopShape */           \
  X(ForPair,      J, _, _) /* likewise, unpacking each item to c and c+1 */                                        \
  X(SumAdd,       _, R, _) /* adds b to the rt::Sum at a.. */                                                      \
  X(SumEnd,       W, _, _) /* a = the total of the rt::Sum at b.., which it consumes */                            \
  X(GetItem,      W, R, R) /* a = b[c] */                                                                          \
  X(SetItem,      R, R, R) /* a[b] = c */                                                                          \
  X(GetSlice,     W, R, _) /* a = b[c:c+1], consuming those two registers */                                       \
  X(GetAttribute, W, R, _) /* a = b.name; c is an AttributeSite, here and in the next three */                     \
  X(SetAttribute, R, R, _) /* a.name = b */                                                                        \
  X(LoadMethod,   _, R, _) /* writes the head of a call's window at a, for b.name(...) */                          \
  X(LoadSuper,    _, _, _) /* likewise for super().name(...), given the class in a and self in a+1 */              \
  /* These four consume b.., c of them. */                                                                         \
  X(MakeList,     W, _, _) X(MakeTuple,  W, _, _) X(Join,     W, _, _)                                             \
  X(Helper,       W, _, _) /* d is a Helper */                                                                     \
  X(MakeFunction, W, _, _) /* of code->children[c], consuming the run at b; see FunctionPart */                    \
  X(ListAppend,   R, R, _) /* appends b to the list a, which the program has not yet seen */                       \
  X(Unpack,       _, R, _) /* b to a.., c of them */                                                               \
  X(Format,       W, R, R) /* a = format(b, c); d is a Conversion */                                               \
  /* The window at b is [method, self] or [no object, callee], then d arguments. The call consumes it. */          \
  X(Call,         W, _, _) /* c, unless 0, is the constant tuple that names the last arguments */                  \
  X(Return,       _, R, _) /* the registers below c are in use */                                                  \
  X(Raise,        _, R, _) /* d is 1 to raise again, which adds nothing to the traceback */                        \
  X(MakeGenerator, W, _, _) /* moves the variables into it; c is the Entry that it starts at */                    \
  X(Yield,        W, R, _) /* suspends; a receives what is sent, and c is the Entry that it resumes at */          \
  X(Delegate,     W, _, _) /* suspends until the iterator in a has ended; a receives its result, c as for Yield */ \
  X(Step,         _, _, _) /* spends one of a limited number of steps */                                           \
  X(Mark,         _, _, _) /* tells the profiler that LineSite number c runs */

enum class Opcode : uint8_t {
#define EML_OPCODE(name, a, b, c) name,
  EML_OPCODES(EML_OPCODE)
#undef EML_OPCODE
};
// clang-format on

inline constexpr int kOpcodeCount = static_cast<int>(Opcode::Mark) + 1;

// Which lists may wait in AddFirst. It depends on whether the later operands could change them.
enum class Deferral : uint8_t { NoLists, UnsharedLists, AnyLists };
enum class LoopShape : uint8_t { Any, CountsByOne, DictValues, DictItems };
enum class Conversion : uint8_t { None, Str, Repr, Ascii };
// The builtins that have a quicker form, which is taken only after JumpIfBuiltin has recognised the callee.
enum class KnownBuiltin : uint8_t {
  Range,
  Enumerate,
  Zip,
  Super,
  Len,
  Sum,
  Any,
  All,
  List,
  Tuple,
  Set,
  Sorted,
  Min,
  Max,
  Next
};
// Those from Sum on are fused with a generator expression.
constexpr bool is_consumer(KnownBuiltin builtin) { return builtin >= KnownBuiltin::Sum; }
inline constexpr const char* kKnownBuiltinNames[] = {"range", "enumerate", "zip", "super",  "len", "sum", "any", "all",
                                                     "list",  "tuple",     "set", "sorted", "min", "max", "next"};
// MakeFunction's run is those of these that its d has, in this order, and then the cells.
enum FunctionPart : uint8_t { kDefaults = 1, kKeywordDefaults = 2, kAnnotate = 4 };

struct Instruction {
  static constexpr uint8_t kConsumeA = 1;
  static constexpr uint8_t kConsumeB = 2;
  static constexpr uint8_t kConsumeC = 4;
  static constexpr uint8_t kNegate = 8;
  static constexpr uint8_t kInPlace = 16;  // the augmented form of an operator
  // A generator expression that is given straight to `sum`, `any`, `list` and the like can be called as a plain
  // function, which does that builtin's work too. This marks that work, in which the frame must not show.
  static constexpr uint8_t kOfConsumer = 32;
  static constexpr uint8_t kSilent = 64;  // makes no line event for sys.settrace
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
