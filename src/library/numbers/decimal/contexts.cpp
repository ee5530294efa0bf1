// Context objects, and which of them is current.
#include "library/collections/context_variables.h"
#include "library/numbers/decimal/objects.h"
#include "runtime/strings/text.h"

namespace eml::rt::decimal {
namespace {

// In the order of Rounding.
constexpr std::string_view kRoundingNames[] = {"ROUND_UP",      "ROUND_DOWN",      "ROUND_CEILING",   "ROUND_FLOOR",
                                               "ROUND_HALF_UP", "ROUND_HALF_DOWN", "ROUND_HALF_EVEN", "ROUND_05UP"};
constexpr int64_t kMostIeeeBits = 512;
constexpr unsigned kDefaultTraps = kAnyInvalid | kDivisionByZero | kOverflow;

constinit Value variable;  // the context variable that holds the current context
constinit Value default_context;
constinit Value basic_context;
constinit Value extended_context;
constinit Value rounding_names[std::size(kRoundingNames)];

Ref make_context(Type* type, const Work& limits, bool capitals, unsigned trapped, unsigned raised = 0) {
  auto* context = allocate_as<Context>(context_type, type);
  Ref result = Ref::adopt(context);
  context->limits = limits;
  context->capitals = capitals;
  context->raised_signals = make_signal_set();
  context->trapped_signals = make_signal_set();
  context->raised() = raised;
  context->trapped() = trapped;
  return result;
}

// A template is never current itself, lest the program change it.
Status make_current(Value context) {
  if (context != default_context && context != basic_context && context != extended_context) {
    return set_context_variable(variable, context);
  }
  const Ref copy = copy_context(context);
  copy.as<Context>()->raised() = 0;
  return set_context_variable(variable, copy);
}

Status refuse_deletion(Value value) {
  if (value.is_absent()) return raise(attribute_error, {"context attributes cannot be deleted"});
  return Ok{};
}

Result<int64_t> setting_in_range(Value value, int64_t least, int64_t most, std::string_view complaint) {
  EML_TRY(refuse_deletion(value));
  if (!is_int(value)) return raise(type_error, {"an integer is required"});
  const int64_t number = EML_TRY(to_int64(value));
  if (number < least || number > most) return raise(value_error, {complaint});
  return number;
}

Work& limits_of(Value self) { return self.as<Context>()->limits; }

Status set_precision(Value self, Value value) {
  limits_of(self).precision =
      EML_TRY(setting_in_range(value, 1, kMaxPrecision, "valid range for prec is [1, MAX_PREC]"));
  return Ok{};
}

Status set_rounding(Value self, Value value) {
  EML_TRY(refuse_deletion(value));
  limits_of(self).rounding = EML_TRY(to_rounding(value));
  return Ok{};
}

Status set_min_exponent(Value self, Value value) {
  limits_of(self).min_exponent =
      EML_TRY(setting_in_range(value, -kMaxExponent, 0, "valid range for Emin is [MIN_EMIN, 0]"));
  return Ok{};
}

Status set_max_exponent(Value self, Value value) {
  limits_of(self).max_exponent =
      EML_TRY(setting_in_range(value, 0, kMaxExponent, "valid range for Emax is [0, MAX_EMAX]"));
  return Ok{};
}

Status set_capitals(Value self, Value value) {
  self.as<Context>()->capitals = EML_TRY(setting_in_range(value, 0, 1, "valid values for capitals are 0 or 1")) != 0;
  return Ok{};
}

Status set_clamp(Value self, Value value) {
  limits_of(self).clamp = EML_TRY(setting_in_range(value, 0, 1, "valid values for clamp are 0 or 1")) != 0;
  return Ok{};
}

template <Ref Context::* Signals>
Status set_signals(Value self, Value value) {
  EML_TRY(refuse_deletion(value));
  (self.as<Context>()->*Signals).template as<SignalSet>()->conditions = EML_TRY(conditions_of_mapping(value));
  return Ok{};
}

// In the order of the constructor's parameters.
constexpr PropertyDef kProperties[] = {
    {"prec", [](Value self) { return make_int(limits_of(self).precision); }, set_precision},
    {"rounding", [](Value self) { return Ref(rounding_names[static_cast<size_t>(limits_of(self).rounding)]); },
     set_rounding},
    {"Emin", [](Value self) { return make_int(limits_of(self).min_exponent); }, set_min_exponent},
    {"Emax", [](Value self) { return make_int(limits_of(self).max_exponent); }, set_max_exponent},
    {"capitals", [](Value self) { return make_int(self.as<Context>()->capitals ? 1 : 0); }, set_capitals},
    {"clamp", [](Value self) { return make_int(limits_of(self).clamp ? 1 : 0); }, set_clamp},
    {"flags", get_member_of<&Context::raised_signals>, set_signals<&Context::raised_signals>},
    {"traps", get_member_of<&Context::trapped_signals>, set_signals<&Context::trapped_signals>},
};
constexpr size_t kPlainSettings = 6;

// One setting for each property, or absent or None to leave it. Here the signals may be lists.
Status apply_settings(Value self, std::span<const Value> settings) {
  for (size_t i = 0; i < settings.size(); ++i) {
    if (is_absent_or_none(settings[i])) continue;
    if (i >= kPlainSettings && settings[i].is<List>()) {
      kProperties[i].get(self).as<SignalSet>()->conditions = EML_TRY(conditions_of_list(settings[i].as<List>()));
    } else {
      EML_TRY(kProperties[i].set(self, settings[i]));
    }
  }
  return Ok{};
}

Ref construct_context(Type* type, const Args& /*arguments*/) {
  const auto* model = default_context.as<Context>();
  return make_context(type, model->limits, model->capitals, model->trapped());
}

Status initialize_context(Value self, const Args& arguments) {
  const auto settings = EML_TRY(
      parse_arguments(arguments, {""}, {"prec", "rounding", "Emin", "Emax", "capitals", "clamp", "flags", "traps"}));
  return apply_settings(self, settings);
}

Ref repr_context(Value self) {
  const auto* context = self.as<Context>();
  const Work& limits = context->limits;
  return make_ascii(join_pieces(
      {"Context(prec=", limits.precision, ", rounding=", kRoundingNames[static_cast<size_t>(limits.rounding)],
       ", Emin=", limits.min_exponent, ", Emax=", limits.max_exponent, ", capitals=", context->capitals,
       ", clamp=", limits.clamp, ", flags=[", signal_names(context->raised()), "], traps=[",
       signal_names(context->trapped()), "])"}));
}

// What localcontext() returns.
struct ContextManager : Object {
  Ref inner;
  Ref outer;

  void traverse(Visitor visitor) {
    visitor(inner);
    visitor(outer);
  }
};

Ref enter(const Args& arguments) {
  Ref inner = arguments[0].as<ContextManager>()->inner;
  EML_TRY(make_current(inner));
  return inner;
}

constexpr MethodDef kManagerMethods[] = {
    {"__enter__", enter, Convention::NoArguments},
    {"__exit__", [](const Args& a) { return none_after(make_current(a[0].as<ContextManager>()->outer)); }},
};

constinit Type manager_type{{
    .name = "decimal.ContextManager",
    .methods = table_of<kManagerMethods>,
    .dispose = dispose_as<ContextManager>,
    .traverse = traverse_as<ContextManager>,
}};

}  // namespace

constinit Type context_type{{
    .name = "decimal.Context",
    .subclassable = true,
    .methods = context_methods,
    .properties = table_of<kProperties>,
    .dispose = dispose_as<Context>,
    .construct = construct_context,
    .initialize = initialize_context,
    .repr = repr_context,
}};

Status add_contexts(Module* module) {
  replace(variable, make_context_variable(EML_NAME("current_context")).take());
  for (size_t i = 0; i < std::size(kRoundingNames); ++i) {
    rounding_names[i] = intern(kRoundingNames[i]);
    add_to_module(module, kRoundingNames[i], rounding_names[i]);
  }
  const auto define = [&](std::string_view name, Value& place, int64_t precision, Rounding rounding, unsigned trapped) {
    replace(place, make_context(&context_type, {precision, 999'999, -999'999, rounding}, true, trapped).take());
    add_to_module(module, name, place);
  };
  define("DefaultContext", default_context, 28, Rounding::HalfEven, kDefaultTraps);
  define("BasicContext", basic_context, 9, Rounding::HalfUp, kDefaultTraps | kUnderflow | kClamped);
  define("ExtendedContext", extended_context, 9, Rounding::HalfEven, 0);
  add_to_module(module, "IEEE_CONTEXT_MAX_BITS", Value::small(kMostIeeeBits));
  add_type_to_module(module, context_type);
  return Ok{};
}

Ref current_context() {
  Value context = context_variable_value(variable);
  if (context.is_absent()) [[unlikely]] {
    EML_TRY(make_current(default_context));
    context = context_variable_value(variable);
  }
  // A program can reach the variable through contextvars.copy_context().
  if (!is_instance(context, context_type)) [[unlikely]]
    return raise(type_error, {"the current decimal context must be a context"});
  return context;
}

Ref context_or_current(Value given) {
  if (is_absent_or_none(given)) return current_context();
  if (!is_instance(given, context_type)) return raise(type_error, {"optional argument must be a context"});
  return given;
}

Result<Rounding> to_rounding(Value name) {
  for (size_t i = 0; i < std::size(kRoundingNames); ++i) {
    if (name == rounding_names[i]) return static_cast<Rounding>(i);
  }
  for (size_t i = 0; i < std::size(kRoundingNames) && name.is<Str>(); ++i) {
    if (str_equal(name.as<Str>(), rounding_names[i].as<Str>())) return static_cast<Rounding>(i);
  }
  return raise(type_error, {"valid values for rounding are:\n  [ROUND_CEILING, ROUND_FLOOR, ROUND_UP, ROUND_DOWN,\n"
                            "   ROUND_HALF_UP, ROUND_HALF_DOWN, ROUND_HALF_EVEN,\n   ROUND_05UP]"});
}

Ref copy_context(Value context) {
  const auto* model = context.as<Context>();
  return make_context(&context_type, model->limits, model->capitals, model->trapped(), model->raised());
}

Ref set_context(const Args& arguments) {
  if (!is_instance(arguments[0], context_type)) return raise(type_error, {"argument must be a context"});
  return none_after(make_current(arguments[0]));
}

Ref local_context(const Args& arguments) {
  const auto given = EML_TRY(parse_arguments(
      arguments, {""}, {"ctx", "prec", "rounding", "Emin", "Emax", "capitals", "clamp", "flags", "traps"}));
  Ref outer = EML_TRY(current_context());
  Ref inner = copy_context(EML_TRY(context_or_current(given[0])));
  EML_TRY(apply_settings(inner, std::span(given).subspan(1)));
  auto* manager = allocate<ContextManager>(manager_type);
  manager->inner = std::move(inner);
  manager->outer = std::move(outer);
  return Ref::adopt(manager);
}

Ref ieee_context(const Args& arguments) {
  const int64_t bits = EML_TRY(to_int64(arguments[0]));
  if (bits <= 0 || bits > kMostIeeeBits || bits % 32 != 0) {
    return raise(value_error, {"argument must be a multiple of 32, with a maximum of ", kMostIeeeBits});
  }
  const int64_t max_exponent = int64_t{3} << (bits / 16 + 3);
  return make_context(&context_type, {9 * (bits / 32) - 2, max_exponent, 1 - max_exponent, Rounding::HalfEven, true},
                      true, 0);
}

Ref reduce_context(const Args& arguments) {
  const Ref settings = make_list();
  for (size_t i = 0; i < std::size(kProperties); ++i) {
    Ref setting = kProperties[i].get(arguments[0]);
    list_append(settings.as<List>(), i < kPlainSettings ? setting : signal_list(setting.as<SignalSet>()->conditions));
  }
  return make_tuple({type_of(arguments[0]), EML_TRY(tuple_from(settings))});
}

}  // namespace eml::rt::decimal
