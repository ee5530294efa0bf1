#include "engine/native_names.h"

#include <algorithm>

#include "base/split.h"
#include "library/library.h"
#include "runtime/dict.h"
#include "runtime/python_names.h"
#include "runtime/str.h"
#include "vm/function.h"
#include "vm/generator.h"

namespace eml::engine {
namespace {

// The types that any attribute in a program is likely to be read from.
constexpr std::string_view kEverydayTypes[] = {"int",   "float", "complex", "str",       "bytes", "list",
                                               "tuple", "dict",  "set",     "frozenset", "range", "slice"};

template <class Items>
bool contains(const Items& items, std::string_view name) {
  return std::find(std::begin(items), std::end(items), name) != std::end(items);
}

template <class Definition>
bool defines(std::span<const Definition> table, std::string_view name) {
  return std::any_of(table.begin(), table.end(), [&](const Definition& definition) { return definition.name == name; });
}

// The tables are searched first, because a lookup builds the type's attributes, which a run may never need.
bool type_has(rt::Type* type, std::string_view attribute) {
  const rt::TypeSpec& spec = type->spec;
  if (spec.methods && defines(spec.methods(), attribute)) return true;
  if (spec.properties && defines(spec.properties(), attribute)) return true;
  return rt::find_in_type(type, rt::intern(attribute)) != nullptr;
}

// "io" for "_io.StringIO", and "json" for "json.decoder.JSONDecoder". Empty for a built-in type.
std::string_view module_of(std::string_view type_name) {
  if (type_name.starts_with('_')) type_name.remove_prefix(1);
  const size_t dot = type_name.find('.');
  return dot == std::string_view::npos ? "" : type_name.substr(0, dot);
}

bool binds_at_top_level(const Program& program, std::string_view name) {
  const Symbol* symbol = program.scopes->resolve(program.scopes->module(), name);
  return symbol && symbol->is_bound;
}

// Absent if there is none. The module loaded here is only for looking at: a run imports its own.
rt::Value native_member(std::string_view module, std::string_view name) {
  static auto* const loaded = rt::keep_forever(rt::make_dict()).as<rt::Dict>();
  const rt::ModuleDef* definition = rt::find_native_module(module);
  if (!definition) return rt::Value::absent();
  rt::Str* key = rt::intern(module);
  if (!rt::dict_find_str(loaded, key)) {
    const rt::Ref fresh = rt::load_native_module(*definition);
    if (!fresh) throw std::bad_alloc();
    rt::dict_set_str(loaded, key, fresh);
  }
  const rt::Value* variable =
      rt::module_variable(rt::dict_find_str(loaded, key)->value.as<rt::Module>(), rt::intern(name), false);
  return variable ? *variable : rt::Value::absent();
}

bool native_module_has(std::string_view module, std::string_view name) {
  const rt::ModuleDef* definition = rt::find_native_module(module);
  return definition && (defines(definition->functions, name) || !native_member(module, name).is_absent());
}

std::string_view short_name(std::string_view type_name) { return type_name.substr(type_name.rfind('.') + 1); }

// Null for a type that we lack, write in EML, or cannot reach by name.
rt::Type* find_native_type(std::string_view type_name) {
  const std::string module(module_of(type_name));
  rt::Value value = module.empty() ? rt::find_builtin(type_name) : native_member(module, short_name(type_name));
  if (value.is_absent() && !module.empty()) value = native_member("_" + module, short_name(type_name));
  if (value.is<rt::Type>()) return value.as<rt::Type>();
  for (rt::Type* type : {&vm::function_type, &vm::generator_type, &rt::bound_method_type, &rt::builtin_function_type,
                         &rt::module_type}) {
    if (type->spec.name == type_name) return type;
  }
  return nullptr;
}

bool bundled_module_has(const Program& program, std::string_view name) {
  if (binds_at_top_level(program, name)) return true;
  const Nodes body = program.module->body();
  return std::any_of(body.begin(), body.end(), [&](const Node* statement) {
    return statement->is(Kind::ImportFrom) && statement->children()[0]->text == "*" &&
           native_module_has(statement->text, name);
  });
}

// Whether a class that a bundled module writes in EML has the attribute. Nothing if the module has no such class.
std::optional<bool> bundled_class_has(const Application& application, std::string_view type_name,
                                      std::string_view attribute) {
  const Application::Module* module = application.module_named(module_of(type_name));
  if (!module) return std::nullopt;
  const Nodes body = module->program->module->body();
  const auto is_the_class = [&](const Node* node) {
    return node->is(Kind::ClassDef) && node->text == short_name(type_name);
  };
  const auto found = std::find_if(body.begin(), body.end(), is_the_class);
  if (found == body.end()) return std::nullopt;
  const Nodes bases = (*found)->args();
  return contains(attributes_defined_by(*module->program), attribute) ||
         std::any_of(bases.begin(), bases.end(), [&](const Node* base) {
           rt::Type* type = find_native_type(module->name + "." + std::string(base->text));
           return type && type_has(type, attribute);
         });
}

bool names_attributes_in_strings(const Node* node) {
  if (node->is(Kind::Assign)) return node->targets()[0]->text == "__slots__";
  return node->is(Kind::Call) && (node->callee()->text == "namedtuple" || node->callee()->text == "setattr");
}

}  // namespace

bool module_lacks(const Application& application, std::string_view module, std::string_view name) {
  if (module == "builtins") return rt::find_builtin(name).is_absent() && rt::cpython_module_has(module, name);
  if (name == "__name__") return false;
  // For a module that the table does not cover, any name might be one of Python's.
  if (!rt::cpython_module_has(module, name) && rt::cpython_module_has(module, "__name__")) return false;
  const Application::Module* bundled = application.module_named(module);
  return bundled ? !bundled_module_has(*bundled->program, name) : !native_module_has(module, name);
}

std::optional<std::string_view> type_that_lacks(const Application& application,
                                                std::span<const std::string_view> modules, std::string_view attribute) {
  // Special names, and those of the interpreter's own machinery, are shared by many types that a program seldom meets.
  // They count as lacking only if no type has them.
  std::optional<std::string_view> lacking;
  bool some_type_has = false;
  for (const rt::PythonNames& row : rt::cpython_types()) {
    const std::string_view module = module_of(row.owner);
    const bool is_reachable =
        module.empty() || contains(modules, module) || (module == "io" && contains(modules, "sys"));
    if (!is_reachable || !row.has(attribute)) continue;
    std::optional<bool> has = bundled_class_has(application, row.owner, attribute);
    if (rt::Type* type = has ? nullptr : find_native_type(row.owner)) has = type_has(type, attribute);
    if (row.owner == "traceback") has = attribute == "tb_next" || attribute == "tb_lineno";
    if (!has) continue;  // A program that made one would have had to name something else that we lack.
    if (*has) {
      some_type_has = true;
    } else if (!attribute.starts_with("__") && (!module.empty() || contains(kEverydayTypes, row.owner))) {
      return row.owner;
    } else if (!lacking) {
      lacking = row.owner;
    }
  }
  return some_type_has ? std::nullopt : lacking;
}

std::vector<std::string_view> attributes_defined_by(const Program& program) {
  std::vector<std::string_view> names;
  for (const Symbol& symbol : program.scopes->symbols()) {
    const ScopeKind scope = symbol.owner->kind;
    if (scope == ScopeKind::Class && !symbol.references.empty()) names.push_back(symbol.name);
  }
  const auto add_stores = [&](Node* target) {
    walk(target, [&](const Node* node) {
      if (node->is(Kind::Attribute)) names.push_back(node->text);
      return !node->is(Kind::Attribute) && !node->is(Kind::Subscript);
    });
  };
  walk(program.module, [&](Node* node) {
    if (node->is(Kind::Assign)) {
      for (Node* target : node->targets()) add_stores(target);
    } else if (node->has_field(Field::Target) && !node->is(Kind::AugAssign)) {
      add_stores(node->target());
    }
    if (names_attributes_in_strings(node)) {
      walk(node, [&](const Node* part) {
        for (const std::string_view word : split(part->is(Kind::String) ? part->text : "", ", ")) names.push_back(word);
        return true;
      });
    }
    return true;
  });
  return names;
}

}  // namespace eml::engine
