// Quicker ways in than `_json`: for our own `json`, which serves where CPython's library is absent, and for CPython's.
#include "library/data/json.h"
#include "library/library.h"
#include "library/shortcut.h"
#include "runtime/core/prelude.h"
#include "runtime/strings/text.h"

namespace eml::rt {
namespace {

size_t skip_spaces(const Str* text, size_t position) {
  const auto is_space = [](char32_t code) { return code == ' ' || code == '\n' || code == '\t' || code == '\r'; };
  while (position < text->length && is_space(text->at(position))) ++position;
  return position;
}

// skip_spaces(text, position)
Ref skip_spaces_function(const Args& arguments) {
  Str* text = EML_TRY(json_text_argument(arguments[0]));
  return make_int(static_cast<int64_t>(skip_spaces(text, EML_TRY(to_int64(arguments[1])))));
}

// decode(text, position, error_class, strict, object_hook, object_pairs_hook, parse_float, parse_int, parse_constant)
// returns the value and where it ends.
Ref decode(const Args& arguments) {
  return scan_json(arguments[0], arguments[1],
                   {arguments[2], EML_TRY(is_truthy(arguments[3])), arguments[4], arguments[5], arguments[6],
                    arguments[7], arguments[8]});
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
  const Ref made = make_module(EML_TRY(json_text_argument(arguments[0])));
  auto* module = made.as<Module>();
  return module;
}

// Where a shortcut fails without having run the program's code, CPython's function is left to fail in its own words.
Ref or_pass_on(Ref result) {
  if (result || !is_instance(state.exception, exception_type)) return result;
  take_exception();
  return exhausted();
}

// False if a keyword of `dump` or `dumps` is not an everyday one. `indent` keeps the text that the options point to.
bool read_keywords(const Args& arguments, JsonEncodeOptions& options, Ref& indent) {
  options.key_separator = EML_NAME(": ");
  for (size_t i = 0; i < keyword_count(arguments); ++i) {
    const std::string_view name = keyword_name(arguments, i)->bytes();
    const Value value = keyword_value(arguments, i);
    if (value.is_bool() && (name == "sort_keys" || name == "ensure_ascii")) {
      (name == "sort_keys" ? options.sort_keys : options.ensure_ascii) = value.is_true();
    } else if (name == "indent" && value.is_small() && value.as_small() >= 0 && value.as_small() <= 64) {
      indent = make_ascii(std::string(value.as_small(), ' '));
      options.indent = indent.as<Str>();
    } else if (name == "separators" && value.is_exactly<Tuple>() && value.as<Tuple>()->size == 2) {
      const Value* both = value.as<Tuple>()->items();
      if (!both[0].is_exactly<Str>() || !both[1].is_exactly<Str>()) return false;
      options.item_separator = both[0].as<Str>();
      options.key_separator = both[1].as<Str>();
    } else if (name == "default") {
      options.fallback = value;
    } else if (!value.is_none() || (name != "indent" && name != "separators" && name != "cls")) {
      return false;
    }
  }
  if (options.item_separator == nullptr) options.item_separator = indent ? EML_NAME(",") : EML_NAME(", ");
  return true;
}

Ref attempt_dumps(Value /*module*/, const Args& arguments) {
  JsonEncodeOptions options{.fallback = Value::none()};
  Ref indent;
  if (arguments.count != 1 || !read_keywords(arguments, options, indent)) return exhausted();
  Ref text = encode_json(arguments[0], options);
  return options.fallback.is_none() ? or_pass_on(std::move(text)) : text;
}

// A native file cannot tell that it gets the text in one piece.
Ref attempt_dump(Value /*module*/, const Args& arguments) {
  JsonEncodeOptions options{.fallback = Value::none()};
  Ref indent;
  if (arguments.count != 2 || type_of(arguments[1])->is_class || !read_keywords(arguments, options, indent))
    return exhausted();
  options.fallback = Value::none();
  const Ref write = EML_TRY(find_attribute(arguments[1], EML_NAME("write")));
  if (!write->is<Builtin>()) return exhausted();
  Ref text = EML_TRY(or_pass_on(encode_json(arguments[0], options)));
  if (text->is_exhausted()) return text;
  EML_TRY(call(write, {text}));
  return none();
}

Ref attempt_loads(Value /*module*/, const Args& arguments) {
  if (arguments.count != 1 || arguments.names != nullptr || !arguments[0].is_exactly<Str>()) return exhausted();
  Str* text = arguments[0].as<Str>();
  size_t position = skip_spaces(text, 0);
  Ref value = EML_TRY(or_pass_on(decode_json(text, position, {.error_class = &value_error})));
  return skip_spaces(text, position) == text->length ? value : exhausted();
}

// install(json)
Ref install(const Args& arguments) {
  for (const auto& [name, attempt] :
       {std::pair<std::string_view, Attempt>("dumps", attempt_dumps), {"dump", attempt_dump}}) {
    EML_TRY(install_shortcut(
        arguments[0], name, attempt,
        {"JSONEncoder", "_default_encoder", "JSONEncoder.__init__", "JSONEncoder.encode", "JSONEncoder.iterencode",
         "JSONEncoder.item_separator", "JSONEncoder.key_separator", "encoder.c_make_encoder",
         "encoder._make_iterencode", "encoder.encode_basestring", "encoder.encode_basestring_ascii"}));
  }
  return none_after(install_shortcut(arguments[0], "loads", attempt_loads,
                                     {"_default_decoder", "JSONDecoder.decode", "JSONDecoder.raw_decode"}));
}

Ref attempt_load(Value module, const Args& arguments) {
  if (arguments.count != 1 || arguments.names != nullptr) return exhausted();
  const Ref text = EML_TRY(call_method(arguments[0], EML_NAME("read"), {}));
  return call_method(module, EML_NAME("loads"), {text});
}

// make_early(json) gives a dict of the functions that work before the module's code has run.
Ref make_early(const Args& arguments) {
  Ref functions = make_dict();
  for (const auto& [name, attempt] : {std::pair<std::string_view, Attempt>("dump", attempt_dump),
                                      {"dumps", attempt_dumps},
                                      {"load", attempt_load},
                                      {"loads", attempt_loads}})
    dict_set_str(functions.as<Dict>(), intern(name), make_early_shortcut(arguments[0], attempt));
  return functions;
}

constexpr MethodDef kFunctions[] = {
    of_one("make_early", make_early),
    of_two("settle", [](const Args& a) { return none_after(settle_early_shortcut(a[0], a[1])); }),
    of_one("install", install),
    {"skip_spaces", skip_spaces_function, Convention::Positional, 2, 2},
    {"decode", decode, Convention::Positional, 9, 9},
    {"encode", encode, Convention::Positional, 10, 10},
    {"submodule", submodule, Convention::OneArgument},
};

}  // namespace

extern constinit const ModuleDef json_shortcuts_module{"_json_shortcuts", kFunctions};

}  // namespace eml::rt
