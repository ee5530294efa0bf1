// Reading, writing and unbinding variables, and knowing which are certainly bound.
#include <algorithm>

#include "library/library.h"
#include "vm/compiler/compiler.h"
#include "vm/core.h"

namespace eml::vm {

// A class body's first register.
constexpr int32_t kNamespace = 0;

Str* Compiler::attribute_name(std::string_view name) const {
  return name.starts_with("__") ? rt::intern(mangle(scope_->class_name, name)) : rt::intern(name);
}

int32_t Compiler::register_of(const Symbol* symbol) {
  if (variable(symbol).frame == frame_) return variable(symbol).index;
  return code_->parameter_count() + module_.variables.of_frame(frame_).capture_positions.at(symbol);
}

// The register that an instruction can write to assign this target, or kAnywhere.
int32_t Compiler::direct_register(const Node* target) {
  if (!target->is(Kind::Name)) return kAnywhere;
  const Variable& found = variable(resolve(target->text));
  return found.storage == Storage::Register && found.frame == frame_ ? found.index : kAnywhere;
}

Value* Compiler::address_of(const Symbol* symbol) {
  if (variable(symbol).storage != Storage::Register)
    return rt::module_variable(code_->module, rt::intern(symbol->name), true);
  module_.main_code->shared[variable(symbol).index] = true;
  return module_.options.registers + variable(symbol).index;
}

// The symbol is null for a name that only a class body mentions.
int32_t Compiler::global_site(const Symbol* symbol, std::string_view name) {
  Str* text = rt::intern(name);
  code_->globals.push_back(
      symbol != nullptr ? GlobalSite{address_of(symbol), text, variable(symbol).builtin, variable(symbol).is_stable}
                        : GlobalSite{rt::module_variable(code_->module, text, true), text, rt::find_builtin(name)});
  return static_cast<int32_t>(code_->globals.size()) - 1;
}

VariableKind Compiler::kind_when_unbound(const Symbol* symbol) {
  if (symbol->owner->kind == ScopeKind::Module) return VariableKind::Global;
  // In CPython a generator expression has a frame, so what it reads from outside is free.
  bool is_free = variable(symbol).frame != frame_;
  for (const Scope* scope = scope_; !is_free && scope != symbol->owner; scope = scope->parent)
    is_free = scope->is_generator;
  return is_free ? VariableKind::Free : VariableKind::Local;
}

Operand Compiler::load_name(const Node* name, int32_t destination) {
  if (!name->has(kBuiltin)) return load(resolve(name->text), destination);
  const Value builtin = rt::find_builtin(name->text);
  return deliver(builtin.is_absent() ? gap(name->text) : constant(builtin), destination,
                 builtin.is_absent() ? top_ - 1 : top_);
}

Operand Compiler::load(const Symbol* symbol, int32_t destination) {
  const Variable& found = variable(symbol);
  const bool is_global = symbol->owner->kind == ScopeKind::Module;
  const bool is_bound = module_.bound[symbol->id];
  if (found.storage == Storage::Builtin) return deliver(constant(found.builtin), destination, top_);
  if (found.storage == Storage::ClassName) return load_class_name(symbol, destination);
  if (found.storage == Storage::Register && found.frame == frame_ && (is_bound || found.builtin.is_absent())) {
    if (!is_bound) {
      emit(Opcode::CheckBound, found.index, {}, constant_name(symbol->name), kind_when_unbound(symbol));
      note_bound(symbol);
    }
    if (found.is_walrus_target && destination == kAnywhere) return {settle(found.index, top_), true};
    return deliver(found.index, destination, top_);
  }
  const Operand place = result(destination, top_);
  if (is_global) {
    emit(Opcode::LoadGlobal, place.index, {}, global_site(symbol, symbol->name));
    return place;
  }
  emit(Opcode::LoadCell, place.index, register_of(symbol), constant_name(symbol->name), kind_when_unbound(symbol));
  return place;
}

Operand Compiler::load_class_name(const Symbol* symbol, int32_t destination) {
  const int32_t mark = top_;
  const Operand value = apply_helper(Helper::ClassLookup, {kNamespace, constant_name(symbol->name)});
  Label found;
  jump(found, Opcode::JumpIfIs, value.kept(), constant(Value::exhausted()), false);
  const Scopes& scopes = *module_.program.scopes;
  emit(Opcode::LoadGlobal, value.index, {}, global_site(scopes.resolve(scopes.module(), symbol->name), symbol->name));
  bind(found);
  return deliver(value, destination, mark);
}

void Compiler::store(const Symbol* symbol, Operand value) {
  switch (variable(symbol).storage) {
    case Storage::Register:
      if (value.index != variable(symbol).index) emit(Opcode::Move, variable(symbol).index, value);
      note_bound(symbol);
      break;
    case Storage::Cell: emit(Opcode::StoreCell, register_of(symbol), value); break;
    case Storage::ClassName: emit(Opcode::SetItem, kNamespace, constant_name(symbol->name), value); break;
    default: emit(Opcode::StoreGlobal, {}, value, global_site(symbol, symbol->name));
  }
}

void Compiler::unbind(const Symbol* symbol, bool must_be_bound) {
  const Storage storage = variable(symbol).storage;
  if (storage == Storage::Register) {
    if (must_be_bound)
      emit(Opcode::CheckBound, variable(symbol).index, {}, constant_name(symbol->name), kind_when_unbound(symbol));
    emit(Opcode::Clear, variable(symbol).index, {}, 1);
  } else if (storage == Storage::Cell) {
    if (must_be_bound) discard(load(symbol, kAnywhere));
    store(symbol, constant(Value::absent()));
  } else {
    if (!must_be_bound) store(symbol, constant(Value::none()));
    const bool in_class = storage == Storage::ClassName;
    perform_helper(in_class ? Helper::DeleteClassName : Helper::DeleteGlobal,
                   {in_class ? kNamespace : constant(disguise(address_of(symbol))), constant_name(symbol->name)});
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
