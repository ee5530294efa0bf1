#include "base/source.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace eml {
namespace {

constexpr std::uint32_t kBytesPerMilestone = 32;

void normalise_line_endings(std::string& text) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool carriage_return = text[i] == '\r';
    if (carriage_return && text[i + 1] == '\n') continue;
    text[kept++] = carriage_return ? '\n' : text[i];
  }
  text.resize(kept);
}

}  // namespace

Dialect dialect_of(std::string_view path) { return path.ends_with(".py") ? Dialect::Python : Dialect::Eml; }

Source::Source(std::string name, std::string bytes)
    : name_(std::move(name)), text_(std::move(bytes)), has_byte_order_mark_(text_.starts_with(kByteOrderMark)) {
  if (has_byte_order_mark_) text_.erase(0, kByteOrderMark.size());
  if (const std::size_t first = text_.find('\r'); first != std::string::npos) {
    uses_crlf_ = text_.find('\n') == first + 1;
    normalise_line_endings(text_);
  }
  line_starts_.push_back(0);
  for (std::size_t at = text_.find('\n'); at != std::string::npos; at = text_.find('\n', at + 1)) {
    line_starts_.push_back(static_cast<std::uint32_t>(at + 1));
  }
}

std::uint32_t Source::line_of(std::uint32_t offset) const {
  const auto after = std::upper_bound(line_starts_.begin(), line_starts_.end(), offset);
  return static_cast<std::uint32_t>(after - line_starts_.begin());
}

Source::Counts Source::counts_before(std::uint32_t offset) const {
  const auto from_milestone = [&](std::uint32_t index, std::uint32_t end) {
    const std::string_view part = text({index * kBytesPerMilestone, end});
    return Counts{milestones_[index].characters + count_characters(part),
                  milestones_[index].units + utf16_length(part)};
  };
  if (milestones_.empty()) milestones_.emplace_back();
  const std::uint32_t nearest = offset / kBytesPerMilestone;
  for (auto next = static_cast<std::uint32_t>(milestones_.size()); next <= nearest; ++next) {
    milestones_.push_back(from_milestone(next - 1, next * kBytesPerMilestone));
  }
  return from_milestone(nearest, offset);
}

Position Source::position_of(std::uint32_t offset) const {
  const std::uint32_t line = line_of(offset);
  return {line, counts_before(offset).characters - counts_before(line_starts_[line - 1]).characters + 1};
}

std::uint32_t Source::utf16_column(std::uint32_t offset) const {
  return utf16_offset(offset) - utf16_offset(line_starts_[line_of(offset) - 1]);
}

Range Source::line_range(std::uint32_t line) const {
  const auto size = static_cast<std::uint32_t>(text_.size());
  if (line == 0 || line > line_count()) return {size, size};
  return {line_starts_[line - 1], line == line_count() ? size : line_starts_[line] - 1};
}

std::string Source::in_saved_form(std::string_view text) const {
  std::string saved(has_byte_order_mark_ ? kByteOrderMark : "");
  for (const char byte : text) {
    if (byte == '\n' && uses_crlf_) saved += '\r';
    saved += byte;
  }
  return saved;
}

}  // namespace eml
