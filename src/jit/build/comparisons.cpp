// Comparisons, truth and membership.
#include "jit/build/builder.h"

namespace eml::jit {
namespace {

constexpr TypeSet kSized = kStr | kBytes | kTuple | kList | kDict | kSet | kFrozenSet;
constexpr int64_t kCharacterCount = 256;

bool is_character(Node* text) {
  text = root_of(text);
  if (text->is(Op::Character)) return true;
  return text->is_constant() && text->types == kStr && text->value().as<Str>()->length == 1 &&
         !text->value().as<Str>()->is_wide();
}

}  // namespace

Question Builder::truth_of_bool(Node* boolean) {
  const Node* test = root_of(boolean);
  if (!test->is(Op::Test) || test->test >= Test::SameText) return !is_same(boolean, constant(Value::boolean(false)));
  return {test->test, test->inputs[0], test->inputs.size() > 1 ? test->inputs[1] : nullptr, test->immediate,
          test->has(Node::kNegated)};
}

// Of two small ints, or two floats.
Question Builder::order(CompareOp op, Node* left, Node* right) {
  using enum CompareOp;
  if (left->form == Form::Real) {
    if (op == Equal || op == NotEqual) return {Test::RealEqual, left, right, 0, op == NotEqual};
    if (op >= Greater) std::swap(left, right);
    return {op == Less || op == Greater ? Test::RealLess : Test::RealLessEqual, left, right};
  }
  if (op == Equal || op == NotEqual) return op == Equal ? is_same(left, right) : !is_same(left, right);
  const bool is_strict = op == Less || op == GreaterEqual;
  if (left->is_constant()) return {is_strict ? Test::LessEqual : Test::Less, right, left, 0, op < Greater};
  return {is_strict ? Test::Less : Test::LessEqual, left, right, 0, op >= Greater};
}

void Builder::lower_comparison(CompareOp op) {
  const TypeSet lefts = expected_of(1, second());
  const TypeSet rights = expected_of(2, third());
  const bool is_equality = op == CompareOp::Equal || op == CompareOp::NotEqual;
  const auto conclude_equal = [&](const Question& question) {
    conclude(op == CompareOp::Equal ? question : !question);
  };
  const auto by_sign = [&](const Routine* routine, TypeSet types) {
    Node* left = check_types(second(), types);
    conclude(order(op, call(routine, kSmall, {left, check_types(third(), types)}), small(0)));
  };
  const auto attempt_for = [&](TypeSet left, TypeSet right, TypeSet all, FunctionRef<void()> body) {
    if ((lefts & left) != 0 && (rights & right) != 0) attempt(is_within(lefts | rights, all), body);
  };
  const TypeSet both = lefts | rights;
  attempt_for(kSmall, kSmall, kSmall, [&] {
    Node* left = as_int(second(), kSmall);
    conclude(order(op, left, as_int(third(), kSmall)));
  });
  if ((both & kFloats) != 0) {
    const std::array<std::pair<TypeSet, TypeSet>, 3> pairs = {
        {{kFloats, kFloats}, {kFloats, kSmall}, {kSmall, kFloats}}};
    for (const auto& pair : pairs) {
      const bool is_only = is_within(lefts, pair.first) && is_within(rights, pair.second);
      attempt_for(pair.first, pair.second, is_only ? both : 0, [&] {
        Node* left = as_real(second(), lefts & pair.first, true);
        conclude(order(op, left, as_real(third(), rights & pair.second, true)));
      });
    }
  }
  if ((both & kBigInt) != 0) attempt_for(kInts, kInts, kInts, [&] { by_sign(EML_PURE(order_ints), kInts); });
  attempt_for(kStr, kStr, kStr, [&] {
    if (!is_equality) return by_sign(EML_PURE(order_texts), kStr);
    Node* left = check_types(second(), kStr);
    Node* right = check_types(third(), kStr);
    conclude_equal(is_character(left) || is_character(right) ? is_same(left, right)
                                                             : Question{Test::SameText, left, right});
  });
  if (is_equality && (lefts & rights & kBool) != 0 && both == kBool) {
    attempt(true, [&] {
      Node* left = check_types(second(), kBool);
      conclude_equal(is_same(left, check_types(third(), kBool)));
    });
  }
  const Type* subject = feedback().subject.only();
  const bool may_be_plain = is_within(both, kSmall | kStr | kNone | kTuple | kInstance | kOtherObject | kFunction) &&
                            (subject == nullptr || subject->spec.compare == rt::object_type.spec.compare);
  if (is_equality && may_be_plain && both != kSmall && both != kStr && both != 0) {
    attempt(false, [&] {
      Node* equal = call(EML_PURE(plain_equal, kShapes), kBool | kAbsent, {second(), third()});
      conclude_equal(truth_of_bool(check_types(equal, kBool)));
    });
  }
  attempt_operator(special_name_of(instruction()), Continuation::Comparison);
  if (!is_reachable()) return;
  Node* const which = graph_.word(static_cast<int64_t>(op));
  if (!can_jump(instruction())) return finish(run(EML_RUNS(rt::compare), kAnyValue, {which, second(), third()}));
  conclude(run(EML_RUNS(rt::compare_truth), kBool, {which, second(), third()}));
}

void Builder::attempt_truth(Node* value, TypeSet types, FunctionRef<void(const Question&)> then) {
  const Type* subject = feedback().subject.only();
  const bool may_be_plain = subject == nullptr || (subject->spec.truth == nullptr && subject->spec.length == nullptr);
  constexpr TypeSet kUnsized = kInstance | kOtherObject | kFunction | kBuiltin | kBoundMethod | kGenerator;
  constexpr TypeSet kPlain = kSmall | kFloats | kBool | kNone | kSized;
  const TypeSet unsized = may_be_plain ? types & kUnsized : 0;
  if (types == (kBool | kNone)) {
    return attempt(true, [&] { then(is_same(check_types(value, types), constant(Value::boolean(true)))); });
  }
  for_types(types, kPlain, [&](TypeSet type) {
    if ((type & kFloats) != 0) return then(!Question{Test::RealEqual, as_real(value, type), graph_.real(0)});
    Node* known = check_types(value, type);
    if (type == kBool) return then(truth_of_bool(known));
    then(type == kNone ? !has_types(known, kNone)
                       : !is_same(type == kSmall ? known : length_of(known, type), small(0)));
  });
  if (unsized == 0) return;
  attempt(is_within(types, unsized | kPlain), [&] {
    Node* object = check_types(value, kCounted);
    Node* type = load_word(object, kTypeField, kShapes);
    check(holds(type, kTypeTruth, nullptr));
    check(holds(type, kTypeLength, nullptr));
    then(has_types(object, kCounted));
  });
}

// Answers from a table that is made now, by asking about each of the 256 shared characters.
Node* Builder::look_up_character(Node* text, TypeSet types, FunctionRef<Ref(Value character)> compute) {
  rt::Tuple* table = rt::allocate_tuple(kCharacterCount);
  std::fill_n(table->items(), kCharacterCount, Value::none());
  Node* base = kept(Ref::adopt(table));
  for (size_t code_point = 0; code_point < kCharacterCount; ++code_point)
    table->items()[code_point] = compute(rt::narrow_character(static_cast<uint8_t>(code_point))).take();
  Node* index = emit(Op::CharacterCode, Form::Tagged, kSmall, {tagged(text)});
  if (!root_of(text)->is(Op::Character)) index = check({Test::Below, index, small(kCharacterCount)});
  return load({base, kTupleItems, 0, index}, types);
}

void Builder::lower_membership() {
  const TypeSet items = expected_of(1, second());
  const TypeSet containers = expected_of(2, third());
  const bool has_plain_items = items != 0 && is_within(items, kSmall | kStr | kTuple | kNone);
  if (Node* dict = fresh_dict(third()); dict != nullptr && second()->is_constant() && second()->types == kStr)
    return conclude(dict->immediate != 0 &&
                    rt::dict_find_str(dict->recipe->detail.as<rt::Dict>(), second()->value().as<Str>()) != nullptr);
  if (third()->is_constant() && third()->types == kStr && items == kStr) {
    const Value text = third()->value();
    attempt(false, [&] {
      conclude(look_up_character(second(), kBool, [&](Value part) { return Ref(text_contains(text, part)); }));
    });
  }
  const bool is_dict_like = subject_acts_as_dict(
      [](const rt::TypeSpec& spec) { return spec.contains == rt::dict_type.spec.contains; }, "__contains__");
  TypeSet handled = items == kStr ? kStr : 0;
  if (has_plain_items)
    handled |= kSet | kFrozenSet | kTuple | (items != kNone ? kDict | (is_dict_like ? kOtherObject : 0) : 0);
  for_types(containers, handled, [&](TypeSet type) {
    if (type == kStr) {
      Node* part = check_types(second(), kStr);
      return conclude(call(EML_PURE(text_contains), kBool, {check_types(third(), kStr), part}));
    }
    if (type != kDict && type != kOtherObject) {
      Node* found =
          call(EML_PURE(plain_contains, kTables | kShapes), kBool | kAbsent, {check_types(third(), type), second()});
      return conclude(check_types(found, kBool));
    }
    Path missing;
    find_key(check_dict(third(), type), second(), items, missing);
    conclude(true);
    path_ = std::move(missing);
    conclude(false);
  });
  attempt_special(EML_NAME("__contains__"), {third(), second()}, containers, Continuation::Membership);
  if (is_reachable()) conclude(run(EML_RUNS(rt::contains), kBool, {third(), second()}));
}

void Builder::lower_condition() {
  switch (instruction().opcode()) {
    case Opcode::JumpIfIs: {
      const bool is_of_none = third()->types == kNone;
      Node* left = is_of_none ? second() : tagged(second());
      return conclude(is_same(left, tagged(third())));
    }
    case Opcode::JumpIfBuiltin:
      return conclude(is_same(tagged(second()), constant(vm::core.known_builtins[instruction().d])));
    case Opcode::JumpIfDict: return conclude(has_types(second(), kDict));
    default:
      attempt_truth(second(), expected_of(1, second()), [&](const Question& question) { conclude(question); });
      attempt_own_truth();
      if (is_reachable()) conclude(run(EML_RUNS(rt::is_truthy), kBool, {second()}));
  }
}

}  // namespace eml::jit
