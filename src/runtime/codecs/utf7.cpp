// UTF-7 (RFC 2152): ASCII, with other text as UTF-16 in base 64 between "+" and "-".
#include "runtime/codecs/coders.h"
#include "runtime/strings/unicode.h"

namespace eml::rt {
namespace {

constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

size_t digit_of(char32_t code) { return code < 128 ? kDigits.find(static_cast<char>(code)) : std::string_view::npos; }
bool is_base64(char32_t code) { return digit_of(code) != std::string_view::npos; }

bool stands_for_itself(char32_t code) {
  if (code < ' ') return code == '\t' || code == '\n' || code == '\r';
  return code < '~' && code != '+' && code != '\\';
}

// Decodes the run that starts with the "+" at the position.
Status decode_run(Decoding& run) {
  const size_t start = run.position++;
  if (!run.at_end() && run.byte_at(run.position) == '-') {
    run.out.append('+');
    ++run.position;
    return Ok{};
  }
  if (!run.at_end() && !is_base64(run.byte_at(run.position)))
    return run.fault("utf7", start, start + 2, "ill-formed sequence");
  uint32_t bits = 0;
  int count = 0;
  char32_t pending = 0;  // a high surrogate
  for (; !run.at_end() && is_base64(run.byte_at(run.position)); ++run.position) {
    bits = bits << 6 | digit_of(run.byte_at(run.position));
    count += 6;
    if (count < 16) continue;
    count -= 16;
    char32_t unit = bits >> count;
    bits &= (1U << count) - 1;
    if (pending != 0 && unit >> 10 == 0xDC00 >> 10) {
      unit = unicode::join_surrogates(pending, unit);
    } else if (pending != 0) {
      run.out.append_character(pending);
    }
    pending = unit >> 10 == 0xD800 >> 10 ? unit : 0;
    if (pending == 0) run.out.append_character(unit);
  }
  if (run.at_end()) {
    if (pending == 0 && count < 6 && bits == 0) return Ok{};
    return run.fault("utf7", start, run.position, "unterminated shift sequence");
  }
  if (count >= 6) return run.fault("utf7", start, run.position + 1, "partial character in shift sequence");
  if (bits != 0) return run.fault("utf7", start, run.position + 1, "non-zero padding bits in shift sequence");
  if (pending != 0 && run.byte_at(run.position) < 128) run.out.append_character(pending);
  if (run.byte_at(run.position) == '-') ++run.position;
  return Ok{};
}

bool has_end(const Decoding& run) {
  return run.bytes.find_first_not_of(kDigits, run.position) != std::string_view::npos;
}

}  // namespace

Ref decode_utf7(Decoding& run) {
  while (!run.at_end()) {
    const uint8_t byte = run.byte_at(run.position);
    if (byte == '+') {
      if (!run.is_final && !has_end(run)) break;
      EML_TRY(decode_run(run));
    } else if (byte < 128) {
      run.out.append_character(byte);
      ++run.position;
    } else {
      EML_TRY(run.fault("utf7", run.position, run.position + 1, "unexpected special character"));
    }
  }
  return run.out.finish();
}

Status encode_utf7(Encoder& run) {
  const Str* text = run.text;
  for (size_t i = 0; i < text->length;) {
    if (stands_for_itself(text->at(i)) || text->at(i) == '+') {
      run.out += static_cast<char>(text->at(i));
      if (text->at(i++) == '+') run.out += '-';
      continue;
    }
    run.out += '+';
    uint32_t bits = 0;
    int count = 0;
    const auto write = [&](char32_t unit) {
      bits = bits << 16 | unit;
      for (count += 16; count >= 6; count -= 6) run.out += kDigits[bits >> (count - 6) & 63];
    };
    for (; i < text->length && !stands_for_itself(text->at(i)); ++i) {
      const char32_t code = text->at(i);
      if (code >= 0x10000) write(unicode::high_surrogate(code));
      write(code >= 0x10000 ? unicode::low_surrogate(code) : code);
    }
    if (count != 0) run.out += kDigits[bits << (6 - count) & 63];
    if (i == text->length || is_base64(text->at(i)) || text->at(i) == '-') run.out += '-';
  }
  return Ok{};
}

}  // namespace eml::rt
