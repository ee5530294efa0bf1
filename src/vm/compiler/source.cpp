// From text to code while a program runs, where a fault in the text is an exception.
#include "vm/compiler/source.h"

#include <algorithm>

#include "analysis/rules.h"
#include "analysis/syntax_warnings.h"
#include "base/text.h"
#include "runtime/core/prelude.h"
#include "syntax/encoding.h"
#include "syntax/python/first_fault.h"
#include "syntax/python/versions.h"

namespace eml::vm {
namespace {

using rt::Ref;
using rt::Value;

// The attributes of a SyntaxError. Offsets count from 1.
struct Location {
  int64_t line = 0;
  int64_t offset = 0;
  int64_t end_line = 0;
  int64_t end_offset = 0;
  std::optional<std::string> text;
};

Location locate(const Source& source, Range range) {
  const auto size = static_cast<uint32_t>(source.text().size());
  const Position begin = source.position_of(std::min(range.begin, size));
  // A range that takes in a line break still ends on that line.
  const bool has_break = range.end > range.begin && (range.end > size || source.text()[range.end - 1] == '\n');
  const Position end = source.position_of(std::min(range.end - (has_break ? 1 : 0), size));
  return {begin.line, begin.column, end.line, end.column + (has_break ? 1 : 0),
          std::string(source.line_text(begin.line))};
}

Ref make_error(std::string_view type, std::string_view message, const Source& source, const Location& at) {
  const Ref details = rt::make_tuple({rt::make_str(source.name()), Value::small(at.line), Value::small(at.offset),
                                      at.text ? rt::make_str(*at.text) : rt::none(), Value::small(at.end_line),
                                      Value::small(at.end_offset)});
  return rt::call(rt::find_exception_type(type), {rt::make_str(message), details});
}

rt::Failure raise_error(std::string_view type, std::string_view message, const Source& source, const Location& at) {
  return rt::raise_instance(EML_TRY(make_error(type, message, source, at)));
}

// For a fault that is found in the tree. CPython then has no text, except what it can read from a real file.
rt::Failure raise_in_tree(const Source& source, std::string_view message, Range range) {
  Location at = locate(source, range);
  const bool has_text = !source.name().starts_with('<') && !trim(*at.text).empty();
  at.text = has_text ? std::optional(*at.text + "\n") : std::nullopt;
  return raise_error("SyntaxError", message, source, at);
}

rt::Failure raise_incomplete(const Source& source) {
  const auto size = static_cast<uint32_t>(source.text().size());
  Location at = locate(source, {size - std::min(size, 1U), size});
  at.end_offset = -1;
  return raise_error("_IncompleteInputError", "incomplete input", source, at);
}

rt::Failure raise_unreadable(const Source& source, const Diagnostic& fault) {
  if (fault.code == eml::Code::Limit) return rt::raise(rt::memory_error, {fault.message});
  if (source.text().find('\0') != std::string::npos) {
    return rt::raise(*rt::find_exception_type("SyntaxError"), {"source code string cannot contain null bytes"});
  }
  const uint32_t line = source.line_of(fault.range.begin);
  const Ref byte =
      EML_TRY(rt::format_value(Value::small(static_cast<uint8_t>(source.text()[fault.range.begin])), EML_NAME("02x")));
  const Ref text = EML_TRY(
      rt::call(&rt::str_type, {rt::make_bytes(source.line_text(line)), EML_NAME("utf-8"), EML_NAME("replace")}));
  const int64_t column = source.position_of(fault.range.begin).column;
  return raise_error("SyntaxError",
                     rt::join_pieces({"Non-UTF-8 code starting with '\\x", byte.as<rt::Str>(), "' on line ", line,
                                      ", but no encoding declared; see https://peps.python.org/pep-0263/ for details"}),
                     source, {line, column, line, column, rt::to_utf8(text.as<rt::Str>())});
}

// `adds_line_break`: the text is read as if its last line had one.
Location locate_first_fault(const Source& source, const FirstFault& first, bool adds_line_break) {
  const auto size = static_cast<uint32_t>(source.text().size());
  const bool has_final_break = source.text().ends_with('\n');
  Range range = first.fault.range;
  const bool is_past_end = first.fault.is_between_tokens && range.begin == size;
  if (is_past_end && has_final_break) range = {size - 1, size - 1};
  Location at = locate(source, range);
  if (first.fault.is_between_tokens && !(is_past_end && (has_final_break || adds_line_break))) --at.offset;
  if (range.begin == range.end && first.fault.message.starts_with("':' expected")) at.end_offset = 0;
  if (first.end_offset) at.end_offset = *first.end_offset;
  if (range.end > size && !adds_line_break && first.fault.message == "invalid syntax") at.offset = at.end_offset = 0;
  const bool is_bare =
      first.is_from_scanner || (first.is_cut_short && at.line < source.line_count() - (has_final_break ? 1 : 0));
  if (!is_bare && at.line == at.end_line && (at.line < source.line_count() || adds_line_break)) *at.text += '\n';
  return at;
}

rt::Failure raise_unparsed(const Program& program, const ReadOptions& options) {
  const Source& source = program.source;
  if (const std::optional<Diagnostic> fault = encoding_fault(source.text())) return raise_unreadable(source, *fault);
  const FirstFault first = first_python_fault(source, program.diagnostics);
  const Diagnostic& last = program.diagnostics.back();
  if (!first.is_from_scanner && last.code == eml::Code::Limit && last.python.message.empty() &&
      first.fault.range == last.range) {
    return last.message.find("chains") != std::string::npos
               ? rt::raise(rt::recursion_error, {"maximum recursion depth exceeded during compilation"})
               : rt::raise(rt::memory_error, {"Parser stack overflowed - Python source too complex to parse"});
  }
  const size_t size = source.text().size();
  const bool adds_line_break = options.goal == Goal::Statements && !options.is_interactive;
  const bool is_at_end = first.fault.is_between_tokens ? first.fault.range.begin == size
                                                       : first.fault.range.end > size && !adds_line_break;
  if (options.may_be_incomplete && (first.is_cut_short || is_at_end)) return raise_incomplete(source);
  const Ref error = EML_TRY(make_error(first.fault.class_name(), first.fault.message, source,
                                       locate_first_fault(source, first, adds_line_break)));
  // `traceback` reads the source from here, to suggest a keyword that was misspelt.
  const Ref metadata = rt::make_tuple({Value::small(0), Value::small(0), rt::make_str(source.text())});
  EML_TRY(rt::set_attribute(error, EML_NAME("_metadata"), metadata));
  return rt::raise_instance(error);
}

// Whether the text between two statements ends a line.
bool ends_line(std::string_view gap) {
  for (size_t i = 0; i < gap.size(); ++i) {
    if (gap[i] == '#' || (gap[i] == '\n' && (i == 0 || gap[i - 1] != '\\'))) return true;
  }
  return false;
}

rt::Status check_interactive(const Program& program, const ReadOptions& options) {
  const Source& source = program.source;
  const Nodes body = program.module->body();
  const bool is_compound = !body.empty() && (body[0]->has_field(Field::Body) || body[0]->is(Kind::Match));
  if (body.empty() || (is_compound && body.size() == 1 && !options.implies_dedent && !source.text().ends_with('\n'))) {
    if (options.may_be_incomplete) return raise_incomplete(source);
    return raise_error("SyntaxError", "invalid syntax", source, {.text = ""});
  }
  for (size_t i = 1; i < body.size(); ++i) {
    const uint32_t end = body[i - 1]->range.end;
    if (!ends_line(source.text({end, body[i]->range.begin}))) continue;
    const uint32_t begin = is_compound ? body[i]->range.begin : end;
    Location at = locate(source, {begin, begin + 1});
    *at.text += '\n';
    return raise_error("SyntaxError",
                       is_compound ? "invalid syntax" : "multiple statements found while compiling a single statement",
                       source, at);
  }
  return rt::Ok{};
}

rt::Status issue(const Source& source, const std::vector<SyntaxWarning>& warnings) {
  for (const SyntaxWarning& warning : warnings) {
    rt::Type& category = *rt::find_exception_type("SyntaxWarning");
    const Ref warn = EML_TRY(rt::import_attribute("_warnings", "warn_explicit"));
    const Location at = locate(source, warning.range);
    if (rt::call(warn, {rt::make_str(warning.message), &category, rt::make_str(source.name()), Value::small(at.line)}))
      continue;
    if (!rt::catch_exception(category)) return rt::Failure{};
    if (warning.as_error.empty()) return raise_in_tree(source, warning.message, warning.range);
    return raise_error("SyntaxError", warning.as_error, source, at);
  }
  return rt::Ok{};
}

rt::Status check_no_errors(const Program& program) {
  const auto error = std::ranges::find_if(program.diagnostics, &Diagnostic::is_error);
  if (error == program.diagnostics.end()) return rt::Ok{};
  if (program.dialect == Dialect::Python && !error->python.message.empty()) {
    return raise_in_tree(program.source, error->python.message, error->python.range);
  }
  if (const std::optional<Diagnostic> fault = encoding_fault(program.source.text()))
    return raise_unreadable(program.source, *fault);
  return raise_error("SyntaxError", error->message, program.source, locate(program.source, error->range));
}

}  // namespace

rt::Result<std::unique_ptr<Program>> read_python(Source source, const ReadOptions& options) {
  auto program = std::make_unique<Program>(Program{.source = std::move(source), .dialect = Dialect::Python});
  program->module = parse(program->source, Dialect::Python, program->arena, program->layout, program->diagnostics,
                          {.goal = options.goal, .is_decoded = true});
  program->parsed = program->diagnostics.empty();
  if (!program->parsed) return raise_unparsed(*program, options);
  if (options.minor_version >= 0) {
    const std::optional<PythonFault> fault =
        first_newer_syntax(program->source, program->module, options.minor_version);
    if (fault)
      return raise_error("SyntaxError", fault->message, program->source, locate(program->source, fault->range));
  }
  if (options.is_interactive) EML_TRY(check_interactive(*program, options));
  if (options.gives_warnings) EML_TRY(issue(program->source, spelling_warnings(program->source, program->layout)));
  return program;
}

Ref compile_tree(Program& program, const CompileOptions& options, bool gives_warnings) {
  program.scopes = std::make_unique<Scopes>(program.module, program.arena, program.diagnostics);
  check_rules(program.module, *program.scopes, program.diagnostics,
              {.allows_await = options.allows_await,
               .is_module = options.mode == CompileMode::Module,
               .keeps_docstrings = options.optimize < 2});
  EML_TRY(check_no_errors(program));
  if (gives_warnings) EML_TRY(issue(program.source, meaning_warnings(program.module)));
  return compile_program(program, options);
}

rt::Status warn_of_syntax(const Program& program) {
  if (program.dialect != Dialect::Python) return rt::Ok{};
  EML_TRY(issue(program.source, spelling_warnings(program.source, program.layout)));
  return issue(program.source, meaning_warnings(program.module));
}

Ref compile_source(Source source, Dialect dialect, const CompileOptions& options) {
  if (dialect == Dialect::Eml) {
    const std::unique_ptr<Program> program = load_program(std::move(source), dialect);
    EML_TRY(check_no_errors(*program));
    return compile_program(*program, options);
  }
  const ReadOptions reading{.goal = options.mode == CompileMode::Expression ? Goal::Expression : Goal::Statements,
                            .is_interactive = options.mode == CompileMode::Single};
  return compile_tree(*EML_TRY(read_python(std::move(source), reading)), options);
}

}  // namespace eml::vm
