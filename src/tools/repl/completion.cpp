#include "tools/repl/completion.h"

#include <algorithm>
#include <cctype>

#include "base/split.h"
#include "base/text.h"
#include "library/library.h"
#include "runtime/containers/dict.h"
#include "runtime/containers/sequences.h"
#include "runtime/core/errors.h"
#include "runtime/core/operations.h"
#include "runtime/object/namespace.h"
#include "runtime/object/object_model.h"
#include "runtime/strings/str.h"
#include "vm/machine.h"

namespace eml::repl {
namespace {

constexpr std::string_view kKeywords =
    " False None SUM True and as assert async await break case class cold continue def del elif else except finally"
    " for from global hot if import in is lambda match nonlocal not or pass raise return try while with xor yield ";

// Removes the name at the end of `text`, and returns it.
std::string_view take_name(std::string_view& text) {
  const auto is_name_byte = [](unsigned char byte) { return std::isalnum(byte) || byte == '_' || byte >= 0x80; };
  const size_t length = std::find_if_not(text.rbegin(), text.rend(), is_name_byte) - text.rbegin();
  const std::string_view name = text.substr(text.size() - length);
  text.remove_suffix(length);
  return name;
}

void add_words(std::string_view words, std::vector<std::string>& names) {
  for (const std::string_view word : split(words, " ")) names.emplace_back(word);
}

void add_keys(rt::Value dict, std::vector<std::string>& names) {
  size_t position = 0;
  while (const rt::DictEntry* entry = dict.is<rt::Dict>() ? dict.as<rt::Dict>()->next_entry(position) : nullptr) {
    if (entry->key.is<rt::Str>()) names.push_back(rt::to_utf8(entry->key.as<rt::Str>()));
  }
}

std::vector<std::string> global_names() {
  std::vector<std::string> names;
  add_keys(rt::default_builtins(), names);
  add_words(kKeywords, names);
  for (const auto& [name, value] : vm::interactive_variables()) names.push_back(name);
  return names;
}

// From the value's tables, so that completing never runs the program's code.
std::vector<std::string> attribute_names(std::string_view variable) {
  rt::Value value = rt::find_builtin(variable);
  for (const auto& [name, bound] : vm::interactive_variables()) {
    if (name == variable) value = bound;
  }
  std::vector<std::string> names;
  if (value.is_absent()) return names;
  add_keys(rt::own_attributes(value), names);
  rt::Type* type = value.is<rt::Type>() ? value.as<rt::Type>() : rt::type_of(value);
  for (rt::Type* base : rt::details_of(type).mro) add_keys(rt::attributes_of(base), names);
  return names;
}

}  // namespace

Completion complete(std::string_view typed) {
  const std::string_view start = take_name(typed);
  Completion completion;
  std::vector<std::string>& choices = completion.choices;
  if (typed.ends_with('.')) {
    typed.remove_suffix(1);
    const std::string_view variable = take_name(typed);
    if (!typed.ends_with('.')) choices = attribute_names(variable);
  } else if (!start.empty()) {
    choices = global_names();
  }
  std::erase_if(choices, [&](const std::string& name) {
    return !name.starts_with(start) || (start.empty() && name.starts_with('_'));
  });
  std::sort(choices.begin(), choices.end());
  choices.erase(std::unique(choices.begin(), choices.end()), choices.end());
  if (choices.empty()) return completion;
  const std::string& first = choices.front();
  size_t shared =
      std::mismatch(first.begin(), first.end(), choices.back().begin(), choices.back().end()).first - first.begin();
  while (shared > start.size() && continues_character(first[shared])) --shared;
  completion.insertion = first.substr(start.size(), shared - start.size());
  return completion;
}

}  // namespace eml::repl
