#pragma once

#include <algorithm>

#include "base/function_ref.h"
#include "vm/compiler/constants.h"
#include "vm/compiler/emitter.h"
#include "vm/compiler/variables.h"
#include "vm/execution.h"
#include "vm/interpreter/tracing.h"

namespace eml::vm {

// The count of the items if none is starred.
inline size_t starred_position(Nodes items) {
  return std::find_if(items.begin(), items.end(), [](const Node* item) { return item->is(Kind::Starred); }) -
         items.begin();
}
inline bool has_starred(Nodes items) { return starred_position(items) < items.size(); }

// Whether a call, or a class's bases and keywords, cannot go through a window.
bool needs_spreading(const Node* call);
// Whether it is a call of that name, which may or may not mean the builtin when it runs.
bool is_call_of(const Node* node, KnownBuiltin builtin);

// The builtin whose work a generator expression can do. Those after List are given a list of the items.
enum class Consumer : uint8_t { None, Sum, Any, All, Next, Min, Max, Set, List, Tuple, Sorted, Join };
Consumer consumer_of(const Node* call);
bool is_asynchronous(const Node* expression);

// What the frames of one module share while it is compiled.
struct ModuleContext {
  const Program& program;
  const CompileOptions& options;
  Variables variables;
  Ref filename;
  uint32_t future_flags = 0;
  bool is_traced = false;
  bool marks_lines = false;
  bool counts_steps = false;
  // The symbols that are certainly bound at this point, and the order in which they became so.
  std::vector<bool> bound;
  std::vector<uint32_t> bound_trail;
};

// Compiles one frame: a module, a class body, a function, an annotation or a generator expression.
// Each group of members below has a source file of that name.
class Compiler : Emitter {
 public:
  // `prefix` starts the qualified names of what it defines.
  Compiler(ModuleContext& module, const Scope* scope, std::string_view name, std::string qualified_name,
           std::string prefix, std::vector<std::string_view>* stored_on_self);

  Ref compile_module();

 private:
  // A statement that a `break`, `continue` or `return` inside it must leave properly.
  struct Enclosure {
    enum class Form : uint8_t { Loop, Finally, Handling, HandlerName, With, AsyncWith };

    Form form;
    const Node* node = nullptr;
    int32_t first = 0;             // of its temporaries
    int32_t handler = kNoHandler;  // in force outside it
    int32_t entry = 0;             // Loop
    Label* exit = nullptr;         // Loop
    int32_t body_first = 0;        // Loop: the first temporary above its own
  };

  // Tracks what is bound across paths that part and meet again.
  struct Fork {
    size_t trail_size;
    bool has_arrival = false;
    std::vector<uint32_t> common;
  };

  // A loop being compiled, after its target has been assigned.
  struct OpenLoop {
    int32_t first;
    int32_t entry = 0;
    Label done;
    int32_t held = 0;  // zip() may end while the temporaries below this hold items
    size_t trail_size;
  };

  // frames.cpp
  Compiler nested(const Scope* scope, std::string_view name);
  int32_t add_variable(std::string_view name);
  void take_parameters();
  int32_t lay_out_frame(int32_t hidden_count = 0);
  Ref finish();
  Ref docstring() const;
  Ref compile_function();
  Ref compile_class_body();
  void begin_generator();
  void emit_return(Operand value, bool is_silent = false);

  // definitions.cpp
  Operand make_closure(Ref code, const Scope* scope, int32_t mark, uint32_t parts = 0);
  uint32_t push_defaults(const Node* node);
  Operand evaluate_lambda(const Node* node);
  eml::Range range_of_definition(const Node* node) const;
  int32_t open_decorators(const Node* node);
  void decorate_and_store(const Node* node, int32_t mark);
  Operand make_defined_function(const Node* node, int32_t mark, uint32_t parts);
  Operand make_class(const Node* node, int32_t last_base);
  Operand make_alias(const Node* node, Operand type_parameters);
  void define_function(const Node* node);
  void define_class(const Node* node);
  void define_alias(const Node* node);
  Operand call_generic(const Node* node, std::string_view name);
  void push_type_parameter(const Node* parameter);
  Ref compile_generic(uint32_t parts);

  // annotations.cpp
  bool annotations_are_text() const { return code_->has(kFutureAnnotations); }
  void begin_deferred();
  Operand evaluate_type(const Node* node);
  void push_evaluator(const Node* expression, std::string_view name);
  Ref compile_evaluator();
  Operand make_annotate(const Scope* owner);
  void add_annotation(int32_t dict, std::string_view name, const Node* annotation);
  Ref compile_annotate(const Scope* owner);
  Operand load_conditions(const Scope* owner);
  void prepare_annotations();
  void compile_annotated(const Node* node);

  // names.cpp
  Symbol* resolve(std::string_view name) const { return module_.program.scopes->resolve(scope_, name); }
  Variable& variable(const Symbol* symbol) { return module_.variables[symbol]; }
  std::string attribute_name(std::string_view name) const { return mangle(scope_->class_name, name); }
  int32_t cell_number(const Symbol* symbol);
  void push_cell(const Symbol* symbol);
  int32_t direct_register(const Node* target);
  bool tries_locals(const Symbol* symbol) const;
  Operand load_global(std::string_view name, bool tries_locals, int32_t destination);
  void store_local(std::string_view name, Operand value);
  Operand load_name(const Node* name, int32_t destination);
  Operand load(const Symbol* symbol, int32_t destination);
  Operand load_stored(const Symbol* symbol, int32_t destination);
  void store(const Symbol* symbol, Operand value);
  void unbind(const Symbol* symbol, bool must_be_bound);
  void note_bound(const Symbol* symbol);
  void forget_bound_since(size_t trail_size);
  Fork fork() const { return {module_.bound_trail.size()}; }
  void end_path(Fork& fork);
  void join(const Fork& fork);

  // expressions.cpp
  Operand evaluate(const Node* node, int32_t destination = kAnywhere);
  Operand evaluate_form(const Node* node, int32_t destination);
  int32_t push(const Node* node);
  void push_or_none(const Node* node);
  Operand operation(Opcode opcode, const Node* left, const Node* right, int32_t destination, uint32_t d = 0);
  Operand evaluate_unary(const Node* node, int32_t destination);
  Operand evaluate_subscript(const Node* node, int32_t destination);
  Operand evaluate_text(const Node* node, int32_t destination);
  Operand evaluate_yield(const Node* node);
  Operand evaluate_yield_from(const Node* node);
  Operand evaluate_template(const Node* node, int32_t destination);
  void pack_tuple(int32_t mark);
  eml::Range range_at_name(const Node* attribute, eml::Range whole) const;
  int32_t resume_entry(int32_t place);
  void emit_yield(int32_t place);
  Operand delegate(int32_t place);
  Operand await(int32_t place, AwaitRole role);

  // conditions.cpp
  void branch(const Node* test, bool when, Label& target);
  void branch_on_comparison(const Node* node, bool when, Label& target);
  void jump_if(Op op, Operand left, Operand right, bool when, Label& target);
  Operand evaluate_comparand(const Node* comparison);
  Operand evaluate_by_branching(const Node* test, int32_t destination);
  Operand evaluate_comparison(const Node* node, int32_t destination);
  Operand evaluate_logic(const Node* node);
  void evaluate_logic_into(const Node* node, int32_t place, Label& if_true, Label& if_false);
  Operand evaluate_choice(const Node* node, int32_t destination);

  // displays.cpp
  Operand evaluate_sequence(Nodes items, Opcode make, int32_t destination);
  Operand evaluate_set(const Node* node);
  Operand evaluate_dict(const Node* node);
  void append_items(int32_t mark, Nodes items);

  // comprehensions.cpp
  void nest_loops(const Node* node, size_t level, TraceSite::Event event, FunctionRef<void()> each);
  Operand evaluate_comprehension(const Node* node);
  int32_t open_generator_expression(const Node* node, const Node* consuming_call = nullptr);
  Operand evaluate_consuming_call(const Node* node, int32_t destination);
  void start_consumer(Consumer consumer, int32_t state);
  void feed_consumer(Consumer consumer, int32_t state, bool counts);
  void finish_consumer(const Node* call, int32_t state, bool counts);
  Ref compile_generator_expression(const Node* consuming_call);

  // calls.cpp
  void jump_if_builtin(Label& label, int32_t callee, KnownBuiltin builtin, bool when = true);
  Operand evaluate_call(const Node* node, int32_t destination);
  Operand push_keyword_values(Nodes keywords);
  int32_t open_window(const Node* callee);
  int32_t open_library_window(std::string_view module, std::string_view function);
  Operand evaluate_super(const Node* node, int32_t destination);
  bool is_plain_super(const Node* node);
  void push_super_arguments();
  Operand close_window(int32_t window, int32_t destination, Operand names = {});
  Operand evaluate_spread_call(const Node* node, int32_t destination);
  void push_keywords(Nodes keywords, Operand callee);

  // assignments.cpp
  void compile_assignment(Nodes targets, const Node* value);
  void compile_augmented(const Node* node);
  void compile_delete(const Node* target);
  void assign(const Node* target, Operand value, TraceSite::Event event);
  void unpack_to(Nodes targets, Operand value);
  void assign_each(Nodes targets, int32_t first, TraceSite::Event event);
  Operand evaluate_growth(const Node* target, const Node* value, int32_t destination);
  Operand add(Operand left, const Node* right, int32_t destination, int32_t mark, uint32_t path, bool in_place);
  Deferral deferral_for(const Node* target, Nodes later);
  bool append_variable_path(const Symbol* symbol, SlotPath& path);
  bool append_path(const Node* node, SlotPath& path);
  uint32_t add_path(SlotPath path);

  // loops.cpp
  void compile_loop_body(const Node* node, OpenLoop& loop);
  void compile_for(const Node* node);
  void compile_while(const Node* node);
  OpenLoop open_loop(const Node* header, const Node* iterable, const Scope* target_scope, TraceSite::Event event);
  void start_either(const Node* call, KnownBuiltin builtin, int32_t window, FunctionRef<void()> general,
                    FunctionRef<void()> quick);
  LoopShape start_counting(const Node* call);
  void start_parallel(const Node* call, KnownBuiltin builtin, int32_t sources, Operand mark);
  void next_in_parallel(OpenLoop& loop, int32_t width, bool counts);
  void next_awaited(OpenLoop& loop);
  LoopShape start_iteration(const Node* iterable, bool wants_pairs);
  void next_into(OpenLoop& loop, int32_t state, LoopShape shape, const Node* target, TraceSite::Event event);
  int32_t loop_head();
  void close_loop(OpenLoop& loop);

  // statements.cpp
  void compile_block(Nodes statements);
  void compile_statement(const Node* node);
  void compile_expression_statement(const Node* value);
  void compile_if(const Node* node);
  void compile_return(const Node* node);
  void compile_loop_jump(bool is_break);
  void compile_import(const Node* node);
  void compile_import_from(const Node* node);
  void compile_assert(const Node* node);
  void discard(Operand value);

  // exceptions.cpp
  int32_t open_handler(int32_t exception_register);
  void begin_handler(int32_t handler);
  void compile_raise(const Node* node);
  void compile_try(const Node* node);
  void compile_try_except(const Node* node);
  void compile_except_clause(const Node* clause, int32_t exception, Label& end);
  void compile_group_clauses(const Node* node, int32_t exception, Label& end);
  void compile_group_clause(const Node* clause, int32_t raised, int32_t rest);
  void raise_again(int32_t exception);
  Operand call_exit(const Enclosure& with, Operand exception);
  void compile_with(const Node* node, size_t item);
  int32_t begin_handling(int32_t handler);
  void end_handling_by_raising(int32_t exception, int32_t cleanup);
  void leave(const Enclosure& enclosure);
  void leave_to(size_t depth, FunctionRef<void()> depart);

  // patterns.cpp
  struct Captures {
    std::vector<const Node*> names;
    std::unordered_map<std::string_view, int32_t> places;
    int32_t first = 0;
  };
  Captures allocate_captures(Node* pattern);
  void compile_match(const Node* node);
  void match(const Node* pattern, int32_t subject, const Captures& captures, Label& failed);
  void match_alternative(const Node* pattern, int32_t subject, const Captures& captures, Label& failed, int32_t first);
  void match_sequence(const Node* pattern, int32_t subject, const Captures& captures, Label& failed);
  void match_ends(const std::vector<const Node*>& parts, int32_t subject, const Captures& captures, Label& failed);
  void match_mapping(const Node* pattern, int32_t subject, const Captures& captures, Label& failed);
  void match_parts(const std::vector<const Node*>& patterns, Operand values, const Captures& captures, Label& failed);
  void capture(const Node* name, Operand value, const Captures& captures);

  // observation.cpp
  Operand trace_site(TraceSite site);
  void trace(TraceSite site, std::initializer_list<Operand> values = {});
  void trace_call();
  void trace_store(const Node* target, Operand value, TraceSite::Event event);
  void trace_call_site(const Node* callee, int32_t window);
  void count_step();
  void mark_line();
  static std::string trace_name(const Node* target);
  static std::string_view temperature_of(const Node* definition);

  ModuleContext& module_;
  const Scope* frame_;
  const Scope* scope_;  // the frame's, or that of an inlined comprehension in it
  std::string qualified_name_;
  std::string prefix_;
  std::vector<std::string_view>* stored_on_self_;        // own_attributes_ of the class around this function, or null
  std::vector<std::string_view> own_attributes_;         // for `__static_attributes__`
  std::vector<std::pair<const Node*, bool>> annotated_;  // the annotated statements that must record something
  size_t first_trail_size_;
  std::vector<Enclosure> enclosures_;
  int32_t trace_record_ = kNoRegister;
  bool reachable_ = true;
};

}  // namespace eml::vm
