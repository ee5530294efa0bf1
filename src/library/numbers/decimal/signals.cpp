// The exception classes that stand for conditions, and the mappings that say which of them are set.
#include "library/numbers/decimal/objects.h"
#include "runtime/strings/text.h"

namespace eml::rt::decimal {
namespace {

struct Signal {
  std::string_view name;
  unsigned conditions;
};

// The nine signals, most serious first, and then the conditions that have a class under InvalidOperation.
constexpr size_t kSignalCount = 9;
constexpr Signal kSignals[] = {
    {"InvalidOperation", kAnyInvalid},
    {"FloatOperation", kFloatOperation},
    {"DivisionByZero", kDivisionByZero},
    {"Overflow", kOverflow},
    {"Underflow", kUnderflow},
    {"Subnormal", kSubnormal},
    {"Inexact", kInexact},
    {"Rounded", kRounded},
    {"Clamped", kClamped},
    {"ConversionSyntax", kConversionSyntax},
    {"DivisionImpossible", kDivisionImpossible},
    {"DivisionUndefined", kDivisionUndefined},
    {"InvalidContext", kInvalidContext},
};

constinit Type* classes[std::size(kSignals)] = {};
constinit Value signal_set_class;

Result<unsigned> conditions_of_signal(Value signal) {
  for (size_t i = 0; i < kSignalCount; ++i) {
    if (signal == Value(classes[i])) return kSignals[i].conditions;
  }
  return raise(key_error, {"valid values for signals are:\n  [InvalidOperation, FloatOperation, DivisionByZero,\n"
                           "   Overflow, Underflow, Subnormal, Inexact, Rounded,\n   Clamped]"});
}

Result<unsigned*> conditions_in(Value self) {
  if (!self.as<SignalSet>()->has_context) return raise(value_error, {"invalid signal dict"});
  return &self.as<SignalSet>()->conditions;
}

Ref get_signal(Value self, Value signal) {
  const unsigned* conditions = EML_TRY(conditions_in(self));
  return make_bool((*conditions & EML_TRY(conditions_of_signal(signal))) != 0);
}

Status set_signal(Value self, Value signal, Value state) {
  unsigned* conditions = EML_TRY(conditions_in(self));
  if (state.is_absent()) return raise(value_error, {"signal keys cannot be deleted"});
  const unsigned changed = EML_TRY(conditions_of_signal(signal));
  const bool is_set = EML_TRY(is_truthy(state));
  *conditions = is_set ? *conditions | changed : *conditions & ~changed;
  return Ok{};
}

Ref copy_signals(const Args& arguments) {
  const unsigned conditions = *EML_TRY(conditions_in(arguments[0]));
  Ref copy = make_dict();
  for (size_t i = 0; i < kSignalCount; ++i) {
    EML_TRY(dict_set(copy.as<Dict>(), classes[i], Value::boolean((conditions & kSignals[i].conditions) != 0)));
  }
  return copy;
}

Ref repr_signals(Value self) {
  const unsigned conditions = *EML_TRY(conditions_in(self));
  std::string text;
  for (const Signal& signal : std::span(kSignals, kSignalCount)) {
    text += join_pieces({text.empty() ? "{" : ", ", "<class 'decimal.", signal.name,
                         "'>:", (conditions & signal.conditions) != 0 ? "True" : "False"});
  }
  return make_ascii(text + "}");
}

Ref compare_signals(CompareOp op, Value self, Value other) {
  const unsigned conditions = *EML_TRY(conditions_in(self));
  if (!is_equality(op) || (!other.is<Dict>() && type_of(other) != type_of(self))) return not_implemented();
  Result<unsigned> others = conditions_of_mapping(other);
  if (!others.ok()) return catch_exception(key_error) ? not_implemented() : Ref();
  return make_bool((conditions == *others) == (op == CompareOp::Equal));
}

constexpr MethodDef kMethods[] = {{"copy", copy_signals, Convention::NoArguments}};

constinit Type signal_set_base{{
    .name = "decimal.SignalDictMixin",
    .subclassable = true,
    .methods = table_of<kMethods>,
    .construct = construct_empty<SignalSet, &signal_set_base>,
    .repr = repr_signals,
    .hash = hash_unhashable,
    .compare = compare_signals,
    .length = [](Value self) -> Result<int64_t> {
      EML_TRY(conditions_in(self));
      return kSignalCount;
    },
    .get_item = get_signal,
    .set_item = set_signal,
    .iterate = [](Value self) -> Ref {
      EML_TRY(conditions_in(self));
      return iterate(signal_list(UINT32_MAX));
    },
}};

}  // namespace

Status add_signals(Module* module) {
  Type* base = make_error_class("decimal", "DecimalException", {&arithmetic_error});
  add_type_to_module(module, *base);
  const auto define = [&](std::string_view name, std::initializer_list<Value> bases) {
    size_t index = 0;
    while (kSignals[index].name != name) ++index;
    classes[index] = make_error_class("decimal", name, bases);
    add_type_to_module(module, *classes[index]);
    return classes[index];
  };
  define("Clamped", {base});
  const Type* rounded = define("Rounded", {base});
  const Type* inexact = define("Inexact", {base});
  const Type* subnormal = define("Subnormal", {base});
  define("Underflow", {inexact, rounded, subnormal});
  define("Overflow", {inexact, rounded});
  define("DivisionByZero", {base, &zero_division_error});
  define("FloatOperation", {base, &type_error});
  const Type* invalid_operation = define("InvalidOperation", {base});
  define("ConversionSyntax", {invalid_operation});
  define("DivisionImpossible", {invalid_operation});
  define("DivisionUndefined", {invalid_operation, &zero_division_error});
  define("InvalidContext", {invalid_operation});

  const Ref mapping = EML_TRY(import_attribute("_collections_abc", "MutableMapping"));
  const Ref body = make_dict();
  dict_set_str(body.as<Dict>(), EML_NAME("__module__"), EML_NAME("abc"));
  replace(
      signal_set_class,
      EML_TRY(call(type_of(mapping), {EML_NAME("SignalDict"), make_tuple({&signal_set_base, mapping}), body})).take());
  return Ok{};
}

Ref make_signal_set() {
  auto* signals = allocate_as<SignalSet>(signal_set_base, signal_set_class.as<Type>());
  signals->has_context = true;
  return Ref::adopt(signals);
}

Ref signal_list(unsigned conditions) {
  Ref list = make_list();
  for (size_t i = 0; i < kSignalCount; ++i) {
    if ((conditions & kSignals[i].conditions) != 0) list_append(list.as<List>(), classes[i]);
  }
  return list;
}

std::string signal_names(unsigned conditions) {
  std::string text;
  while (conditions != 0) {
    const Signal* signal = kSignals;
    while ((signal->conditions >> std::countr_zero(conditions) & 1) == 0) ++signal;
    text.append(text.empty() ? "" : ", ").append(signal->name);
    conditions &= ~signal->conditions;
  }
  return text;
}

Result<unsigned> conditions_of_list(const List* signals) {
  unsigned conditions = 0;
  for (size_t i = 0; i < signals->size; ++i) conditions |= EML_TRY(conditions_of_signal(signals->items[i]));
  return conditions;
}

Result<unsigned> conditions_of_mapping(Value signals) {
  if (is_instance(signals, signal_set_base)) return *EML_TRY(conditions_in(signals));
  if (!signals.is<Dict>()) return raise(type_error, {"argument must be a signal dict"});
  unsigned conditions = 0;
  for (size_t i = 0; i < kSignalCount; ++i) {
    const DictEntry* entry = EML_TRY(dict_find(signals.as<Dict>(), classes[i]));
    if (entry == nullptr || signals.as<Dict>()->size != kSignalCount) return raise(key_error, {"invalid signal dict"});
    if (EML_TRY(is_truthy(Ref(entry->value)))) conditions |= kSignals[i].conditions;
  }
  return conditions;
}

Failure raise_trapped(unsigned conditions) {
  const Ref causes = make_list();
  if ((conditions & kInvalidOperation) != 0) list_append(causes.as<List>(), classes[0]);
  for (size_t i = kSignalCount; i < std::size(kSignals); ++i) {
    if ((conditions & kSignals[i].conditions) != 0) list_append(causes.as<List>(), classes[i]);
  }
  EML_TRY(list_extend(causes.as<List>(), signal_list(conditions & ~kAnyInvalid)));
  return raise_with(*signal_list(conditions).as<List>()->items[0].as<Type>(), causes);
}

}  // namespace eml::rt::decimal
