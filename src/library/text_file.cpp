#include <unistd.h>

#include "library/files.h"
#include "library/interrupts.h"
#include "runtime/arguments.h"
#include "runtime/big_int.h"
#include "runtime/native.h"
#include "runtime/operations.h"

namespace eml::rt {
namespace {

// CPython decodes and gathers text in pieces of this size. Programs can see it in when an error or output appears.
constexpr size_t kChunkSize = 8192;

class TextFile : public Object {
 public:
  TextFile() = default;
  TextFile(const TextFile&) = delete;
  TextFile& operator=(const TextFile&) = delete;
  ~TextFile() {
    if (!binary_ || binary()->closed) return;
    channel().write_last(pending_);
    // As in CPython, the file below closes with its wrapper.
    binary()->closed = true;
  }

  BinaryFile* binary() const { return binary_.as<BinaryFile>(); }
  Channel& channel() const { return *binary()->channel; }
  bool is_attached() const { return static_cast<bool>(binary_); }
  bool has_read() const { return decoded_.as<Str>()->length != 0; }
  Newline newline() const { return newline_; }

  Status configure(const TextOptions& options) {
    encoder_ = decoder_ = EML_TRY(Codec::find(options.encoding, options.errors));
    decoder_.require_byte_order_mark();
    encoding = is_absent_or_none(options.encoding) ? EML_NAME("UTF-8") : options.encoding;
    errors = is_absent_or_none(options.errors) ? EML_NAME("strict") : options.errors;
    newline_ = options.newline;
    line_buffering = options.line_buffering;
    write_through = options.write_through;
    return Ok{};
  }

  Status attach(Value binary_file) {
    binary_ = binary_file;
    if (!binary()->writable) return Ok{};
    link_.attach(this, [](Object* self) { return static_cast<TextFile*>(self)->flush(); });
    if (!encoder_.passes_ascii() && channel().is_seekable() && EML_TRY(channel().tell()) != 0) encoder_.skip_mark();
    return Ok{};
  }
  Ref detach() { return std::move(binary_); }

  Status write(Str* text) {
    if (!binary()->writable) return raise_unsupported("not writable");
    const size_t before = pending_.size();
    if (text->is_ascii() && encoder_.passes_ascii() && newline_ < Newline::Return) [[likely]] {
      pending_ += text->bytes();
    } else if (!encoder_.encode(pending_, EML_TRY(with_line_endings(text, newline_)).as<Str>()).ok()) {
      pending_.resize(before);
      return Failure{};
    }
    if (has_read()) forget_input();
    if (line_buffering && (Text(text).has('\n') || Text(text).has('\r'))) return flush();
    if (pending_.size() >= kChunkSize || write_through) return pass_down();
    return Ok{};
  }

  Status flush() {
    is_iterating = false;
    if (!binary_ || binary()->closed) return Ok{};
    EML_TRY(pass_down());
    return channel().flush();
  }

  Status close() {
    if (binary()->closed) return Ok{};
    const Status passed = pass_down();
    EML_TRY(close_binary_file(binary()));
    return passed;
  }

  Ref read_all() {
    EML_TRY(prepare_to_read());
    std::string bytes = std::move(undecoded_);
    undecoded_.clear();
    EML_TRY(channel().read(bytes, SIZE_MAX));
    Ref text = EML_TRY(decode(bytes, true));
    bytes = std::string();
    text = str_concat(unread().as<Str>(), text.as<Str>());
    forget_input();
    return newline_ == Newline::Translated ? with_line_feeds(std::move(text)) : text;
  }

  Ref read(size_t limit, bool one_line) {
    EML_TRY(prepare_to_read());
    StrBuilder out;
    while (out.length() < limit) {
      bool at_end = false;
      // One character more is needed after \r, to see whether \n follows.
      while (!at_end && (position_ == decoded().length() ||
                         (position_ + 1 == decoded().length() && decoded()[position_] == '\r' && joins_return()))) {
        at_end = !EML_TRY(decode_more());
      }
      const Text text = decoded();
      if (position_ == text.length()) break;
      char32_t code = text[position_++];
      const bool starts_pair = code == '\r' && position_ < text.length() && text[position_] == '\n';
      if (code == '\r' && newline_ == Newline::Translated) {
        code = '\n';
        if (starts_pair) ++position_;
      }
      out.append_character(code);
      if (one_line && ends_line(out, starts_pair)) break;
    }
    return out.finish();
  }

  Ref read_line() {
    EML_TRY(prepare_to_read());
    for (size_t searched = 0;;) {
      const Text text = decoded();
      const size_t end = find_line_end(text, position_ + searched, newline_);
      if (end < text.length() || (end == text.length() && (text[end - 1] != '\r' || !joins_return()))) {
        return take_line(end);
      }
      searched = std::max<size_t>(text.length() - position_, 1) - 1;
      if (!EML_TRY(decode_more())) return take_line(decoded().length());
    }
  }

  // The offset in bytes.
  Result<int64_t> tell() {
    EML_TRY(flush());
    const Ref rest = unread();
    if (may_have_lost_bytes_ && rest.as<Str>()->length != 0) return raise_gap({"tell() on text with errors handled"});
    std::string bytes;
    Codec codec = decoder_;
    codec.skip_mark();
    EML_TRY(codec.encode(bytes, rest.as<Str>()));
    return EML_TRY(channel().tell()) - std::ssize(bytes) - std::ssize(undecoded_);
  }

  Result<int64_t> seek(int64_t offset, int whence) {
    EML_TRY(flush());
    const int64_t position = EML_TRY(channel().seek(offset, whence));
    forget_input();
    for (Codec* codec : {&encoder_, &decoder_}) position == 0 ? codec->restart() : codec->skip_mark();
    return position;
  }

  Ref encoding;
  Ref errors;
  Ref mode;  // empty unless open() made it
  bool line_buffering = false;
  bool write_through = false;
  bool is_iterating = false;  // which forbids tell()

 private:
  Text decoded() const { return Text(decoded_.as<Str>()); }
  Ref unread() const { return decoded().slice(position_, decoded().length()); }
  bool joins_return() const { return newline_ <= Newline::Any; }

  bool ends_line(const StrBuilder& line, bool starts_pair) const {
    const char32_t last = line.at(line.length() - 1);
    switch (newline_) {
      case Newline::Any: return last == '\n' || (last == '\r' && !starts_pair);
      case Newline::Return: return last == '\r';
      case Newline::ReturnLineFeed: return last == '\n' && line.length() > 1 && line.at(line.length() - 2) == '\r';
      default: return last == '\n';
    }
  }

  Status pass_down() {
    if (pending_.empty()) return Ok{};
    const Status status = channel().write(pending_);
    if (pending_.capacity() > 4 * kChunkSize) std::string().swap(pending_);
    pending_.clear();
    return status;
  }

  Status prepare_to_read() { return binary()->readable ? pass_down() : raise_unsupported("not readable"); }

  void forget_input() {
    decoded_ = empty_str();
    position_ = 0;
    undecoded_.clear();
    may_have_lost_bytes_ = false;
  }

  // Keeps the bytes of an unfinished character for the next call.
  Ref decode(std::string_view bytes, bool is_final) {
    if (!decoder_.is_strict() && !(decoder_.passes_ascii() && is_all_ascii(bytes))) may_have_lost_bytes_ = true;
    Ref text = EML_TRY(decoder_.decode(bytes, is_final));
    undecoded_ = bytes;
    return text;
  }

  // False if there was nothing to add.
  Result<bool> decode_more() {
    std::string_view bytes = EML_TRY(channel().peek()).substr(0, kChunkSize);
    const bool at_end = bytes.empty();
    channel().consume(bytes.size());
    std::string joined = std::exchange(undecoded_, {});
    if (!joined.empty()) bytes = joined.append(bytes);
    const Ref chunk = EML_TRY(decode(bytes, at_end));
    if (position_ != 0) decoded_ = unread();
    position_ = 0;
    str_append(decoded_, chunk.as<Str>());
    EML_TRY(poll_interrupt());
    return !at_end || chunk.as<Str>()->length != 0;
  }

  Ref take_line(size_t end) {
    const Text text = decoded();
    const size_t start = std::exchange(position_, end);
    size_t ending = end;
    if (newline_ == Newline::Translated && end > start) {
      if (text[end - 1] == '\r') ending = end - 1;
      if (end - start > 1 && text[end - 2] == '\r') ending = end - 2;
    }
    if (ending == end) return text.slice(start, end);
    Ref line = text.slice(start, ending);
    str_append(line, narrow_character('\n'));
    return line;
  }

  Ref binary_;  // empty once detached
  Codec encoder_;
  Codec decoder_;
  Newline newline_ = Newline::Translated;
  Ref decoded_ = empty_str();  // line endings are translated on the way out, so that tell() can count back
  size_t position_ = 0;
  std::string undecoded_;
  bool may_have_lost_bytes_ = false;
  std::string pending_;
  OpenFileLink link_;
};

Result<TextFile*> attached_file(Value self) {
  auto* file = self.as<TextFile>();
  if (!file->is_attached()) return raise(value_error, {"underlying buffer has been detached"});
  return file;
}

Result<TextFile*> open_file(Value self) {
  TextFile* file = EML_TRY(attached_file(self));
  if (file->binary()->closed) return raise_closed();
  return file;
}

Result<TextFile*> seekable_file(Value self) {
  TextFile* file = EML_TRY(open_file(self));
  if (!file->channel().is_seekable()) return raise_unsupported("underlying stream is not seekable");
  return file;
}

Ref write(const Args& arguments) {
  if (!arguments[1].is<Str>()) return raise_bad_argument("write", "argument", "str", arguments[1]);
  EML_TRY(write_text_file(arguments[0], arguments[1].as<Str>()));
  if (is_traced(arguments[0])) state.hooks.on_print(to_utf8(arguments[1].as<Str>()), "");
  return make_int(arguments[1].as<Str>()->length);
}

Ref read(const Args& arguments) {
  const size_t limit = EML_TRY(read_size_argument(arguments.optional(1)));
  TextFile* file = EML_TRY(open_file(arguments[0]));
  return limit == SIZE_MAX ? file->read_all() : file->read(limit, false);
}

Ref readline(const Args& arguments) {
  const int64_t limit = arguments.count > 1 ? EML_TRY(to_int64(arguments[1])) : -1;
  TextFile* file = EML_TRY(open_file(arguments[0]));
  return limit < 0 ? file->read_line() : file->read(limit, true);
}

Ref next_line(Value self) {
  TextFile* file = EML_TRY(open_file(self));
  Ref line = EML_TRY(file->read_line());
  file->is_iterating = line.as<Str>()->length != 0;
  return file->is_iterating ? std::move(line) : exhausted();
}

Ref flush(const Args& arguments) {
  EML_TRY(EML_TRY(open_file(arguments[0]))->flush());
  return none();
}

Ref close(const Args& arguments) {
  EML_TRY(EML_TRY(attached_file(arguments[0]))->close());
  return none();
}

Ref detach(const Args& arguments) {
  EML_TRY(flush(arguments));
  return arguments[0].as<TextFile>()->detach();
}

Ref tell(const Args& arguments) {
  TextFile* file = EML_TRY(seekable_file(arguments[0]));
  if (file->is_iterating) return raise(os_error, {"telling position disabled by next() call"});
  return make_int(EML_TRY(file->tell()));
}

// The file is looked up last, as converting the position can detach it.
Ref seek_to(Value self, Value position) {
  if (EML_TRY(compare_truth(CompareOp::Less, position, Value::small(0)))) {
    return raise(value_error, {"negative seek position ", EML_TRY(repr_of(position)).as<Str>()});
  }
  const Ref offset = EML_TRY(call(&int_type, {position}));
  if (IntView(offset).bit_length() > 63) return raise_gap({"seek() to a position that holds a decoder's state"});
  EML_TRY(EML_TRY(open_file(self))->seek(EML_TRY(to_int64(offset)), SEEK_SET));
  return position;
}

Ref seek(const Args& arguments) {
  const int64_t whence = arguments.count > 2 ? EML_TRY(to_c_int(arguments[2])) : SEEK_SET;
  EML_TRY(seekable_file(arguments[0]));
  if (whence == SEEK_SET) return seek_to(arguments[0], arguments[1]);
  if (whence != SEEK_CUR && whence != SEEK_END) {
    return raise(value_error, {"invalid whence (", whence, ", should be 0, 1 or 2)"});
  }
  if (!EML_TRY(compare_truth(CompareOp::Equal, arguments[1], Value::small(0)))) {
    return raise_unsupported(whence == SEEK_CUR ? "can't do nonzero cur-relative seeks"
                                                : "can't do nonzero end-relative seeks");
  }
  if (whence == SEEK_CUR) return seek_to(arguments[0], EML_TRY(tell(arguments)));
  return make_int(EML_TRY(EML_TRY(open_file(arguments[0]))->seek(0, SEEK_END)));
}

Ref truncate(const Args& arguments) {
  EML_TRY(flush(arguments));
  return call_method(Ref(arguments[0].as<TextFile>()->binary()), EML_NAME("truncate"),
                     {arguments.count > 1 ? arguments[1] : Value::none()});
}

Ref ask_binary_file(Value self, Str* method) {
  return call_method(Ref(EML_TRY(attached_file(self))->binary()), method, {});
}

Ref binary_attribute(Value self, Str* name) { return get_attribute(EML_TRY(attached_file(self))->binary(), name); }

// Overwrites the options that are given.
Status read_options(std::string_view function, const Value* given, TextOptions& options) {
  const auto [encoding, errors, newline, line_buffering, write_through] =
      std::array{given[0], given[1], given[2], given[3], given[4]};
  EML_TRY(check_optional_str(function, "encoding", encoding));
  EML_TRY(check_optional_str(function, "errors", errors));
  EML_TRY(check_optional_str(function, "newline", newline));
  if (!is_absent_or_none(encoding)) options.encoding = encoding;
  if (!is_absent_or_none(encoding) || !is_absent_or_none(errors)) options.errors = errors;
  if (!find_newline(newline)) return raise(value_error, {"illegal newline value: ", newline.as<Str>()});
  if (!newline.is_absent()) options.newline = *find_newline(newline);
  if (!is_absent_or_none(line_buffering)) options.line_buffering = EML_TRY(is_truthy(line_buffering));
  if (!is_absent_or_none(write_through)) options.write_through = EML_TRY(is_truthy(write_through));
  return Ok{};
}

Ref reconfigure(const Args& arguments) {
  const auto given = EML_TRY(parse_arguments(arguments.after_first(), {"reconfigure", 0, 0},
                                             {"encoding", "errors", "newline", "line_buffering", "write_through"}));
  TextFile* file = EML_TRY(open_file(arguments[0]));
  const Ref encoding = file->encoding;
  const Ref errors = file->errors;
  TextOptions options{encoding, errors, file->newline(), file->line_buffering, file->write_through};
  EML_TRY(read_options("reconfigure", given.data(), options));
  EML_TRY(open_file(file));  // a flag's __bool__ may have detached it
  const bool changes_text = !is_absent_or_none(given[0]) || !is_absent_or_none(given[1]) || !given[2].is_absent();
  if (changes_text && file->has_read()) {
    return raise_unsupported("It is not possible to set the encoding or newline of stream after the first read");
  }
  EML_TRY(file->flush());
  file->line_buffering = options.line_buffering;
  file->write_through = options.write_through;
  if (changes_text) {
    EML_TRY(file->configure(options));
    EML_TRY(file->attach(file->binary()));
  }
  if (sink_for(file->channel().descriptor()) != nullptr) file->write_through = true;
  return none();
}

Ref construct_text_file(Type* type, const Args& arguments) {
  const auto given = EML_TRY(parse_arguments(
      arguments, {"TextIOWrapper", 1}, {"buffer", "encoding", "errors", "newline", "line_buffering", "write_through"}));
  if (type != &text_file_type) return raise_gap({"a subclass of io.TextIOWrapper"});
  TextOptions options;
  EML_TRY(read_options("TextIOWrapper", given.data() + 1, options));
  if (is_binary_file(given[0])) return make_text_file(given[0], options, Value::absent());
  EML_TRY(get_attribute(given[0], EML_NAME("readable")));
  return raise_gap({"io.TextIOWrapper over a '", type_name(given[0]), "'"});
}

Ref file_repr(Value self) {
  const auto* file = self.as<TextFile>();
  const std::pair<std::string_view, Ref> parts[] = {
      {" name=", file->is_attached() ? file->binary()->name.get() : Value::absent()},
      {" mode=", file->mode},
      {" encoding=", file->encoding}};
  StrBuilder out;
  out.append_ascii("<_io.TextIOWrapper");
  for (const auto& [label, value] : parts) {
    if (!value) continue;
    out.append_ascii(label);
    EML_TRY(out.append_repr(value));
  }
  out.append('>');
  return out.finish();
}

Ref mode_of(Value self) {
  if (self.as<TextFile>()->mode) return self.as<TextFile>()->mode;
  return raise(attribute_error, {"'_io.TextIOWrapper' object has no attribute 'mode'"});
}

constexpr auto kNone = Convention::NoArguments;

constexpr MethodDef kMethods[] = {
    {"write", write, Convention::OneArgument},
    {"read", read, Convention::Positional, 0, 1},
    {"readline", readline, Convention::Positional, 0, 1},
    {"flush", flush, kNone},
    {"close", close, kNone},
    {"detach", detach, kNone},
    {"tell", tell, kNone},
    {"seek", seek, Convention::Positional, 1, 2},
    {"truncate", truncate, Convention::Positional, 0, 1},
    {"reconfigure", reconfigure},
    {"fileno", [](const Args& a) { return ask_binary_file(a[0], EML_NAME("fileno")); }, kNone},
    {"isatty", [](const Args& a) { return ask_binary_file(a[0], EML_NAME("isatty")); }, kNone},
    {"readable", [](const Args& a) { return ask_binary_file(a[0], EML_NAME("readable")); }, kNone},
    {"writable", [](const Args& a) { return ask_binary_file(a[0], EML_NAME("writable")); }, kNone},
    {"seekable", [](const Args& a) { return ask_binary_file(a[0], EML_NAME("seekable")); }, kNone},
};

constexpr PropertyDef kProperties[] = {
    {"buffer", [](Value self) -> Ref { return EML_TRY(attached_file(self))->binary(); }},
    {"closed", [](Value self) { return binary_attribute(self, EML_NAME("closed")); }},
    {"name", [](Value self) { return binary_attribute(self, EML_NAME("name")); }},
    {"mode", mode_of},
    {"encoding", [](Value self) { return self.as<TextFile>()->encoding; }},
    {"errors", [](Value self) { return self.as<TextFile>()->errors; }},
    {"line_buffering", [](Value self) { return make_bool(self.as<TextFile>()->line_buffering); }},
    {"write_through", [](Value self) { return make_bool(self.as<TextFile>()->write_through); }},
};

}  // namespace

constinit Type text_file_type{{
    .name = "_io.TextIOWrapper",
    .base = &io_base_type,
    .subclassable = true,
    .methods = table_of<kMethods>,
    .properties = table_of<kProperties>,
    .dispose = dispose_as<TextFile>,
    .construct = construct_text_file,
    .repr = file_repr,
    .iterate = iterate_file,
    .next = next_line,
    .has_dict = true,
}};

Ref make_text_file(Value binary_file, const TextOptions& options, Value mode) {
  Ref result = Ref::adopt(allocate<TextFile>(text_file_type));
  auto* file = result.as<TextFile>();
  file->mode = mode;
  EML_TRY(file->configure(options));
  EML_TRY(file->attach(binary_file));
  // A sink sees output as it happens, so that a trace has it in order.
  if (sink_for(file->channel().descriptor()) != nullptr) file->write_through = true;
  return result;
}

bool is_traced(Value file) {
  return state.hooks.on_print != nullptr && type_of(file) == &text_file_type && file.as<TextFile>()->is_attached() &&
         file.as<TextFile>()->channel().descriptor() == STDOUT_FILENO;
}

Status write_text_file(Value file, Str* text) { return EML_TRY(open_file(file))->write(text); }

}  // namespace eml::rt
