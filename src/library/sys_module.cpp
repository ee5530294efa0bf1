#include <cfloat>

#include "library/files.h"
#include "library/modules.h"
#include "library/record_type.h"
#include "runtime/arguments.h"
#include "runtime/big_int.h"
#include "runtime/number_text.h"
#include "runtime/operations.h"
#include "runtime/unicode.h"

namespace eml::rt {
namespace {

Ref exit(const Args& arguments) {
  if (arguments.optional(0).is<Tuple>()) {
    // As in CPython, a tuple's items become the exception's arguments.
    const Tuple* items = arguments[0].as<Tuple>();
    return raise_instance(EML_TRY(call(&system_exit, Args{items->items(), items->size})));
  }
  return raise_with(system_exit, is_absent_or_none(arguments.optional(0)) ? Value::absent() : arguments[0]);
}

Ref set_recursion_limit(const Args& arguments) {
  const int64_t limit = EML_TRY(to_c_int(arguments[0]));
  if (limit < 1) return raise(value_error, {"recursion limit must be greater or equal than 1"});
  const int64_t depth = state.recursion_limit - state.calls_left;
  if (depth >= limit) {
    return raise(recursion_error, {"cannot set the recursion limit to ", limit, " at the recursion depth ", depth,
                                   ": the limit is too low"});
  }
  state.recursion_limit = limit;
  state.calls_left = limit - depth;
  return none();
}

Ref set_int_max_str_digits(const Args& arguments) {
  const auto [given] = EML_TRY(parse_arguments(arguments, {"set_int_max_str_digits", 1}, {"maxdigits"}));
  const int64_t digits = EML_TRY(to_c_int(given));
  if (digits != 0 && digits < 640) return raise(value_error, {"maxdigits must be >= 640 or 0 for unlimited"});
  int_max_str_digits = digits;
  return none();
}

Ref exception(const Args& /*arguments*/) { return or_none(handled_exception()); }

Ref exc_info(const Args& /*arguments*/) {
  const Ref handled = handled_exception();
  if (!handled) return make_tuple({Value::none(), Value::none(), Value::none()});
  return make_tuple({type_of(handled), handled, EML_TRY(get_attribute(handled, EML_NAME("__traceback__")))});
}

Ref intern_text(const Args& arguments) {
  if (!arguments[0].is<Str>()) return raise_bad_argument("intern", "argument", "str", arguments[0]);
  if (!arguments[0].is_exactly<Str>()) return raise(type_error, {"can't intern subclass of string"});
  return intern(arguments[0].as<Str>());
}

Ref utf8_name(const Args& /*arguments*/) { return EML_NAME("utf-8"); }

constexpr auto kNone = Convention::NoArguments;

constexpr MethodDef kFunctions[] = {
    {"exit", exit, Convention::Positional, 0, 1},
    {"getrecursionlimit", [](const Args&) { return make_int(state.recursion_limit); }, kNone},
    {"setrecursionlimit", set_recursion_limit, Convention::OneArgument},
    {"get_int_max_str_digits", [](const Args&) { return make_int(int_max_str_digits); }, kNone},
    {"set_int_max_str_digits", set_int_max_str_digits},
    {"exception", exception, kNone},
    {"exc_info", exc_info, kNone},
    {"intern", intern_text, Convention::OneArgument},
    {"getdefaultencoding", utf8_name, kNone},
    {"getfilesystemencoding", utf8_name, kNone},
};

constexpr std::string_view kFloatFields[] = {"max", "max_exp",  "max_10_exp", "min",   "min_exp", "min_10_exp",
                                             "dig", "mant_dig", "epsilon",    "radix", "rounds"};
constexpr std::string_view kVersionFields[] = {"major", "minor", "micro", "releaselevel", "serial"};

Ref make_float_info() {
  static Type* const type = make_record_type("sys.float_info", table_of<kRecordFields<kFloatFields>>);
  const Ref items = make_tuple({make_float(DBL_MAX), make_int(DBL_MAX_EXP), make_int(DBL_MAX_10_EXP),
                                make_float(DBL_MIN), make_int(DBL_MIN_EXP), make_int(DBL_MIN_10_EXP), make_int(DBL_DIG),
                                make_int(DBL_MANT_DIG), make_float(DBL_EPSILON), make_int(FLT_RADIX), make_int(1)});
  return make_record(type, items.as<Tuple>()->span(), std::size(kFloatFields));
}

// The Python whose behaviour this runtime has.
Ref make_version_info() {
  static Type* const type = make_record_type("sys.version_info", table_of<kRecordFields<kVersionFields>>);
  const Value items[] = {Value::small(3), Value::small(14), Value::small(0), EML_NAME("final"), Value::small(0)};
  return make_record(type, items, std::size(items));
}

Status populate(Module* module) {
  const Ref argv = make_list();
  for (const std::string& argument : host().arguments) list_append(argv.as<List>(), make_str(argument));
  add_to_module(module, "argv", argv);
  for (const auto& [name, stream] : {std::pair{"stdin", StandardStream::Input},
                                     {"stdout", StandardStream::Output},
                                     {"stderr", StandardStream::Errors}}) {
    place_module_variable(module, intern(name), &stream_variable(stream));
    add_to_module(module, join_pieces({"__", name, "__"}), original_stream(stream));
  }
  add_to_module(module, "maxsize", make_int(INT64_MAX));
  add_to_module(module, "maxunicode", make_int(unicode::kLastCodePoint));
  add_to_module(module, "byteorder", EML_NAME("little"));
  add_to_module(module, "platform", EML_NAME("linux"));
  add_to_module(module, "float_repr_style", EML_NAME("short"));
  add_to_module(module, "float_info", make_float_info());
  add_to_module(module, "version_info", make_version_info());
  return Ok{};
}

}  // namespace

constinit const ModuleDef sys_module{"sys", kFunctions, populate};

}  // namespace eml::rt
