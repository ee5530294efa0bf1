#pragma once

#include "runtime/core/ref.h"

namespace eml {
struct Node;
}

namespace eml::vm {

// The Str that an annotation becomes under `from __future__ import annotations`. It never fails.
rt::Ref annotation_text(const Node* annotation);

// The value of an Integer, Float, Imaginary, String, Bytes, True, False, None or Ellipsis.
rt::Ref literal_value(const Node* literal);

}  // namespace eml::vm
