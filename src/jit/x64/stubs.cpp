#include "jit/x64/stubs.h"

#include "jit/support/executable.h"
#include "jit/support/layout.h"
#include "jit/x64/backend.h"
#include "jit/x64/registers.h"
#include "vm/interpreter/core.h"

namespace eml::jit::x64 {
namespace {

using enum Gp;

constexpr int32_t kSavedBytes = offsetof(SavedRegisters, return_address);
static_assert(sizeof(SavedRegisters) % 16 == 0);

template <class Function>
const void* address_of(Function* function) {
  return reinterpret_cast<const void*>(function);
}

Operand saved(Gp gp) { return at(Rsp, static_cast<int>(gp) * 8); }

void move_vectors(Assembler& a, bool saves) {
  for (int i = 2; i < kFirstVector; ++i) {
    const Operand place = at(Rsp, (kFirstVector + i) * 8);
    saves ? a.store(place, static_cast<Xmm>(i)) : a.vector(Vector::Load, static_cast<Xmm>(i), place);
  }
}

void save(Assembler& a, bool with_kept, bool with_vectors) {
  a.compute(Arithmetic::Subtract, Rsp, kSavedBytes);
  for (const Gp gp : kLostInCalls) a.store(saved(gp), gp);
  for (const Gp gp : with_kept ? std::span<const Gp>(kKeptInCalls) : std::span<const Gp>()) a.store(saved(gp), gp);
  if (with_vectors) move_vectors(a, true);
}

void restore_and_return(Assembler& a, bool with_vectors) {
  for (const Gp gp : kLostInCalls) a.move(gp, saved(gp));
  if (with_vectors) move_vectors(a, false);
  a.compute(Arithmetic::Add, Rsp, kSavedBytes);
  a.ret();
}

void emit_enter(Assembler& a) {
  constexpr std::array kKept = {Rbx, Rbp, R12, R13, R14, R15};
  for (const Gp gp : kKept) a.push(gp);
  a.push(Rax);  // keeps the stack aligned
  a.move(kFrame, Rdi);
  a.move(kState, reinterpret_cast<int64_t>(&rt::state));
  a.call(Rsi);
  a.pop(Rcx);
  for (size_t i = kKept.size(); i-- > 0;) a.pop(kKept[i]);
  a.ret();
}

void pass_site(Assembler& a, Gp site) {
  a.move(Rdi, site);
  a.move(Rsi, Rsp);
  a.move(Rdx, kFrame);
}

void emit_exit(Assembler& a, Label once_saved) {
  a.push(Rax);  // in place of a return address
  save(a, true, true);
  a.bind(once_saved);
  pass_site(a, Rcx);
  a.call(address_of(take_exit));
  a.compute(Arithmetic::Add, Rsp, at(Rsp, offsetof(SavedRegisters, stack_bytes)));
  a.compute(Arithmetic::Add, Rsp, sizeof(SavedRegisters));
  a.ret();
}

// Frees the cell of the object in rax, whose size class is in rdx, and returns.
void emit_free_cell(Assembler& a, bool is_tracked) {
  const size_t lists = offsetof(rt::State, free_cells) + (is_tracked ? sizeof(rt::state.free_cells[0]) : 0);
  const Operand free_list = at(kState, Rdx, 3, static_cast<int64_t>(lists));
  a.compute(Arithmetic::Subtract, Rax, 1);
  a.move(Rcx, free_list);
  a.store(at(Rax, offsetof(rt::FreeCell, header)), 0);
  a.store(at(Rax, offsetof(rt::FreeCell, next)), Rcx);
  a.store(free_list, Rax);
  a.ret();
}

// Returns at once if the object in rax holds nothing and is a pooled cell. Otherwise it has changed only rdx.
void emit_free_leaf(Assembler& a) {
  if (!rt::kPooled) return;
  const Label other = a.new_label();
  a.move(Rdx, at(Rax, kExactKind - 1), Size::Byte);
  a.compute(Arithmetic::Subtract, Rdx, static_cast<int32_t>(rt::Kind::BigInt), Size::Half);
  a.compare(Rdx, static_cast<int32_t>(rt::Kind::Bytes) - static_cast<int32_t>(rt::Kind::BigInt), Size::Half);
  a.jump_if(Condition::Above, other);
  a.move(Rdx, at(Rax, kSizeClass - 1), Size::Byte);
  a.test(Rdx, Rdx, Size::Half);
  a.jump_if(Condition::Equal, other);
  emit_free_cell(a, false);
  a.bind(other);
}

// Likewise for a tuple whose items all live on. At the first that would not, the tuple is left without those after it.
void emit_free_tuple(Assembler& a) {
  if (!rt::kPooled) return;
  const Label other = a.new_label();
  const Label next = a.new_label();
  const Label emptied = a.new_label();
  const Label is_last_holder = a.new_label();
  a.compare(at(Rax, kExactKind - 1), static_cast<int32_t>(rt::Kind::Tuple), Size::Byte);
  a.jump_if(Condition::NotEqual, other);
  a.compare(at(Rax, kFlags - 1), rt::Object::kTracked, Size::Byte);
  a.jump_if(Condition::NotEqual, other);
  a.compare(at(Rax, kSizeClass - 1), 0, Size::Byte);
  a.jump_if(Condition::Equal, other);
  a.push(Rcx);
  a.move(Rcx, at(Rax, kLength - 1), Size::Half);
  a.bind(next);
  a.compute(Arithmetic::Subtract, Rcx, 1);
  a.jump_if(Condition::Below, emptied);
  a.move(Rdx, at(Rax, Rcx, 3, kTupleItems - 1));
  a.compute(Arithmetic::Subtract, Rdx, 1);
  a.test_byte(Rdx, 7);
  a.jump_if(Condition::NotEqual, next);
  a.compare(at(Rdx, kReferences), 1, Size::Half);
  a.jump_if(Condition::Equal, is_last_holder);
  a.compute(Arithmetic::Subtract, at(Rdx, kReferences), 1, Size::Half);
  a.jump(next);
  a.bind(emptied);
  a.pop(Rcx);
  a.move(Rdx, at(Rax, kSizeClass - 1), Size::Byte);
  emit_free_cell(a, true);
  a.bind(is_last_holder);
  a.compute(Arithmetic::Add, Rcx, 1);
  a.store(at(Rax, kLength - 1), Rcx, Size::Half);
  a.pop(Rcx);
  a.bind(other);
}

void emit_destroy(Assembler& a, bool with_vectors, Label exit) {
  emit_free_leaf(a);
  emit_free_tuple(a);
  save(a, true, with_vectors);
  a.store(saved(Rcx), Rcx);
  pass_site(a, Rcx);
  a.move(Rcx, Rax);
  a.call(address_of(destroy_at_site));
  a.move(Rcx, saved(Rcx));
  a.test_byte(Rax, 1);
  a.jump_if(Condition::NotEqual, exit);
  restore_and_return(a, with_vectors);
}

void emit_call(Assembler& a, bool with_vectors, bool passes_frame) {
  save(a, false, with_vectors);
  a.move(Rdi, Rcx);
  a.move(Rsi, passes_frame ? kFrame : Rdx);
  a.call(Rax);
  restore_and_return(a, with_vectors);
}

Stubs make_stubs() {
  Assembler a;
  Stubs made;
  std::vector<std::pair<const void**, size_t>> offsets;
  const auto begin = [&](const void*& address) {
    a.align(16);
    offsets.emplace_back(&address, a.offset());
  };
  begin(made.enter);
  emit_enter(a);
  begin(made.interpret);
  a.move(Rdi, kFrame);
  a.jump(address_of(interpret_call));
  const Label exit = a.new_label();
  begin(made.exit);
  emit_exit(a, exit);
  for (const size_t i : {0, 1}) {
    begin(made.destroy[i]);
    emit_destroy(a, i == 1, exit);
    begin(made.destroy_leaf[i]);
    emit_free_leaf(a);
    a.load_address(Rcx, at(Rax, -1));
    a.move(Rax, reinterpret_cast<int64_t>(rt::destroy));
    emit_call(a, i == 1, false);
    begin(made.call[i]);
    emit_call(a, i == 1, false);
    begin(made.destroy_unseen[i]);
    emit_free_leaf(a);
    emit_free_tuple(a);
    a.move(Rdx, Rcx);
    a.move(Rcx, Rax);
    a.move(Rax, reinterpret_cast<int64_t>(destroy_unseen));
    emit_call(a, i == 1, true);
  }
  const std::span<uint8_t> memory = make_executable(a.size(), [&](uint8_t* start) { a.copy_to(start); });
  if (memory.empty()) return {};
  for (const auto& [address, offset] : offsets) *address = memory.data() + offset;
  vm::core.tier.enter = reinterpret_cast<decltype(vm::Tier::enter)>(const_cast<void*>(made.enter));
  return made;
}

}  // namespace

const Stubs& stubs() {
  static const Stubs made = make_stubs();
  return made;
}

}  // namespace eml::jit::x64

namespace eml::jit {

bool has_backend() {
#ifdef __x86_64__
  return true;
#else
  return false;
#endif
}

}  // namespace eml::jit
