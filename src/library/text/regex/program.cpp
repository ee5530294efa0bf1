#include "library/text/regex/program.h"

#include <algorithm>
#include <unordered_map>

#include "library/text/regex/tree.h"
#include "runtime/strings/text.h"
#include "runtime/strings/unicode.h"

namespace eml::rt::regex {
namespace {

using Kind = Node::Kind;

bool is_literal(const Node& node) {
  return node.kind == Kind::Character && static_cast<Opcode>(node.test[0]) == Opcode::Literal;
}
bool is_one(const Sequence& sequence, Kind kind) {
  return sequence.nodes.size() == 1 && sequence.nodes[0].kind == kind;
}

// The test for the characters of words, by which a boundary is found.
const uint32_t* word_test(Place place) {
  constexpr auto kCategory = static_cast<uint32_t>(Opcode::Category);
  static constexpr uint32_t kTests[][2] = {{kCategory, static_cast<uint32_t>(Category::Word)},
                                           {kCategory, static_cast<uint32_t>(Category::LocaleWord)},
                                           {kCategory, static_cast<uint32_t>(Category::UnicodeWord)}};
  if (place == Place::Boundary || place == Place::NonBoundary) return kTests[0];
  if (place < Place::LocaleBoundary) return nullptr;
  return kTests[place < Place::UnicodeBoundary ? 1 : 2];
}

// `re` builds the set that a search starts by with the whole pattern's flags, so in (?a:\W) it is not the set that the
// pattern itself starts with, and the search must obey both. Otherwise it tells nothing new.
bool has_stray_category(const Tree& tree) {
  const std::vector<Node>& nodes = tree.body.nodes;
  const auto first = std::find_if(nodes.begin(), nodes.end(), [](const Node& node) { return node.kind != Kind::Mark; });
  if (first == nodes.end() || first->kind != Kind::Character || plain_opcode(first->test[0]).opcode != Opcode::In)
    return false;
  const uint32_t* theirs = tree.first_set;
  for (const uint32_t* ours = first->test + 2;; ours += member_size(ours), theirs += member_size(theirs)) {
    if (*ours != *theirs) return true;
    if (static_cast<Opcode>(*ours) == Opcode::Failure) return false;
    if (static_cast<Opcode>(*ours) == Opcode::Category && ours[1] != theirs[1]) return true;
  }
}

// In (?:[^"\\]|\\.)* nothing else can take what the first alternative does, so it may as well take all it can at once.
void lengthen_plain_alternatives(Node& branch, const Symbols& after) {
  Symbols once = after;
  Symbols twice;
  for (const Sequence& part : branch.parts) {
    twice |= once & part.opening.before(all_symbols());
    once |= part.opening.before(all_symbols());
  }
  for (Sequence& part : branch.parts) {
    if (!is_one(part, Kind::Character) || (part.opening.taken & twice).any()) continue;
    Node& node = part.nodes[0];
    node.kind = Kind::Run;
    node.greed = Greed::Possessive;
    node.least = 1;
    node.most = kUnbounded;
  }
}

// `after` is always the symbols that what follows can start with. Inside anything atomic it is all of them, since the
// first way that such a part matches is the only one, whatever follows.
class Translator {
 public:
  explicit Translator(Program& program) : program_(program), code_(program.instructions) {}

  void translate(Tree& tree) {
    program_.least_length = tree.least_length;
    program_.opening = table_of(tree.body.opening.before(all_symbols()));
    if (tree.first_set != nullptr && has_stray_category(tree)) program_.first_set = tree.first_set;
    if (!tree.prefix.empty() && *std::max_element(tree.prefix.begin(), tree.prefix.end()) <= unicode::kLastCodePoint) {
      program_.prefix = make_str_from_code_points(std::u32string(tree.prefix.begin(), tree.prefix.end()));
    }
    note_first_node(tree);
    emit_sequence(tree.body, all_symbols());
    emit({Step::Success});
    for (Instruction& jump : code_) {
      while (jump.step == Step::Jump && is_final(code_[jump.first].step)) jump = code_[jump.first];
    }
  }

 private:
  // Whether it does the same wherever it stands.
  static bool is_final(Step step) {
    return step == Step::Jump || step == Step::Split || step == Step::Dispatch || step == Step::Success;
  }

  void note_first_node(const Tree& tree) {
    const std::vector<Node>& nodes = tree.body.nodes;
    const auto first =
        std::find_if(nodes.begin(), nodes.end(), [](const Node& node) { return node.kind != Kind::Mark; });
    if (first == nodes.end()) return;
    if (first->kind == Kind::Run && first->most == kUnbounded && !tree.reads_groups) {
      program_.leading_run = static_cast<uint32_t>(first - nodes.begin()) + 1;
    } else if (first->kind == Kind::Place && first->number <= static_cast<uint32_t>(Place::BeginningOfString)) {
      program_.anchor =
          static_cast<Place>(first->number) == Place::BeginningOfLine ? Anchor::BeginningOfLine : Anchor::Beginning;
    }
  }

  uint32_t here() const { return static_cast<uint32_t>(code_.size()); }
  uint32_t emit(const Instruction& instruction) {
    code_.push_back(instruction);
    return here() - 1;
  }
  uint32_t take_slots() { return std::exchange(program_.slot_count, program_.slot_count + 2); }

  const uint8_t* table_of(const Symbols& first, const Symbols& second = {}) {
    std::string table(kSymbols, 0);
    for (size_t i = 0; i < kSymbols; ++i) table[i] = static_cast<char>((first[i] ? 1 : 0) | (second[i] ? 2 : 0));
    return reinterpret_cast<const uint8_t*>(program_.tables.insert(std::move(table)).first->data());
  }

  Instruction testing(Step step, const uint32_t* test, const Symbols& members) {
    return {.step = step, .members = table_of(members), .wide_test = treats_wide_alike(test) ? nullptr : test};
  }

  void emit_sequence(Sequence& sequence, const Symbols& after) {
    std::vector<Node>& nodes = sequence.nodes;
    std::vector<Symbols> follows(nodes.size(), after);
    for (size_t i = nodes.size(); i-- > 1;) follows[i - 1] = nodes[i].opening.before(follows[i]);
    for (size_t i = 0; i < nodes.size();) {
      const auto start = static_cast<uint32_t>(program_.literals.size());
      if (i + 1 < nodes.size() && is_literal(nodes[i]) && is_literal(nodes[i + 1])) {
        for (; i < nodes.size() && is_literal(nodes[i]); ++i) program_.literals.push_back(nodes[i].test[1]);
        emit({.step = Step::Literals,
              .first = start,
              .second = static_cast<uint32_t>(program_.literals.size()) - start});
      } else {
        emit_node(nodes[i], follows[i]);
        ++i;
      }
    }
  }

  void emit_node(Node& node, const Symbols& after) {
    switch (node.kind) {
      case Kind::Character:
        emit(is_literal(node) ? Instruction{.step = Step::Literal, .first = node.test[1]}
                              : testing(Step::Character, node.test, node.members));
        return;
      case Kind::Run: return emit_run(node, after);
      case Kind::Loop:
        if (node.greed != Greed::Possessive) return emit_loop(node, after);
        return emit_atomic(0, Step::LeaveAtomic, [&] { emit_loop(node, all_symbols()); });
      case Kind::Branch: return emit_branch(node.parts, after);
      case Kind::Mark:
        emit({.step = node.number % 2 == 0 ? Step::Save : Step::Close,
              .first = node.number / 2 + 1,
              .slot = node.number + 2});
        return;
      case Kind::Place: return emit_place(static_cast<Place>(node.number));
      case Kind::Reference:
        emit({.step = Step::Reference, .folding = node.folding, .slot = 2 * node.number + 2});
        return;
      case Kind::Condition:
        return emit_either({.step = Step::Condition, .slot = 2 * node.number + 2}, node.parts[0], node.parts[1], after);
      case Kind::Atomic: return emit_atomic(0, Step::LeaveAtomic, [&] { emit_sequence(node.parts[0], all_symbols()); });
      case Kind::Look: return emit_look(node);
    }
  }

  void emit_run(const Node& node, const Symbols& after) {
    Instruction run = testing(node.greed == Greed::Lazy ? Step::LazyRun : Step::GreedyRun, node.test, node.members);
    run.first = node.least;
    run.second = node.most;
    run.table = table_of(after);
    Symbols contested = node.greed == Greed::Greedy && node.least != node.most ? node.members & after : Symbols();
    run.gives_back[1] = contested.any();
    run.gives_back[0] = contested.reset(kWideSymbol).any();
    if (run.wide_test == nullptr && node.members[kWideSymbol] && node.members.count() >= kWideSymbol) {
      run.scan = node.members.count() == kWideSymbol ? Scan::AllBut : Scan::Everything;
      run.excluded = static_cast<uint8_t>(std::find(run.members, run.members + kSymbols, 0) - run.members);
    }
    emit(run);
  }

  void emit_place(Place place) {
    const uint32_t* test = word_test(place);
    if (test == nullptr) {
      emit({.step = Step::Place, .first = static_cast<uint32_t>(place)});
      return;
    }
    const uint32_t boundary = emit(testing(Step::Boundary, test, symbols_passing(test)));
    code_[boundary].is_negated =
        place == Place::NonBoundary || place == Place::LocaleNonBoundary || place == Place::UnicodeNonBoundary;
  }

  template <class Body>
  void emit_atomic(uint32_t back, Step leave, Body emit_body) {
    const uint32_t slot = take_slots();
    const uint32_t enter =
        emit({.step = leave == Step::LeaveNot ? Step::EnterNot : Step::EnterAtomic, .first = back, .slot = slot});
    emit_body();
    emit({.step = leave, .slot = slot});
    code_[enter].second = here();
  }

  void emit_look(Node& look) {
    Sequence& body = look.parts[0];
    if (!is_one(body, Kind::Character) || look.number > 1) {
      return emit_atomic(look.number, look.is_negated ? Step::LeaveNot : Step::LeaveLook,
                         [&] { emit_sequence(body, all_symbols()); });
    }
    const uint32_t peek =
        emit(testing(look.number == 0 ? Step::Peek : Step::PeekBack, body.nodes[0].test, body.nodes[0].members));
    code_[peek].is_negated = look.is_negated;
  }

  void emit_either(const Instruction& choice, Sequence& first, Sequence& second, const Symbols& after) {
    const uint32_t start = emit(choice);
    code_[start].first = here();
    emit_sequence(first, after);
    const uint32_t jump = second.nodes.empty() ? 0 : emit({Step::Jump});
    code_[start].second = here();
    emit_sequence(second, after);
    if (jump != 0) code_[jump].first = here();
  }

  void emit_split(Sequence& first, Sequence& second, const Symbols& after) {
    emit_either({.step = Step::Split, .table = table_of(first.opening.before(after), second.opening.before(after))},
                first, second, after);
  }

  void emit_branch(std::vector<Sequence>& parts, const Symbols& after) {
    if (parts.size() == 2) return emit_split(parts[0], parts[1], after);
    const uint32_t dispatch = emit({Step::Dispatch});
    std::vector<std::u32string> choices(kSymbols);
    std::vector<uint32_t> jumps;
    for (Sequence& part : parts) {
      const Symbols opening = part.opening.before(after);
      for (size_t symbol = 0; symbol < kSymbols; ++symbol) {
        if (opening[symbol]) choices[symbol].push_back(here());
      }
      emit_sequence(part, after);
      jumps.push_back(emit({Step::Jump}));
    }
    for (const uint32_t jump : jumps) code_[jump].first = here();

    std::vector<uint32_t>& lists = program_.lists;
    const size_t table = code_[dispatch].first = static_cast<uint32_t>(lists.size());
    lists.resize(table + kSymbols);
    std::unordered_map<std::u32string_view, uint32_t> starts;
    for (size_t symbol = 0; symbol < kSymbols; ++symbol) {
      const std::u32string& list = choices[symbol];
      const auto [place, is_new] = starts.try_emplace(list, static_cast<uint32_t>(lists.size()));
      if (is_new) lists.insert(lists.end(), list.c_str(), list.c_str() + list.size() + 1);
      lists[table + symbol] = place->second;
    }
  }

  void emit_loop(Node& loop, const Symbols& after) {
    Sequence& body = loop.parts[0];
    const bool is_lazy = loop.greed == Greed::Lazy;
    if (loop.least == 0 && loop.most == 1) {
      Sequence nothing;
      return is_lazy ? emit_split(nothing, body, after) : emit_split(body, nothing, after);
    }
    // If every round consumes something and none is counted, there is nothing to keep track of.
    const bool is_plain = loop.least <= 1 && loop.most == kUnbounded && body.opening.passed.none();
    if (is_plain && !is_lazy && is_one(body, Kind::Branch)) lengthen_plain_alternatives(body.nodes[0], after);
    const uint32_t slot = is_plain ? 0 : take_slots();
    const bool enters_at_end = !is_plain || loop.least == 0;
    const uint32_t enter = enters_at_end ? emit({.step = is_plain ? Step::Jump : Step::EnterLoop, .slot = slot}) : 0;
    const uint32_t again = is_plain ? here() : emit({.step = Step::NextRound, .slot = slot});
    const Symbols after_round = body.opening.taken | after;
    if (loop.greed == Greed::Possessive) {
      emit_atomic(0, Step::LeaveAtomic, [&] { emit_sequence(body, all_symbols()); });
    } else {
      emit_sequence(body, after_round);
    }
    if (enters_at_end) code_[enter].first = here();
    const Symbols round = body.opening.before(after_round);
    emit({.step = is_plain ? Step::Split : Step::EndRound,
          .is_negated = is_lazy,
          .first = is_lazy ? here() + 1 : again,
          .second = is_lazy ? again : here() + 1,
          .slot = slot,
          .least = loop.least,
          .most = loop.most,
          .table = is_lazy ? table_of(after, round) : table_of(round, after)});
  }

  Program& program_;
  std::vector<Instruction>& code_;
};

}  // namespace

Result<std::unique_ptr<Program>> translate(std::span<const uint32_t> code, size_t groups) {
  Tree tree = EML_TRY(read_tree(code, groups));
  auto program = std::make_unique<Program>();
  program->last_group_slot = static_cast<uint32_t>(2 * groups + 2);
  program->slot_count = program->last_group_slot + 1;
  Translator(*program).translate(tree);
  return program;
}

}  // namespace eml::rt::regex
