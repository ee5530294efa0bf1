// _IOBase and the three abstract types below it.
#include <unistd.h>

#include <cstring>

#include "library/io/bytes_builder.h"
#include "library/io/stream.h"
#include "runtime/bytes/buffer.h"
#include "runtime/strings/text.h"

namespace eml::rt {
namespace {

constexpr auto kNone = Convention::NoArguments;
constexpr auto kOne = Convention::OneArgument;
constexpr auto kPositional = Convention::Positional;

Ref answer_no(const Args& /*arguments*/) { return make_bool(false); }
Ref nothing(Value /*self*/) { return none(); }

Ref flush(const Args& arguments) { return arguments[0].as<IoBase>()->was_closed ? raise_closed() : none(); }

Ref close(const Args& arguments) {
  auto* stream = arguments[0].as<IoBase>();
  if (stream->was_closed) return none();
  const Ref flushed = call_method(stream, EML_NAME("flush"), {});
  stream->was_closed = true;
  return flushed ? none() : Ref();
}

Ref check_closed(const Args& arguments) { return EML_TRY(is_closed(arguments[0])) ? raise_closed() : none(); }

Ref true_if_able(Value stream, Str* ability) {
  EML_TRY(check_ability(stream, ability));
  return make_bool(true);
}

// How much can be read without passing the end of the line, as far as peek() shows.
Result<size_t> peek_at_line(Value stream, size_t limit) {
  const Ref ahead = EML_TRY(call_uninterrupted(stream, EML_NAME("peek"), {Value::small(1)}));
  if (!ahead->is<Bytes>()) {
    return raise(os_error, {"peek() should have returned a bytes object, not '", type_name(ahead), "'"});
  }
  const std::string_view bytes = ahead.as<Bytes>()->bytes().substr(0, limit);
  return bytes.empty() ? 1 : std::min(bytes.find('\n'), bytes.size() - 1) + 1;
}

Ref read_line(const Args& arguments) {
  const Value stream = arguments[0];
  const size_t limit = EML_TRY(to_size_limit(arguments.optional(1)));
  const bool can_peek = !EML_TRY(find_attribute(stream, EML_NAME("peek")))->is_exhausted();
  BytesBuilder line;
  while (line.size() < limit) {
    const size_t count = can_peek ? EML_TRY(peek_at_line(stream, limit - line.size())) : 1;
    const Ref part = EML_TRY(call_uninterrupted(stream, EML_NAME("read"), {make_int(static_cast<int64_t>(count))}));
    if (!part->is<Bytes>()) {
      return raise(os_error, {"read() should have returned a bytes object, not '", type_name(part), "'"});
    }
    const std::string_view bytes = part.as<Bytes>()->bytes();
    line.append(bytes);
    if (bytes.empty() || bytes.back() == '\n') break;
  }
  return line.finish();
}

Ref read_lines(const Args& arguments) {
  size_t hint = EML_TRY(to_size_limit(arguments.optional(1)));
  if (hint == 0) hint = kNoLimit;
  Ref lines = make_list();
  const Ref iterator = EML_TRY(iterate(arguments[0]));
  for (size_t total = 0; total <= hint;) {
    Ref line = EML_TRY(next_item(iterator));
    if (line->is_exhausted()) break;
    if (hint != kNoLimit) total += EML_TRY(length_of(line));
    list_append(lines.as<List>(), std::move(line));
    EML_TRY(poll());
  }
  return lines;
}

Ref write_lines(const Args& arguments) {
  EML_TRY(check_closed(arguments));
  return none_after(for_each(arguments[1], [&](const Ref& line) -> Status {
    EML_TRY(call_uninterrupted(arguments[0], EML_NAME("write"), {line}));
    return Ok{};
  }));
}

constexpr MethodDef kBaseMethods[] = {
    {"seek", [](const Args&) -> Ref { return raise_unsupported("seek"); }, kPositional, 1, 2},
    {"tell",
     [](const Args& arguments) {
       return call_method(arguments[0], EML_NAME("seek"), {Value::small(0), Value::small(SEEK_CUR)});
     },
     kNone},
    {"truncate", [](const Args&) -> Ref { return raise_unsupported("truncate"); }, kPositional, 0, 1},
    {"flush", flush, kNone},
    {"close", close, kNone},
    {"seekable", answer_no, kNone},
    {"readable", answer_no, kNone},
    {"writable", answer_no, kNone},
    {"_checkClosed", check_closed},
    {"_checkSeekable", [](const Args& arguments) { return true_if_able(arguments[0], EML_NAME("seekable")); }},
    {"_checkReadable", [](const Args& arguments) { return true_if_able(arguments[0], EML_NAME("readable")); }},
    {"_checkWritable", [](const Args& arguments) { return true_if_able(arguments[0], EML_NAME("writable")); }},
    {"fileno", [](const Args&) -> Ref { return raise_unsupported("fileno"); }, kNone},
    {"isatty", [](const Args& arguments) { return check_closed(arguments) ? make_bool(false) : Ref(); }, kNone},
    {"__enter__", [](const Args& arguments) { return iterate_stream(arguments[0]); }},
    {"__exit__", [](const Args& arguments) { return call_method(arguments[0], EML_NAME("close"), {}); }},
    {"readline", read_line, kPositional, 0, 1},
    {"readlines", read_lines, kPositional, 0, 1},
    {"writelines", write_lines, kOne},
};

constexpr PropertyDef kBaseProperties[] = {
    {"closed", [](Value self) { return make_bool(self.as<IoBase>()->was_closed); }},
};

Ref read_raw(const Args& arguments) {
  const int64_t size = arguments.count > 1 ? EML_TRY(to_int64(arguments[1])) : -1;
  if (size < 0) return call_method(arguments[0], EML_NAME("readall"), {});
  const Ref target = EML_TRY(call(&bytearray_type, {make_int(size)}));
  Ref result = EML_TRY(call_method(arguments[0], EML_NAME("readinto"), {target}));
  if (result->is_none()) return result;
  const int64_t count = EML_TRY(to_offset(result, &value_error));
  const std::string_view bytes = EML_TRY(bytes_of(target));
  if (count < 0 || count > std::ssize(bytes)) {
    return raise(value_error, {"readinto returned ", count, " outside buffer size ", bytes.size()});
  }
  return make_bytes(bytes.substr(0, count));
}

Ref read_all_raw(const Args& arguments) {
  BytesBuilder all;
  for (;;) {
    Ref part = EML_TRY(call_uninterrupted(arguments[0], EML_NAME("read"), {Value::small(kDefaultBufferSize)}));
    if (part->is_none()) return all.size() == 0 ? part : all.finish();
    if (!part->is<Bytes>()) return raise(type_error, {"read() should return bytes"});
    if (part.as<Bytes>()->length == 0) return all.finish();
    all.append(part.as<Bytes>()->bytes());
    EML_TRY(poll());
  }
}

Ref raise_not_implemented(const Args& /*arguments*/) { return raise_with(not_implemented_error, Value::absent()); }

constexpr MethodDef kRawMethods[] = {
    {"read", read_raw, kPositional, 0, 1},
    {"readall", read_all_raw, kNone},
    {"readinto", raise_not_implemented},
    {"write", raise_not_implemented},
};

Ref read_into_through(const Args& arguments, std::string_view function, Str* method) {
  const Buffer target = EML_TRY(Buffer::write(arguments[1], function));
  const Ref data = EML_TRY(call_method(arguments[0], method, {make_int(static_cast<int64_t>(target.size()))}));
  if (!data->is<Bytes>()) return raise(type_error, {"read() should return bytes"});
  const std::string_view bytes = data.as<Bytes>()->bytes();
  if (bytes.size() > target.size()) {
    return raise(value_error,
                 {"read() returned too much data: ", target.size(), " bytes requested, ", bytes.size(), " returned"});
  }
  copy_bytes(target.data(), bytes.data(), bytes.size());
  return make_int(std::ssize(bytes));
}

constexpr MethodDef kDetach{"detach", [](const Args&) -> Ref { return raise_unsupported("detach"); }, kNone};
constexpr MethodDef kRead{"read", [](const Args&) -> Ref { return raise_unsupported("read"); }, kPositional, 0, 1};
constexpr MethodDef kWrite{"write", [](const Args&) -> Ref { return raise_unsupported("write"); }, kOne};

constexpr MethodDef kBufferedMethods[] = {
    kDetach,
    kRead,
    kWrite,
    {"read1", [](const Args&) -> Ref { return raise_unsupported("read1"); }, kPositional, 0, 1},
    {"readinto", [](const Args& arguments) { return read_into_through(arguments, "readinto", EML_NAME("read")); },
     kOne},
    {"readinto1", [](const Args& arguments) { return read_into_through(arguments, "readinto1", EML_NAME("read1")); },
     kOne},
};

constexpr MethodDef kTextMethods[] = {
    kDetach,
    kRead,
    kWrite,
    {"readline", [](const Args&) -> Ref { return raise_unsupported("readline"); }, kPositional, 0, 1},
};

constexpr PropertyDef kTextProperties[] = {{"encoding", nothing}, {"newlines", nothing}, {"errors", nothing}};

}  // namespace

constinit Type io_base_type{stream_spec<IoBase, &io_base_type>(
    {.name = "_io._IOBase", .methods = table_of<kBaseMethods>, .properties = table_of<kBaseProperties>})};

constinit Type raw_base_type{stream_spec<IoBase, &io_base_type>(
    {.name = "_io._RawIOBase", .base = &io_base_type, .methods = table_of<kRawMethods>})};

constinit Type buffered_base_type{stream_spec<IoBase, &io_base_type>(
    {.name = "_io._BufferedIOBase", .base = &io_base_type, .methods = table_of<kBufferedMethods>})};

constinit Type text_base_type{stream_spec<IoBase, &io_base_type>({.name = "_io._TextIOBase",
                                                                  .base = &io_base_type,
                                                                  .methods = table_of<kTextMethods>,
                                                                  .properties = table_of<kTextProperties>})};

}  // namespace eml::rt
