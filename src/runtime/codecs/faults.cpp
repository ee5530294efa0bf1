#include "runtime/codecs/faults.h"

#include "base/unicode/database.h"
#include "runtime/codecs/registry.h"
#include "runtime/core/prelude.h"
#include "runtime/strings/text.h"
#include "runtime/strings/unicode.h"
#include "runtime/strings/utf8.h"

namespace eml::rt {
namespace {

constexpr char32_t kReplacement = 0xFFFD;

bool is_escaped_byte(char32_t code) { return code - (kEscapedByteBase + 0x80) < 0x80; }

// Returns how many of the bytes it could escape.
size_t append_escaped_bytes(StrBuilder& out, std::string_view bytes) {
  size_t count = 0;
  for (; count < std::min<size_t>(bytes.size(), 4) && (bytes[count] & 0x80) != 0; ++count) {
    out.append_character(kEscapedByteBase + static_cast<uint8_t>(bytes[count]));
  }
  return count;
}

// For the handlers that cannot fail to encode.
Ref spell_out(Handler handler, const Text& text, size_t start, size_t stop) {
  StrBuilder out;
  for (size_t i = start; i < stop && handler != Handler::Ignore; ++i) {
    if (handler == Handler::Replace) {
      out.append('?');
    } else if (handler == Handler::BackslashReplace) {
      append_escape(out, text[i]);
    } else {
      out.append_ascii("&#");
      out.append_int(text[i]);
      out.append(';');
    }
  }
  return out.finish();
}

Status move_fault(Value exception, size_t start, size_t stop, std::string_view reason) {
  EML_TRY(set_attribute(exception, EML_NAME("start"), make_int(static_cast<int64_t>(start))));
  EML_TRY(set_attribute(exception, EML_NAME("end"), make_int(static_cast<int64_t>(stop))));
  return set_attribute(exception, EML_NAME("reason"), make_str(reason));
}

Ref make_fault(Type& type, std::string_view encoding, Value object, size_t start, size_t stop,
               std::string_view reason) {
  return call(&type, {make_str(encoding), object, make_int(static_cast<int64_t>(start)),
                      make_int(static_cast<int64_t>(stop)), make_str(reason)});
}

bool is_pair(Value value) { return value.is<Tuple>() && value.as<Tuple>()->size == 2; }

Result<size_t> resumed_position(int64_t position, size_t length) {
  if (position < 0) position += static_cast<int64_t>(length);
  if (static_cast<size_t>(position) <= length) return static_cast<size_t>(position);
  return raise(index_error, {"position ", position, " from error handler out of bounds"});
}

Ref faulty_object(Value exception, bool is_bytes) {
  Ref object = EML_TRY(get_attribute(exception, EML_NAME("object")));
  if (is_bytes ? object->is<Bytes>() : object->is<Str>()) return object;
  if (object->is_none()) return raise(type_error, {"UnicodeError 'object' attribute is not set"});
  return raise(type_error, {"UnicodeError 'object' attribute must be a ", is_bytes ? "bytes" : "string"});
}

// What a handler's argument says, with its positions clamped to its object.
struct Fault {
  enum Source : uint8_t { Encode = 1, Decode = 2, Translate = 4, Any = 7 };

  Source source = Encode;
  Ref object;
  size_t start = 0;
  size_t stop = 0;  // may be before `start`

  size_t size() const { return std::max(start, stop) - start; }
  Ref resume_with(Value stand_in) const { return resume_with(stand_in, stop); }
  static Ref resume_with(Value stand_in, size_t position) {
    return make_tuple({stand_in, make_int(static_cast<int64_t>(position))});
  }
};

Result<Fault> read_fault(Value exception, unsigned accepted) {
  unsigned source = 0;
  if (is_instance(exception, unicode_encode_error)) {
    source = Fault::Encode;
  } else if (is_instance(exception, unicode_decode_error)) {
    source = Fault::Decode;
  } else if (is_instance(exception, *find_exception_type("UnicodeTranslateError"))) {
    source = Fault::Translate;
  }
  if ((source & accepted) == 0) {
    return raise(type_error, {"don't know how to handle ", qualified_type_name(exception), " in error callback"});
  }
  const int64_t start = EML_TRY(to_int64(EML_TRY(get_attribute(exception, EML_NAME("start")))));
  const int64_t stop = EML_TRY(to_int64(EML_TRY(get_attribute(exception, EML_NAME("end")))));
  Ref object = EML_TRY(faulty_object(exception, source == Fault::Decode));
  const auto length = static_cast<int64_t>(Text(object.get()).length());
  return Fault{static_cast<Fault::Source>(source), std::move(object),
               static_cast<size_t>(std::max<int64_t>(std::min(start, length - 1), 0)),
               static_cast<size_t>(std::min(std::max<int64_t>(stop, 1), length))};
}

Ref strict_errors(const Args& arguments) {
  if (!arguments[0].is<Exception>()) return raise(type_error, {"codec must pass exception instance"});
  return raise_instance(arguments[0]);
}

template <Handler Which, unsigned Accepted>
Ref spell_out_errors(const Args& arguments) {
  const Fault fault = EML_TRY(read_fault(arguments[0], Accepted));
  if (Which != Handler::Replace || fault.source == Fault::Encode) {
    return fault.resume_with(spell_out(Which, Text(fault.object.get()), fault.start, fault.stop));
  }
  StrBuilder out;
  out.append_repeated(kReplacement, fault.source == Fault::Decode ? 1 : fault.size());
  return fault.resume_with(out.finish());
}

Ref namereplace_errors(const Args& arguments) {
  const Fault fault = EML_TRY(read_fault(arguments[0], Fault::Encode));
  StrBuilder out;
  for (size_t i = fault.start; i < fault.stop; ++i) {
    const char32_t code = fault.object.as<Str>()->at(i);
    const std::string name = unicode_database::name_of(code);
    name.empty() ? append_escape(out, code) : out.append_ascii("\\N{" + name + "}");
  }
  return fault.resume_with(out.finish(), fault.start + fault.size());
}

Ref surrogateescape_errors(const Args& arguments) {
  const Fault fault = EML_TRY(read_fault(arguments[0], Fault::Encode | Fault::Decode));
  const Text text(fault.object.get());
  if (fault.source == Fault::Decode) {
    StrBuilder out;
    const size_t count = append_escaped_bytes(out, text.bytes().substr(fault.start, fault.size()));
    return count != 0 ? fault.resume_with(out.finish(), fault.start + count) : raise_instance(arguments[0]);
  }
  std::string bytes;
  for (size_t i = fault.start; i < fault.stop; ++i) {
    if (!is_escaped_byte(text[i])) return raise_instance(arguments[0]);
    bytes += static_cast<char>(text[i]);
  }
  return fault.resume_with(make_bytes(bytes));
}

// How an encoding would write a surrogate: in 3 bytes of UTF-8, in a unit of 2 or 4, or in 0 if it has no way.
struct SurrogateForm {
  size_t size = 0;
  bool is_big_endian = false;

  size_t shift_of(size_t byte) const { return 8 * (is_big_endian ? size - 1 - byte : byte); }
};

SurrogateForm surrogate_form(const Str* encoding) {
  std::string name = normalized_encoding(encoding);
  std::erase(name, '_');
  if (name == "utf8" || name == "cp65001") return {3};
  const bool is_big_endian = name.ends_with("be");
  if (is_big_endian || name.ends_with("le")) name.resize(name.size() - 2);
  return {name == "utf16" ? 2U : (name == "utf32" ? 4U : 0U), is_big_endian};
}

Ref surrogatepass_errors(const Args& arguments) {
  const Fault fault = EML_TRY(read_fault(arguments[0], Fault::Encode | Fault::Decode));
  const Ref encoding = EML_TRY(get_attribute(arguments[0], EML_NAME("encoding")));
  if (!encoding->is<Str>()) return raise(type_error, {"UnicodeError 'encoding' attribute must be a string"});
  const SurrogateForm form = surrogate_form(encoding.as<Str>());
  if (form.size == 0) return raise_instance(arguments[0]);
  const Text text(fault.object.get());
  if (fault.source == Fault::Decode) {
    if (text.length() - fault.start < form.size) return raise_instance(arguments[0]);
    char32_t code = 0;
    for (size_t i = 0; i < form.size; ++i) code |= text[fault.start + i] << form.shift_of(i);
    if (form.size == 3) code = read_utf8(text.bytes().substr(fault.start), true).code;
    if (!unicode::is_surrogate(code)) return raise_instance(arguments[0]);
    return fault.resume_with(make_character(code), fault.start + form.size);
  }
  std::string bytes;
  for (size_t i = fault.start; i < fault.stop; ++i) {
    if (!unicode::is_surrogate(text[i])) return raise_instance(arguments[0]);
    if (form.size == 3) append_utf8_character(bytes, text[i]);
    for (size_t k = 0; k < form.size && form.size != 3; ++k) bytes += static_cast<char>(text[i] >> form.shift_of(k));
  }
  return fault.resume_with(make_bytes(bytes));
}

constexpr MethodDef kStandardHandlers[] = {
    of_one("strict_errors", strict_errors),
    of_one("ignore_errors", spell_out_errors<Handler::Ignore, Fault::Any>),
    of_one("replace_errors", spell_out_errors<Handler::Replace, Fault::Any>),
    of_one("xmlcharrefreplace_errors", spell_out_errors<Handler::XmlCharRefReplace, Fault::Encode>),
    of_one("backslashreplace_errors", spell_out_errors<Handler::BackslashReplace, Fault::Any>),
    of_one("namereplace_errors", namereplace_errors),
    of_one("surrogatepass", surrogatepass_errors),
    of_one("surrogateescape", surrogateescape_errors),
};

}  // namespace

Handler handler_for(Value errors) {
  if (!errors.is<Str>()) return Handler::Strict;
  constexpr std::string_view kNames[] = {"strict",          "ignore",           "replace",
                                         "surrogateescape", "backslashreplace", "xmlcharrefreplace"};
  return static_cast<Handler>(std::find(std::begin(kNames), std::end(kNames), errors.as<Str>()->bytes()) - kNames);
}

std::span<const MethodDef> standard_error_handlers() { return kStandardHandlers; }
std::string_view handler_name(const MethodDef& handler) { return handler.name.substr(0, handler.name.find('_')); }

std::string normalized_encoding(const Str* name) {
  std::string result;
  bool gap = false;
  for (size_t i = 0; i < name->length; ++i) {
    const char32_t code = name->at(i);
    const bool is_letter = (code | 0x20) - 'a' < 26;
    const bool kept = is_letter || code - '0' < 10 || code == '.';
    if (kept && gap && !result.empty()) result += '_';
    if (kept) result += static_cast<char>(is_letter ? code | 0x20 : code);
    gap = !kept;
  }
  return result;
}

Status Decoding::fault(std::string_view encoding, size_t start, size_t stop, std::string_view reason) {
  const Handler handler = handler_for(errors_);
  position = stop;
  if (handler == Handler::Replace) out.append_character(kReplacement);
  if (handler == Handler::Ignore || handler == Handler::Replace) return Ok{};
  if (handler == Handler::SurrogateEscape) {
    position = start + append_escaped_bytes(out, bytes.substr(start, stop - start));
    if (position != start) return Ok{};
  }
  if (!exception_) {
    object_ = make_bytes(bytes);
    exception_ = EML_TRY(make_fault(unicode_decode_error, encoding, object_, start, stop, reason));
  } else {
    EML_TRY(move_fault(exception_, start, stop, reason));
  }
  if (handler == Handler::Strict) return raise_instance(exception_);
  const Ref answer = EML_TRY(call(EML_TRY(lookup_error_handler(errors_.as<Str>())), {exception_}));
  if (!is_pair(answer) || !answer.as<Tuple>()->items()[0].is<Str>()) {
    return raise(type_error, {"decoding error handler must return (str, int) tuple"});
  }
  const int64_t resumed = EML_TRY(to_int64(answer.as<Tuple>()->items()[1]));
  object_ = EML_TRY(faulty_object(exception_, true));
  bytes = object_.as<Bytes>()->bytes();
  position = EML_TRY(resumed_position(resumed, bytes.size()));
  out.append(answer.as<Tuple>()->items()[0].as<Str>());
  return poll();
}

Ref Encoder::exception() {
  if (!exception_) return exception_ = make_fault(unicode_encode_error, encoding_, text, start_, stop_, reason_);
  EML_TRY(move_fault(exception_, start_, stop_, reason_));
  return exception_;
}

Failure Encoder::raise_fault() { return raise_instance(EML_TRY(exception())); }

Ref Encoder::stand_in(std::string_view encoding, size_t stop, std::string_view reason, bool writes_bytes) {
  const Handler handler = handler_;
  if (handler == Handler::SurrogateEscape && writes_bytes) {
    while (position < stop && is_escaped_byte(text->at(position))) out += static_cast<char>(text->at(position++));
    if (position == stop) return empty_str();
  }
  encoding_ = encoding;
  reason_ = reason;
  start_ = std::exchange(position, stop);
  stop_ = stop;
  if (handler == Handler::Strict) return raise_fault();
  if (handler != Handler::SurrogateEscape && handler != Handler::Other)
    return spell_out(handler, Text(text), start_, stop);
  const Ref function = EML_TRY(lookup_error_handler(errors_.as<Str>()));
  const Ref answer = EML_TRY(call(function, {EML_TRY(exception())}));
  const Value result = is_pair(answer) ? answer.as<Tuple>()->items()[0] : Value::none();
  const int64_t resumed = is_pair(answer) ? EML_TRY(to_int64(answer.as<Tuple>()->items()[1])) : 0;
  if (!result.is<Str>() && !result.is<Bytes>()) {
    return raise(type_error, {"encoding error handler must return (str/bytes, int) tuple"});
  }
  position = EML_TRY(resumed_position(resumed, text->length));
  EML_TRY(poll());
  return result;
}

}  // namespace eml::rt
