// Calls. Arguments are matched to parameters here, so keywords, defaults and *args cost nothing at run time.
#include "vm/interpreter/calls.h"
#include "runtime/object/object_model.h"
#include "runtime/object/special_methods.h"

#include "jit/build/builder.h"
#include "runtime/core/prelude.h"
#include "runtime/object/type_details.h"

namespace eml::jit {
namespace {

constexpr int32_t kByDefault = -1;

// The functions that a polymorphic LoadMethod has left in a phi, if that is all that it can be.
std::vector<Value> choices_of(Node* callee) {
  std::vector<Value> choices;
  const Node* phi = root_of(callee);
  if (!phi->is(Op::Phi) || phi->block->entry_state != nullptr) return {};
  for (const Node* input : phi->inputs) {
    if (input->types == kAbsent) continue;
    if (!input->is_constant()) return {};
    if (std::find(choices.begin(), choices.end(), input->value()) == choices.end()) choices.push_back(input->value());
  }
  return choices;
}

}  // namespace

Builder::Arguments Builder::Arguments::after(Node* receiver) const {
  Arguments longer{values, names};
  longer.values.insert(longer.values.begin(), receiver);
  return longer;
}

// The function is one that a watchpoint keeps there.
Builder::Target Builder::constant_target(Value value) {
  auto* function = value.as<vm::Function>();
  unit_.depend_on(function->unchanged);
  vm::need_body(function->code);
  return {constant(value), function->code, function->defaults ? function->defaults.as<rt::Tuple>()->size : 0};
}

// Gives the argument for each named parameter, and then those that are left for **kwargs. False if the call would
// raise.
bool Builder::can_bind(const Target& target, const Arguments& arguments, std::vector<int32_t>& sources) const {
  const Code& callee = *target.code;
  const auto given = static_cast<int32_t>(arguments.positional_count());
  const int32_t named = callee.positional_count + callee.keyword_only_count;
  if ((given > callee.positional_count && !callee.has(vm::kVarargs)) ||
      arguments.values.size() + static_cast<size_t>(named) > kMostParts)
    return false;
  sources.assign(static_cast<size_t>(named), kByDefault);
  for (int32_t i = 0; i < std::min(given, callee.positional_count); ++i) sources[static_cast<size_t>(i)] = i;
  for (int32_t i = given; i < std::ssize(arguments.values); ++i) {
    const Str* keyword = arguments.names->items()[i - given].as<Str>();
    auto position = static_cast<size_t>(callee.positional_only_count);
    while (position < static_cast<size_t>(named) && !rt::str_equal(callee.variables[position].name, keyword))
      ++position;
    const bool is_extra = position == static_cast<size_t>(named);
    if (is_extra ? !callee.has(vm::kVarKeywords) : sources[position] != kByDefault) return false;
    is_extra ? sources.push_back(i) : void(sources[position] = i);
  }
  const int64_t required = std::max<int64_t>(callee.positional_count - int64_t{target.default_count}, 0);
  return std::find(sources.begin(), sources.begin() + required, kByDefault) == sources.begin() + required;
}

std::vector<Node*> Builder::bind(const Target& target, const Arguments& arguments,
                                 const std::vector<int32_t>& sources) {
  const Code& callee = *target.code;
  const auto part = [&](int32_t offset, TypeSet type) {
    if (!target.function->is_constant()) return check_types(load({target.function, offset, kShapes}, kAnyType), type);
    return check_types(constant(Value::from_bits(reinterpret_cast<uint64_t>(known_word(target.function, offset)))),
                       type);
  };
  const auto default_for = [&](int32_t index) {
    if (index >= callee.positional_count) {
      Path missing;
      Node* name = constant(callee.variables[static_cast<size_t>(index)].name);
      const Place place = find_key(part(kFunctionKeywordDefaults, kDict), name, kStr, missing);
      std::swap(path_, missing);
      miss();
      path_ = std::move(missing);
      return load(place);
    }
    Node* defaults = part(kFunctionDefaults, kTuple);
    const int64_t position = index - (callee.positional_count - int64_t{target.default_count});
    if (defaults->is_constant() && is_reachable())
      return constant(defaults->value().as<rt::Tuple>()->items()[position]);
    check(is_same(length_of(defaults, kTuple), small(target.default_count)));
    return item_of(defaults, kTuple, small(position));
  };
  const int32_t named = callee.positional_count + callee.keyword_only_count;
  std::vector<Node*> parameters;
  for (int32_t i = 0; i < named; ++i) {
    const int32_t source = sources[static_cast<size_t>(i)];
    parameters.push_back(source != kByDefault ? arguments.values[static_cast<size_t>(source)] : default_for(i));
  }
  const auto given = static_cast<ptrdiff_t>(arguments.positional_count());
  if (callee.has(vm::kVarargs)) {
    const auto first = arguments.values.begin();
    parameters.push_back(new_tuple({first + std::min<ptrdiff_t>(given, callee.positional_count), first + given}));
  }
  if (callee.has(vm::kVarKeywords)) {
    std::vector<Value> names;
    std::vector<Node*> values;
    for (const int32_t source : std::span(sources).subspan(static_cast<size_t>(named))) {
      names.push_back(arguments.names->items()[source - given]);
      values.push_back(arguments.values[static_cast<size_t>(source)]);
    }
    parameters.push_back(new_keywords(names, std::move(values)));
  }
  return parameters;
}

// The temporaries that have become parameters are the callee's now. All else stays until the call has ended.
// After this the interpreter could not start the instruction again, so no check may follow.
void Builder::hand_over_arguments(const std::vector<Node*>& parameters, Continuation continuation) {
  const Instruction& current = instruction();
  if (current.opcode() != Opcode::Call || continuation == Continuation::Create || !is_reachable()) return;
  if (continuation == Continuation::Construct) set_slot(slot_of(current.b), parameters[0]);
  const bool has_self = (read(current.b)->types & kCounted) != 0 && read(current.b)->types != kInstance;
  for (int32_t index = current.b + (has_self ? 1 : 2); index < current.b + 2 + current.d; ++index) {
    const Node* value = root_of(read(index));
    const auto is_it = [&](Node* parameter) {
      return root_of(parameter) == value ||
             (root_of(parameter)->is(Op::Box) && root_of(root_of(parameter)->inputs[0]) == value);
    };
    if (std::any_of(parameters.begin(), parameters.end(), is_it)) set_slot(slot_of(index), absent());
  }
}

void Builder::call_compiled(Node* function, Code* code, std::vector<Node*> parameters, Continuation continuation) {
  expect_to_leave();
  for (Node*& parameter : parameters) parameter = tagged(parameter);
  flush_globals();
  hand_over_arguments(parameters, continuation);
  parameters.insert(parameters.begin(), function);
  Node* result = graph_.make(Op::CallFunction, Form::Tagged, kAnyValue, parameters);
  result->immediate = reinterpret_cast<int64_t>(code);
  result->state = state();
  has_called_ = true;
  append(result);
  if (continuation != Continuation::Construct) return finish_call(continuation, result);
  Path wrong;
  branch(has_types(result, kNone), wrong);
  finish_call(continuation, result);
  resume(std::move(wrong));
  call(routine("refuse_initializer_result", refuse_initializer_result, Routine::Manner::Leaf), kNone, {result});
  leave(Reason::Raise);
}

// False, with nothing done, if the arguments do not fit or the call cannot be made.
bool Builder::call_function(const Target& target, const Arguments& arguments, Continuation continuation) {
  std::vector<int32_t> sources;
  if (!is_reachable() || !can_bind(target, arguments, sources) || !can_call(target, continuation)) return false;
  unit_.depend_on(warm_up(target.code).lasts);
  const std::vector<Node*> parameters = bind(target, arguments, sources);
  if (!is_reachable()) return true;
  continuation >= Continuation::Create || should_inline(target)
      ? inline_call(target, parameters, continuation)
      : call_compiled(target.function, target.code, parameters, continuation);
  return true;
}

void Builder::finish_call(Continuation continuation, Node* result) {
  if (continuation == Continuation::Construct) return finish(moved(read(instruction().b)));
  if (continuation != Continuation::Discard) return finish(result);
  drop(result);
  consume();
  finish();
}

void Builder::call_builtin(const rt::Builtin& builtin, const Arguments& arguments, bool is_looked_up) {
  const bool is_method = builtin.type == &rt::method_descriptor_type;
  if (!vm::fits_convention(&builtin, arguments.positional_count(), arguments.names != nullptr)) return;
  if (is_method && !is_looked_up && class_of(arguments.values[0]->types) != builtin.owner) return;
  if (arguments.names == nullptr) is_method ? attempt_method(builtin, arguments) : attempt_builtin(builtin, arguments);
  std::vector<Node*> inputs = {graph_.pointer(reinterpret_cast<const void*>(builtin.definition->function)),
                               graph_.pointer(arguments.names)};
  inputs.insert(inputs.end(), arguments.values.begin(), arguments.values.end());
  finish_call(run(EML_RUNS(call_native, 2), kAnyValue, inputs));
}

void Builder::call_generally(Node* callee, const Arguments& arguments) {
  std::vector<Node*> inputs = {callee, graph_.pointer(arguments.names)};
  inputs.insert(inputs.end(), arguments.values.begin(), arguments.values.end());
  finish_call(run(EML_RUNS(call_value, 2), kAnyValue, inputs));
}

// `known` is the callee's value, and is kept there by a watchpoint or by the unit.
void Builder::call_known(Node* callee, Value known, const Arguments& arguments, bool is_looked_up) {
  if (known.is_exactly<vm::Function>()) {
    call_function(constant_target(known), arguments, Continuation::Write);
  } else if (known.is<Type>()) {
    construct(callee, known.as<Type>(), arguments);
  } else if (known.is_exactly<rt::BoundMethod>() && known.as<rt::BoundMethod>()->function->is_exactly<vm::Function>()) {
    const auto* method = known.as<rt::BoundMethod>();
    call_function(constant_target(method->function), arguments.after(constant(method->receiver)), Continuation::Write);
  } else if (known.is_exactly<rt::Builtin>()) {
    rt::Builtin unbound = *known.as<rt::Builtin>();
    const Ref receiver = std::move(unbound.receiver);
    if (receiver) unbound.type = &rt::method_descriptor_type;
    call_builtin(unbound, receiver ? arguments.after(constant(receiver)) : arguments, is_looked_up || receiver);
  } else if (rt::type_of(known) == &rt::slot_wrapper_type && known.as<rt::SlotWrapper>()->owner == &rt::object_type &&
             arguments.names == nullptr) {
    const rt::Slot slot = known.as<rt::SlotWrapper>()->method.slot;
    if (slot == rt::Slot::Init && arguments.values.size() == 1) finish_call(constant(Value::none()));
    if (slot == rt::Slot::SetAttr && arguments.values.size() == 3) attempt_setattr(arguments, vm::resolve_plain_store);
  }
  if (is_reachable()) call_generally(callee, arguments);
}

// A function or bound method that this code has made itself.
void Builder::call_fresh(Node* callee, const Arguments& arguments) {
  const Node* fresh = root_of(callee);
  if (fresh->types == kBoundMethod)
    return call_known(fresh->inputs[0], fresh->inputs[0]->value(), arguments.after(fresh->inputs[1]), true);
  auto* code = static_cast<Code*>(fresh->recipe->also_counted);
  vm::need_body(code);
  const Node* defaults = root_of(field_of(graph_, fresh, kFunctionDefaults, Width::Value));
  const int64_t count = defaults->is(Op::New)                                  ? defaults->immediate
                        : defaults->is_constant() && defaults->types == kTuple ? defaults->value().as<rt::Tuple>()->size
                                                                               : 0;
  call_function({check(holds(callee, kFunctionCode, code)), code, static_cast<uint32_t>(count)}, arguments,
                Continuation::Write);
}

void Builder::call_seen(Node* callee, const SeenCallee& seen, const Arguments& arguments, bool is_looked_up) {
  using enum SeenCallee::Kind;
  if (seen.kind == Builtin) {
    Node* known = kept(seen.builtin);
    return call_known(check(is_same(callee, known)), seen.builtin, arguments, is_looked_up);
  }
  if (seen.kind == Class) {
    Type* type = seen.type.only();
    if (type == nullptr || !assume_attribute(type, EML_NAME("__new__"))) return;
    return call_known(check(is_same(callee, constant(type))), type, arguments, false);
  }
  if (seen.kind == Instance) {
    const Value method = assumed_method(seen.type.only(), EML_NAME("__call__"));
    if (method.is_absent()) return;
    Node* self = check_class(callee, seen.type.only());
    return void(call_function(constant_target(method), arguments.after(self), Continuation::Write));
  }
  if (seen.kind == BoundBuiltin) {
    callee = check(holds(check_types(callee, kBuiltin), kBuiltinDefinition, seen.definition, 0));
    Node* receiver = check_types(load({callee, kBuiltinReceiver, 0}, kAnyType), kAnyValue);
    rt::Builtin unbound{{0, rt::Kind::Builtin, rt::Kind::Builtin, 0, 0, &rt::method_descriptor_type},
                        seen.definition,
                        seen.type.only()};
    return call_builtin(unbound, arguments.after(receiver), true);
  }
  Code* code = *seen.code;
  if (code == nullptr) return;
  unit_.depend_on(code->profile->lasts);
  const bool is_bound = seen.kind == BoundFunction;
  if (is_bound) callee = check_types(callee, kBoundMethod);
  Node* function = check_types(is_bound ? load({callee, kMethodFunction, 0}) : callee, kFunction);
  function = check(holds(function, kFunctionCode, code));
  call_function({function, code, seen.default_count},
                is_bound ? arguments.after(load({callee, kMethodReceiver, 0})) : arguments, Continuation::Write);
}

// The path goes on if none of this has made the call.
void Builder::call_anything(Node* callee, const Arguments& arguments, bool is_looked_up) {
  callee = tagged(callee);
  if (root_of(callee)->is_constant())
    return attempt(true, [&] { call_known(callee, root_of(callee)->value(), arguments, is_looked_up); });
  if (root_of(callee)->is(Op::New) && is_within(callee->types, kFunction | kBoundMethod))
    return attempt(true, [&] { call_fresh(callee, arguments); });
  const std::vector<Value> choices = choices_of(callee);
  for (const Value& choice : choices) {
    attempt(&choice == &choices.back(), [&] {
      // The last is checked too, as an earlier one comes here if its arguments are not as expected.
      check(is_same(callee, constant(choice)));
      call_known(constant(choice), choice, arguments, is_looked_up);
    });
  }
  const CallFeedback* seen = feedback().call.get();
  if (seen == nullptr || !choices.empty()) return;
  const bool has_others = seen->has_other_functions || seen->has_other_callees;
  const bool takes_any =
      seen->has_other_functions && arguments.names == nullptr && arguments.values.size() < kMostParts;
  for (const SeenCallee& one : seen->callees) {
    if (one.kind > SeenCallee::Kind::BoundFunction || !takes_any)
      attempt(!has_others && &one == &seen->callees.back(), [&] { call_seen(callee, one, arguments, is_looked_up); });
  }
  const TypeSet kinds = !takes_any ? 0 : is_looked_up ? seen->head : seen->arguments[0];
  for_each_type(kinds & (kFunction | kBoundMethod), [&](TypeSet kind) {
    attempt(false, [&] {
      Node* known = check_types(callee, kind);
      Node* function = kind == kFunction ? known : check_types(load({known, kMethodFunction, 0}), kFunction);
      const Arguments all = kind == kFunction ? arguments : arguments.after(load({known, kMethodReceiver, 0}));
      Question fits = holds(load_word(function, kFunctionCode, kShapes), kCodeArity, nullptr);
      fits.immediate = std::ssize(all.values);
      fits.width = Width::Count;
      check(fits);
      call_compiled(function, nullptr, all.values, Continuation::Write);
    });
  });
}

void Builder::lower_call() {
  const Instruction& current = instruction();
  const CallFeedback* seen = feedback().call.get();
  const auto call_with = [&](bool has_self) {
    Node* head = check_types(read(current.b), has_self ? kCounted : kImmediate);
    const size_t skipped = has_self ? 0 : 1;
    Arguments arguments{read_run(current.b + 1 + static_cast<int32_t>(skipped), current.d + (has_self ? 1 : 0)),
                        current.c != 0 ? code().constants[current.c].as<rt::Tuple>() : nullptr};
    if (seen != nullptr) arguments.seen = std::span(seen->arguments).subspan(skipped);
    std::vector<Path>* const outer = std::exchange(misses_, nullptr);
    if (is_reachable()) call_anything(has_self ? head : read(current.b + 1), arguments, has_self);
    misses_ = outer;
  };
  const TypeSet heads = read(current.b)->types;
  const TypeSet seen_heads = seen != nullptr ? seen->head : 0;
  const bool is_known = is_within(heads, kCounted) || is_within(heads, kImmediate);
  const bool may_have_self = ((is_known ? heads : seen_heads) & kCounted) != 0;
  const bool may_lack_self = ((is_known ? heads : seen_heads) & kImmediate) != 0;
  if (may_have_self) attempt(!may_lack_self, [&] { call_with(true); });
  if (may_lack_self) attempt(!may_have_self, [&] { call_with(false); });
  run_general_step();
}

void Builder::lower_make_function() {
  const Instruction& current = instruction();
  auto* child = code().children[static_cast<size_t>(current.c)].as<Code>();
  rt::Namespace* space = code().linked_space();
  rt::GlobalCell& name = *rt::cell_of(space, EML_NAME("__name__"));
  if (child->space.get() != code().space.get() || !name.is_own || static_cast<size_t>(child->cell_count) > kMostParts)
    return run_general_step();
  vm::Function* model = nullptr;
  Recipe recipe = recipe_for("function", kFunction, vm::function_type, static_cast<size_t>(child->cell_count), &model);
  model->code = child;
  recipe.also_counted = child;
  vm::need_body(child);
  unit_.depend_on(warm_up(child).lasts);
  unit_.depend_on(name.same_location);
  std::vector<int32_t> offsets;
  if ((current.d & vm::kDefaults) != 0) offsets.push_back(kFunctionDefaults);
  if ((current.d & vm::kKeywordDefaults) != 0) offsets.push_back(kFunctionKeywordDefaults);
  if ((current.d & vm::kAnnotate) != 0) offsets.push_back(kFunctionAnnotate);
  recipe.offsets.insert(recipe.offsets.begin(), offsets.begin(), offsets.end());
  std::vector<Node*> parts = read_run(current.b, static_cast<int32_t>(recipe.offsets.size()));
  for (Node* part : parts) moved(part);
  recipe.offsets.insert(recipe.offsets.end(), {kFunctionGlobals, kFunctionModule});
  parts.insert(parts.end(), {constant(space->dict), global_value(name)});
  finish(make_new(std::move(recipe), std::move(parts)));
}

}  // namespace eml::jit
