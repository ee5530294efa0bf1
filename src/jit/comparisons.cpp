// Comparisons, identity, truth and membership.
#include "jit/runtime_calls.h"
#include "jit/translator.h"
#include "runtime/containers.h"
#include "runtime/native.h"

namespace eml::jit {
namespace {

using rt::CompareOp, rt::is_equality;

constexpr TypeSet kPlain = kSmall | kNone | kStr;
constexpr uint32_t kMostSearchedInLine = 16;

CondCode signed_condition(CompareOp op) {
  constexpr std::array kConditions = {CondCode::kL,  CondCode::kLE, CondCode::kE,
                                      CondCode::kNE, CondCode::kG,  CondCode::kGE};
  return kConditions[static_cast<size_t>(op)];
}

}  // namespace

void Translator::compare(CompareOp op) {
  Cases cases;
  const TypeSet lefts = expect(cases, 1, second());
  const TypeSet rights = expect(cases, 2, third());
  const auto offer = [&](TypeSet left, TypeSet right, const std::function<void()>& form) {
    if ((lefts & left) == 0 || (rights & right) == 0) return;
    cases.add({0, left, right}, [=, this] {
      require(second(), left);
      require(third(), right);
      form();
    });
  };
  const auto compare_words = [=, this] {
    const bool swaps = second().is_constant();
    const Gp left = gp(swaps ? third() : second());
    a.emit(x86::Inst::kIdCmp, left, gp_or_immediate(swaps ? second() : third()));
    conclude(swaps ? x86::reverseCond(signed_condition(op)) : signed_condition(op));
  };
  offer(kSmall, kSmall, compare_words);
  offer(kBool, kBool, compare_words);
  for (const auto& [left, right] : {std::pair(kFloat, kFloat), {kFloat, kSmall}, {kSmall, kFloat}}) {
    offer(left, right, [=, this, left = left, right = right] {
      const Xmm x = xmm(real(second(), left, 1, true));
      compare_floats(op, x, xmm(real(third(), right, 2, true)));
    });
  }
  offer(kStr, kStr, [=, this] { compare_texts(op); });
  // With one side of a single type, each pair was covered or not. Otherwise a mix of types goes the long way.
  const bool is_mixed = !is_single(lefts) && !is_single(rights) && !is_within(lefts | rights, kNumbers);
  if (is_equality(op) && (is_mixed || (cases.unhandled[1] | cases.unhandled[2]) != 0) &&
      is_within(lefts | rights, kPlain | kTuple)) {
    cases.add({0, lefts, rights}, [=, this] {
      const Gp left = gp(second());
      const Gp right = gp(third());
      a.mov(rax, left);
      a.mov(rcx, right);
      call_leaf(plain_equal);
      conclude_from_leaf(op == CompareOp::Equal);
    });
  } else {
    cases.is_open = is_mixed;
  }
  choose(cases);
}

// "Above" is false for a NaN, and so its negation is true, as `not (a < b)` is.
void Translator::compare_floats(CompareOp op, const Xmm& left, const Xmm& right) {
  if (is_equality(op)) {
    a.movaps(xmm0, left);
    a.cmpsd(xmm0, right, 0);
    a.movd(eax, xmm0);
    a.test(eax, eax);
    return conclude(op == CompareOp::Equal ? CondCode::kNZ : CondCode::kZ);
  }
  op < CompareOp::Equal ? a.ucomisd(right, left) : a.ucomisd(left, right);
  conclude(op == CompareOp::Less || op == CompareOp::Greater ? CondCode::kA : CondCode::kAE);
}

void Translator::compare_texts(CompareOp op) {
  const Gp left = gp(second());
  const Gp right = gp(third());
  const auto call = [&](int (*leaf)(Value, Value) noexcept) {
    a.mov(rax, left);
    a.mov(rcx, right);
    call_leaf(leaf);
  };
  if (is_character(second()) && is_character(third())) {
    a.cmp(left, right);  // the table is in order
  } else if (!is_equality(op)) {
    call(order_texts);
    a.test(eax, eax);
  } else if (is_character(second()) || is_character(third())) {
    a.cmp(left, right);
  } else {
    // Most unequal strings differ in length or in their first byte. Every string's cell has that byte.
    const Label decided = a.newLabel();
    a.cmp(left, right);
    a.je(decided);
    a.mov(eax, length_of(left));
    a.cmp(eax, length_of(right));
    a.jne(decided);
    a.test(eax, eax);
    a.jz(decided);
    a.movzx(eax, field(left, kStrBytes, 1));
    a.cmp(al, field(right, kStrBytes, 1));
    a.jne(decided);
    call(texts_equal);
    a.cmp(eax, 1);
    a.bind(decided);
  }
  conclude(signed_condition(op));
}

// The leaf returned a bool, or absent.
void Translator::conclude_from_leaf(bool when) {
  a.cmp(rax, bits_of(Value::absent()));
  a.je(miss());
  a.cmp(rax, bits_of(Value::boolean(when)));
  conclude(CondCode::kE);
}

void Translator::test_identity() {
  Use left = second();
  Use right = third();
  if ((types_of(left) & types_of(right)) == 0) return conclude(false);
  if (left.slot == right.slot) return conclude(!left.is_constant() || left.constant == right.constant);
  if (left.is_constant()) std::swap(left, right);
  const Gp value = gp(left);
  a.emit(x86::Inst::kIdCmp, value, gp_or_immediate(right));
  conclude(CondCode::kE);
}

void Translator::test_truth() {
  Cases cases;
  const TypeSet expected = expect(cases, 1, second());
  if (instruction().opcode() == Opcode::JumpIfDict) {
    if (expected == kDict) {
      cases.add({0, kDict}, [this] {
        require(second(), kDict);
        conclude(true);
      });
    }
    return choose(cases);
  }
  if (second().is_constant() && !second().constant.is_object()) return conclude(*rt::is_truthy(second().constant));
  for_each_type(expected & (kBool | kSmall | kNone | kFloat | kSized | kFunction), [&](TypeSet type) {
    cases.add({0, type}, [=, this] {
      require(second(), type);
      if (type == kNone || type == kFunction) return conclude(type == kFunction);
      if (type == kFloat) {
        const Xmm number = xmm(second());
        a.xorps(xmm1, xmm1);
        return compare_floats(CompareOp::NotEqual, number, xmm1);
      }
      const Gp value = gp(second());
      if (type == kBool) a.test(value.r8(), 8);
      if (type == kSmall) a.test(value, value);
      if ((type & kSized) != 0) a.cmp(length_of(value), 0);
      conclude(CondCode::kNZ);
    });
  });
  // Mixed with None, the feedback has no one class, so the class is asked each time.
  if ((expected & kInstance) != 0) {
    cases.add({0, kInstance}, [this] {
      require(second(), kInstance);
      a.mov(rax, type_field_of(gp(second())));
      a.mov(rcx, x86::qword_ptr(rax, kTypeTruth));
      a.or_(rcx, x86::qword_ptr(rax, kTypeLength));
      a.jnz(miss());
      conclude(true);
    });
  }
  choose(cases);
}

void Translator::test_membership() {
  Cases cases;
  const TypeSet items = expect(cases, 1, second());
  const TypeSet containers = expect(cases, 2, third());
  Type* dict = expect_dict(2, third(), [](const rt::TypeSpec& spec) { return spec.contains == rt::dict_contains; });
  if (dict != nullptr && items != 0 && is_within(items, kSmall | kStr | kTuple)) {
    cases.add({0, items, containers}, [=, this] {
      require_dict(third(), dict);
      find_in_dict(third(), second(), items);
      a.test(rax, rax);
      conclude(CondCode::kNZ);
    });
  }
  const auto call = [this](auto* leaf) {
    const Gp container = gp(third());
    const Gp item = gp(second());
    a.mov(rax, container);
    a.mov(rcx, item);
    call_leaf(leaf);
  };
  if (containers == kStr && items == kStr) {
    cases.add({0, kStr, kStr}, [=, this] {
      require(second(), kStr);
      require(third(), kStr);
      call(text_contains);
      a.test(eax, eax);
      conclude(CondCode::kNZ);
    });
  }
  const Use choices = third();
  if (choices.is_constant() && choices.constant.is_exactly<rt::Str>() && items == kStr) {
    cases.forms.insert(cases.forms.begin(), [=, this] {
      require(second(), kStr);
      look_up_character(
          second(), [&](Value character) { return rt::make_bool(text_contains(choices.constant, character) != 0); });
      a.test(al, 8);
      conclude(CondCode::kNZ);
    });
  }
  const bool is_short = choices.is_constant() && choices.constant.is_exactly<rt::Tuple>() &&
                        choices.constant.as<rt::Tuple>()->size <= kMostSearchedInLine;
  if ((is_short || containers == kSet) && items != 0 && is_within(items, kPlain | kTuple)) {
    cases.add({0, items, containers}, [=, this] {
      require(third(), containers);
      call(is_short ? plain_contains : plain_set_contains);
      conclude_from_leaf(true);
    });
  }
  choose(cases);
}

}  // namespace eml::jit
