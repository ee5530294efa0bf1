#pragma once

#include <span>
#include <string>
#include <string_view>

#include "runtime/strings/str_builder.h"

// One run of a decoder or an encoder, and what its error handler makes of faults.
namespace eml::rt {

// The handlers that need no exception object to be made, and then all others.
enum class Handler : uint8_t { Strict, Ignore, Replace, SurrogateEscape, BackslashReplace, XmlCharRefReplace, Other };

Handler handler_for(Value errors);

// The functions that codecs.lookup_error gives, and the name that each is registered by.
std::span<const MethodDef> standard_error_handlers();
std::string_view handler_name(const MethodDef& handler);

// In lower case, with one underscore for each run of punctuation.
std::string normalized_encoding(const Str* name);

class Decoding {
 public:
  Decoding(std::string_view bytes, Value errors, bool is_final) : bytes(bytes), is_final(is_final), errors_(errors) {}

  bool at_end() const { return position >= bytes.size(); }
  size_t left() const { return bytes.size() - position; }
  uint8_t byte_at(size_t offset) const { return static_cast<uint8_t>(bytes[offset]); }
  // Deals with the bytes from `start` to `stop`, and sets `position`. A handler may also replace `bytes`.
  Status fault(std::string_view encoding, size_t start, size_t stop, std::string_view reason);

  std::string_view bytes;
  size_t position = 0;  // at the end, how much was consumed
  bool is_final;
  StrBuilder out;

 private:
  Value errors_;
  Ref exception_;
  Ref object_;  // what `bytes` views, once a handler has run
};

class Encoder {
 public:
  Encoder(std::string& out, Str* text, Value errors)
      : out(out), text(text), errors_(errors), handler_(handler_for(errors)) {}

  Handler handler() const { return handler_; }

  // What stands for the characters from `position` to `stop`: a Bytes, or a Str for the caller to encode.
  // It sets `position`. With `writes_bytes`, `surrogateescape` may append to `out` itself.
  Ref stand_in(std::string_view encoding, size_t stop, std::string_view reason, bool writes_bytes);
  // For the last fault, if its stand-in cannot be encoded either.
  Failure raise_fault();

  std::string& out;
  Str* text;
  size_t position = 0;

 private:
  Ref exception();

  Value errors_;
  Handler handler_;
  Ref exception_;
  std::string_view encoding_;
  std::string_view reason_;
  size_t start_ = 0;
  size_t stop_ = 0;
};

}  // namespace eml::rt
