// The instructions of `for` loops, and unpacking.
#include "jit/runtime_calls.h"
#include "jit/translator.h"
#include "vm/generator.h"
#include "vm/steps.h"

namespace eml::jit {
namespace {

using vm::LoopShape;

Use small(int64_t number) { return {.constant = Value::small(number)}; }

}  // namespace

// The register of a slot that is about to be advanced in place.
Gp Translator::counter(int32_t index) {
  detach(index);
  detach_aliases_of(index);
  const Gp value = gp({index});
  at(index).types = kSmall;
  at(index).in_memory = false;
  return value;
}

void Translator::start_range() {
  const int32_t loop = slot(instruction().a);
  Cases cases;
  bool is_possible = true;
  for (int32_t i = 0; i < 3; ++i) is_possible &= (expect(cases, i, use_of(loop + i)) & kSmall) != 0;
  if (!is_possible) return run_general();
  cases.add({kSmall, kSmall, kSmall}, [=, this] {
    for (int32_t i = 0; i < 3; ++i) require(use_of(loop + i), kSmall);
    // Counting by one stops before it could overflow.
    const Use step = use_of(loop + 2);
    if (step.is_constant() && std::abs(step.constant.as_small()) == 1) return;
    for (int32_t i = 0; i < 3; ++i) {
      load(rax, use_of(loop + i));
      a.add(rax, rax);
      a.jo(miss());
    }
    a.jz(miss());
  });
  choose(cases);
}

void Translator::start_iteration() {
  const int32_t loop = slot(instruction().a);
  Cases cases;
  for_each_type(expect(cases, 0, use_of(loop)) & (kList | kTuple | kStr | kDict | kGenerator), [&](TypeSet type) {
    cases.add({type}, [=, this] {
      require(use_of(loop), type);
      copy(loop + 1, small(0));
      copy(loop + 2, small(0));
      if (type != kDict) return;
      const Gp dict = gp(use_of(loop));
      const Gp size = new_gp();
      a.mov(size.r32(), length_of(dict));
      a.add(size, size);
      define(loop + 2, size, kSmall, false);
    });
  });
  choose(cases);
}

void Translator::next_item() {
  const bool wants_pair = instruction().opcode() == Opcode::ForPair;
  Cases cases;
  const TypeSet expected = expect(cases, 1, use_of(slot(instruction().b)));
  for_each_type(expected & (wants_pair ? kDict : kSmall | kList | kTuple | kStr | kDict | kGenerator),
                [&](TypeSet type) {
                  cases.add({0, type}, [=, this] {
                    require(use_of(slot(instruction().b)), type);
                    if (type == kDict) return next_in_dict();
                    if (type == kSmall) next_in_range();
                    if (type == kGenerator) next_from_iterator(type);
                    if ((type & kSized) != 0) next_in_sequence(type);
                    move(slot(instruction().c), scratch());
                  });
                });
  if (!wants_pair && expected == kOtherObject) {
    cases.add({0, kOtherObject}, [this] {
      const Gp source = gp(use_of(slot(instruction().b)));
      test_object(source);
      a.jnz(miss());
      a.cmp(exact_kind_of(source), static_cast<int>(rt::Kind::Other));
      a.jne(miss());
      next_from_iterator(kOtherObject);
      move(slot(instruction().c), scratch());
    });
  }
  choose(cases);
}

void Translator::next_in_range() {
  const int32_t loop = slot(instruction().b);
  const uint32_t done = position() + instruction().a;
  const Gp next = counter(loop);
  const Use step = static_cast<LoopShape>(instruction().d) == LoopShape::CountsByOne ? small(1) : use_of(loop + 2);
  const asmjit::Operand stop = gp_or_immediate(use_of(loop + 1));
  const asmjit::Operand stride = gp_or_immediate(step);
  const Gp item = new_gp();
  if (step.is_constant()) {
    a.emit(x86::Inst::kIdCmp, next, stop);
    a.j(step.constant.as_small() > 0 ? CondCode::kGE : CondCode::kLE, label_for(done));
  } else {
    // Flipping all bits of both reverses their order.
    a.emit(x86::Inst::kIdMov, rdx, stride);
    a.sar(rdx, 63);
    a.emit(x86::Inst::kIdMov, rcx, stop);
    a.xor_(rcx, rdx);
    a.xor_(rdx, next);
    a.cmp(rdx, rcx);
    a.jge(label_for(done));
  }
  a.mov(item, next);
  a.emit(x86::Inst::kIdAdd, next, stride);
  define(scratch(), item, kSmall, false);
}

void Translator::next_in_sequence(TypeSet type) {
  const int32_t loop = slot(instruction().b);
  const Gp index = counter(loop + 1);
  const Gp sequence = gp(use_of(loop));
  const Gp item = new_gp();
  a.mov(rax, index);
  a.shr(rax, 1);
  a.cmp(eax, length_of(sequence));
  a.jae(label_for(position() + instruction().a));
  load_item(item, sequence, type);
  a.add(index, 2);
}

void Translator::next_in_dict() {
  const Instruction& current = instruction();
  const int32_t loop = slot(current.b);
  const bool wants_pair = current.opcode() == Opcode::ForPair;
  const Gp progress = counter(loop + 1);
  const Gp dict = gp(use_of(loop));
  const Gp item = new_gp();
  const Gp value = wants_pair ? new_gp() : item;
  load(rdx, use_of(loop + 2));
  a.shr(rdx, 1);
  a.cmp(edx, length_of(dict));
  a.jne(miss());
  // The progress is tagged, so its low 32 bits are twice the position, and the rest count the items seen.
  static_assert(vm::kDictSeenShift == 31);
  const Label search = a.newLabel();
  a.mov(eax, progress.r32());
  a.shr(eax, 1);
  a.bind(search);
  a.cmp(eax, field(dict, kDictUsed, 4));
  a.jae(label_for(position() + current.a));
  a.lea(rcx, x86::ptr(rax, rax, 1));
  a.shl(rcx, 3);
  a.add(rcx, field(dict, kDictEntries));
  a.inc(eax);
  a.mov(item, x86::qword_ptr(rcx));
  a.cmp(item, bits_of(Value::absent()));
  a.je(search);
  if (wants_pair || static_cast<LoopShape>(current.d) == LoopShape::DictValues)
    a.mov(value, x86::qword_ptr(rcx, kEntryValue));
  a.mov(rcx, progress);
  a.shr(rcx, 32);
  a.cmp(ecx, edx);
  a.je(miss());
  a.inc(ecx);
  a.shl(rcx, 32);
  a.lea(progress, x86::ptr(rcx, rax, 1));
  define(scratch(), item, kAnyValue, false);
  if (wants_pair) define(scratch(1), value, kAnyValue, false);
  move(slot(current.c), scratch());
  if (wants_pair) move(slot(current.c + 1), scratch(1));
}

void Translator::next_from_iterator(TypeSet type) {
  before_call(false);
  load(x86::rdi, use_of(slot(instruction().b)));
  if (type == kGenerator) a.dec(x86::rdi);
  call_anything(type == kGenerator ? reinterpret_cast<const void*>(vm::advance_generator)
                                   : reinterpret_cast<const void*>(next_of));
  a.cmp(rax, bits_of(Value::exhausted()));
  a.je(label_for(position() + instruction().a));
  take_call_result(scratch());
}

void Translator::unpack() {
  const Instruction& current = instruction();
  Cases cases;
  const bool overlaps = current.b >= current.a && current.b < current.a + current.c;
  for_each_type(expect(cases, 1, second()) & (overlaps ? 0 : kTuple | kList), [&](TypeSet type) {
    cases.add({0, type}, [=, this] {
      require(second(), type);
      const Gp sequence = gp(second());
      a.cmp(length_of(sequence), current.c);
      a.jne(miss());
      for (int32_t i = 0; i < current.c; ++i) {
        unlock();
        const Gp source = gp(second());
        const Gp item = new_gp();
        if (type == kList) a.mov(item, field(source, kListItems));
        a.mov(item,
              type == kList ? x86::qword_ptr(item, i * 8) : field(source, kTupleItems + static_cast<size_t>(i) * 8));
        define(slot(current.a + i), item, kAnyValue, false);
      }
      consume();
    });
  });
  choose(cases);
}

}  // namespace eml::jit
