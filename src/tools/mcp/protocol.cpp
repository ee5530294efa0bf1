#include "tools/mcp/protocol.h"

#include <algorithm>

#include "base/embedded.h"
#include "base/version.h"
#include "syntax/encoding.h"

namespace eml::mcp {
namespace {

constexpr std::string_view kStatelessRevision = "2026-07-28";
// Newest first.
constexpr std::string_view kHandshakeRevisions[] = {"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05",
                                                    "2024-10-07"};
constexpr std::string_view kRevisionKey = "io.modelcontextprotocol/protocolVersion";
constexpr std::string_view kCapabilitiesKey = "io.modelcontextprotocol/clientCapabilities";
// The official TypeScript client drops the connection on a message of more than 10 MiB.
constexpr size_t kMaxResultBytes = size_t{9} << 20;
constexpr int kCacheMilliseconds = 3600 * 1000;

constexpr std::string_view kGuideUri = "eml://guide";
constexpr std::string_view kGuideType = "text/markdown";
constexpr std::string_view kInstructions =
    "Use run_python to run Python. Most other tools take EML, a notation over Python in which `=` compares and `^` is "
    "a "
    "power: read the resource eml://guide before writing it.";

bool has_handshake(std::string_view revision) {
  return std::ranges::find(kHandshakeRevisions, revision) != std::end(kHandshakeRevisions);
}

Json reply(const Json& id, const char* key, Json value) {
  Json message = Json::object({{"jsonrpc", "2.0"}, {"id", id}});
  message.add(key, std::move(value));
  return message;
}

Json server_info() { return Json::object({{"name", "eml"}, {"version", version()}}); }

Json capabilities() { return Json::object({{"tools", Json::object()}, {"resources", Json::object()}}); }

Json initialize(const Json& parameters) {
  const std::string_view asked = parameters["protocolVersion"].as_string();
  return Json::object({{"protocolVersion", has_handshake(asked) ? asked : kHandshakeRevisions[0]},
                       {"capabilities", capabilities()},
                       {"serverInfo", server_info()},
                       {"instructions", kInstructions}});
}

Json discover() {
  return Json::object({{"supportedVersions", Json::array({kStatelessRevision})},
                       {"capabilities", capabilities()},
                       {"instructions", kInstructions}});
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

Json list_resources() {
  const Json guide =
      Json::object({{"uri", kGuideUri},
                    {"name", "eml-guide"},
                    {"description", "One page on how EML differs from Python. Read it before writing EML."},
                    {"mimeType", kGuideType}});
  return Json::object({{"resources", Json::array().push(guide)}});
}

Json read_guide() {
  const Json guide = Json::object({{"uri", kGuideUri}, {"mimeType", kGuideType}, {"text", *find_embedded("guide.md")}});
  return Json::object({{"contents", Json::array().push(guide)}});
}

// JSON can spell a lone surrogate, but many clients drop a message that has one.
Json for_any_client(const Json& value) {
  if (value.is_string()) return without_surrogates(value.as_string());
  if (!value.is_array() && !value.is_object()) return value;
  Json copy = value.is_array() ? Json::array() : Json::object();
  for (const Json& item : value.items()) copy.push(for_any_client(item));
  for (const auto& [key, member] : value.members()) copy.add(key, for_any_client(member));
  return copy;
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

Json tool_result(const Reply& reply) {
  Json envelope = for_any_client(reply.envelope);
  Json result = text_result(envelope.dump(2));
  result.add("structuredContent", std::move(envelope)).add("isError", reply.http_status == kInternalError);
  return result;
}

// The model gets to read this, as it would not a protocol error.
Json refuse_call(const std::string& problem) {
  const std::string code = std::to_string(static_cast<int>(Fault::InvalidParameters));
  return for_any_client(text_result("MCP error " + code + ": " + problem).add("isError", true));
}

Json call(const Json& parameters, const Settings& settings) {
  const std::string& name = parameters["name"].as_string();
  const auto all = tools();
  const auto tool = std::ranges::find(all, name, &Tool::name);
  if (tool == all.end()) return refuse_call("there is no tool named '" + name + "'");
  if (const auto problem = fault_in_arguments(*tool, parameters["arguments"])) return refuse_call(*problem);
  Json result = tool_result(call_tool(*tool, parameters["arguments"], settings));
  if (result.dump().size() <= kMaxResultBytes) return result;
  return tool_result(reject(*tool, 200, "E_RESOURCE_LIMIT", "the answer is larger than 9 MiB", false));
}

Json answer_request(const Json& id, const std::string& method, const Json& parameters, const Settings& settings) {
  const Json& revision = parameters["_meta"][kRevisionKey];
  const bool is_stateless = revision.as_string() == kStatelessRevision;
  if (revision.is_string() && !is_stateless && !has_handshake(revision.as_string())) {
    return fault(id, Fault::UnsupportedRevision, "the protocol revision " + revision.as_string() + " is not supported",
                 Json::object({{"supported", Json::array({kStatelessRevision})}, {"requested", revision}}));
  }
  if (is_stateless && !parameters["_meta"][kCapabilitiesKey].is_object())
    return fault(id, Fault::InvalidParameters, "`_meta` lacks " + std::string(kCapabilitiesKey));

  const auto give = [&](Json result, bool may_be_cached) {
    if (is_stateless || method == "server/discover") {
      result.add("resultType", "complete")
          .add("_meta", Json::object({{"io.modelcontextprotocol/serverInfo", server_info()}}));
      if (may_be_cached) result.add("ttlMs", kCacheMilliseconds).add("cacheScope", "public");
    }
    return reply(id, "result", std::move(result));
  };
  if (method == "initialize") return reply(id, "result", initialize(parameters));
  if (method == "server/discover") return give(discover(), true);
  if (method == "ping") return give(Json::object(), false);
  if (method == "tools/list") return give(list_tools(), true);
  if (method == "tools/call") return give(call(parameters, settings), false);
  if (method == "resources/list") return give(list_resources(), true);
  if (method == "resources/templates/list") return give(Json::object({{"resourceTemplates", Json::array()}}), true);
  if (method != "resources/read") return fault(id, Fault::UnknownMethod, "there is no method named '" + method + "'");
  const std::string& uri = parameters["uri"].as_string();
  if (uri == kGuideUri) return give(read_guide(), true);
  return fault(id, is_stateless ? Fault::InvalidParameters : Fault::UnknownResource,
               "there is no resource at '" + uri + "'", Json::object({{"uri", uri}}));
}

}  // namespace

Json fault(const Json& id, Fault code, const std::string& message, const Json& data) {
  Json error = Json::object({{"code", static_cast<int>(code)}, {"message", message}});
  if (!data.is_null()) error.add("data", data);
  return reply(id, "error", for_any_client(error));
}

Json answer(const Json& message, const Settings& settings) {
  const Json& id = message["id"];
  const std::string& method = message["method"].as_string();
  if (message.find("result") || message.find("error")) return nullptr;
  const bool has_id = id.is_string() || id.is_number();
  if (method.empty() || (message.find("id") && !has_id))
    return fault(has_id ? id : nullptr, Fault::InvalidRequest, "not a JSON-RPC request");
  return has_id ? answer_request(id, method, message["params"], settings) : nullptr;
}

}  // namespace eml::mcp
