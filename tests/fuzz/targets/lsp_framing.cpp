// The input is what an editor sends. However it is cut into reads, it holds the same messages.
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "base/json.h"
#include "tools/lsp/framing.h"

namespace {

std::vector<std::string> bodies_of(std::string_view stream, std::size_t piece) {
  eml::lsp::FrameReader reader;
  std::vector<std::string> bodies;
  for (std::size_t at = 0; at < stream.size(); at += piece) {
    reader.feed(stream.substr(at, piece));
    while (auto body = reader.next()) bodies.push_back(std::move(*body));
  }
  return bodies;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string stream(reinterpret_cast<const char*>(data), size);
  const std::vector<std::string> bodies = bodies_of(stream, size + 1);
  if (bodies != bodies_of(stream, size % 7 + 1)) std::abort();
  if (bodies_of(eml::lsp::framed(stream), 3) != std::vector{stream}) std::abort();
  for (const std::string& body : bodies) {
    const auto message = eml::Json::parse(body);
    if (message && !eml::Json::parse(message->dump())) std::abort();
  }
  return 0;
}
