#pragma once

#include <memory>
#include <string>

#include "analysis/bindings.h"
#include "base/json.h"
#include "translate/translate.h"

namespace eml::lsp {

// Answers a request with an error.
struct RequestError {
  static constexpr int kParseError = -32700;
  static constexpr int kInvalidRequest = -32600;
  static constexpr int kMethodNotFound = -32601;
  static constexpr int kInvalidParams = -32602;
  static constexpr int kInternalError = -32603;
  static constexpr int kServerNotInitialized = -32002;
  static constexpr int kRequestFailed = -32803;

  int code;
  std::string message;
};

// Empty unless the URI is of a local file.
std::string path_of(std::string_view uri);
std::string uri_of(std::string_view path);

// A source file. The protocol's positions count lines from 0, and UTF-16 units within a line. They count a
// byte-order mark, which Source drops.
class Document {
 public:
  enum class Checks : bool { None, All };

  Document(std::string uri, std::string text, Checks checks = Checks::All);

  // One entry of didChange's contentChanges.
  void apply(const Json& change);

  const std::string& uri() const { return uri_; }
  const std::string& path() const { return path_; }
  const Bindings& bindings() const;
  const Program& program() const { return *program_; }
  const Source& source() const { return program_->source; }

  // A position past the end of its line, or of the text, means that end.
  std::uint32_t offset_of(const Json& position) const;
  Range range_of(const Json& range) const { return {offset_of(range["start"]), offset_of(range["end"])}; }
  Json position_json(std::uint32_t offset) const;
  Json range_json(Range range) const;
  Json location_json(Range range) const;
  // A TextEdit. `text` is given the file's own line endings.
  Json edit_json(Range range, std::string_view text) const;

 private:
  void load(std::string text);

  std::string uri_;
  std::string path_;
  Checks checks_;
  std::unique_ptr<Program> program_;
  mutable std::unique_ptr<Bindings> bindings_;  // made when first needed
};

}  // namespace eml::lsp
