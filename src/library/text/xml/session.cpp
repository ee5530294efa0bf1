#include "library/text/xml/session.h"

#include <expat.h>

#include <numeric>

#include "runtime/bytes/buffer.h"
#include "runtime/codecs/codecs.h"

// New in libexpat 2.6, and in some patched older ones.
extern "C" [[gnu::weak]] XML_Bool XML_SetReparseDeferralEnabled(XML_Parser parser, XML_Bool enabled);

namespace eml::rt::xml {
namespace {

int on_unknown_encoding(void* data, const char* name, XML_Encoding* table) {
  auto* session = static_cast<Session*>(data);
  session->guard([&]() -> Status {
    char bytes[256];
    std::iota(std::begin(bytes), std::end(bytes), 0);
    const Ref decoded = EML_TRY(decode_bytes({bytes, sizeof(bytes)}, make_str(name), EML_NAME("replace")));
    const Str* text = decoded.as<Str>();
    if (text->length != sizeof(bytes)) return raise(value_error, {"multi-byte encodings are not supported"});
    *table = {};
    for (size_t i = 0; i < sizeof(bytes); ++i)
      table->map[i] = text->at(i) != 0xFFFD ? static_cast<int>(text->at(i)) : -1;
    return Ok{};
  });
  return session->has_failed ? XML_STATUS_ERROR : XML_STATUS_OK;
}

}  // namespace

Session::~Session() { XML_ParserFree(expat); }

void Session::adopt(XML_ParserStruct* created) {
  EML_ASSERT(!is_parsing);
  if (created == nullptr) throw std::bad_alloc();
  XML_ParserFree(std::exchange(expat, created));
  XML_SetUserData(expat, this);
  XML_SetUnknownEncodingHandler(expat, on_unknown_encoding, this);
}

void Session::stop() {
  has_failed = true;
  XML_StopParser(expat, XML_FALSE);
}

Result<bool> Session::feed(std::string_view bytes, bool is_final) {
  if (is_parsing) return raise(runtime_error, {"cannot parse from within one of the parser's own handlers"});
  constexpr size_t kLargestChunk = 1 << 20;
  is_parsing = true;
  XML_Status status = XML_STATUS_OK;
  do {
    const std::string_view chunk = bytes.substr(0, kLargestChunk);
    bytes.remove_prefix(chunk.size());
    status = XML_Parse(expat, chunk.data(), static_cast<int>(chunk.size()), is_final && bytes.empty() ? 1 : 0);
  } while (status == XML_STATUS_OK && !bytes.empty());
  is_parsing = false;
  if (std::exchange(has_failed, false)) return Failure{};
  return status != XML_STATUS_ERROR;
}

Result<bool> Session::feed(Value data, bool is_final) {
  const Buffer buffer = EML_TRY(Buffer::read_or_encode(data));
  if (data.is<Str>()) XML_SetEncoding(expat, "utf-8");
  return feed(buffer.bytes(), is_final);
}

bool Session::set_reparse_deferral(bool is_enabled) const {
  return XML_SetReparseDeferralEnabled != nullptr &&
         XML_SetReparseDeferralEnabled(expat, is_enabled ? XML_TRUE : XML_FALSE) != 0;
}

Ref Session::line() const { return make_int(static_cast<int64_t>(XML_GetCurrentLineNumber(expat))); }
Ref Session::column() const { return make_int(static_cast<int64_t>(XML_GetCurrentColumnNumber(expat))); }

Ref Session::make_error(Value error_class, int code, std::string_view reason) const {
  if (reason.empty()) reason = XML_ErrorString(static_cast<XML_Error>(code));
  Ref error = EML_TRY(
      call(error_class,
           {make_str(join_pieces({reason, ": line ", line()->as_small(), ", column ", column()->as_small()}))}));
  EML_TRY(set_attribute(error, EML_NAME("code"), make_int(code)));
  return error;
}

Result<std::optional<std::string>> optional_string(std::string_view function, std::string_view argument, Value value) {
  if (is_absent_or_none(value)) return std::optional<std::string>();
  if (!value.is<Str>()) return raise_bad_argument(function, argument, "str or None", value);
  EML_TRY(check_codec_argument(function, argument, value));
  return std::optional(to_utf8(value.as<Str>()));
}

}  // namespace eml::rt::xml
