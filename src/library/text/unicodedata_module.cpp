// unicodedata: its functions read the current Unicode, and the methods of `ucd_3_2_0` the old one.
#include <cstdio>

#include "base/text.h"
#include "base/unicode/normalization.h"
#include "library/library.h"
#include "runtime/bytes/buffer.h"
#include "runtime/core/prelude.h"
#include "runtime/strings/text.h"

namespace eml::rt {
namespace {

namespace database = unicode_database;
using database::Record;
using database::tables;

// The arguments after any receiver.
struct Query {
  const database::Version& version;
  Args arguments;

  bool is_old() const { return &version == &tables()->old; }
  const Record& record_of(char32_t code) const { return tables()->record_of(code, version); }
  bool lacks(char32_t code) const { return is_old() && tables()->words[record_of(code).category] == "Cn"; }

  Result<char32_t> character(std::string_view function, std::string_view argument = "argument") const {
    if (!arguments[0].is<Str>()) return raise_bad_argument(function, argument, "a unicode character", arguments[0]);
    const Str* text = arguments[0].as<Str>();
    if (text->length == 1) return text->at(0);
    return raise(type_error,
                 {function, "(): ", argument, " must be a unicode character, not a string of length ", text->length});
  }
  Result<const Record*> record(std::string_view function, std::string_view argument = "argument") const {
    return &record_of(EML_TRY(character(function, argument)));
  }
  Ref fallback(std::string_view complaint) const {
    return arguments.count > 1 ? Ref(arguments[1]) : raise(value_error, {complaint});
  }
};

Ref word(uint8_t place) { return intern(tables()->words[place]); }

Ref category(const Query& query) { return word(EML_TRY(query.record("category"))->category); }
Ref bidirectional(const Query& query) { return word(EML_TRY(query.record("bidirectional"))->direction); }
Ref east_asian_width(const Query& query) { return word(EML_TRY(query.record("east_asian_width"))->east_asian_width); }
Ref combining(const Query& query) { return make_int(EML_TRY(query.record("combining"))->combining); }
Ref mirrored(const Query& query) { return make_int(EML_TRY(query.record("mirrored"))->is_mirrored ? 1 : 0); }

Ref decimal(const Query& query) {
  const Record* record = EML_TRY(query.record("decimal", "argument 1"));
  return record->decimal >= 0 ? make_int(record->decimal) : query.fallback("not a decimal");
}

Ref digit(const Query& query) {
  const Record& record = tables()->record_of(EML_TRY(query.character("digit", "argument 1")), tables()->current);
  return record.digit >= 0 ? make_int(record.digit) : query.fallback("not a digit");
}

Ref numeric(const Query& query) {
  const Record* record = EML_TRY(query.record("numeric", "argument 1"));
  return record->number != 0 ? make_float(tables()->numbers[record->number])
                             : query.fallback("not a numeric character");
}

Ref name(const Query& query) {
  const char32_t code = EML_TRY(query.character("name", "argument 1"));
  const std::string found = query.lacks(code) ? "" : database::name_of(code);
  return found.empty() ? query.fallback("no such name") : make_ascii(found);
}

Ref lookup(const Query& query) {
  constexpr size_t kLongestName = 256;
  const Buffer name = EML_TRY(Buffer::read_or_encode(query.arguments[0]));
  if (name.size() > kLongestName) return raise(key_error, {"name too long"});
  const std::u32string codes = database::characters_named(name.bytes());
  // The old version has no aliases.
  const auto is_alias = [&] {
    return ascii_lower(database::name_of(codes[0])) != ascii_lower(std::string(name.bytes()));
  };
  if (codes.empty() || (query.is_old() && is_alias()))
    return raise(key_error, {"undefined character name '", name.bytes(), "'"});
  return make_str_from_code_points(codes);
}

Ref decomposition(const Query& query) {
  const char32_t code = EML_TRY(query.character("decomposition"));
  if (query.lacks(code)) return empty_str();
  std::u32string parts;
  std::string text(database::decompose_once(code, parts));
  for (const char32_t part : parts) {
    char digits[10];
    std::snprintf(digits, sizeof(digits), " %04X", static_cast<unsigned>(part));
    text += digits + (text.empty() ? 1 : 0);
  }
  return make_ascii(text);
}

Ref normalized(const Query& query, std::string_view function) {
  for (size_t i = 0; i < 2; ++i) {
    if (!query.arguments[i].is<Str>())
      return raise_bad_argument(function, i == 0 ? "argument 1" : "argument 2", "str", query.arguments[i]);
  }
  Str* text = query.arguments[1].as<Str>();
  if (text->length == 0) return empty_str();
  constexpr std::string_view kForms[] = {"NFC", "NFKC", "NFD", "NFKD"};
  const auto* place = std::find(std::begin(kForms), std::end(kForms), query.arguments[0].as<Str>()->bytes());
  if (place == std::end(kForms)) return raise(value_error, {"invalid normalization form"});
  const auto form = static_cast<database::Form>(place - kForms);
  database::QuickCheck check(form);
  const auto passes = [&](const auto* codes) {
    return std::all_of(codes, codes + text->length, [&](char32_t code) { return check.passes(code); });
  };
  if (text->is_ascii() || visit_units(text, passes)) return exact_str(text);
  const std::u32string codes =
      visit_units(text, [&](const auto* units) { return std::u32string(units, units + text->length); });
  return make_str_from_code_points(database::normalize(codes, form, query.version));
}

Ref normalize(const Query& query) { return normalized(query, "normalize"); }
Ref is_normalized(const Query& query) {
  const Ref result = EML_TRY(normalized(query, "is_normalized"));
  return make_bool(str_equal(result.as<Str>(), query.arguments[1].as<Str>()));
}

template <bool IsMethod, Ref (*Answer)(const Query&)>
Ref ask(const Args& arguments) {
  return IsMethod ? Answer({tables()->old, arguments.after_first()}) : Answer({tables()->current, arguments});
}

template <bool IsMethod>
constexpr MethodDef kQueries[] = {
    of_one("category", ask<IsMethod, category>),
    of_one("bidirectional", ask<IsMethod, bidirectional>),
    of_one("east_asian_width", ask<IsMethod, east_asian_width>),
    of_one("combining", ask<IsMethod, combining>),
    of_one("mirrored", ask<IsMethod, mirrored>),
    of_one("decomposition", ask<IsMethod, decomposition>),
    of_one("lookup", ask<IsMethod, lookup>),
    {"decimal", ask<IsMethod, decimal>, Convention::Positional, 1, 2},
    {"digit", ask<IsMethod, digit>, Convention::Positional, 1, 2},
    {"numeric", ask<IsMethod, numeric>, Convention::Positional, 1, 2},
    {"name", ask<IsMethod, name>, Convention::Positional, 1, 2},
    of_two("normalize", ask<IsMethod, normalize>),
    of_two("is_normalized", ask<IsMethod, is_normalized>),
};

constexpr PropertyDef kProperties[] = {{"unidata_version", [](Value) { return make_ascii(tables()->old.name); }}};

constinit Type old_version_type{
    {.name = "unicodedata.UCD", .methods = table_of<kQueries<true>>, .properties = table_of<kProperties>}};

Status populate(Module* module) {
  if (tables() == nullptr) return raise_gap({"the module 'unicodedata'"});
  add_type_to_module(module, old_version_type);
  add_to_module(module, "ucd_3_2_0", Ref::adopt(allocate<Object>(old_version_type)));
  add_to_module(module, "unidata_version", make_ascii(tables()->current.name));
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef unicodedata_module{"unicodedata", kQueries<false>, populate};

}  // namespace eml::rt
