#include "tools/lsp/framing.h"

#include <algorithm>
#include <charconv>

#include "base/text.h"

namespace eml::lsp {
namespace {

constexpr std::string_view kHeaderEnd = "\r\n\r\n";

// The field may follow any text, such as the rest of a body that was longer than its header said.
std::optional<std::size_t> content_length(const std::string& header) {
  constexpr std::string_view kField = "content-length:";
  const std::size_t field = ascii_lower(header).rfind(kField);
  if (field == std::string::npos) return std::nullopt;
  const std::size_t digits = std::min(header.find_first_not_of(" \t", field + kField.size()), header.size());
  std::size_t length = 0;
  const bool is_number =
      std::from_chars(header.data() + digits, header.data() + header.size(), length).ec == std::errc{};
  return is_number && length <= FrameReader::kLongestBody ? std::optional(length) : std::nullopt;
}

}  // namespace

void FrameReader::feed(std::string_view bytes) {
  buffer_.erase(0, start_);
  start_ = 0;
  buffer_ += bytes;
}

std::optional<std::string> FrameReader::next() {
  if (!body_size_) {
    const std::size_t end = buffer_.find(kHeaderEnd, start_);
    if (end == std::string::npos) {
      if (buffer_.size() - start_ > kLongestHeader) start_ = buffer_.size() - kLongestHeader;
      return std::nullopt;
    }
    body_size_ = content_length(buffer_.substr(start_, end - start_)).value_or(0);
    start_ = end + kHeaderEnd.size();
  }
  if (buffer_.size() - start_ < *body_size_) return std::nullopt;
  std::string body = buffer_.substr(start_, *body_size_);
  start_ += body.size();
  body_size_.reset();
  return body;
}

std::string framed(std::string_view body) {
  return "Content-Length: " + std::to_string(body.size()) + std::string(kHeaderEnd) + std::string(body);
}

}  // namespace eml::lsp
