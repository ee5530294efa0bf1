// UTF-8, UTF-16 and UTF-32, and Unicode's first 128 and 256 code points.
#include "runtime/codecs/coders.h"
#include "runtime/strings/text.h"
#include "runtime/strings/unicode.h"
#include "runtime/strings/units.h"
#include "runtime/strings/utf8.h"

namespace eml::rt {
namespace {

constexpr char32_t kMark = 0xFEFF;
constexpr std::string_view kNoSurrogates = "surrogates not allowed";
constexpr std::string_view kNotAscii = "ordinal not in range(128)";

void take_ascii(Decoding& run) {
  const size_t plain = ascii_prefix_length(run.bytes.substr(run.position));
  run.out.append_ascii(run.bytes.substr(run.position, plain));
  run.position += plain;
}

template <class Unit>
Unit in_order(Unit unit, bool is_big) {
  if (!is_big) return unit;
  if constexpr (sizeof(Unit) == 2) return __builtin_bswap16(unit);
  return static_cast<Unit>(__builtin_bswap32(unit));
}

template <class Unit>
Unit unit_at(const Decoding& run, size_t offset, bool is_big) {
  Unit unit = 0;
  std::memcpy(&unit, run.bytes.data() + offset, sizeof(unit));
  return in_order(unit, is_big);
}

template <class Unit>
std::string_view name_of(ByteOrder order) {
  constexpr std::string_view kNames[2][3] = {{"utf-16-le", "utf-16", "utf-16-be"},
                                             {"utf-32-le", "utf-32", "utf-32-be"}};
  return kNames[sizeof(Unit) / 4][static_cast<int>(order) + 1];
}

template <class Unit>
void take_mark(Decoding& run, ByteOrder& order) {
  if (order != ByteOrder::Marked || run.left() < sizeof(Unit)) return;
  if (unit_at<Unit>(run, 0, false) == kMark) order = ByteOrder::Little;
  if (unit_at<Unit>(run, 0, true) == kMark) order = ByteOrder::Big;
  if (order != ByteOrder::Marked) run.position = sizeof(Unit);
}

// The text, if each unit is a character. Else empty, with no exception.
template <class Unit>
Ref decode_plain_units(Decoding& run, bool is_big) {
  if (run.is_final && run.left() % sizeof(Unit) != 0) return {};
  std::basic_string<Unit> units(run.left() / sizeof(Unit), 0);
  if (!units.empty()) std::memcpy(units.data(), run.bytes.data() + run.position, units.size() * sizeof(Unit));
  for (size_t i = 0; is_big && i < units.size(); ++i) units[i] = in_order(units[i], true);
  const auto is_special = [codes = units.data()](size_t i) {
    return (static_cast<Unit>(codes[i] - 0xD800) < 0x800) | (char32_t{codes[i]} > unicode::kLastCodePoint);
  };
  if (first_position<Unit>(units.size(), is_special) != units.size()) return {};
  run.position += units.size() * sizeof(Unit);
  return make_str_from_code_points(units);
}

template <class Unit>
Ref decode_units(Decoding& run, ByteOrder& order) {
  take_mark<Unit>(run, order);
  const bool is_big = order == ByteOrder::Big;
  if (Ref text = decode_plain_units<Unit>(run, is_big)) return text;
  const std::string_view name = name_of<Unit>(is_big ? order : ByteOrder::Little);
  while (!run.at_end()) {
    const size_t start = run.position;
    const char32_t code = run.left() >= sizeof(Unit) ? unit_at<Unit>(run, start, is_big) : 0;
    const bool needs_second = sizeof(Unit) == 2 && code >> 10 == 0xD800 >> 10;
    if (run.left() < (needs_second ? 4 : sizeof(Unit))) {
      if (!run.is_final) break;
      EML_TRY(run.fault(name, start, run.bytes.size(), needs_second ? kUnexpectedEnd : "truncated data"));
    } else if (needs_second) {
      const char32_t second = unit_at<Unit>(run, start + 2, is_big);
      if (second >> 10 == 0xDC00 >> 10) {
        run.out.append_character(unicode::join_surrogates(code, second));
        run.position += 4;
      } else {
        EML_TRY(run.fault(name, start, start + 2, "illegal UTF-16 surrogate"));
      }
    } else if (unicode::is_surrogate(code)) {
      EML_TRY(run.fault(
          name, start, start + sizeof(Unit),
          sizeof(Unit) == 2 ? "illegal encoding" : "code point in surrogate code point range(0xd800, 0xe000)"));
    } else if (code > unicode::kLastCodePoint) {
      EML_TRY(run.fault(name, start, start + 4, "code point not in range(0x110000)"));
    } else {
      run.out.append_character(code);
      run.position += sizeof(Unit);
    }
  }
  return run.out.finish();
}

// The first position from `start` of a code point that is in [first, first + count), or that is not.
size_t find_in_range(const Str* text, size_t start, char32_t first, char32_t count, bool is_inside) {
  return start + visit_units(text, [&]<class Unit>(const Unit* codes) {
           codes += start;
           return first_position<Unit>(text->length - start,
                                       [=](size_t i) { return (codes[i] - first < count) == is_inside; });
         });
}

// `start` to `stop` of the text holds no surrogates.
template <class Unit>
void append_units(std::string& out, const Str* text, size_t start, size_t stop, bool is_big) {
  constexpr size_t kBatch = 512;
  Unit batch[2 * kBatch];
  for (; start < stop; start += kBatch) {
    const size_t taken = std::min(kBatch, stop - start);
    size_t count = taken;
    if (sizeof(Unit) == 2 && text->is_astral()) {
      count = 0;
      for (const char32_t code : std::u32string_view(text->units<char32_t>() + start, taken)) {
        if (code >= 0x10000) batch[count++] = unicode::high_surrogate(code);
        batch[count++] = static_cast<Unit>(code >= 0x10000 ? unicode::low_surrogate(code) : code);
      }
    } else {
      visit_units(text, [&](const auto* codes) { convert_units(batch, codes + start, taken); });
    }
    for (size_t i = 0; is_big && i < count; ++i) batch[i] = in_order(batch[i], true);
    out.append(reinterpret_cast<const char*>(batch), count * sizeof(Unit));
  }
}

template <class Unit>
Status encode_units(Encoder& run, ByteOrder order) {
  const bool is_big = order == ByteOrder::Big;
  run.out.reserve(run.out.size() + (run.text->length + 1) * sizeof(Unit));
  if (order == ByteOrder::Marked) run.out.append("\xFF\xFE\0", sizeof(Unit));
  while (run.position < run.text->length) {
    const size_t stop =
        run.text->is_wide() ? find_in_range(run.text, run.position, 0xD800, 0x800, true) : run.text->length;
    append_units<Unit>(run.out, run.text, std::exchange(run.position, stop), stop, is_big);
    if (stop == run.text->length) break;
    const Ref stand_in = EML_TRY(run.stand_in(name_of<Unit>(order), stop + 1, kNoSurrogates, false));
    const Text given(stand_in.get());
    if (given.is_str() ? !given.is_ascii() : given.length() % sizeof(Unit) != 0) return run.raise_fault();
    if (given.is_str()) {
      append_units<Unit>(run.out, stand_in.as<Str>(), 0, given.length(), is_big);
    } else {
      run.out += given.bytes();
    }
  }
  return Ok{};
}

Status encode_below(Encoder& run, char32_t limit, std::string_view name, std::string_view reason) {
  if (run.handler() == Handler::Ignore || run.handler() == Handler::Replace) {
    const size_t base = run.out.size();
    const size_t length = run.text->length;
    run.out.resize(base + length);
    run.out.resize(base + visit_units(run.text, [=, out = run.out.data() + base,
                                                 replaces = run.handler() == Handler::Replace](const auto* codes) {
                     size_t size = 0;
                     for (size_t i = 0; i < length; ++i) {
                       out[size] = codes[i] < limit ? static_cast<char>(codes[i]) : '?';
                       size += codes[i] < limit || replaces ? 1 : 0;
                     }
                     return size;
                   }));
    return Ok{};
  }
  while (run.position < run.text->length) {
    const size_t stop = find_in_range(run.text, run.position, 0, limit, false);
    const size_t start = std::exchange(run.position, stop);
    run.out.resize(run.out.size() + stop - start);
    auto* target = reinterpret_cast<uint8_t*>(run.out.data() + run.out.size() - (stop - start));
    visit_units(run.text, [&](const auto* codes) { convert_units(target, codes + start, stop - start); });
    if (stop == run.text->length) break;
    const Ref stand_in = EML_TRY(run.stand_in(name, find_in_range(run.text, stop, 0, limit, true), reason, true));
    const Text given(stand_in.get());
    if (given.is_str() && (limit == 128 ? !given.is_ascii() : given.is_wide())) return run.raise_fault();
    run.out += given.bytes();
  }
  return Ok{};
}

}  // namespace

Ref decode_utf8(Decoding& run) {
  std::string_view rest = run.bytes;
  if (Ref text = decode_valid_utf8(rest, run.is_final)) {
    run.position = run.bytes.size() - rest.size();
    return text;
  }
  while (!run.at_end()) {
    if (run.byte_at(run.position) < 0x80) {
      take_ascii(run);
      continue;
    }
    rest = run.bytes.substr(run.position);
    const Utf8Sequence sequence = read_utf8(rest, false);
    if (sequence.fault == nullptr) {
      run.out.append_character(sequence.code);
      run.position += sequence.size;
    } else if (!run.is_final && read_utf8(rest, true).fault == &kUnexpectedEnd[0]) {
      break;  // even in a surrogate, which a handler may accept once it is whole
    } else {
      EML_TRY(run.fault("utf-8", run.position, run.position + sequence.size, sequence.fault));
    }
  }
  return run.out.finish();
}

Ref decode_ascii(Decoding& run) {
  if (is_all_ascii(run.bytes)) {
    run.position = run.bytes.size();
    return make_ascii(run.bytes);
  }
  for (take_ascii(run); !run.at_end(); take_ascii(run)) {
    EML_TRY(run.fault("ascii", run.position, run.position + 1, kNotAscii));
  }
  return run.out.finish();
}

Ref decode_latin1(Decoding& run) {
  run.position = run.bytes.size();
  return make_latin1(run.bytes);
}

Ref decode_utf16(Decoding& run, ByteOrder& order) { return decode_units<char16_t>(run, order); }
Ref decode_utf32(Decoding& run, ByteOrder& order) { return decode_units<char32_t>(run, order); }

Status encode_utf8(Encoder& run) {
  while (run.position < run.text->length) {
    const size_t stop =
        run.text->is_wide() ? find_in_range(run.text, run.position, 0xD800, 0x800, true) : run.text->length;
    append_utf8(run.out, run.text, std::exchange(run.position, stop), stop);
    if (stop == run.text->length) break;
    const Ref stand_in =
        EML_TRY(run.stand_in("utf-8", find_in_range(run.text, stop, 0xD800, 0x800, false), kNoSurrogates, true));
    const Text given(stand_in.get());
    if (given.is_str() && !given.is_ascii()) return run.raise_fault();
    run.out += given.bytes();
  }
  return Ok{};
}

Status encode_ascii(Encoder& run) { return encode_below(run, 128, "ascii", kNotAscii); }
Status encode_latin1(Encoder& run) { return encode_below(run, 256, "latin-1", "ordinal not in range(256)"); }
Status encode_utf16(Encoder& run, ByteOrder order) { return encode_units<char16_t>(run, order); }
Status encode_utf32(Encoder& run, ByteOrder order) { return encode_units<char32_t>(run, order); }

}  // namespace eml::rt
