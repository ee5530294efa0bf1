#pragma once

#include "runtime/strings/text.h"

// Tests on eight ASCII characters at once. Text in fields is too short for a call to memchr to pay, and too irregular
// for a loop over its characters to be predicted.
namespace eml::rt {

constexpr uint64_t in_every_byte(uint8_t byte) { return uint64_t{0x0101010101010101} * byte; }

// The top bit of each byte of the result says whether that character is in the range.
constexpr uint64_t bytes_between(uint64_t word, uint8_t first, uint8_t last) {
  return (word + in_every_byte(0x80 - first)) & ~(word + in_every_byte(0x7F - last)) & in_every_byte(0x80);
}
constexpr uint64_t bytes_equal(uint64_t word, uint8_t wanted) { return bytes_between(word, wanted, wanted); }

// Up to eight characters of a Str's text, with zeros past its end. The read may begin in the Str's header.
inline uint64_t word_at(std::string_view text, size_t offset) {
  const size_t missing = offset + 8 - std::min(offset + 8, text.size());
  uint64_t word = 0;
  std::memcpy(&word, text.data() + offset - missing, 8);
  return word >> (8 * missing);
}

// Walks forward through the text of an ASCII Str, by what `test` says of each word.
template <class Test>
class AsciiScanner {
 public:
  AsciiScanner(std::string_view text, Test test) : text_(text), test_(test) { load_block(0); }

  // The first position from `start` whose character passes the test, or fails it, or else the text's length.
  // `start` never goes back.
  size_t next(size_t start, bool passing = true) {
    while (start < text_.size()) {
      if (start - block_start_ >= kBlock) load_block(start);
      const uint64_t wanted = (passing ? passes_ : ~passes_) >> (start - block_start_);
      if (wanted != 0) return std::min(start + std::countr_zero(wanted), text_.size());
      start = block_start_ + kBlock;
    }
    return text_.size();
  }

 private:
  static constexpr size_t kBlock = 64;

  void load_block(size_t start) {
    block_start_ = start;
    passes_ = 0;
    for (size_t i = 0; i < std::min(kBlock, text_.size() - start); i += 8) {
      // The product gathers the eight top bits in its highest byte.
      passes_ |= (test_(word_at(text_, start + i)) * 0x0002040810204081 >> 56) << i;
    }
  }

  std::string_view text_;
  Test test_;
  size_t block_start_ = 0;
  uint64_t passes_ = 0;  // a bit for each character of the block
};

}  // namespace eml::rt
