#include <unistd.h>

#include <cstring>

#include "library/io/bytes_builder.h"
#include "library/io/stream.h"
#include "library/system/system_call.h"
#include "runtime/bytes/buffer.h"
#include "runtime/strings/text.h"

namespace eml::rt {
namespace {

// Its content is a Bytes, which it shares with whoever gave or took it until one of them needs a change.
struct BytesStream : IoBase {
  Ref content = make_bytes({});
  size_t position = 0;
  size_t exports = 0;  // while there are any, the content is not shared

  std::string_view all() const { return content.as<Bytes>()->bytes(); }
  std::string_view unread() const { return all().substr(std::min(position, all().size())); }
  Ref take(size_t limit) {
    const std::string_view part = unread().substr(0, limit);
    position += part.size();
    return part.size() == all().size() ? value() : make_bytes(part);
  }
  Ref value() {
    if (exports != 0 || all().size() <= kLargestCell) return make_bytes(all());
    trim_bytes(content);
    return content;
  }
  char* resize(size_t size) {
    char* data = make_bytes_writable(content, size);
    content.as<Bytes>()->length = static_cast<uint32_t>(size);
    return data;
  }
  Ref take_line(size_t limit) {
    const size_t line_feed = unread().substr(0, limit).find('\n');
    return take(line_feed == kNotFound ? limit : line_feed + 1);
  }
};

Result<BytesStream*> open_stream(Value self) {
  if (self.as<BytesStream>()->was_closed) return raise_closed();
  return self.as<BytesStream>();
}

Status check_not_exported(const BytesStream* stream) {
  if (stream->exports == 0) return Ok{};
  return raise(*find_exception_type("BufferError"), {"Existing exports of data: object cannot be re-sized"});
}

Result<size_t> put(Value self, std::string_view bytes) {
  BytesStream* stream = EML_TRY(open_stream(self));
  EML_TRY(check_not_exported(stream));
  if (bytes.empty()) return 0;
  if (stream->position > INT64_MAX - bytes.size()) return raise(overflow_error, {"new buffer size too large"});
  const size_t old_size = stream->all().size();
  char* data = stream->resize(std::max(old_size, stream->position + bytes.size()));
  if (stream->position > old_size) std::memset(data + old_size, 0, stream->position - old_size);
  copy_bytes(data + stream->position, bytes.data(), bytes.size());
  stream->position += bytes.size();
  return bytes.size();
}

Result<size_t> write_value(Value self, Value data) {
  if (data.is_exactly<Bytes>()) return put(self, data.as<Bytes>()->bytes());
  EML_TRY(open_stream(self));
  return put(self, EML_TRY(Buffer::read(data)).bytes());
}

Status replace_content(BytesStream* stream, Value data) {
  EML_TRY(check_not_exported(stream));
  const bool is_shared = data.is_exactly<Bytes>();
  stream->content = is_shared ? Ref(data) : make_bytes({});
  stream->position = 0;
  if (!is_shared && !data.is_absent()) EML_TRY(write_value(stream, data));
  stream->position = 0;
  return Ok{};
}

Status initialize_bytes_io(Value self, const Args& arguments) {
  const auto [initial] = EML_TRY(parse_arguments(arguments, {"BytesIO"}, {"initial_bytes"}));
  if (initial.is_exactly<Bytes>()) self.as<BytesStream>()->was_closed = false;
  return replace_content(self.as<BytesStream>(), initial.is_none() ? Value::absent() : initial);
}

Ref write(const Args& arguments) {
  return make_int(static_cast<int64_t>(EML_TRY(write_value(arguments[0], arguments[1]))));
}

Ref write_lines(const Args& arguments) {
  EML_TRY(open_stream(arguments[0]));
  return none_after(for_each(arguments[1], [&](const Ref& line) -> Status {
    EML_TRY(write_value(arguments[0], line));
    return Ok{};
  }));
}

Ref read(const Args& arguments) {
  const size_t limit = EML_TRY(to_size_limit(arguments.optional(1)));
  return EML_TRY(open_stream(arguments[0]))->take(limit);
}

Ref read_line(const Args& arguments) {
  const size_t limit = EML_TRY(to_size_limit(arguments.optional(1)));
  return EML_TRY(open_stream(arguments[0]))->take_line(limit);
}

Ref next_line(Value self) {
  BytesStream* stream = EML_TRY(open_stream(self));
  return stream->unread().empty() ? exhausted() : stream->take_line(kNoLimit);
}

Ref read_lines(const Args& arguments) {
  BytesStream* stream = EML_TRY(open_stream(arguments[0]));
  const Value given = arguments.optional(1);
  if (!is_absent_or_none(given) && !is_int(given)) {
    return raise(type_error, {"integer argument expected, got '", type_name(given), "'"});
  }
  const size_t hint = EML_TRY(to_size_limit(given));
  Ref lines = make_list();
  for (const size_t start = stream->position;
       !stream->unread().empty() && (hint == 0 || stream->position - start < hint);) {
    list_append(lines.as<List>(), stream->take_line(kNoLimit));
  }
  return lines;
}

Ref read_into(const Args& arguments) {
  const Buffer target = EML_TRY(Buffer::write(arguments[1], "readinto"));
  BytesStream* stream = EML_TRY(open_stream(arguments[0]));
  const std::string_view part = stream->unread().substr(0, target.size());
  if (!part.empty()) std::memmove(target.data(), part.data(), part.size());
  stream->position += part.size();
  return make_int(std::ssize(part));
}

Ref seek(const Args& arguments) {
  int64_t offset = EML_TRY(to_int64(arguments[1]));
  const int whence = EML_TRY(to_c<int>(arguments.optional(2), SEEK_SET));
  BytesStream* stream = EML_TRY(open_stream(arguments[0]));
  if (whence < SEEK_SET || whence > SEEK_END)
    return raise(value_error, {"invalid whence (", whence, ", should be 0, 1 or 2)"});
  if (whence == SEEK_SET && offset < 0) return raise(value_error, {"negative seek value ", offset});
  const size_t origin = whence == SEEK_SET ? 0 : (whence == SEEK_CUR ? stream->position : stream->all().size());
  if (__builtin_add_overflow(offset, origin, &offset)) return raise(overflow_error, {"new position too large"});
  stream->position = std::max<int64_t>(offset, 0);
  return make_int(static_cast<int64_t>(stream->position));
}

Ref truncate(const Args& arguments) {
  const int64_t size = is_absent_or_none(arguments.optional(1))
                           ? static_cast<int64_t>(arguments[0].as<BytesStream>()->position)
                           : EML_TRY(to_c<int64_t>(arguments[1]));
  BytesStream* stream = EML_TRY(open_stream(arguments[0]));
  EML_TRY(check_not_exported(stream));
  if (size < 0) return raise(value_error, {"negative size value ", size});
  if (size >= std::ssize(stream->all())) return make_int(size);
  if (stream->content->object()->references != 1) {
    stream->content = make_bytes(stream->all().substr(0, size));
  } else {
    stream->resize(size);
    trim_bytes(stream->content);
  }
  return make_int(size);
}

Ref close(const Args& arguments) {
  auto* stream = arguments[0].as<BytesStream>();
  // A view that is garbage too may outlive the finalizer.
  if (stream->is_finalizing && stream->exports != 0) return none();
  EML_TRY(replace_content(stream, Value::absent()));
  stream->was_closed = true;
  return none();
}

// What the memoryview of getbuffer() is a view of.
struct BytesExporter : Object {
  Ref stream;

  void traverse(Visitor visitor) { visitor(stream); }
};

Status export_content(Value self, BufferView& view, int flags) {
  const Value held = self.as<BytesExporter>()->stream;
  if (!held.is_object()) return raise_closed();
  BytesStream* stream = EML_TRY(open_stream(held));
  const size_t size = stream->all().size();
  EML_TRY(export_bytes(view, {stream->resize(size), size}, false, flags));
  ++stream->exports;
  return Ok{};
}

void release_content(Value self, BufferView& /*view*/) {
  if (const Value stream = self.as<BytesExporter>()->stream; stream.is_object()) --stream.as<BytesStream>()->exports;
}

constexpr MethodDef kExporterMethods[] = {kBufferMethod, kReleaseBufferMethod};

constinit Type exporter_type{{
    .name = "_io._BytesIOBuffer",
    .methods = table_of<kExporterMethods>,
    .dispose = dispose_as<BytesExporter>,
    .traverse = traverse_as<BytesExporter>,
    .export_buffer = export_content,
    .release_buffer = release_content,
}};

Ref get_buffer(const Args& arguments) {
  const Ref exporter = Ref::adopt(allocate<BytesExporter>(exporter_type));
  exporter.as<BytesExporter>()->stream = arguments[0];
  return make_memoryview(exporter);
}

Ref get_value(const Args& arguments) { return EML_TRY(open_stream(arguments[0]))->value(); }
Ref tell(const Args& arguments) { return make_unsigned(EML_TRY(open_stream(arguments[0]))->position); }

Ref get_state(const Args& arguments) {
  const Ref value = EML_TRY(get_value(arguments));
  return make_tuple({value, EML_TRY(tell(arguments)), saved_attributes(arguments[0])});
}

Ref set_state(const Args& arguments) {
  if (!arguments[1].is<Tuple>() || arguments[1].as<Tuple>()->size < 3) {
    return raise(type_error,
                 {type_name(arguments[0]), ".__setstate__ argument should be 3-tuple, got ", type_name(arguments[1])});
  }
  const Value* items = arguments[1].as<Tuple>()->items();
  BytesStream* stream = EML_TRY(open_stream(arguments[0]));
  EML_TRY(replace_content(stream, items[0]));
  if (!is_int(items[1]))
    return raise(type_error, {"second item of state must be an integer, not ", type_name(items[1])});
  const int64_t position = EML_TRY(to_int64(items[1]));
  if (position < 0) return raise(value_error, {"position value cannot be negative"});
  stream->position = position;
  return none_after(restore_attributes(stream, items[2], "third"));
}

Ref size_of(const Args& arguments) {
  const Object* content = arguments[0].as<BytesStream>()->content->object();
  return make_unsigned(sizeof(BytesStream) + (content->references == 1 ? room_of(content) : 0));
}

template <Value (*Answer)()>
Ref answer_if_open(const Args& arguments) {
  EML_TRY(open_stream(arguments[0]));
  return Answer();
}
Value yes() { return Value::boolean(true); }
Value no() { return Value::boolean(false); }

constexpr auto kNone = Convention::NoArguments;
constexpr auto kPositional = Convention::Positional;

constexpr MethodDef kMethods[] = {
    of_one("write", write),
    of_one("writelines", write_lines),
    {"read", read, kPositional, 0, 1},
    {"read1", read, kPositional, 0, 1},
    {"readline", read_line, kPositional, 0, 1},
    {"readlines", read_lines, kPositional, 0, 1},
    of_one("readinto", read_into),
    {"getvalue", get_value, kNone},
    {"getbuffer", get_buffer, kNone},
    {"seek", seek, kPositional, 1, 2},
    {"tell", tell, kNone},
    {"truncate", truncate, kPositional, 0, 1},
    {"close", close, kNone},
    {"flush", answer_if_open<Value::none>, kNone},
    {"isatty", answer_if_open<no>, kNone},
    {"readable", answer_if_open<yes>, kNone},
    {"writable", answer_if_open<yes>, kNone},
    {"seekable", answer_if_open<yes>, kNone},
    {"__getstate__", get_state, kNone},
    of_one("__setstate__", set_state),
    {"__sizeof__", size_of, kNone},
};

constexpr PropertyDef kProperties[] = {{"closed", [](Value self) { return make_bool(self.as<IoBase>()->was_closed); }}};

constexpr TypeSpec bytes_io_spec() {
  TypeSpec spec = stream_spec<BytesStream, &bytes_io_type>({.name = "_io.BytesIO",
                                                            .base = &buffered_base_type,
                                                            .methods = table_of<kMethods>,
                                                            .properties = table_of<kProperties>,
                                                            .initialize = initialize_bytes_io},
                                                           next_line);
  spec.iterate = iterate_self;
  return spec;
}

}  // namespace

constinit Type bytes_io_type{bytes_io_spec()};

}  // namespace eml::rt
