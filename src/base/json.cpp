#include "base/json.h"

#include <unistr.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "base/c_locale.h"
#include "base/limits.h"

namespace eml {
namespace {

// ECMAScript's Number::toString: plain digits from 1e-6 up to 1e21, and an exponent outside.
std::string spell_number(double value) {
  if (value == 0) return "0";
  char buffer[32];
  char* end = std::to_chars(buffer, buffer + sizeof buffer, std::fabs(value), std::chars_format::scientific).ptr;
  char* mark = std::find(buffer, end, 'e');
  const int exponent = std::stoi(std::string(mark + 1, end));
  const std::string sign = value < 0 ? "-" : "";
  std::string digits(buffer, mark);
  if (exponent < -6 || exponent > 20) return sign + digits + (exponent < 0 ? "e" : "e+") + std::to_string(exponent);
  std::erase(digits, '.');
  if (exponent < 0) return sign + "0." + std::string(-exponent - 1, '0') + digits;
  const size_t whole = exponent + 1;
  if (digits.size() > whole) return sign + digits.insert(whole, 1, '.');
  digits.resize(whole, '0');
  return sign + digits;
}

void append_escape(std::string& out, unsigned unit) {
  switch (unit) {
    case '"': out += "\\\""; return;
    case '\\': out += "\\\\"; return;
    case '\n': out += "\\n"; return;
    case '\r': out += "\\r"; return;
    case '\t': out += "\\t"; return;
    case '\b': out += "\\b"; return;
    case '\f': out += "\\f"; return;
    default:
      out += "\\u";
      for (int shift = 12; shift >= 0; shift -= 4) out += "0123456789abcdef"[(unit >> shift) & 15];
  }
}

void start_line(std::string& out, int indent, int depth) {
  if (indent == 0) return;
  out += '\n';
  out.append(static_cast<size_t>(indent) * depth, ' ');
}

}  // namespace

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  size_t copied = 0;
  for (size_t i = 0; i < text.size();) {
    const uint8_t byte = bytes[i];
    if (byte >= 0x20 && byte < 0x80 && byte != '"' && byte != '\\') {
      ++i;
      continue;
    }
    ucs4_t character = 0;
    if (const int length = byte < 0x80 ? 0 : u8_mbtoucr(&character, bytes + i, text.size() - i); length > 0) {
      i += length;
      continue;
    }
    out.append(text, copied, i - copied);
    if (byte < 0x80) {
      append_escape(out, byte);
    } else if (byte == 0xED && i + 2 < text.size() && (bytes[i + 1] & 0xE0) == 0xA0 && (bytes[i + 2] & 0xC0) == 0x80) {
      append_escape(out, 0xD000U | (bytes[i + 1] & 0x3FU) << 6 | (bytes[i + 2] & 0x3FU));
      i += 2;
    } else {
      out += "\uFFFD";
    }
    copied = ++i;
  }
  out.append(text, copied);
  out += '"';
}

Json::Json(Kind kind, std::string text) : kind_(kind), text_(std::move(text)) {}
Json::Json(std::nullptr_t) : Json(Kind::Null, "null") {}
Json::Json(double value) : Json(std::isfinite(value) ? number(spell_number(value)) : Json()) {}
Json::Json(const char* text) : Json(Kind::String, text) {}
Json::Json(std::string_view text) : Json(Kind::String, std::string(text)) {}
Json::Json(std::string text) : Json(Kind::String, std::move(text)) {}
Json::Json(const std::vector<std::string>& texts) : kind_(Kind::Array), items_(texts.begin(), texts.end()) {}
Json::Json(const Json& other) = default;
Json::Json(Json&& other) noexcept = default;
Json& Json::operator=(const Json& other) = default;
Json& Json::operator=(Json&& other) noexcept = default;
Json::~Json() = default;

Json Json::array(std::vector<Json> items) {
  Json value(Kind::Array, "");
  value.items_ = std::move(items);
  return value;
}

Json Json::object(std::vector<Member> members) {
  Json value(Kind::Object, "");
  value.members_ = std::move(members);
  return value;
}

Json Json::number(std::string digits) { return {Kind::Number, std::move(digits)}; }

bool Json::as_boolean() const { return is_boolean() && text_ == "true"; }

double Json::as_double() const { return is_number() ? read_double(text_) : 0; }

int64_t Json::as_integer() const { return static_cast<int64_t>(std::clamp(as_double(), -9e18, 9e18)); }

const std::string& Json::as_string() const {
  static const std::string empty;
  return is_string() ? text_ : empty;
}

const Json* Json::find(std::string_view key) const {
  // From the end: of two equal keys in parsed text, the later counts.
  for (auto member = members_.rbegin(); member != members_.rend(); ++member) {
    if (member->first == key) return &member->second;
  }
  return nullptr;
}

const Json& Json::operator[](std::string_view key) const {
  static const Json null;
  const Json* value = find(key);
  return value ? *value : null;
}

Json& Json::push(Json item) {
  items_.push_back(std::move(item));
  return *this;
}

Json& Json::add(std::string key, Json value) {
  members_.emplace_back(std::move(key), std::move(value));
  return *this;
}

Json& Json::set(std::string key, Json value) {
  auto* existing = const_cast<Json*>(find(key));
  if (!existing) return add(std::move(key), std::move(value));
  *existing = std::move(value);
  return *this;
}

std::string Json::dump(int indent) const {
  std::string out;
  write(out, indent > 0 && is_deeper_than(limits::kIndentedJsonDepth) ? 0 : indent, 0);
  return out;
}

bool Json::is_deeper_than(int depth) const {
  const auto is_deep = [&](const Json& inner) { return depth == 0 || inner.is_deeper_than(depth - 1); };
  return std::ranges::any_of(items_, is_deep) || std::ranges::any_of(members_, is_deep, &Member::second);
}

void Json::write(std::string& out, int indent, int depth) const {
  if (is_string()) {
    append_json_string(out, text_);
    return;
  }
  if (!is_array() && !is_object()) {
    out += text_;
    return;
  }
  const size_t count = is_array() ? items_.size() : members_.size();
  out += is_array() ? '[' : '{';
  for (size_t i = 0; i < count; ++i) {
    if (i > 0) out += ',';
    start_line(out, indent, depth + 1);
    if (is_object()) {
      append_json_string(out, members_[i].first);
      out += indent ? ": " : ":";
    }
    (is_array() ? items_[i] : members_[i].second).write(out, indent, depth + 1);
  }
  if (count > 0) start_line(out, indent, depth);
  out += is_array() ? ']' : '}';
}

}  // namespace eml
