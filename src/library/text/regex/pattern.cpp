#include "library/text/regex/pattern.h"

#include <clocale>
#include <cstdio>

#include "runtime/containers/containers.h"
#include "runtime/object/object_model.h"

namespace eml::rt::regex {
namespace {

constexpr int kLocaleFlag = 4;
constexpr int kUnicodeFlag = 32;
constexpr int kAsciiFlag = 256;

using Goal = Matcher::Goal;

// (?L:...) leaves no trace in the flags. An operand may pass for one of these opcodes, which only costs a little time.
bool may_use_locale(const Pattern* pattern) {
  if (pattern->takes == Pattern::Takes::Str) return false;
  for (size_t i = 0; i + 1 < pattern->code.size(); ++i) {
    const uint32_t word = pattern->code[i];
    const uint32_t next = pattern->code[i + 1] & ~1U;
    if (plain_opcode(word).folding == Folding::Locale) return true;
    if (static_cast<Opcode>(word) == Opcode::At && static_cast<Place>(next) == Place::LocaleBoundary) return true;
    if (static_cast<Opcode>(word) == Opcode::Category && static_cast<Category>(next) == Category::LocaleWord)
      return true;
  }
  return false;
}

// A position, which is clamped to the subject later.
[[gnu::always_inline]] inline Result<size_t> read_position(Value given, size_t fallback) {
  if (given.is_absent()) return fallback;
  return static_cast<size_t>(std::max<int64_t>(given.is_small() ? given.as_small() : EML_TRY(to_int64(given)), 0));
}

Ref run(Pattern* pattern, const Program& program, const Subject& subject, Goal goal) {
  Matcher matcher(program, subject.text, subject.stop);
  return EML_TRY(matcher.find(goal, subject.start, false)) ? make_match(pattern, subject, matcher) : none();
}

template <Goal Wanted>
Ref find(const Args& arguments) {
  constexpr std::string_view kNames[] = {"match", "fullmatch", "search"};
  auto* pattern = arguments[0].as<Pattern>();
  // A lexer tries many patterns at each place, and nearly all of them fail on the first character.
  if (Wanted == Goal::Prefix && arguments.count == 3 && arguments.names == nullptr && arguments[1].is<Str>() &&
      arguments[2].is_small() && pattern->settled != nullptr && pattern->takes == Pattern::Takes::Str) {
    const Text text(arguments[1].as<Str>());
    const auto start = static_cast<size_t>(arguments[2].as_small());
    if (start < text.length() && !may_match_at(*pattern->settled, text, start, text.length())) return none();
  }
  const auto [string, start, stop] = EML_TRY(
      parse_arguments(arguments.after_first(), {kNames[static_cast<size_t>(Wanted)], 1}, {"string", "pos", "endpos"}));
  Subject subject;
  EML_TRY(subject.open(pattern, string, start, stop));
  const Program& program = *EML_TRY(pattern->program());
  if (Wanted != Goal::Search && !may_match_at(program, subject.text, subject.start, subject.stop)) return none();
  return run(pattern, program, subject, Wanted);
}

Ref find_all(const Args& arguments) {
  const auto [string, start, stop] =
      EML_TRY(parse_arguments(arguments.after_first(), {"findall", 1}, {"string", "pos", "endpos"}));
  auto* pattern = arguments[0].as<Pattern>();
  Subject subject;
  EML_TRY(subject.open(pattern, string, start, stop));
  Matcher matcher(*EML_TRY(pattern->program()), subject.text, subject.stop);
  const Ref nothing = subject.slice(0, 0);
  Ref found = make_list();
  bool was_empty = false;
  for (size_t position = subject.start; EML_TRY(matcher.find(Goal::Search, position, was_empty));
       position = matcher.end()) {
    was_empty = matcher.start() == matcher.end();
    Ref item = pattern->groups <= 1 ? EML_TRY(subject.group(matcher.slots(), pattern->groups, nothing))
                                    : make_blank_tuple(pattern->groups);
    for (size_t i = 0; i < pattern->groups && pattern->groups > 1; ++i) {
      item.as<Tuple>()->items()[i] = EML_TRY(subject.group(matcher.slots(), i + 1, nothing)).take();
    }
    list_append(found.as<List>(), std::move(item));
    EML_TRY(poll());
  }
  return found;
}

Ref split(const Args& arguments) {
  const auto [string, limit] = EML_TRY(parse_arguments(arguments.after_first(), {"split", 1}, {"string", "maxsplit"}));
  const int64_t most = limit.is_absent() ? 0 : EML_TRY(to_int64(limit));
  auto* pattern = arguments[0].as<Pattern>();
  Subject subject;
  EML_TRY(subject.open(pattern, string));
  Matcher matcher(*EML_TRY(pattern->program()), subject.text, subject.stop);
  Ref parts = make_list();
  size_t position = 0;
  bool was_empty = false;
  for (int64_t count = 0; (most == 0 || count < most) && EML_TRY(matcher.find(Goal::Search, position, was_empty));
       ++count) {
    list_append(parts.as<List>(), subject.slice(position, matcher.start()));
    for (size_t i = 1; i <= pattern->groups; ++i)
      list_append(parts.as<List>(), EML_TRY(subject.group(matcher.slots(), i, Value::none())));
    was_empty = matcher.start() == matcher.end();
    position = matcher.end();
    EML_TRY(poll());
  }
  list_append(parts.as<List>(), subject.slice(position, subject.stop));
  return parts;
}

Ref pattern_repr(Value self) {
  constexpr std::string_view kFlagNames[] = {"IGNORECASE", "LOCALE",  "MULTILINE", "DOTALL",
                                             "UNICODE",    "VERBOSE", "DEBUG",     "ASCII"};
  const auto* pattern = self.as<Pattern>();
  auto flags = static_cast<unsigned>(pattern->options);
  if (pattern->takes == Pattern::Takes::Str && (flags & (kLocaleFlag | kAsciiFlag)) == 0) flags &= ~kUnicodeFlag;
  std::string shown;
  for (size_t i = 0; i < std::size(kFlagNames); ++i) {
    if ((flags & 2U << i) != 0) shown += join_pieces({shown.empty() ? ", re." : "|re.", kFlagNames[i]});
    flags &= ~(2U << i);
  }
  if (flags != 0) {
    char digits[9];
    std::snprintf(digits, sizeof(digits), "%x", flags);
    shown += join_pieces({shown.empty() ? ", 0x" : "|0x", digits});
  }
  return make_str(join_pieces({"re.compile(", EML_TRY(shortened_repr(pattern->source, 200)).as<Str>(), shown, ")"}));
}

Result<int64_t> hash_pattern(Value self) {
  const auto* pattern = self.as<Pattern>();
  const int64_t hash = EML_TRY(hash_of(pattern->source)) ^ pattern->options;
  return hash == -1 ? -2 : hash;
}

Ref compare_patterns(CompareOp op, Value self, Value other) {
  if (!is_equality(op) || type_of(other) != &pattern_type) return not_implemented();
  const auto* left = self.as<Pattern>();
  const auto* right = other.as<Pattern>();
  const bool is_equal =
      left == right || (left->options == right->options && left->takes == right->takes && left->code == right->code &&
                        EML_TRY(same_or_equal(left->source, right->source)));
  return make_bool(is_equal == (op == CompareOp::Equal));
}

constexpr MethodDef kMethods[] = {
    {"match", find<Goal::Prefix>},
    {"fullmatch", find<Goal::Whole>},
    {"search", find<Goal::Search>},
    {"sub", substitute},
    {"subn", substitute_and_count},
    {"findall", find_all},
    {"split", split},
    {"finditer", iterate_matches},
    {"scanner", make_scanner},
    kCopy,
    kDeepCopy,
    kClassGetItem,
};

Ref group_index(Value self) {
  const Ref& numbers = self.as<Pattern>()->group_numbers;
  return numbers ? make_mapping_proxy(numbers) : make_dict();
}

constexpr PropertyDef kProperties[] = {
    {"pattern", get_member_of<&Pattern::source>},
    {"flags", [](Value self) { return make_int(self.as<Pattern>()->options); }},
    {"groups", [](Value self) { return make_int(static_cast<int64_t>(self.as<Pattern>()->groups)); }},
    {"groupindex", group_index},
};

}  // namespace

Result<const Program*> Pattern::translate_now() {
  const char* locale = std::setlocale(LC_CTYPE, nullptr);
  for (const Translation& translation : translations) {
    if (translation.locale == locale) return translation.program.get();
  }
  translations.push_back({EML_TRY(translate(code, groups)), locale});
  if (!may_use_locale(this)) settled = translations.back().program.get();
  return translations.back().program.get();
}

Status Subject::open(const Pattern* pattern, Value given, Value start_argument, Value stop_argument) {
  start = EML_TRY(read_position(start_argument, 0));
  stop = EML_TRY(read_position(stop_argument, SIZE_MAX));
  if (given.is<Str>()) [[likely]] {
    text = Text(given.as<Str>());
    if (pattern->takes == Pattern::Takes::Bytes)
      return raise(type_error, {"cannot use a bytes pattern on a string-like object"});
  } else {
    if (!given.is<Bytes>()) {
      Result<Buffer> buffer = Buffer::read(given);
      if (!buffer.ok()) {
        if (!catch_exception(exception_type)) return Failure{};
        return raise(type_error, {"expected string or bytes-like object, got '", type_name(given), "'"});
      }
      buffer_ = std::move(*buffer);
    }
    text = given.is<Bytes>() ? Text(given) : Text(buffer_.bytes());
    if (pattern->takes == Pattern::Takes::Str)
      return raise(type_error, {"cannot use a string pattern on a bytes-like object"});
  }
  string = given;
  start = std::min(start, text.length());
  stop = std::min(stop, text.length());
  return Ok{};
}

Ref shortened_repr(Value value, size_t most) {
  const Ref shown = EML_TRY(repr_of(value));
  return str_substring(shown.as<Str>(), 0, std::min<size_t>(shown.as<Str>()->length, most));
}

constinit Type pattern_type{{
    .name = "re.Pattern",
    .methods = table_of<kMethods>,
    .properties = table_of<kProperties>,
    .dispose = dispose_as<Pattern>,
    .traverse = traverse_as<Pattern>,
    .repr = pattern_repr,
    .hash = hash_pattern,
    .compare = compare_patterns,
    .has_weak_references = true,
}};

}  // namespace eml::rt::regex
