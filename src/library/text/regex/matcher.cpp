#include "library/text/regex/matcher.h"

#include <cstdlib>

#include "library/text/regex/tree.h"
#include "runtime/strings/units.h"

namespace eml::rt::regex {
namespace {

template <class Unit>
[[gnu::always_inline]] inline size_t symbol_of(Unit code) {
  if constexpr (sizeof(Unit) == 1) return code;
  return std::min<size_t>(code, kWideSymbol);
}

template <class Unit>
[[gnu::always_inline]] inline size_t symbol_at(const Unit* text, int64_t position, int64_t stop) {
  return position < stop ? symbol_of(text[position]) : kEndSymbol;
}

template <class Unit>
[[gnu::always_inline]] inline bool is_member(const Instruction* instruction, Unit code) {
  if constexpr (sizeof(Unit) > 1) {
    if (code >= kWideSymbol && instruction->wide_test != nullptr) return passes_test(instruction->wide_test, code);
  }
  return instruction->members[symbol_of(code)] != 0;
}

// The first position from `position` that is not a member of the run, or `limit`.
template <class Unit>
[[gnu::always_inline]] inline int64_t end_of_run(const Instruction* run, const Unit* text, int64_t position,
                                                 int64_t limit) {
  if (run->scan != Scan::Table) {
    if (run->scan == Scan::Everything) return limit;
    using Block = Lanes<Unit>;
    const typename Block::Element excluded = run->excluded;
    for (; position + int64_t{Block::kCount} <= limit; position += Block::kCount) {
      if (const unsigned hits = Block::mask(Block::load(text + position) == excluded))
        return position + Block::first_lane(hits);
    }
  }
  while (position < limit && is_member(run, text[position])) ++position;
  return position;
}

int64_t limit_of_run(const Instruction* run, int64_t position, int64_t stop) {
  return run->second == kUnbounded ? stop : std::min<int64_t>(stop, position + run->second);
}

template <class Unit>
bool is_at(Place place, const Unit* text, int64_t position, int64_t stop) {
  switch (place) {
    case Place::BeginningOfLine: return position == 0 || text[position - 1] == '\n';
    case Place::End: return position == stop || (position + 1 == stop && text[position] == '\n');
    case Place::EndOfLine: return position == stop || (position < stop && text[position] == '\n');
    case Place::EndOfString: return position == stop;
    default: return position == 0;
  }
}

template <class Unit>
bool is_same_text(const Unit* first, const Unit* second, int64_t length, Folding folding) {
  if (folding == Folding::None) return std::equal(first, first + length, second);
  return std::equal(first, first + length, second,
                    [=](Unit one, Unit other) { return to_lower(one, folding) == to_lower(other, folding); });
}

bool is_set(const int64_t* span) { return span[0] >= 0 && span[1] >= span[0]; }

bool is_choice(Step step) {
  return step == Step::Split || step == Step::Dispatch || step == Step::GreedyRun || step == Step::LazyRun ||
         step == Step::EnterNot || step == Step::EndRound;
}

}  // namespace

Matcher::Matcher(const Program& program, const Text& subject, size_t stop)
    : program_(program), subject_(subject), stop_(static_cast<int64_t>(stop)) {
  if (program.slot_count > kInlineSlots) slots_ = new int64_t[program.slot_count];
}

Matcher::~Matcher() {
  if (slots_ != inline_slots_) delete[] slots_;
  if (stack_ != inline_stack_) std::free(stack_);
}

// The stack is full. Returns its new top.
Matcher::Entry* Matcher::grow_stack() {
  const size_t size = stack_end_ - stack_;
  auto* moved = static_cast<Entry*>(std::realloc(stack_ != inline_stack_ ? stack_ : nullptr, 2 * size * sizeof(Entry)));
  if (moved == nullptr) throw std::bad_alloc();
  if (stack_ == inline_stack_) std::copy_n(inline_stack_, size, moved);
  stack_ = moved;
  stack_end_ = moved + 2 * size;
  return moved + size;
}

// False if the entry is a choice.
[[gnu::always_inline]] inline bool Matcher::undo(const Entry& entry) {
  const Instruction* instruction = entry.instruction;
  switch (instruction->step) {
    case Step::Save: break;
    case Step::Close: slots_[program_.last_group_slot] = entry.second; break;
    case Step::EnterLoop:
    case Step::NextRound: slots_[instruction->slot + 1] = entry.second; break;
    default: return false;
  }
  slots_[instruction->slot] = entry.first;
  return true;
}

Matcher::Entry* Matcher::forget_choices(Entry* from, Entry* top) {
  return std::remove_if(from, top, [](const Entry& entry) { return is_choice(entry.instruction->step); });
}

// A failed attempt leaves the groups as it found them.
template <class Unit>
Result<bool> Matcher::attempt(const Unit* const text, const int64_t start, const bool must_advance,
                              const bool must_end) {
  static const void* const kSteps[] = {&&literal,      &&literals,   &&character,  &&greedy_run, &&lazy_run,
                                       &&peek,         &&peek_back,  &&place,      &&boundary,   &&save,
                                       &&close,        &&reference,  &&condition,  &&jump,       &&split,
                                       &&dispatch,     &&enter_loop, &&next_round, &&end_round,  &&enter_atomic,
                                       &&leave_atomic, &&leave_look, &&enter_not,  &&leave_not,  &&success};
  static_assert(std::size(kSteps) == static_cast<size_t>(Step::Success) + 1);

  const Instruction* const code = program_.instructions.data();
  const int64_t stop = stop_;
  int64_t* const slots = slots_;
  const Instruction* now = code;
  int64_t position = start;
  Entry* top = stack_;
  int64_t bound = 0;  // the least end of a greedy run, or the greatest of a lazy one
  unsigned ways = 0;
  const uint32_t* list = nullptr;

#define EML_PUSH(instruction, first, second) \
  do {                                       \
    if (top == stack_end_) [[unlikely]]      \
      top = grow_stack();                    \
    *top++ = {instruction, first, second};   \
  } while (false)
#define EML_GO(instruction)                       \
  do {                                            \
    now = (instruction);                          \
    goto* kSteps[static_cast<size_t>(now->step)]; \
  } while (false)

  EML_GO(code);

literal:
  if (position >= stop || text[position] != now->first) goto fail;
  ++position;
  EML_GO(now + 1);

literals: {
  const char32_t* wanted = program_.literals.data() + now->first;
  const int64_t length = now->second;
  if (stop - position < length) goto fail;
  for (int64_t i = 0; i < length; ++i) {
    if (text[position + i] != wanted[i]) goto fail;
  }
  position += length;
  EML_GO(now + 1);
}

character:
  if (position >= stop || !is_member(now, text[position])) goto fail;
  ++position;
  EML_GO(now + 1);

greedy_run:
  bound = position + now->first;
  if (bound > stop) goto fail;
  position = end_of_run(now, text, position, limit_of_run(now, position, stop));
  if (position < bound) goto fail;
  if (!now->gives_back[sizeof(Unit) > 1]) EML_GO(now + 1);
give_back:
  while (now->table[symbol_at(text, position, stop)] == 0) {
    if (position-- == bound) goto fail;
  }
  if (position != bound) EML_PUSH(now, position, bound);
  EML_GO(now + 1);

lazy_run: {
  const int64_t least = position + now->first;
  bound = limit_of_run(now, position, stop);
  if (least > stop || end_of_run(now, text, position, least) != least) goto fail;
  position = least;
}
take_more:
  for (; now->table[symbol_at(text, position, stop)] == 0; ++position) {
    if (position == bound || !is_member(now, text[position])) goto fail;
  }
  if (position != bound && is_member(now, text[position])) EML_PUSH(now, position, bound);
  EML_GO(now + 1);

peek:
  if ((position < stop && is_member(now, text[position])) == now->is_negated) goto fail;
  EML_GO(now + 1);

peek_back:
  if ((position > 0 && position <= stop && is_member(now, text[position - 1])) == now->is_negated) goto fail;
  EML_GO(now + 1);

place:
  if (!is_at(static_cast<Place>(now->first), text, position, stop)) goto fail;
  EML_GO(now + 1);

boundary: {
  const bool follows_word = position > 0 && is_member(now, text[position - 1]);
  if ((follows_word != (position < stop && is_member(now, text[position]))) == now->is_negated) goto fail;
  EML_GO(now + 1);
}

save:
  EML_PUSH(now, slots[now->slot], 0);
  slots[now->slot] = position;
  EML_GO(now + 1);

close:
  EML_PUSH(now, slots[now->slot], slots[program_.last_group_slot]);
  slots[now->slot] = position;
  slots[program_.last_group_slot] = now->first;
  EML_GO(now + 1);

reference: {
  const int64_t* span = slots + now->slot;
  const int64_t length = span[1] - span[0];
  if (!is_set(span) || (length != 0 && length > stop - position)) goto fail;
  if (!is_same_text(text + span[0], text + position, length, now->folding)) goto fail;
  position += length;
  EML_GO(now + 1);
}

condition:
  EML_GO(is_set(slots + now->slot) ? now + 1 : code + now->second);

jump:
  EML_GO(code + now->first);

split:
  ways = now->table[symbol_at(text, position, stop)];
choose:
  if (ways == 1) EML_GO(code + now->first);
  if (ways == 2) EML_GO(code + now->second);
  if (ways == 0) goto fail;
  EML_PUSH(now, position, 0);
  EML_GO(code + now->first);

dispatch:
  list = program_.lists.data() + program_.lists[now->first + symbol_at(text, position, stop)];
  if (list[0] == 0) goto fail;
try_listed:
  if (list[1] != 0) EML_PUSH(now, position, list + 1 - program_.lists.data());
  EML_GO(code + list[0]);

enter_loop:
  EML_PUSH(now, slots[now->slot], slots[now->slot + 1]);
  slots[now->slot] = 0;
  slots[now->slot + 1] = -1;
  EML_GO(code + now->first);

next_round:
  EML_PUSH(now, slots[now->slot], slots[now->slot + 1]);
  ++slots[now->slot];
  slots[now->slot + 1] = position;
  EML_GO(now + 1);

end_round: {
  int64_t* const round = slots + now->slot;
  if (round[0] < now->least) {
    const Instruction* again = code + (now->is_negated ? now->second : now->first);
    EML_PUSH(again, round[0], round[1]);
    ++round[0];
    if (!poll().ok()) return Failure{};
    EML_GO(again + 1);
  }
  ways = now->table[symbol_at(text, position, stop)];
  // An optional round that took nothing is the last.
  if (round[1] == position || (round[0] >= now->most && now->most != kUnbounded)) ways &= now->is_negated ? 1 : 2;
  goto choose;
}

enter_atomic:
  if (position < now->first) goto fail;
  slots[now->slot] = top - stack_;
  slots[now->slot + 1] = position;
  position -= now->first;
  EML_GO(now + 1);

leave_look:
  position = slots[now->slot + 1];
leave_atomic:
  top = forget_choices(stack_ + slots[now->slot], top);
  EML_GO(now + 1);

enter_not:
  if (position < now->first) EML_GO(code + now->second);
  slots[now->slot] = top - stack_;
  EML_PUSH(now, position, 0);
  position -= now->first;
  EML_GO(now + 1);

leave_not:
  for (const Entry* base = stack_ + slots[now->slot]; top != base;) undo(*--top);
  goto fail;

success:
  if ((must_end && position != stop) || (must_advance && position == start)) goto fail;
  slots[0] = start;
  slots[1] = position;
  return true;

fail:
  do {
    if (top == stack_) return false;
  } while (undo(*--top));
  now = top->instruction;
  position = top->first;
  bound = top->second;
  if (!poll().ok()) return Failure{};
  switch (now->step) {
    case Step::GreedyRun: --position; goto give_back;
    case Step::LazyRun: ++position; goto take_more;
    case Step::Dispatch: list = program_.lists.data() + bound; goto try_listed;
    default: EML_GO(code + now->second);
  }
#undef EML_PUSH
#undef EML_GO
}

template <class Unit>
Result<bool> Matcher::search(const Unit* text, int64_t start, bool must_advance) {
  const Program& program = program_;
  const int64_t last = program.anchor == Anchor::Beginning ? std::min<int64_t>(0, stop_) : stop_ - program.least_length;
  for (int64_t position = start; position <= last; ++position) {
    if (program.anchor == Anchor::BeginningOfLine) {
      const size_t line_end = position != 0 ? subject_.find(U'\n', position - 1, stop_) : 0;
      if (line_end == kNotFound) return false;
      if (position != 0) position = static_cast<int64_t>(line_end) + 1;
    } else if (program.prefix) {
      position = static_cast<int64_t>(subject_.find(Text(program.prefix.template as<Str>()), position, stop_));
      if (position < 0) return false;
    } else {
      const uint8_t* opening = program.opening;
      while (position < last && opening[symbol_of(text[position])] == 0) ++position;
    }
    if (program.opening[symbol_at(text, position, stop_)] == 0) continue;
    if (program.first_set != nullptr && (position == stop_ || !is_in_set(program.first_set, text[position]))) continue;
    if (EML_TRY(attempt(text, position, must_advance && position == start, false))) return true;
    if (program.leading_run != 0)
      position = end_of_run(&program.instructions[program.leading_run - 1], text, position, stop_);
    EML_TRY(poll());
  }
  return false;
}

Result<bool> Matcher::find(Goal goal, size_t start, bool must_advance) {
  std::memset(slots_, -1, (program_.last_group_slot + 1) * sizeof(int64_t));
  const auto from = static_cast<int64_t>(start);
  return visit_units(&subject_, [&](const auto* text) -> Result<bool> {
    if (goal == Goal::Search) return search(text, from, must_advance);
    if (from <= stop_ && stop_ - from < program_.least_length) return false;
    return attempt(text, from, must_advance, goal == Goal::Whole);
  });
}

}  // namespace eml::rt::regex
