#include "library/text/regex/tree.h"

#include <algorithm>

#include "runtime/core/errors.h"

namespace eml::rt::regex {
namespace {

using Kind = Node::Kind;

Failure raise_invalid() { return raise(runtime_error, {"invalid SRE code"}); }

Opening either(const std::vector<Sequence>& choices) {
  Opening opening{.passed = {}};
  for (const Sequence& choice : choices) {
    opening.taken |= choice.opening.taken;
    opening.passed |= choice.opening.passed;
  }
  return opening;
}

Symbols passing_place(Place place) {
  if (place != Place::End && place != Place::EndOfLine && place != Place::EndOfString) return all_symbols();
  return Symbols().set(kEndSymbol).set('\n', place != Place::EndOfString);
}

Symbols passing_look(const Node& look) {
  const Sequence& body = look.parts[0];
  if (look.number != 0) return all_symbols();
  if (!look.is_negated) return body.opening.before(all_symbols());
  if (body.nodes.size() != 1 || body.nodes[0].kind != Kind::Character) return all_symbols();
  return (~body.nodes[0].members).set(kWideSymbol);
}

Opening opening_of(const Node& node) {
  switch (node.kind) {
    case Kind::Character: return {node.members, {}};
    case Kind::Run: return {node.members, node.least == 0 ? all_symbols() : Symbols()};
    case Kind::Loop:
      return {node.parts[0].opening.taken, node.least == 0 ? all_symbols() : node.parts[0].opening.passed};
    case Kind::Branch:
    case Kind::Condition:
    case Kind::Atomic: return either(node.parts);
    case Kind::Mark: return {};
    case Kind::Place: return {{}, passing_place(static_cast<Place>(node.number))};
    case Kind::Reference: return {all_symbols()};
    case Kind::Look: return {{}, passing_look(node)};
  }
  return {};
}

// Whatever it reads lies before a `stop` that is inside the code, so a word past that is readable too.
class Reader {
 public:
  Reader(std::span<const uint32_t> code, size_t groups) : code_(code), groups_(groups) {}

  Result<Tree> read() {
    if (code_.empty() || opcode_at(code_.size() - 1) != Opcode::Success) return raise_invalid();
    if (opcode_at(0) == Opcode::Info) EML_TRY(read_info());
    tree_.body = EML_TRY(read_exactly(code_.size() - 1));
    return std::move(tree_);
  }

 private:
  Opcode opcode_at(size_t position) const { return static_cast<Opcode>(code_[position]); }

  Result<uint32_t> take(size_t stop, size_t limit = SIZE_MAX) {
    if (position_ >= stop || code_[position_] >= limit) return raise_invalid();
    return code_[position_++];
  }

  // Reads a distance, and gives where it leads.
  Result<size_t> take_skip(size_t stop) {
    const size_t from = position_;
    const size_t target = from + EML_TRY(take(stop));
    if (target <= from || target > stop) return raise_invalid();
    return target;
  }

  Status take_opcode(Opcode expected) {
    if (opcode_at(position_++) != expected) return raise_invalid();
    return Ok{};
  }

  Status read_set(size_t stop) {
    while (position_ + 1 < stop) {
      const uint32_t* member = &code_[position_];
      const uint64_t size = member_size(member);
      if (size == 0 || size >= stop - position_) return raise_invalid();
      if (opcode_at(position_) == Opcode::Category && member[1] >= kCategories) return raise_invalid();
      const auto* blocks = reinterpret_cast<const uint8_t*>(member + 2);
      if (opcode_at(position_) == Opcode::BigCharset && *std::max_element(blocks, blocks + 256) >= member[1])
        return raise_invalid();
      position_ += size;
    }
    if (position_ + 1 != stop) return raise_invalid();
    return take_opcode(Opcode::Failure);
  }

  Status read_info() {
    constexpr uint32_t kHasPrefix = 1;
    constexpr uint32_t kHasSet = 4;
    ++position_;
    const size_t stop = EML_TRY(take_skip(code_.size() - 1));
    const uint32_t flags = EML_TRY(take(stop));
    tree_.least_length = EML_TRY(take(stop));
    EML_TRY(take(stop));
    if ((flags & kHasPrefix) != 0) {
      const uint32_t length = EML_TRY(take(stop));
      EML_TRY(take(stop));
      if (length > stop - position_) return raise_invalid();
      tree_.prefix = code_.subspan(position_, length);
    } else if ((flags & kHasSet) != 0) {
      tree_.first_set = &code_[position_];
      EML_TRY(read_set(stop));
    }
    position_ = stop;
    return Ok{};
  }

  Status read_test(Node& node, size_t stop) {
    node.test = &code_[position_];
    switch (plain_opcode(EML_TRY(take(stop))).opcode) {
      case Opcode::Failure:
      case Opcode::Any:
      case Opcode::AnyAll: break;
      case Opcode::Literal:
      case Opcode::NotLiteral: EML_TRY(take(stop)); break;
      case Opcode::Category: EML_TRY(take(stop, kCategories)); break;
      case Opcode::In: EML_TRY(read_set(EML_TRY(take_skip(stop)))); break;
      default: return raise_invalid();
    }
    node.members = symbols_passing(node.test);
    return Ok{};
  }

  // Up to `stop`, or to a jump.
  Result<Sequence> read_sequence(size_t stop) {
    EML_TRY(check_native_depth(" in a regular expression"));
    Sequence sequence;
    while (position_ < stop && opcode_at(position_) != Opcode::Jump) {
      Node node = EML_TRY(read_node(stop));
      node.opening = opening_of(node);
      sequence.opening = {sequence.opening.before(node.opening.taken), sequence.opening.passed & node.opening.passed};
      sequence.nodes.push_back(std::move(node));
    }
    return sequence;
  }

  Result<Sequence> read_exactly(size_t stop) {
    Sequence sequence = EML_TRY(read_sequence(stop));
    if (position_ != stop) return raise_invalid();
    return sequence;
  }

  // A part that ends with Opcode::Success, just before `end`.
  Status read_closed_part(Node& node, size_t end) {
    node.parts.push_back(EML_TRY(read_exactly(end - 1)));
    return take_opcode(Opcode::Success);
  }

  Result<Node> read_repeat(Opcode opcode, size_t stop) {
    const bool is_loop = opcode == Opcode::Repeat || opcode == Opcode::PossessiveRepeat;
    Node node{is_loop ? Kind::Loop : Kind::Run};
    const size_t last = is_loop ? EML_TRY(take_skip(stop - 1)) : EML_TRY(take_skip(stop)) - 1;
    node.least = EML_TRY(take(last));
    node.most = EML_TRY(take(last));
    if (is_loop) {
      node.parts.push_back(EML_TRY(read_exactly(last)));
    } else {
      EML_TRY(read_test(node, last));
    }
    if (position_ != last || node.least > node.most) return raise_invalid();
    if (opcode == Opcode::MinRepeatOne || opcode_at(last) == Opcode::MinUntil) node.greed = Greed::Lazy;
    if (opcode == Opcode::PossessiveRepeat || opcode == Opcode::PossessiveRepeatOne) node.greed = Greed::Possessive;
    EML_TRY(take_opcode(opcode != Opcode::Repeat ? Opcode::Success
                                                 : (node.greed == Greed::Lazy ? Opcode::MinUntil : Opcode::MaxUntil)));
    return node;
  }

  Result<Node> read_branch(size_t stop) {
    Node node{Kind::Branch};
    while (position_ < stop && opcode_at(position_) != Opcode::Failure) {
      const size_t next = EML_TRY(take_skip(stop));
      if (next < position_ + 2) return raise_invalid();
      node.parts.push_back(EML_TRY(read_exactly(next - 2)));
      EML_TRY(take_opcode(Opcode::Jump));
      position_ = next;
    }
    EML_TRY(take(stop));
    return node;
  }

  Result<Node> read_condition(size_t stop) {
    Node node{Kind::Condition};
    node.number = EML_TRY(take(stop, groups_));
    const size_t otherwise = EML_TRY(take_skip(stop + 1)) - 1;
    if (position_ > otherwise) return raise_invalid();
    node.parts.push_back(EML_TRY(read_sequence(otherwise)));
    if (position_ == otherwise) {
      node.parts.emplace_back();
      return node;
    }
    if (position_++ != otherwise - 2) return raise_invalid();
    node.parts.push_back(EML_TRY(read_exactly(EML_TRY(take_skip(stop)))));
    return node;
  }

  Result<Node> read_node(size_t stop) {
    const auto [opcode, folding] = plain_opcode(code_[position_++]);
    Node node{.kind = Kind::Character, .folding = folding};
    tree_.reads_groups = tree_.reads_groups || opcode == Opcode::GroupRef || opcode == Opcode::GroupRefExists;
    switch (opcode) {
      case Opcode::Repeat:
      case Opcode::PossessiveRepeat:
      case Opcode::RepeatOne:
      case Opcode::MinRepeatOne:
      case Opcode::PossessiveRepeatOne: return read_repeat(opcode, stop);
      case Opcode::Branch: return read_branch(stop);
      case Opcode::GroupRefExists: return read_condition(stop);
      case Opcode::Mark:
        node.kind = Kind::Mark;
        node.number = EML_TRY(take(stop, 2 * groups_));
        return node;
      case Opcode::At:
        node.kind = Kind::Place;
        node.number = EML_TRY(take(stop, static_cast<size_t>(Place::UnicodeNonBoundary) + 1));
        return node;
      case Opcode::GroupRef:
        node.kind = Kind::Reference;
        node.number = EML_TRY(take(stop, groups_));
        return node;
      case Opcode::AtomicGroup:
        node.kind = Kind::Atomic;
        EML_TRY(read_closed_part(node, EML_TRY(take_skip(stop))));
        return node;
      case Opcode::Assert:
      case Opcode::AssertNot: {
        const size_t end = EML_TRY(take_skip(stop));
        node.kind = Kind::Look;
        node.is_negated = opcode == Opcode::AssertNot;
        node.number = EML_TRY(take(end));
        EML_TRY(read_closed_part(node, end));
        return node;
      }
      default:
        --position_;
        EML_TRY(read_test(node, stop));
        return node;
    }
  }

  std::span<const uint32_t> code_;
  size_t groups_;
  size_t position_ = 0;
  Tree tree_;
};

}  // namespace

Result<Tree> read_tree(std::span<const uint32_t> code, size_t groups) { return Reader(code, groups).read(); }

Symbols symbols_passing(const uint32_t* test) {
  Symbols symbols;
  if (static_cast<Opcode>(test[0]) == Opcode::Literal) return symbols.set(std::min<size_t>(test[1], kWideSymbol));
  for (char32_t code = 0; code <= kWideSymbol; ++code) symbols[code] = passes_test(test, code);
  return treats_wide_alike(test) ? symbols : symbols.set(kWideSymbol);
}

}  // namespace eml::rt::regex
