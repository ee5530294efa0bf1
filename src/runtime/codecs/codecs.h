#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/strings/str_builder.h"
#include "runtime/strings/utf8.h"

// Text to and from bytes. `encoding` and `errors` are each a str, or absent or None for UTF-8 and "strict".
namespace eml::rt {

// The encodings that need nothing from the `encodings` package. ASCII stands for itself in the first four.
enum class Encoding : uint8_t {
  Utf8,
  Latin1,
  Ascii,
  Cp1252,
  Utf8Sig,
  Utf16,
  Utf16Little,
  Utf16Big,
  Utf32,
  Utf32Little,
  Utf32Big
};

// One of those with an error handler, and how far it has got in one stream. A handler may be the program's code.
class Codec {
 public:
  // Empty for any other encoding, which lookup_text_codec() finds. It never fails.
  static std::optional<Codec> find(Value encoding, Value errors);

  Status encode(std::string& out, Str* text);
  // Unless `is_final`, it leaves an unfinished character in `bytes` for the next call.
  Ref decode(std::string_view& bytes, bool is_final);

  // As declared, until a byte-order mark has been dealt with.
  Encoding encoding() const { return encoding_; }
  // Whether ASCII text now stands for itself, in both directions.
  bool passes_ascii() const { return encoding_ <= Encoding::Cp1252; }
  bool is_strict() const { return !errors_; }
  // Goes to the start of a stream, where a byte-order mark belongs, or to somewhere after it.
  void restart() { encoding_ = declared_; }
  void skip_mark();
  // In a file, UTF-16 or UTF-32 without a mark is an error.
  void require_byte_order_mark() { requires_mark_ = true; }

 private:
  Encoding declared_ = Encoding::Utf8;
  Encoding encoding_ = Encoding::Utf8;
  bool requires_mark_ = false;
  Ref errors_;  // empty for "strict"
};

// Checks that an `encoding` or `errors` argument, if given, is a str.
Status check_codec_argument(std::string_view function, std::string_view argument, Value value);
// str.encode and bytes.decode.
Ref encode_str(Str* text, Value encoding, Value errors);
Ref decode_bytes(std::string_view bytes, Value encoding, Value errors);
// A source file as UTF-8, by the encoding that its first two lines declare. A wrong declaration is a SyntaxError.
// Without one the bytes are returned unchecked.
Result<std::string> decode_source(std::string_view bytes, std::string_view filename);

// codecs.lookup.
Ref lookup_codec(Str* encoding);
// The same, if it is for text. `advice` is what to use otherwise, such as "codecs.decode()", or is empty.
Ref lookup_text_codec(Str* encoding, std::string_view advice = {});
// Drops the search functions and error handlers that the last run registered. With `checks_names`, as in Python's
// development mode, encode_str and decode_bytes look up both their names even when they have no need to.
void reset_codec_registry(bool checks_names);

}  // namespace eml::rt
