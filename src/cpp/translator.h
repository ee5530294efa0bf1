// One walk over the program both infers types and prints C++. It is repeated until no type widens, and the text of the
// last walk is the translation. So nothing can be printed under other types than it was checked under.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/function_ref.h"
#include "cpp/code.h"
#include "cpp/comments.h"
#include "cpp/cpp.h"
#include "cpp/types.h"
#include "cpp/variables.h"

namespace eml::cpp {

// Thrown where a type is needed that a later walk may know.
struct Pending {
  const Node* node;
};

// The module, or a function as it is called with one list of types.
struct Instance {
  const Node* node = nullptr;
  const Node* owner = nullptr;  // the class of a method
  Instance* caller = nullptr;   // the first
  Type* result = nullptr;
  unsigned effects = 0;
  std::unordered_map<const Variable*, Type*> variables;
  std::unordered_map<const Node*, Type*> slots;  // of expressions that make a container or choose among values
  std::unordered_map<const Node*, Type*> lists;  // that the items of an iterable are gathered in
  std::unordered_map<const Node*, Instance*> callees;
  std::size_t last_walk = 0;
  std::string name;
  std::string body;

  bool is_constructor() const { return owner && node->text == "__init__"; }
  bool is_cached() const { return !node->decorators().empty(); }
  // Those that a caller passes.
  Nodes params() const { return node->params().subspan(is_constructor() ? 1 : 0); }
};

struct Class {
  struct Member {
    std::string_view name;
    Type* type;
    bool is_always_set;
  };
  std::deque<Member> fields;
  std::unordered_map<std::string_view, const Node*> methods;
  std::string item_repr;  // the expression that shows `self`, if a container of these is ever shown
};

struct Format;

bool is_docstring(const Node* statement);
// The value of an int literal, which may be negated.
std::optional<std::int64_t> int_literal(const Node* node);
Sort arithmetic_sort(Sort left, Sort right);
[[noreturn]] void refuse_operands(const Node* node, const Code& left, const Code& right);

class Translator {
 public:
  explicit Translator(const Program& program);
  std::string run();

 private:
  using Build = FunctionRef<Code(const Codes&)>;
  // What is done with a list of items: one that is kept must be new, and one that is sorted can come from a set.
  enum class Use : std::uint8_t { Read, Keep, Sort };

  // inference.cpp
  void infer();
  void walk_program();
  bool guess();
  void attempt(FunctionRef<void()> step);
  void flow(const Node* node, Type* value, Type* slot, const std::string& holder);
  Type* type_of(const Variable* variable, Instance* instance = nullptr);
  Type* slot_of(const Node* node);
  Type* container_of(const Node* node, Sort sort, std::size_t parts = 1);
  Type* annotated(const Node* annotation);
  void hint(Type* slot, const Node* annotation);
  Instance* instance_for(const Node* site, const Node* function, const Node* owner, const Codes& arguments);
  Instance* add_instance(const Node* function, const Node* owner);
  bool add_uncalled_function();
  void visit(Instance* instance);
  Type* scalar(Sort sort) { return scalars_[static_cast<std::size_t>(sort)]; }

  // definitions.cpp
  void check_import(const Node* node);
  void check_function(const Node* node, const Node* owner);
  void check_class(const Node* node);
  void find_fields(const Node* initializer, Class& type);
  void count_frame();
  void walk_body(Instance* instance);

  std::string signature(Instance* instance, const std::string& name, bool names_params);
  bool is_void(Instance* instance) const;

  // assembly.cpp
  void name_functions();
  std::string function_text(Instance* instance);
  std::string class_text(const Node* node);
  std::string assemble();

  // output.cpp
  std::string spelled(Type* type);
  std::string spelled(const Variable* variable);
  std::string safe_name(std::string_view name) const;
  std::string field_name(std::string_view name) const;
  std::string new_name(std::string_view stem);
  std::string name_variable(const Variable* variable);
  bool reuses_declaration(const Variable* variable);
  std::string declaration(const Variable* variable);
  void line(std::string_view text);
  void open(const std::string& header);
  void close(const std::string& footer = "}");
  void reopen(const std::string& between);
  Code lambda_call(Type* type, FunctionRef<void()> body);

  // statements.cpp
  void block(Nodes body);
  void statement(const Node* node);
  void simple_statement(const Node* node);
  void perform(const Code& code);
  void assign(const Node* target, const Code& value);
  void assign_name(const Node* target, const Code& value);
  void unpack(const Node* target, const Code& value);
  void augment(const Node* node);
  void if_statement(const Node* node);
  void loop(const Node* node);
  void open_for(const Node* target, const Code& items);
  void try_statement(const Node* node);
  void try_except(const Node* node);
  void return_statement(const Node* node);
  std::string error_kind(const Node* node);
  Code error_from(const Node* kind, const Node* message);
  Code held(const Code& value, std::string_view stem);

  // expressions.cpp
  Code expression(const Node* node);
  Code evaluate(const Node* node);
  Code operand(const Node* node);
  Codes operands(Nodes nodes);
  Codes alternatives(const Node* node, Nodes nodes, Type* slot);
  Code name(const Node* node);
  Code integer(const Node* node);
  Code real(double value);
  Code text(std::string_view value);
  Code list_display(const Node* node);
  Code dict_display(const Node* node);
  Code comprehension(const Node* node);
  void each_of(const Node* node, FunctionRef<void(const Code&)> body);
  void in_clauses(Nodes clauses, FunctionRef<void()> body);
  Code subscript(const Node* node, const Code& container, const Code& index);
  Code store(const Node* node, const Code& container, const Code& index, const Code& value);
  Code slice(const Node* node);
  Code attribute(const Node* node);
  Code read_field(const Node* node, const Code& object);
  Code write_field(const Node* node, const Code& object, const Code& value);
  Class::Member& field_of(const Node* node, const Code& object);
  Code present(const Code& object, std::string_view name, bool is_assigned = false);
  Code iterate(const Node* node);
  Code items_of(const Node* node, const Code& container);
  Code spread(const Node* node, const Code& tuple);
  Code as_list(const Node* node, Use use = Use::Read);
  Code gathered(const Node* node, const Code& items);
  Type* list_for(const Node* iterable);

  // sequencing.cpp
  Code in_order(Codes operands, Build build, bool always = false);
  Code helper(std::string_view name, Codes arguments, Type* type, unsigned effects = 0);
  Code member(const Code& object, std::string_view name, Codes arguments, Type* type, unsigned effects);
  Code infix(const Code& left, std::string_view symbol, const Code& right, Type* type, unsigned effects = 0);

  // conversions.cpp
  Code converted(const Code& code, Type* type);
  Code stored(const Node* node, const Code& code, Type* slot, const std::string& holder);
  Code as_key(const Node* node, const Code& key, Type* container);
  Code as_sort(const Node* node, const Code& code, Sort sort);
  Code condition(const Node* node);
  Code truth(const Code& code);
  Code negation(const Code& code);

  // operators.cpp
  Code unary(const Node* node);
  Code binary(const Node* node, const Code& left, const Code& right);
  Code arithmetic(const Node* node, const Code& left, const Code& right);
  Code concatenation(const Codes& parts);
  Code boolean(const Node* node);
  Code conditional(const Node* node);

  // comparisons.cpp
  Code comparisons(const Node* node);
  Code comparison(const Node* node, const Code& left, const Code& right);
  Code identity(const Node* node, const Code& left, const Code& right);
  Code membership(const Node* node, const Code& item);

  // calls.cpp
  const Node* definition_of(const Node* name) const;
  std::string builtin_named(const Node* node) const;
  Code call(const Node* node);
  Code call_function(const Node* site, const Node* function, const Node* owner, Codes arguments, Nodes keywords = {});
  Code call_method(const Node* site, const Code& object, std::string_view name, Codes arguments, Nodes keywords = {});
  std::optional<Code> call_listed(const Node* node, Sort receiver, std::string_view name, Codes arguments);
  Code call_on_value(const Node* node, const Code& receiver);

  // builtins.cpp
  Code call_builtin(const Node* node, const std::string& name);
  Code conversion(const Node* node, const std::string& name, const Code& value);
  std::optional<Code> iterate_builtin(const Node* node);
  Code total(const Node* node);
  Code any_or_all(const Node* node, bool is_any);
  Code extreme(const Node* node, bool is_max);
  Code ordered_by(const Node* node, std::string_view helper_name, const Code& list, Code flag, Type* result);
  Code key_function(const Node* key, Type* item);
  void use_unicode_tables(const Node* node, bool is_repr);

  // formatting.cpp
  Code to_text(const Node* node, const Code& value, bool is_repr = false);
  unsigned show_objects_in(const Node* node, Type* type);
  Code object_text(const Node* node, const Code& object, bool is_repr);
  Code formatted(const Node* node, const Code& value, const Format& format);
  Code f_string(const Node* node);
  Code percent_format(const Node* node);
  Code print(const Node* node);
  Code after_evaluating(const Codes& values, Build build);

  const Program& program_;
  Variables variables_;
  std::unordered_map<const Node*, Comments> comments_;
  std::unordered_map<const Node*, Class> classes_;
  std::unordered_map<const Node*, std::string> imported_;  // by Alias, the dotted name that it binds
  std::unordered_set<std::string_view> source_names_;
  std::u32string wide_characters_;  // those of the program's literals that are not ASCII

  Types types_;
  std::vector<Type*> scalars_;
  std::deque<Instance> instances_;  // the module first
  std::vector<Instance*> uncalled_;
  std::unordered_map<Type*, Type*> hints_;
  bool is_recursive_ = false;

  // Of one walk.
  std::size_t walks_ = 0;
  std::size_t discoveries_ = 0;  // changes other than to types
  std::vector<Instance*> visited_;
  std::optional<Refusal> refusal_;
  const Node* pending_ = nullptr;
  Type* undecided_list_ = nullptr;

  // Of one function.
  struct Declared {
    const Variable* variable;
    std::string name;
    std::string type;
  };
  struct Body {
    Instance* instance = nullptr;
    std::string text;
    std::string beside;  // a comment for the end of the next line
    std::vector<Declared> visible;
    std::vector<std::size_t> scopes;  // where each open block starts in `visible`
    std::size_t margin = 0;           // the scopes that do not indent, as they are outside a lambda
    std::unordered_set<std::string> made_names;
    std::vector<std::string> break_flags;  // for each enclosing loop; empty if it has no `else`
    unsigned effects = 0;
    bool is_in_handler = false;
  } body_;
};

}  // namespace eml::cpp
