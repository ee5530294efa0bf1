// Given plain arguments, the methods of str run none of the program's code. So they need no frame, change nothing that
// is known, and give a known type.
#include "jit/build/builder.h"

namespace eml::jit {

namespace {

struct TextMethod {
  std::string_view name;
  TypeSet result;
  TypeSet arguments = kStr | kSmall | kNone;
  bool has_character_table = false;
};

// For a single character, its answer is looked up.
constexpr TextMethod of_characters(std::string_view name, TypeSet result) { return {name, result, 0, true}; }

constexpr TextMethod kTextMethods[] = {
    {"capitalize", kStr},
    {"casefold", kStr},
    {"center", kStr},
    {"count", kSmall},
    {"endswith", kBool, kStr | kSmall | kTuple},
    {"find", kSmall},
    {"index", kSmall},
    of_characters("isalnum", kBool),
    of_characters("isalpha", kBool),
    {"isascii", kBool},
    of_characters("isdecimal", kBool),
    of_characters("isdigit", kBool),
    {"isidentifier", kBool},
    of_characters("islower", kBool),
    of_characters("isnumeric", kBool),
    of_characters("isspace", kBool),
    of_characters("isupper", kBool),
    {"join", kStr, kList | kTuple},
    {"ljust", kStr},
    of_characters("lower", kStr),
    {"lstrip", kStr},
    {"partition", kTuple},
    {"removeprefix", kStr},
    {"removesuffix", kStr},
    {"replace", kStr},
    {"rfind", kSmall},
    {"rjust", kStr},
    {"rpartition", kTuple},
    {"rsplit", kList},
    {"rstrip", kStr},
    {"split", kList},
    {"splitlines", kList},
    {"startswith", kBool, kStr | kSmall | kTuple},
    {"strip", kStr},
    {"title", kStr},
    of_characters("upper", kStr),
    {"zfill", kStr},
};

}  // namespace

void Builder::attempt_text_method(const rt::MethodDef& definition, const Arguments& arguments) {
  const TextMethod* method = std::ranges::find(kTextMethods, definition.name, &TextMethod::name);
  if (method == std::end(kTextMethods)) return;
  if (method->has_character_table) {
    attempt(false, [&] {
      finish_call(look_up_character(arguments.values[0], method->result,
                                    [&](Value character) { return definition.function({&character, 1}); }));
    });
  }
  // A leaf that would raise leaves the unit.
  if (!may_speculate() || feedback().raised.only() != nullptr || feedback().raised.is_mixed()) return;
  for (size_t i = 0; i < arguments.values.size(); ++i) {
    if (arguments.expected_at(i) == 0 || !is_within(arguments.expected_at(i), i == 0 ? kStr : method->arguments))
      return;
  }
  attempt(true, [&] {
    std::vector<Node*> inputs = {graph_.pointer(reinterpret_cast<const void*>(definition.function))};
    for (size_t i = 0; i < arguments.values.size(); ++i)
      inputs.push_back(check_types(arguments.values[i], arguments.expected_at(i)));
    const bool tests_affix = definition.name.ends_with("swith") && inputs.size() == 3 && inputs[2]->types == kStr;
    if (tests_affix) {
      return finish_call(
          call(definition.name == "endswith" ? EML_PURE(text_has_affix<true>) : EML_PURE(text_has_affix<false>), kBool,
               {inputs[1], inputs[2]}));
    }
    finish_call(call_or_leave(EML_LEAF(call_text_method, 0, 0, 1), method->result, inputs));
  });
}

}  // namespace eml::jit
