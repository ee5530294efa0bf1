#include "library/io/standard_streams.h"
#include "library/io/stream.h"
#include "library/system/locales.h"
#include "library/system/system_call.h"

namespace eml::rt {
namespace {

Ref open_code(const Args& arguments) {
  const auto [path] = EML_TRY(parse_arguments(arguments, {"open_code", 1}, {"path"}));
  if (!path.is<Str>()) return raise_bad_argument("open_code", "argument 'path'", "str", path);
  const Value options[] = {path, EML_NAME("rb")};
  return builtin_open({options, std::size(options)});
}

Ref text_encoding(const Args& arguments) {
  const int stack_level = EML_TRY(to_c<int>(arguments.optional(1), 2));
  if (!arguments[0].is_none()) return arguments[0];
  EML_TRY(note_default_encoding(stack_level));
  return is_utf8_mode() ? EML_NAME("utf-8") : EML_NAME("locale");
}

constexpr MethodDef kFunctions[] = {
    {"open_code", open_code},
    {"text_encoding", text_encoding, Convention::Positional, 1, 2},
};

Status populate(Module* module) {
  for (Type* type :
       {&io_base_type, &raw_base_type, &buffered_base_type, &text_base_type, &file_io_type, &buffered_reader_type,
        &buffered_writer_type, &buffered_random_type, &buffered_pair_type, &bytes_io_type, &text_file_type,
        &string_io_type, &newline_decoder_type, &unsupported_operation(), find_exception_type("BlockingIOError")}) {
    add_type_to_module(module, *type);
  }
  add_to_module(module, "open", find_builtin("open"));
  add_to_module(module, "DEFAULT_BUFFER_SIZE", Value::small(kDefaultBufferSize));
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef io_module{"_io", kFunctions, populate};

}  // namespace eml::rt
