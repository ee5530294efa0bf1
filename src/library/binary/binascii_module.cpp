// binascii: bytes as base 64, hexadecimal, uuencoded or quoted-printable text, and two checksums.
#include <algorithm>
#include <array>

#include "library/binary/binary.h"
#include "library/library.h"
#include "runtime/core/prelude.h"
#include "runtime/strings/text.h"

namespace eml::rt {
namespace {

constexpr std::string_view kBase64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr uint8_t kNoDigit = 0xFF;

constexpr std::array<uint8_t, 256> digit_table(std::string_view digits, std::string_view same_digits = {}) {
  std::array<uint8_t, 256> table{};
  table.fill(kNoDigit);
  for (const std::string_view alphabet : {digits, same_digits}) {
    for (size_t i = 0; i < alphabet.size(); ++i) table[static_cast<uint8_t>(alphabet[i])] = static_cast<uint8_t>(i);
  }
  return table;
}

constexpr auto kBase64Values = digit_table(kBase64);
constexpr auto kHexValues = digit_table("0123456789abcdef", "0123456789ABCDEF");

Type& binascii_error() {
  static Type* const type = make_error_class("binascii", "Error", {&value_error});
  return *type;
}
Failure refuse(std::initializer_list<Piece> message) { return raise(binascii_error(), message); }

const uint8_t* unsigned_data(const Buffer& buffer) { return reinterpret_cast<const uint8_t*>(buffer.data()); }

Result<Buffer> read_ascii(Value value) {
  if (value.is<Str>()) {
    if (!value.as<Str>()->is_ascii())
      return raise(value_error, {"string argument should contain only ASCII characters"});
    return Buffer::read(make_bytes(value.as<Str>()->bytes()));
  }
  Result<Buffer> buffer = Buffer::read(value);
  if (buffer.ok()) return buffer;
  take_exception();
  return raise(type_error, {"argument should be bytes, buffer or ASCII string, not '", type_name(value), "'"});
}

Ref b2a_base64(const Args& arguments) {
  const auto [source, newline] = EML_TRY(parse_arguments(arguments, {"b2a_base64", 1, 1}, {"", "newline"}));
  const Buffer buffer = EML_TRY(Buffer::read(source));
  const bool ends_line = EML_TRY(optional_flag(newline, true));
  Bytes* result = allocate_bytes((buffer.size() + 2) / 3 * 4 + (ends_line ? 1 : 0));
  uint8_t* out = result->data();
  const auto put = [&out](uint32_t bits) {
    const std::array<char, 4> digits{kBase64[bits >> 18], kBase64[bits >> 12 & 63], kBase64[bits >> 6 & 63],
                                     kBase64[bits & 63]};
    std::memcpy(std::exchange(out, out + 4), digits.data(), 4);
  };
  const uint8_t* in = unsigned_data(buffer);
  size_t left = buffer.size();
  for (; left >= 3; left -= 3, in += 3) put(in[0] << 16 | in[1] << 8 | in[2]);
  if (left != 0) {
    put(in[0] << 16 | (left == 2 ? in[1] << 8 : 0));
    std::fill(out - (3 - left), out, '=');
  }
  if (ends_line) *out = '\n';
  return Ref::adopt(result);
}

class Base64Decoder {
 public:
  Base64Decoder(const Buffer& text, bool is_strict)
      : in_(unsigned_data(text)),
        end_(in_ + text.size()),
        is_strict_(is_strict),
        bytes_(text.size() / 4 * 3 + 3, 0),
        out_(bytes_.data()) {}

  Ref decode() {
    if (is_strict_ && in_ != end_ && *in_ == '=') return refuse({"Leading padding not allowed"});
    while (take_whole_groups(), in_ != end_) EML_TRY(take(*in_++));
    const size_t size = out_ - bytes_.data();
    if (digits_ == 1) {
      return refuse({"Invalid base64-encoded string: number of data characters (", size / 3 * 4 + 1,
                     ") cannot be 1 more than a multiple of 4"});
    }
    return digits_ == 0 || digits_ + pads_ >= 4 ? make_bytes({bytes_.data(), size}) : refuse({"Incorrect padding"});
  }

 private:
  void take_whole_groups() {
    if (digits_ != 0 || pads_ != 0) return;
    const uint8_t* in = in_;
    char* out = out_;
    for (const uint8_t* end = end_; end - in >= 4; in += 4) {
      const uint32_t values[] = {kBase64Values[in[0]], kBase64Values[in[1]], kBase64Values[in[2]],
                                 kBase64Values[in[3]]};
      if ((values[0] | values[1] | values[2] | values[3]) == kNoDigit) break;
      const uint32_t bits = values[0] << 18 | values[1] << 12 | values[2] << 6 | values[3];
      *out++ = static_cast<char>(bits >> 16);
      *out++ = static_cast<char>(bits >> 8);
      *out++ = static_cast<char>(bits);
    }
    in_ = in;
    out_ = out;
  }

  Status take(uint8_t character) {
    if (character == '=') {
      ++pads_;
      // One digit before padding is reported at the end.
      if (is_strict_ && digits_ == 1) in_ = end_;
      if (is_strict_ && digits_ != 1 && (digits_ == 0 || digits_ + pads_ > 4))
        return refuse({"Excess padding not allowed"});
      return Ok{};
    }
    const uint8_t value = kBase64Values[character];
    if (value == kNoDigit) return is_strict_ ? refuse({"Only base64 data is allowed"}) : Status(Ok{});
    if (is_strict_ && pads_ != 0)
      return refuse({digits_ + pads_ == 4 ? "Excess data after padding" : "Discontinuous padding not allowed"});
    pads_ = 0;
    bits_ = bits_ << 6 | value;
    if (digits_ != 0) *out_++ = static_cast<char>(bits_ >> (6 - 2 * digits_));
    digits_ = (digits_ + 1) % 4;
    return Ok{};
  }

  const uint8_t* in_;
  const uint8_t* end_;
  bool is_strict_;
  std::string bytes_;
  char* out_;
  uint32_t bits_ = 0;
  size_t digits_ = 0;  // of the unfinished group
  size_t pads_ = 0;    // since the last digit
};

Ref a2b_base64(const Args& arguments) {
  const auto [source, strict] = EML_TRY(parse_arguments(arguments, {"a2b_base64", 1, 1}, {"", "strict_mode"}));
  const Buffer text = EML_TRY(read_ascii(source));
  return Base64Decoder(text, EML_TRY(optional_flag(strict))).decode();
}

Ref b2a_hex(const Args& arguments) {
  const auto [source, separator, group] =
      EML_TRY(parse_arguments(arguments, {"b2a_hex", 1}, {"data", "sep", "bytes_per_sep"}));
  const Buffer buffer = EML_TRY(Buffer::read(source));
  const Ref bytes = source.is_exactly<Bytes>() ? Ref(source) : make_bytes(buffer.bytes());
  const Ref text =
      EML_TRY(separator.is_absent()
                  ? call_method(bytes, EML_NAME("hex"), {})
                  : call_method(bytes, EML_NAME("hex"), {separator, group.is_absent() ? Value::small(1) : group}));
  return make_bytes(text.as<Str>()->bytes());
}

Ref a2b_hex(const Args& arguments) {
  const Buffer text = EML_TRY(read_ascii(arguments[0]));
  if (text.size() % 2 != 0) return refuse({"Odd-length string"});
  Ref result = Ref::adopt(allocate_bytes(text.size() / 2));
  uint8_t* out = result.as<Bytes>()->data();
  uint8_t seen = 0;
  for (const uint8_t* in = unsigned_data(text), *end = in + text.size(); in != end; in += 2) {
    const uint8_t high = kHexValues[in[0]];
    const uint8_t low = kHexValues[in[1]];
    seen |= high | low;
    *out++ = high << 4 | low;
  }
  return seen != kNoDigit ? result : refuse({"Non-hexadecimal digit found"});
}

Ref b2a_uu(const Args& arguments) {
  const auto [source, backtick] = EML_TRY(parse_arguments(arguments, {"b2a_uu", 1, 1}, {"", "backtick"}));
  std::string bytes(EML_TRY(Buffer::read(source)).bytes());
  const char zero = EML_TRY(optional_flag(backtick)) ? '`' : ' ';
  if (bytes.size() > 45) return refuse({"At most 45 bytes at once"});
  const auto digit = [zero](size_t value) { return value % 64 == 0 ? zero : static_cast<char>(' ' + value % 64); };
  std::string line(1, digit(bytes.size()));
  bytes.resize((bytes.size() + 2) / 3 * 3);
  for (size_t i = 0, bits = 0; i < bytes.size(); ++i) {
    bits = bits << 8 | static_cast<uint8_t>(bytes[i]);
    for (int shift = 18; i % 3 == 2 && shift >= 0; shift -= 6) line += digit(bits >> shift);
  }
  return make_bytes(line += '\n');
}

Ref a2b_uu(const Args& arguments) {
  const Buffer buffer = EML_TRY(read_ascii(arguments[0]));
  const std::string_view line = buffer.bytes();
  if (line.empty()) return refuse({"Missing length byte"});
  const size_t size = (line[0] - ' ') & 63;
  std::string bytes;
  size_t position = 1;
  for (uint32_t bits = 0, count = 0; bytes.size() < size; ++position) {
    // Mailers strip the spaces at the end of a line, which stand for zeros.
    const char digit =
        position >= line.size() || line[position] == '\n' || line[position] == '\r' ? ' ' : line[position];
    if (digit < ' ' || digit > '`') return refuse({"Illegal char"});
    bits = bits << 6 | ((digit - ' ') & 63);
    count += 6;
    if (count >= 8) bytes += static_cast<char>(bits >> (count -= 8));
  }
  if (line.find_first_not_of(" `\n\r", position) != std::string_view::npos) return refuse({"Trailing garbage"});
  return make_bytes(bytes);
}

Ref a2b_qp(const Args& arguments) {
  const auto [source, header] = EML_TRY(parse_arguments(arguments, {"a2b_qp", 1}, {"data", "header"}));
  const Buffer buffer = EML_TRY(read_ascii(source));
  const bool is_header = EML_TRY(optional_flag(header));
  const std::string_view text = buffer.bytes();
  const auto hex_at = [&](size_t i) { return i < text.size() ? kHexValues[static_cast<uint8_t>(text[i])] : kNoDigit; };
  std::string bytes;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '=') {
      bytes += is_header && text[i] == '_' ? ' ' : text[i];
    } else if (i + 1 == text.size() || text[i + 1] == '\n' || text[i + 1] == '\r') {
      i = std::min(text.find('\n', i), text.size());
    } else if ((hex_at(i + 1) | hex_at(i + 2)) != kNoDigit) {
      bytes += static_cast<char>(hex_at(i + 1) << 4 | hex_at(i + 2));
      i += 2;
    } else {
      bytes += '=';
      i += text[i + 1] == '=' ? 1 : 0;
    }
  }
  return make_bytes(bytes);
}

class QuotedPrintableEncoder {
 public:
  QuotedPrintableEncoder(std::string_view data, bool quotes_tabs, bool is_text, bool is_header)
      : data_(data), quotes_tabs_(quotes_tabs), is_text_(is_text), is_header_(is_header) {
    // Lines end as the first one does.
    const size_t first = data.find('\n');
    line_end_ = first != std::string_view::npos && first != 0 && data[first - 1] == '\r' ? "\r\n" : "\n";
  }

  Ref encode() {
    for (size_t i = 0; i < data_.size(); ++i) {
      const char byte = data_[i];
      if (needs_quoting(i)) {
        make_room(3, true);
        quote(byte);
      } else if (is_text_ && (byte == '\n' || (byte == '\r' && at(i + 1) == '\n'))) {
        end_line();
        i += byte == '\r' ? 1 : 0;
      } else {
        make_room(1, i + 1 != data_.size() && at(i + 1) != '\n');
        out_ += is_header_ && byte == ' ' ? '_' : byte;
      }
    }
    return make_bytes(out_);
  }

 private:
  static constexpr size_t kLongestLine = 76;

  static bool is_blank(char byte) { return byte == ' ' || byte == '\t'; }
  char at(size_t index) const { return index < data_.size() ? data_[index] : '\0'; }

  bool needs_quoting(size_t index) const {
    const char byte = data_[index];
    if (byte == '\r' || byte == '\n') return !is_text_;
    if (is_blank(byte)) return quotes_tabs_ || index + 1 == data_.size();
    // A lone dot would end a mail message.
    if (byte == '.') return column_ == 0 && (at(index + 1) == '\n' || at(index + 1) == '\r' || at(index + 1) == '\0');
    return byte == '=' || (is_header_ && byte == '_') || static_cast<uint8_t>(byte) < '!' ||
           static_cast<uint8_t>(byte) > '~';
  }

  void make_room(size_t width, bool may_break) {
    if (may_break && column_ + width >= kLongestLine) {
      (out_ += '=') += line_end_;
      column_ = 0;
    }
    column_ += width;
  }

  void quote(char byte) {
    constexpr std::string_view kDigits = "0123456789ABCDEF";
    out_ += {'=', kDigits[static_cast<uint8_t>(byte) >> 4], kDigits[byte & 15]};
  }

  void end_line() {
    if (!out_.empty() && is_blank(out_.back())) {
      const char blank = out_.back();
      out_.pop_back();
      quote(blank);
    }
    out_ += line_end_;
    column_ = 0;
  }

  std::string_view data_;
  bool quotes_tabs_;
  bool is_text_;
  bool is_header_;
  std::string_view line_end_;
  std::string out_;
  size_t column_ = 0;
};

Ref b2a_qp(const Args& arguments) {
  const auto [source, quotetabs, istext, header] =
      EML_TRY(parse_arguments(arguments, {"b2a_qp", 1}, {"data", "quotetabs", "istext", "header"}));
  const Buffer data = EML_TRY(Buffer::read(source));
  const bool quotes_tabs = EML_TRY(optional_flag(quotetabs));
  const bool is_text = EML_TRY(optional_flag(istext, true));
  return QuotedPrintableEncoder(data.bytes(), quotes_tabs, is_text, EML_TRY(optional_flag(header))).encode();
}

Ref crc_hqx(const Args& arguments) {
  const Buffer data = EML_TRY(Buffer::read(arguments[0]));
  uint32_t crc = EML_TRY(to_checksum(arguments[1], 0)) & 0xFFFF;
  // The polynomial x^16 + x^12 + x^5 + 1, a byte at a time.
  for (const char byte : data.bytes()) {
    uint32_t top = crc >> 8 ^ static_cast<uint8_t>(byte);
    top ^= top >> 4;
    crc = (crc << 8 ^ top << 12 ^ top << 5 ^ top) & 0xFFFF;
  }
  return make_int(crc);
}

constexpr MethodDef kFunctions[] = {
    {"a2b_base64", a2b_base64}, of_one("a2b_hex", a2b_hex),
    {"a2b_qp", a2b_qp},         of_one("a2b_uu", a2b_uu),
    {"b2a_base64", b2a_base64}, {"b2a_hex", b2a_hex},
    {"b2a_qp", b2a_qp},         {"b2a_uu", b2a_uu},
    {"hexlify", b2a_hex},       {"crc32", crc32_of, Convention::Positional, 1, 2},
    of_two("crc_hqx", crc_hqx), of_one("unhexlify", a2b_hex),
};

Status populate(Module* module) {
  add_to_module(module, "Error", &binascii_error());
  add_to_module(module, "Incomplete", make_error_class("binascii", "Incomplete", {&exception_type}));
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef binascii_module{"binascii", kFunctions, populate};

}  // namespace eml::rt
