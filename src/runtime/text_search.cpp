#include "runtime/arguments.h"
#include "runtime/big_int.h"
#include "runtime/bytes.h"
#include "runtime/text_methods.h"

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
  if (self.is<Str>() || is_bytes_like(needle)) return needle;
  if (!has_index(needle)) {
    return raise(type_error, {"argument should be integer or bytes-like object, not '", type_name(needle), "'"});
  }
  const char byte = EML_TRY(to_byte(needle));
  return make_bytes({&byte, 1});
}

size_t count_byte(std::string_view bytes, char wanted) {
  // The compiler turns a loop of fixed length into vector instructions.
  constexpr size_t kBlock = 32;
  size_t total = 0;
  for (; bytes.size() >= kBlock; bytes.remove_prefix(kBlock)) {
    uint8_t in_block = 0;
    for (size_t i = 0; i < kBlock; ++i) in_block += bytes[i] == wanted ? 1 : 0;
    total += in_block;
  }
  return total + std::count(bytes.begin(), bytes.end(), wanted);
}

size_t count_parts(const Text& text, const Text& part, size_t start, size_t stop) {
  if (part.length() == 0) return stop - start + 1;
  if (part.bytes().size() == 1 && !text.is_wide()) {
    return count_byte(text.bytes().substr(start, stop - start), part.bytes()[0]);
  }
  size_t found = 0;
  for (; (start = text.find(part, start, stop)) != kNotFound; start += part.length()) ++found;
  return found;
}

enum class Search : uint8_t { First, Last, Count };

Result<int64_t> search(const Args& arguments, std::string_view function, Search kind) {
  if (arguments[0].is<Str>()) EML_TRY(check_part(arguments[0], arguments[1], function, "argument 1"));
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
  const Text text(arguments[0]);
  const Value affix = arguments[1];
  if (text.is_str() ? affix.is<Str>() : is_bytes_like(affix)) {
    return make_bool(has_affix(text, Text(affix), bounds, at_end));
  }
  if (!affix.is<Tuple>()) {
    const std::string_view family = text.is_str() ? "str" : "bytes";
    return raise(type_error,
                 {function, " first arg must be ", family, " or a tuple of ", family, ", not ", type_name(affix)});
  }
  for (const Value choice : affix.as<Tuple>()->span()) {
    if (text.is_str() && !choice.is<Str>()) {
      return raise(type_error, {"tuple for ", function, " must only contain str, not ", type_name(choice)});
    }
    if (!text.is_str()) EML_TRY(bytes_of(choice));
    if (has_affix(text, Text(choice), bounds, at_end)) return make_bool(true);
  }
  return make_bool(false);
}

Ref remove_affix(const Args& arguments, std::string_view function, bool at_end) {
  EML_TRY(check_part(arguments[0], arguments[1], function, "argument"));
  const Text text(arguments[0]);
  const Text affix(arguments[1]);
  const size_t removed = has_affix(text, affix, {}, at_end) ? affix.length() : 0;
  return at_end ? text.slice(0, text.length() - removed) : text.slice(removed, text.length());
}

}  // namespace

Status check_other_part(Value self, Value part, std::string_view function, std::string_view argument) {
  if (!self.is<Str>()) {
    EML_TRY(bytes_of(part));
  } else if (!part.is<Str>()) {
    if (function.empty()) return raise(type_error, {"must be str, not ", type_name(part)});
    return raise_bad_argument(function, argument, "str", part);
  }
  return Ok{};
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
  EML_TRY(check_part(arguments[0], old_part, "replace", "argument 1"));
  EML_TRY(check_part(arguments[0], new_part, "replace", "argument 2"));
  // A negative limit becomes a huge one.
  auto left = static_cast<uint64_t>(limit.is_absent() ? -1 : EML_TRY(to_int64(limit)));
  const Text text(arguments[0]);
  const Text before(old_part);
  const Text after(new_part);
  size_t found = text.find(before, 0, text.length());
  if (found == kNotFound || left == 0) return text.whole();
  if (text.is_ascii() && after.is_ascii() && text.length() > 1 && before.length() == 1 && after.length() == 1 &&
      left >= text.length()) {
    Str* result = allocate_str(text.length(), Str::kAscii);
    std::replace_copy(text.bytes().begin(), text.bytes().end(), result->narrow(), before.bytes()[0], after.bytes()[0]);
    return Ref::adopt(result);
  }
  StrBuilder out;
  size_t copied = 0;
  for (; found != kNotFound && left != 0; --left) {
    text.append_to(out, copied, found);
    after.append_to(out);
    copied = found + before.length();
    const size_t next = before.length() == 0 ? found + 1 : copied;
    found = next <= text.length() ? text.find(before, next, text.length()) : kNotFound;
  }
  text.append_to(out, copied, text.length());
  return text.finish(out);
}

}  // namespace eml::rt::text_method
