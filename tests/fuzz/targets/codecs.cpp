// The input is bytes in any encoding. What decodes must survive a round trip, and decode alike in two pieces.
#include "runtime/codecs/codecs.h"

#include "runtime/codecs/coders.h"
#include "runtime_checks.h"

namespace eml::rt {
namespace {

void check_stream(std::string_view bytes, Str* encoding, Str* errors) {
  const Ref whole = decode_bytes(bytes, encoding, errors);
  if (!succeeded(whole)) return;
  Codec codec = Codec::find(encoding, errors).value_or(Codec());
  std::string_view first = bytes.substr(0, bytes.size() / 2);
  const Ref front = codec.decode(first, false);
  std::string_view second = bytes.substr(bytes.size() / 2 - first.size());
  require(succeeded(front), "the front of valid bytes is valid");
  const Ref back = codec.decode(second, true);
  require(succeeded(back), "and so is the rest");
  require(str_equal(str_concat(front.as<Str>(), back.as<Str>()).as<Str>(), whole.as<Str>()),
          "pieces give the same text");
  const Ref encoded = encode_str(whole.as<Str>(), encoding, errors);
  if (!succeeded(encoded) || !codec.is_strict()) return;
  const Ref again = decode_bytes(encoded.as<Bytes>()->bytes(), encoding, errors);
  require(succeeded(again) && str_equal(again.as<Str>(), whole.as<Str>()), "a round trip changes nothing");
}

void check_notation(std::string_view bytes, Ref (*decode)(Decoding&), Status (*encode)(Encoder&)) {
  Decoding arbitrary(bytes, EML_NAME("replace"), true);
  succeeded(decode(arbitrary));
  const Ref text = decode_bytes(bytes, Value::absent(), EML_NAME("ignore"));
  std::string encoded;
  Encoder encoder(encoded, text.as<Str>(), Value::absent());
  require(encode(encoder).ok(), "any text can be written");
  Decoding decoding(encoded, Value::absent(), true);
  const Ref again = decode(decoding);
  require(succeeded(again) && str_equal(again.as<Str>(), text.as<Str>()), "a round trip changes nothing");
}

}  // namespace
}  // namespace eml::rt

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace eml::rt;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  for (const char* encoding : {"utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "ascii", "latin-1", "cp1252"}) {
    for (const char* errors : {"strict", "replace", "backslashreplace", "surrogateescape", "surrogatepass"}) {
      check_stream(bytes, intern(encoding), intern(errors));
    }
  }
  check_notation(bytes, decode_utf7, encode_utf7);
  // A backslash that means nothing would warn, which needs the whole engine.
  std::string plain(bytes);
  for (size_t i = 0; i + 1 < plain.size(); ++i) {
    if (plain[i] == '\\' && std::string_view("uUxN\\n").find(plain[++i]) == std::string_view::npos) plain[i] = 'x';
  }
  check_notation(plain, decode_unicode_escape, encode_unicode_escape);
  return 0;
}
