#include "vm/import/gaps.h"

#include "vm/execution.h"
#include "vm/import/loading.h"
#include "vm/import/standard_modules.h"

namespace eml::vm {
namespace {

constexpr int kLongestChain = 100;

struct Importer {
  std::string package;  // the top-level one
  std::string file;

  bool is_library() const { return path_in_library(file).has_value(); }
  bool is_own() const { return !is_library() && imports().options.context->is_own_file(file); }
};

// The innermost code that is not importing on another's behalf.
Importer current_importer() {
  if (imports().native_modules_under_way != 0) return {"", std::string(kLibraryFolder)};
  for (int64_t depth = 0;; ++depth) {
    const CallerPlace place = caller_place(depth);
    if (place.globals.is_absent()) return {};
    std::string file = rt::to_utf8(place.filename.as<Str>());
    if (path_in_library(file) == "importlib/__init__.py") continue;
    const Value name = value_named(place.globals, EML_NAME("__name__"));
    return {name.is<Str>() ? std::string(top_package(rt::to_utf8(name.as<Str>()))) : "", std::move(file)};
  }
}

rt::Failure raise_module_gap(const std::string& name) {
  rt::take_exception();
  return rt::raise_gap({"module ", name});
}

rt::Failure note_declined(Str* name) {
  imports().declined_error = state.exception;
  imports().declined_module = rt::to_utf8(name);
  return {};
}

// A package may explain the ImportError with another.
bool comes_of_declined_module() {
  Value link = state.exception;
  if (!imports().declined_error || !rt::is_instance(link, rt::import_error)) return false;
  for (int count = 0; link.is<rt::Exception>() && count < kLongestChain; ++count) {
    if (link == imports().declined_error.get()) return true;
    link = link.as<rt::Exception>()->cause ? link.as<rt::Exception>()->cause : link.as<rt::Exception>()->context;
  }
  return false;
}

}  // namespace

rt::Failure raise_missing_module(Str* name) {
  const std::string text = rt::to_utf8(name);
  const std::string_view top = top_package(text);
  const ModuleFinder& finder = imports().options.finder;
  raise_import_error(rt::module_not_found_error, name, {}, {"No module named ", EML_TRY(rt::repr_of(name)).as<Str>()});
  if (top != text || is_dispensable(top)) return {};
  // The look-up of a codec would take their absence for a wrong name.
  if (text == "_multibytecodec" || (text.starts_with("_codecs_") && is_standard_name(text)))
    return raise_module_gap(text);
  if (is_standard_name(top) && finder.find_in_library(top).form == FoundModule::Form::Missing)
    return note_declined(name);
  const Importer importer = current_importer();
  const bool is_optional = is_accelerator_package(top) && !importer.is_own();
  // The library tries for a few modules that no Python 3.14 has, but it also imports what it is told to.
  if (is_optional || (importer.is_library() && text.starts_with('_'))) return {};
  return imports().options.context->does_python_have(text, importer.is_own()) ? raise_module_gap(text) : rt::Failure{};
}

rt::Failure decline_extension(Str* name, Value path) {
  imports().declined_an_extension = true;
  raise_import_error(rt::import_error, name, path,
                     {"module ", name, " is compiled for CPython, and eml cannot load it"});
  return note_declined(name);
}

rt::Failure judge_failed_import() {
  if (!comes_of_declined_module()) return {};
  const std::string declined = imports().declined_module;
  const std::string_view owner = top_package(declined);
  const Importer importer = current_importer();
  if (is_standard_name(owner) ? importer.is_library() : importer.package == owner) return {};
  if (!is_accelerator_package(owner) || importer.is_own()) return raise_module_gap(std::string(owner));
  imports().declined_error = {};
  return {};
}

void judge_uncaught_exception() {
  if (comes_of_declined_module()) raise_module_gap(imports().declined_module);
}

bool has_declined_an_extension() { return imports().declined_an_extension; }

}  // namespace eml::vm
