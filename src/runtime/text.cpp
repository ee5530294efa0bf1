#include "runtime/text.h"

#include <algorithm>
#include <cwchar>

#include "runtime/big_int.h"
#include "runtime/errors.h"
#include "runtime/native.h"
#include "runtime/sequences.h"

namespace eml::rt {
namespace {

struct TextIterator : Object {
  Ref text;  // empty once finished
  size_t position = 0;
};

Ref item_at(const Text& text, size_t index) {
  return text.is_str() ? make_character(text[index]) : make_int(text[index]);
}

Ref next_in_text(Value self) {
  auto* iterator = self.as<TextIterator>();
  if (!iterator->text) return exhausted();
  const Text text(iterator->text.get());
  if (iterator->position < text.length()) return item_at(text, iterator->position++);
  iterator->text = Ref();
  return exhausted();
}

Ref iterator_length_hint(const Args& arguments) {
  const auto* iterator = arguments[0].as<TextIterator>();
  const size_t length = iterator->text ? Text(iterator->text.get()).length() : 0;
  return make_int(length > iterator->position ? length - iterator->position : 0);
}

constexpr MethodDef kIteratorMethods[] = {{"__length_hint__", iterator_length_hint, Convention::NoArguments}};

constexpr TypeSpec text_iterator_spec(std::string_view name) {
  return iterator_spec<TextIterator>(name, next_in_text, nullptr, table_of<kIteratorMethods>);
}

constinit Type str_ascii_iterator_type{text_iterator_spec("str_ascii_iterator")};
constinit Type str_iterator_type{text_iterator_spec("str_iterator")};
constinit Type bytes_iterator_type{text_iterator_spec("bytes_iterator")};
constinit Type bytearray_iterator_type{text_iterator_spec("bytearray_iterator")};

Ref slice_of(Value self, const Slice* slice) {
  SliceBounds bounds = EML_TRY(unpack_slice(slice));
  const Text text(self);
  clamp_slice(bounds, static_cast<int64_t>(text.length()));
  if (bounds.count <= 0) return text.slice(0, 0);
  if (bounds.step == 1 || bounds.count == 1) return text.slice(bounds.start, bounds.start + bounds.count);
  if (text.is_ascii()) {
    Str* result = allocate_str(bounds.count, Str::kAscii);
    for (int64_t i = 0; i < bounds.count; ++i) result->narrow()[i] = text.bytes()[bounds.start + i * bounds.step];
    return Ref::adopt(result);
  }
  StrBuilder out;
  for (int64_t i = 0; i < bounds.count; ++i) out.append_character(text[bounds.start + i * bounds.step]);
  return text.finish(out);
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

size_t offset_in(std::string_view bytes, const void* found) {
  return found != nullptr ? static_cast<const char*>(found) - bytes.data() : kNotFound;
}

}  // namespace

Text Text::of_bytes(Value value) {
  Text text =
      value.is<Bytes>() ? Text(value.as<Bytes>()->bytes()) : Text(value.as<ByteArray>()->content, Flavor::ByteArray);
  text.owner_ = value;
  return text;
}

Ref Text::slice_general(size_t start, size_t stop) const {
  if (stop - start == length_ && (owner_.is_exactly<Str>() || owner_.is_exactly<Bytes>())) return owner_;
  if (is_wide()) return make_str_from_code_points({reinterpret_cast<const char32_t*>(data_) + start, stop - start});
  const std::string_view part = bytes().substr(start, stop - start);
  if (is_str()) return make_latin1(part);
  return flavor_ == Flavor::Bytes ? make_bytes(part) : make_bytearray(part);
}

Ref Text::finish(StrBuilder& builder) const {
  return is_str() ? builder.finish() : Text(builder.narrow_bytes(), flavor_).whole();
}

bool Text::matches_rest(const Text& part, size_t start) const {
  if (is_wide() == part.is_wide() && part.length_ > 4) {
    return std::memcmp(data_ + start * (is_wide() ? 4 : 1), part.data_, part.bytes().size()) == 0;
  }
  for (size_t i = 1; i < part.length_; ++i) {
    if ((*this)[start + i] != part[i]) return false;
  }
  return true;
}

size_t Text::find_wide(char32_t code, size_t start, size_t stop) const {
  if (!is_wide()) return kNotFound;
  static_assert(sizeof(wchar_t) == sizeof(char32_t));
  const auto* codes = reinterpret_cast<const wchar_t*>(data_);
  const wchar_t* found = std::wmemchr(codes + start, static_cast<wchar_t>(code), stop - start);
  return found != nullptr ? found - codes : kNotFound;
}

size_t Text::find_longer(const Text& part, size_t start, size_t stop) const {
  if (part.length_ > stop - start || (part.is_wide() && !is_wide())) return kNotFound;
  if (part.length_ == 0) return start;
  // memmem is linear but slow to start, so it takes over only once the first character has misled us often.
  const size_t starts_end = stop - part.length_ + 1;
  for (int misses = 0; misses < 8; ++misses, ++start) {
    start = find(part[0], start, starts_end);
    if (start == kNotFound || matches_at(part, start)) return start;
  }
  if (!is_wide()) return offset_in(bytes(), memmem(data_ + start, stop - start, part.data_, part.length_));
  std::u32string widened(part.length_, 0);
  for (size_t i = 0; i < part.length_; ++i) widened[i] = part[i];
  for (size_t offset = start * 4;; ++offset) {
    offset = offset_in(bytes(), memmem(data_ + offset, stop * 4 - offset, widened.data(), widened.size() * 4));
    if (offset == kNotFound) return offset;
    if (offset % 4 == 0) return offset / 4;
  }
}

size_t Text::find_last(const Text& part, size_t start, size_t stop) const {
  if (part.length_ > stop - start) return kNotFound;
  for (size_t i = stop - part.length_ + 1; i-- > start;) {
    if (!is_wide() && part.length_ != 0) {
      i = offset_in(bytes(), memrchr(data_ + start, static_cast<uint8_t>(part[0]), i + 1 - start));
    }
    if (i == kNotFound || matches_at(part, i)) return i;
  }
  return kNotFound;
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
  if (text.is_str()) {
    Str* result = allocate_str(length, self.object()->flags & (Str::kWide | Str::kAscii));
    fill_with_copies(result->narrow(), result->byte_size(), text.bytes());
    return Ref::adopt(result);
  }
  Ref result = Ref::adopt(allocate_bytes(length));
  fill_with_copies(result.as<Bytes>()->data(), length, text.bytes());
  return text.flavor() == Flavor::Bytes ? result : make_bytearray(result.as<Bytes>()->bytes());
}

Ref text_iterate(Value self) {
  const Text text(self);
  Type* const types[] = {text.is_ascii() ? &str_ascii_iterator_type : &str_iterator_type, &bytes_iterator_type,
                         &bytearray_iterator_type};
  auto* iterator = allocate<TextIterator>(*types[static_cast<size_t>(text.flavor())]);
  iterator->text = self;
  return Ref::adopt(iterator);
}

}  // namespace eml::rt
