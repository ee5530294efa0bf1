#include <algorithm>

#include "library/builtins/builtins.h"
#include "library/data/csv.h"
#include "library/shortcut.h"
#include "runtime/containers/containers.h"
#include "runtime/numbers/number_text.h"
#include "runtime/object/object_model.h"
#include "runtime/strings/ascii_words.h"
#include "runtime/strings/text.h"

namespace eml::rt {
namespace {

struct CsvReader : Object {
  Ref lines;  // an iterator
  Ref dialect;
  int64_t line_number = 0;
  size_t last_width = 0;  // of a row, which the next is likely to share
  Ref blank_record;       // the latest dict's keys, in a dict that the next can copy

  void traverse(Visitor visitor) { visitor(lines); }
};

constexpr bool is_line_ending(char32_t code) { return code == '\n' || code == '\r'; }

// Turns one line, or several if a field goes on, into a row.
class RowParser {
 public:
  RowParser(const CsvDialect& dialect, size_t expected_width)
      : dialect_(dialect), quote_(dialect.quoting == Quoting::None ? CsvDialect::kUnset : dialect.quote) {
    list_reserve(row_.as<List>(), expected_width);
  }

  bool is_complete() const { return state_ == State::RowStart; }
  Ref take_row() { return std::move(row_); }

  Status add_line(const Text& line) {
    size_t position = line.is_ascii() && state_ == State::RowStart ? EML_TRY(take_unquoted_fields(line)) : 0;
    while (position < line.length()) {
      if (state_ <= State::FieldStart && !line.is_wide()) position = EML_TRY(take_plain_fields(line, position));
      if (position < line.length()) EML_TRY(step(line[position++]));
    }
    return step(kEndOfLine);
  }

  // False if no row was under way.
  Result<bool> end_input() {
    if (field_.length() == 0 && state_ != State::Quoted) return false;
    if (dialect_.strict) return raise_csv_error({"unexpected end of data"});
    EML_TRY(save_field(field_.finish()));
    return true;
  }

 private:
  enum class State : uint8_t {
    RowStart,
    FieldStart,
    Unquoted,
    Escaped,
    AfterEscapedNewline,
    Quoted,
    EscapedInQuotes,
    AfterQuote,
    RowEnd,
  };
  static constexpr char32_t kEndOfLine = CsvDialect::kUnset - 1;

  // The quickest way through the start of an ASCII line, up to its first quote. Returns how far it got.
  Result<size_t> take_unquoted_fields(const Text& line) {
    const char32_t delimiter = dialect_.delimiter;
    const char32_t quote = quote_ < 128 ? quote_ : delimiter;
    if (delimiter >= 128 || dialect_.escape != CsvDialect::kUnset || dialect_.skips_initial_space ||
        static_cast<int64_t>(line.length()) > csv_field_limit) {
      return size_t{0};
    }
    AsciiScanner marks(line.bytes(), [=](uint64_t word) {
      return bytes_equal(word, delimiter) | bytes_equal(word, quote) | bytes_between(word, '\n', '\r');
    });
    for (size_t start = 0;; state_ = State::FieldStart) {
      const size_t stop = marks.next(start);
      if (stop == line.length() || line[stop] != delimiter) return start;
      EML_TRY(
          save_field(copy_ascii_from_str(reinterpret_cast<const uint8_t*>(line.bytes().data()) + start, stop - start)));
      start = stop + 1;
    }
  }

  // Slices off the fields that need no rewriting, and returns where the state machine must take over.
  Result<size_t> take_plain_fields(const Text& line, size_t start) {
    if (dialect_.escape != CsvDialect::kUnset) return start;
    const auto* bytes = reinterpret_cast<const uint8_t*>(line.bytes().data());
    const size_t length = line.length();
    const char32_t delimiter = dialect_.delimiter;
    for (; start < length; state_ = State::FieldStart) {
      if (is_line_ending(bytes[start]) || (bytes[start] == ' ' && dialect_.skips_initial_space)) break;
      const size_t quotes = bytes[start] == quote_ && dialect_.doubles_quotes ? 1 : 0;
      size_t stop = start;
      if (bytes[start] == quote_) {
        stop = quotes != 0 ? line.find(quote_, start + 1, length) : kNotFound;
        if (stop++ == kNotFound) break;
        if (stop < length && bytes[stop] != delimiter && !is_line_ending(bytes[stop])) break;
      } else {
        while (stop < length && bytes[stop] != delimiter && (bytes[stop] > '\r' || !is_line_ending(bytes[stop])))
          ++stop;
      }
      if (static_cast<int64_t>(stop - start) > csv_field_limit) break;
      is_quoted_ = quotes != 0;
      EML_TRY(save_field(line.slice(start + quotes, stop - quotes)));
      if (stop == length || bytes[stop] != delimiter) {
        state_ = State::RowEnd;
        while (stop < length && is_line_ending(bytes[stop])) ++stop;
        return stop;
      }
      start = stop + 1;
    }
    return start;
  }

  [[gnu::always_inline]] Status save_field(Ref field) {
    if (dialect_.quoting >= Quoting::NonNumeric && dialect_.quoting != Quoting::None && !is_quoted_) [[unlikely]] {
      if (field.as<Str>()->length == 0) {
        if (dialect_.quoting != Quoting::NonNumeric) field = none();
      } else if (dialect_.quoting != Quoting::NotNull) {
        field = make_float(EML_TRY(parse_float(field)));
      }
    }
    is_quoted_ = false;
    list_append(row_.as<List>(), std::move(field));
    return Ok{};
  }

  Status go(State next) {
    state_ = next;
    return Ok{};
  }

  Status add_character(char32_t code, State next) {
    if (static_cast<int64_t>(field_.length()) >= csv_field_limit) {
      return raise_csv_error({"field larger than field limit (", csv_field_limit, ")"});
    }
    field_.append_character(code == kEndOfLine ? '\n' : code);
    return go(next);
  }

  bool ends_field(char32_t code) const {
    return code == dialect_.delimiter || code == kEndOfLine || is_line_ending(code);
  }

  Status end_field(char32_t code) {
    EML_TRY(save_field(field_.finish()));
    if (code == dialect_.delimiter) return go(State::FieldStart);
    return go(code == kEndOfLine ? State::RowStart : State::RowEnd);
  }

  Status step(char32_t code) {
    switch (state_) {
      case State::RowStart:
        if (code == kEndOfLine) return Ok{};
        if (is_line_ending(code)) return go(State::RowEnd);
        [[fallthrough]];
      case State::FieldStart:
        if (code == quote_) {
          is_quoted_ = true;
          return go(State::Quoted);
        }
        if (code == ' ' && dialect_.skips_initial_space) return go(State::FieldStart);
        state_ = State::Unquoted;
        [[fallthrough]];
      case State::AfterEscapedNewline:
        if (state_ == State::AfterEscapedNewline && code == kEndOfLine) return Ok{};
        [[fallthrough]];
      case State::Unquoted:
        if (ends_field(code)) return end_field(code);
        return code == dialect_.escape ? go(State::Escaped) : add_character(code, state_);
      case State::Escaped:
        return add_character(code, is_line_ending(code) ? State::AfterEscapedNewline : State::Unquoted);
      case State::Quoted:
        if (code == kEndOfLine) return Ok{};
        if (code == dialect_.escape) return go(State::EscapedInQuotes);
        if (code == quote_) return go(dialect_.doubles_quotes ? State::AfterQuote : State::Unquoted);
        [[fallthrough]];
      case State::EscapedInQuotes: return add_character(code, State::Quoted);
      case State::AfterQuote:
        if (code == quote_) return add_character(code, State::Quoted);
        if (ends_field(code)) return end_field(code);
        if (!dialect_.strict) return add_character(code, State::Unquoted);
        return raise_csv_error({"'", make_character(dialect_.delimiter).as<Str>(), "' expected after '",
                                make_character(quote_).as<Str>(), "'"});
      case State::RowEnd:
        if (code == kEndOfLine) return go(State::RowStart);
        if (is_line_ending(code)) return Ok{};
    }
    return raise_csv_error(
        {"new-line character seen in unquoted field - do you need to open the file with newline=''?"});
  }

  const CsvDialect& dialect_;
  char32_t quote_;
  Ref row_ = make_list();
  StrBuilder field_;
  State state_ = State::RowStart;
  bool is_quoted_ = false;
};

Ref next_row(Value self) {
  auto* reader = self.as<CsvReader>();
  RowParser parser(*reader->dialect.as<CsvDialect>(), reader->last_width);
  do {
    const Ref line = EML_TRY(next_nested(reader->lines));
    if (line->is_exhausted()) return EML_TRY(parser.end_input()) ? parser.take_row() : exhausted();
    if (!line->is<Str>()) {
      return raise_csv_error(
          {"iterator should return strings, not ", type_name(line), " (the file should be opened in text mode)"});
    }
    ++reader->line_number;
    EML_TRY(parser.add_line(Text(line.as<Str>())));
    if (!parser.is_complete()) EML_TRY(poll());
  } while (!parser.is_complete());
  Ref row = parser.take_row();
  reader->last_width = row.as<List>()->size;
  return row;
}

constexpr PropertyDef kProperties[] = {
    {"dialect", [](Value self) { return self.as<CsvReader>()->dialect; }},
    {"line_num", [](Value self) { return make_int(self.as<CsvReader>()->line_number); }},
};

constexpr TypeSpec reader_spec() {
  TypeSpec spec = iterator_spec<CsvReader>("_csv.reader", next_row);
  spec.properties = table_of<kProperties>;
  return spec;
}

// A dict from each name to None, or null if the names are not distinct strs.
const Dict* blank_record(CsvReader* reader, std::span<const Value> names) {
  const auto matches = [&](const Dict* record) {
    return record->used == names.size() &&
           std::equal(names.begin(), names.end(), record->entries,
                      [](Value name, const DictEntry& entry) { return name == entry.key; });
  };
  if (reader->blank_record && matches(reader->blank_record.as<Dict>())) return reader->blank_record.as<Dict>();
  reader->blank_record = make_dict();
  Dict* record = reader->blank_record.as<Dict>();
  for (const Value name : names) {
    if (name.is_exactly<Str>()) dict_set_str(record, name.as<Str>(), Value::none());
  }
  return matches(record) ? record : nullptr;
}

Ref attempt_next_record(Value owner, const Args& arguments) {
  if (arguments.count != 1 || arguments.names != nullptr || Value(type_of(arguments[0])) != owner) return exhausted();
  const Value self = arguments[0];
  const Ref reader = own_attribute(self, EML_NAME("reader"));
  const Ref names = own_attribute(self, EML_NAME("_fieldnames"));
  const Ref extra_key = own_attribute(self, EML_NAME("restkey"));
  const Ref missing_value = own_attribute(self, EML_NAME("restval"));
  if (!reader || type_of(reader) != &csv_reader_type || !is_exact_sequence(names) || !extra_key || !missing_value) {
    return exhausted();
  }
  const Value parts[] = {reader, names, extra_key, missing_value};
  Ref record = EML_TRY(next_csv_record({parts, std::size(parts)}));
  store_own_attribute(self, EML_NAME("line_num"), make_int(reader.as<CsvReader>()->line_number));
  return record->is_none() ? raise_with(stop_iteration, Value::absent()) : record;
}

}  // namespace

constinit Type csv_reader_type{reader_spec()};

Ref make_csv_reader(const Args& arguments) {
  EML_TRY(check_count(arguments, "reader", 1, 2));
  Ref lines = EML_TRY(iterate(arguments[0]));
  Ref dialect = EML_TRY(make_csv_dialect(arguments.after_first()));
  auto* reader = allocate<CsvReader>(csv_reader_type);
  reader->lines = std::move(lines);
  reader->dialect = std::move(dialect);
  return Ref::adopt(reader);
}

Ref install_csv_shortcuts(const Args& arguments) {
  const Ref type = EML_TRY(get_attribute(arguments[0], EML_NAME("DictReader")));
  return none_after(install_shortcut(type, "__next__", attempt_next_record, {"fieldnames"}));
}

Ref next_csv_record(const Args& arguments) {
  const Ref rows = EML_TRY(iterate(arguments[0]));
  Ref row;
  do {
    row = EML_TRY(next_item(rows));
    if (row->is_exhausted()) return none();
    EML_TRY(poll());
  } while (row->is<List>() && row.as<List>()->size == 0);

  if (type_of(rows) == &csv_reader_type && arguments[1].is_exactly<List>() &&
      arguments[1].as<List>()->size == row.as<List>()->size) {
    if (const Dict* blank = blank_record(rows.as<CsvReader>(), arguments[1].as<List>()->span())) {
      Ref record = dict_copy(blank);
      for (size_t i = 0; i < blank->used; ++i) std::swap(record.as<Dict>()->entries[i].value, row.as<List>()->items[i]);
      return record;
    }
  }
  const Ref all_names = EML_TRY(tuple_from(arguments[1]));
  const Ref all_fields = EML_TRY(tuple_from(row));
  const std::span<const Value> names = all_names.as<Tuple>()->span();
  const std::span<const Value> fields = all_fields.as<Tuple>()->span();
  Ref record = make_dict();
  for (size_t i = 0; i < names.size(); ++i) {
    EML_TRY(dict_set(record.as<Dict>(), names[i], i < fields.size() ? fields[i] : arguments[3]));
  }
  if (fields.size() > names.size()) {
    EML_TRY(dict_set(record.as<Dict>(), arguments[2], make_list(fields.subspan(names.size()))));
  }
  return record;
}

}  // namespace eml::rt
