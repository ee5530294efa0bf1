#include "jit/build/builder.h"

namespace eml::jit {
namespace {

// Past either of these, the rest of the code is left to the interpreter, and its loops to units of their own.
constexpr uint32_t kMostInstructions = 4000;
constexpr size_t kMostGraphBytes = size_t{4} << 20;

// Whether it can be compiled well with no feedback.
bool needs_no_feedback(Opcode opcode) {
  using enum Opcode;
  return opcode <= CheckBound || opcode == Jump || opcode == Loop || opcode == Return || opcode == JumpIfIs ||
         opcode == Mark || opcode == Step;
}

// Machine code holds other counts than the interpreter, so whatever asks for them is left to that.
bool asks_for_counts(const Code& code, const Instruction& instruction) {
  const auto site = static_cast<size_t>(instruction.c);
  switch (instruction.opcode()) {
    case Opcode::LoadGlobal: return code.globals[site].name == EML_NAME("getrefcount");
    case Opcode::GetAttribute:
    case Opcode::LoadMethod: return code.attributes[site].name == EML_NAME("getrefcount");
    default: return false;
  }
}

// The nearest value that both have been refined from.
Node* common_alias(Node* left, Node* right) {
  for (;; left = left->inputs[0]) {
    for (Node* link = right; link != nullptr; link = link->is_alias() ? link->inputs[0] : nullptr) {
      if (link == left) return left;
    }
    if (!left->is_alias()) return nullptr;
  }
}

}  // namespace

bool build_graph(Graph& graph, Unit& unit, Boldness boldness) { return Builder(graph, unit, boldness).build(); }

bool Builder::build() {
  InlineFrame& root = unit_.frames.emplace_back(InlineFrame{.code = unit_.code});
  Context context{&root};
  context_ = &context;
  origin_ = {&root, unit_.entry->target};
  unit_.depend_on(unit_.code->profile->lasts);
  enter_root();
  const bool is_loop = unit_.entry->place == vm::Entry::Place::Loop;
  is_loop ? build_loop(*unit_.entry) : add_edge(unit_.entry->target);
  walk(UINT32_MAX);
  if (has_caught_) check_handlers();
  if (!must_start_again_) graph_.analyze();
  return !must_start_again_;
}

// A call's unit takes over its parameters. Any other takes only the registers that it may change.
void Builder::enter_root() {
  const vm::Entry& entry = *unit_.entry;
  std::vector<bool> region = reachable_from(code(), entry.target, is_compiled_handler);
  for (size_t position = 0; position < region.size() && entry.place == vm::Entry::Place::Loop; ++position)
    region[position] = region[position] && position >= entry.target && position < entry.end;
  choose_kept_globals(region);
  unit_.frames.front().base = static_cast<int32_t>(unit_.globals.size()) + 1;
  path_ = {graph_.make_block(), std::vector<Node*>(slot_of(code().frame_size))};
  graph_.place(path_.block);

  resident_.assign(path_.slots.size(), !unit_.is_call);
  std::fill_n(resident_.begin(), unit_.globals.size(), false);
  resident_[slot_of(-1)] = true;
  for (size_t position = 0; position < region.size() && !unit_.is_call; ++position) {
    if (!region[position]) continue;
    for_each_access(code(), code().instructions[position], [&](int32_t index, Access access) {
      if (access != Access::Reads && index < code().frame_size) resident_[slot_of(index)] = false;
    });
  }
  const int32_t in_use = unit_.is_call ? code().parameter_count() : std::max(entry.saved, entry.receiver + 1);
  for (int32_t index = 0; index < code().frame_size; ++index) {
    if (is_resident(slot_of(index))) continue;
    unit_.taken.push_back(index);
    const bool is_varargs =
        unit_.is_call && code().has(vm::kVarargs) && index == code().positional_count + code().keyword_only_count;
    const TypeSet types = is_varargs ? kTuple : unit_.is_call ? kAnyValue : kAnyType;
    const Place place{frame_address(), kFrameRegisters + index * kWordBytes, kVolatile};
    set_slot(slot_of(index), index < in_use ? load(place, types, Node::kOwned) : absent());
  }
}

// A jump back waits until the rest of its loop has been walked. That is how a loop's first round comes to be apart.
void Builder::add_edge(uint32_t position, const vm::Entry* loop) {
  if (!is_reachable()) return;
  context_->edges.push_back({loop != nullptr ? 2 * loop->end - 1 : 2 * position, position, loop, std::move(path_)});
  path_ = {};
}

void Builder::walk(uint32_t end_order) {
  for (std::vector<Edge>& edges = context_->edges; !edges.empty();) {
    const auto next =
        std::min_element(edges.begin(), edges.end(), [](const Edge& a, const Edge& b) { return a.order < b.order; });
    const auto [order, position, loop] = std::tuple(next->order, next->position, next->loop);
    if (order >= end_order) return;
    std::vector<Path> paths;
    for (Edge& edge : edges) {
      if (edge.order == order) paths.push_back(std::move(edge.path));
    }
    std::erase_if(edges, [order = order](const Edge& edge) { return edge.order == order; });
    origin_ = {context_->frame, position};
    merge(std::move(paths));
    const bool is_outside = is_root() && unit_.entry->place == vm::Entry::Place::Loop &&
                            (position < unit_.entry->target || position >= unit_.entry->end);
    if (is_outside) {
      hand_back();
    } else if (unit_.size > kMostInstructions || graph_.bytes_used() > kMostGraphBytes) {
      leave(Reason::Leave);
    } else if (const vm::Entry* head = loop != nullptr ? loop : loop_at(position, UINT32_MAX)) {
      build_loop(*head);
    } else {
      lower_at(position);
    }
  }
}

bool Builder::is_skipped(uint32_t position) const {
  return boldness_.skips_unreached && !code().profile->instructions[position].reached;
}

void Builder::lower_at(uint32_t position) {
  origin_ = {context_->frame, position};
  if (is_skipped(position) && !needs_no_feedback(instruction().opcode())) return leave(Reason::Unreached);
  if (asks_for_counts(code(), instruction())) return leave(Reason::Leave);
  if (!is_reachable()) return;
  ++unit_.size;
  if (is_root()) unit_.exceptions += feedback().exceptions;
  lower();
  EML_ASSERT(!is_reachable());
}

void Builder::lower() {
  const Opcode opcode = instruction().opcode();
  if (opcode <= Opcode::LoadClosure) return lower_variable();
  if (opcode <= Opcode::MatMul) return lower_arithmetic();
  if (opcode >= Opcode::JumpIfLess && opcode <= Opcode::JumpIfGreaterEqual)
    return lower_comparison(vm::comparison_of(opcode));
  switch (opcode) {
    using enum Opcode;
    case AddItem: return lower_add_item();
    case AddFirst:
    case AddNext:
    case AddLast: return lower_chain();
    case Unary: {
      const auto op = static_cast<rt::UnaryOp>(instruction().d);
      attempt_unary(op, second(), expected_of(1, second()), [&](Node* result) { finish(result); });
      attempt_special(special_name_of(instruction()), {second()}, expected_of(1, second()), Continuation::Write);
      if (is_reachable()) finish(run(EML_RUNS(rt::unary_op), kAnyValue, {graph_.word(instruction().d), second()}));
      return;
    }
    case Compare: return lower_comparison(static_cast<CompareOp>(instruction().d));
    case Jump: return add_edge(origin_.position + static_cast<uint32_t>(instruction().a));
    case Loop: return lower_loop();
    case JumpIfIn: return lower_membership();
    case JumpIfIs:
    case JumpIfTrue:
    case JumpIfBuiltin:
    case JumpIfDict: return lower_condition();
    case RangeStart: return lower_range_start();
    case IterStart: return lower_iter_start();
    case ForNext:
    case ForPair: return lower_next();
    case SumAdd: return lower_sum_add();
    case SumEnd: return lower_sum_end();
    case GetItem: return lower_get_item();
    case SetItem: return lower_set_item();
    case GetSlice: return lower_get_slice();
    case GetAttribute: return lower_get_attribute();
    case SetAttribute: return lower_set_attribute();
    case LoadMethod: return lower_load_method();
    case LoadSuper: return lower_load_super();
    case MakeList:
    case MakeTuple:
    case Join:
    case ListAppend: return lower_display();
    case Helper: return lower_helper();
    case MakeFunction: return lower_make_function();
    case Unpack: return lower_unpack();
    case Format: return lower_format();
    case Call: return lower_call();
    case Return: return lower_return();
    case Raise: return lower_raise();
    case Yield:
    case Delegate: return lower_suspension();
    case Mark:
      store({graph_.pointer(const_cast<uintptr_t*>(&vm::core.current_line)), 0, kVolatile, nullptr, Width::Word},
            graph_.word(2 * int64_t{instruction().c} + 3));
      return finish();
    default: return run_general_step();
  }
}

void Builder::resume(Path path) {
  EML_ASSERT(!is_reachable());
  path_ = std::move(path);
  if (is_reachable()) graph_.place(path_.block);
}

Node* Builder::merge_slot(std::vector<Path>& paths, size_t slot, Block* block) {
  Node* common = paths[0].slots[slot];
  TypeSet types = 0;
  bool is_real = true;
  for (const Path& path : paths) {
    Node* value = path.slots[slot];
    if (value == nullptr) return nullptr;
    if (common != nullptr && common != value) common = common_alias(common, value);
    types |= value->types;
    is_real &= value->form == Form::Real;
  }
  if (common != nullptr && types == common->types) return common;
  if (common == nullptr && is_resident(slot)) return nullptr;
  Node* node = common != nullptr ? graph_.make(Op::Narrow, common->form, types, {common})
                                 : graph_.make(Op::Phi, is_real ? Form::Real : Form::Tagged, types);
  node->block = block;
  (common != nullptr ? block->nodes : block->phis).push_back(node);
  if (common != nullptr) return node;
  node->inputs = graph_.array<Node*>(paths.size());
  node->types = 0;
  for (size_t i = 0; i < paths.size(); ++i) {
    std::swap(path_, paths[i]);
    Node* input = node->inputs[i] = is_real ? path_.slots[slot] : tagged(path_.slots[slot]);
    if (root_of(input)->is(Op::New)) root_of(input)->flags |= Node::kEscaped;
    node->types |= input->types;
    std::swap(path_, paths[i]);
  }
  return node;
}

void Builder::merge(std::vector<Path> paths) {
  // A global stays out of memory if only cold paths have it there.
  for (size_t slot = 0; slot < unit_.globals.size() && paths.size() > 1; ++slot) {
    const auto lacks = [&](const Path& path) { return path.block != nullptr && path.slots[slot] == nullptr; };
    if (std::none_of(paths.begin(), paths.end(), lacks)) continue;
    const bool keeps =
        may_speculate() && !std::all_of(paths.begin(), paths.end(), lacks) &&
        std::none_of(paths.begin(), paths.end(), [&](const Path& path) { return lacks(path) && !path.block->is_cold; });
    for (Path& path : paths) {
      std::swap(path_, path);
      keeps ? take_global(slot, global_types_[slot], Reason::Guard) : flush_global(slot);
      std::swap(path_, path);
    }
  }
  for (const Path& path : paths) {
    if (path.block != nullptr) graph_.place(path.block);
  }
  std::erase_if(paths, [](const Path& path) { return path.block == nullptr; });
  if (paths.size() <= 1) return resume(paths.empty() ? Path{nullptr, path_.slots} : std::move(paths[0]));

  Path merged{graph_.make_block(), std::vector<Node*>(paths[0].slots.size()), paths[0].state};
  for (size_t slot = 0; slot < merged.slots.size(); ++slot) merged.slots[slot] = merge_slot(paths, slot, merged.block);
  if (!merged.block->phis.empty()) merged.state = nullptr;
  merged.block->is_cold = true;
  for (Path& path : paths) {
    if (path.state != merged.state) merged.state = nullptr;
    merged.block->is_cold &= path.block->is_cold;
    graph_.link(path.block, merged.block);
    path_ = std::move(path);
    end_block(Op::Jump);
  }
  resume(std::move(merged));
}

Node* Builder::read(int32_t operand) {
  if (operand < 0) return constant(code().constants[operand]);
  if (!is_reachable() && slot_of(operand) >= path_.slots.size()) return absent();
  Node*& value = path_.slots[slot_of(operand)];
  if (value == nullptr)
    value = load({frame_address(), kFrameRegisters + operand * kWordBytes, 0}, kAnyType, Node::kStable);
  return value;
}

Node* Builder::function() {
  if (!is_reachable()) return absent();
  Node*& value = path_.slots[slot_of(-1)];
  if (value == nullptr)
    value = load({frame_address(), offsetof(vm::Frame, function), 0, nullptr, Width::Object}, kFunction, Node::kStable);
  return value;
}

TypeSet Builder::expected(TypeSet seen, const Node* value) {
  const TypeSet types = value->types & kAnyValue;
  if ((seen & types) != 0) return seen & types;
  return (types & kOtherObject) == 0 || types == kOtherObject ? types : 0;
}

Node* Builder::moved(Node* value) {
  if (is_reachable()) moved_.push_back(root_of(value));
  return value;
}

void Builder::drop(Node* value) {
  if (!is_reachable() || value == nullptr) return;
  if (const auto found = std::find(moved_.begin(), moved_.end(), root_of(value)); found != moved_.end()) {
    moved_.erase(found);
  } else if ((value->types & kHolders) != 0 && !root_of(value)->is_fixed()) {
    dropped_.push_back(root_of(value));
  }
}

void Builder::replace_fresh(const Node* fresh, Node* version) {
  for (size_t slot = 0; slot < path_.slots.size(); ++slot) {
    if (path_.slots[slot] != nullptr && root_of(path_.slots[slot]) == fresh) set_slot(slot, version);
  }
}

void Builder::write(int32_t index, Node* value) {
  if (!is_reachable()) return;
  drop(path_.slots[slot_of(index)]);
  set_slot(slot_of(index), value);
}

void Builder::consume() {
  for_each_access(code(), instruction(), [&](int32_t index, Access access) {
    if (access == Access::Consumes) write(index, absent());
  });
}

void Builder::finish_at(uint32_t position) {
  if (is_reachable() && (has_called_ || !dropped_.empty())) {
    Node* settle = graph_.make(Op::Settle, Form::Nothing, 0, dropped_);
    settle->state = state_at({context_->frame, position});
    settle->flags = has_called_ ? Node::kAfterCall : 0;
    append(settle);
  }
  has_called_ = false;
  dropped_.clear();
  moved_.clear();
  add_edge(position);
}

void Builder::finish(Node* result) {
  consume();
  write(instruction().a, result);
  finish();
}

void Builder::conclude(bool outcome) {
  if (!can_jump(instruction())) return finish(constant(Value::boolean(outcome)));
  consume();
  finish_at(origin_.position +
            static_cast<uint32_t>(outcome != instruction().has(Instruction::kNegate) ? instruction().a : 1));
}

void Builder::conclude(const Question& question) {
  if (!can_jump(instruction())) return finish(answer(question));
  const auto is_unreached = [&](bool outcome) {
    const uint32_t target =
        origin_.position +
        static_cast<uint32_t>(outcome != instruction().has(Instruction::kNegate) ? instruction().a : 1);
    return is_skipped(target) && !needs_no_feedback(code().instructions[target].opcode()) && feedback().reached;
  };
  for (const bool outcome : {true, false}) {
    if (has_called_ || !is_unreached(!outcome) || is_unreached(outcome)) continue;
    guard(outcome ? question : !question, Reason::Unreached);
    return conclude(outcome);
  }
  // The way that falls through is placed first.
  const bool falls_if = instruction().has(Instruction::kNegate);
  const bool has_called = has_called_;
  Path otherwise;
  branch(falls_if ? question : !question, otherwise);
  conclude(falls_if);
  path_ = std::move(otherwise);
  has_called_ = has_called;
  conclude(!falls_if);
}

void Builder::attempt(bool is_last, FunctionRef<void()> body) {
  if (!is_reachable()) return;
  std::vector<Path> misses;
  std::vector<Path>* const outer = misses_;
  const bool leaves = is_last && may_speculate();
  if (!leaves) misses_ = &misses;
  body();
  // An attempt that cannot be made after all hands on its path.
  if (is_reachable()) {
    misses.push_back(path_);
    path_.block = nullptr;
  } else if (is_last && !leaves) {
    for (const Path& path : misses) path.block->is_cold = true;
  }
  misses_ = outer;
  merge(std::move(misses));
}

void Builder::for_types(TypeSet expected, TypeSet handled, FunctionRef<void(TypeSet)> body) {
  if ((expected & kFloats) != 0 && (handled & kFloat) != 0) handled |= kHeapFloat;
  for (TypeSet left = expected & handled; left != 0;) {
    const TypeSet type = (left & (0 - left) & kFloats) != 0 ? left & kFloats : left & (0 - left);
    left &= ~type;
    attempt(left == 0 && is_within(expected, handled), [&] { body(type); });
  }
}

}  // namespace eml::jit
