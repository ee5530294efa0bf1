#include <unistd.h>

#include "library/files.h"
#include "runtime/arguments.h"
#include "runtime/big_int.h"
#include "runtime/native.h"
#include "runtime/operations.h"

namespace eml::rt {
namespace {

struct StringIo : Object {
  Ref content = empty_str();  // an exact str, which grows in place until getvalue() shares it
  size_t position = 0;
  Newline newline = Newline::LineFeed;
  bool closed = false;

  Text text() const { return Text(content.as<Str>()); }
  Ref take(size_t limit) {
    const size_t start = std::min(position, text().length());
    const size_t count = std::min(limit, text().length() - start);
    position += count;
    return text().slice(start, start + count);
  }
};

Result<StringIo*> open_file(Value self) {
  if (self.as<StringIo>()->closed) return raise_closed(false);
  return self.as<StringIo>();
}

void overwrite(StringIo* file, const Str* added) {
  Str* content = file->content.as<Str>();
  const size_t end = file->position + added->length;
  if (end <= content->length && content->references == 1 && content->is_ascii() && added->is_ascii()) {
    copy_code_points(content, file->position, added);
    content->cached_hash = 0;
    return;
  }
  StrBuilder out;
  out.append(content, 0, std::min<size_t>(file->position, content->length));
  out.append_repeated(0, file->position - out.length());
  out.append(added);
  if (end < content->length) out.append(content, end, content->length);
  file->content = out.finish();
}

Ref write(const Args& arguments) {
  if (!arguments[1].is<Str>()) {
    return raise(type_error, {"string argument expected, got '", type_name(arguments[1]), "'"});
  }
  EML_TRY(write_string_io(arguments[0], arguments[1].as<Str>()));
  return make_int(arguments[1].as<Str>()->length);
}

Ref read(const Args& arguments) {
  const size_t limit = EML_TRY(read_size_argument(arguments.optional(1)));
  return EML_TRY(open_file(arguments[0]))->take(limit);
}

Ref readline_up_to(Value self, size_t limit) {
  StringIo* file = EML_TRY(open_file(self));
  const size_t start = std::min(file->position, file->text().length());
  return file->take(std::min(limit, find_line_end(file->text(), start, file->newline) - start));
}

Ref readline(const Args& arguments) {
  return readline_up_to(arguments[0], EML_TRY(read_size_argument(arguments.optional(1))));
}

Ref next_line(Value self) {
  if (type_of(self) != &string_io_type) return next_by_readline(self);
  Ref line = EML_TRY(readline_up_to(self, SIZE_MAX));
  return line.as<Str>()->length == 0 ? exhausted() : std::move(line);
}

Ref seek(const Args& arguments) {
  const int64_t offset = EML_TRY(to_int64(arguments[1]));
  const int64_t whence = arguments.count > 2 ? EML_TRY(to_c_int(arguments[2])) : SEEK_SET;
  StringIo* file = EML_TRY(open_file(arguments[0]));
  if (whence < SEEK_SET || whence > SEEK_END) {
    return raise(value_error, {"Invalid whence (", whence, ", should be 0, 1 or 2)"});
  }
  if (whence == SEEK_SET && offset < 0) return raise(value_error, {"Negative seek position ", offset});
  if (whence != SEEK_SET && offset != 0) return raise(os_error, {"Can't do nonzero cur-relative seeks"});
  if (whence != SEEK_CUR) file->position = whence == SEEK_SET ? offset : file->text().length();
  return make_int(static_cast<int64_t>(file->position));
}

Ref tell(const Args& arguments) { return make_int(static_cast<int64_t>(EML_TRY(open_file(arguments[0]))->position)); }

Ref truncate(const Args& arguments) {
  const Value given = arguments.optional(1);
  EML_TRY(read_size_argument(given));
  StringIo* file = EML_TRY(open_file(arguments[0]));
  const int64_t size = is_absent_or_none(given) ? static_cast<int64_t>(file->position) : EML_TRY(to_int64(given));
  if (size < 0) return raise(value_error, {"Negative size value ", size});
  file->content = file->text().slice(0, std::min<size_t>(size, file->text().length()));
  return make_int(size);
}

Ref close(const Args& arguments) {
  arguments[0].as<StringIo>()->closed = true;
  arguments[0].as<StringIo>()->content = empty_str();
  return none();
}

Ref true_if_open(const Args& arguments) {
  EML_TRY(open_file(arguments[0]));
  return make_bool(true);
}

Status initialize(Value self, const Args& arguments) {
  const auto [initial, newline] = EML_TRY(parse_arguments(arguments, {"StringIO"}, {"initial_value", "newline"}));
  if (!is_absent_or_none(newline) && !newline.is<Str>()) {
    return raise(type_error, {"newline must be str or None, not ", type_name(newline)});
  }
  if (!find_newline(newline)) {
    return raise(value_error, {"illegal newline value: ", EML_TRY(repr_of(newline)).as<Str>()});
  }
  if (!is_absent_or_none(initial) && !initial.is<Str>()) {
    return raise(type_error, {"initial_value must be str or None, not ", type_name(initial)});
  }
  auto* file = self.as<StringIo>();
  file->content = empty_str();
  file->position = 0;
  file->closed = false;
  file->newline = newline.is_absent() ? Newline::LineFeed : *find_newline(newline);
  if (initial.is<Str>()) EML_TRY(write_string_io(self, initial.as<Str>()));
  file->position = 0;
  return Ok{};
}

constexpr auto kNone = Convention::NoArguments;

constexpr MethodDef kMethods[] = {
    {"write", write, Convention::OneArgument},
    {"getvalue", [](const Args& a) -> Ref { return EML_TRY(open_file(a[0]))->content; }, kNone},
    {"read", read, Convention::Positional, 0, 1},
    {"readline", readline, Convention::Positional, 0, 1},
    {"seek", seek, Convention::Positional, 1, 2},
    {"tell", tell, kNone},
    {"truncate", truncate, Convention::Positional, 0, 1},
    {"close", close, kNone},
    {"detach", [](const Args&) -> Ref { return raise_unsupported("detach"); }, kNone},
    {"readable", true_if_open, kNone},
    {"writable", true_if_open, kNone},
    {"seekable", true_if_open, kNone},
};

constexpr PropertyDef kProperties[] = {
    {"closed", [](Value self) { return make_bool(self.as<StringIo>()->closed); }},
    {"encoding", [](Value) { return none(); }},
    {"errors", [](Value) { return none(); }},
    {"line_buffering", [](Value) { return make_bool(false); }},
};

}  // namespace

constinit Type string_io_type{{
    .name = "_io.StringIO",
    .base = &io_base_type,
    .subclassable = true,
    .methods = table_of<kMethods>,
    .properties = table_of<kProperties>,
    .dispose = dispose_as<StringIo>,
    .construct = construct_empty<StringIo, &string_io_type>,
    .initialize = initialize,
    .iterate = iterate_file,
    .next = next_line,
    .has_dict = true,
}};

Status write_string_io(Value self, Str* text) {
  StringIo* file = EML_TRY(open_file(self));
  if (text->length == 0) return Ok{};
  const Ref added =
      EML_TRY(file->newline == Newline::Translated ? with_line_feeds(text) : with_line_endings(text, file->newline));
  if (file->position == file->text().length()) {
    str_append(file->content, added.as<Str>());
  } else {
    overwrite(file, added.as<Str>());
  }
  file->position += added.as<Str>()->length;
  return Ok{};
}

}  // namespace eml::rt
