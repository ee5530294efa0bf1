// Showing exceptions that nothing has caught. None of this fails, or leaves an exception pending.
#pragma once

#include <string>
#include <vector>

#include "runtime/core/ref.h"

namespace eml::rt {

struct TracebackLine {
  std::string file;
  std::string function;
  uint32_t line = 0;

  bool operator==(const TracebackLine&) const = default;
};

// Where an exception has been, outermost call first, without the library's frames.
std::vector<TracebackLine> traceback_lines(Value exception);
// Those lines under their heading, each with its source.
std::string format_traceback_lines(const std::vector<TracebackLine>& lines);

// The exception's type and text as a traceback spells them.
std::string spelled_exception_type(Value exception);
std::string exception_message(Value exception);
// All that Python prints for it, causes included.
std::string format_exception(Value exception, bool in_color = false);

// Writes to sys.stderr, or else to the process's own.
void write_to_sys_stderr(const std::string& text);
// What sys.excepthook does at first.
void display_exception(Value exception);
// Hands it to whatever sys.excepthook now is. If that raises SystemExit or a gap, returns it.
Ref call_except_hook(Value exception);

// Takes the pending exception to sys.unraisablehook.
void call_unraisable_hook(std::string_view message, Value object);
// What that does at first.
Ref default_unraisable_hook(Value arguments);

}  // namespace eml::rt
