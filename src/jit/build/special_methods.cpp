// Operations on instances that call a special method of their class.
#include "runtime/object/special_methods.h"
#include "jit/build/builder.h"

namespace eml::jit {

Value Builder::assumed_method(Type* type, Str* name) {
  const Value* method = type != nullptr ? rt::find_in_type(type, name) : nullptr;
  return method != nullptr && method->is_exactly<vm::Function>() && assume_attribute(type, name) ? *method
                                                                                                 : Value::absent();
}

Type* Builder::class_of_subject(Node* subject) const {
  const auto* shape =
      static_cast<const rt::Shape*>(subject->types == kInstance ? known_word(subject, kInstanceShape) : nullptr);
  Type* type = shape != nullptr && may_speculate() ? shape->type : feedback().subject.only();
  return is_reachable() && type != nullptr && type->spec.kind == rt::Kind::Instance ? type : nullptr;
}

void Builder::attempt_special(Str* name, std::vector<Node*> arguments, TypeSet seen, Continuation continuation) {
  Type* type = (seen & kInstance) != 0 ? class_of_subject(arguments[0]) : nullptr;
  const Value method = assumed_method(type, name);
  if (method.is_absent()) return;
  const Target target = constant_target(method);
  if (!can_call(target, continuation)) return;
  attempt(seen == kInstance, [&] {
    arguments[0] = check_class(arguments[0], type);
    call_function(target, {arguments}, continuation);
  });
}

// With a number or its own kind on the right, no reflected method comes first.
void Builder::attempt_operator(Str* name, Continuation continuation) {
  const TypeSet rights = expected_of(2, third());
  const bool is_simple =
      rights != 0 && (is_within(rights, kSmall | kFloats) || (rights == kInstance && !feedback().has_unlike_operands));
  Type* type = is_simple && expected_of(1, second()) == kInstance ? class_of_subject(second()) : nullptr;
  if (type != nullptr && instruction().has(Instruction::kInPlace)) {
    Str* in_place = rt::special(rt::Slot::InPlace, vm::binary_op_of(instruction().opcode())).name();
    if (rt::find_in_type(type, in_place) != nullptr || !assume_attribute(type, in_place)) return;
  }
  const Value method = assumed_method(type, name);
  if (method.is_absent()) return;
  const Target target = constant_target(method);
  if (!can_call(target, continuation)) return;
  attempt(true, [&] {
    Node* left = check_class(second(), type);
    call_function(target, {{left, rights == kInstance ? check_class(third(), type) : check_types(third(), rights)}},
                  continuation);
  });
}

// A number declines any instance, which leaves it to the instance's reflected method.
void Builder::attempt_reflected(BinaryOp op) {
  const TypeSet lefts = expected_of(1, second());
  if (lefts == 0 || !is_within(lefts, kSmall | kFloats) || expected_of(2, third()) != kInstance) return;
  attempt(true, [&] {
    Node* left = check_types(second(), lefts);
    attempt_special(rt::special(rt::Slot::Reflected, op).name(), {third(), left}, kInstance, Continuation::Operator);
  });
}

void Builder::attempt_own_truth() {
  const TypeSet seen = expected_of(1, second());
  Type* type = class_of_subject(second());
  if (type == nullptr || !assume_attribute(type, EML_NAME("__bool__"))) return;
  type->spec.truth != nullptr ? attempt_special(EML_NAME("__bool__"), {second()}, seen, Continuation::Truth)
                              : attempt_special(EML_NAME("__len__"), {second()}, seen, Continuation::Length);
}

}  // namespace eml::jit
