#include "runtime/codecs.h"

#include <algorithm>

#include "runtime/arguments.h"
#include "runtime/native.h"
#include "runtime/text.h"
#include "runtime/unicode.h"

namespace eml::rt {
namespace {

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
constexpr std::string_view kLittleMark = "\xFF\xFE";
constexpr std::string_view kBigMark = "\xFE\xFF";

// Like kUnexpectedEnd, this fault goes away if more bytes follow.
constexpr char kTruncated[] = "truncated data";
constexpr char kUnmapped[] = "character maps to <undefined>";

// Where Windows-1252 differs from Latin-1: the bytes from 0x80, with 0 for those that it leaves out.
constexpr std::u16string_view kCp1252Controls{
    u"\u20AC\0\u201A\u0192\u201E\u2026\u2020\u2021\u02C6\u2030\u0160\u2039\u0152\0\u017D\0"
    u"\0\u2018\u2019\u201C\u201D\u2022\u2013\u2014\u02DC\u2122\u0161\u203A\u0153\0\u017E\u0178",
    32};

// By Encoding. Each name has a space on both sides.
constexpr std::string_view kSpellings[] = {
    " utf_8 utf8 u8 utf cp65001 ",
    " utf_8_sig ",
    " latin_1 latin1 latin l1 iso_8859_1 iso8859_1 iso8859 8859 cp819 ",
    " ascii us_ascii us 646 csascii ansi_x3.4_1968 ",
    " cp1252 windows_1252 1252 ",
    " utf_16 utf16 u16 ",
    " utf_16_le utf_16le ",
    " utf_16_be utf_16be ",
};

// Every other encoding of Python's has a digit in its name, or starts with one of these.
constexpr std::string_view kOtherEncodingStems[] = {
    "ansi",  "arabic", "charmap", "chinese", "cp_",     "cs",   "cyrillic", "dbcs",  "ebcdic", "euc",       "gbk",
    "greek", "hebrew", "hex",     "hkscs",   "hz",      "idna", "iso",      "johab", "korean", "locale",    "mac",
    "mbcs",  "ms",     "oem",     "palmos",  "puny",    "quo",  "raw_",     "rusc",  "s_jis",  "shift",     "sjis",
    "thai",  "u_jis",  "uhc",     "ujis",    "unicode", "uu",   "x_mac",    "zip",   "zlib",   "undefined",
};

constexpr std::string_view kHandlerNames[] = {
    "strict",          "ignore",        "replace",    "backslashreplace", "xmlcharrefreplace",
    "surrogateescape", "surrogatepass", "namereplace"};

// In lower case, with one underscore for each run of punctuation.
std::string normalized_name(const Str* name) {
  std::string result;
  bool gap = false;
  for (size_t i = 0; i < name->length; ++i) {
    const char32_t code = name->at(i);
    const bool kept = code == '.' || (code < 128 && unicode::is_alphanumeric(code));
    if (kept && gap && !result.empty()) result += '_';
    if (kept) result += static_cast<char>(unicode::is_upper(code) ? code | 0x20 : code);
    gap = !kept;
  }
  return result;
}

Result<Encoding> find_encoding(const Str* given) {
  if (given->bytes() == "utf-8") return Encoding::Utf8;
  const std::string name = normalized_name(given);
  for (size_t i = 0; i < std::size(kSpellings); ++i) {
    if (kSpellings[i].find(" " + name + " ") != std::string_view::npos) return static_cast<Encoding>(i);
  }
  if (name.find_first_of("0123456789") != std::string::npos ||
      std::any_of(std::begin(kOtherEncodingStems), std::end(kOtherEncodingStems),
                  [&](std::string_view stem) { return name.starts_with(stem); })) {
    return raise_gap({"the encoding '", given, "'"});
  }
  return raise(lookup_error, {"unknown encoding: ", given});
}

Utf8Sequence read_utf16(std::string_view bytes, bool big, bool allow_surrogates) {
  const auto unit = [&](size_t offset) {
    return char32_t{static_cast<uint8_t>(bytes[offset + (big ? 0 : 1)])} << 8 |
           static_cast<uint8_t>(bytes[offset + (big ? 1 : 0)]);
  };
  if (bytes.size() < 2) return {0, 1, kTruncated};
  const char32_t first = unit(0);
  if (!unicode::is_surrogate(first)) return {first, 2};
  if (first < 0xDC00 && bytes.size() >= 4 && unit(2) >> 10 == 0xDC00 >> 10) {
    return {0x10000 + ((first & 0x3FF) << 10 | (unit(2) & 0x3FF)), 4};
  }
  if (allow_surrogates) return {first, 2};
  if (first >= 0xDC00) return {0, 2, "illegal encoding"};
  return bytes.size() < 4 ? Utf8Sequence{0, bytes.size(), kUnexpectedEnd}
                          : Utf8Sequence{0, 2, "illegal UTF-16 surrogate"};
}

bool has_surrogates(const Str* text) {
  return text->is_wide() && std::any_of(text->wide(), text->wide() + text->length, unicode::is_surrogate);
}

void append_utf16_unit(std::string& out, char32_t unit, bool big) {
  out += static_cast<char>(big ? unit >> 8 : unit);
  out += static_cast<char>(big ? unit : unit >> 8);
}

}  // namespace

Result<Codec> Codec::find(Value encoding, Value errors) {
  Codec codec;
  if (encoding.is<Str>()) codec.declared_ = codec.encoding_ = EML_TRY(find_encoding(encoding.as<Str>()));
  if (errors.is<Str>()) {
    const auto* found = std::find(std::begin(kHandlerNames), std::end(kHandlerNames), errors.as<Str>()->bytes());
    codec.handler_ = static_cast<Handler>(found - kHandlerNames);
    codec.handler_name_ = errors;
  }
  return codec;
}

void Codec::skip_mark() {
  if (encoding_ == Encoding::Utf8Sig) encoding_ = Encoding::Utf8;
  if (encoding_ == Encoding::Utf16) encoding_ = Encoding::Utf16Little;
}

std::string_view Codec::name() const {
  constexpr std::string_view kNames[] = {"utf-8",   "utf-8",  "latin-1",   "ascii",
                                         "charmap", "utf-16", "utf-16-le", "utf-16-be"};
  return kNames[static_cast<size_t>(encoding_)];
}

Failure Codec::raise_unusable_handler() const {
  if (handler_ == Handler::NameReplace) return raise_gap({"the error handler 'namereplace'"});
  return raise(lookup_error, {"unknown error handler name '", handler_name_.as<Str>(), "'"});
}

bool Codec::encode_character(std::string& out, char32_t code) const {
  if (unicode::is_surrogate(code) && handler_ != Handler::SurrogatePass) return false;
  if (encoding_ == Encoding::Utf8) {
    append_utf8_character(out, code);
  } else if (encoding_ >= Encoding::Utf16) {
    const bool big = encoding_ == Encoding::Utf16Big;
    if (code >= 0x10000) append_utf16_unit(out, 0xD800 | (code - 0x10000) >> 10, big);
    append_utf16_unit(out, code >= 0x10000 ? 0xDC00 | (code & 0x3FF) : code, big);
  } else if (encoding_ == Encoding::Cp1252 && code >= 0x80 && (code < 0xA0 || code > 0xFF)) {
    const size_t place = code < 0x10000 ? kCp1252Controls.find(static_cast<char16_t>(code)) : kNotFound;
    if (place == kNotFound) return false;
    out += static_cast<char>(0x80 + place);
  } else {
    if (code >= (encoding_ == Encoding::Ascii ? 0x80U : 0x100U)) return false;
    out += static_cast<char>(code);
  }
  return true;
}

Status Codec::encode_fault(std::string& out, Str* text, size_t start, size_t stop) const {
  StrBuilder stand_in;
  for (size_t i = start; i < stop; ++i) {
    const char32_t code = text->at(i);
    if (handler_ == Handler::Replace) {
      stand_in.append('?');
    } else if (handler_ == Handler::BackslashReplace) {
      append_escape(stand_in, code);
    } else if (handler_ == Handler::XmlCharRefReplace) {
      stand_in.append_ascii("&#" + std::to_string(code) + ";");
    } else if (handler_ == Handler::SurrogateEscape && code - (kEscapedByteBase + 0x80) < 0x80 &&
               encoding_ < Encoding::Utf16) {
      out += static_cast<char>(code - kEscapedByteBase);
      if (encoding_ != Encoding::Cp1252) start = i + 1;
    } else if (handler_ >= Handler::NameReplace) {
      return raise_unusable_handler();
    } else if (handler_ != Handler::Ignore) {
      const char* reason = "surrogates not allowed";
      if (encoding_ == Encoding::Ascii) reason = "ordinal not in range(128)";
      if (encoding_ == Encoding::Latin1) reason = "ordinal not in range(256)";
      if (encoding_ == Encoding::Cp1252) reason = kUnmapped;
      return raise_unicode_error(unicode_encode_error, declared_ == Encoding::Utf16 ? "utf-16" : name(), text,
                                 static_cast<int64_t>(start), static_cast<int64_t>(stop), reason);
    }
  }
  for (const char character : stand_in.narrow_bytes()) encode_character(out, character);
  return Ok{};
}

Status Codec::encode(std::string& out, Str* text) {
  if (encoding_ == Encoding::Utf8Sig) out += kUtf8Mark;
  if (encoding_ == Encoding::Utf16) out += kLittleMark;
  skip_mark();
  if (text->is_ascii() && passes_ascii()) {
    out += text->bytes();
    return Ok{};
  }
  if (encoding_ == Encoding::Utf8 && !has_surrogates(text)) {
    append_utf8(out, text);
    return Ok{};
  }
  for (size_t i = 0; i < text->length; ++i) {
    if (encode_character(out, text->at(i))) continue;
    size_t stop = i + 1;
    std::string unused;
    while (encoding_ < Encoding::Utf16 && stop < text->length && !encode_character(unused, text->at(stop))) ++stop;
    EML_TRY(encode_fault(out, text, i, stop));
    i = stop - 1;
  }
  return Ok{};
}

Utf8Sequence Codec::read_character(std::string_view bytes) const {
  const auto byte = static_cast<uint8_t>(bytes[0]);
  switch (encoding_) {
    case Encoding::Utf8: {
      if (handler_ == Handler::SurrogatePass && read_utf8(bytes, true).fault == nullptr) return read_utf8(bytes, true);
      return read_utf8(bytes, false);
    }
    case Encoding::Ascii: return {byte, 1, byte < 0x80 ? nullptr : "ordinal not in range(128)"};
    case Encoding::Cp1252:
      if (byte < 0x80 || byte >= 0xA0) return {byte, 1};
      return {kCp1252Controls[byte - 0x80], 1, kCp1252Controls[byte - 0x80] != 0 ? nullptr : kUnmapped};
    case Encoding::Latin1: return {byte, 1};
    default: return read_utf16(bytes, encoding_ == Encoding::Utf16Big, handler_ == Handler::SurrogatePass);
  }
}

Result<size_t> Codec::decode_fault(StrBuilder& out, std::string_view bytes, size_t start,
                                   const Utf8Sequence& sequence) const {
  const std::string_view faulty = bytes.substr(start, sequence.size);
  if (handler_ == Handler::Replace) {
    out.append_character(0xFFFD);
  } else if (handler_ == Handler::BackslashReplace) {
    for (const char byte : faulty) append_escape(out, static_cast<uint8_t>(byte));
  } else if (handler_ == Handler::SurrogateEscape && (faulty[0] & 0x80) != 0) {
    size_t kept = 0;
    for (; kept < faulty.size() && (faulty[kept] & 0x80) != 0; ++kept) {
      out.append_character(kEscapedByteBase + static_cast<uint8_t>(faulty[kept]));
    }
    return kept;
  } else if (handler_ == Handler::XmlCharRefReplace || handler_ == Handler::NameReplace) {
    return raise(type_error, {"don't know how to handle UnicodeDecodeError in error callback"});
  } else if (handler_ == Handler::Unknown) {
    return raise_unusable_handler();
  } else if (handler_ != Handler::Ignore) {
    return raise_unicode_error(unicode_decode_error, name(), make_bytes(bytes), static_cast<int64_t>(start),
                               static_cast<int64_t>(start + sequence.size), sequence.fault);
  }
  return faulty.size();
}

Ref Codec::decode(std::string_view& bytes, bool is_final) {
  if (passes_ascii() && is_all_ascii(bytes)) return make_ascii(std::exchange(bytes, {}));
  if (encoding_ == Encoding::Utf8) {
    if (Ref text = decode_valid_utf8(bytes, is_final)) return text;
  }
  StrBuilder out;
  bytes.remove_prefix(EML_TRY(decode_each(out, bytes, is_final)));
  return out.finish();
}

Result<size_t> Codec::decode_each(StrBuilder& out, std::string_view bytes, bool is_final) {
  size_t dropped = 0;  // a UTF-8 mark, which positions in errors do not count
  size_t position = 0;
  if (encoding_ == Encoding::Utf8Sig) {
    if (!is_final && bytes.size() < kUtf8Mark.size() && kUtf8Mark.starts_with(bytes)) return size_t{0};
    if (bytes.starts_with(kUtf8Mark)) bytes.remove_prefix(dropped = kUtf8Mark.size());
  } else if (encoding_ == Encoding::Utf16) {
    if (bytes.size() < (is_final ? 1 : kBigMark.size())) return size_t{0};
    if (bytes.starts_with(kBigMark)) encoding_ = Encoding::Utf16Big;
    if (bytes.starts_with(kBigMark) || bytes.starts_with(kLittleMark)) position = kBigMark.size();
    if (requires_mark_ && position == 0) {
      return raise_unicode_error(unicode_decode_error, name(), make_bytes(bytes), 0, 2,
                                 "Stream does not start with BOM");
    }
  }
  skip_mark();
  while (position < bytes.size()) {
    if (passes_ascii() && static_cast<uint8_t>(bytes[position]) < 0x80) {
      const size_t plain = ascii_prefix_length(bytes.substr(position));
      out.append_ascii(bytes.substr(position, plain));
      position += plain;
      continue;
    }
    const Utf8Sequence sequence = read_character(bytes.substr(position));
    if (sequence.fault == nullptr) {
      out.append_character(sequence.code);
      position += sequence.size;
    } else if (!is_final && (sequence.fault == &kUnexpectedEnd[0] || sequence.fault == &kTruncated[0])) {
      break;
    } else {
      position += EML_TRY(decode_fault(out, bytes, position, sequence));
    }
  }
  return dropped + position;
}

Status check_codec_argument(std::string_view function, std::string_view argument, Value value) {
  if (value.is_absent()) return Ok{};
  if (!value.is<Str>()) return raise_bad_argument(function, join_pieces({"argument '", argument, "'"}), "str", value);
  if (Text(value).has(0)) return raise(value_error, {"embedded null character"});
  return Ok{};
}

Ref encode_str(Str* text, Value encoding, Value errors) {
  Codec codec = EML_TRY(Codec::find(encoding, errors));
  if (text->is_ascii() && codec.passes_ascii()) return make_bytes(text->bytes());
  std::string out;
  EML_TRY(codec.encode(out, text));
  return make_bytes(out);
}

Ref decode_bytes(std::string_view bytes, Value encoding, Value errors) {
  if (bytes.empty()) return empty_str();
  return EML_TRY(Codec::find(encoding, errors)).decode(bytes, true);
}

}  // namespace eml::rt
