// What lists and tuples have in common.
#include <algorithm>

#include "runtime/containers/containers.h"
#include "runtime/core/prelude.h"

namespace eml::rt {
namespace {

constexpr size_t kGroup = 4;

// The first position that may equal the small int `wanted`: one that holds it, or anything but a small int.
size_t skip_other_ints(const Value* items, size_t position, size_t stop, Value wanted) {
  while (position < stop && items[position].is_small() && items[position] != wanted) ++position;
  return position;
}

#ifdef __x86_64__
constexpr size_t kBlock = 16;

[[gnu::target("avx2")]] size_t skip_int_blocks(const Value* items, size_t position, size_t stop, Value wanted) {
  using Words = int64_t __attribute__((vector_size(32)));
  const auto target = static_cast<int64_t>(wanted.bits());
  for (; position + kBlock <= stop; position += kBlock) {
    Words marks{};
#pragma GCC unroll 4
    for (size_t i = 0; i < kBlock; i += 4) {
      Words words;
      std::memcpy(&words, items + position + i, sizeof words);
      marks |= words | (words == target);
    }
    using Signs = double __attribute__((vector_size(32)));
    if (__builtin_ia32_movmskpd256(reinterpret_cast<Signs>(marks << 63)) != 0) break;
  }
  return position;
}
#endif

// A Str's length and cached hash, as one word.
uint64_t summary_of(const Str* text) {
  uint64_t summary = 0;
  std::memcpy(&summary, &text->length, sizeof summary);
  return summary;
}

// Skips groups of exact strs that are hashed and unlike `wanted`, on branches that are easy to predict.
size_t skip_text_groups(const Value* items, size_t position, size_t stop, uint64_t wanted) {
  for (; position + kGroup <= stop; position += kGroup) {
    const Value* group = items + position;
    if ((((group[0].bits() - 1) | (group[1].bits() - 1) | (group[2].bits() - 1) | (group[3].bits() - 1)) & 7) != 0)
      break;
#pragma GCC unroll 4
    for (size_t i = 0; i < kGroup; ++i) {
      const Str* text = group[i].as<Str>();
      if (text->exact != Kind::Str || text->cached_hash == 0 || summary_of(text) == wanted) [[unlikely]]
        return position + i;
    }
  }
  return position;
}

size_t skip_other_texts(const Value* items, size_t position, size_t stop, Str* wanted) {
  // Lengths and bytes vary unpredictably, so a long search hashes each text once and compares hashes ever after.
  constexpr size_t kLongestHashed = 128;
  const bool uses_hashes = stop - position >= 2 * kGroup && wanted->length <= kLongestHashed;
  if (uses_hashes) hash_str(wanted);
  for (; position < stop; ++position) {
    if (uses_hashes) position = skip_text_groups(items, position, stop, summary_of(wanted));
    if (position == stop || !items[position].is_exactly<Str>()) break;
    Str* candidate = items[position].as<Str>();
    if (uses_hashes && candidate->length <= kLongestHashed && hash_str(candidate) != wanted->cached_hash) continue;
    if (candidate->length == wanted->length && str_equal(candidate, wanted)) break;
  }
  return position;
}

// Skips items that are certainly unequal, and whose comparison would run none of the program's code.
size_t skip_unequal(const Value* items, size_t position, size_t stop, Value wanted) {
  if (wanted.is_small()) {
#ifdef __x86_64__
    if (stop - position >= kBlock && __builtin_cpu_supports("avx2")) {
      position = skip_int_blocks(items, position, stop, wanted);
    }
#endif
    return skip_other_ints(items, position, stop, wanted);
  }
  return wanted.is_exactly<Str>() ? skip_other_texts(items, position, stop, wanted.as<Str>()) : position;
}

}  // namespace

void copy_values(Value* to, const Value* from, size_t count) {
  using Words = uint64_t __attribute__((vector_size(16)));
  constexpr size_t kStep = 8;
  size_t i = 0;
  for (; i + kStep <= count; i += kStep) {
    Words pointers{};
#pragma GCC unroll 4
    for (size_t j = 0; j < kStep; j += 2) {
      Words words;
      std::memcpy(&words, from + i + j, sizeof words);
      std::memcpy(static_cast<void*>(to + i + j), &words, sizeof words);
      pointers |= words & ~(words >> 1);  // the low bit is clear for ints and floats
    }
    if (((pointers[0] | pointers[1]) & 1) == 0) continue;
    for (size_t j = 0; j < kStep; ++j) retain(from[i + j]);
  }
  for (; i < count; ++i) to[i] = retain(from[i]);
}

size_t repeated_size(size_t size, int64_t times) {
  if (times <= 0 || size == 0) return 0;
  if (static_cast<size_t>(times) > kMaxItems / size) throw std::bad_alloc();
  return size * times;
}

void repeat_values(Value* to, std::span<const Value> items, size_t times) {
  if (items.empty() || times == 0) return;
  for (const Value item : items) {
    if (item.is_object()) item.object()->references += static_cast<uint32_t>(times);
  }
  const size_t total = items.size() * times;
  constexpr size_t kSeed = 16;
  constexpr size_t kCached = 1024;  // larger copies would read from beyond the first-level cache
  size_t filled = items.size() == 1 ? std::min(total, kSeed) : items.size();
  for (size_t i = 0; i < filled; ++i) to[i] = items[items.size() == 1 ? 0 : i];
  for (size_t step = filled; filled < total; step = filled <= kCached ? filled : step) {
    const size_t count = std::min(step, total - filled);
    std::memcpy(to + filled, to, count * sizeof(Value));
    filled += count;
  }
}

Result<int64_t> find_item(Value sequence, Value item, size_t start, size_t stop) {
  for (size_t position = start;; ++position) {
    const std::span<const Value> items = items_of(sequence);
    const size_t end = std::min(stop, items.size());
    if (position < end) position = skip_unequal(items.data(), position, end, item);
    if (position >= end) return -1;
    if (items[position] == item || EML_TRY(same_or_equal(Ref(items[position]), item))) {
      return static_cast<int64_t>(position);
    }
  }
}

Result<bool> sequence_contains(Value sequence, Value item) {
  return EML_TRY(find_item(sequence, item, 0, SIZE_MAX)) >= 0;
}

Ref sequence_count(const Args& arguments) {
  int64_t count = 0;
  for (int64_t position = 0;; ++position, ++count) {
    position = EML_TRY(find_item(arguments[0], arguments[1], position, SIZE_MAX));
    if (position < 0) return make_int(count);
  }
}

Result<int64_t> search_bound(Value bound, int64_t fallback) {
  if (bound.is_absent()) return fallback;
  if (!has_index(bound)) return raise(type_error, {"slice indices must be integers or have an __index__ method"});
  return to_offset(bound, nullptr);
}

size_t clamp_search_bound(int64_t bound, size_t length) {
  return bound >= 0 ? bound : std::max<int64_t>(0, bound + static_cast<int64_t>(length));
}

Ref sequence_index(const Args& arguments) {
  const int64_t start = EML_TRY(search_bound(arguments.optional(2), 0));
  const int64_t stop = EML_TRY(search_bound(arguments.optional(3), INT64_MAX));
  const size_t length = items_of(arguments[0]).size();
  const int64_t position = EML_TRY(
      find_item(arguments[0], arguments[1], clamp_search_bound(start, length), clamp_search_bound(stop, length)));
  if (position >= 0) return make_int(position);
  const char* name = arguments[0].is<List>() ? "list" : "tuple";
  return raise(value_error, {name, ".index(x): x not in ", name});
}

Ref compare_sequences(CompareOp op, Value left, Value right) {
  if (is_equality(op) && left.is<List>() && items_of(left).size() != items_of(right).size()) {
    return make_bool(op == CompareOp::NotEqual);
  }
  for (size_t i = 0;; ++i) {
    const std::span<const Value> ours = items_of(left);
    const std::span<const Value> theirs = items_of(right);
    const size_t common = std::min(ours.size(), theirs.size());
    while (i < common && ours[i] == theirs[i]) ++i;
    if (i >= common) return make_bool(ordering_satisfies(op, static_cast<int64_t>(ours.size() - theirs.size())));
    if (ours[i].is_small() && theirs[i].is_small()) {
      return make_bool(ordering_satisfies(op, ours[i].as_small() - theirs[i].as_small()));
    }
    if (ours[i].is_immediate_float() && theirs[i].is_immediate_float()) {
      if (ours[i].as_immediate_float() < theirs[i].as_immediate_float()) return make_bool(ordering_satisfies(op, -1));
      if (ours[i].as_immediate_float() > theirs[i].as_immediate_float()) return make_bool(ordering_satisfies(op, 1));
    } else if (ours[i].is_exactly<Str>() && theirs[i].is_exactly<Str>()) {
      const int ordering = str_compare(ours[i].as<Str>(), theirs[i].as<Str>());
      if (ordering == 0) continue;
      return make_bool(ordering_satisfies(op, ordering));
    }
    EML_TRY(check_native_depth(" in comparison"));
    const Ref first = ours[i];
    const Ref second = theirs[i];
    // The comparison may also have shortened a list, and then the lengths decide.
    if (EML_TRY(same_or_equal(first, second)) || i >= std::min(items_of(left).size(), items_of(right).size())) continue;
    return is_equality(op) ? make_bool(op == CompareOp::NotEqual) : compare(op, first, second);
  }
}

Status append_item_reprs(std::string& out, Value sequence) {
  for (size_t i = 0; i < items_of(sequence).size(); ++i) {
    if (i != 0) out += ", ";
    EML_TRY(append_repr(out, items_of(sequence)[i]));
  }
  return Ok{};
}

Result<int64_t> resolve_index(Value sequence, Value key, std::string_view name) {
  if (!key.is_small() && !has_index(key)) {
    return raise(type_error, {name, " indices must be integers or slices, not ", type_name(key)});
  }
  int64_t index = key.is_small() ? key.as_small() : EML_TRY(to_offset(key, &index_error));
  const auto size = static_cast<int64_t>(items_of(sequence).size());
  if (index < 0) index += size;
  return index >= 0 && index < size ? index : -1;
}

}  // namespace eml::rt
