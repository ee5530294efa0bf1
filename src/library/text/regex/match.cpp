#include "library/text/regex/pattern.h"
#include "runtime/containers/containers.h"
#include "runtime/object/object_model.h"

namespace eml::rt::regex {
namespace {

Failure raise_reversed_span() {
  return raise(*find_exception_type("SystemError"),
               {"The span of capturing group is wrong, please report a bug for the re module."});
}

const Pattern* pattern_of(const Match* match) { return match->pattern.as<Pattern>(); }

Result<size_t> find_group(const Match* match, Value group) {
  int64_t number = -1;
  if (has_index(group)) {
    number = EML_TRY(to_offset(group, nullptr));
  } else if (const Ref& numbers = pattern_of(match)->group_numbers) {
    const DictEntry* entry = EML_TRY(dict_find(numbers.as<Dict>(), group));
    if (entry != nullptr && entry->value.is_small()) number = entry->value.as_small();
  }
  if (static_cast<size_t>(number) > pattern_of(match)->groups) return raise(index_error, {"no such group"});
  return static_cast<size_t>(number);
}

// `group` is a number, a name, or absent for the whole match.
[[gnu::always_inline]] inline Result<size_t> group_number(const Match* match, Value group) {
  if (group.is_absent()) return size_t{0};
  if (group.is_small() && static_cast<size_t>(group.as_small()) <= pattern_of(match)->groups)
    return static_cast<size_t>(group.as_small());
  return find_group(match, group);
}

Ref text_of_group(Match* match, size_t number, Value fallback) {
  const int64_t* span = match->slots() + 2 * number;
  if (span[0] < 0) return fallback;
  if (match->string->is<Str>()) [[likely]]
    return Text(match->string.as<Str>()).slice(span[0], span[1]);
  Subject subject;  // a buffer may have changed since
  EML_TRY(subject.open(pattern_of(match), match->string));
  return subject.group(match->slots(), number, fallback);
}

Ref get_group(Value self, Value group) {
  return text_of_group(self.as<Match>(), EML_TRY(group_number(self.as<Match>(), group)), Value::none());
}

Ref group(const Args& arguments) {
  if (arguments.count <= 2) return get_group(arguments[0], arguments.optional(1));
  Ref texts = make_blank_tuple(arguments.count - 1);
  for (size_t i = 1; i < arguments.count; ++i)
    texts.as<Tuple>()->items()[i - 1] = EML_TRY(get_group(arguments[0], arguments[i])).take();
  return texts;
}

Result<Value> read_fallback(const Args& arguments, std::string_view function) {
  const auto [fallback] = EML_TRY(parse_arguments(arguments.after_first(), {function}, {"default"}));
  return fallback.is_absent() ? Value::none() : fallback;
}

Ref groups(const Args& arguments) {
  const Value fallback = EML_TRY(read_fallback(arguments, "groups"));
  auto* match = arguments[0].as<Match>();
  Ref texts = make_blank_tuple(pattern_of(match)->groups);
  for (size_t i = 0; i < pattern_of(match)->groups; ++i)
    texts.as<Tuple>()->items()[i] = EML_TRY(text_of_group(match, i + 1, fallback)).take();
  return texts;
}

Ref named_groups(const Args& arguments) {
  const Value fallback = EML_TRY(read_fallback(arguments, "groupdict"));
  auto* match = arguments[0].as<Match>();
  if (!pattern_of(match)->group_numbers) return make_dict();
  Ref texts = dict_copy(pattern_of(match)->group_numbers.as<Dict>());
  size_t position = 0;
  while (DictEntry* entry = texts.as<Dict>()->next_entry(position)) {
    const Ref text = EML_TRY(text_of_group(match, EML_TRY(group_number(match, entry->value)), fallback));
    dict_overwrite(texts.as<Dict>(), entry, text);
  }
  return texts;
}

Ref span_of(Match* match, size_t number) {
  return make_pair(Value::small(match->slots()[2 * number]), Value::small(match->slots()[2 * number + 1]));
}

template <size_t End>
Ref end_of_group(const Args& arguments) {
  auto* match = arguments[0].as<Match>();
  return Value::small(match->slots()[2 * EML_TRY(group_number(match, arguments.optional(1))) + End]);
}

Ref span(const Args& arguments) {
  return span_of(arguments[0].as<Match>(), EML_TRY(group_number(arguments[0].as<Match>(), arguments.optional(1))));
}

Ref all_spans(Value self) {
  auto* match = self.as<Match>();
  Ref spans = make_blank_tuple(pattern_of(match)->groups + 1);
  for (size_t i = 0; i <= pattern_of(match)->groups; ++i) spans.as<Tuple>()->items()[i] = span_of(match, i).take();
  return spans;
}

int64_t last_closed(Match* match) { return match->slots()[2 * pattern_of(match)->groups + 2]; }

Ref last_index(Value self) {
  const int64_t number = last_closed(self.as<Match>());
  return number >= 0 ? make_int(number) : none();
}

Ref last_name(Value self) {
  const auto number = static_cast<size_t>(last_closed(self.as<Match>()));
  const Ref& names = pattern_of(self.as<Match>())->group_names;
  return names && number < names.as<Tuple>()->size ? names.as<Tuple>()->items()[number] : Value::none();
}

Ref match_repr(Value self) {
  const Ref shown = EML_TRY(shortened_repr(EML_TRY(get_group(self, Value::absent())), 50));
  const int64_t* whole = self.as<Match>()->slots();
  return make_str(
      join_pieces({"<re.Match object; span=(", whole[0], ", ", whole[1], "), match=", shown.as<Str>(), ">"}));
}

constexpr MethodDef kMethods[] = {
    {"group", group, Convention::Positional, 0, kAnyNumber},
    {"start", end_of_group<0>, Convention::Positional, 0, 1},
    {"end", end_of_group<1>, Convention::Positional, 0, 1},
    {"span", span, Convention::Positional, 0, 1},
    {"groups", groups},
    {"groupdict", named_groups},
    {"expand", expand_match},
    kCopy,
    kDeepCopy,
    kClassGetItem,
};

constexpr PropertyDef kProperties[] = {
    {"string", get_member_of<&Match::string>},
    {"re", get_member_of<&Match::pattern>},
    {"pos", [](Value self) { return make_int(static_cast<int64_t>(self.as<Match>()->start)); }},
    {"endpos", [](Value self) { return make_int(static_cast<int64_t>(self.as<Match>()->stop)); }},
    {"lastindex", last_index},
    {"lastgroup", last_name},
    {"regs", all_spans},
};

}  // namespace

Ref Subject::group(const int64_t* slots, size_t number, Value fallback) const {
  const int64_t* span = slots + 2 * number;
  if (span[0] < 0 || span[1] < 0) return fallback;
  if (span[0] > span[1]) return raise_reversed_span();
  return slice(std::min<size_t>(span[0], text.length()), std::min<size_t>(span[1], text.length()));
}

Ref make_match(Pattern* pattern, const Subject& subject, const Matcher& matcher) {
  const size_t last = 2 * pattern->groups + 2;
  auto* match = allocate<Match>(match_type, (last + 1) * sizeof(int64_t));
  Ref result = Ref::adopt(match);
  match->pattern = pattern;
  match->string = subject.string;
  match->start = subject.start;
  match->stop = subject.stop;
  const int64_t* found = matcher.slots();
  int64_t* slots = match->slots();
  for (size_t i = 0; i < last; i += 2) {
    const int64_t unmatched = (found[i] | found[i + 1]) >> 63;
    slots[i] = found[i] | unmatched;
    slots[i + 1] = found[i + 1] | unmatched;
    if (slots[i] > slots[i + 1]) [[unlikely]]
      return raise_reversed_span();
  }
  slots[last] = found[last];
  return result;
}

constinit Type match_type{{
    .name = "re.Match",
    .methods = table_of<kMethods>,
    .properties = table_of<kProperties>,
    .dispose = dispose_as<Match>,
    .traverse = traverse_as<Match>,
    .repr = match_repr,
    .get_item = get_group,
}};

}  // namespace eml::rt::regex
