#include "jit/executable.h"

#include <sys/mman.h>

#include "jit/exits.h"
#include "vm/core.h"

namespace eml::jit {
namespace {

namespace x86 = asmjit::x86;

constexpr size_t kPage = 4096;
constexpr size_t kAlignment = 64;
constexpr size_t kRegionBytes = size_t{1} << 20;
// Within this distance of our own code, calls into the runtime are direct.
constexpr uintptr_t kPreferredDistance = uintptr_t{3} << 29;

uint8_t* region_next = nullptr;
uint8_t* region_end = nullptr;

uint8_t* reserve(size_t bytes) {
  if (static_cast<size_t>(region_end - region_next) < bytes) {
    const size_t size = std::max(kRegionBytes, (bytes + kPage - 1) & ~(kPage - 1));
    const uintptr_t near_code = (reinterpret_cast<uintptr_t>(&install) + kPreferredDistance) & ~(kPage - 1);
    void* hint = region_end != nullptr ? region_end : reinterpret_cast<void*>(near_code);
    void* mapped = mmap(hint, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) return nullptr;
    region_next = static_cast<uint8_t*>(mapped);
    region_end = region_next + size;
  }
  return std::exchange(region_next, region_next + ((bytes + kAlignment - 1) & ~(kAlignment - 1)));
}

bool protect(uint8_t* begin, size_t bytes, int access) {
  uint8_t* page = begin - reinterpret_cast<uintptr_t>(begin) % kPage;
  return mprotect(page, static_cast<size_t>(begin + bytes - page), access) == 0;
}

void emit_enter(x86::Assembler& a) {
  const std::array<x86::Gp, 6> kept = {x86::rbx, x86::rbp, x86::r12, x86::r13, x86::r14, x86::r15};
  for (const x86::Gp& gp : kept) a.push(gp);
  a.push(x86::rax);  // keeps the stack aligned
  a.mov(x86::rbx, x86::rdi);
  a.mov(x86::r15, asmjit::imm(&rt::state));
  a.call(x86::rsi);
  a.pop(x86::rcx);
  for (size_t i = kept.size(); i-- > 0;) a.pop(kept[i]);
  a.ret();
}

void emit_call_into(x86::Assembler& a, Value (*function)(Code*, Value*) noexcept) {
  a.mov(x86::rdi, x86::rsi);
  a.mov(x86::rsi, x86::rbx);
  a.jmp(asmjit::imm(function));
}

void emit_exit(x86::Assembler& a) {
  constexpr int kBytes = sizeof(SavedRegisters) + 8;
  a.sub(x86::rsp, kBytes);
  for (int i = 0; i < kFirstVector; ++i) {
    a.mov(x86::qword_ptr(x86::rsp, i * 8), x86::gpq(i));
    a.movsd(x86::qword_ptr(x86::rsp, (kFirstVector + i) * 8), x86::xmm(i));
  }
  a.mov(x86::rdi, x86::qword_ptr(x86::rsp, kBytes));
  a.mov(x86::rsi, x86::rsp);
  a.mov(x86::rdx, x86::rbx);
  a.call(asmjit::imm(&take_exit));
  a.add(x86::rsp, kBytes + 16);  // the Exit and the unit's own word go too
  a.ret();
}

Stubs make_stubs() {
  asmjit::CodeHolder code;
  code.init(asmjit::Environment::host());
  x86::Assembler a(&code);
  emit_enter(a);
  const size_t counted_call = a.offset();
  emit_call_into(a, vm::run_counted_call);
  const size_t interpret_call = a.offset();
  emit_call_into(a, vm::interpret_call);
  const size_t exit = a.offset();
  emit_exit(a);
  const auto* start = static_cast<const uint8_t*>(install(code));
  return start != nullptr ? Stubs{start, start + counted_call, start + interpret_call, start + exit} : Stubs{};
}

}  // namespace

const void* install(asmjit::CodeHolder& code) {
  if (code.flatten() != asmjit::kErrorOk || code.resolveUnresolvedLinks() != asmjit::kErrorOk ||
      code.hasUnresolvedLinks())
    return nullptr;
  const size_t bytes = code.codeSize();
  uint8_t* memory = reserve(bytes);
  if (memory == nullptr || code.relocateToBase(reinterpret_cast<uint64_t>(memory)) != asmjit::kErrorOk) return nullptr;
  if (!protect(memory, bytes, PROT_READ | PROT_WRITE)) return nullptr;
  code.copyFlattenedData(memory, bytes);
  return protect(memory, bytes, PROT_READ | PROT_EXEC) ? memory : nullptr;
}

const Stubs& stubs() {
  static const Stubs made = make_stubs();
  return made;
}

}  // namespace eml::jit
