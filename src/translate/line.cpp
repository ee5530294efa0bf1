#include "translate/line.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "syntax/precedence.h"

namespace eml {
namespace {

// Works from the outside in: a bracket stays on its line if it fits, else its contents get a line, else each item
// does. So whatever encloses a broken bracket is broken too, and laying out the result again changes nothing.
class LineBreaker {
 public:
  LineBreaker(const Line& line, Wrapping wrapping, std::string& out)
      : line_(line), width_(wrapping.width), aligns_(wrapping.aligns), out_(out) {
    // Stop 0 is the start of the text, stop i + 1 is break i, and the last is the end.
    stops_.push_back({});
    for (const Break& place : line.breaks) add_stop(place.at, place.is_forced);
    add_stop(static_cast<std::uint32_t>(line.text.size()), false);
  }

  void run(int indent) {
    column_ = indent;
    segment(0, stops_.size() - 1, indent, 0);
  }

 private:
  static constexpr int kComma = 256;
  static constexpr int kLongestArguments = 86;
  // Further right, lines would be too short to read well.
  static constexpr int kFarthestAlignment = 42;

  struct Stop {
    std::uint32_t at = 0;
    std::int64_t column = 0;
    std::uint32_t forced = 0;  // how many forced breaks there are up to and including this one
  };

  // Only the first line of a string that has several counts towards the width.
  void add_stop(std::uint32_t at, bool is_forced) {
    Stop stop = stops_.back();
    for (; stop.at < at && line_.text[stop.at] != '\n'; ++stop.at) {
      if (!continues_character(line_.text[stop.at])) ++stop.column;
    }
    stops_.push_back({at, stop.column, stop.forced + (is_forced ? 1 : 0)});
  }

  const Break& break_at(std::size_t stop) const { return line_.breaks[stop - 1]; }
  std::size_t close_of(std::size_t stop) const { return break_at(stop).close + 1; }
  // The next stop at the same depth of brackets.
  std::size_t after(std::size_t stop) const {
    return (break_at(stop).type == Break::Type::Open ? close_of(stop) : stop) + 1;
  }

  bool is_forced_between(std::size_t from, std::size_t to) const {
    return stops_[to - 1].forced != stops_[from].forced;
  }

  bool has_room(std::size_t from, std::size_t to, int reserved) const {
    const bool ends_in_space = stops_[to].at > 0 && line_.text[stops_[to].at - 1] == ' ';
    return column_ + stops_[to].column - stops_[from].column - (ends_in_space ? 1 : 0) + reserved <= width_;
  }
  bool fits(std::size_t from, std::size_t to, int reserved) const {
    return !is_forced_between(from, to) && has_room(from, to, reserved);
  }

  void copy(std::size_t from, std::size_t to) {
    const std::uint32_t start = stops_[from].at + std::exchange(written_ahead_, 0);
    out_.append(line_.text, start, stops_[to].at - start);
    column_ += stops_[to].column - stops_[from].column;
  }

  void put(char c) {
    out_ += c;
    ++column_;
  }

  // Ends the line at `stop`, with its comments, and starts the next.
  void break_line(std::size_t stop, int comment_indent, int indent) {
    if (out_.back() == ' ') out_.pop_back();
    const Break& place = break_at(stop);
    for (std::uint32_t i = 0; i < place.comment_count; ++i) {
      const LineComment& comment = line_.comments[place.first_comment + i];
      if (i == 0 && !comment.is_alone) {
        out_ += "  ";
      } else {
        out_ += '\n';
        out_.append(comment_indent, ' ');
      }
      out_ += comment.text;
    }
    out_ += '\n';
    out_.append(indent, ' ');
    column_ = indent;
  }

  // Writes the text between two stops. `reserved` columns must stay free after it.
  void segment(std::size_t from, std::size_t to, int indent, int reserved) {
    if (fits(from, to, reserved)) return copy(from, to);
    int loosest = -1;
    for (std::size_t stop = from + 1; stop < to; stop = after(stop)) {
      const Break& place = break_at(stop);
      if (place.type == Break::Type::Operator && (loosest < 0 || place.tightness < loosest)) loosest = place.tightness;
    }
    if (loosest < 0) return brackets(from, to, indent, reserved);
    for (std::size_t stop = from + 1; stop < to; stop = after(stop)) {
      if (break_at(stop).type != Break::Type::Operator || break_at(stop).tightness != loosest) continue;
      segment(from, stop, indent, 0);
      break_line(stop, indent, indent);
      from = stop;
    }
    segment(from, to, indent, reserved);
  }

  // A segment whose only breaks are brackets.
  void brackets(std::size_t from, std::size_t to, int indent, int reserved) {
    for (std::size_t open = from + 1; open < to; open = after(open)) {
      const std::size_t close = close_of(open);
      copy(from, open);
      from = close;
      if (!is_forced_between(open - 1, close + 1) && has_room(open, close + 1, close + 1 == to ? reserved : 0)) {
        copy(open, close);
        continue;
      }
      if (aligns_ && compact(open, close, indent, tail(close, to, reserved))) continue;
      if (break_at(open).is_optional) put('(');
      const bool is_empty = stops_[open].at == stops_[close].at;
      break_line(open, indent + kIndentWidth, is_empty ? indent : indent + kIndentWidth);
      if (is_empty) continue;
      contents(open, close, indent + kIndentWidth);
      break_line(close, indent + kIndentWidth, indent);
      if (break_at(open).is_optional) put(')');
    }
    copy(from, to);
  }

  // The columns that follow the bracket `close` before the line can next be broken.
  int tail(std::size_t close, std::size_t to, int reserved) const {
    return static_cast<int>(stops_[close + 1].column - stops_[close].column) + (close + 1 == to ? reserved : 0);
  }

  // Whether the text has just one bracket, which ends it.
  bool ends_in_bracket(std::size_t from, std::size_t to) const {
    return from + 1 < to && break_at(from + 1).type == Break::Type::Open && close_of(from + 1) + 1 == to &&
           stops_[to - 1].at + 1 == stops_[to].at;
  }

  // Writes a bracket's contents without giving the bracket lines of its own. Writes nothing if that cannot be done.
  bool compact(std::size_t open, std::size_t close, int indent, int reserved) {
    const Break& bracket = break_at(open);
    if (bracket.is_forced) return false;
    if (!break_at(close).is_forced) {
      // `f([a, b])` keeps its two brackets together.
      if (bracket.is_call && ends_in_bracket(open, close) && stops_[open + 1].at == bracket.at + 1)
        return brackets(open, close, indent, reserved), true;
      // `text % (a, b)` needs no parentheses of ours.
      const std::size_t sign = open + 1;
      if (bracket.is_optional && break_at(sign).sign_size > 0 && !break_at(sign).is_forced &&
          ends_in_bracket(sign, close) && has_room(open, sign + 1, 0)) {
        copy(open, sign);
        return brackets(sign, close, indent, reserved), true;
      }
    }
    const std::size_t size = out_.size();
    const std::int64_t column = column_;
    if (aligned(open, close, reserved)) return true;
    out_.resize(size);
    column_ = column;
    written_ahead_ = 0;
    return false;
  }

  // Lines the contents up under their first item. Whether they fit so.
  bool aligned(std::size_t open, std::size_t close, int reserved) {
    const Break& bracket = break_at(open);
    const bool is_braces = !bracket.is_optional && line_.text[bracket.at - 1] == '{';
    if (bracket.is_forced || break_at(close).comment_count > 0 || is_braces) return false;
    // A last comma asks for one item a line. It is kept, and the items hang, unless they are arguments that no line
    // could hold.
    const bool is_listed = break_at(close).is_forced;
    const bool needs_lines =
        stops_[close].column - stops_[open].column > kLongestArguments || is_forced_between(open, close) ||
        std::string_view(line_.text).substr(0, stops_[close].at).find('\n', bracket.at) != std::string_view::npos;
    if (column_ > kFarthestAlignment || (is_listed && !(bracket.is_call && needs_lines))) return false;
    if (bracket.is_optional) put('(');
    if (!fill(open, close, static_cast<int>(column_), reserved + (bracket.is_optional ? 1 : 0), is_listed))
      return false;
    if (bracket.is_optional) put(')');
    return true;
  }

  // Commas part a segment before any operator does.
  int looseness(std::size_t stop) const {
    const Break& place = break_at(stop);
    if (place.type == Break::Type::Operator) return kComma - 1 - place.tightness;
    return place.type == Break::Type::Comma ? kComma : 0;
  }

  // Puts as many parts on each line as fit, or one if `is_listed`. An item is broken only where it is forced to be.
  bool fill(std::size_t from, std::size_t to, int indent, int reserved, bool is_listed = false) {
    if (!is_listed && fits(from, to, reserved)) return copy(from, to), true;
    int loosest = 0;
    for (std::size_t stop = from + 1; stop < to; stop = after(stop)) loosest = std::max(loosest, looseness(stop));
    if (loosest == 0) return fill_brackets(from, to, reserved);
    const int tightness = kComma - 1 - loosest;
    is_listed |= tightness == static_cast<int>(Precedence::Or) || tightness == static_cast<int>(Precedence::And);
    bool follows_lines = false;
    for (std::size_t start = from, end = from + 1; start < to; start = end++) {
      while (end < to && looseness(end) != loosest) end = after(end);
      const int kept = end == to ? reserved : break_at(end).sign_size;
      if (start != from && (is_listed || follows_lines || break_at(start).is_forced || !fits(start, end, kept)))
        break_after_sign(start, indent);
      follows_lines = loosest == kComma && !fits(start, end, kept);
      if ((follows_lines && !is_forced_between(start, end)) || !fill(start, end, indent, kept)) return false;
    }
    return true;
  }

  // Under a bracket, where operands line up, an operator ends its line.
  void break_after_sign(std::size_t stop, int indent) {
    const std::uint32_t size = break_at(stop).sign_size;
    out_.append(line_.text, stops_[stop].at, size);
    break_line(stop, indent, indent);
    written_ahead_ = size;
    column_ -= size;
  }

  bool fill_brackets(std::size_t from, std::size_t to, int reserved) {
    for (std::size_t open = from + 1; open < to; open = after(open)) {
      const std::size_t close = close_of(open);
      const int kept = tail(close, to, reserved);
      copy(from, open);
      from = close;
      if (!is_forced_between(open - 1, close + 1) && has_room(open, close, kept)) {
        copy(open, close);
      } else if (!aligned(open, close, kept)) {
        return false;
      }
    }
    const bool is_within = has_room(from, to, reserved);
    copy(from, to);
    return is_within;
  }

  void contents(std::size_t open, std::size_t close, int indent) {
    const Break& bracket = break_at(open);
    if (!break_at(close).is_forced && fits(open, close, 0)) return copy(open, close);
    std::vector<std::size_t> ends;
    for (std::size_t stop = open + 1; stop < close; stop = after(stop)) {
      if (break_at(stop).type == Break::Type::Comma) ends.push_back(stop);
    }
    const bool has_comma = bracket.takes_comma && (!ends.empty() || break_at(close).is_forced);
    ends.push_back(close);
    std::size_t from = open;
    for (const std::size_t end : ends) {
      const int reserved = end == close && has_comma ? 1 : 0;
      if (from != open && (!bracket.is_filled || break_at(from).is_forced || !fits(from, end, reserved))) {
        break_line(from, indent, indent);
      }
      segment(from, end, indent, reserved);
      from = end;
    }
    if (has_comma) put(',');
  }

  const Line& line_;
  int width_;
  bool aligns_;
  std::string& out_;
  std::vector<Stop> stops_;
  std::int64_t column_ = 0;
  std::uint32_t written_ahead_ = 0;  // the start of the next text, which ended the last line instead
};

}  // namespace

void lay_out(const Line& line, int indent, Wrapping wrapping, std::string& out) {
  out.append(indent, ' ');
  // Python that is one column too long reads better whole.
  const bool is_short =
      line.text.size() + indent <= static_cast<std::size_t>(wrapping.width) + (wrapping.aligns ? 1 : 0);
  if (line.breaks.empty() || (is_short && std::ranges::none_of(line.breaks, &Break::is_forced))) {
    out += line.text;
  } else {
    LineBreaker(line, wrapping, out).run(indent);
  }
}

}  // namespace eml
