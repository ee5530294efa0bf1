// Reading, writing and unbinding variables, and knowing which are certainly bound.
#include <algorithm>

#include "vm/compiler/compiler.h"

namespace eml::vm {

// The number of a captured variable's cell in this frame's function.
int32_t Compiler::cell_number(const Symbol* symbol) {
  return module_.variables.of_frame(frame_).capture_positions.at(symbol);
}

void Compiler::push_cell(const Symbol* symbol) {
  if (variable(symbol).frame == frame_) return push_copy(variable(symbol).index);
  emit(Opcode::LoadClosure, allocate(), {}, cell_number(symbol));
}

// The register that an instruction can write to assign this target, or kAnywhere.
int32_t Compiler::direct_register(const Node* target) {
  if (!target->is(Kind::Name)) return kAnywhere;
  const Variable& found = variable(resolve(target->text));
  return found.storage == Storage::Register && found.frame == frame_ ? found.index : kAnywhere;
}

// Whether a name that is in no register is first sought in the mapping that a module or class body runs with.
bool Compiler::tries_locals(const Symbol* symbol) const {
  if (frame_->kind != ScopeKind::Module && scope_->kind != ScopeKind::Class) return false;
  return !module_.variables.is_declared_global(symbol, frame_);
}

Operand Compiler::load_global(std::string_view name, bool tries_locals, int32_t destination) {
  const Operand place = result(destination, top_);
  emit(Opcode::LoadGlobal, place.index, {}, global_site(name, tries_locals));
  return place;
}

// For the names that Python itself keeps in a module or class.
void Compiler::store_local(std::string_view name, Operand value) {
  emit(Opcode::StoreGlobal, {}, value, global_site(name, true));
  if (value.is_temporary) top_ = value.index;
}

Operand Compiler::load_name(const Node* name, int32_t destination) {
  if (name->text == "__debug__") return constant_bool(module_.options.optimize == 0);
  if (!name->has(kBuiltin)) return load(resolve(name->text), destination);
  // The translation imports what the notation needs, under another name if a variable hides it.
  if (name->text == "np" || name->text == "functools")
    return apply_helper(Helper::ImportAttribute,
                        {constant_name(name->text == "np" ? "numpy" : name->text), constant_none()});
  if (name->has(kShadowed)) return apply_helper(Helper::LoadBuiltin, {constant_name(name->text)});
  return load_global(name->text, false, destination);
}

Operand Compiler::load(const Symbol* symbol, int32_t destination) {
  const Variable& found = variable(symbol);
  const Scope* owner = scope_->visible_class();
  const bool is_outer_cell = found.storage == Storage::Cell && found.frame != frame_;
  const bool tries_class = owner != nullptr
                               ? found.frame != frame_ && !module_.variables.is_declared_global(symbol, owner)
                               : scope_->kind == ScopeKind::Class && is_outer_cell;
  if (!tries_class) return load_stored(symbol, destination);
  const int32_t mark = top_;
  if (owner != nullptr) settle(load_stored(owner->dict_cell, kAnywhere), mark);
  push_copy(constant_name(symbol->name));
  const Operand value = call_helper(owner != nullptr ? Helper::FindInMapping : Helper::FindLocal, mark);
  Label is_found;
  jump(is_found, Opcode::JumpIfIs, value.kept(), constant(Value::exhausted()), false);
  load_stored(symbol, value.index);
  bind(is_found);
  return deliver(value, destination, mark);
}

// From where the variable itself is kept.
Operand Compiler::load_stored(const Symbol* symbol, int32_t destination) {
  const Variable& found = variable(symbol);
  if (found.storage >= Storage::Global) return load_global(symbol->name, tries_locals(symbol), destination);
  if (found.storage == Storage::Register) {
    EML_ASSERT(found.frame == frame_);
    if (!module_.bound[symbol->id]) {
      emit(Opcode::CheckBound, found.index, {}, constant_name(symbol->name));
      note_bound(symbol);
    }
    if (found.is_walrus_target && destination == kAnywhere) return {settle(found.index, top_), true};
    return deliver(found.index, destination, top_);
  }
  const Operand place = result(destination, top_);
  if (found.frame == frame_) {
    emit(Opcode::LoadCell, place.index, found.index, constant_name(symbol->name));
  } else {
    emit(Opcode::LoadFree, place.index, {}, cell_number(symbol));
  }
  return place;
}

void Compiler::store(const Symbol* symbol, Operand value) {
  const Variable& found = variable(symbol);
  if (found.storage >= Storage::Global) {
    emit(Opcode::StoreGlobal, {}, value, global_site(symbol->name, scope_ == frame_ && tries_locals(symbol)));
  } else if (found.storage == Storage::Register) {
    if (value.index != found.index) emit(Opcode::Move, found.index, value);
    note_bound(symbol);
  } else if (found.frame == frame_) {
    emit(Opcode::StoreCell, found.index, value);
  } else {
    emit(Opcode::StoreFree, {}, value, cell_number(symbol));
  }
}

void Compiler::unbind(const Symbol* symbol, bool must_be_bound) {
  const Storage storage = variable(symbol).storage;
  if (storage == Storage::Register) {
    if (must_be_bound) emit(Opcode::CheckBound, variable(symbol).index, {}, constant_name(symbol->name));
    emit(Opcode::Clear, variable(symbol).index, {}, 1);
  } else if (storage == Storage::Cell) {
    if (must_be_bound) discard(load_stored(symbol, kAnywhere));
    store(symbol, constant(Value::absent()));
  } else {
    if (!must_be_bound) store(symbol, constant_none());
    perform_helper(Helper::DeleteGlobal, {constant_name(symbol->name), constant_bool(tries_locals(symbol))});
  }
}

// What can be unbound is checked at every read, so along any one path the set only grows.
void Compiler::note_bound(const Symbol* symbol) {
  if (variable(symbol).is_unbindable || module_.bound[symbol->id]) return;
  module_.bound[symbol->id] = true;
  module_.bound_trail.push_back(symbol->id);
}

void Compiler::forget_bound_since(size_t trail_size) {
  for (; module_.bound_trail.size() > trail_size; module_.bound_trail.pop_back())
    module_.bound[module_.bound_trail.back()] = false;
}

void Compiler::end_path(Fork& fork) {
  if (reachable_ && fork.has_arrival) {
    std::erase_if(fork.common, [&](uint32_t id) { return !module_.bound[id]; });
  } else if (reachable_) {
    fork.common.assign(module_.bound_trail.begin() + static_cast<ptrdiff_t>(fork.trail_size),
                       module_.bound_trail.end());
    fork.has_arrival = true;
  }
  forget_bound_since(fork.trail_size);
  reachable_ = true;
}

void Compiler::join(const Fork& fork) {
  for (const uint32_t id : fork.common) {
    module_.bound[id] = true;
    module_.bound_trail.push_back(id);
  }
  reachable_ = fork.has_arrival;
}

}  // namespace eml::vm
