#include "library/io/newlines.h"

#include "library/io/stream.h"
#include "library/system/system_call.h"

namespace eml::rt {
namespace {

// By Newline, from Any on.
constexpr std::string_view kSpellings[] = {"", "\n", "\r", "\r\n"};

constexpr uint8_t kSawReturn = 1;
constexpr uint8_t kSawLineFeed = 2;
constexpr uint8_t kSawBoth = 4;

std::string_view spelling_of(Newline newline) { return kSpellings[static_cast<size_t>(newline) - 1]; }

size_t after(size_t index) { return index == kNotFound ? kNotFound : index + 1; }

// Looks a block at a time, or else text with only one kind of ending would be searched to its end for each line.
size_t find_any_line_end(const Text& text, size_t start, size_t stop) {
  constexpr size_t kBlock = 256;
  for (; start < stop; start += kBlock) {
    const size_t end = std::min(stop, start + kBlock);
    const size_t line_feed = text.find('\n', start, end);
    const size_t first_return = text.find('\r', start, std::min(line_feed, end));
    if (first_return != kNotFound)
      return first_return + (first_return + 1 < stop && text[first_return + 1] == '\n' ? 2 : 1);
    if (line_feed != kNotFound) return line_feed + 1;
  }
  return kNotFound;
}

struct NewlineDecoder : Object {
  Ref decoder;  // None if it is given text, and empty before __init__
  NewlineFilter filter;

  void traverse(Visitor visitor) { visitor(decoder); }
};

Result<NewlineDecoder*> ready_decoder(Value self) {
  if (self.as<NewlineDecoder>()->decoder) return self.as<NewlineDecoder>();
  return raise(value_error, {"IncrementalNewlineDecoder.__init__() not called"});
}

Status initialize_decoder(Value self, const Args& arguments) {
  const auto [decoder, translates, errors] =
      EML_TRY(parse_arguments(arguments, {"IncrementalNewlineDecoder", 2}, {"decoder", "translate", "errors"}));
  self.as<NewlineDecoder>()->filter = {.translates = EML_TRY(is_truthy(translates))};
  self.as<NewlineDecoder>()->decoder = decoder;
  return Ok{};
}

Ref decode(const Args& arguments) {
  const auto [input, final_flag] = EML_TRY(parse_arguments(arguments.after_first(), {"decode", 1}, {"input", "final"}));
  const bool is_final = EML_TRY(optional_flag(final_flag));
  NewlineDecoder* self = EML_TRY(ready_decoder(arguments[0]));
  const Ref decoder = self->decoder;
  Ref text =
      decoder->is_none() ? Ref(input) : call_method(decoder, EML_NAME("decode"), {input, Value::boolean(is_final)});
  return self->filter.pass(EML_TRY(check_decoded(std::move(text))), is_final);
}

Ref get_state(const Args& arguments) {
  const NewlineDecoder* self = EML_TRY(ready_decoder(arguments[0]));
  const Ref decoder = self->decoder;
  const DecoderState inner = decoder->is_none()
                                 ? DecoderState{make_bytes({})}
                                 : EML_TRY(to_decoder_state(EML_TRY(call_method(decoder, EML_NAME("getstate"), {}))));
  return make_tuple({inner.undecoded, make_unsigned(inner.flags << 1 | (self->filter.holds_return ? 1 : 0))});
}

Ref set_state(const Args& arguments) {
  NewlineDecoder* self = EML_TRY(ready_decoder(arguments[0]));
  if (!arguments[1].is<Tuple>()) return raise(type_error, {"state argument must be a tuple"});
  const DecoderState given = EML_TRY(to_decoder_state(arguments[1]));
  self->filter.holds_return = (given.flags & 1) != 0;
  if (self->decoder->is_none()) return none();
  return call_method(Ref(self->decoder), EML_NAME("setstate"),
                     {make_tuple({given.undecoded, make_unsigned(given.flags >> 1)})});
}

Ref reset(const Args& arguments) {
  NewlineDecoder* self = EML_TRY(ready_decoder(arguments[0]));
  self->filter = {.translates = self->filter.translates};
  return self->decoder->is_none() ? none() : call_method(Ref(self->decoder), EML_NAME("reset"), {});
}

Ref seen_by(Value self) { return EML_TRY(ready_decoder(self))->filter.seen_endings(); }

constexpr MethodDef kMethods[] = {
    {"decode", decode},
    {"getstate", get_state, Convention::NoArguments},
    of_one("setstate", set_state),
    {"reset", reset, Convention::NoArguments},
};
constexpr PropertyDef kProperties[] = {{"newlines", seen_by}};

}  // namespace

std::optional<Newline> find_newline(Value argument) {
  if (is_absent_or_none(argument)) return Newline::Translated;
  for (const Newline newline : {Newline::Any, Newline::LineFeed, Newline::Return, Newline::ReturnLineFeed}) {
    if (argument.as<Str>()->is_ascii() && argument.as<Str>()->bytes() == spelling_of(newline)) return newline;
  }
  return std::nullopt;
}

Ref newline_argument(Newline newline) {
  return newline == Newline::Translated ? none() : make_ascii(spelling_of(newline));
}

size_t find_line_end(const Text& text, size_t start, size_t stop, Newline newline) {
  if (newline == Newline::Any) return find_any_line_end(text, start, stop);
  if (newline != Newline::ReturnLineFeed)
    return after(text.find(newline == Newline::Return ? '\r' : '\n', start, stop));
  for (size_t next = start;;) {
    next = after(text.find('\n', next, stop));
    if (next == kNotFound || (next - start >= 2 && text[next - 2] == '\r')) return next;
  }
}

Ref with_line_endings(Ref text, Newline newline) {
  if (newline < Newline::Return || !Text(text.get()).has('\n')) return text;
  return call_method(exact_str(text.as<Str>()), EML_NAME("replace"),
                     {narrow_character('\n'), newline_argument(newline)});
}

Ref NewlineFilter::pass(Ref given, bool is_final) {
  if (holds_return && (is_final || given.as<Str>()->length != 0)) {
    given = str_concat(narrow_character('\r'), given.as<Str>());
    holds_return = false;
  }
  const Text text(given.get());
  size_t stop = text.length();
  if (!is_final && stop != 0 && text[stop - 1] == '\r') {
    holds_return = true;
    --stop;
  }
  StrBuilder out;
  size_t start = 0;
  for (;;) {
    const size_t found = text.find('\r', start, stop);
    const size_t end = std::min(found, stop);
    if ((seen & kSawLineFeed) == 0 && text.find('\n', start, end) != kNotFound) seen |= kSawLineFeed;
    if (found == kNotFound) break;
    const bool is_pair = found + 1 < stop && text[found + 1] == '\n';
    seen |= is_pair ? kSawBoth : kSawReturn;
    if (translates) {
      text.append_to(out, start, found);
      out.append('\n');
    }
    start = found + (is_pair ? 2 : 1);
  }
  if (!translates || start == 0) return text.slice(0, stop);
  text.append_to(out, start, stop);
  return out.finish();
}

Ref NewlineFilter::seen_endings() const {
  const Ref endings = make_list();
  for (const auto& [bit, ending] : {std::pair{kSawReturn, "\r"}, {kSawLineFeed, "\n"}, {kSawBoth, "\r\n"}}) {
    if ((seen & bit) != 0) list_append(endings.as<List>(), make_ascii(ending));
  }
  const std::span<const Value> items = endings.as<List>()->span();
  if (items.size() > 1) return make_tuple(items);
  return items.empty() ? none() : Ref(items[0]);
}

Result<DecoderState> to_decoder_state(Value pair) {
  if (!pair.is<Tuple>() || pair.as<Tuple>()->size != 2) return raise(type_error, {"illegal decoder state"});
  return DecoderState{pair.as<Tuple>()->items()[0], EML_TRY(to_bit_mask(pair.as<Tuple>()->items()[1]))};
}

Ref check_decoded(Ref text) {
  if (!text || text->is<Str>()) return text;
  return raise(type_error, {"decoder should return a string result, not '", type_name(text), "'"});
}

constinit Type newline_decoder_type{{
    .name = "_io.IncrementalNewlineDecoder",
    .subclassable = true,
    .methods = table_of<kMethods>,
    .properties = table_of<kProperties>,
    .dispose = dispose_as<NewlineDecoder>,
    .traverse = traverse_as<NewlineDecoder>,
    .construct = construct_empty<NewlineDecoder, &newline_decoder_type>,
    .initialize = initialize_decoder,
}};

}  // namespace eml::rt
