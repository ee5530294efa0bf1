// The only file that includes nlohmann, which is slow to compile.
#define JSON_NO_IO
#include <nlohmann/json.hpp>

#include "base/json.h"

namespace eml {
namespace {

constexpr size_t kMaxDepth = 512;

// Receives nlohmann's SAX events.
class Builder {
 public:
  bool null() { return place(nullptr); }
  bool boolean(bool value) { return place(value); }
  bool number_integer(int64_t value) { return place(value); }
  bool number_unsigned(uint64_t value) { return place(value); }
  bool number_float(double /*value*/, const std::string& digits) { return place(Json::number(digits)); }
  bool string(std::string& text) { return place(std::move(text)); }
  static bool binary(nlohmann::json::binary_t& /*bytes*/) { return false; }
  bool start_object(size_t /*size*/) { return open(Json::object()); }
  bool start_array(size_t /*size*/) { return open(Json::array()); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }
  bool key(std::string& name) {
    open_.back().first = std::move(name);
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
  if (!nlohmann::json::sax_parse(text.begin(), text.end(), &builder)) return std::nullopt;
  return builder.take();
}

}  // namespace eml
