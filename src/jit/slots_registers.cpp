// Register allocation: first come, and the least recently used gives way.
#include <algorithm>
#include <span>

#include "jit/slots.h"

namespace eml::jit {
namespace {

// Those that survive a call into the runtime come first.
constexpr std::array kGeneralOrder = {5, 12, 13, 14, 6, 7, 8, 9, 10, 11};
constexpr std::array kVectorOrder = {18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

std::span<const int> order_for(bool vector) { return vector ? std::span<const int>(kVectorOrder) : kGeneralOrder; }

}  // namespace

bool Slots::is_allocatable(int machine) { return machine > 4 && machine != 15 && machine != 16 && machine != 17; }

bool Slots::is_callee_saved(int machine) { return machine == 5 || (machine >= 12 && machine <= 14); }

Use Slots::use_of(int32_t slot) {
  const Slot& found = at(slot);
  if (found.is(Form::Held)) return {slot};
  if (found.is(Form::Alias)) return {found.root};
  return {.constant = found.is(Form::Constant) ? found.constant : Value::absent()};
}

TypeSet Slots::types_of(Use use) { return use.is_constant() ? type_set_of(use.constant) : at(use.slot).types; }

Type* Slots::class_of(Use use) {
  if (use.is_constant()) return use.constant.is_absent() ? nullptr : rt::type_of(use.constant);
  switch (at(use.slot).types) {
    case kSmall: return &rt::int_type;
    case kFloat: return &rt::float_type;
    case kStr: return &rt::str_type;
    case kList: return &rt::list_type;
    case kTuple: return &rt::tuple_type;
    case kDict: return &rt::dict_type;
    default: return at(use.slot).type;
  }
}

bool Slots::is_character(Use use) {
  if (!use.is_constant()) return at(use.slot).is_character;
  return use.constant.is_exactly<rt::Str>() && use.constant.as<rt::Str>()->byte_size() == 1;
}

bool Slots::has_alias(int32_t slot) const {
  return std::any_of(now_.slots.begin(), now_.slots.end(),
                     [&](const Slot& other) { return other.is(Form::Alias) && other.root == slot; });
}

void Slots::adopt(Picture picture) {
  now_ = std::move(picture);
  holder_.fill(-1);
  for (int32_t slot = 0; slot < slot_count(); ++slot) {
    if (at(slot).machine != kNowhere) holder_[at(slot).machine] = slot;
  }
  unlock();
}

void Slots::assign_register(int32_t slot, int machine) {
  at(slot).machine = static_cast<int16_t>(machine);
  holder_[machine] = slot;
  last_used_[machine] = ++clock_;
}

void Slots::free_register(int32_t slot) {
  if (at(slot).machine != kNowhere) holder_[std::exchange(at(slot).machine, kNowhere)] = -1;
}

void Slots::move_register(int to, int from) {
  if (to < kFirstVector) {
    a.mov(x86::gpq(to), x86::gpq(from));
  } else {
    a.movaps(x86::xmm(to - kFirstVector), x86::xmm(from - kFirstVector));
  }
}

void Slots::load_register(int machine, const Mem& from) {
  if (machine < kFirstVector) {
    a.mov(x86::gpq(machine), from);
  } else {
    a.movsd(x86::xmm(machine - kFirstVector), from);
  }
}

int Slots::find_free(bool vector) const {
  for (const int machine : order_for(vector)) {
    if (holder_[machine] < 0 && (locked_ >> machine & 1) == 0) return machine;
  }
  return kNowhere;
}

int Slots::take_register(bool vector) {
  int chosen = find_free(vector);
  if (chosen == kNowhere) {
    for (const int machine : order_for(vector)) {
      if ((locked_ >> machine & 1) == 0 && (chosen == kNowhere || last_used_[machine] < last_used_[chosen]))
        chosen = machine;
    }
    store_home(holder_[chosen]);
    free_register(holder_[chosen]);
  }
  locked_ |= 1U << chosen;
  return chosen;
}

int Slots::in_register(int32_t slot) {
  int machine = at(slot).machine;
  if (machine == kNowhere) {
    machine = take_register(at(slot).unboxed);
    load_register(machine, home(slot));
  }
  assign_register(slot, machine);
  locked_ |= 1U << machine;
  return machine;
}

Gp Slots::gp(Use use) {
  if (use.is_constant()) {
    Gp into = new_gp();
    load(into, use);
    return into;
  }
  box(use.slot);
  return x86::gpq(in_register(use.slot));
}

Xmm Slots::xmm(Use use) {
  if (!use.is_constant() && at(use.slot).unboxed) return x86::xmm(in_register(use.slot) - kFirstVector);
  // Anything but a constant number here is in code that a guard always skips.
  const Value value = use.constant;
  Xmm into = new_xmm();
  load_double(into, value.is_small()      ? static_cast<double>(value.as_small())
                    : rt::is_float(value) ? rt::float_value(value)
                                          : 0);
  return into;
}

Gp Slots::gp_to_change(Use use) {
  Gp source = gp(use);
  if (use.is_constant() || (use.is_last && !has_alias(use.slot))) return source;
  Gp copied = new_gp();
  a.mov(copied, source);
  return copied;
}

Xmm Slots::xmm_to_change(Use use) {
  Xmm source = xmm(use);
  if (use.is_constant() || (use.is_last && !has_alias(use.slot))) return source;
  Xmm copied = new_xmm();
  a.movaps(copied, source);
  return copied;
}

asmjit::Operand Slots::gp_or_immediate(Use use) {
  if (use.is_constant() && fits_32_bits(bits_of(use.constant))) return asmjit::Imm(bits_of(use.constant));
  return gp(use);
}

void Slots::load(const Gp& into, Use use) {
  if (use.is_constant()) {
    a.mov(into, use.constant.bits());
  } else if (at(use.slot).machine != kNowhere) {
    a.mov(into, x86::gpq(at(use.slot).machine));
  } else {
    a.mov(into, home(use.slot));
  }
}

void Slots::load_double(const Xmm& into, double number) {
  const Label data = a.newLabel();
  aside([&] {
    a.bind(data);
    a.embedDouble(number);
  });
  a.movsd(into, x86::qword_ptr(data));
}

void Slots::store_constant(const Mem& place, Value value) {
  if (fits_32_bits(bits_of(value))) {
    a.mov(place, bits_of(value));
  } else {
    a.mov(rax, value.bits());
    a.mov(place, rax);
  }
}

void Slots::compare_with(const asmjit::Operand& left, uint64_t bits) {
  if (fits_32_bits(static_cast<int64_t>(bits))) {
    a.emit(x86::Inst::kIdCmp, left, asmjit::Imm(static_cast<int64_t>(bits)));
  } else {
    a.mov(rdx, bits);
    a.emit(x86::Inst::kIdCmp, left, rdx);
  }
}

void Slots::store_home(int32_t slot) {
  Slot& held = at(slot);
  if (std::exchange(held.in_memory, true)) return;
  if (held.unboxed) {
    a.movsd(home(slot), x86::xmm(held.machine - kFirstVector));
  } else {
    a.mov(home(slot), x86::gpq(held.machine));
  }
}

// Gives a Held slot that is nowhere yet the value in rax.
void Slots::place_rax(int32_t slot) {
  const int machine = find_free(at(slot).unboxed);
  at(slot).in_memory = machine == kNowhere;
  if (machine == kNowhere) {
    a.mov(home(slot), rax);
    return;
  }
  assign_register(slot, machine);
  if (machine < kFirstVector) {
    a.mov(x86::gpq(machine), rax);
  } else {
    a.movq(x86::xmm(machine - kFirstVector), rax);
  }
}

void Slots::spill(bool callee_saved_too) {
  for (int machine = 0; machine < kMachineRegisters; ++machine) {
    if (holder_[machine] < 0 || (is_callee_saved(machine) && !callee_saved_too)) continue;
    store_home(holder_[machine]);
    free_register(holder_[machine]);
  }
  unlock();
}

void Slots::call_leaf(const void* function, bool keeps_rcx) {
  std::vector<int> general;
  std::vector<int> vectors;
  if (keeps_rcx) general.push_back(static_cast<int>(rcx.id()));
  for (int machine = 0; machine < kMachineRegisters; ++machine) {
    if ((holder_[machine] < 0 && (locked_ >> machine & 1) == 0) || is_callee_saved(machine)) continue;
    (machine < kFirstVector ? general : vectors).push_back(machine % kFirstVector);
  }
  const auto room = static_cast<int32_t>(vectors.size() + (general.size() + vectors.size()) % 2) * 8;
  for (const int machine : general) a.push(x86::gpq(machine));
  if (room != 0) a.sub(x86::rsp, room);
  for (int32_t i = 0; i < std::ssize(vectors); ++i) a.movsd(x86::qword_ptr(x86::rsp, i * 8), x86::xmm(vectors[i]));
  a.mov(x86::rdi, rax);
  a.mov(x86::rsi, rcx);
  a.call(asmjit::imm(function));
  for (int32_t i = 0; i < std::ssize(vectors); ++i) a.movsd(x86::xmm(vectors[i]), x86::qword_ptr(x86::rsp, i * 8));
  if (room != 0) a.add(x86::rsp, room);
  for (size_t i = general.size(); i-- > 0;) a.pop(x86::gpq(general[i]));
}

void Slots::aside(FunctionRef<void()> body) {
  if (++section_depth_ == sections_.size()) {
    code_.newSection(&sections_.emplace_back(), ".aside", SIZE_MAX, asmjit::SectionFlags::kExecutable, 1,
                     static_cast<int32_t>(section_depth_));
  }
  a.section(sections_[section_depth_]);
  body();
  a.section(sections_[--section_depth_]);
}

void Slots::detour(CondCode condition, FunctionRef<void()> body) {
  const Label away = a.newLabel();
  const Label back = a.newLabel();
  a.j(condition, away);
  a.bind(back);
  aside([&] {
    a.bind(away);
    body();
    a.jmp(back);
  });
}

}  // namespace eml::jit
