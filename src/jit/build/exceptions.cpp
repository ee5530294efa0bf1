// Exceptions that are raised and caught in one unit.
//
// While a handler is quiet, nobody can see the exception: it calls nothing, and only asks for the exception's class. So
// the exception stays a removed allocation, as does the fact that it is being handled, and an exit makes both real.
// A handler that turns out to do more is left to the interpreter, and the unit is built again.
#include "jit/build/builder.h"
#include "jit/support/catching.h"

namespace eml::jit {

namespace {

bool is_handling(const Node* node) { return node->is(Op::New) && node->recipe->make == begin_handling; }

// If the value is a caught exception, or stands for its being handled.
const Unwinding* unwinding_of(Node* value) {
  const Node* node = value != nullptr ? root_of(value) : nullptr;
  if (node != nullptr && is_handling(node)) node = root_of(node->inputs[0]);
  return node != nullptr && node->is(Op::New) && node->recipe->unwinding ? &*node->recipe->unwinding : nullptr;
}

}  // namespace

std::optional<Builder::Catcher> Builder::find_handler() const {
  uint32_t position = origin_.position;
  for (Context* context = context_; context != nullptr; context = context->caller) {
    const Code& current = *context->frame->code;
    // These frames stay out of tracebacks, and a generator's may turn the exception into another.
    if (current.is_hidden || current.is_fusible) break;
    if (const int32_t index = current.handler_of[position]; index != vm::kNoHandler)
      return Catcher{context, &current.handlers[static_cast<size_t>(index)], position};
    // These callers look at the exception on its way out.
    if (current.has(vm::kSuspends) || context->frame->continuation >= Continuation::Fallback) break;
    position = context->frame->call;
  }
  return {};
}

std::optional<Builder::Catcher> Builder::find_catcher() {
  const std::optional<Catcher> found = is_reachable() && boldness_.speculates ? find_handler() : std::nullopt;
  if (!found || !is_compiled_handler(*found->context->frame->code, *found->handler) ||
      std::any_of(path_.slots.begin(), path_.slots.end(), unwinding_of))
    return {};
  // Where two exceptions met, each would have to be real.
  const uint32_t target = found->handler->target;
  const std::vector<Edge>& edges = found->context->edges;
  if (std::any_of(edges.begin(), edges.end(), [&](const Edge& edge) { return edge.position == target; })) return {};
  if (found->context->caller != nullptr || unit_.is_call) return found;

  const vm::Entry& entry = *unit_.entry;
  if (entry.place == vm::Entry::Place::Loop && (target < entry.target || target >= entry.end)) return {};
  const int32_t first = found->handler->exception_register;
  for (int32_t index = first; index < std::max(first + 2, entry.saved); ++index) {
    if (is_resident(static_cast<size_t>(found->context->frame->base) + index)) return {};
  }
  return found;
}

void Builder::give_up_on(const InlineFrame* frame, uint32_t handler) {
  frame->code->profile->instructions[handler].has_failed = true;
  must_start_again_ = true;
}

// If this instruction is known to raise, the unit will leave for its handler, which had better not be an inlined
// call's.
void Builder::expect_to_leave() {
  const bool raises =
      feedback().passes_exception || feedback().raised.only() != nullptr || feedback().raised.is_mixed();
  const std::optional<Catcher> found = raises && is_reachable() ? find_handler() : std::nullopt;
  if (found && found->context->caller != nullptr && is_compiled_handler(*found->context->frame->code, *found->handler))
    give_up_on(found->context->frame, found->handler->target);
}

void Builder::check_handlers() {
  graph_.for_each_node([&](const Node* node) {
    for (Node* input : node->is(Op::Settle) || is_handling(node) ? std::span<Node*>() : node->inputs) {
      if (const Unwinding* caught = unwinding_of(input)) give_up_on(caught->catcher, caught->handler);
    }
    for (const Binding& binding : node->state != nullptr ? node->state->bindings : std::span<Binding>()) {
      const Unwinding* caught = unwinding_of(binding.value);
      if (caught == nullptr) continue;
      const int32_t index = binding.slot - caught->catcher->base;
      if (node->runs_code() || index < 0 || index >= caught->catcher->code->frame_size)
        give_up_on(caught->catcher, caught->handler);
    }
  });
}

// Whether calling the class with no keywords only stores the arguments.
bool Builder::can_make_exception(Type* type) {
  const rt::TypeSpec& spec = type->spec;
  const auto starts_like = [&](const Type& other) { return spec.initialize == other.spec.initialize; };
  return spec.construct == rt::value_error.spec.construct && spec.finalize == nullptr && type->type == &rt::type_type &&
         (starts_like(rt::value_error) || starts_like(rt::stop_iteration) || starts_like(rt::attribute_error)) &&
         assume_attribute(type, EML_NAME("__new__")) && assume_attribute(type, EML_NAME("__init__")) &&
         assume_attribute(type, EML_NAME("__del__"));
}

Node* Builder::new_exception(Type* type, std::vector<Node*> arguments) {
  return make_new({.name = "exception", .types = kOtherObject, .make = make_exception_from, .detail = type},
                  std::move(arguments));
}

void Builder::throw_to_handler(Node* exception, Type* type, bool lacks_context) {
  if (!is_reachable()) return;
  const Catcher catcher = *find_catcher();
  std::vector<Node*> parts = {exception};
  for (const Context* ended = context_; ended != catcher.context; ended = ended->caller) {
    const auto registers = path_.slots.begin() + ended->frame->base;
    parts.insert(parts.begin(), registers - 1, registers + ended->frame->code->variable_count);
  }
  const Unwinding unwinding{origin_, catcher.context->frame, catcher.handler->target, type, lacks_context};
  Node* caught = make_new({.name = "caught", .types = kOtherObject, .unwinding = unwinding}, std::move(parts));
  has_caught_ = true;

  // The instruction may go on along another path, which finds all this as it was.
  std::tuple before(context_, origin_, std::exchange(moved_, {}), std::exchange(dropped_, {}),
                    std::exchange(has_called_, false));
  for (; context_ != catcher.context; context_ = context_->caller) {
    for (int32_t index = code().frame_size; index-- > code().variable_count;) drop(path_.slots[slot_of(index)]);
    path_.slots.resize(slot_of(-1));
  }
  origin_ = {context_->frame, catcher.position};
  if (is_root()) unit_.exceptions -= feedback().exceptions;
  for (int32_t index = code().frame_size; index-- > catcher.handler->exception_register;) {
    if (!is_resident(slot_of(index))) write(index, absent());
  }
  write(catcher.handler->exception_register, caught);
  finish_at(catcher.handler->target);
  std::tie(context_, origin_, moved_, dropped_, has_called_) = std::move(before);
}

void Builder::attempt_missing_attribute(Node* object, Node* name) {
  if (!is_expected(&rt::attribute_error)) return;
  attempt(false, [&] {
    Node* text = check_types(name, kStr);
    check_types(call(EML_LEAF(note_lack), kNone | kAbsent, {object, text}), kNone);
    Node* error = make_new({.name = "lack", .types = kOtherObject, .make = make_attribute_error_from}, {object, text});
    throw_to_handler(error, &rt::attribute_error, false);
  });
}

// Gives the result of a call that can run anything, on the path where that has not raised.
Node* Builder::catch_failure(Node* call) {
  Type* type = feedback().raised.only();
  if (feedback().passes_exception || feedback().raised.is_mixed()) expect_to_leave();
  if (type == nullptr || !find_catcher() || !assume_attribute(type, EML_NAME("__del__"))) return call;
  call->flags |= Node::kMayRaise;
  call->types |= kAbsent;
  Path answered;
  branch(has_types(call, kAbsent), answered);
  Node* exception = NodeEmitter::call(routine("take_unseen_exception", take_unseen_exception, Routine::Manner::Leaf),
                                      kOtherObject | kAbsent, {graph_.frame(kRootFrame), graph_.pointer(type)});
  Path seen;
  exception = branch(!has_types(exception, kAbsent), seen);
  throw_to_handler(exception, type, false);
  resume(std::move(seen));
  leave(Reason::Raise);
  resume(std::move(answered));
  return narrowed(call, kAnyValue);
}

// Whether raising it here only tells a loop that its inlined `__next__` has no more.
bool Builder::ends_iteration(const Node* exception) const {
  if (context_->frame->continuation != Continuation::Item || code().handler_of[origin_.position] != vm::kNoHandler)
    return false;
  if (!exception->is(Op::New)) return exception->is_constant() && exception->value() == Value(&rt::stop_iteration);
  return is_just_made(exception) && exception->recipe->make == make_exception_from &&
         exception->recipe->detail == Value(&rt::stop_iteration);
}

// Only if nothing else holds an exception can its traceback go unseen.
bool Builder::is_just_made(const Node* exception) const {
  return instruction().has(Instruction::kConsumeB) && exception->origin.frame == origin_.frame &&
         exception->origin.position + 1 == origin_.position;
}

void Builder::lower_raise() {
  Node* value = root_of(second());
  if (const Unwinding* caught = unwinding_of(value)) give_up_on(caught->catcher, caught->handler);
  if (ends_iteration(value))
    return end_inlined_call(nullptr, [&] { finish_at(origin_.position + static_cast<uint32_t>(instruction().a)); });
  if (instruction().d == 0 && find_catcher()) {
    Type* type = feedback().raised.only();
    if (value->is_constant() && value->form == Form::Tagged && value->value().is<Type>()) {
      type = value->value().as<Type>();
      if (can_make_exception(type)) return throw_to_handler(new_exception(type, {}), type, true);
    } else if (is_just_made(value) && value->is(Op::New) && value->recipe->make == make_exception_from) {
      return throw_to_handler(value, value->recipe->detail.as<Type>(), true);
    } else if (is_just_made(value) && value->runs_code() && type != nullptr && may_speculate() &&
               type->spec.finalize == nullptr && assume_attribute(type, EML_NAME("__del__"))) {
      Node* exception = check_class(second(), type);
      guard({Test::Holds, exception, nullptr, 1, false, kReferences, Width::Count, kVolatile});
      return throw_to_handler(exception, type, true);
    }
  }
  expect_to_leave();
  leave(Reason::Leave);
}

// Whether an `except` clause takes exceptions of this class. It leaves if the clause is an error.
Node* Builder::match_class(Type* type, Node* pattern) {
  const Node* root = root_of(pattern);
  const bool is_display = root->is(Op::New) && root->types == kTuple;
  const auto is_known = [](const Node* part) { return part->is_constant() && part->form == Form::Tagged; };
  Ref known = is_known(root) ? Ref(root->value()) : Ref();
  if (is_display && std::all_of(root->inputs.begin(), root->inputs.end(), is_known)) {
    std::vector<Value> classes;
    for (const Node* member : root->inputs) classes.push_back(member->value());
    known = rt::make_tuple(classes);
  }
  Node* answer = known ? constant(class_matches(type, known))
                       : call(EML_PURE(class_matches, kShapes), kBool | kAbsent, {graph_.pointer(type), pattern});
  return guard(has_types(answer, kBool), Reason::Leave);
}

void Builder::attempt_handling(vm::Helper helper, const std::vector<Node*>& arguments) {
  const Unwinding* caught = unwinding_of(arguments[0]);
  if (caught == nullptr) return;
  if (helper == vm::Helper::ExceptionMatches) {
    finish(match_class(caught->type, arguments[1]));
  } else if (is_handling(root_of(arguments[0]))) {
    end_handling(root_of(arguments[0]));
  } else {
    finish(make_new({.name = "handling", .types = kNone | kOtherObject, .make = begin_handling}, {arguments[0]}));
  }
}

// The handler's two registers are not read again, though a `return` leaves them filled.
void Builder::end_handling(Node* handling) {
  const Unwinding& caught = *unwinding_of(handling);
  const std::vector<vm::Handler>& handlers = code().handlers;
  const auto handler = std::find_if(handlers.begin(), handlers.end(),
                                    [&](const vm::Handler& other) { return other.target == caught.handler; });
  EML_ASSERT(caught.catcher == context_->frame && handler != handlers.end());
  consume();
  write(handler->exception_register + 1, constant(Value::none()));
  write(handler->exception_register, constant(Value::none()));
  if (std::any_of(path_.slots.begin(), path_.slots.end(), unwinding_of)) give_up_on(caught.catcher, caught.handler);
  write(instruction().a, constant(Value::none()));
  finish();
}

}  // namespace eml::jit
