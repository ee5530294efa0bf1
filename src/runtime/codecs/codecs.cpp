#include "runtime/codecs/codecs.h"

#include <algorithm>
#include <numeric>

#include "runtime/codecs/coders.h"
#include "runtime/codecs/registry.h"
#include "runtime/core/prelude.h"
#include "runtime/strings/text.h"
#include "runtime/strings/units.h"

namespace eml::rt {
namespace {

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";

// Where Windows-1252 differs from Latin-1: the bytes from 0x80.
constexpr std::u16string_view kCp1252Controls =
    u"\u20AC\uFFFE\u201A\u0192\u201E\u2026\u2020\u2021\u02C6\u2030\u0160\u2039\u0152\uFFFE\u017D\uFFFE"
    u"\uFFFE\u2018\u2019\u201C\u201D\u2022\u2013\u2014\u02DC\u2122\u0161\u203A\u0153\uFFFE\u017E\u0178";

Value cp1252_table() {
  static const Value table = [] {
    std::u16string codes(256, 0);
    std::iota(codes.begin(), codes.end(), 0);
    return keep_forever(make_str_from_code_points(codes.replace(0x80, kCp1252Controls.size(), kCp1252Controls)));
  }();
  return table;
}

Value cp1252_map() {
  static const Value map = keep_forever(make_encoding_map(cp1252_table().as<Str>()));
  return map;
}

struct Spelling {
  std::string_view name;
  Encoding encoding;
  bool is_direct = false;  // CPython does not look it up, so its errors have no note
};

constexpr Spelling kSpellings[] = {
    {"utf_8", Encoding::Utf8, true},
    {"utf8", Encoding::Utf8, true},
    {"ascii", Encoding::Ascii, true},
    {"latin_1", Encoding::Latin1, true},
    {"latin1", Encoding::Latin1, true},
    {"iso_8859_1", Encoding::Latin1, true},
    {"iso8859_1", Encoding::Latin1, true},
    {"us_ascii", Encoding::Ascii, true},
    {"utf_16", Encoding::Utf16, true},
    {"utf16", Encoding::Utf16, true},
    {"utf_32", Encoding::Utf32, true},
    {"utf32", Encoding::Utf32, true},
    {"utf_8_sig", Encoding::Utf8Sig},
    {"utf_16_le", Encoding::Utf16Little},
    {"utf_16le", Encoding::Utf16Little},
    {"utf_16_be", Encoding::Utf16Big},
    {"utf_16be", Encoding::Utf16Big},
    {"utf_32_le", Encoding::Utf32Little},
    {"utf_32le", Encoding::Utf32Little},
    {"utf_32_be", Encoding::Utf32Big},
    {"utf_32be", Encoding::Utf32Big},
    {"cp1252", Encoding::Cp1252},
    {"windows_1252", Encoding::Cp1252},
    {"1252", Encoding::Cp1252},
    {"u8", Encoding::Utf8},
    {"utf", Encoding::Utf8},
    {"cp65001", Encoding::Utf8},
    {"u16", Encoding::Utf16},
    {"latin", Encoding::Latin1},
    {"l1", Encoding::Latin1},
    {"iso8859", Encoding::Latin1},
    {"8859", Encoding::Latin1},
    {"cp819", Encoding::Latin1},
    {"us", Encoding::Ascii},
    {"646", Encoding::Ascii},
    {"csascii", Encoding::Ascii},
    {"ansi_x3.4_1968", Encoding::Ascii},
};

const Spelling* find_spelling(Value encoding) {
  if (!encoding.is<Str>() || encoding.as<Str>()->bytes() == "utf-8") return &kSpellings[0];
  if (encoding.as<Str>()->bytes() == "ascii") return &kSpellings[2];
  const std::string name = normalized_encoding(encoding.as<Str>());
  for (const Spelling& spelling : kSpellings) {
    if (spelling.name == name) return &spelling;
  }
  return nullptr;
}

bool is_utf32(Encoding encoding) { return encoding >= Encoding::Utf32; }

// For UTF-16 and UTF-32.
ByteOrder order_of(Encoding encoding) {
  if (encoding == Encoding::Utf16 || encoding == Encoding::Utf32) return ByteOrder::Marked;
  return encoding == Encoding::Utf16Big || encoding == Encoding::Utf32Big ? ByteOrder::Big : ByteOrder::Little;
}

Ref after_direct_call(Ref result, const Spelling& spelling, Direction direction, Value encoding) {
  return result || spelling.is_direct ? std::move(result) : note_failed_codec(direction, encoding.as<Str>());
}

// The name in a comment such as "# -*- coding: latin-1 -*-", or empty.
std::string_view declared_encoding(std::string_view comment) {
  constexpr std::string_view kNameCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_.";
  for (size_t word = 0; (word = comment.find("coding", word)) != kNotFound;) {
    word += 6;
    if (word == comment.size() || (comment[word] != ':' && comment[word] != '=')) continue;
    const std::string_view rest = comment.substr(std::min(comment.find_first_not_of(" \t", word + 1), comment.size()));
    const std::string_view name = rest.substr(0, rest.find_first_not_of(kNameCharacters));
    if (!name.empty()) return name;
  }
  return {};
}

std::string_view source_encoding(std::string_view source) {
  for (int number = 0; number < 2; ++number) {
    const std::string_view line = source.substr(0, source.find_first_of("\r\n"));
    const size_t first = line.find_first_not_of(" \t\f");
    if (first != kNotFound && line[first] != '#') break;
    if (const std::string_view name = declared_encoding(line); !name.empty()) return name;
    source.remove_prefix(line.size());
    source.remove_prefix(source.starts_with("\r\n") ? 2 : std::min<size_t>(source.size(), 1));
  }
  return {};
}

}  // namespace

std::optional<Codec> Codec::find(Value encoding, Value errors) {
  const Spelling* spelling = find_spelling(encoding);
  if (spelling == nullptr) return std::nullopt;
  Codec codec;
  codec.declared_ = codec.encoding_ = spelling->encoding;
  if (errors.is<Str>() && errors.as<Str>()->bytes() != "strict") codec.errors_ = errors;
  return codec;
}

void Codec::skip_mark() {
  if (encoding_ == Encoding::Utf8Sig) encoding_ = Encoding::Utf8;
  if (encoding_ == Encoding::Utf16) encoding_ = Encoding::Utf16Little;
  if (encoding_ == Encoding::Utf32) encoding_ = Encoding::Utf32Little;
}

Status Codec::encode(std::string& out, Str* text) {
  if (text->is_ascii() && passes_ascii()) {
    out += text->bytes();
    return Ok{};
  }
  const Encoding encoding = encoding_;
  skip_mark();
  const Ref errors = errors_;  // a handler may reconfigure the stream
  Encoder run(out, text, errors);
  switch (encoding) {
    case Encoding::Utf8Sig: out += kUtf8Mark; [[fallthrough]];
    case Encoding::Utf8: return encode_utf8(run);
    case Encoding::Latin1: return encode_latin1(run);
    case Encoding::Ascii: return encode_ascii(run);
    case Encoding::Cp1252: return encode_charmap(run, cp1252_map());
    default: return (is_utf32(encoding) ? encode_utf32 : encode_utf16)(run, order_of(encoding));
  }
}

Ref Codec::decode(std::string_view& bytes, bool is_final) {
  if (encoding_ == Encoding::Utf8Sig) {
    if (!is_final && bytes.size() < kUtf8Mark.size() && kUtf8Mark.starts_with(bytes)) return empty_str();
    if (bytes.starts_with(kUtf8Mark)) bytes.remove_prefix(kUtf8Mark.size());
    skip_mark();
  }
  if (passes_ascii() && is_all_ascii(bytes)) return make_ascii(std::exchange(bytes, {}));
  const Ref errors = errors_;
  Decoding run(bytes, errors, is_final);
  Ref text;
  if (encoding_ == Encoding::Utf8) {
    text = EML_TRY(decode_utf8(run));
  } else if (encoding_ == Encoding::Cp1252) {
    text = EML_TRY(decode_charmap(run, cp1252_table()));
  } else if (passes_ascii()) {
    text = EML_TRY(encoding_ == Encoding::Ascii ? decode_ascii(run) : decode_latin1(run));
  } else {
    const bool is_32 = is_utf32(encoding_);
    ByteOrder order = order_of(encoding_);
    text = EML_TRY((is_32 ? decode_utf32 : decode_utf16)(run, order));
    if (order == ByteOrder::Marked && requires_mark_ && run.position != 0) {
      return raise_unicode_error(unicode_decode_error, is_32 ? "utf-32" : "utf-16", make_bytes(run.bytes), 0,
                                 is_32 ? 4 : 2, "Stream does not start with BOM");
    }
    if (order == ByteOrder::Big) encoding_ = is_32 ? Encoding::Utf32Big : Encoding::Utf16Big;
    if (run.position != 0) skip_mark();
  }
  bytes.remove_prefix(is_final ? bytes.size() : std::min(run.position, bytes.size()));
  return text;
}

Status check_codec_argument(std::string_view function, std::string_view argument, Value value) {
  if (value.is_absent()) return Ok{};
  if (!value.is<Str>()) return raise_bad_argument(function, join_pieces({"argument '", argument, "'"}), "str", value);
  if (value.as<Str>()->is_wide()) EML_TRY(encode_str(value.as<Str>(), Value::absent(), Value::absent()));
  if (Text(value).has(0)) return raise(value_error, {"embedded null character"});
  return Ok{};
}

Ref encode_str(Str* text, Value encoding, Value errors) {
  EML_TRY(check_codec_names(encoding, errors));
  const Spelling* spelling = find_spelling(encoding);
  if (spelling == nullptr) {
    const Ref codec = EML_TRY(lookup_text_codec(encoding.as<Str>(), "codecs.encode()"));
    Ref bytes = EML_TRY(apply_codec(codec, Direction::Encode, text, encoding.as<Str>(), errors));
    if (bytes->is<Bytes>()) return bytes;
    if (is_bytearray(bytes)) {
      EML_TRY(warn("RuntimeWarning",
                   {"encoder ", encoding.as<Str>(),
                    " returned bytearray instead of bytes; use codecs.encode() to encode to arbitrary types"}));
      return make_bytes(Text(bytes.get()).bytes());
    }
    return raise(type_error, {"'", encoding.as<Str>(), "' encoder returned '", type_name(bytes),
                              "' instead of 'bytes'; use codecs.encode() to encode to arbitrary types"});
  }
  const Encoding known = spelling->encoding;
  if (known == Encoding::Latin1 ? !text->is_wide() : text->is_ascii() && known <= Encoding::Cp1252)
    return make_bytes(text->bytes());
  if (Ref bytes = known == Encoding::Utf8 ? encode_valid_utf8(text) : Ref()) return bytes;
  if ((known == Encoding::Utf16 || known == Encoding::Utf16Little) && !text->is_wide()) {
    const size_t marks = known == Encoding::Utf16 ? 1 : 0;
    const Blank blank = make_blank(Flavor::Bytes, 2 * (marks + text->length), 0);
    std::memcpy(blank.data, "\xFF\xFE", 2 * marks);
    convert_units(reinterpret_cast<char16_t*>(blank.data) + marks, text->narrow(), text->length);
    return blank.object;
  }
  std::string out;
  const bool is_done = Codec::find(encoding, errors).value_or(Codec()).encode(out, text).ok();
  return after_direct_call(is_done ? make_bytes(out) : Ref(), *spelling, Direction::Encode, encoding);
}

Ref decode_bytes(std::string_view bytes, Value encoding, Value errors) {
  std::optional<Codec> codec = Codec::find(encoding, errors);
  const Ref copy = codec ? Ref() : make_bytes(bytes);  // a search runs the program's code
  EML_TRY(check_codec_names(encoding, errors));
  if (bytes.empty()) return empty_str();
  if (codec) {
    Ref text = codec->decode(bytes, true);
    return text ? text : after_direct_call({}, *find_spelling(encoding), Direction::Decode, encoding);
  }
  const Ref found = EML_TRY(lookup_text_codec(encoding.as<Str>(), "codecs.decode()"));
  Ref text = EML_TRY(apply_codec(found, Direction::Decode, copy, encoding.as<Str>(), errors));
  if (text->is<Str>()) return text;
  return raise(type_error, {"'", encoding.as<Str>(), "' decoder returned '", type_name(text),
                            "' instead of 'str'; use codecs.decode() to decode to arbitrary types"});
}

Result<std::string> decode_source(std::string_view bytes, std::string_view filename) {
  const bool has_mark = bytes.starts_with(kUtf8Mark);
  const Ref declared = make_str(source_encoding(bytes.substr(has_mark ? kUtf8Mark.size() : 0)));
  // Editors add suffixes, as in "latin-1-unix".
  const std::string name = normalized_encoding(declared.as<Str>()) + "_";
  if (declared.as<Str>()->length == 0 || name.starts_with("utf_8_")) return std::string(bytes);
  const bool is_latin1 =
      name.starts_with("latin_1_") || name.starts_with("iso_8859_1_") || name.starts_with("iso_latin_1_");
  const Ref encoding = is_latin1 ? Ref(EML_NAME("iso-8859-1")) : declared;
  Type& syntax_error = *find_exception_type("SyntaxError");
  if (has_mark) return raise(syntax_error, {"encoding problem: ", encoding.as<Str>(), " with BOM"});
  if (const Ref text = decode_bytes(bytes, encoding, Value::absent())) return to_utf8(text.as<Str>());
  if (!is_instance(state.exception, lookup_error) && !is_instance(state.exception, value_error)) return Failure{};
  const Ref cause = take_exception();
  const Ref message = EML_TRY(str_of(cause));
  if (filename.empty()) return raise(syntax_error, {message.as<Str>()});
  const Ref place = make_tuple({make_str(filename), Value::small(0), Value::small(-1), Value::none()});
  return raise_instance(EML_TRY(call(&syntax_error, {message, place})));
}

}  // namespace eml::rt
