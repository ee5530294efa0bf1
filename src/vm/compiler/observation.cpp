// The extra instructions for traces, step limits and profiles. A plain run has none of them.
#include "base/text.h"
#include "vm/compiler/compiler.h"

namespace eml::vm {
namespace {

// `f` or `module.f`; empty for a callee that has no name.
std::string written_name(const Node* callee) {
  if (callee->is(Kind::Name)) return std::string(callee->text);
  const std::string owner = callee->is(Kind::Attribute) ? written_name(callee->value()) : "";
  return owner.empty() ? owner : owner + "." + std::string(callee->text);
}

bool is_static(const Node* method) {
  if (!method->is(Kind::FunctionDef)) return false;
  for (const Node* decorator : method->decorators()) {
    if (decorator->is(Kind::Name) && decorator->text == "staticmethod") return true;
  }
  return false;
}

}  // namespace

Operand Compiler::trace_site(TraceSite site) {
  site.code = owned_code_;
  site.line = module_.program.source.line_of(range_.begin);
  return constant_int(add_trace_site(std::move(site)));
}

void Compiler::trace(TraceSite site, std::initializer_list<Operand> values) {
  const int32_t mark = top_;
  push_copy(trace_site(std::move(site)));
  for (const Operand value : values) emit(Opcode::Move, allocate(), value);
  top_ = call_helper(Helper::Trace, mark).index;
}

void Compiler::trace_call() {
  const Node* node = frame_->node;
  TraceSite site{.event = TraceSite::Event::Call,
                 .name = rt::to_utf8(code_->name.as<Str>()),
                 .detail = std::string(temperature_of(node))};
  site.is_method = node->is(Kind::FunctionDef) && frame_->defined_in()->kind == ScopeKind::Class;
  if (site.is_method) site.name = std::string(frame_->defined_in()->node->text) + "." + site.name;
  const bool hides_first = site.is_method && !is_static(node) && code_->positional_count > 0;
  const Nodes parameters = node->params().subspan(hides_first ? 1 : 0);
  for (const Node* parameter : parameters) site.names.emplace_back(parameter->text);
  const int32_t mark = top_;
  push_copy(trace_site(std::move(site)));
  for (const Node* parameter : parameters) push_copy(variable(resolve(parameter->text)).index);
  call_helper(Helper::Trace, mark, trace_record_);
}

// It consumes the value.
void Compiler::trace_store(const Node* target, Operand value, TraceSite::Event event) {
  if (!module_.is_traced) return;
  const bool declares = target->has(kDeclares) && scope_->kind != ScopeKind::Comprehension;
  trace({.event = event, .name = trace_name(target), .declares = declares}, {value});
}

void Compiler::trace_call_site(const Node* callee, int32_t window) {
  std::string name = module_.is_traced && !callee->has(kBuiltin) ? written_name(callee) : "";
  if (!name.empty()) trace({.event = TraceSite::Event::CallSite, .name = std::move(name)}, {window + 1});
}

void Compiler::count_step() {
  if (module_.counts_steps) emit(Opcode::Step);
}

void Compiler::mark_line() {
  if (!module_.marks_lines) return;
  const Source& source = module_.program.source;
  const uint32_t line = source.line_of(range_.begin);
  emit(Opcode::Mark, {}, {},
       add_line_site({source.name(), qualified_name_, std::string(trim(source.line_text(line))), line}));
}

std::string Compiler::trace_name(const Node* target) {
  if (target->is(Kind::Name)) return std::string(target->text);
  if (target->is(Kind::Starred)) return "*" + trace_name(target->value());
  if (target->is(Kind::Attribute) || target->is(Kind::Subscript)) {
    return std::string(target->value()->is(Kind::Name) ? target->value()->text : "…") + "[…]";
  }
  std::string names;
  for (const Node* item : target->children()) names += (names.empty() ? "" : ", ") + trace_name(item);
  return "(" + names + ")";
}

std::string_view Compiler::temperature_of(const Node* definition) {
  if (definition->has(kCold)) return "cold";
  return definition->has(kHot) ? "hot" : "neutral";
}

}  // namespace eml::vm
