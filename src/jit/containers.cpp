// Lists, tuples, strings and dicts: reading, writing, building and growing them.
#include "runtime/containers.h"

#include "jit/runtime_calls.h"
#include "jit/translator.h"
#include "runtime/dict_probe.h"

namespace eml::jit {
namespace {

constexpr uint64_t kMixer = rt::kDictMixer;
constexpr TypeSet kKeys = kSmall | kStr | kTuple;

}  // namespace

// Leaves the position in rax.
void Translator::index_into(const Mem& length, Use index) {
  if (index.is_small_constant() && std::abs(index.constant.as_small()) < INT32_MAX) {
    const int64_t number = index.constant.as_small();
    if (number >= 0) {
      a.mov(eax, number);
      a.cmp(length, number);
      a.jbe(miss());
    } else {
      a.mov(eax, length);
      a.sub(eax, -number);
      a.jb(miss());
    }
    return;
  }
  a.mov(rax, gp(index));
  a.sar(rax, 1);
  a.mov(ecx, length);
  a.cmp(rax, rcx);
  detour(CondCode::kAE, [&] {
    a.add(rax, rcx);
    a.jnc(miss());
  });
}

// The result is the character whose offset in the table is in rax.
void Translator::take_character(const Gp& into) {
  a.lea(into, x86::ptr(kState, rax, 0, global(&rt::characters).offsetLo32() + 1));
  define(scratch(), into, kStr, false);
  at(scratch()).is_character = true;
}

// Makes the item at position rax the result.
void Translator::load_item(const Gp& into, const Gp& sequence, TypeSet type) {
  if (type == kStr) {
    a.test(flags_of(sequence), rt::Str::kWide);
    a.jnz(miss());
    a.movzx(eax, x86::byte_ptr(sequence, rax, 0, kStrBytes - 1));
    a.shl(eax, 5);
    return take_character(into);
  }
  if (type == kList) a.mov(into, field(sequence, kListItems));
  a.mov(into, type == kList ? x86::qword_ptr(into, rax, 3) : x86::qword_ptr(sequence, rax, 3, kTupleItems - 1));
  take_loaded(into, false);
}

// The class of a dict, or of a subclass that does this operation as dict does.
Type* Translator::expect_dict(size_t which, Use use, FunctionRef<bool(const rt::TypeSpec&)> acts_as_dict) {
  if ((expected_types(which, use) & kDict) != 0) return &rt::dict_type;
  Type* type = expect_class(which, use);
  return type != nullptr && type->spec.kind == rt::Kind::Dict && acts_as_dict(type->spec) ? type : nullptr;
}

void Translator::require_dict(Use use, Type* type) {
  if (type->is_class) require_unchanged_classes();
  require_class(use, type);
}

// Leaves the entry's address in rax, or 0. In line it looks only at the first place, and only for the very same key.
void Translator::find_in_dict(Use dict, Use key, TypeSet key_type) {
  const bool is_quick = key_type == kSmall || key_type == kStr;
  if (is_quick) require(key, key_type);
  const Gp table = gp(dict);
  const Gp sought = gp(key);
  const auto search = [&] {
    a.mov(rax, table);
    a.mov(rcx, sought);
    call_leaf(find_entry);
    a.cmp(rax, kUnsure);
    a.je(miss());
  };
  if (!is_quick) return search();
  const Label elsewhere = a.newLabel();
  const Label found = a.newLabel();
  if (key.is_constant() && types_of(key) == key_type) {
    a.mov(eax, rt::mix_hash(*rt::hash_dict_key(key.constant)));
  } else {
    key_type == kStr ? a.mov(eax, field(sought, kStrHash, 4)) : a.mov(rax, sought);
    if (key_type == kSmall) a.sar(rax, 1);
    a.imul(rax, global(&kMixer));
    a.shr(rax, 32);
  }
  a.mov(edx, field(table, kDictMask, 4));
  a.test(edx, edx);
  a.jz(elsewhere);
  a.and_(eax, edx);
  a.mov(rcx, field(table, kDictIndex));
  a.and_(edx, x86::dword_ptr(rcx, rax, 2));
  a.jz(elsewhere);
  a.lea(rax, x86::ptr(rdx, rdx, 1, -3));
  a.shl(rax, 3);
  a.add(rax, field(table, kDictEntries));
  a.cmp(x86::qword_ptr(rax), sought);
  a.jne(elsewhere);
  a.bind(found);
  aside([&] {
    a.bind(elsewhere);
    search();
    a.jmp(found);
  });
}

void Translator::get_item() {
  Cases cases;
  const TypeSet containers = expect(cases, 1, second());
  const TypeSet keys = expect(cases, 2, third());
  for_each_type((keys & kSmall) != 0 ? containers & (kList | kTuple | kStr) : 0, [&](TypeSet type) {
    cases.add({0, type, kSmall}, [=, this] {
      require(second(), type);
      require(third(), kSmall);
      const Gp sequence = gp(second());
      const Gp item = new_gp();
      index_into(length_of(sequence), third());
      load_item(item, sequence, type);
      finish();
    });
  });
  add_byte_case(cases);
  Type* dict = expect_dict(1, second(), [](const rt::TypeSpec& spec) { return spec.get_item == rt::dict_get_item; });
  if (dict != nullptr && (keys & kKeys) != 0) {
    cases.is_open = dict != &rt::dict_type;  // these are made for missing keys
    cases.add({0, dict == &rt::dict_type ? kDict : kOtherObject, kKeys}, [=, this] {
      require_dict(second(), dict);
      const Gp item = new_gp();
      find_in_dict(second(), third(), keys);
      a.test(rax, rax);
      a.jz(miss());
      a.mov(item, x86::qword_ptr(rax, kEntryValue));
      take_loaded(item, false);
      finish();
    });
  }
  Type* type = containers == kInstance ? expect_class(1, second()) : nullptr;
  if (const Value method = type != nullptr ? operator_method(type, instruction()) : Value::absent();
      can_inline_method(method, 2)) {
    cases.add({0, kInstance, kAnyType}, [=, this] {
      require_unchanged_classes();
      require_class(second(), type);
      inline_method(method, {second(), third()});
    });
  }
  choose(cases);
}

void Translator::set_item() {
  Cases cases;
  const TypeSet containers = expect(cases, 0, first());
  const TypeSet keys = expect(cases, 1, second());
  if ((containers & kList) != 0 && (keys & kSmall) != 0) {
    cases.add({kList, kSmall}, [this] {
      require(first(), kList);
      require(second(), kSmall);
      const Gp list = gp(first());
      const Gp old = new_gp();
      index_into(length_of(list), second());
      a.mov(rcx, field(list, kListItems));
      a.lea(rcx, x86::ptr(rcx, rax, 3));
      replace_in(x86::qword_ptr(rcx), old, third());
      consume();
    });
  }
  add_byte_case(cases);
  Type* dict = expect_dict(0, first(), [](const rt::TypeSpec& spec) { return spec.set_item == rt::dict_set_item; });
  if (dict != nullptr && (keys & kKeys) != 0) {
    cases.add({dict == &rt::dict_type ? kDict : kOtherObject, kKeys}, [=, this] {
      require_dict(first(), dict);
      const Gp old = new_gp();
      find_in_dict(first(), second(), keys);
      a.test(rax, rax);
      detour(CondCode::kZ, [&] {
        load(rax, first());
        load(rcx, second());
        call_leaf(insert_entry);
        a.cmp(rax, bits_of(Value::absent()));
        a.je(miss());
      });
      a.mov(rcx, rax);
      replace_in(x86::qword_ptr(rcx, kEntryValue), old, third());
      consume();
    });
  }
  choose(cases);
}

void Translator::get_slice() {
  const int32_t bounds = slot(instruction().c);
  Cases cases;
  for_each_type(expect(cases, 1, second()) & (kStr | kList), [&](TypeSet type) {
    cases.add({0, type}, [=, this] {
      require(second(), type);
      for (const int32_t bound : {bounds, bounds + 1}) {
        if (types_of(use_of(bound)) != kNone) require(use_of(bound), kSmall);
      }
      const Gp part = new_gp();
      load(rax, second());
      load(rcx, use_of(bounds));
      load(rdx, use_of(bounds + 1));
      call_leaf(slice_sequence);
      take_leaf_result(part, type);
      finish();
    });
  });
  choose(cases);
}

void Translator::make_list() {
  choose({{[this] {
    const Instruction& current = instruction();
    const Gp list = new_gp();
    a.mov(eax, current.c);
    call_leaf(new_list);
    take_leaf_result(list, kList);
    if (current.c != 0) a.mov(rcx, field(list, kListItems));
    for (int32_t i = 0; i < current.c; ++i) store_owned(x86::qword_ptr(rcx, i * 8), operand(current.b + i, true));
    finish();
  }}});
}

void Translator::make_tuple() {
  const Instruction& current = instruction();
  const size_t bytes = kTupleItems + static_cast<size_t>(current.c) * sizeof(Value);
  if (bytes > rt::kLargestCell) return run_general();
  if (return_unpacked()) return;
  choose({{[&] {
    const Gp tuple = new_gp();
    allocate(tuple, &rt::tuple_type, rt::Kind::Tuple, rt::size_class_for(bytes));
    a.mov(length_of(tuple), current.c);
    for (int32_t i = 0; i < current.c; ++i)
      store_owned(field(tuple, kTupleItems + static_cast<size_t>(i) * 8), operand(current.b + i, true));
    finish(tuple, kTuple, true);
  }}});
}

// A tracked object with its header filled in.
void Translator::allocate(const Gp& into, Type* type, rt::Kind kind, size_t size_class) {
  const Mem free_list = global(&rt::state.free_cells[1][size_class]);
  a.mov(rax, free_list);
  a.test(rax, rax);
  detour(CondCode::kZ, [&] {
    a.mov(eax, size_class);
    call_leaf(refill_cells);
    a.test(rax, rax);
    a.jz(miss());
  });
  a.mov(rdx, x86::qword_ptr(rax, offsetof(rt::FreeCell, next)));
  a.mov(free_list, rdx);
  const rt::Object header{1, kind, kind, rt::Object::kTracked, static_cast<uint8_t>(size_class), type};
  a.lea(into, x86::ptr(rax, 1));
  const auto words = std::bit_cast<std::array<uint64_t, 2>>(header);
  store_constant(field(into, 0), Value::from_bits(words[0]));
  store_constant(field(into, 8), Value::from_bits(words[1]));
}

void Translator::append(Use list, Use item) {
  const Gp target = gp(list);
  a.mov(eax, length_of(target));
  a.cmp(eax, field(target, kListCapacity, 4));
  detour(CondCode::kE, [&] {
    a.mov(rax, target);
    call_leaf(grow_list);
    a.cmp(rax, bits_of(Value::absent()));
    a.je(miss());
    a.mov(eax, length_of(target));
  });
  a.mov(rcx, field(target, kListItems));
  a.lea(rcx, x86::ptr(rcx, rax, 3));
  a.inc(eax);
  a.mov(length_of(target), eax);
  store_owned(x86::qword_ptr(rcx), item);
}

void Translator::add_item() {
  const Instruction& current = instruction();
  const bool in_place = current.has(Instruction::kInPlace);
  const bool is_own_variable = current.a == current.b && !current.has(Instruction::kConsumeB);
  Cases cases;
  if ((expect(cases, 1, second()) & kList) != 0 && (in_place || is_own_variable)) {
    cases.add({0, kList}, [=, this] {
      if (!in_place) {
        // The count must tell of every holder.
        detach(slot(current.b));
        detach_aliases_of(slot(current.b));
      }
      require(second(), kList);
      if (!in_place) {
        own_all(kList);
        a.cmp(references_of(gp(second())), 1);
        a.jne(miss());
      }
      Use item = third();
      item.is_last &= item.slot != second().slot;
      append(second(), item);
      finish(second());
    });
  }
  choose(cases);
}

}  // namespace eml::jit
