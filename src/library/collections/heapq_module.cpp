// The heap operations of heapq. They leave the list in the order that CPython's do, which programs can see.
#include "library/library.h"
#include "runtime/containers/plain_order.h"
#include "runtime/core/prelude.h"

namespace eml::rt {
namespace {

constexpr size_t kCachedItems = 500;

// Verdict::Unknown here means failure.
[[gnu::noinline]] Verdict compare_slowly(const List* heap, Value left, Value right) {
  const uint32_t size = heap->size;
  Result<bool> less = compare_truth(CompareOp::Less, Ref(left), Ref(right));
  if (!less.ok()) return Verdict::Unknown;
  if (heap->size == size) return *less ? Verdict::Yes : Verdict::No;
  raise(runtime_error, {"list changed size during iteration"});
  return Verdict::Unknown;
}

// Whether the item at `first` belongs above the one at `second`.
template <bool Max>
[[gnu::always_inline]] inline Verdict precedes(const List* heap, size_t first, size_t second) {
  const Value left = heap->items[Max ? second : first];
  const Value right = heap->items[Max ? first : second];
  const Verdict verdict = plain_less(left, right);
  return verdict != Verdict::Unknown ? verdict : compare_slowly(heap, left, right);
}

template <bool Max>
Status rise(List* heap, size_t top, size_t position) {
  while (position > top) {
    const size_t parent = (position - 1) / 2;
    const Verdict verdict = precedes<Max>(heap, position, parent);
    if (verdict == Verdict::Unknown) return Failure{};
    if (verdict == Verdict::No) break;
    std::swap(heap->items[position], heap->items[parent]);
    position = parent;
  }
  return Ok{};
}

// Sinks an item all the way to a leaf and lets it rise again, which takes fewer comparisons than stopping early.
template <bool Max>
Status settle(List* heap, size_t top) {
  size_t position = top;
  for (size_t child = 2 * top + 1; child < heap->size; child = 2 * position + 1) {
    // The choice of a child is not a branch, so the processor would not read the next level's objects ahead.
    if (child > kCachedItems && heap->items[child].is_object() && 2 * child + 4 < heap->size) {
      for (size_t below = 2 * child + 1; below <= 2 * child + 4; ++below) prefetch(heap->items[below]);
    }
    if (child + 1 < heap->size) {
      const Verdict verdict = precedes<Max>(heap, child, child + 1);
      if (verdict == Verdict::Unknown) return Failure{};
      child += 1 - static_cast<size_t>(verdict);
    }
    std::swap(heap->items[position], heap->items[child]);
    position = child;
  }
  return rise<Max>(heap, top, position);
}

template <bool Max>
Result<List*> heap_argument(const Args& arguments, std::string_view function) {
  if (arguments[0].is<List>()) [[likely]]
    return arguments[0].as<List>();
  return raise_bad_argument(join_pieces({function, Max ? "_max" : ""}),
                            arguments.count == 1 ? "argument" : "argument 1", "list", arguments[0]);
}

template <bool Max>
Ref replace_top(List* heap, Ref item) {
  if (heap->size == 0) return raise(index_error, {"index out of range"});
  Ref top = Ref::adopt(std::exchange(heap->items[0], item.take()));
  EML_TRY(settle<Max>(heap, 0));
  return top;
}

template <bool Max>
Ref heappush(const Args& arguments) {
  List* heap = EML_TRY(heap_argument<Max>(arguments, "heappush"));
  list_append(heap, arguments[1]);
  return none_after(rise<Max>(heap, 0, heap->size - 1));
}

template <bool Max>
Ref heappop(const Args& arguments) {
  List* heap = EML_TRY(heap_argument<Max>(arguments, "heappop"));
  if (heap->size == 0) return raise(index_error, {"index out of range"});
  Ref last = Ref::adopt(heap->items[--heap->size]);
  list_shrink_if_sparse(heap);
  return heap->size == 0 ? last : replace_top<Max>(heap, std::move(last));
}

template <bool Max>
Ref heapreplace(const Args& arguments) {
  return replace_top<Max>(EML_TRY(heap_argument<Max>(arguments, "heapreplace")), arguments[1]);
}

template <bool Max>
Ref heappushpop(const Args& arguments) {
  List* heap = EML_TRY(heap_argument<Max>(arguments, "heappushpop"));
  if (heap->size == 0) return arguments[1];
  const Ref top = heap->items[0];
  if (!EML_TRY(Max ? is_less(arguments[1], top) : is_less(top, arguments[1]))) return arguments[1];
  return replace_top<Max>(heap, arguments[1]);
}

template <bool Max>
Ref heapify(const Args& arguments) {
  List* heap = EML_TRY(heap_argument<Max>(arguments, "heapify"));
  for (size_t top = heap->size / 2; top > 0; --top) EML_TRY(settle<Max>(heap, top - 1));
  return none();
}

constexpr MethodDef kFunctions[] = {
    {"heapify", heapify<false>, Convention::OneArgument},
    {"heapify_max", heapify<true>, Convention::OneArgument},
    {"heappop", heappop<false>, Convention::OneArgument},
    {"heappop_max", heappop<true>, Convention::OneArgument},
    {"heappush", heappush<false>, Convention::Positional, 2, 2},
    {"heappush_max", heappush<true>, Convention::Positional, 2, 2},
    {"heappushpop", heappushpop<false>, Convention::Positional, 2, 2},
    {"heappushpop_max", heappushpop<true>, Convention::Positional, 2, 2},
    {"heapreplace", heapreplace<false>, Convention::Positional, 2, 2},
    {"heapreplace_max", heapreplace<true>, Convention::Positional, 2, 2},
};

}  // namespace

extern constinit const ModuleDef heapq_module{"_heapq", kFunctions};

}  // namespace eml::rt
