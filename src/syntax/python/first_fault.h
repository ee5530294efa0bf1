#pragma once

#include "base/diagnostic.h"

namespace eml {

struct FirstFault {
  PythonFault fault;
  bool is_from_scanner = false;
  bool is_cut_short = false;      // the text ends inside a string or bracket, or after a backslash
  std::optional<int> end_offset;  // what CPython gives where it knows of no end
};

// The one fault that CPython would report for Python source that parse() has refused with these diagnostics.
FirstFault first_python_fault(const Source& source, const Diagnostics& diagnostics);

}  // namespace eml
