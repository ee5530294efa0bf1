#include "runtime/bytes/buffer.h"
#include "runtime/codecs/codecs.h"
#include "runtime/containers/dict.h"
#include "runtime/core/arguments.h"
#include "runtime/core/native.h"
#include "runtime/core/operations.h"
#include "runtime/formatting/format_spec.h"
#include "runtime/numbers/number_text.h"
#include "runtime/strings/text_methods.h"
#include "runtime/strings/unicode.h"

namespace eml::rt {
namespace {

Ref read_str_arguments(const Args& arguments) {
  if (arguments.names == nullptr) {
    if (arguments.count == 1) return arguments[0].is_small() ? int_to_str(arguments[0], 10) : str_of(arguments[0]);
    EML_TRY(check_count(arguments, "str", 0, 3));
    for (size_t i = 1; i < arguments.count; ++i) {
      if (arguments[i].is<Str>()) continue;
      return raise(type_error, {"str() argument '", i == 1 ? "encoding" : "errors", "' must be str, not ",
                                type_name(arguments[i])});
    }
  }
  const auto [value, encoding, errors] = EML_TRY(parse_arguments(arguments, {"str"}, {"object", "encoding", "errors"}));
  EML_TRY(check_codec_argument("str", "encoding", encoding));
  EML_TRY(check_codec_argument("str", "errors", errors));
  if (value.is_absent()) return empty_str();
  if (encoding.is_absent() && errors.is_absent()) return str_of(value);
  if (is_bytes_like(value)) return decode_bytes(Text(value).bytes(), encoding, errors);
  if (has_buffer(value)) return decode_bytes(EML_TRY(Buffer::read(value)).bytes(), encoding, errors);
  if (value.is<Str>()) return raise(type_error, {"decoding str is not supported"});
  return raise(type_error, {"decoding to str: need a bytes-like object, ", type_name(value), " found"});
}

Ref construct_str(Type* type, const Args& arguments) {
  Ref text = EML_TRY(read_str_arguments(arguments));
  if (type == &str_type) return text;
  const Str* source = text.as<Str>();
  Str* instance = allocate_str(source->length, source->width());
  copy_code_points(instance, 0, source);
  become_subclass(instance, type);
  return Ref::adopt(instance);
}

Ref str_repr(Value self) {
  StrBuilder out;
  append_quoted(out, Text(self));
  return out.finish();
}

Ref compare_str(CompareOp op, Value self, Value other) {
  if (!other.is<Str>()) return not_implemented();
  if (is_equality(op)) return make_bool(str_equal(self.as<Str>(), other.as<Str>()) == (op == CompareOp::Equal));
  return make_bool(ordering_satisfies(op, str_compare(self.as<Str>(), other.as<Str>())));
}

Ref modulo_str(BinaryOp op, Value left, Value right) {
  return op == BinaryOp::Modulo && left.is<Str>() ? str_percent_format(left.as<Str>(), right) : not_implemented();
}

Ref concatenate_str(Value self, Value other) {
  if (other.is<Str>()) return str_concat(self.as<Str>(), other.as<Str>());
  return raise(type_error, {"can only concatenate str (not \"", type_name(other), "\") to str"});
}

Result<bool> contains_str(Value self, Value item) {
  if (item.is<Str>()) return str_contains(self.as<Str>(), item.as<Str>());
  return raise(type_error, {"'in <string>' requires string as left operand, not ", type_name(item)});
}

Ref replace_method(const Args& arguments) {
  const auto [old_part, new_part, limit] =
      EML_TRY(parse_arguments(arguments.after_first(), {"replace", 2}, {"", "", "count"}));
  return text_method::replace_all(arguments, old_part, new_part, limit);
}

Ref encode(const Args& arguments) {
  const auto [encoding, errors] = EML_TRY(parse_arguments(arguments.after_first(), {"encode"}, {"encoding", "errors"}));
  EML_TRY(check_codec_argument("encode", "encoding", encoding));
  EML_TRY(check_codec_argument("encode", "errors", errors));
  return encode_str(arguments[0].as<Str>(), encoding, errors);
}

Ref table_from_dict(Value source) {
  if (type_of(source) != &dict_type) {
    return raise(type_error, {"if you give only one argument to maketrans it must be a dict"});
  }
  Ref table = make_dict();
  size_t position = 0;
  while (const DictEntry* entry = source.as<Dict>()->next_entry(position)) {
    Ref key = entry->key;
    if (key->is<Str>()) {
      if (key.as<Str>()->length != 1) return raise(value_error, {"string keys in translatetable must be of length 1"});
      key = Value::small(key.as<Str>()->at(0));
    } else if (!is_int(key)) {
      return raise(type_error, {"keys in translate table mustbe strings or integers"});  // CPython's spelling
    }
    EML_TRY(dict_set(table.as<Dict>(), key, Ref(entry->value)));
  }
  return table;
}

Ref maketrans(const Args& arguments) {
  if (arguments.count == 1) return table_from_dict(arguments[0]);
  for (size_t i = 1; i < arguments.count; ++i) {
    if (arguments[i].is<Str>()) continue;
    return raise_bad_argument("maketrans", i == 1 ? "argument 2" : "argument 3", "str", arguments[i]);
  }
  if (!arguments[0].is<Str>()) {
    return raise(type_error, {"first maketrans argument must be a string if there is a second argument"});
  }
  const Text from(arguments[0]);
  const Text to(arguments[1]);
  const Text dropped(arguments.count > 2 ? arguments[2].as<Str>() : empty_str());
  if (from.length() != to.length()) {
    return raise(value_error, {"the first two maketrans arguments must have equal length"});
  }
  Ref table = make_dict();
  for (size_t i = 0; i < from.length(); ++i) {
    EML_TRY(dict_set(table.as<Dict>(), Value::small(from[i]), Value::small(to[i])));
  }
  for (size_t i = 0; i < dropped.length(); ++i) {
    EML_TRY(dict_set(table.as<Dict>(), Value::small(dropped[i]), Value::none()));
  }
  return table;
}

// The code itself where the table has no entry.
Ref translation_of(Value table, Value code) {
  if (table.is_exactly<Dict>()) {
    const DictEntry* entry = EML_TRY(dict_find(table.as<Dict>(), code));
    return entry != nullptr ? entry->value : code;
  }
  Ref found = get_item(table, code);
  return found || !catch_exception(lookup_error) ? found : Ref(code);
}

Status append_translation(StrBuilder& out, Value table, char32_t original) {
  const Ref found = EML_TRY(translation_of(table, Value::small(original)));
  if (is_int(found)) {
    const int64_t code = EML_TRY(to_offset(found, nullptr));
    if (code < 0 || code > unicode::kLastCodePoint)
      return raise(value_error, {"character mapping must be in range(0x110000)"});
    out.append_character(static_cast<char32_t>(code));
  } else if (found->is<Str>()) {
    out.append(found.as<Str>());
  } else if (!found->is_none()) {
    return raise(type_error, {"character mapping must return integer, None or str"});
  }
  return Ok{};
}

// Like CPython, it asks once about each character of ASCII text, while they all become ASCII characters or nothing.
// Returns how far it got.
Result<size_t> translate_ascii(StrBuilder& out, std::string_view text, Value table) {
  constexpr uint8_t kDropped = 0x80;
  constexpr uint8_t kUnknown = 0x81;
  std::array<uint8_t, 128> known;
  known.fill(kUnknown);
  for (size_t done = 0; done < text.size();) {
    char batch[512];
    size_t size = 0;
    for (const size_t stop = std::min(done + sizeof(batch), text.size()); done < stop; ++done) {
      const uint8_t code = known[text[done]];
      if (code == kUnknown) break;
      batch[size] = static_cast<char>(code);
      size += code != kDropped ? 1 : 0;
    }
    out.append_ascii({batch, size});
    if (done == text.size() || known[text[done]] != kUnknown) continue;
    const size_t before = out.length();
    const char original = text[done++];
    EML_TRY(append_translation(out, table, original));
    if (out.length() > before + 1 || (out.length() != before && out.at(before) >= 128)) return done;
    known[original] = out.length() == before ? kDropped : out.at(before);
  }
  return text.size();
}

Ref translate(const Args& arguments) {
  const Text text(arguments[0]);
  const Value table = arguments[1];
  StrBuilder out;
  size_t done = text.is_ascii() ? EML_TRY(translate_ascii(out, text.bytes(), table)) : 0;
  // Characters that a plain dict has turned into one character, by their low byte.
  struct Change {
    char32_t from;
    char32_t to;
  };
  const bool remembers = table.is_exactly<Dict>() && text.length() - done >= 64;
  std::vector<Change> recent(remembers ? 256 : 0, {UINT32_MAX, 0});
  for (; done < text.length(); ++done) {
    const char32_t code = text[done];
    if (remembers && recent[code & 255].from == code) {
      out.append_character(recent[code & 255].to);
      continue;
    }
    const size_t before = out.length();
    EML_TRY(append_translation(out, table, code));
    if (remembers && out.length() == before + 1) recent[code & 255] = {code, out.at(before)};
  }
  return out.finish();
}

Ref new_arguments(const Args& arguments) {
  StrBuilder copy;
  copy.append(arguments[0].as<Str>());
  return make_tuple({copy.finish()});
}

Ref size_of_str(const Args& arguments) {
  return make_int(static_cast<int64_t>(sizeof(Str) + arguments[0].as<Str>()->byte_size()));
}

constexpr MethodDef kOwnMethods[] = {
    {"replace", replace_method},
    {"encode", encode},
    {"format", str_format},
    {"format_map", str_format_map, Convention::OneArgument},
    {"maketrans", maketrans, Convention::Positional, 1, 3, Binding::Static},
    {"translate", translate, Convention::OneArgument},
    {"casefold", text_method::casefold, Convention::NoArguments},
    {"isdecimal", text_method::isdecimal, Convention::NoArguments},
    {"isnumeric", text_method::isnumeric, Convention::NoArguments},
    {"isprintable", text_method::isprintable, Convention::NoArguments},
    {"isidentifier", text_method::isidentifier, Convention::NoArguments},
    {"__sizeof__", size_of_str, Convention::NoArguments},
    {"__getnewargs__", new_arguments, Convention::NoArguments},
};

constexpr auto kMethods = joined_methods(text_method::kShared, kOwnMethods);

}  // namespace

void append_quoted(StrBuilder& out, const Text& text) {
  const char quote = text.has('\'') && !text.has('"') ? '"' : '\'';
  // A bytearray escapes single quotes even between double ones.
  const char32_t escaped_quote = text.flavor() == Flavor::ByteArray ? '\'' : quote;
  out.append(quote);
  for (size_t i = 0; i < text.length(); ++i) {
    const char32_t code = text[i];
    if (code >= ' ' && code < 127) {
      if (code == escaped_quote || code == '\\') out.append('\\');
      out.append_character(code);
    } else if (code == '\n' || code == '\r' || code == '\t') {
      out.append_ascii(code == '\n' ? "\\n" : (code == '\r' ? "\\r" : "\\t"));
    } else if (text.is_str() && unicode::is_printable(code)) {
      out.append_character(code);
    } else {
      append_escape(out, code);
    }
  }
  out.append(quote);
}

Ref ascii_of(Value value) {
  Ref shown = EML_TRY(repr_of(value));
  const Text text(shown.get());
  if (text.is_ascii()) return shown;
  StrBuilder out;
  for (size_t i = 0; i < text.length(); ++i)
    text[i] < 128 ? out.append_character(text[i]) : append_escape(out, text[i]);
  return out.finish();
}

constinit Type str_type{{
    .name = "str",
    .kind = Kind::Str,
    .subclassable = true,
    .methods = table_of<kMethods>,
    .construct = construct_str,
    .repr = str_repr,
    .str = [](Value self) { return exact_str(self.as<Str>()); },
    .format = format_str,
    .hash = [](Value self) -> Result<int64_t> { return hash_str(self.as<Str>()); },
    .compare = compare_str,
    .binary = modulo_str,
    .binary_ops = op_mask(BinaryOp::Modulo),
    .concatenate = concatenate_str,
    .repeat = text_repeat,
    .length = text_length,
    .get_item = text_get_item,
    .contains = contains_str,
    .iterate = text_iterate,
}};

}  // namespace eml::rt
