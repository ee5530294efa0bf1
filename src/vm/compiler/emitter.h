#pragma once

#include <initializer_list>
#include <unordered_map>

#include "base/source.h"
#include "vm/bytecode/code.h"
#include "vm/bytecode/helpers.h"

namespace eml::vm {

// Where an instruction finds a value.
struct Operand {
  int32_t index = 0;
  bool is_temporary = false;  // and so consumed by the instruction that reads it

  Operand() = default;
  Operand(int32_t index, bool is_temporary = false)
      : index(index), is_temporary(is_temporary) {}  // NOLINT(*-explicit-*)

  // For a reader that leaves it in place.
  Operand kept() const { return index; }
};

// A place to jump forward to. The jumps that wait for it are chained through their distances.
struct Label {
  int32_t last_jump = -1;

  bool is_used() const { return last_jump >= 0; }
};

// Appends instructions to a Code, and hands out temporaries as a stack.
class Emitter {
 public:
  // As a destination: wherever is convenient.
  static constexpr int32_t kAnywhere = -1;

  explicit Emitter(const Source& source) : owned_code_(make_code()), code_(owned_code_.as<Code>()), source_(source) {}

 protected:
  int32_t here() const { return static_cast<int32_t>(code_->instructions.size()); }
  Instruction& emit(Opcode opcode, Operand a = {}, Operand b = {}, Operand c = {}, uint32_t d = 0);
  template <class Enum>
    requires std::is_enum_v<Enum>
  Instruction& emit(Opcode opcode, Operand a, Operand b, Operand c, Enum d) {
    return emit(opcode, a, b, c, static_cast<uint32_t>(d));
  }
  // With `when` false, a conditional jump goes if its test fails.
  Instruction& jump(Label& label, Opcode opcode = Opcode::Jump, Operand b = {}, Operand c = {}, bool when = true);
  void bind(Label& label);
  int32_t add_entry(Entry entry);
  void loop_back(int32_t entry);

  Operand constant(Ref value);
  Operand constant_name(std::string_view name) { return constant(rt::intern(name)); }
  Operand constant_int(int64_t number) { return constant(Value::small(number)); }
  Operand constant_bool(bool truth) { return constant(Value::boolean(truth)); }
  Operand constant_none() { return constant(Value::none()); }
  int32_t attribute_site(std::string_view name);
  int32_t global_site(std::string_view name, bool tries_locals);

  int32_t allocate(int32_t count = 1);
  // Frees the temporaries from `mark`, which the next instruction consumes, and says where it is to write.
  Operand result(int32_t destination, int32_t mark);
  // Puts a value where it is wanted.
  Operand deliver(Operand value, int32_t destination, int32_t mark);
  // Makes `value`, the result of whatever was compiled since `mark`, the temporary at `mark`.
  int32_t settle(Operand value, int32_t mark);
  void push_copy(Operand value) { emit(Opcode::Move, allocate(), value.kept()); }
  // Releases the temporaries from `mark`.
  void drop_to(int32_t mark);

  // Calls a helper on the temporaries from `mark`.
  Operand call_helper(Helper helper, int32_t mark, int32_t destination = kAnywhere);
  // Calls one on copies of these. The second is for a helper whose result is None.
  Operand apply_helper(Helper helper, std::initializer_list<Operand> arguments);
  void perform_helper(Helper helper, std::initializer_list<Operand> arguments);

  // Gives the instructions from `first` on a flag, such as Instruction::kSilent.
  void flag_since(int32_t first, uint8_t flag);
  Ref take_code();

  Ref owned_code_;
  Code* code_;
  int32_t top_ = 0;
  int32_t handler_ = kNoHandler;
  eml::Range range_;  // of what is being compiled

 private:
  SourceSpan span_of_range();

  const Source& source_;
  std::unordered_map<uint64_t, int32_t> constant_operands_;  // by the value's bits
  std::unordered_map<uint64_t, int32_t> global_sites_;       // by the name's address, plus 1 if it tries the locals
  eml::Range last_range_;
};

}  // namespace eml::vm
