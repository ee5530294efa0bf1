#include "runtime/strings/utf8.h"

#include "runtime/strings/text.h"
#include "runtime/strings/unicode.h"
#include "runtime/strings/units.h"

namespace eml::rt {
namespace {

constexpr bool is_continuation(uint8_t byte) { return (byte & 0xC0) == 0x80; }

// Returns the end of what it wrote, which is at most four bytes.
[[gnu::always_inline]] inline uint8_t* write_character(uint8_t* out, char32_t code) {
  if (code < 0x80) {
    *out++ = code;
    return out;
  }
  if (code < 0x800) {
    *out++ = 0xC0 | code >> 6;
  } else {
    if (code < 0x10000) {
      *out++ = 0xE0 | code >> 12;
    } else {
      *out++ = 0xF0 | code >> 18;
      *out++ = 0x80 | (code >> 12 & 0x3F);
    }
    *out++ = 0x80 | (code >> 6 & 0x3F);
  }
  *out++ = 0x80 | (code & 0x3F);
  return out;
}

size_t utf8_size(const Str* string, size_t start, size_t length) {
  return visit_units(string, [&]<class Unit>(const Unit* codes) {
    size_t size = length + count_units(codes + start, length, [](Unit code) { return code >= 0x80; });
    if constexpr (sizeof(Unit) > 1) size += count_units(codes + start, length, [](Unit code) { return code >= 0x800; });
    if constexpr (sizeof(Unit) > 2)
      size += count_units(codes + start, length, [](Unit code) { return code >= 0x10000; });
    return size;
  });
}

void write_utf8(uint8_t* target, const Str* string, size_t start, size_t length) {
  visit_units(string, [&](const auto* codes) {
    uint8_t* out = target;
    codes += start;
    for (const auto* end = codes + length; codes != end;) {
      const size_t count = std::min<size_t>(kUnitBlock, end - codes);
      if (count == kUnitBlock && block_bits(codes) < 0x80) {
        convert_units(out, codes, kUnitBlock);
        out += kUnitBlock;
      } else {
        for (size_t i = 0; i < count; ++i) out = write_character(out, codes[i]);
      }
      codes += count;
    }
  });
}

// False at a fault. There is a place in `codes` for each byte that is not a continuation.
template <class Unit>
bool read_codes(Unit* codes, std::string_view text) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  for (const uint8_t* end = bytes + text.size(); bytes != end;) {
    const char32_t lead = *bytes;
    const size_t left = end - bytes;
    if (lead < 0x80) {
      uint64_t word = UINT64_MAX;
      if (left >= 8) std::memcpy(&word, bytes, 8);
      if ((word & 0x8080808080808080) != 0) {
        *codes++ = static_cast<Unit>(*bytes++);
        continue;
      }
      uint8_t plain[8];
      std::memcpy(plain, &word, 8);
      for (const uint8_t byte : plain) *codes++ = byte;
      bytes += 8;
    } else if (lead < 0xE0) {
      if (lead < 0xC2 || left < 2 || !is_continuation(bytes[1])) return false;
      *codes++ = static_cast<Unit>((lead & 0x1F) << 6 | (bytes[1] & 0x3F));
      bytes += 2;
    } else if (lead < 0xF0) {
      if (left < 3 || !is_continuation(bytes[1]) || !is_continuation(bytes[2])) return false;
      const char32_t code = (lead & 0x0F) << 12 | (bytes[1] & 0x3F) << 6 | (bytes[2] & 0x3F);
      if (code < 0x800 || unicode::is_surrogate(code)) return false;
      *codes++ = static_cast<Unit>(code);
      bytes += 3;
    } else {
      const Utf8Sequence sequence = read_utf8({reinterpret_cast<const char*>(bytes), left}, false);
      if (sequence.fault != nullptr) return false;
      *codes++ = static_cast<Unit>(sequence.code);
      bytes += 4;
    }
  }
  return true;
}

size_t unfinished_size(std::string_view bytes) {
  for (size_t size = 1; size <= std::min<size_t>(bytes.size(), 3); ++size) {
    if (read_utf8(bytes.substr(bytes.size() - size), false).fault == &kUnexpectedEnd[0]) return size;
  }
  return 0;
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
  const std::string_view whole = bytes.substr(0, bytes.size() - (is_final ? 0 : unfinished_size(bytes)));
  const size_t plain = ascii_prefix_length(whole);
  Ref text;
  if (plain == whole.size()) {
    text = make_ascii(whole);
  } else {
    // If the bytes are valid, the first byte of each character tells its width.
    const auto* rest = reinterpret_cast<const uint8_t*>(whole.data()) + plain;
    const size_t size = whole.size() - plain;
    const auto reaches = [&](uint8_t lead) {
      return first_position<uint8_t>(size, [=](size_t i) { return rest[i] >= lead; }) != size;
    };
    const size_t length = whole.size() - count_units(rest, size, is_continuation);
    Str* string = allocate_str(length, Str::width_for(!reaches(0xC4) ? 0xFF : (reaches(0xF0) ? 0x10000 : 0x100)));
    text = Ref::adopt(string);
    if (!visit_units(string, [&](auto* codes) { return read_codes(codes, whole); })) return {};
    if (length == 1) text = make_character(string->at(0));
  }
  bytes.remove_prefix(whole.size());
  return text;
}

Ref encode_valid_utf8(const Str* string) {
  const auto has_surrogate = [&]<class Unit>(const Unit* codes) {
    return count_units(codes, string->length,
                       [](Unit code) { return static_cast<Unit>(code - 0xD800) < Unit(0x800); }) != 0;
  };
  if (string->is_wide() &&
      (string->is_astral() ? has_surrogate(string->units<char32_t>()) : has_surrogate(string->units<char16_t>())))
    return {};
  Bytes* bytes = allocate_bytes(utf8_size(string, 0, string->length));
  write_utf8(bytes->data(), string, 0, string->length);
  return Ref::adopt(bytes);
}

void append_utf8_character(std::string& out, char32_t code) {
  uint8_t bytes[4];
  out.append(reinterpret_cast<const char*>(bytes), write_character(bytes, code) - bytes);
}

void append_utf8(std::string& out, const Str* string, size_t start, size_t stop) {
  if (string->is_ascii()) {
    out.append(string->units<char>() + start, stop - start);
    return;
  }
  const size_t offset = out.size();
  out.resize(offset + utf8_size(string, start, stop - start));
  write_utf8(reinterpret_cast<uint8_t*>(out.data()) + offset, string, start, stop - start);
}

void append_utf8(std::string& out, const Str* string) { append_utf8(out, string, 0, string->length); }

std::string to_utf8(const Str* string) {
  std::string out;
  append_utf8(out, string);
  return out;
}

}  // namespace eml::rt
