#include "runtime/bytes/buffer.h"
#include "runtime/containers/containers.h"
#include "runtime/core/arguments.h"
#include "runtime/numbers/numbers.h"
#include "runtime/strings/ascii_words.h"
#include "runtime/strings/text_methods.h"
#include "runtime/strings/unicode.h"
#include "runtime/strings/units.h"

namespace eml::rt::text_method {
namespace {

[[gnu::always_inline]] inline bool is_space_at(const Text& text, size_t index) {
  const char32_t code = text[index];
  if (code > ' ' && code < 128) return false;
  return text.is_str() ? unicode::is_space(code) : is_ascii_space(code);
}

// Gathers the parts on the stack, so that a short list is allocated once and exactly.
class Parts {
 public:
  explicit Parts(const Text& text) : text_(text) {}
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;

  void add(size_t start, size_t stop) {
    if (waiting_ == kBatch) flush();
    spans_[waiting_][0] = start;
    spans_[waiting_++][1] = stop;
  }
  [[gnu::flatten]] Ref finish() {
    List* list = list_.as<List>();
    if (list->capacity == 0 && waiting_ != 0) {
      list->items = static_cast<Value*>(allocate_buffer(waiting_ * sizeof(Value)));
      list->capacity = static_cast<uint32_t>(waiting_);
    }
    flush();
    return std::move(list_);
  }

 private:
  static constexpr size_t kBatch = 32;

  void flush() {
    for (size_t i = 0; i < waiting_; ++i) list_append(list_.as<List>(), text_.slice(spans_[i][0], spans_[i][1]));
    waiting_ = 0;
  }

  const Text& text_;
  Ref list_ = make_list();
  size_t waiting_ = 0;
  size_t spans_[kBatch][2];
};

void split_ascii_at_spaces(Parts& parts, std::string_view text) {
  AsciiScanner spaces(text,
                      [](uint64_t word) { return bytes_between(word, '\t', '\r') | bytes_between(word, 0x1C, ' '); });
  for (size_t start = spaces.next(0, false); start < text.size();) {
    const size_t stop = spaces.next(start);
    parts.add(start, stop);
    start = spaces.next(stop, false);
  }
}

void split_ascii_at(Parts& parts, std::string_view text, char separator) {
  AsciiScanner separators(text, [separator](uint64_t word) { return bytes_equal(word, separator); });
  for (size_t start = 0; start <= text.size();) {
    const size_t stop = separators.next(start);
    parts.add(start, stop);
    start = stop + 1;
  }
}

void split_at_spaces(Parts& parts, const Text& text, uint64_t limit) {
  if (text.is_ascii() && limit >= text.length()) return split_ascii_at_spaces(parts, text.bytes());
  for (size_t i = 0;; --limit) {
    while (i < text.length() && is_space_at(text, i)) ++i;
    if (i == text.length()) return;
    if (limit == 0) return parts.add(i, text.length());
    const size_t start = i;
    while (i < text.length() && !is_space_at(text, i)) ++i;
    parts.add(start, i);
  }
}

void split_at_spaces_backward(Parts& parts, const Text& text, uint64_t limit) {
  for (size_t i = text.length();; --limit) {
    while (i > 0 && is_space_at(text, i - 1)) --i;
    if (i == 0) return;
    if (limit == 0) return parts.add(0, i);
    const size_t stop = i;
    while (i > 0 && !is_space_at(text, i - 1)) --i;
    parts.add(i, stop);
  }
}

void split_at(Parts& parts, const Text& text, const Text& separator, uint64_t limit) {
  if (text.is_ascii() && separator.is_ascii() && separator.length() == 1 && limit >= text.length()) {
    return split_ascii_at(parts, text.bytes(), separator.bytes()[0]);
  }
  size_t start = 0;
  for (; limit != 0; --limit) {
    const size_t found = text.find(separator, start, text.length());
    if (found == kNotFound) break;
    parts.add(start, found);
    start = found + separator.length();
  }
  parts.add(start, text.length());
}

void split_at_backward(Parts& parts, const Text& text, const Text& separator, uint64_t limit) {
  size_t stop = text.length();
  for (size_t found = 0; limit != 0 && (found = text.find_last(separator, 0, stop)) != kNotFound; --limit) {
    parts.add(found + separator.length(), stop);
    stop = found;
  }
  parts.add(0, stop);
}

// Passes over characters that are certainly not line breaks, though perhaps not all of them.
size_t skip_plain_text(const Text& text, size_t start) {
  if (text.is_wide()) return start;
  using Block = Lanes<uint8_t>;
  for (; start + Block::kCount <= text.length(); start += Block::kCount) {
    const Block::Vector codes = Block::load(text.units<uint8_t>() + start);
    if (const unsigned hits = Block::mask((codes < 0x1F) | (codes == 0x85))) return start + Block::first_lane(hits);
  }
  return start;
}

Ref split_from(const Args& arguments, std::string_view function, bool backward) {
  const auto [separator, limit_argument] =
      EML_TRY(parse_arguments(arguments.after_first(), {function}, {"sep", "maxsplit"}));
  // A negative limit becomes a huge one.
  const auto limit = static_cast<uint64_t>(limit_argument.is_absent() ? -1 : EML_TRY(to_int64(limit_argument)));
  const bool at_spaces = is_absent_or_none(separator);
  if (!at_spaces && arguments[0].is<Str>() && !separator.is<Str>()) {
    return raise(type_error, {"must be str or None, not ", type_name(separator)});
  }
  const Ref part = at_spaces ? Ref() : EML_TRY(read_part(arguments[0], separator));
  const Text text(arguments[0]);
  Parts parts(text);
  if (at_spaces) {
    backward ? split_at_spaces_backward(parts, text, limit) : split_at_spaces(parts, text, limit);
  } else {
    const Text mark(part.get());
    if (mark.length() == 0) return raise(value_error, {"empty separator"});
    backward ? split_at_backward(parts, text, mark, limit) : split_at(parts, text, mark, limit);
  }
  Ref list = parts.finish();
  if (backward) std::reverse(list.as<List>()->items, list.as<List>()->items + list.as<List>()->size);
  return list;
}

Ref partition_from(const Args& arguments, bool backward) {
  const Ref part = EML_TRY(read_part(arguments[0], arguments[1]));
  const Text text(arguments[0]);
  const Text separator(part.get());
  if (separator.length() == 0) return raise(value_error, {"empty separator"});
  const size_t length = text.length();
  const size_t found = backward ? text.find_last(separator, 0, length) : text.find(separator, 0, length);
  if (found == kNotFound) {
    const size_t cut = backward ? 0 : length;
    return make_tuple({text.slice(0, cut), text.slice(0, 0), text.slice(cut, length)});
  }
  const size_t after = found + separator.length();
  const Ref middle = text.flavor() == Flavor::ByteArray ? text.slice(found, after) : Ref(arguments[1]);
  return make_tuple({text.slice(0, found), middle, text.slice(after, length)});
}

template <class Test>
Ref strip_while(const Text& text, bool left, bool right, Test is_stripped) {
  size_t start = 0;
  size_t stop = text.length();
  while (left && start < stop && is_stripped(start)) ++start;
  while (right && start < stop && is_stripped(stop - 1)) --stop;
  return text.slice(start, stop);
}

Ref strip_ends(const Args& arguments, std::string_view function, bool left, bool right) {
  if (is_absent_or_none(arguments.optional(1))) {
    const Text text(arguments[0]);
    if (!text.is_ascii()) return strip_while(text, left, right, [&](size_t i) { return is_space_at(text, i); });
    return strip_while(text, left, right, [codes = text.units<uint8_t>()](size_t i) {
      return codes[i] == ' ' || (codes[i] < ' ' && unicode::is_space(codes[i]));
    });
  }
  if (arguments[0].is<Str>() && !arguments[1].is<Str>())
    return raise(type_error, {function, " arg must be None or str"});
  const Ref part = EML_TRY(read_part(arguments[0], arguments[1]));
  const Text text(arguments[0]);
  const Text unwanted(part.get());
  return strip_while(text, left, right, [&](size_t i) { return unwanted.has(text[i]); });
}

// A tuple of the items, in which any buffer of another type has become bytes.
Ref with_buffers_copied(Value sequence) {
  Ref items = make_tuple(items_of(sequence));
  for (size_t i = 0; i < items.as<Tuple>()->size; ++i) {
    Value& item = items.as<Tuple>()->items()[i];
    Ref copy = has_buffer(item) ? as_bytes_like(item) : Ref();
    if (!copy)
      return raise(type_error, {"sequence item ", i, ": expected a bytes-like object, ", type_name(item), " found"});
    replace(item, copy.take());
  }
  return items;
}

Ref join_bytes(Value self, Value sequence) {
  const std::span<const Value> items = items_of(sequence);
  const auto bytes_in = [](Value item) {
    return item.is<Bytes>() ? item.as<Bytes>()->bytes() : item.as<ByteArray>()->bytes();
  };
  const std::string_view separator = bytes_in(self);
  if (items.size() == 1 && self.is<Bytes>() && items[0].is_exactly<Bytes>()) return items[0];
  size_t length = items.empty() ? 0 : (items.size() - 1) * separator.size();
  for (const Value item : items) {
    if (!is_bytes_like(item)) return join_bytes(self, EML_TRY(with_buffers_copied(sequence)));
    length += bytes_in(item).size();
  }
  const Blank blank = make_blank(Text(self).flavor(), length, 0);
  uint8_t* out = blank.data;
  for (size_t i = 0; i < items.size(); ++i) {
    for (const std::string_view piece : {i != 0 ? separator : std::string_view(), bytes_in(items[i])}) {
      copy_bytes(out, piece.data(), piece.size());
      out += piece.size();
    }
  }
  return blank.object;
}

Ref join_strs(const Str* separator, std::span<const Value> items) {
  size_t length = items.empty() ? 0 : (items.size() - 1) * separator->length;
  unsigned any_flags = items.size() > 1 ? separator->flags : 0;
  unsigned all_flags = separator->flags;
  for (size_t i = 0; i < items.size(); ++i) {
    if (!items[i].is<Str>()) {
      return raise(type_error, {"sequence item ", i, ": expected str instance, ", type_name(items[i]), " found"});
    }
    length += items[i].as<Str>()->length;
    any_flags |= items[i].object()->flags;
    all_flags &= items[i].object()->flags;
  }
  if (items.size() <= 1 || separator->length == 0) return str_concat_all(items.data(), items.size());
  if (length == 1) return Text(separator).whole();
  if (length <= kShortText && (all_flags & Str::kAscii) != 0) {
    char joined[kShortText + kCopySlack];
    char* end = copy_with_slack(joined, items[0].as<Str>());
    for (const Value item : items.subspan(1)) end = copy_with_slack(copy_with_slack(end, separator), item.as<Str>());
    return make_ascii({joined, length});
  }
  Str* result = allocate_str(length, combined_width(any_flags, all_flags));
  copy_code_points(result, 0, items[0].as<Str>());
  size_t offset = items[0].as<Str>()->length;
  for (const Value item : items.subspan(1)) {
    copy_code_points(result, offset, separator);
    copy_code_points(result, offset + separator->length, item.as<Str>());
    offset += size_t{separator->length} + item.as<Str>()->length;
  }
  return Ref::adopt(result);
}

}  // namespace

Ref split(const Args& arguments) { return split_from(arguments, "split", false); }
Ref rsplit(const Args& arguments) { return split_from(arguments, "rsplit", true); }
Ref partition(const Args& arguments) { return partition_from(arguments, false); }
Ref rpartition(const Args& arguments) { return partition_from(arguments, true); }
Ref strip(const Args& arguments) { return strip_ends(arguments, "strip", true, true); }
Ref lstrip(const Args& arguments) { return strip_ends(arguments, "lstrip", true, false); }
Ref rstrip(const Args& arguments) { return strip_ends(arguments, "rstrip", false, true); }

Ref splitlines(const Args& arguments) {
  const auto [keep_argument] = EML_TRY(parse_arguments(arguments.after_first(), {"splitlines"}, {"keepends"}));
  const bool keeps_ends = EML_TRY(optional_flag(keep_argument));
  const Text text(arguments[0]);
  const auto ends_line = [&](char32_t code) {
    if (code >= ' ' && code < 128) return false;
    return text.is_str() ? unicode::is_line_break(code) : code == '\n' || code == '\r';
  };
  Parts parts(text);
  for (size_t start = 0, next = 0; start < text.length(); start = next) {
    size_t stop = skip_plain_text(text, start);
    while (stop < text.length() && !ends_line(text[stop])) stop = skip_plain_text(text, stop + 1);
    next = std::min(stop + 1, text.length());
    if (next < text.length() && text[stop] == '\r' && text[next] == '\n') ++next;
    parts.add(start, keeps_ends ? next : stop);
  }
  return parts.finish();
}

Ref join(const Args& arguments) {
  Ref items = arguments[1];
  if (!is_exact_sequence(items)) {
    if (!is_iterable(items)) return raise(type_error, {"can only join an iterable"});
    items = EML_TRY(list_from(items));
  }
  return arguments[0].is<Str>() ? join_strs(arguments[0].as<Str>(), items_of(items)) : join_bytes(arguments[0], items);
}

}  // namespace eml::rt::text_method
