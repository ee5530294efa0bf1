// Encodings of one byte a character, given as tables.
#include <array>
#include <vector>

#include "runtime/codecs/coders.h"
#include "runtime/core/prelude.h"
#include "runtime/strings/text.h"
#include "runtime/strings/unicode.h"

namespace eml::rt {
namespace {

constexpr char32_t kUndefined = 0xFFFE;
constexpr std::string_view kUnmapped = "character maps to <undefined>";

// The byte of each code point below 0x10000, in pages of 256. Zero means none, except for U+0000.
struct EncodingMap : Object {
  std::array<uint16_t, 256> page_of{};
  std::vector<std::array<uint8_t, 256>> pages{1};

  // Negative if there is none.
  int byte_of(char32_t code) const {
    const int byte = code < 0x10000 ? pages[page_of[code >> 8]][code & 255] : 0;
    return byte != 0 || code == 0 ? byte : -1;
  }
};

Ref size_of_map(const Args& arguments) {
  return make_int(static_cast<int64_t>(sizeof(EncodingMap) + 256 * arguments[0].as<EncodingMap>()->pages.size()));
}

constexpr MethodDef kMapMethods[] = {{"size", size_of_map, Convention::NoArguments}};
constinit Type encoding_map_type{
    {.name = "EncodingMap", .methods = table_of<kMapMethods>, .dispose = dispose_as<EncodingMap>}};

// None where the map has no such item.
Ref mapped(Value map, char32_t code) {
  Ref item = get_item(map, Value::small(code));
  return item || !catch_exception(lookup_error) ? item : none();
}

// False if the map has nothing for it.
Result<bool> append_encoded(std::string& out, Value map, char32_t code) {
  if (type_of(map) == &encoding_map_type) {
    const int byte = map.as<EncodingMap>()->byte_of(code);
    if (byte >= 0) out += static_cast<char>(byte);
    return byte >= 0;
  }
  const Ref item = EML_TRY(mapped(map, code));
  if (item->is_none()) return false;
  if (item->is<Bytes>()) {
    out += item.as<Bytes>()->bytes();
    return true;
  }
  if (!is_int(item)) {
    return raise(type_error, {"character mapping must return integer, bytes or None, not ", type_name(item)});
  }
  const int64_t byte = EML_TRY(to_offset(item, nullptr));
  if (byte < 0 || byte > 255) return raise(type_error, {"character mapping must be in range(256)"});
  out += static_cast<char>(byte);
  return true;
}

Result<bool> append_decoded(StrBuilder& out, Value map, uint8_t byte) {
  const Ref item = EML_TRY(mapped(map, byte));
  if (item->is_none()) return false;
  if (item->is<Str>()) {
    if (item.as<Str>()->length == 1 && item.as<Str>()->at(0) == kUndefined) return false;
    out.append(item.as<Str>());
    return true;
  }
  if (!is_int(item)) return raise(type_error, {"character mapping must return integer, None or str"});
  const int64_t code = EML_TRY(to_offset(item, nullptr));
  if (code < 0 || code > unicode::kLastCodePoint)
    return raise(type_error, {"character mapping must be in range(0x110000)"});
  if (code != kUndefined) out.append_character(static_cast<char32_t>(code));
  return code != kUndefined;
}

// The text, if a full table of two-byte characters has every byte. Else empty, with no exception.
Ref decode_by_full_table(std::string_view bytes, const Str* table) {
  if (table->length < 256 || !table->is_wide() || table->is_astral()) return {};
  std::u16string codes(bytes.size(), 0);
  bool has_fault = false;
  for (size_t i = 0; i < bytes.size(); ++i) {
    const char16_t code = table->units<char16_t>()[static_cast<uint8_t>(bytes[i])];
    codes[i] = code;
    has_fault |= code == kUndefined;
  }
  return has_fault ? Ref() : make_str_from_code_points(codes);
}

}  // namespace

Ref decode_charmap(Decoding& run, Value map) {
  if (is_absent_or_none(map)) return decode_latin1(run);
  const Str* table = map.is_exactly<Str>() ? map.as<Str>() : nullptr;
  if (Ref text = table != nullptr ? decode_by_full_table(run.bytes, table) : Ref()) {
    run.position = run.bytes.size();
    return text;
  }
  while (!run.at_end()) {
    const uint8_t byte = run.byte_at(run.position++);
    if (table != nullptr && byte < table->length && table->at(byte) != kUndefined) {
      run.out.append_character(table->at(byte));
    } else if (table != nullptr || !EML_TRY(append_decoded(run.out, map, byte))) {
      EML_TRY(run.fault("charmap", run.position - 1, run.position, kUnmapped));
    }
  }
  return run.out.finish();
}

Status encode_charmap(Encoder& run, Value map) {
  if (is_absent_or_none(map)) return encode_latin1(run);
  if (type_of(map) == &encoding_map_type) {
    const size_t base = run.out.size();
    run.out.resize(base + run.text->length);
    run.position = visit_units(run.text, [&, target = run.out.data() + base](const auto* codes) {
      size_t done = 0;
      for (int byte = 0; done < run.text->length && (byte = map.as<EncodingMap>()->byte_of(codes[done])) >= 0;)
        target[done++] = static_cast<char>(byte);
      return done;
    });
    run.out.resize(base + run.position);
  }
  while (run.position < run.text->length) {
    if (EML_TRY(append_encoded(run.out, map, run.text->at(run.position)))) {
      ++run.position;
      continue;
    }
    size_t stop = run.position + 1;
    std::string unused;
    while (stop < run.text->length && !EML_TRY(append_encoded(unused, map, run.text->at(stop)))) ++stop;
    const Ref stand_in = EML_TRY(run.stand_in("charmap", stop, kUnmapped, false));
    const Text given(stand_in.get());
    if (!given.is_str()) run.out += given.bytes();
    for (size_t i = 0; given.is_str() && i < given.length(); ++i) {
      if (!EML_TRY(append_encoded(run.out, map, given[i]))) return run.raise_fault();
    }
  }
  return Ok{};
}

Ref make_encoding_map(const Str* table) {
  if (table->length == 0) return raise(type_error, {"bad argument type for built-in operation"});
  const size_t length = std::min<size_t>(table->length, 256);
  if (table->is_astral() || table->at(0) != 0 || Text(table).find(U'\0', 1, length) != kNotFound) {
    Ref dict = make_dict();
    for (size_t i = 0; i < length; ++i) {
      EML_TRY(dict_set(dict.as<Dict>(), Value::small(table->at(i)), Value::small(static_cast<int64_t>(i))));
    }
    return dict;
  }
  Ref result = Ref::adopt(allocate<EncodingMap>(encoding_map_type));
  auto* map = result.as<EncodingMap>();
  for (size_t i = 0; i < length; ++i) {
    const char32_t code = table->at(i);
    if (code == kUndefined) continue;
    uint16_t& page = map->page_of[code >> 8];
    if (page == 0) {
      page = static_cast<uint16_t>(map->pages.size());
      map->pages.emplace_back();
    }
    map->pages[page][code & 255] = static_cast<uint8_t>(i);
  }
  return result;
}

}  // namespace eml::rt
