// Making code ready to run, and linking it to its globals.
#include "vm/bytecode/code.h"

#include "vm/interpreter/core.h"

namespace eml::vm {
namespace {

void cool(Entry& entry) {
  entry.native = entry.resumption = nullptr;
  entry.countdown = core.tier.first_countdown;
}

void forget_links(Code* code) {
  if (code->profile != nullptr) core.tier.discard(code);
  for (GlobalSite& site : code->globals) site.cell = &GlobalSite::unresolved;
  for (Entry& entry : code->entries) cool(entry);
  cool(code->entry);
}

}  // namespace

constinit rt::GlobalCell GlobalSite::unresolved;

static_assert(sizeof(Code) <= rt::kLargestCell, "a program has many, and the pools hold them more cheaply");

Ref make_code() { return Ref::adopt(rt::allocate<Code>(code_type)); }

void finish_code(Code* code) {
  EML_ASSERT(code->instructions.size() == code->handler_of.size());
  EML_ASSERT(std::ssize(code->variables) == code->variable_count && std::ssize(code->free_names) == code->cell_count);
  static_assert(sizeof(Ref) == sizeof(Value));
  code->constants = reinterpret_cast<const Value*>(code->constant_storage.data() + code->constant_storage.size());
  code->simple_arity = code->parameter_count() == code->positional_count ? code->positional_count : -1;
  for (Entry& entry : code->entries) cool(entry);
  cool(code->entry);
  code->body_memory.set(code->instructions.size() * (sizeof(Instruction) + sizeof(int32_t)) +
                        code->spans.size() * sizeof(SourceSpan) + code->attributes.size() * sizeof(AttributeSite));
}

Ref copy_code(Code* code) {
  need_body(code);
  Ref made = make_code();
  auto* copy = made.as<Code>();
  static_cast<CodeHeader&>(*copy) = *code;
  static_cast<CodeParts&>(*copy) = *code;
  copy->encoded_spans = code->encoded_spans;
  copy->encoded_owner = code->encoded_owner;
  for (Instruction& instruction : copy->instructions) instruction.code &= ~Instruction::kWatched;
  for (const AttributeSite& site : code->attributes) copy->attributes.push_back({.name = site.name});
  forget_links(copy);
  finish_code(copy);
  return made;
}

Ref link_code(Code* code, rt::Namespace* space, bool has_own_locals) {
  has_own_locals |= code->is_class_body;
  if (code->space && code->linked_space() == space && code->has_own_locals == has_own_locals) return code;
  Ref linked = code;
  // A frame keeps its globals alive, so code whose globals have gone is not running.
  if (code->space && code->linked_space()->dict != nullptr) {
    linked = copy_code(code);
    linked.as<Code>()->original = visible_code(code);
  } else if (code->space) {
    forget_links(code);
  }
  linked.as<Code>()->space = space;
  linked.as<Code>()->has_own_locals = has_own_locals;
  return linked;
}

}  // namespace eml::vm
