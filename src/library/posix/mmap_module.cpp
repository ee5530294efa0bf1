// Converting an argument can run the program's code, which can close or resize the map. So each method converts first.
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/descriptor.h"
#include "library/system/descriptors.h"
#include "library/system/system_call.h"
#include "platform/memory_map.h"
#include "runtime/bytes/buffer.h"
#include "runtime/containers/iterators.h"
#include "runtime/strings/text.h"

namespace eml::rt {
namespace {

enum class Access : uint8_t { Default, Read, Write, Copy };
constexpr Constant kAccesses[] = {{"ACCESS_DEFAULT", 0}, {"ACCESS_READ", 1}, {"ACCESS_WRITE", 2}, {"ACCESS_COPY", 3}};

struct Mapping : Object {
  MemoryMap memory;
  Descriptor file;  // our own copy
  size_t position = 0;
  int64_t offset = 0;
  size_t exports = 0;
  Access access = Access::Default;
  int map_flags = 0;
  bool tracks_file = true;

  void traverse(Visitor /*visitor*/) const {}  // a subclass's attributes can form a cycle

  int64_t size() const { return static_cast<int64_t>(memory.size()); }
  std::string_view all() const { return {memory.data(), memory.size()}; }
  std::string_view unread() const { return all().substr(std::min(position, memory.size())); }
  Ref take(size_t count) {
    const std::string_view part = unread().substr(0, count);
    position += part.size();
    return make_bytes(part);
  }
};

extern constinit Type mapping_type;

Result<Mapping*> open_map(Value self) {
  if (self.as<Mapping>()->memory.data() == nullptr) return raise(value_error, {"mmap closed or invalid"});
  return self.as<Mapping>();
}

Result<Mapping*> writable_map(Value self) {
  if (EML_TRY(open_map(self))->access == Access::Read)
    return raise(type_error, {"mmap can't modify a readonly memory map."});
  return self.as<Mapping>();
}

Failure raise_exported(std::string_view message) { return raise(*find_exception_type("BufferError"), {message}); }

// How much of a file to map, where 0 asks for all of it.
Result<int64_t> fit_to_file(int descriptor, int64_t size, int64_t offset) {
  struct stat status{};
  if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) return size;
  if (size != 0) {
    if (offset > status.st_size || status.st_size - offset < size)
      return raise(value_error, {"mmap length is greater than file size"});
    return size;
  }
  if (status.st_size == 0) return raise(value_error, {"cannot mmap an empty file"});
  if (offset >= status.st_size) return raise(value_error, {"mmap offset is greater than file size"});
  return status.st_size - offset;
}

Ref construct_mapping(Type* type, const Args& arguments) {
  const auto [file, length, given_flags, given_protection, given_access, start, tracks] = EML_TRY(
      parse_arguments(arguments, {"mmap", 2, 6}, {"fileno", "length", "flags", "prot", "access", "offset", "trackfd"}));
  constexpr int kBoth = PROT_READ | PROT_WRITE;
  const int descriptor = EML_TRY(to_c<int>(file));
  int64_t size = EML_TRY(to_int64(length));
  int flags = EML_TRY(to_c<int>(given_flags, MAP_SHARED));
  int protection = EML_TRY(to_c<int>(given_protection, kBoth));
  const int access = EML_TRY(to_c<int>(given_access));
  Ref result = Ref::adopt(allocate_as<Mapping>(mapping_type, type));
  auto* map = result.as<Mapping>();
  map->offset = EML_TRY(to_c<off_t>(start));
  map->tracks_file = EML_TRY(optional_flag(tracks, true));
  if (size < 0) return raise(overflow_error, {"memory mapped length must be positive"});
  if (map->offset < 0) return raise(overflow_error, {"memory mapped offset must be positive"});
  if (access != 0 && (flags != MAP_SHARED || protection != kBoth))
    return raise(value_error, {"mmap can't specify both access and flags, prot."});
  if (access < 0 || access >= std::ssize(kAccesses)) return raise(value_error, {"mmap invalid access parameter."});
  map->access = static_cast<Access>(access);
  if (map->access == Access::Read) protection = PROT_READ;
  if (map->access == Access::Copy) flags = MAP_PRIVATE;
  if (access == 0 && (protection & kBoth) != kBoth)
    map->access = (protection & PROT_WRITE) != 0 ? Access::Write : Access::Read;
  // Plain memory is harmless. Anything else could be a file, code, or a hole in our own memory.
  if (descriptor != -1 || (protection | PROT_WRITE) != kBoth ||
      (flags & ~(MAP_SHARED | MAP_PRIVATE | MAP_ANONYMOUS)) != 0) {
    EML_TRY(admit(map->access == Access::Read || map->access == Access::Copy ? Reach::Looks : Reach::Changes));
  }
  map->map_flags = descriptor == -1 ? flags | MAP_ANONYMOUS : flags;
  if (descriptor != -1) size = EML_TRY(fit_to_file(descriptor, size, map->offset));
  if (descriptor != -1 && map->tracks_file) map->file = Descriptor(EML_TRY(duplicate_descriptor(descriptor)));
  EML_TRY(check_errno(map->memory.map(size, protection, map->map_flags, descriptor, map->offset)));
  return result;
}

Ref close(const Args& arguments) {
  auto* map = arguments[0].as<Mapping>();
  if (map->exports != 0) return raise_exported("cannot close exported pointers exist");
  map->file.close();
  map->memory.unmap();
  return none();
}

Ref read(const Args& arguments) {
  const int64_t count = is_absent_or_none(arguments.optional(1)) ? -1 : EML_TRY(to_int64(arguments[1]));
  return EML_TRY(open_map(arguments[0]))->take(count < 0 ? SIZE_MAX : count);
}

Ref read_byte(const Args& arguments) {
  Mapping* map = EML_TRY(open_map(arguments[0]));
  if (map->unread().empty()) return raise(value_error, {"read byte out of range"});
  return make_int(static_cast<uint8_t>(map->all()[map->position++]));
}

Ref read_line(const Args& arguments) {
  Mapping* map = EML_TRY(open_map(arguments[0]));
  return map->take(std::min(map->unread().find('\n'), map->unread().size()) + 1);
}

Status put(Value self, std::string_view bytes, std::string_view complaint) {
  Mapping* map = EML_TRY(writable_map(self));
  if (map->position > map->memory.size() || bytes.size() > map->unread().size()) return raise(value_error, {complaint});
  std::memmove(map->memory.data() + map->position, bytes.data(), bytes.size());
  map->position += bytes.size();
  return Ok{};
}

Ref write(const Args& arguments) {
  const Buffer data = EML_TRY(Buffer::read(arguments[1]));
  EML_TRY(put(arguments[0], data.bytes(), "data out of range"));
  return make_unsigned(data.size());
}

Ref write_byte(const Args& arguments) {
  const int64_t byte = EML_TRY(to_int64(arguments[1]));
  if (byte < 0 || byte > UINT8_MAX)
    return raise(overflow_error,
                 {"unsigned byte integer is ", byte < 0 ? "less than minimum" : "greater than maximum"});
  return none_after(put(arguments[0], std::string(1, static_cast<char>(byte)), "write byte out of range"));
}

template <bool IsLast>
Ref find(const Args& arguments) {
  const Buffer part = EML_TRY(Buffer::read(arguments[1]));
  int64_t start =
      EML_TRY(to_c<int64_t>(arguments.optional(2), static_cast<int64_t>(arguments[0].as<Mapping>()->position)));
  int64_t stop = EML_TRY(to_c<int64_t>(arguments.optional(3), INT64_MAX));
  const Mapping* map = EML_TRY(open_map(arguments[0]));
  for (int64_t* bound : {&start, &stop})
    *bound = std::clamp<int64_t>(*bound < 0 ? *bound + map->size() : *bound, 0, map->size());
  if (start > stop) return make_int(-1);
  const Text all(map->all());
  return make_int(static_cast<int64_t>(IsLast ? all.find_last(Text(part.bytes()), start, stop)
                                              : all.find(Text(part.bytes()), start, stop)));
}

Ref seek(const Args& arguments) {
  int64_t place = EML_TRY(to_int64(arguments[1]));
  const int whence = EML_TRY(to_c<int>(arguments.optional(2), SEEK_SET));
  Mapping* map = EML_TRY(open_map(arguments[0]));
  if (whence < SEEK_SET || whence > SEEK_END) return raise(value_error, {"unknown seek type"});
  const size_t origin = whence == SEEK_SET ? 0 : (whence == SEEK_CUR ? map->position : map->memory.size());
  if (__builtin_add_overflow(place, origin, &place) || place < 0 || place > map->size())
    return raise(value_error, {"seek out of range"});
  map->position = place;
  return make_int(place);
}

Ref size_of_file(const Args& arguments) {
  struct stat status{};
  EML_TRY(check_errno(fstat(EML_TRY(open_map(arguments[0]))->file.number(), &status)));
  return make_int(status.st_size);
}

Ref resize(const Args& arguments) {
  const int64_t size = EML_TRY(to_int64(arguments[1]));
  Mapping* map = EML_TRY(open_map(arguments[0]));
  if (map->exports != 0) return raise_exported("mmap can't resize with extant buffers exported.");
  if (!map->tracks_file) return raise(value_error, {"mmap can't resize with trackfd=False."});
  if (map->access == Access::Read || map->access == Access::Copy)
    return raise(type_error, {"mmap can't resize a readonly or copy-on-write memory map."});
  if (size < 0 || size > INT64_MAX - map->offset) return raise(value_error, {"new size out of range"});
  if (map->file.is_open()) {
    EML_TRY(check_errno(ftruncate(map->file.number(), map->offset + size)));
  } else if ((map->map_flags & MAP_SHARED) != 0 && size > map->size()) {
    return raise(value_error, {"mmap: can't expand a shared anonymous mapping on Linux"});
  }
  return none_after(check_errno(map->memory.resize(size)));
}

bool holds(const Mapping* map, int64_t start, int64_t count) {
  return start >= 0 && count >= 0 && count <= map->size() - start;
}

Ref flush(const Args& arguments) {
  const auto start = EML_TRY(to_c<int64_t>(arguments.optional(1)));
  const auto count = EML_TRY(to_c<int64_t>(arguments.optional(2), arguments[0].as<Mapping>()->size()));
  const Mapping* map = EML_TRY(open_map(arguments[0]));
  if (!holds(map, start, count)) return raise(value_error, {"flush values out of range"});
  if (map->access == Access::Read || map->access == Access::Copy || !host().has_files) return none();
  return none_after(check_errno(map->memory.write_back(start, count)));
}

Ref move(const Args& arguments) {
  const int64_t target = EML_TRY(to_int64(arguments[1]));
  const int64_t source = EML_TRY(to_int64(arguments[2]));
  const int64_t count = EML_TRY(to_int64(arguments[3]));
  const Mapping* map = EML_TRY(writable_map(arguments[0]));
  if (!holds(map, target, count) || !holds(map, source, count))
    return raise(value_error, {"source, destination, or count out of range"});
  std::memmove(map->memory.data() + target, map->memory.data() + source, count);
  return none();
}

Ref advise(const Args& arguments) {
  const int advice = EML_TRY(to_c<int>(arguments[1]));
  const auto start = EML_TRY(to_c<int64_t>(arguments.optional(2)));
  const auto count = EML_TRY(to_c<int64_t>(arguments.optional(3), arguments[0].as<Mapping>()->size()));
  const Mapping* map = EML_TRY(open_map(arguments[0]));
  if (start < 0 || start >= map->size()) return raise(value_error, {"madvise start out of bounds"});
  if (count < 0) return raise(value_error, {"madvise length invalid"});
  if (count > INT64_MAX - start) return raise(overflow_error, {"madvise length too large"});
  return none_after(check_errno(map->memory.advise(start, std::min(count, map->size() - start), advice)));
}

// An index is a slice of one item.
Result<SliceBounds> select_items(Value self, Value key) {
  EML_TRY(open_map(self));
  if (key.is<Slice>()) {
    SliceBounds bounds = EML_TRY(unpack_slice(key.as<Slice>()));
    clamp_slice(bounds, EML_TRY(open_map(self))->size());
    return bounds;
  }
  if (!has_index(key)) return raise(type_error, {"mmap indices must be integers"});
  int64_t index = EML_TRY(to_offset(key, &index_error));
  const Mapping* map = EML_TRY(open_map(self));
  if (index < 0) index += map->size();
  if (!holds(map, index, 1)) return raise(index_error, {"mmap index out of range"});
  return SliceBounds{index, index + 1, 1, 1};
}

Ref get_items(Value self, Value key) {
  const SliceBounds bounds = EML_TRY(select_items(self, key));
  const std::string_view all = self.as<Mapping>()->all();
  if (!key.is<Slice>()) return make_int(static_cast<uint8_t>(all[bounds.start]));
  if (bounds.step == 1) return make_bytes(all.substr(bounds.start, bounds.count));
  std::string bytes(bounds.count, 0);
  for (int64_t i = 0; i < bounds.count; ++i) bytes[i] = all[bounds.start + i * bounds.step];
  return make_bytes(bytes);
}

Status set_items(Value self, Value key, Value value) {
  EML_TRY(writable_map(self));
  if (value.is_absent())
    return raise(type_error, {key.is<Slice>() ? "mmap object doesn't support slice deletion"
                                              : "mmap doesn't support item deletion"});
  Ref source = value;
  if (!key.is<Slice>()) {
    if (!has_index(value)) return raise(type_error, {"mmap item value must be an int"});
    const int64_t byte = EML_TRY(to_offset(value, nullptr));
    if (byte < 0 || byte > UINT8_MAX) return raise(value_error, {"mmap item value must be in range(0, 256)"});
    source = make_bytes(std::string(1, static_cast<char>(byte)));
  }
  const Buffer data = EML_TRY(Buffer::read(source));
  const SliceBounds bounds = EML_TRY(select_items(self, key));
  if (std::cmp_not_equal(data.size(), bounds.count)) return raise(index_error, {"mmap slice assignment is wrong size"});
  char* all = self.as<Mapping>()->memory.data();
  if (bounds.step == 1) std::memmove(all + bounds.start, data.data(), data.size());
  for (int64_t i = 0; bounds.step != 1 && i < bounds.count; ++i) all[bounds.start + i * bounds.step] = data.data()[i];
  return Ok{};
}

// Unlike indexing, it gives bytes objects.
Ref next_byte(Value self) {
  auto* iterator = self.as<SequenceIterator>();
  if (!iterator->sequence) return Value::exhausted();
  const Mapping* map = EML_TRY(open_map(iterator->sequence));
  if (iterator->index < map->size()) return make_bytes(map->all().substr(iterator->index++, 1));
  iterator->sequence = {};
  return Value::exhausted();
}

constinit Type byte_iterator_type{iterator_spec<SequenceIterator>("iterator", next_byte)};

Status export_memory(Value self, BufferView& view, int flags) {
  Mapping* map = EML_TRY(open_map(self));
  EML_TRY(export_bytes(view, map->all(), map->access == Access::Read, flags));
  ++map->exports;
  return Ok{};
}

Ref mapping_repr(Value self) {
  const auto* map = self.as<Mapping>();
  if (map->memory.data() == nullptr) return make_str(join_pieces({"<", type_name(self), " closed=True>"}));
  return make_str(
      join_pieces({"<", type_name(self), " closed=False, access=", kAccesses[static_cast<size_t>(map->access)].name,
                   ", length=", map->size(), ", pos=", map->position, ", offset=", map->offset, ">"}));
}

Ref tell(const Args& arguments) { return make_unsigned(EML_TRY(open_map(arguments[0]))->position); }
Ref enter(const Args& arguments) { return EML_TRY(open_map(arguments[0])); }
Result<int64_t> mapping_length(Value self) { return EML_TRY(open_map(self))->size(); }

constexpr auto kInside = Reach::Inside;

constexpr SystemFunction kMethods[] = {
    taking(0, "close", close, kInside),
    taking(0, "__enter__", enter, kInside),
    {"__exit__", close, kInside},
    taking(0, 1, "read", read, kInside),
    taking(0, "read_byte", read_byte, kInside),
    taking(0, "readline", read_line, kInside),
    taking(1, "write", write, kInside),
    taking(1, "write_byte", write_byte, kInside),
    taking(1, 3, "find", find<false>, kInside),
    taking(1, 3, "rfind", find<true>, kInside),
    taking(1, 2, "seek", seek, kInside),
    taking(
        0, "seekable", [](const Args&) { return make_bool(true); }, kInside),
    taking(0, "tell", tell, kInside),
    taking(0, "size", size_of_file, Reach::Looks),
    taking(1, "resize", resize, kInside),
    taking(0, 2, "flush", flush, kInside),
    taking(3, "move", move, kInside),
    taking(1, 3, "madvise", advise, Reach::Looks),
    taking(1, kBufferMethod.name, buffer_method, kInside),
    taking(1, kReleaseBufferMethod.name, release_buffer_method, kInside),
};
constexpr PropertyDef kProperties[] = {
    {"closed", [](Value self) { return make_bool(self.as<Mapping>()->memory.data() == nullptr); }}};

constinit Type mapping_type{{
    .name = "mmap.mmap",
    .subclassable = true,
    .methods = table_of<kGuarded<kMethods>>,
    .properties = table_of<kProperties>,
    .dispose = dispose_as<Mapping>,
    .traverse = traverse_as<Mapping>,
    .construct = construct_mapping,
    .repr = mapping_repr,
    .length = mapping_length,
    .get_item = get_items,
    .set_item = set_items,
    .iterate = [](Value self) { return make_sequence_iterator(byte_iterator_type, self); },
    .export_buffer = export_memory,
    .release_buffer = [](Value self, BufferView& /*view*/) { --self.as<Mapping>()->exports; },
    .has_weak_references = true,
}};

constexpr Constant kConstants[] = {
    EML_CONSTANT(PROT_EXEC),       EML_CONSTANT(PROT_READ),        EML_CONSTANT(PROT_WRITE),
    EML_CONSTANT(MAP_SHARED),      EML_CONSTANT(MAP_PRIVATE),      EML_CONSTANT(MAP_DENYWRITE),
    EML_CONSTANT(MAP_EXECUTABLE),  EML_CONSTANT(MAP_ANON),         EML_CONSTANT(MAP_ANONYMOUS),
    EML_CONSTANT(MAP_POPULATE),    EML_CONSTANT(MAP_STACK),        EML_CONSTANT(MAP_NORESERVE),
    EML_CONSTANT(MADV_NORMAL),     EML_CONSTANT(MADV_RANDOM),      EML_CONSTANT(MADV_SEQUENTIAL),
    EML_CONSTANT(MADV_WILLNEED),   EML_CONSTANT(MADV_DONTNEED),    EML_CONSTANT(MADV_REMOVE),
    EML_CONSTANT(MADV_DONTFORK),   EML_CONSTANT(MADV_DOFORK),      EML_CONSTANT(MADV_HWPOISON),
    EML_CONSTANT(MADV_MERGEABLE),  EML_CONSTANT(MADV_UNMERGEABLE), EML_CONSTANT(MADV_HUGEPAGE),
    EML_CONSTANT(MADV_NOHUGEPAGE), EML_CONSTANT(MADV_DONTDUMP),    EML_CONSTANT(MADV_DODUMP),
    EML_CONSTANT(MADV_FREE)};

Status populate(Module* module) {
  add_constants(module, kConstants);
  add_constants(module, kAccesses);
  add_to_module(module, "PAGESIZE", Value::small(getpagesize()));
  add_to_module(module, "ALLOCATIONGRANULARITY", Value::small(getpagesize()));
  add_to_module(module, "error", &os_error);
  add_type_to_module(module, mapping_type);
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef mmap_module{"mmap", {}, populate};

}  // namespace eml::rt
