// Translating there and back, to check that nothing changes.
#include "translate/translate.h"

namespace eml {
namespace {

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

RoundTrip roundtrip(const Source& source, Dialect dialect) {
  return dialect == Dialect::Eml ? RoundTripper().from_eml(source) : RoundTripper().from_python(source);
}

}  // namespace eml
