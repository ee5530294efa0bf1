// String literals: as they were written, or in the one canonical spelling.
#include <algorithm>
#include <cstdio>
#include <utility>

#include "syntax/tokenize.h"
#include "translate/printer.h"

namespace eml {
namespace {

void collect_fields(const Node* text, std::vector<const Node*>& fields) {
  for (const Node* part : text->children()) {
    if (!part->is(Kind::FormattedValue)) continue;
    fields.push_back(part);
    if (part->format()) collect_fields(part->format(), fields);
  }
}

// Whether a colon would be left outside all brackets, where it starts the format.
bool has_open_colon(const Node* value, Dialect dialect) {
  if (value->is(Kind::Lambda)) return true;
  if (value->is(Kind::IfExp)) return dialect == Dialect::Eml || has_open_colon(value->right(), dialect);
  const bool is_open =
      value->is(Kind::Yield) || value->is(Kind::YieldFrom) || (value->is(Kind::Tuple) && !value->has(kParenthesized));
  return is_open && std::ranges::any_of(value->children(),
                                        [&](const Node* item) { return item && has_open_colon(item, dialect); });
}

}  // namespace

void Printer::string(const Node* node) {
  if (keeps_style() && (is_eml() || !has_raw_line_break(node))) {
    std::vector<const Node*> fields;
    collect_fields(node, fields);
    std::erase_if(fields, [&](const Node* field) { return !needs_rewriting(field); });
    // The text that {x=} shows cannot be kept beside a different spelling of x.
    if (std::ranges::none_of(fields, [](const Node* field) { return field->has(kSelfDocumenting); })) {
      return copy_string(node, fields);
    }
  } else if (options_.keeps_layout && node->is(Kind::String) && field_depth_ == 0) {
    const auto& pieces = program_.layout.string_pieces;
    const bool is_whole = !std::ranges::binary_search(pieces, node->range.begin, {}, &Range::begin);
    if (is_whole && opening_of(source_.text(node->range)).quote_size == 3) return put(source_.text(node->range));
  }
  displace_field_comments(node->range);
  // Python before 3.12 cannot read an f-string's own quote inside its fields.
  const char quote = field_depth_ % 2 == 0 ? '"' : '\'';
  put(node->is(Kind::Bytes) ? "b" : node->is(Kind::JoinedStr) ? "f" : node->is(Kind::TemplateStr) ? "t" : "");
  put(quote);
  escaped(node->text, quote, node->is(Kind::Bytes), "");
  format_parts(node, quote, false);
  put(quote);
}

// Whether the field's expression must be spelled differently from the source.
bool Printer::needs_rewriting(const Node* field) const {
  if (program_.dialect == options_.dialect)
    return options_.symbols != Symbols::AsWritten && !field->has(kSelfDocumenting);
  bool differs = false;
  walk(field->value(), [&](const Node* node) {
    differs |=
        node->is(Kind::IfExp) || node->op == Op::BitXor || node->has(kQuoted | kDisplayForm | kNotation | kAliased);
    if (differs || is_eml() || !is_string(node)) return !differs;
    // The Strings inside an f-string are not literals of their own.
    std::vector<const Node*> inner;
    collect_fields(node, inner);
    differs =
        has_raw_line_break(node) || std::ranges::any_of(inner, [&](const Node* each) { return needs_rewriting(each); });
    return false;
  });
  return differs;
}

// EML lets a one-quote string run over a line break, and Python does not.
bool Printer::has_raw_line_break(const Node* node) const {
  if (program_.dialect != Dialect::Eml) return false;
  const auto is_broken = [&](Range piece) {
    const std::string_view text = source_.text(piece);
    if (text.find('\n') == std::string_view::npos || opening_of(text).quote_size == 3) return false;
    for (std::size_t at = 0; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
      if (text[at] == '\n') return true;
    }
    return false;
  };
  const std::vector<Range>& pieces = program_.layout.string_pieces;
  auto piece = std::ranges::lower_bound(pieces, node->range.begin, {}, &Range::begin);
  if (piece == pieces.end() || piece->begin != node->range.begin) return is_broken(node->range);
  for (; piece != pieces.end() && piece->begin < node->range.end; ++piece) {
    if (is_broken(*piece)) return true;
  }
  return false;
}

void Printer::copy_string(const Node* node, const std::vector<const Node*>& fields) {
  auto field = fields.begin();
  const auto copy = [&](Range range) {
    for (; field != fields.end() && (*field)->range.begin < range.end; ++field) {
      put(source_.text({range.begin, (*field)->value()->range.begin}));
      rewritten_field(*field);
      range.begin = (*field)->value()->range.end;
    }
    put(source_.text(range));
  };
  const std::vector<Range>& pieces = program_.layout.string_pieces;
  auto piece = std::ranges::lower_bound(pieces, node->range.begin, {}, &Range::begin);
  if (piece == pieces.end() || piece->begin != node->range.begin) return copy(node->range);
  copy(*piece);
  for (std::uint32_t end = piece->end; end < node->range.end; end = piece->end) {
    piece = std::ranges::lower_bound(piece, pieces.end(), end, {}, &Range::begin);
    const std::size_t breaks = line_.breaks.size();
    before_operator(Precedence::Primary, piece->begin);
    // Pieces that the author put on separate lines stay so.
    if (line_.breaks.size() > breaks && source_.text({end, piece->begin}).find('\n') != std::string_view::npos) {
      line_.breaks.back().is_forced = true;
    }
    copy(*piece);
  }
}

// An expression that is printed afresh has no room for the comments inside it.
void Printer::displace_field_comments(Range range) {
  if (!options_.keeps_layout || field_depth_ > 0) return;
  const std::vector<Range>& comments = program_.layout.field_comments;
  auto comment = std::ranges::lower_bound(comments, range.begin, {}, &Range::begin);
  for (; comment != comments.end() && comment->begin < range.end; ++comment) displaced_.push_back(*comment);
}

// Writes over the value's own range. Any parentheses around that are copied with the rest of the literal.
void Printer::rewritten_field(const Node* field) {
  const Node* value = field->value();
  displace_field_comments(value->range);
  ++field_depth_;
  unbroken([&] {
    if (value->is(Kind::Tuple) && value->has(kParenthesized)) return expression(value);
    !value->has(kParenthesized) && has_open_colon(value, options_.dialect) ? parenthesized(value) : bare(value);
  });
  --field_depth_;
}

// `braces` is how an f-string writes them: "{{" doubled, "\\" as escapes, or "" as they are.
void Printer::escaped(std::string_view text, char quote, bool is_bytes, std::string_view braces) {
  constexpr std::string_view kControls = "\b\t\n\f\r";
  constexpr std::string_view kLetters = "btnfr";
  const auto put_code = [&](bool is_short, unsigned code) {
    std::array<char, 8> escape{};
    std::snprintf(escape.data(), escape.size(), is_short ? "\\x%02x" : "\\u%04x", code);
    put(escape.data());
  };
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const auto byte = static_cast<unsigned char>(c);
    if (c == quote || c == '\\') {
      put('\\');
      put(c);
    } else if ((c == '{' || c == '}') && !braces.empty()) {
      braces == "{{" ? put(std::string(2, c)) : put_code(true, byte);
    } else if (byte < ' ' && kControls.find(c) != std::string_view::npos) {
      put('\\');
      put(kLetters[kControls.find(c)]);
    } else if (byte < ' ' || (is_bytes && byte > '~')) {
      put_code(is_bytes, byte);
    } else if (byte == 0xED && static_cast<unsigned char>(text[i + 1]) >= 0xA0) {
      put_code(false, 0xD000 | ((text[i + 1] & 0x3F) << 6) | (text[i + 2] & 0x3F));  // a lone surrogate
      i += 2;
    } else {
      put(c);
    }
  }
}

void Printer::field_value(const Node* value) {
  ++field_depth_;
  unbroken([&] {
    const bool is_enclosed = !value->is(Kind::Tuple) && has_open_colon(value, options_.dialect);
    is_enclosed ? parenthesized(value) : expression(value);
  });
  --field_depth_;
}

void Printer::format_parts(const Node* node, char quote, bool is_format) {
  const std::string_view braces = is_format ? "\\" : "{{";
  std::string_view text;
  for (const Node* part : node->children()) {
    if (part->is(Kind::String)) {
      text = part->text;
      continue;
    }
    const std::size_t start = line_.text.size();
    field_value(part->value());
    const std::string value = line_.text.substr(start);
    line_.text.resize(start);

    // {x=} is written so again if its label still spells the expression.
    const std::string_view label = part->text;
    std::string_view labelled = label.substr(0, label.rfind('='));
    labelled = labelled.substr(0, labelled.find_last_not_of(' ') + 1);
    labelled.remove_prefix(std::min(labelled.find_first_not_of(' '), labelled.size()));
    const bool documents =
        part->has(kSelfDocumenting) && labelled == value && label.find('\n') == std::string_view::npos;
    if (documents) text.remove_suffix(label.size());
    escaped(std::exchange(text, {}), quote, false, braces);

    put(!documents && value.starts_with('{') ? "{ " : "{");
    put(documents ? label : value);
    if (!documents || part->format() || part->op != Op::Repr) put(spelling_of(part->op));
    if (part->format()) {
      put(':');
      format_parts(part->format(), quote, true);
    }
    put('}');
  }
  escaped(text, quote, false, braces);
}

}  // namespace eml
