// Runs of instructions whose intermediate value need never exist: a product that is reduced at once, and a tuple that
// is unpacked at once.
#include <algorithm>

#include "jit/translator.h"

namespace eml::jit {
namespace {

bool takes_left(const Instruction& user, const Instruction& maker) {
  return user.b == maker.a && user.has(Instruction::kConsumeB) && !user.has(Instruction::kConsumeC);
}

bool unpacks(const Instruction& user, const Instruction& maker, int32_t count) {
  return user.opcode() == Opcode::Unpack && user.b == maker.a && user.has(Instruction::kConsumeB) && user.c == count;
}

}  // namespace

// (x * y + z) % m and (x * y + z) & m, as in hashes and random number generators, in 128 bits.
void Translator::add_wide_product_case(Cases& cases) {
  const Instruction* product = &instruction();
  const Instruction* sum =
      product[1].opcode() == Opcode::Add && takes_left(product[1], *product) ? product + 1 : nullptr;
  const Instruction* last = sum != nullptr ? sum + 1 : product + 1;
  const bool masks = last->opcode() == Opcode::And;
  if ((!masks && last->opcode() != Opcode::Modulo) || !takes_left(*last, last[-1]) ||
      (last[-1].a < code().variable_count))
    return;
  const Feedback& reduction = code().profile->instructions[code().index_of(last)];
  if (expected_types(1, second()) != kSmall || expected_types(2, third()) != kSmall ||
      reduction.operands[2].types != kSmall)
    return;
  if (sum != nullptr && code().profile->instructions[position() + 1].operands[2].types != kSmall) return;
  cases.add({}, [=, this] {
    const auto small = [&](Use use) {
      require(use, kSmall);
      return gp(use);
    };
    const Gp x = small(second());
    const Gp y = small(third());
    const Gp z = sum != nullptr ? small(operand(sum->c, false)) : x;
    const Gp m = small(operand(last->c, false));
    const Gp result = new_gp();
    a.test(m, m);
    a.jle(miss());
    a.mov(rax, x);
    a.sar(rax, 1);
    a.imul(rdx, rax, y);
    if (sum != nullptr) {
      a.mov(rcx, z);
      a.sar(rcx, 63);
      a.add(rax, z);
      a.adc(rdx, rcx);
    }
    if (masks) {
      a.and_(rax, m);
    } else {
      a.test(rdx, rdx);
      a.js(miss());
      // The quotient must fit in a word, so a large upper half is reduced first.
      a.cmp(rdx, m);
      detour(CondCode::kAE, [&] {
        a.mov(rcx, rax);
        a.mov(rax, rdx);
        a.xor_(edx, edx);
        a.div(m);
        a.mov(rax, rcx);
      });
      a.div(m);
    }
    a.mov(result, masks ? rax : rdx);
    define(scratch(), result, kSmall, false);
    consume();
    move(slot(last->a), scratch());
    go_to(static_cast<uint32_t>(code().index_of(last)) + 1);
  });
}

// Ends a call whose results are in `count` slots from `results`, and the Unpack after it.
void Translator::finish_unpacked(int32_t results, int32_t count) {
  consume();
  for (int32_t i = 0; i < count; ++i) move(slot((&instruction())[1].a + i), results + i);
  go_to(position() + 2);
}

// `return x, y` in an inlined call that is unpacked.
bool Translator::return_unpacked() {
  const Instruction* tuple = &instruction();
  const bool is_returned =
      tuple[1].opcode() == Opcode::Return && tuple[1].b == tuple->a && tuple->a >= code().variable_count;
  if (!is_returned || frame().caller == nullptr || progress_->constructs) return false;
  const Instruction* call = &frame().caller->code->instructions[frame().call];
  if (call->opcode() != Opcode::Call || !unpacks(call[1], *call, tuple->c)) return false;
  const int32_t results = std::max(scratch(), frame().caller->end());
  for (int32_t i = 0; i < tuple->c; ++i) copy(results + i, use_of(slot(tuple->b + i)));
  release_frame();
  Progress* const callee = std::exchange(progress_, progress_->caller);
  finish_unpacked(results, tuple->c);
  progress_ = callee;
  return true;
}

bool Translator::divide_unpacked() {
  const Instruction* call = &instruction();
  const int32_t arguments = slot(call->b + 2);
  if (!unpacks(call[1], *call, 2) || expected_types(1, use_of(arguments)) != kSmall ||
      expected_types(2, use_of(arguments + 1)) != kSmall)
    return false;
  require(use_of(arguments), kSmall);
  require(use_of(arguments + 1), kSmall);
  divide_ints(true, use_of(arguments), use_of(arguments + 1));
  move(scratch(1), scratch());
  divide_ints(false, use_of(arguments), use_of(arguments + 1));
  finish_unpacked(scratch(), 2);
  return true;
}

}  // namespace eml::jit
