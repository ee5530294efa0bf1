// What programs see of generators and coroutines, and what asynchronous generators share with them.
#include "vm/objects/generator_types.h"

#include "runtime/object/object_model.h"
#include "vm/objects/traceback.h"

namespace eml::vm {
namespace {

Generator* self_of(const Args& arguments) { return arguments[0].as<Generator>(); }

Ref send_method(const Args& arguments) { return item_or_stop(send(self_of(arguments), arguments[1])); }

Ref throw_method(const Args& arguments) {
  return item_or_stop(throw_into(self_of(arguments), EML_TRY(exception_to_throw(arguments.after_first(), "throw"))));
}

Ref close_method(const Args& arguments) { return close(self_of(arguments)); }

Status warn_unawaited(Value self) {
  EML_TRY(rt::call(EML_TRY(rt::import_attribute("warnings", "_warn_unawaited_coroutine")), {self}));
  return Ok{};
}

// What `coroutine.__await__()` gives.
struct CoroutineWrapper : Object {
  Ref coroutine;

  void traverse(rt::Visitor visitor) { visitor(coroutine); }
};

Ref next_of_wrapped(Value self) {
  return item_or_stop(send(self.as<CoroutineWrapper>()->coroutine.as<Generator>(), Value::none()));
}

template <rt::NativeFunction Method>
Ref on_wrapped(const Args& arguments) {
  return Method(rt::PrefixedArgs(arguments[0].as<CoroutineWrapper>()->coroutine, arguments.after_first()));
}

constexpr rt::MethodDef kWrapperMethods[] = {
    rt::of_one("send", on_wrapped<send_method>),
    {"throw", on_wrapped<throw_method>, rt::Convention::Positional, 1, 3},
    {"close", on_wrapped<close_method>, rt::Convention::NoArguments},
    kRefusesPickling,
};

constinit Type coroutine_wrapper_type{
    rt::iterator_spec<CoroutineWrapper>("coroutine_wrapper", next_of_wrapped, nullptr, rt::table_of<kWrapperMethods>)};

Ref await_method(const Args& arguments) {
  auto* wrapper = rt::allocate<CoroutineWrapper>(coroutine_wrapper_type);
  wrapper->coroutine = arguments[0];
  return Ref::adopt(wrapper);
}

constexpr rt::MethodDef kSend = rt::of_one("send", send_method);
constexpr rt::MethodDef kThrow{"throw", throw_method, rt::Convention::Positional, 1, 3};
constexpr rt::MethodDef kClose{"close", close_method, rt::Convention::NoArguments};

constexpr rt::MethodDef kGeneratorMethods[] = {
    {"__next__", [](const Args& arguments) { return item_or_stop(send(self_of(arguments), Value::none())); },
     rt::Convention::NoArguments},
    kSend,
    kThrow,
    kClose,
    rt::kClassGetItem,
    kRefusesPickling,
};
constexpr rt::MethodDef kCoroutineMethods[] = {
    {"__await__", await_method, rt::Convention::NoArguments},
    kSend,
    kThrow,
    kClose,
    rt::kClassGetItem,
    kRefusesPickling,
};

constexpr rt::PropertyDef kGeneratorProperties[] = {
    kGeneratorName,          kGeneratorQualifiedName, {"gi_running", get_running},    {"gi_suspended", get_suspended},
    {"gi_frame", get_frame}, {"gi_code", get_code},   {"gi_yieldfrom", get_delegate},
};
constexpr rt::PropertyDef kCoroutineProperties[] = {
    kGeneratorName,
    kGeneratorQualifiedName,
    {"cr_running", get_running},
    {"cr_suspended", get_suspended},
    {"cr_frame", get_frame},
    {"cr_code", get_code},
    {"cr_await", get_delegate},
    {"cr_origin", rt::get_member_of<&Generator::finalizer_or_origin>},
};

Ref instantiate(Type* type, Value value) {
  if (rt::is_instance(value, *type)) return value;
  const Args given = value.is<Tuple>() ? Args{value.as<Tuple>()->items(), value.as<Tuple>()->size}
                                       : Args{&value, value.is_none() ? 0U : 1U};
  Ref made = rt::call(type, given);
  if (made->is<rt::Exception>()) return made;
  // What goes wrong in making the exception is thrown in its place.
  if (made) {
    raise(rt::type_error, {"calling <class '", rt::full_type_name(type),
                           "'> should have returned an instance of BaseException, not ", rt::type_name(made)});
  }
  return rt::take_exception();
}

}  // namespace

Ref item_or_stop(Answer answer) {
  if (!answer.value || !answer.returned()) return std::move(answer.value);
  if (answer.value->is_none()) return rt::raise_with(rt::stop_iteration, Value::absent());
  // In CPython one that carries a value has no context.
  rt::raise_with(rt::stop_iteration, answer.value);
  state.exception.as<rt::Exception>()->context = {};
  return {};
}

Ref exception_to_throw(const Args& arguments, std::string_view method) {
  if (arguments.count > 1 && !method.empty()) {
    EML_TRY(rt::warn("DeprecationWarning", {"the (type, exc, tb) signature of ", method,
                                            "() is deprecated, use the single-arg signature instead."}));
  }
  const Value thrown = arguments[0];
  const Value value = arguments.count > 1 ? arguments[1] : Value::none();
  const Value traceback = arguments.count > 2 ? arguments[2] : Value::none();
  if (!traceback.is_none() && !is_traceback(traceback))
    return raise(rt::type_error, {"throw() third argument must be a traceback object"});
  Ref exception = thrown;
  if (thrown.is<rt::Exception>()) {
    if (!value.is_none()) return raise(rt::type_error, {"instance exception may not have a separate value"});
  } else if (thrown.is<Type>() && rt::is_subtype(thrown.as<Type>(), &rt::base_exception)) {
    exception = instantiate(thrown.as<Type>(), value);
  } else {
    return raise(rt::type_error,
                 {"exceptions must be classes or instances deriving from BaseException, not ", rt::type_name(thrown)});
  }
  if (!traceback.is_none()) exception.as<rt::Exception>()->traceback = traceback;
  return exception;
}

Ref refuse_pickling(const Args& arguments) {
  return raise(rt::type_error, {"cannot pickle '", rt::type_name(arguments[0]), "' object"});
}

Status set_text(Ref& field, std::string_view name, Value value) {
  if (!value.is<Str>()) return raise(rt::type_error, {name, " must be set to a string object"});
  field = value;
  return Ok{};
}

Ref get_running(Value self) { return rt::make_bool(self.as<Generator>()->is_running()); }

Ref get_suspended(Value self) {
  const auto* generator = self.as<Generator>();
  return rt::make_bool(generator->has_started() && !generator->is_finished() && !generator->is_running());
}

Ref get_frame(Value self) {
  auto* generator = self.as<Generator>();
  return generator->is_finished() ? rt::none() : Ref(object_of(&generator->frame));
}

Ref get_code(Value self) { return visible_code(self.as<Generator>()->code.as<Code>()); }

Ref get_delegate(Value self) {
  return self.as<Generator>()->is_running() ? rt::none() : rt::or_none(self.as<Generator>()->delegate());
}

Ref repr_generator(Value self) {
  return rt::make_str(
      rt::join_pieces({"<", rt::type_name(self), " object ", self.as<Generator>()->qualified_name.as<Str>(), " at ",
                       rt::address_text(self), ">"}));
}

Status finalize_generator(Value self) {
  auto* generator = self.as<Generator>();
  if (generator->is_finished()) return Ok{};
  bool is_done = false;
  if (generator->type == &async_generator_type && generator->finalizer_or_origin && !generator->is_closed) {
    is_done = static_cast<bool>(rt::call(Ref(generator->finalizer_or_origin), {self}));
  } else if (generator->type == &coroutine_type && !generator->has_started()) {
    is_done = warn_unawaited(self).ok();
  } else {
    is_done = static_cast<bool>(close(generator));
  }
  if (!is_done) rt::report_unraisable({"Exception ignored while closing generator ", repr_generator(self).as<Str>()});
  return Ok{};
}

void dispose_generator(Object* self) {
  auto* generator = static_cast<Generator*>(self);
  abandon(generator);
  release(generator->handled.exception);
  generator->~Generator();
}

constinit Type generator_type{[] {
  rt::TypeSpec spec = generator_spec("generator", rt::table_of<kGeneratorMethods>, rt::table_of<kGeneratorProperties>);
  spec.iterate = rt::iterate_self;
  spec.next = [](Value self) { return Ref::adopt(advance_generator(self.as<Generator>())); };
  return spec;
}()};

constinit Type coroutine_type{
    generator_spec("coroutine", rt::table_of<kCoroutineMethods>, rt::table_of<kCoroutineProperties>)};

}  // namespace eml::vm
