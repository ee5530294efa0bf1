#pragma once

#include "jit/build/build.h"
#include "jit/feedback/profile.h"
#include "jit/support/layout.h"
#include "jit/support/routines.h"

namespace eml::jit {

using rt::BinaryOp, rt::CompareOp, rt::Str;

// One way through the bytecode so far. The slots are the kept globals, and then each frame's function and registers.
// A null slot is in memory: a global that is up to date there, or a register that the unit leaves in its frame.
struct Path {
  Block* block = nullptr;  // null once nothing can get here
  std::vector<Node*> slots;
  State* state = nullptr;  // the last that was taken, until a slot changes
};

struct Question {
  Test test;
  Node* left;
  Node* right = nullptr;
  int64_t immediate = 0;
  bool negated = false;
  int32_t offset = 0;
  Width width = Width::Word;
  Regions region = 0;

  Question operator!() const {
    Question opposite = *this;
    opposite.negated = !negated;
    return opposite;
  }
};

inline Question has_types(Node* value, TypeSet types) { return {Test::Types, value, nullptr, types}; }
Question is_same(Node* left, Node* right);
Question holds(Node* object, int32_t offset, const void* pointer, Regions region = kShapes);
Question has_flag(Node* object, uint8_t flag, Regions region);

// Somewhere in memory.
struct Place {
  Node* base;
  int32_t offset;
  Regions region;
  Node* index = nullptr;
  Width width = Width::Value;
};

// Adds nodes to the end of the current path. Where nothing can get, they are made but go nowhere.
class NodeEmitter {
 protected:
  NodeEmitter(Graph& graph, Unit& unit) : graph_(graph), unit_(unit) {}

  bool is_reachable() const { return path_.block != nullptr; }
  Node* constant(Value value) { return graph_.constant(value); }
  Node* small(int64_t number) { return graph_.small(number); }
  Node* absent() { return constant(Value::absent()); }
  // A constant that the unit holds a count of.
  Node* kept(Ref value);

  bool is_resident(size_t slot) const { return slot < resident_.size() && resident_[slot]; }
  void set_slot(size_t slot, Node* value);
  State* state_at(Origin at);
  // From before the current instruction, so only until that has done anything.
  State* state() { return state_at(origin_); }

  Node* append(Node* node);
  Node* emit(Op op, Form form, TypeSet types, std::initializer_list<Node*> inputs, int64_t immediate = 0);
  // One that may leave.
  Node* emit_checked(Op op, TypeSet types, std::initializer_list<Node*> inputs, Reason reason, int64_t immediate = 0);
  Node* tagged(Node* value);
  Node* narrowed(Node* value, TypeSet types);
  void end_block(Op op, std::span<Node* const> inputs = {});
  void leave(Reason reason);

  Node* load(const Place& place, TypeSet types = kAnyValue, uint8_t flags = 0);
  Node* load_count(Node* object, int32_t offset, Regions region);
  Node* load_word(Node* object, int32_t offset, Regions region);
  Node* store(const Place& place, Node* value, Op op = Op::Store);

  // The first three give the question's left operand, about which more is then known.
  Node* guard(const Question& question, Reason reason = Reason::Guard);
  // As a guard, or within an attempt that is not the last, a branch to the next.
  Node* check(const Question& question);
  // Goes on where the answer is yes, and puts the other way in `otherwise`.
  Node* branch(const Question& question, Path& otherwise);
  // For what the code has just made true.
  Node* note(const Question& question);
  Node* check_types(Node* value, TypeSet types) { return check(has_types(value, types)); }
  Node* answer(const Question& question);
  // Sends this path to the next attempt, or leaves.
  void miss();

  // What the guards on the way to a value have shown.
  static std::optional<Value> known_value(Node* value);
  static const void* known_word(Node* value, int32_t offset);

  template <class Function>
  const Routine* routine(const char* name, Function* function, Routine::Manner manner, Regions reads = 0,
                         Regions writes = 0, int8_t array_from = -1) {
    Routine* made = graph_.array<Routine>(1).data();
    *made = {name, reinterpret_cast<const void*>(function), manner, reads, writes, array_from};
    return made;
  }
  Node* make_call(const Routine* routine, TypeSet types, std::span<Node* const> inputs);
  // One that always answers, or that the caller checks.
  Node* call(const Routine* routine, TypeSet types, std::initializer_list<Node*> inputs);
  // One that leaves if it does not answer.
  Node* call_or_leave(const Routine* routine, TypeSet types, std::span<Node* const> inputs, uint32_t consumed = 0);
  Node* call_or_leave(const Routine* routine, TypeSet types, std::initializer_list<Node*> inputs,
                      uint32_t consumed = 0) {
    return call_or_leave(routine, types, std::span(inputs.begin(), inputs.size()), consumed);
  }
  // Any `owner` only has to outlive it.
  Node* make_new(Recipe recipe, std::vector<Node*> parts, Node* owner = nullptr);

  Graph& graph_;
  Unit& unit_;
  Path path_;
  Origin origin_;
  std::vector<bool> resident_;
  std::vector<Path>* misses_ = nullptr;

 private:
  Node* make_test(Op op, const Question& question);
  Node* narrow_by(const Question& question, Node* node);
  void refine(Node* alias);

  std::vector<Binding> bindings_;
};

}  // namespace eml::jit

// A routine by its name.
#define EML_PURE(function, ...) routine(#function, function, Routine::Manner::Pure __VA_OPT__(, ) __VA_ARGS__)
#define EML_LEAF(function, ...) \
  routine(#function, Guarded<function>::leaf, Routine::Manner::Leaf __VA_OPT__(, ) __VA_ARGS__)
#define EML_RUNS(function, ...) \
  routine(#function, Guarded<function>::call, Routine::Manner::RunsCode __VA_OPT__(, 0, 0, ) __VA_ARGS__)
