// The tools that the MCP server and the studio's /ai/tools/ routes offer, and the envelope of their answers.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/json.h"
#include "base/source.h"

namespace eml::mcp {

inline constexpr int kInternalError = 500;

struct Answer {
  bool ok = false;
  Json result;
  Json warnings = Json::array();
  Json errors = Json::array();
};

struct Tool {
  std::string_view name;
  std::string_view envelope_name;
  std::string_view route;  // Below /ai/tools/.
  std::string_view description;
  Answer (*run)(const Source& source);

  bool takes_source() const { return name != "health"; }
};

struct Reply {
  Json envelope;
  int http_status = 200;
};

std::span<const Tool> tools();
Json input_schema(const Tool& tool);

// Never throws: every failure is an error in the envelope.
Reply call_tool(const Tool& tool, const std::string& source);

// The reply to a request that never reached its tool.
Reply reject(const Tool& tool, int http_status, std::string_view code, const std::string& message,
             const Json& recoverable);

}  // namespace eml::mcp
