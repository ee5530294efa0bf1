#pragma once

#include <span>

#include "base/unicode/database.h"

// The layout of what scripts/unicode_tables.py generates.
namespace eml::unicode_database {

// Bits of Record::forms. The first four say that normalising changes the character even on its own.
enum FormFlag : uint8_t { kNotNfc = 1, kNotNfkc = 2, kNotNfd = 4, kNotNfkd = 8, kJoinsPrevious = 16 };

struct Record {
  // Added to the code point, by Case. From kExpansion up, it is instead that plus a place in Tables::expansions.
  static constexpr int32_t kExpansion = 1 << 24;

  int32_t cases[4];
  uint16_t classes;
  int8_t decimal;  // these two are negative if there is none
  int8_t digit;
  uint8_t number;    // a place in Tables::numbers, or 0
  uint8_t category;  // these three are places in Tables::words
  uint8_t direction;
  uint8_t east_asian_width;
  uint8_t combining;
  bool is_mirrored;
  uint8_t forms;
};

// One version of Unicode: the record of each code point, found by its block of 128.
struct Version {
  std::string_view name;
  const uint16_t* blocks;
};

struct Decomposition {
  char32_t code;
  uint16_t start;  // in Tables::pieces
  uint8_t length;
  uint8_t tag;  // a place in Tables::words, which is 0 for a canonical one
};

struct Composition {
  char32_t first;
  char32_t second;
  char32_t result;
};

struct Name {
  char32_t code;
  uint32_t start;  // in Tables::name_text, where a zero ends it
};

// Characters whose names are a prefix and their number.
struct NumberedRange {
  char32_t first;
  char32_t last;
  std::string_view prefix;
};

struct Alias {
  std::string_view name;
  std::u32string_view codes;
};

// Arrays are sorted by their first fields.
struct Tables {
  Version current;
  Version old;  // 3.2.0, which internationalised domain names use
  const uint16_t* block_records;
  const Record* records;
  const char32_t (*expansions)[3];  // padded with zeros
  const double* numbers;
  const std::string_view* words;
  std::span<const Decomposition> decompositions;
  std::span<const Decomposition> old_decompositions;  // those that have been corrected since
  const char32_t* pieces;
  std::span<const Composition> compositions;
  std::span<const Name> names;
  std::span<const uint16_t> names_in_order;  // places in `names`, alphabetically
  const char* name_text;
  std::span<const NumberedRange> numbered;
  std::span<const Alias> aliases;

  const Record& record_of(char32_t code, const Version& version) const {
    return records[block_records[version.blocks[code >> 7] << 7 | (code & 127)]];
  }
};

extern constinit const Tables generated_tables;  // for from_tables.cpp alone
// Null in a build that found no CPython.
const Tables* tables();

}  // namespace eml::unicode_database
