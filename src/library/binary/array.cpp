// An array's items and operators. Its methods are in array_module.cpp.
#include "library/binary/array.h"

#include <algorithm>

#include "runtime/bytes/buffer.h"
#include "runtime/containers/containers.h"
#include "runtime/containers/iterators.h"
#include "runtime/containers/protocols.h"
#include "runtime/core/prelude.h"
#include "runtime/strings/text.h"
#include "runtime/strings/unicode.h"

namespace eml::rt {
namespace {

// One item's bytes. Converting a value may run code that changes the array, so it is done before anything else.
struct Item {
  char bytes[8];
};

Array& array_of(Value self) { return *self.as<Array>(); }
bool is_array(Value value) { return is_instance(value, array_type); }

Failure raise_out_of_range(char code, Fit fit, Value number) {
  const bool is_low = fit == Fit::TooLow;
  // CPython converts to a C long first, so a number beyond that gets the message of 'l' or 'L'.
  Item word{};
  if (code == 'I' && pack_int(word.bytes, number, {PackedKind::Unsigned, 8}) != Fit::Fits) code = 'L';
  const bool goes_through_long = std::string_view("bBhHi").find(code) != std::string_view::npos;
  if (goes_through_long && pack_int(word.bytes, number, {PackedKind::Signed, 8}) != Fit::Fits) code = 'l';
  if (code == 'l') return raise(overflow_error, {"Python int too large to convert to C long"});
  if (code == 'q' || (code == 'Q' && !is_low)) return raise(overflow_error, {"int too big to convert"});
  if (code == 'Q') return raise(overflow_error, {"can't convert negative int to unsigned"});
  if (code == 'L' && !is_low) return raise(overflow_error, {"Python int too large to convert to C unsigned long"});
  if ((code == 'L' || code == 'I') && is_low)
    return raise(overflow_error, {"can't convert negative value to unsigned int"});
  constexpr std::string_view kNames[] = {"signed char",    "unsigned byte integer", "signed short integer",
                                         "unsigned short", "signed integer",        "unsigned int"};
  return raise(overflow_error, {kNames[std::string_view("bBhHiI").find(code)],
                                is_low ? " is less than minimum" : " is greater than maximum"});
}

Result<Item> to_item(const Array& array, Value value) {
  Item item{};
  if (array.item.kind == PackedKind::Float) {
    cast_float(item.bytes, value.is_immediate_float() ? value.as_immediate_float() : EML_TRY(to_double(value)),
               array.item);
  } else if (!array.holds_text()) {
    const Ref number = value.is_small() ? Ref(value) : EML_TRY(to_index(value));
    const Fit fit = pack_int(item.bytes, number, array.item);
    if (fit != Fit::Fits) return raise_out_of_range(array.code, fit, number);
  } else if (!value.is<Str>()) {
    return raise(type_error, {"array item must be a unicode character, not ", qualified_type_name(value)});
  } else if (value.as<Str>()->length != 1) {
    return raise(type_error,
                 {"array item must be a unicode character, not a string of length ", value.as<Str>()->length});
  } else {
    pack_int(item.bytes, Value::small(value.as<Str>()->at(0)), array.item);
  }
  return item;
}

void copy_item(char* to, const char* from, size_t size) {
  // Constant sizes make single moves.
  switch (size) {
    case 1: *to = *from; break;
    case 2: std::memmove(to, from, 2); break;
    case 4: std::memmove(to, from, 4); break;
    default: std::memmove(to, from, 8);
  }
}

Status fill_new(Array& array, Value source) {
  if (is_bytes_like(source)) return array.append_bytes(Text(source).bytes());
  const bool is_text = source.is<Str>() || (is_array(source) && array_of(source).holds_text());
  if (is_text && !array.holds_text()) {
    return raise(type_error, {"cannot use a ", source.is<Str>() ? "str" : "unicode array",
                              " to initialize an array with typecode '", std::string_view(&array.code, 1), "'"});
  }
  if (source.is<Str>()) return array.append_text(source.as<Str>());
  return array.extend(is_array(source) && array_of(source).code != array.code ? EML_TRY(iterate(source)) : Ref(source));
}

Ref construct_array(Type* type, const Args& arguments) {
  if (type->spec.initialize == nullptr) EML_TRY(reject_keywords(arguments, "array.array"));
  EML_TRY(check_count_given(arguments, "array", 1, 2));
  const char32_t code = EML_TRY(to_type_code(arguments[0], "array", "argument 1"));
  if (code == 'u')
    EML_TRY(warn("DeprecationWarning", {"The 'u' type code is deprecated and will be removed in Python 3.16"}));
  if (code >= 128 || kArrayCodes.find(static_cast<char>(code)) == std::string_view::npos)
    return raise(value_error, {"bad typecode (must be b, B, u, w, h, H, i, I, l, L, q, Q, f or d)"});
  Ref result = make_array(type, static_cast<char>(code));
  if (arguments.count == 2) EML_TRY(fill_new(array_of(result), arguments[1]));
  return result;
}

Ref array_repr(Value self) {
  const Array& array = array_of(self);
  std::string text = join_pieces({short_type_name(type_of(self)), "('", std::string_view(&array.code, 1), "'"});
  if (array.length != 0)
    EML_TRY(append_repr(text += ", ", EML_TRY(array.holds_text() ? array.to_text() : array.to_list())));
  return make_str(text += ')');
}

Ref compare_arrays(CompareOp op, Value self, Value other) {
  if (!is_array(other)) return not_implemented();
  const Array& left = array_of(self);
  const Array& right = array_of(other);
  if (is_equality(op) && left.size() != right.size()) return make_bool(op == CompareOp::NotEqual);
  size_t index = 0;
  if (left.code == right.code && left.item.is_int()) {
    if (is_equality(op)) return make_bool((left.bytes() == right.bytes()) == (op == CompareOp::Equal));
    const char* end = left.start + std::min(left.length, right.length);
    index = (std::mismatch<const char*>(left.start, end, right.start).first - left.start) / left.item.size;
  }
  for (; index < left.size() && index < right.size(); ++index) {
    const Ref ours = EML_TRY(left.get(index));
    const Ref theirs = EML_TRY(right.get(index));
    if (!EML_TRY(compare_truth(CompareOp::Equal, ours, theirs))) return compare(op, ours, theirs);
  }
  return make_bool(ordering_satisfies(op, static_cast<int64_t>(left.size() - right.size())));
}

Failure raise_other_kind() { return raise(type_error, {"bad argument type for built-in operation"}); }

Ref copy_of(const Array& array) {
  Ref result = make_array(&array_type, array.code);
  EML_TRY(array_of(result).append_bytes(array.bytes()));
  return result;
}

Ref concatenate_arrays(Value self, Value other) {
  if (!is_array(other)) return raise(type_error, {"can only append array (not \"", type_name(other), "\") to array"});
  if (array_of(self).code != array_of(other).code) return raise_other_kind();
  Ref result = EML_TRY(copy_of(array_of(self)));
  EML_TRY(array_of(result).append_bytes(array_of(other).bytes()));
  return result;
}

Ref repeat_in_place(Value self, int64_t times) {
  if (times != 1) EML_TRY(array_of(self).make_room(0, 0, 0));
  EML_TRY(array_of(self).repeat(times));
  return self;
}

Ref array_in_place(BinaryOp op, Value self, Value other) {
  if (op == BinaryOp::Multiply) return repeat_in_place(self, EML_TRY(to_offset(other, &overflow_error)));
  if (!is_array(other)) return raise(type_error, {"can only extend array with array (not \"", type_name(other), "\")"});
  EML_TRY(array_of(self).extend(other));
  return self;
}

// It may be out of range.
Result<size_t> to_position_in(const Array& array, Value key) {
  if (!key.is_small() && !has_index(key)) return raise(type_error, {"array indices must be integers"});
  const int64_t index = key.is_small() ? key.as_small() : EML_TRY(to_offset(key, &index_error));
  return index < 0 ? index + array.size() : index;
}

Ref array_get_item(Value self, Value key) {
  const Array& array = array_of(self);
  if (!key.is<Slice>()) {
    const size_t index = EML_TRY(to_position_in(array, key));
    return index < array.size() ? array.get(index) : raise(index_error, {"array index out of range"});
  }
  SliceBounds bounds = EML_TRY(unpack_slice(key.as<Slice>()));
  clamp_slice(bounds, static_cast<int64_t>(array.size()));
  Ref result = make_array(&array_type, array.code);
  Array& part = array_of(result);
  EML_TRY(part.make_room(0, 0, bounds.count));
  if (bounds.step == 1) std::copy_n(array.address(bounds.start), part.length, part.start);
  for (int64_t i = 0; bounds.step != 1 && i < bounds.count; ++i)
    copy_item(part.address(i), array.address(bounds.start + i * bounds.step), array.item.size);
  return result;
}

Status assign_slice(Array& array, const Slice* slice, Value value) {
  SliceBounds bounds = EML_TRY(unpack_slice(slice));
  clamp_slice(bounds, static_cast<int64_t>(array.size()));
  if (!value.is_absent() && !is_array(value))
    return raise(type_error, {"can only assign array (not \"", type_name(value), "\") to array slice"});
  if (!value.is_absent() && array_of(value).code != array.code) return raise_other_kind();
  const Ref source = value == Value(&array) ? EML_TRY(copy_of(array)) : Ref(value);
  const size_t count = source ? array_of(source).size() : 0;
  if (bounds.step == 1) {
    EML_TRY(array.make_room(bounds.start, bounds.count, count));
    if (count != 0) std::copy_n(array_of(source).start, array_of(source).length, array.address(bounds.start));
  } else if (count == 0) {
    EML_TRY(array.make_room(0, 0, 0));
    return array.erase_strided(bounds, array.item.size);
  } else if (count != static_cast<size_t>(bounds.count)) {
    return raise(value_error, {"attempt to assign array of size ", count, " to extended slice of size ", bounds.count});
  } else {
    for (int64_t i = 0; i < bounds.count; ++i)
      copy_item(array.address(bounds.start + i * bounds.step), array_of(source).address(i), array.item.size);
  }
  return Ok{};
}

Status array_set_item(Value self, Value key, Value value) {
  Array& array = array_of(self);
  if (key.is<Slice>()) return assign_slice(array, key.as<Slice>(), value);
  const size_t index = EML_TRY(to_position_in(array, key));
  const Item item = index < array.size() && !value.is_absent() ? EML_TRY(to_item(array, value)) : Item{};
  if (index >= array.size()) return raise(index_error, {"array assignment index out of range"});
  if (value.is_absent()) return array.make_room(index, 1, 0);
  copy_item(array.address(index), item.bytes, array.item.size);
  return Ok{};
}

Result<bool> array_contains(Value self, Value item) {
  for (size_t i = 0; i < array_of(self).size(); ++i) {
    if (EML_TRY(is_same_number(EML_TRY(array_of(self).get(i)), item))) return true;
  }
  return false;
}

Ref next_in_array(Value self) {
  auto* iterator = self.as<SequenceIterator>();
  if (!iterator->sequence->is_object()) return exhausted();
  const Array& array = array_of(iterator->sequence);
  if (static_cast<size_t>(iterator->index) < array.size()) return array.get(iterator->index++);
  iterator->sequence = Ref();
  return exhausted();
}

Ref reduce_array_iterator(const Args& arguments) {
  const auto* iterator = arguments[0].as<SequenceIterator>();
  return iterator->sequence ? reduce_iterator(iterator->sequence, make_int(iterator->index))
                            : reduce_iterator(make_tuple({}));
}

Ref set_position(const Args& arguments) {
  auto* iterator = arguments[0].as<SequenceIterator>();
  const int64_t position = EML_TRY(to_position(arguments[1]));
  if (iterator->sequence)
    iterator->index = std::clamp<int64_t>(position, 0, static_cast<int64_t>(array_of(iterator->sequence).size()));
  return none();
}

constexpr MethodDef kIteratorMethods[] = {reduce_method(reduce_array_iterator), setstate_method(set_position)};

constinit Type array_iterator_type{
    iterator_spec<SequenceIterator>("array.arrayiterator", next_in_array, nullptr, table_of<kIteratorMethods>)};

Status export_array(Value self, BufferView& view, int /*flags*/) {
  Array& array = array_of(self);
  view = {.data = array.start,
          .length = array.length,
          .item_size = array.item.size,
          .format = kArrayCodes.substr(kArrayCodes.find(array.holds_text() ? 'w' : array.code), 1),
          .is_read_only = false};
  ++array.exports;
  return Ok{};
}

constexpr PropertyDef kProperties[] = {
    {"itemsize", [](Value self) { return make_int(array_of(self).item.size); }},
    {"typecode", [](Value self) { return make_character(array_of(self).code); }},
};

}  // namespace

Ref make_array(Type* type, char code) {
  auto* array = allocate_as<Array>(array_type, type);
  array->code = code;
  array->item = native_packed_type(code).value_or(PackedType{PackedKind::Unsigned, sizeof(char32_t)});
  return Ref::adopt(array);
}

Result<char32_t> to_type_code(Value code, std::string_view function, std::string_view argument) {
  if (!code.is<Str>()) return raise_bad_argument(function, argument, "a unicode character", code);
  if (code.as<Str>()->length == 1) return code.as<Str>()->at(0);
  return raise(type_error, {function, "() ", argument, " must be a unicode character, not a string of length ",
                            code.as<Str>()->length});
}

Result<bool> is_same_number(Value item, Value wanted) {
  // Every item read is a new object, so a NaN is never found.
  return item.is_small() && wanted.is_small() ? item == wanted : compare_truth(CompareOp::Equal, item, wanted);
}

Ref Array::get(size_t index) const {
  Ref number = unpack_number(address(index), item);
  if (!holds_text()) return number;
  if (number->as_small() <= unicode::kLastCodePoint) return make_character(static_cast<char32_t>(number->as_small()));
  const Ref digits = EML_TRY(format_value(number, EML_NAME("x")));
  return raise(value_error, {"character U+", digits.as<Str>(), " is not in range [U+0000; U+10ffff]"});
}

Status Array::make_room(size_t index, size_t count, size_t wanted) {
  if (exports != 0 && (count != wanted || wanted == 0))
    return raise(*find_exception_type("BufferError"), {"cannot resize an array that is exporting buffers"});
  return splice(index * item.size, count * item.size, wanted * item.size);
}

Status Array::append_bytes(std::string_view bytes) {
  if (bytes.size() % item.size != 0) return raise(value_error, {"bytes length not a multiple of item size"});
  if (!bytes.empty()) EML_TRY(make_room(0, 0, 0));
  return append(bytes);
}

Status Array::insert(size_t index, Value value) {
  const Item converted = EML_TRY(to_item(*this, value));
  index = std::min(index, size());
  EML_TRY(make_room(index, 0, 1));
  copy_item(address(index), converted.bytes, item.size);
  return Ok{};
}

Status Array::extend(Value iterable) {
  if (!is_array(iterable)) return for_each_item(iterable, [&](const Ref& value) { return insert(SIZE_MAX, value); });
  if (array_of(iterable).code != code) return raise(type_error, {"can only extend with array of same kind"});
  return append_bytes(array_of(iterable).bytes());
}

Status Array::append_text(const Str* text) {
  const size_t first = size();
  if (text->length != 0) EML_TRY(make_room(first, 0, text->length));
  for (size_t i = 0; i < text->length; ++i) {
    const char32_t character = text->at(i);
    std::memcpy(address(first + i), &character, sizeof character);
  }
  return Ok{};
}

Ref Array::to_list() const {
  Ref list = make_list();
  list_reserve(list.as<List>(), size());
  for (size_t i = 0; i < size(); ++i) list_append(list.as<List>(), EML_TRY(get(i)));
  return list;
}

Ref Array::to_text() const {
  std::u32string codes(size(), 0);
  std::copy_n(start, length, reinterpret_cast<char*>(codes.data()));
  for (size_t i = 0; i < codes.size(); ++i) {
    if (codes[i] > unicode::kLastCodePoint) return get(i);  // which fails
  }
  return make_str_from_code_points(codes);
}

constinit Type array_type{{
    .name = "array.array",
    .subclassable = true,
    .methods = array_methods,
    .properties = table_of<kProperties>,
    .dispose = dispose_as<Array>,
    .construct = construct_array,
    .repr = array_repr,
    .hash = hash_unhashable,
    .compare = compare_arrays,
    .in_place = array_in_place,
    .in_place_ops = op_mask(BinaryOp::Add, BinaryOp::Multiply),
    .concatenate = concatenate_arrays,
    .repeat = [](Value self, int64_t times) -> Ref { return repeat_in_place(EML_TRY(copy_of(array_of(self))), times); },
    .length = [](Value self) -> Result<int64_t> { return static_cast<int64_t>(array_of(self).size()); },
    .get_item = array_get_item,
    .set_item = array_set_item,
    .contains = array_contains,
    .iterate = [](Value self) { return make_sequence_iterator(array_iterator_type, self); },
    .export_buffer = export_array,
    .release_buffer = [](Value self, BufferView& /*view*/) { --array_of(self).exports; },
    .has_weak_references = true,
    .collection = Collection::Sequence,
}};

}  // namespace eml::rt
