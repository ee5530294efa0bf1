// Boxing and reference counts. A count is taken as late as possible, and often never.
#include <algorithm>

#include "jit/layout.h"
#include "jit/runtime_calls.h"
#include "jit/slots.h"

namespace eml::jit {
namespace {

constexpr uint64_t kFloatBias = Value::kFloatBias;
constexpr TypeSet kChildless = kStr | kFloat | kBigInt | (kAnyType & ~kCounted);

}  // namespace

void Slots::test_object(const Gp& value) {
  a.lea(edx, x86::ptr(value, -1));
  a.test(dl, 7);
}

void Slots::emit_retain(const Gp& value, TypeSet types) {
  if ((types & kCounted) == 0) return;
  const Label done = a.newLabel();
  if (!is_within(types, kObjects)) {
    test_object(value);
    a.short_().jnz(done);
  }
  a.inc(references_of(value));
  a.bind(done);
}

void Slots::emit_release(const Gp& value, TypeSet types) {
  if ((types & kCounted) == 0) return;
  const Label done = a.newLabel();
  if (!is_within(types, kObjects)) {
    test_object(value);
    a.short_().jnz(done);
  }
  a.dec(references_of(value));
  detour(CondCode::kZ, [&] {
    a.mov(rax, value);
    if (is_within(types, kChildless)) {
      a.dec(rax);
      call_leaf(rt::destroy);
    } else {
      call_leaf(destroy_object);
    }
  });
  a.bind(done);
  now_.may_have_freed = true;
}

void Slots::emit_box(const Xmm& number) {
  a.movq(rax, number);
  a.add(rax, global(&kFloatBias));
  a.rol(rax, Value::kFloatRotation);
  a.lea(edx, x86::ptr(rax, 1));
  a.test(dl, 3);
  detour(CondCode::kNZ, [&] {
    a.movaps(xmm0, number);
    call_leaf(box_float, true);
  });
}

void Slots::forget(int32_t slot, Slot replacement) {
  free_register(slot);
  at(slot) = replacement;
}

void Slots::define(int32_t slot, const x86::Reg& machine, TypeSet types, bool owned) {
  const int number = static_cast<int>(machine.id()) + (machine.isXmm() ? kFirstVector : 0);
  if (holder_[number] >= 0) forget(holder_[number]);
  forget(slot, {.form = Form::Held, .unboxed = machine.isXmm(), .owned = owned, .types = types});
  assign_register(slot, number);
}

void Slots::copy(int32_t slot, Use use) {
  forget(slot, use.is_constant() ? Slot{.form = Form::Constant, .constant = use.constant}
                                 : Slot{.form = Form::Alias, .root = use.slot});
}

void Slots::move(int32_t slot, int32_t from) {
  if (slot == from) return;
  vacate(slot);
  copy(slot, use_of(from));
  vacate(from);
}

// An alias takes over the value and its count.
void Slots::bequeath(int32_t slot, int32_t heir) {
  const Slot estate = at(slot);
  forget(slot);
  at(heir) = estate;
  at(heir).in_memory = false;
  if (estate.machine != kNowhere) {
    assign_register(heir, estate.machine);
  } else {
    a.mov(rax, home(slot));
    place_rax(heir);
  }
  for (Slot& other : now_.slots) {
    if (other.is(Form::Alias) && other.root == slot) other.root = heir;
  }
}

void Slots::vacate(int32_t slot) {
  for (int32_t other = 0; at(slot).is(Form::Held) && other < slot_count(); ++other) {
    if (at(other).is(Form::Alias) && at(other).root == slot) return bequeath(slot, other);
  }
  const Slot old = at(slot);
  if (!old.needs_release()) return forget(slot);
  // Freeing a string or a number frees nothing else.
  own_all(is_within(old.types, kChildless) ? old.types : kCounted);
  forget(slot);
  if (old.machine == kNowhere) a.mov(rax, home(slot));
  emit_release(old.machine == kNowhere ? rax : x86::gpq(old.machine), old.types);
}

void Slots::own(int32_t slot) {
  const Slot held = at(slot);
  at(slot).owned = true;
  if (!held.is_borrowed()) return;
  if (held.machine == kNowhere) a.mov(rax, home(slot));
  emit_retain(held.machine == kNowhere ? rax : x86::gpq(held.machine), held.types);
}

bool Slots::is_at_risk(const Slot& slot, TypeSet types) {
  return slot.is_borrowed() && !slot.is_character && (slot.types & types) != 0;
}

void Slots::own_all(TypeSet types) {
  for (int32_t slot = 0; slot < slot_count(); ++slot) {
    if (is_at_risk(at(slot), types)) own(slot);
  }
}

bool Slots::has_borrowed() const {
  return std::any_of(now_.slots.begin(), now_.slots.end(), [](const Slot& slot) { return is_at_risk(slot, kCounted); });
}

void Slots::detach(int32_t slot) {
  if (at(slot).is(Form::Held)) return;
  const Use source = use_of(slot);
  Slot made = source.is_constant() ? Slot::unknown(types_of(source)) : at(source.slot);
  const int from = std::exchange(made.machine, kNowhere);
  made.owned = true;
  if (source.is_constant() && source.constant.is_object()) made.type = rt::type_of(source.constant);
  at(slot) = made;
  const int into = find_free(made.unboxed);
  if (from != kNowhere && into != kNowhere) {
    move_register(into, from);
    assign_register(slot, into);
    at(slot).in_memory = false;
    if (!made.unboxed) emit_retain(x86::gpq(into), made.types);
    return;
  }
  if (from >= kFirstVector) {
    a.movq(rax, x86::xmm(from - kFirstVector));
  } else {
    load(rax, source);
  }
  if (!made.unboxed && (!source.is_constant() || source.constant.is_object())) emit_retain(rax, made.types);
  place_rax(slot);
}

void Slots::detach_aliases_of(int32_t slot) {
  for (int32_t other = 0; other < slot_count(); ++other) {
    if (at(other).is(Form::Alias) && at(other).root == slot) detach(other);
  }
}

void Slots::box(int32_t slot) {
  const Slot number = at(slot);
  if (!number.unboxed) return;
  if (number.machine == kNowhere) a.movsd(xmm0, home(slot));
  emit_box(number.machine == kNowhere ? xmm0 : x86::xmm(number.machine - kFirstVector));
  forget(slot, Slot::unknown(kFloat));
  place_rax(slot);
}

void Slots::unbox(int32_t slot, FunctionRef<Label()> if_not_float, bool is_certain) {
  if (at(slot).unboxed) return;
  if (at(slot).owned) own_all(kFloat);
  const Xmm number = new_xmm();
  const Label on_heap = a.newLabel();
  const Label done = a.newLabel();
  load(rax, {slot});
  a.lea(edx, x86::ptr(rax, 1));
  a.test(dl, 3);
  a.jnz(on_heap);
  a.ror(rax, Value::kFloatRotation);
  a.sub(rax, global(&kFloatBias));
  a.movq(number, rax);
  a.bind(done);
  const Label refused = is_certain ? Label() : if_not_float();
  aside([&] {
    a.bind(on_heap);
    if (!is_certain) {
      test_object(rax);
      a.jnz(refused);
      a.cmp(exact_kind_of(rax), static_cast<int>(rt::Kind::Float));
      a.jne(refused);
    }
    a.movsd(number, field(rax, kFloatValue));
    if (at(slot).owned) emit_release(rax, kBigInt);  // any childless object type will do
    a.jmp(done);
  });
  define(slot, number, kFloat, false);
}

void Slots::commit(int32_t slot) {
  const Use source = use_of(slot);
  if (!at(slot).is(Form::Held)) {
    const TypeSet types = types_of(source);
    Type* type = source.is_constant() ? nullptr : at(source.slot).type;
    store_owned(home(slot), source);
    at(slot) = Slot::unknown(types);
    at(slot).type = type;
    return;
  }
  box(slot);
  own(slot);
  store_home(slot);
}

void Slots::store_owned(const Mem& place, Use use) {
  if (use.is_constant() && !use.constant.is_object()) return store_constant(place, use.constant);
  const Slot source = use.is_constant() ? Slot::unknown(kObjects) : at(use.slot);
  Gp value = rax;
  if (source.unboxed) {
    if (source.machine == kNowhere) a.movsd(xmm0, home(use.slot));
    emit_box(source.machine == kNowhere ? xmm0 : x86::xmm(source.machine - kFirstVector));
  } else {
    if (source.machine != kNowhere) value = x86::gpq(source.machine);
    if (source.machine == kNowhere) load(rax, use);
    if (!use.is_constant() && use.is_last && source.owned && !has_alias(use.slot)) {
      at(use.slot).owned = false;
      at(use.slot).types = kSmall;  // its count has gone, so nothing more is to be done for it
    } else {
      emit_retain(value, source.types);
    }
  }
  a.mov(place, value);
}

}  // namespace eml::jit
