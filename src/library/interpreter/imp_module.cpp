// `_imp`, which importlib builds on. No module is frozen, and none that is compiled for CPython can be loaded.
#include "base/storage/content_hash.h"
#include "library/library.h"
#include "runtime/bytes/buffer.h"
#include "vm/import/gaps.h"
#include "vm/import/loading.h"
#include "vm/import/locks.h"
#include "vm/import/module_code.h"

namespace eml::rt {
namespace {

Result<Str*> name_argument(const Args& arguments, std::string_view function) {
  if (!arguments[0].is<Str>()) return raise_bad_argument(function, "argument", "str", arguments[0]);
  return arguments[0].as<Str>();
}

Ref name_in(Value holder, Str* attribute) {
  Ref name = EML_TRY(get_attribute(holder, attribute));
  return name->is<Str>() ? std::move(name) : raise(type_error, {"name must be string, not ", type_name(name)});
}

Ref acquire_lock(const Args& /*arguments*/) {
  EML_TRY(vm::acquire_import_lock(vm::kGlobalImportLock));
  return none();
}

Ref release_lock(const Args& /*arguments*/) {
  return vm::release_import_lock(vm::kGlobalImportLock) ? none()
                                                        : raise(runtime_error, {"not holding the import lock"});
}

Ref is_builtin(const Args& arguments) {
  const std::string name = to_utf8(EML_TRY(name_argument(arguments, "is_builtin")));
  // These two cannot be made again.
  return make_int(name == "sys" || name == "builtins" ? -1 : find_native_module(name) != nullptr);
}

Ref create_builtin(const Args& arguments) {
  const Ref name = EML_TRY(name_in(arguments[0], EML_NAME("name")));
  const std::string text = to_utf8(name.as<Str>());
  if (text == "sys" || text == "builtins") return text == "sys" ? vm::imports().sys : vm::imports().builtins;
  if (find_native_module(text) == nullptr) return none();
  Ref module = make_module(name.as<Str>());
  EML_TRY(vm::fill_native_module(module.as<Module>(), name.as<Str>()));
  return module;
}

// A module is whole once it is created.
Ref execute_nothing(const Args& /*arguments*/) { return make_int(0); }

Ref create_dynamic(const Args& arguments) {
  const Ref name = EML_TRY(name_in(arguments[0], EML_NAME("name")));
  vm::decline_extension(name.as<Str>(), EML_TRY(get_attribute(arguments[0], EML_NAME("origin"))));
  return vm::judge_failed_import();
}

Ref extension_suffixes(const Args& /*arguments*/) {
#ifdef __aarch64__
  const Value suffixes[] = {EML_NAME(".cpython-314-aarch64-linux-gnu.so"), EML_NAME(".abi3.so"), EML_NAME(".so")};
#else
  const Value suffixes[] = {EML_NAME(".cpython-314-x86_64-linux-gnu.so"), EML_NAME(".abi3.so"), EML_NAME(".so")};
#endif
  return make_list(suffixes);
}

Ref is_frozen(const Args& arguments) {
  EML_TRY(name_argument(arguments, "is_frozen"));
  return make_bool(false);
}

Ref refuse_frozen(const Args& arguments) {
  Str* name = EML_TRY(name_argument(arguments, "get_frozen_object"));
  return vm::raise_import_error(import_error, name, {}, {"No such frozen object named '", name, "'"});
}

Ref answer_none(const Args& /*arguments*/) { return none(); }

Ref fix_filename(const Args& arguments) {
  if (!arguments[0].has_kind(Kind::Code))
    return raise_bad_argument("_fix_co_filename", "argument 1", "code", arguments[0]);
  if (!arguments[1].is<Str>()) return raise_bad_argument("_fix_co_filename", "argument 2", "str", arguments[1]);
  vm::set_filename(arguments[0], arguments[1]);
  return none();
}

Ref source_hash(const Args& arguments) {
  const auto [key, source] = EML_TRY(parse_arguments(arguments, {"source_hash", 2}, {"key", "source"}));
  const ContentHash seed{.low = static_cast<uint64_t>(EML_TRY(to_int64(key)))};
  return make_bytes(hash_content(EML_TRY(Buffer::read(source)).bytes(), seed).bytes().substr(0, 8));
}

constexpr auto kNone = Convention::NoArguments;

constexpr MethodDef kFunctions[] = {
    {"acquire_lock", acquire_lock, kNone},
    {"release_lock", release_lock, kNone},
    {"lock_held", [](const Args&) { return make_bool(vm::is_import_lock_held(vm::kGlobalImportLock)); }, kNone},
    of_one("is_builtin", is_builtin),
    of_one("create_builtin", create_builtin),
    of_one("exec_builtin", execute_nothing),
    {"create_dynamic", create_dynamic, Convention::Positional, 1, 2},
    of_one("exec_dynamic", execute_nothing),
    {"extension_suffixes", extension_suffixes, kNone},
    of_one("is_frozen", is_frozen),
    {"find_frozen", answer_none},
    of_one("init_frozen", answer_none),
    {"get_frozen_object", refuse_frozen, Convention::Positional, 1, 2},
    of_one("is_frozen_package", refuse_frozen),
    {"_frozen_module_names", [](const Args&) { return make_list(); }, kNone},
    of_one("_override_frozen_modules_for_tests", answer_none),
    of_two("_fix_co_filename", fix_filename),
    {"source_hash", source_hash},
};

Status populate(Module* module) {
  add_to_module(module, "check_hash_based_pycs", EML_NAME("default"));
  // Two bytes of our own, above any that CPython uses, and then "\r\n".
  const uint64_t own = (hash_content(vm::compiler_id()).low & 0x7FFF) | 0x8000;
  add_to_module(module, "pyc_magic_number_token", make_int(static_cast<int64_t>(own | 0x0A0D0000)));
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef imp_module{"_imp", kFunctions, populate};

}  // namespace eml::rt
