// An adaptive merge sort: natural runs, binary insertion, galloping, and Munro and Wild's powersort merge order.
#include <algorithm>
#include <iterator>
#include <vector>

#include "runtime/containers/plain_order.h"
#include "runtime/core/prelude.h"
#include "runtime/sorting/sorting.h"

namespace eml::rt {
namespace {

constexpr ptrdiff_t kGallopThreshold = 7;
constexpr ptrdiff_t kLongestInsertion = 64;
constexpr ptrdiff_t kLookAhead = 12;

Value key_of(Value item) { return item; }
Value key_of(const SortItem& item) { return item.key; }

template <class Item, bool AllInts>
class MergeSort {
 public:
  explicit MergeSort(std::span<Item> items) : items_(items.data()), size_(std::ssize(items)) {}

  Status sort() {
    const ptrdiff_t least = least_run();
    for (ptrdiff_t start = 0; start < size_ && !failed_;) {
      ptrdiff_t length = take_run(items_ + start, size_ - start);
      const ptrdiff_t wanted = std::min(least, size_ - start);
      for (; length < wanted; ++length) insert(items_ + start, length);
      push_run(start, length);
      start += length;
    }
    while (depth_ > 1) {
      const bool earlier = depth_ > 2 && runs_[depth_ - 3].length < runs_[depth_ - 1].length;
      merge_at(depth_ - (earlier ? 3 : 2));
    }
    if (failed_) return Failure{};
    return Ok{};
  }

 private:
  struct Run {
    ptrdiff_t start;
    ptrdiff_t length;
    int power;
  };

  [[gnu::always_inline]] bool less(const Item& left_item, const Item& right_item) {
    const Value left = key_of(left_item);
    const Value right = key_of(right_item);
    if (AllInts || (left.is_small() && right.is_small())) return left.as_small() < right.as_small();
    if (left.is_immediate_float() && right.is_immediate_float())
      return left.as_immediate_float() < right.as_immediate_float();
    return less_of_objects(left, right);
  }

  // After a failure the sort winds down, with no further calls.
  [[gnu::noinline]] bool less_of_objects(Value left, Value right) {
    if (const Verdict verdict = plain_less(left, right); verdict != Verdict::Unknown) return verdict == Verdict::Yes;
    if (failed_) return false;
    Result<bool> result = compare_truth(CompareOp::Less, left, right);
    failed_ = !result.ok();
    return *result;
  }

  ptrdiff_t least_run() const {
    ptrdiff_t length = size_;
    ptrdiff_t rounding = 0;
    for (; length >= kLongestInsertion; length >>= 1) rounding |= length & 1;
    return length + rounding;
  }

  // The length of the ordered run at `run`. A descending one is reversed, keeping equal items in order.
  ptrdiff_t take_run(Item* run, ptrdiff_t most) {
    ptrdiff_t length = 1;
    for (; length < most && !less(run[length], run[length - 1]); ++length) {
      if (!AllInts && length + kLookAhead < most) prefetch(key_of(run[length + kLookAhead]));
    }
    if (length == most || (length > 1 && (less(run[0], run[length - 1]) || failed_))) return length;
    std::reverse(run, run + length);
    ptrdiff_t equal_from = length++;
    for (; length < most; ++length) {
      if (less(run[length], run[length - 1])) {
        std::reverse(run + equal_from, run + length);
        equal_from = length;
      } else if (less(run[length - 1], run[length])) {
        break;
      }
      if (failed_) return length;
    }
    std::reverse(run + equal_from, run + length);
    std::reverse(run, run + length);
    while (length < most && !less(run[length], run[length - 1])) ++length;
    return length;
  }

  void insert(Item* run, ptrdiff_t length) {
    const Item item = run[length];
    ptrdiff_t low = 0;
    for (ptrdiff_t high = length; low < high;) {
      const ptrdiff_t middle = (low + high) / 2;
      if (less(item, run[middle])) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    if (failed_) return;
    std::move_backward(run + low, run + length, run + length + 1);
    run[low] = item;
  }

  // The depth, in a perfect bisection of the whole list, of the boundary between two neighbouring runs.
  int boundary_power(const Run& left, ptrdiff_t right_length) const {
    ptrdiff_t left_middle = 2 * left.start + left.length;
    ptrdiff_t right_middle = left_middle + left.length + right_length;
    for (int power = 1;; ++power, left_middle *= 2, right_middle *= 2) {
      if (left_middle >= size_) {
        left_middle -= size_;
        right_middle -= size_;
      } else if (right_middle >= size_) {
        return power;
      }
    }
  }

  void push_run(ptrdiff_t start, ptrdiff_t length) {
    if (depth_ != 0) {
      const int power = boundary_power(runs_[depth_ - 1], length);
      while (depth_ > 1 && runs_[depth_ - 2].power > power) merge_at(depth_ - 2);
      runs_[depth_ - 1].power = power;
    }
    runs_[depth_++] = {start, length, 0};
  }

  // How many items at the start of `run` satisfy `precedes`, searching outward from `hint`.
  template <class Precedes>
  static ptrdiff_t gallop(const Item* run, ptrdiff_t length, ptrdiff_t hint, Precedes precedes) {
    const bool forward = precedes(run[hint]);
    const ptrdiff_t limit = forward ? length - hint : hint + 1;
    ptrdiff_t near = 0;
    ptrdiff_t far = 1;
    while (far < limit && precedes(run[forward ? hint + far : hint - far]) == forward) {
      near = std::exchange(far, far * 2 + 1);
    }
    far = std::min(far, limit);
    ptrdiff_t low = (forward ? hint + near : hint - far) + 1;
    ptrdiff_t high = forward ? hint + far : hint - near;
    while (low < high) {
      const ptrdiff_t middle = low + (high - low) / 2;
      if (precedes(run[middle])) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return high;
  }
  ptrdiff_t count_below(Item key, const Item* run, ptrdiff_t length, ptrdiff_t hint) {
    return gallop(run, length, hint, [&](const Item& item) { return less(item, key); });
  }
  ptrdiff_t count_not_above(Item key, const Item* run, ptrdiff_t length, ptrdiff_t hint) {
    return gallop(run, length, hint, [&](const Item& item) { return !less(key, item); });
  }

  void merge_at(size_t position) {
    const Run first = runs_[position];
    const Run second = runs_[position + 1];
    runs_[position].length += second.length;
    if (position + 3 == depth_) runs_[position + 1] = runs_[position + 2];
    --depth_;
    if (failed_) return;
    Item* right = items_ + second.start;
    const ptrdiff_t left_length = first.length - count_not_above(*right, items_ + first.start, first.length, 0);
    if (left_length == 0) return;
    const ptrdiff_t right_length = count_below(right[-1], right, second.length, second.length - 1);
    if (right_length == 0) return;
    if (left_length <= right_length) {
      spare_.assign(right - left_length, right);
      merge<1>(right - left_length, {spare_.data(), left_length}, {right, right_length});
    } else {
      spare_.assign(right, right + right_length);
      merge<-1>(right + right_length, {spare_.data() + right_length, right_length}, {right, left_length});
    }
  }

  // What is left of a run. Merging upward `edge` is its first item; downward it is one past its last.
  struct Source {
    Item* edge;
    ptrdiff_t length;
  };

  // `saved` is the run that was copied aside. The other's first item goes out first, and the saved one's last goes
  // last.
  template <int Direction>
  void merge(Item* out, Source saved, Source other) {
    constexpr bool kUp = Direction > 0;
    Source& left = kUp ? saved : other;
    Source& right = kUp ? other : saved;
    const auto head = [](const Source& source) { return source.edge[kUp ? 0 : -1]; };
    const auto take = [&](Source& source, ptrdiff_t count) {
      source.length -= count;
      if (count == 1) {
        out[kUp ? 0 : -1] = head(source);
      } else {
        std::memmove(static_cast<void*>(out - (kUp ? 0 : count)), source.edge - (kUp ? 0 : count),
                     count * sizeof(Item));
      }
      out += count * Direction;
      source.edge += count * Direction;
      return other.length == 0 || saved.length <= 1;
    };
    const auto streak_of_left = [&] {
      return kUp ? count_not_above(head(right), left.edge, left.length, 0)
                 : left.length - count_not_above(head(right), left.edge - left.length, left.length, left.length - 1);
    };
    const auto streak_of_right = [&] {
      return kUp ? count_below(head(left), right.edge, right.length, 0)
                 : right.length - count_below(head(left), right.edge - right.length, right.length, right.length - 1);
    };
    for (bool done = take(other, 1); !done;) {
      ptrdiff_t saved_wins = 0;
      ptrdiff_t other_wins = 0;
      while (!done && saved_wins < gallop_after_ && other_wins < gallop_after_) {
        if (!AllInts && std::min(left.length, right.length) > kLookAhead) {
          prefetch(key_of((saved_wins != 0 ? saved : other).edge[Direction * kLookAhead / 2]));
        }
        const bool from_other = less(head(right), head(left));
        other_wins = from_other ? other_wins + 1 : 0;
        saved_wins = from_other ? 0 : saved_wins + 1;
        done = from_other ? take(other, 1) : take(saved, 1);
      }
      if (done) break;
      ++gallop_after_;
      for (bool pays = true; pays && !done;) {
        gallop_after_ -= gallop_after_ > 1 ? 1 : 0;
        const ptrdiff_t left_streak = streak_of_left();
        done = take(left, left_streak) || take(right, 1);
        if (done) break;
        const ptrdiff_t right_streak = streak_of_right();
        done = take(right, right_streak) || take(left, 1);
        pays = left_streak >= kGallopThreshold || right_streak >= kGallopThreshold;
      }
      if (!done) ++gallop_after_;
    }
    take(other, other.length);
    take(saved, saved.length);
  }

  Item* items_;
  ptrdiff_t size_;
  bool failed_ = false;
  ptrdiff_t gallop_after_ = kGallopThreshold;
  size_t depth_ = 0;
  Run runs_[64];  // powers on the stack strictly increase
  std::vector<Item> spare_;
};

}  // namespace

Status merge_sort(std::span<SortItem> items) { return MergeSort<SortItem, false>(items).sort(); }

Status merge_sort(std::span<Value> items) {
  uint64_t tags = 0;
  for (const Value item : items) tags |= item.bits();
  return Value::from_bits(tags).is_small() ? MergeSort<Value, true>(items).sort()
                                           : MergeSort<Value, false>(items).sort();
}

}  // namespace eml::rt
