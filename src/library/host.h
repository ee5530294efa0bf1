#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/ref.h"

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
  bool has_files = true;  // without them, whatever would reach a file, a process or the network raises PermissionError
  bool is_unbuffered = false;   // as PYTHONUNBUFFERED
  std::string stream_encoding;  // as PYTHONIOENCODING: "encoding:errors", where either part may be empty
  bool was_touched = false;     // see note_irreversible()
};

Host& host();

// Called before output leaves its buffer, and before input, a change to a file, a new process and the like: the run
// can no longer be started again.
inline void note_irreversible() { host().was_touched = true; }

// What Python does between the end of `__main__` and letting go of the modules: waits for threads, calls the exit
// functions, and stops the daemon threads. Only a fatal exception makes it fail.
Status wind_down();
// Writes out what the standard streams and open files hold. A failure raises OSError.
Status flush_streams();
// Closes the standard streams, and drops the output that they hold.
void abandon_streams();
// Undoes what an earlier run in this process did to the streams, signals, threads and exit functions.
void reset_system();

}  // namespace eml::rt
