#include "library/data/csv.h"
#include "library/library.h"
#include "runtime/numbers/big_int.h"
#include "runtime/strings/text.h"

namespace eml::rt {
namespace {

constexpr int64_t kDefaultFieldLimit = int64_t{128} * 1024;

constinit Value registry;  // a dict of dialects by name

Dict* dialects() {
  if (registry.is_absent()) registry = keep_forever(make_dict());
  return registry.as<Dict>();
}

Type& csv_error() {
  static Type* const type = make_error_class("_csv", "Error", {&exception_type});
  return *type;
}

Ref character_or_none(char32_t code) { return code == CsvDialect::kUnset ? none() : make_character(code); }

constexpr PropertyDef kDialectProperties[] = {
    {"delimiter", [](Value self) { return character_or_none(self.as<CsvDialect>()->delimiter); }},
    {"doublequote", [](Value self) { return make_bool(self.as<CsvDialect>()->doubles_quotes); }},
    {"escapechar", [](Value self) { return character_or_none(self.as<CsvDialect>()->escape); }},
    {"lineterminator", [](Value self) { return self.as<CsvDialect>()->line_terminator; }},
    {"quotechar", [](Value self) { return character_or_none(self.as<CsvDialect>()->quote); }},
    {"quoting", [](Value self) { return make_int(static_cast<int64_t>(self.as<CsvDialect>()->quoting)); }},
    {"skipinitialspace", [](Value self) { return make_bool(self.as<CsvDialect>()->skips_initial_space); }},
    {"strict", [](Value self) { return make_bool(self.as<CsvDialect>()->strict); }},
};

Ref refuse_pickling(const Args& arguments) {
  return raise(type_error, {"cannot pickle '", short_type_name(type_of(arguments[0])), "' instances"});
}

constexpr MethodDef kDialectMethods[] = {{"__reduce__", refuse_pickling}, {"__reduce_ex__", refuse_pickling}};

constinit Type dialect_type{{
    .name = "_csv.Dialect",
    .subclassable = true,
    .methods = table_of<kDialectMethods>,
    .properties = table_of<kDialectProperties>,
    .dispose = dispose_as<CsvDialect>,
    .construct = [](Type* type, const Args& arguments) { return make_csv_dialect(arguments, type); },
}};

Result<DictEntry*> find_dialect(Value name) {
  DictEntry* entry = EML_TRY(dict_find(dialects(), name));
  if (entry == nullptr) return raise_csv_error({"unknown dialect"});
  return entry;
}

constexpr std::string_view kOptionNames[] = {"dialect",    "delimiter",        "doublequote",
                                             "escapechar", "lineterminator",   "quotechar",
                                             "quoting",    "skipinitialspace", "strict"};

Status read_character(std::string_view name, Value given, bool may_be_none, char32_t& target) {
  if (given.is_absent()) return Ok{};
  if (given.is<Str>() ? given.as<Str>()->length == 1 : may_be_none && given.is_none()) {
    target = given.is_none() ? CsvDialect::kUnset : given.as<Str>()->at(0);
    return Ok{};
  }
  const std::string found =
      given.is<Str>() ? join_pieces({"a string of length ", given.as<Str>()->length}) : qualified_type_name(given);
  return raise(type_error,
               {"\"", name, "\" must be a unicode character", may_be_none ? " or None" : "", ", not ", found});
}

Status check_characters(const CsvDialect& dialect) {
  const std::pair<std::string_view, char32_t> roles[] = {
      {"delimiter", dialect.delimiter}, {"escapechar", dialect.escape}, {"quotechar", dialect.quote}};
  for (const auto& [name, code] : roles) {
    if (code == '\r' || code == '\n' || (code == ' ' && dialect.skips_initial_space && name != "delimiter")) {
      return raise(value_error, {"bad ", name, " value"});
    }
    if (Text(dialect.line_terminator.get()).has(code))
      return raise(value_error, {"bad ", name, " or lineterminator value"});
  }
  for (size_t i = 0; i < std::size(roles); ++i) {
    for (size_t j = i + 1; j < std::size(roles); ++j) {
      if (roles[i].second != roles[j].second || roles[i].second == CsvDialect::kUnset) continue;
      return raise(value_error, {"bad ", roles[i].first, " or ", roles[j].first, " value"});
    }
  }
  return Ok{};
}

Status read_options(CsvDialect& dialect, const std::array<Ref, 8>& options) {
  const auto& [delimiter, doublequote, escapechar, lineterminator, quotechar, quoting, skipinitialspace, strict] =
      options;
  EML_TRY(read_character("delimiter", delimiter, false, dialect.delimiter));
  dialect.doubles_quotes = EML_TRY(optional_flag(doublequote, true));
  EML_TRY(read_character("escapechar", escapechar, true, dialect.escape));
  if (lineterminator && !lineterminator->is<Str>()) {
    return raise(type_error, {"\"lineterminator\" must be a string, not ", type_name(lineterminator)});
  }
  dialect.line_terminator = lineterminator ? lineterminator : make_ascii("\r\n");
  EML_TRY(read_character("quotechar", quotechar, true, dialect.quote));
  if (quoting && type_of(quoting) != &int_type) {
    return raise(type_error, {"\"quoting\" must be an integer, not ", type_name(quoting)});
  }
  const int64_t style = quoting ? EML_TRY(to_c_int(quoting)) : 0;
  dialect.skips_initial_space = EML_TRY(optional_flag(skipinitialspace));
  dialect.strict = EML_TRY(optional_flag(strict));
  if (style < 0 || style > static_cast<int64_t>(Quoting::NotNull)) return raise(type_error, {"bad \"quoting\" value"});
  dialect.quoting = !quoting && quotechar->is_none() ? Quoting::None : static_cast<Quoting>(style);
  if (dialect.quote == CsvDialect::kUnset && dialect.quoting != Quoting::None) {
    return raise(type_error, {"quotechar must be set if quoting enabled"});
  }
  for (char32_t code = 0; code < dialect.is_special.size(); ++code)
    dialect.is_special[code] = is_special(dialect, code);
  for (const char character : std::string_view("0123456789+-.einfa")) {
    dialect.numbers_are_plain = dialect.numbers_are_plain && !is_special(dialect, character);
  }
  return check_characters(dialect);
}

Ref register_dialect(const Args& arguments) {
  EML_TRY(check_count(arguments, "register_dialect", 1, 2));
  if (!arguments[0].is<Str>()) return raise(type_error, {"dialect name must be a string"});
  EML_TRY(dict_set(dialects(), arguments[0], EML_TRY(make_csv_dialect(arguments.after_first()))));
  return none();
}

Ref unregister_dialect(const Args& arguments) {
  const auto [name] = EML_TRY(parse_arguments(arguments, {"unregister_dialect", 1}, {"name"}));
  dict_remove(dialects(), EML_TRY(find_dialect(name)));
  return none();
}

Ref get_dialect(const Args& arguments) {
  const auto [name] = EML_TRY(parse_arguments(arguments, {"get_dialect", 1}, {"name"}));
  return EML_TRY(find_dialect(name))->value;
}

Ref field_size_limit(const Args& arguments) {
  const auto [limit] = EML_TRY(parse_arguments(arguments, {"field_size_limit"}, {"new_limit"}));
  if (limit.is_absent()) return make_int(csv_field_limit);
  if (type_of(limit) != &int_type) return raise(type_error, {"limit must be an integer"});
  return make_int(std::exchange(csv_field_limit, EML_TRY(to_int64(limit))));
}

constexpr MethodDef kFunctions[] = {
    {"reader", make_csv_reader},
    {"writer", make_csv_writer},
    {"register_dialect", register_dialect},
    {"unregister_dialect", unregister_dialect},
    {"get_dialect", get_dialect},
    {"list_dialects", [](const Args&) { return list_from(dialects()); }, Convention::NoArguments},
    {"field_size_limit", field_size_limit},
};

// For CPython's `csv`, and for our own, which serves where that is absent.
constexpr MethodDef kShortcuts[] = {{"next_record", next_csv_record, Convention::Positional, 4, 4},
                                    of_one("install", install_csv_shortcuts)};

Status populate(Module* module) {
  dict_clear(dialects());
  csv_field_limit = kDefaultFieldLimit;
  add_type_to_module(module, csv_error());
  add_type_to_module(module, dialect_type);
  add_to_module(module, "Reader", &csv_reader_type);
  add_to_module(module, "Writer", &csv_writer_type);
  add_to_module(module, "_dialects", dialects());
  int64_t style = 0;
  for (const char* name :
       {"QUOTE_MINIMAL", "QUOTE_ALL", "QUOTE_NONNUMERIC", "QUOTE_NONE", "QUOTE_STRINGS", "QUOTE_NOTNULL"}) {
    add_to_module(module, name, Value::small(style++));
  }
  return Ok{};
}

}  // namespace

constinit int64_t csv_field_limit = kDefaultFieldLimit;
extern constinit const ModuleDef csv_module{"_csv", kFunctions, populate};
extern constinit const ModuleDef csv_shortcuts_module{"_csv_shortcuts", kShortcuts};

Failure raise_csv_error(std::initializer_list<Piece> message) { return raise(csv_error(), message); }

Ref make_csv_dialect(const Args& arguments, Type* subclass) {
  const auto given = EML_TRY(parse_arguments(arguments, {""}, kOptionNames));
  Ref base = given[0].is<Str>() ? EML_TRY(find_dialect(given[0]))->value : given[0];
  if (base && is_instance(base, dialect_type) && arguments.count + keyword_count(arguments) == 1) return base;
  std::array<Ref, 8> options;
  for (size_t i = 0; i < options.size(); ++i) {
    options[i] = given[i + 1];
    if (options[i] || !base) continue;
    Ref inherited = EML_TRY(find_attribute(base, intern(kOptionNames[i + 1])));
    if (!inherited->is_exhausted()) options[i] = std::move(inherited);
  }
  Ref dialect = Ref::adopt(allocate_as<CsvDialect>(dialect_type, subclass != nullptr ? subclass : &dialect_type));
  EML_TRY(read_options(*dialect.as<CsvDialect>(), options));
  return dialect;
}

}  // namespace eml::rt
