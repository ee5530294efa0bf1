#include "translate/translate.h"

#include "analysis/standard.h"
#include "syntax/parse.h"
#include "translate/contract.h"
#include "translate/pretty.h"
#include "translate/printer.h"

namespace eml {
namespace {

Translation compress_once(const Source& source, const CompressOptions& options, bool& drops_prologue) {
  const auto program = load_program(source, Dialect::Python);
  if (!program->ok()) return {"", std::move(program->diagnostics)};
  drops_prologue = contract(*program, {.drops_prologue = drops_prologue,
                                       .restores_decorators = options.restore_decorators,
                                       .sums_anything = options.sums_anything});
  if (options.standard_only)
    report_additions(program->module, source, Dialect::Python, program->layout, program->diagnostics);
  if (!program->ok()) return {"", std::move(program->diagnostics)};
  return {Printer(*program, {.dialect = Dialect::Eml, .keeps_layout = true}).print_module(program->module)};
}

}  // namespace

std::unique_ptr<Program> parse_only(Source source, Dialect dialect) {
  auto program = std::make_unique<Program>(Program{.source = std::move(source), .dialect = dialect});
  program->module = parse(program->source, dialect, program->arena, program->layout, program->diagnostics);
  program->parsed = program->diagnostics.empty();
  return program;
}

bool is_same_python(const Source& first, const Source& second) {
  const auto a = parse_only(first, Dialect::Python);
  const auto b = parse_only(second, Dialect::Python);
  return a->ok() && b->ok() && same_tree(a->module, b->module);
}

std::string to_python(const Program& program, const PythonOptions& options) {
  return Printer(program, {.keeps_layout = options.comments, .line_map = options.line_map})
      .print_module(program.module);
}

std::string to_python(const Program& program, const Node* node) { return Printer(program, {}).print_alone(node); }

Translation to_pretty_python(const Program& program) {
  std::string text = Printer(program, {.keeps_layout = true, .is_pretty = true}).print_module(program.module);
  // The result may take the place of the user's source, so it is checked first.
  if (is_same_python(Source("", text), Source("", to_python(program)))) return {std::move(text)};
  return {"", {{Code::Internal, {}, "--pretty would have changed the program; --comments does not"}}};
}

Translation transpile(const Source& source) {
  const auto program = load_program(source, Dialect::Eml);
  return {program->ok() ? to_python(*program) : "", std::move(program->diagnostics)};
}

Translation compress(const Source& source, const CompressOptions& options) {
  bool drops_prologue = true;
  Translation eml = compress_once(source, options, drops_prologue);
  if (!drops_prologue || !eml.ok() || is_same_python(source, Source("", transpile(Source("", eml.text)).text)))
    return eml;
  drops_prologue = false;
  return compress_once(source, options, drops_prologue);
}

Translation format(const Source& source, Symbols symbols) {
  const auto before = parse_only(source, Dialect::Eml);
  if (!before->ok()) return {"", load_program(source, Dialect::Eml)->diagnostics};
  std::string text = Printer(*before, {.dialect = Dialect::Eml, .keeps_layout = true, .symbols = symbols})
                         .print_module(before->module);
  // The result replaces the user's file, so it is checked first.
  const auto after = parse_only(Source("", text), Dialect::Eml);
  const auto comments = [](const Layout& layout) { return layout.comments.size() + layout.field_comments.size(); };
  if (!after->ok() || !same_tree(before->module, after->module) ||
      comments(before->layout) != comments(after->layout)) {
    return {"", {{Code::Internal, {}, "formatting would have changed the program, so it is left as it is"}}};
  }
  return {std::move(text)};
}

}  // namespace eml
