// String literals: joining, escapes and the fields of f-strings.
#include <algorithm>
#include <utility>

#include "base/text.h"
#include "base/unicode/database.h"
#include "syntax/characters.h"
#include "syntax/parser.h"

namespace eml {

Node* Parser::strings() {
  const std::uint32_t begin = here();
  const Opening first = opening_of(source_.text(token_->range));
  const auto contents = [](Range range, const Opening& opening) {
    return Range{range.begin + opening.size, range.end - opening.quote_size};
  };
  const auto prefix_flag = [&](Range piece) { return source_.text()[piece.begin] == 'u' ? kUnicodePrefix : 0U; };
  if (at(Type::String) && !first.is_bytes && !next_is(Type::String) && !next_is(Type::FormatStart)) {
    const std::string_view text = source_.text(contents(token_->range, first));
    if (first.is_raw || text.find('\\') == std::string_view::npos) {
      const Range whole = token_++->range;
      return arena_.leaf(Kind::String, whole, text, prefix_flag(whole));
    }
  }

  const std::size_t mark = stack_.size();
  Pending pending;
  bool has_fields = false;
  while (at(Type::String) || at(Type::FormatStart)) {
    const Range piece = token_++->range;
    const Opening opening = opening_of(source_.text(piece));
    if (opening.is_bytes != first.is_bytes || opening.is_template != first.is_template) {
      opening.is_template == first.is_template
          ? worded("cannot mix bytes and nonbytes literals")
          : worded("cannot mix t-string literals with string or bytes literals", {begin, piece.end});
      fail(piece, opening.is_bytes != first.is_bytes ? "bytes cannot be joined to text"
                                                     : "a t-string can be joined only to another t-string");
    }
    if (opening.has_fields) {
      has_fields = true;
      format_parts(pending, opening, true);
      expect(Type::FormatEnd, "the end of the f-string");
    } else {
      if (!pending.range) pending.flags = prefix_flag(piece);
      pending.cover(piece);
      decode(pending.text, contents(piece, opening), opening, false);
    }
    if (piece.begin != begin || at(Type::String) || at(Type::FormatStart)) {
      // The pieces inside this one's fields are already there, and belong after it.
      auto& pieces = layout_.string_pieces;
      auto place = pieces.end();
      while (place != pieces.begin() && place[-1].begin > piece.begin) --place;
      pieces.insert(place, since(piece.begin));
    }
  }
  if (!has_fields)
    return arena_.leaf(first.is_bytes ? Kind::Bytes : Kind::String, since(begin), arena_.keep(pending.text),
                       pending.flags);
  flush_text(pending);
  return make_items(first.is_template ? Kind::TemplateStr : Kind::JoinedStr, begin, mark);
}

void Parser::decode(std::string& out, Range range, const Opening& opening, bool doubled_braces) {
  const std::string& text = source_.text();
  for (std::uint32_t at = range.begin; at < range.end;) {
    const char byte = text[at];
    if (opening.is_bytes && !is_ascii(byte))
      worded("bytes can only contain ASCII literal characters", token_[-1].range)
          .fail({at, at + 1}, "a bytes literal can hold only ASCII characters");
    if (byte == '\\' && !opening.is_raw && at + 1 < range.end) {
      at = decode_escape(out, at, range, opening.is_bytes);
    } else {
      if (byte == '\\' && !opening.is_raw) note_unknown_escape({at, at + 2}, range);
      out += byte;
      at += doubled_braces && (byte == '{' || byte == '}') ? 2 : 1;
    }
  }
}

void Parser::note_unknown_escape(Range escape, Range literal) {
  std::vector<Range>& escapes = layout_.unknown_escapes;
  if (escapes.empty() || escapes.back().begin < literal.begin) escapes.push_back(escape);
}

// Decodes the escape at `at`, and gives the offset after it.
std::uint32_t Parser::decode_escape(std::string& out, std::uint32_t at, Range literal, bool is_bytes) {
  constexpr std::string_view kLetters = "\\'\"abfnrtv";
  constexpr std::string_view kMeanings = "\\'\"\a\b\f\n\r\t\v";
  constexpr char32_t kLastCodePoint = 0x10FFFF;
  const std::string& text = source_.text();
  const char letter = text[at + 1];
  const std::uint32_t end = literal.end;
  std::uint32_t next = at + 2;
  const auto refuse = [&](std::string message, std::string_view reason) {
    const bool runs_to_end = letter == 'N' && next == at + 2 && next < end && text[next] == '{';
    word_bad_escape({at, runs_to_end ? end : next}, literal, is_bytes, reason);
    fail({at, next}, std::move(message));
  };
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
    if (code > 0xFF) note_unknown_escape({at, next}, literal);
  } else if (letter == 'x' || (!is_bytes && (letter == 'u' || letter == 'U'))) {
    const std::uint32_t digits = letter == 'x' ? 2 : letter == 'u' ? 4 : 8;
    for (; next < at + 2 + digits; ++next) {
      if (next >= end || digit_value(text[next]) == 16) {
        refuse(std::string("\\") + letter + " needs " + std::to_string(digits) + " hexadecimal digits",
               std::string("truncated \\") + letter + std::string(digits, 'X') + " escape");
      }
      code = code * 16 + digit_value(text[next]);
    }
    if (code > kLastCodePoint) refuse("there is no such Unicode character", "illegal Unicode character");
  } else if (letter == 'N' && !is_bytes) {
    const std::string_view rest = source_.text({next, end});
    const std::size_t close = rest.find('}');
    if (!rest.starts_with('{') || close == std::string_view::npos)
      refuse("\\N needs a name in braces", "malformed \\N character escape");
    const std::u32string named = unicode_database::characters_named(rest.substr(1, close - 1));
    next += close + 1;
    if (named.size() != 1) refuse("unknown Unicode character name", "unknown Unicode character name");
    code = named[0];
  } else {
    if (is_ascii(letter)) note_unknown_escape({at, next}, literal);
    out += '\\';
    return at + 1;
  }
  is_bytes ? out.push_back(static_cast<char>(code)) : append_character(out, code);
  return next;
}

// Pushes the parts that it reads.
void Parser::format_parts(Pending& pending, const Opening& opening, bool doubled_braces) {
  for (;;) {
    if (at(Type::FormatText)) {
      pending.cover(token_->range);
      decode(pending.text, token_++->range, opening, doubled_braces);
    } else if (at(Type::LeftBrace)) {
      field(pending, opening);
    } else {
      return;
    }
  }
}

void Parser::flush_text(Pending& pending) {
  if (pending.range && !pending.text.empty())
    stack_.push_back(arena_.leaf(Kind::String, *pending.range, arena_.keep(pending.text), pending.flags));
  pending = {};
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

Op Parser::conversion(const Opening& opening) {
  const Range mark = token_[-1].range;
  const Op op = is_word(*token_, "s") ? Op::Str : is_word(*token_, "r") ? Op::Repr : Op::Ascii;
  if (mark.end != here() || (op == Op::Ascii && !is_word(*token_, "a"))) {
    if (!at(Type::Name)) {
      word_in_field(opening, at(Type::Colon) || at(Type::RightBrace) ? "missing conversion character"
                                                                     : "invalid conversion character");
    } else if (mark.end != here()) {
      word_in_field(opening, "conversion type must come right after the exclamation mark");
      wording_.range.begin = mark.begin;
    } else {
      word_in_field(opening,
                    "invalid conversion character '" + written(token_->range) + "': expected 's', 'r', or 'a'");
    }
    unexpected("'s', 'r' or 'a' directly after '!'");
  }
  ++token_;
  return op;
}

void Parser::field(Pending& pending, const Opening& opening) {
  const std::uint32_t begin = token_++->range.begin;
  if (at(Type::Lambda)) {
    word_in_field(opening, "lambda expressions are not allowed without parentheses");
    const Token* colon = token_;
    while (colon->type != Type::Colon && colon->type != Type::Newline) ++colon;
    wording_.range.end = colon->range.end;
    fail(token_->range, "a lambda in an f-string needs parentheses");
  }
  if (at(Type::Equal) || at(Type::Exclamation) || at(Type::Colon) || at(Type::RightBrace)) {
    word_in_field(opening, "valid expression required before '" + written(token_->range) + "'");
  } else if (!at_expression() && !at(Type::Yield)) {
    word_in_field(opening, "expecting a valid expression after '{'");
  }
  Node* value = bracketed(&Parser::assigned_value);
  const bool documents = accept(Type::Equal);
  const std::string label = documents || opening.is_template ? without_comments({begin + 1, here()}) : "";
  if (documents) {
    pending.cover({begin + 1, here()});
    pending.text += label;
  }
  flush_text(pending);

  Op op = accept(Type::Exclamation) ? conversion(opening) : Op::None;
  Node* format = nullptr;
  if (accept(Type::Colon)) {
    const std::uint32_t format_begin = token_[-1].range.begin;
    const std::size_t mark = stack_.size();
    Opening inner = opening;
    inner.is_template = false;
    format_parts(pending, inner, false);
    flush_text(pending);
    format = make_items(Kind::JoinedStr, format_begin, mark);
  }
  if (!at(Type::RightBrace) && !word_after_expression()) {
    word_in_field(opening, op != Op::None ? "expecting ':' or '}'"
                           : documents    ? "expecting '!', or ':', or '}'"
                                          : "expecting '=', or '!', or ':', or '}'");
  }
  expect(Type::RightBrace, "'}'");
  if (documents && !format && op == Op::None) op = Op::Repr;
  stack_.push_back(make(Kind::FormattedValue, begin, {value, format}, op, documents ? kSelfDocumenting : 0U));
  stack_.back()->text = arena_.keep(label);
}

}  // namespace eml
