#pragma once

#include <memory>
#include <optional>

#include "library/channel.h"
#include "runtime/codecs.h"
#include "runtime/text.h"

// File objects: binary and text files, BytesIO, StringIO and the standard streams.
namespace eml::rt {

extern constinit Type io_base_type, buffered_reader_type, buffered_writer_type, buffered_random_type, bytes_io_type,
    text_file_type, string_io_type;

// Has a file flushed by flush_streams() for as long as it lives.
class OpenFileLink {
 public:
  OpenFileLink() = default;
  OpenFileLink(const OpenFileLink&) = delete;
  OpenFileLink& operator=(const OpenFileLink&) = delete;
  ~OpenFileLink();

  void attach(Object* file, Status (*flush)(Object* file));
  static Status flush_all();

 private:
  Object* file_ = nullptr;
  Status (*flush_)(Object* file) = nullptr;
  OpenFileLink* newer_ = nullptr;
  OpenFileLink* older_ = nullptr;
};

struct BinaryFile : Object {
  std::unique_ptr<Channel> channel;
  Ref name;
  std::string_view mode;
  bool readable = true;
  bool writable = true;
  bool closed = false;
  OpenFileLink link;
};

Ref make_binary_file(std::unique_ptr<Channel> channel, Value name, std::string_view mode);
bool is_binary_file(Value value);
Status close_binary_file(BinaryFile* file);

// The `newline` argument of a text file.
enum class Newline : uint8_t { Translated, Any, LineFeed, Return, ReturnLineFeed };

std::optional<Newline> find_newline(Value argument);  // which is absent, None or a str
// The index after the first line ending at or after `start`, or kNotFound.
size_t find_line_end(const Text& text, size_t start, Newline newline);
Ref with_line_feeds(Ref text);                     // for every \r\n and \r
Ref with_line_endings(Ref text, Newline newline);  // for every \n, as writing translates it

struct TextOptions {
  Value encoding;  // these two are strs, or are absent or None
  Value errors;
  Newline newline = Newline::Translated;
  bool line_buffering = false;
  bool write_through = false;
};
// `mode` may be absent.
Ref make_text_file(Value binary_file, const TextOptions& options, Value mode);

// The `write` of each, without its result or a trace event.
Status write_text_file(Value file, Str* text);
Status write_string_io(Value self, Str* text);

enum class StandardStream : uint8_t { Input, Output, Errors };

// The variable sys.stdin, sys.stdout or sys.stderr, and the object that it starts with.
Value& stream_variable(StandardStream stream);
Value original_stream(StandardStream stream);
// Whether what is written to this file also goes to Hooks::on_print.
bool is_traced(Value file);

Ref builtin_open(const Args& arguments);
Ref builtin_print(const Args& arguments);
Ref builtin_input(const Args& arguments);

Type& unsupported_operation();
[[gnu::cold]] Failure raise_unsupported(std::string_view message);
// CPython ends this message with a full stop in some methods and not in others.
[[gnu::cold]] Failure raise_closed(bool with_full_stop = true);
// A `size` argument, where None or a negative number means no limit.
Result<size_t> read_size_argument(Value size);
// What is given for a parameter that takes a str or None.
Status check_optional_str(std::string_view function, std::string_view argument, Value value);
// Lines until their total length passes `limit`.
Ref read_lines(Value file, size_t limit);
Ref write_lines(const Args& arguments);
// TypeSpec::iterate of every file.
Ref iterate_file(Value self);
// TypeSpec::next for a subclass, which may have its own readline.
Ref next_by_readline(Value self);

}  // namespace eml::rt
