// The codecs that read and write backslash escapes.
#include "base/unicode/database.h"
#include "runtime/codecs/coders.h"
#include "runtime/core/errors.h"
#include "runtime/numbers/number_text.h"
#include "runtime/strings/text.h"
#include "runtime/strings/unicode.h"

namespace eml::rt {
namespace {

// What the escape of one letter or mark means, or a negative number.
int simple_escape(char letter) {
  const size_t place = std::string_view("\\'\"abfnrtv").find(letter);
  return place != kNotFound ? "\\'\"\a\b\f\n\r\t\v"[place] : -1;
}

bool is_octal(char digit) { return digit >= '0' && digit <= '7'; }

// Reads up to three digits.
char32_t take_octal(std::string_view bytes, size_t& position) {
  char32_t code = 0;
  for (int count = 0; count < 3 && position < bytes.size() && is_octal(bytes[position]); ++count) {
    code = code * 8 + (bytes[position++] - '0');
  }
  return code;
}

// `escape` is what followed the first backslash that meant nothing, if any did.
Status warn_of_escape(std::string_view escape, std::string_view prefix) {
  if (escape.empty()) return Ok{};
  return warn("DeprecationWarning",
              {prefix, "\"\\", make_latin1(escape).as<Str>(), "\" is an invalid ", is_octal(escape[0]) ? "octal " : "",
               "escape sequence. Such sequences will not work in the future. "});
}

class EscapeDecoder {
 public:
  EscapeDecoder(Decoding& run, bool is_raw) : run_(run), is_raw_(is_raw) {}

  Ref decode() {
    while (!run_.at_end()) {
      start_ = std::min(run_.bytes.find('\\', run_.position), run_.bytes.size());
      run_.out.append_latin1(run_.bytes.substr(run_.position, start_ - run_.position));
      run_.position = start_;
      if (run_.at_end()) break;
      ++run_.position;
      if (!EML_TRY(read_escape())) {
        run_.position = start_;
        break;
      }
    }
    EML_TRY(warn_of_escape(first_invalid_, ""));
    return run_.out.finish();
  }

 private:
  // Each of these returns false if the escape is unfinished and more bytes may come.
  Result<bool> fault(std::string_view reason) {
    EML_TRY(run_.fault(is_raw_ ? "rawunicodeescape" : "unicodeescape", start_, run_.position, reason));
    return true;
  }
  Result<bool> unfinished(std::string_view reason) { return run_.is_final ? fault(reason) : false; }
  bool emit(char32_t code) {
    run_.out.append_character(code);
    return true;
  }

  Result<bool> read_escape() {
    if (run_.at_end()) return is_raw_ && run_.is_final ? emit('\\') : unfinished("\\ at end of string");
    const char letter = run_.bytes[run_.position++];
    if (letter == 'u') return read_hex(4, "truncated \\uXXXX escape");
    if (letter == 'U') return read_hex(8, "truncated \\UXXXXXXXX escape");
    if (!is_raw_) {
      if (letter == '\n') return true;
      if (letter == 'x') return read_hex(2, "truncated \\xXX escape");
      if (letter == 'N') return read_name();
      if (simple_escape(letter) >= 0) return emit(simple_escape(letter));
      const char32_t code = is_octal(letter) ? take_octal(run_.bytes, --run_.position) : UINT32_MAX;
      if (code > 0xFF && first_invalid_.empty())
        first_invalid_ = run_.bytes.substr(start_ + 1, run_.position - start_ - 1);
      if (is_octal(letter)) return emit(code);
    }
    run_.out.append('\\');
    return emit(static_cast<uint8_t>(letter));
  }

  Result<bool> read_hex(int digits, std::string_view reason) {
    char32_t code = 0;
    for (; digits > 0; --digits, ++run_.position) {
      if (run_.at_end()) return unfinished(reason);
      const int digit = digit_value(run_.byte_at(run_.position));
      if (digit >= 16) return fault(reason);
      code = code * 16 + digit;
    }
    if (code <= unicode::kLastCodePoint) return emit(code);
    return fault(is_raw_ ? "\\Uxxxxxxxx out of range" : "illegal Unicode character");
  }

  Result<bool> read_name() {
    constexpr std::string_view kMalformed = "malformed \\N character escape";
    if (run_.at_end()) return unfinished(kMalformed);
    if (run_.byte_at(run_.position) != '{') return fault(kMalformed);
    const size_t first = run_.position + 1;
    run_.position = std::min(run_.bytes.find('}', first), run_.bytes.size());
    if (run_.at_end()) return unfinished(kMalformed);
    if (run_.position == first) return fault(kMalformed);
    const std::u32string codes = unicode_database::characters_named(run_.bytes.substr(first, run_.position++ - first));
    return codes.size() == 1 ? emit(codes[0]) : fault("unknown Unicode character name");
  }

  Decoding& run_;
  bool is_raw_;
  size_t start_ = 0;  // of the escape being read
  std::string first_invalid_;
};

void append_escaped(StrBuilder& out, char32_t code) {
  if (code >= ' ' && code < 127) {
    if (code == '\\') out.append('\\');
    out.append_character(code);
  } else if (code == '\n' || code == '\r' || code == '\t') {
    out.append_ascii(code == '\n' ? "\\n" : (code == '\r' ? "\\r" : "\\t"));
  } else {
    append_escape(out, code);
  }
}

}  // namespace

Ref decode_unicode_escape(Decoding& run) { return EscapeDecoder(run, false).decode(); }
Ref decode_raw_unicode_escape(Decoding& run) { return EscapeDecoder(run, true).decode(); }

Status encode_unicode_escape(Encoder& run) {
  StrBuilder out;
  for (size_t i = 0; i < run.text->length; ++i) append_escaped(out, run.text->at(i));
  run.out += out.narrow_bytes();
  return Ok{};
}

Status encode_raw_unicode_escape(Encoder& run) {
  StrBuilder out;
  for (size_t i = 0; i < run.text->length; ++i) {
    const char32_t code = run.text->at(i);
    code < 256 ? out.append_character(code) : append_escape(out, code);
  }
  run.out += out.narrow_bytes();
  return Ok{};
}

Ref encode_byte_escapes(std::string_view bytes) {
  StrBuilder out;
  for (const char byte : bytes) {
    if (byte == '\'') out.append('\\');
    append_escaped(out, static_cast<uint8_t>(byte));
  }
  return make_bytes(out.narrow_bytes());
}

Ref decode_byte_escapes(std::string_view bytes, Value errors) {
  const std::string handler = errors.is<Str>() ? to_utf8(errors.as<Str>()) : "strict";
  const auto hex_at = [&](size_t position) {
    return position < bytes.size() ? digit_value(static_cast<uint8_t>(bytes[position])) : 16;
  };
  std::string out;
  std::string first_invalid;
  for (size_t i = 0; i < bytes.size();) {
    if (bytes[i++] != '\\') {
      out += bytes[i - 1];
      continue;
    }
    if (i == bytes.size()) return raise(value_error, {"Trailing \\ in string"});
    const char letter = bytes[i++];
    if (simple_escape(letter) >= 0) {
      out += static_cast<char>(simple_escape(letter));
    } else if (is_octal(letter)) {
      const char32_t code = take_octal(bytes, --i);
      if (code > 0xFF && first_invalid.empty()) first_invalid = bytes.substr(i - 3, 3);
      out += static_cast<char>(code);
    } else if (letter == 'x' && hex_at(i) < 16 && hex_at(i + 1) < 16) {
      out += static_cast<char>(hex_at(i) * 16 + hex_at(i + 1));
      i += 2;
    } else if (letter == 'x') {
      if (handler == "strict") return raise(value_error, {"invalid \\x escape at position ", i - 2});
      if (handler == "replace") {
        out += '?';
      } else if (handler != "ignore") {
        return raise(value_error, {"decoding error; unknown error handling code: ", handler});
      }
      if (hex_at(i) < 16) ++i;
    } else if (letter != '\n') {
      if (first_invalid.empty()) first_invalid = letter;
      out += '\\';
      out += letter;
    }
  }
  EML_TRY(warn_of_escape(first_invalid, "b"));
  return make_bytes(out);
}

}  // namespace eml::rt
