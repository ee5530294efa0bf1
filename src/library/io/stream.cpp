#include "library/io/stream.h"

#include <cerrno>

#include "library/io/file_io.h"
#include "library/system/system_call.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

constinit WrappingStream* newest_writer = nullptr;
// The errno with which a finalizer lost some output.
constinit int lost_output_error = 0;

bool is_exact_wrapper(const Type* type) {
  return type == &text_file_type || type == &buffered_reader_type || type == &buffered_writer_type ||
         type == &buffered_random_type;
}

// Null unless only exact wrappers lie on the way.
FileStream* file_under(Value stream) {
  for (int depth = 0; depth < 2 && is_exact_wrapper(type_of(stream)); ++depth) {
    if (stream.as<WrappingStream>()->stage != WrappingStream::Stage::Ready) return nullptr;
    stream = stream.as<WrappingStream>()->inner;
  }
  return type_of(stream) == &file_io_type ? stream.as<FileStream>() : nullptr;
}

// The errno of the pending exception, or 0 if it is no OSError.
int pending_errno() {
  if (!is_instance(state.exception, os_error)) return 0;
  Ref error = take_exception();
  const Ref number = get_attribute(error, EML_NAME("errno"));
  restore_exception(std::move(error));
  return number->is_small() ? static_cast<int>(number->as_small()) : 0;
}

void close_garbage(IoBase* stream) {
  Result<bool> closed = is_closed(stream);
  // One whose state cannot be read was never made whole.
  if (!closed.ok()) take_exception();
  if (!closed.ok() || *closed) return;
  stream->is_finalizing = true;
  const bool is_file = file_under(stream) != nullptr;
  if (call_method(stream, EML_NAME("close"), {})) return;
  if (const int error = pending_errno(); is_file && (error == ENOSPC || error == EDQUOT || error == EIO)) {
    lost_output_error = error;
  }
  Ref error = take_exception();
  std::string description;
  if (!append_repr(description, stream).ok()) take_exception();
  restore_exception(std::move(error));
  report_unraisable({"Exception ignored while finalizing file ", description});
}

}  // namespace

void WrappingStream::wrap(Value stream, bool writes) {
  const Ref earlier = unwrap();
  inner = stream;
  if (is_instance(stream, io_base_type)) {
    wrapped = stream.as<IoBase>();
    if (IoBase* rival = stream.as<IoBase>()->wrapper) rival->wrapped = nullptr;
    wrapped->wrapper = this;
  }
  if (!writes) return;
  older = std::exchange(newest_writer, this);
  if (older != nullptr) older->newer = this;
}

Ref WrappingStream::unwrap() {
  if (newer != nullptr || newest_writer == this) {
    (newer != nullptr ? newer->older : newest_writer) = older;
    if (older != nullptr) older->newer = newer;
    newer = older = nullptr;
  }
  forget_wrapped();
  return std::move(inner);
}

int native_descriptor(Value stream) {
  const FileStream* file = file_under(stream);
  return file != nullptr ? file->descriptor : -1;
}

Status finalize_stream(Value self) {
  auto* stream = self.as<IoBase>();
  if (IoBase* outer = stream->wrapper; outer != nullptr && !outer->is_finalizing && outer->references != 0) {
    const Ref held = outer;
    outer->forget_wrapped();
    EML_TRY(check_native_depth(" while closing a file"));
    EML_TRY(finalize_stream(held));
  }
  // Closing these only frees their memory.
  if (!is_plain(self, string_io_type) && !is_plain(self, bytes_io_type)) close_garbage(stream);
  return Ok{};
}

Ref iterate_stream(Value self) {
  if (EML_TRY(is_closed(self))) return raise_closed();
  return self;
}

Ref next_by_readline(Value self) {
  Ref line = EML_TRY(call_method(self, EML_NAME("readline"), {}));
  return EML_TRY(length_of(line)) != 0 ? line : exhausted();
}

Type& unsupported_operation() {
  static Type* const type = make_error_class("io", "UnsupportedOperation", {&os_error, &value_error});
  return *type;
}

Failure raise_unsupported(std::string_view message) { return raise(unsupported_operation(), {message}); }

Failure raise_closed(bool with_full_stop) {
  return raise(value_error, {"I/O operation on closed file", with_full_stop ? "." : ""});
}

Failure raise_would_block(std::string_view message, Value written) {
  Type* type = find_exception_type("BlockingIOError");
  if (written.is_absent()) return raise(*type, {message});
  return raise_instance(EML_TRY(call(type, {Value::small(EAGAIN), make_str(message), written})));
}

Result<bool> is_closed(Value stream) {
  if (const FileStream* file = file_under(stream)) return file->descriptor < 0;
  EML_TRY(check_native_depth(" while using a file"));
  const Ref closed = EML_TRY(find_attribute(stream, EML_NAME("closed")));
  if (closed->is_exhausted()) return false;
  return is_truthy(closed);
}

Status check_ability(Value stream, Str* ability) {
  if (EML_TRY(call_method(stream, ability, {}))->is_true()) return Ok{};
  return raise_unsupported(join_pieces({"File or stream is not ", ability, "."}));
}

Ref call_uninterrupted(Value stream, Str* name, std::initializer_list<Value> arguments) {
  for (;;) {
    Ref result = call_method(stream, name, arguments);
    if (result || pending_errno() != EINTR) return result;
    take_exception();
    EML_TRY(poll());
  }
}

Ref chain_failure(Ref earlier, Ref result) {
  if (!earlier) return result;
  if (result || is_fatal(earlier)) return restore_exception(std::move(earlier));
  if (state.exception != earlier.get()) state.exception.as<Exception>()->context = std::move(earlier);
  return Failure{};
}

Ref flush_for_closing(WrappingStream* stream) {
  if (stream->is_finalizing) warn_unclosed(Ref(stream->inner), stream);
  return call_method(stream, EML_NAME("flush"), {}) ? Ref() : take_exception();
}

void warn_unclosed(Value inner, Value source) {
  if (!check_native_depth(" while closing a file").ok() || !call_method(inner, EML_NAME("_dealloc_warn"), {source})) {
    take_exception();
  }
}

Result<int64_t> to_optional_size(Value size, int64_t fallback) {
  if (size.is_small()) return size.as_small();
  if (is_absent_or_none(size)) return fallback;
  if (!has_index(size)) return raise(type_error, {"argument should be integer or None, not '", type_name(size), "'"});
  return to_offset(size, &overflow_error);
}

Result<size_t> to_size_limit(Value size) {
  const int64_t limit = EML_TRY(to_optional_size(size, -1));
  return limit < 0 ? kNoLimit : static_cast<size_t>(limit);
}

Status check_optional_str(std::string_view function, std::string_view argument, Value value) {
  if (is_absent_or_none(value)) return Ok{};
  if (!value.is<Str>()) {
    return raise_bad_argument(function, join_pieces({"argument '", argument, "'"}), "str or None", value);
  }
  EML_TRY(to_c_text(function, value));
  return Ok{};
}

Status append_attribute_repr(std::string& out, Value stream, Str* name) {
  const Ref value = find_attribute(stream, name);
  if (!value && !catch_exception(value_error)) return Failure{};
  if (!value || value->is_exhausted()) return Ok{};
  const ReprGuard guard(stream);
  if (guard.is_repeat()) return raise(runtime_error, {"reentrant call inside ", type_name(stream), ".__repr__"});
  out += join_pieces({" ", name, "="});
  return append_repr(out, value);
}

Ref saved_attributes(Value stream) {
  const Dict* attributes = side_dict(stream.object(), false);
  return attributes != nullptr ? dict_copy(attributes) : none();
}

Status restore_attributes(Value stream, Value attributes, std::string_view ordinal) {
  if (attributes.is_none()) return Ok{};
  if (!attributes.is<Dict>()) {
    return raise(type_error, {ordinal, " item of state should be a dict, got a ", type_name(attributes)});
  }
  // Comparing keys can run code that gives the stream another dict.
  const Ref own = side_dict(stream.object(), true);
  return dict_merge(own.as<Dict>(), attributes);
}

Ref refuse_pickling(const Args& arguments) {
  return raise(type_error, {"cannot pickle '", short_type_name(type_of(arguments[0])), "' instances"});
}

Status flush_open_files() {
  // The newest come first, so a text file comes before its buffer.
  std::vector<Ref> open_files;
  for (WrappingStream* stream = newest_writer; stream != nullptr; stream = stream->older) {
    if (native_descriptor(stream) >= 0) open_files.emplace_back(stream);
  }
  Ref first_error;
  for (const Ref& stream : open_files) {
    if (native_descriptor(stream) < 0 || call_method(stream, EML_NAME("flush"), {})) continue;
    // The program may have closed the descriptor by its number.
    const bool matters = !first_error && pending_errno() != EBADF;
    Ref error = take_exception();
    if (matters) first_error = std::move(error);
  }
  const int lost = std::exchange(lost_output_error, 0);
  if (first_error) return restore_exception(std::move(first_error));
  if (lost != 0) return raise_os_error(lost);
  return Ok{};
}

}  // namespace eml::rt
