#pragma once

#include <optional>
#include <string>

#include "syntax/tree.h"

// Literals. A number may have a minus sign before it.
namespace eml {

// The Integer or Float that `node` is, or is the negation of. Else null.
const Node* number_literal(const Node* node);

// Of an Integer or a Float, to the nearest double or close to it.
double number_value(const Node* number);
bool is_zero(const Node* number);
bool is_literal_one(const Node* node);

// The integer literal `node` plus `step`, which is 1 or -1, in decimal. Null if it is no integer literal, or is a
// huge one in another base.
Node* stepped_integer(Arena& arena, const Node* node, int step);

// The expression of a t-string's FormattedValue, as it was written.
std::string_view interpolation_text(const Node* field);

}  // namespace eml
