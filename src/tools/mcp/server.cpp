// Requests are answered in order, but for pings and cancellations, which are also heard while a program runs.
#include "tools/mcp/server.h"

#include <unistd.h>

#include <deque>

#include "base/files.h"
#include "tools/mcp/protocol.h"

namespace eml::mcp {
namespace {

constexpr size_t kMaxMessageBytes = size_t{16} << 20;
// With this much waiting, a run reads no further.
constexpr size_t kMaxWaitingBytes = 2 * kMaxMessageBytes;

void send(const Json& message) {
  if (!message.is_null()) write_standard_output(message.dump() + "\n");
}

class Server final : ChildListener {
 public:
  explicit Server(Settings settings) : settings_(std::move(settings)) { settings_.sandbox.listener = this; }

  void serve() {
    while (!waiting_.empty() || !is_at_end_) {
      if (waiting_.empty()) {
        receive();
        continue;
      }
      const Incoming next = std::move(waiting_.front());
      waiting_.pop_front();
      waiting_bytes_ -= next.size;
      send(next.refusal.is_null() ? answer_all(next.message) : next.refusal);
    }
  }

 private:
  struct Incoming {
    Json message;
    Json refusal;  // for a line that holds no message
    size_t size = 0;
  };

  int watched_descriptor() const override {
    return is_at_end_ || waiting_bytes_ > kMaxWaitingBytes ? -1 : STDIN_FILENO;
  }

  bool goes_on(bool is_readable) override {
    if (is_readable) receive();
    if (std::exchange(may_hold_ping_, false)) {
      for (Incoming& each : waiting_) {
        if (each.message["method"].as_string() != "ping") continue;
        send(answer(each.message, settings_));
        withdraw(each.message);
      }
    }
    return !is_cancelled_;
  }

  // Leaves a notification in its place, which takes no answer.
  static void withdraw(Json& request) { request = Json::object({{"method", "notifications/cancelled"}}); }

  Json answer_one(const Json& message) {
    current_id_ = message["id"].dump();
    is_cancelled_ = false;
    Json reply = answer(message, settings_);
    current_id_.clear();
    return is_cancelled_ ? nullptr : std::move(reply);
  }

  Json answer_all(const Json& message) {
    if (message.items().empty()) return answer_one(message);
    Json answers = Json::array();
    for (const Json& item : message.items()) {
      if (Json one = answer_one(item); !one.is_null()) answers.push(std::move(one));
    }
    return answers.items().empty() ? nullptr : std::move(answers);
  }

  void cancel(const Json& id) {
    if (id.is_null()) return;
    const std::string wanted = id.dump();
    is_cancelled_ |= wanted == current_id_;
    for (Incoming& each : waiting_) {
      if (each.message["id"].dump() == wanted && each.message["method"].as_string() == "tools/call")
        withdraw(each.message);
    }
  }

  void end_line() {
    const std::string line = std::exchange(line_, "");
    Incoming incoming{.size = sizeof(Incoming) + line.size()};
    if (line.size() > kMaxMessageBytes) {
      incoming.refusal = fault(nullptr, Fault::InvalidRequest, "the message is larger than 16 MiB");
    } else if (line.find_first_not_of(" \t\r") == std::string::npos) {
      return;
    } else if (auto message = Json::parse(line)) {
      incoming.message = std::move(*message);
    } else {
      incoming.refusal = fault(nullptr, Fault::Parse, "the message is not valid JSON");
    }
    const std::string& method = incoming.message["method"].as_string();
    if (method == "notifications/cancelled") cancel(incoming.message["params"]["requestId"]);
    may_hold_ping_ |= method == "ping";
    waiting_bytes_ += incoming.size;
    waiting_.push_back(std::move(incoming));
  }

  // Takes in what one read gives.
  void receive() {
    std::string chunk;
    is_at_end_ = read_some(STDIN_FILENO, chunk) <= 0;
    for (const char byte : chunk) {
      if (byte == '\n') {
        end_line();
      } else if (line_.size() <= kMaxMessageBytes) {
        line_ += byte;
      }
    }
    if (is_at_end_) end_line();
  }

  Settings settings_;
  std::string line_;
  std::deque<Incoming> waiting_;
  size_t waiting_bytes_ = 0;
  std::string current_id_;  // as JSON
  bool is_cancelled_ = false;
  bool may_hold_ping_ = false;
  bool is_at_end_ = false;
};

}  // namespace

void serve(Settings settings) { Server(std::move(settings)).serve(); }

}  // namespace eml::mcp
