#pragma once

#include <memory>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "library/text/regex/code.h"
#include "runtime/core/ref.h"

// A pattern as the matcher runs it. Every choice looks at the next symbol (tree.h) in a table first, so that a way that
// cannot succeed is neither tried nor remembered.
namespace eml::rt::regex {

enum class Step : uint8_t {
  Literal,      // the code point `first`
  Literals,     // the `second` code points from literals[first]
  Character,    // one that is in `members`
  GreedyRun,    // from `first` to `second` of `members`, up to a symbol in `table`
  LazyRun,      // likewise
  Peek,         // the next character is in `members`, or with `is_negated` is not
  PeekBack,     // likewise the one before
  Place,        // is at Place `first`
  Boundary,     // `members` has just one of the characters on either side, or with `is_negated` does not
  Save,         // stores the position in `slot`
  Close,        // the same for the end of a group, whose number is `first`
  Reference,    // the text between the positions in `slot` and the next, by `folding`
  Condition,    // goes to `second` unless those are set
  Jump,         // to `first`
  Split,        // tries `first` and then `second`, as far as the low two bits in `table` allow each
  Dispatch,     // tries each of the list that starts at lists[lists[first + symbol]]
  EnterLoop,    // resets the count in `slot` and the position of the last round in the next; goes to `first`
  NextRound,    // counts a round that is optional
  EndRound,     // as Split between NextRound and what follows, for `least` to `most` rounds; lazy if `is_negated`
  EnterAtomic,  // stores the stack's depth in `slot` and the position in the next, and moves `first` characters back
  LeaveAtomic,  // forgets the choices since
  LeaveLook,    // and goes back to the position
  EnterNot,     // as EnterAtomic, with a choice of `second` for when the part fails
  LeaveNot,     // undoes all since, and fails
  Success,
};

// Shortcuts for finding the end of a run.
enum class Scan : uint8_t { Table, Everything, AllBut };

struct Instruction {
  Step step;
  Scan scan = Scan::Table;
  Folding folding = Folding::None;
  bool is_negated = false;
  bool gives_back[2] = {};  // whether a GreedyRun may have to, in a narrow subject and in a wide one
  uint8_t excluded = 0;     // for Scan::AllBut
  uint32_t first = 0;
  uint32_t second = 0;
  uint32_t slot = 0;
  uint32_t least = 0;
  uint32_t most = 0;
  const uint8_t* members = nullptr;     // by symbol
  const uint32_t* wide_test = nullptr;  // if not null, decides for code points from 256 up
  const uint8_t* table = nullptr;
};

// Where a search need try.
enum class Anchor : uint8_t { None, Beginning, BeginningOfLine };

struct Program {
  std::vector<Instruction> instructions;
  std::vector<char32_t> literals;
  std::vector<uint32_t> lists;  // each list of instructions ends with 0
  std::unordered_set<std::string> tables;
  // Slots hold the span of each group from 0, then the number of the last group closed, then the state of repeats.
  uint32_t last_group_slot = 0;
  uint32_t slot_count = 0;

  uint32_t least_length = 0;
  const uint8_t* opening = nullptr;     // the symbols that a match can start with
  const uint32_t* first_set = nullptr;  // if not null, a search tries only the characters in it
  Anchor anchor = Anchor::None;
  Ref prefix;  // a Str that starts every match, or empty
  // If not 0, one more than the place of a run that leads the pattern. Where it fails, so would all starts inside it.
  uint32_t leading_run = 0;
};

// The program points into the code.
Result<std::unique_ptr<Program>> translate(std::span<const uint32_t> code, size_t groups);

}  // namespace eml::rt::regex
