// Repeats the walk until the types are settled, and chooses an instance of a function for each call.
#include <algorithm>
#include <utility>

#include "base/text.h"
#include "cpp/translator.h"

namespace eml::cpp {
namespace {

constexpr std::size_t kMostInstances = 5000;
constexpr std::size_t kMostWalks = 3000;

bool is_same_type(Type* first, Type* second) { return is_known(first) && describe(first) == describe(second); }

}  // namespace

void Translator::infer() {
  for (;;) {
    const std::size_t before = types_.changes() + discoveries_;
    walk_program();
    if (walks_ > kMostWalks) refuse(pending_ ? pending_ : program_.module, "the types of this program do not settle");
    if (types_.changes() + discoveries_ != before) continue;
    if (refusal_) throw Refusal(*refusal_);
    if (guess()) continue;
    if (pending_) refuse(pending_, "the type of this cannot be inferred");
    if (!add_uncalled_function()) return;
  }
}

void Translator::walk_program() {
  ++walks_;
  refusal_.reset();
  pending_ = nullptr;
  undecided_list_ = nullptr;
  visited_.clear();
  visit(&instances_.front());
  for (Instance* instance : uncalled_) visit(instance);
  // Each body adds those that it calls.
  for (std::size_t next = 0; next < visited_.size();) walk_body(visited_[next++]);
}

void Translator::visit(Instance* instance) {
  if (std::exchange(instance->last_walk, walks_) != walks_) visited_.push_back(instance);
}

// Decides one thing that the program leaves open. A bad choice can only lead to a refusal, as every use is checked.
bool Translator::guess() {
  const std::size_t before = types_.changes();
  for (const auto& [slot, hinted] : hints_) types_.fill(slot, hinted);
  if (types_.changes() != before) return true;
  if (undecided_list_) return types_.flow(types_.make(Sort::List, {types_.slot()}), undecided_list_);
  if (types_.settle_an_empty_container()) return true;
  for (auto instance = visited_.rbegin(); instance != visited_.rend(); ++instance) {
    if (sort_of((*instance)->result) == Sort::Unknown) return types_.flow(scalar(Sort::None), (*instance)->result);
  }
  return false;
}

// A fault counts only if it is still there when the types have settled, so the walk goes on past it.
void Translator::attempt(FunctionRef<void()> step) {
  const std::vector<std::size_t> scopes = body_.scopes;
  const std::size_t margin = body_.margin;
  try {
    return step();
  } catch (const Pending& pending) {
    if (!pending_) pending_ = pending.node;
  } catch (const Refusal& refusal) {
    if (!refusal_) refusal_ = refusal;
  }
  body_.scopes = scopes;
  body_.margin = margin;
}

void Translator::flow(const Node* node, Type* value, Type* slot, const std::string& holder) {
  if (types_.flow(value, slot)) return;
  if (fits(value, slot)) refuse(node, holder + " would be nested without end, or too deeply");
  refuse(node, holder + " would be both " + describe(slot) + " and " + describe(value));
}

Type* Translator::type_of(const Variable* variable, Instance* instance) {
  if (!instance) instance = variable->is_shared ? &instances_.front() : body_.instance;
  Type*& type = instance->variables[variable];
  if (!type) type = types_.slot();
  return type;
}

Type* Translator::slot_of(const Node* node) {
  Type*& type = body_.instance->slots[node];
  if (!type) type = types_.slot();
  return type;
}

Type* Translator::container_of(const Node* node, Sort sort, std::size_t parts) {
  Type* slot = slot_of(node);
  if (sort_of(slot) == Sort::Unknown) {
    std::vector<Type*> slots(parts);
    std::ranges::generate(slots, [&] { return types_.slot(); });
    types_.flow(types_.make(sort, std::move(slots)), slot);
  }
  return slot;
}

// Null if the annotation names no type of ours.
Type* Translator::annotated(const Node* annotation) {
  if (!annotation) return nullptr;
  if (annotation->is(Kind::None)) return types_.make(Sort::None);
  if (annotation->is(Kind::BinOp) && annotation->op == Op::BitOr) {
    Type* either = types_.slot();
    for (const Node* side : annotation->children()) {
      Type* type = annotated(side);
      if (!type || !types_.flow(type, either)) return nullptr;
    }
    return either;
  }
  const bool has_parts = annotation->is(Kind::Subscript);
  const Node* head = has_parts ? annotation->value() : annotation;
  if (!head->is(Kind::Name) && !head->is(Kind::String)) return nullptr;
  const auto found = variables_.definitions.find(head->text);
  if (found != variables_.definitions.end() && classes_.contains(found->second))
    return types_.make(Sort::Object, {}, found->second);
  std::vector<Type*> parts;
  if (has_parts) {
    Node* const index = annotation->index();
    for (const Node* part : index->is(Kind::Tuple) ? index->children() : Nodes(&index, 1)) {
      if (!parts.emplace_back(annotated(part))) return nullptr;
    }
  }
  struct Named {
    std::string_view name;
    Sort sort;
    std::size_t parts;
  };
  const std::string name = ascii_lower(std::string(head->text));
  for (const Named& named : {Named{"int", Sort::Int, 0},
                             {"float", Sort::Float, 0},
                             {"bool", Sort::Bool, 0},
                             {"str", Sort::Str, 0},
                             {"list", Sort::List, 1},
                             {"set", Sort::Set, 1},
                             {"dict", Sort::Dict, 2},
                             {"tuple", Sort::Tuple, std::max<std::size_t>(parts.size(), 1)}}) {
    if (named.name == name && named.parts == parts.size()) return types_.make(named.sort, std::move(parts));
  }
  return nullptr;
}

// Python does not enforce an annotation, so it only decides what nothing else does.
void Translator::hint(Type* slot, const Node* annotation) {
  if (hints_.contains(slot)) return;
  if (Type* type = annotated(annotation)) hints_[slot] = type;
}

Instance* Translator::add_instance(const Node* function, const Node* owner) {
  if (instances_.size() == kMostInstances) refuse(function, "this function is called with too many different types");
  ++discoveries_;
  Instance* instance = &instances_.emplace_back(Instance{function, owner, body_.instance, types_.slot()});
  if (instance->is_constructor()) {
    types_.flow(types_.make(Sort::Object, {}, owner), instance->result);
    types_.flow(instance->result, type_of(variables_.named.at(function->params().front()), instance));
  }
  return instance;
}

Instance* Translator::instance_for(const Node* site, const Node* function, const Node* owner, const Codes& arguments) {
  Instance*& chosen = body_.instance->callees[site];
  if (chosen && chosen->node == function) return chosen;
  const auto takes = [&](Instance* instance, bool (*matches)(Type*, Type*)) {
    return instance->node == function &&
           std::ranges::equal(instance->params(), arguments, [&](const Node* param, const Code& argument) {
             return matches(type_of(variables_.named.at(param), instance), argument.type);
           });
  };
  for (Instance& instance : instances_) {
    if (takes(&instance, is_same_type)) return chosen = &instance;
  }
  // A function that calls itself, on whatever path, widens its own types rather than making instances for ever.
  int depth = 0;
  for (Instance* instance = body_.instance; instance; instance = instance->caller) {
    if (takes(instance, fits)) return chosen = instance;
    if (instance->node == function && ++depth > 3) refuse(site, "this function calls itself with ever new types");
  }
  return chosen = add_instance(function, owner);
}

// A function that nothing calls is still translated if its annotations say what it takes.
bool Translator::add_uncalled_function() {
  const auto add = [&](const Node* function, const Node* owner) {
    if (!function->is(Kind::FunctionDef) || !variables_.reached.contains(owner ? owner : function)) return false;
    if (std::ranges::any_of(visited_, [&](const Instance* instance) { return instance->node == function; }))
      return false;
    std::vector<Type*> types;
    for (const Node* param : function->params()) {
      const bool is_self = owner && types.empty();
      if (!types.emplace_back(is_self ? types_.make(Sort::Object, {}, owner) : annotated(param->annotation())))
        return false;
    }
    if (types.size() == (owner ? 1U : 0U) && !function->annotation()) return false;
    body_.instance = nullptr;
    Instance* instance = uncalled_.emplace_back(add_instance(function, owner));
    for (std::size_t i = 0; i < types.size(); ++i)
      types_.flow(types[i], type_of(variables_.named.at(function->params()[i]), instance));
    return true;
  };
  return std::ranges::any_of(program_.module->body(), [&](const Node* node) {
    if (!classes_.contains(node)) return add(node, nullptr);
    return std::ranges::any_of(node->body(), [&](const Node* method) { return add(method, node); });
  });
}

}  // namespace eml::cpp
