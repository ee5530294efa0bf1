#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/diagnostic.h"
#include "syntax/tree.h"

namespace eml {

struct Scope;

// Declare is a `global` or `nonlocal` statement. An augmented assignment is a Read and a Write.
// A bare annotation `x: int` is an Annotate: it makes the name local and stores nothing.
enum class Access : std::uint8_t { Read, Write, Delete, Declare, Annotate };

struct Reference {
  Node* node;    // a Name, Param, TypeParam, FunctionDef or ClassDef
  Scope* scope;  // where it is written
  Access access;
};

// One variable. Globals and builtins belong to the module's scope.
struct Symbol {
  std::string_view name;  // mangled
  Scope* owner = nullptr;
  std::uint32_t id = 0;   // dense over the whole module, for side tables
  bool is_bound = false;  // something writes it; if not, it is a builtin or undefined
  bool is_parameter = false;
  std::vector<Reference> references;  // in the order of evaluation
};

// Comprehension covers generator expressions too. Annotation is the scope that Python gives to
// type parameters, to the value of a `type` statement and to annotations, which it evaluates only
// on demand.
enum class ScopeKind : std::uint8_t { Module, Function, Lambda, Class, Comprehension, Annotation };

// What an Annotation scope holds. Unused is an annotation that Python never evaluates.
enum class Deferred : std::uint8_t { Nothing, TypeParameters, Value, Annotations, Unused };

struct Scope {
  ScopeKind kind = ScopeKind::Module;
  Scope* parent = nullptr;
  Node* node = nullptr;
  bool is_generator = false;     // it yields, or is a generator expression
  std::string_view class_name;   // of the nearest enclosing class, for mangling
  std::vector<Symbol*> symbols;  // those it owns, parameters first and in order
  // A class's implicit `__class__`, if a function inside it names `super` or `__class__`. It is
  // owned by the class scope but not among `symbols`; resolve(function, "__class__") gives it.
  Symbol* class_cell = nullptr;
  // Likewise, for the Annotation scopes in a class: its namespace, and which of its annotations have been reached.
  Symbol* dict_cell = nullptr;
  Symbol* conditions_cell = nullptr;
  Deferred deferred = Deferred::Nothing;
  Scope* annotations = nullptr;  // of a function's signature, or of the variables of a class or module

  // For an Annotation scope, the class whose names it can see, or null.
  Scope* visible_class() const {
    if (kind != ScopeKind::Annotation) return nullptr;
    return parent->kind == ScopeKind::Class ? parent : parent->visible_class();
  }

  // Of a function or class: where its statement stands, past the scope of any type parameters.
  const Scope* defined_in() const { return parent->kind == ScopeKind::Annotation ? parent->parent : parent; }
};

// `__x` inside class `C` is `_C__x`. Any other name comes back unchanged.
std::string mangle(std::string_view class_name, std::string_view name);

// Python's symbol table for an expanded tree. Names flagged kBuiltin and statements flagged kAdded
// are left out. The first iterable of a comprehension, defaults, decorators and bases belong to the
// enclosing scope, and so does a walrus target inside a comprehension.
class Scopes {
 public:
  // Reports what CPython's symbol table refuses, such as a `nonlocal` with no binding.
  Scopes(Node* module, Arena& arena, Diagnostics& diagnostics);

  Scope* module() { return &scopes_.front(); }
  const Scope* module() const { return &scopes_.front(); }
  // The scope of the body of a Module, FunctionDef, Lambda, ClassDef or comprehension.
  Scope* scope_of(const Node* node) const { return by_node_.at(node); }
  // The Annotation scope of a definition's type parameters, or of a bound, a default or an alias's value.
  Scope* deferred_scope_of(const Node* node) const { return deferred_by_node_.at(node); }
  // The variable that `name`, as written (not mangled), means in `scope`. Null if that scope never
  // mentions it.
  Symbol* resolve(const Scope* scope, std::string_view name) const;

  // The bound variable that `name` would mean if it were written in `scope`, or null.
  Symbol* visible(const Scope* scope, std::string_view name) const;

  // Where the names flagged kBuiltin stand.
  const std::vector<Reference>& notation_names() const { return notation_names_; }
  const std::deque<Scope>& scopes() const { return scopes_; }
  const std::deque<Symbol>& symbols() const { return symbols_; }
  bool has_star_import() const { return has_star_import_; }

 private:
  friend class ScopeBuilder;

  // What one scope does with one name.
  struct Use {
    const Scope* scope = nullptr;
    std::string_view name;
    Symbol* symbol = nullptr;
    std::uint32_t roles = 0;
    const Node* declaration = nullptr;  // the first `global` or `nonlocal` statement that names it
  };
  // The place in `table_` that holds, or would hold, this use.
  std::size_t place_of(const Scope* scope, std::string_view name) const;

  std::deque<Scope> scopes_;
  std::deque<Symbol> symbols_;
  std::unordered_map<const Node*, Scope*> by_node_;
  std::unordered_map<const Node*, Scope*> deferred_by_node_;
  std::deque<Use> uses_;
  std::vector<Use*> table_;  // open addressing; its size is a power of two
  std::vector<Reference> notation_names_;
  bool has_star_import_ = false;
};

}  // namespace eml
