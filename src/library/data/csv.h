#pragma once

#include "runtime/core/prelude.h"
#include "runtime/strings/text.h"

// The native half of the csv module.
namespace eml::rt {

// In the order of csv.QUOTE_MINIMAL and the rest.
enum class Quoting : uint8_t { Minimal, All, NonNumeric, None, Strings, NotNull };

// An immutable, checked set of options.
struct CsvDialect : Object {
  static constexpr char32_t kUnset = UINT32_MAX;

  char32_t delimiter = ',';
  char32_t quote = '"';
  char32_t escape = kUnset;
  Quoting quoting = Quoting::Minimal;
  bool doubles_quotes = true;
  bool skips_initial_space = false;
  bool strict = false;
  Ref line_terminator;
  std::array<uint8_t, 256> is_special{};  // for the writer: whether a narrow character needs quotes or an escape
  bool numbers_are_plain = true;
};

inline bool is_special(const CsvDialect& dialect, char32_t code) {
  return code == dialect.delimiter || code == dialect.quote || code == dialect.escape || code == '\n' || code == '\r' ||
         Text(dialect.line_terminator.get()).has(code);
}

extern constinit int64_t csv_field_limit;

// From the arguments of reader(), writer() or register_dialect() after the first.
Ref make_csv_dialect(const Args& arguments, Type* subclass = nullptr);
[[gnu::cold]] Failure raise_csv_error(std::initializer_list<Piece> message);

extern constinit Type csv_reader_type, csv_writer_type;

Ref make_csv_reader(const Args& arguments);
Ref make_csv_writer(const Args& arguments);
// next_record(reader, names, extra_key, missing_value) gives DictReader's next dict, or None at the end.
Ref next_csv_record(const Args& arguments);

// install(csv) gives the DictReader of CPython's `csv` a shortcut to that.
Ref install_csv_shortcuts(const Args& arguments);

}  // namespace eml::rt
