// The only file that includes nlohmann, which is slow to compile.
#define JSON_NO_IO
#include <nlohmann/json.hpp>

#include <charconv>

#include "base/json.h"

namespace eml {
namespace {

constexpr size_t kMaxDepth = 512;

// The UTF-16 unit of the `\uXXXX` that `text` starts with, or -1.
int escaped_unit(std::string_view text) {
  unsigned unit = 0;
  if (text.size() < 6 || !text.starts_with("\\u")) return -1;
  return std::from_chars(text.data() + 2, text.data() + 6, unit, 16).ptr == text.data() + 6 ? static_cast<int>(unit)
                                                                                            : -1;
}

// JSON allows a lone surrogate and nlohmann does not. So each one, and each NUL, travels as a NUL and four hex digits.
std::string hide_lone_surrogates(std::string_view text) {
  std::string hidden;
  for (size_t at = text.find('\\'); at != std::string_view::npos; at = text.find('\\')) {
    const int unit = escaped_unit(text.substr(at));
    const bool is_pair = unit >> 10 == 0xD800 >> 10 && escaped_unit(text.substr(at + 6)) >> 10 == 0xDC00 >> 10;
    const size_t end = std::min(at + (is_pair ? 12 : 2), text.size());
    hidden += text.substr(0, end);
    if (unit == 0 || (unit >> 11 == 0xD800 >> 11 && !is_pair)) hidden += "0000";
    text.remove_prefix(end);
  }
  return hidden.append(text);
}

// A surrogate comes back in its three-byte form.
std::string with_lone_surrogates(std::string& hidden) {
  if (hidden.find('\0') == std::string::npos) return std::move(hidden);
  std::string text;
  for (size_t at = 0; at < hidden.size(); ++at) {
    unsigned unit = 0;
    if (hidden[at] == '\0') {
      std::from_chars(&hidden[at + 1], &hidden[at + 5], unit, 16);
      at += 4;
      if (unit == 0) text += '\0';
    } else {
      text += hidden[at];
    }
    if (unit != 0)
      text += {'\xED', static_cast<char>(0x80 | (unit >> 6 & 0x3F)), static_cast<char>(0x80 | (unit & 0x3F))};
  }
  return text;
}

// Receives nlohmann's SAX events.
class Builder {
 public:
  bool null() { return place(nullptr); }
  bool boolean(bool value) { return place(value); }
  bool number_integer(int64_t value) { return place(value); }
  bool number_unsigned(uint64_t value) { return place(value); }
  bool number_float(double /*value*/, const std::string& digits) { return place(Json::number(digits)); }
  bool string(std::string& text) { return place(with_lone_surrogates(text)); }
  static bool binary(nlohmann::json::binary_t& /*bytes*/) { return false; }
  bool start_object(size_t /*size*/) { return open(Json::object()); }
  bool start_array(size_t /*size*/) { return open(Json::array()); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }
  bool key(std::string& name) {
    open_.back().first = with_lone_surrogates(name);
    return true;
  }
  static bool parse_error(size_t /*offset*/, const std::string& /*token*/, const std::exception& /*error*/) {
    return false;
  }

  Json take() { return std::move(root_); }

 private:
  bool place(Json value) {
    if (open_.empty()) {
      root_ = std::move(value);
    } else if (auto& [key, container] = open_.back(); container.is_array()) {
      container.push(std::move(value));
    } else {
      container.add(std::move(key), std::move(value));
    }
    return true;
  }

  bool open(Json container) {
    open_.emplace_back("", std::move(container));
    return open_.size() <= kMaxDepth;
  }

  bool close() {
    Json container = std::move(open_.back().second);
    open_.pop_back();
    return place(std::move(container));
  }

  std::vector<Json::Member> open_;  // Each unfinished container, with the key that awaits its value.
  Json root_;
};

}  // namespace

std::optional<Json> Json::parse(std::string_view text) {
  Builder builder;
  if (!nlohmann::json::sax_parse(hide_lone_surrogates(text), &builder)) return std::nullopt;
  return builder.take();
}

}  // namespace eml
