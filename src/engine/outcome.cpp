#include "engine/outcome.h"

#include <algorithm>
#include <optional>
#include <unordered_set>

#include "runtime/errors.h"
#include "runtime/native.h"
#include "runtime/numbers.h"
#include "runtime/operations.h"
#include "runtime/sequences.h"
#include "runtime/str.h"
#include "translate/translate.h"
#include "vm/machine.h"

namespace eml::engine {
namespace {

using rt::Ref;
using rt::Value;

// CPython shows this many equal frames, and then counts the rest.
constexpr size_t kRepeatsShown = 3;

// The result, or None after dropping the exception of a failure.
Ref quietly(Ref result) {
  if (!result) rt::take_exception();
  return result && !result->is_exhausted() ? std::move(result) : rt::none();
}

std::string text_of(Value value, const char* fallback) {
  const Ref text = quietly(rt::str_of(value));
  return text->is<rt::Str>() ? rt::to_utf8(text.as<rt::Str>()) : fallback;
}

std::string spelled_type(Value exception) {
  rt::Type* type = rt::type_of(exception);
  if (!type->is_class) return std::string(type->spec.name);
  const std::string module = text_of(quietly(rt::find_attribute(type, EML_NAME("__module__"))), "");
  const std::string name = rt::to_utf8(type->details->qualified_name.as<rt::Str>());
  return module == "__main__" || module == "builtins" ? name : module + "." + name;
}

std::string message_of(Value exception) {
  if (!rt::is_fatal(exception)) return text_of(exception, "<exception str() failed>");
  const auto arguments = exception.as<rt::Exception>()->arguments.as<rt::Tuple>()->span();
  return arguments.empty() ? "" : text_of(arguments[0], "");
}

void append_frame(std::string& out, const vm::Location& frame) {
  out.append("  File \"").append(frame.file).append("\", line ").append(std::to_string(frame.line));
  out.append(", in ").append(frame.function).append("\n");
  const std::string_view line = frame.program ? frame.program->source.line_text(frame.line) : "";
  constexpr std::string_view kBlank = " \t\f";
  if (const size_t start = line.find_first_not_of(kBlank); start != std::string_view::npos) {
    out.append("    ").append(line.substr(start, line.find_last_not_of(kBlank) + 1 - start)).append("\n");
  }
}

void append_frames(std::string& out, const std::vector<vm::Location>& frames) {
  if (!frames.empty()) out += "Traceback (most recent call last):\n";
  for (auto first = frames.begin(); first != frames.end();) {
    const auto next = std::find_if(first, frames.end(), [&](const vm::Location& frame) {
      return frame.line != first->line || frame.file != first->file || frame.function != first->function;
    });
    const size_t count = next - first;
    for (size_t i = 0; i < std::min(count, kRepeatsShown); ++i) append_frame(out, *first);
    if (count > kRepeatsShown) {
      const size_t more = count - kRepeatsShown;
      out += "  [Previous line repeated " + std::to_string(more) + (more == 1 ? " more time]\n" : " more times]\n");
    }
    first = next;
  }
}

void append_exception(std::string& out, Value exception, const std::string& message) {
  append_frames(out, vm::traceback_of(exception));
  out += spelled_type(exception) + (message.empty() ? "" : ": " + message) + "\n";
  if (rt::is_fatal(exception)) return;
  const Ref notes = quietly(rt::find_attribute(exception, EML_NAME("__notes__")));
  for (uint32_t i = 0; notes->is<rt::List>() && i < notes.as<rt::List>()->size; ++i) {
    out += text_of(Ref(notes.as<rt::List>()->items[i]), "<note str() failed>") + "\n";
  }
}

// The exceptions that led to this one, earliest first, each with the sentence that links it to the next.
std::string describe_causes(Value exception) {
  std::vector<std::pair<Ref, bool>> chain;
  std::unordered_set<uint64_t> seen{exception.bits()};
  for (const auto* later = exception.as<rt::Exception>();;) {
    const Ref earlier = later->cause ? later->cause : later->suppress_context ? Ref() : later->context;
    if (!earlier->is<rt::Exception>() || !seen.insert(earlier->bits()).second) break;
    chain.emplace_back(earlier, static_cast<bool>(later->cause));
    later = earlier.as<rt::Exception>();
  }
  std::string out;
  for (auto link = chain.rbegin(); link != chain.rend(); ++link) {
    append_exception(out, link->first, message_of(link->first));
    out += link->second ? "\nThe above exception was the direct cause of the following exception:\n\n"
                        : "\nDuring handling of the above exception, another exception occurred:\n\n";
  }
  return out;
}

void describe_exit(Value exception, Outcome& outcome) {
  outcome.ending = Ending::Exited;
  const Ref code = quietly(rt::find_attribute(exception, EML_NAME("code")));
  if (code->is_none()) {
    outcome.status = 0;
  } else if (rt::is_int(code)) {
    rt::Result<int64_t> number = rt::to_int64(code);
    if (!number.ok()) rt::take_exception();
    outcome.status = static_cast<uint8_t>(number.ok() ? *number : -1);
  } else {
    outcome.report = text_of(code, "") + "\n";
  }
}

}  // namespace

Outcome take_outcome() {
  const Ref exception = rt::take_exception();
  Outcome outcome{
      .ending = Ending::Raised, .status = 1, .error = spelled_type(exception), .message = message_of(exception)};
  const std::vector<vm::Location> frames = vm::traceback_of(exception);
  for (const vm::Location& frame : frames) {
    outcome.frames.push_back({std::string(frame.file), std::string(frame.function), frame.line});
  }
  if (rt::is_instance(exception, rt::system_exit)) {
    describe_exit(exception, outcome);
  } else if (rt::type_of(exception) == &rt::native_gap) {
    outcome.ending = Ending::Gap;
    outcome.error = outcome.message.substr(0, outcome.message.rfind(" is not available natively"));
    append_frames(outcome.report, frames);
    outcome.report += "eml: " + outcome.message + "; run the program with --engine=python\n";
  } else if (outcome.error != "BrokenPipeError") {  // A reader that has seen enough is not worth a traceback.
    if (rt::is_fatal(exception)) outcome.ending = Ending::StepLimit;
    if (rt::is_instance(exception, rt::keyboard_interrupt)) outcome.status = kInterruptedStatus;
    outcome.report = describe_causes(exception);
    append_exception(outcome.report, exception, outcome.message);
  }
  return outcome;
}

}  // namespace eml::engine
