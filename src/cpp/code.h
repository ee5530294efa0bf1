// A C++ expression, with what its neighbours need to know of it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cpp/types.h"

namespace eml::cpp {

// What evaluating an expression may do. C++ leaves the order of most operands open, so these decide where it is fixed.
enum Effect : unsigned {
  kReads = 1U << 0,        // depends on something that can change
  kWrites = 1U << 1,       // prints, or changes something
  kStops = 1U << 2,        // may end the program, as an overflow does
  kIndexesList = 1U << 3,  // may raise the one IndexError of reading a list
  kDivides = 1U << 4,      // may raise the one ZeroDivisionError
  kRaisesOther = 1U << 5,
  kShowsObjects = 1U << 6,  // turns a container of objects into text
  kRaises = kIndexesList | kDivides | kRaisesOther,
};

enum class Binding : std::uint8_t { Primary, Unary, Product, Sum, Relation, Loose };

struct Code {
  std::string text;
  Type* type = nullptr;
  unsigned effects = 0;
  Binding binding = Binding::Primary;
  bool is_bare_int = false;   // a literal, which C++ does not yet take for an Int
  bool is_void = false;       // a call that gives None by giving nothing
  bool is_call = false;       // so its value can be dropped without a warning
  bool is_self = false;       // a method's own object, which is never None
  std::vector<Code> terms;    // if it adds strings or lists
  std::vector<Code> widened;  // if it is int arithmetic with a product: one item, the same in 128 bits

  Sort sort() const { return sort_of(type); }
  // The text, of exactly the type.
  std::string typed() const { return is_bare_int ? "Int(" + text + ")" : text; }
  // The text as an operand that must bind at least so tightly.
  std::string within(Binding loosest) const { return binding > loosest ? "(" + text + ")" : text; }
  std::string receiver() const { return within(Binding::Primary); }
  // For a parameter that is declared as an Int.
  Code bare() const;
};
using Codes = std::vector<Code>;

unsigned effects_of(const Codes& codes);
// Whether it could be seen in which order they are evaluated.
bool needs_order(const Codes& codes);
std::string comma_separated(const Codes& codes);
std::string comma_separated(const std::vector<std::string>& texts);
// A C++ string literal.
std::string quoted(std::string_view text);

}  // namespace eml::cpp
