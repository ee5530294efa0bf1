#pragma once

#include <functional>
#include <map>
#include <set>

#include "jit/feedback.h"
#include "jit/layout.h"
#include "jit/paths.h"

namespace eml::jit {

// The fast forms of one instruction, tried in order. Each starts with guards that lead to the next.
struct Cases {
  std::vector<std::function<void()>> forms;
  // The operand types that the instruction has met and no form handles. If any remain, the general form follows.
  std::array<TypeSet, 3> unhandled{};
  bool is_open = false;  // the general form follows in any case

  void add(std::array<TypeSet, 3> handles, std::function<void()> form) {
    for (size_t i = 0; i < handles.size(); ++i) unhandled[i] &= static_cast<TypeSet>(~handles[i]);
    forms.push_back(std::move(form));
  }
};

// Calls `visit` with each single type of the set.
template <class Visit>
void for_each_type(TypeSet types, Visit visit) {
  for (; types != 0; types &= static_cast<TypeSet>(types - 1)) visit(static_cast<TypeSet>(types & -types));
}

// Turns bytecode into machine code in one forward pass, carrying a Picture of what is known.
// Each group of members below has a source file of that name.
class Translator : Paths {
 public:
  Translator(asmjit::CodeHolder& code, Unit& unit, Trust trust) : Paths(code, unit), trust_(trust) {}

  void run();

 private:
  struct OpenLoop {
    Label head;
    Picture picture;
    std::vector<int32_t> guarded;  // registers whose types each iteration must restore
  };

  // The work in one frame.
  struct Progress {
    const Frame* frame;
    Progress* caller = nullptr;
    bool constructs = false;
    uint32_t position = 0;
    std::map<uint32_t, Edges> pending;  // by target
    // Jumps back to loops that were entered in the middle, or whose first iteration is being compiled apart.
    std::map<uint32_t, Edges> waiting;
    std::set<uint32_t> peeled;
    std::map<uint32_t, OpenLoop> open;
  };

  // How a loop uses each register of its frame.
  struct LoopUse {
    std::vector<bool> written;
    std::vector<uint32_t> weight;
  };

  const Frame& frame() const { return *progress_->frame; }
  Code& code() const { return *frame().code; }
  uint32_t position() const { return progress_->position; }
  const Instruction& instruction() const { return code().instructions[position()]; }
  const Effects& effects() const { return code().profile->effects; }
  const Feedback& feedback() const { return code().profile->instructions[position()]; }
  int32_t slot(int32_t index) const { return frame().base + index; }
  // Results are built here, above the frame, and then moved to their place.
  int32_t scratch(int32_t which = 0) const { return frame().end() + which; }

  // translator.cpp
  void emit_prologue();
  void translate_frame(Progress& progress);
  bool resume_next_block();
  void translate_instruction();
  void dispatch();
  bool is_live(int32_t slot, uint32_t position) const;
  void prune_dead(uint32_t position);
  bool is_compiled(uint32_t position) const;
  Label leave(ExitReason reason, uint32_t position, int32_t index = 0, uint32_t loop_head = 0);
  Label label_for(uint32_t target);
  void go_to(uint32_t target);
  void fail_now_and_then();

  // operands.cpp
  Use operand(int32_t index, bool consumed);
  Use first() { return operand(instruction().a, instruction().has(Instruction::kConsumeA)); }
  Use second() { return operand(instruction().b, instruction().has(Instruction::kConsumeB)); }
  Use third() { return operand(instruction().c, instruction().has(Instruction::kConsumeC)); }
  TypeSet expected_types(size_t which, Use use);
  TypeSet expect(Cases& cases, size_t which, Use use);
  Type* expect_class(size_t which, Use use);
  bool is_hopeful() const { return trust_.speculates && !feedback().has_failed; }
  void choose(const Cases& cases);
  Label miss();
  void require(Use use, TypeSet type);
  void require(Use use, TypeSet type, FunctionRef<Label()> otherwise);
  void require_class(Use use, Type* type);
  void require_class(Use use, Type* type, FunctionRef<Label()> otherwise);
  void require_value(Use use, Value value);
  void require_unchanged_classes();
  void consume();
  void finish();
  void finish(const x86::Reg& machine, TypeSet types, bool owned = false);
  void finish(Use use);
  void take_loaded(const Gp& loaded, bool may_be_absent);
  void take_leaf_result(const Gp& into, TypeSet types);
  void replace_in(const Mem& place, const Gp& spare, Use value);
  void conclude(CondCode condition);
  void conclude(bool answer);

  // general.cpp
  void run_general();
  void before_call(bool to_compiled_code);
  void call_anything(const void* function);
  void take_call_result(int32_t into);

  // loops.cpp
  void arrive_at_loop();
  LoopUse survey_loop(uint32_t head, const std::vector<Seen>& seen);
  void open_loop(const LoopUse& use, const std::vector<Seen>& seen);
  void choose_loop_registers(Picture& picture, const LoopUse& use);
  void close_loop();

  // iteration.cpp
  void start_range();
  void start_iteration();
  void next_item();
  void next_in_range();
  void next_in_sequence(TypeSet type);
  void next_in_dict();
  void next_from_iterator(TypeSet type);
  void unpack();
  Gp counter(int32_t slot);

  // numbers.cpp
  void arithmetic();
  void chain_additions();
  void add_number_cases(Cases& cases, rt::BinaryOp op, const std::function<Use()>& left,
                        const std::function<void()>& then);
  Use integer(Use use, TypeSet type, int32_t spare);
  Use real(Use use, TypeSet type, int32_t spare, bool must_be_exact = false);
  void on_ints(rt::BinaryOp op, Use left, Use right);
  void add_ints(bool subtracts, Use left, Use right);
  void divide_ints(bool wants_remainder, Use left, Use right);
  void divide_by_constant(bool wants_remainder, const Gp& dividend, int64_t divisor, const Gp& result);
  void shift_ints(bool to_left, Use left, Use right);
  void on_floats(rt::BinaryOp op, Use left, Use right);
  void raise_float(Use base, Use exponent);
  void require_finite(const Xmm& number);
  void calculate_in_runtime(rt::BinaryOp op, Use left, Use right, TypeSet types);

  // builtins.cpp
  void unary();
  void convert();
  void extreme();
  void length();
  void test_instance();
  void add_to_sum();
  void add_float_to_sum(TypeSet type);
  void end_sum();

  // intrinsics.cpp
  bool call_intrinsic(const rt::Builtin& builtin);
  bool call_math(std::string_view name);
  void get_from_dict(TypeSet key_type);

  // comparisons.cpp
  void compare(rt::CompareOp op);
  void compare_floats(rt::CompareOp op, const Xmm& left, const Xmm& right);
  void compare_texts(rt::CompareOp op);
  void test_identity();
  void test_truth();
  void test_membership();
  void conclude_from_leaf(bool when);

  // containers.cpp
  void get_item();
  void set_item();
  void get_slice();
  void index_into(const Mem& length, Use index);
  void load_item(const Gp& into, const Gp& sequence, TypeSet type);
  Type* expect_dict(size_t which, Use use, FunctionRef<bool(const rt::TypeSpec&)> acts_as_dict);
  void require_dict(Use use, Type* type);
  void take_character(const Gp& into);
  void find_in_dict(Use dict, Use key, TypeSet key_type);
  void make_list();
  void make_tuple();
  void allocate(const Gp& into, Type* type, rt::Kind kind, size_t size_class);
  void append(Use list, Use item);
  void add_item();

  // bytes.cpp
  void add_byte_case(Cases& cases);

  // variables.cpp
  void check_bound();
  void load_global();
  void load_cell();
  void store_variable();
  void access_attribute();
  void require_receiver(Use receiver, uintptr_t key);
  void load_attribute(const vm::Lookup& lookup);
  void store_attribute(const vm::Lookup& lookup);
  void load_method(const vm::Lookup& lookup);
  void load_super();
  Mem instance_slot(const Gp& instance, const vm::Lookup& lookup);

  // calls.cpp
  struct CallShape {
    int32_t window;
    int32_t first;  // the slot of the first argument, which is self if there is one
    int32_t count;
    const rt::Tuple* names;

    int32_t callee() const { return first - 1; }
    int32_t positional() const { return count - (names != nullptr ? static_cast<int32_t>(names->size) : 0); }
  };
  void call();
  void add_call_case(Cases& cases, const CallShape& shape, Value callee);
  void construct(const CallShape& shape, Type* type, Value initializer);
  bool plan_binding(const CallShape& shape, const Code& callee, Use function, std::vector<Use>* plan);
  void bind_arguments(const CallShape& shape, const Code& callee, Use function);
  void call_function(const CallShape& shape, Code* callee, bool constructs);
  void call_any_function(const CallShape& shape);
  void call_compiled(const CallShape& shape, int32_t bound_count, FunctionRef<void()> load_code, bool constructs);
  void call_native(const CallShape& shape, const rt::Builtin* builtin);
  bool should_inline(const Code& callee) const;
  bool can_inline_method(Value function, int32_t argument_count) const;
  void inline_method(Value function, std::initializer_list<Use> arguments);
  void inline_frame(Code* callee, int32_t base, bool constructs);
  void return_from_frame();
  void yield();
  void release_frame();
  void emit_return(int32_t slot);

  // texts.cpp
  void join_texts(Use left, Use right, int32_t spent = vm::kNoRegister);
  void add_text_chain_case(Cases& cases);
  void look_up_character(Use text, FunctionRef<rt::Ref(Value character)> answer);
  void add_character_method_case(Cases& cases, const CallShape& shape, Value callee);

  // fusions.cpp
  void add_wide_product_case(Cases& cases);
  void finish_unpacked(int32_t results, int32_t count);
  bool return_unpacked();
  bool divide_unpacked();

  Trust trust_;
  Progress* progress_ = nullptr;
  Edges* misses_ = nullptr;  // where a failed guard goes; null for the interpreter
  size_t translated_ = 0;    // instructions so far
};

}  // namespace eml::jit
