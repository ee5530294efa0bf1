// The Model Context Protocol's messages. A request of revision 2026-07-28 says so itself, and older ones follow an
// `initialize`, so nothing needs remembering between them.
#pragma once

#include <cstdint>
#include <string>

#include "tools/mcp/tools.h"

namespace eml::mcp {

enum class Fault : int16_t {
  Parse = -32700,
  InvalidRequest = -32600,
  UnknownMethod = -32601,
  InvalidParameters = -32602,
  UnknownResource = -32002,
  UnsupportedRevision = -32022,
};

Json fault(const Json& id, Fault code, const std::string& message, const Json& data = nullptr);

// Null for a message that takes no answer.
Json answer(const Json& message, const Settings& settings);

}  // namespace eml::mcp
