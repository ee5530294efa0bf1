// The methods of BufferedReader, BufferedWriter, BufferedRandom and BufferedRWPair.
#include <unistd.h>

#include <new>

#include "library/io/buffered.h"
#include "library/io/file_io.h"
#include "library/system/system_call.h"
#include "runtime/bytes/buffer.h"
#include "runtime/core/method_tables.h"
#include "runtime/object/object_model.h"
#include "runtime/strings/text.h"

namespace eml::rt {
namespace {

using Stage = WrappingStream::Stage;

Result<BufferedStream*> ready_stream(Value self) {
  auto* stream = self.as<BufferedStream>();
  if (stream->stage == Stage::Ready) [[likely]]
    return stream;
  return raise(value_error, {stream->stage == Stage::Detached ? "raw stream has been detached"
                                                              : "I/O operation on uninitialized object"});
}

bool is_surely_open(const BufferedStream* stream) {
  return stream->stage == Stage::Ready && type_of(stream->inner) == &file_io_type &&
         stream->inner.as<FileStream>()->descriptor >= 0;
}

// `action` is as in "read of closed file". What was read ahead outlives a raw stream that was closed directly.
Result<BufferedStream*> open_stream(Value self, std::string_view action) {
  if (is_surely_open(self.as<BufferedStream>())) [[likely]]
    return self.as<BufferedStream>();
  BufferedStream* stream = EML_TRY(ready_stream(self));
  if (stream->window && (!stream->unread().empty() || !EML_TRY(is_closed(Ref(stream->inner))))) {
    if (stream->window) return ready_stream(self);
  }
  return raise(value_error, {action, " closed file"});
}

// Taking a turn may mean waiting, while another thread closes the stream.
Result<BufferedTurn> open_turn(BufferedStream* stream, std::string_view action) {
  BufferedTurn turn = EML_TRY(BufferedTurn::take(stream));
  if (!stream->window) return raise(value_error, {action, " closed file"});
  return turn;
}

void drop_window(BufferedStream* stream) {
  stream->window.reset();
  stream->capacity = stream->position = stream->filled = 0;
  stream->unwritten_start = stream->unwritten_end = stream->raw_offset = 0;
}

Status attach(BufferedStream* stream, const Type& type, Value raw, int64_t size) {
  if (stream->user != nullptr) return raise(runtime_error, {"cannot initialize a buffered stream that is in use"});
  stream->stage = Stage::Uninitialized;
  drop_window(stream);
  const bool reads = &type != &buffered_writer_type;
  const bool writes = &type != &buffered_reader_type;
  if (reads && writes) EML_TRY(check_ability(raw, EML_NAME("seekable")));
  if (reads) EML_TRY(check_ability(raw, EML_NAME("readable")));
  if (writes) EML_TRY(check_ability(raw, EML_NAME("writable")));
  if (size <= 0) return raise(value_error, {"buffer size must be strictly positive"});
  stream->wrap(raw, writes);
  drop_window(stream);
  // The size is the program's to choose, and under a sanitizer a `new` that cannot be met aborts instead of throwing.
  stream->window.reset(new (std::nothrow) char[size]);
  if (stream->window == nullptr) return raise_with(memory_error, Value::absent());
  stream->capacity = size;
  stream->is_readable = reads;
  stream->is_writable = writes;
  stream->raw_position = -1;
  stream->stage = Stage::Ready;
  return Ok{};
}

template <Type* Self>
Status initialize_buffered(Value self, const Args& arguments) {
  const auto [raw, size] = EML_TRY(parse_arguments(arguments, {short_type_name(Self), 1}, {"raw", "buffer_size"}));
  return attach(self.as<BufferedStream>(), *Self, raw, size.is_absent() ? kDefaultBufferSize : EML_TRY(to_int64(size)));
}

Ref read(const Args& arguments) {
  const int64_t count = EML_TRY(to_optional_size(arguments.optional(1), -1));
  if (count < -1) return raise(value_error, {"read length must be non-negative or -1"});
  BufferedStream* stream = EML_TRY(open_stream(arguments[0], "read of"));
  if (stream->has_ready(count)) return make_bytes(stream->take(count));
  const BufferedTurn turn = EML_TRY(open_turn(stream, "read of"));
  return count < 0 ? stream->read_all() : stream->read(count);
}

Ref read_once(const Args& arguments) {
  const int64_t count = arguments.count > 1 ? EML_TRY(to_int64(arguments[1])) : -1;
  BufferedStream* stream = EML_TRY(open_stream(arguments[0], "read of"));
  const BufferedTurn turn = EML_TRY(open_turn(stream, "read of"));
  return stream->read_once(count < 0 ? stream->capacity : count);
}

Ref peek(const Args& arguments) {
  if (arguments.count > 1) EML_TRY(to_int64(arguments[1]));
  BufferedStream* stream = EML_TRY(open_stream(arguments[0], "peek of"));
  const BufferedTurn turn = EML_TRY(open_turn(stream, "peek of"));
  EML_TRY(stream->fill());
  return make_bytes(stream->unread());
}

template <bool IsOnce>
Ref read_into(const Args& arguments) {
  const Buffer target = EML_TRY(Buffer::write(arguments[1], IsOnce ? "readinto1" : "readinto"));
  BufferedStream* stream = EML_TRY(open_stream(arguments[0], "readinto of"));
  const BufferedTurn turn = EML_TRY(open_turn(stream, "readinto of"));
  const int64_t count = EML_TRY(stream->read_into({target.data(), target.size()}, IsOnce));
  return count == kWouldBlock ? none() : make_int(count);
}

Ref read_line_of(Value self, size_t limit) {
  BufferedStream* stream = EML_TRY(open_stream(self, "readline of"));
  const size_t line_feed = stream->unread().substr(0, limit).find('\n');
  if (line_feed != kNotFound && stream->has_ready(0)) return make_bytes(stream->take(line_feed + 1));
  const BufferedTurn turn = EML_TRY(open_turn(stream, "readline of"));
  return stream->read_line(limit);
}

Ref read_line(const Args& arguments) {
  return read_line_of(arguments[0], EML_TRY(to_size_limit(arguments.optional(1))));
}

Ref next_line(Value self) {
  const bool is_exact = type_of(self) == &buffered_reader_type || type_of(self) == &buffered_random_type;
  Ref line = EML_TRY(is_exact ? read_line_of(self, kNoLimit) : call_method(self, EML_NAME("readline"), {}));
  if (!line->is<Bytes>()) {
    return raise(os_error, {"readline() should have returned a bytes object, not '", type_name(line), "'"});
  }
  return line.as<Bytes>()->length != 0 ? line : exhausted();
}

Ref write_bytes(BufferedStream* stream, std::string_view bytes) {
  if (is_surely_open(stream) && stream->user == nullptr && !stream->writes_through &&
      stream->position + bytes.size() < stream->capacity) {
    stream->put(bytes);
  } else {
    EML_TRY(ready_stream(stream));
    const BufferedTurn turn = EML_TRY(open_turn(stream, "write to"));
    if (EML_TRY(is_closed(Ref(stream->inner)))) return raise(value_error, {"write to closed file"});
    EML_TRY(stream->write(bytes));
  }
  return make_int(std::ssize(bytes));
}

Ref write(const Args& arguments) {
  auto* stream = arguments[0].as<BufferedStream>();
  if (arguments[1].is_exactly<Bytes>()) return write_bytes(stream, arguments[1].as<Bytes>()->bytes());
  const Buffer data = EML_TRY(Buffer::read(arguments[1]));
  return write_bytes(stream, data.bytes());
}

Ref flush(const Args& arguments) {
  BufferedStream* stream = EML_TRY(open_stream(arguments[0], "flush of"));
  const BufferedTurn turn = EML_TRY(open_turn(stream, "flush of"));
  return none_after(stream->settle());
}

Ref seek(const Args& arguments) {
  const int whence = EML_TRY(to_c<int>(arguments.optional(2), SEEK_SET));
  if (whence < SEEK_SET || whence > SEEK_HOLE) return raise(value_error, {"whence value ", whence, " unsupported"});
  BufferedStream* stream = EML_TRY(open_stream(arguments[0], "seek of"));
  if (!is_plain(stream->inner, file_io_type) || stream->inner.as<FileStream>()->can_seek != 1) {
    EML_TRY(check_ability(Ref(stream->inner), EML_NAME("seekable")));
  }
  const int64_t offset =
      arguments[1].is_small() ? arguments[1].as_small() : EML_TRY(to_offset(arguments[1], &value_error));
  // Once all is read, a seek goes to the raw stream, so that a changed file is read afresh.
  if (whence <= SEEK_CUR && stream->has_ready(1)) {
    if (stream->raw_position < 0) EML_TRY(stream->tell_raw());
    const int64_t start = stream->raw_position - static_cast<int64_t>(stream->raw_offset);
    const size_t target =
        static_cast<size_t>(offset) + (whence == SEEK_SET ? -static_cast<size_t>(start) : stream->position);
    if (target <= stream->filled && stream->has_ready(1)) {
      stream->position = target;
      return make_int(std::max<int64_t>(start + static_cast<int64_t>(target), 0));
    }
  }
  const BufferedTurn turn = EML_TRY(open_turn(stream, "seek of"));
  return int_after(stream->seek(offset, whence));
}

Ref tell(const Args& arguments) {
  BufferedStream* stream = EML_TRY(ready_stream(arguments[0]));
  const int64_t place = EML_TRY(stream->tell_raw());
  return make_int(std::max<int64_t>(static_cast<int64_t>(place + stream->position - stream->raw_offset), 0));
}

Ref truncate(const Args& arguments) {
  const auto [size] = EML_TRY(parse_arguments(arguments.after_first(), {"truncate"}, {""}));
  BufferedStream* stream = EML_TRY(open_stream(arguments[0], "truncate of"));
  if (!stream->is_writable) return raise_unsupported("truncate");
  const BufferedTurn turn = EML_TRY(open_turn(stream, "truncate of"));
  EML_TRY(stream->settle());
  stream->raw_position = -1;
  return call_method(Ref(stream->inner), EML_NAME("truncate"), {size.is_absent() ? Value::none() : size});
}

Ref close_raw(BufferedStream* stream) {
  const BufferedTurn turn = EML_TRY(BufferedTurn::take(stream));
  drop_window(stream);
  return call_method(Ref(stream->inner), EML_NAME("close"), {});
}

Ref close(const Args& arguments) {
  BufferedStream* stream = EML_TRY(ready_stream(arguments[0]));
  // Another thread may be in the middle of closing it.
  EML_TRY(BufferedTurn::take(stream));
  if (EML_TRY(is_closed(Ref(stream->inner)))) return none();
  Ref earlier = flush_for_closing(stream);
  return chain_failure(std::move(earlier), close_raw(stream));
}

Ref detach(const Args& arguments) {
  BufferedStream* stream = EML_TRY(ready_stream(arguments[0]));
  EML_TRY(call_method(stream, EML_NAME("flush"), {}));
  const BufferedTurn turn = EML_TRY(BufferedTurn::take(stream));
  stream->stage = Stage::Detached;
  drop_window(stream);
  return stream->unwrap();
}

Ref raw_of(Value self) {
  EML_TRY(check_native_depth(" while using a file"));
  return EML_TRY(ready_stream(self))->inner;
}

template <const auto& Name>
Ref ask_raw(const Args& arguments) {
  return call_method(EML_TRY(raw_of(arguments[0])), EML_NAME(Name), {});
}

template <const auto& Name>
Ref attribute_of_raw(Value self) {
  return get_attribute(EML_TRY(raw_of(self)), EML_NAME(Name));
}

Ref buffered_repr(Value self) {
  std::string text = join_pieces({"<", type_name(self)});
  EML_TRY(append_attribute_repr(text, self, EML_NAME("name")));
  return make_str(text + ">");
}

constexpr char kSeekable[] = "seekable";
constexpr char kReadable[] = "readable";
constexpr char kWritable[] = "writable";
constexpr char kFileno[] = "fileno";
constexpr char kIsatty[] = "isatty";
constexpr char kFlush[] = "flush";
constexpr char kClosed[] = "closed";
constexpr char kName[] = "name";
constexpr char kMode[] = "mode";

constexpr auto kNone = Convention::NoArguments;
constexpr auto kPositional = Convention::Positional;

constexpr MethodDef kCommon[] = {
    {"close", close, kNone},
    {"detach", detach, kNone},
    {kSeekable, ask_raw<kSeekable>, kNone},
    {kFileno, ask_raw<kFileno>, kNone},
    {kIsatty, ask_raw<kIsatty>, kNone},
    {"seek", seek, kPositional, 1, 2},
    {"tell", tell, kNone},
    {"truncate", truncate},
    of_one("_dealloc_warn",
           [](const Args& arguments) {
             const Ref raw = arguments[0].as<BufferedStream>()->inner;
             if (raw) warn_unclosed(raw, arguments[1]);
             return none();
           }),
    {"__sizeof__",
     [](const Args& arguments) {
       return make_unsigned(sizeof(BufferedStream) + arguments[0].as<BufferedStream>()->capacity);
     },
     kNone},
    kRefusePickling,
};
constexpr MethodDef kReading[] = {
    {kReadable, ask_raw<kReadable>, kNone},     {"read", read, kPositional, 0, 1},
    {"read1", read_once, kPositional, 0, 1},    {"peek", peek, kPositional, 0, 1},
    {"readline", read_line, kPositional, 0, 1}, of_one("readinto", read_into<false>),
    of_one("readinto1", read_into<true>),
};
constexpr MethodDef kWriting[] = {
    {kWritable, ask_raw<kWritable>, kNone}, of_one("write", write), {kFlush, flush, kNone}};
constexpr MethodDef kNotWriting[] = {{kFlush, ask_raw<kFlush>, kNone}};

constexpr auto kReaderMethods = joined_methods(kCommon, kReading, kNotWriting);
constexpr auto kWriterMethods = joined_methods(kCommon, kWriting);
constexpr auto kRandomMethods = joined_methods(kCommon, kReading, kWriting);

constexpr PropertyDef kProperties[] = {
    {"raw", [](Value self) { return or_none(self.as<BufferedStream>()->inner); }, refuse_readonly},
    {kClosed, attribute_of_raw<kClosed>},
    {kName, attribute_of_raw<kName>},
    {kMode, attribute_of_raw<kMode>},
    kFinalizing,
};

template <Type* Self>
constexpr TypeSpec buffered_spec(std::string_view name, std::span<const MethodDef> (*methods)(), Ref (*next)(Value)) {
  return stream_spec<BufferedStream, Self>({.name = name,
                                            .base = &buffered_base_type,
                                            .methods = methods,
                                            .properties = table_of<kProperties>,
                                            .initialize = initialize_buffered<Self>,
                                            .repr = buffered_repr},
                                           next);
}

struct StreamPair : IoBase {
  Ref reader;
  Ref writer;

  void traverse(Visitor visitor) {
    visitor(reader);
    visitor(writer);
  }
};

Status initialize_pair(Value self, const Args& arguments) {
  EML_TRY(check_positional(arguments, "BufferedRWPair", 2, 3));
  const int64_t size = arguments.count > 2 ? EML_TRY(to_int64(arguments[2])) : kDefaultBufferSize;
  EML_TRY(check_ability(arguments[0], EML_NAME("readable")));
  EML_TRY(check_ability(arguments[1], EML_NAME("writable")));
  Ref reader = EML_TRY(make_buffered(buffered_reader_type, arguments[0], size));
  self.as<StreamPair>()->writer = EML_TRY(make_buffered(buffered_writer_type, arguments[1], size));
  self.as<StreamPair>()->reader = std::move(reader);
  return Ok{};
}

template <Ref StreamPair::* Side, NativeFunction Method>
Ref pass_to(const Args& arguments) {
  const Ref side = arguments[0].as<StreamPair>()->*Side;
  if (!side->is_object()) return raise(value_error, {"I/O operation on uninitialized object"});
  return Method(PrefixedArgs(side, arguments.after_first()));
}

template <NativeFunction Method>
constexpr NativeFunction kOfReader = pass_to<&StreamPair::reader, Method>;
template <NativeFunction Method>
constexpr NativeFunction kOfWriter = pass_to<&StreamPair::writer, Method>;

Ref close_pair(const Args& arguments) {
  Ref earlier = kOfWriter<close>(arguments) ? Ref() : take_exception();
  return chain_failure(std::move(earlier), kOfReader<close>(arguments));
}

Ref is_either_a_terminal(const Args& arguments) {
  Ref answer = kOfWriter<ask_raw<kIsatty>>(arguments);
  return answer.get() == Value::boolean(false) ? kOfReader<ask_raw<kIsatty>>(arguments) : answer;
}

Ref is_pair_closed(Value self) {
  const Ref writer = self.as<StreamPair>()->writer;
  if (!writer->is_object()) return raise(runtime_error, {"the BufferedRWPair object is being garbage-collected"});
  return attribute_of_raw<kClosed>(writer);
}

constexpr MethodDef kPairMethods[] = {
    {"read", kOfReader<read>, kPositional, 0, 1},
    {"read1", kOfReader<read_once>, kPositional, 0, 1},
    {"peek", kOfReader<peek>, kPositional, 0, 1},
    of_one("readinto", kOfReader<read_into<false>>),
    of_one("readinto1", kOfReader<read_into<true>>),
    {kReadable, kOfReader<ask_raw<kReadable>>, kNone},
    of_one("write", kOfWriter<write>),
    {kFlush, kOfWriter<flush>, kNone},
    {kWritable, kOfWriter<ask_raw<kWritable>>, kNone},
    {"close", close_pair, kNone},
    {kIsatty, is_either_a_terminal, kNone},
};
constexpr PropertyDef kPairProperties[] = {{kClosed, is_pair_closed}};

}  // namespace

Ref make_buffered(Type& type, Value raw, int64_t size) {
  Ref stream = Ref::adopt(allocate<BufferedStream>(type));
  EML_TRY(attach(stream.as<BufferedStream>(), type, raw, size));
  return stream;
}

constinit Type buffered_reader_type{
    buffered_spec<&buffered_reader_type>("_io.BufferedReader", table_of<kReaderMethods>, next_line)};
constinit Type buffered_writer_type{
    buffered_spec<&buffered_writer_type>("_io.BufferedWriter", table_of<kWriterMethods>, next_by_readline)};
constinit Type buffered_random_type{
    buffered_spec<&buffered_random_type>("_io.BufferedRandom", table_of<kRandomMethods>, next_line)};

constinit Type buffered_pair_type{stream_spec<StreamPair, &buffered_pair_type>({
    .name = "_io.BufferedRWPair",
    .base = &buffered_base_type,
    .methods = table_of<kPairMethods>,
    .properties = table_of<kPairProperties>,
    .initialize = initialize_pair,
})};

}  // namespace eml::rt
