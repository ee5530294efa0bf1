#pragma once

#include <optional>
#include <span>
#include <vector>

#include "jit/ir/types.h"

namespace eml::vm {
struct Code;
}

// The JIT's intermediate form: typed SSA that knows nothing of the processor. It says nothing of counts until the last
// pass places them; until then it only tells, with Settle, where the program lets go of a value.
namespace eml::jit {

struct Block;
struct Node;

// An int is used in its tagged form, twice its value. An operation on ints that has a state leaves if it overflows.
// clang-format off
#define EML_OPERATIONS(X)                                                                                          \
  X(Constant)       /* `immediate`; in no block */                                                                 \
  X(Frame)          /* the address of a vm::Frame, `immediate` bytes into the work area or kRootFrame; likewise */ \
  X(Phi)                                                                                                           \
  X(Narrow)         /* input 0, about which a branch, or the guard that is input 1, has shown more */              \
  X(Guard)          /* input 0, having left unless the test holds */                                               \
  X(Test)           /* the test's outcome, as a bool */                                                            \
  X(Add) X(Subtract) X(Multiply) X(And) X(Or) X(Xor) X(Minimum) X(Maximum)                                         \
  X(FloorDivide) X(Modulo)     /* by a positive number */                                                          \
  X(ShiftLeft) X(ShiftRight)   /* by 0 to 63 */                                                                    \
  X(MultiplyModulo) /* (a * b + c) % m, in twice the width; m is positive */                                       \
  X(Calculate)      /* the BinaryOp `immediate`, on ints of any size */                                            \
  X(ToWord)         /* the low 64 bits of an int of any size */                                                    \
  X(FromWord)       /* an unsigned word as an int */                                                               \
  X(Index)          /* an index into a length, counted from the end if negative; leaves if it is outside */        \
  X(BoolToInt)                                                                                                     \
  X(Character)      /* the string of one code point below 256 */                                                   \
  X(CharacterCode)  /* the reverse; for any other value, a number that is not below 256 as unsigned */             \
  X(RealAdd) X(RealSubtract) X(RealMultiply) X(RealDivide) X(RealNegate) X(RealAbsolute) X(SquareRoot)             \
  X(RealPower)      /* as the C library's pow() */                                                                 \
  X(IntToReal)                                                                                                     \
  X(RealToInt)      /* by the Rounding `immediate`; leaves unless the result is small */                           \
  X(Box)            /* leaves if the float needs the heap and `types` does not allow that */                       \
  X(Unbox)                                                                                                         \
  X(Load)           /* from base + offset, or with a second input from that item of the array there */             \
  X(Store)          /* the last input to such a place, which holds no count */                                     \
  X(Exchange)       /* likewise, giving what was there with its count */                                           \
  X(Append)         /* list, item */                                                                               \
  X(AddItem)        /* list + [item], in place if the list has just `immediate` other holders */                   \
  X(Find)           /* dict, key: the entry's address, 0 if there is none, or 1 if only the runtime can tell */    \
  X(New)            /* an object made from the inputs by `recipe` */                                               \
  X(Call)           /* of `routine` */                                                                             \
  X(CallFunction)   /* function, parameters...; `immediate` is its vm::Code, or 0 */                               \
  X(Settle)         /* an instruction has ended, and the frames have let go of the inputs, in this order */        \
  X(Retain) X(Release)                                                                                             \
  X(Jump) X(Branch) X(Exit)                                                                                        \
  X(Return)         /* input 0, letting go of the others; `immediate` is NativeExit::next    */

enum class Op : uint8_t {
#define EML_OPERATION(name) name,
  EML_OPERATIONS(EML_OPERATION)
#undef EML_OPERATION
};

// What a Guard, Test or Branch asks of its inputs.
#define EML_TESTS(X)                                                                  \
  X(Types)     /* it is in the TypeSet `immediate` */                                 \
  X(Same) X(Less) X(LessEqual)                                                        \
  X(Below)     /* as unsigned numbers */                                              \
  X(RealEqual) X(RealLess) X(RealLessEqual)                                           \
  X(Finite)                                                                           \
  X(SameText)  /* two strings are equal */                                            \
  X(Holds)     /* the memory of this `width` at `offset` is `immediate` */            \
  X(HasFlag)   /* the byte at `offset` has one of the bits `immediate` */

enum class Test : uint8_t {
#define EML_TEST(name) name,
  EML_TESTS(EML_TEST)
#undef EML_TEST
};
// clang-format on

inline constexpr int64_t kRootFrame = -1;

enum class Form : uint8_t { Nothing, Tagged, Word, Real };
enum class Rounding : uint8_t { TowardZero, Down, Up, ToEven };
// What is in memory. Bytes and counts (32 bits) are ints once loaded, and an Object* is a value.
enum class Width : uint8_t { Value, Word, Object, Count, Byte };

// Parts of memory that never overlap. No region means that it never changes.
using Regions = uint16_t;
inline constexpr Regions kGlobals = 1 << 0;
inline constexpr Regions kCells = 1 << 1;
inline constexpr Regions kSlots = 1 << 2;
inline constexpr Regions kShapes = 1 << 3;  // and whatever else of an object only a call can change
inline constexpr Regions kListHeads = 1 << 4;
inline constexpr Regions kListItems = 1 << 5;
inline constexpr Regions kTables = 1 << 6;  // the keys and sizes of dicts and sets
inline constexpr Regions kDictValues = 1 << 7;
inline constexpr Regions kRawBytes = 1 << 8;
inline constexpr Regions kIterators = 1 << 9;
inline constexpr Regions kVolatile = 1 << 10;  // is read afresh every time
inline constexpr Regions kAllRegions = 2 * kVolatile - 1;

// A function of the runtime. It borrows its arguments unless the node says otherwise, and its result is owned.
struct Routine {
  enum class Manner : uint8_t {
    Pure,      // depends only on its arguments and on `reads`
    Leaf,      // runs none of the program's code; if the node has a state, absent means that it has done nothing
    RunsCode,  // may do anything; absent means an exception
  };

  const char* name;
  const void* address;
  Manner manner;
  Regions reads = 0;
  Regions writes = 0;
  int8_t array_from = -1;  // these inputs and the rest are passed last, as a pointer and a count
};

// What the caller's instruction does with the result of an inlined call.
enum class Continuation : uint8_t {
  Write,      // puts it in register a
  Construct,  // it must be None, and the instance is at the head of the window
  Discard,
  // The rest may need a second call, which only an exit from inside the first can make. So they are always inlined.
  Create,    // of `__new__`; the window keeps the arguments for `__init__`
  Operator,  // as Write, but NotImplemented is a TypeError
  Comparison,
  Truth,
  Membership,
  Length,    // of `__len__`, for len() or a test of truth
  Fallback,  // of `__getattr__`
  Item,      // of `__next__`, in a loop
};

// A frame that compiled code runs: the real one, or that of an inlined call.
struct InlineFrame {
  const InlineFrame* caller = nullptr;
  vm::Code* code = nullptr;
  int32_t base = 0;  // the slot of its first register; its function is in the slot before
  int32_t depth = 0;
  int64_t place = kRootFrame;  // where it is built if need be; see Op::Frame
  uint32_t call = 0;           // the instruction in the caller
  Continuation continuation = Continuation::Write;
};

struct Origin {
  const InlineFrame* frame = nullptr;
  uint32_t position = 0;
};

// An exception that compiled code has caught. It gets its traceback only if the code leaves while that could be seen.
// Its values are the function and variables of each call that it has ended, outermost first, and then the exception.
struct Unwinding {
  Origin raised;
  const InlineFrame* catcher;
  uint32_t handler;  // its position
  Type* type;
  bool lacks_context;
};

// How to make an object from values, which it takes over.
struct Recipe {
  const char* name;
  TypeSet types;
  // A tracked cell's words, and where in it each value goes. Empty if `make` is needed.
  std::vector<uint64_t> image;
  std::vector<int32_t> offsets;
  rt::Object* also_counted = nullptr;
  Value (*make)(const Recipe& recipe, const Value* values, size_t count) = nullptr;
  Value detail;                        // for `make`
  std::optional<Unwinding> unwinding;  // in place of `make`
};

struct Binding {
  int32_t slot;
  Node* value;  // null if it is already in its frame
};

// All that the interpreter needs to go on from one place. Slots that it leaves out are unbound.
struct State {
  Origin at;
  std::span<Binding> bindings;
  std::span<Node*> values;  // once allocations are removed: each value that it needs at run time
  uint32_t mark = 0;
};

enum class Reason : uint8_t {
  Leave,      // nothing is wrong
  Unreached,  // this code had not run
  Guard,
  Overflow,
  HeapFloat,
  ReplacesObject,  // a store that was taken to free nothing
  LoopEntry,       // a variable does not start the loop with the type that it goes on to have
  Hoisted,
  Raise,  // an exception is pending
};

struct Node {
  static constexpr uint8_t kOwned = 1;       // a Load that takes the place's count
  static constexpr uint8_t kStable = 2;      // something else keeps it alive for as long as this code runs
  static constexpr uint8_t kLent = 4;        // a Store that gives no count
  static constexpr uint8_t kEscaped = 8;     // a New that more than the frames may know of
  static constexpr uint8_t kVirtual = 16;    // it is in no block, and is made only if the code leaves
  static constexpr uint8_t kAfterCall = 32;  // a Settle that leaves if the frame has been revealed
  static constexpr uint8_t kNegated = 64;
  static constexpr uint8_t kMayRaise = 128;  // a Call that then gives absent, and does not leave

  Op op;
  Form form = Form::Nothing;
  Test test = Test::Types;
  Width width = Width::Value;
  Reason reason = Reason::Guard;
  uint8_t flags = 0;
  Regions region = 0;
  TypeSet types = 0;
  TypeSet given = kAnyType;  // what input 0 was known to be, when that is no longer in its own `types`
  uint32_t consumed = 0;     // a bit for each input of a Call whose count it takes
  uint32_t id = 0;
  uint32_t mark = 0;
  int32_t offset = 0;
  int64_t immediate = 0;
  const Routine* routine = nullptr;
  const Recipe* recipe = nullptr;
  std::span<Node*> inputs;
  State* state = nullptr;
  std::span<Node*> owned;  // once counts are placed: those that are held if it leaves
  Origin origin;
  Block* block = nullptr;
  Node* replacement = nullptr;

  bool has(uint8_t flag) const { return (flags & flag) != 0; }
  bool is(Op other) const { return op == other; }
  bool is_constant() const { return op == Op::Constant; }
  // Whether it can be had anywhere, with no register.
  bool is_fixed() const { return op <= Op::Frame; }
  bool is_alias() const { return op == Op::Narrow || op == Op::Guard; }
  bool is_terminator() const { return op >= Op::Jump; }
  bool has_test() const { return op == Op::Guard || op == Op::Test || op == Op::Branch; }
  bool is_small_constant() const { return is_constant() && types == kSmall; }
  bool may_be_counted() const { return form == Form::Tagged && (types & kCounted) != 0; }
  Value value() const { return Value::from_bits(static_cast<uint64_t>(immediate)); }
  double real() const { return std::bit_cast<double>(immediate); }

  bool runs_code() const {
    return op == Op::CallFunction || (op == Op::Call && routine->manner == Routine::Manner::RunsCode);
  }
  // Whether it changes nothing, so that it can be shared, moved or dropped.
  bool is_pure() const;
  Regions reads() const;
  Regions writes() const;
  bool may_change(const Node* reader) const;
  // Whether it does what the other does, to the same values.
  bool repeats(const Node* other) const;
  bool consumes(size_t input) const;
  bool gives_count() const;
};

// The value itself, without what guards have shown about it.
inline Node* root_of(Node* node) {
  while (node->is_alias()) node = node->inputs[0];
  return node;
}

// Whether it is an allocation that an exit could make in its stead.
inline bool can_be_virtual(const Node* node) {
  if (!node->is(Op::Calculate)) return node->is(Op::New) || node->is(Op::Box) || node->is(Op::FromWord);
  const auto op = static_cast<rt::BinaryOp>(node->immediate);
  return op <= rt::BinaryOp::Multiply || op >= rt::BinaryOp::ShiftRight ||
         (op == rt::BinaryOp::ShiftLeft && node->inputs[1]->is_small_constant());
}

inline Node* resolved(Node* node) {
  while (node->replacement != nullptr) node = node->replacement;
  return node;
}

}  // namespace eml::jit
