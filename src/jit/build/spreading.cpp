// Calls with `*` and `**`, and the lists and dicts that gather their arguments. Where this code has made all the parts,
// none of them needs to exist.
#include "jit/build/builder.h"

namespace eml::jit {

namespace {

// Of a tuple, or of a list that nothing has had yet.
std::optional<std::vector<Node*>> known_items(Node* sequence) {
  const Node* root = root_of(sequence);
  if (root->is_constant() && root->types == kTuple && root->value().as<rt::Tuple>()->size == 0)
    return std::vector<Node*>();
  if (!root->is(Op::New) || !(root->types == kTuple || (root->types == kList && !root->has(Node::kEscaped)))) return {};
  return std::vector(root->inputs.begin(), root->inputs.end());
}

// Keys that are all different strings, and their values.
struct Keywords {
  std::vector<Value> names;
  std::vector<Node*> values;

  bool add(Value name, Node* value) {
    const auto is_it = [&](Value other) { return rt::str_equal(other.as<Str>(), name.as<Str>()); };
    if (!name.is_exactly<Str>() || names.size() == kMostParts || std::any_of(names.begin(), names.end(), is_it))
      return false;
    names.push_back(name);
    values.push_back(value);
    return true;
  }

  bool add_all(const Node* fresh_dict) {
    for (int64_t i = 0; fresh_dict != nullptr && i < fresh_dict->immediate; ++i) {
      if (!add(fresh_dict->recipe->detail.as<rt::Dict>()->entries[i].key, fresh_dict->inputs[static_cast<size_t>(i)]))
        return false;
    }
    return fresh_dict != nullptr;
  }
};

}  // namespace

Node* Builder::new_keywords(const std::vector<Value>& names, std::vector<Node*> values) {
  Ref keys = rt::make_dict();
  for (const Value name : names) rt::dict_set_str(keys.as<rt::Dict>(), name.as<Str>(), Value::none());
  return new_dict(kept(std::move(keys))->value(), std::move(values));
}

void Builder::attempt_gathering(vm::Helper helper, const std::vector<Node*>& arguments) {
  Keywords keywords;
  if (helper == vm::Helper::MakeDict) {
    for (size_t i = 0; i < arguments.size(); i += 2) {
      if (!arguments[i]->is_constant() || arguments[i]->types != kStr ||
          !keywords.add(arguments[i]->value(), arguments[i + 1]))
        return;
    }
    return finish(new_keywords(keywords.names, keywords.values));
  }
  if (helper == vm::Helper::MergeKeywords) {
    if (!keywords.add_all(fresh_dict(arguments[0])) || !keywords.add_all(fresh_dict(arguments[1]))) return;
    replace_fresh(root_of(arguments[0]), new_keywords(keywords.names, keywords.values));
    return finish(constant(Value::none()));
  }
  std::optional<std::vector<Node*>> items = known_items(arguments[0]);
  if (!items) return;
  if (helper == vm::Helper::ListToTuple) return finish(new_tuple(*items));
  const std::optional<std::vector<Node*>> more = known_items(arguments[1]);
  if (!more || items->size() + more->size() > kMostParts) return;
  items->insert(items->end(), more->begin(), more->end());
  replace_fresh(root_of(arguments[0]), new_list(*items));
  finish(constant(Value::none()));
}

void Builder::lower_spread_call() {
  const std::vector<Node*> parts = read_run(instruction().b, 3);
  const std::optional<std::vector<Node*>> items = known_items(parts[1]);
  Keywords keywords;
  if (!items || (parts[2]->types != kAbsent && !keywords.add_all(fresh_dict(parts[2])))) return;
  Arguments arguments{*items};
  arguments.values.insert(arguments.values.end(), keywords.values.begin(), keywords.values.end());
  if (!keywords.names.empty()) arguments.names = kept(rt::make_tuple(keywords.names))->value().as<rt::Tuple>();
  call_anything(parts[0], arguments, false);
  if (is_reachable()) call_generally(read(instruction().b), arguments);
}

}  // namespace eml::jit
