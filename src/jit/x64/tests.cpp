// Guards, branches and comparisons.
#include "jit/support/routines.h"
#include "jit/x64/backend.h"
#include "jit/x64/emitter.h"

namespace eml::jit::x64 {
namespace {

using enum Condition;

constexpr int32_t bits_of(Value constant) { return static_cast<int32_t>(constant.bits()); }

// About how many comparisons it takes to recognise these among the given types.
int cost_of(TypeSet wanted, TypeSet given) {
  constexpr int kImpossible = 100;
  const TypeSet objects = wanted & kCounted;
  // A dict may have become a namespace since it was checked, and must not then pass for one of the other types.
  const TypeSet unmarked = (given & kOtherObject) != 0 ? kOtherObject : kDict;
  const int for_objects = objects == 0                    ? 0
                          : objects == (given & kCounted) ? 1
                          : (objects & unmarked) != 0     ? kImpossible
                                                          : 1 + std::popcount(objects);
  return for_objects + std::popcount(wanted & kImmediate) + ((wanted & kOtherConstant) != 0 ? 2 : 0);
}

}  // namespace

Condition Emitter::test_object(Gp value) {
  a_.load_address(Rax, at(value, -1), Size::Half);
  a_.test_byte(Rax, 7);
  return Equal;
}

void Emitter::jump_by_types(Gp value, TypeSet given, TypeSet wanted, Label yes, Label no, bool falls_to_yes) {
  TypeSet left = wanted;
  const auto answer = [&](TypeSet types, Condition condition) {
    left &= ~types;
    left == 0 && falls_to_yes ? a_.jump_if(opposite(condition), no) : a_.jump_if(condition, yes);
  };
  const auto answer_constant = [&](TypeSet types, Value constant) {
    a_.compare(value, bits_of(constant));
    answer(types, Equal);
  };
  if ((left & kSmall) != 0) {
    a_.test_byte(value, 1);
    answer(kSmall, Equal);
  }
  if ((left & kFloat) != 0) {
    a_.load_address(Rax, at(value, 1), Size::Half);
    a_.test_byte(Rax, 3);
    answer(kFloat, Equal);
  }
  if ((left & kBool) != 0) {
    a_.move(Rax, value);
    a_.compute(Arithmetic::Or, Rax, bits_of(Value::boolean(true)) ^ bits_of(Value::boolean(false)));
    a_.compare(Rax, bits_of(Value::boolean(true)));
    answer(kBool, Equal);
  }
  if ((left & kNone) != 0) answer_constant(kNone, Value::none());
  if ((left & kAbsent) != 0) answer_constant(kAbsent, Value::absent());
  if ((left & kOtherConstant) != 0) {
    answer_constant(0, Value::not_implemented());
    answer_constant(0, Value::ellipsis());
    answer_constant(kOtherConstant, Value::exhausted());
  }
  if (left == 0) return;
  if (left == (given & kCounted)) return answer(left, test_object(value));
  if ((given & kImmediate & ~wanted) != 0) a_.jump_if(opposite(test_object(value)), no);
  for_each_type(left, [&](TypeSet type) {
    a_.compare(field(value, kExactKind), static_cast<int32_t>(exact_kind_of(type)), Size::Byte);
    answer(type, Equal);
  });
}

void Emitter::jump_if_types(TypeSet wanted, Label target) {
  const TypeSet given = node_->given;
  const TypeSet others = given & ~wanted;
  wanted &= given;
  if (wanted == 0) return;
  if (others == 0) return a_.jump(target);
  const Label after = a_.new_label();
  if (cost_of(wanted, given) <= cost_of(others, given)) {
    jump_by_types(gp(0), given, wanted, target, after, false);
  } else {
    jump_by_types(gp(0), given, others, after, target, true);
  }
  a_.bind(after);
}

// Most strings that differ do so in their length, their last byte or their first.
void Emitter::jump_if_same_text(bool when, Label target) {
  const Label after = a_.new_label();
  const Label alike = a_.new_label();
  const Label same = when ? target : after;
  const Label different = when ? after : target;
  a_.compare(gp(0), gp(1));
  a_.jump_if(Equal, same);
  a_.move(Rax, field(gp(0), kLength), Size::Half);
  a_.compare(Rax, field(gp(1), kLength), Size::Half);
  a_.jump_if(Equal, alike);
  if (!when) a_.jump(different);
  a_.bind(after);
  aside(alike, [&] {
    a_.test(Rax, Rax, Size::Half);
    a_.jump_if(Equal, same);
    a_.move(Rcx, at(gp(0), Rax, 0, kStrBytes - 2), Size::Byte);
    a_.compare(Rcx, at(gp(1), Rax, 0, kStrBytes - 2), Size::Byte);
    a_.jump_if(NotEqual, different);
    a_.move(Rax, field(gp(0), kStrBytes), Size::Byte);
    a_.compare(Rax, field(gp(1), kStrBytes), Size::Byte);
    a_.jump_if(NotEqual, different);
    a_.move(Rcx, gp(0));
    a_.move(Rdx, gp(1));
    call_aside(texts_equal);
    a_.test_byte(Rax, 1);
    a_.jump_if(NotEqual, same);
    a_.jump(different);
  });
}

// The operands are swapped, as "above" is then false for NaN.
Condition Emitter::compare_reals() {
  if (node_->test == Test::Finite) {
    a_.vector(Vector::Move, X0, xmm(0));
    a_.vector(Vector::Subtract, X0, X0);
    a_.vector(Vector::Compare, X0, X0);
    return Ordered;
  }
  if (node_->test == Test::RealEqual) {
    a_.vector(Vector::Compare, xmm(0), operand(1));
    a_.set_if(Ordered, Rax);
    a_.set_if(Equal, Rcx);
    a_.compute(Arithmetic::And, Rax, Rcx, Size::Byte);
    return NotEqual;
  }
  if (input(1)->is_constant()) a_.vector(Vector::Load, X0, operand(1));
  a_.vector(Vector::Compare, input(1)->is_constant() ? X0 : xmm(1), xmm(0));
  return node_->test == Test::RealLess ? Above : AboveEqual;
}

Condition Emitter::compare() {
  switch (node_->test) {
    case Test::Same:
    case Test::Less:
    case Test::LessEqual:
    case Test::Below:
      immediate(1) == 0 && node_->test != Test::Below ? a_.test(gp(0), gp(0)) : compute(Arithmetic::Compare, gp(0), 1);
      return std::array{Equal, Less, LessEqual,
                        Below}[static_cast<size_t>(node_->test) - static_cast<size_t>(Test::Same)];
    case Test::HasFlag: a_.test_byte(address(1), static_cast<uint8_t>(node_->immediate)); return NotEqual;
    case Test::Holds: {
      const Size size = node_->width == Width::Byte    ? Size::Byte
                        : node_->width == Width::Count ? Size::Half
                                                       : Size::Full;
      if (fits_32_bits(node_->immediate)) {
        a_.compare(address(1), static_cast<int32_t>(node_->immediate), size);
      } else {
        a_.move(Rax, node_->immediate);
        a_.compare(Rax, address(1));
      }
      return Equal;
    }
    default: return compare_reals();
  }
}

void Emitter::jump_if(bool outcome, Label target) {
  const bool when = outcome != node_->has(Node::kNegated);
  if (node_->test == Test::Types)
    return jump_if_types(static_cast<TypeSet>(when ? node_->immediate : ~node_->immediate), target);
  if (node_->test == Test::SameText) return jump_if_same_text(when, target);
  const Condition condition = compare();
  a_.jump_if(when ? condition : opposite(condition), target);
}

void Emitter::emit_guard() {
  if (fails_guards_) {
    a_.compute(Arithmetic::Subtract, absolute(&guards_until_failure), 1, Size::Half);
    a_.jump_if(LessEqual, exit());
  }
  jump_if(false, exit());
}

void Emitter::emit_test() {
  if (node_->test == Test::Types || node_->test == Test::SameText) {
    const Label fails = a_.new_label();
    const Label done = a_.new_label();
    jump_if(false, fails);
    a_.move(result(), bits_of(Value::boolean(true)));
    a_.jump(done);
    a_.bind(fails);
    a_.move(result(), bits_of(Value::boolean(false)));
    return a_.bind(done);
  }
  const Condition condition = compare();
  a_.set_if(node_->has(Node::kNegated) ? opposite(condition) : condition, Rax);
  a_.move(Rax, Rax, Size::Byte);
  a_.load_address(result(), scaled(Rax, 3, bits_of(Value::boolean(false))), Size::Half);
}

}  // namespace eml::jit::x64
