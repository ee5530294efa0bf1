#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/ref.h"

namespace eml::rt {

// Receives what a program writes to a standard stream, as UTF-8.
class OutputSink {
 public:
  virtual ~OutputSink() = default;
  virtual void write(std::string_view text) = 0;
};

// The world outside a program. The engine fills it in before a run.
struct Host {
  std::vector<std::string> arguments;  // sys.argv
  OutputSink* output = nullptr;        // null means the process's own stream
  OutputSink* errors = nullptr;
  bool has_input = true;  // without it, standard input is empty
  bool has_files = true;  // without them, open() raises PermissionError
};

Host& host();

// Writes out what the standard streams and open files hold. A failure raises OSError.
Status flush_streams();
// Undoes what an earlier run in this process did to sys.stdout and the other settings of `sys`.
void reset_streams();

}  // namespace eml::rt
