#pragma once

#include <optional>
#include <string>

#include "library/io/newlines.h"
#include "runtime/codecs/codecs.h"

// The two directions of a text file. Each is a native Codec or else an incremental object of the `codecs` registry.
namespace eml::rt {

class StreamEncoder {
 public:
  static Result<StreamEncoder> find(Str* encoding, Str* errors);

  bool exists() const { return native_ || object_; }
  bool passes_ascii() const { return native_ && native_->passes_ascii(); }
  Status encode(std::string& out, Str* text);
  // A byte-order mark belongs only at the start.
  Status move_to(bool is_start);
  void traverse(Visitor visitor) { visitor(object_); }

 private:
  std::optional<Codec> native_;
  Ref object_;
};

class StreamDecoder {
 public:
  static Result<StreamDecoder> find(Str* encoding, Str* errors, Newline newline);

  bool exists() const { return native_ || object_; }
  bool is_native() const { return native_.has_value(); }
  Ref decode(std::string_view bytes, bool is_final);
  // What is undecoded is a Bytes.
  Result<DecoderState> state();
  Status restore(const DecoderState& saved);
  Status reset();
  Ref seen_endings() const { return filter_.seen_endings(); }
  void traverse(Visitor visitor) { visitor(object_); }

 private:
  Ref decode_natively(std::string_view bytes, bool is_final);
  uint64_t mark_flags() const;

  std::optional<Codec> native_;
  Encoding declared_ = Encoding::Utf8;
  std::string unfinished_;
  Ref object_;
  bool is_universal_ = false;
  NewlineFilter filter_;
};

// LookupError unless it is a text encoding.
Status check_text_encoding(Str* encoding);

}  // namespace eml::rt
