// The tools that the MCP server and the studio's /ai/tools/ routes offer, and the envelope of their answers.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/json.h"
#include "base/source.h"
#include "engine/sandbox.h"

namespace eml::mcp {

inline constexpr int kInternalError = 500;

struct Answer {
  bool ok = false;
  Json result;
  Json warnings = Json::array();
  Json errors = Json::array();
};

// What the server's command line says of every run.
struct Settings {
  engine::SandboxOptions sandbox;
  bool limits_python_steps = false;  // Otherwise only time bounds `run_python`.
};

struct Request {
  Source source;
  std::string option;  // The value of Tool::option, or empty.
  const Settings& settings;
};

// A string that a tool may be given beside `source`.
struct Option {
  std::string_view name;
  std::string_view description;
  std::string_view choices = {};  // As "a|b", if it must be one of them.
};

struct Tool {
  std::string_view name;
  std::string_view envelope_name;
  std::string_view route;  // Below /ai/tools/.
  std::string_view description;
  Answer (*run)(const Request& request);
  std::string_view language = "EML";  // Of its source.
  bool takes_whole_files = false;     // The limits in admission.h are then only on length.
  Option option = {};

  bool takes_source() const { return name != "health"; }
};

struct Reply {
  Json envelope;
  int http_status = 200;
};

std::span<const Tool> tools();
Json input_schema(const Tool& tool);
// What is wrong with the arguments of a call, if anything.
std::optional<std::string> fault_in_arguments(const Tool& tool, const Json& arguments);

// The arguments have no fault. Never throws: every failure is an error in the envelope.
Reply call_tool(const Tool& tool, const Json& arguments, const Settings& settings = {});

// The reply to a request that never reached its tool.
Reply reject(const Tool& tool, int http_status, std::string_view code, const std::string& message,
             const Json& recoverable);

}  // namespace eml::mcp
