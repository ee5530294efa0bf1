#include "library/binary/struct_layout.h"

#include <algorithm>

#include "runtime/containers/containers.h"
#include "runtime/core/prelude.h"
#include "runtime/strings/text.h"

namespace eml::rt {
namespace {

constinit Type layout_type{{.name = "_struct.layout", .dispose = dispose_as<StructLayout>}};

Failure refuse(std::initializer_list<Piece> message) { return raise(struct_error(), message); }
bool is_text_code(char code) { return code == 's' || code == 'p'; }
bool is_digit(char code) { return code >= '0' && code <= '9'; }

Result<PackedType> type_for(char code, char order) {
  if (code == 'x' || is_text_code(code)) return PackedType{};
  std::optional<PackedType> type = native_packed_type(code);
  const bool is_native = order == '@';
  if (!type || (!is_native && (code == 'n' || code == 'N' || code == 'P')))
    return refuse({"bad char in struct format"});
  if (!is_native && (code == 'l' || code == 'L')) type->size = 4;
  type->is_swapped = order == '>' || order == '!';
  return *type;
}

Status read_fields(StructLayout* layout, std::string_view format) {
  char order = '@';
  if (!format.empty() && std::string_view("@=<>!").find(format[0]) != std::string_view::npos) {
    order = format[0];
    format.remove_prefix(1);
  }
  int64_t size = 0;
  for (size_t i = 0; i < format.size(); ++i) {
    if (is_ascii_space(static_cast<uint8_t>(format[i]))) continue;
    bool overflows = false;
    int64_t count = is_digit(format[i]) ? 0 : 1;
    for (; i < format.size() && is_digit(format[i]); ++i)
      overflows |= __builtin_mul_overflow(count, 10, &count) || __builtin_add_overflow(count, format[i] - '0', &count);
    if (overflows) return refuse({"total struct size too long"});
    if (i == format.size()) return refuse({"repeat count given without format specifier"});
    const char code = format[i];
    const PackedType type = EML_TRY(type_for(code, order));
    const int64_t alignment = order != '@' ? 1 : type.kind == PackedKind::Complex ? type.size / 2 : type.size;
    int64_t offset = 0;
    int64_t bytes = 0;
    if (__builtin_add_overflow(size, -size & (alignment - 1), &offset) ||
        __builtin_mul_overflow(count, type.size, &bytes) || __builtin_add_overflow(offset, bytes, &size)) {
      return refuse({"total struct size too long"});
    }
    if (code == 'x' || (count == 0 && !is_text_code(code))) continue;
    layout->fields.push_back({code, order == '@', type, static_cast<size_t>(offset), static_cast<size_t>(count)});
    layout->value_count += is_text_code(code) ? 1 : count;
  }
  layout->size = size;
  return Ok{};
}

Status pack_text(char* data, const StructField& field, Value value) {
  if (!is_bytes_like(value))
    return refuse({"argument for '", std::string_view(&field.code, 1), "' must be a bytes object"});
  const std::string_view bytes = Text(value).bytes();
  const size_t prefix = field.code == 'p' ? 1 : 0;
  if (field.count < prefix) return Ok{};
  const size_t size = std::min(bytes.size(), field.count - prefix);
  if (size != 0) std::memmove(data + prefix, bytes.data(), size);
  if (prefix != 0) *data = static_cast<char>(std::min<size_t>(size, 255));
  return Ok{};
}

Status pack_integer(char* data, const StructField& field, Value value) {
  if (!value.is_small() && !has_index(value)) return refuse({"required argument is not an integer"});
  const Ref number = value.is_small() ? Ref(value) : EML_TRY(to_index(value));
  if (pack_int(data, number, field.type) == Fit::Fits) return Ok{};
  if (field.code == 'P') {
    return pack_int(data, number, {PackedKind::Signed, 8}) == Fit::Fits ? Status(Ok{})
                                                                        : refuse({"int too large to convert"});
  }
  return refuse({"'", std::string_view(&field.code, 1), "' format requires ", field.type.least(),
                 " <= number <= ", std::to_string(field.type.most())});
}

Status pack_real(char* data, const StructField& field, PackedType type, double number) {
  if (field.is_native && field.code == 'F') {
    cast_float(data, number, type);
  } else if (!pack_float(data, number, type)) {
    return raise(overflow_error, {"float too large to pack with ", type.size == 2 ? "e" : "f", " format"});
  }
  return Ok{};
}

Status pack_complex(char* data, const StructField& field, Value value) {
  const Ref number = value.is<Str>() ? Ref() : call(&complex_type, {value});
  if (!number) {
    take_exception();
    return refuse({"required argument is not a complex"});
  }
  const PackedType part{PackedKind::Float, static_cast<uint8_t>(field.type.size / 2), field.type.is_swapped};
  EML_TRY(pack_real(data, field, part, number.as<Complex>()->real));
  return pack_real(data + part.size, field, part, number.as<Complex>()->imaginary);
}

Status pack_value(char* data, const StructField& field, Value value) {
  switch (field.type.kind) {
    case PackedKind::Signed:
    case PackedKind::Unsigned: return pack_integer(data, field, value);
    case PackedKind::Complex: return pack_complex(data, field, value);
    case PackedKind::Float: {
      Result<double> number = to_double(value);
      if (number.ok()) return pack_real(data, field, field.type, *number);
      take_exception();
      return refuse({"required argument is not a float"});
    }
    case PackedKind::Bool: *data = EML_TRY(is_truthy(value)) ? 1 : 0; break;
    case PackedKind::Byte:
      if (!value.is<Bytes>() || value.as<Bytes>()->length != 1)
        return refuse({"char format requires a bytes object of length 1"});
      *data = value.as<Bytes>()->bytes()[0];
  }
  return Ok{};
}

Ref unpack_text(const char* data, const StructField& field) {
  if (field.code == 's' || field.count == 0) return make_bytes({data, field.count});
  return make_bytes({data + 1, std::min<size_t>(static_cast<uint8_t>(*data), field.count - 1)});
}

}  // namespace

Type& struct_error() {
  static Type* const type = make_error_class("struct", "error", {&exception_type});
  return *type;
}

Ref compile_struct(Value format) {
  if (!format.is<Str>() && !format.is<Bytes>())
    return raise(type_error, {"Struct() argument 1 must be a str or bytes object, not ", type_name(format)});
  const bool is_foreign = format.is<Str>() && !format.as<Str>()->is_ascii();
  if (is_foreign) EML_TRY(call_method(exact_str(format.as<Str>()), EML_NAME("encode"), {EML_NAME("ascii")}));
  const std::string_view text = Text(format).bytes();
  if (text.find('\0') != std::string_view::npos) return refuse({"embedded null character"});
  Ref layout = Ref::adopt(allocate<StructLayout>(layout_type));
  EML_TRY(read_fields(layout.as<StructLayout>(), text));
  layout.as<StructLayout>()->format = make_str(text);
  return layout;
}

Status StructLayout::pack(char* data, const Value* values) const {
  std::fill_n(data, size, 0);
  for (const StructField& field : fields) {
    if (is_text_code(field.code)) {
      EML_TRY(pack_text(data + field.offset, field, *values++));
      continue;
    }
    for (size_t i = 0; i < field.count; ++i)
      EML_TRY(pack_value(data + field.offset + i * field.type.size, field, *values++));
  }
  return Ok{};
}

Ref StructLayout::unpack(const char* data) const {
  if (value_count == 0) return make_tuple({});
  Ref result = make_blank_tuple(value_count);
  Value* next = result.as<Tuple>()->items();
  for (const StructField& field : fields) {
    if (is_text_code(field.code)) {
      *next++ = unpack_text(data + field.offset, field).take();
      continue;
    }
    for (size_t i = 0; i < field.count; ++i)
      *next++ = unpack_number(data + field.offset + i * field.type.size, field.type).take();
  }
  return result;
}

}  // namespace eml::rt
