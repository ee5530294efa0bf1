#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace eml::lsp {

// Cuts a stream of bytes into the bodies of its messages.
class FrameReader {
 public:
  static constexpr std::size_t kLongestHeader = std::size_t{64} << 10;
  static constexpr std::size_t kLongestBody = std::size_t{256} << 20;

  void feed(std::string_view bytes);
  // The next whole body. A header with no usable Content-Length gives an empty one, and reading goes on after it.
  std::optional<std::string> next();

 private:
  std::string buffer_;
  std::size_t start_ = 0;                 // what comes before it has been read
  std::optional<std::size_t> body_size_;  // once a header has been read
};

std::string framed(std::string_view body);

}  // namespace eml::lsp
