// _struct. Each operation is offered as a method of Struct and as a function that takes a format first.
#include "library/binary/struct_layout.h"
#include "library/library.h"
#include "runtime/bytes/buffer.h"
#include "runtime/containers/protocols.h"
#include "runtime/core/prelude.h"
#include "runtime/strings/text.h"

namespace eml::rt {
namespace {

struct Struct : Object {
  Ref layout;  // empty until __init__ has run
};

Failure refuse(std::initializer_list<Piece> message) { return raise(struct_error(), message); }

Dict* recent_layouts() {
  static const Value table = keep_forever(make_dict());
  return table.as<Dict>();
}

Ref layout_for_format(Value format) {
  constexpr size_t kMostRecent = 256;
  if (!format.is_exactly<Str>() && !format.is_exactly<Bytes>()) return compile_struct(format);
  Dict* recent = recent_layouts();
  if (const DictEntry* entry = EML_TRY(dict_find(recent, format))) return entry->value;
  Ref layout = EML_TRY(compile_struct(format));
  if (recent->size >= kMostRecent) dict_clear(recent);
  EML_TRY(dict_set(recent, format, layout));
  return layout;
}

Ref layout_of_struct(Value self) {
  const Ref& layout = self.as<Struct>()->layout;
  return layout ? layout : raise(runtime_error, {"Struct object is not initialized"});
}

Status check_value_count(const StructLayout& layout, std::string_view function, size_t count) {
  if (count == layout.value_count) return Ok{};
  return refuse({function, " expected ", layout.value_count, " items for packing (got ", count, ")"});
}

// Where the layout's bytes start in a buffer. A negative offset counts from the end.
Result<size_t> place_in(const StructLayout& layout, const Buffer& buffer, int64_t offset, bool is_packing) {
  const auto size = static_cast<int64_t>(layout.size);
  const auto length = static_cast<int64_t>(buffer.size());
  if (offset < 0) {
    if (offset + size > 0)
      return refuse(
          {is_packing ? "no space to pack " : "not enough data to unpack ", size, " bytes at offset ", offset});
    if (offset + length < 0) return refuse({"offset ", offset, " out of range for ", length, "-byte buffer"});
    offset += length;
  }
  if (length - offset >= size) return offset;
  return refuse({is_packing ? "pack_into" : "unpack_from", " requires a buffer of at least ",
                 std::to_string(layout.size + offset), " bytes for ", is_packing ? "" : "un", "packing ", size,
                 " bytes at offset ", offset, " (actual buffer size is ", length, ")"});
}

Ref pack(const StructLayout& layout, const Args& arguments) {
  EML_TRY(check_value_count(layout, "pack", arguments.count));
  Ref result = Ref::adopt(allocate_bytes(layout.size));
  EML_TRY(layout.pack(reinterpret_cast<char*>(result.as<Bytes>()->data()), arguments.values));
  return result;
}

Ref pack_into(const StructLayout& layout, const Args& arguments) {
  if (arguments.count < 2)
    return refuse({"pack_into expected ", arguments.count == 0 ? "buffer" : "offset", " argument"});
  EML_TRY(check_value_count(layout, "pack_into", arguments.count - 2));
  Result<Buffer> buffer = Buffer::acquire(arguments[0], buffer_flags::kWritable);
  if (!buffer.ok()) {
    take_exception();
    return raise(type_error, {"argument must be read-write bytes-like object, not ",
                              arguments[0].is_none() ? "None" : type_name(arguments[0])});
  }
  const size_t offset = EML_TRY(place_in(layout, *buffer, EML_TRY(to_offset(arguments[1], &index_error)), true));
  return none_after(layout.pack((*buffer).data() + offset, arguments.values + 2));
}

Ref unpack(const StructLayout& layout, const Args& arguments) {
  const Buffer buffer = EML_TRY(Buffer::read(arguments[0]));
  if (buffer.size() != layout.size) return refuse({"unpack requires a buffer of ", layout.size, " bytes"});
  return layout.unpack(buffer.data());
}

Ref unpack_from(const StructLayout& layout, const Args& arguments) {
  const auto [source, offset] = EML_TRY(parse_arguments(arguments, {"unpack_from", 1}, {"buffer", "offset"}));
  const Buffer buffer = EML_TRY(Buffer::read(source));
  const int64_t wanted = offset.is_absent() ? 0 : EML_TRY(to_int64(offset));
  return layout.unpack(buffer.data() + EML_TRY(place_in(layout, buffer, wanted, false)));
}

struct Unpacker : Object {
  Ref layout;
  Buffer buffer;  // released once exhausted
  size_t offset = 0;

  size_t left() const {
    return buffer.owner().is_object() ? (buffer.size() - offset) / layout.as<StructLayout>()->size : 0;
  }
  void traverse(Visitor visitor) { buffer.traverse(visitor); }
};

Ref next_unpacked(Value self) {
  auto* unpacker = self.as<Unpacker>();
  if (!unpacker->buffer.owner().is_object() || unpacker->offset == unpacker->buffer.size()) {
    unpacker->buffer.release();
    return exhausted();
  }
  const auto* layout = unpacker->layout.as<StructLayout>();
  return layout->unpack(unpacker->buffer.data() + std::exchange(unpacker->offset, unpacker->offset + layout->size));
}

constexpr MethodDef kUnpackerMethods[] = {
    length_hint_method([](const Args& a) { return make_int(static_cast<int64_t>(a[0].as<Unpacker>()->left())); })};

constinit Type unpacker_type{
    iterator_spec<Unpacker>("_struct.unpack_iterator", next_unpacked, nullptr, table_of<kUnpackerMethods>)};

Ref iter_unpack(const StructLayout& layout, const Args& arguments) {
  if (layout.size == 0) return refuse({"cannot iteratively unpack with a struct of length 0"});
  Buffer buffer = EML_TRY(Buffer::read(arguments[0]));
  if (buffer.size() % layout.size != 0)
    return refuse({"iterative unpacking requires a buffer of a multiple of ", layout.size, " bytes"});
  auto* unpacker = allocate<Unpacker>(unpacker_type);
  unpacker->layout = &layout;
  unpacker->buffer = std::move(buffer);
  return Ref::adopt(unpacker);
}

Ref size_of(const StructLayout& layout, const Args& /*arguments*/) {
  return make_int(static_cast<int64_t>(layout.size));
}

using Operation = Ref (*)(const StructLayout& layout, const Args& arguments);

template <Operation Operate>
Ref as_method(const Args& arguments) {
  const Ref layout = EML_TRY(layout_of_struct(arguments[0]));
  return Operate(*layout.as<StructLayout>(), arguments.after_first());
}

template <Operation Operate>
Ref as_function(const Args& arguments) {
  if (arguments.count == 0) return raise(type_error, {"missing format argument"});
  const Ref layout = EML_TRY(layout_for_format(arguments[0]));
  return Operate(*layout.as<StructLayout>(), arguments.after_first());
}

Status initialize_struct(Value self, const Args& arguments) {
  self.as<Struct>()->layout =
      EML_TRY(compile_struct(EML_TRY(parse_arguments(arguments, {"Struct", 1}, {"format"}))[0]));
  return Ok{};
}

Ref format_of(Value self) { return EML_TRY(layout_of_struct(self)).as<StructLayout>()->format; }

Ref struct_repr(Value self) {
  return make_str(
      join_pieces({short_type_name(type_of(self)), "(", EML_TRY(repr_of(EML_TRY(format_of(self)))).as<Str>(), ")"}));
}

size_t struct_bytes(Value self) {
  const Ref& layout = self.as<Struct>()->layout;
  return sizeof(Struct) + (layout ? layout.as<StructLayout>()->fields.size() * sizeof(StructField) : 0);
}

constexpr MethodDef kMethods[] = {
    of_one("iter_unpack", as_method<iter_unpack>),
    {"pack", as_method<pack>, Convention::Positional, 0, kAnyNumber},
    {"pack_into", as_method<pack_into>, Convention::Positional, 0, kAnyNumber},
    of_one("unpack", as_method<unpack>),
    {"unpack_from", as_method<unpack_from>},
    sizeof_method<struct_bytes>(),
};
constexpr PropertyDef kProperties[] = {
    {"format", format_of},
    {"size", [](Value self) { return self.as<Struct>()->layout ? as_method<size_of>({&self, 1}) : make_int(-1); }},
};

extern constinit Type struct_type;
constinit Type struct_type{{
    .name = "_struct.Struct",
    .subclassable = true,
    .methods = table_of<kMethods>,
    .properties = table_of<kProperties>,
    .dispose = dispose_as<Struct>,
    .construct = construct_empty<Struct, &struct_type>,
    .initialize = initialize_struct,
    .repr = struct_repr,
    .has_weak_references = true,
}};

Ref clear_cache(const Args& /*arguments*/) {
  dict_clear(recent_layouts());
  return none();
}

constexpr MethodDef kFunctions[] = {
    {"_clearcache", clear_cache, Convention::NoArguments},
    of_one("calcsize", as_function<size_of>),
    of_two("iter_unpack", as_function<iter_unpack>),
    {"pack", as_function<pack>, Convention::Positional, 0, kAnyNumber},
    {"pack_into", as_function<pack_into>, Convention::Positional, 0, kAnyNumber},
    of_two("unpack", as_function<unpack>),
    {"unpack_from", as_function<unpack_from>},
};

Status populate(Module* module) {
  add_type_to_module(module, struct_type);
  add_to_module(module, "error", &struct_error());
  add_to_module(module, "__doc__", make_str("Converts between Python values and C structs held as bytes."));
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef struct_module{"_struct", kFunctions, populate};

}  // namespace eml::rt
