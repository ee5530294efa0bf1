// Variables that are unbound, or that only a full look-up can find.
#include "runtime/core/native.h"
#include "vm/bytecode/helpers.h"
#include "vm/interpreter/steps.h"

namespace eml::vm {
namespace {

constexpr std::string_view kNoValue = "' where it is not associated with a value";

Flow raise_unbound_local(Str* name) {
  rt::raise_name_error(rt::unbound_local_error, name, {"cannot access local variable '", name, kNoValue});
  return Flow::Raise;
}

// The mapping that a module or class body runs with.
Value locals_of(Frame* frame) {
  EML_ASSERT(!frame->code->has(kOptimized));
  const Value own = frame->registers()[0];
  return own.is_absent() ? frame->function->globals.get() : own;
}

// For a site that no mapping of locals stands before.
rt::GlobalCell* resolve(GlobalSite& site, const Code* code) {
  if (site.cell == &GlobalSite::unresolved) site.cell = rt::cell_of(code->linked_space(), site.name);
  return site.cell;
}

Ref find_global(const Step& step, GlobalSite& site) {
  const Ref& globals = step.frame->function->globals;
  if (site.tries_locals) {
    if (step.code->has_own_locals) {
      Ref local = EML_TRY(find_in_mapping(locals_of(step.frame), site.name));
      if (!local->is_exhausted()) return local;
      if (const rt::DictEntry* entry = rt::dict_find_str(globals.as<Dict>(), site.name)) return entry->value;
      return find_builtin_of(step.frame, site.name);
    }
  }
  if (const Value value = *resolve(site, step.code)->address; !value.is_absent()) return value;
  Ref global = EML_TRY(find_in_mapping(globals, site.name));
  return global->is_exhausted() ? find_builtin_of(step.frame, site.name) : global;
}

Status store_in_mapping(Value mapping, Str* name, Value value) {
  if (!has_dict_type(mapping)) return rt::set_item(mapping, name, value);
  return rt::dict_set(mapping.as<Dict>(), name, value);
}

Frame* running_frame() {
  if (state.frame->native_site != nullptr &&
      (state.frame->native_site->has_inlined_frames || state.frame->code->has_own_locals))
    reveal(state.frame);
  return state.frame;
}

}  // namespace

Value running_locals() {
  Frame* frame = running_frame();
  if (frame->code->has(kOptimized)) return Value::none();
  return frame->code->has_own_locals ? locals_of(frame) : frame->function->globals.get();
}

Value running_globals() { return running_frame()->function->globals; }

Ref find_in_mapping(Value mapping, Str* name) {
  if (has_dict_type(mapping)) {
    const rt::DictEntry* entry = EML_TRY(rt::dict_find(mapping.as<Dict>(), name));
    return entry != nullptr ? entry->value : Value::exhausted();
  }
  Ref value = rt::get_item(Ref(mapping), name);
  return !value && rt::catch_exception(rt::key_error) ? rt::exhausted() : value;
}

Ref find_builtin_of(const Frame* frame, Str* name) {
  return find_in_mapping(rt::builtins_of(frame->function->globals.as<Dict>()), name);
}

rt::Failure raise_not_defined(Str* name) {
  return rt::raise_name_error(rt::name_error, name, {"name '", name, "' is not defined"});
}

Flow step_check_bound(const Step& step) {
  return step.a().is_absent() ? raise_unbound_local(step.c().as<Str>()) : Flow::Next;
}

Flow step_load_global(const Step& step) {
  GlobalSite& site = step.code->globals[step.instruction.c];
  Ref value = find_global(step, site);
  return step.write(value->is_exhausted() ? raise_not_defined(site.name) : std::move(value));
}

Flow step_store_global(const Step& step) {
  GlobalSite& site = step.code->globals[step.instruction.c];
  const Value globals = step.frame->function->globals;
  if (site.tries_locals && step.code->has_own_locals)
    return step.done(store_in_mapping(locals_of(step.frame), site.name, step.b()));
  if (site.tries_locals && !has_dict_type(globals)) return step.done(rt::set_item(globals, site.name, step.b()));
  if (Value* place = site.cell->writable) {
    replace(*place, retain(step.b()));
    return step.done(Ok{});
  }
  // Most names are bound once and for all, and need no cell for that.
  const bool is_rebinding = rt::dict_find_str(globals.as<Dict>(), site.name) != nullptr;
  if (is_rebinding) resolve(site, step.code);
  return step.done(rt::dict_set(globals.as<Dict>(), site.name, step.b()));
}

Flow step_load_cell(const Step& step) {
  const Ref& value = step.b().as<Cell>()->value;
  return value ? step.write(value) : raise_unbound_local(step.c().as<Str>());
}

Flow step_load_free(const Step& step) {
  if (const Ref& value = step.frame->function->cell_value(step.instruction.c)) return step.write(value);
  if (step.instruction.d != 0) return step.write(raise(rt::runtime_error, {"super(): empty __class__ cell"}));
  Str* name = step.code->free_names[step.instruction.c];
  return step.write(rt::raise_name_error(rt::name_error, name,
                                         {"cannot access free variable '", name, kNoValue, " in enclosing scope"}));
}

Ref helper::load_builtin(const Args& arguments) {
  Str* name = arguments[0].as<Str>();
  Ref value = EML_TRY(find_builtin_of(running_frame(), name));
  return value->is_exhausted() ? raise(rt::name_error, {name, " not found"}) : value;
}

Ref helper::find_local(const Args& arguments) { return vm::find_in_mapping(running_locals(), arguments[0].as<Str>()); }

Ref helper::find_in_mapping(const Args& arguments) { return vm::find_in_mapping(arguments[0], arguments[1].as<Str>()); }

Ref helper::delete_global(const Args& arguments) {
  Str* name = arguments[0].as<Str>();
  if (arguments[1].is_true()) {
    if (rt::set_item(running_locals(), name, Value::absent()).ok()) return rt::none();
    if (rt::is_fatal(state.exception)) return {};
    rt::take_exception();
  } else if (auto* globals = running_globals().as<Dict>(); rt::DictEntry* entry = rt::dict_find_str(globals, name)) {
    rt::dict_remove(globals, entry);
    return rt::none();
  }
  return raise_not_defined(name);
}

Ref helper::prepare_annotations(const Args& /*arguments*/) {
  const Ref locals = running_locals();
  Str* name = EML_NAME("__annotations__");
  if (!EML_TRY(vm::find_in_mapping(locals, name))->is_exhausted()) return rt::none();
  return rt::none_after(store_in_mapping(locals, name, rt::make_dict()));
}

}  // namespace eml::vm
