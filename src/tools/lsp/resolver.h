#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "tools/lsp/workspace.h"

namespace eml::lsp {

struct Place {
  const Document* document = nullptr;
  const Node* node = nullptr;

  bool operator==(const Place&) const = default;
};

// Where a name gets its meaning: at a node that binds it, or else it is a module.
struct Definition {
  Place place;
  Module module;
  const Node* owner = nullptr;  // the class, for a member

  explicit operator bool() const { return place.node || module; }
};

// As much as can be told of an expression's value without running the program.
struct Inferred {
  enum class Type : std::uint8_t { Unknown, Module, Class, Instance, Function };

  Type type = Type::Unknown;
  Place place;  // the class or function
  Module module;
  bool is_bound = false;   // a function whose first parameter is already given
  bool is_super = false;   // an instance whose own class is passed over
  bool is_certain = true;  // no other binding could give something else

  explicit operator bool() const { return type != Type::Unknown; }
  bool has_class() const { return type == Type::Class || type == Type::Instance; }
};

// Follows names through scopes, imports and classes. It lasts for one request.
class Resolver {
 public:
  using Members = std::unordered_map<std::string_view, std::vector<const Node*>>;  // the nodes that bind each

  explicit Resolver(Workspace& workspace) : workspace_(workspace) {}

  Inferred infer(const Document& document, const Node* expression);
  // For an expression that is not in the document's tree, as if it stood in `scope`.
  Inferred infer_in(const Document& document, const Scope* scope, const Node* expression);
  Inferred value_of(const Definition& definition);

  // Of a Name, or any other node that a Reference holds.
  Definition variable(const Document& document, const Node* name);
  Definition member(const Inferred& owner, std::string_view name);
  // What an Alias brings in.
  Definition imported(const Document& document, const Node* alias);
  // Through imports to what they bring in, as far as that is known. `import ... as` is followed if `through_renames`.
  Definition follow(Definition definition, bool through_renames);
  // `name` may have dots, and start with them.
  Inferred module(const Document& importer, std::string_view name);
  std::vector<Inferred> star_imports(const Document& document);

  // The class and then its bases, as far as they are known.
  const std::vector<Place>& lineage(Place definition);
  // What a class's body binds, and what its methods store into `self`.
  const Members& members_of(Place definition);
  // The function that a call of `callee` runs, which for a class is its constructor.
  Inferred function_of(const Inferred& callee);

 private:
  Inferred infer_call(const Document& document, const Node* call);
  Inferred infer_member(const Inferred& owner, std::string_view name);
  Inferred bound_value(const Document& document, const Node* target);
  Inferred parameter_value(const Document& document, const Node* param);
  Inferred annotated(const Document& document, const Node* annotation);
  Inferred result_of(Place function);
  Inferred builtin_instance(std::string_view name);
  const Node* binding_of(const Symbol* symbol);
  Definition global(const Document& document, std::string_view name);
  Definition from_star_imports(const Document& document, std::string_view name);

  Workspace& workspace_;
  std::unordered_map<const Symbol*, const Node*> first_bindings_;
  std::unordered_map<const Node*, Inferred> values_;  // of definitions; unknown while being worked out
  std::unordered_map<const Node*, Inferred> results_;
  std::unordered_map<const Node*, std::vector<Place>> lineages_;
  std::unordered_map<const Node*, Members> members_;
  std::unordered_map<const Document*, std::vector<Inferred>> star_imports_;
  std::unordered_set<const Document*> searching_;  // star imports may form a cycle
  const Document* typed_document_ = nullptr;
  const Scope* typed_scope_ = nullptr;
  int depth_ = 0;
};

// The node that first binds or annotates the variable, or null.
const Node* first_binding(const Symbol& symbol);
// The Alias whose target is `node`, or null.
const Node* alias_of(Place place);

}  // namespace eml::lsp
