#pragma once

#include "library/text/regex/program.h"
#include "runtime/strings/text.h"

namespace eml::rt::regex {

// Runs a program on one subject, any number of times. It backtracks through a stack of its own, which holds both the
// choices left to try and the old values of the slots changed since. It lives on the machine stack, and allocates only
// for a large pattern or a deep match.
class Matcher {
 public:
  enum class Goal : uint8_t { Prefix, Whole, Search };

  // The subject's bytes must stay where they are.
  Matcher(const Program& program, const Text& subject, size_t stop);
  Matcher(const Matcher&) = delete;
  Matcher& operator=(const Matcher&) = delete;
  ~Matcher();

  // With `must_advance`, an empty match at `start` does not count.
  Result<bool> find(Goal goal, size_t start, bool must_advance);

  // After a match: the start and end of each group from 0, then the number of the last group closed. Negative if unset.
  const int64_t* slots() const { return slots_; }
  size_t start() const { return slots_[0]; }
  size_t end() const { return slots_[1]; }

 private:
  // What each field holds depends on the instruction that left it.
  struct Entry {
    const Instruction* instruction;
    int64_t first;
    int64_t second;
  };
  static constexpr size_t kInlineEntries = 96;
  static constexpr size_t kInlineSlots = 192;

  template <class Unit>
  Result<bool> search(const Unit* text, int64_t start, bool must_advance);
  template <class Unit>
  Result<bool> attempt(const Unit* text, int64_t start, bool must_advance, bool must_end);
  Entry* grow_stack();
  bool undo(const Entry& entry);
  Entry* forget_choices(Entry* from, Entry* top);

  const Program& program_;
  Text subject_;
  int64_t stop_;
  int64_t* slots_ = inline_slots_;
  Entry* stack_ = inline_stack_;
  Entry* stack_end_ = inline_stack_ + kInlineEntries;
  int64_t inline_slots_[kInlineSlots];
  Entry inline_stack_[kInlineEntries];
};

// False only if no match can start there. It is much cheaper than making a Matcher.
inline bool may_match_at(const Program& program, const Text& subject, size_t start, size_t stop) {
  return program.opening[start < stop ? std::min<char32_t>(subject[start], 256) : 257] != 0;
}

}  // namespace eml::rt::regex
