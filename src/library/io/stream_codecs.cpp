#include "library/io/stream_codecs.h"

#include "library/system/system_call.h"

// The program's code can replace a codec while it is running, so each call works on a copy.
namespace eml::rt {
namespace {

// The flags of a native decoder whose encoding starts with a byte-order mark. 0 is for after a native one.
constexpr uint64_t kSwapped = 1;
constexpr uint64_t kBeforeMark = 2;

bool has_mark(Encoding encoding) {
  return encoding == Encoding::Utf8Sig || encoding == Encoding::Utf16 || encoding == Encoding::Utf32;
}

Ref make_incremental(Str* encoding, Str* factory, Str* errors) {
  return call_method(EML_TRY(lookup_text_codec(encoding)), factory, {errors});
}

}  // namespace

Status check_text_encoding(Str* encoding) {
  if (!Codec::find(encoding, Value::absent())) EML_TRY(lookup_text_codec(encoding));
  return Ok{};
}

Result<StreamEncoder> StreamEncoder::find(Str* encoding, Str* errors) {
  StreamEncoder encoder;
  encoder.native_ = Codec::find(encoding, errors);
  if (!encoder.native_) encoder.object_ = EML_TRY(make_incremental(encoding, EML_NAME("incrementalencoder"), errors));
  return encoder;
}

Status StreamEncoder::encode(std::string& out, Str* text) {
  if (native_) {
    Codec codec = *native_;
    const size_t before = out.size();
    if (!codec.encode(out, text).ok()) {
      out.resize(std::min(before, out.size()));
      return Failure{};
    }
    if (native_) native_->skip_mark();
    return Ok{};
  }
  const Ref bytes = EML_TRY(call_method(Ref(object_), EML_NAME("encode"), {text}));
  if (!bytes->is<Bytes>()) {
    return raise(type_error, {"encoder should return a bytes object, not '", type_name(bytes), "'"});
  }
  out += bytes.as<Bytes>()->bytes();
  return Ok{};
}

Status StreamEncoder::move_to(bool is_start) {
  if (native_) {
    native_->restart();
    if (!is_start) native_->skip_mark();
  } else if (const Ref object = object_) {
    EML_TRY(is_start ? call_method(object, EML_NAME("reset"), {})
                     : call_method(object, EML_NAME("setstate"), {Value::small(0)}));
  }
  return Ok{};
}

Result<StreamDecoder> StreamDecoder::find(Str* encoding, Str* errors, Newline newline) {
  StreamDecoder decoder;
  decoder.native_ = Codec::find(encoding, errors);
  if (decoder.native_) {
    decoder.native_->require_byte_order_mark();
    decoder.declared_ = decoder.native_->encoding();
  } else {
    decoder.object_ = EML_TRY(make_incremental(encoding, EML_NAME("incrementaldecoder"), errors));
  }
  decoder.is_universal_ = is_universal(newline);
  decoder.filter_.translates = newline == Newline::Translated;
  return decoder;
}

Ref StreamDecoder::decode_natively(std::string_view bytes, bool is_final) {
  std::string joined;
  if (!unfinished_.empty()) bytes = joined.append(unfinished_).append(bytes);
  Codec codec = *native_;
  Ref text = EML_TRY(codec.decode(bytes, is_final));
  if (native_) native_ = std::move(codec);
  unfinished_ = bytes;
  return text;
}

Ref StreamDecoder::decode(std::string_view bytes, bool is_final) {
  if (!exists()) return raise(value_error, {"I/O operation on uninitialized object"});
  Ref text = native_ ? decode_natively(bytes, is_final)
                     : call_method(Ref(object_), EML_NAME("decode"), {make_bytes(bytes), Value::boolean(is_final)});
  text = EML_TRY(check_decoded(std::move(text)));
  return is_universal_ ? filter_.pass(std::move(text), is_final) : text;
}

uint64_t StreamDecoder::mark_flags() const {
  const Encoding now = native_->encoding();
  if (has_mark(now)) return kBeforeMark;
  return has_mark(declared_) && (now == Encoding::Utf16Big || now == Encoding::Utf32Big) ? kSwapped : 0;
}

Result<DecoderState> StreamDecoder::state() {
  DecoderState now = !object_ ? DecoderState{make_bytes(unfinished_), native_ ? mark_flags() : 0}
                              : EML_TRY(to_decoder_state(EML_TRY(call_method(Ref(object_), EML_NAME("getstate"), {}))));
  if (!now.undecoded->is<Bytes>()) {
    return raise(type_error, {"illegal decoder state: the first item should be a bytes object, not '",
                              type_name(now.undecoded), "'"});
  }
  if (is_universal_) now.flags = now.flags << 1 | (filter_.holds_return ? 1 : 0);
  return now;
}

Status StreamDecoder::restore(const DecoderState& saved) {
  filter_.holds_return = is_universal_ && (saved.flags & 1) != 0;
  const uint64_t flags = is_universal_ ? saved.flags >> 1 : saved.flags;
  if (object_) {
    EML_TRY(call_method(Ref(object_), EML_NAME("setstate"), {make_tuple({saved.undecoded, make_unsigned(flags)})}));
    return Ok{};
  }
  unfinished_ = saved.undecoded.as<Bytes>()->bytes();
  if (!has_mark(declared_)) return Ok{};
  native_->restart();
  if (flags == kSwapped && declared_ != Encoding::Utf8Sig) {
    std::string_view mark = std::string_view("\0\0\xFE\xFF", 4).substr(declared_ == Encoding::Utf16 ? 2 : 0);
    EML_TRY(native_->decode(mark, false));
  } else if (flags != kBeforeMark) {
    native_->skip_mark();
  }
  return Ok{};
}

Status StreamDecoder::reset() {
  filter_ = {.translates = filter_.translates};
  unfinished_.clear();
  if (native_) native_->restart();
  if (object_) EML_TRY(call_method(Ref(object_), EML_NAME("reset"), {}));
  return Ok{};
}

}  // namespace eml::rt
