#include "syntax/python/first_fault.h"

#include <algorithm>

#include "syntax/python/scanner.h"

namespace eml {
namespace {

using Cause = ScanFault::Cause;

// False if it stops at a fault.
bool scan_whole(PythonScanner& scanner, std::string_view rest) {
  const auto read_line = [&](std::string& out) {
    const std::size_t size = std::min(rest.find('\n'), rest.size() - 1) + 1;
    out += rest.substr(0, size);
    rest.remove_prefix(std::min(size, rest.size()));
    return true;
  };
  for (;;) {
    const std::optional<Scanned> token = scanner.next(read_line);
    if (!token || token->type == ScannedType::End) return token.has_value();
  }
}

FirstFault scanner_fault(const Source& source, const PythonScanner& scanner) {
  const ScanFault& scanned = scanner.fault();
  FirstFault result{.fault = scanned.fault, .is_cut_short = scanned.is_cut_short};
  if (scanned.cause == Cause::Token) {
    result.is_from_scanner = true;
  } else if (scanned.cause != Cause::EndOfText) {
    result.end_offset = scanned.fault.message.starts_with("unindent") ? -1 : 0;
  } else if (const std::optional<std::uint32_t> bracket = scanner.open_bracket()) {
    result.fault = {std::string("'") + source.text()[*bracket] + "' was never closed", {*bracket, *bracket}};
    result.end_offset = 0;
  } else {
    result.fault.message = "unexpected EOF while parsing";
    result.end_offset = -1;
  }
  return result;
}

}  // namespace

FirstFault first_python_fault(const Source& source, const Diagnostics& diagnostics) {
  const auto where_found = [](const Diagnostic& each) { return std::max(each.range.begin, each.python.range.begin); };
  const Diagnostic& earliest = *std::ranges::min_element(diagnostics, {}, where_found);
  const bool is_worded = !earliest.python.message.empty();
  FirstFault parsed{is_worded ? earliest.python : PythonFault{"invalid syntax", earliest.range}};
  if (parsed.fault.is_between_tokens) parsed.end_offset = -1;

  PythonScanner scanner(false);
  if (scan_whole(scanner, source.text())) return parsed;
  FirstFault scanned = scanner_fault(source, scanner);
  const std::uint32_t scanned_line = source.line_of(scanned.fault.range.begin);
  const std::uint32_t parsed_line = source.line_of(parsed.fault.range.begin);
  const bool is_unclosed = scanner.fault().cause == Cause::EndOfText;
  const bool comes_first =
      !is_worded    ? scanned_line <= parsed_line
      : is_unclosed ? scanned_line < parsed_line ||
                          (scanned_line == parsed_line && !parsed.fault.message.starts_with("invalid syntax"))
                    : scanned.fault.range.begin <= parsed.fault.range.begin;
  // After a fault in the grammar, CPython still looks for a bad token in the rest of the text, and prefers that.
  const bool is_preferred =
      scanned.is_from_scanner && !scanner.is_in_format_string() && !parsed.fault.message.starts_with("unexpected ");
  return comes_first || is_preferred ? scanned : parsed;
}

}  // namespace eml
