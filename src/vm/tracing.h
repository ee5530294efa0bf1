#pragma once

#include <string>

#include "vm/code.h"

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
  const Code* code = nullptr;
  uint32_t offset = 0;
  std::string name;
  std::string detail;              // an operator or a temperature
  std::vector<std::string> names;  // parameters or methods
  bool declares = false;
  bool is_method = false;
};

void report_cache_hit(Value function, const Args& arguments, Value result);

}  // namespace eml::vm
