// Names the functions, and puts the file together.
#include <algorithm>
#include "base/text.h"
#include "cpp/helpers.h"
#include "cpp/translator.h"

namespace eml::cpp {
namespace {

// `is_open` has the instances that were entered, and whether they are still on the path.
bool reaches_a_cycle(const Instance* instance, std::unordered_map<const Instance*, bool>& is_open) {
  if (const auto [place, is_new] = is_open.emplace(instance, true); !is_new) return place->second;
  for (const auto& [site, callee] : instance->callees) {
    if (callee && reaches_a_cycle(callee, is_open)) return true;
  }
  return is_open[instance] = false;
}

}  // namespace

// Instances that have come to the same types get one name, and are printed once.
void Translator::name_functions() {
  std::unordered_map<const Instance*, bool> is_open;
  is_recursive_ = std::ranges::any_of(visited_, [&](const Instance* each) { return reaches_a_cycle(each, is_open); });
  body_ = {};
  std::unordered_map<const Node*, std::unordered_map<std::string, std::string>> names;
  for (Instance* instance : visited_) {
    const Node* node = instance->node;
    if (node->is(Kind::Module)) continue;
    auto& variants = names[node];
    std::string& name = variants[signature(instance, "", false)];
    if (variants.size() > 1 && instance->is_cached())
      refuse(node, "a cached function must always be called with the same types");
    if (name.empty()) {
      std::string stem = safe_name(node->text);
      if (instance->owner) {
        const std::string owner = safe_name(instance->owner->text);
        const std::string_view method =
            node->text.starts_with("__") ? node->text.substr(2, node->text.size() - 4) : node->text;
        stem = instance->is_constructor() ? "make_" + owner : owner + "_" + std::string(method);
      } else if (is_helper(stem) || stem == "apply" || stem == "get" || stem == "swap") {
        stem += '_';
      }
      name = stem == node->text && variants.size() == 1 ? stem : new_name(stem);
      if (instance->is_cached() && source_names_.contains(name + "_afresh")) name = new_name(name);
    }
    instance->name = name;
  }
}

std::string Translator::function_text(Instance* instance) {
  if (!instance->is_cached()) return instance->body;
  body_ = {.instance = instance};
  open(signature(instance, instance->name, true));
  Codes arguments;
  std::vector<Type*> types;
  for (const Node* param : instance->params()) {
    const Variable* variable = variables_.named.at(param);
    arguments.push_back({name_variable(variable), types.emplace_back(type_of(variable))});
    if (!is_hashable(types.back()) || sort_of(types.back()) == Sort::Number)
      refuse(param, "a cached function cannot take " + describe(types.back()));
  }
  const std::string tuple = spelled(types_.make(Sort::Tuple, types));
  const std::string results = new_name("results");
  const std::string key = new_name("key");
  line("static Dict<" + tuple + ", " + spelled(instance->result) + "> " + results + ";");
  line("const " + tuple + " " + key + "{" + comma_separated(arguments) + "};");
  line("if (!py::contains(" + results + ", " + key + ")) " + results + ".set(" + key + ", " + instance->name +
       "_afresh(" + comma_separated(arguments) + "));");
  line("return " + results + "[" + key + "];");
  close();
  return instance->body + "\n" + body_.text;
}

std::string Translator::class_text(const Node* node) {
  std::string out = comments_[node].above;
  if (is_docstring(node->body().front())) out += as_comment(trim(node->body().front()->value()->text));
  const std::string name = safe_name(node->text);
  if (!classes_.contains(node)) {
    return out + "constexpr py::ErrorKind " + name + "{" + quoted(node->text) + ", &" +
           error_kind(node->args().front()) + "};\n\n";
  }
  append(out, "struct ", name, " {", comments_[node].beside, "\n");
  for (const Class::Member& field : classes_[node].fields) {
    if (!is_known(field.type)) continue;  // Nothing that runs sets it.
    const std::string type = spelled(field.type);
    append(out, "  ", field.is_always_set ? type : "std::optional<" + type + ">", " ", field_name(field.name), ";\n");
  }
  return out + "};\n\n";
}

std::string Translator::assemble() {
  std::string forward;
  std::string classes;
  std::string globals;
  std::string prototypes;
  std::string functions;
  for (const Variable* variable : variables_.shared) {
    if (is_known(type_of(variable))) append(globals, spelled(variable), " ", safe_name(variable->name), ";\n");
  }
  const auto add_function = [&](const Node* function) {
    functions += comments_[function].above;
    std::unordered_set<std::string> printed;
    for (Instance* instance : visited_) {
      if (instance->node != function || !printed.insert(instance->name).second) continue;
      append(prototypes, signature(instance, instance->name, false), ";\n");
      append(functions, function_text(instance), "\n");
    }
    if (printed.empty())
      append(functions, "// ", function->text, " is left out: nothing calls it, and it has no annotations.\n\n");
  };
  for (const Node* node : program_.module->body()) {
    if (node->is(Kind::FunctionDef)) add_function(node);
    if (!node->is(Kind::ClassDef)) continue;
    if (classes_.contains(node)) append(forward, "struct ", safe_name(node->text), ";\n");
    classes += class_text(node);
    for (const Node* method : node->body()) {
      if (method->is(Kind::FunctionDef)) add_function(method);
    }
    if (!classes_.contains(node) || classes_[node].item_repr.empty()) continue;
    append(prototypes, "Str repr(const Ref<", safe_name(node->text), ">& self) { return ", classes_[node].item_repr,
           "; }\n");
  }
  std::string code;
  for (const std::string* section : {&forward, &classes, &globals, &prototypes, &functions}) {
    if (!section->empty()) append(code, trim_end(*section), "\n\n");
  }
  append(code, instances_.front().body,
         "\n}  // namespace program\n\nint main() { return py::run_program(program::run_module); }\n");
  const std::string& path = program_.source.name();
  return as_comment("Translated from " + path.substr(path.rfind('/') + 1) + " by eml.") + helpers_for(code) + code;
}

}  // namespace eml::cpp
