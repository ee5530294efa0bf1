// JSON values for protocols and reports. Objects keep their members in the order of insertion.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace eml {

class Json {
 public:
  using Member = std::pair<std::string, Json>;

  Json(std::nullptr_t = nullptr);
  template <std::same_as<bool> Boolean>
  Json(Boolean value) : Json(Kind::Boolean, value ? "true" : "false") {}
  template <std::integral Integer>
    requires(!std::same_as<Integer, bool>)
  Json(Integer value) : Json(Kind::Number, std::to_string(value)) {}
  Json(double value);  // Written as JavaScript does; null if not finite.
  Json(const char* text);
  Json(std::string_view text);
  Json(std::string text);
  Json(const std::vector<std::string>& texts);
  Json(const Json& other);
  Json(Json&& other) noexcept;
  Json& operator=(const Json& other);
  Json& operator=(Json&& other) noexcept;
  ~Json();

  static Json array(std::vector<Json> items = {});
  // A braced list copies its values: give large ones to add() instead.
  static Json object(std::vector<Member> members = {});
  // `digits` must be a JSON number; it is written as it is.
  static Json number(std::string digits);
  // Nothing if `text` is not JSON, or nests deeper than 512.
  static std::optional<Json> parse(std::string_view text);

  bool is_null() const { return kind_ == Kind::Null; }
  bool is_boolean() const { return kind_ == Kind::Boolean; }
  bool is_number() const { return kind_ == Kind::Number; }
  bool is_string() const { return kind_ == Kind::String; }
  bool is_array() const { return kind_ == Kind::Array; }
  bool is_object() const { return kind_ == Kind::Object; }

  // Reading never fails: a value of another kind reads as false, 0 or empty, and a missing member as null.
  bool as_boolean() const;
  double as_double() const;
  int64_t as_integer() const;
  const std::string& as_string() const;
  const std::vector<Json>& items() const { return items_; }
  const std::vector<Member>& members() const { return members_; }
  const Json* find(std::string_view key) const;
  const Json& operator[](std::string_view key) const;

  // Each returns this value.
  Json& push(Json item);
  Json& add(std::string key, Json value);  // The key must be new.
  Json& set(std::string key, Json value);  // Replaces or adds, in linear time.

  // Compact, or indented by `indent` spaces a level. Non-ASCII text is not escaped, and there is no final newline.
  // A value deeper than limits::kIndentedJsonDepth is always compact.
  std::string dump(int indent = 0) const;

 private:
  enum class Kind : uint8_t { Null, Boolean, Number, String, Array, Object };

  Json(Kind kind, std::string text);
  bool is_deeper_than(int depth) const;
  void write(std::string& out, int indent, int depth) const;

  Kind kind_;
  std::string text_;  // A string's contents, or the spelling of any other scalar.
  std::vector<Json> items_;
  std::vector<Member> members_;
};

// Appends `text` in quotes. A surrogate in its three-byte form is escaped, and any other invalid byte becomes U+FFFD.
void append_json_string(std::string& out, std::string_view text);

}  // namespace eml
