#include <dlfcn.h>

#include <algorithm>

#include "library/builtins/frames_functions.h"
#include "library/interpreter/lifetime.h"
#include "library/interpreter/support.h"
#include "library/interpreter/sys_facts.h"
#include "library/interpreter/tracebacks.h"
#include "library/io/standard_streams.h"
#include "library/library.h"
#include "library/threads/threads.h"
#include "runtime/containers/set.h"
#include "runtime/numbers/big_int.h"
#include "runtime/numbers/number_text.h"
#include "runtime/object/object_model.h"
#include "vm/import/import_state.h"
#include "vm/import/modules.h"
#include "vm/import/specs.h"
#include "vm/import/standard_modules.h"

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
  return share_str(arguments[0].as<Str>());
}

Ref get_reference_count(const Args& arguments) {
  return make_int(arguments[0].is_object() ? arguments[0].object()->references : Object::kImmortal);
}

Ref is_immortal(const Args& arguments) {
  return make_bool(!arguments[0].is_object() || arguments[0].object()->references >= Object::kImmortal / 2);
}

Ref get_size_of(const Args& arguments) {
  const auto [object, fallback] = EML_TRY(parse_arguments(arguments, {"getsizeof", 1}, {"object", "default"}));
  const auto measure = [](Value value) -> Ref {
    const Ref method = EML_TRY(find_special(value, EML_NAME("__sizeof__")));
    if (method->is_exhausted()) return raise(type_error, {"Type ", type_name(value), " doesn't define __sizeof__"});
    const Ref size = EML_TRY(call(method, {}));
    if (!is_int(size)) return raise(type_error, {"an integer is required"});
    const int64_t bytes = EML_TRY(to_int64(size));
    return bytes >= 0 ? make_int(bytes) : raise(value_error, {"__sizeof__() should return >= 0"});
  };
  Ref size = measure(object);
  return !size && !fallback.is_absent() && catch_exception(type_error) ? Ref(fallback) : size;
}

Ref set_switch_interval(const Args& arguments) {
  const double seconds = EML_TRY(to_double(arguments[0]));
  if (seconds <= 0) return raise(value_error, {"switch interval must be strictly positive"});
  switch_interval = seconds;
  return none();
}

Ref display_hook(const Args& arguments) {
  if (arguments[0].is_none()) return none();
  const Ref builtins = vm::value_named(vm::imports().modules, EML_NAME("builtins"));
  if (!builtins) return raise(runtime_error, {"lost builtins module"});
  EML_TRY(set_attribute(builtins, EML_NAME("_"), Value::none()));
  const Ref stream = vm::sys_attribute(EML_NAME("stdout"));
  if (is_absent_or_none(stream)) return raise(runtime_error, {"lost sys.stdout"});
  const Ref text = EML_TRY(repr_of(arguments[0]));
  if (!write_to_file(stream, text.as<Str>()).ok()) {
    if (!catch_exception(unicode_encode_error)) return {};
    EML_TRY(call_support("write_escaped", {stream, text}));
  }
  EML_TRY(write_to_file(stream, narrow_character('\n')));
  return none_after(set_attribute(builtins, EML_NAME("_"), arguments[0]));
}

Ref except_hook(const Args& arguments) {
  if (arguments[1].is<Exception>() && !arguments[1].as<Exception>()->traceback && !arguments[2].is_none() &&
      !set_attribute(arguments[1], EML_NAME("__traceback__"), arguments[2]).ok())
    take_exception();
  display_exception(arguments[1]);
  return none();
}

// A List, which no program can reach.
Ref& audit_hooks() {
  static auto* const hooks = new Ref;
  return *hooks;
}

Status raise_audit_event(Value event, Value details) {
  for (size_t i = 0; i < audit_hooks().as<List>()->size; ++i)
    EML_TRY(call(Ref(audit_hooks().as<List>()->items[i]), {event, details}));
  return Ok{};
}

Ref audit(const Args& arguments) {
  if (!arguments[0].is<Str>()) return raise_bad_argument("audit", "argument 1", "str", arguments[0]);
  if (audit_hooks().as<List>()->size == 0) return none();
  return none_after(raise_audit_event(arguments[0], make_tuple({arguments.values + 1, arguments.count - 1})));
}

Ref add_audit_hook(const Args& arguments) {
  const auto [hook] = EML_TRY(parse_arguments(arguments, {"addaudithook", 1}, {"hook"}));
  if (!raise_audit_event(EML_NAME("sys.addaudithook"), make_tuple({})).ok())
    return catch_exception(exception_type) ? none() : Ref();
  list_append(audit_hooks().as<List>(), hook);
  return none();
}

constinit int64_t dlopen_flags = RTLD_NOW;

Ref set_dlopen_flags(const Args& arguments) {
  dlopen_flags = EML_TRY(to_c_int(arguments[0]));
  return none();
}

// These cost too much to make at every start.
constexpr std::string_view kLateAttributes[] = {"meta_path",        "path_hooks", "path_importer_cache", "executable",
                                                "_base_executable", "monitoring", "stdlib_module_names", "_jit"};

Ref make_late_attribute(Str* name) {
  const std::string_view text = name->bytes();
  if (text.ends_with("executable")) {
    const auto find = interpreter_settings().find_executable;
    return vm::path_to_str(find != nullptr ? find() : "");
  }
  if (text == "monitoring") return import_module("_eml_monitoring");
  if (text == "_jit") return call_support("describe_jit", {});
  if (text == "stdlib_module_names")
    return call(&frozenset_type, {EML_TRY(call_method(make_str(vm::standard_module_names()), EML_NAME("split"), {}))});
  EML_TRY(vm::load_importlib());
  Ref value = vm::sys_attribute(name);
  return value ? std::move(value) : exhausted();
}

Ref get_late_attribute(const Args& arguments) {
  Str* name = EML_TRY(to_attribute_name(arguments[0]));
  if (std::find(std::begin(kLateAttributes), std::end(kLateAttributes), name->bytes()) != std::end(kLateAttributes)) {
    Ref value = EML_TRY(make_late_attribute(name));
    if (!value->is_exhausted()) {
      add_to_module(vm::imports().sys.as<Module>(), name->bytes(), value);
      return value;
    }
  }
  return raise_attribute_error(vm::imports().sys, name, join_pieces({"module 'sys' has no attribute '", name, "'"}));
}

// A module's `__dict__` calls this before it shows itself.
Ref make_late_attributes(const Args& /*arguments*/) {
  auto* sys = vm::imports().sys.as<Module>();
  const auto forget = [&](Str* name) {
    if (DictEntry* entry = dict_find_str(sys->variables(), name)) dict_remove(sys->variables(), entry);
  };
  forget(EML_NAME("__eml_complete__"));
  for (const std::string_view name : kLateAttributes) {
    if (name.find("path") == std::string_view::npos || vm::imports().options.finder.has_python_library())
      EML_TRY(find_attribute(sys, intern(name)));
  }
  forget(EML_NAME("__getattr__"));
  return none();
}

Ref utf8_name(const Args& /*arguments*/) { return EML_NAME("utf-8"); }
Ref answer_no(const Args& /*arguments*/) { return make_bool(false); }
// Our caches never change a result or keep anything alive.
Ref leave_caches(const Args& /*arguments*/) { return none(); }

// `dataclass(slots=True)` calls this before it copies a class's attributes into a class that has no __dict__.
Ref clear_type_descriptors(const Args& arguments) {
  if (!arguments[0].is<Type>()) {
    return raise(type_error,
                 {"_clear_type_descriptors() argument must be type, not ", full_type_name(type_of(arguments[0]))});
  }
  Type* type = arguments[0].as<Type>();
  if (!type->is_class) return raise(type_error, {"argument is immutable"});
  for (Str* name : {EML_NAME("__dict__"), EML_NAME("__weakref__")}) store_class_attribute(type, name, Value::absent());
  return none();
}

constexpr auto kNone = Convention::NoArguments;

constexpr MethodDef kFunctions[] = {
    {"exit", exit, Convention::Positional, 0, 1},
    {"getrecursionlimit", [](const Args&) { return make_int(state.recursion_limit); }, kNone},
    of_one("setrecursionlimit", set_recursion_limit),
    {"get_int_max_str_digits", [](const Args&) { return make_int(int_max_str_digits); }, kNone},
    {"set_int_max_str_digits", set_int_max_str_digits},
    {"exception", exception, kNone},
    {"exc_info", exc_info, kNone},
    of_one("intern", intern_text),
    {"getdefaultencoding", utf8_name, kNone},
    {"getfilesystemencoding", utf8_name, kNone},
    {"getfilesystemencodeerrors", [](const Args&) { return Ref(EML_NAME("surrogateescape")); }, kNone},
    of_one("getrefcount", get_reference_count),
    of_one("_is_immortal", is_immortal),
    {"getsizeof", get_size_of},
    {"getswitchinterval", [](const Args&) { return make_float(switch_interval); }, kNone},
    of_one("setswitchinterval", set_switch_interval),
    {"_current_frames", [](const Args&) { return current_frames(); }, kNone},
    {"getdlopenflags", [](const Args&) { return make_int(dlopen_flags); }, kNone},
    of_one("setdlopenflags", set_dlopen_flags),
    {"audit", audit, Convention::Positional, 1, kAnyNumber},
    {"addaudithook", add_audit_hook},
    of_one("displayhook", display_hook),
    {"excepthook", except_hook, Convention::Positional, 3, 3},
    of_one("unraisablehook", [](const Args& arguments) { return default_unraisable_hook(arguments[0]); }),
    {"breakpointhook", [](const Args& arguments) { return call_support("start_debugger", arguments); }},
    {"is_finalizing", [](const Args&) { return make_bool(is_finalizing()); }, kNone},
    {"_is_gil_enabled", [](const Args&) { return make_bool(true); }, kNone},
    {"is_remote_debug_enabled", answer_no, kNone},
    {"is_stack_trampoline_active", answer_no, kNone},
    {"_clear_internal_caches", leave_caches, kNone},
    {"_clear_type_cache", leave_caches, kNone},
    {"_clear_type_descriptors", clear_type_descriptors, Convention::OneArgument},
    {"_get_cpu_count_config", [](const Args&) { return make_int(-1); }, kNone},
    // Zero is the documented answer where the allocator does not count.
    {"getallocatedblocks", [](const Args&) { return make_int(0); }, kNone},
    of_one("__getattr__", get_late_attribute),
    {"__eml_complete__", make_late_attributes, kNone},
};

Status populate(Module* module) {
  audit_hooks() = make_list();
  dlopen_flags = RTLD_NOW;
  for (const MethodDef& function : frame_sys_functions())
    add_to_module(module, function.name, make_builtin(function, "sys"));
  for (const char* hook : {"displayhook", "excepthook", "unraisablehook", "breakpointhook"})
    add_to_module(module, join_pieces({"__", hook, "__"}), module_value(module, intern(hook)));
  EML_TRY(add_sys_facts(module));
  return add_standard_streams(module);
}

}  // namespace

extern constinit const ModuleDef sys_module{"sys", kFunctions, populate};

}  // namespace eml::rt
