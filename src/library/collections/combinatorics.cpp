// itertools.product, permutations and combinations, each an odometer of positions in its pools.
#include <algorithm>
#include <numeric>
#include <vector>

#include "library/collections/collections.h"
#include "runtime/containers/containers.h"
#include "runtime/containers/protocols.h"
#include "runtime/core/prelude.h"

namespace eml::rt {
namespace {

enum class Progress : uint8_t { Fresh, Running, Finished };

struct Odometer : Object {
  Ref pools;  // a Tuple of Tuples, used in turn by the places of a result
  Ref last;   // the latest result, which is refilled if the program has dropped it
  size_t width = 0;
  std::vector<uint32_t> positions;
  Progress progress = Progress::Fresh;

  const Tuple* pool(size_t place) const {
    const auto* all = pools.as<Tuple>();
    return all->items()[all->size == 1 ? 0 : place < all->size ? place : place % all->size].as<Tuple>();
  }
  void traverse(Visitor visitor) {
    visitor(pools);
    visitor(last);
  }
};

// Each of these gives the first place that it changed, or kFinished.
using Advance = size_t (*)(Odometer*);
constexpr size_t kFinished = SIZE_MAX;

size_t advance_product(Odometer* odometer) {
  for (size_t place = odometer->width; place-- > 0;) {
    if (++odometer->positions[place] < odometer->pool(place)->size) return place;
    odometer->positions[place] = 0;
  }
  return kFinished;
}

// The positions past the width are kept ascending, so reversing them makes this prefix's last arrangement.
size_t advance_permutation(Odometer* odometer) {
  if (odometer->width == 0) return kFinished;
  uint32_t* const first = odometer->positions.data();
  uint32_t* const end = first + odometer->positions.size();
  uint32_t* place = first + odometer->width - 1;
  if (end[-1] <= *place) {
    std::reverse(place + 1, end);
    do {
      if (place == first) return kFinished;
      --place;
    } while (place[0] > place[1]);
    std::reverse(place + 1, end);
  }
  std::iter_swap(place, std::upper_bound(place + 1, end, *place));
  return place - first;
}

// `Gap` is the least difference between neighbouring positions: 0 allows repeats.
template <size_t Gap>
size_t advance_combination(Odometer* odometer) {
  std::vector<uint32_t>& positions = odometer->positions;
  const size_t width = odometer->width;
  for (size_t place = width; place-- > 0;) {
    if (positions[place] + (width - 1 - place) * Gap + 1 == odometer->pool(0)->size) continue;
    ++positions[place];
    for (size_t later = place + 1; later < width; ++later) positions[later] = positions[later - 1] + Gap;
    return place;
  }
  return kFinished;
}

template <Advance Step>
Ref next_arrangement(Value self) {
  auto* odometer = self.as<Odometer>();
  const size_t changed = odometer->progress == Progress::Running ? Step(odometer) : 0;
  if (changed == kFinished) odometer->progress = Progress::Finished;
  if (odometer->progress == Progress::Finished) return exhausted();
  odometer->progress = Progress::Running;
  const size_t width = odometer->width;
  const uint32_t* positions = odometer->positions.data();
  const auto item_at = [&](size_t place) { return retain(odometer->pool(place)->items()[positions[place]]); };
  // The pools hold every item, so no release here frees one.
  if (odometer->last && odometer->last->object()->references == 1) {
    auto* result = odometer->last.as<Tuple>();
    result->hash = Tuple::kUnhashed;
    for (size_t place = changed; place < width; ++place) replace(result->items()[place], item_at(place));
  } else {
    Tuple* result = allocate_tuple(width);
    for (size_t place = 0; place < width; ++place) result->items()[place] = item_at(place);
    odometer->last = Ref::adopt(result);
  }
  return odometer->last;
}

Ref make_odometer(Type& base, Type* type, Ref pools, size_t width, bool is_empty) {
  if (width > kMaxItems) throw std::bad_alloc();
  Ref result = Ref::adopt(allocate_as<Odometer>(base, type));
  auto* odometer = result.as<Odometer>();
  odometer->pools = std::move(pools);
  odometer->width = width;
  odometer->progress = is_empty ? Progress::Finished : Progress::Fresh;
  if (is_empty) return result;
  odometer->positions.resize(&base == &permutations_type ? odometer->pool(0)->size : width);
  if (&base == &permutations_type || &base == &combinations_type)
    std::iota(odometer->positions.begin(), odometer->positions.end(), 0);
  return result;
}

Ref construct_product(Type* type, const Args& arguments) {
  const auto [repeat] = EML_TRY(parse_arguments(keywords_only(arguments), {"product", 0, 0}, {"repeat"}));
  const int64_t times = repeat.is_absent() ? 1 : EML_TRY(to_int64(repeat));
  if (times < 0) return raise(value_error, {"repeat argument cannot be negative"});
  const size_t count = times == 0 ? 0 : arguments.count;
  if (count > static_cast<size_t>(INT64_MAX / 8 / std::max<int64_t>(times, 1)))
    return raise(overflow_error, {"repeat argument too large"});
  Ref pools = make_blank_tuple(count);
  bool is_empty = false;
  for (size_t i = 0; i < count; ++i) {
    Ref pool = EML_TRY(tuple_from(arguments[i]));
    is_empty |= pool.as<Tuple>()->size == 0;
    pools.as<Tuple>()->items()[i] = pool.take();
  }
  return make_odometer(product_type, type, std::move(pools), count * times, is_empty);
}

Ref select_from(Type& base, Type* type, const Ref& pool, int64_t width) {
  if (width < 0) return raise(value_error, {"r must be non-negative"});
  const int64_t size = pool.as<Tuple>()->size;
  return make_odometer(base, type, make_tuple({pool}), width,
                       width > size && (&base != &combinations_with_replacement_type || size == 0));
}

Ref construct_permutations(Type* type, const Args& arguments) {
  const auto [iterable, width] = EML_TRY(parse_arguments(arguments, {"permutations", 1}, {"iterable", "r"}));
  const Ref pool = EML_TRY(tuple_from(iterable));
  if (!is_absent_or_none(width) && !is_int(width)) return raise(type_error, {"Expected int as r"});
  return select_from(permutations_type, type, pool,
                     is_absent_or_none(width) ? pool.as<Tuple>()->size : EML_TRY(to_int64(width)));
}

template <Type* Base>
Ref construct_combinations(Type* type, const Args& arguments) {
  const auto [iterable, given] = EML_TRY(parse_arguments(arguments, {short_type_name(Base), 2}, {"iterable", "r"}));
  const int64_t width = EML_TRY(to_int64(given));
  return select_from(*Base, type, EML_TRY(tuple_from(iterable)), width);
}

size_t odometer_bytes(Value self) {
  return sizeof(Odometer) + self.as<Odometer>()->positions.size() * sizeof(uint32_t);
}

constexpr MethodDef kMethods[] = {sizeof_method<odometer_bytes>()};

template <Advance Step>
constexpr TypeSpec odometer_spec(std::string_view name, decltype(TypeSpec::construct) construct) {
  return iterator_spec<Odometer>(name, next_arrangement<Step>, construct, table_of<kMethods>);
}

}  // namespace

constinit Type product_type{odometer_spec<advance_product>("itertools.product", construct_product)};
constinit Type permutations_type{odometer_spec<advance_permutation>("itertools.permutations", construct_permutations)};
constinit Type combinations_type{
    odometer_spec<advance_combination<1>>("itertools.combinations", construct_combinations<&combinations_type>)};
constinit Type combinations_with_replacement_type{odometer_spec<advance_combination<0>>(
    "itertools.combinations_with_replacement", construct_combinations<&combinations_with_replacement_type>)};

}  // namespace eml::rt
