#pragma once

#include "library/text/regex/matcher.h"
#include "runtime/bytes/buffer.h"
#include "runtime/core/prelude.h"

// The objects of `_sre`.
namespace eml::rt::regex {

struct Pattern : Object {
  enum class Takes : uint8_t { Str, Bytes, Either };
  struct Translation {
    std::unique_ptr<Program> program;
    std::string locale;  // that its tables were made in, if they depend on one
  };

  Ref source;
  Ref group_numbers;     // a Dict by name, or empty
  Ref group_names;       // a Tuple by number, or empty
  Ref last_replacement;  // what sub() was last given, and its template
  Ref last_template;
  size_t groups = 0;
  int options = 0;  // its `flags`
  Takes takes = Takes::Either;
  const Program* settled = nullptr;  // the translation, unless there can be others
  std::vector<uint32_t> code;
  // Made on first use, since many patterns never have one, and kept, since any of them may be running.
  std::vector<Translation> translations;

  Result<const Program*> program() { return settled != nullptr ? settled : translate_now(); }
  Result<const Program*> translate_now();
  void traverse(Visitor visitor) {
    for (Ref* part : {&source, &group_numbers, &group_names, &last_template}) visitor(*part);
  }
};

// What a pattern is run on: a str, or any buffer.
class Subject {
 public:
  // `start` and `stop` may be absent.
  Status open(const Pattern* pattern, Value string, Value start = {}, Value stop = {});

  // A str or a bytes.
  Ref slice(size_t from, size_t to) const { return text.slice(from, to); }
  // From a Matcher's slots.
  Ref group(const int64_t* slots, size_t number, Value fallback) const;
  void traverse(Visitor visitor) {
    visitor(string);
    buffer_.traverse(visitor);
  }

  Ref string;
  Text text{std::string_view()};
  size_t start = 0;
  size_t stop = 0;

 private:
  Buffer buffer_;
};

// Its Matcher's slots follow it, with both ends of an unmatched group at -1.
struct Match : Object {
  Ref pattern;
  Ref string;
  size_t start = 0;  // where the search was to start and stop
  size_t stop = 0;

  int64_t* slots() { return reinterpret_cast<int64_t*>(this + 1); }
  void traverse(Visitor visitor) {
    visitor(pattern);
    visitor(string);
  }
};

extern constinit Type pattern_type, match_type;

Ref make_match(Pattern* pattern, const Subject& subject, const Matcher& matcher);
// The start of repr(value).
Ref shortened_repr(Value value, size_t most);

inline constexpr MethodDef kCopy{"__copy__", [](const Args& a) { return Ref(a[0]); }, Convention::NoArguments};
inline constexpr MethodDef kDeepCopy{"__deepcopy__", [](const Args& a) { return Ref(a[0]); }, Convention::OneArgument};

// substitution.cpp
Ref substitute(const Args& arguments);
Ref substitute_and_count(const Args& arguments);
Ref expand_match(const Args& arguments);
Ref make_template(const Args& arguments);

// scanner.cpp
Ref make_scanner(const Args& arguments);
Ref iterate_matches(const Args& arguments);

}  // namespace eml::rt::regex
