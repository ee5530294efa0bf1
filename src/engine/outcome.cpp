#include "engine/outcome.h"

#include "library/interpreter/tracebacks.h"
#include "platform/signals.h"
#include "runtime/core/prelude.h"
#include "vm/import/gaps.h"

namespace eml::engine {
namespace {

using rt::Ref;
using rt::Value;

void describe_exit(Value exception, Outcome& outcome) {
  outcome.ending = Ending::Exited;
  const Ref code = rt::get_attribute(exception, EML_NAME("code"));
  if (code->is_none()) {
    outcome.status = 0;
  } else if (code && rt::is_int(code)) {
    rt::Result<int64_t> number = rt::to_int64(code);
    outcome.status = static_cast<uint8_t>(number.ok() ? *number : -1);
  } else if (const Ref text = rt::str_of(code ? code.get() : exception)) {
    outcome.report = rt::to_utf8(text.as<rt::Str>()) + "\n";
  }
  rt::take_exception();
}

}  // namespace

Outcome take_outcome(Reporting reporting) {
  vm::judge_uncaught_exception();
  const Ref exception = rt::take_exception();
  Outcome outcome{.ending = Ending::Raised,
                  .status = 1,
                  .error = rt::spelled_exception_type(exception),
                  .message = rt::exception_message(exception)};
  const std::vector<rt::TracebackLine> lines = rt::traceback_lines(exception);
  for (const rt::TracebackLine& line : lines) outcome.frames.push_back({line.file, line.function, line.line});
  if (rt::is_instance(exception, rt::system_exit)) {
    describe_exit(exception, outcome);
    if (reporting == Reporting::AsPython && !outcome.report.empty())
      rt::write_to_sys_stderr(std::exchange(outcome.report, ""));
  } else if (rt::type_of(exception) == &rt::native_gap) {
    outcome.ending = Ending::Gap;
    outcome.error = outcome.message.substr(0, outcome.message.rfind(" is not available natively"));
    outcome.report =
        rt::format_traceback_lines(lines) + "eml: " + outcome.message + "; run the program with --engine=python\n";
  } else if (outcome.error != "BrokenPipeError") {  // A reader that has seen enough is not worth a traceback.
    if (rt::is_fatal(exception)) outcome.ending = Ending::StepLimit;
    if (rt::is_instance(exception, rt::keyboard_interrupt)) outcome.status = kInterruptedStatus;
    if (reporting == Reporting::AsText || rt::is_fatal(exception)) {
      outcome.report = rt::format_exception(exception);
    } else if (Ref ending = rt::call_except_hook(exception)) {
      rt::restore_exception(std::move(ending));
      return take_outcome(reporting);
    }
  }
  return outcome;
}

}  // namespace eml::engine
