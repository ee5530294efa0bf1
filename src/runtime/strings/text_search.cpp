#include "runtime/bytes/buffer.h"
#include "runtime/bytes/bytes.h"
#include "runtime/core/arguments.h"
#include "runtime/numbers/big_int.h"
#include "runtime/strings/text_methods.h"
#include "runtime/strings/units.h"

namespace eml::rt::text_method {
namespace {

// The optional `start` and `end` arguments.
struct Bounds {
  int64_t start = 0;
  int64_t stop = INT64_MAX;

  // False if nothing can lie between them, not even an empty string.
  bool clamp(const Text& text) {
    const auto length = static_cast<int64_t>(text.length());
    stop = stop < 0 ? std::max<int64_t>(stop + length, 0) : std::min(stop, length);
    if (start < 0) start = std::max<int64_t>(start + length, 0);
    return start <= stop;
  }
};

Result<int64_t> read_bound(Value value, int64_t fallback) {
  if (value.is_small()) return value.as_small();
  if (is_absent_or_none(value)) return fallback;
  if (has_index(value)) return to_offset(value, nullptr);
  return raise(type_error, {"slice indices must be integers or None or have an __index__ method"});
}

Result<Bounds> read_bounds(const Args& arguments) {
  if (arguments.count <= 2) return Bounds{};
  const int64_t start = EML_TRY(read_bound(arguments[2], 0));
  return Bounds{start, EML_TRY(read_bound(arguments.optional(3), INT64_MAX))};
}

// What find() and its kin look for. Bytes may also be searched for an int.
Ref read_needle(Value self, Value needle) {
  if (self.is<Str>()) return needle;
  if (has_buffer(needle)) return as_bytes_like(needle);
  if (!has_index(needle)) {
    return raise(type_error, {"argument should be integer or bytes-like object, not '", type_name(needle), "'"});
  }
  const char byte = EML_TRY(to_byte(needle));
  return make_bytes({&byte, 1});
}

size_t count_parts(const Text& text, const Text& part, size_t start, size_t stop, size_t most = SIZE_MAX) {
  if (part.length() == 0) return std::min(stop - start + 1, most);
  if (part.length() == 1 && most >= stop - start) {
    return visit_units(&text, [&, code = part[0]]<class Unit>(const Unit* units) {
      const auto wanted = static_cast<Unit>(code);
      return wanted == code ? count_units(units + start, stop - start, [=](Unit unit) { return unit == wanted; }) : 0;
    });
  }
  size_t found = 0;
  for (; found < most && (start = text.find(part, start, stop)) != kNotFound; start += part.length()) ++found;
  return found;
}

enum class Search : uint8_t { First, Last, Count };

Result<int64_t> search(const Args& arguments, std::string_view function, Search kind) {
  if (arguments[0].is<Str>()) EML_TRY(read_part(arguments[0], arguments[1], function, "argument 1"));
  Bounds bounds = EML_TRY(read_bounds(arguments));
  const Ref needle = EML_TRY(read_needle(arguments[0], arguments[1]));
  const Text text(arguments[0]);
  const Text part(needle.get());
  if (!bounds.clamp(text)) return kind == Search::Count ? 0 : -1;
  if (kind == Search::Count) return static_cast<int64_t>(count_parts(text, part, bounds.start, bounds.stop));
  return static_cast<int64_t>(kind == Search::First ? text.find(part, bounds.start, bounds.stop)
                                                    : text.find_last(part, bounds.start, bounds.stop));
}

Ref search_or_raise(const Args& arguments, std::string_view function, Search kind) {
  const int64_t position = EML_TRY(search(arguments, function, kind));
  if (position >= 0) return make_int(position);
  return raise(value_error, {arguments[0].is<Str>() ? "substring" : "subsection", " not found"});
}

bool has_affix(const Text& text, const Text& affix, Bounds bounds, bool at_end) {
  if (!bounds.clamp(text) || static_cast<size_t>(bounds.stop - bounds.start) < affix.length()) return false;
  return text.matches_at(affix, at_end ? bounds.stop - affix.length() : bounds.start);
}

Ref test_affix(const Args& arguments, std::string_view function, bool at_end) {
  const Bounds bounds = EML_TRY(read_bounds(arguments));
  const bool is_str = arguments[0].is<Str>();
  const Value affix = arguments[1];
  if (is_str && affix.is<Str>())
    return make_bool(has_affix(Text(arguments[0].as<Str>()), Text(affix.as<Str>()), bounds, at_end));
  if (!affix.is<Tuple>() && (is_str || !has_buffer(affix))) {
    const std::string_view family = is_str ? "str" : "bytes";
    return raise(type_error,
                 {function, " first arg must be ", family, " or a tuple of ", family, ", not ", type_name(affix)});
  }
  for (const Value choice : affix.is<Tuple>() ? affix.as<Tuple>()->span() : std::span(&affix, 1)) {
    if (is_str && !choice.is<Str>()) {
      return raise(type_error, {"tuple for ", function, " must only contain str, not ", type_name(choice)});
    }
    const Ref part = EML_TRY(read_part(arguments[0], choice));
    if (has_affix(Text(arguments[0]), Text(part.get()), bounds, at_end)) return make_bool(true);
  }
  return make_bool(false);
}

Ref remove_affix(const Args& arguments, std::string_view function, bool at_end) {
  const Ref part = EML_TRY(read_part(arguments[0], arguments[1], function, "argument"));
  const Text text(arguments[0]);
  const Text affix(part.get());
  const size_t removed = has_affix(text, affix, {}, at_end) ? affix.length() : 0;
  return at_end ? text.slice(0, text.length() - removed) : text.slice(removed, text.length());
}

// Whether a text that has lost some of `lost` and gained `gained` is known to need the greater of their two widths.
bool keeps_width(const Text& text, const Text& lost, const Text& gained) {
  const auto rank = [](const Text& part) { return part.is_ascii() ? 0 : 1 + Str::shift_for(part.width()); };
  return !text.is_str() || rank(lost) < rank(text) || rank(gained) >= rank(text);
}

Ref replace_each_unit(const Text& text, char32_t before, char32_t after, uint8_t width) {
  const Blank blank = make_blank(text.flavor(), text.length(), width);
  visit_units(&text, [&]<class Unit>(const Unit* units) {
    const auto from = static_cast<Unit>(before);
    const auto to = static_cast<Unit>(after);
    transform_units(reinterpret_cast<Unit*>(blank.data), units, text.length(),
                    [=](Unit unit) { return unit == from ? to : unit; });
  });
  return blank.object;
}

// Calls `copy(source, start, stop)` for each piece of the result. `found` is the first place of `before`.
template <class Copy>
void splice(const Text& text, const Text& before, const Text& after, size_t found, size_t left, Copy copy) {
  size_t copied = 0;
  while (found != kNotFound) {
    copy(text, copied, found);
    copy(after, 0, after.length());
    copied = found + before.length();
    const size_t next = before.length() == 0 ? found + 1 : copied;
    found = --left != 0 && next <= text.length() ? text.find(before, next, text.length()) : kNotFound;
  }
  copy(text, copied, text.length());
}

}  // namespace

Ref as_bytes_like(Value value) {
  return is_bytes_like(value) ? Ref(value) : make_bytes(EML_TRY(Buffer::read(value)).bytes());
}

Ref read_other_part(Value self, Value part, std::string_view function, std::string_view argument) {
  if (!self.is<Str>()) return as_bytes_like(part);
  if (function.empty()) return raise(type_error, {"must be str, not ", type_name(part)});
  return raise_bad_argument(function, argument, "str", part);
}

Ref count(const Args& arguments) { return make_int(EML_TRY(search(arguments, "count", Search::Count))); }
Ref find(const Args& arguments) { return make_int(EML_TRY(search(arguments, "find", Search::First))); }
Ref rfind(const Args& arguments) { return make_int(EML_TRY(search(arguments, "rfind", Search::Last))); }
Ref index(const Args& arguments) { return search_or_raise(arguments, "index", Search::First); }
Ref rindex(const Args& arguments) { return search_or_raise(arguments, "rindex", Search::Last); }
Ref startswith(const Args& arguments) { return test_affix(arguments, "startswith", false); }
Ref endswith(const Args& arguments) { return test_affix(arguments, "endswith", true); }
Ref removeprefix(const Args& arguments) { return remove_affix(arguments, "removeprefix", false); }
Ref removesuffix(const Args& arguments) { return remove_affix(arguments, "removesuffix", true); }

Ref replace_all(const Args& arguments, Value old_part, Value new_part, Value limit) {
  const Ref lost = EML_TRY(read_part(arguments[0], old_part, "replace", "argument 1"));
  const Ref gained = EML_TRY(read_part(arguments[0], new_part, "replace", "argument 2"));
  // A negative limit becomes a huge one.
  const auto most = static_cast<uint64_t>(limit.is_absent() ? -1 : EML_TRY(to_int64(limit)));
  const Text text(arguments[0]);
  const Text before(lost.get());
  const Text after(gained.get());
  const size_t found = text.find(before, 0, text.length());
  if (found == kNotFound || most == 0 || lost.get() == gained.get()) return text.whole();
  const unsigned shift = Str::shift_for(text.width());
  const uint8_t width = combined_width(text.width() | after.width(), text.width() & after.width());
  const bool is_direct = keeps_width(text, before, after) && Str::shift_for(width) == shift;
  if (is_direct && text.length() > 1 && before.length() == 1 && after.length() == 1 && most >= text.length()) {
    return replace_each_unit(text, before[0], after[0], width);
  }
  // For a long text, counting first is cheaper than growing and copying the result.
  if (is_direct && text.length() > kShortText && (after.length() == 0 || Str::shift_for(after.width()) == shift)) {
    const size_t count = count_parts(text, before, found, text.length(), most);
    const size_t length = text.length() - count * before.length() + count * after.length();
    if (length > 1) {
      const Blank blank = make_blank(text.flavor(), length, width);
      splice(text, before, after, found, count,
             [shift, out = blank.data](const Text& source, size_t start, size_t stop) mutable {
               copy_bytes(out, source.units<uint8_t>() + (start << shift), (stop - start) << shift);
               out += (stop - start) << shift;
             });
      return blank.object;
    }
  }
  StrBuilder out;
  splice(text, before, after, found, most,
         [&](const Text& source, size_t start, size_t stop) { source.append_to(out, start, stop); });
  return text.finish(out);
}

}  // namespace eml::rt::text_method
