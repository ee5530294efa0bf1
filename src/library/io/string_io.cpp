#include "library/io/string_io.h"

#include <unistd.h>

#include "library/io/newlines.h"
#include "library/io/stream.h"
#include "library/system/system_call.h"

namespace eml::rt {
namespace {

// Text that is only read and added to stays one Str, which grows in place. Other changes need `codes`.
struct StringStream : IoBase {
  Ref text;  // empty while `codes` is in use
  std::u32string codes;
  size_t position = 0;
  Newline newline = Newline::LineFeed;
  NewlineFilter filter;
  bool is_initialized = false;
  bool is_shut = false;  // apart from `was_closed`, so that the inherited flush() does not mind

  size_t length() const { return text ? text.as<Str>()->length : codes.size(); }
  size_t left() const { return length() - std::min(position, length()); }

  Ref slice(size_t start, size_t count) const {
    if (count == 0) return empty_str();
    if (text) return Text(text.get()).slice(start, start + count);
    return make_str_from_code_points(std::u32string_view(codes).substr(start, count));
  }
  Ref take(size_t count) { return slice(std::exchange(position, position + count), count); }

  void replace_all(Ref whole) {
    text = std::move(whole);
    codes = std::u32string();
  }
  void unpack() {
    if (!text) return;
    codes.resize(text.as<Str>()->length);
    for (size_t i = 0; i < codes.size(); ++i) codes[i] = text.as<Str>()->at(i);
    text = {};
  }
  void put(Str* part) {
    if (part->length == 0) return;
    if (position + part->length > Str::kMaxLength) throw std::bad_alloc();
    if (position == 0 && part->length >= length()) {
      replace_all(exact_str(part));
    } else if (text && position == length()) {
      str_append(text, part);
    } else {
      unpack();
      codes.resize(std::max(codes.size(), position + part->length));
      for (size_t i = 0; i < part->length; ++i) codes[position + i] = part->at(i);
    }
    position += part->length;
  }
  Ref translated(Str* part) {
    return is_universal(newline) ? filter.pass(part, true) : with_line_endings(part, newline);
  }
};

Result<StringStream*> initialized(Value self) {
  if (self.as<StringStream>()->is_initialized) return self.as<StringStream>();
  return raise(value_error, {"I/O operation on uninitialized object"});
}

Result<StringStream*> open_stream(Value self) {
  if (EML_TRY(initialized(self))->is_shut) return raise_closed(false);
  return self.as<StringStream>();
}

Status start(StringStream* stream, Value initial, Value newline) {
  if (!is_absent_or_none(newline) && !newline.is<Str>()) {
    return raise(type_error, {"newline must be str or None, not ", type_name(newline)});
  }
  const std::optional<Newline> setting = newline.is_absent() ? Newline::LineFeed : find_newline(newline);
  if (!setting) return raise(value_error, {"illegal newline value: ", EML_TRY(repr_of(newline)).as<Str>()});
  if (!is_absent_or_none(initial) && !initial.is<Str>()) {
    return raise(type_error, {"initial_value must be str or None, not ", type_name(initial)});
  }
  stream->newline = *setting;
  stream->filter = {.translates = *setting == Newline::Translated};
  stream->replace_all(is_absent_or_none(initial) ? Ref(empty_str())
                                                 : exact_str(EML_TRY(stream->translated(initial.as<Str>())).as<Str>()));
  stream->position = 0;
  stream->is_shut = false;
  stream->is_initialized = true;
  return Ok{};
}

Status initialize_string_io(Value self, const Args& arguments) {
  const auto [initial, newline] = EML_TRY(parse_arguments(arguments, {"StringIO"}, {"initial_value", "newline"}));
  return start(self.as<StringStream>(), initial, newline);
}

Ref write(const Args& arguments) {
  if (!arguments[1].is<Str>())
    return raise(type_error, {"string argument expected, got '", type_name(arguments[1]), "'"});
  EML_TRY(write_string_io(arguments[0], arguments[1].as<Str>()));
  return make_int(arguments[1].as<Str>()->length);
}

Ref get_value(const Args& arguments) {
  const StringStream* stream = EML_TRY(open_stream(arguments[0]));
  return stream->slice(0, stream->length());
}

Ref read(const Args& arguments) {
  const size_t limit = EML_TRY(to_size_limit(arguments.optional(1)));
  StringStream* stream = EML_TRY(open_stream(arguments[0]));
  return stream->take(std::min(limit, stream->left()));
}

Ref read_line_of(Value self, size_t limit) {
  StringStream* stream = EML_TRY(open_stream(self));
  limit = std::min(limit, stream->left());
  const size_t start = stream->position;
  if (stream->text && limit != 0) {
    return stream->take(
        std::min(find_line_end(Text(stream->text.get()), start, start + limit, stream->newline) - start, limit));
  }
  // Looks at twice as much each time. An ending at the very edge might be half of a pair.
  for (size_t count = 128;; count *= 2) {
    const Ref ahead = stream->slice(start, std::min(count, limit));
    const size_t end = find_line_end(Text(ahead.get()), 0, ahead.as<Str>()->length, stream->newline);
    if (end < count || count >= limit) return stream->take(std::min(end, limit));
  }
}

Ref read_line(const Args& arguments) {
  return read_line_of(arguments[0], EML_TRY(to_size_limit(arguments.optional(1))));
}

Ref next_line(Value self) {
  EML_TRY(open_stream(self));
  Ref line = EML_TRY(type_of(self) == &string_io_type ? read_line_of(self, kNoLimit)
                                                      : call_method(self, EML_NAME("readline"), {}));
  if (!line->is<Str>()) {
    return raise(os_error, {"readline() should have returned a str object, not '", type_name(line), "'"});
  }
  return line.as<Str>()->length != 0 ? line : exhausted();
}

Ref seek(const Args& arguments) {
  const int64_t offset = EML_TRY(to_int64(arguments[1]));
  const int whence = EML_TRY(to_c<int>(arguments.optional(2), SEEK_SET));
  StringStream* stream = EML_TRY(open_stream(arguments[0]));
  if (whence < SEEK_SET || whence > SEEK_END)
    return raise(value_error, {"Invalid whence (", whence, ", should be 0, 1 or 2)"});
  if (whence == SEEK_SET && offset < 0) return raise(value_error, {"Negative seek position ", offset});
  if (whence != SEEK_SET && offset != 0) return raise(os_error, {"Can't do nonzero cur-relative seeks"});
  if (whence != SEEK_CUR) stream->position = whence == SEEK_SET ? offset : stream->length();
  return make_unsigned(stream->position);
}

Ref truncate(const Args& arguments) {
  const int64_t size =
      EML_TRY(to_optional_size(arguments.optional(1), static_cast<int64_t>(arguments[0].as<StringStream>()->position)));
  StringStream* stream = EML_TRY(open_stream(arguments[0]));
  if (size < 0) return raise(value_error, {"Negative size value ", size});
  if (size == 0) {
    stream->replace_all(empty_str());
  } else if (static_cast<size_t>(size) < stream->length()) {
    stream->unpack();
    stream->codes.resize(size);
  }
  return make_int(size);
}

Ref close(const Args& arguments) {
  arguments[0].as<StringStream>()->is_shut = true;
  arguments[0].as<StringStream>()->replace_all(empty_str());
  return none();
}

Ref get_state(const Args& arguments) {
  const Ref value = EML_TRY(get_value(arguments));
  const auto* stream = arguments[0].as<StringStream>();
  return make_tuple(
      {value, newline_argument(stream->newline), make_unsigned(stream->position), saved_attributes(stream)});
}

Ref set_state(const Args& arguments) {
  auto* stream = arguments[0].as<StringStream>();
  if (stream->is_shut) return raise_closed(false);
  if (!arguments[1].is<Tuple>() || arguments[1].as<Tuple>()->size < 4) {
    return raise(type_error,
                 {type_name(stream), ".__setstate__ argument should be 4-tuple, got ", type_name(arguments[1])});
  }
  const Value* items = arguments[1].as<Tuple>()->items();
  EML_TRY(start(stream, items[0], items[1]));
  // It was translated when it was first written.
  if (items[0].is<Str>()) stream->replace_all(exact_str(items[0].as<Str>()));
  if (!is_int(items[2]))
    return raise(type_error, {"third item of state must be an integer, got ", type_name(items[2])});
  const int64_t position = EML_TRY(to_int64(items[2]));
  if (position < 0) return raise(value_error, {"position value cannot be negative"});
  stream->position = position;
  return none_after(restore_attributes(stream, items[3], "fourth"));
}

Ref tell(const Args& arguments) { return make_unsigned(EML_TRY(open_stream(arguments[0]))->position); }
Ref is_able(const Args& arguments) { return open_stream(arguments[0]).ok() ? make_bool(true) : Ref(); }
Ref get_closed(Value self) { return make_bool(EML_TRY(initialized(self))->is_shut); }
Ref get_newlines(Value self) { return EML_TRY(open_stream(self))->filter.seen_endings(); }

constexpr auto kNone = Convention::NoArguments;
constexpr auto kPositional = Convention::Positional;

constexpr MethodDef kMethods[] = {
    of_one("write", write),
    {"getvalue", get_value, kNone},
    {"read", read, kPositional, 0, 1},
    {"readline", read_line, kPositional, 0, 1},
    {"seek", seek, kPositional, 1, 2},
    {"tell", tell, kNone},
    {"truncate", truncate, kPositional, 0, 1},
    {"close", close, kNone},
    {"seekable", is_able, kNone},
    {"readable", is_able, kNone},
    {"writable", is_able, kNone},
    {"__getstate__", get_state, kNone},
    of_one("__setstate__", set_state),
};

constexpr PropertyDef kProperties[] = {
    {"closed", get_closed},
    {"newlines", get_newlines},
    {"line_buffering", [](Value self) { return open_stream(self).ok() ? make_bool(false) : Ref(); }},
};

}  // namespace

Status write_string_io(Value self, Str* text) {
  StringStream* stream = EML_TRY(open_stream(self));
  if (stream->position > static_cast<size_t>(INT64_MAX) - text->length)
    return raise(overflow_error, {"new buffer size too large"});
  if (stream->newline == Newline::LineFeed) {
    stream->put(text);
  } else {
    stream->put(EML_TRY(stream->translated(text)).as<Str>());
  }
  return Ok{};
}

constinit Type string_io_type{stream_spec<StringStream, &string_io_type>(
    {
        .name = "_io.StringIO",
        .base = &text_base_type,
        .methods = table_of<kMethods>,
        .properties = table_of<kProperties>,
        .initialize = initialize_string_io,
    },
    next_line)};

}  // namespace eml::rt
