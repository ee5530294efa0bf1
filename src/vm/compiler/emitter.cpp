#include "vm/compiler/emitter.h"

#include <algorithm>

namespace eml::vm {

SourceSpan Emitter::span_of_range() {
  if (range_ == last_range_ && !code_->spans.empty()) return code_->spans.back();
  last_range_ = range_;
  const uint32_t line = source_.line_of(range_.begin);
  const eml::Range first = source_.line_range(line);
  const uint32_t end_line = range_.end >= first.begin && range_.end <= first.end ? line : source_.line_of(range_.end);
  return {line, end_line, range_.begin - first.begin, range_.end - source_.line_range(end_line).begin};
}

Instruction& Emitter::emit(Opcode opcode, Operand a, Operand b, Operand c, uint32_t d) {
  const bool is_housekeeping = opcode == Opcode::Jump || opcode == Opcode::Loop || opcode == Opcode::Clear ||
                               opcode == Opcode::Step || opcode == Opcode::Mark;
  const int flags = (is_housekeeping ? Instruction::kSilent : 0) | (a.is_temporary ? Instruction::kConsumeA : 0) |
                    (b.is_temporary ? Instruction::kConsumeB : 0) | (c.is_temporary ? Instruction::kConsumeC : 0);
  code_->spans.push_back(span_of_range());
  code_->handler_of.push_back(handler_);
  return code_->instructions.emplace_back(Instruction{static_cast<uint8_t>(opcode), static_cast<uint8_t>(flags),
                                                      static_cast<uint16_t>(d), a.index, b.index, c.index});
}

Instruction& Emitter::jump(Label& label, Opcode opcode, Operand b, Operand c, bool when) {
  Instruction& instruction = emit(opcode, std::exchange(label.last_jump, here()), b, c);
  if (!when) instruction.flags |= Instruction::kNegate;
  return instruction;
}

void Emitter::bind(Label& label) {
  while (label.is_used()) {
    const int32_t from = label.last_jump;
    label.last_jump = std::exchange(code_->instructions[from].a, here() - from);
  }
}

int32_t Emitter::add_entry(Entry entry) {
  code_->entries.push_back(entry);
  return static_cast<int32_t>(code_->entries.size()) - 1;
}

void Emitter::loop_back(int32_t entry) {
  emit(Opcode::Loop, static_cast<int32_t>(code_->entries[entry].target) - here(), {}, entry);
  code_->entries[entry].end = static_cast<uint32_t>(here());
}

Operand Emitter::constant(Ref value) {
  const auto next = -static_cast<int32_t>(code_->constant_storage.size()) - 1;
  const auto [place, is_new] = constant_operands_.emplace(value->bits(), next);
  if (is_new) code_->constant_storage.push_back(std::move(value));
  return place->second;
}

int32_t Emitter::global_site(std::string_view name, bool tries_locals) {
  const uint64_t key = reinterpret_cast<uintptr_t>(rt::intern(name)) + (tries_locals ? 1 : 0);
  const auto [place, is_new] = global_sites_.emplace(key, static_cast<int32_t>(code_->globals.size()));
  if (is_new) code_->globals.push_back({.name = rt::intern(name), .tries_locals = tries_locals});
  return place->second;
}

int32_t Emitter::attribute_site(std::string_view name) {
  code_->attributes.push_back({.name = rt::intern(name)});
  return static_cast<int32_t>(code_->attributes.size()) - 1;
}

int32_t Emitter::allocate(int32_t count) {
  top_ += count;
  code_->frame_size = std::max(code_->frame_size, top_);
  return top_ - count;
}

Operand Emitter::result(int32_t destination, int32_t mark) {
  top_ = mark;
  return destination == kAnywhere ? Operand(allocate(), true) : Operand(destination);
}

Operand Emitter::deliver(Operand value, int32_t destination, int32_t mark) {
  if (destination == kAnywhere && !value.is_temporary) {
    top_ = mark;
    return value;
  }
  const Operand place = result(destination, mark);
  if (place.index != value.index) emit(Opcode::Move, place.index, value);
  return place;
}

int32_t Emitter::settle(Operand value, int32_t mark) {
  top_ = mark;
  allocate();
  if (value.index != mark) emit(Opcode::Move, mark, value);
  return mark;
}

void Emitter::drop_to(int32_t mark) {
  if (top_ > mark) emit(Opcode::Clear, mark, {}, top_ - mark);
  top_ = mark;
}

Operand Emitter::call_helper(Helper helper, int32_t mark, int32_t destination) {
  const int32_t count = top_ - mark;
  const Operand place = result(destination, mark);
  emit(Opcode::Helper, place.index, mark, count, helper);
  return place;
}

Operand Emitter::apply_helper(Helper helper, std::initializer_list<Operand> arguments) {
  const int32_t mark = top_;
  for (const Operand argument : arguments) emit(Opcode::Move, allocate(), argument);
  return call_helper(helper, mark);
}

void Emitter::perform_helper(Helper helper, std::initializer_list<Operand> arguments) {
  top_ = apply_helper(helper, arguments).index;
}

void Emitter::flag_since(int32_t first, uint8_t flag) {
  for (int32_t i = first; i < here(); ++i) code_->instructions[i].flags |= flag;
}

Ref Emitter::take_code() {
  std::reverse(code_->constant_storage.begin(), code_->constant_storage.end());
  finish_code(code_);
  return std::move(owned_code_);
}

}  // namespace eml::vm
