// Resuming, throwing into and closing generators of every flavor.
#include "vm/objects/generator.h"

#include "runtime/core/native.h"
#include "vm/interpreter/monitor.h"
#include "vm/objects/traceback.h"

namespace eml::vm {
namespace {

using Form = Answer::Form;

Generator* outermost_of(Generator* generator) {
  while (generator->delegator != nullptr) generator = generator->delegator;
  return generator;
}

void dissolve_chain(Generator* outermost) {
  EML_ASSERT(outermost->delegator == nullptr && !outermost->running);
  for (Generator* link = outermost->innermost; link != outermost;) link = std::exchange(link->delegator, nullptr);
  outermost->innermost = outermost;
  outermost->chain_depth = 1;
}

// Makes it the outermost of its chain, so that it can be run.
Status claim(Generator* generator) {
  Generator* outermost = outermost_of(generator);
  if (outermost->running) return raise(rt::value_error, {flavor_of(generator->code.as<Code>()), " already executing"});
  if (outermost != generator) dissolve_chain(outermost);
  return Ok{};
}

bool is_waiting(const Generator* generator) { return generator->frame.position->opcode() == Opcode::Delegate; }

// Whether it can go on the end of a chain. If not, resuming it by itself does whatever is right.
bool can_join(Value iterator, Value sent) {
  if (!iterator.is<Generator>() || state.calls_left <= 0 || core.is_monitored) return false;
  const auto* inner = iterator.as<Generator>();
  return !inner->is_finished() && inner->delegator == nullptr && !inner->running &&
         (sent.is_none() || inner->has_started());
}

// While it lasts, a chain's frames are on the stack.
class Activation {
 public:
  explicit Activation(Generator* outermost) : outermost_(outermost) {
    outermost->running = true;
    outermost->frame.caller = state.frame;
    outermost->handled.outer = state.handled;
    state.calls_left -= outermost->chain_depth;
    enter(outermost->innermost);
  }
  Activation(const Activation&) = delete;
  Activation& operator=(const Activation&) = delete;
  ~Activation() {
    outermost_->running = false;
    state.frame = outermost_->frame.caller;
    state.handled = outermost_->handled.outer;
    state.calls_left += outermost_->chain_depth;
  }

  Generator* extend(Generator* inner) {
    dissolve_chain(inner);
    inner->delegator = outermost_->innermost;
    inner->frame.caller = state.frame;
    inner->handled.outer = state.handled;
    ++outermost_->chain_depth;
    --state.calls_left;
    return enter(inner);
  }
  Generator* shorten() {
    --outermost_->chain_depth;
    ++state.calls_left;
    return enter(std::exchange(outermost_->innermost->delegator, nullptr));
  }

 private:
  Generator* enter(Generator* generator) {
    state.frame = &generator->frame;
    state.handled = &generator->handled;
    return outermost_->innermost = generator;
  }

  Generator* outermost_;
};

// While it lasts, the running frame is not among the callers. The link is made anew, as reveal() may change it.
class OffTheStack {
 public:
  OffTheStack() : frame_(state.frame) { state.frame = std::exchange(frame_->caller, nullptr); }
  OffTheStack(const OffTheStack&) = delete;
  OffTheStack& operator=(const OffTheStack&) = delete;
  ~OffTheStack() { frame_->caller = std::exchange(state.frame, frame_); }

 private:
  Frame* frame_;
};

// Runs state.frame until it suspends or ends. The value that is sent, and the result, are owned.
[[gnu::always_inline]] inline Value resume_frame(Generator* generator, Value sent) {
  Frame* const frame = &generator->frame;
  Entry& entry = generator->resume_entry();
  entry.receiver != kNoRegister ? replace(frame->registers()[entry.receiver], sent) : release(sent);
  if (entry.resumption == nullptr || core.is_monitored) return run_from(frame, entry);
  Value* const top = state.stack_top;
  const NativeExit exit = core.tier.enter(frame, entry.resumption);
  state.frame = frame;
  state.stack_top = top;
  return exit.next == nullptr ? exit.value : interpret(frame, exit.next, exit.value.is_absent());
}

// Goes on until something yields, or the outermost ends. With `forwards`, `sent` is for what the outermost waits on.
Answer continue_chain(Activation& activation, Generator* outermost, Ref sent, bool forwards) {
  Generator* current = outermost->innermost;
  for (forwards = forwards && is_waiting(current);;) {
    if (forwards) {
      const Value iterator = current->delegate();
      if (can_join(iterator, sent)) {
        current = activation.extend(iterator.as<Generator>());
        forwards = is_waiting(current);
        continue;
      }
      Answer answer = send_to(iterator, sent);
      if (answer.value && !answer.returned()) return {std::move(answer.value), Form::Delegated};
      sent = std::move(answer.value);
    }
    // With nothing to send, the pending exception is raised in it.
    sent = Ref::adopt(sent ? resume_frame(current, sent.take())
                           : interpret(&current->frame, current->frame.position, true));
    forwards = !current->is_finished();
    if (forwards && !is_waiting(current))
      return {std::move(sent), current == outermost ? Form::Yielded : Form::Delegated};
    if (forwards) continue;
    if (current == outermost) return {std::move(sent), Form::Returned};
    current = activation.shorten();
  }
}

// Each frame reports its own resumption, so there is no chain.
[[gnu::noinline]] Answer run_monitored(Generator* generator, Ref sent, bool forwards) {
  dissolve_chain(generator);
  Activation activation(generator);
  if (!monitor_resume(&generator->frame).ok()) sent = {};
  for (;; sent = {}) {
    forwards = forwards && sent;
    Answer answer = continue_chain(activation, generator, std::move(sent), forwards);
    if (generator->is_finished() || generator->innermost != generator ||
        monitor_leave(&generator->frame, answer.value).ok())
      return answer;
  }
}

// For a chain that began to be monitored while it ran.
[[gnu::noinline]] Answer report_suspension(Generator* outermost, Answer answer) {
  {
    const Activation activation(outermost);
    Generator* link = outermost->innermost;
    for (; link != nullptr; link = link->delegator) {
      state.frame = &link->frame;
      if (!monitor_leave(&link->frame, answer.value).ok()) break;
    }
    if (link == nullptr) return answer;
  }
  return throw_into(outermost, rt::take_exception(), false);
}

Answer run(Generator* generator, Ref sent, bool forwards) {
  if (state.calls_left < generator->chain_depth || !has_native_room()) return {raise_too_deep()};
  Answer answer;
  if (core.is_monitored) {
    answer = run_monitored(generator, std::move(sent), forwards);
    // There is a chain only if monitoring stopped for a while.
    if (generator->innermost == generator) return answer;
  } else {
    Activation activation(generator);
    answer = continue_chain(activation, generator, std::move(sent), forwards);
  }
  if (core.is_monitored && !generator->is_finished()) return report_suspension(generator, std::move(answer));
  return answer;
}

// An Answer that is passed in registers. Its value is owned.
struct Reply {
  Value value;
  Form form;
};

Reply reply_of(Answer answer) { return {answer.value.take(), answer.form}; }

// Whether it needs none of the precautions of claim() and run(), and has nothing to forward.
[[gnu::always_inline]] inline bool is_at_plain_yield(const Generator* generator) {
  return !generator->running && generator->delegator == nullptr && !generator->is_finished() && !core.is_monitored &&
         !is_waiting(generator->innermost) && state.calls_left >= generator->chain_depth && has_native_room();
}

// The innermost has ended, or has begun to wait.
[[gnu::noinline]] Reply go_on_after(Activation& activation, Generator* outermost, Value result) {
  const bool waits = !outermost->innermost->is_finished();
  if (!waits && outermost->innermost == outermost) return {result, Form::Returned};
  if (!waits) activation.shorten();
  return reply_of(continue_chain(activation, outermost, Ref::adopt(result), waits));
}

[[gnu::always_inline]] inline Reply run_from_plain_yield(Generator* generator, Value sent) {
  Generator* const innermost = generator->innermost;
  Reply reply{{}, innermost == generator ? Form::Yielded : Form::Delegated};
  {
    Activation activation(generator);
    reply.value = resume_frame(innermost, retain(sent));
    if (innermost->is_finished() || is_waiting(innermost)) [[unlikely]]
      reply = go_on_after(activation, generator, reply.value);
  }
  if (core.is_monitored && !generator->is_finished()) [[unlikely]]
    return reply_of(report_suspension(generator, {Ref::adopt(reply.value), reply.form}));
  return reply;
}

[[gnu::noinline]] Reply advance_warily(Generator* generator) {
  if (generator->is_finished()) return {Value::none(), Form::Returned};
  return claim(generator).ok() ? reply_of(run(generator, rt::none(), is_waiting(generator))) : Reply{};
}

// For an iterator that is not a generator, whose end is a StopIteration.
Answer answer_from_call(Ref result) {
  if (result || !rt::is_instance(state.exception, rt::stop_iteration)) return {std::move(result)};
  const Ref stop = rt::take_exception();
  return {rt::stop_iteration_value(stop), Form::Returned};
}

// Offers the exception to what a generator waits on. An empty answer leaves one to raise in the generator.
Answer throw_into_delegate(Value iterator, Ref exception, bool closes) {
  if (!rt::check_native_depth("").ok()) return {};
  if (closes && rt::is_instance(exception, rt::generator_exit)) {
    const OffTheStack as_in_cpython;
    if (close_iterator(iterator).ok()) rt::restore_exception(std::move(exception));
    return {};
  }
  if (iterator.is<Generator>()) return throw_into(iterator.as<Generator>(), std::move(exception), closes);
  const Ref method = rt::find_attribute(iterator, EML_NAME("throw"));
  if (!method) return {};
  if (method->is_exhausted()) return {rt::restore_exception(std::move(exception))};
  return {rt::call(method, {exception})};
}

rt::Failure raise_reused() { return raise(rt::runtime_error, {"cannot reuse already awaited coroutine"}); }

Ref coroutine_origin(Frame* frame) {
  if (frame != state.frame) reveal(state.frame);  // it is that of an inlined call
  const Ref places = rt::make_list();
  for (int64_t left = core.thread.origin_tracking_depth; left > 0 && (frame = visible_caller(frame)) != nullptr;
       --left) {
    rt::list_append(places.as<List>(),
                    rt::make_tuple({frame->code->filename, Value::small(line_of(frame)), frame->code->name}));
  }
  return rt::make_tuple(places.as<List>()->span());
}

}  // namespace

bool Generator::is_running() const { return !is_finished() && outermost_of(const_cast<Generator*>(this))->running; }

Value Generator::delegate() {
  return !is_finished() && frame.native_site == nullptr && is_waiting(this) ? frame.registers()[frame.position->a]
                                                                            : Value::absent();
}

void Generator::traverse(rt::Visitor visitor) {
  visitor(finalizer_or_origin);
  visitor(handled.exception);
  if (is_finished() || frame.native_site != nullptr) return;
  for (Value& value : std::span(frame.registers(), frame.end())) visitor(value);
  Value function = frame.function;
  Value object = frame.object != nullptr ? Value(frame.object) : Value::none();
  visitor(function);
  visitor(object);
  // The collector has cut these, and holds both objects until it has done.
  if (frame.object != nullptr && object.is_none()) std::exchange(frame.object, nullptr)->detach_empty();
  if (function.is_none()) frame.function = nullptr;
}

std::string_view flavor_of(const Code* code) {
  return code->has(kCoroutine) ? "coroutine" : code->has(kAsyncGenerator) ? "async generator" : "generator";
}

Ref make_generator(Frame* frame) {
  Code* code = frame->code;
  Type& type = code->has(kCoroutine)        ? coroutine_type
               : code->has(kAsyncGenerator) ? async_generator_type
                                            : generator_type;
  Ref origin = code->has(kCoroutine) && core.thread.origin_tracking_depth > 0 ? coroutine_origin(frame) : Ref();
  auto* generator = rt::allocate<Generator>(type, static_cast<size_t>(code->frame_size) * sizeof(Value));
  generator->code = code;
  generator->name = name_of(frame->function);
  generator->qualified_name = qualified_name_of(frame->function);
  generator->finalizer_or_origin = std::move(origin);
  generator->frame = {nullptr, retain(frame->function).as<Function>(), code, position_of(frame), nullptr, nullptr};
  Value* const registers = generator->frame.registers();
  for (int32_t i = 0; i < code->frame_size; ++i)
    registers[i] = i < code->variable_count ? std::exchange(frame->registers()[i], Value::absent()) : Value::absent();
  return Ref::adopt(generator);
}

Answer send(Generator* generator, Value sent) {
  if (is_at_plain_yield(generator) && (sent.is_none() || generator->has_started())) [[likely]] {
    const Reply reply = run_from_plain_yield(generator, sent);
    return {Ref::adopt(reply.value), reply.form};
  }
  if (generator->is_finished())
    return generator->type == &coroutine_type ? Answer{raise_reused()} : Answer{rt::none(), Form::Returned};
  if (!claim(generator).ok()) return {};
  if (!sent.is_none() && !generator->has_started())
    return {
        raise(rt::type_error, {"can't send non-None value to a just-started ", flavor_of(generator->code.as<Code>())})};
  return run(generator, sent, is_waiting(generator));
}

Value advance_generator(Generator* generator) noexcept {
  try {
    const Reply reply =
        is_at_plain_yield(generator) ? run_from_plain_yield(generator, Value::none()) : advance_warily(generator);
    if (reply.form != Form::Returned || reply.value.is_absent()) [[likely]]
      return reply.value;
    release(reply.value);
    return Value::exhausted();
  } catch (const std::bad_alloc&) {
    raise_out_of_memory();
    return Value::absent();
  }
}

Answer send_to(Value iterator, Value sent) {
  if (iterator.is<Generator>()) return send(iterator.as<Generator>(), sent);
  if (is_async_step(iterator)) return send_async_step(iterator, sent);
  if (!sent.is_none()) return answer_from_call(rt::call_method(iterator, EML_NAME("send"), {sent}));
  // A class's own StopIteration can carry a value.
  if (rt::type_of(iterator)->is_class) return answer_from_call(rt::call_method(iterator, EML_NAME("__next__"), {}));
  Ref item = rt::next_item(iterator);
  return item->is_exhausted() ? Answer{rt::none(), Form::Returned} : answer_from_call(std::move(item));
}

Answer throw_into(Generator* generator, Ref exception, bool closes_delegate) {
  if (generator->is_finished())
    return {generator->type == &coroutine_type ? raise_reused() : rt::restore_exception(std::move(exception))};
  if (!claim(generator).ok()) return {};
  dissolve_chain(generator);
  if (const Ref iterator = generator->delegate()) {
    Answer answer;
    {
      const Activation activation(generator);
      // Its own code does not run, so what it is handling stays out of sight.
      state.handled = generator->handled.outer;
      answer = throw_into_delegate(iterator, std::move(exception), closes_delegate);
    }
    // However a StopIteration came here, it is the end of what the generator waits on.
    if (!answer.value) answer = answer_from_call({});
    if (answer.value)
      return answer.returned() ? run(generator, std::move(answer.value), false)
                               : Answer{std::move(answer.value), Form::Delegated};
    exception = rt::take_exception();
  }
  rt::set_context(exception.as<rt::Exception>(), generator->handled.exception);
  rt::restore_exception(std::move(exception));
  return run(generator, {}, false);
}

bool needs_closing(Generator* generator) {
  if (generator->is_finished()) return false;
  if (core.is_monitored && generator->has_started()) return true;
  const Frame& frame = generator->frame;
  return is_waiting(generator) || frame.code->handler_of[frame.code->index_of(frame.position)] != kNoHandler;
}

void abandon(Generator* generator) {
  if (generator->delegator != nullptr || generator->innermost != generator) dissolve_chain(outermost_of(generator));
  if (generator->is_finished()) return;
  generator->frame.caller = std::exchange(state.frame, &generator->frame);
  end_frame(&generator->frame, generator->frame.code->frame_size);
}

Ref close(Generator* generator) {
  if (generator->is_finished()) return rt::none();
  EML_TRY(claim(generator));
  if (!needs_closing(generator)) {
    abandon(generator);
    return rt::none();
  }
  Answer answer = throw_into(generator, EML_TRY(rt::exception_from(&rt::generator_exit, "exceptions")));
  if (!answer.value) return rt::catch_exception(rt::generator_exit) ? rt::none() : Ref();
  // Only its finalizer closes an async generator this way, and in CPython that hears of its return as of any other.
  if (answer.returned() && generator->type == &async_generator_type)
    return rt::raise_with(*rt::find_exception_type("StopAsyncIteration"), Value::absent());
  if (answer.returned()) return std::move(answer.value);
  return raise(rt::runtime_error, {flavor_of(generator->code.as<Code>()), " ignored GeneratorExit"});
}

Status close_iterator(Value iterator) {
  if (iterator.is<Generator>()) {
    EML_TRY(close(iterator.as<Generator>()));
    return Ok{};
  }
  const Ref method = rt::find_attribute(iterator, EML_NAME("close"));
  if (!method) rt::report_unraisable({"Exception ignored while closing generator"}, iterator);
  if (method && !method->is_exhausted()) EML_TRY(rt::call(method, {}));
  return Ok{};
}

}  // namespace eml::vm
