#include "mcp/server.h"

#include <unistd.h>

#include <algorithm>

#include "base/files.h"
#include "base/version.h"
#include "mcp/tools.h"

namespace eml::mcp {
namespace {

constexpr std::string_view kProtocolVersions[] = {"2025-11-25", "2025-06-18", "2025-03-26",
                                                  "2024-11-05"};  // Newest first.
constexpr size_t kMaxMessageBytes = size_t{16} << 20;
// The official TypeScript client drops the connection on a message of more than 10 MiB.
constexpr size_t kMaxResultBytes = size_t{9} << 20;

enum class Fault : int16_t {
  Parse = -32700,
  InvalidRequest = -32600,
  UnknownMethod = -32601,
  InvalidParameters = -32602
};

Json reply(const Json& id, const char* key, Json value) {
  Json message = Json::object({{"jsonrpc", "2.0"}, {"id", id}});
  message.add(key, std::move(value));
  return message;
}

Json fault(const Json& id, Fault code, const std::string& message) {
  return reply(id, "error", Json::object({{"code", static_cast<int>(code)}, {"message", message}}));
}

Json initialize(const Json& parameters) {
  const auto* asked =
      std::find(std::begin(kProtocolVersions), std::end(kProtocolVersions), parameters["protocolVersion"].as_string());
  return Json::object({{"protocolVersion", asked != std::end(kProtocolVersions) ? *asked : kProtocolVersions[0]},
                       {"capabilities", Json::object({{"tools", Json::object()}})},
                       {"serverInfo", Json::object({{"name", "eml"}, {"version", version()}})}});
}

Json list_tools() {
  Json list = Json::array();
  for (const Tool& tool : tools()) {
    list.push(Json::object({{"name", tool.name},
                            {"description", tool.description},
                            {"inputSchema", input_schema(tool)},
                            {"annotations", Json::object({{"readOnlyHint", true}, {"openWorldHint", false}})}}));
  }
  return Json::object({{"tools", list}});
}

Json text_result(std::string text) {
  Json item = Json::object({{"type", "text"}});
  item.add("text", std::move(text));
  Json content = Json::array();
  content.push(std::move(item));
  Json result = Json::object();
  result.add("content", std::move(content));
  return result;
}

Json tool_result(Reply reply) {
  Json result = text_result(reply.envelope.dump(2));
  result.add("structuredContent", std::move(reply.envelope)).add("isError", reply.http_status == kInternalError);
  return result;
}

Json call(const Json& parameters) {
  const std::string& name = parameters["name"].as_string();
  const Json& source = parameters["arguments"]["source"];
  const auto all = tools();
  const auto tool = std::find_if(all.begin(), all.end(), [&](const Tool& candidate) { return candidate.name == name; });
  if (tool == all.end() || (tool->takes_source() && !source.is_string())) {
    const std::string problem =
        tool == all.end() ? "there is no tool named '" + name + "'" : name + " needs a string, `source`";
    return text_result("MCP error " + std::to_string(static_cast<int>(Fault::InvalidParameters)) + ": " + problem)
        .add("isError", true);
  }
  Json result = tool_result(call_tool(*tool, source.as_string()));
  if (result.dump().size() <= kMaxResultBytes) return result;
  return tool_result(reject(*tool, 200, "E_RESOURCE_LIMIT", "the answer is larger than 9 MiB", false));
}

// Null for a message that takes no answer.
Json answer(const Json& message) {
  const Json& id = message["id"];
  const std::string& method = message["method"].as_string();
  if (message.find("result") || message.find("error")) return nullptr;
  const bool has_id = id.is_string() || id.is_number();
  if (method.empty() || (message.find("id") && !has_id))
    return fault(has_id ? id : nullptr, Fault::InvalidRequest, "not a JSON-RPC request");
  if (!has_id) return nullptr;
  if (method == "initialize") return reply(id, "result", initialize(message["params"]));
  if (method == "ping") return reply(id, "result", Json::object());
  if (method == "tools/list") return reply(id, "result", list_tools());
  if (method == "tools/call") return reply(id, "result", call(message["params"]));
  return fault(id, Fault::UnknownMethod, "there is no method named '" + method + "'");
}

Json answer_line(std::string_view line) {
  if (line.find_first_not_of(" \t\r") == std::string_view::npos) return nullptr;
  const auto message = Json::parse(line);
  if (!message) return fault(nullptr, Fault::Parse, "the message is not valid JSON");
  if (message->items().empty()) return answer(*message);
  Json answers = Json::array();
  for (const Json& item : message->items()) {
    if (Json one = answer(item); !one.is_null()) answers.push(std::move(one));
  }
  return answers.items().empty() ? nullptr : std::move(answers);
}

void send(const Json& message) {
  if (!message.is_null()) write_standard_output(message.dump() + "\n");
}

}  // namespace

void serve() {
  std::string line;
  bool is_too_long = false;
  for (std::string chunk; read_some(STDIN_FILENO, chunk) > 0; chunk.clear()) {
    for (const char byte : chunk) {
      if (byte == '\n') {
        send(is_too_long ? fault(nullptr, Fault::InvalidRequest, "the message is larger than 16 MiB")
                         : answer_line(line));
        line.clear();
        is_too_long = false;
      } else if (line.size() < kMaxMessageBytes) {
        line += byte;
      } else {
        is_too_long = true;
      }
    }
  }
  send(answer_line(line));
}

}  // namespace eml::mcp
