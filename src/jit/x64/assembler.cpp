#include "jit/x64/assembler.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/invariant.h"

namespace eml::jit::x64 {
namespace {

constexpr size_t kSectionAlignment = 16;
// `jmp [rip]` and an address, for a target that is too far for a direct call.
constexpr std::array<uint8_t, 6> kFarJump = {0xFF, 0x25, 0, 0, 0, 0};
constexpr size_t kFarJumpBytes = kFarJump.size() + sizeof(void*);

constexpr bool fits_8_bits(int64_t number) { return number == static_cast<int8_t>(number); }
constexpr size_t padded(size_t bytes) { return (bytes + kSectionAlignment - 1) & ~(kSectionAlignment - 1); }

template <class Enum>
constexpr unsigned code(Enum value) {
  return static_cast<unsigned>(value);
}

}  // namespace

Assembler::Section Assembler::switch_to(Section section) {
  return static_cast<Section>(std::exchange(section_, static_cast<uint8_t>(section)));
}

Label Assembler::new_label() {
  labels_.emplace_back();
  return {static_cast<uint32_t>(labels_.size() - 1)};
}

void Assembler::bind(Label label) { labels_[label.id] = {static_cast<uint32_t>(offset()), section_}; }

void Assembler::align(size_t bytes) {
  // The instruction that does nothing, in each length.
  static constexpr std::array<uint64_t, 8> kFillers = {0x90,       0x9066,       0x001F0F,     0x00401F0F,
                                                       0x00441F0F, 0x00441F0F66, 0x0000801F0F, 0x0000841F0F};
  while (offset() % bytes != 0) {
    const size_t length = std::min(bytes - offset() % bytes, kFillers.size());
    number(kFillers[length - 1], length);
  }
}

Operand Assembler::constant(uint64_t bits) {
  auto found =
      std::find_if(constants_.begin(), constants_.end(), [&](const auto& entry) { return entry.first == bits; });
  if (found == constants_.end()) {
    found = constants_.emplace(found, bits, new_label());
    const Section before = switch_to(Section::Data);
    bind(found->second);
    number(bits, sizeof bits);
    number(bits, sizeof bits);
    switch_to(before);
  }
  return {Operand::Kind::AtLabel, Gp::Rax, static_cast<int32_t>(found->second.id)};
}

void Assembler::number(uint64_t value, size_t bytes) {
  for (size_t i = 0; i < bytes; ++i) byte(static_cast<unsigned>(value >> 8 * i));
}

void Assembler::refer(uint8_t bytes, Label label, const void* address) {
  number(0, bytes);
  references_.push_back({{static_cast<uint32_t>(offset()), section_}, bytes, label, address});
  if (address != nullptr && std::find(targets_.begin(), targets_.end(), address) == targets_.end())
    targets_.push_back(address);
}

void Assembler::encode_operand(unsigned reg, const Operand& operand) {
  using enum Operand::Kind;
  constexpr unsigned kHasIndex = 4;
  constexpr unsigned kNeedsOffset = 5;
  const unsigned middle = (reg & 7) << 3;
  const unsigned base = operand.base & 7U;
  if (operand.kind == Register) return byte(0xC0 | middle | base);
  if (operand.kind == AtLabel) {
    byte(middle | kNeedsOffset);
    return refer(4, {static_cast<uint32_t>(operand.offset)});
  }
  const bool is_whole = operand.kind == OnlyIndexed || !fits_8_bits(operand.offset);
  const size_t offset_bytes = is_whole ? 4 : operand.offset != 0 || base == kNeedsOffset ? 1 : 0;
  const unsigned mode = operand.kind == OnlyIndexed ? 0 : is_whole ? 0x80 : offset_bytes == 1 ? 0x40 : 0;
  if (operand.kind != Memory || base == kHasIndex) {
    byte(mode | middle | kHasIndex);
    byte(operand.shift << 6 | (operand.kind == Memory ? kHasIndex : operand.index & 7U) << 3 | base);
  } else {
    byte(mode | middle | base);
  }
  number(static_cast<uint64_t>(operand.offset), offset_bytes);
}

void Assembler::encode(unsigned opcode, unsigned reg, const Operand& operand, Size size, unsigned prefix) {
  if (prefix != 0) byte(prefix);
  const unsigned extension = (size == Size::Full ? 8 : 0) | reg >> 3 << 2 | operand.index >> 3 << 1 | operand.base >> 3;
  // Without it, the numbers 4 to 7 would mean the second bytes of other registers.
  const bool names_low_byte =
      size == Size::Byte && (reg >= 4 || (operand.kind == Operand::Kind::Register && operand.base >= 4));
  if (extension != 0 || names_low_byte) byte(0x40 | extension);
  if (opcode > 0xFF) byte(0x0F);
  byte(opcode);
  encode_operand(reg, operand);
}

void Assembler::move(Gp to, const Operand& from, Size size) {
  if (size == Size::Full && from.kind == Operand::Kind::Register && from.base == code(to)) return;
  encode(size == Size::Byte ? 0x0FB6 : 0x8B, code(to), from, size);
}

void Assembler::move(Gp to, int64_t value) {
  const bool is_half = value == static_cast<uint32_t>(value);
  if (!is_half && fits_32_bits(value)) return store(to, static_cast<int32_t>(value));
  if (!is_half || code(to) >= 8) byte((is_half ? 0x40 : 0x48) | code(to) >> 3);
  byte(0xB8 | (code(to) & 7));
  number(static_cast<uint64_t>(value), is_half ? 4 : 8);
}

void Assembler::store(const Operand& to, Gp from, Size size) {
  encode(size == Size::Byte ? 0x88 : 0x89, code(from), to, size);
}

void Assembler::store(const Operand& to, int32_t value, Size size) {
  encode(size == Size::Byte ? 0xC6 : 0xC7, 0, to, size);
  number(static_cast<uint64_t>(value), size == Size::Byte ? 1 : 4);
}

void Assembler::load_address(Gp to, const Operand& place, Size size) { encode(0x8D, code(to), place, size); }

void Assembler::compute(Arithmetic op, Gp to, const Operand& from, Size size) {
  encode(code(op) << 3 | (size == Size::Byte ? 2 : 3), code(to), from, size);
}

void Assembler::compute(Arithmetic op, const Operand& to, int32_t value, Size size) {
  EML_ASSERT(to.kind != Operand::Kind::AtLabel);
  const bool is_short = size == Size::Byte || fits_8_bits(value);
  encode(size == Size::Byte ? 0x80 : is_short ? 0x83 : 0x81, code(op), to, size);
  number(static_cast<uint64_t>(value), is_short ? 1 : 4);
}

void Assembler::test(Gp left, Gp right, Size size) { encode(0x85, code(left), right, size); }

void Assembler::test_byte(const Operand& operand, uint8_t mask) {
  if (operand.kind == Operand::Kind::Register && operand.base == code(Gp::Rax)) {
    byte(0xA8);
  } else {
    encode(0xF6, 0, operand, Size::Byte);
  }
  byte(mask);
}

void Assembler::multiply(Gp to, const Operand& factor) { encode(0x0FAF, code(to), factor, Size::Full); }

void Assembler::multiply(Gp to, const Operand& factor, int32_t value) {
  encode(fits_8_bits(value) ? 0x6B : 0x69, code(to), factor, Size::Full);
  number(static_cast<uint64_t>(value), fits_8_bits(value) ? 1 : 4);
}

void Assembler::unary(Unary op, const Operand& operand) { encode(0xF7, code(op), operand, Size::Full); }

void Assembler::shift(Shift op, Gp gp, int count, Size size) {
  if (count == 0) return;
  encode(count == 1 ? 0xD1 : 0xC1, code(op), gp, size);
  if (count != 1) byte(static_cast<unsigned>(count));
}

void Assembler::shift_by_rcx(Shift op, Gp gp) { encode(0xD3, code(op), gp, Size::Full); }
void Assembler::extend_sign_to_rdx() { number(0x9948, 2); }

void Assembler::move_if(Condition condition, Gp to, const Operand& from) {
  encode(0x0F40 | code(condition), code(to), from, Size::Full);
}

void Assembler::set_if(Condition condition, Gp gp) { encode(0x0F90 | code(condition), 0, gp, Size::Byte); }

void Assembler::push(Gp gp) {
  if (code(gp) >= 8) byte(0x41);
  byte(0x50 | (code(gp) & 7));
}

void Assembler::pop(Gp gp) {
  if (code(gp) >= 8) byte(0x41);
  byte(0x58 | (code(gp) & 7));
}

void Assembler::vector(Vector op, Xmm to, const Operand& from) {
  if (op == Vector::Move && from.kind != Operand::Kind::Register) op = Vector::Load;
  if (op == Vector::Move && from.base == code(to)) return;
  encode(0x0F00 | (code(op) & 0xFF), code(to), from, Size::Half, code(op) >> 8);
}

void Assembler::store(const Operand& to, Xmm from) { encode(0x0F11, code(from), to, Size::Half, 0xF2); }
void Assembler::move_bits(Xmm to, Gp from) { encode(0x0F6E, code(to), from, Size::Full, 0x66); }
void Assembler::move_bits(Gp to, Xmm from) { encode(0x0F7E, code(from), to, Size::Full, 0x66); }

void Assembler::convert(Xmm to, Gp from) {
  vector(Vector::Xor, to, to);  // or it would wait for the register's old value
  encode(0x0F2A, code(to), from, Size::Full, 0xF2);
}

void Assembler::convert(Gp to, Xmm from, bool truncates) {
  encode(truncates ? 0x0F2C : 0x0F2D, code(to), from, Size::Full, 0xF2);
}

void Assembler::multiply_subtract(Xmm to, Xmm left, Xmm right) {
  byte(0xC4);
  byte((code(to) < 8 ? 0x80 : 0) | (code(right) < 8 ? 0x20 : 0) | 0x42);
  byte((~code(left) & 15) << 3 | 0x81);
  byte(0xBB);
  encode_operand(code(to), right);
}

bool Assembler::is_close_behind(Label label) const {
  const Position target = labels_[label.id];
  return target.section == section_ && target.offset <= offset() && offset() + 2 - target.offset <= 128;
}

void Assembler::jump(Label label) {
  const bool is_short = is_close_behind(label);
  byte(is_short ? 0xEB : 0xE9);
  refer(is_short ? 1 : 4, label);
}

void Assembler::jump_if(Condition condition, Label label) {
  if (is_close_behind(label)) return skip_if(condition, label);
  number(0x800F | code(condition) << 8, 2);
  refer(4, label);
}

void Assembler::skip_if(Condition condition, Label label) {
  byte(0x70 | code(condition));
  refer(1, label);
}

void Assembler::jump(const void* address) {
  byte(0xE9);
  refer(4, {}, address);
}

void Assembler::jump_if(Condition condition, const void* address) {
  number(0x800F | code(condition) << 8, 2);
  refer(4, {}, address);
}

void Assembler::call(const void* address) {
  byte(0xE8);
  refer(4, {}, address);
}

void Assembler::call(const Operand& target) { encode(0xFF, 2, target, Size::Half); }
void Assembler::ret() { byte(0xC3); }

size_t Assembler::size() const {
  size_t total = targets_.size() * kFarJumpBytes;
  for (const std::vector<uint8_t>& section : sections_) total += padded(section.size());
  return total;
}

void Assembler::copy_to(uint8_t* memory) const {
  std::array<uint8_t*, 4> starts{};
  for (size_t i = 0; i < sections_.size(); ++i) {
    starts[i] = memory;
    std::copy(sections_[i].begin(), sections_[i].end(), memory);
    memory += padded(sections_[i].size());
  }
  const auto address_of = [&](Position position) {
    EML_ASSERT(position.offset != UINT32_MAX);
    return reinterpret_cast<int64_t>(starts[position.section]) + position.offset;
  };
  for (const Reference& reference : references_) {
    const bool is_outside = reference.address != nullptr;
    int64_t target =
        is_outside ? reinterpret_cast<int64_t>(reference.address) : address_of(labels_[reference.label.id]);
    if (!fits_32_bits(target - address_of(reference.end))) {
      const auto index =
          static_cast<size_t>(std::find(targets_.begin(), targets_.end(), reference.address) - targets_.begin());
      uint8_t* const far_jump = memory + index * kFarJumpBytes;
      std::memcpy(std::copy(kFarJump.begin(), kFarJump.end(), far_jump), &target, sizeof target);
      target = reinterpret_cast<int64_t>(far_jump);
    }
    const int64_t distance = target - address_of(reference.end);
    EML_ASSERT(reference.bytes == 4 || fits_8_bits(distance));
    std::memcpy(starts[reference.end.section] + reference.end.offset - reference.bytes, &distance, reference.bytes);
  }
}

}  // namespace eml::jit::x64
