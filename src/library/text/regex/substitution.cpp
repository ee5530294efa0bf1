// sub(), and the templates that it and Match.expand fill in.
#include "library/text/regex/pattern.h"

namespace eml::rt::regex {
namespace {

struct Template : Object {
  Ref items;  // a Tuple: a literal, then any number of times a group's number and a literal

  void traverse(Visitor visitor) { visitor(items); }
};

constinit Type template_type{
    {.name = "_sre.SRE_Template", .dispose = dispose_as<Template>, .traverse = traverse_as<Template>}};

// Joins pieces of the subject and other values. Like join(), it complains of a wrong one only at the end.
class Joiner {
 public:
  explicit Joiner(const Subject& subject) : subject_(subject) {}

  void add_part(size_t start, size_t stop) {
    subject_.text.append_to(out_, start, stop);
    count_ += start != stop ? 1 : 0;
  }

  void add(Value item) {
    if (subject_.text.is_str() && item.is<Str>()) {
      out_.append(item.as<Str>());
    } else if (subject_.text.is_str() || !add_buffer(item)) {
      if (complaint_.empty()) {
        complaint_ = join_pieces({"sequence item ", count_, ": expected ",
                                  subject_.text.is_str() ? "str instance" : "a bytes-like object", ", ",
                                  type_name(item), " found"});
      }
    }
    ++count_;
  }

  Status add_filled(const Template* filled, const int64_t* slots, size_t groups) {
    const std::span<const Value> items = filled->items.as<Tuple>()->span();
    const auto length = static_cast<int64_t>(subject_.text.length());
    for (size_t i = 0; i < items.size(); ++i) {
      if (i % 2 == 0) {
        if (!items[i].is_none()) add(items[i]);
        continue;
      }
      if (static_cast<size_t>(items[i].as_small()) > groups) return raise(index_error, {"no such group"});
      const int64_t* span = slots + 2 * items[i].as_small();
      if (span[0] >= 0 && span[0] <= span[1]) add_part(std::min(span[0], length), std::min(span[1], length));
    }
    return Ok{};
  }

  Ref finish() { return complaint_.empty() ? subject_.text.finish(out_) : raise(type_error, {complaint_}); }

 private:
  bool add_buffer(Value item) {
    Result<Buffer> buffer = Buffer::read(item);
    if (!buffer.ok()) take_exception();
    if (buffer.ok()) out_.append_latin1((*buffer).bytes());
    return buffer.ok();
  }

  const Subject& subject_;
  StrBuilder out_;
  size_t count_ = 0;
  std::string complaint_;
};

Ref template_for(Pattern* pattern, Value replacement) {
  const bool is_constant = replacement.is_exactly<Str>() || replacement.is_exactly<Bytes>();
  if (is_constant && pattern->last_replacement.get() == replacement) return pattern->last_template;
  const Ref compile = EML_TRY(import_attribute("re", "_compile_template"));
  Ref made = call(compile, {pattern, replacement});
  // Its cache needs a hash, which a bytearray lacks.
  if (!made && !is_constant && (replacement.is<Str>() || has_buffer(replacement)) && catch_exception(type_error)) {
    made = call(compile, {pattern, replacement.is<Str>() ? exact_str(replacement.as<Str>())
                                                         : make_bytes(EML_TRY(Buffer::read(replacement)).bytes())});
  }
  if (!made) return made;
  if (type_of(made) != &template_type) {
    return raise(runtime_error, {"the result of compiling a replacement string is ", type_name(made)});
  }
  if (is_constant) {
    pattern->last_template = made;
    pattern->last_replacement = replacement;
  }
  return made;
}

bool is_literal(Value replacement) {
  if (replacement.is<Str>()) return !Text(replacement).has('\\');
  Result<Buffer> buffer = Buffer::read(replacement);
  if (!buffer.ok()) take_exception();
  return buffer.ok() && !Text((*buffer).bytes()).has('\\');
}

Ref replace_matches(const Args& arguments, std::string_view function, int64_t& count) {
  const auto [replacement, string, limit] =
      EML_TRY(parse_arguments(arguments.after_first(), {function, 2}, {"repl", "string", "count"}));
  const int64_t most = limit.is_absent() ? 0 : EML_TRY(to_int64(limit));
  auto* pattern = arguments[0].as<Pattern>();
  const bool is_function = type_of(replacement)->spec.call != nullptr;
  const Ref filled = is_function || is_literal(replacement) ? Ref() : EML_TRY(template_for(pattern, replacement));
  Subject subject;
  EML_TRY(subject.open(pattern, string));
  Matcher matcher(*EML_TRY(pattern->program()), subject.text, subject.stop);
  Joiner out(subject);
  size_t position = 0;
  for (bool was_empty = false;
       (most == 0 || count < most) && EML_TRY(matcher.find(Matcher::Goal::Search, position, was_empty)); ++count) {
    out.add_part(position, matcher.start());
    if (is_function) {
      const Ref answer = EML_TRY(call(replacement, {EML_TRY(make_match(pattern, subject, matcher))}));
      if (!answer->is_none()) out.add(answer);
    } else if (filled) {
      EML_TRY(out.add_filled(filled.as<Template>(), matcher.slots(), pattern->groups));
    } else {
      out.add(replacement);
    }
    was_empty = matcher.start() == matcher.end();
    position = matcher.end();
    EML_TRY(poll());
  }
  if (count == 0) return subject.slice(0, subject.stop);
  out.add_part(position, subject.stop);
  return out.finish();
}

}  // namespace

Ref substitute(const Args& arguments) {
  int64_t count = 0;
  return replace_matches(arguments, "sub", count);
}

Ref substitute_and_count(const Args& arguments) {
  int64_t count = 0;
  const Ref result = EML_TRY(replace_matches(arguments, "subn", count));
  return make_tuple({result, make_int(count)});
}

Ref expand_match(const Args& arguments) {
  const auto [replacement] = EML_TRY(parse_arguments(arguments.after_first(), {"expand", 1}, {"template"}));
  auto* match = arguments[0].as<Match>();
  auto* pattern = match->pattern.as<Pattern>();
  const Ref filled = EML_TRY(template_for(pattern, replacement));
  const Tuple* items = filled.as<Template>()->items.as<Tuple>();
  if (items->size == 1) return items->items()[0];
  Subject subject;
  EML_TRY(subject.open(pattern, match->string));
  Joiner out(subject);
  EML_TRY(out.add_filled(filled.as<Template>(), match->slots(), pattern->groups));
  return out.finish();
}

Ref make_template(const Args& arguments) {
  if (!arguments[1].is<List>()) return raise_bad_argument("template", "argument 2", "list", arguments[1]);
  Ref items = make_tuple(arguments[1].as<List>()->span());
  const size_t size = items.as<Tuple>()->size;
  if (size % 2 == 0) return raise(type_error, {"invalid template"});
  for (size_t i = 1; i < size; ++i) {
    Value& item = items.as<Tuple>()->items()[i];
    if (i % 2 == 0) {
      if ((item.is<Str>() || item.is<Bytes>()) && Text(item).length() == 0) replace(item, Value::none());
      continue;
    }
    if (!is_int(item)) return raise(type_error, {"an integer is required"});
    const int64_t number = EML_TRY(to_int64(item));
    if (number < 0) return raise(type_error, {"invalid template"});
    replace(item, Value::small(std::min(number, Value::kMaxInt)));
  }
  auto* made = allocate<Template>(template_type);
  made->items = std::move(items);
  return Ref::adopt(made);
}

}  // namespace eml::rt::regex
