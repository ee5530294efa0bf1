// Globals, cells and attributes.
#include "jit/translator.h"
#include "vm/attributes.h"
#include "vm/core.h"

namespace eml::jit {
namespace {

using Way = vm::Lookup::Way;

constexpr size_t kMostReceivers = 8;

// The code will hold its address.
Use kept_constant(Value value) { return {.constant = rt::keep_forever(value)}; }

}  // namespace

void Translator::check_bound() {
  const Use value = first();
  if ((types_of(value) & kAbsent) == 0) return;
  a.cmp(gp(value), bits_of(Value::absent()));
  a.je(leave(ExitReason::Leave, position()));
  if (!value.is_constant() && at(value.slot).types != kAbsent) at(value.slot).types &= kAnyValue;
}

void Translator::load_global() {
  const vm::GlobalSite& site = code().globals[instruction().c];
  if (site.stable && !site.address->is_absent()) return finish({.constant = *site.address});
  const bool is_builtin = site.address->is_absent();
  if (is_builtin && site.builtin.is_absent()) return run_general();
  choose({{[&] {
    // In the module's own loops the variable is a slot, whose memory may be out of date.
    const bool is_slot = site.address >= vm::core.stack && site.address < vm::core.stack + unit_.code->kept_count;
    if (is_slot) {
      copy(scratch(), use_of(static_cast<int32_t>(site.address - vm::core.stack)));
    } else {
      const Gp value = new_gp();
      a.mov(value, asmjit::imm(site.address));
      a.mov(value, x86::qword_ptr(value));
      is_builtin ? define(scratch(), value, kAnyType, false) : take_loaded(value, true);
    }
    const Use value = use_of(scratch());
    if (is_builtin) {
      require_value(value, Value::absent());
      copy(scratch(), {.constant = site.builtin});
    } else if ((types_of(value) & kAbsent) != 0) {
      a.cmp(gp(value), bits_of(Value::absent()));
      a.je(miss());
    }
    finish();
  }}});
}

void Translator::load_cell() {
  choose({{[this] {
    const Gp cell = gp(second());
    const Gp value = new_gp();
    a.mov(value, field(cell, kCellValue));
    take_loaded(value, true);
    finish();
  }}});
}

void Translator::store_variable() {
  choose({{[this] {
    const Gp old = new_gp();
    if (instruction().opcode() == Opcode::StoreCell) {
      replace_in(field(gp(first()), kCellValue), old, second());
    } else {
      a.mov(rcx, asmjit::imm(code().globals[instruction().c].address));
      replace_in(x86::qword_ptr(rcx), old, second());
    }
    consume();
  }}});
}

void Translator::require_receiver(Use receiver, uintptr_t key) {
  require_unchanged_classes();
  if (vm::is_identity_key(key)) return require_value(receiver, Value::from_bits(key));
  require_class(receiver, reinterpret_cast<Type*>(key));
}

// One form for each kind of receiver that the interpreter's cache has met.
void Translator::access_attribute() {
  const Opcode opcode = instruction().opcode();
  const vm::AttributeSite& site = code().attributes[instruction().c];
  const auto receiver = [=, this] { return opcode == Opcode::SetAttribute ? first() : second(); };
  std::vector<uintptr_t> keys;
  Type* known = class_of(receiver());
  if (receiver().is_constant() && known != nullptr) {
    keys = {vm::lookup_key(receiver().constant)};
  } else if (known != nullptr && known != &rt::type_type && known != &rt::module_type) {
    keys = {reinterpret_cast<uintptr_t>(known)};
  } else if (site.first.key != 0) {
    keys = {site.first.key};
    for (const vm::Lookup& other : site.others) keys.push_back(other.key);
  } else if (Type* seen = feedback().operands[opcode == Opcode::SetAttribute ? 0 : 1].type;
             seen != nullptr && seen->is_class) {
    keys = {reinterpret_cast<uintptr_t>(seen)};
  }
  Cases cases{.is_open = keys.size() > kMostReceivers};
  keys.resize(std::min(keys.size(), kMostReceivers));
  for (const uintptr_t key : keys) {
    const vm::Lookup lookup =
        opcode == Opcode::SetAttribute ? vm::resolve_store(key, site.name) : vm::resolve_load(key, site.name);
    const bool is_method =
        lookup.way == Way::Method || lookup.way == Way::MethodOrOwn || lookup.way == Way::ClassMethod;
    const bool is_getter = lookup.way == Way::Property;
    if (lookup.way == Way::General || (is_method && opcode != Opcode::LoadMethod) ||
        (is_getter && (opcode != Opcode::GetAttribute || !can_inline_method(lookup.value, 1)))) {
      cases.is_open = true;
      continue;
    }
    cases.add({}, [=, this] {
      require_receiver(receiver(), key);
      if (opcode == Opcode::SetAttribute) return store_attribute(lookup);
      if (is_method) return load_method(lookup);
      if (is_getter) return inline_method(lookup.value, {second()});
      load_attribute(lookup);
      if (opcode == Opcode::GetAttribute) return finish();
      consume();
      vacate(slot(instruction().a));
      move(slot(instruction().a + 1), scratch());
    });
  }
  choose(cases);
}

Mem Translator::instance_slot(const Gp& instance, const vm::Lookup& lookup) {
  const size_t offset = kInstanceSlots + lookup.slot * sizeof(Value);
  if (lookup.way == Way::LateSlot) {
    a.cmp(size_class_of(instance), rt::size_class_for(offset + sizeof(Value)));
    a.jb(miss());
  }
  return field(instance, offset);
}

void Translator::load_attribute(const vm::Lookup& lookup) {
  if (lookup.way == Way::Constant) return copy(scratch(), kept_constant(lookup.value));
  const Gp value = new_gp();
  if (lookup.way == Way::Variable) {
    a.mov(value, asmjit::imm(lookup.address));
    a.mov(value, x86::qword_ptr(value));
  } else if (lookup.way == Way::TupleField) {
    const Gp tuple = gp(second());
    a.cmp(length_of(tuple), lookup.slot);
    a.jbe(miss());
    a.mov(value, field(tuple, kTupleItems + lookup.slot * sizeof(Value)));
  } else {
    a.mov(value, instance_slot(gp(second()), lookup));
  }
  take_loaded(value, lookup.way != Way::TupleField);
}

void Translator::store_attribute(const vm::Lookup& lookup) {
  if (lookup.way == Way::Variable) {
    // Replacing one int by another cannot change what any lookup means.
    require(second(), kSmall);
    const Gp number = gp(second());
    a.mov(rcx, asmjit::imm(lookup.address));
    a.test(x86::byte_ptr(rcx), 1);
    a.jnz(miss());
    a.mov(x86::qword_ptr(rcx), number);
    return consume();
  }
  const Gp instance = gp(first());
  const Gp old = new_gp();
  replace_in(instance_slot(instance, lookup), old, second());
  consume();
}

void Translator::load_method(const vm::Lookup& lookup) {
  const int32_t window = slot(instruction().a);
  if (lookup.way == Way::MethodOrOwn) {
    const Gp receiver = gp(second());
    if (reinterpret_cast<Type*>(lookup.key)->spec.kind == rt::Kind::Instance) {
      a.cmp(field(receiver, kInstanceOverflow), bits_of(Value::absent()));
    } else {
      a.test(flags_of(receiver), rt::Object::kHasSideDict);
    }
    a.jne(miss());
  }
  const Value owner =
      vm::is_identity_key(lookup.key) ? Value::from_bits(lookup.key) : Value(reinterpret_cast<Type*>(lookup.key));
  copy(scratch(), lookup.way == Way::ClassMethod ? Use{.constant = owner} : second());
  consume();
  vacate(window);
  copy(window, kept_constant(lookup.value));
  move(window + 1, scratch());
}

void Translator::load_super() {
  const vm::AttributeSite& site = code().attributes[instruction().c];
  const int32_t window = slot(instruction().a);
  Cases cases;
  std::vector<vm::Lookup> lookups = site.others;
  if (site.first.key != 0) lookups.insert(lookups.begin(), site.first);
  if (Type* known = class_of(use_of(window + 1)); known != nullptr && known->is_class && site.after != nullptr) {
    lookups = {vm::resolve_super(reinterpret_cast<uintptr_t>(known), site.after, site.name)};
  }
  for (const vm::Lookup& lookup : lookups) {
    cases.is_open |= lookup.way != Way::Method;
    if (lookup.way != Way::Method) continue;
    cases.add({}, [=, this, owner = site.after] {
      require_value(use_of(window), owner);
      require_receiver(use_of(window + 1), lookup.key);
      vacate(window);
      copy(window, kept_constant(lookup.value));
    });
  }
  choose(cases);
}

}  // namespace eml::jit
