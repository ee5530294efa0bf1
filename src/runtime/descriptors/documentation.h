#pragma once

#include "runtime/object/type.h"

// Docstrings and signatures of what is native. They are in embedded/docs/MODULE.txt, and are read only when asked for.
// An entry is a line such as "@ str.split($self, /, sep=None)", "@ len(obj, /)" or "@ str", and then its text.
// Several such lines in a row share the text that follows.
namespace eml::rt {

struct Documentation {
  std::string_view signature;  // with its parentheses, or empty
  std::string_view text;

  Ref signature_or_none() const;
  Ref text_or_none() const;
};

Documentation documentation_of(std::string_view module, std::string_view name);
// Of a built-in type's method or property, or with an empty `member` of the type itself.
Documentation documentation_of(const Type* type, std::string_view member);

}  // namespace eml::rt
