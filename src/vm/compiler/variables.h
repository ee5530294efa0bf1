#pragma once

#include <unordered_map>
#include <unordered_set>

#include "translate/translate.h"
#include "vm/bytecode/code.h"

namespace eml::vm {

enum class Storage : uint8_t {
  Register,
  Cell,       // a register holds its cell
  Global,     // in the globals or, at the top level, in the locals that the code is run with
  ClassName,  // in the namespace of the class being defined
};

struct Variable {
  Storage storage = Storage::Register;
  const Scope* frame = nullptr;   // whose frame holds it
  int32_t index = kNoRegister;    // in that frame
  bool is_unbindable = false;     // by `del`, or by leaving an `except` block
  bool is_walrus_target = false;  // so it can change in the middle of an expression
};

// What the frame of a module, class, function, annotation or generator expression holds.
struct FrameVariables {
  std::vector<const Symbol*> owned;     // parameters first, then those of its inlined comprehensions too
  std::vector<const Symbol*> captured;  // from frames around it, by name
  std::unordered_map<const Symbol*, int32_t> capture_positions;
};

// Decides where each of a module's variables lives. Comprehensions have no frames of their own.
class Variables {
 public:
  Variables(const Program& program, bool annotations_are_text);

  Variable& operator[](const Symbol* symbol) { return variables_[symbol->id]; }
  const FrameVariables& of_frame(const Scope* frame) { return frames_[frame]; }
  // Whether the symbol is named by a `global` statement: in this class, or for a module anywhere.
  bool is_declared_global(const Symbol* symbol, const Scope* scope) const;

 private:
  bool is_evaluated(const Scope* scope) const;
  void survey(Node* node);
  void place(const Symbol& symbol);
  void place_hidden_cells(const Scope& scope);
  void capture(const Symbol& symbol, const Scope* from);

  bool annotations_are_text_;
  std::vector<Variable> variables_;
  std::unordered_map<const Scope*, FrameVariables> frames_;
  std::unordered_set<const Node*> handler_targets_;
  std::unordered_set<const Node*> walrus_targets_;
  std::unordered_multimap<const Symbol*, const Scope*> global_declarations_;
};

// Whether running it waits on something, not counting the functions that it makes.
bool awaits(const Node* node);
// The statements that annotate a variable of this module or class, and whether each may be passed over.
std::vector<std::pair<const Node*, bool>> annotated_variables(const Scope* owner);

}  // namespace eml::vm
