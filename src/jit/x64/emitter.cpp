#include "jit/x64/emitter.h"

#include "jit/support/executable.h"
#include "jit/x64/backend.h"
#include "vm/interpreter/core.h"

namespace eml::jit::x64 {

Emitter::Emitter(Graph& graph, Unit& unit, bool fails_guards)
    : graph_(graph), unit_(unit), fails_guards_(fails_guards), allocation_(allocate_registers(graph)) {}

int32_t Emitter::HomeOf::operator()(const Node* value) const {
  const int32_t slot = emitter.allocation_.placements[value->id].slot;
  return slot >= 0 ? emitter.first_slot_ + slot : -1;
}

bool Emitter::run() {
  lay_out();
  emit_prologue();
  const size_t start = a_.offset();
  a_.compute(Arithmetic::Subtract, Rsp, unit_.stack_bytes);
  if (!unit_.has_work_area_after_frame()) {
    a_.move(Rax, absolute(&rt::state.stack_top));
    a_.store(at(Rsp, kWorkAreaWord * int64_t{kWordBytes}), Rax);
    a_.store(at(Rsp, kFrameWord * int64_t{kWordBytes}), kFrame);
  }
  if (!unit_.is_call) a_.store(at(kFrame, offsetof(vm::Frame, position)), Rsp);
  for (size_t i = 0; i < order_.size(); ++i) {
    next_block_ = i + 1 < order_.size() ? order_[i + 1] : nullptr;
    emit_block(order_[i]);
  }
  unit_.machine_code = make_executable(a_.size(), [&](uint8_t* memory) { a_.copy_to(memory); });
  unit_.start = unit_.machine_code.data() + start;
  return !unit_.machine_code.empty();
}

void Emitter::lay_out() {
  size_t most_gathered = 0;
  for (const Block* block : graph_.blocks) {
    labels_.push_back(a_.new_label());
    for (const Node* node : block->nodes) {
      if (makes_call(node) && !node->is(Op::CallFunction)) most_gathered = std::max(most_gathered, node->inputs.size());
    }
  }
  for (const bool cold : {false, true}) {
    for (const Block* block : graph_.blocks) {
      if (block->is_cold == cold && (block->index == 0 || destination(block) == block)) order_.push_back(block);
    }
  }
  ends_linked_.resize(graph_.blocks.size());
  first_slot_ = unit_.has_work_area_after_frame() ? 0 : kFrameWord + 1;
  array_offset_ = (first_slot_ + allocation_.slot_count) * kWordBytes;
  unit_.stack_bytes = (array_offset_ + static_cast<int32_t>(most_gathered) * kWordBytes) | kWordBytes;
}

// Whatever is amiss, the interpreter sees to it.
void Emitter::emit_prologue() {
  if (unit_.entry->place == vm::Entry::Place::Resume && unit_.inline_depth != 0) {
    const Label refused = a_.new_label();
    a_.move(Rax, absolute(&rt::state.stack_top));
    a_.compute(Arithmetic::Add, Rax, unit_.work_bytes);
    a_.compare(Rax, absolute(&rt::state.stack_end));
    a_.jump_if(Condition::AboveEqual, refused);
    a_.compare(absolute(&rt::state.calls_left), unit_.inline_depth);
    a_.jump_if(Condition::Less, refused);
    aside(refused, [&] {
      a_.move(Rax, static_cast<int64_t>(Value::none().bits()));
      a_.move(Rdx, reinterpret_cast<int64_t>(&unit_.code->instructions[unit_.entry->target]));
      a_.ret();
    });
  }
  if (!unit_.is_call) return;
  a_.load_address(Rax, in_work_area(unit_.work_bytes, Rax));
  a_.compare(Rax, absolute(&rt::state.stack_limit));
  a_.jump_if(Condition::AboveEqual, stubs().interpret);
  a_.compare(absolute(&rt::state.calls_left), unit_.inline_depth);
  a_.jump_if(Condition::LessEqual, stubs().interpret);
  a_.compare(Rsp, absolute(&vm::core.thread.native_stack_limit));
  a_.jump_if(Condition::BelowEqual, stubs().interpret);
}

// Past the blocks that would only jump.
const Block* Emitter::destination(const Block* block) const {
  while (block->nodes.size() == 1 && block->nodes[0]->is(Op::Jump) && block->phis.empty() && !block->is_header() &&
         allocation_.placements[block->nodes[0]->id].before.empty())
    block = block->successors[0];
  return block;
}

void Emitter::go_to(const Block* block) {
  if (destination(block) != next_block_) a_.jump(labels_[destination(block)->index]);
}

void Emitter::emit_block(const Block* block) {
  const auto has_inner = [&](const Loop& loop) { return loop.outer == block->loop; };
  if (block->is_header() && std::none_of(graph_.loops.begin(), graph_.loops.end(), has_inner)) a_.align(16);
  a_.bind(labels_[block->index]);
  is_linked_ = !unit_.is_call;
  for (const Block* above = block->dominator; above != nullptr && !is_linked_; above = above->dominator)
    is_linked_ = ends_linked_[above->index];
  for (const Node* phi : block->phis) spill(phi);
  for (const Node* node : block->nodes) {
    node_ = node;
    exit_.reset();
    emit_transfers();
    emit_node();
    spill(node);
  }
  ends_linked_[block->index] = is_linked_;
}

void Emitter::emit_branch() {
  const Block* yes = destination(node_->block->successors[0]);
  const Block* no = destination(node_->block->successors[1]);
  const bool jumps_if = no == next_block_ || (yes != next_block_ && !yes->is_cold);
  jump_if(jumps_if, labels_[(jumps_if ? yes : no)->index]);
  go_to(jumps_if ? no : yes);
}

void Emitter::emit_node() {
  switch (node_->op) {
    case Op::Guard: return emit_guard();
    case Op::Test: return emit_test();
    case Op::Call: return emit_call();
    case Op::CallFunction: return emit_call_function();
    case Op::Settle:
      a_.compare(at(kFrame, offsetof(vm::Frame, native_site)), 0);
      return a_.jump_if(Condition::Equal, exit_to(make_site(Site::Kind::AfterCall)));
    case Op::Jump: return go_to(node_->block->successors[0]);
    case Op::Branch: return emit_branch();
    case Op::Exit:
      a_.move(Rcx, reinterpret_cast<int64_t>(
                       make_site(node_->reason == Reason::Raise ? Site::Kind::Call : Site::Kind::Check)));
      return a_.jump(stubs().exit);
    case Op::Return: return emit_return();
    case Op::Index: return emit_index();
    default: return node_->op <= Op::Unbox ? emit_number() : emit_object_operation();
  }
}

Gp Emitter::gp(size_t index) const {
  EML_ASSERT(placement().uses[index] != kAtHome && placement().uses[index] < kFirstVector);
  return static_cast<Gp>(placement().uses[index]);
}

Xmm Emitter::xmm(size_t index) const {
  EML_ASSERT(placement().uses[index] >= kFirstVector);
  return static_cast<Xmm>(placement().uses[index] - kFirstVector);
}

Gp Emitter::gp(size_t index, Gp scratch) {
  if (placement().uses[index] != kAtHome) return gp(index);
  emit_move({static_cast<int32_t>(scratch), location_of(input(index), kAtHome), input(index)});
  return scratch;
}

Operand Emitter::operand(size_t index) {
  const int32_t location = location_of(input(index), placement().uses[index]);
  if (location != kFromConstant) return place_of(location, input(index)->form == Form::Real);
  EML_ASSERT(input(index)->is_constant());
  return a_.constant(static_cast<uint64_t>(input(index)->immediate));
}

std::optional<int32_t> Emitter::immediate(size_t index) const {
  if (!input(index)->is_constant() || !fits_32_bits(input(index)->immediate)) return {};
  return static_cast<int32_t>(input(index)->immediate);
}

void Emitter::compute(Arithmetic op, Gp to, size_t index) {
  const std::optional<int32_t> number = immediate(index);
  number ? a_.compute(op, to, *number) : a_.compute(op, to, operand(index));
}

void Emitter::store_bits(const Operand& to, int64_t bits, Gp scratch) {
  if (fits_32_bits(bits)) return a_.store(to, static_cast<int32_t>(bits));
  a_.move(scratch, bits);
  a_.store(to, scratch);
}

void Emitter::store_input(const Operand& to, size_t index, Gp scratch) {
  input(index)->is_constant() ? store_bits(to, input(index)->immediate, scratch) : a_.store(to, gp(index, scratch));
}

void Emitter::load_fixed(Gp to, const Node* value) {
  if (value->is_constant()) return a_.move(to, value->immediate);
  value->immediate == kRootFrame ? a_.move(to, kFrame) : a_.load_address(to, in_work_area(value->immediate, to));
}

int32_t Emitter::location_of(const Node* value, Register r) const {
  if (r != kAtHome) return r;
  if (value->is_fixed()) return kFromConstant;
  EML_ASSERT(allocation_.placements[value->id].slot >= 0);
  return kRegisterCount + allocation_.placements[value->id].slot;
}

Operand Emitter::place_of(int32_t location, bool is_real) const {
  if (location >= kRegisterCount) return slot_memory(location - kRegisterCount);
  return is_real ? Operand(static_cast<Xmm>(location - kFirstVector)) : Operand(static_cast<Gp>(location));
}

// To a stack slot it may need rcx.
void Emitter::emit_move(const Move& move) {
  const bool is_real = move.value->form == Form::Real;
  if (move.to >= kRegisterCount) {
    const Operand to = place_of(move.to, false);
    if (move.from == kFromConstant) return store_bits(to, move.value->immediate, Rcx);
    if (move.from >= kRegisterCount) {
      a_.move(Rcx, place_of(move.from, false));
      return a_.store(to, Rcx);
    }
    return is_real ? a_.store(to, static_cast<Xmm>(move.from - kFirstVector))
                   : a_.store(to, static_cast<Gp>(move.from));
  }
  if (is_real) {
    const Operand from = move.from == kFromConstant ? a_.constant(static_cast<uint64_t>(move.value->immediate))
                                                    : place_of(move.from, true);
    return a_.vector(Vector::Move, static_cast<Xmm>(move.to - kFirstVector), from);
  }
  const auto to = static_cast<Gp>(move.to);
  move.from == kFromConstant ? load_fixed(to, move.value) : a_.move(to, place_of(move.from, false));
}

// As if all at once. A cycle is broken through rax or xmm0.
void Emitter::emit_moves(std::vector<Move>& moves) {
  std::erase_if(moves, [](const Move& move) { return move.to == move.from; });
  while (!moves.empty()) {
    const auto ready = std::find_if(moves.begin(), moves.end(), [&](const Move& move) {
      return std::none_of(moves.begin(), moves.end(), [&](const Move& other) { return other.from == move.to; });
    });
    if (ready != moves.end()) {
      emit_move(*ready);
      moves.erase(ready);
      continue;
    }
    const Move stuck = moves.front();
    const int32_t spare = stuck.value->form == Form::Real ? kFirstVector : 0;
    emit_move({spare, stuck.from, stuck.value});
    for (Move& move : moves) {
      if (move.from == stuck.from) move.from = spare;
    }
  }
}

void Emitter::emit_transfers() {
  for (const Transfer& transfer : placement().before) {
    moves_.push_back({transfer.to != kAtHome ? transfer.to : location_of(transfer.phi, kAtHome),
                      location_of(transfer.value, transfer.from), transfer.value});
  }
  emit_moves(moves_);
}

void Emitter::spill(const Node* value) {
  const Placement& placed = allocation_.placements[value->id];
  if (placed.slot >= 0 && placed.result != kAtHome) emit_move({kRegisterCount + placed.slot, placed.result, value});
}

Operand Emitter::absolute(const volatile void* address, Gp scratch) {
  constexpr int64_t kRoomForOffsets = 1 << 20;
  const int64_t distance = reinterpret_cast<int64_t>(address) - reinterpret_cast<int64_t>(&rt::state);
  if (fits_32_bits(std::abs(distance) + kRoomForOffsets)) return at(kState, distance);
  a_.move(scratch, reinterpret_cast<int64_t>(address));
  return at(scratch);
}

Operand Emitter::in_work_area(int64_t offset, Gp scratch) {
  if (unit_.has_work_area_after_frame())
    return at(kFrame, kFrameRegisters + int64_t{unit_.code->frame_size} * kWordBytes + offset);
  a_.move(scratch, at(Rsp, kWorkAreaWord * int64_t{kWordBytes}));
  return at(scratch, offset);
}

Site* Emitter::make_site(Site::Kind kind) {
  return sites_.add(node_, kind, placement().uses.subspan(node_->inputs.size()));
}

Label Emitter::exit_to(const Site* site) {
  const Label label = a_.new_label();
  const Assembler::Section before = a_.switch_to(Assembler::Section::Exits);
  a_.bind(label);
  a_.move(Rcx, reinterpret_cast<int64_t>(site));
  a_.jump(stubs().exit);
  a_.switch_to(before);
  return label;
}

Label Emitter::exit() {
  if (!exit_) exit_ = exit_to(make_site(Site::Kind::Check));
  return *exit_;
}

void Emitter::aside(Label start, FunctionRef<void()> body) {
  [[maybe_unused]] const Assembler::Section before = a_.switch_to(Assembler::Section::Aside);
  EML_ASSERT(before == Assembler::Section::Main);
  a_.bind(start);
  body();
  a_.switch_to(Assembler::Section::Main);
}

void Emitter::detour(Condition condition, FunctionRef<void()> body) {
  const Label start = a_.new_label();
  const Label back = a_.new_label();
  a_.jump_if(condition, start);
  a_.bind(back);
  aside(start, [&] {
    body();
    a_.jump(back);
  });
}

void Emitter::exit_if_absent(Gp value) {
  a_.compare(value, static_cast<int32_t>(Value::absent().bits()));
  a_.jump_if(Condition::Equal, exit());
}

}  // namespace eml::jit::x64

namespace eml::jit {

constinit int32_t guards_until_failure = 1;

bool emit_machine_code(Graph& graph, Unit& unit, bool fails_guards) {
  return x64::stubs().enter != nullptr && x64::Emitter(graph, unit, fails_guards).run();
}

}  // namespace eml::jit
