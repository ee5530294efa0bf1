// eval, exec, globals, locals and __build_class__.
#include "library/builtins/frames_functions.h"
#include "library/interpreter/settings.h"
#include "library/language/compile_builtin.h"
#include "runtime/classes/classes.h"
#include "runtime/core/prelude.h"
#include "runtime/object/cell.h"
#include "runtime/object/mapping_check.h"
#include "vm/bytecode/code.h"
#include "vm/execution.h"

namespace eml::rt {
namespace {

struct Namespaces {
  Ref globals;
  Ref locals;
};

// Those of the caller stand in for any that are not given.
Result<Namespaces> complete(Value globals, Value locals) {
  Namespaces spaces{globals, is_absent_or_none(locals) ? Ref() : Ref(locals)};
  const Value own = vm::current_globals();
  if (is_absent_or_none(globals)) {
    if (own.is_absent()) return raise(*find_exception_type("SystemError"), {"globals and locals cannot be NULL"});
    spaces.globals = own;
    if (!spaces.locals) spaces.locals = EML_TRY(vm::current_locals());
  }
  if (auto* dict = spaces.globals.as<Dict>(); dict_find_str(dict, EML_NAME("__builtins__")) == nullptr)
    dict_set_str(dict, EML_NAME("__builtins__"),
                 own.is_absent() ? Value(default_builtins()) : builtins_of(own.as<Dict>()));
  return spaces;
}

Ref compile_text(Value source, std::string_view function, vm::CompileMode mode) {
  std::string text = EML_TRY(source_text(source, "<string>", function, "string, bytes or code"));
  if (mode == vm::CompileMode::Expression) text.erase(0, text.find_first_not_of(" \t"));
  return vm::compile_source(
      {"<string>", std::move(text)}, Dialect::Python,
      {.mode = mode, .optimize = interpreter_settings().optimize, .future_flags = vm::current_future_flags()});
}

Ref eval(const Args& arguments) {
  const auto [source, globals, locals] = EML_TRY(parse_arguments(arguments, {"eval", 1}, {"", "globals", "locals"}));
  if (!is_absent_or_none(locals) && !passes_for_mapping(locals)) return raise(type_error, {"locals must be a mapping"});
  if (!is_absent_or_none(globals) && !globals.is<Dict>())
    return raise(type_error, {passes_for_mapping(globals) ? "globals must be a real dict; try eval(expr, {}, mapping)"
                                                          : "globals must be a dict"});
  const Namespaces spaces = EML_TRY(complete(globals, locals));
  const Ref code =
      source.is<vm::Code>() ? Ref(source) : EML_TRY(compile_text(source, "eval", vm::CompileMode::Expression));
  if (code.as<vm::Code>()->cell_count != 0)
    return raise(type_error, {"code object passed to eval() may not contain free variables"});
  return vm::evaluate_code(code, spaces.globals, spaces.locals);
}

Status check_closure(Value source, Value closure) {
  const bool is_given = !is_absent_or_none(closure);
  if (!source.is<vm::Code>())
    return is_given ? Status(raise(type_error, {"closure can only be used when source is a code object"})) : Ok{};
  const int32_t wanted = source.as<vm::Code>()->cell_count;
  if (wanted == 0) return is_given ? Status(raise(type_error, {"cannot use a closure with this code object"})) : Ok{};
  bool fits = closure.is_exactly<Tuple>() && std::ssize(closure.as<Tuple>()->span()) == wanted;
  for (int32_t i = 0; fits && i < wanted; ++i) fits = closure.as<Tuple>()->items()[i].is<Cell>();
  return fits ? Status(Ok{}) : raise(type_error, {"code object requires a closure of exactly length ", wanted});
}

Ref exec(const Args& arguments) {
  const auto [source, globals, locals, closure] =
      EML_TRY(parse_arguments(arguments, {"exec", 1, 3}, {"", "globals", "locals", "closure"}));
  if (!is_absent_or_none(globals) && !globals.is<Dict>())
    return raise(type_error, {"exec() globals must be a dict, not ", type_name(globals)});
  if (!is_absent_or_none(locals) && !passes_for_mapping(locals))
    return raise(type_error, {"locals must be a mapping or None, not ", type_name(locals)});
  const Namespaces spaces = EML_TRY(complete(globals, locals));
  EML_TRY(check_closure(source, closure));
  const Ref code = source.is<vm::Code>() ? Ref(source) : EML_TRY(compile_text(source, "exec", vm::CompileMode::Module));
  EML_TRY(vm::evaluate_code(code, spaces.globals, spaces.locals,
                            closure.is<Tuple>() ? closure.as<Tuple>()->items() : nullptr));
  return none();
}

Ref build_class_builtin(const Args& arguments) {
  if (arguments.count < 2) return raise(type_error, {"__build_class__: not enough arguments"});
  if (!arguments[0].has_kind(Kind::Function)) return raise(type_error, {"__build_class__: func must be a function"});
  if (!arguments[1].is<Str>()) return raise(type_error, {"__build_class__: name is not a string"});
  return build_class(arguments[0], arguments[1].as<Str>(), arguments.after_first().after_first());
}

constexpr MethodDef kFunctions[] = {
    {"__build_class__", build_class_builtin},
    {"compile", builtin_compile},
    {"eval", eval},
    {"exec", exec},
    {"globals", [](const Args& /*arguments*/) { return or_none(vm::current_globals()); }, Convention::NoArguments},
    {"locals", [](const Args& /*arguments*/) { return vm::current_locals(); }, Convention::NoArguments},
    of_one("aiter", builtin_aiter),
    {"anext", builtin_anext, Convention::Positional, 1, 2},
};

}  // namespace

std::span<const MethodDef> frame_builtins() { return kFunctions; }

}  // namespace eml::rt
