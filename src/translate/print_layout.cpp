// Lines, comments, blank lines and the places where a line may break.
#include <algorithm>
#include <limits>
#include <utility>

#include "syntax/encoding.h"
#include "translate/printer.h"

namespace eml {
namespace {

constexpr std::string_view kBlanks = " \t\f";

// The blanks between the start of the line and `offset`, or npos if anything else is there.
std::size_t indentation_at(std::string_view text, std::size_t offset) {
  const std::size_t last = offset == 0 ? std::string_view::npos : text.find_last_not_of(kBlanks, offset - 1);
  return last == std::string_view::npos || text[last] == '\n' ? offset - (last + 1) : std::string_view::npos;
}

std::uint32_t last_before(const std::vector<std::uint32_t>& offsets, Nodes body) {
  if (body.empty()) return 0;
  const auto after = std::ranges::lower_bound(offsets, body.front()->range.begin);
  return after == offsets.begin() ? 0 : after[-1];
}

}  // namespace

std::uint32_t Printer::colon_before(Nodes body) const {
  return options_.keeps_layout ? last_before(program_.layout.colons, body) : 0;
}

std::uint32_t Printer::clause_before(Nodes body) const { return last_before(program_.layout.clauses, body); }

// Skips blanks, commas and comments.
std::uint32_t Printer::next_token(std::uint32_t offset) const {
  if (!options_.keeps_layout) return offset;
  const std::string_view text = source_.text();
  std::size_t at = text.find_first_not_of(" \t\f\n,\\", offset);
  while (at != std::string_view::npos && text[at] == '#')
    at = text.find_first_not_of(" \t\f\n,\\", text.find('\n', at));
  return static_cast<std::uint32_t>(std::min(at, text.size()));
}

bool Printer::has_comment_before(std::uint32_t offset) const {
  const std::vector<Range>& comments = program_.layout.comments;
  return options_.keeps_layout && next_comment_ < comments.size() && comments[next_comment_].begin < offset;
}

std::string_view Printer::comment_text(Range comment) const {
  const std::string_view text = source_.text(comment);
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

void Printer::map_lines(std::uint32_t source_line) {
  if (!options_.line_map) return;
  const auto lines = std::count(out_.begin() + static_cast<std::ptrdiff_t>(mapped_), out_.end(), '\n');
  options_.line_map->insert(options_.line_map->end(), lines, source_line);
  mapped_ = out_.size();
}

void Printer::write_line(std::string_view text, std::uint32_t source_line) {
  // We write UTF-8, and Python would believe a comment on the first two lines that said otherwise.
  if (!is_eml() && !is_past_coding_lines_ && text.starts_with('#') && declares_other_encoding(text)) {
    out_.append(std::max<std::ptrdiff_t>(2 - std::ranges::count(out_, '\n'), 0), '\n');
    is_past_coding_lines_ = true;
  }
  out_.append(indent_, ' ');
  out_ += text;
  out_ += '\n';
  map_lines(source_line);
}

void Printer::blank_line() {
  if (out_.empty() || out_.ends_with("\n\n")) return;
  out_ += '\n';
  map_lines(0);
}

void Printer::blank_lines_before(std::uint32_t offset) {
  if (std::exchange(at_block_start_, false) && (!options_.is_pretty || indent_ == 0)) return;
  const std::string& text = source_.text();
  int line_breaks = 0;
  for (; offset > 0 && (text[offset - 1] == '\n' || kBlanks.find(text[offset - 1]) != std::string_view::npos);
       --offset) {
    if (text[offset - 1] == '\n') ++line_breaks;
  }
  out_.append(std::clamp(line_breaks - 1, 0,
                         options_.is_pretty ? std::numeric_limits<int>::max()
                         : indent_ == 0     ? 2
                                            : 1),
              '\n');
  map_lines(0);
}

void Printer::write_comment() {
  const Range comment = program_.layout.comments[next_comment_++];
  blank_lines_before(comment.begin);
  write_line(comment_text(comment), 0);
}

void Printer::begin_line(std::uint32_t begin) {
  if (!options_.keeps_layout) return;
  while (has_comment_before(begin)) write_comment();
  blank_lines_before(begin);
}

// The comments after a block stay in it while they are indented as far as it is.
void Printer::closing_comments(Nodes block) {
  if (block.empty() || !has_comment_before(std::numeric_limits<std::uint32_t>::max())) return;
  const std::size_t depth = indentation_at(source_.text(), block.front()->range.begin);
  if (depth == std::string_view::npos) return;
  const std::uint32_t next = next_token(block.back()->range.end);
  while (has_comment_before(next) &&
         indentation_at(source_.text(), program_.layout.comments[next_comment_].begin) >= depth) {
    write_comment();
  }
}

// `anchor` is what the line map points at, and `end` is where the line's code ends in the source.
void Printer::end_line(std::uint32_t anchor, std::uint32_t end) {
  const std::vector<Range>& comments = program_.layout.comments;
  while (has_comment_before(end)) displaced_.push_back(comments[next_comment_++]);
  for (const Range comment : displaced_) write_line(comment_text(comment), 0);
  displaced_.clear();

  const int width = !keeps_style() ? std::numeric_limits<int>::max() : is_eml() ? kLineWidth : kPythonLineWidth;
  lay_out(line_, indent_, {.width = width, .aligns = options_.is_pretty}, out_);
  if (options_.keeps_layout && next_comment_ < comments.size() &&
      source_.text().find_first_not_of(" \t\f;)", end) == comments[next_comment_].begin) {
    out_ += "  ";
    out_ += comment_text(comments[next_comment_++]);
  }
  out_ += '\n';
  if (options_.line_map) map_lines(source_.line_of(anchor));
  line_.text.clear();
  line_.breaks.clear();
  line_.comments.clear();
}

void Printer::end_header(std::uint32_t anchor, Nodes body) {
  put(':');
  end_line(anchor, colon_before(body) + 1);
}

Break& Printer::mark(Break::Type type, std::uint32_t limit) {
  Break& place = line_.breaks.emplace_back(Break{.type = type, .at = static_cast<std::uint32_t>(line_.text.size())});
  place.first_comment = static_cast<std::uint32_t>(line_.comments.size());
  for (; has_comment_before(limit); ++place.comment_count) {
    const Range comment = program_.layout.comments[next_comment_++];
    line_.comments.push_back(
        {comment_text(comment), indentation_at(source_.text(), comment.begin) != std::string_view::npos});
    place.is_forced = true;
  }
  return place;
}

void Printer::open(std::string_view bracket, std::uint32_t limit) {
  put(bracket);
  if (!marks_breaks()) return;
  open_breaks_.push_back(static_cast<std::uint32_t>(line_.breaks.size()));
  mark(Break::Type::Open, limit).is_optional = bracket.empty();
}

void Printer::open_call(std::uint32_t limit) {
  open("(", limit);
  if (marks_breaks()) line_.breaks.back().is_call = true;
}

void Printer::close(std::string_view bracket, std::uint32_t limit, bool takes_comma, bool had_comma) {
  if (marks_breaks()) {
    Break& opening = line_.breaks[open_breaks_.back()];
    open_breaks_.pop_back();
    const bool is_empty = opening.at == line_.text.size();
    if (is_empty && !opening.is_forced) {
      line_.breaks.pop_back();
    } else {
      opening.close = static_cast<std::uint32_t>(line_.breaks.size());
      opening.takes_comma = takes_comma;
      // A comma after the last item is the author's way to ask for one item a line.
      mark(Break::Type::Close, is_empty ? 0 : limit).is_forced |= takes_comma && had_comma && keeps_style();
    }
  }
  put(bracket);
}

void Printer::comma(std::uint32_t limit) {
  put(", ");
  if (marks_breaks() && !open_breaks_.empty()) mark(Break::Type::Comma, limit);
}

void Printer::before_operator(Precedence precedence, std::uint32_t limit, std::string_view sign) {
  put(' ');
  if (!marks_breaks() || open_breaks_.empty()) return;
  Break& place = mark(Break::Type::Operator, limit);
  place.tightness = static_cast<std::uint8_t>(precedence);
  place.sign_size = static_cast<std::uint8_t>(sign.empty() ? 0 : sign.size() + 1);
}

}  // namespace eml
