// String literals: joining, escapes and the fields of f-strings.
#include <unictype.h>
#include <uniname.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/text.h"
#include "syntax/characters.h"
#include "syntax/parser.h"

namespace eml {
namespace {

// UNINAME_INVALID if there is none. libunistring lacks the names that are made from a code point.
char32_t character_named(std::string_view name) {
  constexpr std::string_view kIdeograph = "cjk unified ideograph-";
  const std::string lower = ascii_lower(std::string(name));
  if (!lower.starts_with(kIdeograph)) return unicode_name_character(lower.c_str());
  const std::string_view digits = name.substr(kIdeograph.size());
  std::uint32_t code = 0;
  const bool is_number =
      std::from_chars(digits.begin(), digits.end(), code, 16).ptr == digits.end() && digits.size() <= 5;
  const bool is_compatibility_form = code >= 0xF900 && code <= 0xFAFF;
  return is_number && !is_compatibility_form && uc_is_property_unified_ideograph(code) ? code : UNINAME_INVALID;
}

}  // namespace

Node* Parser::strings() {
  const std::uint32_t begin = here();
  const Opening first = opening_of(source_.text(token_->range));
  const auto contents = [](Range range, const Opening& opening) {
    return Range{range.begin + opening.size, range.end - opening.quote_size};
  };
  if (at(Type::String) && !first.is_bytes && !next_is(Type::String) && !next_is(Type::FormatStart)) {
    const std::string_view text = source_.text(contents(token_->range, first));
    if (first.is_raw || text.find('\\') == std::string_view::npos)
      return arena_.leaf(Kind::String, token_++->range, text);
  }

  const std::size_t mark = stack_.size();
  std::string pending;
  bool has_fields = false;
  while (at(Type::String) || at(Type::FormatStart)) {
    const Range piece = token_++->range;
    const Opening opening = opening_of(source_.text(piece));
    if (opening.is_bytes != first.is_bytes) fail(piece, "bytes cannot be joined to text");
    if (opening.is_template != first.is_template) fail(piece, "a t-string can be joined only to another t-string");
    if (opening.has_fields) {
      has_fields = true;
      format_parts(pending, opening, true);
      expect(Type::FormatEnd, "the end of the f-string");
    } else {
      decode(pending, contents(piece, opening), opening, false);
    }
    if (piece.begin != begin || at(Type::String) || at(Type::FormatStart)) {
      // The pieces inside this one's fields are already there, and belong after it.
      auto& pieces = layout_.string_pieces;
      auto place = pieces.end();
      while (place != pieces.begin() && place[-1].begin > piece.begin) --place;
      pieces.insert(place, since(piece.begin));
    }
  }
  if (!has_fields) return arena_.leaf(first.is_bytes ? Kind::Bytes : Kind::String, since(begin), arena_.keep(pending));
  flush_text(pending, token_[-1].range.begin);
  return make_items(first.is_template ? Kind::TemplateStr : Kind::JoinedStr, begin, mark);
}

void Parser::decode(std::string& out, Range range, const Opening& opening, bool doubled_braces) {
  const std::string& text = source_.text();
  for (std::uint32_t at = range.begin; at < range.end;) {
    const char byte = text[at];
    if (opening.is_bytes && !is_ascii(byte)) fail({at, at + 1}, "a bytes literal can hold only ASCII characters");
    if (byte == '\\' && !opening.is_raw && at + 1 < range.end) {
      at = decode_escape(out, at, range.end, opening.is_bytes);
    } else {
      out += byte;
      at += doubled_braces && (byte == '{' || byte == '}') ? 2 : 1;
    }
  }
}

// Decodes the escape at `at`, and gives the offset after it.
std::uint32_t Parser::decode_escape(std::string& out, std::uint32_t at, std::uint32_t end, bool is_bytes) {
  constexpr std::string_view kLetters = "\\'\"abfnrtv";
  constexpr std::string_view kMeanings = "\\'\"\a\b\f\n\r\t\v";
  constexpr char32_t kLastCodePoint = 0x10FFFF;
  const std::string& text = source_.text();
  const char letter = text[at + 1];
  std::uint32_t next = at + 2;
  if (letter == '\n') return next;
  if (const std::size_t index = kLetters.find(letter); index != std::string_view::npos) {
    out += kMeanings[index];
    return next;
  }

  char32_t code = 0;
  if (digit_value(letter) < 8) {
    for (next = at + 1; next < std::min(end, at + 4) && digit_value(text[next]) < 8; ++next) {
      code = code * 8 + digit_value(text[next]);
    }
  } else if (letter == 'x' || (!is_bytes && (letter == 'u' || letter == 'U'))) {
    const std::uint32_t digits = letter == 'x' ? 2 : letter == 'u' ? 4 : 8;
    for (; next < at + 2 + digits; ++next) {
      if (next >= end || digit_value(text[next]) == 16) {
        fail({at, next}, std::string("\\") + letter + " needs " + std::to_string(digits) + " hexadecimal digits");
      }
      code = code * 16 + digit_value(text[next]);
    }
    if (code > kLastCodePoint) fail({at, next}, "there is no such Unicode character");
  } else if (letter == 'N' && !is_bytes) {
    const std::string_view rest = source_.text({next, end});
    const std::size_t close = rest.find('}');
    if (!rest.starts_with('{') || close == std::string_view::npos) fail({at, next}, "\\N needs a name in braces");
    code = character_named(rest.substr(1, close - 1));
    next += close + 1;
    if (code == UNINAME_INVALID) fail({at, next}, "unknown Unicode character name");
  } else {
    out += '\\';
    return at + 1;
  }
  is_bytes ? out.push_back(static_cast<char>(code)) : append_character(out, code);
  return next;
}

// Pushes the parts that it reads. Text stays in `pending` until a field follows, because more may join it.
void Parser::format_parts(std::string& pending, const Opening& opening, bool doubled_braces) {
  for (;;) {
    if (at(Type::FormatText)) {
      decode(pending, token_++->range, opening, doubled_braces);
    } else if (at(Type::LeftBrace)) {
      field(pending, opening);
    } else {
      return;
    }
  }
}

void Parser::flush_text(std::string& pending, std::uint32_t offset) {
  if (!pending.empty()) stack_.push_back(arena_.leaf(Kind::String, {offset, offset}, arena_.keep(pending)));
  pending.clear();
}

std::string Parser::without_comments(Range range) const {
  std::string text;
  auto comment = std::ranges::lower_bound(layout_.field_comments, range.begin, {}, &Range::begin);
  for (; comment != layout_.field_comments.end() && comment->begin < range.end; ++comment) {
    text += source_.text({range.begin, comment->begin});
    range.begin = comment->end;
  }
  return text += source_.text(range);
}

void Parser::field(std::string& pending, const Opening& opening) {
  const std::uint32_t begin = token_++->range.begin;
  if (at(Type::Lambda)) fail(token_->range, "a lambda in an f-string needs parentheses");
  Node* value = bracketed(&Parser::assigned_value);
  const bool documents = accept(Type::Equal);
  const std::string label = documents ? without_comments({begin + 1, here()}) : "";
  pending += label;
  flush_text(pending, begin);

  Op conversion = Op::None;
  if (accept(Type::Exclamation)) {
    const bool adjacent = token_[-1].range.end == here();
    conversion = is_word(*token_, "s") ? Op::Str : is_word(*token_, "r") ? Op::Repr : Op::Ascii;
    if (!adjacent || (conversion == Op::Ascii && !is_word(*token_, "a")))
      unexpected("'s', 'r' or 'a' directly after '!'");
    ++token_;
  }
  Node* format = nullptr;
  if (accept(Type::Colon)) {
    const std::uint32_t format_begin = token_[-1].range.end;
    const std::size_t mark = stack_.size();
    format_parts(pending, opening, false);
    flush_text(pending, here());
    format = make_items(Kind::JoinedStr, format_begin, mark);
  }
  expect(Type::RightBrace, "'}'");
  if (documents && !format && conversion == Op::None) conversion = Op::Repr;
  stack_.push_back(make(Kind::FormattedValue, begin, {value, format}, conversion, documents ? kSelfDocumenting : 0U));
  stack_.back()->text = arena_.keep(label);
}

}  // namespace eml
