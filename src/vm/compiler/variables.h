#pragma once

#include <unordered_map>
#include <unordered_set>

#include "translate/translate.h"
#include "vm/compiler/compile.h"

namespace eml::vm {

enum class Storage : uint8_t {
  Register,
  Cell,       // a register holds its cell
  Global,     // at a fixed address
  ClassName,  // in the namespace of the class being defined
  Builtin,    // a constant
};

struct Variable {
  Storage storage = Storage::Register;
  const Scope* frame = nullptr;    // whose frame holds it
  int32_t index = kNoRegister;     // in that frame
  Value builtin;                   // what a module-level name means while unbound
  bool is_unbindable = false;      // by `del`, or by leaving an `except` block
  bool is_walrus_target = false;   // so it can change in the middle of an expression
  bool is_stable = false;          // a module-level variable that is bound at most once
  bool is_read_elsewhere = false;  // a module-level variable that functions read
};

// What the frame of a module, class, function or generator expression holds.
struct FrameVariables {
  std::vector<const Symbol*> owned;     // parameters first, then those of its inlined comprehensions too
  std::vector<const Symbol*> captured;  // from frames around it
  std::unordered_map<const Symbol*, int32_t> capture_positions;
};

// Decides where each of a module's variables lives. Comprehensions have no frames of their own, and neither has a
// generator expression that a builtin consumes on the spot.
class Variables {
 public:
  Variables(const Program& program, const CompileOptions& options);

  Variable& operator[](const Symbol* symbol) { return variables_[symbol->id]; }
  const FrameVariables& of_frame(const Scope* frame) { return frames_[frame]; }
  bool is_inlined(const Node* comprehension) const;
  // Whether this expression is certainly the builtin of that name.
  bool is_builtin(const Node* node, const Scope* scope, std::string_view name) const;

 private:
  const Scope* frame_of(const Scope* scope) const;
  bool is_importable() const { return options_.registers == nullptr && !options_.is_library; }
  bool can_be_rebound(const Symbol& symbol) const;
  void survey(Node* node, bool repeats);
  void consider_inlining(const Node* call);
  void place(const Symbol& symbol);
  void place_global(const Symbol& symbol, Variable& variable);
  void capture(const Symbol& symbol, const Scope* from);

  const Scopes& scopes_;
  const CompileOptions& options_;
  std::vector<Variable> variables_;
  std::unordered_map<const Scope*, FrameVariables> frames_;
  std::unordered_set<const Node*> inlined_;
  std::unordered_set<const Node*> handler_targets_;
  std::unordered_set<const Node*> walrus_targets_;
  std::vector<eml::Range> module_loops_;  // outermost ones, in order
  size_t module_registers_ = 0;
};

}  // namespace eml::vm
