// Names, declarations and indented lines.
#include <algorithm>
#include <cctype>
#include <utility>

#include "base/split.h"
#include "base/text.h"
#include "cpp/helpers.h"
#include "cpp/translator.h"

namespace eml::cpp {

std::string Translator::spelled(Type* type) {
  static constexpr std::array kNames = {"auto",      "py::NoneType", "bool",  "Int",  "double", "Number", "Str",
                                        "py::Error", "Ref",          "Tuple", "List", "Row",    "Dict",   "Set"};
  type = resolved(type);
  std::string name = kNames[static_cast<std::size_t>(type->sort)];
  if (type->sort < Sort::Object) return name;
  std::vector<std::string> parts;
  if (type->definition) parts.push_back(safe_name(type->definition->text));
  for (Type* part : type->parts) parts.push_back(spelled(part));
  return name + "<" + comma_separated(parts) + ">";
}

std::string Translator::spelled(const Variable* variable) {
  const std::string type = spelled(type_of(variable));
  return variable->may_be_unbound ? "std::optional<" + type + ">" : type;
}

std::string Translator::safe_name(std::string_view name) const {
  // Names that start with two underscores, or with one and a capital, are the compiler's.
  const bool is_compilers = name.size() > 1 && name[0] == '_' && (name[1] == '_' || std::isupper(name[1] & 0xFF));
  if (!is_compilers && !is_reserved(name)) return std::string(name);
  std::string safe = is_compilers ? "my" + std::string(name) : std::string(name) + "_";
  while (source_names_.contains(safe)) safe += '_';
  return safe;
}

// A field cannot have the name of a class that its neighbours mention.
std::string Translator::field_name(std::string_view name) const {
  const auto found = variables_.definitions.find(name);
  const bool is_class = found != variables_.definitions.end() && found->second->is(Kind::ClassDef);
  return safe_name(name) + (is_class ? "_field" : "");
}

// A name that neither the source nor this function has.
std::string Translator::new_name(std::string_view stem) {
  std::string name(stem);
  const auto is_taken = [&] {
    return source_names_.contains(name) || is_reserved(name) ||
           std::ranges::any_of(instances_, [&](const Instance& instance) { return instance.name == name; }) ||
           !body_.made_names.insert(name).second;
  };
  for (int number = 2; is_taken(); ++number) name = std::string(stem) + "_" + std::to_string(number);
  return name;
}

// Empty if it is not declared yet.
std::string Translator::name_variable(const Variable* variable) {
  if (variable->is_shared) return safe_name(variable->name);
  const auto found = std::ranges::find(body_.visible, variable, &Declared::variable);
  return found == body_.visible.end() ? "" : found->name;
}

// Variables of one name are never alive at once, so those of one type can share a declaration.
bool Translator::reuses_declaration(const Variable* variable) {
  if (variable->is_scoped || variable->may_be_unbound) return false;
  const std::string type = spelled(variable);
  const auto found = std::ranges::find_if(body_.visible, [&](const Declared& declared) {
    return declared.variable->name == variable->name && declared.type == type;
  });
  if (found == body_.visible.end()) return false;
  body_.visible.push_back({variable, found->name, type});
  return true;
}

std::string Translator::declaration(const Variable* variable) {
  std::string name = safe_name(variable->name);
  const auto is_it = [&](const Variable* other) { return other->name == variable->name; };
  if (std::ranges::count(body_.visible, name, &Declared::name) || variables_.definitions.contains(variable->name) ||
      (variable->is_scoped && std::ranges::any_of(variables_.shared, is_it)))
    name = new_name(name);
  body_.visible.push_back({variable, name, spelled(variable)});
  return (variable->is_read ? "" : "[[maybe_unused]] ") + spelled(variable) + " " + name;
}

void Translator::line(std::string_view text) {
  if (text.empty()) body_.text += '\n';
  for (const std::string_view part : split(text, "\n")) {
    if (!part.empty()) body_.text.append(2 * (body_.scopes.size() - body_.margin), ' ');
    append(body_.text, part, std::exchange(body_.beside, ""), "\n");
  }
}

void Translator::open(const std::string& header) {
  line(header.empty() ? "{" : header + " {");
  body_.scopes.push_back(body_.visible.size());
}

void Translator::close(const std::string& footer) {
  body_.visible.resize(std::min(body_.scopes.back(), body_.visible.size()));
  body_.scopes.pop_back();
  line(footer);
}

void Translator::reopen(const std::string& between) {
  close("} " + between + " {");
  body_.scopes.push_back(body_.visible.size());
}

// Statements where an expression is wanted.
Code Translator::lambda_call(Type* type, FunctionRef<void()> body) {
  std::string text = std::exchange(body_.text, "");
  std::string beside = std::exchange(body_.beside, "");
  const std::size_t margin = std::exchange(body_.margin, body_.scopes.size());
  const unsigned outer_effects = std::exchange(body_.effects, 0);
  open("[&]");
  body();
  close("}()");
  std::swap(text, body_.text);
  text.pop_back();
  body_.beside = std::move(beside);
  body_.margin = margin;
  return {std::move(text), type, std::exchange(body_.effects, body_.effects | outer_effects)};
}

}  // namespace eml::cpp
