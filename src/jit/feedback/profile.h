#pragma once

#include <memory>

#include "jit/feedback/effects.h"
#include "jit/feedback/iterators.h"
#include "jit/ir/node.h"
#include "runtime/heap/outside_memory.h"
#include "vm/interpreter/frame.h"

// What the interpreter has seen. Once code is warm, each instruction is watched for its next few runs, and again
// whenever machine code meets something there that it did not expect. Feedback keeps no class or code alive.
namespace eml::jit {

// A class, remembered by a shape of it, whose memory stays a Shape.
class SeenClass {
 public:
  void note(Type* type);
  // Null unless there has been just one, and it is still there.
  Type* only() const { return shape_ != nullptr && !is_mixed_ ? shape_->type : nullptr; }
  bool is_mixed() const { return is_mixed_; }

 private:
  const rt::Shape* shape_ = nullptr;
  bool is_mixed_ = false;
};

struct SeenCallee {
  enum class Kind : uint8_t { Function, BoundFunction, Class, Builtin, BoundBuiltin, Instance };

  Kind kind;
  uint32_t default_count = 0;
  std::shared_ptr<Code* const> code;  // null once that is freed
  SeenClass type;
  rt::Ref builtin;
  const rt::MethodDef* definition = nullptr;
};

struct CallFeedback {
  static constexpr size_t kMostCallees = 4;
  static constexpr size_t kMostArguments = 5;

  std::vector<SeenCallee> callees;
  bool has_other_functions = false;
  bool has_other_callees = false;
  TypeSet head = 0;
  // For getattr() and its kin: the shape of the first argument and the text of the second, while each is always one.
  rt::Shape* shape = nullptr;
  rt::Ref name;
  bool has_other_shapes = false;
  bool has_other_names = false;
  // For a loop, which calls `__next__`: what its iterator is made of, while that is always the same.
  std::vector<IteratorPart> iterator;
  bool has_other_iterators = false;
  std::array<TypeSet, kMostArguments> arguments{};  // from the callee or receiver
};

struct Feedback {
  std::array<TypeSet, 3> operands{};  // usually a, b and c; see observe() for the rest
  uint16_t exceptions = 0;            // that have reached it since an entry last began to count down
  uint8_t runs_to_watch = 0;
  bool reached : 1 = false;
  bool has_failed : 1 = false;  // a guard did, and watching again did not explain it
  bool overflows : 1 = false;
  bool replaces_object : 1 = false;
  bool has_unlike_operands : 1 = false;  // b is an instance, and c an object of another class
  bool passes_exception : 1 = false;     // one has come out of a call that it made
  SeenClass raised;                      // by the instruction itself
  SeenClass subject;                     // of the container, the left operand or the first argument
  std::unique_ptr<CallFeedback> call;
};

// For one vm::Entry.
struct EntryFeedback {
  bool is_warm = false;
  uint8_t compilations = 0;
  int32_t passes = 0;  // that its countdown last began with
  // The rest is for a loop.
  uint8_t failed_entries = 0;
  uint8_t failed_hoists = 0;
  bool changes_everything = false;  // more variables than its own instructions show
  std::vector<TypeSet> registers;   // as each round ends
};

struct Profile {
  explicit Profile(Code* code);
  Profile(const Profile&) = delete;
  Profile& operator=(const Profile&) = delete;
  ~Profile() { *handle = nullptr; }

  EntryFeedback& of(const vm::Entry& entry) {
    return &entry == &(*handle)->entry ? entries.back()
                                       : entries[static_cast<size_t>(&entry - (*handle)->entries.data())];
  }

  const std::shared_ptr<Code*> handle;
  std::vector<Feedback> instructions;
  std::vector<EntryFeedback> entries;
  bool has_heap_floats = false;
  bool is_never_inlined = false;  // its frame is often looked at, or its result is not what its caller expects
  rt::Watchpoint lasts;
  rt::OutsideMemory memory;
};

// Starts watching all of the code, unless that has been done.
Profile& warm_up(Code* code);
void watch(Code* code, uint32_t position);
// A number that changes whenever more is learnt about this instruction.
uint32_t knowledge_of(Origin origin);

// Whether a handler has run, and compiled code may go on into it.
bool is_compiled_handler(const Code& code, const vm::Handler& handler);
// The function that is a class's `__new__`, or absent.
Value creator_of(Type* type);
// The name of the special method that this instruction calls on an instance of a class, or null.
rt::Str* special_name_of(const Instruction& instruction);

void observe_exception(vm::Frame* frame) noexcept;
void observe(vm::Frame* frame, Instruction* instruction) noexcept;

}  // namespace eml::jit
