#pragma once

#include "runtime/codecs/faults.h"

// The decoders and encoders themselves. A decoder returns the text, and leaves in `position` how much it consumed.
namespace eml::rt {

// As the `_codecs` module numbers them. A decoder settles Marked by the mark if there is one, and an encoder writes
// one.
enum class ByteOrder : int8_t { Little = -1, Marked = 0, Big = 1 };

// unicode_forms.cpp
Ref decode_utf8(Decoding& run);
Ref decode_ascii(Decoding& run);
Ref decode_latin1(Decoding& run);
Ref decode_utf16(Decoding& run, ByteOrder& order);
Ref decode_utf32(Decoding& run, ByteOrder& order);
Status encode_utf8(Encoder& run);
Status encode_ascii(Encoder& run);
Status encode_latin1(Encoder& run);
Status encode_utf16(Encoder& run, ByteOrder order);
Status encode_utf32(Encoder& run, ByteOrder order);

// utf7.cpp
Ref decode_utf7(Decoding& run);
Status encode_utf7(Encoder& run);

// escapes.cpp
Ref decode_unicode_escape(Decoding& run);
Ref decode_raw_unicode_escape(Decoding& run);
Status encode_unicode_escape(Encoder& run);
Status encode_raw_unicode_escape(Encoder& run);
// The escapes of bytes literals.
Ref decode_byte_escapes(std::string_view bytes, Value errors);
Ref encode_byte_escapes(std::string_view bytes);

// charmap.cpp. A map is None for Latin-1, or has items by byte or by code point.
Ref decode_charmap(Decoding& run, Value map);
Status encode_charmap(Encoder& run, Value map);
// The map that encodes what the characters of `table` decode.
Ref make_encoding_map(const Str* table);

}  // namespace eml::rt
