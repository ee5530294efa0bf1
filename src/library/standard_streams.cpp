#include <cstdlib>

#include "library/files.h"
#include "runtime/arguments.h"
#include "runtime/native.h"
#include "runtime/number_text.h"
#include "runtime/operations.h"

namespace eml::rt {
namespace {

struct StreamSlot {
  Value original;  // absent until first used
  Value variable;
};

// By StandardStream, which is also the descriptor.
constinit StreamSlot slots[3];
constexpr std::string_view kStreamNames[] = {"stdin", "stdout", "stderr"};

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// In such a locale, Python lets bytes that are not UTF-8 pass through its streams.
bool is_c_locale() {
  for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    const std::string_view locale = environment(name);
    if (!locale.empty()) return locale == "C" || locale == "POSIX" || locale.starts_with("C.");
  }
  return true;
}

Ref make_standard_stream(StandardStream stream) {
  const int descriptor = static_cast<int>(stream);
  const bool reads = stream == StandardStream::Input;
  const bool unbuffered = !environment("PYTHONUNBUFFERED").empty() && environment("PYTHONUNBUFFERED") != "0";
  const Ref binary =
      make_binary_file(make_descriptor_channel(descriptor, false, unbuffered ? 0 : kDefaultBufferSize),
                       make_ascii(join_pieces({"<", kStreamNames[descriptor], ">"})), reads ? "rb" : "wb");
  TextOptions options{.encoding = EML_NAME("utf-8"), .newline = Newline::LineFeed, .write_through = unbuffered};
  if (stream == StandardStream::Errors) {
    options.errors = EML_NAME("backslashreplace");
  } else if (is_c_locale()) {
    options.errors = EML_NAME("surrogateescape");
  }
  options.line_buffering = stream == StandardStream::Errors || binary.as<BinaryFile>()->channel->is_terminal();
  return make_text_file(binary, options, narrow_character(reads ? 'r' : 'w'));
}

StreamSlot& slot_of(StandardStream stream) {
  StreamSlot& slot = slots[static_cast<size_t>(stream)];
  if (slot.original.is_absent()) {
    slot.original = make_standard_stream(stream).take();
    slot.variable = retain(slot.original);
  }
  return slot;
}

Ref current_stream(StandardStream stream) {
  const Value file = stream_variable(stream);
  if (file.is_absent()) return raise(runtime_error, {"lost sys.", kStreamNames[static_cast<size_t>(stream)]});
  return file;
}

Result<Str*> text_or_default(std::string_view name, Value given, char fallback) {
  if (is_absent_or_none(given)) return narrow_character(fallback);
  if (!given.is<Str>()) return raise(type_error, {name, " must be None or a string, not ", type_name(given)});
  return given.as<Str>();
}

// file.write(text), with no lookup for our own files.
Status write_to_file(Value file, Str* text) {
  const Type* type = type_of(file);
  // An instance may have been given a `write` of its own.
  if (file.is_object() && (file.object()->flags & Object::kHasSideDict) == 0) {
    if (type == &text_file_type) return write_text_file(file, text);
    if (type == &string_io_type) return write_string_io(file, text);
  }
  EML_TRY(call_method(file, EML_NAME("write"), {text}));
  return Ok{};
}

// input() goes on whether or not this works.
Status try_to_flush(Value file) {
  if (call_method(file, EML_NAME("flush"), {}) || catch_exception(exception_type)) return Ok{};
  return Failure{};
}

}  // namespace

Value& stream_variable(StandardStream stream) { return slot_of(stream).variable; }
Value original_stream(StandardStream stream) { return slot_of(stream).original; }

void reset_streams() {
  int_max_str_digits = kDefaultMaxStrDigits;
  for (StreamSlot& slot : slots) {
    if (slot.original.is_absent()) continue;
    // A `sys` that is already loaded holds the variable's address, so the variable must stay bound.
    replace(slot.original, make_standard_stream(static_cast<StandardStream>(&slot - slots)).take());
    replace(slot.variable, retain(slot.original));
  }
}

Ref builtin_print(const Args& arguments) {
  const auto [separator_argument, end_argument, file_argument, flush_argument] =
      EML_TRY(parse_arguments(keywords_only(arguments), {"print", 0, 0}, {"sep", "end", "file", "flush"}));
  const bool flushes = !flush_argument.is_absent() && EML_TRY(is_truthy(flush_argument));
  const Ref file =
      is_absent_or_none(file_argument) ? EML_TRY(current_stream(StandardStream::Output)) : Ref(file_argument);
  if (file->is_none()) return none();
  Str* separator = EML_TRY(text_or_default("sep", separator_argument, ' '));
  Str* end = EML_TRY(text_or_default("end", end_argument, '\n'));
  const bool traces = is_traced(file);
  std::string traced;
  // Each part is written before the next is converted, because a __str__ can print.
  for (size_t i = 0; i < arguments.count; ++i) {
    if (i != 0) EML_TRY(write_to_file(file, separator));
    const Ref text = arguments[i].is_exactly<Str>() ? Ref(arguments[i]) : EML_TRY(str_of(arguments[i]));
    EML_TRY(write_to_file(file, text.as<Str>()));
    if (traces && i != 0) append_utf8(traced, separator);
    if (traces) append_utf8(traced, text.as<Str>());
  }
  EML_TRY(write_to_file(file, end));
  if (traces) state.hooks.on_print(traced, to_utf8(end));
  if (flushes) EML_TRY(call_method(file, EML_NAME("flush"), {}));
  return none();
}

Ref builtin_input(const Args& arguments) {
  Ref streams[3];
  for (size_t i = 0; i < std::size(streams); ++i) {
    streams[i] = EML_TRY(current_stream(static_cast<StandardStream>(i)));
    if (streams[i]->is_none()) return raise(runtime_error, {"lost sys.", kStreamNames[i]});
  }
  const auto& [input, output, errors] = streams;
  EML_TRY(try_to_flush(errors));
  if (arguments.count != 0) EML_TRY(call_method(output, EML_NAME("write"), {EML_TRY(str_of(arguments[0]))}));
  EML_TRY(try_to_flush(output));
  const Ref line = EML_TRY(call_method(input, EML_NAME("readline"), {}));
  if (!line->is<Str>() && !line->is<Bytes>()) return raise(type_error, {"object.readline() returned non-string"});
  const Text text(line.get());
  if (text.length() == 0) return raise(eof_error, {"EOF when reading a line"});
  return text.slice(0, text.length() - (text[text.length() - 1] == '\n' ? 1 : 0));
}

}  // namespace eml::rt
