#include "runtime/codecs/registry.h"

#include <algorithm>
#include <vector>

#include "runtime/codecs/codecs.h"
#include "runtime/codecs/faults.h"
#include "runtime/core/prelude.h"

namespace eml::rt {
namespace {

struct Registry {
  std::vector<Ref> searches;
  Ref codecs = make_dict();  // what they have found, by name
  Ref handlers = make_dict();
  bool has_standard_codecs = false;
};

constinit bool checks_codec_names = false;

Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

// Every encoding of Python's has a digit in its name, or starts with one of these.
constexpr std::string_view kEncodingStems[] = {
    "ansi",   "arabic", "ascii",  "charmap", "chinese", "cp_",   "cs",        "cyrillic", "dbcs", "ebcdic",
    "euc",    "gbk",    "greek",  "hebrew",  "hex",     "hkscs", "hz",        "idna",     "iso",  "johab",
    "korean", "latin",  "locale", "mac",     "mbcs",    "ms",    "oem",       "palmos",   "puny", "quo",
    "raw_",   "rusc",   "s_jis",  "shift",   "sjis",    "thai",  "u_jis",     "uhc",      "ujis", "unicode",
    "us",     "utf",    "uu",     "x_mac",   "zip",     "zlib",  "undefined",
};

bool may_be_standard(std::string_view name) {
  return name.find_first_of("0123456789") != std::string_view::npos ||
         std::any_of(std::begin(kEncodingStems), std::end(kEncodingStems),
                     [&](std::string_view stem) { return name.starts_with(stem); });
}

// The package registers its search function, which must come first. False in a build without the standard library.
Result<bool> load_standard_codecs() {
  if (registry().has_standard_codecs) return true;
  if (import_module("encodings")) return registry().has_standard_codecs = true;
  if (catch_exception(native_gap) || catch_exception(module_not_found_error)) return false;
  return Failure{};
}

const MethodDef* find_standard_handler(const Str* name) {
  for (const MethodDef& handler : standard_error_handlers()) {
    if (name->is_ascii() && handler_name(handler) == name->bytes()) return &handler;
  }
  return nullptr;
}

}  // namespace

void reset_codec_registry(bool checks_names) {
  std::exchange(registry(), {});
  checks_codec_names = checks_names;
}

Status check_codec_names(Value encoding, Value errors) {
  if (!checks_codec_names) return Ok{};
  if (!Codec::find(encoding, errors)) EML_TRY(lookup_codec(encoding.as<Str>()));
  if (errors.is<Str>()) EML_TRY(lookup_error_handler(errors.as<Str>()));
  return Ok{};
}

Status register_codec_search(Value function) {
  if (type_of(function)->spec.call == nullptr) return raise(type_error, {"argument must be callable"});
  EML_TRY(load_standard_codecs());
  registry().searches.emplace_back(function);
  return Ok{};
}

void unregister_codec_search(Value function) {
  std::vector<Ref>& searches = registry().searches;
  const auto place = std::find_if(searches.begin(), searches.end(), [&](Value other) { return other == function; });
  if (place == searches.end()) return;
  const Ref removed = std::move(*place);
  searches.erase(place);
  dict_clear(registry().codecs.as<Dict>());
}

Ref lookup_codec(Str* encoding) {
  const std::string normalized = normalized_encoding(encoding);
  const Ref name = make_str(normalized);
  if (const DictEntry* entry = dict_find_str(registry().codecs.as<Dict>(), name.as<Str>())) return entry->value;
  if (!EML_TRY(load_standard_codecs()) && may_be_standard(normalized))
    return raise_gap({"the encoding '", encoding, "'"});
  for (size_t i = 0; i < registry().searches.size(); ++i) {  // NOLINT(modernize-loop-convert): a call can change it
    Ref codec = EML_TRY(call(Ref(registry().searches[i]), {name}));
    if (codec->is_none()) continue;
    if (!codec->is<Tuple>() || codec.as<Tuple>()->size != 4) {
      return raise(type_error, {"codec search functions must return 4-tuples"});
    }
    dict_set_str(registry().codecs.as<Dict>(), name.as<Str>(), codec);
    return codec;
  }
  return raise(lookup_error, {"unknown encoding: ", encoding});
}

Ref lookup_text_codec(Str* encoding, std::string_view advice) {
  Ref codec = EML_TRY(lookup_codec(encoding));
  if (codec->is_exactly<Tuple>()) return codec;
  const Ref is_for_text = EML_TRY(find_attribute(codec, EML_NAME("_is_text_encoding")));
  if (is_for_text->is_exhausted() || EML_TRY(is_truthy(is_for_text))) return codec;
  if (advice.empty()) return raise(lookup_error, {"'", encoding, "' is not a text encoding"});
  return raise(lookup_error, {"'", encoding, "' is not a text encoding; use ", advice, " to handle arbitrary codecs"});
}

Failure note_failed_codec(Direction direction, Str* encoding) {
  if (is_fatal(state.exception)) return {};
  return add_note_to_pending(
      {direction == Direction::Encode ? "encoding" : "decoding", " with '", encoding, "' codec failed"});
}

Ref apply_codec(Value codec, Direction direction, Value subject, Str* encoding, Value errors) {
  const Value function = codec.as<Tuple>()->items()[static_cast<size_t>(direction)];
  const Ref result = errors.is<Str>() ? call(function, {subject, errors}) : call(function, {subject});
  if (!result) return note_failed_codec(direction, encoding);
  if (result->is<Tuple>() && result.as<Tuple>()->size == 2) return result.as<Tuple>()->items()[0];
  return raise(type_error, {direction == Direction::Encode ? "encoder must return a tuple (object, integer)"
                                                           : "decoder must return a tuple (object,integer)"});
}

Status register_error_handler(Str* name, Value handler) {
  if (type_of(handler)->spec.call == nullptr) return raise(type_error, {"handler must be callable"});
  return dict_set(registry().handlers.as<Dict>(), share_str(name), handler);
}

Result<bool> unregister_error_handler(Str* name) {
  if (find_standard_handler(name) != nullptr) {
    return raise(value_error, {"cannot un-register built-in error handler '", name, "'"});
  }
  DictEntry* entry = dict_find_str(registry().handlers.as<Dict>(), share_str(name).as<Str>());
  if (entry != nullptr) dict_remove(registry().handlers.as<Dict>(), entry);
  return entry != nullptr;
}

Ref lookup_error_handler(Str* name) {
  const Ref key = share_str(name);
  if (const DictEntry* entry = dict_find_str(registry().handlers.as<Dict>(), key.as<Str>())) return entry->value;
  const MethodDef* standard = find_standard_handler(name);
  if (standard == nullptr) return raise(lookup_error, {"unknown error handler name '", name, "'"});
  Ref handler = make_builtin(*standard, "builtins");
  dict_set_str(registry().handlers.as<Dict>(), key.as<Str>(), handler);
  return handler;
}

}  // namespace eml::rt
