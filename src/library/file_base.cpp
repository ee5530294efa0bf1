#include "library/files.h"
#include "runtime/arguments.h"
#include "runtime/big_int.h"
#include "runtime/native.h"
#include "runtime/operations.h"

namespace eml::rt {
namespace {

constinit OpenFileLink* newest_file = nullptr;

Status check_open(Value self) {
  if (EML_TRY(is_truthy(EML_TRY(get_attribute(self, EML_NAME("closed")))))) return raise_closed();
  return Ok{};
}

Ref readlines(const Args& arguments) {
  const size_t hint = EML_TRY(read_size_argument(arguments.optional(1)));
  return read_lines(arguments[0], hint == 0 ? SIZE_MAX : hint);
}

Ref is_terminal(const Args& arguments) {
  EML_TRY(check_open(arguments[0]));
  return make_bool(false);
}

constexpr MethodDef kMethods[] = {
    {"readlines", readlines, Convention::Positional, 0, 1},
    {"writelines", write_lines, Convention::OneArgument},
    {"flush", [](const Args&) { return none(); }, Convention::NoArguments},
    {"isatty", is_terminal, Convention::NoArguments},
    {"fileno", [](const Args&) -> Ref { return raise_unsupported("fileno"); }, Convention::NoArguments},
    {"__enter__", [](const Args& a) { return iterate_file(a[0]); }, Convention::NoArguments},
    {"__exit__", [](const Args& a) { return call_method(a[0], EML_NAME("close"), {}); }},
};

Ref replace_text(Value text, std::string_view before, std::string_view after) {
  return call_method(text, EML_NAME("replace"), {make_ascii(before), make_ascii(after)});
}

}  // namespace

constinit Type io_base_type{{.name = "_io._IOBase", .methods = table_of<kMethods>, .iterate = iterate_file}};

void OpenFileLink::attach(Object* file, Status (*flush)(Object* file)) {
  if (file_ != nullptr) return;
  file_ = file;
  flush_ = flush;
  older_ = std::exchange(newest_file, this);
  if (older_ != nullptr) older_->newer_ = this;
}

OpenFileLink::~OpenFileLink() {
  if (file_ == nullptr) return;
  if (older_ != nullptr) older_->newer_ = newer_;
  (newer_ != nullptr ? newer_->older_ : newest_file) = older_;
}

// One failure must not keep the other files from being written.
Status OpenFileLink::flush_all() {
  Ref first_failure;
  for (const OpenFileLink* link = newest_file; link != nullptr; link = link->older_) {
    if (link->flush_(link->file_).ok()) continue;
    Ref failure = take_exception();
    if (!first_failure) first_failure = std::move(failure);
  }
  if (first_failure) return restore_exception(std::move(first_failure));
  return Ok{};
}

Status flush_streams() {
  EML_TRY(OpenFileLink::flush_all());
  return report_lost_writes();
}

std::optional<Newline> find_newline(Value argument) {
  if (is_absent_or_none(argument)) return Newline::Translated;
  const std::string_view text = argument.as<Str>()->bytes();
  if (text.empty()) return Newline::Any;
  if (text == "\n") return Newline::LineFeed;
  if (text == "\r") return Newline::Return;
  return text == "\r\n" ? std::optional(Newline::ReturnLineFeed) : std::nullopt;
}

size_t find_line_end(const Text& text, size_t start, Newline newline) {
  const size_t length = text.length();
  if (newline > Newline::Any) {
    const Text ending(newline == Newline::LineFeed ? "\n"
                                                   : std::string_view("\r\n", newline == Newline::Return ? 1 : 2));
    const size_t found = text.find(ending, start, length);
    return found == kNotFound ? found : found + ending.length();
  }
  // A window at a time, so that text with only one kind of ending is not searched to its end for the other.
  constexpr size_t kWindow = 512;
  for (; start < length; start += kWindow) {
    const size_t stop = std::min(start + kWindow, length);
    const size_t line_feed = text.find('\n', start, stop);
    const size_t found = text.find('\r', start, std::min(line_feed, stop));
    if (found != kNotFound) return found + (found + 1 < length && text[found + 1] == '\n' ? 2 : 1);
    if (line_feed != kNotFound) return line_feed + 1;
  }
  return kNotFound;
}

Ref with_line_feeds(Ref text) {
  if (!Text(text.get()).has('\r')) return text;
  text = EML_TRY(replace_text(exact_str(text.as<Str>()), "\r\n", "\n"));
  return replace_text(text, "\r", "\n");
}

Ref with_line_endings(Ref text, Newline newline) {
  if (newline < Newline::Return) return text;
  return replace_text(exact_str(text.as<Str>()), "\n", newline == Newline::Return ? "\r" : "\r\n");
}

Type& unsupported_operation() {
  static Type* const type = make_error_class("io", "UnsupportedOperation", {&os_error, &value_error});
  return *type;
}

Failure raise_unsupported(std::string_view message) { return raise(unsupported_operation(), {message}); }

Failure raise_closed(bool with_full_stop) {
  return raise(value_error, {"I/O operation on closed file", with_full_stop ? "." : ""});
}

Result<size_t> read_size_argument(Value size) {
  if (is_absent_or_none(size)) return SIZE_MAX;
  if (!has_index(size)) return raise(type_error, {"argument should be integer or None, not '", type_name(size), "'"});
  const int64_t count = EML_TRY(to_offset(size, &overflow_error));
  return count < 0 ? SIZE_MAX : static_cast<size_t>(count);
}

Status check_optional_str(std::string_view function, std::string_view argument, Value value) {
  if (is_absent_or_none(value)) return Ok{};
  if (value.is<Str>()) return check_codec_argument(function, argument, value);
  return raise_bad_argument(function, join_pieces({"argument '", argument, "'"}), "str or None", value);
}

Ref read_lines(Value file, size_t limit) {
  const Ref iterator = EML_TRY(iterate(file));
  Ref lines = make_list();
  for (size_t total = 0; total <= limit;) {
    Ref line = EML_TRY(next_item(iterator));
    if (line->is_exhausted()) break;
    total += EML_TRY(length_of(line));
    list_append(lines.as<List>(), std::move(line));
    EML_TRY(poll());
  }
  return lines;
}

Ref write_lines(const Args& arguments) {
  EML_TRY(check_open(arguments[0]));
  EML_TRY(for_each(arguments[1], [&](const Ref& line) -> Status {
    EML_TRY(call_method(arguments[0], EML_NAME("write"), {line}));
    return Ok{};
  }));
  return none();
}

Ref iterate_file(Value self) {
  EML_TRY(check_open(self));
  return self;
}

Ref next_by_readline(Value self) {
  Ref line = EML_TRY(call_method(self, EML_NAME("readline"), {}));
  return EML_TRY(length_of(line)) == 0 ? exhausted() : line;
}

}  // namespace eml::rt
