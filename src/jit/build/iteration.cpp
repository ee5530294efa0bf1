// A loop's state is three registers; see Opcode::RangeStart.
#include "jit/build/builder.h"
#include "vm/interpreter/steps.h"
#include "vm/objects/generator.h"

namespace eml::jit {
namespace {

constexpr TypeSet kSequences = kList | kTuple | kStr;
constexpr TypeSet kOtherSources = kHolders & ~(kSequences | kDict);

}  // namespace

void Builder::lower_range_start() {
  const int32_t state = instruction().a;
  bool are_small = true;
  for (int32_t i = 0; i < 3; ++i) are_small &= expected_of(static_cast<size_t>(i), read(state + i)) == kSmall;
  if (are_small) {
    attempt(true, [&] {
      const Node* step = read(state + 2);
      // Stepping by one cannot pass the end, whatever that is.
      const bool is_by_one = step->is_small_constant() && std::abs(step->value().as_small()) == 1;
      for (int32_t i = 0; i < 3; ++i) {
        Node* bound = as_int(read(state + i), kSmall);
        if (is_by_one) continue;
        check({Test::Less, bound, small(vm::kMostCounted)});
        check(!Question{Test::LessEqual, bound, small(-vm::kMostCounted)});
      }
      check(!is_same(read(state + 2), small(0)));
      finish();
    });
  }
  run_general_step();
}

void Builder::lower_iter_start() {
  const int32_t state = instruction().a;
  const auto start = [&](Node* first, Node* second, Node* third) {
    if (first != nullptr) write(state, first);
    write(state + 1, second);
    write(state + 2, third);
    finish();
  };
  for_types(expected_of(0, first()), kSequences | kDict | kRange | kGenerator, [&](TypeSet type) {
    Node* source = check_types(first(), type);
    if (type == kGenerator) {
      check(holds(source, kTypeField, &vm::generator_type, 0));
      return start(nullptr, absent(), absent());
    }
    if (type != kRange) return start(nullptr, small(0), type == kDict ? length_of(source, kDict) : small(0));
    const auto bound = [&](int32_t offset) {
      Node* value = as_int(load({source, offset, 0}), kSmall);
      check({Test::Less, value, small(vm::kMostCounted)});
      check(!Question{Test::LessEqual, value, small(-vm::kMostCounted)});
      return value;
    };
    Node* next = bound(kRangeStart);
    Node* stop = bound(kRangeStop);
    start(next, stop, bound(kRangeStep));
  });
  run_general_step();
}

void Builder::end_of_loop(Path path) {
  std::swap(path_, path);
  add_edge(origin_.position + static_cast<uint32_t>(instruction().a));
  path_ = std::move(path);
}

void Builder::next_in_range() {
  const int32_t state = instruction().b;
  Node* next = as_int(read(state), kSmall);
  // The other two are then small as well.
  Node* stop = narrowed(read(state + 1), kSmall);
  Node* step = static_cast<vm::LoopShape>(instruction().d) == vm::LoopShape::CountsByOne ? small(1) : read(state + 2);
  if (!step->is_constant()) step = narrowed(step, kSmall);
  const auto go_on = [&](CompareOp op) {
    Path ended;
    branch(order(op, next, stop), ended);
    end_of_loop(std::move(ended));
    write(state, emit(Op::Add, Form::Tagged, kSmall, {next, step}));
    write(instruction().c, next);
    finish();
  };
  Path downwards;
  branch(order(CompareOp::Greater, step, small(0)), downwards);
  go_on(CompareOp::Less);
  resume(std::move(downwards));
  go_on(CompareOp::Greater);
}

void Builder::next_in_sequence(TypeSet type) {
  const int32_t state = instruction().b;
  Node* sequence = check_types(read(state), type);
  if (type == kStr) sequence = check(!has_flag(sequence, Str::kWide, 0));
  Node* index = read(state + 1);
  if (!index->is_constant()) index = narrowed(index, kSmall);
  Path ended;
  Node* inside = branch(order(CompareOp::Less, index, length_of(sequence, type)), ended);
  end_of_loop(std::move(ended));
  Node* item = item_of(sequence, type, index->is_constant() ? index : inside);
  write(state + 1, emit(Op::Add, Form::Tagged, kSmall, {index, small(1)}));
  write(instruction().c, item);
  finish();
}

// The key and, if it is wanted, the value. It checks that the entry has not been removed.
std::pair<Node*, Node*> Builder::entry_at(Node* dict, Node* position, bool wants_value) {
  Node* entries = load_word(dict, kDictEntries, kTables);
  Node* index = narrowed(emit(Op::Multiply, Form::Tagged, kSmall, {position, small(kWordsInEntry)}), kSmall);
  Node* key = check_types(load({entries, kEntryKey, kTables, index}, kAnyType), kAnyValue);
  return {key, wants_value ? load({entries, kEntryValue, kDictValues, narrowed(index, kSmall)}) : nullptr};
}

// Whatever is unusual, such as a removed entry or a dict that has changed, is left to the general step.
void Builder::next_in_dict() {
  const Instruction& current = instruction();
  const auto ints = [&](Op op, Node* left, int64_t right) {
    return emit(op, Form::Tagged, kSmall, {left, small(right)});
  };
  Node* dict = check_types(read(current.b), kDict);
  Node* progress = narrowed(read(current.b + 1), kSmall);
  Node* size = check(is_same(length_of(dict, kDict), read(current.b + 2)));
  Node* position = ints(Op::And, progress, (int64_t{1} << vm::kDictSeenShift) - 1);
  Path ended;
  position = branch({Test::Less, position, load_count(dict, kDictUsed, kTables)}, ended);
  end_of_loop(std::move(ended));
  check(!is_same(ints(Op::ShiftRight, progress, vm::kDictSeenShift), size));
  const bool is_pair = current.opcode() == Opcode::ForPair;
  const bool wants_value = is_pair || static_cast<vm::LoopShape>(current.d) == vm::LoopShape::DictValues;
  const auto [key, value] = entry_at(dict, position, wants_value);
  write(current.b + 1, ints(Op::Add, progress, (int64_t{1} << vm::kDictSeenShift) + 1));
  write(current.c, is_pair || !wants_value ? key : value);
  if (is_pair) write(current.c + 1, value);
  finish();
}

void Builder::lower_next() {
  const Instruction& current = instruction();
  const TypeSet sources = expected_of(0, read(current.b));
  const bool is_pair = current.opcode() == Opcode::ForPair;
  const TypeSet handled = is_pair ? kDict : kSmall | kSequences | kDict;
  for_types(sources, handled, [&](TypeSet type) {
    type == kSmall ? next_in_range() : type == kDict ? next_in_dict() : next_in_sequence(type);
  });
  if ((sources & kOtherObject) != 0) attempt_iterator(is_within(sources, handled | kOtherObject));
  if (!is_pair) attempt_special(EML_NAME("__next__"), {read(current.b)}, sources, Continuation::Item);
  if (!is_pair && (sources & kOtherSources) != 0) {
    attempt(is_within(sources, kOtherSources | kSmall | kSequences | kDict) && (sources & (kDict | kStr)) == 0, [&] {
      Node* iterator = check_types(read(current.b), sources & kOtherSources);
      // A dict that code has run in counts as another object, but is no iterator.
      if ((iterator->types & kOtherObject) != 0) check(!holds(iterator, kTypeField, &rt::dict_type, 0));
      Node* item =
          run(iterator->types == kGenerator ? routine("next_of_generator", next_of_generator, Routine::Manner::RunsCode)
                                            : EML_RUNS(rt::next_item),
              kAnyValue, {iterator});
      Path ended;
      branch(!is_same(item, constant(Value::exhausted())), ended);
      write(current.c, item);
      finish();
      path_ = std::move(ended);
      has_called_ = true;
      finish_at(origin_.position + static_cast<uint32_t>(current.a));
    });
  }
  run_general_step();
}

}  // namespace eml::jit
