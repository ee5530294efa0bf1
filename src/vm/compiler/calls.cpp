// Calls, and the quicker form of super().
#include <algorithm>

#include "analysis/signature.h"
#include "vm/compiler/compiler.h"
#include "vm/interpreter/core.h"

namespace eml::vm {

bool needs_spreading(const Node* call) {
  constexpr size_t kMostInWindow = 120;
  return call->args().size() + call->keywords().size() > kMostInWindow || unpacks(call);
}

bool is_call_of(const Node* node, KnownBuiltin builtin) {
  return node != nullptr && node->is(Kind::Call) && node->callee()->is(Kind::Name) &&
         node->callee()->text == kKnownBuiltinNames[static_cast<size_t>(builtin)];
}

void Compiler::jump_if_builtin(Label& label, int32_t callee, KnownBuiltin builtin, bool when) {
  jump(label, Opcode::JumpIfBuiltin, callee, {}, when).d = static_cast<uint16_t>(builtin);
}

Operand Compiler::evaluate_call(const Node* node, int32_t destination) {
  if (needs_spreading(node)) return evaluate_spread_call(node, destination);
  // Someone who steps through a sandboxed program should see its generators yield.
  const bool is_stepped = core.is_monitored && module_.counts_steps && !module_.is_traced;
  if (consumer_of(node) != Consumer::None && !is_stepped) return evaluate_consuming_call(node, destination);
  if (is_plain_super(node)) return evaluate_super(node, destination);
  const int32_t window = open_window(node->callee());
  for (const Node* argument : node->args()) push(argument);
  const Operand names = push_keyword_values(node->keywords());
  if (node->callee()->is(Kind::Attribute)) range_ = range_at_name(node->callee(), node->range);
  trace_call_site(node->callee(), window);
  return close_window(window, destination, names);
}

// Returns the operand that names them in a Call.
Operand Compiler::push_keyword_values(Nodes keywords) {
  std::vector<Value> names;
  for (const Node* keyword : keywords) {
    push(keyword->value());
    names.emplace_back(rt::intern(keyword->text));
  }
  return names.empty() ? Operand() : constant(rt::make_tuple(names));
}

int32_t Compiler::open_window(const Node* callee) {
  const int32_t window = top_;
  if (!callee->is(Kind::Attribute)) {
    allocate();
    push(callee);
    return window;
  }
  const eml::Range outer_range = range_;
  Label loaded;
  Operand receiver;
  if (is_plain_super(callee->value())) {
    Label general;
    jump_if_builtin(general, open_window(callee->value()->callee()) + 1, KnownBuiltin::Super, false);
    drop_to(window);
    push_super_arguments();
    range_ = range_at_name(callee, callee->range);
    emit(Opcode::LoadSuper, window, {}, attribute_site(attribute_name(callee->text)));
    jump(loaded);
    bind(general);
    receiver = close_window(window, kAnywhere);
  } else {
    receiver = evaluate(callee->value());
  }
  range_ = range_at_name(callee, callee->range);
  emit(Opcode::LoadMethod, window, receiver, attribute_site(attribute_name(callee->text)));
  bind(loaded);
  range_ = outer_range;
  top_ = window;
  return allocate(2);
}

// For a function that does part of a statement's work.
int32_t Compiler::open_library_window(std::string_view module, std::string_view function) {
  const int32_t window = allocate();
  apply_helper(Helper::ImportAttribute, {constant_name(module), constant_name(function)});
  return window;
}

// `super()` inside a method, where the builtin would find the class and the first argument in the frame.
bool Compiler::is_plain_super(const Node* node) {
  if (!is_call_of(node, KnownBuiltin::Super) || !node->args().empty() || !node->keywords().empty()) return false;
  if ((frame_->kind != ScopeKind::Function && frame_->kind != ScopeKind::Lambda) || code_->positional_count == 0)
    return false;
  const Symbol* cell = resolve("__class__");
  return cell != nullptr && cell == cell->owner->class_cell && !variable(frame_->symbols[0]).is_unbindable;
}

void Compiler::push_super_arguments() {
  const int32_t mark = allocate();
  emit(Opcode::LoadFree, mark, {}, cell_number(resolve("__class__")), 1);
  settle(load(frame_->symbols[0], kAnywhere), mark + 1);
}

Operand Compiler::evaluate_super(const Node* node, int32_t destination) {
  const int32_t window = open_window(node->callee());
  Label general;
  Label end;
  jump_if_builtin(general, window + 1, KnownBuiltin::Super, false);
  push_super_arguments();
  close_window(window, destination);
  jump(end);
  bind(general);
  top_ = window + 2;
  const Operand place = close_window(window, destination);
  bind(end);
  return place;
}

Operand Compiler::close_window(int32_t window, int32_t destination, Operand names) {
  const auto count = static_cast<uint32_t>(top_ - window - 2);
  const Operand place = result(destination, window);
  emit(Opcode::Call, place.index, window, names, count);
  mark_line();
  return place;
}

Operand Compiler::evaluate_spread_call(const Node* node, int32_t destination) {
  const int32_t callee = push(node->callee());
  const Nodes arguments = node->args();
  if (arguments.size() == 1 && arguments[0]->is(Kind::Starred)) {
    push(arguments[0]->value());
  } else {
    settle(evaluate_sequence(arguments, Opcode::MakeTuple, kAnywhere), callee + 1);
  }
  if (node->keywords().size() == 1 && node->keywords()[0]->text.empty()) {
    push(node->keywords()[0]->value());
  } else {
    push_keywords(node->keywords(), callee);
  }
  trace_call_site(node->callee(), callee - 1);
  const Operand value = call_helper(Helper::CallSpread, callee, destination);
  mark_line();
  return value;
}

// Pushes a dict of them, or absent.
void Compiler::push_keywords(Nodes keywords, Operand callee) {
  if (keywords.empty()) {
    push_copy(constant(Value::absent()));
    return;
  }
  const int32_t all = call_helper(Helper::MakeDict, top_).index;
  for (const Node* keyword : keywords) {
    push_copy(all);
    if (!keyword->text.empty()) push_copy(constant_name(keyword->text));
    push(keyword->value());
    if (!keyword->text.empty()) call_helper(Helper::MakeDict, all + 2);
    push_copy(callee);
    top_ = call_helper(Helper::MergeKeywords, all + 1).index;
  }
}

}  // namespace eml::vm
