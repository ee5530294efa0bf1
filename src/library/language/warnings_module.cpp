// _warnings: decides what becomes of a warning. Until a program imports `warnings`, it also shows them.
#include <optional>

#include "base/failure.h"
#include "base/files.h"
#include "base/source.h"
#include "base/text.h"
#include "library/host.h"
#include "library/library.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"
#include "vm/execution.h"

namespace eml::rt {
namespace {

// The last values seen, since a program may replace or delete the attributes of `warnings`.
struct Settings {
  Ref run;  // the `sys.modules` of the run that they belong to
  Ref filters;
  Ref once_registry;
  Ref default_action;
  Ref context;  // a ContextVar
  Ref lock;
  int64_t version = 0;
};

Settings& settings() {
  static auto* const only = new Settings;
  return *only;
}

struct Warning {
  Ref message;  // its text, or an instance
  Ref category;
  Ref filename;
  int64_t line = 0;
  Ref module;  // empty to take it from the file's name
  Ref registry;
  Ref source;
  Ref source_line;
};

Type& warning_type() { return *find_exception_type("Warning"); }

// The `warnings` module, or Value::exhausted() if nothing has imported it.
Ref loaded_library() {
  const Ref modules = EML_TRY(import_attribute("sys", "modules"));
  const DictEntry* entry = modules->is<Dict>() ? dict_find_str(modules.as<Dict>(), EML_NAME("warnings")) : nullptr;
  return entry != nullptr ? entry->value : Value::exhausted();
}

Ref library_attribute(Str* name) {
  const Ref library = EML_TRY(loaded_library());
  return library->is_exhausted() ? library : find_attribute(library, name);
}

Ref refreshed(Ref& setting, Str* name, const Type& type, std::string_view complaint) {
  Ref value = EML_TRY(library_attribute(name));
  if (value->is_exhausted()) return setting;
  if (is_instance(value, type)) return setting = std::move(value);
  if (&type == &list_type) return raise(value_error, {complaint});
  return raise(type_error, {complaint, ", not '", type_name(value), "'"});
}

Ref current_filters() {
  const Ref context = EML_TRY(call_method(settings().context, EML_NAME("get"), {Value::none()}));
  if (context->is_none()) {
    return refreshed(settings().filters, EML_NAME("filters"), list_type, "_warnings.filters must be a list");
  }
  const Ref filters = EML_TRY(get_attribute(context, EML_NAME("_filters")));
  return filters->is<List>() ? filters : raise(value_error, {"_filters of warnings._warnings_context must be a list"});
}

// A pattern is None, plain text or a regular expression.
Result<bool> matches(Value pattern, Value text) {
  if (pattern.is_none()) return true;
  if (pattern.is_exactly<Str>()) return same_or_equal(pattern, text);
  return is_truthy(EML_TRY(call_method(pattern, EML_NAME("match"), {text})));
}

// The filter that applies, or None.
Ref find_filter(const Warning& warning, Value text) {
  const Ref filters = EML_TRY(current_filters());
  for (size_t i = 0; i < filters.as<List>()->size; ++i) {
    Ref filter = filters.as<List>()->items[i];
    if (!filter->is<Tuple>() || filter.as<Tuple>()->size != 5) {
      return raise(value_error, {"_warnings.filters item ", i, " isn't a 5-tuple"});
    }
    const Value* parts = filter.as<Tuple>()->items();
    if (!parts[0].is<Str>()) return raise(type_error, {"action must be a string, not '", type_name(parts[0]), "'"});
    const bool has_text = EML_TRY(matches(parts[1], text));
    const bool has_module = EML_TRY(matches(parts[3], warning.module));
    const bool has_category = EML_TRY(issubclass(warning.category, parts[2]));
    const int64_t line = EML_TRY(to_int64(parts[4]));
    if (has_text && has_module && has_category && (line == 0 || line == warning.line)) return filter;
  }
  return none();
}

// A registry forgets what it holds when the filters change.
Result<bool> is_registered(Value registry, Value key, bool registers) {
  auto* dict = registry.as<Dict>();
  const DictEntry* version = dict_find_str(dict, EML_NAME("version"));
  if (version == nullptr || version->value != Value::small(settings().version)) {
    dict_clear(dict);
    dict_set_str(dict, EML_NAME("version"), Value::small(settings().version));
  } else if (const DictEntry* entry = EML_TRY(dict_find(dict, key))) {
    if (EML_TRY(is_truthy(Ref(entry->value)))) return true;
  }
  if (registers) EML_TRY(dict_set(dict, key, Value::boolean(true)));
  return false;
}

std::optional<std::string> line_of_file(const Str* path, int64_t line) {
  if (!host().has_files || line < 1 || line > UINT32_MAX) return std::nullopt;
  try {
    const Source source("", read_file(to_utf8(path)));
    if (line > source.line_count()) return std::nullopt;
    return std::string(trim(source.line_text(static_cast<uint32_t>(line))));
  } catch (const eml::Failure&) {
    return std::nullopt;
  }
}

Status write_warning(const Warning& warning, Value text) {
  const Ref name = EML_TRY(str_of(EML_TRY(get_attribute(warning.category, EML_NAME("__name__")))));
  std::string report = join_pieces({warning.filename.as<Str>(), ":", warning.line, ": ", name.as<Str>(), ": ",
                                    EML_TRY(str_of(text)).as<Str>(), "\n"});
  const std::optional<std::string> line = warning.source_line
                                              ? std::string(trim(to_utf8(warning.source_line.as<Str>())))
                                              : line_of_file(warning.filename.as<Str>(), warning.line);
  if (line) report += "  " + *line + "\n";
  const Ref decoded = EML_TRY(call(&str_type, {make_bytes(report), EML_NAME("utf-8"), EML_NAME("replace")}));
  EML_TRY(call_method(EML_TRY(import_attribute("sys", "stderr")), EML_NAME("write"), {decoded}));
  return Ok{};
}

Status show(const Warning& warning, Value instance, Value text) {
  const Ref function = EML_TRY(library_attribute(EML_NAME("_showwarnmsg")));
  if (function->is_exhausted()) {
    // A warning that cannot be written is lost, and is no error.
    return write_warning(warning, text).ok() || catch_exception(exception_type) ? Status(Ok{}) : Failure{};
  }
  if (type_of(function)->spec.call == nullptr) {
    return raise(type_error, {"warnings._showwarnmsg() must be set to a callable"});
  }
  const Ref record = EML_TRY(library_attribute(EML_NAME("WarningMessage")));
  if (record->is_exhausted()) return raise(runtime_error, {"unable to get warnings.WarningMessage"});
  const Ref message = EML_TRY(call(record, {instance, warning.category, warning.filename, make_int(warning.line),
                                            Value::none(), Value::none(), or_none(warning.source)}));
  EML_TRY(call(function, {message}));
  return Ok{};
}

Ref module_named_after(Str* filename) {
  const std::string name = to_utf8(filename);
  if (name.empty()) return EML_NAME("<unknown>");
  return name.ends_with(".py") ? str_substring(filename, 0, filename->length - 3) : Ref(filename);
}

// Notes a warning that is shown only the first time, and tells whether this is a later one.
Result<bool> is_repeat(const Warning& warning, Value text, Value key, Value action, Value filter) {
  const std::string_view word = action.as<Str>()->bytes();
  if (warning.registry) EML_TRY(dict_set(warning.registry.as<Dict>(), key, Value::boolean(true)));
  if (word == "default") return false;
  if (word == "once") {
    const Ref registry = warning.registry ? warning.registry
                                          : EML_TRY(refreshed(settings().once_registry, EML_NAME("onceregistry"),
                                                              dict_type, "_warnings.onceregistry must be a dict"));
    return is_registered(registry, make_tuple({text, warning.category}), true);
  }
  if (word == "module") {
    if (!warning.registry) return false;
    return is_registered(warning.registry, make_tuple({text, warning.category}), true);
  }
  return raise(runtime_error, {"Unrecognized action (", EML_TRY(repr_of(action)).as<Str>(), ") in warnings.filters:\n ",
                               EML_TRY(repr_of(filter)).as<Str>()});
}

Status issue(Warning warning) {
  if (warning.module->is_none()) return Ok{};
  if (warning.registry->is_none()) warning.registry = Ref();
  if (warning.registry && !warning.registry->is<Dict>())
    return raise(type_error, {"'registry' must be a dict or None"});
  if (!warning.module) warning.module = module_named_after(warning.filename.as<Str>());
  const bool is_made = is_instance(warning.message, warning_type());
  const Ref text = is_made ? EML_TRY(str_of(warning.message)) : warning.message;
  const Ref instance = is_made ? warning.message : EML_TRY(call(warning.category, {text}));
  if (is_made) warning.category = type_of(instance);
  const Ref key = make_tuple({text, warning.category, make_int(warning.line)});
  if (warning.registry && EML_TRY(is_registered(warning.registry, key, false))) return Ok{};

  const Ref filter = EML_TRY(find_filter(warning, text));
  const Ref action = !filter->is_none() ? Ref(filter.as<Tuple>()->items()[0])
                                        : EML_TRY(refreshed(settings().default_action, EML_NAME("defaultaction"),
                                                            str_type, "_warnings.defaultaction must be a string"));
  const std::string_view word = action.as<Str>()->bytes();
  if (word == "ignore") return Ok{};
  if (word == "error") return raise_instance(EML_TRY(exception_from(instance, "exceptions")));
  if (word != "always" && word != "all" && EML_TRY(is_repeat(warning, text, key, action, filter))) return Ok{};
  return show(warning, instance, text);
}

bool is_import_machinery(const vm::CallerPlace& place) {
  if (place.globals.is_absent()) return false;
  return str_contains(place.filename.as<Str>(), EML_NAME("importlib")) &&
         str_contains(place.filename.as<Str>(), EML_NAME("_bootstrap"));
}

bool is_skipped(const vm::CallerPlace& place, std::span<const Value> prefixes) {
  if (place.globals.is_absent()) return false;
  for (const Value prefix : prefixes) {
    if (to_utf8(place.filename.as<Str>()).starts_with(to_utf8(prefix.as<Str>()))) return true;
  }
  return is_import_machinery(place);
}

vm::CallerPlace find_culprit(int64_t level, std::span<const Value> prefixes) {
  vm::CallerPlace place = vm::caller_place(0);
  if (level > 1 && is_import_machinery(place)) return vm::caller_place(level - 1);
  for (int64_t depth = 0; level > 1 && !place.globals.is_absent();) {
    place = vm::caller_place(++depth);
    if (!is_skipped(place, prefixes)) --level;
  }
  return place;
}

Status locate(Warning& warning, const vm::CallerPlace& place) {
  const bool is_outside = place.globals.is_absent();
  warning.filename = is_outside ? EML_NAME("<sys>") : place.filename;
  warning.line = place.line;
  const Ref globals = is_outside ? EML_TRY(import_attribute("sys", "__dict__")) : Ref(place.globals);
  const DictEntry* name = dict_find_str(globals.as<Dict>(), EML_NAME("__name__"));
  const bool has_name = name != nullptr && (name->value.is_none() || name->value.is<Str>());
  warning.module = has_name ? name->value : EML_NAME("<string>");
  if (const DictEntry* registry = dict_find_str(globals.as<Dict>(), EML_NAME("__warningregistry__"))) {
    warning.registry = registry->value;
    return Ok{};
  }
  warning.registry = make_dict();
  return dict_set(globals.as<Dict>(), EML_NAME("__warningregistry__"), warning.registry);
}

Ref category_for(Value message, Value category) {
  if (is_instance(message, warning_type())) return type_of(message);
  if (is_absent_or_none(category)) return find_exception_type("UserWarning");
  if (category.is<Type>() && is_subtype(category.as<Type>(), &warning_type())) return category;
  return raise(type_error, {"category must be a Warning subclass, not '", type_name(category), "'"});
}

Ref warn_from_caller(const Args& arguments) {
  const auto [message, category, stack_level, source, skipped] = EML_TRY(parse_arguments(
      arguments, {"warn", 1, 4}, {"message", "category", "stacklevel", "source", "skip_file_prefixes"}));
  int64_t level = stack_level.is_absent() ? 1 : EML_TRY(to_int64(stack_level));
  if (!skipped.is_absent() && !skipped.is<Tuple>()) {
    return raise_bad_argument("warn", "argument 'skip_file_prefixes'", "tuple", skipped);
  }
  Warning warning{.message = message, .category = EML_TRY(category_for(message, category)), .source = source};
  const std::span<const Value> prefixes = skipped.is_absent() ? std::span<const Value>() : skipped.as<Tuple>()->span();
  for (const Value prefix : prefixes) {
    if (!prefix.is<Str>()) return raise(type_error, {"Found non-str '", type_name(prefix), "' in skip_file_prefixes."});
    level = std::max<int64_t>(level, 2);
  }
  EML_TRY(locate(warning, find_culprit(level, prefixes)));
  return none_after(issue(std::move(warning)));
}

// Asks the loader of the module that has these globals for a line of its source.
Status find_source_line(Warning& warning, Dict* globals) {
  const DictEntry* loader = dict_find_str(globals, EML_NAME("__loader__"));
  const DictEntry* name = dict_find_str(globals, EML_NAME("__name__"));
  if (loader == nullptr || name == nullptr) return Ok{};
  const Ref module_name = name->value;
  const Ref get_source = EML_TRY(find_attribute(Ref(loader->value), EML_NAME("get_source")));
  const Ref source = get_source->is_exhausted() ? none() : EML_TRY(call(get_source, {module_name}));
  if (source->is_none()) return Ok{};
  const Ref lines = EML_TRY(call_method(&str_type, EML_NAME("splitlines"), {source}));
  if (warning.line < 1 || warning.line > lines.as<List>()->size) return raise(index_error, {"list index out of range"});
  warning.source_line = lines.as<List>()->items[warning.line - 1];
  return Ok{};
}

Ref warn_explicit(const Args& arguments) {
  const auto [message, category, filename, line, module, registry, globals, source] = EML_TRY(
      parse_arguments(arguments, {"warn_explicit", 4},
                      {"message", "category", "filename", "lineno", "module", "registry", "module_globals", "source"}));
  if (!filename.is<Str>()) return raise_bad_argument("warn_explicit", "argument 'filename'", "str", filename);
  Warning warning{message, category, filename, EML_TRY(to_int64(line)), module, registry, source};
  if (!is_absent_or_none(globals)) {
    if (!globals.is<Dict>())
      return raise(type_error, {"module_globals must be a dict, not '", type_name(globals), "'"});
    EML_TRY(find_source_line(warning, globals.as<Dict>()));
  }
  return none_after(issue(std::move(warning)));
}

Ref use_lock(Str* method) {
  if (!settings().lock) settings().lock = EML_TRY(call(EML_TRY(import_attribute("_thread", "RLock")), {}));
  EML_TRY(call_method(settings().lock, method, {}));
  return none();
}

Ref note_new_filters(const Args& /*arguments*/) {
  ++settings().version;
  return none();
}

Ref default_filters() {
  const auto filter = [](std::string_view action, std::string_view category, Value module) {
    return make_tuple({intern(action), Value::none(), find_exception_type(category), module, Value::small(0)});
  };
  Ref filters = make_list();
  list_append(filters.as<List>(), filter("default", "DeprecationWarning", intern("__main__")));
  for (const char* category : {"DeprecationWarning", "PendingDeprecationWarning", "ImportWarning", "ResourceWarning"}) {
    list_append(filters.as<List>(), filter("ignore", category, Value::none()));
  }
  return filters;
}

// The settings belong to the run, so a second import in it finds them as they were.
Status populate(Module* module) {
  const Ref modules = EML_TRY(import_attribute("sys", "modules"));
  Settings& current = settings();
  if (current.run.get() != modules.get()) {
    const Ref context_variable = EML_TRY(import_attribute("_contextvars", "ContextVar"));
    const Ref context = EML_TRY(call(context_variable, {intern("_warnings_context")}));
    current = {modules, default_filters(), make_dict(), intern("default"), context};
  }
  add_to_module(module, "filters", current.filters);
  add_to_module(module, "_onceregistry", current.once_registry);
  add_to_module(module, "_defaultaction", current.default_action);
  add_to_module(module, "_warnings_context", current.context);
  return Ok{};
}

constexpr MethodDef kFunctions[] = {
    {"warn", warn_from_caller},
    {"warn_explicit", warn_explicit},
    {"_acquire_lock", [](const Args& /*arguments*/) { return use_lock(EML_NAME("acquire")); }, Convention::NoArguments},
    {"_release_lock", [](const Args& /*arguments*/) { return use_lock(EML_NAME("release")); }, Convention::NoArguments},
    {"_filters_mutated_lock_held", note_new_filters, Convention::NoArguments},
};

}  // namespace

extern constinit const ModuleDef warnings_module{"_warnings", kFunctions, populate};

}  // namespace eml::rt
