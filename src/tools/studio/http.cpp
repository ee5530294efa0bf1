// Beast parses the requests. Its sockets are not used: Asio does work before main, which every `eml run` would pay for.
#include "tools/studio/http.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>
#include <csignal>
#include <list>

#include "base/failure.h"

namespace eml::studio {
namespace {

namespace http = boost::beast::http;
using boost::beast::error_code;
using Text = boost::beast::string_view;

constexpr size_t kMaxBodyBytes = size_t{1} << 20;
constexpr uint32_t kMaxHeaderBytes = 64 << 10;
constexpr size_t kMaxCallers = 256;
constexpr int kMaxWorkers = 32;
constexpr unsigned kAnswerSeconds = 30;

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

// A connection whose request is still arriving, or waits for a worker. A body that is too large is read and dropped,
// because a client that is still sending would not see the refusal.
class Caller {
 public:
  explicit Caller(Descriptor connection) : connection_(std::move(connection)) {
    parser_.eager(true);
    parser_.header_limit(kMaxHeaderBytes);
    parser_.body_limit(UINT64_MAX);
    parser_.request.connection = connection_.number();
  }

  int number() const { return connection_.number(); }
  bool has_spoken() const { return is_faulty_ || parser_.is_done(); }
  // Null if what arrived is not a whole request.
  const Request* request() const { return is_faulty_ ? nullptr : &parser_.request; }

  // Call it only when there is something to read.
  void listen() {
    is_faulty_ = bytes_.size() > kMaxBodyBytes || read_some(number(), bytes_) <= 0;
    if (is_faulty_) return;
    error_code error;
    bytes_.erase(0, parser_.put(boost::asio::const_buffer(bytes_.data(), bytes_.size()), error));
    is_faulty_ = error && error != http::error::need_more;
    if (parser_.is_header_done() && std::exchange(parser_.expects_continue, false)) {
      constexpr std::string_view kContinue = "HTTP/1.1 100 Continue\r\n\r\n";
      send(number(), kContinue.data(), kContinue.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    }
  }

 private:
  Descriptor connection_;
  RequestParser parser_;
  std::string bytes_;
  bool is_faulty_ = false;
};

// Where there are too many, the one that has kept us waiting longest makes way.
void admit(int socket, std::list<Caller>& callers) {
  Descriptor connection(accept4(socket, nullptr, nullptr, SOCK_CLOEXEC));
  const bool is_full = connection.is_open() ? callers.size() >= kMaxCallers : errno == EMFILE;
  if (is_full && !callers.empty()) {
    const auto idle =
        std::find_if(callers.begin(), callers.end(), [](const Caller& each) { return !each.has_spoken(); });
    callers.erase(idle != callers.end() ? idle : callers.begin());
  }
  if (connection.is_open()) callers.emplace_back(std::move(connection));
}

void answer(int connection, const Request* request, FunctionRef<Response(const Request&)> respond) {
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

HttpServer::HttpServer(uint16_t port) : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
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
  std::list<Caller> callers;
  for (int workers = 0;;) {
    std::vector<pollfd> sources{{signals.number(), POLLIN, 0}, {socket_.number(), POLLIN, 0}};
    for (const Caller& caller : callers) sources.push_back({caller.has_spoken() ? -1 : caller.number(), POLLIN, 0});
    if (poll(sources.data(), sources.size(), -1) < 0) continue;
    if (signalfd_siginfo caught{}; sources[0].revents != 0) {
      if (read(signals.number(), &caught, sizeof caught) > 0 && caught.ssi_signo != SIGCHLD) return;
      while (waitpid(-1, nullptr, WNOHANG) > 0) --workers;
    }
    auto source = sources.begin() + 2;
    for (auto caller = callers.begin(); caller != callers.end(); ++source) {
      if (source->revents != 0) caller->listen();
      if (!caller->has_spoken() || workers == kMaxWorkers) {
        ++caller;
        continue;
      }
      const pid_t child = fork();
      if (child == 0) {
        socket_.close();
        callers.remove_if([&](const Caller& other) { return &other != &*caller; });
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        sigprocmask(SIG_SETMASK, &previous, nullptr);
        alarm(kAnswerSeconds);
        answer(caller->number(), caller->request(), respond);
        _exit(0);
      }
      if (child > 0) ++workers;
      caller = callers.erase(caller);
    }
    if (sources[1].revents != 0) admit(socket_.number(), callers);
  }
}

// Nothing more is due on the connection, so SIGIO, which ends a process, means that it has closed.
HangUpWatch::HangUpWatch(const Request& request) : connection_(request.connection) {
  signal(SIGIO, SIG_DFL);
  fcntl(connection_, F_SETOWN, getpid());
  fcntl(connection_, F_SETFL, O_ASYNC);
  pollfd already{connection_, POLLRDHUP, 0};
  if (poll(&already, 1, 0) > 0) _exit(0);
}

HangUpWatch::~HangUpWatch() { fcntl(connection_, F_SETFL, 0); }

}  // namespace eml::studio
