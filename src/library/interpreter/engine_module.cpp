// `_eml`: what our own modules in embedded/modules need of the engine. And `_suggestions`, which `traceback` uses.
#include "library/interpreter/sys_facts.h"
#include "library/library.h"
#include "runtime/bytes/buffer.h"
#include "translate/expand.h"
#include "vm/execution.h"
#include "vm/import/loading.h"
#include "vm/import/module_code.h"

namespace eml::rt {
namespace {

Result<std::string> path_argument(Value path) {
  if (!path.is<Str>()) return raise(type_error, {"a path must be str, not ", type_name(path)});
  return vm::path_from_str(path.as<Str>());
}

const vm::ModuleFinder& finder() { return vm::imports().options.finder; }

Ref find_and_load(const Args& arguments) {
  if (!arguments[0].is<Str>()) return raise(type_error, {"module name must be str, not ", type_name(arguments[0])});
  return vm::find_and_load(arguments[0].as<Str>());
}

Ref load_code(const Args& arguments) { return vm::load_module_code(EML_TRY(path_argument(arguments[0]))); }

Ref compile_module(const Args& arguments) {
  const std::string path = EML_TRY(path_argument(arguments[1]));
  if (arguments[0].is<Str>()) return vm::compile_module_source(path, to_utf8(arguments[0].as<Str>()));
  return vm::compile_module_source(path, EML_TRY(Buffer::read(arguments[0])).bytes());
}

Ref execute_module(const Args& arguments) {
  return none_after(vm::execute_module(arguments[0], EML_TRY(path_argument(arguments[1]))));
}

// Bytes, or None if the binary has no such file.
Ref read_library_file(const Args& arguments) {
  const std::string path = EML_TRY(path_argument(arguments[0]));
  const auto inner = vm::path_in_library(path);
  const auto file = inner ? finder().library.find(*inner) : std::nullopt;
  return file ? make_bytes(file->contents) : none();
}

// A list of names, which is empty if the binary has no such folder.
Ref list_library_folder(const Args& arguments) {
  const std::string path = EML_TRY(path_argument(arguments[0]));
  Ref names = make_list();
  if (const auto inner = vm::path_in_library(path)) {
    for (const std::string_view name : finder().library.list_folder(*inner))
      list_append(names.as<List>(), make_str(name));
  }
  return names;
}

// The text of a program that the engine has read, or None.
Ref program_text(const Args& arguments) {
  const std::string* text = vm::imports().options.context->source_text(EML_TRY(path_argument(arguments[0])));
  return text != nullptr ? vm::path_to_str(*text) : none();
}

Ref flags_without_site(const Args& /*arguments*/) {
  InterpreterSettings settings = interpreter_settings();
  settings.no_site = true;
  return make_sys_flags(settings);
}

// Compiled code calls this first if it uses @temporal_loop, where its translation has the runtime's text.
Ref define_temporal_runtime(const Args& /*arguments*/) {
  const Ref code = EML_TRY(
      vm::compile_source(Source("<eml>", std::string(temporal_runtime())), Dialect::Python, {.counts_steps = false}));
  return vm::evaluate_code(code, vm::current_globals());
}

Ref renaming_advice(const Args& arguments) {
  return make_str(EML_TRY(vm::renaming_advice(arguments[0], arguments[1])));
}

Ref stop_at_gap(const Args& arguments) { return raise_gap({EML_TRY(str_of(arguments[0])).as<Str>()}); }

constexpr MethodDef kEngineFunctions[] = {
    of_two("find_and_load", find_and_load),
    of_one("load_code", load_code),
    of_two("compile_module", compile_module),
    of_two("execute_module", execute_module),
    of_one("read_library_file", read_library_file),
    of_one("list_library_folder", list_library_folder),
    of_one("program_text", program_text),
    {"flags_without_site", flags_without_site, Convention::NoArguments},
    {"define_temporal_runtime", define_temporal_runtime, Convention::NoArguments},
    of_two("renaming_advice", renaming_advice),
    of_one("gap", stop_at_gap),
};

Ref generate_suggestions(const Args& arguments) {
  if (!arguments[1].is<Str>()) return raise_bad_argument("_generate_suggestions", "argument 2", "str", arguments[1]);
  if (!arguments[0].is_exactly<List>()) return raise(type_error, {"candidates must be a list"});
  std::vector<std::string> texts;
  for (const Value candidate : arguments[0].as<List>()->span()) {
    if (!candidate.is<Str>()) return raise(type_error, {"all elements in 'candidates' must be strings"});
    texts.push_back(to_utf8(candidate.as<Str>()));
  }
  const std::vector<std::string_view> candidates(texts.begin(), texts.end());
  const std::string_view closest = closest_name(to_utf8(arguments[1].as<Str>()), candidates);
  return closest.empty() ? none() : make_str(closest);
}

constexpr MethodDef kSuggestionFunctions[] = {of_two("_generate_suggestions", generate_suggestions)};

}  // namespace

extern constinit const ModuleDef engine_module{"_eml", kEngineFunctions};
extern constinit const ModuleDef suggestions_module{"_suggestions", kSuggestionFunctions};

}  // namespace eml::rt
