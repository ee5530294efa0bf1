// Calls, and the builtins that have instructions of their own.
#include <algorithm>

#include "analysis/signature.h"
#include "vm/compiler/compiler.h"

namespace eml::vm {
namespace {

constexpr size_t kMostInWindow = 120;

struct BuiltinInstruction {
  std::string_view name;
  size_t argument_count;
  Opcode opcode;
  UnaryOp unary = UnaryOp::Negative;
};

constexpr BuiltinInstruction kBuiltinInstructions[] = {
    {"len", 1, Opcode::Len},
    {"int", 1, Opcode::ToInt},
    {"float", 1, Opcode::ToFloat},
    {"str", 1, Opcode::ToStr},
    {"ord", 1, Opcode::Ord},
    {"abs", 1, Opcode::Unary, UnaryOp::Absolute},
    {"isinstance", 2, Opcode::IsInstance},
};

bool needs_spreading(const Node* call) {
  return call->args().size() + call->keywords().size() > kMostInWindow || unpacks(call);
}

}  // namespace

Operand Compiler::evaluate_call(const Node* node, int32_t destination) {
  if (needs_spreading(node)) return evaluate_spread_call(node, destination);
  if (Operand value;
      node->callee()->is(Kind::Name) && node->keywords().empty() && evaluate_builtin_call(node, destination, value))
    return value;
  const int32_t window = top_;
  open_window(node->callee());
  if (is_plain_super(node)) push_super_arguments();
  for (const Node* argument : node->args()) push(argument);
  std::vector<Value> names;
  for (const Node* keyword : node->keywords()) {
    push(keyword->value());
    names.emplace_back(rt::intern(keyword->text));
  }
  if (node->callee()->is(Kind::Attribute)) offset_ = std::max(offset_, node->callee()->name_at);
  trace_call_site(node->callee(), window);
  return close_window(window, destination, names.empty() ? Operand() : constant(rt::make_tuple(names)));
}

bool Compiler::evaluate_builtin_call(const Node* node, int32_t destination, Operand& value) {
  const Node* callee = node->callee();
  const Nodes arguments = node->args();
  if (arguments.size() == 1 && arguments[0]->is(Kind::GeneratorExp) && module_.variables.is_inlined(arguments[0])) {
    value = consume_generator(node, destination);
    return true;
  }
  for (const BuiltinInstruction& builtin : kBuiltinInstructions) {
    if (arguments.size() != builtin.argument_count || !is_builtin(callee, builtin.name)) continue;
    value = operation(builtin.opcode, arguments[0], arguments.size() == 2 ? arguments[1] : nullptr, destination,
                      static_cast<uint32_t>(builtin.unary));
    return true;
  }
  if (arguments.size() < 2 || !(is_builtin(callee, "min") || is_builtin(callee, "max"))) return false;
  const int32_t mark = top_;
  std::vector<Operand> candidates;
  for (const Node* argument : arguments) candidates.push_back(evaluate(argument));
  const int32_t best = arguments.size() > 2 ? allocate() : kNoRegister;
  value = candidates[0];
  for (size_t i = 1; i < candidates.size(); ++i) {
    const Operand place = i + 1 == candidates.size() ? result(destination, mark) : Operand(best, true);
    emit(callee->text == "min" ? Opcode::Min : Opcode::Max, place.index, value, candidates[i]);
    value = place;
  }
  return true;
}

Operand Compiler::consume_generator(const Node* node, int32_t destination) {
  const std::string_view consumer = node->callee()->text;
  const Node* generator = node->args()[0];
  const int32_t mark = top_;
  if (consumer == "sum") return evaluate_sum(node, destination);
  if (consumer == "any" || consumer == "all") return evaluate_any_or_all(generator, consumer == "any");
  if (consumer == "list" || consumer == "set")
    return evaluate_comprehension(generator, consumer == "set" ? Kind::SetComp : Kind::ListComp);
  open_window(node->callee());
  evaluate_comprehension(generator, Kind::ListComp);
  return close_window(mark, destination);
}

void Compiler::open_window(const Node* callee) {
  const int32_t window = top_;
  if (!callee->is(Kind::Attribute)) {
    allocate();
    push(callee);
    return;
  }
  const bool through_super = is_plain_super(callee->value());
  Operand receiver;
  if (through_super) {
    push_super_arguments();
  } else {
    receiver = evaluate(callee->value());
  }
  const uint32_t outer_offset = std::exchange(offset_, std::max(offset_, callee->name_at));
  emit(through_super ? Opcode::LoadSuper : Opcode::LoadMethod, window, receiver,
       attribute_site(attribute_name(callee->text)));
  offset_ = outer_offset;
  top_ = window;
  allocate(2);
}

// `super()` inside a method, which stands for `super(__class__, self)`.
bool Compiler::is_plain_super(const Node* node) {
  if (!node->is(Kind::Call) || !node->args().empty() || !node->keywords().empty()) return false;
  if (!node->callee()->is(Kind::Name) || node->callee()->text != "super") return false;
  const Symbol* function = resolve("super");
  const Symbol* cell = resolve("__class__");
  return !function->is_bound && cell != nullptr && cell == cell->owner->class_cell && code_->positional_count > 0 &&
         frame_->kind != ScopeKind::Class;
}

void Compiler::push_super_arguments() {
  const int32_t mark = top_;
  settle(load(resolve("__class__"), kAnywhere), mark);
  settle(frame_->kind == ScopeKind::Comprehension ? Operand(0) : load(frame_->symbols[0], kAnywhere), mark + 1);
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
