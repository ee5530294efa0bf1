#include "engine/choice.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "engine/native_names.h"
#include "runtime/python_names.h"

namespace eml::engine {
namespace {

// CPython consults these at moments that the native runtime does not have.
constexpr std::string_view kUnsupportedMembers[] = {"__class__", "__del__", "__mro_entries__", "__buffer__"};
// Variables that Python's import system gives to every module, and ours does not.
constexpr std::string_view kImportVariables[] = {"__builtins__", "__cached__", "__loader__", "__package__", "__spec__"};

bool changes_a_class(const Node* target) {
  if (target->is(Kind::Attribute)) return target->text == "__class__" || target->text == "__bases__";
  const Nodes parts = target->is(Kind::Tuple) || target->is(Kind::List) ? target->children() : Nodes();
  return std::any_of(parts.begin(), parts.end(), changes_a_class);
}

std::string_view syntax_only_python_runs(const Node* node) {
  switch (node->kind) {
    case Kind::FunctionDef: return node->has(kAsync) ? "async def" : "";
    case Kind::For:
    case Kind::Comprehension: return node->has(kAsync) ? "async for" : "";
    case Kind::With: return node->has(kAsync) ? "async with" : "";
    case Kind::Await: return "await";
    case Kind::Try: return node->has(kExceptStar) ? "except*" : "";
    case Kind::Assign:
      return std::any_of(node->targets().begin(), node->targets().end(), changes_a_class)
                 ? "changing a class or its bases"
                 : "";
    case Kind::TemplateStr: return "a t-string";
    case Kind::TypeAlias: return "a type statement";
    case Kind::TypeParam: return "a type parameter";
    case Kind::ClassDef:
      for (const Node* keyword : node->keywords()) {
        if (keyword->text == "metaclass") return "a metaclass";
      }
      for (const Node* base : node->args()) {
        if (base->is(Kind::Name) && base->text == "type") return "a metaclass";
      }
      return "";
    default: return "";
  }
}

bool is_reflective_call(const Node* node) {
  if (!node->is(Kind::Call) || !node->callee()->is(Kind::Name) || node->args().size() < 2) return false;
  return (node->callee()->text == "getattr" || node->callee()->text == "hasattr") && node->args()[1]->is(Kind::String);
}

class Survey {
 public:
  explicit Survey(const Application& application) : application_(application) {}

  std::optional<Refusal> run() {
    for (const Program* program : application_.own_programs()) {
      program_ = program;
      module_aliases_.clear();
      star_modules_.clear();
      if (program->temporal_use) refuse(*program->temporal_use, "@temporal_loop");
      if (program->numpy_use) refuse(*program->numpy_use, "numpy (for <M> and ^T)");
      visit(program->module);
      check_globals();
    }
    check_attributes();
    return refusal_;
  }

 private:
  struct AttributeUse {
    std::string_view name;
    const Program* program;
    Range range;
  };

  void refuse(Range range, std::string construct) {
    if (!refusal_) refusal_ = {std::move(construct), program_->source.name(), program_->source.line_of(range.begin)};
  }

  void visit(const Node* node) {
    if (!node || refusal_) return;
    if (const std::string_view syntax = syntax_only_python_runs(node); !syntax.empty())
      refuse(node->range, std::string(syntax));
    if (node->is(Kind::Import) || node->is(Kind::ImportFrom)) check_import(node);
    if (node->is(Kind::Attribute)) note_attribute(node->value(), node->text, node->range);
    if (is_reflective_call(node)) note_attribute(node->args()[0], node->args()[1]->text, node->range);
    // Annotations are evaluated only on demand.
    const Node* annotation = node->has_field(Field::Annotation) ? node->annotation() : nullptr;
    for (const Node* child : node->children()) {
      if (child != annotation) visit(child);
    }
  }

  void check_import(const Node* statement) {
    if (statement->has(kAdded)) return;
    for (const Node* alias : statement->children()) {
      const bool is_whole = statement->is(Kind::Import);
      const std::string_view module = is_whole ? alias->text : statement->text;
      if (module == "__future__" && alias->text == "annotations") continue;
      if (!is_standard_module(module)) {
        if (!application_.module_named(module)) refuse(statement->range, "module " + std::string(module));
        continue;
      }
      // Native modules that start with an underscore serve our bundled ones, and differ from CPython's.
      if (module.starts_with('_')) refuse(statement->range, "module " + std::string(module));
      if (application_.hides_standard_module(module)) {
        refuse(statement->range, "a file that hides the standard module " + std::string(module));
      }
      standard_modules_.push_back(module);
      if (is_whole) {
        module_aliases_[alias->target()->text] = module;
      } else if (alias->text == "*") {
        star_modules_.push_back(module);
      } else {
        check_member(module, alias->text, statement->range);
      }
    }
  }

  void check_member(std::string_view module, std::string_view name, Range range) {
    if (module_lacks(application_, module, name)) refuse(range, std::string(module) + "." + std::string(name));
  }

  void note_attribute(const Node* object, std::string_view name, Range range) {
    if (object->is(Kind::Name)) {
      if (object->has(kBuiltin)) return;
      // Checked when the whole file has been seen: a function may come before the import that it relies on.
      member_uses_.push_back({object->text, {name, program_, range}});
    } else {
      note_use({name, program_, range});
    }
  }

  void note_use(const AttributeUse& use) {
    if (attribute_names_.insert(use.name).second) attribute_uses_.push_back(use);
  }

  void check_globals() {
    for (const auto& [variable, use] : std::exchange(member_uses_, {})) {
      const auto alias = module_aliases_.find(variable);
      if (alias != module_aliases_.end() && rt::cpython_module_has(alias->second, use.name)) {
        check_member(alias->second, use.name, use.range);
      } else {
        note_use(use);
      }
    }
    for (const Symbol& symbol : program_->scopes->symbols()) {
      if (!symbol.references.empty()) check_symbol(symbol);
    }
  }

  void check_symbol(const Symbol& symbol) {
    const std::string_view name = symbol.name;
    const auto is_among = [&](const auto& names) {
      return std::find(std::begin(names), std::end(names), name) != std::end(names);
    };
    const Range first = symbol.references.front().node->range;
    const ScopeKind scope = symbol.owner->kind;
    if (symbol.is_bound) {
      if (scope == ScopeKind::Class && &symbol != symbol.owner->class_cell && is_among(kUnsupportedMembers))
        refuse(first, std::string(name));
      if (scope == ScopeKind::Module && name == "__getattr__") refuse(first, "a module's __getattr__");
      return;
    }
    const auto read = std::find_if(symbol.references.begin(), symbol.references.end(), [](const Reference& reference) {
      return reference.access == Access::Read && reference.scope->kind != ScopeKind::Annotation;
    });
    if (scope != ScopeKind::Module || read == symbol.references.end()) return;
    if (is_among(kImportVariables) || name == "__annotations__") refuse(read->node->range, std::string(name));
    if (name.starts_with("__") && name != "__import__" && name != "__build_class__") return;
    for (const std::string_view module : star_modules_) check_member(module, name, read->node->range);
    if (module_lacks(application_, "builtins", name)) refuse(read->node->range, "the builtin " + std::string(name));
    if (name == "open") standard_modules_.emplace_back("io");
  }

  void check_attributes() {
    std::optional<std::unordered_set<std::string_view>> defined;
    for (const AttributeUse& use : attribute_uses_) {
      const auto type = refusal_ ? std::nullopt : type_that_lacks(application_, standard_modules_, use.name);
      if (!type) continue;
      // A name that the program defines is taken to mean its own. If not, the runtime reports the gap.
      if (!defined) defined = defined_attributes();
      if (defined->contains(use.name) && !use.name.starts_with("__")) continue;
      program_ = use.program;
      refuse(use.range, std::string(*type) + "." + std::string(use.name));
    }
  }

  std::unordered_set<std::string_view> defined_attributes() const {
    std::unordered_set<std::string_view> names;
    const auto add = [&](const Program& program) {
      for (const std::string_view name : attributes_defined_by(program)) names.insert(name);
    };
    add(application_.main());
    for (const Application::Module& module : application_.modules()) {
      if (is_standard_module(module.name)) continue;
      add(*module.program);
      for (const Symbol* symbol : module.program->scopes->module()->symbols) names.insert(symbol->name);
    }
    return names;
  }

  const Application& application_;
  const Program* program_ = nullptr;
  std::optional<Refusal> refusal_;
  std::vector<std::string_view> standard_modules_;
  std::unordered_set<std::string_view> attribute_names_;
  std::vector<AttributeUse> attribute_uses_;  // The first use of each name.
  // Of the file being surveyed:
  std::unordered_map<std::string_view, std::string_view> module_aliases_;
  std::vector<std::string_view> star_modules_;
  std::vector<std::pair<std::string_view, AttributeUse>> member_uses_;
};

}  // namespace

std::string Refusal::describe() const {
  return file + ":" + std::to_string(line) + ": " + construct + " is not available natively";
}

std::optional<Refusal> find_refusal(const Application& application) { return Survey(application).run(); }

}  // namespace eml::engine
