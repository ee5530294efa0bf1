// `match`. Captures wait in temporaries, and are assigned once the whole pattern has matched.
#include <algorithm>

#include "vm/compiler/compiler.h"

namespace eml::vm {
namespace {

bool is_wildcard(const Node* pattern) {
  const bool is_bare = pattern->is(Kind::MatchStar) || (pattern->is(Kind::MatchAs) && pattern->pattern() == nullptr);
  return is_bare && pattern->target() == nullptr;
}

}  // namespace

Compiler::Captures Compiler::allocate_captures(Node* pattern) {
  Captures captures{.first = top_};
  walk(pattern, [&](const Node* node) {
    const bool binds = node->is(Kind::MatchAs) || node->is(Kind::MatchStar) || node->is(Kind::MatchMapping);
    const Node* name = binds ? node->target() : nullptr;
    if (name != nullptr && !captures.places.contains(name->text)) {
      captures.names.push_back(name);
      captures.places[name->text] = allocate();
    }
    return true;
  });
  return captures;
}

void Compiler::compile_match(const Node* node) {
  const int32_t subject = push(node->value());
  Fork paths = fork();
  Label end;
  for (const Node* option : node->cases()) {
    const Captures captures = allocate_captures(option->pattern());
    Label failed;
    range_ = option->pattern()->range;
    if (is_wildcard(option->pattern())) emit(Opcode::Nop);
    match_alternative(option->pattern(), subject, captures, failed, captures.first);
    for (const Node* name : captures.names)
      assign(name, {captures.places.at(name->text), true}, TraceSite::Event::Bind);
    top_ = captures.first;
    if (option->test() != nullptr) branch(option->test(), false, failed);
    drop_to(subject);
    compile_block(option->body());
    jump(end);
    end_path(paths);
    bind(failed);
    allocate();
  }
  drop_to(subject);
  end_path(paths);
  join(paths);
  bind(end);
}

// As match(), but a failure first releases the temporaries from `first` that it may have left.
void Compiler::match_alternative(const Node* pattern, int32_t subject, const Captures& captures, Label& failed,
                                 int32_t first) {
  const int32_t size_before = std::exchange(code_->frame_size, top_);
  Label untidy;
  match(pattern, subject, captures, untidy);
  if (untidy.is_used()) {
    Label matched;
    jump(matched);
    bind(untidy);
    emit(Opcode::Clear, first, {}, code_->frame_size - first);
    jump(failed);
    bind(matched);
  }
  code_->frame_size = std::max(code_->frame_size, size_before);
}

void Compiler::capture(const Node* name, Operand value, const Captures& captures) {
  emit(Opcode::Move, captures.places.at(name->text), value);
}

// It leaves the subject in place.
void Compiler::match(const Node* pattern, int32_t subject, const Captures& captures, Label& failed) {
  const int32_t mark = top_;
  switch (pattern->kind) {
    case Kind::MatchValue:
    case Kind::MatchSingleton:
      jump_if(pattern->is(Kind::MatchValue) ? Op::Equal : Op::Is, subject, evaluate(pattern->value()), false, failed);
      break;
    case Kind::MatchAs:
    case Kind::MatchStar:
      if (pattern->is(Kind::MatchAs) && pattern->pattern() != nullptr)
        match(pattern->pattern(), subject, captures, failed);
      if (pattern->target() != nullptr) capture(pattern->target(), subject, captures);
      break;
    case Kind::MatchOr: {
      Label matched;
      for (const Node* alternative : pattern->children()) {
        Label next;
        const size_t trail_size = module_.bound_trail.size();
        match_alternative(alternative, subject, captures, next, mark);
        forget_bound_since(trail_size);
        jump(matched);
        bind(next);
      }
      jump(failed);
      bind(matched);
      break;
    }
    case Kind::MatchSequence: match_sequence(pattern, subject, captures, failed); break;
    case Kind::MatchMapping: match_mapping(pattern, subject, captures, failed); break;
    default: {
      std::vector<const Node*> parts(pattern->args().begin(), pattern->args().end());
      std::vector<Value> names;
      for (const Node* keyword : pattern->keywords()) {
        parts.push_back(keyword->value());
        names.emplace_back(rt::intern(keyword->text));
      }
      push_copy(subject);
      push(pattern->callee());
      push_copy(constant(Value::small(static_cast<int64_t>(pattern->args().size()))));
      push_copy(constant(rt::make_tuple(names)));
      match_parts(parts, call_helper(Helper::MatchClass, mark), captures, failed);
    }
  }
  top_ = mark;
}

// `values` is a sequence with an item for each pattern, or None.
void Compiler::match_parts(const std::vector<const Node*>& patterns, Operand values, const Captures& captures,
                           Label& failed) {
  const int32_t first = top_;
  const auto count = static_cast<int32_t>(patterns.size());
  jump(failed, Opcode::JumpIfIs, values.kept(), constant(Value::none()));
  emit(Opcode::Unpack, allocate(count), values, count);
  for (int32_t i = 0; i < count; ++i) match(patterns[i], first + i, captures, failed);
  drop_to(first);
}

void Compiler::match_sequence(const Node* pattern, int32_t subject, const Captures& captures, Label& failed) {
  const int32_t mark = top_;
  const std::vector<const Node*> parts(pattern->children().begin(), pattern->children().end());
  const auto star =
      std::find_if(parts.begin(), parts.end(), [](const Node* part) { return part->is(Kind::MatchStar); });
  const bool has_star = star != parts.end();
  const Operand least = constant(Value::small(std::ssize(parts) - (has_star ? 1 : 0)));
  jump(failed, Opcode::JumpIfTrue,
       apply_helper(Helper::MatchSequence, {subject, least, constant(Value::boolean(has_star))}), {}, false);
  top_ = mark;
  if (std::all_of(parts.begin(), parts.end(), is_wildcard)) return;
  if (has_star && is_wildcard(*star)) return match_ends(parts, subject, captures, failed);
  const Operand values =
      has_star ? apply_helper(Helper::UnpackStarred, {subject, constant(Value::small(star - parts.begin())),
                                                      constant(Value::small(parts.end() - star - 1))})
               : Operand(subject);
  match_parts(parts, values, captures, failed);
}

// Around `*_` the items are read by index, so the subject's length costs nothing.
void Compiler::match_ends(const std::vector<const Node*>& parts, int32_t subject, const Captures& captures,
                          Label& failed) {
  bool is_after_star = false;
  for (int64_t i = 0; i < std::ssize(parts); ++i) {
    is_after_star |= parts[i]->is(Kind::MatchStar);
    if (is_wildcard(parts[i])) continue;
    const int32_t item = allocate();
    Operand index = constant(Value::small(is_after_star ? std::ssize(parts) - i : i));
    if (is_after_star) {
      push_copy(subject);
      call_helper(Helper::Length, item + 1, item);
      emit(Opcode::Subtract, item, {item, true}, index);
      index = {item, true};
    }
    emit(Opcode::GetItem, item, subject, index);
    match(parts[i], item, captures, failed);
    drop_to(item);
  }
}

void Compiler::match_mapping(const Node* pattern, int32_t subject, const Captures& captures, Label& failed) {
  const auto with_keys = [&](Helper helper) {
    const int32_t mark = top_;
    push_copy(subject);
    for (const Node* item : pattern->items()) push(item->key());
    return call_helper(helper, mark);
  };
  std::vector<const Node*> parts;
  for (const Node* item : pattern->items()) parts.push_back(item->value());
  match_parts(parts, with_keys(Helper::MatchMapping), captures, failed);
  if (pattern->target() != nullptr) capture(pattern->target(), with_keys(Helper::MappingRest), captures);
}

}  // namespace eml::vm
