#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "translate/translate.h"

namespace eml::report {

// A program's text with each display form replaced by its ASCII. Spans in reports refer to it.
class Normalised {
 public:
  explicit Normalised(const Program& program);

  const std::string& text() const { return source_.text(); }
  // Every `range` and `offset` below is one of the original source.
  std::string_view text(Range range) const { return source_.text({map(range.begin), map(range.end)}); }
  // The column counts UTF-16 units.
  Position position_of(std::uint32_t offset) const;
  // {start, end, line, column}, in UTF-16 units.
  Json span(Range range) const;

 private:
  struct Shift {
    std::uint32_t original;
    std::uint32_t normalised;
  };
  std::uint32_t map(std::uint32_t offset) const;

  Source source_;
  std::vector<Shift> shifts_{{0, 0}};  // at the end of each replacement
};

}  // namespace eml::report
