#include "translate/line.h"

#include <algorithm>

#include "base/text.h"

namespace eml {
namespace {

// Works from the outside in: a bracket stays on its line if it fits, else its contents get a line, else each item
// does. So whatever encloses a broken bracket is broken too, and laying out the result again changes nothing.
class LineBreaker {
 public:
  LineBreaker(const Line& line, int width, std::string& out) : line_(line), width_(width), out_(out) {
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
    out_.append(line_.text, stops_[from].at, stops_[to].at - stops_[from].at);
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
  std::string& out_;
  std::vector<Stop> stops_;
  std::int64_t column_ = 0;
};

}  // namespace

void lay_out(const Line& line, int indent, int width, std::string& out) {
  out.append(indent, ' ');
  const bool is_short = line.text.size() + indent <= static_cast<std::size_t>(width);
  if (line.breaks.empty() || (is_short && std::ranges::none_of(line.breaks, &Break::is_forced))) {
    out += line.text;
  } else {
    LineBreaker(line, width, out).run(indent);
  }
}

}  // namespace eml
