#pragma once

#include <locale.h>

#include <cstdlib>
#include <string>

namespace eml {

// A program can change the locale of the whole process, and with it what strtod and printf take for a decimal point.
// While one of these lives, its thread is in the "C" locale.
class InCLocale {
 public:
  InCLocale() : previous_(uselocale(c_locale())) {}
  InCLocale(const InCLocale&) = delete;
  InCLocale& operator=(const InCLocale&) = delete;
  ~InCLocale() { uselocale(previous_); }

 private:
  static locale_t c_locale() {
    static auto* const locale = newlocale(LC_ALL_MASK, "C", nullptr);
    return locale;
  }

  locale_t previous_;
};

// As strtod in the "C" locale.
inline double read_double(const std::string& text) {
  const InCLocale locale;
  return std::strtod(text.c_str(), nullptr);
}

}  // namespace eml
