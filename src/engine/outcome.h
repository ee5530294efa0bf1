// How a run ended, as plain data.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace eml::engine {

enum class Ending : uint8_t {
  Finished,
  Exited,  // By SystemExit, with any status.
  Raised,  // By any other uncaught exception.
  StepLimit,
  Limit,    // The sandbox's limit on time, memory or output, or its caller's wish.
  Refused,  // It needs Python, and did not start.
  Gap,      // It turned out to need Python halfway.
};

struct Frame {
  std::string file;
  std::string function;
  uint32_t line = 0;
};

struct Outcome {
  Ending ending = Ending::Finished;
  int status = 0;
  // The exception's type as a traceback spells it, and its text. If it needs Python: the construct, and a sentence.
  std::string error;
  std::string message;
  std::vector<Frame> frames;  // Outermost first.
  std::string report;         // What belongs on standard error, such as the traceback.
  std::string profile;
  std::optional<std::string> value;  // The repr of the last expression, if that was wanted and is not None.

  bool needs_python() const { return ending == Ending::Refused || ending == Ending::Gap; }
};

enum class Reporting : uint8_t {
  AsText,    // The traceback goes into Outcome::report.
  AsPython,  // It goes to sys.excepthook.
};

// Describes the runtime's pending exception, and clears it.
Outcome take_outcome(Reporting reporting = Reporting::AsText);

}  // namespace eml::engine
