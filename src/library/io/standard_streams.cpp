#include "library/io/standard_streams.h"

#include <unistd.h>

#include "library/io/buffered.h"
#include "library/io/file_io.h"
#include "library/io/string_io.h"
#include "library/io/text_file.h"
#include "library/system/callbacks.h"
#include "library/system/descriptors.h"
#include "library/system/locales.h"
#include "runtime/core/hooks.h"

namespace eml::rt {
namespace {

// These are by descriptor.
constexpr std::string_view kStreamNames[] = {"stdin", "stdout", "stderr"};
constinit Value originals[3];  // absent until first used
constinit Value files[3];      // the FileIO under each
constinit Value sys_variables;

Str* name_of_stream(int descriptor) {
  if (descriptor == STDOUT_FILENO) return EML_NAME("stdout");
  return descriptor == STDIN_FILENO ? EML_NAME("stdin") : EML_NAME("stderr");
}

// The name that the codec gives itself.
Ref canonical_encoding(std::string_view name) {
  const Ref given = make_str(name);
  const std::optional<Codec> codec = Codec::find(given, Value::absent());
  if (codec && codec->encoding() == Encoding::Utf8) return EML_NAME("utf-8");
  if (codec && codec->encoding() == Encoding::Latin1) return EML_NAME("iso8859-1");
  return codec ? given : get_attribute(EML_TRY(lookup_text_codec(given.as<Str>())), EML_NAME("name"));
}

Ref make_standard_stream(int descriptor) {
  Ref buffer = make_standard_file(descriptor, make_ascii(join_pieces({"<", kStreamNames[descriptor], ">"})));
  if (buffer->is_none()) return buffer;
  replace(files[descriptor], retain(buffer));
  const bool reads = descriptor == STDIN_FILENO;
  const bool has_sink = sink_for(descriptor) != nullptr;
  if (reads || !host().is_unbuffered) {
    buffer = EML_TRY(make_buffered(reads ? buffered_reader_type : buffered_writer_type, buffer, kDefaultBufferSize));
    buffer.as<BufferedStream>()->writes_through = has_sink;
  }
  const std::string_view setting = has_sink ? std::string_view() : host().stream_encoding;
  const std::string_view encoding = setting.substr(0, setting.find(':'));
  std::string_view errors = setting.substr(std::min(encoding.size() + 1, setting.size()));
  if (errors.empty()) errors = encoding.empty() && escapes_undecodable_bytes() ? "surrogateescape" : "strict";
  if (descriptor == STDERR_FILENO) errors = "backslashreplace";
  return make_text_file(
      buffer,
      {.encoding = encoding.empty() ? Ref(EML_NAME("utf-8")) : EML_TRY(canonical_encoding(encoding)),
       .errors = make_str(errors),
       .newline = Newline::LineFeed,
       .line_buffering = !host().is_unbuffered && (descriptor == STDERR_FILENO || is_terminal(descriptor)),
       .write_through = host().is_unbuffered || has_sink},
      narrow_character(reads ? 'r' : 'w'));
}

Ref original_stream(int descriptor) {
  if (originals[descriptor].is_absent()) {
    // Looking up a codec can load `sys`, which comes back here.
    originals[descriptor] = Value::none();
    replace(originals[descriptor], EML_TRY(make_standard_stream(descriptor)).take());
    if (!sys_variables.is_absent()) {
      dict_set_str(sys_variables.as<Dict>(), name_of_stream(descriptor), originals[descriptor]);
      dict_set_str(sys_variables.as<Dict>(), intern(join_pieces({"__", kStreamNames[descriptor], "__"})),
                   originals[descriptor]);
    }
  }
  return originals[descriptor];
}

Ref current_stream(int descriptor) {
  if (sys_variables.is_absent()) return original_stream(descriptor);
  if (const DictEntry* entry = dict_find_str(sys_variables.as<Dict>(), name_of_stream(descriptor))) return entry->value;
  return raise(runtime_error, {"lost sys.", kStreamNames[descriptor]});
}

Result<Str*> text_or_default(std::string_view name, Value given, char fallback) {
  if (is_absent_or_none(given)) return narrow_character(fallback);
  if (!given.is<Str>()) return raise(type_error, {name, " must be None or a string, not ", type_name(given)});
  return given.as<Str>();
}

// input() goes on whether or not this works.
Status try_to_flush(Value file) {
  if (call_method(file, EML_NAME("flush"), {}) || catch_exception(exception_type)) return Ok{};
  return Failure{};
}

}  // namespace

Status add_standard_streams(Module* sys) {
  replace(sys_variables, retain(sys->dict));
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    const Ref stream = EML_TRY(original_stream(descriptor));
    add_to_module(sys, kStreamNames[descriptor], stream);
    add_to_module(sys, join_pieces({"__", kStreamNames[descriptor], "__"}), stream);
  }
  return Ok{};
}

Value sys_variable(Str* name) {
  const DictEntry* entry = sys_variables.is_absent() ? nullptr : dict_find_str(sys_variables.as<Dict>(), name);
  return entry != nullptr ? entry->value : Value::absent();
}

Status flush_replaced_streams() {
  if (sys_variables.is_absent()) return Ok{};
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    const DictEntry* entry = dict_find_str(sys_variables.as<Dict>(), name_of_stream(descriptor));
    if (entry == nullptr || entry->value.is_none() || native_descriptor(entry->value) >= 0) continue;
    const Ref stream = entry->value;
    Result<bool> closed = is_closed(stream);
    if (!closed.ok()) take_exception();
    if ((closed.ok() && *closed) || call_method(stream, EML_NAME("flush"), {})) continue;
    if (descriptor == STDERR_FILENO && catch_exception(exception_type)) continue;
    EML_TRY(ignore_unless_fatal({"Exception ignored while flushing sys.", kStreamNames[descriptor]}));
  }
  return Ok{};
}

void abandon_streams() {
  for (const Value file : files) {
    if (!file.is_absent()) file.as<FileStream>()->descriptor = -1;
  }
}

void reset_standard_streams() {
  abandon_streams();
  replace(sys_variables, Value::absent());
  for (Value& stream : originals) replace(stream, Value::absent());
  for (Value& file : files) replace(file, Value::absent());
}

Status write_to_file(Value file, Str* text) {
  if (is_plain(file, text_file_type)) return file.as<TextFile>()->write(text);
  if (is_plain(file, string_io_type)) return write_string_io(file, text);
  EML_TRY(call_method(file, EML_NAME("write"), {text}));
  return Ok{};
}

Ref builtin_print(const Args& arguments) {
  const auto [separator_argument, end_argument, file_argument, flush_argument] =
      EML_TRY(parse_arguments(keywords_only(arguments), {"print", 0, 0}, {"sep", "end", "file", "flush"}));
  const bool flushes = !flush_argument.is_absent() && EML_TRY(is_truthy(flush_argument));
  const Ref file = is_absent_or_none(file_argument) ? EML_TRY(current_stream(STDOUT_FILENO)) : Ref(file_argument);
  if (file->is_none()) return none();
  Str* separator = EML_TRY(text_or_default("sep", separator_argument, ' '));
  Str* end = EML_TRY(text_or_default("end", end_argument, '\n'));
  // A `write` that is called by its name tells the trace itself.
  const bool traces = hooks.on_print != nullptr && is_plain(file, text_file_type) && is_traced(file);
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
  if (traces) hooks.on_print(traced, to_utf8(end));
  if (flushes) EML_TRY(call_method(file, EML_NAME("flush"), {}));
  return none();
}

Ref builtin_input(const Args& arguments) {
  Ref streams[3];
  for (int i = 0; i < std::ssize(streams); ++i) {
    streams[i] = EML_TRY(current_stream(i));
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
