#include "jit/support/catching.h"

#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"
#include "vm/objects/traceback.h"

namespace eml::jit {

namespace {

Value after_releasing(const Value* values, size_t count, Ref made) {
  for (size_t i = 0; i < count; ++i) rt::release(values[i]);
  return made.take();
}

}  // namespace

Value note_lack(Value object, Value name) {
  Type* type = rt::type_of(object);
  const bool lacks = type->spec.get_attribute == nullptr && rt::find_in_type(type, name.as<rt::Str>()) == nullptr &&
                     (!type->spec.has_dict || rt::own_attribute(object, name.as<rt::Str>()).is_absent());
  return lacks ? Value::none() : Value::absent();
}

Value take_unseen_exception(const vm::Frame* frame, const Type* type) noexcept {
  const rt::Object* exception = rt::state.exception.object();
  const bool is_unseen = frame->native_site != nullptr && exception->type == type && exception->references == 1 &&
                         !rt::has_side_record(exception);
  return is_unseen ? rt::take_exception().take() : Value::absent();
}

Value class_matches(const Type* type, Value pattern) noexcept {
  bool is_one = false;
  for (const Value member : members_of(pattern)) {
    if (!member.is<Type>() || !rt::is_subtype(member.as<Type>(), &rt::base_exception)) return Value::absent();
    is_one |= rt::is_subtype(type, member.as<Type>());
  }
  return Value::boolean(is_one);
}

Value make_exception_from(const Recipe& recipe, const Value* values, size_t count) {
  return after_releasing(values, count, rt::type_type.spec.call(recipe.detail, {values, count}));
}

Value make_attribute_error_from(const Recipe& /*recipe*/, const Value* values, size_t count) {
  EML_ASSERT(rt::state.exception.is_absent());
  rt::raise_no_attribute(values[0], values[1].as<rt::Str>());
  return after_releasing(values, count, rt::take_exception());
}

Value begin_handling(const Recipe& /*recipe*/, const Value* values, size_t /*count*/) {
  return rt::or_none(Ref::adopt(std::exchange(rt::state.handled->exception, values[0]))).take();
}

Ref finish_unwinding(const Unwinding& unwinding, vm::Frame* catcher, std::span<const Ref> values) {
  auto* exception = values.back().as<rt::Exception>();
  values = values.first(values.size() - 1);
  if (unwinding.lacks_context) rt::set_context(exception, rt::handled_exception());
  vm::FrameObject* callee = nullptr;
  Origin at = unwinding.raised;
  for (; at.frame != unwinding.catcher; at = {at.frame->caller, at.frame->call}) {
    vm::Code* code = at.frame->code;
    const std::span<const Ref> own = values.last(static_cast<size_t>(code->variable_count) + 1);
    values = values.first(values.size() - own.size());
    const Ref frame = vm::make_ended_frame(own[0].as<vm::Function>(), code, at.position, own.subspan(1));
    vm::extend_traceback(exception, frame.as<vm::FrameObject>(), at.position);
    if (callee != nullptr) callee->back = frame;
    callee = frame.as<vm::FrameObject>();
  }
  vm::extend_traceback(exception, vm::object_of(catcher), at.position);
  if (callee != nullptr) callee->back = vm::object_of(catcher);
  return exception;
}

}  // namespace eml::jit
