#pragma once

#include <bitset>
#include <span>
#include <vector>

#include "library/text/regex/code.h"
#include "runtime/core/ref.h"

// A pattern's code as a tree, in which each part knows what it can start with.
namespace eml::rt::regex {

// What comes next in the subject is one of these symbols: a code point below 256, any other, or the end.
inline constexpr size_t kWideSymbol = 256;
inline constexpr size_t kEndSymbol = 257;
inline constexpr size_t kSymbols = 258;
using Symbols = std::bitset<kSymbols>;

inline Symbols all_symbols() { return Symbols().set(); }

// The next symbols on which a part may match. Either set may hold too many, but never too few.
struct Opening {
  Symbols taken;                   // by consuming it
  Symbols passed = all_symbols();  // by consuming nothing

  // Those on which the part may match and be followed by something that starts with `after`.
  Symbols before(const Symbols& after) const { return taken | (passed & after); }
};

struct Node;
struct Sequence {
  std::vector<Node> nodes;
  Opening opening;
};

enum class Greed : uint8_t { Greedy, Lazy, Possessive };

struct Node {
  enum class Kind : uint8_t {
    Character,  // `test`
    Run,        // `test`, repeated
    Loop,       // the part, repeated
    Branch,     // one of the parts
    Mark,       // sets mark `number`
    Place,      // is at Place `number`
    Reference,  // the text of group `number`, from 0
    Condition,  // the first part if group `number` is set, or else the second
    Atomic,
    Look,  // the part matches from `number` characters back, or with `is_negated` does not
  };

  Kind kind;
  Greed greed = Greed::Greedy;
  Folding folding = Folding::None;
  bool is_negated = false;
  uint32_t number = 0;
  uint32_t least = 0;
  uint32_t most = 0;
  const uint32_t* test = nullptr;
  Symbols members;  // those that may pass `test`
  std::vector<Sequence> parts;
  Opening opening;
};

struct Tree {
  Sequence body;
  uint32_t least_length = 0;
  std::span<const uint32_t> prefix;     // what every match starts with
  const uint32_t* first_set = nullptr;  // a search tries only the characters in it
  bool reads_groups = false;
};

// The tree points into the code. Raises RuntimeError if that is malformed.
Result<Tree> read_tree(std::span<const uint32_t> code, size_t groups);

Symbols symbols_passing(const uint32_t* test);

}  // namespace eml::rt::regex
