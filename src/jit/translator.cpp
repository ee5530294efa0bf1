#include "jit/translator.h"

#include "jit/executable.h"
#include "jit/exits.h"
#include "jit/translate.h"
#include "vm/core.h"

namespace eml::jit {
namespace {

using Place = vm::Entry::Place;

constexpr int32_t kMostRegisters = 2000;
constexpr size_t kMostInstructions = 20000;

struct FirstError final : asmjit::ErrorHandler {
  void handleError(asmjit::Error /*error*/, const char* /*message*/, asmjit::BaseEmitter* /*origin*/) override {
    occurred = true;
  }
  bool occurred = false;
};

}  // namespace

bool translate(Unit& unit, Trust trust) {
  const vm::Entry& entry = *unit.entry;
  const size_t size = entry.place == Place::Loop ? entry.end - entry.target : unit.code->instructions.size();
  if (unit.code->frame_size > kMostRegisters || size > kMostInstructions) return false;
  FirstError error;
  asmjit::CodeHolder code;
  code.init(asmjit::Environment::host());
  code.setErrorHandler(&error);
  Translator(code, unit, trust).run();
  unit.start = error.occurred ? nullptr : install(code);
  return unit.start != nullptr;
}

void Translator::run() {
  const vm::Entry& entry = *unit_.entry;
  Progress progress{.frame = &unit_.frames.emplace_back(Frame{.code = unit_.code}), .position = entry.target};
  progress_ = &progress;
  Picture start{std::vector<Slot>(static_cast<size_t>(frame().end()))};
  std::fill_n(start.slots.begin(), entry.place == Place::Call ? code().bound_count : entry.saved, Slot::unknown());
  if (entry.receiver != vm::kNoRegister) start.slots[entry.receiver] = Slot::unknown();
  adopt(std::move(start));
  emit_prologue();
  translate_frame(progress);
  emit_exits();
  unit_.size = translated_;
}

// Near the recursion limit the interpreter takes over, so inlined calls need no checks of their own.
void Translator::emit_prologue() {
  if (trust_.runs_once) {
    a.mov(rax, asmjit::imm(&unit_.entry->native));
    a.mov(x86::qword_ptr(rax), 0);
  }
  const bool is_call = unit_.entry->place == Place::Call;
  if (!is_call) a.sub(x86::rsp, 8);
  const Label refused = is_call ? a.newLabel() : leave(ExitReason::Leave, position());
  a.cmp(global(&rt::state.calls_left), kMostInlineDepth);
  a.jl(refused);
  if (!is_call) return;
  a.cmp(kFrame, global(&rt::state.stack_limit));
  a.jae(refused);
  a.sub(x86::rsp, 8);
  aside([&] {
    a.bind(refused);
    a.mov(x86::rsi, asmjit::imm(unit_.code));
    a.jmp(asmjit::imm(stubs().interpret_call));
  });
}

void Translator::translate_frame(Progress& progress) {
  progress_ = &progress;
  for (;; ++progress.position) {
    if (reachable_ && progress.pending.contains(progress.position)) continue_in(progress.pending[progress.position]);
    if (!reachable_ && !resume_next_block()) return;
    if (is_compiled(progress.position)) {
      translate_instruction();
    } else {
      go_to(progress.position);
    }
  }
}

bool Translator::resume_next_block() {
  Progress& progress = *progress_;
  const uint32_t next = progress.pending.empty() ? UINT32_MAX : progress.pending.begin()->first;
  for (auto loop = progress.waiting.rbegin(); loop != progress.waiting.rend(); ++loop) {
    const uint32_t head = loop->first;
    if (effects().loops().at(head).end > next) continue;
    progress.pending[head] = std::move(progress.waiting.extract(head).mapped());
    progress.peeled.insert(head);
    break;
  }
  if (progress.pending.empty()) return false;
  auto block = progress.pending.extract(progress.pending.begin());
  progress.position = block.key();
  resume(std::move(block.mapped()), [&](int32_t index) { return is_live(index, position()); });
  return true;
}

bool Translator::is_live(int32_t index, uint32_t at_position) const {
  return index < frame().base || (index < frame().end() && effects().is_live(at_position, index - frame().base));
}

void Translator::prune_dead(uint32_t at_position) {
  for (const bool held : {false, true}) {
    for (int32_t index = frame().base; index < slot_count(); ++index) {
      const Slot& before = at(index);
      if (before.is(Form::Empty) || before.is(Form::Held) != held || is_live(index, at_position)) continue;
      const int16_t machine = before.machine;
      prune(now_, index);
      if (machine != kNowhere && at(index).is(Form::Empty)) holder_[machine] = -1;
    }
  }
}

bool Translator::is_compiled(uint32_t target) const {
  const vm::Entry& entry = *unit_.entry;
  if (entry.place == Place::Loop && frame().caller == nullptr && target >= effects().loops().at(entry.target).end)
    return false;
  return !trust_.skips_unreached || code().profile->instructions[target].reached;
}

Label Translator::leave(ExitReason reason, uint32_t target, int32_t index, uint32_t loop_head) {
  return exit_to({.unit = &unit_,
                  .frame = &frame(),
                  .position = target,
                  .reason = reason,
                  .index = index,
                  .loop_head = loop_head,
                  .knowledge = reason == ExitReason::Guard ? knowledge_of(&code(), target) : 0});
}

Label Translator::label_for(uint32_t target) {
  if (is_compiled(target)) return edge_into(progress_->pending[target]);
  const bool ends_loop = unit_.entry->place == Place::Loop && frame().caller == nullptr &&
                         target >= effects().loops().at(unit_.entry->target).end;
  return leave(ends_loop ? ExitReason::Leave : ExitReason::Unreached, target);
}

void Translator::go_to(uint32_t target) {
  if (is_compiled(target)) return continue_in(progress_->pending[target]);
  a.jmp(label_for(target));
  reachable_ = false;
}

void Translator::fail_now_and_then() {
  if (!trust_.fails_guards) return;
  a.dec(global(&guards_until_failure, 4));
  a.jle(leave(ExitReason::Leave, position()));
}

void Translator::translate_instruction() {
  ++translated_;
  unlock();
  // This instruction may overwrite any scratch slot, so no variable may still be an alias of one.
  for (int32_t index = scratch(); index < slot_count(); ++index) {
    if (at(index).is(Form::Held) && has_alias(index)) vacate(index);
  }
  prune_dead(position());
  if (vm::core.finalizers_matter && std::exchange(now_.may_have_freed, false)) {
    a.test(global(&rt::state.requests, 1), static_cast<int>(rt::Request::Finalize));
    a.jnz(leave(ExitReason::Leave, position()));
  }
  if (effects().loops().contains(position())) arrive_at_loop();
  fail_now_and_then();
  dispatch();
}

void Translator::dispatch() {
  const Instruction& current = instruction();
  const Opcode opcode = current.opcode();
  if (opcode >= Opcode::Add && opcode <= Opcode::MatMul) return arithmetic();
  if (opcode >= Opcode::JumpIfLess && opcode <= Opcode::JumpIfGreaterEqual) return compare(vm::comparison_of(opcode));
  switch (opcode) {
    using enum Opcode;
    case Move: return finish(second());
    case Clear:
      for (int32_t i = current.c; i > 0;) vacate(slot(current.a + --i));
      return;
    case CheckBound: return check_bound();
    case LoadGlobal: return load_global();
    case LoadCell: return load_cell();
    case StoreGlobal:
    case StoreCell: return store_variable();
    case AddItem: return add_item();
    case AddFirst:
    case AddNext:
    case AddLast: return chain_additions();
    case Unary: return unary();
    case Compare: return compare(static_cast<rt::CompareOp>(current.d));
    case Len: return length();
    case ToInt:
    case ToFloat:
    case ToStr:
    case Format:
    case Ord: return convert();
    case Min:
    case Max: return extreme();
    case IsInstance: return test_instance();
    case Jump: return go_to(position() + current.a);
    case Loop: return close_loop();
    case JumpIfIs: return test_identity();
    case JumpIfIn: return test_membership();
    case JumpIfDict:
    case JumpIfTrue: return test_truth();
    case RangeStart: return start_range();
    case IterStart: return start_iteration();
    case ForNext:
    case ForPair: return next_item();
    case SumAdd: return add_to_sum();
    case SumEnd: return end_sum();
    case GetItem: return get_item();
    case SetItem: return set_item();
    case GetSlice: return get_slice();
    case GetAttribute:
    case SetAttribute:
    case LoadMethod: return access_attribute();
    case LoadSuper: return load_super();
    case MakeList: return make_list();
    case MakeTuple: return make_tuple();
    case ListAppend:
      return choose({{[&] {
        require(first(), kList);
        append(first(), second());
        consume();
      }}});
    case Unpack: return unpack();
    case Call: return call();
    case Return: return return_from_frame();
    case Yield: return yield();
    case Raise:
      a.jmp(leave(ExitReason::Leave, position()));
      reachable_ = false;
      return;
    case Step:
      a.dec(global(&rt::state.steps_left));
      a.js(leave(ExitReason::Leave, position()));
      return;
    case Mark: return store_constant(global(&vm::core.current_line), Value::from_bits(second().constant.bits() + 1));
    default: return run_general();
  }
}

}  // namespace eml::jit
