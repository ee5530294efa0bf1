#include "syntax/python/scanner.h"

#include <algorithm>
#include <array>
#include <cstdio>

#include "base/limits.h"
#include "base/unicode/database.h"
#include "syntax/characters.h"

namespace eml {
namespace {

using Cause = ScanFault::Cause;

constexpr std::uint32_t kTabStop = 8;
// In the order of their numbers, which follow ScannedType::Dedent.
constexpr auto kOperators = std::to_array<std::string_view>(
    {"(",  ")",  "[",  "]",  ":",  ",",   ";",   "+",   "-",  "*",   "/",  "|",  "&",  "<",   ">",  "=",
     ".",  "%",  "{",  "}",  "==", "!=",  "<=",  ">=",  "~",  "^",   "<<", ">>", "**", "+=",  "-=", "*=",
     "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "**=", "//", "//=", "@",  "@=", "->", "...", ":=", "!"});

bool may_be_in_name(char byte) { return is_ascii_name_character(byte) || !is_ascii(byte); }

std::string invalid_character(std::string_view text) {
  const Character character = character_at(text, 0);
  std::array<char, 16> code{};
  std::snprintf(code.data(), code.size(), "U+%04X", static_cast<unsigned>(character.code));
  if (!unicode_database::has_any_class(character.code, unicode_database::kPrintable)) {
    return std::string("invalid non-printable character ") + code.data();
  }
  return "invalid character '" + std::string(text.substr(0, character.size)) + "' (" + code.data() + ")";
}

}  // namespace

std::optional<Scanned> PythonScanner::next(ReadLine read_line) {
  read_line_ = &read_line;
  std::optional<Scanned> token;
  try {
    token = scan();
  } catch (const Stop&) {
    token.reset();
  }
  read_line_ = nullptr;
  return token;
}

std::uint32_t PythonScanner::line_of(std::uint32_t offset) const {
  return static_cast<std::uint32_t>(std::ranges::upper_bound(line_starts_, offset) - line_starts_.begin());
}

Range PythonScanner::rest_from(std::uint32_t line) const {
  if (line == 0) return {};
  return {line_starts_[line - 1], static_cast<std::uint32_t>(text_.size()) - (has_added_line_break_ ? 1 : 0)};
}

std::optional<std::uint32_t> PythonScanner::open_bracket() const {
  return brackets_.empty() ? std::nullopt : std::optional(brackets_.back());
}

int PythonScanner::current() {
  if (at_ < text_.size()) return static_cast<unsigned char>(text_[at_]);
  is_drained_ = is_drained_ || !(*read_line_)(text_) || at_ == text_.size();
  if (is_drained_) return kEnd;
  line_starts_.push_back(at_);
  has_added_line_break_ = text_.back() != '\n';
  if (has_added_line_break_) text_ += '\n';
  if (text_.find('\0', at_) != std::string::npos) stop_at(at_, "source code cannot contain null bytes");
  return static_cast<unsigned char>(text_[at_]);
}

void PythonScanner::stop(std::string message, Range range, Cause cause) {
  fault_.fault.message = std::move(message);
  fault_.fault.range = range;
  fault_.cause = cause;
  fault_.is_cut_short |= cause == Cause::EndOfText;
  throw Stop{};
}

void PythonScanner::stop_in_indentation(PythonFault::Type type, std::string message) {
  fault_.fault.type = type;
  const auto place =
      static_cast<std::uint32_t>(message.starts_with("unindent") ? text_.size() - 1 : line_starts_.back());
  stop(std::move(message), {place, place}, Cause::Indentation);
}

std::string PythonScanner::in_format(std::string_view message) const {
  return (formats_.back().opening.is_template ? "t-string: " : "f-string: ") + std::string(message);
}

Scanned PythonScanner::scan() {
  for (;;) {
    const bool is_in_text = !formats_.empty() && formats_.back().is_in_text;
    if (const std::optional<Scanned> token = is_in_text ? format_text() : scan_code()) return *token;
  }
}

// Empty where it passed over something that is no token.
std::optional<Scanned> PythonScanner::scan_code() {
  if (is_at_line_start_) start_line();
  if (pending_indents_ != 0) {
    const bool indents = pending_indents_ > 0;
    pending_indents_ += indents ? -1 : 1;
    return indents ? since(line_starts_.back(), ScannedType::Indent) : since(at_, ScannedType::Dedent);
  }
  while (current() == ' ' || current() == '\t' || current() == '\f') ++at_;
  const std::uint32_t begin = at_;
  if (current() == kEnd) {
    if (!brackets_.empty()) stop("unexpected EOF in multi-line statement", {at_, at_}, Cause::EndOfText);
    return since(begin, ScannedType::End);
  }
  if (current() == '#') {
    while (current() != '\n' && current() != '\r') ++at_;
    if (is_lenient_) return since(begin, ScannedType::Comment);
  }
  if (current() == '\r') ++at_;
  const char first = ahead(0);
  if (first == '\n') return line_break(begin);
  if (is_digit(first) || (first == '.' && is_digit(ahead(1)))) return number();
  if (may_be_in_name(first)) return name();
  if (first == '"' || first == '\'') return string(at_);
  if (first != '\\') return symbol();
  join_lines();
  return std::nullopt;
}

void PythonScanner::start_line() {
  is_at_line_start_ = false;
  Indentation width;
  std::uint32_t before_backslash = 0;
  for (;;) {
    if (current() == '\\') {
      if (before_backslash == 0) before_backslash = width.columns;
      join_lines();
      continue;
    }
    if (current() == '\f') {
      width = {};
    } else if (current() == ' ' || current() == '\t') {
      width.columns += current() == '\t' ? kTabStop - width.columns % kTabStop : 1;
      ++width.characters;
    } else {
      break;
    }
    ++at_;
  }
  is_blank_line_ = current() == '#' || current() == '\n' || current() == '\r';
  if (is_blank_line_ || !brackets_.empty()) return;
  indent_to(before_backslash != 0 ? Indentation{before_backslash, before_backslash} : width);
}

void PythonScanner::indent_to(Indentation width) {
  bool is_consistent = true;
  if (width.columns > indents_.back().columns) {
    if (indents_.size() > limits::kIndentDepth) {
      stop_in_indentation(PythonFault::Type::Indentation, "too many levels of indentation");
    }
    is_consistent = width.characters > indents_.back().characters;
    indents_.push_back(width);
    ++pending_indents_;
  } else {
    for (; width.columns < indents_.back().columns; indents_.pop_back()) --pending_indents_;
    if (width.columns != indents_.back().columns) {
      stop_in_indentation(PythonFault::Type::Indentation, "unindent does not match any outer indentation level");
    }
    is_consistent = width.characters == indents_.back().characters;
  }
  if (!is_consistent) stop_in_indentation(PythonFault::Type::Tab, "inconsistent use of tabs and spaces in indentation");
}

void PythonScanner::join_lines() {
  at_ += ahead(1) == '\r' ? 2 : 1;
  if (current() != '\n') stop("unexpected character after line continuation character", {at_, at_}, Cause::Backslash);
  ++at_;
  if (current() == kEnd) stop("unexpected EOF in multi-line statement", {at_ - 1, at_ - 1}, Cause::EndOfText);
}

std::optional<Scanned> PythonScanner::line_break(std::uint32_t begin) {
  ++at_;
  is_at_line_start_ = true;
  if (!is_blank_line_ && brackets_.empty()) return since(begin, ScannedType::Newline);
  return is_lenient_ ? std::optional(since(begin, ScannedType::BlankLine)) : std::nullopt;
}

Scanned PythonScanner::name() {
  const std::uint32_t begin = at_;
  std::string letters;
  while (std::string_view("bfrtu").find(static_cast<char>(ahead(0) | 32)) != std::string_view::npos &&
         letters.find(static_cast<char>(ahead(0) | 32)) == std::string::npos) {
    letters += static_cast<char>(text_[at_++] | 32);
    if (ahead(0) != '"' && ahead(0) != '\'') continue;
    check_prefix({begin, at_});
    return string(begin);
  }
  while (may_be_in_name(ahead(0))) ++at_;
  if (!is_lenient_) check_name({begin, at_});
  return since(begin, ScannedType::Name);
}

void PythonScanner::check_prefix(Range range) {
  const auto has = [&](char letter) {
    return std::ranges::any_of(text(range), [&](char each) { return (each | 32) == letter; });
  };
  for (const std::string_view pair : {"ub", "ur", "uf", "ut", "bf", "bt", "ft"}) {
    if (has(pair[0]) && has(pair[1])) {
      stop(std::string("'") + pair[0] + "' and '" + pair[1] + "' prefixes are incompatible", range);
    }
  }
}

void PythonScanner::check_name(Range range) {
  const std::uint32_t end = name_end(text_, range.begin, Dialect::Python);
  if (end < range.end) stop_at(end, invalid_character(text({end, range.end})));
}

Scanned PythonScanner::symbol() {
  const std::uint32_t begin = at_;
  const char first = ahead(0);
  if (first < ' ' || first == '\x7F') stop_at(at_, invalid_character(text({at_, at_ + 1})));
  FormatString* format = formats_.empty() ? nullptr : &formats_.back();
  const bool is_in_field = format != nullptr && brackets_.size() == format->brackets + format->fields;
  // In a field, a colon starts the format even before `=`.
  const std::string_view rest = text({at_, at_ + (is_in_field && first == ':' ? 1 : 3)});
  std::size_t size = 0;
  std::size_t index = kOperators.size();
  for (std::size_t i = 0; i < kOperators.size(); ++i) {
    if (kOperators[i][0] != first || kOperators[i].size() <= size || !rest.starts_with(kOperators[i])) continue;
    size = kOperators[i].size();
    index = i;
  }
  if (first == '(' || first == '[' || first == '{') {
    if (brackets_.size() >= limits::kBracketDepth) stop_at(at_, "too many nested parentheses");
    brackets_.push_back(at_);
  } else if (first == ')' || first == ']' || first == '}') {
    if (is_in_field && format->fields == 0) stop_at(at_, in_format("single '}' is not allowed"));
    if (is_in_field && first != '}') stop_at(at_, in_format(std::string("unmatched '") + first + "'"));
    close_bracket();
  }
  if (is_in_field && (first == ':' || first == '}')) {
    format->is_in_text = true;
    if (first == '}') --format->fields;
  }
  at_ += std::max<std::size_t>(size, 1);
  return since(begin, static_cast<ScannedType>(static_cast<std::size_t>(ScannedType::Dedent) + 1 + index));
}

void PythonScanner::close_bracket() {
  const char closer = ahead(0);
  if (brackets_.empty()) {
    if (!is_lenient_) stop_at(at_, std::string("unmatched '") + closer + "'");
    return;
  }
  const std::uint32_t place = brackets_.back();
  brackets_.pop_back();
  const char opener = text_[place];
  if (is_lenient_ || closer == (opener == '(' ? ')' : opener == '[' ? ']' : '}')) return;
  std::string message =
      std::string("closing parenthesis '") + closer + "' does not match opening parenthesis '" + opener + "'";
  if (line_of(place) != line_count()) message += " on line " + std::to_string(line_of(place));
  stop_at(at_, std::move(message));
}

}  // namespace eml
