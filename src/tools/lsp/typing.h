// Reads the statement that is being typed, which is seldom whole enough to be in the tree.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "tools/lsp/resolver.h"

namespace eml::lsp {

struct OpenBracket {
  std::uint32_t at = 0;
  std::uint32_t commas = 0;
  std::uint32_t item = 0;  // where the last item starts
};

struct Typing {
  std::uint32_t statement = 0;        // where it starts
  std::vector<OpenBracket> brackets;  // outermost first
};
Typing typing_at(const Source& source, std::uint32_t offset);

const Scope* scope_at(const Program& program, std::uint32_t offset);

// The value of the name, with any attributes, calls and subscripts, or of the literal, that ends at `end`.
Inferred value_before(Resolver& resolver, const Document& document, std::uint32_t end);

// Where the name that ends at `end` starts, which is `end` if there is none.
std::uint32_t word_start(std::string_view text, std::uint32_t end);

}  // namespace eml::lsp
