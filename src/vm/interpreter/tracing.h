#pragma once

#include <string>

#include "vm/bytecode/code.h"

namespace eml::vm {

// The fixed part of one event. A traced program is compiled with a Helper instruction for each.
struct TraceSite {
  // In brackets: the values that the instruction passes.
  enum class Event : uint8_t {
    Def,
    Class,
    Assign,      // [value]
    Bind,        // [value]
    ClassWrite,  // [receiver, value], and is an event only if the receiver is a class
    Augment,     // [value]
    Sum,         // [count, result]
    CallSite,    // [callee]; tells the next Call what it is called here
    Call,        // [arguments...]; returns the record of this call that the rest take
    Return,      // [record, value]
    Unwind,      // [record]
    Yield,       // [record, value]
    Resume,      // [record]
    Delete,
    Import,
  };

  Event event;
  Ref code;
  uint32_t line = 0;
  std::string name;
  std::string detail;              // an operator or a temperature
  std::vector<std::string> names;  // parameters or methods
  bool declares = false;
  bool is_method = false;
};

// One line of one function, for the profiler.
struct LineSite {
  std::string file;
  std::string function;
  std::string text;
  uint32_t line = 0;
};

// Sites are kept for good. Each of these returns the number that instructions name it by.
int32_t add_trace_site(TraceSite site);
int32_t add_line_site(LineSite site);
const LineSite& line_site(size_t number);

void report_cache_hit(Value function, const Args& arguments, Value result);

}  // namespace eml::vm
