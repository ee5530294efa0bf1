#include "runtime/utf8.h"

#include "runtime/text.h"

namespace eml::rt {
namespace {

// Returns the end of what it wrote, which is at most four bytes.
char* write_character(char* out, char32_t code) {
  if (code < 0x80) {
    *out++ = static_cast<char>(code);
    return out;
  }
  int following = code < 0x800 ? 1 : (code < 0x10000 ? 2 : 3);
  *out++ = static_cast<char>(0xFF80 >> following | code >> (6 * following));
  while (following-- > 0) *out++ = static_cast<char>(0x80 | (code >> (6 * following) & 0x3F));
  return out;
}

template <class Char>
void append_codes(std::string& out, const Char* codes, size_t length) {
  constexpr size_t kBatch = 256;
  char batch[4 * kBatch];
  for (size_t done = 0; done < length;) {
    char* end = batch;
    for (const size_t stop = std::min(done + kBatch, length); done < stop; ++done)
      end = write_character(end, codes[done]);
    out.append(batch, end - batch);
  }
}

// The bytes are known to hold `length` valid characters.
template <class Char>
void read_codes(Char* codes, size_t length, const uint8_t* bytes) {
  for (size_t i = 0; i < length; ++i) {
    char32_t code = *bytes++;
    if (code >= 0x80) {
      const int size = code < 0xE0 ? 2 : (code < 0xF0 ? 3 : 4);
      code &= 0x7F >> size;
      for (int taken = 1; taken < size; ++taken) code = code << 6 | (*bytes++ & 0x3F);
    }
    codes[i] = static_cast<Char>(code);
  }
}

}  // namespace

Utf8Sequence read_utf8(std::string_view bytes, bool allow_surrogates) {
  const auto lead = static_cast<uint8_t>(bytes[0]);
  if (lead < 0x80) return {lead, 1};
  if (lead < 0xC2 || lead > 0xF4) return {0, 1, "invalid start byte"};
  const size_t size = std::countl_one(lead);
  // The second byte's range rules out overlong forms, surrogates and what lies past U+10FFFF.
  uint8_t least = lead == 0xE0 ? 0xA0 : (lead == 0xF0 ? 0x90 : 0x80);
  uint8_t most = lead == 0xED && !allow_surrogates ? 0x9F : (lead == 0xF4 ? 0x8F : 0xBF);
  char32_t code = lead & (0x7F >> size);
  for (size_t i = 1; i < size; ++i, least = 0x80, most = 0xBF) {
    if (i == bytes.size()) return {0, i, kUnexpectedEnd};
    const auto byte = static_cast<uint8_t>(bytes[i]);
    if (byte < least || byte > most) return {0, i, "invalid continuation byte"};
    code = code << 6 | (byte & 0x3F);
  }
  return {code, size};
}

Ref decode_valid_utf8(std::string_view& bytes, bool is_final) {
  std::string_view rest = bytes;
  size_t length = 0;
  char32_t bits = 0;
  while (!rest.empty()) {
    if (static_cast<uint8_t>(rest[0]) < 0x80) {
      const size_t plain = ascii_prefix_length(rest);
      length += plain;
      rest.remove_prefix(plain);
      continue;
    }
    const Utf8Sequence sequence = read_utf8(rest, false);
    if (sequence.fault == &kUnexpectedEnd[0] && !is_final) break;
    if (sequence.fault != nullptr) return {};
    bits |= sequence.code;
    ++length;
    rest.remove_prefix(sequence.size);
  }
  const std::string_view valid = std::exchange(bytes, rest);
  if (bits == 0) return make_ascii(valid.substr(0, length));
  if (length == 1) return make_character(bits);
  Str* string = allocate_str(length, bits >= 256 ? Str::kWide : 0);
  const auto* source = reinterpret_cast<const uint8_t*>(valid.data());
  string->is_wide() ? read_codes(string->wide(), length, source) : read_codes(string->narrow(), length, source);
  return Ref::adopt(string);
}

void append_utf8_character(std::string& out, char32_t code) { append_codes(out, &code, 1); }

void append_utf8(std::string& out, const Str* string) {
  if (string->is_ascii()) {
    out += string->bytes();
  } else if (string->is_wide()) {
    append_codes(out, string->wide(), string->length);
  } else {
    append_codes(out, string->narrow(), string->length);
  }
}

std::string to_utf8(const Str* string) {
  std::string out;
  append_utf8(out, string);
  return out;
}

}  // namespace eml::rt
