// itertools.product, permutations and combinations, each an odometer of positions in its pools.
#include <algorithm>
#include <numeric>
#include <vector>

#include "library/modules.h"
#include "runtime/containers.h"
#include "runtime/prelude.h"

namespace eml::rt {
namespace {

enum class Progress : uint8_t { Fresh, Running, Finished };

struct Odometer : Object {
  Ref pools;  // a Tuple of Tuples, used in turn by the places of a result
  size_t width = 0;
  std::vector<uint32_t> positions;
  Progress progress = Progress::Fresh;

  const Tuple* pool(size_t place) const {
    const auto* all = pools.as<Tuple>();
    return all->items()[all->size == 1 ? 0 : place % all->size].as<Tuple>();
  }
  void traverse(Visitor visitor) { visitor(pools); }
};

bool advance_product(Odometer* odometer) {
  for (size_t place = odometer->width; place-- > 0;) {
    if (++odometer->positions[place] < odometer->pool(place)->size) return true;
    odometer->positions[place] = 0;
  }
  return false;
}

// The positions past the width are kept ascending, so reversing them makes this prefix's last arrangement.
bool advance_permutation(Odometer* odometer) {
  std::vector<uint32_t>& positions = odometer->positions;
  const auto unused = positions.begin() + static_cast<ptrdiff_t>(odometer->width);
  if (odometer->width != 0 && positions.back() > unused[-1]) {
    std::iter_swap(unused - 1, std::upper_bound(unused, positions.end(), unused[-1]));
    return true;
  }
  std::reverse(unused, positions.end());
  return std::next_permutation(positions.begin(), positions.end());
}

// `Gap` is the least difference between neighbouring positions: 0 allows repeats.
template <size_t Gap>
bool advance_combination(Odometer* odometer) {
  std::vector<uint32_t>& positions = odometer->positions;
  const size_t width = odometer->width;
  for (size_t place = width; place-- > 0;) {
    if (positions[place] + (width - 1 - place) * Gap + 1 == odometer->pool(0)->size) continue;
    ++positions[place];
    while (++place < width) positions[place] = positions[place - 1] + Gap;
    return true;
  }
  return false;
}

template <bool (*Advance)(Odometer*)>
Ref next_arrangement(Value self) {
  auto* odometer = self.as<Odometer>();
  if (odometer->progress == Progress::Running && !Advance(odometer)) odometer->progress = Progress::Finished;
  if (odometer->progress == Progress::Finished) return exhausted();
  odometer->progress = Progress::Running;
  Tuple* result = allocate_tuple(odometer->width);
  for (size_t place = 0; place < odometer->width; ++place) {
    result->items()[place] = retain(odometer->pool(place)->items()[odometer->positions[place]]);
  }
  return Ref::adopt(result);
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

}  // namespace

constinit Type product_type{
    iterator_spec<Odometer>("itertools.product", next_arrangement<advance_product>, construct_product)};
constinit Type permutations_type{
    iterator_spec<Odometer>("itertools.permutations", next_arrangement<advance_permutation>, construct_permutations)};
constinit Type combinations_type{iterator_spec<Odometer>(
    "itertools.combinations", next_arrangement<advance_combination<1>>, construct_combinations<&combinations_type>)};
constinit Type combinations_with_replacement_type{
    iterator_spec<Odometer>("itertools.combinations_with_replacement", next_arrangement<advance_combination<0>>,
                            construct_combinations<&combinations_with_replacement_type>)};

}  // namespace eml::rt
