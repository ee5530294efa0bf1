#pragma once

#include "jit/support/layout.h"
#include "jit/support/sites.h"
#include "jit/x64/registers.h"
#include "jit/x64/stubs.h"

namespace eml::jit::x64 {

// A part of the object that a register holds as a value.
inline Operand field(Gp object, int32_t offset) { return at(object, offset - 1); }

// Writes the machine code for a graph whose registers are allocated.
class Emitter {
 public:
  Emitter(Graph& graph, Unit& unit, bool fails_guards);
  bool run();

 private:
  using enum Gp;
  using enum Xmm;

  // emitter.cpp: blocks, operands, moves and exits.
  struct Move {
    int32_t to;  // a register, or after them a stack slot
    int32_t from;
    const Node* value;
  };
  static constexpr int32_t kFromConstant = -1;
  struct HomeOf {
    const Emitter& emitter;
    int32_t operator()(const Node* value) const;
  };

  void lay_out();
  void emit_prologue();
  void emit_block(const Block* block);
  void emit_node();
  void emit_branch();
  const Block* destination(const Block* block) const;
  void go_to(const Block* block);

  const Placement& placement() const { return allocation_.placements[node_->id]; }
  const Node* input(size_t index) const { return node_->inputs[index]; }
  Gp result() const { return static_cast<Gp>(placement().result); }
  Xmm real_result() const { return static_cast<Xmm>(placement().result - kFirstVector); }
  // For an input that is sure to be in a register.
  Gp gp(size_t index) const;
  Xmm xmm(size_t index) const;
  Gp gp(size_t index, Gp scratch);
  // A register or memory.
  Operand operand(size_t index);
  std::optional<int32_t> immediate(size_t index) const;
  void compute(Arithmetic op, Gp to, size_t index);
  void store_input(const Operand& to, size_t index, Gp scratch);
  void store_bits(const Operand& to, int64_t bits, Gp scratch);
  void load_fixed(Gp to, const Node* value);
  Operand slot_memory(int32_t slot) const { return at(Rsp, int64_t{first_slot_ + slot} * kWordBytes); }
  int32_t location_of(const Node* value, Register r) const;
  Operand place_of(int32_t location, bool is_real) const;
  void emit_move(const Move& move);
  void emit_moves(std::vector<Move>& moves);
  void emit_transfers();
  void spill(const Node* value);

  // Memory at a fixed address, or in the work area. Either may need the scratch register.
  Operand absolute(const volatile void* address, Gp scratch = Rcx);
  Operand in_work_area(int64_t offset, Gp scratch);

  Site* make_site(Site::Kind kind);
  // Where the node goes to leave. It may be asked for more than once.
  Label exit();
  Label exit_to(const Site* site);
  // Emits `body` out of line, to run if the condition holds, and to come back here.
  void detour(Condition condition, FunctionRef<void()> body);
  void aside(Label start, FunctionRef<void()> body);
  // With its arguments in rcx and rdx.
  template <class Function>
  void call_aside(Function* function) {
    a_.move(Gp::Rax, reinterpret_cast<int64_t>(function));
    a_.call(stubs().call[placement().holds_vectors ? 1 : 0]);
  }
  void exit_if_absent(Gp value);

  // tests.cpp
  Condition test_object(Gp value);
  void jump_by_types(Gp value, TypeSet given, TypeSet wanted, Label yes, Label no, bool falls_to_yes);
  void jump_if_types(TypeSet wanted, Label target);
  void jump_if_same_text(bool when, Label target);
  Condition compare_reals();
  // Sets the flags, for a test that one condition answers.
  Condition compare();
  void jump_if(bool outcome, Label target);
  void emit_guard();
  void emit_test();

  // numbers.cpp
  void emit_add();
  void emit_bitwise();
  void emit_multiply();
  void emit_divide();
  void divide_by_constant(int64_t divisor);
  void emit_shift();
  void emit_multiply_modulo();
  void emit_calculate();
  void emit_to_word();
  void emit_from_word();
  void emit_real_arithmetic();
  void emit_power();
  void emit_real_to_int();
  void emit_box();
  void emit_unbox();
  void emit_number();

  // objects.cpp
  Operand address(size_t address_inputs);
  void emit_index();
  void emit_load();
  void emit_store();
  void append_item(Gp list);
  void emit_append();
  void emit_add_item();
  void emit_find();
  void emit_new();
  void emit_retain();
  void emit_release();
  void emit_object_operation();

  // calls.cpp
  // Makes the frame one that others can look at, and counts its calls.
  Label begin_call();
  void end_call(Label raised);
  void pass_arguments(size_t in_registers, bool has_array, size_t first_register = 0);
  void emit_call();
  void emit_call_function();
  void emit_make();
  void emit_return();

  Graph& graph_;
  Unit& unit_;
  const bool fails_guards_;
  const Allocation allocation_;
  const HomeOf home_of_{*this};
  SiteWriter sites_{unit_, home_of_};
  Assembler a_;
  int32_t first_slot_ = 0;
  int32_t array_offset_ = 0;  // where on the stack arguments are gathered
  std::vector<const Block*> order_;
  std::vector<Label> labels_;
  std::vector<bool> ends_linked_;
  bool is_linked_ = false;  // the frame's fixed fields are surely filled in
  const Block* next_block_ = nullptr;
  const Node* node_ = nullptr;
  std::optional<Label> exit_;
  std::vector<Move> moves_;
};

}  // namespace eml::jit::x64
