// Memory, containers, allocation and counts.
#include "jit/support/exits.h"
#include "jit/support/routines.h"
#include "jit/x64/emitter.h"
#include "runtime/containers/dict_probe.h"

namespace eml::jit::x64 {

using enum Condition;

// It may need rcx and rdx.
Operand Emitter::address(size_t address_inputs) {
  const Node* base = input(0);
  const int32_t untag = base->form == Form::Tagged ? 1 : 0;
  Operand place = at(kFrame);
  if (base->is_constant()) {
    place = absolute(reinterpret_cast<const void*>(base->immediate));
  } else if (!base->is(Op::Frame)) {
    place = at(gp(0));
  } else if (base->immediate != kRootFrame) {
    place = in_work_area(base->immediate, Rcx);
  }
  place.offset += node_->offset - untag;
  if (address_inputs == 1) return place;
  const Gp index = gp(1, Rdx);
  if (node_->width != Width::Byte) return at(static_cast<Gp>(place.base), index, 2, place.offset);
  a_.move(Rdx, index);
  a_.shift(Shift::RightSigned, Rdx, 1);
  return at(static_cast<Gp>(place.base), Rdx, 0, place.offset);
}

void Emitter::emit_index() {
  if (const std::optional<int32_t> index = immediate(0); index && *index < 0) {
    a_.move(Rax, operand(1));
    a_.compute(Arithmetic::Add, Rax, *index);
    a_.jump_if(Sign, exit());
    return a_.move(result(), Rax);
  }
  const Label outside = a_.new_label();
  const Label done = a_.new_label();
  compute(Arithmetic::Compare, gp(0), 1);
  a_.jump_if(AboveEqual, outside);
  a_.move(result(), gp(0));
  a_.bind(done);
  aside(outside, [&] {
    a_.move(Rax, gp(0));
    compute(Arithmetic::Add, Rax, 1);
    a_.jump_if(AboveEqual, exit());  // only a negative index that is within the length carries
    a_.move(result(), Rax);
    a_.jump(done);
  });
}

void Emitter::emit_load() {
  const Width width = node_->width;
  a_.move(result(), address(node_->inputs.size()),
          width == Width::Byte    ? Size::Byte
          : width == Width::Count ? Size::Half
                                  : Size::Full);
  if (width == Width::Object) a_.compute(Arithmetic::Add, result(), 1);
  if (width >= Width::Count) a_.compute(Arithmetic::Add, result(), result(), Size::Half);
}

void Emitter::emit_store() {
  const size_t value = node_->inputs.size() - 1;
  const Operand place = address(value);
  if (node_->is(Op::Exchange) && node_->may_be_counted()) {
    const bool is_free = std::count(placement().uses.begin(), placement().uses.end(), placement().result) == 0;
    const Gp stored = gp(value, Rax);
    const Gp old = is_free ? result() : stored != Rax ? Rax : value == 1 ? Rdx : Rcx;
    if (old == Rcx) a_.load_address(Rdx, place);
    a_.move(old, old == Rcx ? at(Rdx) : place);
    a_.store(old == Rcx ? at(Rdx) : place, stored);
    return a_.move(result(), old);
  }
  if (node_->width <= Width::Word) return store_input(place, value, Rax);
  a_.move(Rax, operand(value));
  node_->width == Width::Object ? a_.compute(Arithmetic::Subtract, Rax, 1) : a_.shift(Shift::Right, Rax, 1);
  a_.store(place, Rax,
           node_->width == Width::Byte    ? Size::Byte
           : node_->width == Width::Count ? Size::Half
                                          : Size::Full);
}

// The size is in rax.
void Emitter::append_item(Gp list) {
  a_.move(Rcx, field(list, kListStorage));
  store_input(at(Rcx, Rax, 3), 1, Rdx);
  a_.compute(Arithmetic::Add, Rax, 1, Size::Half);
  a_.store(field(list, kLength), Rax, Size::Half);
}

void Emitter::emit_append() {
  const Gp list = gp(0);
  a_.move(Rax, field(list, kLength), Size::Half);
  a_.compare(Rax, field(list, kListCapacity), Size::Half);
  detour(Equal, [&] {
    a_.move(Rcx, list);
    call_aside(Guarded<make_room>::leaf);
    exit_if_absent(Rax);
    a_.move(Rax, field(list, kLength), Size::Half);
  });
  append_item(list);
}

void Emitter::emit_add_item() {
  const Gp list = gp(0);
  const Label slow = a_.new_label();
  const Label done = a_.new_label();
  a_.compare(field(list, kReferences), static_cast<int32_t>(1 + node_->immediate), Size::Half);
  a_.jump_if(NotEqual, slow);
  a_.test_byte(field(list, kFlags), rt::List::kIdentified);
  a_.jump_if(NotEqual, slow);
  a_.move(Rax, field(list, kLength), Size::Half);
  a_.compare(Rax, field(list, kListCapacity), Size::Half);
  a_.jump_if(Equal, slow);
  append_item(list);
  a_.move(result(), list);
  a_.bind(done);
  aside(slow, [&] {
    a_.move(Rcx, list);
    a_.move(Rdx, operand(1));
    call_aside(node_->immediate == 0 ? Guarded<add_item_held<0>>::leaf : Guarded<add_item_held<1>>::leaf);
    exit_if_absent(Rax);
    a_.move(result(), Rax);
    a_.jump(done);
  });
}

// In line it finds only the very same key, or that no key has its hash.
void Emitter::emit_find() {
  const Gp dict = gp(0);
  const Gp key = gp(1);
  const auto key_types = static_cast<TypeSet>(node_->immediate);
  const auto search = [&] {
    a_.move(Rcx, dict);
    a_.move(Rdx, key);
    call_aside(key_types == kStr ? find_text_entry : find_entry);
  };
  if (key_types != kSmall && key_types != kStr) {
    search();
    return a_.move(result(), Rax);
  }
  const Label probe = a_.new_label();
  const Label collides = a_.new_label();
  const Label elsewhere = a_.new_label();
  const Label done = a_.new_label();
  if (input(1)->is_constant()) {
    a_.move(Rax, int64_t{rt::mix_hash(*rt::hash_dict_key(input(1)->value()))});
  } else {
    if (key_types == kStr) {
      a_.move(Rax, field(key, kStrHash), Size::Half);
      a_.test(Rax, Rax, Size::Half);
      a_.jump_if(Equal, elsewhere);
    } else {
      // Up to there, an int is its own hash.
      a_.compare(key, a_.constant(Value::small(int64_t{1} << 60).bits()));
      a_.jump_if(AboveEqual, elsewhere);
      a_.move(Rax, key);
      a_.shift(Shift::Right, Rax, 1);
    }
    a_.unary(Unary::Multiply, a_.constant(rt::kDictMixer));
    a_.compute(Arithmetic::Xor, Rax, Rdx, Size::Half);
  }
  // The position is in rax, under the hash's upper bits.
  a_.bind(probe);
  a_.move(Rdx, field(dict, kDictIndex));
  a_.test(Rdx, Rdx);
  a_.jump_if(Equal, done);
  a_.move(Rcx, field(dict, kDictMask), Size::Half);
  a_.compute(Arithmetic::And, Rcx, Rax, Size::Half);
  a_.move(Rdx, at(Rdx, Rcx, 2), Size::Half);
  a_.test(Rdx, Rdx, Size::Half);
  a_.jump_if(Equal, done);
  a_.move(Rcx, Rdx, Size::Half);
  a_.compute(Arithmetic::Xor, Rcx, Rax, Size::Half);
  a_.compare(Rcx, field(dict, kDictMask), Size::Half);
  a_.jump_if(Above, collides);
  a_.compute(Arithmetic::And, Rdx, field(dict, kDictMask), Size::Half);
  a_.load_address(Rdx, at(Rdx, Rdx, 1, -3));
  a_.move(Rcx, field(dict, kDictEntries));
  a_.load_address(Rdx, at(Rcx, Rdx, 3));
  a_.compare(key, at(Rdx, kEntryKey));
  a_.jump_if(NotEqual, elsewhere);
  a_.bind(done);
  a_.move(result(), Rdx);
  aside(collides, [&] {
    a_.compute(Arithmetic::Add, Rax, 1, Size::Half);
    a_.move(Rcx, field(dict, kDictMask), Size::Half);
    a_.test(Rax, Rcx, Size::Half);
    a_.jump_if(NotEqual, probe);  // unless that has carried into the upper bits
    a_.bind(elsewhere);
    search();
    a_.move(Rdx, Rax);
    a_.jump(done);
  });
}

void Emitter::emit_new() {
  const Recipe& recipe = *node_->recipe;
  if (makes_call(node_)) return emit_make();
  const size_t size_class = rt::size_class_for(recipe.image.size() * kWordBytes);
  const Operand free_list = absolute(&rt::state.free_cells[1][size_class]);
  a_.move(Rax, free_list);
  a_.test(Rax, Rax);
  detour(Equal, [&] {
    a_.move(Rcx, static_cast<int64_t>(size_class));
    call_aside(refill_cells);
    a_.test(Rax, Rax);
    a_.jump_if(Equal, exit());
  });
  a_.move(Rcx, at(Rax, offsetof(rt::FreeCell, next)));
  a_.store(free_list, Rcx);
  for (size_t i = 0; i < recipe.image.size(); ++i) {
    const int64_t offset = static_cast<int64_t>(i) * kWordBytes;
    const auto found = std::find(recipe.offsets.begin(), recipe.offsets.end(), offset);
    if (found != recipe.offsets.end()) {
      store_input(at(Rax, offset), static_cast<size_t>(found - recipe.offsets.begin()), Rcx);
    } else {
      store_bits(at(Rax, offset), static_cast<int64_t>(recipe.image[i]), Rcx);
    }
  }
  if (recipe.also_counted != nullptr)
    a_.compute(Arithmetic::Add, absolute(&recipe.also_counted->references), 1, Size::Half);
  a_.load_address(result(), at(Rax, 1));
}

void Emitter::emit_retain() {
  const Gp value = gp(0, Rcx);
  const Label done = a_.new_label();
  if ((node_->given & kImmediate) != 0) a_.skip_if(opposite(test_object(value)), done);
  a_.compute(Arithmetic::Add, field(value, kReferences), 1, Size::Half);
  a_.bind(done);
}

void Emitter::emit_release() {
  const Gp value = gp(0, Rcx);
  const Label done = a_.new_label();
  const Label dead = a_.new_label();
  if ((node_->given & kImmediate) != 0) a_.skip_if(opposite(test_object(value)), done);
  a_.compute(Arithmetic::Subtract, field(value, kReferences), 1, Size::Half);
  a_.jump_if(Equal, dead);
  a_.bind(done);
  aside(dead, [&] {
    if (node_->state != nullptr) {
      a_.move(Rax, value);
      a_.move(Rcx, reinterpret_cast<int64_t>(make_site(Site::Kind::Release)));
      a_.call(stubs().destroy[placement().holds_vectors ? 1 : 0]);
    } else if ((node_->given & kHolders) == 0) {
      a_.move(Rax, value);
      a_.call(stubs().destroy_leaf[placement().holds_vectors ? 1 : 0]);
    } else {
      a_.move(Rax, value);
      a_.load_address(Rcx, in_work_area(unit_.work_bytes, Rcx));
      a_.call(stubs().destroy_unseen[placement().holds_vectors ? 1 : 0]);
    }
    a_.jump(done);
  });
}

void Emitter::emit_object_operation() {
  switch (node_->op) {
    case Op::Load: return emit_load();
    case Op::Store:
    case Op::Exchange: return emit_store();
    case Op::Append: return emit_append();
    case Op::AddItem: return emit_add_item();
    case Op::Find: return emit_find();
    case Op::New: return emit_new();
    case Op::Retain: return emit_retain();
    default: EML_ASSERT(node_->is(Op::Release)); return emit_release();
  }
}

}  // namespace eml::jit::x64
