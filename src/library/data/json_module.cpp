#include "library/data/json.h"
#include "library/library.h"
#include "runtime/core/prelude.h"

namespace eml::rt {
namespace {

Ref scanstring(const Args& arguments) {
  const int64_t start = EML_TRY(to_int64(arguments[1]));
  const bool strict = EML_TRY(optional_flag(arguments.optional(2), true));
  Str* text = EML_TRY(json_text_argument(arguments[0]));
  if (start < 0 || start > text->length) return raise(value_error, {"end is out of bounds"});
  auto position = static_cast<size_t>(start);
  const Ref string = EML_TRY(decode_json_string(text, position, strict));
  return make_tuple({string, make_int(static_cast<int64_t>(position))});
}

template <bool EnsureAscii>
Ref encode_string(const Args& arguments) {
  return encode_json(EML_TRY(json_text_argument(arguments[0])),
                     {.fallback = Value::none(), .ensure_ascii = EnsureAscii});
}

struct Scanner : Object {
  bool strict = true;
  Ref object_hook;
  Ref object_pairs_hook;
  Ref parse_float;
  Ref parse_int;
  Ref parse_constant;

  void traverse(Visitor visitor) {
    for (Ref* hook : {&object_hook, &object_pairs_hook, &parse_float, &parse_int, &parse_constant}) visitor(*hook);
  }
};

Ref construct_scanner(Type* type, const Args& arguments) {
  const auto [context] = EML_TRY(parse_arguments(arguments, {"make_scanner", 1}, {"context"}));
  auto* scanner = allocate<Scanner>(*type);
  Ref result = Ref::adopt(scanner);
  scanner->strict = EML_TRY(is_truthy(EML_TRY(get_attribute(context, EML_NAME("strict")))));
  scanner->object_hook = EML_TRY(get_attribute(context, EML_NAME("object_hook")));
  scanner->object_pairs_hook = EML_TRY(get_attribute(context, EML_NAME("object_pairs_hook")));
  scanner->parse_float = EML_TRY(get_attribute(context, EML_NAME("parse_float")));
  scanner->parse_int = EML_TRY(get_attribute(context, EML_NAME("parse_int")));
  scanner->parse_constant = EML_TRY(get_attribute(context, EML_NAME("parse_constant")));
  return result;
}

Ref call_scanner(Value self, const Args& arguments) {
  const auto [text, start] = EML_TRY(parse_arguments(arguments, {"scan_once", 2}, {"string", "idx"}));
  const auto* scanner = self.as<Scanner>();
  return scan_json(text, start,
                   {Value::absent(), scanner->strict, scanner->object_hook, scanner->object_pairs_hook,
                    scanner->parse_float, scanner->parse_int, scanner->parse_constant});
}

constexpr PropertyDef kScannerProperties[] = {
    {"strict", [](Value self) { return make_bool(self.as<Scanner>()->strict); }},
    {"object_hook", get_member_of<&Scanner::object_hook>},
    {"object_pairs_hook", get_member_of<&Scanner::object_pairs_hook>},
    {"parse_float", get_member_of<&Scanner::parse_float>},
    {"parse_int", get_member_of<&Scanner::parse_int>},
    {"parse_constant", get_member_of<&Scanner::parse_constant>},
};

constinit Type scanner_type{{
    .name = "_json.Scanner",
    .properties = table_of<kScannerProperties>,
    .dispose = dispose_as<Scanner>,
    .traverse = traverse_as<Scanner>,
    .construct = construct_scanner,
    .call = call_scanner,
}};

struct Encoder : Object {
  Ref markers;
  Ref fallback;
  Ref string_encoder;
  Ref indent;
  Ref key_separator;
  Ref item_separator;
  bool sort_keys = false;
  bool skip_keys = false;
  bool allow_nan = true;

  void traverse(Visitor visitor) {
    for (Ref* part : {&markers, &fallback, &string_encoder, &indent}) visitor(*part);
  }
};

Ref construct_encoder(Type* type, const Args& arguments) {
  const auto [markers, fallback, string_encoder, indent, key_separator, item_separator, sort_keys, skip_keys,
              allow_nan] = EML_TRY(parse_arguments(arguments, {"make_encoder", 9},
                                                   {"markers", "default", "encoder", "indent", "key_separator",
                                                    "item_separator", "sort_keys", "skipkeys", "allow_nan"}));
  if (!key_separator.is<Str>()) return raise_bad_argument("make_encoder", "argument 5", "str", key_separator);
  if (!item_separator.is<Str>()) return raise_bad_argument("make_encoder", "argument 6", "str", item_separator);
  auto* encoder = allocate<Encoder>(*type);
  Ref result = Ref::adopt(encoder);
  encoder->sort_keys = EML_TRY(is_truthy(sort_keys));
  encoder->skip_keys = EML_TRY(is_truthy(skip_keys));
  encoder->allow_nan = EML_TRY(is_truthy(allow_nan));
  if (!markers.is_none() && !markers.is<Dict>()) {
    return raise(type_error, {"make_encoder() argument 1 must be dict or None, not ", type_name(markers)});
  }
  encoder->markers = markers;
  encoder->fallback = fallback;
  encoder->string_encoder = string_encoder;
  encoder->indent = indent;
  encoder->key_separator = key_separator;
  encoder->item_separator = item_separator;
  return result;
}

bool is_native_function(Value value, NativeFunction function) {
  return value.is<Builtin>() && value.as<Builtin>()->definition->function == function;
}

Ref call_encoder(Value self, const Args& arguments) {
  const auto [value, level] = EML_TRY(parse_arguments(arguments, {"_iterencode", 2}, {"obj", "_current_indent_level"}));
  const auto* encoder = self.as<Encoder>();
  const int64_t first_level = EML_TRY(to_int64(level));
  if (!encoder->indent->is_none() && !encoder->indent->is<Str>()) {
    return raise(type_error, {"can only concatenate str (not \"", type_name(encoder->indent), "\") to str"});
  }
  const bool ensure_ascii = is_native_function(encoder->string_encoder, encode_string<true>);
  const bool is_ours = ensure_ascii || is_native_function(encoder->string_encoder, encode_string<false>);
  const Ref text =
      EML_TRY(encode_json(value, {.fallback = encoder->fallback,
                                  .indent = encoder->indent->is_none() ? nullptr : encoder->indent.as<Str>(),
                                  .item_separator = encoder->item_separator.as<Str>(),
                                  .key_separator = encoder->key_separator.as<Str>(),
                                  .ensure_ascii = ensure_ascii,
                                  .sort_keys = encoder->sort_keys,
                                  .skip_keys = encoder->skip_keys,
                                  .allow_nan = encoder->allow_nan,
                                  .check_circular = !encoder->markers->is_none(),
                                  .string_encoder = is_ours ? Value::absent() : encoder->string_encoder.get(),
                                  .first_level = first_level > 0 ? static_cast<size_t>(first_level) : 0}));
  return make_tuple({text});
}

constexpr PropertyDef kEncoderProperties[] = {
    {"markers", get_member_of<&Encoder::markers>},
    {"default", get_member_of<&Encoder::fallback>},
    {"encoder", get_member_of<&Encoder::string_encoder>},
    {"indent", get_member_of<&Encoder::indent>},
    {"key_separator", get_member_of<&Encoder::key_separator>},
    {"item_separator", get_member_of<&Encoder::item_separator>},
    {"sort_keys", [](Value self) { return make_bool(self.as<Encoder>()->sort_keys); }},
    {"skipkeys", [](Value self) { return make_bool(self.as<Encoder>()->skip_keys); }},
};

constinit Type encoder_type{{
    .name = "_json.Encoder",
    .properties = table_of<kEncoderProperties>,
    .dispose = dispose_as<Encoder>,
    .traverse = traverse_as<Encoder>,
    .construct = construct_encoder,
    .call = call_encoder,
}};

constexpr MethodDef kFunctions[] = {
    of_one("encode_basestring", encode_string<false>),
    of_one("encode_basestring_ascii", encode_string<true>),
    {"scanstring", scanstring, Convention::Positional, 2, 3},
};

Status populate(Module* module) {
  add_to_module(module, "make_scanner", &scanner_type);
  add_to_module(module, "make_encoder", &encoder_type);
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef json_module{"_json", kFunctions, populate};

Result<Str*> json_text_argument(Value text) {
  if (!text.is<Str>()) return raise(type_error, {"first argument must be a string, not ", type_name(text)});
  return text.as<Str>();
}

Ref scan_json(Value text, Value start, JsonDecodeOptions options) {
  const int64_t first = EML_TRY(to_int64(start));
  Str* string = EML_TRY(json_text_argument(text));
  if (first < 0) return raise(value_error, {"idx cannot be negative"});
  // A hook that is the built-in type does what the default does.
  if (options.parse_float == Value(&float_type)) options.parse_float = Value::none();
  if (options.parse_int == Value(&int_type)) options.parse_int = Value::none();
  auto position = static_cast<size_t>(first);
  const Ref value = EML_TRY(decode_json(string, position, options));
  return make_tuple({value, make_int(static_cast<int64_t>(position))});
}

}  // namespace eml::rt
