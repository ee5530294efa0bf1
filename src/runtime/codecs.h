#pragma once

#include <string>
#include <string_view>

#include "runtime/str_builder.h"
#include "runtime/utf8.h"

// Text to and from bytes.
namespace eml::rt {

enum class Encoding : uint8_t { Utf8, Utf8Sig, Latin1, Ascii, Cp1252, Utf16, Utf16Little, Utf16Big };

// An encoding with an error handler, and how far it has got in one stream.
class Codec {
 public:
  // Each argument is a str, or is absent or None for UTF-8 and "strict".
  static Result<Codec> find(Value encoding, Value errors);

  Status encode(std::string& out, Str* text);
  // Unless `is_final`, it leaves an unfinished character in `bytes` for the next call.
  Ref decode(std::string_view& bytes, bool is_final);

  // Whether ASCII text now stands for itself, in both directions.
  bool passes_ascii() const { return encoding_ < Encoding::Utf16 && encoding_ != Encoding::Utf8Sig; }
  bool is_strict() const { return handler_ == Handler::Strict; }
  // Goes to the start of a stream, where a byte-order mark belongs, or to somewhere after it.
  void restart() { encoding_ = declared_; }
  void skip_mark();
  // In a file, UTF-16 without a mark is an error.
  void require_byte_order_mark() { requires_mark_ = true; }

 private:
  enum class Handler : uint8_t {
    Strict,
    Ignore,
    Replace,
    BackslashReplace,
    XmlCharRefReplace,
    SurrogateEscape,
    SurrogatePass,
    NameReplace,
    Unknown,
  };

  bool encode_character(std::string& out, char32_t code) const;
  Status encode_fault(std::string& out, Str* text, size_t start, size_t stop) const;
  Utf8Sequence read_character(std::string_view bytes) const;
  // These two return how many bytes they dealt with.
  Result<size_t> decode_each(StrBuilder& out, std::string_view bytes, bool is_final);
  Result<size_t> decode_fault(StrBuilder& out, std::string_view bytes, size_t start,
                              const Utf8Sequence& sequence) const;
  Failure raise_unusable_handler() const;
  std::string_view name() const;

  Encoding declared_ = Encoding::Utf8;
  Encoding encoding_ = Encoding::Utf8;  // as declared until the mark has been dealt with
  Handler handler_ = Handler::Strict;
  bool requires_mark_ = false;
  Ref handler_name_;
};

// Checks that an `encoding` or `errors` argument, if given, is a str.
Status check_codec_argument(std::string_view function, std::string_view argument, Value value);
Ref encode_str(Str* text, Value encoding, Value errors);
Ref decode_bytes(std::string_view bytes, Value encoding, Value errors);

}  // namespace eml::rt
