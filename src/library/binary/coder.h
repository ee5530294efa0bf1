#pragma once

#include <memory>
#include <string>

#include "library/binary/binary.h"

// What zlib, bzip2 and xz streams have in common.
namespace eml::rt {

// One stream of a compression library, going one way.
class Coder {
 public:
  static constexpr size_t kNoLimit = SIZE_MAX;

  Coder() = default;
  Coder(const Coder&) = delete;
  Coder& operator=(const Coder&) = delete;
  virtual ~Coder() = default;

  // The Bytes that come of as much of `input` as fits in `limit` of them. It leaves the rest in `input`.
  // `action` is the library's own word for whether to flush.
  Ref pump(std::string_view& input, int action, size_t limit = kNoLimit);
  bool has_ended() const { return has_ended_; }

 protected:
  struct Window {
    std::string_view input;
    char* output;
    size_t room;
  };

  // Calls the library once, perhaps without the interpreter lock, and returns its code.
  virtual int run(Window& window, int action) = 0;
  // Whether the code says that the stream has ended. It raises for an error.
  virtual Result<bool> interpret(int code) = 0;

  // The three libraries give the fields of their streams the same names.
  template <class CodingStream, class Call>
  static int run_in(Window& window, CodingStream& stream, Call call) {
    const auto given = static_cast<uint32_t>(std::min<size_t>(window.input.size(), UINT32_MAX));
    stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<char*>(window.input.data()));
    stream.avail_in = given;
    stream.next_out = reinterpret_cast<decltype(stream.next_out)>(window.output);
    stream.avail_out = static_cast<uint32_t>(window.room);
    const int code = call(given == window.input.size());
    window.input.remove_prefix(given - stream.avail_in);
    window.room = stream.avail_out;
    return code;
  }

  bool has_ended_ = false;
};

// An object that compresses or decompresses.
struct CodingStream : Object {
  std::unique_ptr<Coder> coder;
  std::mutex mutex;
};

// It keeps the input that it has had no room to decompress.
struct Decompressor : CodingStream {
  std::string pending;
  size_t consumed = 0;  // of `pending`
  bool needs_input = true;
  Ref unused_data;
};

template <class T>
Ref make_stream(Type& type, std::unique_ptr<Coder> coder) {
  T* stream = allocate<T>(type);
  stream->coder = std::move(coder);
  return Ref::adopt(stream);
}

// The methods of a compressor that can be flushed once. The actions are as for Coder::pump.
Ref compress_more(const Args& arguments, int action);
Ref finish_compressing(const Args& arguments, int action);

// The methods and properties of a Decompressor.
Ref decompress_more(const Args& arguments, int action, std::string_view after_end);
Ref has_stream_ended(Value self);
Ref needs_input(Value self);
Ref unused_data_of(Value self);

Ref refuse_to_pickle(const Args& arguments);
inline constexpr MethodDef kNoPickling{"__reduce__", refuse_to_pickle, Convention::NoArguments};

}  // namespace eml::rt
