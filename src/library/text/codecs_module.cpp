// _codecs: the registry, and the codecs that `encodings` builds on.
#include "library/library.h"
#include "runtime/bytes/buffer.h"
#include "runtime/codecs/codecs.h"
#include "runtime/codecs/coders.h"
#include "runtime/codecs/registry.h"
#include "runtime/core/prelude.h"
#include "runtime/numbers/big_int.h"
#include "runtime/strings/text.h"

namespace eml::rt {
namespace {

// A function's name, as a template argument.
struct Name {
  template <size_t N>
  constexpr Name(const char (&name)[N]) : size(N - 1) {  // NOLINT(*-explicit-*)
    std::copy_n(name, N, text);
  }
  constexpr std::string_view view() const { return {text, size}; }

  char text[28] = {};
  size_t size;
};

Result<Str*> name_argument(std::string_view function, std::string_view argument, Value name) {
  if (!name.is<Str>()) return raise_bad_argument(function, argument, "str", name);
  EML_TRY(check_codec_argument(function, argument, name));
  return name.as<Str>();
}

Result<Value> errors_argument(const Args& arguments, std::string_view function) {
  const Value errors = arguments.optional(1);
  if (is_absent_or_none(errors)) return Value::absent();
  if (!errors.is<Str>()) return raise_bad_argument(function, "argument 2", "str or None", errors);
  EML_TRY(check_codec_argument(function, "errors", errors));
  return errors;
}

Ref with_count(Value result, size_t count) { return make_tuple({result, make_int(static_cast<int64_t>(count))}); }

Result<ByteOrder> order_argument(Value value) {
  const int64_t order = value.is_absent() ? 0 : EML_TRY(to_c_int(value));
  return order == 0 ? ByteOrder::Marked : (order < 0 ? ByteOrder::Little : ByteOrder::Big);
}

// `extra` is the third argument, or absent.
using Encode = Status (*)(Encoder& run, Value extra);
using Decode = Ref (*)(Decoding& run, Value extra);

Ref run_encoder(const Args& arguments, std::string_view function, Encode encode) {
  if (!arguments[0].is<Str>()) return raise_bad_argument(function, "argument 1", "str", arguments[0]);
  std::string out;
  Encoder run(out, arguments[0].as<Str>(), EML_TRY(errors_argument(arguments, function)));
  EML_TRY(encode(run, arguments.optional(2)));
  return with_count(make_bytes(out), run.text->length);
}

// What a decoder takes after `errors`.
enum class Takes : uint8_t { Nothing, Map, Final, OrderAndFinal, FinalOfEscapes };

Ref run_decoder(const Args& arguments, std::string_view function, Takes takes, Decode decode) {
  const Buffer data =
      EML_TRY(takes == Takes::FinalOfEscapes ? Buffer::read_or_encode(arguments[0]) : Buffer::read(arguments[0]));
  const Value errors = EML_TRY(errors_argument(arguments, function));
  const Value final = arguments.optional(takes == Takes::OrderAndFinal ? 3 : 2);
  const bool is_final = takes < Takes::Final || EML_TRY(optional_flag(final, takes == Takes::FinalOfEscapes));
  Decoding run(data.bytes(), errors, is_final);
  const Ref result = EML_TRY(decode(run, arguments.optional(2)));
  const size_t consumed = is_final ? data.size() : run.position;
  if (takes != Takes::OrderAndFinal) return with_count(result, consumed);
  const Value* text_and_order = result.as<Tuple>()->items();
  return make_tuple({text_and_order[0], make_int(static_cast<int64_t>(consumed)), text_and_order[1]});
}

template <Name Function, Encode Run, uint8_t Most = 2>
constexpr MethodDef encoder() {
  return {Function.view(), [](const Args& a) { return run_encoder(a, Function.view(), Run); }, Convention::Positional,
          1, Most};
}

template <Name Function, Decode Run, Takes What = Takes::Final>
constexpr MethodDef decoder() {
  constexpr uint8_t kMost = What == Takes::Nothing ? 2 : (What == Takes::OrderAndFinal ? 4 : 3);
  return {Function.view(), [](const Args& a) { return run_decoder(a, Function.view(), What, Run); },
          Convention::Positional, 1, kMost};
}

template <auto Run>
Status encode_plain(Encoder& run, Value /*extra*/) {
  return Run(run);
}
template <auto Run, ByteOrder Order>
Status encode_in_order(Encoder& run, Value /*extra*/) {
  return Run(run, Order);
}
template <auto Run>
Status encode_in_given_order(Encoder& run, Value order) {
  return Run(run, EML_TRY(order_argument(order)));
}

template <auto Run>
Ref decode_plain(Decoding& run, Value /*extra*/) {
  return Run(run);
}
template <auto Run, ByteOrder Order>
Ref decode_in_order(Decoding& run, Value /*extra*/) {
  ByteOrder order = Order;
  return Run(run, order);
}
template <auto Run>
Ref decode_in_given_order(Decoding& run, Value given) {
  ByteOrder order = EML_TRY(order_argument(given));
  const Ref text = EML_TRY(Run(run, order));
  return make_tuple({text, Value::small(static_cast<int64_t>(order))});
}

Ref apply(const Args& arguments, std::string_view function, Direction direction) {
  const auto [subject, encoding, errors] =
      EML_TRY(parse_arguments(arguments, {function, 1}, {"obj", "encoding", "errors"}));
  EML_TRY(check_codec_argument(function, "encoding", encoding));
  EML_TRY(check_codec_argument(function, "errors", errors));
  Str* name = encoding.is_absent() ? EML_NAME("utf-8") : encoding.as<Str>();
  return apply_codec(EML_TRY(lookup_codec(name)), direction, subject, name, errors);
}

Ref escape_decode(const Args& arguments) {
  const Buffer data = EML_TRY(Buffer::read_or_encode(arguments[0]));
  const Value errors = EML_TRY(errors_argument(arguments, "escape_decode"));
  return with_count(EML_TRY(decode_byte_escapes(data.bytes(), errors)), data.size());
}

Ref escape_encode(const Args& arguments) {
  if (!arguments[0].is<Bytes>()) return raise_bad_argument("escape_encode", "argument 1", "bytes", arguments[0]);
  EML_TRY(errors_argument(arguments, "escape_encode"));
  const std::string_view bytes = arguments[0].as<Bytes>()->bytes();
  return with_count(encode_byte_escapes(bytes), bytes.size());
}

Ref readbuffer_encode(const Args& arguments) {
  const Buffer data = EML_TRY(Buffer::read_or_encode(arguments[0]));
  EML_TRY(errors_argument(arguments, "readbuffer_encode"));
  return with_count(make_bytes(data.bytes()), data.size());
}

Ref charmap_build(const Args& arguments) {
  if (!arguments[0].is<Str>()) return raise_bad_argument("charmap_build", "argument", "str", arguments[0]);
  return make_encoding_map(arguments[0].as<Str>());
}

Ref unregister(const Args& arguments) {
  unregister_codec_search(arguments[0]);
  return none();
}

Ref lookup(const Args& arguments) { return lookup_codec(EML_TRY(name_argument("lookup", "argument", arguments[0]))); }

Ref register_error(const Args& arguments) {
  return none_after(
      register_error_handler(EML_TRY(name_argument("register_error", "argument 1", arguments[0])), arguments[1]));
}

Ref unregister_error(const Args& arguments) {
  return make_bool(
      EML_TRY(unregister_error_handler(EML_TRY(name_argument("_unregister_error", "argument", arguments[0])))));
}

Ref lookup_error_by_name(const Args& arguments) {
  return lookup_error_handler(EML_TRY(name_argument("lookup_error", "argument", arguments[0])));
}

constexpr MethodDef kFunctions[] = {
    of_one("register", [](const Args& a) { return none_after(register_codec_search(a[0])); }),
    of_one("unregister", unregister),
    of_one("lookup", lookup),
    {"encode", [](const Args& a) { return apply(a, "encode", Direction::Encode); }},
    {"decode", [](const Args& a) { return apply(a, "decode", Direction::Decode); }},
    of_two("register_error", register_error),
    of_one("_unregister_error", unregister_error),
    of_one("lookup_error", lookup_error_by_name),
    of_one("charmap_build", charmap_build),
    {"escape_decode", escape_decode, Convention::Positional, 1, 2},
    {"escape_encode", escape_encode, Convention::Positional, 1, 2},
    {"readbuffer_encode", readbuffer_encode, Convention::Positional, 1, 2},
    encoder<"ascii_encode", encode_plain<encode_ascii>>(),
    encoder<"latin_1_encode", encode_plain<encode_latin1>>(),
    encoder<"charmap_encode", encode_charmap, 3>(),
    encoder<"unicode_escape_encode", encode_plain<encode_unicode_escape>>(),
    encoder<"raw_unicode_escape_encode", encode_plain<encode_raw_unicode_escape>>(),
    encoder<"utf_7_encode", encode_plain<encode_utf7>>(),
    encoder<"utf_8_encode", encode_plain<encode_utf8>>(),
    encoder<"utf_16_encode", encode_in_given_order<encode_utf16>, 3>(),
    encoder<"utf_16_le_encode", encode_in_order<encode_utf16, ByteOrder::Little>>(),
    encoder<"utf_16_be_encode", encode_in_order<encode_utf16, ByteOrder::Big>>(),
    encoder<"utf_32_encode", encode_in_given_order<encode_utf32>, 3>(),
    encoder<"utf_32_le_encode", encode_in_order<encode_utf32, ByteOrder::Little>>(),
    encoder<"utf_32_be_encode", encode_in_order<encode_utf32, ByteOrder::Big>>(),
    decoder<"ascii_decode", decode_plain<decode_ascii>, Takes::Nothing>(),
    decoder<"latin_1_decode", decode_plain<decode_latin1>, Takes::Nothing>(),
    decoder<"charmap_decode", decode_charmap, Takes::Map>(),
    decoder<"unicode_escape_decode", decode_plain<decode_unicode_escape>, Takes::FinalOfEscapes>(),
    decoder<"raw_unicode_escape_decode", decode_plain<decode_raw_unicode_escape>, Takes::FinalOfEscapes>(),
    decoder<"utf_7_decode", decode_plain<decode_utf7>>(),
    decoder<"utf_8_decode", decode_plain<decode_utf8>>(),
    decoder<"utf_16_decode", decode_in_order<decode_utf16, ByteOrder::Marked>>(),
    decoder<"utf_16_le_decode", decode_in_order<decode_utf16, ByteOrder::Little>>(),
    decoder<"utf_16_be_decode", decode_in_order<decode_utf16, ByteOrder::Big>>(),
    decoder<"utf_16_ex_decode", decode_in_given_order<decode_utf16>, Takes::OrderAndFinal>(),
    decoder<"utf_32_decode", decode_in_order<decode_utf32, ByteOrder::Marked>>(),
    decoder<"utf_32_le_decode", decode_in_order<decode_utf32, ByteOrder::Little>>(),
    decoder<"utf_32_be_decode", decode_in_order<decode_utf32, ByteOrder::Big>>(),
    decoder<"utf_32_ex_decode", decode_in_given_order<decode_utf32>, Takes::OrderAndFinal>(),
};

}  // namespace

extern constinit const ModuleDef codecs_module{"_codecs", kFunctions};

}  // namespace eml::rt
