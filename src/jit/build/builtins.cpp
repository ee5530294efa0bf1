// Calls of native functions and methods that are simple enough to do in line.
#include <cmath>

#include "jit/build/builder.h"
#include "runtime/object/type_details.h"

namespace eml::jit {
namespace {

constexpr int64_t kCharacterCount = 256;

struct RealFunction {
  const char* name;
  double (*function)(double);
};
constexpr RealFunction kRealFunctions[] = {{"sin", std::sin},     {"cos", std::cos},   {"tan", std::tan},
                                           {"exp", std::exp},     {"log", std::log},   {"log2", std::log2},
                                           {"log10", std::log10}, {"atan", std::atan}, {"tanh", std::tanh}};
// The exact built-in types that are instances of the classes, if those are all plain classes.
std::optional<TypeSet> builtin_instances_of(Value classes) {
  TypeSet types = 0;
  for (const Value member : members_of(classes)) {
    if (rt::type_of(member) != &rt::type_type) return {};
    for_each_type(kAnyValue, [&](TypeSet type) {
      if (class_of(type) != nullptr && rt::is_subtype(class_of(type), member.as<Type>())) types |= type;
    });
  }
  return types;
}

}  // namespace

void Builder::attempt_length(Node* value, TypeSet types) {
  for_types(types, kStr | kBytes | kTuple | kList | kDict | kSet | kFrozenSet,
            [&](TypeSet type) { finish_call(length_of(check_types(value, type), type)); });
  if (expects_packed(types)) attempt(false, [&] { finish_call(length_of(check_packed(value), kList)); });
  attempt_special(EML_NAME("__len__"), {value}, types, Continuation::Length);
  if (is_reachable()) finish_call(run(EML_RUNS(jit::length_of), kInts, {value}));
}

void Builder::attempt_extreme(bool is_minimum, const Arguments& arguments) {
  TypeSet types = 0;
  for (size_t i = 0; i < arguments.values.size(); ++i)
    types |= arguments.expected_at(i) != 0 ? arguments.expected_at(i) : kAnyType;
  if (types == kSmall) {
    return attempt(true, [&] {
      Node* best = as_int(arguments.values[0], kSmall);
      for (Node* value : std::span(arguments.values).subspan(1)) {
        Node* next = as_int(value, kSmall);
        if (best->is_constant()) std::swap(best, next);
        best = emit(is_minimum ? Op::Minimum : Op::Maximum, Form::Tagged, kSmall, {best, next});
      }
      finish_call(best);
    });
  }
  const auto is_one_kind = [&](size_t i) {
    return arguments.expected_at(i) == kSmall || is_within(arguments.expected_at(i), kFloats);
  };
  if (arguments.values.size() != 2 || !is_within(types, kSmall | kFloats) || !is_one_kind(0) || !is_one_kind(1)) return;
  attempt(true, [&] {
    Node* first = as_real(arguments.values[0], arguments.expected_at(0), true);
    Node* second = as_real(arguments.values[1], arguments.expected_at(1), true);
    Path unbeaten;
    branch(order(is_minimum ? CompareOp::Less : CompareOp::Greater, second, first), unbeaten);
    finish_call(arguments.expected_at(1) == kSmall ? arguments.values[1] : second);
    resume(std::move(unbeaten));
    finish_call(arguments.expected_at(0) == kSmall ? arguments.values[0] : first);
  });
}

void Builder::attempt_isinstance(const Arguments& arguments) {
  Node* value = arguments.values[0];
  Node* classes = arguments.values[1];
  // A tuple that is written in the call is as good as a constant, if it has only built-in types.
  if (const Node* tuple = root_of(classes); tuple->is(Op::New) && tuple->types == kTuple) {
    std::vector<Value> members;
    for (const Node* member : tuple->inputs) {
      if (member->is_constant() && member->value().is<Type>() && !member->value().as<Type>()->is_class)
        members.push_back(member->value());
    }
    if (members.size() == tuple->inputs.size()) classes = kept(rt::make_tuple(members));
  }
  const TypeSet seen = arguments.expected_at(0);
  TypeSet plain = 0;
  for_each_type(kAnyValue, [&](TypeSet type) { plain |= class_of(type) != nullptr ? type : 0; });
  const std::optional<TypeSet> matching =
      classes->is_constant() ? builtin_instances_of(classes->value()) : std::nullopt;
  if (matching && (seen & plain) != 0) {
    attempt(is_within(seen, plain),
            [&] { finish_call(answer(has_types(check_types(value, seen & plain), *matching))); });
  }
  Type* subject = feedback().subject.only();
  if (matching && subject != nullptr && (seen & ~plain) == kInstance && is_what_it_seems(subject) &&
      assume_attribute(subject, EML_NAME("__class__"))) {
    const Value known = classes->value();
    const std::span<const Value> members = members_of(known);
    const bool is_one = std::any_of(members.begin(), members.end(),
                                    [&](Value member) { return rt::is_subtype(subject, member.as<Type>()); });
    attempt(true, [&] {
      check_class(value, subject);
      finish_call(constant(Value::boolean(is_one)));
    });
  }
  attempt(false, [&] {
    finish_call(check_types(call(EML_PURE(plain_isinstance, kShapes), kBool | kAbsent, {value, classes}), kBool));
  });
  if (is_reachable()) finish_call(run(EML_RUNS(rt::isinstance), kBool, {value, classes}));
}

void Builder::attempt_builtin(const rt::Builtin& builtin, const Arguments& arguments) {
  const std::string_view name = builtin.definition->name;
  const size_t count = arguments.values.size();
  if (builtin.module == "math" && count == 1) return attempt_math(name, arguments);
  if (builtin.module != "builtins" || count == 0) return;
  if (count >= 2 && (name == "min" || name == "max")) return attempt_extreme(name == "min", arguments);
  if (count == 2 && name == "isinstance") return attempt_isinstance(arguments);
  if (name == "getattr" || name == "hasattr") return attempt_getattr(arguments, name == "hasattr");
  if (name == "setattr") return attempt_setattr(arguments, vm::resolve_store);
  Node* value = arguments.values[0];
  const TypeSet types = arguments.expected_at(0);
  if (count == 2 && name == "divmod" && (types | arguments.expected_at(1)) == kSmall) {
    return attempt(true, [&] {
      Node* left = as_int(value, kSmall);
      Node* right = as_int(arguments.values[1], kSmall);
      Node* quotient = small_arithmetic(BinaryOp::FloorDivide, left, right);
      finish_call(new_tuple({quotient, small_arithmetic(BinaryOp::Modulo, left, right)}));
    });
  }
  if (count != 1) return;
  if (name == "len") return attempt_length(value, types);
  if (name == "abs")
    return attempt_unary(rt::UnaryOp::Absolute, value, types, [&](Node* result) { finish_call(result); });
  if (name == "next") return attempt_special(EML_NAME("__next__"), {value}, types, Continuation::Write);
  if (name == "round") return attempt_math(name, arguments);
  if (name == "ord" && types == kStr) {
    attempt(true, [&] {
      finish_call(
          check({Test::Below, emit(Op::CharacterCode, Form::Tagged, kSmall, {tagged(value)}), small(kCharacterCount)}));
    });
  } else if (name == "chr" && types == kSmall) {
    attempt(true, [&] {
      finish_call(emit(Op::Character, Form::Tagged, kStr,
                       {check({Test::Below, as_int(value, kSmall), small(kCharacterCount)})}));
    });
  }
}

// A result that is not finite may be an error, which the function itself then words.
void Builder::attempt_math(std::string_view name, const Arguments& arguments) {
  const auto* const plain = std::find_if(std::begin(kRealFunctions), std::end(kRealFunctions),
                                         [&](const RealFunction& f) { return f.name == name; });
  const bool rounds = name == "floor" || name == "ceil" || name == "round" || name == "trunc";
  if (plain == std::end(kRealFunctions) && name != "sqrt" && name != "fabs" && (!rounds || feedback().overflows))
    return;
  for_types(arguments.expected_at(0), kSmall | kFloat, [&](TypeSet type) {
    if (rounds && type == kSmall) return finish_call(as_int(arguments.values[0], kSmall));
    Node* number = as_real(arguments.values[0], type);
    if (rounds) {
      const Rounding rounding = name == "floor"   ? Rounding::Down
                                : name == "ceil"  ? Rounding::Up
                                : name == "round" ? Rounding::ToEven
                                                  : Rounding::TowardZero;
      return finish_call(
          emit_checked(Op::RealToInt, kSmall, {number}, Reason::Overflow, static_cast<int64_t>(rounding)));
    }
    if (name == "fabs") return finish_call(emit(Op::RealAbsolute, Form::Real, 0, {number}));
    if (name == "sqrt")
      return finish_call(
          emit(Op::SquareRoot, Form::Real, 0, {check(!Question{Test::RealLess, number, graph_.real(0)})}));
    finish_call(
        check({Test::Finite, call_real(routine(plain->name, plain->function, Routine::Manner::Pure), {number})}));
  });
}

void Builder::attempt_conversion(Type* type, const Arguments& arguments) {
  const size_t count = arguments.values.size();
  if (arguments.names != nullptr || count == 0) return;
  if (type == &rt::range_type && count <= 3) {
    for (size_t i = 0; i < count; ++i) {
      if (arguments.expected_at(i) != kSmall) return;
    }
    return attempt(true, [&] {
      std::vector<Node*> bounds = {small(0), nullptr, small(1)};
      for (size_t i = 0; i < count; ++i) bounds[count == 1 ? 1 : i] = as_int(arguments.values[i], kSmall);
      check(!is_same(bounds[2], small(0)));
      finish_call(make_new(
          {.name = "range", .types = kRange, .offsets = {kRangeStart, kRangeStop, kRangeStep}, .make = make_range_from},
          bounds));
    });
  }
  if (count != 1) return;
  Node* value = arguments.values[0];
  const TypeSet types = arguments.expected_at(0);
  if (type == &rt::int_type) {
    for_types(types, kSmall | kBool | (feedback().overflows ? 0 : kFloat), [&](TypeSet from) {
      finish_call((from & kFloats) == 0
                      ? as_int(value, from)
                      : emit_checked(Op::RealToInt, kSmall, {as_real(value, from)}, Reason::Overflow));
    });
  } else if (type == &rt::float_type) {
    for_types(types, kSmall | kBool | kFloat, [&](TypeSet from) { finish_call(as_real(value, from)); });
  } else if (type == &rt::str_type) {
    for_types(types, kSmall | kStr, [&](TypeSet from) {
      Node* known = check_types(value, from);
      finish_call(from == kStr ? known : call_or_leave(EML_LEAF(int_text), kStr, {known}));
    });
    if (is_reachable()) finish_call(run(EML_RUNS(rt::str_of), kStr | kOtherObject, {value}));
  } else if (type == &rt::bool_type) {
    attempt_truth(value, types, [&](const Question& question) { finish_call(answer(question)); });
  } else if (type == &rt::type_type) {
    for_each_type(types & kImmediate & ~kOtherConstant, [&](TypeSet from) {
      attempt(from == types, [&] {
        check_types(value, from);
        finish_call(constant(class_of(from)));
      });
    });
    attempt(is_within(types, kCounted) && types != 0, [&] {
      finish_call(load({tagged(check_types(value, kCounted)), kTypeField, kShapes, nullptr, Width::Object}, kHolders));
    });
  }
}

void Builder::attempt_dict_get(const Arguments& arguments) {
  const TypeSet keys = arguments.expected_at(1);
  Node* fallback = arguments.values.size() == 3 ? arguments.values[2] : constant(Value::none());
  if (keys == 0 || !is_within(keys, kSmall | kStr | kTuple) || arguments.expected_at(0) != kDict) return;
  attempt(true, [&] {
    Path missing;
    finish_call(load(find_key(check_types(arguments.values[0], kDict), arguments.values[1], keys, missing)));
    path_ = std::move(missing);
    finish_call(fallback);
  });
}

// A list that is to give storage back is left to the method.
void Builder::attempt_pop(Node* list) {
  constexpr int64_t kLeastShrunk = 64;
  const auto ints = [&](Op op, Node* left, Node* right) { return emit(op, Form::Tagged, kSmall, {left, right}); };
  list = check_types(list, kList);
  if (root_of(list)->is(Op::New)) root_of(list)->flags |= Node::kEscaped;
  Node* last = ints(Op::Subtract, check(!is_same(length_of(list, kList), small(0))), small(1));
  Node* room = ints(Op::Maximum, ints(Op::Multiply, last, small(4)), small(kLeastShrunk - 1));
  check({Test::LessEqual, load_count(list, kListCapacity, kListHeads), room});
  Node* item = load({load_word(list, kListStorage, kListHeads), 0, kListItems, last}, kAnyValue, Node::kOwned);
  store({list, kLength, kListHeads, nullptr, Width::Count}, last);
  finish_call(item);
}

void Builder::attempt_method(const rt::Builtin& builtin, const Arguments& arguments) {
  const std::string_view name = builtin.definition->name;
  const size_t count = arguments.values.size();
  Node* self = arguments.values[0];
  if (name == "__new__") return attempt_new(builtin.owner, arguments);
  if (builtin.owner == &rt::dict_type && name == "get") return attempt_dict_get(arguments);
  // A subclass of list has the same layout, and these methods are its own only if it has not replaced them.
  if (builtin.owner == &rt::list_type && name == "append") {
    Node* item = arguments.values[1];
    emit_checked(Op::Append, 0, {self, tagged(item)}, Reason::Leave);
    if (instruction().opcode() == Opcode::Call) moved(item);
    return finish_call(constant(Value::none()));
  }
  if (builtin.owner == &rt::list_type && name == "pop" && count == 1) return attempt(false, [&] { attempt_pop(self); });
  if (builtin.owner == &rt::str_type) attempt_text_method(*builtin.definition, arguments);
}

}  // namespace eml::jit
