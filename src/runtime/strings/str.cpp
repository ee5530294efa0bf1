#include "runtime/strings/str.h"

#include <algorithm>
#include <vector>

#include "runtime/strings/text.h"
#include "runtime/strings/units.h"

namespace eml::rt {
namespace {

constexpr Str static_str(uint32_t length, bool ascii) {
  const auto flags = static_cast<uint8_t>(Str::kInterned | (ascii ? Str::kAscii : 0));
  return {{Object::kImmortal, Kind::Str, Kind::Str, flags, 0, &str_type}, length, 0};
}

constexpr CharacterTable make_character_table() {
  CharacterTable table{};
  for (unsigned code = 0; code < 256; ++code) {
    table.entries[code] = {static_str(1, code < 128), {static_cast<uint8_t>(code)}};
  }
  return table;
}

constinit CharacterStr empty{static_str(0, true), {}};

template <class T>
T load(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof(T));
  return value;
}

constexpr uint64_t kMixers[] = {0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93, 0xA5CB9243D4A139F1};

uint64_t mix(uint64_t left, uint64_t right) {
  const auto product = static_cast<unsigned __int128>(left) * right;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

uint32_t finish_hash(uint64_t word, size_t size) {
  const auto hash = static_cast<uint32_t>(mix(word ^ kMixers[0], kMixers[1] + 2 * size) * kMixers[2] >> 32);
  return hash != 0 ? hash : 1;
}

template <class Unit>
Ref make_str_from_units(const Unit* codes, size_t length) {
  const char32_t bits = width_bits(codes, length);
  if (length <= 1 && bits < 256) return length == 0 ? empty_str() : narrow_character(bits);
  Str* string = allocate_str(length, Str::width_for(bits));
  visit_units(string, [&](auto* units) { convert_units(units, codes, length); });
  return Ref::adopt(string);
}

// Holds a reference to each of its strings, and drops those that nothing else holds whenever it fills up.
class InternTable {
 public:
  // The place of the string with these stored bytes, or the empty place where it belongs.
  Str*& place_of(std::string_view bytes, uint8_t width, uint32_t hash) {
    if (2 * count_ >= places_.size()) rebuild();
    for (size_t i = hash;; ++i) {
      Place& place = places_[i & (places_.size() - 1)];
      if (place.string == nullptr) place.hash = hash;
      if (place.hash != hash) continue;
      if (place.string == nullptr || (place.string->width() == width && place.string->bytes() == bytes))
        return place.string;
    }
  }

  Str* fill(Str*& place, Ref string, uint32_t hash) {
    place = string.take().as<Str>();
    place->cached_hash = hash;
    ++count_;
    return place;
  }

 private:
  // With the hash at hand, a search reads no string but the one that it finds.
  struct Place {
    Str* string = nullptr;
    uint32_t hash = 0;
  };

  void rebuild() {
    for (Place& place : places_) {
      if (place.string == nullptr || place.string->references > 1) continue;
      release(std::exchange(place.string, nullptr));
      --count_;
    }
    const std::vector<Place> old =
        std::exchange(places_, std::vector<Place>(std::bit_ceil(std::max<size_t>(3 * count_, 1024))));
    for (const Place& place : old) {
      if (place.string != nullptr) place_of(place.string->bytes(), place.string->width(), place.hash) = place.string;
    }
  }

  std::vector<Place> places_;
  size_t count_ = 0;
};

InternTable& intern_table() {
  static auto* const table = new InternTable;
  return *table;
}

Str* find_or_share(Str* string) {
  if ((string->flags & Str::kInterned) != 0) return string;
  if (string->byte_size() <= 1) return string->length == 0 ? empty_str() : narrow_character(string->at(0));
  const uint32_t hash = hash_str(string);
  Str*& place = intern_table().place_of(string->bytes(), string->width(), hash);
  return place != nullptr ? place : intern_table().fill(place, exact_str(string), hash);
}

Str* make_immortal(Str* string) {
  string->references = Object::kImmortal;
  string->flags |= Str::kInterned;
  return string;
}

}  // namespace

constinit CharacterTable characters = make_character_table();

Str* empty_str() { return &empty.string; }

size_t ascii_prefix_length(std::string_view bytes) {
  size_t i = 0;
  while (i + kUnitBlock <= bytes.size() && block_bits(reinterpret_cast<const uint8_t*>(bytes.data()) + i) < 128)
    i += kUnitBlock;
  while (i + 8 <= bytes.size() && (load<uint64_t>(bytes.data() + i) & 0x8080808080808080) == 0) i += 8;
  while (i < bytes.size() && static_cast<uint8_t>(bytes[i]) < 128) ++i;
  return i;
}

Ref make_latin1(std::string_view bytes) { return make_narrow_str(bytes, is_all_ascii(bytes) ? Str::kAscii : 0); }

Ref make_str_from_code_points(std::u16string_view codes) { return make_str_from_units(codes.data(), codes.size()); }
Ref make_str_from_code_points(std::u32string_view codes) { return make_str_from_units(codes.data(), codes.size()); }

void copy_to_wide(Str* target, size_t offset, const Str* source) {
  visit_units(source, [&](const auto* codes) {
    if (target->is_astral()) return convert_units(target->units<char32_t>() + offset, codes, source->length);
    convert_units(target->units<char16_t>() + offset, codes, source->length);
  });
}

Ref make_character(char32_t code) { return code < 256 ? narrow_character(code) : make_str_from_units(&code, 1); }

Ref make_str(std::string_view utf8) {
  if (is_all_ascii(utf8)) return make_ascii(utf8);
  StrBuilder out;
  out.append(utf8);
  return out.finish();
}

Ref exact_str(Str* string) { return str_substring(string, 0, string->length); }

uint32_t hash_bytes(std::string_view bytes) {
  const char* data = bytes.data();
  const size_t size = bytes.size();
  uint64_t word = 0;
  if (size <= 8) {
    copy_bytes(&word, data, size);
    return finish_hash(word, size);
  }
  size_t i = 0;
  for (; i + 16 < size; i += 16) {
    word = mix(load<uint64_t>(data + i) ^ kMixers[1], load<uint64_t>(data + i + 8) ^ word ^ kMixers[2]) + word;
  }
  const size_t last = size >= 16 ? size - 16 : 0;
  word += mix(load<uint64_t>(data + last) ^ kMixers[1], load<uint64_t>(data + size - 8) ^ word ^ kMixers[2]);
  return finish_hash(word, size);
}

uint32_t compute_hash(Str* string) {
  const size_t size = string->byte_size();
  return string->cached_hash = size - 1 < 8 ? finish_hash(short_word(string, size), size) : hash_bytes(string->bytes());
}

Str* intern(std::string_view utf8) {
  if (utf8.size() <= 1 || !is_all_ascii(utf8)) return intern(make_str(utf8).as<Str>());
  const uint32_t hash = hash_bytes(utf8);
  Str*& place = intern_table().place_of(utf8, Str::kAscii, hash);
  return make_immortal(place != nullptr ? place : intern_table().fill(place, make_ascii(utf8), hash));
}

Str* intern(Str* string) { return make_immortal(find_or_share(string)); }
Ref share_str(Str* string) { return find_or_share(string); }

int str_compare(const Str* left, const Str* right) {
  if (!left->is_wide() && !right->is_wide()) [[likely]] {
    if (left->length != 0 && right->length != 0) {
      const uint64_t a = __builtin_bswap64(short_word(left, std::min(left->length, 8U)));
      const uint64_t b = __builtin_bswap64(short_word(right, std::min(right->length, 8U)));
      if (a != b) return a < b ? -1 : 1;
    }
    return left->bytes().compare(right->bytes());
  }
  const size_t shared = std::min(left->length, right->length);
  const size_t same = visit_units(left, [&](const auto* first) {
    return visit_units(right, [&](const auto* second) { return common_prefix_length(first, second, shared); });
  });
  if (same != shared) return left->at(same) < right->at(same) ? -1 : 1;
  return static_cast<int>(left->length > shared) - static_cast<int>(right->length > shared);
}

bool str_contains(const Str* text, const Str* part) {
  return Text(text).find(Text(part), 0, text->length) != kNotFound;
}

Ref str_concat(const Str* left, const Str* right) {
  if (left->length == 0 || right->length == 0) return Text(left->length == 0 ? right : left).whole();
  const size_t length = size_t{left->length} + right->length;
  const uint8_t width = combined_width(left->flags | right->flags, left->flags & right->flags);
  Str* result = allocate_str(length, width);
  if (length <= 8 && (width & Str::kWide) == 0) {
    const uint64_t word = short_word(left, left->length) | load<uint64_t>(right->narrow()) << (8 * left->length);
    std::memcpy(result->narrow(), &word, 8);
  } else {
    copy_code_points(result, 0, left);
    copy_code_points(result, left->length, right);
  }
  return Ref::adopt(result);
}

Ref str_concat_all(const Value* strings, size_t count) {
  size_t length = 0;
  unsigned any_flags = 0;
  unsigned all_flags = Str::kWidthFlags;
  for (size_t i = 0; i < count; ++i) {
    const Str* part = strings[i].as<Str>();
    length += part->length;
    any_flags |= part->flags;
    all_flags &= part->flags;
  }
  if (length == 0) return empty_str();
  for (size_t i = 0; i < count && (length == 1 || count == 1); ++i) {
    if (strings[i].as<Str>()->length != 0) return exact_str(strings[i].as<Str>());
  }
  if (length <= kShortText && (any_flags & Str::kWide) == 0) {
    char joined[kShortText + kCopySlack];
    char* end = joined;
    for (size_t i = 0; i < count; ++i) end = copy_with_slack(end, strings[i].as<Str>());
    return make_narrow_str({joined, length}, all_flags & Str::kAscii);
  }
  Str* result = allocate_str(length, combined_width(any_flags, all_flags));
  for (size_t i = 0, offset = 0; i < count; offset += strings[i++].as<Str>()->length) {
    copy_code_points(result, offset, strings[i].as<Str>());
  }
  return Ref::adopt(result);
}

void str_append(Ref& left, const Str* right) {
  Str* string = left.as<Str>();
  if (string->references != 1 || string == right || Str::shift_for(right->flags) > Str::shift_for(string->flags)) {
    left = str_concat(string, right);
    return;
  }
  const size_t offset = string->length;
  const size_t length = offset + right->length;
  const size_t needed = sizeof(Str) + (length << Str::shift_for(string->flags));
  if (length > Str::kMaxLength) throw std::bad_alloc();
  if (needed > room_of(string)) {
    // Short strings often end up as keys, so they get no spare room.
    string = static_cast<Str*>(grow_object(string, needed <= 64 ? needed : needed + needed / 4));
    left.slot() = string;
  }
  copy_code_points(string, offset, right);
  string->length = static_cast<uint32_t>(length);
  string->cached_hash = 0;
  string->flags &= right->flags | ~Str::kAscii;
}

Ref str_substring(Str* string, size_t start, size_t stop) { return Text(string).slice(start, stop); }

}  // namespace eml::rt
