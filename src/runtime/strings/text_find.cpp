// Finding one text in another, from either end, in linear time.
#include <vector>

#include "runtime/strings/text.h"
#include "runtime/strings/units.h"

namespace eml::rt {
namespace {

// Units seen from the front, or from the back.
template <class Unit, bool Backward>
struct Side {
  const Unit* units;
  size_t length;

  Unit operator[](size_t index) const { return units[Backward ? length - 1 - index : index]; }
};

struct Factor {
  size_t cut = 0;  // where the greatest suffix starts
  size_t period = 1;
};

template <class Part>
Factor greatest_suffix(Part part, bool is_inverted) {
  Factor factor;
  for (size_t rival = 1, offset = 0; rival + offset < part.length;) {
    const auto theirs = part[rival + offset];
    const auto ours = part[factor.cut + offset];
    if (theirs == ours) {
      if (++offset == factor.period) rival += std::exchange(offset, 0);
    } else if ((theirs < ours) != is_inverted) {
      rival += std::exchange(offset, 0) + 1;
      factor.period = rival - factor.cut;
    } else {
      factor = {rival++, 1};
      offset = 0;
    }
  }
  return factor;
}

// The two-way search of Crochemore and Perrin, with skips by the window's last unit.
template <class Units>
size_t find_two_way(Units text, Units part) {
  const Factor rising = greatest_suffix(part, false);
  const Factor falling = greatest_suffix(part, true);
  auto [cut, period] = rising.cut > falling.cut ? rising : falling;
  const size_t size = part.length;
  bool is_periodic = true;
  for (size_t i = 0; i < cut && is_periodic; ++i) is_periodic = part[i] == part[i + period];
  if (!is_periodic) period = std::max(cut, size - cut) + 1;
  std::vector<uint32_t> skips(256, static_cast<uint32_t>(size));
  for (size_t i = 0; i < size; ++i) skips[part[i] & 255] = static_cast<uint32_t>(size - 1 - i);

  size_t known = 0;  // how much of the window's front is known to match
  for (size_t start = 0; start + size <= text.length;) {
    if (const size_t skip = skips[text[start + size - 1] & 255]; skip != 0 && known == 0) {
      start += skip;
      continue;
    }
    size_t right = std::max(cut, known);
    while (right < size && part[right] == text[start + right]) ++right;
    if (right < size) {
      start += right - cut + 1;
      known = 0;
      continue;
    }
    size_t left = cut;
    while (left > known && part[left - 1] == text[start + left - 1]) --left;
    if (left <= known) return start;
    start += period;
    known = is_periodic ? size - period : 0;
  }
  return kNotFound;
}

// Looks for the part's first and last units at many places at once. It costs nothing to set up, and hands over to the
// two-way search if it is misled too often. `size` is from 1 to `length`.
template <bool Backward, class Unit>
size_t find_units(const Unit* text, size_t length, const Unit* part, size_t size) {
  using Block = Lanes<Unit>;
  const typename Block::Element first = part[0];
  const typename Block::Element last = part[size - 1];
  const auto is_at = [&](size_t start) {
    return size <= 2 || (text[start + 1] == part[1] && std::memcmp(text + start, part, size * sizeof(Unit)) == 0);
  };
  const size_t starts = length - size + 1;
  size_t done = 0;
  // One unit is often far away, and then four blocks at a time are quicker.
  for (constexpr size_t kStride = 4 * Block::kCount; size == 1 && done + kStride <= starts; done += kStride) {
    const Unit* base = text + (Backward ? starts - done - kStride : done);
    const auto holds = [&](size_t block) { return Block::load(base + block * Block::kCount) == first; };
    if (Block::mask(holds(0) | holds(1) | holds(2) | holds(3)) != 0) break;
  }
  for (size_t wasted = 0; done + Block::kCount <= starts; done += Block::kCount) {
    const size_t base = Backward ? starts - done - Block::kCount : done;
    unsigned hits = Block::mask((Block::load(text + base) == first) & (Block::load(text + base + size - 1) == last));
    if (hits == 0) [[likely]]
      continue;
    if (wasted > 2 * done + 8 * size + 2048) {
      using Units = Side<Unit, Backward>;
      const size_t found = find_two_way(Units{Backward ? text : text + done, length - done}, Units{part, size});
      if (found == kNotFound) return found;
      return Backward ? starts - 1 - done - found : done + found;
    }
    for (; hits != 0; wasted += 8 + size / 8) {
      const size_t lane = Backward ? Block::last_lane(hits) : Block::first_lane(hits);
      if (is_at(base + lane)) return base + lane;
      hits &= ~(1U << (lane * sizeof(Unit)));
    }
  }
  for (; done < starts; ++done) {
    const size_t start = Backward ? starts - 1 - done : done;
    if (text[start] == first && text[start + size - 1] == last && is_at(start)) return start;
  }
  return kNotFound;
}

template <bool Backward>
size_t find_part(const Text& text, const Text& part, size_t start, size_t stop) {
  const unsigned shift = Str::shift_for(text.width());
  if (part.length() > stop - start || Str::shift_for(part.width()) > shift) return kNotFound;
  if (part.length() == 0) return Backward ? stop : start;
  const size_t found = visit_units(&text, [&]<class Unit>(const Unit* units) {
    constexpr size_t kShortPart = 32;
    Unit short_copy[kShortPart];
    std::vector<Unit> long_copy;
    const Unit* wanted = part.units<Unit>();
    if (sizeof(Unit) > 1 && Str::shift_for(part.width()) != shift) {
      if (part.length() > kShortPart) long_copy.resize(part.length());
      Unit* widened = long_copy.empty() ? short_copy : long_copy.data();
      for (size_t i = 0; i < part.length(); ++i) widened[i] = static_cast<Unit>(part[i]);
      wanted = widened;
    }
    return find_units<Backward>(units + start, stop - start, wanted, part.length());
  });
  return found != kNotFound ? start + found : found;
}

}  // namespace

bool Text::matches_rest(const Text& part, size_t start) const {
  const unsigned shift = Str::shift_for(width_);
  if (shift == Str::shift_for(part.width_) && part.length_ > 4) {
    return std::memcmp(data_ + (start << shift), part.data_, part.length_ << shift) == 0;
  }
  for (size_t i = 1; i < part.length_; ++i) {
    if ((*this)[start + i] != part[i]) return false;
  }
  return true;
}

size_t Text::find_wide(char32_t code, size_t start, size_t stop) const {
  if (start == stop || Str::shift_for(Str::width_for(code)) > Str::shift_for(width_)) return kNotFound;
  const size_t found = visit_units(this, [&]<class Unit>(const Unit* codes) {
    const auto wanted = static_cast<Unit>(code);
    return find_units<false>(codes + start, stop - start, &wanted, 1);
  });
  return found != kNotFound ? start + found : found;
}

size_t Text::find_longer(const Text& part, size_t start, size_t stop) const {
  return find_part<false>(*this, part, start, stop);
}

size_t Text::find_last(const Text& part, size_t start, size_t stop) const {
  if (is_wide() || part.is_wide() || part.length_ != 1) return find_part<true>(*this, part, start, stop);
  const void* found = memrchr(data_ + start, *part.data_, stop - start);
  return found != nullptr ? static_cast<const uint8_t*>(found) - data_ : kNotFound;
}

}  // namespace eml::rt
