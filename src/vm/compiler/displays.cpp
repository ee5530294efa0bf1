// Lists, tuples, sets and dicts, as they are written out.
#include <algorithm>

#include "runtime/containers/set.h"
#include "vm/compiler/compiler.h"

namespace eml::vm {
namespace {

// A longer display is built item by item, which keeps frames small.
constexpr size_t kMostAtOnce = 24;

bool is_short_and_plain(Nodes items) { return items.size() <= kMostAtOnce && !has_starred(items); }

// For a record: a dict from each key to None, which a copy of needs no hashing.
Ref distinct_text_keys(Nodes items) {
  const auto has_text_key = [](const Node* item) { return item->key() != nullptr && item->key()->is(Kind::String); };
  if (items.empty() || items.size() > kMostAtOnce || !std::all_of(items.begin(), items.end(), has_text_key)) return {};
  Ref keys = rt::make_dict();
  for (const Node* item : items) rt::dict_set_str(keys.as<Dict>(), rt::intern(item->key()->text), Value::none());
  return keys.as<Dict>()->size == items.size() ? keys : Ref();
}

}  // namespace

Operand Compiler::evaluate_sequence(Nodes items, Opcode make, int32_t destination) {
  const int32_t mark = top_;
  if (is_short_and_plain(items)) {
    for (const Node* item : items) push(item);
    const Operand place = result(destination, mark);
    emit(make, place.index, mark, static_cast<int32_t>(items.size()));
    return place;
  }
  emit(Opcode::MakeList, allocate(), mark, 0);
  append_items(mark, items);
  return make == Opcode::MakeTuple ? call_helper(Helper::ListToTuple, mark, destination) : Operand(mark, true);
}

// To the list that is the top temporary.
void Compiler::append_items(int32_t mark, Nodes items) {
  if (Ref known = constant_items(items)) {
    perform_helper(Helper::ListExtend, {mark, constant(std::move(known))});
    items = {};
  }
  for (const Node* item : items) {
    if (item->is(Kind::Starred)) {
      perform_helper(Helper::ListExtend, {mark, evaluate(item->value())});
    } else {
      emit(Opcode::ListAppend, mark, evaluate(item));
    }
    top_ = mark + 1;
  }
}

Operand Compiler::evaluate_set(const Node* node) {
  const int32_t mark = top_;
  const Nodes items = node->children();
  // CPython copies three or more constants from a frozenset, which can change their order.
  const Ref known = items.size() > 2 ? constant_items(items) : Ref();
  const bool at_once = !known && is_short_and_plain(items);
  for (const Node* item : at_once ? items : Nodes{}) push(item);
  const Operand set = call_helper(Helper::MakeSet, mark);
  if (known) perform_helper(Helper::SetUpdate, {mark, constant(rt::frozenset_from(known))});
  for (const Node* item : known || at_once ? Nodes{} : items) {
    const bool spread = item->is(Kind::Starred);
    perform_helper(spread ? Helper::SetUpdate : Helper::SetAdd, {mark, evaluate(spread ? item->value() : item)});
    top_ = mark + 1;
  }
  return set;
}

Operand Compiler::evaluate_dict(const Node* node) {
  const int32_t mark = top_;
  Nodes items = node->children();
  if (Ref keys = distinct_text_keys(items)) {
    push_copy(constant(std::move(keys)));
    for (const Node* item : items) push(item->value());
    return call_helper(Helper::FillDict, mark);
  }
  for (size_t count = 0; count < kMostAtOnce / 2 && !items.empty() && items[0]->key() != nullptr; ++count) {
    push(items[0]->key());
    push(items[0]->value());
    items = items.subspan(1);
  }
  const Operand dict = call_helper(Helper::MakeDict, mark);
  for (const Node* item : items) {
    if (item->key() == nullptr) {
      perform_helper(Helper::DictUpdate, {mark, evaluate(item->value())});
    } else {
      const Operand key = evaluate(item->key());
      emit(Opcode::SetItem, mark, key, evaluate(item->value()));
    }
    top_ = mark + 1;
  }
  return dict;
}

}  // namespace eml::vm
