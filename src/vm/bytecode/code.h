#pragma once

#include <memory>
#include <vector>

#include "runtime/heap/outside_memory.h"
#include "runtime/object/namespace.h"
#include "vm/bytecode/names.h"
#include "vm/bytecode/opcodes.h"
#include "vm/interpreter/attributes.h"

namespace eml::jit {
struct Profile;
}

namespace eml::vm {

inline constexpr int32_t kNoHandler = -1;
inline constexpr int32_t kNoRegister = -1;

// Where an instruction is in the source. Columns count UTF-8 bytes from 0.
struct SourceSpan {
  uint32_t line = 0;
  uint32_t end_line = 0;
  uint32_t column = 0;
  uint32_t end_column = 0;

  bool operator==(const SourceSpan&) const = default;
};

struct Handler {
  uint32_t target = 0;
  int32_t exception_register = kNoRegister;  // it and those above are released first
  int32_t outer = kNoHandler;
};

// A place where machine code can take over: the start of a function, a loop's head, or where a generator resumes.
struct Entry {
  enum class Place : uint8_t { Call, Loop, Resume };

  int32_t countdown = 0;  // passes until the JIT is next asked; it stays at 0 once there is machine code
  uint32_t target = 0;
  const void* native = nullptr;
  const void* resumption = nullptr;  // Resume: where Tier::enter may go straight into that code
  Place place = Place::Call;
  int32_t receiver = kNoRegister;  // Resume: where a sent value goes; none at a generator's start
  int32_t saved = 0;               // Loop and Resume: how many registers are in use
  uint32_t end = 0;                // Loop: the instruction after its last jump back
};

struct GlobalSite {
  // Until the site has run, and for good where only a full look-up can tell, a cell that is always unbound.
  static rt::GlobalCell unresolved;

  rt::GlobalCell* cell = &unresolved;
  Str* name = nullptr;
  bool tries_locals = false;  // in a module or class body, which may have a mapping of its own in register 0
};

// How to find, without running the program's code, the place that an assignment is about to store into.
// The steps are in postfix order.
struct PathStep {
  enum class Action : uint8_t {
    Register,
    Cell,       // what the cell in a register holds
    Free,       // what one of the function's cells holds
    Global,     // by its GlobalSite
    Constant,   // by its operand
    Attribute,  // by its AttributeSite
    Item,
    Arithmetic,  // by its BinaryOp
    Length,      // of the top value, if the one below is the builtin `len`
    Tuple,       // of this many values
  };

  Action action;
  int32_t number = 0;
};
using SlotPath = std::vector<PathStep>;

// One of the registers below the temporaries.
struct VariableInfo {
  Str* name = nullptr;  // null if the program cannot see it
  bool is_cell = false;
  bool is_of_comprehension = false;  // and so bound only while that runs
};

// What is needed only to run a Code or to look inside it. Its names are interned.
struct CodeParts {
  std::vector<Instruction> instructions;
  std::vector<int32_t> handler_of;    // for each instruction
  std::vector<Ref> constant_storage;  // operand -1 is the last
  std::vector<Ref> children;          // the Codes of the functions that it makes
  std::vector<Handler> handlers;
  std::vector<Entry> entries;
  std::vector<GlobalSite> globals;
  std::vector<SlotPath> paths;          // numbered from 1
  std::vector<VariableInfo> variables;  // parameters first: positional, keyword-only, *args, **kwargs
  std::vector<Str*> free_names;
  std::vector<SourceSpan> spans;  // for each instruction; see spans_of()
  Ref doc = Value::none();
};

// The bits of co_flags, with CPython's values.
enum CodeFlag : uint32_t {
  kOptimized = 0x1,  // its variables are registers, so it is no module or class body
  kNewLocals = 0x2,
  kVarargs = 0x4,
  kVarKeywords = 0x8,
  kNested = 0x10,
  kGenerator = 0x20,
  kCoroutine = 0x80,
  kIterableCoroutine = 0x100,
  kAsyncGenerator = 0x200,
  kFutureAnnotations = 0x1000000,
  kHasDocstring = 0x4000000,
  kMethod = 0x8000000,
  kSuspends = kGenerator | kCoroutine | kAsyncGenerator,
};

// What a Code is, whether or not its body is decoded.
struct CodeHeader {
  int32_t frame_size = 0;
  int32_t variable_count = 0;
  int32_t positional_count = 0;
  int32_t positional_only_count = 0;
  int32_t keyword_only_count = 0;
  int32_t cell_count = 0;  // of a function that runs it
  uint32_t code_flags = 0;
  uint32_t first_line = 0;
  bool is_hidden = false;    // it stands for CPython's C, so its frames never show
  bool is_fusible = false;   // a generator expression whose second, unseen parameter says to do its consumer's work
  bool is_observed = false;  // compiled for a trace or a profile
  bool is_class_body = false;
  Ref name;
  Ref qualified_name;
  Ref filename;
};

// A compiled function, class body or module, and Python's code object. Its caches hold for one Namespace; to run
// with another that is alive too, it is copied. See link_code().
struct Code : Object, CodeHeader, CodeParts {
  static constexpr rt::Kind kKind = rt::Kind::Code;

  std::vector<AttributeSite> attributes;
  Entry entry;
  const void* call_target = nullptr;  // the JIT's: what machine code calls
  jit::Profile* profile = nullptr;    // the JIT's; Tier::discard frees it
  const Value* constants = nullptr;   // the end of constant_storage, for negative operands
  // The argument count that needs no binding at all. It is -1 if there is none, or until the body is decoded.
  int32_t simple_arity = -1;
  bool has_own_locals = false;  // it is linked to run with a mapping in register 0
  Ref space;                    // the rt::Namespace that it is linked to, or empty
  Ref original;                 // of a copy, the Code that programs see

  // A serialised body and spans that are not yet decoded, and what keeps those bytes alive unless they are static.
  std::string_view encoded_body;
  std::string_view encoded_spans;
  Ref encoded_owner;
  rt::OutsideMemory body_memory;

  bool has(uint32_t flag) const { return (code_flags & flag) != 0; }
  int32_t parameter_count() const {
    return positional_count + keyword_only_count + (has(kVarargs) ? 1 : 0) + (has(kVarKeywords) ? 1 : 0);
  }
  size_t index_of(const Instruction* instruction) const {
    EML_ASSERT(instruction >= instructions.data() && instruction < instructions.data() + instructions.size());
    return static_cast<size_t>(instruction - instructions.data());
  }
  rt::Namespace* linked_space() const { return space.as<rt::Namespace>(); }
};

extern constinit Type code_type;

Ref make_code();
// Makes a Code whose header and body are filled ready to run.
void finish_code(Code* code);
// Unlinked, and with cold caches.
Ref copy_code(Code* code);
// It, or a copy, ready to run with these globals.
Ref link_code(Code* code, rt::Namespace* space, bool has_own_locals = false);
inline Code* visible_code(Code* code) { return code->original ? code->original.as<Code>() : code; }

void decode_body(Code* code);
inline void need_body(Code* code) {
  if (!code->encoded_body.empty()) [[unlikely]]
    decode_body(code);
}
// Neither of these decodes the body.
const std::vector<SourceSpan>& spans_of(Code* code);
Ref doc_of(const Code* code);

// These opcodes are in the order of the runtime's operators.
constexpr BinaryOp binary_op_of(Opcode opcode) {
  return static_cast<BinaryOp>(static_cast<int>(opcode) - static_cast<int>(Opcode::Add));
}
constexpr CompareOp comparison_of(Opcode opcode) {
  return static_cast<CompareOp>(static_cast<int>(opcode) - static_cast<int>(Opcode::JumpIfLess));
}

inline Value read_operand(const Value* registers, const Value* constants, int32_t operand) {
  return (operand < 0 ? constants : registers)[operand];
}

}  // namespace eml::vm
