#pragma once

#include <optional>
#include <string>

#include "library/io/file_io.h"
#include "library/io/stream_codecs.h"

namespace eml::rt {

struct TextOptions {
  Value encoding;  // these two are strs, or are absent or None
  Value errors;
  Newline newline = Newline::Translated;
  bool line_buffering = false;
  bool write_through = false;
};

// A TextIOWrapper.
struct TextFile : WrappingStream {
  Ref encoding;
  Ref errors;
  Ref mode;  // only if it came from open()
  Newline newline = Newline::Translated;
  bool line_buffering = false;
  bool write_through = false;
  bool is_seekable = false;
  bool is_telling = false;  // not during iteration, which keeps no snapshots
  bool has_read1 = false;
  bool only_gathers = false;  // no setting asks more of a write of ASCII than to keep it
  size_t chunk_size = 8192;

  StreamEncoder encoder;
  std::string unwritten;

  StreamDecoder decoder;
  Ref decoded;  // the last chunk, as a Str; empty if nothing has been read at this position
  size_t used = 0;
  // What tell() starts from: decoding these bytes, from these flags, gives `decoded`. The buffer stands after them.
  std::optional<DecoderState> snapshot;

  void traverse(Visitor visitor) {
    WrappingStream::traverse(visitor);
    for (Ref* part : {&encoding, &errors, &mode}) visitor(*part);
    encoder.traverse(visitor);
    decoder.traverse(visitor);
  }

  Result<Ref> buffer() const;
  Status check_open();
  void forget_decoded();

  Status write(Str* text) {
    // Most writes only add some ASCII to what is waiting for an open file.
    if (!only_gathers || !text->is_ascii() || unwritten.size() + text->length >= chunk_size || !is_over_open_file()) {
      return write_in_full(text);
    }
    if (text->length == 1) {
      unwritten.push_back(text->bytes()[0]);
    } else {
      unwritten += text->bytes();
    }
    return Ok{};
  }
  Status write_unwritten();

  Ref read(size_t count);
  Ref read_all();
  Ref read_line(size_t limit);
  Ref tell();
  Ref seek(Value cookie, int whence);

 private:
  bool is_over_open_file() const {
    if (stage != Stage::Ready || type_of(inner) != &buffered_writer_type) return false;
    const Value raw = inner.as<WrappingStream>()->inner;
    return type_of(raw) == &file_io_type && raw.as<FileStream>()->descriptor >= 0 && type == &text_file_type;
  }
  Status write_in_full(Str* text);
  Status prepare_to_read();
  size_t unread_count() const { return decoded ? decoded.as<Str>()->length - used : 0; }
  Ref take_decoded(size_t count);
  Result<bool> read_chunk(size_t wanted);
  Ref read_large_file();
  Ref seek_to_end();
};

Ref make_text_file(Value buffer, const TextOptions& options, Value mode);

// Whether what is written to this file also goes to Hooks::on_print.
bool is_traced(Value file);

}  // namespace eml::rt
