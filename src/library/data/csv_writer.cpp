#include "library/data/csv.h"

#include "runtime/strings/text.h"

namespace eml::rt {
namespace {

struct CsvWriter : Object {
  Ref write;  // the file's method
  Ref dialect;

  void traverse(Visitor visitor) { visitor(write); }
};

class RowWriter {
 public:
  explicit RowWriter(const CsvDialect& dialect) : dialect_(dialect) {}

  Status add(Value field) {
    if (dialect_.quoting != Quoting::Minimal || !is_plain(field)) return add_general(field);
    if (count_++ != 0) out_.append_character(dialect_.delimiter);
    return out_.append_str(field);
  }

  Ref finish() {
    if (count_ != 0 && out_.length() == 0) {
      if (!can_quote_empty()) return raise_csv_error({"single empty field record must be quoted"});
      out_.append_repeated(dialect_.quote, 2);
    }
    out_.append(dialect_.line_terminator.as<Str>());
    return out_.finish();
  }

 private:
  bool is_plain(Value field) const {
    if (field.is_small() || field.is_immediate_float()) return dialect_.numbers_are_plain;
    if (!field.is_exactly<Str>() || field.as<Str>()->is_wide() || field.as<Str>()->length == 0) return false;
    uint8_t any = 0;
    for (const char character : field.as<Str>()->bytes()) any |= dialect_.is_special[static_cast<uint8_t>(character)];
    return any == 0;
  }

  [[gnu::noinline]] Status add_general(Value field) {
    bool quoted = is_always_quoted(field);
    const Ref string = field.is<Str>() ? Ref(field) : (field.is_none() ? Ref(empty_str()) : EML_TRY(str_of(field)));
    const Text text(string.as<Str>());
    last_is_null_ = field.is_none();
    if (text.length() == 0 && dialect_.delimiter == ' ' && dialect_.skips_initial_space) {
      if (!can_quote_empty()) {
        return raise_csv_error({"empty field must be quoted if delimiter is a space and skipinitialspace is true"});
      }
      quoted = true;
    }
    bool is_unchanged = true;
    for (size_t i = 0; i < text.length(); ++i) {
      if (!is_special(text[i])) continue;
      is_unchanged = false;
      quoted = quoted || !needs_escape(text[i]);
    }
    if (count_++ != 0) out_.append_character(dialect_.delimiter);
    if (quoted) out_.append_character(dialect_.quote);
    if (is_unchanged) {
      text.append_to(out_);
    } else {
      EML_TRY(append_escaped(text));
    }
    if (quoted) out_.append_character(dialect_.quote);
    return Ok{};
  }

  bool is_always_quoted(Value field) const {
    switch (dialect_.quoting) {
      case Quoting::All: return true;
      case Quoting::NonNumeric: return field.is_exactly<Str>() || !acts_as_number(field);
      case Quoting::Strings: return field.is<Str>();
      case Quoting::NotNull: return !field.is_none();
      default: return false;
    }
  }

  // Where None is written as nothing, quotes would turn it into an empty string.
  bool can_quote_empty() const {
    return dialect_.quoting != Quoting::None && !(last_is_null_ && dialect_.quoting >= Quoting::Strings);
  }

  bool is_special(char32_t code) const {
    return code < 256 ? dialect_.is_special[code] != 0 : rt::is_special(dialect_, code);
  }

  // Of a special character. Quotes protect the others.
  bool needs_escape(char32_t code) const {
    return dialect_.quoting == Quoting::None || code == dialect_.escape ||
           (code == dialect_.quote && !dialect_.doubles_quotes);
  }

  Status append_escaped(const Text& text) {
    for (size_t i = 0; i < text.length(); ++i) {
      const char32_t code = text[i];
      if (is_special(code) && needs_escape(code)) {
        if (dialect_.escape == CsvDialect::kUnset) return raise_csv_error({"need to escape, but no escapechar set"});
        out_.append_character(dialect_.escape);
      } else if (code == dialect_.quote) {
        out_.append_character(code);
      }
      out_.append_character(code);
    }
    return Ok{};
  }

  const CsvDialect& dialect_;
  StrBuilder out_;
  size_t count_ = 0;
  bool last_is_null_ = false;
};

Ref write_row(const CsvWriter* writer, Value row) {
  if (!is_iterable(row)) return raise_csv_error({"iterable expected, not ", type_name(row)});
  RowWriter line(*writer->dialect.as<CsvDialect>());
  if (row.is_exactly<List>()) {
    for (size_t i = 0; i < row.as<List>()->size; ++i) EML_TRY(line.add(Ref(row.as<List>()->items[i])));
  } else {
    EML_TRY(for_each(row, [&](const Ref& field) { return line.add(field); }));
  }
  return call(writer->write, {EML_TRY(line.finish())});
}

Ref writerows(const Args& arguments) {
  EML_TRY(for_each(arguments[1], [&](const Ref& row) -> Status {
    EML_TRY(write_row(arguments[0].as<CsvWriter>(), row));
    return Ok{};
  }));
  return none();
}

constexpr MethodDef kMethods[] = {
    {"writerow", [](const Args& a) { return write_row(a[0].as<CsvWriter>(), a[1]); }, Convention::OneArgument},
    {"writerows", writerows, Convention::OneArgument},
};

constexpr PropertyDef kProperties[] = {{"dialect", [](Value self) { return self.as<CsvWriter>()->dialect; }}};

}  // namespace

constinit Type csv_writer_type{{
    .name = "_csv.writer",
    .methods = table_of<kMethods>,
    .properties = table_of<kProperties>,
    .dispose = dispose_as<CsvWriter>,
    .traverse = traverse_as<CsvWriter>,
}};

Ref make_csv_writer(const Args& arguments) {
  EML_TRY(check_count(arguments, "writer", 1, 2));
  Ref write = EML_TRY(find_attribute(arguments[0], EML_NAME("write")));
  if (write->is_exhausted() || type_of(write)->spec.call == nullptr) {
    return raise(type_error, {"argument 1 must have a \"write\" method"});
  }
  Ref dialect = EML_TRY(make_csv_dialect(arguments.after_first()));
  auto* writer = allocate<CsvWriter>(csv_writer_type);
  writer->write = std::move(write);
  writer->dialect = std::move(dialect);
  return Ref::adopt(writer);
}

}  // namespace eml::rt
