// The array module, and the methods of its type.
#include <algorithm>

#include "library/binary/array.h"
#include "library/library.h"
#include "runtime/bytes/buffer.h"
#include "runtime/containers/containers.h"
#include "runtime/containers/protocols.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

Array& receiver(const Args& arguments) { return *arguments[0].as<Array>(); }

// The position of the first equal item in [start, stop), or -1.
Result<int64_t> find(const Array& array, Value wanted, size_t start, size_t stop) {
  for (size_t i = start; i < std::min(stop, array.size()); ++i) {
    if (EML_TRY(is_same_number(EML_TRY(array.get(i)), wanted))) return static_cast<int64_t>(i);
  }
  return -1;
}

Ref count(const Args& arguments) {
  for (int64_t total = 0, position = 0;; ++total, ++position) {
    position = EML_TRY(find(receiver(arguments), arguments[1], position, SIZE_MAX));
    if (position < 0) return make_int(total);
  }
}

Ref index(const Args& arguments) {
  const Array& array = receiver(arguments);
  const int64_t start = EML_TRY(search_bound(arguments.optional(2), 0));
  const int64_t stop = EML_TRY(search_bound(arguments.optional(3), INT64_MAX));
  const int64_t position = EML_TRY(
      find(array, arguments[1], clamp_search_bound(start, array.size()), clamp_search_bound(stop, array.size())));
  return position >= 0 ? make_int(position) : raise(value_error, {"array.index(x): x not in array"});
}

Ref remove(const Args& arguments) {
  Array& array = receiver(arguments);
  const int64_t position = EML_TRY(find(array, arguments[1], 0, SIZE_MAX));
  if (position < 0) return raise(value_error, {"array.remove(x): x not in array"});
  return static_cast<size_t>(position) < array.size() ? none_after(array.make_room(position, 1, 0)) : none();
}

Ref insert(const Args& arguments) {
  const int64_t position = EML_TRY(to_int64(arguments[1]));
  return none_after(receiver(arguments).insert(clamp_search_bound(position, receiver(arguments).size()), arguments[2]));
}

Ref pop(const Args& arguments) {
  Array& array = receiver(arguments);
  const int64_t given = arguments.count == 1 ? -1 : EML_TRY(to_int64(arguments[1]));
  if (array.length == 0) return raise(index_error, {"pop from empty array"});
  const size_t position = given < 0 ? given + array.size() : given;
  if (position >= array.size()) return raise(index_error, {"pop index out of range"});
  Ref item = EML_TRY(array.get(position));
  EML_TRY(array.make_room(position, 1, 0));
  return item;
}

Ref clear(const Args& arguments) {
  Array& array = receiver(arguments);
  return array.length == 0 ? none() : none_after(array.make_room(0, array.size(), 0));
}

Ref byteswap(const Args& arguments) {
  const Array& array = receiver(arguments);
  for (size_t i = 0; i < array.size(); ++i) std::reverse(array.address(i), array.address(i + 1));
  return none();
}

Ref reverse(const Args& arguments) {
  std::reverse(receiver(arguments).start, receiver(arguments).start + receiver(arguments).length);
  return byteswap(arguments);
}

Ref buffer_info(const Args& arguments) {
  const Array& array = receiver(arguments);
  return make_pair(make_int(array.block != nullptr ? reinterpret_cast<intptr_t>(array.start) : 0),
                   make_int(static_cast<int64_t>(array.size())));
}

Ref frombytes(const Args& arguments) {
  const Buffer bytes = EML_TRY(Buffer::read(arguments[1]));
  if (bytes.view().item_size != 1) return raise(type_error, {"a bytes-like object is required"});
  return none_after(receiver(arguments).append_bytes(bytes.bytes()));
}

Ref fromfile(const Args& arguments) {
  Array& array = receiver(arguments);
  const int64_t wanted = EML_TRY(to_int64(arguments[2]));
  if (wanted < 0) return raise(value_error, {"negative count"});
  if (wanted > INT64_MAX / array.item.size) throw std::bad_alloc();
  const Ref bytes = EML_TRY(call_method(arguments[1], EML_NAME("read"), {make_int(wanted * array.item.size)}));
  if (!bytes->is<Bytes>()) return raise(type_error, {"read() didn't return bytes"});
  EML_TRY(array.append_bytes(bytes.as<Bytes>()->bytes()));
  return bytes.as<Bytes>()->length == wanted * array.item.size
             ? none()
             : raise(eof_error, {"read() didn't return enough bytes"});
}

Ref tofile(const Args& arguments) {
  constexpr size_t kBlock = size_t{64} * 1024;
  for (size_t done = 0; done < receiver(arguments).length; done += kBlock)
    EML_TRY(
        call_method(arguments[1], EML_NAME("write"), {make_bytes(receiver(arguments).bytes().substr(done, kBlock))}));
  return none();
}

// All of the items are added, or none.
Ref fromlist(const Args& arguments) {
  if (!arguments[1].is<List>()) return raise(type_error, {"arg must be list"});
  const auto* list = arguments[1].as<List>();
  const Ref added = make_array(&array_type, receiver(arguments).code);
  for (size_t i = 0, size = list->size; i < size; ++i) {
    EML_TRY(added.as<Array>()->insert(i, Ref(list->items[i])));
    if (list->size != size) return raise(runtime_error, {"list changed size during iteration"});
  }
  return none_after(receiver(arguments).append_bytes(added.as<Array>()->bytes()));
}

Status check_holds_text(const Array& array, std::string_view method) {
  if (array.holds_text()) return Ok{};
  return raise(value_error, {method, "() may only be called on unicode type arrays ('u' or 'w')"});
}

Ref fromunicode(const Args& arguments) {
  if (!arguments[1].is<Str>()) return raise_bad_argument("fromunicode", "argument", "str", arguments[1]);
  EML_TRY(check_holds_text(receiver(arguments), "fromunicode"));
  return none_after(receiver(arguments).append_text(arguments[1].as<Str>()));
}

Ref tounicode(const Args& arguments) {
  EML_TRY(check_holds_text(receiver(arguments), "tounicode"));
  return receiver(arguments).to_text();
}

Ref copy(const Args& arguments) { return array_type.spec.repeat(arguments[0], 1); }

// A pickle names the items' layout by a number: 0 and 1 for bytes, then four for each of 2, 4 and 8-byte ints, then
// two each for floats, doubles, UTF-16 and UTF-32. Of each pair, the second is big-endian.
constexpr int64_t kFirstFloatFormat = 14;
constexpr int64_t kFirstTextFormat = 18;
constexpr int64_t kLastFormat = 21;

int64_t machine_format_of(const Array& array) {
  const int64_t is_signed = array.item.kind == PackedKind::Signed ? 1 : 0;
  if (array.holds_text()) return kFirstTextFormat + 2;
  if (array.item.kind == PackedKind::Float) return kFirstFloatFormat + (array.item.size == 8 ? 2 : 0);
  return array.item.size == 1 ? is_signed : int64_t{4} * std::countr_zero(array.item.size) - 2 + 2 * is_signed;
}

PackedType type_of_machine_format(int64_t format) {
  if (format < 2) return {format == 1 ? PackedKind::Signed : PackedKind::Unsigned, 1};
  const bool is_swapped = format % 2 != 0;
  if (format >= kFirstFloatFormat)
    return {PackedKind::Float, static_cast<uint8_t>(format < kFirstFloatFormat + 2 ? 4 : 8), is_swapped};
  return {(format & 2) == 0 ? PackedKind::Signed : PackedKind::Unsigned, static_cast<uint8_t>(2 << (format - 2) / 4),
          is_swapped};
}

Ref reduce_ex(const Args& arguments) {
  const Array& array = receiver(arguments);
  if (!is_int(arguments[1])) return raise(type_error, {"__reduce_ex__ argument should be an integer"});
  Ref attributes = EML_TRY(find_attribute(&array, EML_NAME("__dict__")));
  if (attributes->is_exhausted()) attributes = none();
  const Ref code = make_character(array.code);
  if (EML_TRY(to_int64(arguments[1])) < 3)
    return make_tuple({array.type, make_pair(code, EML_TRY(array.to_list())), attributes});
  const Ref parts = make_tuple({array.type, code, Value::small(machine_format_of(array)), make_bytes(array.bytes())});
  return make_tuple({EML_TRY(import_attribute("array", "_array_reconstructor")), parts, attributes});
}

// Fills an array from another machine's bytes. Ints get a type code of their own size.
Ref convert_items(Type* type, char code, int64_t format, Value bytes) {
  if (format >= kFirstTextFormat) {
    constexpr const char* kEncodings[] = {"utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"};
    const Ref text =
        EML_TRY(call(&str_type, {bytes, intern(kEncodings[format - kFirstTextFormat]), intern("surrogatepass")}));
    return array_type.spec.construct(type, Args{std::array<Value, 2>{narrow_character(code), text}.data(), 2});
  }
  const PackedType item = type_of_machine_format(format);
  const std::string_view data = bytes.as<Bytes>()->bytes();
  if (data.size() % item.size != 0) return raise(value_error, {"string length is not a multiple of itemsize"});
  if (item.is_int()) code = (item.kind == PackedKind::Signed ? "bhiq" : "BHIQ")[std::countr_zero(item.size)];
  Ref result = make_array(type, code);
  for (size_t offset = 0; offset < data.size(); offset += item.size)
    EML_TRY(result.as<Array>()->insert(SIZE_MAX, unpack_number(data.data() + offset, item)));
  return result;
}

Ref reconstruct(const Args& arguments) {
  const char32_t code = EML_TRY(to_type_code(arguments[1], "_array_reconstructor", "argument 2"));
  const int64_t format = EML_TRY(to_int64(arguments[2]));
  if (!arguments[0].is<Type>())
    return raise(type_error, {"first argument must be a type object, not ", type_name(arguments[0])});
  auto* type = arguments[0].as<Type>();
  if (!is_subtype(type, &array_type)) return raise(type_error, {type->spec.name, " is not a subtype of array.array"});
  if (code >= 128 || kArrayCodes.find(static_cast<char>(code)) == std::string_view::npos)
    return raise(value_error, {"second argument must be a valid type code"});
  if (format < 0 || format > kLastFormat)
    return raise(value_error, {"third argument must be a valid machine format code."});
  if (!arguments[3].is<Bytes>())
    return raise(type_error, {"fourth argument should be bytes, not ", type_name(arguments[3])});
  Ref result = make_array(type, static_cast<char>(code));
  if (format != machine_format_of(*result.as<Array>()))
    return convert_items(type, static_cast<char>(code), format, arguments[3]);
  EML_TRY(result.as<Array>()->append_bytes(arguments[3].as<Bytes>()->bytes()));
  return result;
}

size_t array_bytes(Value self) { return sizeof(Array) + self.as<Array>()->capacity; }

constexpr MethodDef kMethods[] = {
    of_one("append", [](const Args& a) { return none_after(receiver(a).insert(SIZE_MAX, a[1])); }),
    {"buffer_info", buffer_info, Convention::NoArguments},
    {"byteswap", byteswap, Convention::NoArguments},
    {"clear", clear, Convention::NoArguments},
    of_one("count", count),
    of_one("extend", [](const Args& a) { return none_after(receiver(a).extend(a[1])); }),
    of_one("frombytes", frombytes),
    of_two("fromfile", fromfile),
    of_one("fromlist", fromlist),
    of_one("fromunicode", fromunicode),
    {"index", index, Convention::Positional, 1, 3},
    of_two("insert", insert),
    {"pop", pop, Convention::Positional, 0, 1},
    of_one("remove", remove),
    {"reverse", reverse, Convention::NoArguments},
    {"tobytes", [](const Args& a) { return make_bytes(receiver(a).bytes()); }, Convention::NoArguments},
    of_one("tofile", tofile),
    {"tolist", [](const Args& a) { return receiver(a).to_list(); }, Convention::NoArguments},
    {"tounicode", tounicode, Convention::NoArguments},
    {"__copy__", copy, Convention::NoArguments},
    of_one("__deepcopy__", copy),
    of_one("__reduce_ex__", reduce_ex),
    sizeof_method<array_bytes>(),
    kBufferMethod,
    kReleaseBufferMethod,
    kClassGetItem,
};

constexpr MethodDef kFunctions[] = {{"_array_reconstructor", reconstruct, Convention::Positional, 4, 4}};

Status populate(Module* module) {
  add_type_to_module(module, array_type);
  add_to_module(module, "ArrayType", &array_type);
  add_to_module(module, "typecodes", make_str(kArrayCodes));
  const Ref base = import_attribute("_collections_abc", "MutableSequence");
  // A build without CPython's library has no abstract classes.
  if (!base) return catch_exception(import_error) ? Status(Ok{}) : Failure{};
  EML_TRY(call_method(base, EML_NAME("register"), {&array_type}));
  return Ok{};
}

}  // namespace

std::span<const MethodDef> array_methods() { return kMethods; }

extern constinit const ModuleDef array_module{"array", kFunctions, populate};

}  // namespace eml::rt
