#include <algorithm>

#include "library/io/buffered.h"
#include "library/io/file_io.h"
#include "library/io/standard_streams.h"
#include "library/io/text_file.h"
#include "library/system/descriptors.h"
#include "library/system/system_call.h"

namespace eml::rt {
namespace {

constexpr int64_t kLargestDefaultBuffer = int64_t{8} << 20;

struct Mode {
  std::string raw;  // what FileIO is given
  bool is_binary = false;

  Type& buffered_type() const {
    if (raw.find('+') != kNotFound) return buffered_random_type;
    return raw == "r" ? buffered_reader_type : buffered_writer_type;
  }
};

Result<Mode> parse_mode(const std::string& text) {
  Mode mode;
  for (const char letter : text) {
    if (std::string_view("rwaxbt+").find(letter) == kNotFound || std::ranges::count(text, letter) > 1) {
      return raise(value_error, {"invalid mode: '", text, "'"});
    }
    mode.is_binary |= letter == 'b';
    if (letter != 'b' && letter != 't') mode.raw += letter;
  }
  if (mode.is_binary && text.find('t') != kNotFound) {
    return raise(value_error, {"can't have text and binary mode at once"});
  }
  if (std::ssize(mode.raw) - std::ranges::count(mode.raw, '+') > 1) {
    return raise(value_error, {"must have exactly one of create/read/write/append mode"});
  }
  return mode;
}

Status check_text_options(const TextOptions& options, Value newline, int buffering) {
  if (buffering == 0) return raise(value_error, {"can't have unbuffered text I/O"});
  if (!find_newline(newline)) return raise(value_error, {"illegal newline value: ", newline.as<Str>()});
  const bool is_default = is_absent_or_none(options.encoding) || options.encoding.as<Str>()->bytes() == "locale";
  return is_default ? Ok{} : check_text_encoding(options.encoding.as<Str>());
}

// Closes a stream that could not be wrapped.
Ref close_unless_made(Value inner, Ref wrapper) {
  if (wrapper) return wrapper;
  Ref error = take_exception();
  return chain_failure(std::move(error), call_method(inner, EML_NAME("close"), {}));
}

}  // namespace

Ref builtin_open(const Args& arguments) {
  const auto [file, mode_argument, buffering_argument, encoding, errors, newline, closes, opener] =
      EML_TRY(parse_arguments(arguments, {"open", 1},
                              {"file", "mode", "buffering", "encoding", "errors", "newline", "closefd", "opener"}));
  const Value mode_text = mode_argument.is_absent() ? narrow_character('r') : mode_argument;
  const std::string letters = EML_TRY(to_c_text("open", mode_text, "argument 'mode'"));
  const int buffering = EML_TRY(to_c<int>(buffering_argument, -1));
  const std::pair<std::string_view, Value> text_arguments[] = {
      {"encoding", encoding}, {"errors", errors}, {"newline", newline}};
  for (const auto& [name, value] : text_arguments) EML_TRY(check_optional_str("open", name, value));
  const bool closes_descriptor = EML_TRY(optional_flag(closes, true));
  const Ref name = has_index(file) ? Ref(file) : EML_TRY(file_system_path(file));
  const Mode mode = EML_TRY(parse_mode(letters));
  TextOptions options{encoding, errors, find_newline(newline).value_or(Newline::Translated), buffering == 1};
  if (mode.is_binary) {
    for (const auto& [argument, value] : text_arguments) {
      if (is_absent_or_none(value)) continue;
      return raise(value_error,
                   {"binary mode doesn't take ", argument[0] == 'e' ? "an " : "a ", argument, " argument"});
    }
    if (buffering == 1) {
      EML_TRY(
          warn("RuntimeWarning",
               {"line buffering (buffering=1) isn't supported in binary mode, the default buffer size will be used"}));
    }
  }
  // Opening may empty the file, which a bad option must not cause.
  const bool empties = !has_index(file) && mode.raw.find('w') != kNotFound;
  if (!mode.is_binary && empties) EML_TRY(check_text_options(options, newline, buffering));

  Ref raw = EML_TRY(call(&file_io_type, {name, make_str(mode.raw), Value::boolean(closes_descriptor),
                                         opener.is_absent() ? Value::none() : opener}));
  if (!mode.is_binary && !empties && !check_text_options(options, newline, buffering).ok())
    return close_unless_made(raw, {});
  if (buffering == 0) return raw;
  const auto* opened = raw.as<FileStream>();
  const int64_t size =
      buffering > 1 ? buffering : std::clamp<int64_t>(opened->block_size, kDefaultBufferSize, kLargestDefaultBuffer);
  Ref buffer = EML_TRY(close_unless_made(raw, make_buffered(mode.buffered_type(), raw, size)));
  if (mode.is_binary) return buffer;
  options.line_buffering |= buffering < 0 && opened->may_be_terminal && is_terminal(opened->descriptor);
  return close_unless_made(buffer, make_text_file(buffer, options, mode_text));
}

}  // namespace eml::rt
