// Beast parses the requests. Its sockets are not used: Asio does work before main, which every `eml run` would pay for.
#include "studio/http.h"

#include <netinet/in.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>
#include <csignal>
#include <optional>

#include "base/failure.h"

namespace eml::studio {
namespace {

namespace http = boost::beast::http;
using boost::beast::error_code;
using Text = boost::beast::string_view;

constexpr size_t kMaxBodyBytes = size_t{1} << 20;
constexpr uint32_t kMaxHeaderBytes = 64 << 10;
constexpr int kMaxConnections = 32;
constexpr unsigned kConnectionSeconds = 30;

class RequestParser final : public http::basic_parser<true> {
 public:
  Request request;
  bool expects_continue = false;

 private:
  void on_request_impl(http::verb /*verb*/, Text method, Text target, int /*version*/, error_code& /*error*/) override {
    request.method = std::string(method);
    request.path = std::string(target.substr(0, target.find('?')));
  }
  void on_field_impl(http::field field, Text /*name*/, Text value, error_code& /*error*/) override {
    // A repeated header is joined to the first, and so matches nothing.
    if (field == http::field::host)
      request.host.append(request.host.empty() ? "" : ",").append(value.data(), value.size());
    if (field == http::field::origin)
      request.origin.append(request.origin.empty() ? "" : ",").append(value.data(), value.size());
    if (field == http::field::expect) expects_continue = true;
  }
  size_t on_body_impl(Text body, error_code& /*error*/) override {
    request.is_too_large = request.is_too_large || request.body.size() + body.size() > kMaxBodyBytes;
    if (request.is_too_large) {
      request.body.clear();
    } else {
      request.body.append(body.data(), body.size());
    }
    return body.size();
  }
  size_t on_chunk_body_impl(uint64_t /*left*/, Text body, error_code& error) override {
    return on_body_impl(body, error);
  }
  void on_response_impl(int /*status*/, Text /*reason*/, int /*version*/, error_code& /*error*/) override {}
  void on_header_impl(error_code& /*error*/) override {}
  void on_body_init_impl(const boost::optional<uint64_t>& /*length*/, error_code& /*error*/) override {}
  void on_chunk_header_impl(uint64_t /*size*/, Text /*extensions*/, error_code& /*error*/) override {}
  void on_finish_impl(error_code& /*error*/) override {}
};

// Nothing if what arrives is not a whole request. A body that is too large is read and dropped, because a client
// that is still sending would not see the refusal.
std::optional<Request> read_request(int connection) {
  RequestParser parser;
  parser.eager(true);
  parser.header_limit(kMaxHeaderBytes);
  parser.body_limit(UINT64_MAX);
  std::string bytes;
  while (!parser.is_done()) {
    if (bytes.size() > kMaxBodyBytes || read_some(connection, bytes) <= 0) return std::nullopt;
    error_code error;
    bytes.erase(0, parser.put(boost::asio::const_buffer(bytes.data(), bytes.size()), error));
    if (error && error != http::error::need_more) return std::nullopt;
    if (parser.is_header_done() && std::exchange(parser.expects_continue, false)) {
      write_all(connection, "HTTP/1.1 100 Continue\r\n\r\n");
    }
  }
  return std::move(parser.request);
}

void converse(int connection, FunctionRef<Response(const Request&)> respond) {
  const std::optional<Request> request = read_request(connection);
  Response response{.status = 400, .body = "This is not an HTTP request.\n"};
  try {
    if (request) response = respond(*request);
  } catch (const std::exception&) {
    response = {.status = 500, .body = "The studio failed to answer.\n"};
  }
  std::string head = "HTTP/1.1 " + std::to_string(response.status) + " ";
  head.append(std::string(http::obsolete_reason(http::int_to_status(response.status))))
      .append("\r\nconnection: close\r\n");
  head.append("content-type: ").append(response.content_type).append("\r\n");
  if (response.status != 204)
    head.append("content-length: ").append(std::to_string(response.body.size())).append("\r\n");
  for (const auto& [name, value] : response.headers) head.append(name).append(": ").append(value).append("\r\n");
  write_all(connection, head + "\r\n");
  if (!request || request->method != "HEAD") write_all(connection, response.body);
}

}  // namespace

HttpServer::HttpServer(uint16_t port) : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const int yes = 1;
  setsockopt(socket_.number(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (bind(socket_.number(), generic, size) != 0 || listen(socket_.number(), SOMAXCONN) != 0 ||
      getsockname(socket_.number(), generic, &size) != 0) {
    const int error = errno;
    throw Failure("cannot listen on 127.0.0.1:" + std::to_string(port) + " (--port picks another)", error);
  }
  port_ = ntohs(address.sin_port);
}

void HttpServer::serve(FunctionRef<Response(const Request&)> respond) {
  sigset_t watched;
  sigset_t previous;
  sigemptyset(&watched);
  for (const int number : {SIGINT, SIGTERM, SIGCHLD}) sigaddset(&watched, number);
  sigprocmask(SIG_BLOCK, &watched, &previous);
  const Descriptor signals(signalfd(-1, &watched, SFD_CLOEXEC));
  for (int connections = 0;;) {
    pollfd sources[] = {{signals.number(), POLLIN, 0},
                        {connections < kMaxConnections ? socket_.number() : -1, POLLIN, 0}};
    if (poll(sources, std::size(sources), -1) < 0) continue;
    if (signalfd_siginfo caught{}; sources[0].revents != 0) {
      if (read(signals.number(), &caught, sizeof caught) > 0 && caught.ssi_signo != SIGCHLD) return;
      while (waitpid(-1, nullptr, WNOHANG) > 0) --connections;
      continue;
    }
    const Descriptor connection(accept4(socket_.number(), nullptr, nullptr, SOCK_CLOEXEC));
    const pid_t child = connection.is_open() ? fork() : -1;
    if (child > 0) ++connections;
    if (child != 0) continue;
    socket_.close();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &previous, nullptr);
    alarm(kConnectionSeconds);
    converse(connection.number(), respond);
    _exit(0);
  }
}

}  // namespace eml::studio
