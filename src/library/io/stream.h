#pragma once

#include "runtime/core/prelude.h"
#include "runtime/object/own_attributes.h"

// What all the types of `_io` share.
namespace eml::rt {

extern constinit Type io_base_type, raw_base_type, buffered_base_type, text_base_type, file_io_type,
    buffered_reader_type, buffered_writer_type, buffered_random_type, buffered_pair_type, bytes_io_type, text_file_type,
    string_io_type, newline_decoder_type;

inline constexpr size_t kDefaultBufferSize = size_t{128} * 1024;
inline constexpr size_t kNoLimit = SIZE_MAX;

// Every instance of _IOBase starts with this.
struct IoBase : Object {
  bool was_closed = false;  // as IOBase.close() and `closed` see it
  bool is_finalizing = false;
  // The buffered or text stream that holds this one. If both are garbage it must be closed first, or lose its output.
  // Invariant: wrapper->wrapped is this, and wrapped->wrapper too. Neither link is counted.
  IoBase* wrapper = nullptr;
  IoBase* wrapped = nullptr;

  IoBase() = default;
  IoBase(const IoBase&) = delete;
  IoBase& operator=(const IoBase&) = delete;
  ~IoBase() {
    if (wrapper != nullptr) wrapper->forget_wrapped();
    forget_wrapped();
  }

  void forget_wrapped() {
    if (wrapped != nullptr) std::exchange(wrapped, nullptr)->wrapper = nullptr;
  }
  void traverse(Visitor /*visitor*/) const {}
};

// A stream around another.
struct WrappingStream : IoBase {
  enum class Stage : uint8_t { Uninitialized, Ready, Detached };

  Stage stage = Stage::Uninitialized;
  Ref inner;
  // Those that can write are in a list, for flush_streams().
  WrappingStream* newer = nullptr;
  WrappingStream* older = nullptr;

  WrappingStream() = default;
  WrappingStream(const WrappingStream&) = delete;
  WrappingStream& operator=(const WrappingStream&) = delete;
  ~WrappingStream() { unwrap(); }

  void wrap(Value stream, bool writes);
  Ref unwrap();
  void traverse(Visitor visitor) { visitor(inner); }
};

// Whether its methods are those of `type`, which then need not be looked up.
inline bool is_plain(Value stream, const Type& type) {
  return stream.is_object() && stream.object()->type == &type && attributes_held_by(stream.object()) == nullptr;
}
// The descriptor under a stream that is a FileIO, or only exact wrappers around one; else -1.
int native_descriptor(Value stream);

Status finalize_stream(Value self);
Ref iterate_stream(Value self);
Ref next_by_readline(Value self);

// Completes the spec of a type whose instances are Ts.
template <class T, Type* Self>
constexpr TypeSpec stream_spec(TypeSpec spec, Ref (*next)(Value self) = next_by_readline) {
  spec.subclassable = spec.has_dict = spec.has_weak_references = true;
  spec.dispose = dispose_as<T>;
  spec.traverse = traverse_as<T>;
  spec.finalize = finalize_stream;
  spec.construct = construct_empty<T, Self>;
  spec.iterate = iterate_stream;
  spec.next = next;
  return spec;
}

Type& unsupported_operation();
[[gnu::cold]] Failure raise_unsupported(std::string_view message);
// CPython ends this message with a full stop in some methods and not in others.
[[gnu::cold]] Failure raise_closed(bool with_full_stop = true);
[[gnu::cold]] Failure raise_would_block(std::string_view message, Value written = Value::absent());

// The truth of its `closed`.
Result<bool> is_closed(Value stream);
// UnsupportedOperation unless stream.readable(), or whichever method `ability` names, is True.
Status check_ability(Value stream, Str* ability);
// As call_method, but again after an InterruptedError.
Ref call_uninterrupted(Value stream, Str* name, std::initializer_list<Value> arguments);
// The result of a step that had to follow a failed one, whose exception is `earlier`, or a successful one.
Ref chain_failure(Ref earlier, Ref result);
// How close() of a wrapper begins. It returns the exception of a failed flush, since closing must go on.
Ref flush_for_closing(WrappingStream* stream);
// Has `inner` warn that `source` was never closed.
void warn_unclosed(Value inner, Value source);

// A `size` argument, where None or a negative number is kNoLimit.
Result<size_t> to_size_limit(Value size);
// The same as given, with `fallback` for None.
Result<int64_t> to_optional_size(Value size, int64_t fallback);
// What is given for a parameter that takes a str or None.
Status check_optional_str(std::string_view function, std::string_view argument, Value value);
// An attribute for a repr, as ` name='value'`, or nothing if the stream has none to give.
Status append_attribute_repr(std::string& out, Value stream, Str* name);
// The attributes that go into the state of a pickled stream, and come out of it.
Ref saved_attributes(Value stream);
Status restore_attributes(Value stream, Value attributes, std::string_view ordinal);

Ref refuse_pickling(const Args& arguments);
inline constexpr MethodDef kRefusePickling{"__getstate__", refuse_pickling, Convention::NoArguments};
inline constexpr PropertyDef kFinalizing{"_finalizing",
                                         [](Value self) { return make_bool(self.as<IoBase>()->is_finalizing); },
                                         [](Value self, Value value) -> Status {
                                           self.as<IoBase>()->is_finalizing = value.is_true();
                                           return Ok{};
                                         }};

// Flushes the wrappers that lead straight to a file. It raises the first failure, or that of an earlier finalizer.
Status flush_open_files();

}  // namespace eml::rt
