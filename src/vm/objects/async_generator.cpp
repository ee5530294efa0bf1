// Asynchronous generators, and the awaitables that take one from a yield to the next.
#include "runtime/object/object_model.h"
#include "vm/objects/generator_types.h"

namespace eml::vm {
namespace {

using Form = Answer::Form;

// What asend(), athrow() and aclose() give.
struct AsyncStep : Object {
  enum class Purpose : uint8_t { Send, Throw, Close };
  enum class Progress : uint8_t { New, Started, Spent };

  Ref owner;
  Ref argument;  // the value to send, or a Tuple of athrow()'s arguments
  Purpose purpose = Purpose::Send;
  Progress progress = Progress::New;

  Generator* generator() const { return owner.as<Generator>(); }
  void traverse(rt::Visitor visitor) {
    visitor(owner);
    visitor(argument);
  }
};
using Purpose = AsyncStep::Purpose;
using Progress = AsyncStep::Progress;

Type& stop_async_iteration() { return *rt::find_exception_type("StopAsyncIteration"); }

std::string_view method_name(const AsyncStep* step) {
  return step->purpose == Purpose::Send ? "asend" : step->purpose == Purpose::Throw ? "athrow" : "aclose";
}

// Refuses a step that is spent, and a new one while another is under way.
Status check_step(AsyncStep* step) {
  const bool sends = step->purpose == Purpose::Send;
  if (step->progress == Progress::Spent)
    return raise(rt::runtime_error,
                 {"cannot reuse already awaited ", sends ? "__anext__()/asend()" : "aclose()/athrow()"});
  if (step->progress == Progress::Started || !step->generator()->is_awaited) return Ok{};
  step->progress = Progress::Spent;
  return raise(rt::runtime_error,
               {sends ? "" : method_name(step), sends ? "" : "(): ", "asynchronous generator is already running"});
}

void start_step(AsyncStep* step) {
  step->progress = Progress::Started;
  step->generator()->is_awaited = true;
}

// What the generator's own yield gives is the step's result.
Answer settle(AsyncStep* step, Answer answer) {
  if (answer.value && answer.form == Form::Delegated) return answer;
  Generator* generator = step->generator();
  generator->is_awaited = false;
  step->progress = Progress::Spent;
  const bool closes = step->purpose == Purpose::Close;
  if (answer.value && !answer.returned()) {
    return closes ? Answer{raise(rt::runtime_error, {"async generator ignored GeneratorExit"})}
                  : Answer{std::move(answer.value), Form::Returned};
  }
  const bool has_ended = answer.value || rt::is_instance(state.exception, stop_async_iteration()) ||
                         rt::is_instance(state.exception, rt::generator_exit);
  if (!has_ended) return {};
  generator->is_closed = true;
  if (!closes) return {answer.value ? rt::raise_with(stop_async_iteration(), Value::absent()) : rt::Failure{}};
  rt::take_exception();
  return {rt::none(), Form::Returned};
}

Answer start_throwing(AsyncStep* step, Value sent) {
  Generator* generator = step->generator();
  if (generator->is_closed) {
    step->progress = Progress::Spent;
    return {rt::raise_with(stop_async_iteration(), Value::absent())};
  }
  if (!sent.is_none()) return {raise(rt::runtime_error, {"can't send non-None value to a just-started coroutine"})};
  start_step(step);
  generator->is_closed = step->purpose == Purpose::Close;
  const Tuple* given = generator->is_closed ? nullptr : step->argument.as<Tuple>();
  Ref exception = given != nullptr ? exception_to_throw({given->items(), given->size}, "")
                                   : rt::exception_from(&rt::generator_exit, "exceptions");
  return settle(step, exception ? throw_into(generator, std::move(exception), false) : Answer{});
}

Answer throw_step(AsyncStep* step, Ref exception) {
  if (!check_step(step).ok()) return {};
  start_step(step);
  return settle(step, throw_into(step->generator(), std::move(exception)));
}

Ref close_step(const Args& arguments) {
  auto* step = arguments[0].as<AsyncStep>();
  if (step->progress == Progress::Spent) return rt::none();
  const Answer answer = throw_step(step, EML_TRY(rt::exception_from(&rt::generator_exit, "exceptions")));
  if (answer.value)
    return answer.returned() ? rt::none() : raise(rt::runtime_error, {"coroutine ignored GeneratorExit"});
  return rt::catch_exception(stop_async_iteration()) || rt::catch_exception(rt::generator_exit) ? rt::none() : Ref();
}

Status finalize_step(Value self) {
  const auto* step = self.as<AsyncStep>();
  if (step->progress != Progress::New) return Ok{};
  return rt::warn("RuntimeWarning", {"coroutine method '", method_name(step), "' of '",
                                     step->generator()->qualified_name.as<Str>(), "' was never awaited"});
}

Ref return_self(const Args& arguments) { return arguments[0]; }

constexpr rt::MethodDef kStepMethods[] = {
    {"__await__", return_self, rt::Convention::NoArguments},
    rt::of_one("send", [](const Args& arguments) { return item_or_stop(send_async_step(arguments[0], arguments[1])); }),
    {"throw",
     [](const Args& arguments) -> Ref {
       return item_or_stop(
           throw_step(arguments[0].as<AsyncStep>(), EML_TRY(exception_to_throw(arguments.after_first(), "throw"))));
     },
     rt::Convention::Positional, 1, 3},
    {"close", close_step, rt::Convention::NoArguments},
};

constexpr rt::TypeSpec step_spec(std::string_view name) {
  rt::TypeSpec spec = rt::iterator_spec<AsyncStep>(
      name, [](Value self) { return item_or_stop(send_async_step(self, Value::none())); }, nullptr,
      rt::table_of<kStepMethods>);
  spec.finalize = finalize_step;
  return spec;
}

constinit Type send_step_type{step_spec("async_generator_asend")};
constinit Type throw_step_type{step_spec("async_generator_athrow")};

Ref make_step(Generator* generator, Purpose purpose, Value argument) {
  if (!std::exchange(generator->has_called_hooks, true)) {
    generator->finalizer_or_origin = core.thread.finalizer_hook;
    if (const Ref hook = core.thread.first_iteration_hook) EML_TRY(rt::call(hook, {generator}));
  }
  auto* step = rt::allocate<AsyncStep>(purpose == Purpose::Send ? send_step_type : throw_step_type);
  step->owner = generator;
  step->argument = argument;
  step->purpose = purpose;
  return Ref::adopt(step);
}

Ref athrow(const Args& arguments) {
  if (arguments.count > 2) {
    EML_TRY(
        rt::warn("DeprecationWarning",
                 {"the (type, exc, tb) signature of athrow() is deprecated, use the single-arg signature instead."}));
  }
  return make_step(arguments[0].as<Generator>(), Purpose::Throw,
                   rt::make_tuple({arguments.values + 1, arguments.count - 1}));
}

constexpr rt::MethodDef kMethods[] = {
    {"__aiter__", return_self, rt::Convention::NoArguments},
    {"__anext__", [](const Args& arguments) { return make_async_send(arguments[0].as<Generator>(), Value::none()); },
     rt::Convention::NoArguments},
    rt::of_one("asend",
               [](const Args& arguments) { return make_async_send(arguments[0].as<Generator>(), arguments[1]); }),
    {"athrow", athrow, rt::Convention::Positional, 1, 3},
    {"aclose",
     [](const Args& arguments) { return make_step(arguments[0].as<Generator>(), Purpose::Close, Value::none()); },
     rt::Convention::NoArguments},
    rt::kClassGetItem,
    kRefusesPickling,
};

constexpr rt::PropertyDef kProperties[] = {
    kGeneratorName,
    kGeneratorQualifiedName,
    {"ag_running", [](Value self) { return rt::make_bool(self.as<Generator>()->is_awaited); }},
    {"ag_suspended", get_suspended},
    {"ag_frame", get_frame},
    {"ag_code", get_code},
    {"ag_await", get_delegate},
};

}  // namespace

constinit Type async_generator_type{
    generator_spec("async_generator", rt::table_of<kMethods>, rt::table_of<kProperties>)};

Ref make_async_send(Generator* generator, Value sent) { return make_step(generator, Purpose::Send, sent); }

bool is_async_step(Value value) {
  return rt::type_of(value) == &send_step_type || rt::type_of(value) == &throw_step_type;
}

Answer send_async_step(Value self, Value sent) {
  auto* step = self.as<AsyncStep>();
  if (step->purpose != Purpose::Send && step->progress != Progress::Spent && step->generator()->is_finished()) {
    step->progress = Progress::Spent;
    return {rt::none(), Form::Returned};
  }
  if (!check_step(step).ok()) return {};
  if (step->progress == Progress::New) {
    if (step->purpose != Purpose::Send) return start_throwing(step, sent);
    if (sent.is_none()) sent = step->argument;
  }
  start_step(step);
  return settle(step, send(step->generator(), sent));
}

}  // namespace eml::vm
