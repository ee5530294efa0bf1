#include "vm/generator.h"

#include <unistd.h>

#include <algorithm>

#include "library/host.h"
#include "runtime/heap_walk.h"
#include "runtime/native.h"
#include "runtime/object_model.h"

namespace eml::vm {
namespace {

// Runs it from `next` until it yields or ends; `resume_at` says which. With `raising`, the pending exception is
// raised where it is suspended.
[[gnu::always_inline]] inline Value run(Generator* generator, Value sent, uint32_t next, bool raising) {
  Code* const code = generator->code;
  Entry* const entry = generator->resume_at;
  Value* const registers = state.stack_top;
  --state.calls_left;
  if (state.calls_left < 0 || reinterpret_cast<uintptr_t>(registers + code->frame_size) >= state.stack_end ||
      reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < core.native_stack_limit) [[unlikely]] {
    ++state.calls_left;
    raise(rt::recursion_error, {"maximum recursion depth exceeded"});
    return Value::absent();
  }
  const int32_t saved = std::exchange(generator->saved, 0);
  for (int32_t i = 0; i < saved; ++i) registers[i] = generator->registers()[i];
  const bool is_native = !raising && next == entry->target && pass_entry(code, *entry, registers);
  if (!is_native) blank_registers(registers + saved, registers + code->frame_size);
  if (entry->receiver != kNoRegister) registers[entry->receiver] = retain(sent);
  generator->running = true;
  generator->handled.outer = std::exchange(state.handled, &generator->handled);

  Instruction* const instruction = code->instructions.data() + next;
  const Value result = is_native ? core.tier.run_frame(registers, entry->native)
                                 : interpret(code, registers, raising ? instruction - 1 : instruction, raising);

  state.handled = generator->handled.outer;
  generator->running = false;
  generator->resume_at = std::exchange(core.suspended_at, nullptr);
  if (generator->resume_at != nullptr) {
    const int32_t count = generator->saved = generator->resume_at->saved;
    for (int32_t i = 0; i < count; ++i) generator->registers()[i] = registers[i];
  }
  ++state.calls_left;
  state.stack_top = registers;
  if (result.is_absent()) convert_stop_iteration();
  return result;
}

Answer answer_from(const Generator* generator, Value result) {
  return {Ref::adopt(result), generator->resume_at == nullptr};
}

Answer already_running() { return {raise(rt::value_error, {"generator already executing"})}; }

Answer send(Generator* generator, Value sent) {
  if (generator->running) return already_running();
  if (generator->resume_at == nullptr) return {rt::none(), true};
  if (!generator->has_started() && !sent.is_none()) {
    return {raise(rt::type_error, {"can't send non-None value to a just-started generator"})};
  }
  return answer_from(generator, run(generator, sent, generator->resume_at->target, false));
}

// For an iterator that is not a generator, whose end is a StopIteration.
Answer answer_from_call(Ref result) {
  if (result || !rt::is_instance(state.exception, rt::stop_iteration)) return {std::move(result)};
  const Ref stop = rt::take_exception();
  return {rt::stop_iteration_value(stop), true};
}

Ref close(Generator* generator);

Status close_iterator(Value iterator) {
  if (iterator.is_exactly<Generator>()) {
    EML_TRY(close(iterator.as<Generator>()));
    return Ok{};
  }
  const Ref method = EML_TRY(rt::find_attribute(iterator, EML_NAME("close")));
  if (!method->is_exhausted()) EML_TRY(rt::call(method, {}));
  return Ok{};
}

void release_saved(Generator* generator) {
  generator->resume_at = nullptr;
  release_registers(generator->registers(), generator->registers() + std::exchange(generator->saved, 0));
}

Answer throw_into(Generator* generator, Ref exception);

// Offers the exception to the iterator of a `yield from`. An empty answer leaves one to raise in the generator.
Answer throw_into_delegate(Value iterator, Ref exception) {
  if (!rt::check_native_depth("").ok()) return {};
  if (rt::is_instance(exception, rt::generator_exit)) {
    if (close_iterator(iterator).ok()) rt::restore_exception(std::move(exception));
    return {};
  }
  if (iterator.is_exactly<Generator>()) return throw_into(iterator.as<Generator>(), std::move(exception));
  const Ref method = rt::find_attribute(iterator, EML_NAME("throw"));
  if (!method) return {};
  if (method->is_exhausted()) return {rt::restore_exception(std::move(exception))};
  return answer_from_call(rt::call(method, {exception}));
}

Answer throw_into(Generator* generator, Ref exception) {
  if (generator->running) return already_running();
  if (!generator->has_started()) release_saved(generator);
  const Entry* entry = generator->resume_at;
  if (entry == nullptr) return {rt::restore_exception(std::move(exception))};
  if (entry->delegates) {
    const Ref iterator = generator->registers()[entry->receiver - 1];
    generator->running = true;
    Answer answer = throw_into_delegate(iterator, std::move(exception));
    generator->running = false;
    if (answer.value && !answer.returned) return answer;
    // The instruction after the Yield loops back to the Delegate, and the next one ends the `yield from`.
    if (answer.value) return answer_from(generator, run(generator, answer.value, entry->target + 1, false));
    exception = rt::take_exception();
  }
  const Value handled = generator->handled.exception;
  if (!handled.is_absent() && handled != exception.get()) exception.as<rt::Exception>()->context = handled;
  rt::restore_exception(std::move(exception));
  return answer_from(generator, run(generator, Value::none(), entry->target, true));
}

bool needs_closing(const Generator* generator) {
  return generator->is_guarded() || (generator->resume_at != nullptr && generator->resume_at->delegates);
}

Ref close(Generator* generator) {
  if (generator->running) return already_running().value;
  if (!needs_closing(generator)) {
    release_saved(generator);
    return rt::none();
  }
  Answer answer = throw_into(generator, EML_TRY(rt::exception_from(&rt::generator_exit, "exceptions")));
  if (!answer.value) return rt::catch_exception(rt::generator_exit) ? rt::none() : Ref();
  if (!answer.returned) return raise(rt::runtime_error, {"generator ignored GeneratorExit"});
  return std::move(answer.value);
}

Ref item_or_stop(Answer answer) {
  if (!answer.value || !answer.returned) return std::move(answer.value);
  return rt::raise_with(rt::stop_iteration, answer.value->is_none() ? Value::absent() : answer.value.get());
}

Ref exception_to_throw(const Args& arguments) {
  const Value thrown = arguments[1];
  const Value value = arguments.count > 2 ? arguments[2] : Value::none();
  if (thrown.is<rt::Exception>()) {
    if (!value.is_none()) return raise(rt::type_error, {"instance exception may not have a separate value"});
    return thrown;
  }
  if (!thrown.is<Type>() || !rt::is_subtype(thrown.as<Type>(), &rt::base_exception)) {
    return raise(rt::type_error,
                 {"exceptions must be classes or instances deriving from BaseException, not ", rt::type_name(thrown)});
  }
  if (rt::is_instance(value, *thrown.as<Type>())) return value;
  const Args given = value.is<Tuple>() ? Args{value.as<Tuple>()->items(), value.as<Tuple>()->size}
                                       : Args{&value, value.is_none() ? 0U : 1U};
  Ref made = rt::call(thrown, given);
  if (made->is<rt::Exception>()) return made;
  // What goes wrong in making the exception is thrown in its place.
  if (made) {
    raise(rt::type_error, {"calling <class '", rt::full_type_name(thrown.as<Type>()),
                           "'> should have returned an instance of BaseException, not ", rt::type_name(made)});
  }
  return rt::take_exception();
}

Ref throw_method(const Args& arguments) {
  const Value traceback = arguments.count > 3 ? arguments[3] : Value::none();
  if (!traceback.is_none() && !is_traceback(traceback))
    return raise(rt::type_error, {"throw() third argument must be a traceback object"});
  Ref exception = EML_TRY(exception_to_throw(arguments));
  if (!traceback.is_none()) exception.as<rt::Exception>()->traceback = traceback;
  return item_or_stop(throw_into(arguments[0].as<Generator>(), std::move(exception)));
}

Ref repr_generator(Value self) {
  return rt::make_str(rt::join_pieces(
      {"<generator object ", self.as<Generator>()->code->qualified_name, " at ", rt::address_text(self), ">"}));
}

// Nothing can catch an error in cleanup, so it is only reported.
void report_ignored(Generator* generator) {
  const Ref exception = rt::take_exception();
  const Ref text = rt::str_of(exception);
  const std::string report =
      rt::join_pieces({"Exception ignored while closing generator ", repr_generator(generator).as<Str>(), ":\n",
                       rt::type_name(exception), ": ", text ? rt::to_utf8(text.as<Str>()) : "", "\n"});
  if (rt::host().errors != nullptr) {
    rt::host().errors->write(report);
  } else if (write(STDERR_FILENO, report.data(), report.size()) < 0) {
    return;
  }
}

void finalize(Generator* generator) {
  Ref pending = rt::take_exception();
  if (!close(generator)) report_ignored(generator);
  release_saved(generator);
  rt::restore_exception(std::move(pending));
}

std::vector<Ref>& postponed_finalizers() {
  static auto* const generators = new std::vector<Ref>;
  return *generators;
}

Generator* allocate_generator(Code* code, Entry* resume_at, Value* registers, int32_t count) {
  auto* generator = rt::allocate<Generator>(generator_type, static_cast<size_t>(code->frame_size) * sizeof(Value));
  generator->code = code;
  generator->resume_at = resume_at;
  generator->saved = count;
  for (int32_t i = 0; i < count; ++i) generator->registers()[i] = std::exchange(registers[i], Value::absent());
  return generator;
}

// The dying object cannot be revived, so its state moves to a new one, which is then closed.
void finalize_heir(Generator* dying) {
  Ref heir = Ref::adopt(allocate_generator(dying->code, dying->resume_at, dying->registers(), dying->saved));
  std::swap(heir.as<Generator>()->handled.exception, dying->handled.exception);
  if (core.postpone_finalizers) {
    postponed_finalizers().push_back(std::move(heir));
    rt::request(rt::Request::Finalize);
  } else {
    finalize(heir.as<Generator>());
  }
}

void dispose_generator(Object* self) {
  auto* generator = static_cast<Generator*>(self);
  try {
    if (needs_closing(generator)) finalize_heir(generator);
  } catch (const std::bad_alloc&) {
    generator->resume_at = nullptr;  // with no memory, the cleanup is skipped
  }
  release_saved(generator);
  release(generator->handled.exception);
}

constexpr rt::MethodDef kMethods[] = {
    {"__next__", [](const Args& arguments) { return item_or_stop(send(arguments[0].as<Generator>(), Value::none())); },
     rt::Convention::NoArguments},
    {"send", [](const Args& arguments) { return item_or_stop(send(arguments[0].as<Generator>(), arguments[1])); },
     rt::Convention::OneArgument},
    {"throw", throw_method, rt::Convention::Positional, 1, 3},
    {"close", [](const Args& arguments) { return close(arguments[0].as<Generator>()); }, rt::Convention::NoArguments},
};

constexpr rt::PropertyDef kProperties[] = {
    {"__name__", [](Value self) -> Ref { return self.as<Generator>()->code->name; }},
    {"__qualname__", [](Value self) -> Ref { return self.as<Generator>()->code->qualified_name; }},
    {"gi_running", [](Value self) { return rt::make_bool(self.as<Generator>()->running); }},
};

}  // namespace

constinit Type generator_type{{
    .name = "generator",
    .kind = rt::Kind::Generator,
    .methods = rt::table_of<kMethods>,
    .properties = rt::table_of<kProperties>,
    .dispose = dispose_generator,
    .traverse = rt::traverse_as<Generator>,
    .repr = repr_generator,
    .iterate = rt::iterate_self,
    .next = [](Value self) { return Ref::adopt(advance_generator(self.as<Generator>())); },
}};

Ref make_generator(Code* code, Entry* start, Value* registers) {
  return Ref::adopt(allocate_generator(code, start, registers, start->saved));
}

Value advance_generator(Generator* generator) noexcept {
  try {
    if (generator->running) return already_running().value.take();
    if (generator->resume_at == nullptr) return Value::exhausted();
    const Value result = run(generator, Value::none(), generator->resume_at->target, false);
    if (generator->resume_at != nullptr || result.is_absent()) return result;
    release(result);
    return Value::exhausted();
  } catch (const std::bad_alloc&) {
    raise_out_of_memory();
    return Value::absent();
  }
}

Answer send_to(Value iterator, Value sent) {
  if (iterator.is_exactly<Generator>()) return send(iterator.as<Generator>(), sent);
  if (!sent.is_none()) return answer_from_call(rt::call_method(iterator, EML_NAME("send"), {sent}));
  // A class's own StopIteration can carry a value.
  if (rt::type_of(iterator)->is_class) return answer_from_call(rt::call_method(iterator, EML_NAME("__next__"), {}));
  Ref item = rt::next_item(iterator);
  return item->is_exhausted() ? Answer{rt::none(), true} : Answer{std::move(item)};
}

[[gnu::noinline]] void convert_stop_iteration() {
  if (!rt::is_instance(state.exception, rt::stop_iteration)) return;
  const Ref stop = rt::take_exception();
  raise(rt::runtime_error, {"generator raised StopIteration"});
  auto* error = state.exception.as<rt::Exception>();
  error->cause = error->context = stop;
  error->suppress_context = true;
}

void run_postponed_finalizers() {
  for (const Ref& generator : std::exchange(postponed_finalizers(), {})) finalize(generator.as<Generator>());
}

void close_all_generators() {
  run_postponed_finalizers();
  std::vector<Ref> guarded;
  rt::for_each_tracked([&](Object* object) {
    if (object->kind == rt::Kind::Generator && static_cast<Generator*>(object)->is_guarded())
      guarded.emplace_back(object);
  });
  for (const Ref& generator : guarded) finalize(generator.as<Generator>());
}

}  // namespace eml::vm
