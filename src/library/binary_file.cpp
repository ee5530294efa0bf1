#include <unistd.h>

#include "library/files.h"
#include "runtime/arguments.h"
#include "runtime/big_int.h"
#include "runtime/method_tables.h"
#include "runtime/native.h"
#include "runtime/operations.h"

// Buffered files and BytesIO, which differ in their channel and in the wording of their errors.
namespace eml::rt {
namespace {

bool is_in_memory(const BinaryFile* file) { return file->channel->descriptor() < 0; }

// `on_disk` is the message of a closed file that is not a BytesIO.
Result<BinaryFile*> open_file(Value self, std::string_view on_disk = "I/O operation on closed file") {
  auto* file = self.as<BinaryFile>();
  if (!file->closed) return file;
  return is_in_memory(file) ? raise_closed() : raise(value_error, {on_disk});
}

Result<Channel*> channel_to_read(Value self, std::string_view operation, std::string_view if_closed) {
  if (!self.as<BinaryFile>()->readable) return raise_unsupported(operation);
  return EML_TRY(open_file(self, if_closed))->channel.get();
}

Ref read_bytes(Channel* channel, size_t limit, bool one_line) {
  std::string bytes;
  EML_TRY(channel->read(bytes, limit, one_line));
  return make_bytes(bytes);
}

Ref read(const Args& arguments) {
  const Value size = arguments.optional(1);
  const size_t limit = EML_TRY(read_size_argument(size));
  Channel* channel = EML_TRY(channel_to_read(arguments[0], "read", "read of closed file"));
  if (channel->descriptor() >= 0 && size.is_small() && size.as_small() < -1) {
    return raise(value_error, {"read length must be non-negative or -1"});
  }
  return read_bytes(channel, limit, false);
}

Ref read1(const Args& arguments) {
  const size_t limit = EML_TRY(read_size_argument(arguments.optional(1)));
  Channel* channel = EML_TRY(channel_to_read(arguments[0], "read1", "read of closed file"));
  return read_bytes(channel, limit == 0 ? 0 : std::min(limit, EML_TRY(channel->peek()).size()), false);
}

Ref readline_up_to(Value self, size_t limit) {
  return read_bytes(EML_TRY(channel_to_read(self, "read", "readline of closed file")), limit, true);
}

Ref readline(const Args& arguments) {
  return readline_up_to(arguments[0], EML_TRY(read_size_argument(arguments.optional(1))));
}

Ref next_line(Value self) {
  Ref line = EML_TRY(readline_up_to(self, SIZE_MAX));
  return line.as<Bytes>()->length == 0 ? exhausted() : line;
}

Ref readinto(const Args& arguments) {
  if (!is_bytearray(arguments[1])) {
    return raise_bad_argument("readinto", "argument", "read-write bytes-like object", arguments[1]);
  }
  std::string& target = arguments[1].as<ByteArray>()->content;
  std::string bytes;
  EML_TRY(EML_TRY(channel_to_read(arguments[0], "read", "readinto of closed file"))->read(bytes, target.size()));
  target.replace(0, bytes.size(), bytes);
  return make_int(std::ssize(bytes));
}

Ref peek(const Args& arguments) {
  if (arguments.count > 1) EML_TRY(to_int64(arguments[1]));
  return make_bytes(EML_TRY(EML_TRY(channel_to_read(arguments[0], "peek", "peek of closed file"))->peek()));
}

Ref write(const Args& arguments) {
  const std::string_view bytes = EML_TRY(bytes_of(arguments[1]));
  if (!arguments[0].as<BinaryFile>()->writable) return raise_unsupported("write");
  EML_TRY(EML_TRY(open_file(arguments[0], "write to closed file"))->channel->write(bytes));
  return make_int(std::ssize(bytes));
}

Ref flush(const Args& arguments) {
  const bool writable = arguments[0].as<BinaryFile>()->writable;
  const std::string_view if_closed = writable ? "flush of closed file" : "I/O operation on closed file.";
  EML_TRY(EML_TRY(open_file(arguments[0], if_closed))->channel->flush());
  return none();
}

Ref seek(const Args& arguments) {
  const bool in_memory = is_in_memory(arguments[0].as<BinaryFile>());
  if (in_memory) EML_TRY(to_int64(arguments[1]));
  const int64_t whence = arguments.count > 2 ? EML_TRY(to_c_int(arguments[2])) : SEEK_SET;
  if (whence < SEEK_SET || whence > (in_memory ? SEEK_END : SEEK_HOLE)) {
    if (in_memory) return raise(value_error, {"invalid whence (", whence, ", should be 0, 1 or 2)"});
    return raise(value_error, {"whence value ", whence, " unsupported"});
  }
  Channel& channel = *EML_TRY(open_file(arguments[0], "seek of closed file"))->channel;
  if (!channel.is_seekable()) return raise_unsupported("File or stream is not seekable.");
  const Ref index = EML_TRY(to_index(arguments[1]));
  if (IntView(index).bit_length() > 63) {
    return raise(value_error, {"cannot fit '", type_name(arguments[1]), "' into an offset-sized integer"});
  }
  return make_int(EML_TRY(channel.seek(EML_TRY(to_int64(index)), static_cast<int>(whence))));
}

Ref tell(const Args& arguments) { return make_int(EML_TRY(EML_TRY(open_file(arguments[0]))->channel->tell())); }

Ref truncate_at(Value self, Value given) {
  const BinaryFile* file = EML_TRY(open_file(self, "truncate of closed file"));
  if (!file->writable) return raise_unsupported("truncate");
  const int64_t size = EML_TRY(is_absent_or_none(given) ? file->channel->tell() : to_c_long(given));
  EML_TRY(file->channel->truncate(size));
  return is_absent_or_none(given) ? make_int(size) : Ref(given);
}

Ref truncate_on_disk(const Args& arguments) {
  const auto [size] = EML_TRY(parse_arguments(arguments.after_first(), {"truncate"}, {""}));
  return truncate_at(arguments[0], size);
}

Ref truncate_in_memory(const Args& arguments) {
  const Value size = arguments.optional(1);
  return truncate_at(arguments[0], is_absent_or_none(size) ? Ref() : EML_TRY(to_index(size)));
}

Ref close(const Args& arguments) {
  EML_TRY(close_binary_file(arguments[0].as<BinaryFile>()));
  return none();
}

Ref fileno(const Args& arguments) { return make_int(EML_TRY(open_file(arguments[0]))->channel->descriptor()); }
Ref isatty(const Args& arguments) { return make_bool(EML_TRY(open_file(arguments[0]))->channel->is_terminal()); }
Ref seekable(const Args& arguments) { return make_bool(EML_TRY(open_file(arguments[0]))->channel->is_seekable()); }
Ref readable(const Args& arguments) { return make_bool(EML_TRY(open_file(arguments[0]))->readable); }
Ref writable(const Args& arguments) { return make_bool(EML_TRY(open_file(arguments[0]))->writable); }

Ref getvalue(const Args& arguments) {
  return make_bytes(static_cast<const MemoryChannel&>(*EML_TRY(open_file(arguments[0]))->channel).content());
}

Ref read_memory_lines(const Args& arguments) {
  const Value given = arguments.optional(1);
  if (!is_absent_or_none(given) && !is_int(given)) {
    return raise(type_error, {"integer argument expected, got '", type_name(given), "'"});
  }
  // Other files stop on passing the hint, and this one on reaching it.
  return read_lines(arguments[0], EML_TRY(read_size_argument(given)) - 1);
}

Ref file_repr(Value self) {
  StrBuilder out;
  out.append_ascii(join_pieces({"<", type_name(self), " name="}));
  EML_TRY(out.append_repr(self.as<BinaryFile>()->name));
  out.append('>');
  return out.finish();
}

Ref construct_bytes_io(Type* type, const Args& /*arguments*/) {
  auto channel = std::make_unique<MemoryChannel>("");
  auto* file = allocate_as<BinaryFile>(bytes_io_type, type);
  file->channel = std::move(channel);
  return Ref::adopt(file);
}

Status initialize_bytes_io(Value self, const Args& arguments) {
  const auto [initial] = EML_TRY(parse_arguments(arguments, {"BytesIO"}, {"initial_bytes"}));
  self.as<BinaryFile>()->closed = false;
  static_cast<MemoryChannel&>(*self.as<BinaryFile>()->channel) =
      MemoryChannel(is_absent_or_none(initial) ? "" : EML_TRY(bytes_of(initial)));
  return Ok{};
}

constexpr MethodDef kSharedMethods[] = {
    {"read", read, Convention::Positional, 0, 1},
    {"read1", read1, Convention::Positional, 0, 1},
    {"readline", readline, Convention::Positional, 0, 1},
    {"readinto", readinto, Convention::OneArgument},
    {"write", write, Convention::OneArgument},
    {"flush", flush, Convention::NoArguments},
    {"seek", seek, Convention::Positional, 1, 2},
    {"tell", tell, Convention::NoArguments},
    {"close", close, Convention::NoArguments},
    {"isatty", isatty, Convention::NoArguments},
    {"seekable", seekable, Convention::NoArguments},
    {"readable", readable, Convention::NoArguments},
    {"writable", writable, Convention::NoArguments},
};
constexpr MethodDef kDiskMethods[] = {{"fileno", fileno, Convention::NoArguments}, {"truncate", truncate_on_disk}};
constexpr MethodDef kPeekMethods[] = {{"peek", peek, Convention::Positional, 0, 1}};
constexpr MethodDef kMemoryMethods[] = {
    {"getvalue", getvalue, Convention::NoArguments},
    {"readlines", read_memory_lines, Convention::Positional, 0, 1},
    {"truncate", truncate_in_memory, Convention::Positional, 0, 1},
    {"writelines", write_lines, Convention::OneArgument},
};

constexpr auto kWriterMethods = joined_methods(kSharedMethods, kDiskMethods);
constexpr auto kReaderMethods = joined_methods(kSharedMethods, kDiskMethods, kPeekMethods);
constexpr auto kBytesIoMethods = joined_methods(kSharedMethods, kMemoryMethods);

Ref is_closed(Value self) { return make_bool(self.as<BinaryFile>()->closed); }

constexpr PropertyDef kMemoryProperties[] = {{"closed", is_closed}};
constexpr PropertyDef kDiskProperties[] = {
    {"closed", is_closed},
    {"name", [](Value self) { return self.as<BinaryFile>()->name; }},
    {"mode", [](Value self) { return make_ascii(self.as<BinaryFile>()->mode); }},
};

constexpr TypeSpec file_spec(std::string_view name, std::span<const MethodDef> (*methods)()) {
  return {.name = name,
          .base = &io_base_type,
          .methods = methods,
          .properties = table_of<kDiskProperties>,
          .dispose = dispose_as<BinaryFile>,
          .repr = file_repr,
          .iterate = iterate_file,
          .next = next_line,
          .has_dict = true};
}

constexpr TypeSpec bytes_io_spec() {
  TypeSpec spec = file_spec("_io.BytesIO", table_of<kBytesIoMethods>);
  spec.subclassable = true;
  spec.properties = table_of<kMemoryProperties>;
  spec.construct = construct_bytes_io;
  spec.initialize = initialize_bytes_io;
  spec.repr = nullptr;
  spec.iterate = iterate_self;
  return spec;
}

}  // namespace

constinit Type buffered_reader_type{file_spec("_io.BufferedReader", table_of<kReaderMethods>)};
constinit Type buffered_writer_type{file_spec("_io.BufferedWriter", table_of<kWriterMethods>)};
constinit Type buffered_random_type{file_spec("_io.BufferedRandom", table_of<kReaderMethods>)};
constinit Type bytes_io_type{bytes_io_spec()};

Ref make_binary_file(std::unique_ptr<Channel> channel, Value name, std::string_view mode) {
  const bool readable = mode[0] == 'r' || mode.ends_with('+');
  const bool writable = mode != "rb";
  auto* file =
      allocate<BinaryFile>(readable ? (writable ? buffered_random_type : buffered_reader_type) : buffered_writer_type);
  file->channel = std::move(channel);
  file->name = name;
  file->mode = mode;
  file->readable = readable;
  file->writable = writable;
  if (writable) file->link.attach(file, [](Object* self) { return static_cast<BinaryFile*>(self)->channel->flush(); });
  return Ref::adopt(file);
}

bool is_binary_file(Value value) {
  const Type* type = type_of(value);
  return type == &buffered_reader_type || type == &buffered_writer_type || type == &buffered_random_type ||
         type == &bytes_io_type;
}

Status close_binary_file(BinaryFile* file) {
  if (std::exchange(file->closed, true)) return Ok{};
  return file->channel->close();
}

}  // namespace eml::rt
