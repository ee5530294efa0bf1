// The database of a build that found no CPython.
#include <unicase.h>
#include <unictype.h>
#include <uniname.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "base/unicode/tables.h"

namespace eml::unicode_database {
namespace {

// The ideographs with a numeric value. Those values come from the Unihan database, which libunistring leaves out.
constexpr char32_t kNumericIdeographs[] = {
    0x3405,  0x3483,  0x382A,  0x3B4D,  0x4E00,  0x4E03,  0x4E07,  0x4E09,  0x4E24,  0x4E5D,  0x4E8C,  0x4E94,
    0x4E96,  0x4EAC,  0x4EBF,  0x4EC0,  0x4EDF,  0x4EE8,  0x4F0D,  0x4F70,  0x4FE9,  0x5006,  0x5104,  0x5146,
    0x5169,  0x516B,  0x516D,  0x5341,  0x5343,  0x5344,  0x5345,  0x534C,  0x53C1,  0x53C2,  0x53C3,  0x53C4,
    0x56DB,  0x58F1,  0x58F9,  0x5E7A,  0x5EFE,  0x5EFF,  0x5F0C,  0x5F0D,  0x5F0E,  0x5F10,  0x62D0,  0x62FE,
    0x634C,  0x67D2,  0x6D1E,  0x6F06,  0x7396,  0x767E,  0x7695,  0x79ED,  0x8086,  0x842C,  0x8CAE,  0x8CB3,
    0x8D30,  0x920E,  0x94A9,  0x9621,  0x9646,  0x964C,  0x9678,  0x96F6,  0xF96B,  0xF973,  0xF978,  0xF9B2,
    0xF9D1,  0xF9D3,  0xF9FD,  0x20001, 0x20064, 0x200E2, 0x20121, 0x2092A, 0x20983, 0x2098C, 0x2099C, 0x20AEA,
    0x20AFD, 0x20B19, 0x22390, 0x22998, 0x23B1B, 0x2626D, 0x2F890};

bool in_categories(char32_t code, uint32_t mask) { return uc_is_general_category_withtable(code, mask); }

bool has_class(char32_t code, Class wanted) {
  switch (wanted) {
    case kAlpha: return in_categories(code, UC_CATEGORY_MASK_L);
    case kDecimal: return uc_decimal_value(code) >= 0;
    case kDigit: return uc_digit_value(code) >= 0;
    case kNumeric:
      return uc_numeric_value(code).denominator != 0 ||
             std::binary_search(std::begin(kNumericIdeographs), std::end(kNumericIdeographs), code);
    case kLower: return uc_is_property_lowercase(code);
    case kUpper: return uc_is_property_uppercase(code);
    case kTitle: return in_categories(code, UC_CATEGORY_MASK_Lt);
    case kCased: return uc_is_property_cased(code);
    case kCaseIgnorable: return uc_is_property_case_ignorable(code);
    case kPrintable: return code == ' ' || !in_categories(code, UC_CATEGORY_MASK_C | UC_CATEGORY_MASK_Z);
    case kStartsIdentifier: return code == '_' || uc_is_property_xid_start(code);
    case kContinuesIdentifier: return uc_is_property_xid_continue(code);
  }
  return false;
}

}  // namespace

const Tables* tables() { return nullptr; }

bool has_any_class(char32_t code, unsigned classes) {
  for (; classes != 0; classes &= classes - 1) {
    if (has_class(code, static_cast<Class>(classes & -classes))) return true;
  }
  return false;
}

int decimal_value(char32_t code) { return uc_decimal_value(code); }

size_t map_case(char32_t code, Case wanted, char32_t (&mapped)[3]) {
  mapped[0] = code;
  if (in_categories(code, UC_CATEGORY_MASK_Cs)) return 1;
  // libunistring is slow on single characters, and text repeats a small alphabet.
  struct Mapping {
    uint32_t source = 0;
    size_t count = 0;
    uint32_t codes[3] = {};  // no mapping is longer, so libunistring never allocates
  };
  static thread_local constinit Mapping recent[4][128];
  Mapping& mapping = recent[static_cast<size_t>(wanted)][code % 128];
  if (mapping.source != code) {
    constexpr decltype(&u32_tolower) kMappers[] = {u32_tolower, u32_toupper, u32_totitle, u32_casefold};
    mapping = {code, std::size(mapping.codes)};
    kMappers[static_cast<size_t>(wanted)](&mapping.source, 1, nullptr, nullptr, mapping.codes, &mapping.count);
  }
  std::copy_n(mapping.codes, mapping.count, mapped);
  return mapping.count;
}

std::string name_of(char32_t code) {
  char name[UNINAME_MAX];
  if (unicode_character_name(code, name) != nullptr) return name;
  if (!uc_is_property_unified_ideograph(code)) return {};
  std::snprintf(name, sizeof(name), "CJK UNIFIED IDEOGRAPH-%04X", static_cast<unsigned>(code));
  return name;
}

std::u32string characters_named(std::string_view name) {
  std::string wanted(name);
  if (name.find('\0') != std::string_view::npos) return {};
  for (char& letter : wanted) letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 32) : letter;
  if (const char32_t code = unicode_name_character(wanted.c_str()); code != UNINAME_INVALID) return {code};
  const auto code = static_cast<char32_t>(std::strtoul(wanted.c_str() + (wanted.rfind('-') + 1), nullptr, 16));
  return !wanted.empty() && name_of(code) == wanted ? std::u32string{code} : std::u32string();
}

}  // namespace eml::unicode_database
