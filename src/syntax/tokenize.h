#pragma once

#include <vector>

#include "base/diagnostic.h"
#include "syntax/layout.h"
#include "syntax/token.h"

namespace eml {

struct Tokens {
  std::vector<Token> list;        // always ends with End
  bool is_cut_short = false;      // the text ends inside a bracket or triple quotes, or after a backslash
  std::size_t open_brackets = 0;  // at the end, if nothing else cuts the text short
  bool has_unclosed_string = false;
  bool has_broken_string = false;  // a one-quote string runs over a line break
};

// Whether a one-quote string may hold a line break, as it may in EML.
enum class BrokenStrings : bool { Refuse, Allow };

// Carries on after errors. Fills in `layout.comments`. The text must have no encoding_fault.
Tokens tokenize(const Source& source, Dialect dialect, BrokenStrings broken_strings, Layout& layout,
                Diagnostics& diagnostics);

// The parts of a string literal's opening, such as `rb"""`.
struct Opening {
  bool is_raw = false;
  bool is_bytes = false;
  bool is_template = false;
  bool has_fields = false;
  char quote = '"';
  std::uint32_t quote_size = 1;
  std::uint32_t size = 0;  // prefix and quotes
};
Opening opening_of(std::string_view literal);

}  // namespace eml
