#pragma once

#include "base/unicode/tables.h"

// Unicode's normal forms. These need tables().
namespace eml::unicode_database {

enum class Form : uint8_t { Nfc, Nfkc, Nfd, Nfkd };  // in the order of FormFlag

// Appends what the character's entry gives, which may decompose further, and returns its tag, such as "<font>".
std::string_view decompose_once(char32_t code, std::u32string& parts);

// A text is certainly in the form, in any version, if each of its characters passes in turn.
class QuickCheck {
 public:
  explicit QuickCheck(Form form)
      : doubtful_(1U << static_cast<unsigned>(form) | (form <= Form::Nfkc ? kJoinsPrevious : 0)) {}

  bool passes(char32_t code) {
    const Record& record = tables_.record_of(code, tables_.current);
    const bool is_in_order = record.combining == 0 || record.combining >= last_combining_;
    last_combining_ = record.combining;
    return is_in_order && (record.forms & doubtful_) == 0;
  }

 private:
  const Tables& tables_ = *tables();
  unsigned doubtful_;
  uint8_t last_combining_ = 0;
};

std::u32string normalize(std::u32string_view text, Form form, const Version& version);

}  // namespace eml::unicode_database
