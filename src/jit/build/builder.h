#pragma once

#include "jit/build/nodes.h"
#include "vm/bytecode/helpers.h"

namespace eml::jit {

// Walks the bytecode in order, and lowers each instruction by what the interpreter has seen it do.
//
// An instruction is lowered as attempts, each of which checks its operands, does the work and ends with finish(). If
// those may not cover everything, the last is the instruction's general form. Invariant: every check comes before
// anything that shows, and on each path an instruction makes at most one call that can run the program's code.
class Builder : NodeEmitter {
 public:
  Builder(Graph& graph, Unit& unit, Boldness boldness) : NodeEmitter(graph, unit), boldness_(boldness) {}
  bool build();

 private:
  // ---- builder.cpp: frames, paths and the ends of instructions.
  struct Edge {
    uint32_t order;  // see add_edge()
    uint32_t position;
    const vm::Entry* loop;  // that it goes back to, if it does
    Path path;
  };
  struct OpenLoop {
    const vm::Entry* entry;
    Block* header;
    std::vector<Node*> slots;  // at its head
  };
  struct Arguments {
    std::vector<Node*> values;
    const rt::Tuple* names = nullptr;
    std::span<const TypeSet> seen;  // of the first few

    size_t positional_count() const { return values.size() - (names != nullptr ? names->size : 0); }
    TypeSet expected_at(size_t index) const { return expected(index < seen.size() ? seen[index] : 0, values[index]); }
    Arguments after(Node* receiver) const;
  };
  // A frame that is being walked.
  struct Context {
    const InlineFrame* frame;
    Context* caller = nullptr;
    std::vector<Edge> edges;
    std::vector<OpenLoop> loops;
    int32_t loop_depth = 0;  // with those of its callers
  };

  Code& code() const { return *context_->frame->code; }
  const Instruction& instruction() const { return code().instructions[origin_.position]; }
  Feedback& feedback() const { return code().profile->instructions[origin_.position]; }
  bool is_root() const { return context_->caller == nullptr; }
  size_t slot_of(int32_t index) const { return static_cast<size_t>(context_->frame->base) + index; }
  Node* frame_address() { return graph_.frame(context_->frame->place); }
  bool is_skipped(uint32_t position) const;

  void enter_root();
  void walk(uint32_t end_order);
  void lower_at(uint32_t position);
  void lower();
  void add_edge(uint32_t position, const vm::Entry* loop = nullptr);
  void resume(Path path);
  void merge(std::vector<Path> paths);
  Node* merge_slot(std::vector<Path>& paths, size_t slot, Block* block);

  Node* read(int32_t operand);
  Node* first() { return read(instruction().a); }
  Node* second() { return read(instruction().b); }
  Node* third() { return read(instruction().c); }
  Node* function();
  // What an operand has been, of what it can be.
  static TypeSet expected(TypeSet seen, const Node* value);
  TypeSet expected_of(size_t which, const Node* value) const { return expected(feedback().operands[which], value); }

  // Notes that something else now holds a register's count of it.
  Node* moved(Node* value);
  void drop(Node* value);
  // Gives the frames another version of an object that only they know of.
  void replace_fresh(const Node* fresh, Node* version);
  void write(int32_t index, Node* value);
  void consume();
  void finish_at(uint32_t position);
  void finish() { finish_at(origin_.position + 1); }
  void finish(Node* result);
  // Ends a conditional jump or a comparison.
  void conclude(const Question& question);
  void conclude(bool outcome);
  void conclude(Node* boolean) { conclude(truth_of_bool(boolean)); }

  bool may_speculate() const { return boldness_.speculates && !feedback().has_failed; }
  // If it is the last, its checks leave; otherwise the path goes on afterwards where they fail.
  void attempt(bool is_last, FunctionRef<void()> body);
  // Attempts each of the expected types that it can handle. The rest, if any, go on.
  void for_types(TypeSet expected, TypeSet handled, FunctionRef<void(TypeSet)> body);

  // ---- general.cpp: calls that can run anything, and the ends of frames.
  Node* run(const Routine* routine, TypeSet types, std::span<Node* const> inputs);
  Node* run(const Routine* routine, TypeSet types, std::initializer_list<Node*> inputs) {
    return run(routine, types, std::span(inputs.begin(), inputs.size()));
  }
  void run_general_step();
  void attempt_with(vm::Helper helper, const std::vector<Node*>& arguments);
  void lower_helper();
  void lower_return();
  void store_registers();
  void lower_suspension();
  void hand_back();

  // ---- exceptions.cpp
  struct Catcher {
    Context* context;
    const vm::Handler* handler;
    uint32_t position;  // of the instruction that its frame is at
  };
  // The innermost handler around this instruction, among the frames that are being walked.
  std::optional<Catcher> find_handler() const;
  // The same, if the path can go on into it.
  std::optional<Catcher> find_catcher();
  bool is_expected(Type* exception) { return feedback().raised.only() == exception && find_catcher(); }
  void give_up_on(const InlineFrame* frame, uint32_t handler);
  void expect_to_leave();
  void check_handlers();
  bool can_make_exception(Type* type);
  Node* new_exception(Type* type, std::vector<Node*> arguments);
  // Ends the path in the handler. There must be a catcher.
  void throw_to_handler(Node* exception, Type* type, bool lacks_context);
  void attempt_missing_attribute(Node* object, Node* name);
  Node* catch_failure(Node* call);
  bool ends_iteration(const Node* exception) const;
  bool is_just_made(const Node* exception) const;
  void lower_raise();
  Node* match_class(Type* type, Node* pattern);
  void attempt_handling(vm::Helper helper, const std::vector<Node*>& arguments);
  void end_handling(Node* handling);

  // ---- loops.cpp
  EntryFeedback& feedback_of(const vm::Entry& loop) const { return code().profile->of(loop); }
  const vm::Entry* loop_at(uint32_t position, uint32_t before_end) const;
  void build_loop(const vm::Entry& loop);
  bool assumes_types(const vm::Entry& loop) const;
  bool should_peel(const vm::Entry& loop);
  std::vector<bool> changed_slots(const vm::Entry& loop);
  TypeSet prepare_variable(const vm::Entry& loop, size_t slot);
  void open_loop(const vm::Entry& loop);
  void lower_loop();
  void close_loop(const OpenLoop& loop);

  // ---- variables.cpp
  void choose_kept_globals(const std::vector<bool>& region);
  std::optional<size_t> kept_slot(const Value* address) const;
  Place global_place(const Value* address) { return {graph_.pointer(address), 0, kGlobals}; }
  void take_global(size_t slot, TypeSet types, Reason reason);
  void flush_global(size_t slot);
  void flush_globals();
  Node* global_value(rt::GlobalCell& cell);
  // `seen` is what such values have been.
  void replace_in(const Place& place, Node* value, TypeSet seen);
  Node* free_cell(int32_t number);
  void load_from_cell(Node* cell);
  void store_to_cell(Node* cell);
  void lower_load_global();
  void lower_store_global();
  void lower_variable();

  // ---- numbers.cpp
  Node* as_int(Node* value, TypeSet types);
  Node* as_real(Node* value, TypeSet types, bool must_be_exact = false);
  Node* small_arithmetic(BinaryOp op, Node* left, Node* right);
  Node* big_arithmetic(BinaryOp op, Node* left, Node* right);
  Node* real_arithmetic(BinaryOp op, Node* left, Node* right);
  Node* call_real(const Routine* routine, std::initializer_list<Node*> inputs);
  void attempt_numbers(BinaryOp op, int32_t left, TypeSet left_types, bool has_more, FunctionRef<void(Node*)> then);
  void lower_arithmetic();
  void attempt_unary(rt::UnaryOp op, Node* value, TypeSet types, FunctionRef<void(Node*)> then);
  void lower_sum_add();
  void lower_sum_end();

  // ---- comparisons.cpp
  Question truth_of_bool(Node* boolean);
  Question order(CompareOp op, Node* left, Node* right);
  void lower_comparison(CompareOp op);
  void attempt_truth(Node* value, TypeSet types, FunctionRef<void(const Question&)> then);
  Node* look_up_character(Node* text, TypeSet types, FunctionRef<Ref(Value character)> compute);
  void lower_membership();
  void lower_condition();

  // ---- containers.cpp
  Node* length_of(Node* container, TypeSet type);
  Node* index_into(Node* index, Node* length);
  Node* item_of(Node* sequence, TypeSet type, Node* index);
  Node* check_dict(Node* value, TypeSet type);
  // The dict subclass that the subject has been, if it does this as dict does.
  bool subject_acts_as_dict(FunctionRef<bool(const rt::TypeSpec&)> test, const char* special_name);
  Node* find(Node* dict, Node* key, TypeSet key_types);
  // Goes on where the key is there, and gives the place of its value.
  Place find_key(Node* dict, Node* key, TypeSet key_types, Path& missing);
  static Node* fresh_dict(Node* dict);
  Node* new_tuple(std::vector<Node*> items);
  Node* new_list(std::vector<Node*> items);
  Node* new_dict(Value keys, std::vector<Node*> values);
  std::vector<Node*> read_run(int32_t first, int32_t count);
  void call_missing(Node* dict, Type* type, TypeSet key_types);
  void lower_get_item();
  void lower_set_item();
  void lower_get_slice();
  void attempt_starred(const std::vector<Node*>& arguments, TypeSet seen);
  void lower_unpack();
  void lower_display();

  // ---- formatting.cpp
  void lower_format();
  void lower_join(const std::vector<Node*>& texts);

  // ---- growth.cpp
  std::optional<Place> growth_place();
  bool can_grow() const;
  Node* grow(Node* left, Node* right, TypeSet type);
  void lower_add_item();
  void lower_chain();

  // ---- iteration.cpp
  void lower_range_start();
  void lower_iter_start();
  void end_of_loop(Path path);
  void next_in_range();
  void next_in_sequence(TypeSet type);
  std::pair<Node*, Node*> entry_at(Node* dict, Node* position, bool wants_value);
  void next_in_dict();
  void lower_next();

  // ---- iterators.cpp
  struct Advance;
  Node* peek_in_sequence(Node* iterator, const IteratorPart& part, Advance& advance);
  Node* peek_in_dict(Node* iterator, const IteratorPart& part, Advance& advance);
  Node* peek(Node* iterator, Advance& advance);
  void attempt_iterator(bool is_last);

  // ---- packed_lists.cpp
  bool expects_packed(TypeSet seen) const;
  Node* check_packed(Node* list);
  Place packed_place(Node* list, Node* index);

  // ---- attributes.cpp
  struct Receiver {
    vm::Lookup lookup;
    TypeSet types;
  };
  enum class Purpose : uint8_t { Load, Method, Store, Super };
  using Resolver = vm::Lookup (*)(Value receiver, Str* name);
  static vm::Lookup resolve_for(rt::Shape* shape, Str* name, Resolver resolve);
  bool assume_attribute(Type* type, Str* name);
  Value descriptor_method(const vm::Lookup& lookup, Purpose purpose);
  bool can_use(const vm::Lookup& lookup, Purpose purpose, Node* receiver, Str* name);
  // Whether they are all that is expected.
  bool find_receivers(const vm::AttributeSite& site, Node* value, Purpose purpose, std::vector<Receiver>& found);
  Node* check_receiver(Node* value, const Receiver& receiver);
  Node* check_class(Node* value, Type* type);
  Place slot_place(Node* instance, const vm::Lookup& lookup);
  Node* plain_attribute(Node* receiver, const vm::Lookup& lookup, Str* name);
  Node* new_bound_method(Node* function, Node* receiver);
  void store_in_fresh(Node* instance, const vm::Lookup& lookup, Node* value);
  void store_in_slot(Node* instance, const vm::Lookup& lookup, Node* value, TypeSet seen);
  void load_attribute(Node* object, const vm::Lookup& lookup, Str* name);
  void fill_window(Node* function, Node* self);
  Node* read_shared_lookup(Node* instance, Str* name, vm::Lookup::Way way);
  bool reads_shared_lookups(const vm::AttributeSite& site, vm::Lookup::Way way) const;
  void lower_get_attribute();
  void lower_set_attribute();
  void lower_load_method();
  void lower_load_super();

  // ---- named_attributes.cpp
  struct Named {
    Receiver receiver;
    Node* given;  // the name that the call must have
    Str* name;
  };
  std::optional<Named> find_named(const Arguments& arguments, Resolver resolve);
  Node* check_named(const Arguments& arguments, const Named& named);
  void attempt_getattr(const Arguments& arguments, bool only_asks);
  void attempt_setattr(const Arguments& arguments, Resolver resolve);

  // ---- special_methods.cpp. Each attempt may leave the path to go on to the general form.
  // A special method, if it is a function and can be relied on. Else absent.
  Value assumed_method(Type* type, Str* name);
  // The class that the subject has had, if that makes plain instances. Else null.
  Type* class_of_subject(Node* subject) const;
  // The subject is the first argument. `seen` is what it has been.
  void attempt_special(Str* name, std::vector<Node*> arguments, TypeSet seen, Continuation continuation);
  void attempt_operator(Str* name, Continuation continuation);
  void attempt_reflected(BinaryOp op);
  void attempt_own_truth();

  // ---- calls.cpp
  // A function, and as much as is known of it.
  struct Target {
    Node* function;
    Code* code;
    uint32_t default_count = 0;
  };
  Target constant_target(Value function);
  bool can_bind(const Target& target, const Arguments& arguments, std::vector<int32_t>& sources) const;
  std::vector<Node*> bind(const Target& target, const Arguments& arguments, const std::vector<int32_t>& sources);
  bool call_function(const Target& target, const Arguments& arguments, Continuation continuation);
  void call_compiled(Node* function, Code* code, std::vector<Node*> parameters, Continuation continuation);
  void hand_over_arguments(const std::vector<Node*>& parameters, Continuation continuation);
  void finish_call(Continuation continuation, Node* result);
  void finish_call(Node* result) { finish_call(Continuation::Write, result); }
  void call_builtin(const rt::Builtin& builtin, const Arguments& arguments, bool is_looked_up);
  void call_generally(Node* callee, const Arguments& arguments);
  void call_known(Node* callee, Value known, const Arguments& arguments, bool is_looked_up);
  void call_fresh(Node* callee, const Arguments& arguments);
  void call_seen(Node* callee, const SeenCallee& seen, const Arguments& arguments, bool is_looked_up);
  void call_anything(Node* callee, const Arguments& arguments, bool is_looked_up);
  void lower_call();
  void lower_make_function();

  // ---- spreading.cpp. Each may leave the path to go on to the helper.
  Node* new_keywords(const std::vector<Value>& names, std::vector<Node*> values);
  void attempt_gathering(vm::Helper helper, const std::vector<Node*>& arguments);
  void lower_spread_call();

  // ---- construction.cpp. Each may leave the path to go on to the plain call.
  // Null if the class's instances are more than that.
  Node* new_instance(Node* callee, Type* type);
  void construct(Node* callee, Type* type, const Arguments& arguments);
  void create(Node* callee, Type* type, const Arguments& arguments);
  void attempt_new(const Type* owner, const Arguments& arguments);

  // ---- inlining.cpp
  bool should_inline(const Target& target) const;
  bool can_call(const Target& target, Continuation continuation) const {
    return continuation < Continuation::Create || should_inline(target);
  }
  void inline_call(const Target& target, const std::vector<Node*>& parameters, Continuation continuation);
  // Guards that the caller's instruction can take the result with no more calls.
  Node* check_result(Node* result);
  // Lets go of the frame, and has `then` end the caller's instruction.
  void end_inlined_call(Node* kept, FunctionRef<void()> then);
  void return_to_caller(Node* result);

  // ---- builtins.cpp. Each may leave the path to go on to the plain call.
  void attempt_builtin(const rt::Builtin& builtin, const Arguments& arguments);
  void attempt_conversion(Type* type, const Arguments& arguments);
  void attempt_math(std::string_view name, const Arguments& arguments);
  void attempt_method(const rt::Builtin& builtin, const Arguments& arguments);
  void attempt_extreme(bool is_minimum, const Arguments& arguments);
  void attempt_isinstance(const Arguments& arguments);
  void attempt_length(Node* value, TypeSet types);
  void attempt_dict_get(const Arguments& arguments);
  void attempt_pop(Node* list);

  // ---- text_methods.cpp. Likewise.
  void attempt_text_method(const rt::MethodDef& definition, const Arguments& arguments);

  const Boldness boldness_;
  Context* context_ = nullptr;
  std::vector<TypeSet> global_types_;  // what is stored in each kept global
  std::vector<Node*> moved_;
  std::vector<Node*> dropped_;
  bool has_called_ = false;
  bool has_caught_ = false;
  bool must_start_again_ = false;
};

// The header and the default fields of a tracked object with `extra` values after it.
template <class T>
Recipe recipe_for(const char* name, TypeSet types, Type& type, size_t extra, T** object = nullptr) {
  const size_t bytes = sizeof(T) + extra * sizeof(Value);
  Recipe recipe{name, types, std::vector<uint64_t>(bytes / sizeof(uint64_t))};
  T* made = new (recipe.image.data()) T();
  static_cast<rt::Object&>(*made) = {
      1, T::kKind, T::kKind, rt::Object::kTracked, static_cast<uint8_t>(rt::size_class_for(bytes)), &type};
  for (size_t i = 0; i < extra; ++i) recipe.offsets.push_back(static_cast<int32_t>(sizeof(T) + i * sizeof(Value)));
  if (object != nullptr) *object = made;
  return recipe;
}

// The most values that such an object can have after it.
inline constexpr size_t kMostParts = 40;

}  // namespace eml::jit
