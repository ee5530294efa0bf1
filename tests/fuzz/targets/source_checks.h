// What must hold for any source text, in either dialect.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "translate/translate.h"

namespace eml {

inline void expect(bool holds, const char* property) {
  if (holds) return;
  std::fprintf(stderr, "does not hold: %s\n", property);
  std::abort();
}

inline void check_formatting(const Source& source, Symbols symbols) {
  const Translation once = format(source, symbols);
  expect(once.ok(), "formatting keeps the tree and the comments");
  expect(format(Source("", once.text), symbols).text == once.text, "formatting again changes nothing");
}

inline void check_source(const std::uint8_t* data, std::size_t size, Dialect dialect) {
  const Source source("fuzz", std::string(reinterpret_cast<const char*>(data), size));
  const auto strict = load_program(source, dialect, {.standard_only = true});
  const auto program = load_program(source, dialect, {.lint = true});
  render(source, strict->diagnostics);
  render(source, program->diagnostics);
  if (!program->ok()) return;
  const Source python("", to_python(*program));
  const auto reread = load_program(python, Dialect::Python);
  expect(reread->ok(), "the translation is Python");
  const auto commented = load_program(Source("", to_python(*program, {.comments = true})), Dialect::Python);
  expect(commented->ok() && same_tree(reread->module, commented->module), "comments change nothing");
  expect(roundtrip(dialect == Dialect::Python ? source : python, Dialect::Python).ok, "Python comes back from EML");
  if (dialect == Dialect::Python) return;
  for (const Symbols symbols : {Symbols::AsWritten, Symbols::Unicode, Symbols::Ascii})
    check_formatting(source, symbols);
}

}  // namespace eml
