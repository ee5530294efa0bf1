// _lzma, on liblzma.
#include "library/binary/coder.h"
#include "library/binary/lzma_filters.h"
#include "library/library.h"
#include "library/system/system_call.h"
#include "runtime/core/prelude.h"

namespace eml::rt {
namespace {

enum Format : uint8_t { kAuto, kXz, kAlone, kRaw };
constexpr int kUnknownCheck = LZMA_CHECK_ID_MAX + 1;

class LzmaCoder : public Coder {
 public:
  ~LzmaCoder() override { lzma_end(&stream); }

  lzma_stream stream{};
  int check = kUnknownCheck;

 private:
  int run(Window& window, int action) override {
    return run_in(window, stream, [&](bool /*is_last*/) {
      lzma_ret code = lzma_code(&stream, static_cast<lzma_action>(action));
      // A decoder pauses after the header, to tell which check the stream has.
      if (code == LZMA_GET_CHECK || code == LZMA_NO_CHECK) {
        check = lzma_get_check(&stream);
        code = lzma_code(&stream, static_cast<lzma_action>(action));
      }
      return code;
    });
  }

  Result<bool> interpret(int code) override {
    // That error says only that there was nothing to do.
    if (code != LZMA_BUF_ERROR) EML_TRY(check_lzma(static_cast<lzma_ret>(code)));
    return code == LZMA_STREAM_END;
  }
};

Status start_encoding(lzma_stream* stream, int format, int check, uint32_t preset, Value specifiers) {
  if (format < kXz || format > kRaw) return raise(value_error, {"Invalid container format: ", format});
  const auto integrity = check == -1 ? LZMA_CHECK_CRC64 : static_cast<lzma_check>(check);
  if (is_absent_or_none(specifiers)) {
    if (format == kRaw) return raise(value_error, {"Must specify filters for FORMAT_RAW"});
    if (format == kXz) return check_lzma(lzma_easy_encoder(stream, preset, integrity));
    lzma_options_lzma options;
    if (lzma_lzma_preset(&options, preset) != 0) return raise(lzma_error(), {"Invalid compression preset: ", preset});
    return check_lzma(lzma_alone_encoder(stream, &options));
  }
  FilterChain chain;
  EML_TRY(chain.add_all(specifiers));
  if (format == kXz) return check_lzma(lzma_stream_encoder(stream, chain.filters(), integrity));
  if (format == kRaw) return check_lzma(lzma_raw_encoder(stream, chain.filters()));
  if (chain.size() != 1 || chain.filters()->id != LZMA_FILTER_LZMA1)
    return raise(value_error, {"Invalid filter chain for FORMAT_ALONE - must be a single LZMA1 filter"});
  return check_lzma(lzma_alone_encoder(stream, static_cast<const lzma_options_lzma*>(chain.filters()->options)));
}

Ref construct_compressor(Type* type, const Args& arguments) {
  const auto [given_format, given_check, preset, filters] =
      EML_TRY(parse_arguments(arguments, {"LZMACompressor"}, {"format", "check", "preset", "filters"}));
  const int format = EML_TRY(to_optional_int(given_format, kXz));
  const int check = EML_TRY(to_optional_int(given_check, -1));
  if (format != kXz && check != -1 && check != LZMA_CHECK_NONE)
    return raise(lzma_error(), {"Integrity checks are only supported by FORMAT_XZ"});
  if (check < -1 || check > LZMA_CHECK_ID_MAX) return raise(lzma_error(), {"Internal error"});
  if (!is_absent_or_none(preset) && !is_absent_or_none(filters))
    return raise(value_error, {"Cannot specify both preset and filter chain"});
  const uint64_t effort = is_absent_or_none(preset) ? LZMA_PRESET_DEFAULT : EML_TRY(to_unsigned(preset, UINT32_MAX));
  auto coder = std::make_unique<LzmaCoder>();
  EML_TRY(start_encoding(&coder->stream, format, check, static_cast<uint32_t>(effort), filters));
  return make_stream<CodingStream>(*type, std::move(coder));
}

Status start_decoding(LzmaCoder& coder, int format, uint64_t memory_limit, Value specifiers) {
  constexpr uint32_t kFlags = LZMA_TELL_ANY_CHECK | LZMA_TELL_NO_CHECK;
  if (format == kAuto) return check_lzma(lzma_auto_decoder(&coder.stream, memory_limit, kFlags));
  if (format == kXz) return check_lzma(lzma_stream_decoder(&coder.stream, memory_limit, kFlags));
  coder.check = LZMA_CHECK_NONE;
  if (format == kAlone) return check_lzma(lzma_alone_decoder(&coder.stream, memory_limit));
  if (format != kRaw) return raise(value_error, {"Invalid container format: ", format});
  FilterChain chain;
  EML_TRY(chain.add_all(specifiers));
  return check_lzma(lzma_raw_decoder(&coder.stream, chain.filters()));
}

Ref construct_decompressor(Type* type, const Args& arguments) {
  const auto [given_format, limit, filters] =
      EML_TRY(parse_arguments(arguments, {"LZMADecompressor"}, {"format", "memlimit", "filters"}));
  const int format = EML_TRY(to_optional_int(given_format, kAuto));
  if (format == kRaw && !is_absent_or_none(limit))
    return raise(value_error, {"Cannot specify memory limit with FORMAT_RAW"});
  const uint64_t memory_limit = is_absent_or_none(limit) ? UINT64_MAX : EML_TRY(to_unsigned(limit, UINT64_MAX));
  if ((format == kRaw) == is_absent_or_none(filters)) {
    return raise(value_error, {format == kRaw ? "Must specify filters for FORMAT_RAW"
                                              : "Cannot specify filters except with FORMAT_RAW"});
  }
  auto coder = std::make_unique<LzmaCoder>();
  EML_TRY(start_decoding(*coder, format, memory_limit, filters));
  return make_stream<Decompressor>(*type, std::move(coder));
}

constexpr MethodDef kCompressorMethods[] = {
    of_one("compress", [](const Args& arguments) { return compress_more(arguments, LZMA_RUN); }),
    {"flush", [](const Args& arguments) { return finish_compressing(arguments, LZMA_FINISH); },
     Convention::NoArguments},
    kNoPickling,
};
constexpr MethodDef kDecompressorMethods[] = {
    {"decompress",
     [](const Args& arguments) { return decompress_more(arguments, LZMA_RUN, "Already at end of stream"); }},
    kNoPickling,
};
constexpr PropertyDef kDecompressorProperties[] = {
    {"check", [](Value self) { return make_int(static_cast<LzmaCoder&>(*self.as<CodingStream>()->coder).check); }},
    {"eof", has_stream_ended},
    {"needs_input", needs_input},
    {"unused_data", unused_data_of},
};

constinit Type compressor_type{{
    .name = "_lzma.LZMACompressor",
    .methods = table_of<kCompressorMethods>,
    .dispose = dispose_as<CodingStream>,
    .construct = construct_compressor,
}};

constinit Type decompressor_type{{
    .name = "_lzma.LZMADecompressor",
    .methods = table_of<kDecompressorMethods>,
    .properties = table_of<kDecompressorProperties>,
    .dispose = dispose_as<Decompressor>,
    .construct = construct_decompressor,
}};

Ref is_check_supported(const Args& arguments) {
  const int check = EML_TRY(to_optional_int(arguments[0], 0));
  return make_bool(check >= 0 && check <= LZMA_CHECK_ID_MAX &&
                   lzma_check_is_supported(static_cast<lzma_check>(check)) != 0);
}

constexpr MethodDef kFunctions[] = {
    of_two("_decode_filter_properties", decode_filter_properties),
    of_one("_encode_filter_properties", encode_filter_properties),
    of_one("is_check_supported", is_check_supported),
};

#define EML_LZMA_CONSTANT(name) \
  Constant { #name, LZMA_##name }
constexpr Constant kConstants[] = {
    {"FORMAT_AUTO", kAuto},
    {"FORMAT_XZ", kXz},
    {"FORMAT_ALONE", kAlone},
    {"FORMAT_RAW", kRaw},
    {"CHECK_UNKNOWN", kUnknownCheck},
    EML_LZMA_CONSTANT(CHECK_CRC32),
    EML_LZMA_CONSTANT(CHECK_CRC64),
    EML_LZMA_CONSTANT(CHECK_ID_MAX),
    EML_LZMA_CONSTANT(CHECK_NONE),
    EML_LZMA_CONSTANT(CHECK_SHA256),
    EML_LZMA_CONSTANT(FILTER_ARM),
    EML_LZMA_CONSTANT(FILTER_ARMTHUMB),
    EML_LZMA_CONSTANT(FILTER_DELTA),
    EML_LZMA_CONSTANT(FILTER_IA64),
    EML_LZMA_CONSTANT(FILTER_LZMA1),
    EML_LZMA_CONSTANT(FILTER_LZMA2),
    EML_LZMA_CONSTANT(FILTER_POWERPC),
    EML_LZMA_CONSTANT(FILTER_SPARC),
    EML_LZMA_CONSTANT(FILTER_X86),
    EML_LZMA_CONSTANT(MF_BT2),
    EML_LZMA_CONSTANT(MF_BT3),
    EML_LZMA_CONSTANT(MF_BT4),
    EML_LZMA_CONSTANT(MF_HC3),
    EML_LZMA_CONSTANT(MF_HC4),
    EML_LZMA_CONSTANT(MODE_FAST),
    EML_LZMA_CONSTANT(MODE_NORMAL),
    EML_LZMA_CONSTANT(PRESET_DEFAULT),
    EML_LZMA_CONSTANT(PRESET_EXTREME),
};
#undef EML_LZMA_CONSTANT

Status populate(Module* module) {
  add_constants(module, kConstants);
  for (Type* type : {&compressor_type, &decompressor_type}) add_type_to_module(module, *type);
  add_to_module(module, "LZMAError", &lzma_error());
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef lzma_module{"_lzma", kFunctions, populate};

}  // namespace eml::rt
