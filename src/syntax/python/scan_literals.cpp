// The numbers and strings of PythonScanner.
#include <algorithm>

#include "base/limits.h"
#include "syntax/characters.h"
#include "syntax/python/scanner.h"

namespace eml {

// One or more digits, with single underscores between them.
void PythonScanner::digits(int base, std::string_view noun) {
  const auto refuse_digit = [&] {
    if (!is_digit(ahead(0))) return;
    stop_at(at_, std::string("invalid digit '") + ahead(0) + "' in " + std::string(noun) + " literal");
  };
  do {
    if (ahead(0) == '_') ++at_;
    if (digit_value(ahead(0)) >= base) {
      refuse_digit();
      stop_at(at_ - 1, "invalid " + std::string(noun) + " literal");
    }
    while (digit_value(ahead(0)) < base) ++at_;
  } while (ahead(0) == '_');
  refuse_digit();
}

void PythonScanner::end_number(std::string_view noun) {
  if (is_lenient_ || !is_ascii_name_character(ahead(0))) return;
  if (!starts_with_joinable_keyword(std::string_view(text_).substr(at_))) {
    stop_at(at_ - 1, "invalid " + std::string(noun) + " literal");
  }
}

Scanned PythonScanner::number() {
  const std::uint32_t begin = at_;
  const int prefix = ahead(0) == '0' ? ahead(1) | 32 : 0;
  if (prefix == 'x' || prefix == 'o' || prefix == 'b') {
    at_ += 2;
    const std::string_view noun = noun_of_number(text({begin, at_}));
    digits(prefix == 'x' ? 16 : prefix == 'o' ? 8 : 2, noun);
    end_number(noun);
    return since(begin, ScannedType::Number);
  }
  if (ahead(0) != '.') digits(10, "decimal");
  const std::uint32_t whole_end = at_;
  if (ahead(0) == '.') {
    ++at_;
    if (is_digit(ahead(0))) digits(10, "decimal");
  }
  const bool has_sign = ahead(1) == '+' || ahead(1) == '-';
  if ((ahead(0) | 32) == 'e' && (has_sign || is_digit(ahead(1)))) {
    at_ += has_sign ? 2 : 1;
    if (!is_digit(ahead(0))) stop_at(at_ - 1, "invalid decimal literal");
    digits(10, "decimal");
  }
  if ((ahead(0) | 32) == 'j') ++at_;
  const std::size_t zeros = text({begin, at_}).find_first_not_of("0_");
  if (!is_lenient_ && at_ == whole_end && zeros != 0 && zeros != std::string_view::npos) {
    stop("leading zeros in decimal integer literals are not permitted; use an 0o prefix for octal integers",
         {begin, begin + static_cast<std::uint32_t>(zeros)});
  }
  end_number(noun_of_number(text({begin, at_})));
  return since(begin, ScannedType::Number);
}

bool PythonScanner::at_closing(const Opening& opening) {
  return current() == opening.quote &&
         (opening.quote_size == 1 || (ahead(1) == opening.quote && ahead(2) == opening.quote));
}

void PythonScanner::stop_unterminated(const Opening& opening, std::uint32_t begin) {
  if (!opening.has_fields && !formats_.empty() && formats_.back().opening.quote == opening.quote &&
      formats_.back().opening.quote_size == opening.quote_size) {
    stop_at(begin, in_format("expecting '}'"));
  }
  std::string message = opening.quote_size == 3 ? "unterminated triple-quoted " : "unterminated ";
  if (opening.has_fields) message += opening.is_template ? "t-" : "f-";
  message += "string literal (detected at line " + std::to_string(line_count()) + ")";
  if (!opening.has_fields && opening.quote_size == 1 &&
      text({begin + opening.size, at_}).find(opening.quote) != std::string_view::npos) {
    message += "; perhaps you escaped the end quote?";
  }
  fault_.is_cut_short = current() == kEnd;
  stop_at(begin, std::move(message));
}

// Steps over one character of a string, or over an escape.
void PythonScanner::step_in_string(const Opening& opening, std::uint32_t begin) {
  if (current() == kEnd || (current() == '\n' && opening.quote_size == 1)) stop_unterminated(opening, begin);
  const bool before_brace = opening.has_fields && (ahead(1) == '{' || ahead(1) == '}');
  if (current() == '\\' && !before_brace) at_ += ahead(1) == '\r' && ahead(2) == '\n' ? 2 : 1;
  ++at_;
}

Scanned PythonScanner::string(std::uint32_t begin) {
  const Opening opening = opening_of(std::string_view(text_).substr(begin));
  at_ = begin + opening.size;
  if (opening.has_fields) {
    if (formats_.size() >= limits::kFormatStringDepth) stop_at(at_ - 1, "too many nested f-strings or t-strings");
    formats_.push_back({opening, begin, brackets_.size()});
    return since(begin, opening.is_template ? ScannedType::TemplateStart : ScannedType::FormatStart);
  }
  while (!at_closing(opening)) step_in_string(opening, begin);
  at_ += opening.quote_size;
  return since(begin, ScannedType::String);
}

// Empty if a field starts here.
std::optional<Scanned> PythonScanner::format_text() {
  constexpr std::size_t kDeepestField = 3;
  FormatString& format = formats_.back();
  const Opening opening = format.opening;
  const ScannedType type = opening.is_template ? ScannedType::TemplateText : ScannedType::FormatText;
  const std::uint32_t begin = at_;
  if (at_closing(opening)) {
    if (format.fields != 0 && !is_lenient_)
      stop(in_format("expecting '}', or format specs"), {at_, at_ + opening.quote_size});
    at_ += opening.quote_size;
    formats_.pop_back();
    return since(begin, opening.is_template ? ScannedType::TemplateEnd : ScannedType::FormatEnd);
  }
  bool is_in_name = false;  // of a character, after \N{
  while (!at_closing(opening)) {
    const int byte = current();
    if (byte == '}' && is_in_name) {
      ++at_;
      break;
    }
    if (byte == '{' || byte == '}') {
      if (format.fields == 0 && ahead(1) == byte) {
        at_ += 2;
        return Scanned{type, {begin, at_ - 1}};
      }
      format.is_in_text = false;
      if (byte == '{' && ++format.fields > kDeepestField) stop_at(at_ - 1, in_format("expressions nested too deeply"));
      if (byte == '{' && at_ == begin && ahead(1) != '{') return std::nullopt;
      break;
    }
    if (byte == '\n' && opening.quote_size == 1 && format.fields != 0) {
      stop_at(at_, in_format(std::string("newlines are not allowed in format specifiers for single quoted ") +
                             (opening.is_template ? "t-strings" : "f-strings")));
    }
    if (!opening.is_raw && byte == '\\' && ahead(1) == 'N' && ahead(2) == '{') {
      is_in_name = true;
      at_ += 3;
    } else {
      step_in_string(opening, format.begin);
    }
  }
  return since(begin, type);
}

}  // namespace eml
