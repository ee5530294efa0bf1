// Loops over the built-in iterators, zip and enumerate among them, with no call. The pairs that they give are then
// allocations that can be removed.
#include "jit/build/builder.h"

namespace eml::jit {

using Kind = IteratorPart::Kind;

// Every part is checked before any moves on, so that a failed check leaves them all as they were.
struct Builder::Advance {
  std::span<const IteratorPart> parts;  // those still to look at
  std::vector<Node*> iterators;
  std::vector<std::pair<Place, Node*>> stores;
  std::vector<Path> ended;
};

Node* Builder::peek_in_sequence(Node* iterator, const IteratorPart& part, Advance& advance) {
  Node* sequence = check_types(load({iterator, kIteratorSource, kIterators}, kAnyType), part.sequence);
  // Read so, an index of -1 is past any length.
  Node* index = load_count(iterator, kIteratorIndex, kIterators);
  index = branch({Test::Less, index, length_of(sequence, part.sequence)}, advance.ended.emplace_back());
  Node* next = emit(Op::Add, Form::Tagged, kSmall, {index, small(part.kind == Kind::Reversed ? -1 : 1)});
  if (part.kind == Kind::Reversed) next = emit(Op::ToWord, Form::Word, 0, {next});
  const Width width = part.kind == Kind::Reversed ? Width::Word : Width::Count;
  advance.stores.emplace_back(Place{iterator, kIteratorIndex, kIterators, nullptr, width}, next);
  return item_of(sequence, part.sequence, index);
}

Node* Builder::peek_in_dict(Node* iterator, const IteratorPart& part, Advance& advance) {
  const auto step = [&](int32_t offset, Node* count, int64_t change) {
    advance.stores.emplace_back(Place{iterator, offset, kIterators, nullptr, Width::Count},
                                emit(Op::Add, Form::Tagged, kSmall, {count, small(change)}));
  };
  Node* dict = check_types(load({iterator, kIteratorSource, kIterators}, kAnyType), kCounted);
  check(is_same(length_of(dict, kDict), load_count(iterator, kIteratorExpectedSize, kIterators)));
  Node* position = load_count(iterator, kIteratorIndex, kIterators);
  position = branch({Test::Less, position, load_count(dict, kDictUsed, kTables)}, advance.ended.emplace_back());
  step(kIteratorIndex, position, 1);
  step(kIteratorLeft, check(!is_same(load_count(iterator, kIteratorLeft, kIterators), small(0))), -1);
  const auto [key, value] = entry_at(dict, position, part.kind != Kind::DictKeys);
  return part.kind == Kind::DictItems ? new_tuple({key, value}) : part.kind == Kind::DictKeys ? key : value;
}

// The next item, which the iterator has yet to give.
Node* Builder::peek(Node* iterator, Advance& advance) {
  const IteratorPart& part = advance.parts.front();
  advance.parts = advance.parts.subspan(1);
  iterator = check_class(iterator, part.type);
  if (part.kind == Kind::Zip) {
    Node* inner = load({iterator, kZipIterators, 0}, kTuple);
    check(is_same(length_of(inner, kTuple), small(part.inner_count)));
    std::vector<Node*> items(part.inner_count);
    for (size_t i = 0; i < items.size(); ++i)
      items[i] = peek(item_of(inner, kTuple, small(static_cast<int64_t>(i))), advance);
    return new_tuple(std::move(items));
  }
  if (part.kind == Kind::Enumerate) {
    Node* item = peek(load({iterator, kEnumerateIterator, 0}, kOtherObject), advance);
    const Place place{iterator, kEnumerateIndex, kIterators};
    Node* index = check({Test::Less, check_types(load(place), kSmall), small(Value::kMaxInt)});
    advance.stores.emplace_back(place, emit(Op::Add, Form::Tagged, kSmall, {index, small(1)}));
    return new_tuple({index, item});
  }
  // As in `zip(items, items)`, which reads two at a time.
  for (Node* other : advance.iterators) check(!is_same(iterator, other));
  advance.iterators.push_back(iterator);
  return part.sequence != 0 ? peek_in_sequence(iterator, part, advance) : peek_in_dict(iterator, part, advance);
}

void Builder::attempt_iterator(bool is_last) {
  const Instruction& current = instruction();
  const CallFeedback* seen = feedback().call.get();
  if (seen == nullptr || seen->iterator.empty() || seen->has_other_iterators) return;
  const bool is_pair = current.opcode() == Opcode::ForPair;
  if (is_pair && seen->iterator[0].kind != Kind::DictItems) return;
  attempt(is_last, [&] {
    Advance advance{seen->iterator};
    Node* item = peek(read(current.b), advance);
    for (const auto& [place, value] : advance.stores) store(place, value);
    if (is_pair) write(current.c + 1, item->inputs[1]);
    write(current.c, is_pair ? item->inputs[0] : item);
    finish();
    // There is surely no item, but the iterator has things to let go of, and a strict zip may raise.
    merge(std::move(advance.ended));
    run(EML_RUNS(rt::next_item), kOtherConstant, {read(current.b)});
    finish_at(origin_.position + static_cast<uint32_t>(current.a));
  });
}

}  // namespace eml::jit
