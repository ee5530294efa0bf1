// zlib, on the library of that name.
#include <zlib.h>

#include "library/binary/coder.h"
#include "library/library.h"
#include "library/system/system_call.h"
#include "runtime/core/prelude.h"
#include "runtime/numbers/big_int.h"

namespace eml::rt {
namespace {

constexpr int kDefaultMemoryLevel = 8;
constexpr int kDefaultBufferSize = 16 * 1024;

Type& zlib_error() {
  static Type* const type = make_error_class("zlib", "error", {&exception_type});
  return *type;
}

class ZlibCoder : public Coder {
 public:
  explicit ZlibCoder(bool compresses) : compresses_(compresses) {}
  ~ZlibCoder() override { close(); }

  // These return the library's code.
  int start_deflating(int level, int method, int window_bits, int memory_level, int strategy) {
    return deflateInit2(&stream_, level, method, window_bits, memory_level, strategy);
  }
  int start_inflating(int window_bits) { return inflateInit2(&stream_, window_bits); }
  int set_dictionary(std::string_view words) {
    const auto* data = reinterpret_cast<const Bytef*>(words.data());
    return (compresses_ ? deflateSetDictionary : inflateSetDictionary)(&stream_, data, static_cast<uInt>(words.size()));
  }
  int copy_from(ZlibCoder& other) {
    has_ended_ = other.has_ended_;
    dictionary = other.dictionary;
    return (compresses_ ? deflateCopy : inflateCopy)(&stream_, &other.stream_);
  }
  void close() { (compresses_ ? deflateEnd : inflateEnd)(&stream_); }

  Failure raise_code(int code, std::string_view doing) const {
    if (code == Z_MEM_ERROR) throw std::bad_alloc();
    const char* reason = stream_.msg;
    if (reason == nullptr && code == Z_BUF_ERROR) reason = "incomplete or truncated stream";
    if (reason == nullptr && code == Z_STREAM_ERROR) reason = "inconsistent stream state";
    if (reason == nullptr && code == Z_DATA_ERROR) reason = "invalid input data";
    return raise(zlib_error(),
                 {"Error ", code, " while ", doing, reason != nullptr ? ": " : "", reason != nullptr ? reason : ""});
  }

  Ref dictionary;  // what an inflating stream gets when it asks for one
  bool is_flushing = false;

 private:
  int run(Window& window, int action) override {
    return run_in(window, stream_, [&](bool is_last) {
      return compresses_ ? deflate(&stream_, is_last ? action : Z_NO_FLUSH) : inflate(&stream_, action);
    });
  }

  Result<bool> interpret(int code) override {
    if (code == Z_OK || code == Z_BUF_ERROR || code == Z_STREAM_END) return code == Z_STREAM_END;
    if (code == Z_NEED_DICT && dictionary) {
      code = set_dictionary(EML_TRY(Buffer::read(dictionary)).bytes());
      return code == Z_OK ? Result<bool>(false) : raise_code(code, "setting zdict");
    }
    // The last flush of a decompressor gives what it can, whatever is wrong with the rest.
    if (is_flushing && !compresses_) return has_ended_;
    return raise_code(code, is_flushing ? "flushing" : compresses_ ? "compressing data" : "decompressing data");
  }

  z_stream stream_{};
  bool compresses_;
};

ZlibCoder& coder_of(Value self) { return static_cast<ZlibCoder&>(*self.as<CodingStream>()->coder); }

Status check_started(const ZlibCoder& coder, int code, std::string_view doing) {
  if (code == Z_STREAM_ERROR) return raise(value_error, {"Invalid initialization option"});
  return code == Z_OK ? Status(Ok{}) : coder.raise_code(code, doing);
}

Ref compress(const Args& arguments) {
  const auto [source, level, bits] = EML_TRY(parse_arguments(arguments, {"compress", 1}, {"", "level", "wbits"}));
  const Buffer data = EML_TRY(Buffer::read(source));
  const int effort = EML_TRY(to_optional_int(level, Z_DEFAULT_COMPRESSION));
  ZlibCoder coder(true);
  const int code = coder.start_deflating(effort, Z_DEFLATED, EML_TRY(to_optional_int(bits, MAX_WBITS)),
                                         kDefaultMemoryLevel, Z_DEFAULT_STRATEGY);
  if (code == Z_STREAM_ERROR) return raise(zlib_error(), {"Bad compression level"});
  if (code != Z_OK) return coder.raise_code(code, "compressing data");
  std::string_view input = data.bytes();
  return coder.pump(input, Z_FINISH);
}

Ref decompress(const Args& arguments) {
  const auto [source, bits, size] = EML_TRY(parse_arguments(arguments, {"decompress", 1}, {"", "wbits", "bufsize"}));
  const Buffer data = EML_TRY(Buffer::read(source));
  const int window_bits = EML_TRY(to_optional_int(bits, MAX_WBITS));
  if (!size.is_absent() && EML_TRY(to_int64(size)) < 0) return raise(value_error, {"bufsize must be non-negative"});
  ZlibCoder coder(false);
  if (const int code = coder.start_inflating(window_bits))
    return coder.raise_code(code, "preparing to decompress data");
  std::string_view input = data.bytes();
  Ref result = EML_TRY(coder.pump(input, Z_FINISH));
  return coder.has_ended() ? result : coder.raise_code(Z_BUF_ERROR, "decompressing data");
}

// What decompressobj() makes. Unlike a Decompressor, it hands back the input that it has had no room for.
struct Inflater : CodingStream {
  Ref unused_data = make_bytes({});
  Ref unconsumed_tail = make_bytes({});
};

template <class T>
Ref copy_stream(const Args& arguments) {
  auto* original = arguments[0].as<T>();
  constexpr bool kInflates = std::is_same_v<T, Inflater>;
  const auto turn = take_turn(original->mutex);
  Ref copy = make_stream<T>(*original->type, std::make_unique<ZlibCoder>(!kInflates));
  const int code = coder_of(copy).copy_from(coder_of(original));
  if (code == Z_STREAM_ERROR) return raise(value_error, {"Inconsistent stream state"});
  if (code != Z_OK) return coder_of(copy).raise_code(code, "copying");
  if constexpr (kInflates) {
    copy.as<T>()->unused_data = original->unused_data;
    copy.as<T>()->unconsumed_tail = original->unconsumed_tail;
  }
  return copy;
}

Ref deflate_more(const Args& arguments) {
  const Buffer data = EML_TRY(Buffer::read(arguments[1]));
  const auto turn = take_turn(arguments[0].as<CodingStream>()->mutex);
  std::string_view input = data.bytes();
  coder_of(arguments[0]).is_flushing = false;
  return coder_of(arguments[0]).pump(input, Z_NO_FLUSH);
}

Ref flush_deflater(const Args& arguments) {
  const int mode = EML_TRY(to_optional_int(arguments.optional(1), Z_FINISH));
  if (mode == Z_NO_FLUSH) return make_bytes({});
  const auto turn = take_turn(arguments[0].as<CodingStream>()->mutex);
  ZlibCoder& coder = coder_of(arguments[0]);
  std::string_view input;
  coder.is_flushing = true;
  Ref result = coder.pump(input, mode);
  if (coder.has_ended()) coder.close();
  return result;
}

// The caller holds the inflater's mutex.
Ref inflate_part(Inflater* inflater, std::string_view input, bool is_flushing, size_t limit) {
  ZlibCoder& coder = coder_of(inflater);
  coder.is_flushing = is_flushing;
  Ref result = EML_TRY(coder.pump(input, is_flushing ? Z_FINISH : Z_SYNC_FLUSH, limit));
  if (coder.has_ended() && !input.empty())
    inflater->unused_data =
        EML_TRY(binary_op(BinaryOp::Add, inflater->unused_data, make_bytes(std::exchange(input, {}))));
  inflater->unconsumed_tail = make_bytes(input);
  if (coder.has_ended() && is_flushing) coder.close();
  return result;
}

Ref inflate_more(const Args& arguments) {
  const auto [source, most] = EML_TRY(parse_arguments(arguments.after_first(), {"decompress", 1}, {"", "max_length"}));
  const Buffer data = EML_TRY(Buffer::read(source));
  const int64_t limit = most.is_absent() ? 0 : EML_TRY(to_int64(most));
  if (limit < 0) return raise(value_error, {"max_length must be non-negative"});
  const auto turn = take_turn(arguments[0].as<CodingStream>()->mutex);
  return inflate_part(arguments[0].as<Inflater>(), data.bytes(), false, limit == 0 ? Coder::kNoLimit : limit);
}

Ref flush_inflater(const Args& arguments) {
  if (arguments.count == 2 && EML_TRY(to_int64(arguments[1])) <= 0)
    return raise(value_error, {"length must be greater than zero"});
  auto* inflater = arguments[0].as<Inflater>();
  const auto turn = take_turn(inflater->mutex);
  const Ref tail = inflater->unconsumed_tail;
  return inflate_part(inflater, tail.as<Bytes>()->bytes(), true, Coder::kNoLimit);
}

template <class T, NativeFunction More, NativeFunction Flush>
constexpr MethodDef kStreamMethods[] = {
    std::is_same_v<T, Inflater> ? MethodDef{"decompress", More} : of_one("compress", More),
    {"flush", Flush, Convention::Positional, 0, 1},
    {"copy", copy_stream<T>, Convention::NoArguments},
    {"__copy__", copy_stream<T>, Convention::NoArguments},
    of_one("__deepcopy__", copy_stream<T>),
    kNoPickling,
};
constexpr PropertyDef kInflaterProperties[] = {
    {"eof", has_stream_ended},
    {"unconsumed_tail", get_member_of<&Inflater::unconsumed_tail>},
    {"unused_data", get_member_of<&Inflater::unused_data>},
};

constinit Type deflater_type{{
    .name = "zlib.Compress",
    .methods = table_of<kStreamMethods<CodingStream, deflate_more, flush_deflater>>,
    .dispose = dispose_as<CodingStream>,
}};

constinit Type inflater_type{{
    .name = "zlib.Decompress",
    .methods = table_of<kStreamMethods<Inflater, inflate_more, flush_inflater>>,
    .properties = table_of<kInflaterProperties>,
    .dispose = dispose_as<Inflater>,
}};

Ref compressobj(const Args& arguments) {
  const auto given = EML_TRY(
      parse_arguments(arguments, {"compressobj"}, {"level", "method", "wbits", "memLevel", "strategy", "zdict"}));
  int options[] = {Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS, kDefaultMemoryLevel, Z_DEFAULT_STRATEGY};
  for (size_t i = 0; i < std::size(options); ++i) options[i] = EML_TRY(to_optional_int(given[i], options[i]));
  auto coder = std::make_unique<ZlibCoder>(true);
  const int code = coder->start_deflating(options[0], options[1], options[2], options[3], options[4]);
  EML_TRY(check_started(*coder, code, "creating compression object"));
  if (!given.back().is_absent() && coder->set_dictionary(EML_TRY(Buffer::read(given.back())).bytes()) != Z_OK)
    return raise(value_error, {"Invalid dictionary"});
  return make_stream<CodingStream>(deflater_type, std::move(coder));
}

template <class T>
Ref make_inflating(Type& type, const Args& arguments, std::string_view function) {
  const auto [bits, dictionary] = EML_TRY(parse_arguments(arguments, {function}, {"wbits", "zdict"}));
  const int window_bits = EML_TRY(to_optional_int(bits, MAX_WBITS));
  if (!dictionary.is_absent() && !has_buffer(dictionary))
    return raise(type_error, {"zdict argument must support the buffer protocol"});
  auto coder = std::make_unique<ZlibCoder>(false);
  EML_TRY(check_started(*coder, coder->start_inflating(window_bits), "creating decompression object"));
  coder->dictionary = dictionary;
  // A raw stream has no header with which to ask for it.
  if (!dictionary.is_absent() && window_bits < 0) {
    if (const int code = coder->set_dictionary(EML_TRY(Buffer::read(dictionary)).bytes()))
      return coder->raise_code(code, "setting zdict");
  }
  return make_stream<T>(type, std::move(coder));
}

constexpr MethodDef kDecompressorMethods[] = {
    {"decompress", [](const Args& a) { return decompress_more(a, Z_SYNC_FLUSH, "End of stream already reached"); }},
    kNoPickling,
};
constexpr PropertyDef kDecompressorProperties[] = {
    {"eof", has_stream_ended}, {"needs_input", needs_input}, {"unused_data", unused_data_of}};

constinit Type decompressor_type{{
    .name = "zlib._ZlibDecompressor",
    .methods = table_of<kDecompressorMethods>,
    .properties = table_of<kDecompressorProperties>,
    .dispose = dispose_as<Decompressor>,
    .construct = [](Type* type, const Args& a) { return make_inflating<Decompressor>(*type, a, "_ZlibDecompressor"); },
}};

Ref checksum_of(const Args& arguments, uLong (*update)(uLong, const Bytef*, z_size_t), uint32_t first) {
  const Buffer data = EML_TRY(Buffer::read(arguments[0]));
  const uint32_t start = EML_TRY(to_checksum(arguments.optional(1), first));
  const auto* bytes = reinterpret_cast<const Bytef*>(data.data());
  return make_int(
      static_cast<uint32_t>(run_on_bytes(data.size() / 4, [&] { return update(start, bytes, data.size()); })));
}

constexpr MethodDef kFunctions[] = {
    {"adler32", [](const Args& arguments) { return checksum_of(arguments, adler32_z, 1); }, Convention::Positional, 1,
     2},
    {"compress", compress},
    {"compressobj", compressobj},
    {"crc32", crc32_of, Convention::Positional, 1, 2},
    {"decompress", decompress},
    {"decompressobj", [](const Args& a) { return make_inflating<Inflater>(inflater_type, a, "decompressobj"); }},
};

constexpr Constant kConstants[] = {
    {"DEFLATED", Z_DEFLATED},
    {"DEF_BUF_SIZE", kDefaultBufferSize},
    {"DEF_MEM_LEVEL", kDefaultMemoryLevel},
    EML_CONSTANT(MAX_WBITS),
    EML_CONSTANT(Z_BEST_COMPRESSION),
    EML_CONSTANT(Z_BEST_SPEED),
    EML_CONSTANT(Z_BLOCK),
    EML_CONSTANT(Z_DEFAULT_COMPRESSION),
    EML_CONSTANT(Z_DEFAULT_STRATEGY),
    EML_CONSTANT(Z_FILTERED),
    EML_CONSTANT(Z_FINISH),
    EML_CONSTANT(Z_FIXED),
    EML_CONSTANT(Z_FULL_FLUSH),
    EML_CONSTANT(Z_HUFFMAN_ONLY),
    EML_CONSTANT(Z_NO_COMPRESSION),
    EML_CONSTANT(Z_NO_FLUSH),
    EML_CONSTANT(Z_PARTIAL_FLUSH),
    EML_CONSTANT(Z_RLE),
    EML_CONSTANT(Z_SYNC_FLUSH),
    EML_CONSTANT(Z_TREES),
};

Status populate(Module* module) {
  add_constants(module, kConstants);
  add_type_to_module(module, decompressor_type);
  add_to_module(module, "error", &zlib_error());
  add_to_module(module, "ZLIB_VERSION", make_str(ZLIB_VERSION));
  add_to_module(module, "ZLIB_RUNTIME_VERSION", make_str(zlibVersion()));
  add_to_module(module, "__version__", make_str("1.0"));
  return Ok{};
}

}  // namespace

Result<int> to_optional_int(Value value, int fallback) {
  return value.is_absent() ? fallback : static_cast<int>(EML_TRY(to_c_int(value)));
}

Result<uint32_t> to_checksum(Value value, uint32_t fallback) {
  if (value.is_absent()) return fallback;
  return static_cast<uint32_t>(
      int_binary(BinaryOp::And, EML_TRY(to_index(value)), Value::small(UINT32_MAX))->as_small());
}

Ref crc32_of(const Args& arguments) { return checksum_of(arguments, crc32_z, 0); }

extern constinit const ModuleDef zlib_module{"zlib", kFunctions, populate};

}  // namespace eml::rt
