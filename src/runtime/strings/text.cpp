#include "runtime/strings/text.h"
#include "runtime/containers/iterators.h"

#include <algorithm>

#include "runtime/containers/protocols.h"
#include "runtime/containers/sequences.h"
#include "runtime/core/errors.h"
#include "runtime/core/native.h"
#include "runtime/numbers/big_int.h"
#include "runtime/strings/units.h"

namespace eml::rt {
namespace {

Ref item_at(const Text& text, size_t index) {
  return text.is_str() ? make_character(text[index]) : make_int(text[index]);
}

Ref next_in_text(Value self) {
  auto* iterator = self.as<SequenceIterator>();
  if (!iterator->sequence) return exhausted();
  if (const Str* string = iterator->sequence.as<Str>(); string->kind == Kind::Str && iterator->index < string->length) {
    const char32_t code = string->at(iterator->index++);
    return code < 256 ? narrow_character(code) : make_character(code);
  }
  const Text text(iterator->sequence.get());
  if (std::cmp_less(iterator->index, text.length())) return item_at(text, iterator->index++);
  iterator->sequence = Ref();
  return exhausted();
}

int64_t text_length_of(const SequenceIterator* iterator) {
  return iterator->sequence ? static_cast<int64_t>(Text(iterator->sequence.get()).length()) : 0;
}

Ref iterator_length_hint(const Args& arguments) {
  const auto* iterator = arguments[0].as<SequenceIterator>();
  return make_int(std::max<int64_t>(text_length_of(iterator) - iterator->index, 0));
}

Ref reduce_text_iterator(const Args& arguments) {
  const auto* iterator = arguments[0].as<SequenceIterator>();
  if (iterator->sequence) return reduce_iterator(iterator->sequence, make_int(iterator->index));
  return reduce_iterator(iterator->type->spec.name.starts_with("str") ? empty_str()
                                                                      : make_tuple(std::span<const Value>()));
}

Ref set_iterator_state(const Args& arguments) {
  const int64_t position = std::max<int64_t>(EML_TRY(to_position(arguments[1])), 0);
  auto* iterator = arguments[0].as<SequenceIterator>();
  if (iterator->sequence) iterator->index = std::min(position, text_length_of(iterator));
  return none();
}

constexpr MethodDef kIteratorMethods[] = {length_hint_method(iterator_length_hint), reduce_method(reduce_text_iterator),
                                          setstate_method(set_iterator_state)};

constexpr TypeSpec text_iterator_spec(std::string_view name) {
  return iterator_spec<SequenceIterator>(name, next_in_text, nullptr, table_of<kIteratorMethods>);
}

constinit Type str_iterator_type{text_iterator_spec("str_iterator")};
constinit Type bytearray_iterator_type{text_iterator_spec("bytearray_iterator")};

template <class Unit>
void gather(Unit* __restrict to, const Unit* __restrict from, int64_t step, size_t count) {
  size_t done = 0;
  for (; sizeof(Unit) == 1 && step == -1 && done + 8 <= count; done += 8) {
    uint64_t word = 0;
    std::memcpy(&word, from - done - 7, 8);
    word = __builtin_bswap64(word);
    std::memcpy(to + done, &word, 8);
  }
  for (; done < count; ++done) to[done] = from[static_cast<int64_t>(done) * step];
}

Ref slice_of(Value self, const Slice* slice) {
  SliceBounds bounds = EML_TRY(unpack_slice(slice));
  const Text text(self);
  clamp_slice(bounds, static_cast<int64_t>(text.length()));
  if (bounds.count <= 0) return text.slice(0, 0);
  if (bounds.step == 1 || bounds.count == 1) return text.slice(bounds.start, bounds.start + bounds.count);
  Blank blank = make_blank(text.flavor(), bounds.count, text.width());
  const bool fits = visit_units(&text, [&]<class Unit>(const Unit* units) {
    auto* taken = reinterpret_cast<Unit*>(blank.data);
    gather(taken, units + bounds.start, bounds.step, bounds.count);
    return !text.is_str() || text.is_ascii() || Str::width_for(width_bits(taken, bounds.count)) == text.width();
  });
  if (fits) return std::move(blank.object);
  StrBuilder narrower;
  narrower.append(blank.object.as<Str>());
  return narrower.finish();
}

void fill_with_copies(uint8_t* target, size_t size, std::string_view unit) {
  if (unit.size() == 1) {
    std::memset(target, unit[0], size);
    return;
  }
  std::memcpy(target, unit.data(), unit.size());
  for (size_t done = unit.size(); done < size; done *= 2) {
    std::memcpy(target + done, target, std::min(done, size - done));
  }
}

}  // namespace

constinit Type str_ascii_iterator_type{text_iterator_spec("str_ascii_iterator")};
constinit Type bytes_iterator_type{text_iterator_spec("bytes_iterator")};

Blank make_blank(Flavor flavor, size_t length, uint8_t width) {
  if (flavor == Flavor::Str) {
    Str* string = allocate_str(length, width);
    return {Ref::adopt(string), string->narrow()};
  }
  if (flavor == Flavor::Bytes) {
    Bytes* bytes = allocate_bytes(length);
    return {Ref::adopt(bytes), bytes->data()};
  }
  Ref array = make_bytearray({});
  auto* content = array.as<ByteArray>();
  static_cast<void>(content->resize(length));  // only a view of it could refuse
  return {std::move(array), reinterpret_cast<uint8_t*>(content->start)};
}

Text Text::of_bytes(Value value) {
  Text text =
      value.is<Bytes>() ? Text(value.as<Bytes>()->bytes()) : Text(value.as<ByteArray>()->bytes(), Flavor::ByteArray);
  text.owner_ = value;
  return text;
}

Ref Text::slice_general(size_t start, size_t stop) const {
  if (stop - start == length_ && (owner_.is_exactly<Str>() || owner_.is_exactly<Bytes>())) return owner_;
  if (is_astral()) return make_str_from_code_points({units<char32_t>() + start, stop - start});
  if (is_wide()) return make_str_from_code_points({units<char16_t>() + start, stop - start});
  const std::string_view part = bytes().substr(start, stop - start);
  if (is_str()) return make_latin1(part);
  return flavor_ == Flavor::Bytes ? make_bytes(part) : make_bytearray(part);
}

Ref Text::finish(StrBuilder& builder) const {
  return is_str() ? builder.finish() : Text(builder.narrow_bytes(), flavor_).whole();
}

void append_escape(StrBuilder& out, char32_t code) {
  const int digits = code < 0x100 ? 2 : (code < 0x10000 ? 4 : 8);
  out.append('\\');
  out.append(digits == 2 ? 'x' : (digits == 4 ? 'u' : 'U'));
  for (int i = digits; i-- > 0;) out.append("0123456789abcdef"[code >> (4 * i) & 15]);
}

Result<int64_t> text_length(Value self) { return static_cast<int64_t>(Text(self).length()); }

Ref text_get_item(Value self, Value key) {
  if (key.is<Slice>()) return slice_of(self, key.as<Slice>());
  const Flavor flavor = Text(self).flavor();
  if (!key.is_small() && !has_index(key)) {
    if (flavor == Flavor::Str)
      return raise(type_error, {"string indices must be integers, not '", type_name(key), "'"});
    return raise(type_error, {flavor == Flavor::Bytes ? "byte" : "bytearray",
                              " indices must be integers or slices, not ", type_name(key)});
  }
  int64_t index = EML_TRY(to_offset(key, &index_error));
  const Text text(self);
  if (index < 0) index += static_cast<int64_t>(text.length());
  if (static_cast<size_t>(index) < text.length()) return item_at(text, index);
  constexpr std::string_view kOwners[] = {"string ", "", "bytearray "};
  return raise(index_error, {kOwners[static_cast<size_t>(flavor)], "index out of range"});
}

Ref text_repeat(Value self, int64_t times) {
  const Text text(self);
  if (times <= 0 || text.length() == 0) return text.slice(0, 0);
  if (times == 1) return text.whole();
  int64_t length = 0;
  if (__builtin_mul_overflow(text.length(), times, &length)) {
    if (text.flavor() == Flavor::ByteArray) throw std::bad_alloc();
    return raise(overflow_error, {text.is_str() ? "repeated string is too long" : "repeated bytes are too long"});
  }
  const Blank blank = make_blank(text.flavor(), length, text.width());
  fill_with_copies(blank.data, text.bytes().size() * times, text.bytes());
  return blank.object;
}

Ref text_iterate(Value self) {
  const Text text(self);
  Type* const types[] = {text.is_ascii() ? &str_ascii_iterator_type : &str_iterator_type, &bytes_iterator_type,
                         &bytearray_iterator_type};
  auto* iterator = allocate<SequenceIterator>(*types[static_cast<size_t>(text.flavor())]);
  iterator->sequence = self;
  return Ref::adopt(iterator);
}

}  // namespace eml::rt
