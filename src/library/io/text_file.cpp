// TextIOWrapper: its settings, writing, and its methods.
#include "library/io/text_file.h"

#include <unistd.h>

#include "library/interpreter/settings.h"
#include "library/io/file_io.h"
#include "library/system/locales.h"
#include "library/system/system_call.h"
#include "runtime/core/hooks.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

using Stage = WrappingStream::Stage;

Result<Newline> to_newline(Value argument) {
  if (const std::optional<Newline> newline = find_newline(argument)) return *newline;
  return raise(value_error, {"illegal newline value: ", argument.as<Str>()});
}

Result<bool> ask_truth(Value stream, Str* method) { return is_truthy(EML_TRY(call_method(stream, method, {}))); }

Status set_codecs(TextFile* file, Value buffer, Value given_encoding, Value given_errors, Newline newline) {
  const bool is_default = is_absent_or_none(given_encoding) || given_encoding.as<Str>()->bytes() == "locale";
  const Ref encoding = is_default ? default_encoding() : given_encoding;
  const Ref errors = is_absent_or_none(given_errors) ? EML_NAME("strict") : given_errors;
  EML_TRY(check_text_encoding(encoding.as<Str>()));
  if (interpreter_settings().dev_mode) EML_TRY(call(EML_TRY(import_attribute("_codecs", "lookup_error")), {errors}));
  StreamDecoder decoder;
  StreamEncoder encoder;
  if (EML_TRY(ask_truth(buffer, EML_NAME("readable")))) {
    decoder = EML_TRY(StreamDecoder::find(encoding.as<Str>(), errors.as<Str>(), newline));
  }
  if (EML_TRY(ask_truth(buffer, EML_NAME("writable")))) {
    encoder = EML_TRY(StreamEncoder::find(encoding.as<Str>(), errors.as<Str>()));
  }
  file->decoder = std::move(decoder);
  file->encoder = std::move(encoder);
  file->encoding = encoding;
  file->errors = errors;
  file->newline = newline;
  file->only_gathers = false;
  return Ok{};
}

Status skip_mark_unless_at_start(TextFile* file, Value buffer) {
  if (!file->is_seekable || !file->encoder.exists() || file->encoder.passes_ascii()) return Ok{};
  if (EML_TRY(same_or_equal(EML_TRY(call_method(buffer, EML_NAME("tell"), {})), Value::small(0)))) return Ok{};
  return file->encoder.move_to(false);
}

Status attach(TextFile* file, Value buffer, const TextOptions& options) {
  file->forget_decoded();
  file->unwritten.clear();
  if (is_absent_or_none(options.encoding)) EML_TRY(note_default_encoding(1));
  EML_TRY(set_codecs(file, buffer, options.encoding, options.errors, options.newline));
  file->line_buffering = options.line_buffering;
  file->write_through = options.write_through;
  file->only_gathers = false;
  file->is_seekable = file->is_telling = EML_TRY(ask_truth(buffer, EML_NAME("seekable")));
  file->has_read1 = !EML_TRY(find_attribute(buffer, EML_NAME("read1")))->is_exhausted();
  EML_TRY(skip_mark_unless_at_start(file, buffer));
  file->wrap(buffer, file->encoder.exists());
  file->stage = Stage::Ready;
  return Ok{};
}

Status check_text_arguments(std::string_view function, Value encoding, Value errors, Value newline) {
  EML_TRY(check_optional_str(function, "encoding", encoding));
  EML_TRY(check_optional_str(function, "errors", errors));
  return check_optional_str(function, "newline", newline);
}

Status initialize_text_file(Value self, const Args& arguments) {
  const auto [buffer, encoding, errors, newline, line_buffering, write_through] = EML_TRY(parse_arguments(
      arguments, {"TextIOWrapper", 1}, {"buffer", "encoding", "errors", "newline", "line_buffering", "write_through"}));
  EML_TRY(check_text_arguments("TextIOWrapper", encoding, errors, newline));
  self.as<TextFile>()->stage = Stage::Uninitialized;
  return attach(self.as<TextFile>(), buffer,
                {encoding, errors, EML_TRY(to_newline(newline)), EML_TRY(optional_flag(line_buffering)),
                 EML_TRY(optional_flag(write_through))});
}

Result<bool> changed_flag(Value given, bool now) {
  if (is_absent_or_none(given)) return now;
  return EML_TRY(to_c<int64_t>(given)) != 0;
}

Ref reconfigure(const Args& arguments) {
  const auto [encoding, errors, newline, line_buffering, write_through] =
      EML_TRY(parse_arguments(arguments.after_first(), {"reconfigure", 0, 0},
                              {"encoding", "errors", "newline", "line_buffering", "write_through"}));
  EML_TRY(check_text_arguments("reconfigure", encoding, errors, newline));
  auto* file = arguments[0].as<TextFile>();
  const bool keeps_encoding = is_absent_or_none(encoding);
  const bool changes_codecs = !keeps_encoding || !is_absent_or_none(errors) || !newline.is_absent();
  if (changes_codecs && file->decoded) {
    return raise_unsupported("It is not possible to set the encoding or newline of stream after the first read");
  }
  const Newline new_newline = newline.is_absent() ? file->newline : EML_TRY(to_newline(newline));
  const bool buffers_lines = EML_TRY(changed_flag(line_buffering, file->line_buffering));
  const bool writes_through = EML_TRY(changed_flag(write_through, file->write_through));
  EML_TRY(call_method(file, EML_NAME("flush"), {}));
  if (changes_codecs) {
    const Ref buffer = EML_TRY(file->buffer());
    EML_TRY(set_codecs(file, buffer, keeps_encoding ? Ref(file->encoding) : Ref(encoding),
                       keeps_encoding && is_absent_or_none(errors) ? Ref(file->errors) : Ref(errors), new_newline));
    EML_TRY(skip_mark_unless_at_start(file, buffer));
  }
  file->line_buffering = buffers_lines;
  file->write_through = writes_through;
  file->only_gathers = false;
  return none();
}

Ref write(const Args& arguments) {
  if (!arguments[1].is<Str>()) return raise_bad_argument("write", "argument", "str", arguments[1]);
  Str* text = arguments[1].as<Str>();
  EML_TRY(arguments[0].as<TextFile>()->write(text));
  if (is_traced(arguments[0])) hooks.on_print(to_utf8(text), "");
  return make_int(text->length);
}

Ref read(const Args& arguments) {
  const size_t count = EML_TRY(to_size_limit(arguments.optional(1)));
  auto* file = arguments[0].as<TextFile>();
  return count == kNoLimit ? file->read_all() : file->read(count);
}

Ref read_line(const Args& arguments) {
  const int64_t limit = arguments.count > 1 ? EML_TRY(to_int64(arguments[1])) : -1;
  return arguments[0].as<TextFile>()->read_line(limit < 0 ? kNoLimit : limit);
}

Ref next_line(Value self) {
  auto* file = self.as<TextFile>();
  if (file->stage != Stage::Ready) EML_TRY(file->buffer());
  file->is_telling = false;
  Ref line =
      EML_TRY(file->type == &text_file_type ? file->read_line(kNoLimit) : call_method(self, EML_NAME("readline"), {}));
  if (!line->is<Str>()) {
    return raise(os_error, {"readline() should have returned a str object, not '", type_name(line), "'"});
  }
  if (line.as<Str>()->length != 0) return line;
  file->snapshot.reset();
  file->is_telling = file->is_seekable;
  return exhausted();
}

Ref buffer_of(Value self) {
  EML_TRY(check_native_depth(" while using a file"));
  return EML_TRY(self.as<TextFile>()->buffer());
}

Ref ask_buffer(Value self, Str* method) { return call_method(EML_TRY(buffer_of(self)), method, {}); }
Ref attribute_of_buffer(Value self, Str* name) { return get_attribute(EML_TRY(buffer_of(self)), name); }

Ref flush(const Args& arguments) {
  auto* file = arguments[0].as<TextFile>();
  EML_TRY(file->check_open());
  file->is_telling = file->is_seekable;
  EML_TRY(file->write_unwritten());
  return ask_buffer(file, EML_NAME("flush"));
}

Ref close(const Args& arguments) {
  const Ref buffer = EML_TRY(buffer_of(arguments[0]));
  if (EML_TRY(is_closed(buffer))) return none();
  Ref earlier = flush_for_closing(arguments[0].as<TextFile>());
  return chain_failure(std::move(earlier), call_method(buffer, EML_NAME("close"), {}));
}

Ref detach(const Args& arguments) {
  auto* file = arguments[0].as<TextFile>();
  EML_TRY(file->buffer());
  EML_TRY(call_method(file, EML_NAME("flush"), {}));
  EML_TRY(file->buffer());
  file->stage = Stage::Detached;
  return file->unwrap();
}

Ref seek(const Args& arguments) {
  return arguments[0].as<TextFile>()->seek(arguments[1], EML_TRY(to_c<int>(arguments.optional(2), SEEK_SET)));
}

Ref truncate(const Args& arguments) {
  const Ref buffer = EML_TRY(buffer_of(arguments[0]));
  EML_TRY(call_method(arguments[0], EML_NAME("flush"), {}));
  return call_method(buffer, EML_NAME("truncate"), {arguments.count > 1 ? arguments[1] : Value::none()});
}

Result<TextFile*> initialized(Value self) {
  if (self.as<TextFile>()->stage != Stage::Uninitialized) return self.as<TextFile>();
  return raise(value_error, {"I/O operation on uninitialized object"});
}

Ref text_file_repr(Value self) {
  const Ref encoding = EML_TRY(initialized(self))->encoding;
  std::string text = join_pieces({"<", type_name(self)});
  EML_TRY(append_attribute_repr(text, self, EML_NAME("name")));
  EML_TRY(append_attribute_repr(text, self, EML_NAME("mode")));
  EML_TRY(append_repr(text += " encoding=", encoding));
  return make_str(text + ">");
}

Ref get_chunk_size(Value self) {
  EML_TRY(buffer_of(self));
  return make_unsigned(self.as<TextFile>()->chunk_size);
}

Status set_chunk_size(Value self, Value value) {
  EML_TRY(buffer_of(self));
  if (value.is_absent()) return raise(attribute_error, {"cannot delete attribute"});
  const int64_t size = EML_TRY(to_offset(value, &value_error));
  if (size <= 0) return raise(value_error, {"a strictly positive integer is required"});
  self.as<TextFile>()->chunk_size = size;
  return Ok{};
}

Ref get_newlines(Value self) { return EML_TRY(initialized(self))->decoder.seen_endings(); }
Ref get_errors(Value self) { return EML_TRY(initialized(self))->errors; }

constexpr auto kNone = Convention::NoArguments;
constexpr auto kPositional = Convention::Positional;

constexpr MethodDef kMethods[] = {
    of_one("write", write),
    {"read", read, kPositional, 0, 1},
    {"readline", read_line, kPositional, 0, 1},
    {"flush", flush, kNone},
    {"close", close, kNone},
    {"detach", detach, kNone},
    {"reconfigure", reconfigure},
    {"seek", seek, kPositional, 1, 2},
    {"tell", [](const Args& arguments) { return arguments[0].as<TextFile>()->tell(); }, kNone},
    {"truncate", truncate, kPositional, 0, 1},
    {"fileno", [](const Args& arguments) { return ask_buffer(arguments[0], EML_NAME("fileno")); }, kNone},
    {"seekable", [](const Args& arguments) { return ask_buffer(arguments[0], EML_NAME("seekable")); }, kNone},
    {"readable", [](const Args& arguments) { return ask_buffer(arguments[0], EML_NAME("readable")); }, kNone},
    {"writable", [](const Args& arguments) { return ask_buffer(arguments[0], EML_NAME("writable")); }, kNone},
    {"isatty", [](const Args& arguments) { return ask_buffer(arguments[0], EML_NAME("isatty")); }, kNone},
    kRefusePickling,
};

constexpr PropertyDef kProperties[] = {
    {"buffer", [](Value self) { return or_none(self.as<TextFile>()->inner); }, refuse_readonly},
    {"encoding", get_member_of<&TextFile::encoding>, refuse_readonly},
    {"errors", get_errors},
    {"line_buffering", [](Value self) { return make_bool(self.as<TextFile>()->line_buffering); }, refuse_readonly},
    {"write_through", [](Value self) { return make_bool(self.as<TextFile>()->write_through); }, refuse_readonly},
    {"name", [](Value self) { return attribute_of_buffer(self, EML_NAME("name")); }},
    {"closed", [](Value self) { return attribute_of_buffer(self, EML_NAME("closed")); }},
    {"mode",
     [](Value self) -> Ref {
       return self.as<TextFile>()->mode ? self.as<TextFile>()->mode : raise_no_attribute(self, EML_NAME("mode"));
     },
     set_member_of<&TextFile::mode>},
    {"newlines", get_newlines},
    {"_CHUNK_SIZE", get_chunk_size, set_chunk_size},
    kFinalizing,
};

}  // namespace

Result<Ref> TextFile::buffer() const {
  if (stage == Stage::Ready) return inner;
  return raise(value_error, {stage == Stage::Detached ? "underlying buffer has been detached"
                                                      : "I/O operation on uninitialized object"});
}

Status TextFile::check_open() {
  if (native_descriptor(this) >= 0) [[likely]]
    return Ok{};
  const Ref under = EML_TRY(buffer());
  if (EML_TRY(is_closed(type == &text_file_type ? under.get() : Value(this)))) return raise_closed();
  return Ok{};
}

void TextFile::forget_decoded() {
  decoded = {};
  used = 0;
  snapshot.reset();
}

Status TextFile::write_unwritten() {
  if (unwritten.empty()) return Ok{};
  const Ref bytes = make_bytes(unwritten);
  unwritten.clear();
  if (unwritten.capacity() > kDefaultBufferSize) unwritten.shrink_to_fit();
  EML_TRY(call_uninterrupted(EML_TRY(buffer()), EML_NAME("write"), {bytes}));
  return Ok{};
}

Status TextFile::write_in_full(Str* text) {
  EML_TRY(check_open());
  if (!encoder.exists()) return raise_unsupported("not writable");
  // A long text goes out by itself, after what came before it.
  if (text->length >= chunk_size) EML_TRY(write_unwritten());
  if (newline >= Newline::Return) {
    EML_TRY(encoder.encode(unwritten, EML_TRY(with_line_endings(text, newline)).as<Str>()));
  } else if (!text->is_ascii() || !encoder.passes_ascii()) {
    EML_TRY(encoder.encode(unwritten, text));
  } else {
    unwritten += text->bytes();
  }
  const bool ends_line = line_buffering && (Text(text).has('\n') || Text(text).has('\r'));
  if (unwritten.size() >= chunk_size || ends_line || write_through) EML_TRY(write_unwritten());
  if (ends_line) EML_TRY(ask_buffer(this, EML_NAME("flush")));
  only_gathers =
      encoder.passes_ascii() && newline < Newline::Return && !line_buffering && !write_through && !decoder.exists();
  if (!decoder.exists()) return Ok{};
  forget_decoded();
  return decoder.reset();
}

Ref make_text_file(Value buffer, const TextOptions& options, Value mode) {
  Ref file = Ref::adopt(allocate<TextFile>(text_file_type));
  EML_TRY(attach(file.as<TextFile>(), buffer, options));
  file.as<TextFile>()->mode = mode;
  return file;
}

bool is_traced(Value file) {
  return hooks.on_print != nullptr && type_of(file) == &text_file_type && native_descriptor(file) == STDOUT_FILENO;
}

constinit Type text_file_type{stream_spec<TextFile, &text_file_type>(
    {
        .name = "_io.TextIOWrapper",
        .base = &text_base_type,
        .methods = table_of<kMethods>,
        .properties = table_of<kProperties>,
        .initialize = initialize_text_file,
        .repr = text_file_repr,
    },
    next_line)};

}  // namespace eml::rt
