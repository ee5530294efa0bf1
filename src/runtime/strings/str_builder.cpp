#include "runtime/strings/str_builder.h"

#include <algorithm>

#include "runtime/core/operations.h"
#include "runtime/numbers/number_text.h"
#include "runtime/strings/text.h"
#include "runtime/strings/units.h"
#include "runtime/strings/utf8.h"

namespace eml::rt {

// Storage has room for a Str's header before it, so that long text becomes one where it lies.
void StrBuilder::free_storage() { free_buffer(data_ - sizeof(Str), sizeof(Str) + byte_room_); }

void StrBuilder::reserve(size_t extra, bool wide) {
  if (extra > Str::kMaxLength - length_) throw std::bad_alloc();
  wide = wide || wide_;
  const size_t needed = (length_ + extra) * (wide ? 4 : 1);
  if (needed > byte_room_) {
    const size_t room = std::max(
        {needed + needed / 8, 2 * std::min<size_t>(byte_room_, 1 << 20), byte_room_ + byte_room_ / 4, kLargestCell});
    const bool was_inline = data_ == inline_;
    void* moved = was_inline ? allocate_buffer(sizeof(Str) + room)
                             : resize_buffer(data_ - sizeof(Str), sizeof(Str) + byte_room_, sizeof(Str) + room);
    data_ = static_cast<uint8_t*>(moved) + sizeof(Str);
    if (was_inline) std::memcpy(data_, inline_, kInlineBytes);
    byte_room_ = room;
  }
  if (wide && !wide_) {
    for (size_t i = length_; i-- > 0;) reinterpret_cast<char32_t*>(data_)[i] = data_[i];
    wide_ = true;
  }
  narrow_room_ = wide_ ? 0 : byte_room_;
}

void StrBuilder::append_latin1(std::string_view bytes) {
  reserve(bytes.size(), false);
  const auto* source = reinterpret_cast<const uint8_t*>(bytes.data());
  if (wide_) {
    convert_units(reinterpret_cast<char32_t*>(data_) + length_, source, bytes.size());
  } else {
    copy_bytes(data_ + length_, source, bytes.size());
    ascii_ = ascii_ && is_all_ascii(bytes);
  }
  length_ += bytes.size();
}

void StrBuilder::fill(char32_t code, size_t count) {
  if (count == 0) return;
  if (code >= 256 || count > narrow_room_ || length_ + count > narrow_room_) reserve(count, code >= 256);
  if (wide_) {
    std::fill_n(reinterpret_cast<char32_t*>(data_) + length_, count, code);
  } else {
    std::memset(data_ + length_, static_cast<int>(code), count);
    ascii_ = ascii_ && code < 128;
  }
  length_ += count;
}

void StrBuilder::append_general(const Str* string, size_t start, size_t stop) {
  if (!string->is_wide()) return append_latin1(string->bytes().substr(start, stop - start));
  for (; start < stop && !wide_; ++start) append_character(string->at(start));
  if (start == stop) return;
  reserve(stop - start, true);
  visit_units(string, [&](const auto* codes) {
    convert_units(reinterpret_cast<char32_t*>(data_) + length_, codes + start, stop - start);
  });
  length_ += stop - start;
}

void StrBuilder::append(std::string_view utf8) {
  while (!utf8.empty()) {
    const size_t plain = ascii_prefix_length(utf8);
    append_ascii(utf8.substr(0, plain));
    utf8.remove_prefix(plain);
    if (utf8.empty()) break;
    const Utf8Sequence sequence = read_utf8(utf8, true);
    // Bytes that are not UTF-8 come only from the system, as in sys.argv, and are kept as Python keeps them.
    append_character(sequence.fault == nullptr ? sequence.code : kEscapedByteBase + static_cast<uint8_t>(utf8[0]));
    utf8.remove_prefix(sequence.fault == nullptr ? sequence.size : 1);
  }
}

void StrBuilder::append_int(int64_t number) {
  char text[kMaxInt64Digits + 1];
  const auto bits = static_cast<uint64_t>(number);
  char* start = write_decimal_before(std::end(text), number < 0 ? 0 - bits : bits);
  if (number < 0) *--start = '-';
  append_ascii({start, std::end(text)});
}

Status StrBuilder::append_repr(Value value) {
  if (value.is_small()) {
    append_int(value.as_small());
  } else if (value.is_immediate_float()) {
    DigitBuffer buffer;
    append_ascii(float_repr(buffer, value.as_immediate_float()));
  } else {
    append(EML_TRY(repr_of(value)).as<Str>());
  }
  return Ok{};
}

Status StrBuilder::append_str(Value value) {
  if (!value.is_object()) return append_repr(value);
  if (value.is_exactly<Str>()) {
    append(value.as<Str>());
  } else {
    append(EML_TRY(str_of(value)).as<Str>());
  }
  return Ok{};
}

Ref StrBuilder::finish() {
  if (length_ - 2 < 23 && ascii_ && !wide_) {
    Str* string = allocate_str(length_, Str::kAscii);
    std::memcpy(string->narrow(), data_, 8);
    if (length_ > 8) std::memcpy(string->narrow() + 8, data_ + 8, 16);
    length_ = 0;
    return Ref::adopt(string);
  }
  if (length_ > kLargestCell && (!wide_ || width_bits(reinterpret_cast<const char32_t*>(data_), length_) >= 0x10000)) {
    const uint8_t width = wide_ ? Str::width_for(0x10000) : (ascii_ ? Str::kAscii : 0);
    void* cell =
        resize_buffer(data_ - sizeof(Str), sizeof(Str) + byte_room_, sizeof(Str) + (length_ << Str::shift_for(width)));
    Str* string = new (cell) Str{{1, Kind::Str, Kind::Str, width, 0, &str_type}, static_cast<uint32_t>(length_), 0};
    data_ = inline_;
    byte_room_ = kInlineBytes;
    clear();
    return Ref::adopt(string);
  }
  Ref result = wide_ ? make_str_from_code_points({reinterpret_cast<const char32_t*>(data_), length_})
                     : make_narrow_str(narrow_bytes(), ascii_ ? Str::kAscii : 0);
  clear();
  return result;
}

void StrBuilder::clear() {
  length_ = 0;
  narrow_room_ = byte_room_;
  wide_ = false;
  ascii_ = true;
}

}  // namespace eml::rt
