#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tools/lsp/framing.h"
#include "tools/lsp/workspace.h"

namespace eml::lsp {

// One editor's conversation, as bytes in and bytes out.
class Session {
 public:
  // Handles each message that `bytes` completes, and gives what to send back.
  std::string receive(std::string_view bytes);

  bool has_exited() const { return has_exited_; }
  int exit_status() const { return is_shut_down_ ? 0 : 1; }

 private:
  void handle(const std::string& body);
  Json answer(const std::string& method, const Json& params);
  Json initialize(const Json& params);
  void notice(const std::string& method, const Json& params);
  void publish(const std::string& uri, Json diagnostics, const Json& version);
  void send(Json message);

  FrameReader reader_;
  std::string output_;
  Workspace workspace_;
  bool is_initialized_ = false;
  bool is_shut_down_ = false;
  bool has_exited_ = false;
  bool shows_symbol_trees_ = false;
};

}  // namespace eml::lsp
