#include "vm/compiler/variables.h"

#include <algorithm>
#include <set>

#include "library/library.h"

namespace eml::vm {
namespace {

// The JIT's work grows with a frame's size, so a module's variables past this many are kept apart.
constexpr size_t kMostModuleRegisters = 600;

// These read a generator to its end or its first answer, and do nothing that the program could see in between.
constexpr std::string_view kConsumers[] = {"sum", "any", "all", "list", "tuple", "set", "sorted"};

// Builtins' names that code compiled so far assigns as attributes, as in `helper.input = scripted`.
std::set<std::string, std::less<>>& replaced_builtins() {
  static auto* const names = new std::set<std::string, std::less<>>;
  return *names;
}

}  // namespace

Variables::Variables(const Program& program, const CompileOptions& options)
    : scopes_(*program.scopes), options_(options), variables_(scopes_.symbols().size()) {
  survey(program.module, false);
  for (const Scope& scope : scopes_.scopes()) {
    for (const Symbol* symbol : scope.symbols) place(*symbol);
    if (scope.class_cell != nullptr)
      variables_[scope.class_cell->id] = {.storage = Storage::Cell, .frame = &scope, .is_unbindable = true};
    const Symbol* class_cell = scope.class_name.empty() ? nullptr : scopes_.resolve(&scope, "__class__");
    if (class_cell != nullptr && class_cell == class_cell->owner->class_cell) capture(*class_cell, &scope);
  }
}

bool Variables::is_inlined(const Node* comprehension) const {
  return !comprehension->is(Kind::GeneratorExp) || inlined_.contains(comprehension);
}

bool Variables::can_be_rebound(const Symbol& symbol) const {
  if (symbol.is_bound || symbol.owner != scopes_.module() || scopes_.has_star_import()) return true;
  return options_.interactive || (is_importable() && replaced_builtins().contains(symbol.name));
}

bool Variables::is_builtin(const Node* node, const Scope* scope, std::string_view name) const {
  if (!node->is(Kind::Name) || node->text != name) return false;
  return node->has(kBuiltin) || !can_be_rebound(*scopes_.resolve(scope, name));
}

const Scope* Variables::frame_of(const Scope* scope) const {
  while (scope->kind == ScopeKind::Comprehension && is_inlined(scope->node)) scope = scope->parent;
  return scope;
}

void Variables::survey(Node* node, bool repeats) {
  if (node->is(Kind::Call)) consider_inlining(node);
  if (node->is(Kind::ExceptHandler) && node->target() != nullptr) handler_targets_.insert(node->target());
  for (const Node* target : node->is(Kind::Assign) && !options_.is_library ? node->targets() : Nodes{}) {
    const bool is_on_global =
        target->is(Kind::Attribute) && target->value()->is(Kind::Name) && target->value()->text != "self";
    if (is_on_global && !rt::find_builtin(target->text).is_absent()) replaced_builtins().emplace(target->text);
  }
  if (node->is(Kind::NamedExpr)) walrus_targets_.insert(node->target());
  if (!repeats && (node->is(Kind::For) || node->is(Kind::While))) {
    module_loops_.push_back(node->range);
    repeats = true;
  }
  for (Node* child : node->children()) {
    if (child != nullptr && child->count != 0) survey(child, repeats);
  }
}

void Variables::consider_inlining(const Node* call) {
  if (call->args().size() != 1 || !call->args()[0]->is(Kind::GeneratorExp) || !call->keywords().empty()) return;
  const Scope* scope = scopes_.scope_of(call->args()[0]);
  if (scopes_.resolve(scope, "super") != nullptr) return;
  const auto consumes = [&](std::string_view name) { return is_builtin(call->callee(), scope->parent, name); };
  if (std::any_of(std::begin(kConsumers), std::end(kConsumers), consumes)) inlined_.insert(call->args()[0]);
}

void Variables::place(const Symbol& symbol) {
  if (symbol.owner->kind == ScopeKind::Annotation) return;
  Variable& variable = variables_[symbol.id];
  variable.frame = frame_of(symbol.owner);
  for (const Reference& reference : symbol.references) {
    if (reference.access == Access::Read) continue;
    variable.is_unbindable |= reference.access == Access::Delete || handler_targets_.contains(reference.node);
    variable.is_walrus_target |= walrus_targets_.contains(reference.node);
  }
  if (symbol.owner->kind == ScopeKind::Module) {
    place_global(symbol, variable);
  } else if (symbol.owner->kind == ScopeKind::Class) {
    variable.storage = Storage::ClassName;
  } else {
    for (const Reference& reference : symbol.references) capture(symbol, reference.scope);
  }
  if (variable.storage == Storage::Register || variable.storage == Storage::Cell)
    frames_[variable.frame].owned.push_back(&symbol);
}

void Variables::place_global(const Symbol& symbol, Variable& variable) {
  const bool is_special = symbol.name.starts_with("__");
  variable.builtin = is_special ? Value::absent() : rt::find_builtin(symbol.name);
  if (!variable.builtin.is_absent() && !can_be_rebound(symbol)) {
    variable.storage = Storage::Builtin;
    if (!is_importable()) return;
    Ref& assumed = options_.module->assumed_builtins;
    if (!assumed) assumed = rt::make_dict();
    rt::dict_set_str(assumed.as<Dict>(), rt::intern(symbol.name), Value::none());
    return;
  }
  size_t writes = 0;
  bool written_elsewhere = false;
  bool written_in_loop = false;
  for (const Reference& reference : symbol.references) {
    const bool elsewhere = frame_of(reference.scope) != variable.frame;
    variable.is_read_elsewhere |= elsewhere;
    if (reference.access != Access::Write && reference.access != Access::Delete) continue;
    written_elsewhere |= elsewhere;
    if (++writes > 1) continue;
    const uint32_t offset = reference.node->range.begin;
    const auto loop = std::partition_point(module_loops_.begin(), module_loops_.end(),
                                           [&](eml::Range range) { return range.end <= offset; });
    written_in_loop = loop != module_loops_.end() && loop->contains(offset);
  }
  const bool is_private = options_.registers != nullptr && !scopes_.has_star_import() && !is_special;
  variable.is_stable = is_private && writes == 1 && !written_elsewhere && !written_in_loop && !variable.is_unbindable &&
                       !variable.is_walrus_target;
  const bool fits = is_private && symbol.is_bound && !written_elsewhere && module_registers_ < kMostModuleRegisters;
  variable.storage = fits ? Storage::Register : Storage::Global;
  if (fits) ++module_registers_;
}

void Variables::capture(const Symbol& symbol, const Scope* from) {
  const Scope* home = frame_of(symbol.owner);
  for (const Scope* scope = from; scope != symbol.owner; scope = scope->parent) {
    if (scope->kind == ScopeKind::Annotation) return;  // never evaluated
  }
  for (const Scope* frame = frame_of(from); frame != home; frame = frame_of(frame->parent)) {
    variables_[symbol.id].storage = Storage::Cell;
    FrameVariables& inner = frames_[frame];
    if (!inner.capture_positions.emplace(&symbol, static_cast<int32_t>(inner.captured.size())).second) return;
    inner.captured.push_back(&symbol);
  }
}

}  // namespace eml::vm
