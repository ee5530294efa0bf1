#include "translate/translate.h"

#include "analysis/standard.h"
#include "syntax/parse.h"
#include "translate/contract.h"
#include "translate/expand.h"
#include "translate/printer.h"

namespace eml {
namespace {

bool is_same_python(const Source& first, const Source& second) {
  const auto a = parse_only(first, Dialect::Python);
  const auto b = parse_only(second, Dialect::Python);
  return a->ok() && b->ok() && same_tree(a->module, b->module);
}

// Whether the Python that `program` prints is read back as the tree that it runs. Spends the program.
bool prints_faithfully(Program& program) {
  program.temporal_use.reset();
  const auto reread = parse_only(Source("", to_python(program)), Dialect::Python);
  for (const Reference& use : program.scopes->notation_names()) {
    if (use.node->has(kShadowed))
      use.node->text = program.arena.keep(program.fresh_prefix + std::string(use.node->text));
  }
  return reread->ok() && same_tree(program.module, reread->module);
}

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

class RoundTripper {
 public:
  RoundTrip from_eml(const Source& source) {
    const auto program = load_program(source, Dialect::Eml);
    if (!step("python1", "forward", source, {program->ok() ? to_python(*program) : "", program->diagnostics}))
      return result_;
    const Source python1 = last("python1");
    if (!step("eml2", "reverse", python1, compress(python1, {.restore_decorators = true}))) return result_;
    const Source eml2 = last("eml2");
    if (!step("python2", "forward", eml2, transpile(eml2))) return result_;
    if (result_.steps.back().text != python1.text())
      return verdict(false, "comparison failed: python1 and python2 differ");
    if (!prints_faithfully(*program))
      return verdict(false, "comparison failed: python1 does not have the program's tree");
    return verdict(true, "round-trip fixpoint reached (python1 == python2)");
  }

  RoundTrip from_python(const Source& source) {
    if (!step("eml", "reverse", source, compress(source))) return result_;
    const Source eml = last("eml");
    if (!step("python", "forward", eml, transpile(eml))) return result_;
    const bool is_same = is_same_python(source, last("python"));
    result_.steps.push_back({"canonical", to_python(*load_program(source, Dialect::Python))});
    return verdict(is_same, is_same ? "round-trip fixpoint reached (python == canonical)"
                                    : "comparison failed: the Python that came back has a different tree");
  }

 private:
  Source last(std::string name) const { return {std::move(name), result_.steps.back().text}; }

  bool step(std::string name, std::string_view direction, const Source& input, Translation output) {
    if (output.ok() || result_.steps.empty()) result_.steps.push_back({std::move(name), std::move(output.text)});
    for (const Diagnostic& diagnostic : output.diagnostics) {
      if (!diagnostic.is_error()) continue;
      const Position position = input.position_of(diagnostic.range.begin);
      result_.message = std::string(direction) + " translation failed: " + std::string(diagnostic.code_name()) + ": " +
                        diagnostic.message + " (line " + std::to_string(position.line) + ", column " +
                        std::to_string(position.column) + ")";
      return false;
    }
    return true;
  }

  RoundTrip verdict(bool ok, std::string message) { return {ok, std::move(message), std::move(result_.steps)}; }

  RoundTrip result_;
};

}  // namespace

std::unique_ptr<Program> parse_only(Source source, Dialect dialect) {
  auto program = std::make_unique<Program>(Program{.source = std::move(source), .dialect = dialect});
  program->module = parse(program->source, dialect, program->arena, program->layout, program->diagnostics);
  program->parsed = program->diagnostics.empty();
  return program;
}

std::string to_python(const Program& program, const PythonOptions& options) {
  return Printer(program, {.keeps_layout = options.comments, .line_map = options.line_map})
      .print_module(program.module);
}

std::string to_python(const Program& program, const Node* node) { return Printer(program, {}).print_alone(node); }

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

RoundTrip roundtrip(const Source& source, Dialect dialect) {
  return dialect == Dialect::Eml ? RoundTripper().from_eml(source) : RoundTripper().from_python(source);
}

}  // namespace eml
