// Joining strings, and questions about single characters.
#include <algorithm>
#include <deque>

#include "jit/runtime_calls.h"
#include "jit/translator.h"

namespace eml::jit {
namespace {

constexpr std::string_view kCharacterMethods[] = {"isalnum",   "isalpha", "isdecimal", "isdigit", "islower",
                                                  "isnumeric", "isspace", "isupper",   "lower",   "upper"};

}  // namespace

// Leaves the two strings joined in scratch(). If `left` is at its last use, it may grow in place, and then its slot
// is emptied. `spent` is an alias of it that goes too.
void Translator::join_texts(Use left, Use right, int32_t spent) {
  bool may_grow = left.is_last && at(left.slot).owned && left.slot != right.slot;
  for (int32_t other = 0; other < slot_count(); ++other)
    may_grow &= other == spent || !at(other).is(Form::Alias) || at(other).root != left.slot;
  if (may_grow) own_all(kStr);
  const Gp text = new_gp();
  load(rax, left);
  load(rcx, right);
  call_leaf(may_grow ? append_text : concatenate);
  take_leaf_result(text, kStr);
  if (may_grow && spent != vm::kNoRegister) forget(spent);
  if (may_grow) forget(left.slot);
}

// The steps of `s + a + b => s`, where s is a variable of this frame and waits as an alias of it.
void Translator::add_text_chain_case(Cases& cases) {
  const Instruction& current = instruction();
  if (current.opcode() == Opcode::AddLast) {
    const Slot& waiting = at(slot(current.b + 1));
    if (!waiting.is(Form::Alias) || waiting.root != slot(current.a) || types_of({waiting.root}) != kStr) return;
    cases.add({}, [=, this] {
      require(use_of(slot(current.b)), kStr);
      join_texts({.slot = slot(current.a), .is_last = true}, use_of(slot(current.b)), slot(current.b + 1));
      finish();
    });
  } else if ((cases.unhandled[1] & cases.unhandled[2] & kStr) == 0) {
    return;
  } else if (current.opcode() == Opcode::AddFirst) {
    cases.add({0, kStr, kStr}, [=, this] {
      require(second(), kStr);
      require(third(), kStr);
      copy(scratch(1), second());
      finish(third());
      move(slot(current.a + 1), scratch(1));
    });
  } else {
    cases.add({0, kStr, kStr}, [=, this] {
      require(operand(current.a, true), kStr);
      require(third(), kStr);
      join_texts(operand(current.a, true), third());
      finish();
    });
  }
}

// Answers from a table made now, by asking about each of the 256 shared characters. Leaves the answer in rax.
void Translator::look_up_character(Use text, FunctionRef<rt::Ref(Value character)> answer) {
  static auto* const tables = new std::deque<std::array<Value, 256>>;
  std::array<Value, 256>& table = tables->emplace_back();
  for (size_t code_point = 0; code_point < table.size(); ++code_point) {
    table[code_point] = rt::keep_forever(answer(rt::narrow_character(static_cast<uint8_t>(code_point))));
  }
  const Gp value = gp(text);
  a.lea(rcx, global(&rt::characters));
  a.lea(rax, x86::ptr(value, -1));
  a.sub(rax, rcx);
  if (!is_character(text)) {
    a.cmp(rax, sizeof(rt::characters));
    a.jae(miss());
  }
  a.shr(eax, 2);
  a.mov(rcx, asmjit::imm(table.data()));
  a.mov(rax, x86::qword_ptr(rcx, rax));
}

void Translator::add_character_method_case(Cases& cases, const CallShape& shape, Value callee) {
  const auto* builtin = callee.is_exactly<rt::Builtin>() ? callee.as<rt::Builtin>() : nullptr;
  if (builtin == nullptr || builtin->owner != &rt::str_type || builtin->receiver || shape.count != 1 ||
      shape.names != nullptr)
    return;
  const std::string_view name = builtin->definition->name;
  if (std::find(std::begin(kCharacterMethods), std::end(kCharacterMethods), name) == std::end(kCharacterMethods))
    return;
  cases.add({}, [=, this] {
    require_value(use_of(shape.callee()), callee);
    require(use_of(shape.first), kStr);
    const Gp result = new_gp();
    look_up_character(use_of(shape.first),
                      [&](Value character) { return builtin->definition->function({&character, 1}); });
    a.mov(result, rax);
    finish(result, name.starts_with("is") ? kBool : kStr);
  });
}

}  // namespace eml::jit
