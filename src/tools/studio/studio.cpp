#include "tools/studio/studio.h"

#include <algorithm>

#include "base/embedded.h"
#include "base/files.h"
#include "base/version.h"
#include "tools/mcp/tools.h"
#include "tools/studio/http.h"
#include "tools/studio/workbench.h"

namespace eml::studio {
namespace {

constexpr std::string_view kJsonType = "application/json; charset=utf-8";
constexpr std::string_view kLinesType = "application/jsonl; charset=utf-8";
constexpr std::string_view kToolsPath = "/ai/tools/";

constexpr std::pair<std::string_view, std::string_view> kContentTypes[] = {
    {".html", "text/html; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".svg", "image/svg+xml"},
};

Response json(const Json& value, int status = 200) { return {status, kJsonType, value.dump()}; }

Response problem(int status, const std::string& message) { return {.status = status, .body = message + "\n"}; }

// Any port will do, as a tunnel may change it. Another name is a page elsewhere whose DNS points here.
bool is_local_host(std::string_view host) {
  const size_t colon = host.find_last_not_of("0123456789");
  if (colon != std::string_view::npos && host[colon] == ':') host = host.substr(0, colon);
  return host == "127.0.0.1" || host == "localhost" || host == "[::1]";
}

Response call_tool(const mcp::Tool& tool, const Request& request) {
  if (!tool.takes_source() && request.method != "POST") {
    Json health = Json::object({{"ok", true}});
    const mcp::Reply reply = mcp::call_tool(tool, nullptr);
    for (const auto& [key, value] : reply.envelope["result"].members()) health.add(key, value);
    return json(health);
  }
  const Json body = Json::parse(request.body).value_or(nullptr);
  mcp::Reply reply;
  if (request.method != "POST" || !tool.takes_source()) {
    reply = mcp::reject(tool, 405, "E_METHOD_NOT_ALLOWED", tool.takes_source() ? "use POST" : "use GET", nullptr);
  } else if (request.is_too_large) {
    reply = mcp::reject(tool, 413, "E_PAYLOAD_TOO_LARGE", "the request is larger than 1 MiB", false);
  } else if (!body["source"].is_string()) {
    reply = mcp::reject(tool, 400, "E_BAD_REQUEST", "the body must be a JSON object with a string, `source`", true);
  } else if (const auto fault = mcp::fault_in_arguments(tool, body)) {
    reply = mcp::reject(tool, 400, "E_BAD_REQUEST", *fault, true);
  } else {
    reply = mcp::call_tool(tool, body);
  }
  return json(reply.envelope, reply.http_status);
}

Json tool_catalog() {
  Json list = Json::array();
  for (const mcp::Tool& tool : mcp::tools()) {
    list.push(Json::object({{"name", tool.envelope_name},
                            {"method", tool.takes_source() ? "POST" : "GET"},
                            {"path", std::string(kToolsPath) + std::string(tool.route)},
                            {"description", tool.description},
                            {"input_schema", mcp::input_schema(tool)}}));
  }
  return Json::object({{"version", version()}, {"tools", list}});
}

Json openapi() {
  Json paths = Json::object();
  for (const mcp::Tool& tool : mcp::tools()) {
    const Json responses = Json::object({{"200", Json::object({{"description", "The tool's answer"}})}});
    Json operation =
        Json::object({{"operationId", tool.name}, {"summary", tool.description}, {"responses", responses}});
    if (tool.takes_source()) {
      const Json content = Json::object({{"application/json", Json::object({{"schema", mcp::input_schema(tool)}})}});
      operation.add("requestBody", Json::object({{"required", true}, {"content", content}}));
    }
    paths.add(std::string(kToolsPath) + std::string(tool.route),
              Json::object({{tool.takes_source() ? "post" : "get", operation}}));
  }
  return Json::object({{"openapi", "3.1.0"},
                       {"info", Json::object({{"title", "EML tools"}, {"version", version()}})},
                       {"paths", paths}});
}

Response call_workbench(const Request& request) {
  if (request.method != "POST") return problem(405, "Use POST.");
  if (request.is_too_large) return problem(413, "The program is larger than the studio's limit of 1 MiB.");
  const Json body = Json::parse(request.body).value_or(nullptr);
  if (!body["source"].is_string()) return problem(400, "The body must be a JSON object with a string, `source`.");
  const Dialect dialect = body["dialect"].as_string() == "python" ? Dialect::Python : Dialect::Eml;
  const Source source(dialect == Dialect::Python ? "program.py" : "program.eml", body["source"].as_string());
  const std::string& input = body["input"].as_string();
  if (request.path == "/api/run") return {200, kLinesType, run_for_page(source, dialect, input)};
  if (request.path == "/api/analyse") return json(analyse_for_page(source, dialect, !body["withoutTree"].as_boolean()));
  const HangUpWatch watch(request);
  return {200, kLinesType, record_for_page(source, dialect, input)};
}

Response route(const Request& request) {
  if (!is_local_host(request.host)) return problem(403, "The studio answers only to localhost.");
  if (!request.origin.empty() && request.origin != "http://" + request.host)
    return problem(403, "The studio answers only to its own page.");
  if (request.method == "OPTIONS") return {.status = 204, .headers = {{"allow", "GET, POST, OPTIONS"}}};
  std::string path = request.path == "/" ? "/index.html" : request.path;
  if (path.ends_with('/')) path.pop_back();
  for (const mcp::Tool& tool : mcp::tools()) {
    if (path.starts_with(kToolsPath) && path.substr(kToolsPath.size()) == tool.route) return call_tool(tool, request);
  }
  if (request.path == "/api/run" || request.path == "/api/analyse" || request.path == "/api/record")
    return call_workbench(request);
  if (request.method != "GET" && request.method != "HEAD") return problem(404, "There is nothing to post to here.");
  if (path == "/api/catalog") return json(catalog_for_page());
  if (path == "/ai/tools/tool-catalog.json") return json(tool_catalog());
  if (path == "/ai/tools/openapi.json") return json(openapi());
  if (path == "/healthz" || path == "/readyz") return json(Json::object({{"ok", true}}));
  if (path == "/version") return json(Json::object({{"version", version()}}));
  for (const auto& [suffix, type] : kContentTypes) {
    const auto file = path.ends_with(suffix) ? find_embedded("studio" + path) : std::nullopt;
    if (file) return {200, type, std::string(*file)};
  }
  return problem(404, "Not found.");
}

}  // namespace

void serve(uint16_t port) {
  HttpServer server(port);
  write_standard_output("EML studio: http://127.0.0.1:" + std::to_string(server.port()) + "/ (Ctrl-C stops it)\n");
  server.serve([](const Request& request) {
    Response response = route(request);
    response.headers.insert(
        response.headers.end(),
        {{"cache-control", "no-store"},
         {"x-content-type-options", "nosniff"},
         {"content-security-policy", "default-src 'self'; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'"}});
    return response;
  });
}

}  // namespace eml::studio
