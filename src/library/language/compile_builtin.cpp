// The builtin `compile`: from text or a tree, to a tree or code.
#include "library/language/compile_builtin.h"

#include "library/interpreter/settings.h"
#include "library/language/ast_export.h"
#include "library/language/ast_import.h"
#include "library/language/compile_flags.h"
#include "runtime/bytes/buffer.h"
#include "runtime/codecs/codecs.h"
#include "runtime/core/prelude.h"
#include "vm/compiler/source.h"

namespace eml::rt {
namespace {

struct Mode {
  std::string_view name;
  ast::Class form;
  Goal goal;
  vm::CompileMode compiled;
};

constexpr Mode kModes[] = {
    {"exec", ast::Class::Module, Goal::Statements, vm::CompileMode::Module},
    {"eval", ast::Class::Expression, Goal::Expression, vm::CompileMode::Expression},
    {"single", ast::Class::Interactive, Goal::Statements, vm::CompileMode::Single},
    {"func_type", ast::Class::FunctionType, Goal::Signature, vm::CompileMode::Module},
};

Result<const Mode*> find_mode(Value name, bool wants_tree) {
  if (!name.is<Str>()) return raise_bad_argument("compile", "argument 'mode'", "str", name);
  if (name.as<Str>()->bytes().find('\0') != std::string_view::npos)
    return raise(value_error, {"embedded null character"});
  for (const Mode& mode : kModes) {
    if (mode.name != name.as<Str>()->bytes()) continue;
    if (mode.goal != Goal::Signature || wants_tree) return &mode;
    return raise(value_error, {"compile() mode 'func_type' requires flag PyCF_ONLY_AST"});
  }
  return raise(value_error,
               {"compile() mode must be 'exec', 'eval'", wants_tree ? ", 'single' or 'func_type'" : " or 'single'"});
}

Result<std::string> filename_of(Value given) {
  Ref path = given;
  if (!given.is<Str>() && !given.is<Bytes>()) {
    const Ref method = EML_TRY(find_special(given, EML_NAME("__fspath__")));
    if (!method->is_exhausted()) path = EML_TRY(call(method, {}));
  }
  if (path->is<Bytes>()) path = EML_TRY(call(&str_type, {path, EML_NAME("utf-8"), EML_NAME("surrogateescape")}));
  if (!path->is<Str>()) return raise(type_error, {"expected str, bytes or os.PathLike object, not ", type_name(path)});
  std::string name = to_utf8(path.as<Str>());
  if (name.find('\0') != std::string::npos) return raise(value_error, {"embedded null character"});
  return name;
}

Result<int64_t> integer_or(Value value, int64_t fallback) {
  if (value.is_absent()) return fallback;
  const int64_t number = EML_TRY(to_offset(value, nullptr));
  if (number > INT32_MAX || number < INT32_MIN)
    return raise(overflow_error, {"Python int too large to convert to C int"});
  return number;
}

}  // namespace

Result<std::string> source_text(Value source, std::string_view filename, std::string_view function,
                                std::string_view kinds) {
  if (source.is<Str>()) {
    if (source.as<Str>()->is_ascii()) return std::string(source.as<Str>()->bytes());
    return std::string(EML_TRY(call_method(&str_type, EML_NAME("encode"), {source})).as<Bytes>()->bytes());
  }
  if (!has_buffer(source)) return raise(type_error, {function, "() arg 1 must be a ", kinds, " object"});
  return decode_source(EML_TRY(Buffer::read(source)).bytes(), filename);
}

Ref builtin_compile(const Args& arguments) {
  constexpr int64_t kKnownFlags = kFutureFlags | kNestedScopes | kDontImplyDedent | kOnlyTree | kTypeComments |
                                  kAllowTopLevelAwait | kAllowIncompleteInput | kOptimizeTree;
  const auto [source, path, mode_name, given_flags, dont_inherit, given_level, version] =
      EML_TRY(parse_arguments(arguments, {"compile", 3, 6},
                              {"source", "filename", "mode", "flags", "dont_inherit", "optimize", "_feature_version"}));
  std::string filename = EML_TRY(filename_of(path));
  const int64_t flags = EML_TRY(integer_or(given_flags, 0));
  const bool inherits = !EML_TRY(optional_flag(dont_inherit));
  int64_t level = EML_TRY(integer_or(given_level, -1));
  const int64_t minor_version = EML_TRY(integer_or(version, -1));
  if ((flags & ~kKnownFlags) != 0) return raise(value_error, {"compile(): unrecognised flags"});
  if (level < -1 || level > 2) return raise(value_error, {"compile(): invalid optimize value"});
  if (level == -1) level = interpreter_settings().optimize;
  const Mode& mode = *EML_TRY(find_mode(mode_name, (flags & kOnlyTree) != 0));

  std::unique_ptr<Program> program;
  if (ast::is_node(source)) {
    program = EML_TRY(ast::import_tree(source, mode.form, std::move(filename)));
    if ((flags & kOnlyTree) != 0) return source;
  } else {
    program = EML_TRY(
        vm::read_python(Source(filename, EML_TRY(source_text(source, filename, "compile", "string, bytes or AST"))),
                        {.goal = mode.goal,
                         .is_interactive = mode.compiled == vm::CompileMode::Single,
                         .may_be_incomplete = (flags & kAllowIncompleteInput) != 0,
                         .implies_dedent = (flags & kDontImplyDedent) == 0,
                         .minor_version = (flags & kOnlyTree) != 0 ? static_cast<int>(minor_version) : -1}));
  }
  if ((flags & kOnlyTree) != 0) {
    return ast::export_tree(
        *program, {mode.form, (flags & kTypeComments) != 0, (flags & kOptimizeTree) != 0, static_cast<int>(level)});
  }
  return vm::compile_tree(*program, {.mode = mode.compiled,
                                     .optimize = static_cast<int>(level),
                                     .future_flags = static_cast<uint32_t>(flags & kFutureFlags) |
                                                     (inherits ? vm::current_future_flags() : 0),
                                     .allows_await = (flags & kAllowTopLevelAwait) != 0});
}

}  // namespace eml::rt
