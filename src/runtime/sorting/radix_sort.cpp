// A stable most-significant-digit radix sort over 64-bit images of the keys, one column or piece of text at a time.
#include <algorithm>
#include <cmath>
#include <memory>

#include "runtime/containers/plain_order.h"
#include "runtime/core/prelude.h"
#include "runtime/sorting/sorting.h"

namespace eml::rt {
namespace {

enum class Column : uint8_t { Ints, Floats, Texts, Unordered };

constexpr size_t kMostColumns = 8;
constexpr size_t kInsertionLimit = 20;
constexpr int kMostDigitBits = 11;
constexpr size_t kTextStep = 7;  // the eighth byte of an image says how much text is left
constexpr size_t kDeepestText = 10 * kTextStep;
constexpr uint64_t kSignBit = uint64_t{1} << 63;

Column column_of(Value value) {
  if (value.is_small() || value.is_bool()) return Column::Ints;
  if (is_exact_float(value)) return std::isnan(float_value(value)) ? Column::Unordered : Column::Floats;
  return value.is_exactly<Str>() && !value.as<Str>()->is_wide() ? Column::Texts : Column::Unordered;
}

uint64_t image_of(Value value, Column column, size_t offset) {
  if (value.is_bool()) value = Value::small(value.is_true() ? 1 : 0);
  if (column == Column::Ints) return value.bits() ^ kSignBit;
  if (column == Column::Floats) {
    const double number = value.is_small() ? static_cast<double>(value.as_small()) : float_value(value);
    const auto bits = std::bit_cast<uint64_t>(number + 0.0);  // the addition turns -0.0 into 0.0
    return (bits & kSignBit) != 0 ? ~bits : bits | kSignBit;
  }
  const std::string_view rest = value.as<Str>()->bytes().substr(offset);
  uint64_t image = std::min(rest.size(), kTextStep + 1);
  for (size_t i = 0; i < std::min(rest.size(), kTextStep); ++i) {
    image |= uint64_t{static_cast<uint8_t>(rest[i])} << (56 - 8 * i);
  }
  return image;
}

class RadixSort {
 public:
  RadixSort(const Value* keys, size_t size) : keys_(keys), size_(size) {}

  bool find_columns() {
    in_tuples_ = compares_as_tuple(keys_[0]);
    width_ = in_tuples_ ? keys_[0].as<Tuple>()->size : 1;
    if (width_ == 0 || width_ > kMostColumns) return false;
    for (size_t column = 0; column < width_; ++column) {
      columns_[column] = column_of(cell(0, column));
      if (columns_[column] == Column::Unordered) return false;
    }
    for (size_t row = 0; row < size_; ++row) {
      if (in_tuples_ && (!compares_as_tuple(keys_[row]) || keys_[row].as<Tuple>()->size != width_)) return false;
      for (size_t column = 0; column < width_; ++column) {
        if (!admit(cell(row, column), column)) return false;
      }
    }
    for (size_t column = 0; column < width_; ++column) {
      if (columns_[column] == Column::Floats && has_long_ints_[column]) return false;
    }
    return true;
  }

  // Whether a sample shows long ascending or descending runs, which merging handles in few steps. It is taken before
  // anything else is known, so that nearly sorted input pays nothing for this sort's being tried.
  bool seems_nearly_ordered() const {
    constexpr size_t kSamples = 64;
    const size_t stride = (size_ / kSamples + 2) | 1;
    size_t samples = 0;
    size_t turns = 0;
    for (size_t row = 2; row < size_; row += stride, ++samples) {
      const Verdict falls = plain_less(keys_[row], keys_[row - 1]);
      turns += falls == Verdict::Unknown || falls != plain_less(keys_[row - 1], keys_[row - 2]) ? 1 : 0;
    }
    return turns * 8 <= samples;
  }

  void sort(std::span<Value> values) {
    const auto entries = std::make_unique_for_overwrite<Entry[]>(size_);
    spare_ = std::make_unique_for_overwrite<Entry[]>(size_);
    for (size_t row = 0; row < size_; ++row) entries[row].row = static_cast<uint32_t>(row);
    sort_level({entries.get(), size_}, {0, 0});
    for (size_t i = 0; i < size_; ++i) entries[i].image = values[entries[i].row].bits();
    for (size_t i = 0; i < size_; ++i) values[i] = Value::from_bits(entries[i].image);
  }

 private:
  struct [[gnu::packed, gnu::aligned(4)]] Entry {
    uint64_t image;
    uint32_t row;
  };
  struct Level {
    size_t column;
    size_t offset;  // into a text
  };

  Value cell(size_t row, size_t column) const {
    return in_tuples_ ? keys_[row].as<Tuple>()->items()[column] : keys_[row];
  }

  // Ints may share a column with floats, if a float can hold each of them exactly.
  bool admit(Value value, size_t column) {
    constexpr int64_t kExactLimit = int64_t{1} << 53;
    const Column kind = column_of(value);
    has_long_ints_[column] |= value.is_small() && std::abs(value.as_small()) > kExactLimit;
    if (kind == columns_[column]) return true;
    if (std::max(kind, columns_[column]) != Column::Floats) return false;
    columns_[column] = Column::Floats;
    return true;
  }

  void sort_level(std::span<Entry> entries, Level level) {
    if (level.offset >= kDeepestText) {
      std::sort(entries.begin(), entries.end(), [&](const Entry& left, const Entry& right) {
        return left.row < right.row ? !*is_less(keys_[right.row], keys_[left.row])
                                    : *is_less(keys_[left.row], keys_[right.row]);
      });
      return;
    }
    const Column column = columns_[level.column];
    for (Entry& entry : entries) entry.image = image_of(cell(entry.row, level.column), column, level.offset);
    sort_images(entries);
    if (column != Column::Texts && level.column + 1 == width_) return;
    for (size_t start = 0, stop = 0; start < entries.size(); start = stop) {
      const uint64_t image = entries[start].image;
      while (stop < entries.size() && entries[stop].image == image) ++stop;
      const bool has_more_text = column == Column::Texts && (image & 0xFF) > kTextStep;
      const Level next = has_more_text ? Level{level.column, level.offset + kTextStep} : Level{level.column + 1, 0};
      if (stop - start > 1 && next.column < width_) sort_level(entries.subspan(start, stop - start), next);
    }
  }

  static void insertion_sort(std::span<Entry> entries) {
    for (size_t i = 1; i < entries.size(); ++i) {
      const Entry entry = entries[i];
      size_t place = i;
      for (; place > 0 && entries[place - 1].image > entry.image; --place) entries[place] = entries[place - 1];
      entries[place] = entry;
    }
  }

  void sort_images(std::span<Entry> entries) {
    if (entries.size() <= kInsertionLimit) return insertion_sort(entries);
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
    for (const Entry& entry : entries) {
      least = std::min(least, uint64_t{entry.image});
      most = std::max(most, uint64_t{entry.image});
    }
    if (least == most) return;
    const int digit_bits = std::min(kMostDigitBits, static_cast<int>(std::bit_width(entries.size())));
    const int shift = std::max(0, static_cast<int>(std::bit_width(most - least)) - digit_bits);
    const size_t buckets = ((most - least) >> shift) + 1;
    uint32_t ends[size_t{1} << kMostDigitBits];
    std::fill_n(ends, buckets, 0);
    for (const Entry& entry : entries) ++ends[(entry.image - least) >> shift];
    for (uint32_t bucket = 0, start = 0; bucket < buckets; ++bucket) start += std::exchange(ends[bucket], start);
    for (const Entry& entry : entries) spare_[ends[(entry.image - least) >> shift]++] = entry;
    std::copy_n(spare_.get(), entries.size(), entries.data());
    for (uint32_t bucket = 0, start = 0; shift != 0 && bucket < buckets; start = ends[bucket++]) {
      if (ends[bucket] - start > 1) sort_images(entries.subspan(start, ends[bucket] - start));
    }
  }

  const Value* keys_;
  size_t size_;
  bool in_tuples_ = false;
  size_t width_ = 0;
  Column columns_[kMostColumns] = {};
  bool has_long_ints_[kMostColumns] = {};
  std::unique_ptr<Entry[]> spare_;
};

}  // namespace

bool try_radix_sort(const Value* keys, std::span<Value> values) {
  RadixSort sorter(keys, values.size());
  if (sorter.seems_nearly_ordered() || !sorter.find_columns()) return false;
  sorter.sort(values);
  return true;
}

}  // namespace eml::rt
