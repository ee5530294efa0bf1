// A small HTTP/1.1 server for one user on this machine.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/descriptor.h"
#include "base/function_ref.h"

namespace eml::studio {

struct Request {
  std::string method;
  std::string path;  // Without the query.
  std::string host;
  std::string origin;
  std::string body;
  bool is_too_large = false;  // Then there is no body.
  int connection = -1;
};

// While one lives, the process that answers the request ends as soon as the client hangs up, and its children with it.
class HangUpWatch {
 public:
  explicit HangUpWatch(const Request& request);
  HangUpWatch(const HangUpWatch&) = delete;
  HangUpWatch& operator=(const HangUpWatch&) = delete;
  ~HangUpWatch();

 private:
  int connection_;
};

struct Response {
  int status = 200;
  std::string_view content_type = "text/plain; charset=utf-8";
  std::string body;
  std::vector<std::pair<std::string_view, std::string_view>> headers;
};

class HttpServer {
 public:
  // Listens on 127.0.0.1; port 0 picks a free one. Throws Failure.
  explicit HttpServer(uint16_t port);

  uint16_t port() const { return port_; }
  // Answers until SIGINT or SIGTERM. Each whole request gets a process of its own, so none can stall or harm the
  // others.
  void serve(FunctionRef<Response(const Request&)> respond);

 private:
  Descriptor socket_;
  uint16_t port_ = 0;
};

}  // namespace eml::studio
