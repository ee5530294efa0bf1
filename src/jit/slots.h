#pragma once

#include <asmjit/x86.h>

#include "base/function_ref.h"
#include "jit/unit.h"

namespace eml::jit {

namespace x86 = asmjit::x86;
using asmjit::Label, x86::CondCode, x86::Gp, x86::Mem, x86::Xmm;
using x86::al, x86::cl, x86::dl, x86::eax, x86::ecx, x86::edx, x86::rax, x86::rcx, x86::rdx, x86::xmm0, x86::xmm1;

inline constexpr Gp kFrame = x86::rbx;
inline constexpr Gp kState = x86::r15;

// All that is known at one point in the machine code.
struct Picture {
  std::vector<Slot> slots;
  bool classes_checked = false;  // no class has changed since the unit was compiled
  bool may_have_freed = false;   // so a generator's cleanup may be waiting
};

// A value to read: a Held slot, or a constant.
struct Use {
  int32_t slot = -1;
  Value constant;
  bool is_last = false;  // nothing will read the slot after this instruction

  bool is_constant() const { return slot < 0; }
  bool is_small_constant() const { return is_constant() && constant.is_small(); }
};

inline bool fits_32_bits(int64_t number) { return number == static_cast<int32_t>(number); }
inline int64_t bits_of(Value value) { return static_cast<int64_t>(value.bits()); }

// A field of the object that `value` points to, allowing for the tag.
inline Mem field(const Gp& value, size_t offset, uint32_t bytes = 8) {
  return x86::ptr(value, static_cast<int32_t>(offset) - 1, bytes);
}
// A static variable.
inline Mem global(const volatile void* address, uint32_t bytes = 8) {
  return x86::ptr(kState,
                  static_cast<int32_t>(reinterpret_cast<intptr_t>(address) - reinterpret_cast<intptr_t>(&rt::state)),
                  bytes);
}

// Emits the code that moves values between machine registers and frame memory, and that counts references.
// An int needs no unboxing, as its tag is a zero bit. rax, rcx, rdx, xmm0 and xmm1 are scratch.
// Nothing here may be called between a jump and its label within one instruction, unless it says "no state".
class Slots {
 public:
  explicit Slots(asmjit::CodeHolder& code) : a(&code), code_(code), sections_{code.textSection()} {}

 protected:
  using Form = Slot::Form;

  Slot& at(int32_t slot) {
    if (static_cast<size_t>(slot) >= now_.slots.size()) [[unlikely]]
      now_.slots.resize(static_cast<size_t>(slot) + 1);
    return now_.slots[slot];
  }
  int32_t slot_count() const { return static_cast<int32_t>(now_.slots.size()); }
  static Mem home(int32_t slot) { return x86::qword_ptr(kFrame, slot * 8); }
  Use use_of(int32_t slot);
  TypeSet types_of(Use use);
  Type* class_of(Use use);
  bool is_character(Use use);
  bool has_alias(int32_t slot) const;
  void adopt(Picture picture);

  // Each of these registers stays reserved until unlock().
  Gp new_gp() { return x86::gpq(take_register(false)); }
  Xmm new_xmm() { return x86::xmm(take_register(true) - kFirstVector); }
  Gp gp(Use use);
  Xmm xmm(Use use);  // of an unboxed float or a constant number
  // A register with the same value, which may be overwritten. If it is the slot's own, define() empties the slot.
  Gp gp_to_change(Use use);
  Xmm xmm_to_change(Use use);
  asmjit::Operand gp_or_immediate(Use use);
  void unlock() { locked_ = 0; }

  // No state. The value must be boxed.
  void load(const Gp& into, Use use);
  void load_double(const Xmm& into, double number);
  void store_constant(const Mem& place, Value value);
  void compare_with(const asmjit::Operand& left, uint64_t bits);
  // No state. Sets the zero flag if it is an object, using edx.
  void test_object(const Gp& value);
  void emit_retain(const Gp& value, TypeSet types);
  void emit_release(const Gp& value, TypeSet types);
  // No state. Into rax, keeping rcx.
  void emit_box(const Xmm& number);

  void define(int32_t slot, const x86::Reg& machine, TypeSet types, bool owned);
  void copy(int32_t slot, Use use);                  // into an Empty slot, with no code
  void move(int32_t slot, int32_t from);             // releasing what was there
  void vacate(int32_t slot);                         // keeps the flags unless it needs_release()
  void forget(int32_t slot, Slot replacement = {});  // with no code

  void own(int32_t slot);
  // Counts the borrowed values that may have one of these types.
  void own_all(TypeSet types = kCounted);
  bool has_borrowed() const;
  void detach(int32_t slot);  // makes it Held
  void detach_aliases_of(int32_t slot);
  void box(int32_t slot);
  void unbox(int32_t slot, FunctionRef<Label()> if_not_float, bool is_certain);
  void store_home(int32_t slot);
  void commit(int32_t slot);
  void spill(bool callee_saved_too);
  // Stores the value with a count of its own. `place` may use rcx, but no other scratch register.
  void store_owned(const Mem& place, Use use);

  // No state. Calls a leaf on rax, rcx and rdx, or xmm0 and xmm1, and keeps every register that is in use.
  void call_leaf(const void* function, bool keeps_rcx = false);
  template <class Function>
  void call_leaf(Function* function, bool keeps_rcx = false) {
    call_leaf(reinterpret_cast<const void*>(function), keeps_rcx);
  }
  // Emits rarely run code away from the main line.
  void aside(FunctionRef<void()> body);
  // Jumps there on `condition`, and comes back to the next instruction.
  void detour(CondCode condition, FunctionRef<void()> body);

  void assign_register(int32_t slot, int machine);
  void free_register(int32_t slot);
  static bool is_allocatable(int machine);
  static bool is_callee_saved(int machine);
  void move_register(int to, int from);
  void load_register(int machine, const Mem& from);

  x86::Assembler a;  // NOLINT(*-identifier-naming): it begins most lines
  asmjit::CodeHolder& code_;
  Picture now_;
  std::array<int32_t, kMachineRegisters> holder_{};  // the slot in each machine register, or -1

 private:
  static bool is_at_risk(const Slot& slot, TypeSet types);
  int find_free(bool vector) const;
  int take_register(bool vector);
  int in_register(int32_t slot);
  void place_rax(int32_t slot);
  void bequeath(int32_t slot, int32_t heir);

  std::vector<asmjit::Section*> sections_;
  size_t section_depth_ = 0;
  uint32_t locked_ = 0;
  std::array<uint32_t, kMachineRegisters> last_used_{};
  uint32_t clock_ = 0;
};

}  // namespace eml::jit
