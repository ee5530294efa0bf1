#pragma once

#include <optional>

#include "runtime/strings/text.h"

// Line endings, as the `newline` argument of a text stream treats them.
namespace eml::rt {

enum class Newline : uint8_t { Translated, Any, LineFeed, Return, ReturnLineFeed };

inline bool is_universal(Newline newline) { return newline <= Newline::Any; }
// The argument is absent, None or a str.
std::optional<Newline> find_newline(Value argument);
Ref newline_argument(Newline newline);
// The index after the first line ending within [start, stop), or kNotFound.
size_t find_line_end(const Text& text, size_t start, size_t stop, Newline newline);
// With each \n as writing translates it.
Ref with_line_endings(Ref text, Newline newline);

// Notes which line endings pass, may turn them all into \n, and never splits a \r\n.
struct NewlineFilter {
  bool translates = false;
  bool holds_return = false;  // the last text ended in \r, which has been kept back
  uint8_t seen = 0;

  Ref pass(Ref text, bool is_final);
  // The `newlines` attribute.
  Ref seen_endings() const;
};

// The (bytes, flags) that an incremental decoder's getstate() gives.
struct DecoderState {
  Ref undecoded;
  uint64_t flags = 0;
};
Result<DecoderState> to_decoder_state(Value pair);
// What a decoder's decode() gives.
Ref check_decoded(Ref text);

}  // namespace eml::rt
