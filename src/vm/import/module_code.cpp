#include "vm/import/module_code.h"

#include <cerrno>

#include "analysis/syntax_warnings.h"
#include "base/files.h"
#include "base/storage/disk_cache.h"
#include "base/storage/mount.h"
#include "runtime/codecs/codecs.h"
#include "vm/bytecode/code.h"
#include "vm/compiler/source.h"
#include "vm/execution.h"
#include "vm/import/import_state.h"

namespace eml::vm {
namespace {

// Less than this compiles as quickly as its entry could be read.
constexpr size_t kLeastCachedBytes = 1024;

CompileOptions options_for(const std::string& path) {
  const ImportOptions& options = imports().options;
  const auto inner = path_in_library(path);
  if (!inner) return {.optimize = options.optimize, .is_observed = options.context->is_own_file(path)};
  // Our modules in EML stand for CPython's C, and CPython too keeps importlib's frames out of sight.
  return {.optimize = options.optimize,
          .counts_steps = false,
          .is_hidden = inner->ends_with(".eml") || inner->starts_with("importlib/_bootstrap")};
}

std::string name_for(const std::string& path) {
  return path_in_library(path) ? path : imports().options.context->shown_name(path);
}

struct Compiled {
  Ref code;
  bool has_warned = false;
};

// Python's users never see the SyntaxWarnings of packages, which are compiled as they are installed.
Result<Compiled> compile_text(const std::string& path, std::string_view source, const CompileOptions& options) {
  if (path.ends_with(".eml"))
    return Compiled{EML_TRY(compile_source(Source(name_for(path), std::string(source)), Dialect::Eml, options))};
  const bool warns = options.is_observed;
  const auto program = EML_TRY(read_python(Source(name_for(path), EML_TRY(rt::decode_source(source, name_for(path)))),
                                           {.gives_warnings = warns}));
  Ref code = EML_TRY(compile_tree(*program, options, warns));
  return Compiled{std::move(code), warns && (!spelling_warnings(program->source, program->layout).empty() ||
                                             !meaning_warnings(program->module).empty())};
}

Ref compile_through_cache(const std::string& path, std::string_view source) {
  const CompileOptions options = options_for(path);
  if (!imports().options.finder.has_files || is_instrumented(options) || source.size() < kLeastCachedBytes)
    return EML_TRY(compile_text(path, source, options)).code;
  const CacheEntry entry("code", rt::join_pieces({compiler_id(), options.is_observed, options.optimize, path}),
                         hash_content(source, hash_content(compiler_id())));
  if (const auto cached = entry.read()) {
    const Ref owner = rt::make_bytes(*cached);
    return deserialize_code(owner.as<rt::Bytes>()->bytes(), owner, path_to_str(name_for(path)));
  }
  const Compiled compiled = EML_TRY(compile_text(path, source, options));
  if (!compiled.has_warned) entry.write(serialize_code(compiled.code));
  return compiled.code;
}

}  // namespace

Ref load_module_code(const std::string& path) {
  const ImportOptions& options = imports().options;
  if (const auto inner = path_in_library(path)) {
    const auto file = options.finder.library.find(*inner);
    if (!file) return rt::raise_os_error(ENOENT, path_to_str(path));
    if (!file->code.empty() && options.optimize == 0) return deserialize_code(file->code, Value::absent());
    return compile_through_cache(path, file->contents);
  }
  if (!options.finder.may_read(path)) return rt::raise_os_error(EACCES, path_to_str(path));
  if (const auto file = mounted_folder().find_file(path); file && !file->code.empty() && options.optimize == 0)
    return deserialize_code(file->code, Value::absent());
  const auto source = read_regular_file(path);
  const int error = errno;
  return source ? compile_through_cache(path, *source) : rt::raise_os_error(error, path_to_str(path));
}

Ref compile_module_source(const std::string& path, std::string_view source) {
  return EML_TRY(compile_text(path, source, options_for(path))).code;
}

void set_filename(Value code, Value filename) {
  need_body(code.as<Code>());
  code.as<Code>()->filename = filename;
  for (const Ref& child : code.as<Code>()->children) set_filename(child, filename);
}

std::optional<std::string> read_module_source(const std::string& filename) {
  const ImportOptions& options = imports().options;
  if (filename == "<string>") return std::nullopt;  // any code may have this name
  if (const std::string* text = options.context->source_text(filename)) return *text;
  return options.finder.may_read(filename) ? read_regular_file(filename) : std::nullopt;
}

}  // namespace eml::vm
