// Successive matches in one subject.
#include "library/text/regex/pattern.h"

namespace eml::rt::regex {
namespace {

struct Scanner : Object {
  Ref pattern;
  Subject subject;
  size_t position = 0;
  bool was_empty = false;
  bool is_finished = false;
  bool is_running = false;  // a signal handler or another thread can find it so

  void traverse(Visitor visitor) {
    visitor(pattern);
    subject.traverse(visitor);
  }
};

Ref advance(Scanner* scanner, Matcher::Goal goal) {
  if (scanner->is_running) return raise(value_error, {"regular expression scanner already executing"});
  if (scanner->is_finished) return none();
  auto* pattern = scanner->pattern.as<Pattern>();
  Matcher matcher(*EML_TRY(pattern->program()), scanner->subject.text, scanner->subject.stop);
  scanner->is_running = true;
  Result<bool> found = matcher.find(goal, scanner->position, scanner->was_empty);
  scanner->is_running = false;
  scanner->is_finished = !EML_TRY(found);
  if (scanner->is_finished) return none();
  scanner->position = matcher.end();
  scanner->was_empty = matcher.start() == matcher.end();
  return make_match(pattern, scanner->subject, matcher);
}

Ref next_match(Value self) {
  Ref match = EML_TRY(advance(self.as<Scanner>(), Matcher::Goal::Search));
  if (!match->is_none()) return match;
  std::exchange(self.as<Scanner>()->subject, {});  // so that a bytearray can be resized again
  return exhausted();
}

constexpr MethodDef kMethods[] = {
    {"match", [](const Args& a) { return advance(a[0].as<Scanner>(), Matcher::Goal::Prefix); },
     Convention::NoArguments},
    {"search", [](const Args& a) { return advance(a[0].as<Scanner>(), Matcher::Goal::Search); },
     Convention::NoArguments},
};
constexpr PropertyDef kProperties[] = {{"pattern", get_member_of<&Scanner::pattern>}};

constinit Type scanner_type{{
    .name = "_sre.SRE_Scanner",
    .methods = table_of<kMethods>,
    .properties = table_of<kProperties>,
    .dispose = dispose_as<Scanner>,
    .traverse = traverse_as<Scanner>,
}};
constinit Type match_iterator_type{iterator_spec<Scanner>("callable_iterator", next_match)};

Ref start_scanning(Type& type, const Args& arguments, std::string_view function) {
  const auto [string, start, stop] =
      EML_TRY(parse_arguments(arguments.after_first(), {function, 1}, {"string", "pos", "endpos"}));
  Ref result = Ref::adopt(allocate<Scanner>(type));
  auto* scanner = result.as<Scanner>();
  scanner->pattern = arguments[0];
  EML_TRY(scanner->subject.open(arguments[0].as<Pattern>(), string, start, stop));
  scanner->position = scanner->subject.start;
  return result;
}

}  // namespace

Ref make_scanner(const Args& arguments) { return start_scanning(scanner_type, arguments, "scanner"); }
Ref iterate_matches(const Args& arguments) { return start_scanning(match_iterator_type, arguments, "finditer"); }

}  // namespace eml::rt::regex
