// _bz2, on libbz2.
#include <bzlib.h>

#include "library/binary/coder.h"
#include "library/library.h"
#include "runtime/core/prelude.h"

namespace eml::rt {
namespace {

class Bzip2Coder : public Coder {
 public:
  // A level of 0 decompresses.
  explicit Bzip2Coder(int level) : compresses_(level != 0) {
    const int code = compresses_ ? BZ2_bzCompressInit(&stream_, level, 0, 0) : BZ2_bzDecompressInit(&stream_, 0, 0);
    if (code != BZ_OK) throw std::bad_alloc();
  }
  ~Bzip2Coder() override { (compresses_ ? BZ2_bzCompressEnd : BZ2_bzDecompressEnd)(&stream_); }

 private:
  int run(Window& window, int action) override {
    // The library may not be used again after it has met bad data.
    if (failure_ != BZ_OK) return failure_;
    return run_in(window, stream_, [&](bool /*is_last*/) {
      return compresses_ ? BZ2_bzCompress(&stream_, action) : BZ2_bzDecompress(&stream_);
    });
  }

  Result<bool> interpret(int code) override {
    // A compressor that has nothing to do says that its parameters are wrong.
    if (code >= 0 || code == BZ_PARAM_ERROR) return code == BZ_STREAM_END;
    if (code == BZ_MEM_ERROR) throw std::bad_alloc();
    failure_ = code;
    return raise(os_error, {"Invalid data stream"});
  }

  bz_stream stream_{};
  bool compresses_;
  int failure_ = BZ_OK;
};

Ref construct_compressor(Type* type, const Args& arguments) {
  EML_TRY(check_positional(arguments, "BZ2Compressor", 0, 1));
  const int level = EML_TRY(to_optional_int(arguments.optional(0), 9));
  if (level < 1 || level > 9) return raise(value_error, {"compresslevel must be between 1 and 9"});
  return make_stream<CodingStream>(*type, std::make_unique<Bzip2Coder>(level));
}

Ref construct_decompressor(Type* type, const Args& arguments) {
  EML_TRY(reject_keywords(arguments, "BZ2Decompressor"));
  if (arguments.count != 0) return raise(type_error, {"BZ2Decompressor() takes no positional arguments"});
  return make_stream<Decompressor>(*type, std::make_unique<Bzip2Coder>(0));
}

constexpr MethodDef kCompressorMethods[] = {
    of_one("compress", [](const Args& arguments) { return compress_more(arguments, BZ_RUN); }),
    {"flush", [](const Args& arguments) { return finish_compressing(arguments, BZ_FINISH); }, Convention::NoArguments},
    kNoPickling,
};
constexpr MethodDef kDecompressorMethods[] = {
    {"decompress",
     [](const Args& arguments) { return decompress_more(arguments, BZ_RUN, "End of stream already reached"); }},
    kNoPickling,
};
constexpr PropertyDef kDecompressorProperties[] = {
    {"eof", has_stream_ended}, {"needs_input", needs_input}, {"unused_data", unused_data_of}};

constinit Type compressor_type{{
    .name = "_bz2.BZ2Compressor",
    .methods = table_of<kCompressorMethods>,
    .dispose = dispose_as<CodingStream>,
    .construct = construct_compressor,
}};

constinit Type decompressor_type{{
    .name = "_bz2.BZ2Decompressor",
    .methods = table_of<kDecompressorMethods>,
    .properties = table_of<kDecompressorProperties>,
    .dispose = dispose_as<Decompressor>,
    .construct = construct_decompressor,
}};

Status populate(Module* module) {
  for (Type* type : {&compressor_type, &decompressor_type}) add_type_to_module(module, *type);
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef bz2_module{"_bz2", {}, populate};

}  // namespace eml::rt
