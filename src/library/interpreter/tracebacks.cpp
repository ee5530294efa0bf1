#include "library/interpreter/tracebacks.h"

#include <algorithm>
#include <unordered_set>

#include "base/files.h"
#include "base/source.h"
#include "base/text.h"
#include "library/host.h"
#include "library/interpreter/support.h"
#include "library/io/standard_streams.h"
#include "library/record_type.h"
#include "vm/import/import_state.h"
#include "vm/import/module_code.h"
#include "vm/import/modules.h"
#include "vm/objects/traceback.h"

// CPython's `traceback` module does the work where it can. The plain form here is for builds without it, for
// exceptions after which no code may run, and for when it fails.
namespace eml::rt {
namespace {

// CPython shows this many equal frames, and then counts the rest.
constexpr size_t kRepeatsShown = 3;

constexpr std::string_view kUnraisableFields[] = {"exc_type", "exc_value", "exc_traceback", "err_msg", "object"};
constinit RecordType unraisable_record{
    {.name = "UnraisableHookArgs", .fields = kUnraisableFields, .is_constructible = false}};

// The result, or None after dropping the exception of a failure.
Ref quietly(Ref result) {
  if (!result) take_exception();
  return result && !result->is_exhausted() ? std::move(result) : none();
}

std::string text_or(Ref result, const char* fallback) {
  const Ref text = quietly(std::move(result));
  return text->is<Str>() ? to_utf8(text.as<Str>()) : fallback;
}

Ref traceback_of(Value exception) { return or_none(exception.as<Exception>()->traceback); }

std::vector<TracebackLine> lines_from(Value link) {
  std::vector<TracebackLine> lines;
  for (; !link.is_absent() && type_of(link) == &vm::traceback_type; link = link.as<vm::Traceback>()->next) {
    const auto* traceback = link.as<vm::Traceback>();
    std::string file = to_utf8(traceback->code()->filename.as<Str>());
    if (vm::path_in_library(file)) continue;
    lines.push_back({std::move(file), to_utf8(traceback->code()->name.as<Str>()), vm::span_of(traceback).line});
  }
  return lines;
}

void append_line(std::string& out, const TracebackLine& frame) {
  out += join_pieces({"  File \"", frame.file, "\", line ", frame.line, ", in ", frame.function, "\n"});
  const Source source("", vm::read_module_source(frame.file).value_or(""));
  if (const std::string_view text = trim(source.line_text(frame.line)); !text.empty()) append(out, "    ", text, "\n");
}

std::string summary_of(Value exception) {
  const std::string message = exception_message(exception);
  return spelled_exception_type(exception) + (message.empty() ? "" : ": " + message) + "\n";
}

std::string format_alone(Value exception) {
  std::string out = format_traceback_lines(traceback_lines(exception)) + summary_of(exception);
  if (is_fatal(exception)) return out;
  const Ref notes = quietly(find_attribute(exception, EML_NAME("__notes__")));
  for (uint32_t i = 0; notes->is<List>() && i < notes.as<List>()->size; ++i)
    out += text_or(str_of(Ref(notes.as<List>()->items[i])), "<note str() failed>") + "\n";
  return out;
}

// The exceptions that led to this one, earliest first, each with the sentence that links it to the next.
std::string format_causes(Value exception) {
  std::vector<std::pair<Ref, bool>> chain;
  std::unordered_set<uint64_t> seen{exception.bits()};
  for (const auto* later = exception.as<Exception>();;) {
    const Ref earlier = later->cause ? later->cause : later->suppress_context ? Ref() : later->context;
    if (!earlier->is<Exception>() || !seen.insert(earlier->bits()).second) break;
    chain.emplace_back(earlier, static_cast<bool>(later->cause));
    later = earlier.as<Exception>();
  }
  std::string out;
  for (auto link = chain.rbegin(); link != chain.rend(); ++link) {
    out += format_alone(link->first);
    out += link->second ? "\nThe above exception was the direct cause of the following exception:\n\n"
                        : "\nDuring handling of the above exception, another exception occurred:\n\n";
  }
  return out;
}

void write_unraisable(const std::string& message, Value object, Value exception, Value traceback) {
  std::string out = message;
  if (!is_absent_or_none(object))
    out +=
        (message.empty() ? "Exception ignored in: " : ": ") + text_or(repr_of(object), "<object repr() failed>") + "\n";
  else if (!message.empty())
    out += ":\n";
  out += format_traceback_lines(lines_from(traceback));
  if (exception.is<Exception>()) out += spelled_exception_type(exception) + ": " + exception_message(exception) + "\n";
  write_to_sys_stderr(out);
}

}  // namespace

std::vector<TracebackLine> traceback_lines(Value exception) { return lines_from(traceback_of(exception)); }

std::string format_traceback_lines(const std::vector<TracebackLine>& lines) {
  std::string out = lines.empty() ? "" : "Traceback (most recent call last):\n";
  for (auto first = lines.begin(); first != lines.end();) {
    const auto next = std::find_if(first, lines.end(), [&](const TracebackLine& line) { return line != *first; });
    const size_t count = next - first;
    for (size_t i = 0; i < std::min(count, kRepeatsShown); ++i) append_line(out, *first);
    if (count > kRepeatsShown)
      out += "  [Previous line repeated " + counted(count - kRepeatsShown, "more time", "more times") + "]\n";
    first = next;
  }
  return out;
}

std::string spelled_exception_type(Value exception) {
  Type* type = type_of(exception);
  if (!type->is_class) return std::string(type->spec.name);
  const Ref owner = quietly(find_attribute(type, EML_NAME("__module__")));
  const std::string module = text_or(owner, "<unknown>");
  const std::string name = text_or(find_attribute(type, EML_NAME("__qualname__")), "<unknown>");
  return module == "__main__" || module == "builtins" ? name : module + "." + name;
}

std::string exception_message(Value exception) {
  if (!is_fatal(exception)) return text_or(str_of(exception), "<exception str() failed>");
  const auto arguments = exception.as<Exception>()->arguments.as<Tuple>()->span();
  return arguments.empty() ? "" : text_or(str_of(arguments[0]), "");
}

std::string format_exception(Value exception, bool in_color) {
  if (!is_fatal(exception) && vm::imports().options.finder.has_python_library()) {
    const Ref text = quietly(call_support("format_exception", {exception, Value::boolean(in_color)}));
    if (text->is<Str>()) return to_utf8(text.as<Str>());
  }
  return format_causes(exception) + format_alone(exception);
}

void write_to_sys_stderr(const std::string& text) {
  const Ref stream = vm::load_sys().ok() ? vm::sys_attribute(EML_NAME("stderr")) : Value::absent();
  if (stream->is_none()) return;
  if (stream && write_to_file(stream, make_str(text).as<Str>()).ok()) {
    quietly(call_method(stream, EML_NAME("flush"), {}));
    return;
  }
  take_exception();
  if (OutputSink* sink = host().errors) return sink->write(text);
  write_standard_error(text);
}

void display_exception(Value exception) {
  if (exception.is<Exception>()) return write_to_sys_stderr(format_exception(exception, host().errors == nullptr));
  if (exception.is_none()) return write_to_sys_stderr("NoneType: None\n");
  write_to_sys_stderr(
      join_pieces({"TypeError: print_exception(): Exception expected for value, ", type_name(exception), " found\n"}));
}

Ref call_except_hook(Value exception) {
  const Ref hook = vm::load_sys().ok() ? vm::sys_attribute(EML_NAME("excepthook")) : Value::absent();
  if (!hook) {
    take_exception();
    write_to_sys_stderr("sys.excepthook is missing\n");
    display_exception(exception);
    return {};
  }
  const Ref traceback = traceback_of(exception);
  auto* sys = vm::imports().sys.as<Module>();
  add_to_module(sys, "last_exc", exception);
  add_to_module(sys, "last_type", type_of(exception));
  add_to_module(sys, "last_value", exception);
  add_to_module(sys, "last_traceback", traceback);
  if (call(hook, {type_of(exception), exception, traceback})) return {};
  Ref second = take_exception();
  if (is_fatal(second) || is_instance(second, system_exit)) return second;
  write_to_sys_stderr("Error in sys.excepthook:\n");
  display_exception(second);
  write_to_sys_stderr("\nOriginal exception was:\n");
  display_exception(exception);
  return {};
}

void call_unraisable_hook(std::string_view message, Value object) {
  const Ref held = object;
  // One that has passed through no frame is shown at the place where the program is.
  if (traceback_of(state.exception)->is_none())
    if (vm::Frame* frame = vm::visible_frame()) vm::add_traceback(frame);
  const Ref exception = take_exception();
  const Ref hook = vm::sys_attribute(EML_NAME("unraisablehook"));
  if (is_absent_or_none(hook) || is_fatal(exception))
    return write_unraisable(std::string(message), held, exception, traceback_of(exception));
  const Ref arguments = unraisable_record.make({type_of(exception), exception, traceback_of(exception),
                                                message.empty() ? none() : make_str(message), or_none(held)});
  if (call(hook, {arguments})) return;
  const Ref second = take_exception();
  write_unraisable("Exception ignored in sys.unraisablehook", hook, second, traceback_of(second));
}

Ref default_unraisable_hook(Value arguments) {
  if (type_of(arguments) != &unraisable_record.type())
    return raise(type_error, {"sys.unraisablehook argument type must be UnraisableHookArgs"});
  const Value message = record_field(arguments, 3);
  write_unraisable(message.is<Str>() ? to_utf8(message.as<Str>()) : "", record_field(arguments, 4),
                   record_field(arguments, 1), record_field(arguments, 2));
  return none();
}

}  // namespace eml::rt
