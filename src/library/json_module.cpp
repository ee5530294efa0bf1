#include "library/json.h"
#include "library/modules.h"
#include "runtime/prelude.h"

namespace eml::rt {
namespace {

size_t skip_spaces(const Str* text, size_t position) {
  const auto is_space = [](char32_t code) { return code == ' ' || code == '\n' || code == '\t' || code == '\r'; };
  while (position < text->length && is_space(text->at(position))) ++position;
  return position;
}

Result<Str*> text_argument(Value text) {
  if (!text.is<Str>()) return raise(type_error, {"first argument must be a string, not ", type_name(text)});
  return text.as<Str>();
}

// skip_spaces(text, position)
Ref skip_spaces_function(const Args& arguments) {
  Str* text = EML_TRY(text_argument(arguments[0]));
  return make_int(static_cast<int64_t>(skip_spaces(text, EML_TRY(to_int64(arguments[1])))));
}

// A hook that is the built-in type does what the default does.
Value unless_default(Value hook, const Type& type) { return hook == Value(&type) ? Value::none() : hook; }

// decode(text, position, error_class, strict, object_hook, object_pairs_hook, parse_float, parse_int, parse_constant)
// returns the value and where it ends.
Ref decode(const Args& arguments) {
  const int64_t start = EML_TRY(to_int64(arguments[1]));
  Str* text = EML_TRY(text_argument(arguments[0]));
  if (start < 0) return raise(value_error, {"idx cannot be negative"});
  const JsonDecodeOptions options{
      arguments[2], EML_TRY(is_truthy(arguments[3])),         arguments[4],
      arguments[5], unless_default(arguments[6], float_type), unless_default(arguments[7], int_type),
      arguments[8]};
  auto position = static_cast<size_t>(start);
  const Ref value = EML_TRY(decode_json(text, position, options));
  return make_tuple({value, make_int(static_cast<int64_t>(position))});
}

// encode(value, default, indent, key_separator, item_separator, ensure_ascii, sort_keys, skipkeys, allow_nan,
// check_circular)
Ref encode(const Args& arguments) {
  if (!arguments[3].is<Str>()) return raise_bad_argument("make_encoder", "argument 5", "str", arguments[3]);
  if (!arguments[4].is<Str>()) return raise_bad_argument("make_encoder", "argument 6", "str", arguments[4]);
  JsonEncodeOptions options{arguments[1], arguments[2].is<Str>() ? arguments[2].as<Str>() : nullptr,
                            arguments[4].as<Str>(), arguments[3].as<Str>()};
  size_t next = 5;
  for (bool* flag :
       {&options.ensure_ascii, &options.sort_keys, &options.skip_keys, &options.allow_nan, &options.check_circular}) {
    *flag = EML_TRY(is_truthy(arguments[next++]));
  }
  return encode_json(arguments[0], options);
}

// submodule(name) makes json.decoder or json.encoder, which programs use to name the classes.
Ref submodule(const Args& arguments) {
  Module* module = make_module(EML_TRY(text_argument(arguments[0])));
  module->is_library = true;
  return module;
}

constexpr MethodDef kFunctions[] = {
    {"skip_spaces", skip_spaces_function, Convention::Positional, 2, 2},
    {"decode", decode, Convention::Positional, 9, 9},
    {"encode", encode, Convention::Positional, 10, 10},
    {"submodule", submodule, Convention::OneArgument},
};

}  // namespace

constinit const ModuleDef json_module{"_json", kFunctions};

}  // namespace eml::rt
