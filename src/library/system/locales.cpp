// Also the module `_locale`.
#include "library/system/locales.h"

#include <langinfo.h>
#include <libintl.h>

#include <algorithm>
#include <climits>
#include <clocale>
#include <cstdlib>
#include <cstring>
#include <cwchar>

#include "library/host.h"
#include "library/interpreter/settings.h"
#include "library/system/system_call.h"
#include "runtime/strings/text.h"

namespace eml::rt {
namespace {

std::string_view find_locale() {
  for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    const char* locale = std::getenv(name);
    if (locale != nullptr && *locale != 0) return locale;
  }
  return "C";
}

// As it was when first asked for, which is before the program could change it.
std::string_view locale_of_environment() {
  static const auto* const name = new std::string(find_locale());
  return *name;
}

bool is_bare_locale(std::string_view name) { return name == "C" || name == "POSIX"; }

Type& locale_error() {
  static Type* const type = make_error_class("locale", "Error", {&exception_type});
  return *type;
}

// The text of an argument that may be None.
class OptionalText {
 public:
  static Result<OptionalText> from(std::string_view function, Value value) {
    OptionalText result;
    result.is_given_ = !is_absent_or_none(value);
    if (result.is_given_) result.text_ = EML_TRY(to_c_text(function, value));
    return result;
  }
  const char* get() const { return is_given_ ? text_.c_str() : nullptr; }

 private:
  std::string text_;
  bool is_given_ = false;
};

Ref text_or_none(const char* text) { return text != nullptr ? decode_system_text(text) : none(); }

Ref set_locale(const Args& arguments) {
  const int category = EML_TRY(to_c<int>(arguments[0]));
  const OptionalText name = EML_TRY(OptionalText::from("setlocale", arguments.optional(1)));
  // A locale is read from files, and belongs to the whole process.
  const bool is_allowed = name.get() == nullptr || host().has_files;
  const char* result = std::setlocale(category, is_allowed ? name.get() : nullptr);
  if (result != nullptr && (is_allowed || *name.get() == 0 || std::strcmp(name.get(), result) == 0))
    return decode_system_text(result);
  return raise(locale_error(), {name.get() != nullptr ? "unsupported locale setting" : "locale query failed"});
}

// With the 0 or CHAR_MAX that ends it.
Ref make_grouping(const char* sizes) {
  Ref list = make_list();
  for (bool goes_on = *sizes != 0; goes_on; ++sizes) {
    list_append(list.as<List>(), make_int(*sizes));
    goes_on = *sizes != 0 && *sizes != CHAR_MAX;
  }
  return list;
}

Ref conventions(const Args& /*arguments*/) {
  const lconv& rules = *std::localeconv();
  Ref result = make_dict();
  const auto add = [&](std::string_view name, const Ref& value) {
    dict_set_str(result.as<Dict>(), intern(name), value);
  };
  for (const auto& [name, text] : {std::pair{"int_curr_symbol", rules.int_curr_symbol},
                                   {"currency_symbol", rules.currency_symbol},
                                   {"mon_decimal_point", rules.mon_decimal_point},
                                   {"mon_thousands_sep", rules.mon_thousands_sep}}) {
    add(name, decode_system_text(text));
  }
  add("mon_grouping", make_grouping(rules.mon_grouping));
  add("positive_sign", decode_system_text(rules.positive_sign));
  add("negative_sign", decode_system_text(rules.negative_sign));
  for (const auto& [name, number] : {std::pair{"int_frac_digits", rules.int_frac_digits},
                                     {"frac_digits", rules.frac_digits},
                                     {"p_cs_precedes", rules.p_cs_precedes},
                                     {"p_sep_by_space", rules.p_sep_by_space},
                                     {"n_cs_precedes", rules.n_cs_precedes},
                                     {"n_sep_by_space", rules.n_sep_by_space},
                                     {"p_sign_posn", rules.p_sign_posn},
                                     {"n_sign_posn", rules.n_sign_posn}}) {
    add(name, make_int(number));
  }
  add("decimal_point", decode_system_text(rules.decimal_point));
  add("thousands_sep", decode_system_text(rules.thousands_sep));
  add("grouping", make_grouping(rules.grouping));
  return result;
}

Result<std::vector<wchar_t>> to_wide(std::string_view function, Value value) {
  if (!value.is<Str>()) return raise_bad_argument(function, "argument", "str", value);
  if (Text(value).has(0)) return raise(value_error, {"embedded null character"});
  std::vector<wchar_t> wide(size_t{value.as<Str>()->length} + 1);
  for (size_t i = 0; i + 1 < wide.size(); ++i) wide[i] = static_cast<wchar_t>(value.as<Str>()->at(i));
  return wide;
}

Ref collate(const Args& arguments) {
  const std::vector<wchar_t> left = EML_TRY(to_wide("strcoll", arguments[0]));
  return make_int(std::wcscoll(left.data(), EML_TRY(to_wide("strcoll", arguments[1])).data()));
}

Ref make_sort_key(const Args& arguments) {
  const std::vector<wchar_t> text = EML_TRY(to_wide("strxfrm", arguments[0]));
  std::vector<wchar_t> key(std::wcsxfrm(nullptr, text.data(), 0) + 1);
  std::wcsxfrm(key.data(), text.data(), key.size());
  const std::u32string codes(key.begin(), key.end() - 1);
  if (std::ranges::any_of(codes, [](char32_t code) { return code > 0x10FFFF; })) {
    return raise(value_error, {"character is not in range [U+0000; U+10ffff]"});
  }
  return make_str_from_code_points(codes);
}

constexpr Constant kCategories[] = {EML_CONSTANT(LC_CTYPE),    EML_CONSTANT(LC_TIME),     EML_CONSTANT(LC_COLLATE),
                                    EML_CONSTANT(LC_MONETARY), EML_CONSTANT(LC_MESSAGES), EML_CONSTANT(LC_NUMERIC),
                                    EML_CONSTANT(LC_ALL),      EML_CONSTANT(CHAR_MAX)};
constexpr Constant kItems[] = {
    EML_CONSTANT(DAY_1),      EML_CONSTANT(DAY_2),     EML_CONSTANT(DAY_3),       EML_CONSTANT(DAY_4),
    EML_CONSTANT(DAY_5),      EML_CONSTANT(DAY_6),     EML_CONSTANT(DAY_7),       EML_CONSTANT(ABDAY_1),
    EML_CONSTANT(ABDAY_2),    EML_CONSTANT(ABDAY_3),   EML_CONSTANT(ABDAY_4),     EML_CONSTANT(ABDAY_5),
    EML_CONSTANT(ABDAY_6),    EML_CONSTANT(ABDAY_7),   EML_CONSTANT(MON_1),       EML_CONSTANT(MON_2),
    EML_CONSTANT(MON_3),      EML_CONSTANT(MON_4),     EML_CONSTANT(MON_5),       EML_CONSTANT(MON_6),
    EML_CONSTANT(MON_7),      EML_CONSTANT(MON_8),     EML_CONSTANT(MON_9),       EML_CONSTANT(MON_10),
    EML_CONSTANT(MON_11),     EML_CONSTANT(MON_12),    EML_CONSTANT(ABMON_1),     EML_CONSTANT(ABMON_2),
    EML_CONSTANT(ABMON_3),    EML_CONSTANT(ABMON_4),   EML_CONSTANT(ABMON_5),     EML_CONSTANT(ABMON_6),
    EML_CONSTANT(ABMON_7),    EML_CONSTANT(ABMON_8),   EML_CONSTANT(ABMON_9),     EML_CONSTANT(ABMON_10),
    EML_CONSTANT(ABMON_11),   EML_CONSTANT(ABMON_12),  EML_CONSTANT(RADIXCHAR),   EML_CONSTANT(THOUSEP),
    EML_CONSTANT(CRNCYSTR),   EML_CONSTANT(D_T_FMT),   EML_CONSTANT(D_FMT),       EML_CONSTANT(T_FMT),
    EML_CONSTANT(AM_STR),     EML_CONSTANT(PM_STR),    EML_CONSTANT(CODESET),     EML_CONSTANT(T_FMT_AMPM),
    EML_CONSTANT(ERA),        EML_CONSTANT(ERA_D_FMT), EML_CONSTANT(ERA_D_T_FMT), EML_CONSTANT(ERA_T_FMT),
    EML_CONSTANT(ALT_DIGITS), EML_CONSTANT(YESEXPR),   EML_CONSTANT(NOEXPR),      EML_CONSTANT(_DATE_FMT)};

Ref describe_item(const Args& arguments) {
  const int item = EML_TRY(to_c<int>(arguments[0]));
  if (std::ranges::find(kItems, item, &Constant::value) == std::end(kItems)) {
    return raise(value_error, {"unsupported langinfo constant"});
  }
  const char* part = nl_langinfo(item);
  std::string text = part;
  // These two are lists, with a null after each entry.
  const auto eras = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(nl_langinfo(_NL_TIME_ERA_NUM_ENTRIES)));
  size_t most = item == ALT_DIGITS ? 100 : (item == ERA ? eras : 1);
  while (most-- > 1 && *part != 0 && *(part += std::strlen(part) + 1) != 0) text.append(";").append(part);
  return decode_system_text(text);
}

Ref translate(std::string_view function, Value domain, Value message, int category) {
  const OptionalText name = EML_TRY(OptionalText::from(function, domain));
  const std::string text = EML_TRY(to_c_text(function, message));
  return decode_system_text(dcgettext(name.get(), text.c_str(), category));
}

Ref translate_in_category(const Args& arguments) {
  return translate("dcgettext", arguments[0], arguments[1], EML_TRY(to_c<int>(arguments[2])));
}

Ref set_domain(const Args& arguments) {
  return text_or_none(textdomain(EML_TRY(OptionalText::from("textdomain", arguments[0])).get()));
}

Ref bind_domain(const Args& arguments) {
  const std::string domain = EML_TRY(to_c_text("bindtextdomain", arguments[0]));
  if (domain.empty()) return raise(value_error, {"domain must be a non-empty string"});
  if (arguments[1].is_none()) return text_or_none(bindtextdomain(domain.c_str(), nullptr));
  return text_or_none(bindtextdomain(domain.c_str(), EML_TRY(to_system_bytes(arguments[1])).c_str()));
}

Ref bind_codeset(const Args& arguments) {
  const auto [domain, codeset] =
      EML_TRY(parse_arguments(arguments, {"bind_textdomain_codeset", 2}, {"domain", "codeset"}));
  const std::string name = EML_TRY(to_c_text("bind_textdomain_codeset", domain));
  return text_or_none(
      bind_textdomain_codeset(name.c_str(), EML_TRY(OptionalText::from("bind_textdomain_codeset", codeset)).get()));
}

constexpr SystemFunction kFunctions[] = {
    taking(1, 2, "setlocale", set_locale, Reach::Inside),
    taking(0, "localeconv", conventions, Reach::Inside),
    taking(2, "strcoll", collate, Reach::Inside),
    taking(1, "strxfrm", make_sort_key, Reach::Inside),
    taking(1, "nl_langinfo", describe_item, Reach::Inside),
    taking(
        0, "getencoding", [](const Args&) { return Ref(EML_NAME("UTF-8")); }, Reach::Inside),
    taking(
        1, "gettext",
        [](const Args& arguments) { return translate("gettext", Value::none(), arguments[0], LC_MESSAGES); },
        Reach::Looks),
    taking(
        2, "dgettext",
        [](const Args& arguments) { return translate("dgettext", arguments[0], arguments[1], LC_MESSAGES); },
        Reach::Looks),
    taking(3, "dcgettext", translate_in_category, Reach::Looks),
    taking(1, "textdomain", set_domain, Reach::Looks),
    taking(2, "bindtextdomain", bind_domain, Reach::Looks),
    {"bind_textdomain_codeset", bind_codeset, Reach::Looks},
};

Status populate(Module* module) {
  // Python does this as it starts. Here nothing can tell before now, so only those who ask pay for it.
  if (host().has_files && is_bare_locale(std::setlocale(LC_CTYPE, nullptr)) &&
      (is_bare_locale(locale_of_environment()) || std::setlocale(LC_CTYPE, "") == nullptr)) {
    std::setlocale(LC_CTYPE, "C.UTF-8");
  }
  add_constants(module, kCategories);
  add_constants(module, kItems);
  add_type_to_module(module, locale_error());
  return Ok{};
}

}  // namespace

bool is_utf8_mode() { return interpreter_settings().utf8_mode || is_bare_locale(locale_of_environment()); }

bool escapes_undecodable_bytes() { return is_utf8_mode() || locale_of_environment().starts_with("C."); }

Status note_default_encoding(int stack_level) {
  if (!interpreter_settings().warn_default_encoding) return Ok{};
  return warn("EncodingWarning", {"'encoding' argument not specified"}, stack_level);
}

Str* default_encoding() { return is_utf8_mode() ? EML_NAME("utf-8") : EML_NAME("UTF-8"); }

extern constinit const ModuleDef locale_module{"_locale", kGuarded<kFunctions>, populate};

}  // namespace eml::rt
