// _sre: runs the patterns that `re` parses and compiles.
#include "library/library.h"
#include "library/text/regex/pattern.h"
#include "runtime/numbers/big_int.h"
#include "runtime/strings/unicode.h"

namespace eml::rt {
namespace {

using regex::Folding;
using regex::Pattern;

constexpr int64_t kMostGroups = INT32_MAX / 2;

Result<uint32_t> read_word(Value word) {
  if (!is_int(word)) return raise(type_error, {"an integer is required"});
  const int64_t number = EML_TRY(to_offset(word, nullptr));
  if (number < 0 || number > UINT32_MAX) return raise(overflow_error, {"regular expression code size limit exceeded"});
  return static_cast<uint32_t>(number);
}

Ref compile(const Args& arguments) {
  const auto [source, flags, code, groups, numbers, names] = EML_TRY(
      parse_arguments(arguments, {"compile", 6}, {"pattern", "flags", "code", "groups", "groupindex", "indexgroup"}));
  if (!code.is<List>()) return raise_bad_argument("compile", "argument 'code'", "list", code);
  if (!numbers.is<Dict>()) return raise_bad_argument("compile", "argument 'groupindex'", "dict", numbers);
  if (!names.is<Tuple>()) return raise_bad_argument("compile", "argument 'indexgroup'", "tuple", names);
  Ref result = Ref::adopt(allocate<Pattern>(regex::pattern_type));
  auto* pattern = result.as<Pattern>();
  pattern->options = static_cast<int>(EML_TRY(to_c_int(flags)));
  pattern->groups = EML_TRY(to_int64(groups));
  pattern->code.reserve(code.as<List>()->size);
  for (const Value word : code.as<List>()->span()) pattern->code.push_back(EML_TRY(read_word(word)));
  if (!source.is_none()) {
    regex::Subject text;
    EML_TRY(text.open(pattern, source));
    pattern->takes = source.is<Str>() ? Pattern::Takes::Str : Pattern::Takes::Bytes;
  }
  if (pattern->groups > kMostGroups) return raise(runtime_error, {"invalid SRE code"});
  pattern->source = source;
  if (numbers.as<Dict>()->size != 0) {
    pattern->group_numbers = numbers;
    pattern->group_names = names;
  }
  return result;
}

template <Folding How>
Ref to_lower(const Args& arguments) {
  const int64_t code = EML_TRY(to_c_int(arguments[0]));
  return make_int(code >= 0 && code <= unicode::kLastCodePoint ? regex::to_lower(code, How) : code);
}

template <Folding How>
Ref is_cased(const Args& arguments) {
  const auto code = static_cast<char32_t>(EML_TRY(to_c_int(arguments[0])));
  if (code < 128) return make_bool(unicode::is_alpha(code));
  return make_bool(How == Folding::Unicode && code <= unicode::kLastCodePoint &&
                   (regex::to_lower(code, How) != code || regex::to_upper(code, How) != code));
}

constexpr MethodDef kFunctions[] = {
    {"compile", compile},
    of_two("template", regex::make_template),
    {"getcodesize", [](const Args&) { return make_int(sizeof(uint32_t)); }, Convention::NoArguments},
    of_one("ascii_iscased", is_cased<Folding::Ascii>),
    of_one("unicode_iscased", is_cased<Folding::Unicode>),
    of_one("ascii_tolower", to_lower<Folding::Ascii>),
    of_one("unicode_tolower", to_lower<Folding::Unicode>),
};

Status populate(Module* module) {
  add_to_module(module, "MAGIC", make_int(regex::kMagic));
  add_to_module(module, "CODESIZE", make_int(sizeof(uint32_t)));
  add_to_module(module, "MAXREPEAT", make_int(regex::kUnbounded));
  add_to_module(module, "MAXGROUPS", make_int(kMostGroups));
  add_to_module(module, "copyright", make_str("Part of eml, under the Apache License, Version 2.0"));
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef sre_module{"_sre", kFunctions, populate};

}  // namespace eml::rt
