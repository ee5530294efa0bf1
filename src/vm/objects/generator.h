#pragma once

#include "vm/interpreter/core.h"

namespace eml::vm {

// A generator, coroutine or asynchronous generator. Its frame runs where it is, and its registers follow it.
//
// Those that delegate to each other form a chain, so that resuming the outermost goes straight to the innermost.
// Invariant: in a chain, each frame's `caller` and each `handled.outer` already lead to the delegator's.
struct Generator : Object {
  static constexpr rt::Kind kKind = rt::Kind::Generator;

  Ref code;
  Ref name;
  Ref qualified_name;
  Ref finalizer_or_origin;  // an asynchronous generator's finalizer hook, or a coroutine's cr_origin
  rt::HandledException handled;
  Generator* delegator = nullptr;  // the next one out in its chain, which holds it
  Generator* innermost = this;     // these two are kept by the outermost alone
  int32_t chain_depth = 1;
  bool running = false;  // likewise; see is_running()
  // For an asynchronous generator.
  bool has_called_hooks = false;
  bool is_closed = false;
  bool is_awaited = false;
  Frame frame;  // while suspended, its position is a MakeGenerator, Yield or Delegate, whose c is where to resume

  bool is_finished() const { return frame.function == nullptr; }
  bool has_started() const { return is_finished() || frame.position->opcode() != Opcode::MakeGenerator; }
  bool is_running() const;
  Entry& resume_entry() const { return frame.code->entries[frame.position->c]; }
  // The iterator that it is suspended on, or absent.
  Value delegate();
  void traverse(rt::Visitor visitor);
};

extern constinit Type generator_type, coroutine_type, async_generator_type;

// Takes the variables out of the frame, which is at its MakeGenerator instruction.
Ref make_generator(Frame* frame);

struct Answer {
  enum class Form : uint8_t { Yielded, Delegated, Returned };  // Delegated: yielded by something that it waits on

  Ref value;  // empty on failure
  Form form = Form::Yielded;

  bool returned() const { return form == Form::Returned; }
};

Answer send(Generator* generator, Value sent);
// With `closes_delegate`, a GeneratorExit closes what the generator waits on, and is not thrown into it.
Answer throw_into(Generator* generator, Ref exception, bool closes_delegate = true);
Ref close(Generator* generator);
// What closing a generator does to the iterator that it waits on.
Status close_iterator(Value iterator);
// Whether closing it could run any code.
bool needs_closing(Generator* generator);
// Ends one that is not running, with none of its code run.
void abandon(Generator* generator);
// One step of `yield from` or `await`, on any iterator.
Answer send_to(Value iterator, Value sent);

// The next item, owned, or Value::exhausted(), or absent on failure.
Value advance_generator(Generator* generator) noexcept;

// The awaitables of an asynchronous generator: asend(), athrow() and aclose().
Ref make_async_send(Generator* generator, Value sent);
bool is_async_step(Value value);
Answer send_async_step(Value self, Value sent);

// "generator", "coroutine" or "async generator".
std::string_view flavor_of(const Code* code);
// The iterator that `await value` delegates to.
Ref awaitable_iterator(Value value);

}  // namespace eml::vm
