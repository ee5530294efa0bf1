#pragma once

#include "library/numbers/decimal/number.h"
#include "runtime/core/prelude.h"

// The objects of `_decimal`.
namespace eml::rt::decimal {

struct Decimal : Object {
  Number number;
};

// A context's `flags` or `traps`.
struct SignalSet : Object {
  unsigned conditions = 0;
  bool has_context = false;  // one that a program made by itself is unusable
};

struct Context : Object {
  Work limits;
  bool capitals = true;
  Ref raised_signals;  // SignalSets
  Ref trapped_signals;

  unsigned& raised() const { return raised_signals.as<SignalSet>()->conditions; }
  unsigned& trapped() const { return trapped_signals.as<SignalSet>()->conditions; }
};

extern constinit Type decimal_type, context_type;

inline bool is_decimal(Value value) { return value.is_object() && is_instance(value, decimal_type); }
inline const Number& number_of(Value value) { return value.as<Decimal>()->number; }
inline Ref make_decimal(Number number) {
  auto* object = allocate<Decimal>(decimal_type);
  object->number = std::move(number);
  return Ref::adopt(object);
}

// signals.cpp

// Makes the exception classes and the class of SignalSets.
Status add_signals(Module* module);
Ref make_signal_set();
Ref signal_list(unsigned conditions);
std::string signal_names(unsigned conditions);
Result<unsigned> conditions_of_list(const List* signals);
Result<unsigned> conditions_of_mapping(Value signals);
[[gnu::cold]] Failure raise_trapped(unsigned conditions);

// Sets the flags of what an operation met, and raises what is trapped.
inline Status settle(const Context* context, unsigned conditions) {
  context->raised() |= conditions;
  if ((context->trapped() & conditions) != 0) [[unlikely]]
    return raise_trapped(context->trapped() & conditions);
  return Ok{};
}

// The Decimal that `Number compute(Work&)` gives under a context.
template <class Compute>
[[gnu::always_inline]] inline Ref evaluate(Value context, Compute compute) {
  Work work = context.as<Context>()->limits;
  Number result = compute(work);
  EML_TRY(settle(context.as<Context>(), work.conditions));
  return make_decimal(std::move(result));
}

// contexts.cpp

Status add_contexts(Module* module);
Ref current_context();
// A `context` argument, or the current one if it is absent or None.
Ref context_or_current(Value given);
Result<Rounding> to_rounding(Value name);
Ref copy_context(Value context);
Ref set_context(const Args& arguments);
Ref local_context(const Args& arguments);
Ref ieee_context(const Args& arguments);
Ref reduce_context(const Args& arguments);

// decimal_type.cpp

Status prepare_decimal_type(Module* module);
// A Decimal, or an int as one.
Result<Number> to_operand(Value value);
Ref divmod_in(Value context, const Number& a, const Number& b);
Ref create_decimal(const Args& arguments);
Ref create_decimal_from_float(const Args& arguments);
// The methods that need no context, for operations.cpp to list.
Ref from_float(const Args& arguments);
Ref from_number(const Args& arguments);
Ref as_tuple(const Args& arguments);
Ref as_integer_ratio(const Args& arguments);
Ref decimal_to_int(Value self, Rounding rounding);
Ref decimal_to_float(const Args& arguments);
Ref decimal_power(Value base, Value exponent, Value modulus);

// operations.cpp

std::span<const MethodDef> decimal_methods();
std::span<const MethodDef> context_methods();

// format.cpp

// `locale` is absent, or is a dict that stands in for the locale.
Ref format_decimal(Value self, Str* spec, Value locale);

}  // namespace eml::rt::decimal
