#include "jit/build/nodes.h"

namespace eml::jit {

Question is_same(Node* left, Node* right) {
  if (left->is_constant()) std::swap(left, right);
  if (right->is_constant() && (right->types == kNone || right->types == kAbsent)) return has_types(left, right->types);
  return {Test::Same, left, right, right->is_constant() ? right->immediate : 0};
}

Question holds(Node* object, int32_t offset, const void* pointer, Regions region) {
  return {Test::Holds, object, nullptr, reinterpret_cast<int64_t>(pointer), false, offset, Width::Word, region};
}

Question has_flag(Node* object, uint8_t flag, Regions region) {
  return {Test::HasFlag, object, nullptr, flag, false, kFlags, Width::Byte, region};
}

Node* NodeEmitter::kept(Ref value) { return constant(unit_.kept.emplace_back(std::move(value))); }

void NodeEmitter::set_slot(size_t slot, Node* value) {
  if (!is_reachable()) return;
  EML_ASSERT(!is_resident(slot));
  path_.slots[slot] = value;
  path_.state = nullptr;
}

State* NodeEmitter::state_at(Origin at) {
  if (path_.state != nullptr && path_.state->at.frame == at.frame && path_.state->at.position == at.position)
    return path_.state;
  bindings_.clear();
  for (size_t slot = 0; slot < path_.slots.size(); ++slot) {
    Node* value = path_.slots[slot];
    const bool is_unbound = value != nullptr && value->types == kAbsent && slot >= unit_.globals.size();
    if (!is_unbound && !is_resident(slot) && (value != nullptr || slot >= unit_.globals.size()))
      bindings_.push_back({static_cast<int32_t>(slot), value != nullptr ? root_of(value) : nullptr});
  }
  path_.state = graph_.array<State>(1).data();
  *path_.state = {at, graph_.copy(bindings_)};
  return path_.state;
}

Node* NodeEmitter::append(Node* node) {
  if (!is_reachable()) return node;
  if (Node* simpler = simplify(graph_, node)) return simpler;
  node->block = path_.block;
  node->origin = origin_;
  path_.block->nodes.push_back(node);
  if (node->is_terminator()) graph_.place(path_.block);
  if (node->is(Op::Settle) || node->is(Op::Narrow) || node->has_test() || node->is(Op::Load)) return node;
  for (Node* input : node->is(Op::Return) ? node->inputs.first(1) : node->inputs) {
    if (root_of(input)->is(Op::New)) root_of(input)->flags |= Node::kEscaped;
  }
  return node;
}

Node* NodeEmitter::emit(Op op, Form form, TypeSet types, std::initializer_list<Node*> inputs, int64_t immediate) {
  Node* node = graph_.make(op, form, form == Form::Real ? kFloats : types, inputs);
  node->immediate = immediate;
  return append(node);
}

Node* NodeEmitter::emit_checked(Op op, TypeSet types, std::initializer_list<Node*> inputs, Reason reason,
                                int64_t immediate) {
  Node* node = graph_.make(op, types != 0 ? Form::Tagged : Form::Nothing, types, inputs);
  node->immediate = immediate;
  node->state = state();
  node->reason = reason;
  return append(node);
}

Node* NodeEmitter::tagged(Node* value) {
  if (value->form != Form::Real) return value;
  return emit_checked(Op::Box, origin_.frame->code->profile->has_heap_floats ? kFloats : kFloat, {value},
                      Reason::HeapFloat);
}

Node* NodeEmitter::narrowed(Node* value, TypeSet types) {
  return emit(Op::Narrow, value->form, value->types & types, {value});
}

void NodeEmitter::end_block(Op op, std::span<Node* const> inputs) {
  append(graph_.make(op, Form::Nothing, 0, inputs));
  path_.block = nullptr;
}

void NodeEmitter::leave(Reason reason) {
  if (!is_reachable()) return;
  path_.block->is_cold |= path_.block->index != 0 && reason != Reason::Leave;
  emit_checked(Op::Exit, 0, {}, reason);
  path_.block = nullptr;
}

Node* NodeEmitter::load(const Place& place, TypeSet types, uint8_t flags) {
  const Form form = place.width == Width::Word ? Form::Word : Form::Tagged;
  const bool is_indexed = place.index != nullptr && !place.index->is_constant();
  Node* node = is_indexed ? graph_.make(Op::Load, form, types, {place.base, place.index})
                          : graph_.make(Op::Load, form, types, {place.base});
  const int64_t index = place.index != nullptr && !is_indexed ? place.index->value().as_small() : 0;
  node->offset = place.offset + static_cast<int32_t>(index * (place.width == Width::Byte ? 1 : kWordBytes));
  node->width = place.width;
  node->region = place.region;
  node->flags = flags;
  // Nothing tells a later pass which versions of a fresh object an index could mean.
  if (is_indexed && place.region != 0 && root_of(place.base)->is(Op::New)) root_of(place.base)->flags |= Node::kEscaped;
  return append(node);
}

Node* NodeEmitter::load_count(Node* object, int32_t offset, Regions region) {
  return load({object, offset, region, nullptr, Width::Count}, kSmall);
}

Node* NodeEmitter::load_word(Node* object, int32_t offset, Regions region) {
  return load({object, offset, region, nullptr, Width::Word}, 0);
}

Node* NodeEmitter::store(const Place& place, Node* value, Op op) {
  const Form form = op == Op::Exchange ? Form::Tagged : Form::Nothing;
  const TypeSet types = op == Op::Exchange ? kAnyType : 0;
  const bool is_indexed = place.index != nullptr && !place.index->is_constant();
  Node* node = is_indexed ? graph_.make(op, form, types, {place.base, place.index, value})
                          : graph_.make(op, form, types, {place.base, value});
  const int64_t index = place.index != nullptr && !is_indexed ? place.index->value().as_small() : 0;
  node->offset = place.offset + static_cast<int32_t>(index * (place.width == Width::Byte ? 1 : kWordBytes));
  node->width = place.width;
  node->region = place.region;
  return append(node);
}

Node* NodeEmitter::make_test(Op op, const Question& question) {
  Node* node = question.right != nullptr ? graph_.make(op, Form::Nothing, 0, {question.left, question.right})
                                         : graph_.make(op, Form::Nothing, 0, {question.left});
  node->test = question.test;
  node->immediate = question.immediate;
  node->offset = question.offset;
  node->width = question.width;
  node->region = question.region;
  node->flags = question.negated ? Node::kNegated : 0;
  return node;
}

// Makes a Guard or a Narrow stand for the left operand where the answer is yes.
Node* NodeEmitter::narrow_by(const Question& question, Node* node) {
  node->form = question.left->form;
  node->types = question.left->types;
  if (question.test == Test::Types)
    node->types &= static_cast<TypeSet>(question.negated ? ~question.immediate : question.immediate);
  if (question.test == Test::Same && !question.negated && node->form == Form::Tagged)
    node->types &= types_ever(question.right->types);
  append(node);
  const bool is_repeat = question.test == Test::Holds && question.left->is_alias() &&
                         reinterpret_cast<int64_t>(known_word(question.left, question.offset)) == question.immediate;
  const bool tells_more = !is_repeat && !question.negated &&
                          (question.test == Test::Holds || (question.test == Test::Same && question.immediate != 0));
  if (tells_more || node->types != question.left->types) refine(node);
  return node;
}

void NodeEmitter::refine(Node* alias) {
  const Node* root = root_of(alias);
  if (root->is_fixed() || !is_reachable()) return;
  for (Node*& slot : path_.slots) {
    if (slot != nullptr && root_of(slot) == root && is_within(alias->types, slot->types)) slot = alias;
  }
}

namespace {

// Where the left operand is not tagged, only its types can be asked about.
std::optional<bool> decide_for_real(const Question& question) {
  if (question.left->form != Form::Real || question.test != Test::Types) return {};
  // Whoever asks for floats on the heap among other objects may read a header, which an unboxed float does not have.
  const auto wanted = static_cast<TypeSet>(question.immediate);
  return ((wanted & kFloat) != 0 || wanted == kHeapFloat) != question.negated;
}

}  // namespace

Node* NodeEmitter::guard(const Question& question, Reason reason) {
  Node* node = make_test(Op::Guard, question);
  const std::optional<bool> of_real = decide_for_real(question);
  const std::optional<bool> outcome = !is_reachable() ? true : of_real ? of_real : decide(node);
  if (outcome == false) leave(reason);
  if (outcome) return question.left;
  node->state = state();
  node->reason = reason;
  return narrow_by(question, node);
}

Node* NodeEmitter::note(const Question& question) {
  Node* narrow = make_test(Op::Narrow, question);
  narrow->inputs = narrow->inputs.first(1);
  narrow->region = 0;
  return narrow_by(question, narrow);
}

Node* NodeEmitter::branch(const Question& question, Path& otherwise) {
  Node* node = make_test(Op::Branch, question);
  const std::optional<bool> of_real = decide_for_real(question);
  const std::optional<bool> outcome = !is_reachable() ? true : of_real ? of_real : decide(node);
  otherwise = path_;
  if (outcome) {
    (*outcome ? otherwise : path_).block = nullptr;
    return question.left;
  }
  append(node);
  Block* const before = path_.block;
  graph_.link(before, graph_.make_block());
  graph_.link(before, graph_.make_block());
  const auto enter = [&](size_t which, const Question& holding) {
    path_.block = before->successors[which];
    return note(holding);
  };
  enter(1, !question);
  std::swap(path_, otherwise);
  graph_.place(before->successors[0]);
  return enter(0, question);
}

Node* NodeEmitter::check(const Question& question) {
  if (misses_ == nullptr) return guard(question);
  Path otherwise;
  Node* value = branch(question, otherwise);
  if (otherwise.block != nullptr) misses_->push_back(std::move(otherwise));
  return value;
}

void NodeEmitter::miss() {
  if (misses_ == nullptr) return leave(Reason::Guard);
  if (is_reachable()) misses_->push_back(path_);
  path_.block = nullptr;
}

Node* NodeEmitter::answer(const Question& question) {
  if (const std::optional<bool> outcome = decide_for_real(question)) return constant(Value::boolean(*outcome));
  Node* node = make_test(Op::Test, question);
  node->form = Form::Tagged;
  node->types = kBool;
  return append(node);
}

std::optional<Value> NodeEmitter::known_value(Node* value) {
  for (; value->is_alias(); value = value->inputs[0]) {
    if (value->test == Test::Same && !value->has(Node::kNegated) && value->immediate != 0 &&
        value->form == Form::Tagged)
      return value->value();
  }
  return value->is_constant() && value->form == Form::Tagged ? std::optional(value->value()) : std::nullopt;
}

// It may have changed since.
const void* NodeEmitter::known_word(Node* value, int32_t offset) {
  for (; value->is_alias(); value = value->inputs[0]) {
    if (value->test == Test::Holds && !value->has(Node::kNegated) && value->offset == offset)
      return reinterpret_cast<const void*>(value->immediate);
  }
  const auto word = static_cast<size_t>(offset / kWordBytes);
  if (value->is(Op::New) && word < value->recipe->image.size())
    return reinterpret_cast<const void*>(value->recipe->image[word]);
  if (!value->is_constant() || !value->may_be_counted()) return nullptr;
  return reinterpret_cast<const void* const*>(value->value().object())[word];
}

Node* NodeEmitter::make_call(const Routine* routine, TypeSet types, std::span<Node* const> inputs) {
  Node* node = graph_.make(Op::Call, Form::Tagged, types, inputs);
  node->routine = routine;
  for (Node*& input : node->inputs) input = tagged(input);
  return node;
}

Node* NodeEmitter::call(const Routine* routine, TypeSet types, std::initializer_list<Node*> inputs) {
  return append(make_call(routine, types, {inputs.begin(), inputs.size()}));
}

Node* NodeEmitter::call_or_leave(const Routine* routine, TypeSet types, std::span<Node* const> inputs,
                                 uint32_t consumed) {
  Node* node = make_call(routine, types, inputs);
  node->consumed = consumed;
  node->state = state();
  return append(node);
}

Node* NodeEmitter::make_new(Recipe recipe, std::vector<Node*> parts, Node* owner) {
  const auto count = static_cast<int64_t>(parts.size());
  for (Node*& part : parts) part = tagged(part);
  if (owner != nullptr && !root_of(owner)->is_fixed()) parts.push_back(owner);
  Node* node = graph_.make(Op::New, Form::Tagged, recipe.types, parts);
  node->recipe = &unit_.recipes.emplace_back(std::move(recipe));
  node->immediate = count;
  node->state = state();
  node->reason = Reason::Leave;
  return append(node);
}

}  // namespace eml::jit
