#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/source.h"

namespace eml {

// Codes are a contract. Each has one row in the table in diagnostic.cpp, in this order.
enum class Code : std::uint8_t {
  Lex,
  Parse,
  Internal,
  Limit,
  Compile,
  NotStandard,
  RangeNonInteger,
  AliasCollision,
  ReturnOutsideFunction,
  BreakOutsideLoop,
  ContinueOutsideLoop,
  ClassBodyUnsupported,
  AugmentUndeclared,
  ColdSideEffect,
  ColdAsync,
  TemporalNotAsync,
  TemporalArgument,
  ClassRedeclared,
  MethodDecoratorUnsupported,
  UndefinedName,
  ArgumentCount,
  OverlayTrap,
  UnusedComparison,
  TemperatureConflict,
  UnknownDecorator,
  FunctionRedeclared,
};
inline constexpr int kCodeCount = static_cast<int>(Code::FunctionRedeclared) + 1;

// How `eml bugs` ranks a finding, worst first. Critical and Major ones are errors.
enum class Level : std::uint8_t { Critical, Major, Minor, Trivial, Cosmetic };

struct CodeInfo {
  std::string_view name;  // "E_PARSE"
  Level level;
  std::string_view advice;
};
const CodeInfo& info_of(Code code);

// An edit that puts the fault right.
struct Fix {
  Range range;
  std::string replacement;
};

// How CPython reports a fault, for a program that compiles Python source while it runs.
struct PythonFault {
  enum class Type : std::uint8_t { Syntax, Indentation, Tab };

  std::string message;  // empty if there is no such wording
  Range range;
  Type type = Type::Syntax;
  bool is_between_tokens = false;  // at an indent, a dedent or the end, which have no columns of their own

  std::string_view class_name() const {
    return type == Type::Syntax ? "SyntaxError" : type == Type::Tab ? "TabError" : "IndentationError";
  }
};

struct Diagnostic {
  Code code;
  Range range;  // what the caret points at
  std::string message;
  std::optional<Fix> fix;
  PythonFault python;

  std::string_view code_name() const { return info_of(code).name; }
  bool is_error() const { return info_of(code).level <= Level::Major; }
  std::string_view severity() const { return is_error() ? "error" : "warning"; }
};
using Diagnostics = std::vector<Diagnostic>;

bool has_errors(const Diagnostics& diagnostics);

// For people: "file:line:column: error CODE: message", the source line, a caret and any fix.
std::string render(const Source& source, const Diagnostic& diagnostic, bool colour = false);
std::string render(const Source& source, const Diagnostics& diagnostics, bool colour = false);

}  // namespace eml
